//! One version of a scenario's files, ready to be run or reloaded into.

use std::sync::{Arc, OnceLock};

use storm_language::Voice;
use storm_pack::{Diagnostic, Scenario};
use storm_sandbox::{Audit, Sandbox};
use storm_sim::{Moment, Simulation};
use storm_world::{ObjectId, Outset, Plugins, Problem, Scope};

use crate::{Options, Presenter};

pub struct Edition {
    pub scenario: Arc<Scenario>,
    pub(crate) outset: Outset,
    pub(crate) first: Moment,
    /// The actors that people play. With none, an author plays all.
    pub(crate) players: Vec<ObjectId>,
    pub voice: Voice,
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
            Self::find_player(scenario, name).map_err(|problem| vec![problem.within("--as").into()])
        };
        let players: Vec<ObjectId> = options.players.iter().map(find).collect::<Result<_, _>>()?;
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
        let first: Moment =
            Moment::first(outset.world.clone(), scenario.repertoire.clone(), scenario.procedure.clone());
        Ok(Arc::new(Self {
            scenario: scenario.clone(),
            outset,
            first,
            players,
            voice: options.voice(scenario)?,
            audit,
            presenter: OnceLock::new(),
        }))
    }

    /// Models are read at the first call.
    pub fn presenter(&self) -> &Presenter {
        self.presenter.get_or_init(|| Presenter::new(self, &self.players, self.voice.clone()))
    }

    pub fn title(&self, voice: &Voice) -> String {
        voice.language.translation("title").unwrap_or_else(|| self.scenario.title.clone())
    }

    /// The actor that a role's name, or else an object's, stands for.
    pub fn find_player(scenario: &Scenario, name: &str) -> Result<ObjectId, Problem> {
        let roles = || scenario.procedure.iter().flat_map(|procedure| &procedure.roles);
        let actor = roles()
            .find(|role| role.name == name)
            .map_or_else(|| Scope::of_scenario(&scenario.content).find_object(name), |own| Ok(own.actor));
        match actor {
            Ok(actor) if scenario.content.is_humanoid(actor) => Ok(actor),
            Ok(_) => Err(Problem::new(format!("{name} cannot act"))),
            Err(_) if roles().next().is_some() => {
                let actors =
                    roles().filter_map(|role| scenario.content.spec(role.actor)).map(|own| &own.name);
                Err(Problem::unknown("role", name, roles().map(|role| &role.name).chain(actors)))
            }
            Err(problem) => Err(problem),
        }
    }

    pub(crate) fn plugins(&self) -> Box<dyn Plugins> {
        plugins(&self.scenario, self.audit.as_ref())
    }

    /// It must be a moment of a run of this edition.
    pub(crate) fn simulate(&self, moment: Moment) -> Simulation {
        Simulation::resume(moment, self.plugins())
    }
}
