//! One version of a scenario's files, ready to be run or reloaded into.

use std::sync::{Arc, OnceLock};

use storm_pack::{Diagnostic, Scenario};
use storm_sandbox::{Audit, Sandbox};
use storm_sim::{Moment, Simulation};
use storm_world::{ObjectId, Outset, Plugins, Scope};

use crate::{Options, Presenter};

pub struct Edition {
    pub scenario: Arc<Scenario>,
    pub(crate) outset: Outset,
    pub(crate) first: Moment,
    pub(crate) player: Option<ObjectId>,
    audit: Option<Audit>,
    presenter: OnceLock<Presenter>,
}

fn plugins(scenario: &Scenario, audit: Option<&Audit>) -> Box<dyn Plugins> {
    match audit {
        Some(audit) => Box::new(audit.sandbox(&scenario.plugins)),
        None => Box::new(Sandbox::new(&scenario.plugins)),
    }
}

impl Edition {
    pub fn new(scenario: &Arc<Scenario>, options: &Options) -> Result<Arc<Self>, Vec<Diagnostic>> {
        let find = |name: &String| {
            Scope::of_scenario(&scenario.content)
                .find_object(name)
                .map_err(|problem| vec![problem.within("--as").into()])
        };
        let player: Option<ObjectId> = options.player.as_ref().map(find).transpose()?;
        let (seed, audit): (u64, Option<Audit>) =
            (options.seed.unwrap_or(scenario.seed), options.audit.clone());
        let outset: Outset = Outset::new(
            scenario.content.clone(),
            seed,
            plugins(scenario, audit.as_ref()).as_mut(),
        )
        .map_err(|facts| {
            facts.iter().map(|fact| scenario.explain(fact, "true at the start")).collect::<Vec<Diagnostic>>()
        })?;
        let first: Moment = Moment::first(outset.world.clone(), scenario.repertoire.clone());
        Ok(Arc::new(Self {
            scenario: scenario.clone(),
            outset,
            first,
            player,
            audit,
            presenter: OnceLock::new(),
        }))
    }

    /// Models are read at the first call.
    pub fn presenter(&self) -> &Presenter {
        self.presenter.get_or_init(|| Presenter::new(&self.scenario, &self.outset.world, self.player))
    }

    pub(crate) fn plugins(&self) -> Box<dyn Plugins> {
        plugins(&self.scenario, self.audit.as_ref())
    }

    /// It must be a moment of a run of this edition.
    pub(crate) fn simulate(&self, moment: Moment) -> Simulation {
        Simulation::resume(moment, self.plugins())
    }
}
