//! The tree as a scenario, whose leaves are sandboxed plugin nodes.

use std::sync::{Arc, Mutex};

use storm_pack::{Loader, Scenario};
use storm_sandbox::Sandbox;
use storm_sim::{Input, SimState, Simulation};
use storm_world::plugin::{Call, StepOutput, Trap};
use storm_world::{Cue, InitialState, Plugins, Value, World};

use crate::measure::{Fallible, load};
use crate::workload::{AGENTS, BRANCHES, Branch, Counts, Crowd, SENSES};

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/scenarios/plugins/tree_nodes.wasm");

/// Counts the rows that cross into the sandbox.
struct Counter {
    sandbox: Box<dyn Plugins>,
    /// The position of `Above` in its plugin.
    above: u32,
    counts: Arc<Mutex<Counts>>,
}

pub(crate) struct Storm {
    simulation: Simulation,
    counts: Arc<Mutex<Counts>>,
    entries: Vec<(String, Value)>,
}

fn xml() -> String {
    let branch = |Branch { guards, acts }: &Branch| {
        let guards: String = guards
            .iter()
            .map(|(sense, limit)| format!("<Above value='{{{}}}' limit='{limit}'/>", SENSES[*sense]))
            .collect();
        let acts: String =
            acts.iter().map(|ticks| format!("<Act speed='{{speed}}' ticks='{ticks}'/>")).collect();
        format!("<ReactiveSequence>{guards}<Sequence>{acts}</Sequence></ReactiveSequence>")
    };
    let branches: String = BRANCHES.iter().map(branch).collect();
    format!(
        "<root BTCPP_format='4'><BehaviorTree ID='Villager'><ReactiveFallback>{branches}</ReactiveFallback></BehaviorTree></root>"
    )
}

/// With its world at the start.
pub(crate) fn scenario(loader: &mut Loader) -> Fallible<(Arc<Scenario>, World)> {
    let trees = tempfile::NamedTempFile::new()?;
    std::fs::write(&trees, xml())?;
    let crowd = format!("{{ behavior = 'Villager', count = {AGENTS}, area = [500, 500] }}");
    let text =
        format!("plugins = ['{PLUGIN}']\ntrees = ['{}']\nobjects.villager = {crowd}", trees.path().display());
    let scenario = load(loader, &text)?;
    let outset = InitialState::new(scenario.content.clone(), 0, &mut Sandbox::new(&scenario.plugins));
    Ok((scenario, outset.map_err(|_| "a starting fact is false")?.world))
}

impl Storm {
    pub(crate) fn new(scenario: &Scenario, world: &World) -> Self {
        let above = scenario
            .plugins
            .iter()
            .find_map(|plugin| plugin.description.kinds.iter().position(|kind| kind.name == "Above"));
        let counts: Arc<Mutex<Counts>> = Arc::default();
        let counter = Counter {
            sandbox: Box::new(Sandbox::new(&scenario.plugins)),
            above: above.unwrap_or(0) as u32,
            counts: counts.clone(),
        };
        Self {
            simulation: Simulation::resume(
                SimState::initial(world.clone(), scenario.tree_set.clone(), None),
                Box::new(counter),
            ),
            counts,
            entries: SENSES.map(|name| (name.to_owned(), Value::default())).into(),
        }
    }
}

impl Plugins for Counter {
    fn step(&mut self, call: Call) -> Result<StepOutput, Trap> {
        let rows = |cue: Cue| call.batch.reasons.iter().filter(|reason| **reason == cue as u8).count() as u64;
        match self.counts.lock() {
            Ok(mut counts) if call.entry == self.above => counts.tests += call.batch.reasons.len() as u64,
            Ok(mut counts) => {
                counts.starts += rows(Cue::Start);
                counts.acts += rows(Cue::Start) + rows(Cue::Tick);
                counts.halts += rows(Cue::Halt);
            }
            Err(_) => {}
        }
        self.sandbox.step(call)
    }

    fn check(&mut self, call: Call) -> Result<Vec<u32>, Trap> {
        self.sandbox.check(call)
    }

    fn fresh(&self) -> Box<dyn Plugins> {
        self.sandbox.fresh()
    }
}

impl Crowd for Storm {
    fn sense(&mut self, agent: usize, senses: [f64; 5]) {
        self.entries.iter_mut().zip(senses).for_each(|(entry, sense)| entry.1 = Value::Number(sense));
        self.simulation.write(storm_world::ObjectId::authored(agent), &self.entries);
    }

    fn tick(&mut self) {
        assert!(self.simulation.tick(&Input::default()).behavior_events.is_empty());
    }

    fn counts(&self) -> Counts {
        self.counts.lock().map(|counts| *counts).unwrap_or_default()
    }
}
