//! Compiles the host's own nodes.

use std::collections::BTreeMap;

use itertools::Itertools;
use storm_world::{Value, ValueType};

use super::{Compiler, Site, missing_port, ports_of, unknown_port};
use crate::builtin::{Builtin, Port, modern_port};
use crate::program::Status::{self, Failure, Running, Skipped, Success};
use crate::program::{Index, Input, Op, SeriesKind};
use crate::xml::{Attribute, Element};

/// The ports that were given or have a default, by name.
type Ports = BTreeMap<&'static str, Attribute>;

impl<'a> Compiler<'a> {
    /// Collects a node's ports. An empty one takes its default, since editors write out even unfilled ports.
    fn ports(&mut self, builtin: &Builtin, element: &Element, site: &Site) -> Option<Ports> {
        let errors_before = self.compile_report.errors.len();
        let names = || builtin.ports.iter().map(|port| port.0);
        for port in ports_of(element).filter(|_| !builtin.has_extra_ports()) {
            if !names().contains(&modern_port(builtin, &port.name)) {
                self.report(site, unknown_port(builtin.name, port, names()));
            }
        }
        let has_unknown = self.compile_report.errors.len() > errors_before;
        let mut ports = Ports::new();
        for (name, _, default) in builtin.ports {
            let given = ports_of(element).find(|port| modern_port(builtin, &port.name) == *name);
            match (given.filter(|port| default.is_none() || !port.value.is_empty()), *default) {
                (Some(port), _) => _ = ports.insert(name, port.clone()),
                (None, Some("")) => {}
                (None, Some(value)) => _ = ports.insert(name, element.implied_attribute(name, value)),
                (None, None) if has_unknown => {}
                (None, None) => self.report(site, missing_port(builtin.name, name, element)),
            }
        }
        (self.compile_report.errors.len() == errors_before).then_some(ports)
    }

    pub(super) fn builtin(
        &mut self,
        builtin: &Builtin,
        element: &'a Element,
        site: &Site,
        node: Index,
    ) -> Option<Op> {
        let ports = self.ports(builtin, element, site);
        let ports = self.check_child_count(element, site, builtin.child_counts()).and(ports)?;
        let flag = |this: &mut Self, port: &str| this.input(site, &ports[port], Some(&ValueType::FLAG));
        let integer =
            |this: &mut Self, port: &str| this.input(site, ports.get(port)?, Some(&ValueType::INTEGER));
        let name = builtin.name;
        let ends_on = if name.contains("Fallback") { Success } else { Failure };
        let op = match name {
            "Sequence" | "Fallback" => Op::Series { ends_on, kind: SeriesKind::Plain },
            "AsyncSequence" | "AsyncFallback" => Op::Series { ends_on, kind: SeriesKind::Async },
            "SequenceWithMemory" => Op::Series { ends_on, kind: SeriesKind::WithMemory },
            "ReactiveSequence" | "ReactiveFallback" => Op::Reactive { ends_on },
            "SequenceShuffle" | "FallbackShuffle" => {
                let weights = ports.get("weights").and_then(|port| self.weights(port, element, site));
                Op::Shuffle { ends_on, weights, order: self.add_private(site, node, "order", None) }
            }
            "Parallel" => {
                let [successes, failures] = ["success_count", "failure_count"]
                    .map(|port| self.threshold(&ports[port], element, site));
                Op::Parallel { successes: successes?, failures: failures? }
            }
            "ParallelAll" => {
                Op::ParallelAll { failures: self.threshold(&ports["max_failures"], element, site)? }
            }
            "Race" => Op::Race,
            "IfThenElse" => Op::IfThenElse,
            "WhileDoElse" => Op::WhileDoElse,
            "TryCatch" => Op::TryCatch { on_halt: flag(self, "catch_on_halt")? },
            "Inverter" => Op::Map { success: Failure, failure: Success, skipped: Skipped },
            "ForceSuccess" => Op::Map { success: Success, failure: Success, skipped: Skipped },
            "ForceFailure" => Op::Map { success: Failure, failure: Failure, skipped: Skipped },
            "KeepRunningUntilFailure" => Op::Map { success: Running, failure: Failure, skipped: Running },
            "Repeat" => Op::Repeat { again_on: Success, rounds: integer(self, "num_cycles")? },
            "RetryUntilSuccessful" => {
                Op::Repeat { again_on: Failure, rounds: integer(self, "num_attempts")? }
            }
            "Timeout" => {
                self.add_reason_entry(site);
                Op::Timeout(self.time(site, &ports["msec"])?)
            }
            "Delay" => Op::Delay(self.time(site, &ports["delay_msec"])?),
            "Sleep" => Op::Sleep(self.time(site, &ports["msec"])?),
            "WaitUntil" => {
                Op::WaitUntil(self.condition(site, &ports["if"])?, self.time(site, &ports["every"])?)
            }
            "RunOnce" => Op::RunOnce { then_skip: flag(self, "then_skip")? },
            "Precondition" => Op::Precondition {
                test: self.condition(site, &ports["if"])?,
                otherwise: self.status(site, &ports["else"])?,
            },
            "BlackboardCheck" => {
                let mut value = |port: &str| self.input(site, &ports[port], None);
                let values = [value("value_A")?, value("value_B")?];
                Op::Equal { values, otherwise: self.status(site, &ports["return_on_mismatch"])? }
            }
            "LoopInt" => self.queue(&ports, site, node, ValueType::INTEGER)?,
            "LoopBool" => self.queue(&ports, site, node, ValueType::FLAG)?,
            "LoopDouble" => self.queue(&ports, site, node, ValueType::NUMBER)?,
            "LoopString" => self.queue(&ports, site, node, ValueType::TEXT)?,
            "SkipUnlessUpdated" => self.updated(&ports, site, Skipped)?,
            "WaitValueUpdate" => self.updated(&ports, site, Running)?,
            "WasEntryUpdated" => self.updated(&ports, site, Failure)?,
            "AlwaysSuccess" => Op::Constant(Success),
            "AlwaysFailure" => Op::Constant(Failure),
            "Script" => Op::Script(self.script(site, &ports["code"])?),
            "ScriptCondition" => Op::Test(self.condition(site, &ports["code"])?),
            "SetBlackboard" => {
                let slot = self.output(site, &ports["output_key"], None)?;
                let wanted = self.entry(site, slot).value_type.clone();
                Op::Set(slot, self.input(site, &ports["value"], wanted.as_ref())?)
            }
            "UnsetBlackboard" => Op::Unset(self.output(site, &ports["key"], None)?),
            "ForEach" => {
                let is_race = flag(self, "race")?;
                self.for_each(element, site, node, is_race)?
            }
            "StartEvent" => {
                let priority = integer(self, "priority");
                self.start_event(&ports["tree"], priority, element, site, node)?
            }
            "Do" => self.verb(ports["verb"].value.trim(), element, site, node)?,
            "Mock" => {
                let port = &ports["returns"];
                self.ok_or_report_in(site, port, Status::from_letters(&port.value)).map(Op::Mock)?
            }
            _ => {
                let input = |(name, ..): &Port| match ports.get(name) {
                    Some(port) => self.input(site, port, None),
                    None => Some(Input::Constant(ValueType::TEXT.zero())),
                };
                let mut inputs: Vec<Input> = builtin.ports.iter().map(input).collect::<Option<_>>()?;
                Op::Switch { variable: inputs.remove(0), cases: inputs }
            }
        };
        let register = match op {
            Op::Timeout(_) | Op::Delay(_) | Op::Sleep(_) | Op::WaitUntil(..) => Some("due"),
            Op::Repeat { .. } | Op::Loop { .. } => Some("count"),
            Op::Mock(_) if name == "Mock" => Some("count"),
            Op::RunOnce { .. } | Op::Updated { .. } => Some("seen"),
            _ => None,
        };
        register.map(|name| self.add_register(site, node, name, 0.0));
        if let Op::Repeat { again_on: Success, rounds: Input::Entry(_) | Input::Formula(_) } = op {
            self.add_register(site, node, "limit", 0.0);
        }
        Some(op)
    }

    fn threshold(&mut self, port: &Attribute, element: &Element, site: &Site) -> Option<Input> {
        let children = element.children.len();
        match self.input(site, port, Some(&ValueType::INTEGER))? {
            Input::Constant(count) if count.as_number() > children as f64 => {
                self.reject(site, port, format!("this is more than its {children} children"))
            }
            input => Some(input),
        }
    }

    fn weights(&mut self, port: &Attribute, element: &Element, site: &Site) -> Option<Input> {
        let children = element.children.len();
        let are_valid =
            |all: &[Value]| all.len() == children && all.iter().all(|weight| weight.as_number() >= 0.0);
        match self.input(site, port, Some(&ValueType::NUMBER.listed(true)))? {
            Input::Constant(all) if !are_valid(all.items()) => {
                let message = format!("give one weight, of 0 or more, for each of its {children} children");
                self.reject(site, port, message)
            }
            input => Some(input),
        }
    }

    fn queue(&mut self, ports: &Ports, site: &Site, node: Index, item: ValueType) -> Option<Op> {
        Some(Op::Loop {
            queue: self.input(site, &ports["queue"], Some(&item.clone().listed(true)))?,
            value: ports.get("value").and_then(|port| self.output(site, port, None)),
            if_empty: self.status(site, &ports["if_empty"])?,
            copy: self.add_private(site, node, "copy", None),
            item,
        })
    }

    fn updated(&mut self, ports: &Ports, site: &Site, otherwise: Status) -> Option<Op> {
        let entry = self.output(site, &ports["entry"], None)?;
        self.count_writes(site, entry);
        Some(Op::Updated { entry, otherwise })
    }
}
