//! Builds the world that a scenario starts with.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use itertools::Itertools;

use super::{Engine, Event};
use crate::catalog::{KindId, Source};
use crate::space::Body;
use crate::state::{Instance, RelationState, State, reason};
use crate::{Content, ObjectId, ObjectSpec, Phrase, Plugins, Pose, Value, World};

/// A starting fact or a setting of the scenario that the world refuses.
#[derive(Clone, Debug)]
pub struct SetupError {
    pub source: SetupErrorSource,
    pub reason: Phrase,
}

/// The part of a scenario that a `SetupError` is about.
#[derive(Clone, Copy, Debug)]
pub enum SetupErrorSource {
    /// A starting fact, by its position in `Content::facts`.
    Fact(usize),
    /// The fields that an object gives to one of its capacities.
    Settings(ObjectId, KindId),
}

/// How a scenario starts. A reload compares the old and the new initial state to find what the author has
/// edited.
#[derive(Clone)]
pub struct InitialState {
    /// The world after each capacity's first step, and before the starting facts.
    pub(crate) before_facts: World,
    /// The world at tick 0.
    pub world: World,
    /// The plugin failures and notices that occurred during setup.
    pub events: Vec<Event>,
}

impl InitialState {
    pub fn new(content: Arc<Content>, seed: u64, plugins: &mut dyn Plugins) -> Result<Self, Vec<SetupError>> {
        content.moved_sockets.get_or_init(|| Self::moved_sockets(&content, plugins));
        Self::build(&content, seed, plugins)
    }

    /// Only a trial start shows how far the plugins shift the modelled parts. It has one seed for all runs.
    fn moved_sockets(content: &Arc<Content>, plugins: &dyn Plugins) -> BTreeMap<ObjectId, Pose> {
        let modelled = content.objects.iter().positions(|spec| spec.loose && spec.archetype.is_modelled);
        let parts = modelled.map(ObjectId::authored).collect_vec();
        let trial = (!parts.is_empty()).then(|| Self::build(content, 0, &mut *plugins.fresh()));
        let Some(Ok(Self { world, before_facts, .. })) = trial else { return BTreeMap::new() };
        parts.into_iter().filter_map(|part| world.socket_for_authored_place(part, &before_facts)).collect()
    }

    fn build(content: &Arc<Content>, seed: u64, plugins: &mut dyn Plugins) -> Result<Self, Vec<SetupError>> {
        let mut world = World::new(content.clone(), seed);
        let mut engine = Engine::new(&mut world, content, plugins);
        // Capacities step first, so that the starting facts see the fields that capacities compute.
        engine.step_activities();
        engine.step_relations();
        if !engine.pending.rejections.is_empty() {
            return Err(engine.pending.rejections);
        }
        let before_facts = engine.world.clone();
        let mut errors = Vec::new();
        let mut started: Vec<(ObjectId, usize)> = Vec::new();
        for (position, fact) in content.facts.iter().enumerate() {
            let arguments = engine.world.starting_arguments(fact);
            match arguments.and_then(|arguments| engine.start_fact(fact.kind, &arguments)) {
                Ok(relation) => started.push((relation, position)),
                Err(reason) => errors.push(SetupError { source: SetupErrorSource::Fact(position), reason }),
            }
        }
        engine.transact(&[]);
        for effect in content.drawn_fault(seed).into_iter().flat_map(|fault| &fault.effects) {
            let refusal = engine.impose(effect).err();
            engine.events.extend(refusal.map(Event::Notice));
        }
        engine.step_activities();
        engine.settle();
        let mut events = engine.events;
        for event in &events {
            if let Event::Ended { relation, failure: Some(reason), .. } = event
                && let Some((_, position)) = started.iter().find(|(other, _)| other == relation)
                && &*reason.code != "plugin_fault"
            {
                errors.push(SetupError { source: SetupErrorSource::Fact(*position), reason: reason.clone() });
            }
        }
        events.retain(|event| matches!(event, Event::PluginFailure(_) | Event::Notice(_)));
        if errors.is_empty() { Ok(Self { before_facts, world, events }) } else { Err(errors) }
    }
}

impl World {
    /// Every object is in place and due for its first step. No plugin has run.
    pub(crate) fn new(content: Arc<Content>, seed: u64) -> Self {
        let mut world = Self { state: State::new(&content, seed), content: content.clone() };
        let specs = || (0..).map(ObjectId::authored).zip(&content.objects);
        specs().for_each(|(object, spec)| world.create(object, spec));
        for (object, spec) in specs() {
            spec.archetype.kinds.iter().for_each(|kind| world.form_composite(object, *kind));
            world.mark_for_regrouping(object, None);
        }
        let unattached = specs().filter(|(_, spec)| spec.support.is_some() || spec.loose);
        for (object, spec) in unattached.sorted_by_cached_key(|(_, spec)| content.placing_order(spec)) {
            world.set_down(object, spec);
        }
        world
    }

    fn create(&mut self, object: ObjectId, spec: &ObjectSpec) {
        let fields = spec.archetype.kinds.iter().map(|kind| {
            let mut values = self.catalog().kind(*kind).defaults();
            for (_, column, value) in spec.settings.iter().filter(|setting| setting.0 == *kind) {
                values[*column] = value.clone();
            }
            values
        });
        self.state.insert(object, spec.archetype.clone(), fields.collect());
        let body = Body { carrier: spec.owner, ..Body::free(spec.pose) };
        self.state.space.insert(object, body, &spec.archetype);
        for kind in &spec.archetype.kinds {
            self.state.wake(Instance { kind: *kind, object }, reason::CREATED);
        }
        self.state.unsettled.extend(spec.joint.as_ref().map(|_| object));
    }

    fn form_composite(&mut self, object: ObjectId, kind: KindId) {
        let relation = self.content.catalog.relation(kind);
        if !relation.is_composite() {
            return;
        }
        let mut roles: Vec<Value> = Vec::new();
        for role in &relation.roles {
            roles.push(match role.source {
                Source::PartsOf(Some(owners)) => self.parts_with(&roles[owners], role.needs),
                _ => self.parts_with(&Value::object(object), role.needs),
            });
        }
        self.state.set_relation_state(object, RelationState::new(kind, roles), &self.content.catalog);
    }

    pub(super) fn set_down(&mut self, object: ObjectId, spec: &ObjectSpec) {
        let pose = match spec.support {
            None => self.pose(object),
            Some(support) => {
                let height = self.content.spec(support.object).map_or(0.0, |base| base.archetype.size.y);
                let exact = Pose { position: spec.pose.position + DVec3::Y * height, ..spec.pose };
                let local =
                    if support.is_exact { exact } else { self.free_spot(object, support.object, spec.pose) };
                self.pose(support.object).map(|base| base.then(local))
            }
        };
        self.state.space.set(object, Body::free(pose.unwrap_or_default()));
    }
}
