//! A scenario with its current state, and simple queries on them.

use std::sync::Arc;

use crate::catalog::{Catalog, Formation, InterfaceId, Intrinsic, KindId};
use crate::expr::Evaluator;
use crate::state::{Dependency, Instance, RelationPhase, State};
use crate::{Audience, Content, ObjectId, PluginFailure, Pose, Value};

/// A scenario's content and its current state. Cloning is cheap, and gives an independent world.
#[derive(Clone)]
pub struct World {
    pub(crate) content: Arc<Content>,
    pub(crate) state: State,
}

impl World {
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    pub fn catalog(&self) -> &Catalog {
        &self.content.catalog
    }

    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    pub fn seed(&self) -> u64 {
        self.state.seed
    }

    /// How many of the scenario's objects have gone.
    pub fn removed_count(&self) -> usize {
        self.state.removed
    }

    pub fn seconds(&self) -> f64 {
        crate::seconds_in(self.state.tick)
    }

    /// Every object that exists, relations too.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.state.ids()
    }

    pub fn exists(&self, object: ObjectId) -> bool {
        self.state.entity(object).is_some_and(|entity| entity.phase() != Some(RelationPhase::Ended))
    }

    /// An object's name in the scenario. For a relation, the name of its kind.
    pub fn name(&self, object: ObjectId) -> String {
        match (self.content.spec(object), self.state.relation_state(object)) {
            (Some(spec), _) => spec.name.clone(),
            (None, Some(relation_state)) => self.catalog().kind(relation_state.kind).name.short.clone(),
            (None, None) => "a relation that has ended".to_owned(),
        }
    }

    pub fn pose(&self, object: ObjectId) -> Option<Pose> {
        self.state.space.pose(object)
    }

    /// The object, what it moves with, what that moves with, and so on.
    pub fn with_carriers(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.state.space.with_carriers(object)
    }

    /// How fast the object is walking, in metres a second.
    pub fn pace(&self, object: ObjectId) -> f64 {
        let journey = self.state.space.journeys.get(&object);
        journey
            .filter(|journey| !journey.waypoints.is_empty())
            .map_or(0.0, |journey| journey.velocity.length())
    }

    pub fn is_fastened(&self, object: ObjectId) -> bool {
        self.intrinsic(object, Intrinsic::Fastening).is_true()
    }

    pub fn has(&self, object: ObjectId, interface: InterfaceId) -> bool {
        self.state.entity(object).is_some_and(|entity| {
            interface == InterfaceId::OBJECT || entity.archetype.provider(interface).is_some()
        })
    }

    /// The capacity that gives an object an interface.
    pub(crate) fn provider(&self, object: ObjectId, interface: InterfaceId) -> Option<Instance> {
        Some(Instance { kind: self.state.entity(object)?.archetype.provider(interface)?, object })
    }

    pub(crate) fn locate(
        &self,
        object: ObjectId,
        interface: InterfaceId,
        field: usize,
    ) -> Option<(KindId, usize)> {
        let kind = self.provider(object, interface)?.kind;
        Some((kind, self.catalog().kind(kind).columns_of(interface)?[field]))
    }

    pub fn read(&self, object: ObjectId, interface: InterfaceId, field: usize) -> Option<Value> {
        if interface == InterfaceId::OBJECT {
            return self.state.entity(object).map(|_| self.intrinsic(object, Intrinsic::ALL[field]));
        }
        let (kind, column) = self.locate(object, interface, field)?;
        self.field(object, kind, column)
    }

    pub fn field(&self, object: ObjectId, kind: KindId, column: usize) -> Option<Value> {
        self.state.cell(object, kind, column).cloned()
    }

    pub fn is_hidden(&self, object: ObjectId, kind: KindId, column: usize) -> bool {
        self.catalog().kind(kind).fields[column].hidden
            || self
                .state
                .entity(object)
                .is_some_and(|entity| entity.archetype.hidden.contains(&(kind, column)))
    }

    pub fn is_suspended(&self, object: ObjectId, kind: KindId) -> bool {
        self.state.suspended.contains_key(&Instance { kind, object })
    }

    /// Whether the instance that a plugin failure names is suspended in this world.
    pub fn has_suspended(&self, failure: &PluginFailure) -> bool {
        self.state.suspended.keys().any(|instance| {
            self.catalog().kind(instance.kind).name.short == failure.kind
                && self.mention(instance.object).to_english(Audience::Trainee) == failure.object
        })
    }

    /// The relation that a sub-relation belongs to.
    pub fn parent_of(&self, relation: ObjectId) -> Option<ObjectId> {
        self.state.relation_state(relation)?.parent
    }

    /// The name of the verb that requested a relation.
    pub fn verb_of(&self, relation: ObjectId) -> Option<&str> {
        Some(&self.catalog().verb(self.state.relation_state(relation)?.verb?).name)
    }

    fn intrinsic(&self, object: ObjectId, field: Intrinsic) -> Value {
        let body = self.state.space.body(object);
        match field {
            Intrinsic::Name => Value::text(self.name(object)),
            // To the nanometre, so that a thing on the ground is at zero and not at rounding noise.
            Intrinsic::Position => {
                Value::vector((self.pose(object).unwrap_or_default().position * 1e9).round() / 1e9 + 0.0)
            }
            Intrinsic::Heading => Value::Number(self.pose(object).unwrap_or_default().heading() + 0.0),
            Intrinsic::Extent => {
                Value::vector(self.content.spec(object).map(|spec| spec.archetype.size).unwrap_or_default())
            }
            Intrinsic::Owner => Value::Object(self.content.spec(object).and_then(|spec| spec.owner)),
            Intrinsic::Carrier => Value::Object(body.and_then(|body| body.carrier)),
            Intrinsic::Fastening => Value::Object(body.and_then(|body| body.attachment).filter(|relation| {
                let attachment = self
                    .state
                    .relation_state(*relation)
                    .and_then(|relation_state| self.catalog().relation(relation_state.kind).attachment);
                attachment.is_some_and(|attachment| attachment.rigid)
            })),
            Intrinsic::Root => Value::object(self.state.space.root(object)),
            Intrinsic::State => Value::text(self.occupation(object)),
            Intrinsic::Event => {
                self.state.smart_events.get(&object).cloned().unwrap_or_else(|| Value::text(""))
            }
        }
    }

    /// A part, or what fills a role.
    pub(crate) fn child(&self, object: ObjectId, name: &str) -> Option<Value> {
        let is_named =
            |part: &&ObjectId| self.content.spec(**part).is_some_and(|spec| spec.short_name() == name);
        if let Some(part) = self.content.parts(object).iter().find(is_named) {
            return Some(Value::object(*part));
        }
        let relation_state = self.state.relation_state(object)?;
        let role =
            self.catalog().relation(relation_state.kind).roles.iter().position(|role| role.name == name)?;
        Some(relation_state.roles[role].clone())
    }

    /// The object itself if it has the interface, or else its parts that have the interface.
    pub(crate) fn implementers(&self, object: ObjectId, interface: InterfaceId) -> Vec<ObjectId> {
        if self.has(object, interface) {
            return vec![object];
        }
        self.content.all_parts(object).into_iter().filter(|part| self.has(*part, interface)).collect()
    }

    /// The relations in which the object fills a role.
    pub fn relations_of(&self, object: ObjectId) -> Vec<ObjectId> {
        let relation_refs = self
            .state
            .relation_refs(object)
            .iter()
            .filter(|relation_ref| matches!(relation_ref.dependency, Dependency::Role(_)));
        let mut relations: Vec<ObjectId> = relation_refs.map(|relation_ref| relation_ref.relation).collect();
        relations.dedup();
        relations
    }

    /// A relation's kind and what fills each of its roles.
    pub fn roles(&self, relation: ObjectId) -> Option<(KindId, &[Value])> {
        self.state
            .relation_state(relation)
            .map(|relation_state| (relation_state.kind, relation_state.roles.as_slice()))
    }

    /// Whether the host maintains this relation, so that nobody can start or end it.
    pub fn is_structural(&self, relation: ObjectId) -> bool {
        self.state.relation_state(relation).is_some_and(|relation_state| {
            self.catalog().relation(relation_state.kind).formation != Formation::Started
        })
    }

    /// Whether this is a relation that was started, and so can be ended.
    pub(crate) fn is_started_relation(&self, object: ObjectId) -> bool {
        self.content.spec(object).is_none() && !self.is_structural(object)
    }

    /// The running relations of a kind whose first roles match a pattern, in which `None` matches anything.
    pub(crate) fn matching_relations(&self, kind: KindId, pattern: &[Option<Value>]) -> Vec<ObjectId> {
        let relation = self.catalog().relation(kind);
        let implementers = |(given, role): (&Option<Value>, &crate::catalog::Role)| {
            given.as_ref().map(|given| {
                given.objects().flat_map(|object| self.implementers(object, role.needs)).collect()
            })
        };
        let mut allowed: Vec<Option<Vec<ObjectId>>> =
            pattern.iter().zip(&relation.roles).map(implementers).collect();
        allowed.resize(relation.roles.len(), None);
        let mut found: Vec<ObjectId> = match allowed.iter().flatten().next() {
            Some(objects) => objects
                .iter()
                .flat_map(|object| self.state.relation_refs(*object))
                .map(|relation_ref| relation_ref.relation)
                .collect(),
            None => self.objects().collect(),
        };
        found.sort_unstable();
        found.dedup();
        found.retain(|candidate| {
            let Some(relation_state) = self.state.relation_state(*candidate).filter(|relation_state| {
                relation_state.kind == kind && relation_state.phase == RelationPhase::Running
            }) else {
                return false;
            };
            let fits = |argument: usize, role: usize| {
                allowed[argument].as_ref().is_none_or(|objects| {
                    relation_state.roles[role].objects().any(|object| objects.contains(&object))
                })
            };
            let rest_fit = |from: usize| (from..allowed.len()).all(|role| fits(role, role));
            rest_fit(0) || (relation.symmetric && fits(0, 1) && fits(1, 0) && rest_fit(2))
        });
        found
    }

    /// An evaluator for the expressions of an instance's own kind, with its slots filled in.
    pub(crate) fn evaluator(&self, object: ObjectId, kind: KindId) -> Evaluator<'_> {
        let roles = self
            .state
            .relation_state(object)
            .filter(|relation_state| relation_state.kind == kind)
            .into_iter()
            .flat_map(|relation_state| &relation_state.roles);
        let slots = std::iter::once(Value::object(object))
            .chain(roles.chain(self.state.fields(object, kind)).cloned());
        let mut evaluator = Evaluator::new(Some(self), slots.collect());
        let hidden = self.state.entity(object).into_iter().flat_map(|entity| &entity.archetype.hidden);
        let first_field = 1 + self.catalog().relation(kind).roles.len();
        evaluator
            .hidden_slots
            .extend(hidden.filter(|column| column.0 == kind).map(|column| first_field + column.1));
        evaluator
    }
}
