//! One instance of one plugin, and the limits on each call into it.

use std::sync::Arc;

use storm_world::declarations::Description;
use storm_world::plugin::{Call, Plugin, StepOutput, Trap};
use wasmtime::Store;

use crate::bindings::storm::plugin::columns::Batch;
use crate::bindings::{self, PluginPre};
use crate::compiler::Code;
use crate::imports::HostState;
use crate::limits::{
    FUEL_PER_CALL, FUEL_PER_CELL, FUEL_PER_ROW, OUTPUT_BYTES_PER_CALL, OUTPUT_BYTES_PER_CELL,
    QUERIES_PER_CALL, QUERIES_PER_ROW,
};
use crate::{Usage, address_space, columns, description};

pub(crate) struct Guest {
    pub(crate) plugin: Arc<Plugin>,
    instance: Option<Instance>,
    was_called: bool,
    pub(crate) usage: Usage,
}

struct Instance {
    store: Store<HostState>,
    exports: bindings::Plugin,
}

impl Guest {
    pub(crate) fn new(plugin: Arc<Plugin>) -> Self {
        Self { plugin, instance: None, was_called: false, usage: Usage::default() }
    }

    pub(crate) fn release_if_idle(&mut self) {
        if !std::mem::take(&mut self.was_called) {
            self.instance = None;
        }
    }

    pub(crate) fn step(&mut self, call: Call) -> Result<StepOutput, Trap> {
        self.call(call, |Instance { store, exports }, kind, batch| {
            exports.storm_plugin_behavior().call_step(store, kind, batch)
        })
        .map(columns::lift)
    }

    pub(crate) fn check(&mut self, call: Call) -> Result<Vec<u32>, Trap> {
        self.call(call, |Instance { store, exports }, kind, batch| {
            exports.storm_plugin_behavior().call_check(store, kind, batch)
        })
    }

    /// A trap poisons the whole store, so the instance is kept only after a call that returns.
    fn call<Output>(
        &mut self,
        call: Call,
        entry_point: impl FnOnce(&mut Instance, u32, &Batch) -> wasmtime::Result<Output>,
    ) -> Result<Output, Trap> {
        let mut instance = match self.instance.take() {
            Some(instance) => instance,
            None => {
                let foreign = || Trap("it was compiled for another back end".to_owned());
                let code = self.plugin.code.downcast_ref::<Code>().ok_or_else(foreign)?;
                let name = &self.plugin.description.name;
                Instance::new(code.template().map_err(|error| Trap(error.to_string()))?, name)?
            }
        };
        let fuel_allowed = refill(&mut instance.store, call.batch.objects.len(), call.batch.cell_count())?;
        let queries = QUERIES_PER_CALL + QUERIES_PER_ROW * call.batch.objects.len();
        instance.store.data_mut().begin_call(call.surroundings, call.batch.tick, queries);
        let output = entry_point(&mut instance, call.entry, &columns::lower(call.batch));
        let last_error = instance.store.data_mut().end_call(output.is_err());
        let output = output.map_err(|error| explain(&error, last_error))?;
        let fuel = fuel_allowed - instance.store.get_fuel().unwrap_or(0);
        self.usage = Usage { fuel, fuel_allowed, memory_bytes: instance.store.data().memory_bytes };
        (self.instance, self.was_called) = (Some(instance), true);
        Ok(output)
    }
}

impl Instance {
    fn new(template: &PluginPre<HostState>, name: &str) -> Result<Self, Trap> {
        let mut store = Store::new(template.engine(), HostState::new(name));
        store.limiter(|state| state);
        refill(&mut store, 0, 0)?;
        let exports = template.instantiate(&mut store).map_err(|error| explain(&error, None))?;
        Ok(Self { store, exports })
    }
}

pub(crate) fn describe(template: &PluginPre<HostState>, name: &str) -> Result<Description, Trap> {
    let Instance { mut store, exports } = Instance::new(template, name)?;
    refill(&mut store, 0, 0)?;
    let described = exports.storm_plugin_behavior().call_describe(&mut store);
    let last_error = store.data_mut().end_call(described.is_err());
    described.map(description::lift).map_err(|error| explain(&error, last_error))
}

/// Sets the fuel and output limits for a call, and returns the fuel allowed.
fn refill(store: &mut Store<HostState>, rows: usize, cells: usize) -> Result<u64, Trap> {
    let fuel = FUEL_PER_CALL + FUEL_PER_ROW * rows as u64 + FUEL_PER_CELL * cells as u64;
    store.set_hostcall_fuel(OUTPUT_BYTES_PER_CALL + OUTPUT_BYTES_PER_CELL * cells);
    store.set_fuel(fuel).map(|()| fuel).map_err(|error| explain(&error, None))
}

fn explain(error: &wasmtime::Error, last_error: Option<String>) -> Trap {
    address_space::exit_if_exhausted(error);
    let cause = error.root_cause().to_string();
    Trap(match error.downcast_ref::<wasmtime::Trap>() {
        Some(wasmtime::Trap::OutOfFuel) => "it ran out of fuel, as an endless loop does".to_owned(),
        Some(wasmtime::Trap::StackOverflow) => {
            "it overflowed its stack, as endless recursion does".to_owned()
        }
        // Compiled languages keep a second stack in linear memory, and overflowing it causes this trap.
        Some(wasmtime::Trap::MemoryOutOfBounds) if last_error.is_none() => {
            "it went outside its memory: its stack overflowed, as in endless recursion, or a pointer is bad"
                .to_owned()
        }
        Some(trap) => last_error.unwrap_or_else(|| format!("it crashed ({trap})")),
        None if cause.contains("fuel allocated for hostcalls") => {
            "it returned more output than a call may".to_owned()
        }
        None => cause,
    })
}
