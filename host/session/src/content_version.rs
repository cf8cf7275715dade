//! One version of a scenario's files, ready to be run or reloaded into.

use std::sync::{Arc, OnceLock};

use storm_language::Localizer;
use storm_pack::{Diagnostic, Scenario};
use storm_sim::{SimState, Simulation};
use storm_training::Visibility;
use storm_world::catalog::KindId;
use storm_world::means::{Aspect, Read};
use storm_world::{Audience, InitialState, ObjectId, Plugins, Problem, Scope, Unit, World};

use crate::units::{for_screen, units_of};
use crate::{Backend, Options, Presenter, Sharing, presenter};

/// A loaded scenario with its initial state. Each reload makes a new version.
pub struct ContentVersion {
    pub scenario: Arc<Scenario>,
    pub(crate) initial: InitialState,
    pub first_state: SimState,
    /// The actors that people play. If this is empty, an author plays them all.
    pub(crate) players: Vec<ObjectId>,
    pub localizer: Localizer,
    backend: Backend,
    sharing: Arc<Sharing>,
    presenter: OnceLock<Arc<Presenter>>,
    visibility: OnceLock<Visibility>,
    units: OnceLock<Vec<Unit>>,
}

impl ContentVersion {
    pub fn new(scenario: &Arc<Scenario>, options: &Options) -> Result<Arc<Self>, Vec<Diagnostic>> {
        let find = |name: &String| {
            Self::find_player(scenario, name).map_err(|problem| vec![problem.within("--as").into()])
        };
        let players = options.players.iter().map(find).collect::<Result<_, _>>()?;
        let seed = options.seed.unwrap_or(scenario.seed);
        let backend = options.backend.clone();
        let initial = InitialState::new(scenario.content.clone(), seed, backend(&scenario.plugins).as_mut())
            .map_err(|facts| {
                let mut diagnostics: Vec<_> =
                    facts.iter().map(|fact| scenario.explain(fact, "true at the start")).collect();
                Diagnostic::sort_and_dedup(&mut diagnostics);
                diagnostics
            })?;
        let first =
            SimState::initial(initial.world.clone(), scenario.tree_set.clone(), scenario.procedure.clone());
        Ok(Arc::new(Self {
            scenario: scenario.clone(),
            initial,
            first_state: first,
            players,
            localizer: options.localizer(scenario)?,
            backend,
            sharing: options.sharing.clone(),
            presenter: OnceLock::new(),
            visibility: OnceLock::new(),
            units: OnceLock::new(),
        }))
    }

    /// Models are read at the first call.
    pub fn presenter(&self) -> &Arc<Presenter> {
        self.presenter.get_or_init(|| self.presenter_for(&self.players, &self.localizer))
    }

    pub(crate) fn presenter_for(&self, players: &[ObjectId], localizer: &Localizer) -> Arc<Presenter> {
        self.sharing.presenter((&self.scenario, &self.initial.world), players, localizer)
    }

    pub(crate) fn for_screen(&self, localizer: &Localizer) -> Localizer {
        for_screen(localizer, || {
            self.units.get_or_init(|| units_of(self.scenario.procedure.as_deref())).clone()
        })
    }

    pub(crate) fn trainee_localizer(&self, tag: &str) -> Result<Localizer, Problem> {
        Ok(Localizer::new(Audience::Trainee, self.sharing.language(&self.scenario, tag)?))
    }

    /// The limits on what a trainee can see. None for an author, or for a scenario without a procedure.
    pub(crate) fn visibility(&self, audience: Audience) -> Option<&Visibility> {
        let progress = self.first_state.progress.as_ref().filter(|_| audience == Audience::Trainee)?;
        Some(self.visibility.get_or_init(|| {
            let objects = (0..self.scenario.content.objects.len()).map(ObjectId::authored);
            let cues = objects.filter_map(|object| self.scenario.appearances.cues(object));
            Visibility::new(
                progress,
                &self.first_state.world,
                cues.flat_map(|cues| cues.dials.iter().flatten().chain(cues.measures.values())),
            )
        }))
    }

    /// Whether the audience may see a field, which is identified by its object, its capacity and its column.
    pub(crate) fn shows(
        &self,
        (object, kind, column): (ObjectId, KindId, usize),
        world: &World,
        audience: Audience,
    ) -> bool {
        let read = Read { object: Some(object), aspect: Aspect::of_column(world.catalog(), kind, column) };
        (audience == Audience::Author || !world.is_hidden(object, kind, column))
            && self.visibility(audience).is_none_or(|visibility| visibility.shows(&read, world))
    }

    pub fn title(&self, localizer: &Localizer) -> String {
        presenter::title(&self.scenario, localizer)
    }

    /// The actor's role in the run's language, or the actor's name if it has no role.
    pub(crate) fn localized_role(&self, actor: ObjectId) -> String {
        let mut roles = self.scenario.procedure.iter().flat_map(|procedure| &procedure.roles);
        match roles.find(|role| role.actor == actor) {
            Some(role) => self.localizer.word(&role.name),
            None => self.initial.world.name(actor),
        }
    }

    /// Finds an actor by the name of its role, or else by its object name.
    pub fn find_player(scenario: &Scenario, name: &str) -> Result<ObjectId, Problem> {
        let roles = || scenario.procedure.iter().flat_map(|procedure| &procedure.roles);
        let actor = roles()
            .find(|role| role.name == name)
            .map_or_else(|| Scope::of_scenario(&scenario.content).find_object(name), |role| Ok(role.actor));
        match actor {
            Ok(actor) if scenario.content.is_humanoid(actor) => Ok(actor),
            Ok(_) => Err(Problem::new(format!("{name} cannot act"))),
            Err(_) if roles().next().is_some() => {
                let actors =
                    roles().filter_map(|role| scenario.content.spec(role.actor)).map(|spec| &spec.name);
                Err(Problem::unknown("role", name, roles().map(|role| &role.name).chain(actors)))
            }
            Err(problem) => Err(problem),
        }
    }

    pub(crate) fn plugins(&self) -> Box<dyn Plugins> {
        (self.backend)(&self.scenario.plugins)
    }

    /// Resumes a simulation from a state, which must come from a run of this content version.
    pub(crate) fn simulate(&self, state: SimState) -> Simulation {
        Simulation::resume(state, self.plugins())
    }
}
