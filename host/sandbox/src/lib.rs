//! Plugins as wasm components on wasmtime: loading, limits and calls.
//!
//! Internal to Storm.

pub mod address_space;
mod audit;
mod bindings;
mod cache;
mod columns;
mod compiler;
mod description;
mod guest;
mod imports;
pub mod limits;
mod pruning;
mod stored;
mod wasi;

use std::sync::Arc;

pub use audit::{Audit, Cost, Findings};
pub use cache::{Cache, Compiled};
pub use compiler::{Compiler, LoadError};
use guest::Guest;
use storm_world::Plugins;
use storm_world::plugin::{Call, Plugin, StepOutput, Trap};

/// The running plugins of one world. Each is instantiated when it is first called.
pub struct Sandbox {
    stepping: Vec<Guest>,
    checking: Vec<Guest>,
}

impl Sandbox {
    pub fn new(plugins: &[Arc<Plugin>]) -> Self {
        let guests = || plugins.iter().cloned().map(Guest::new).collect();
        Self { stepping: guests(), checking: guests() }
    }
}

/// How much of its limits a plugin's last step used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub fuel: u64,
    pub fuel_allowed: u64,
    pub memory_bytes: usize,
}

impl Plugins for Sandbox {
    fn step(&mut self, call: Call) -> Result<StepOutput, Trap> {
        self.stepping[call.plugin].step(call)
    }

    fn check(&mut self, call: Call) -> Result<Vec<u32>, Trap> {
        self.checking[call.plugin].check(call)
    }

    fn release_idle(&mut self) {
        self.stepping.iter_mut().chain(&mut self.checking).for_each(Guest::release_if_idle);
    }

    fn fresh(&self) -> Box<dyn Plugins> {
        let plugins: Vec<Arc<Plugin>> = self.stepping.iter().map(|guest| guest.plugin.clone()).collect();
        Box::new(Self::new(&plugins))
    }
}
