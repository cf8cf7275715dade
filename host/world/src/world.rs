//! A scenario with its current state, and simple queries on them.

use std::sync::Arc;

use itertools::{Either, Itertools, chain};

use crate::catalog::{Catalog, Formation, InterfaceId, Intrinsic, KindId, Relation};
use crate::expr::Evaluator;
use crate::state::{Dependency, Entity, Instance, RelationPhase, State};
use crate::{Audience, Content, ObjectId, PluginFailure, Pose, Unshared, Value, unshared_fields};

/// A scenario's content and its current state. Cloning is cheap, and gives an independent world.
#[derive(Clone)]
pub struct World {
    pub(crate) content: Arc<Content>,
    pub(crate) state: State,
}

impl Unshared for World {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, state)
    }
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

    /// The objects that have moved, changed carrier or gone since an earlier state. Some may be listed twice.
    pub fn moved_since(&self, earlier: &Self) -> Vec<ObjectId> {
        self.state.space.moved_since(&earlier.state.space)
    }

    /// The scenario's objects for which a relation has started, changed or ended since an earlier state.
    pub fn related_since(&self, earlier: &Self) -> impl Iterator<Item = ObjectId> {
        let slots = self.state.slots_related_since(&earlier.state);
        slots.take_while(|slot| *slot < self.content.objects.len()).map(ObjectId::authored)
    }

    /// Whether nothing has come, gone or changed its roles since an earlier state.
    pub fn has_same_objects(&self, earlier: &Self) -> bool {
        self.state.has_same_entities(&earlier.state)
    }

    pub fn walkers(&self) -> impl Iterator<Item = ObjectId> {
        self.state.space.journeys.iter().map(|(walker, _)| walker)
    }

    /// How fast the object is walking, in metres a second.
    pub fn pace(&self, object: ObjectId) -> f64 {
        let journey = self.state.space.journeys.get(object).filter(|journey| !journey.waypoints.is_empty());
        journey.map_or(0.0, |journey| journey.velocity.length())
    }

    pub fn is_fastened(&self, object: ObjectId) -> bool {
        self.intrinsic(object, Intrinsic::Fastening).is_true()
    }

    /// The relation that attaches an object to its carrier. A built-in part has none.
    pub fn attachment(&self, object: ObjectId) -> Option<ObjectId> {
        self.state.space.body(object)?.attachment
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

    pub(crate) fn locate(&self, object: ObjectId, id: InterfaceId, field: usize) -> Option<(KindId, usize)> {
        let kind = self.provider(object, id)?.kind;
        Some((kind, self.catalog().kind(kind).columns_of(id)?[field]))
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
        let hides = |entity: &Entity| entity.archetype.hidden.contains(&(kind, column));
        self.catalog().kind(kind).fields[column].hidden || self.state.entity(object).is_some_and(hides)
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

    /// The declaration of the relation that an object is, or that it forms over its parts.
    pub(crate) fn definition(&self, relation: ObjectId) -> Option<&Relation> {
        Some(self.catalog().relation(self.state.relation_state(relation)?.kind))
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
            Intrinsic::Fastening => {
                let relation = body.and_then(|body| body.attachment);
                let attachment = relation.and_then(|relation| self.definition(relation)?.attachment);
                Value::Object(relation.filter(|_| attachment.is_some_and(|attachment| attachment.rigid)))
            }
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
        let role = self.definition(object)?.roles.iter().position(|role| role.name == name)?;
        Some(self.roles(object)?.1[role].clone())
    }

    /// The object itself if it has the interface, or else its parts that have the interface.
    pub(crate) fn implementers(&self, object: ObjectId, interface: InterfaceId) -> Vec<ObjectId> {
        self.each_implementer(object, interface).collect()
    }

    fn each_implementer(&self, object: ObjectId, interface: InterfaceId) -> impl Iterator<Item = ObjectId> {
        if self.has(object, interface) {
            return Either::Left(std::iter::once(object));
        }
        Either::Right(
            self.content.all_parts(object).into_iter().filter(move |part| self.has(*part, interface)),
        )
    }

    /// Whether `part` is among the `implementers` of `whole`.
    fn is_implementer(&self, part: ObjectId, whole: ObjectId, interface: InterfaceId) -> bool {
        self.has(part, interface)
            && (part == whole
                || (self.content.with_owners(part).contains(&whole) && !self.has(whole, interface)))
    }

    /// The relations in which the object fills a role.
    pub fn relations_of(&self, object: ObjectId) -> Vec<ObjectId> {
        let relation_refs = self.state.relation_refs(object).iter();
        let roles =
            relation_refs.filter(|relation_ref| matches!(relation_ref.dependency, Dependency::Role(_)));
        roles.map(|relation_ref| relation_ref.relation).dedup().collect()
    }

    /// A relation's kind and what fills each of its roles.
    pub fn roles(&self, relation: ObjectId) -> Option<(KindId, &[Value])> {
        let relation_state = self.state.relation_state(relation)?;
        Some((relation_state.kind, &relation_state.roles))
    }

    /// Whether the host maintains this relation, so that nobody can start or end it.
    pub fn is_structural(&self, relation: ObjectId) -> bool {
        self.definition(relation).is_some_and(|definition| definition.formation != Formation::Started)
    }

    /// Whether this is a relation that was started, and so can be ended.
    pub(crate) fn is_started_relation(&self, object: ObjectId) -> bool {
        self.content.spec(object).is_none() && !self.is_structural(object)
    }

    /// The running relations of a kind whose first roles match a pattern, in which `None` matches anything.
    pub(crate) fn matching_relations(&self, kind: KindId, pattern: &[Option<Value>]) -> Vec<ObjectId> {
        self.relations_like(kind, pattern).sorted_unstable().dedup().collect()
    }

    /// Like `matching_relations`, in any order and perhaps with repeats.
    pub(crate) fn relations_like(
        &self,
        kind: KindId,
        pattern: &[Option<Value>],
    ) -> impl Iterator<Item = ObjectId> {
        let relation = self.catalog().relation(kind);
        let pattern = &pattern[..pattern.len().min(relation.roles.len())];
        let matches = move |candidate: &ObjectId| {
            let roles = match self.state.relation_state(*candidate) {
                Some(live) if live.kind == kind && live.phase == RelationPhase::Running => &live.roles,
                _ => return false,
            };
            let fits = |argument: usize, role: usize| {
                let Some(Some(given)) = pattern.get(argument) else { return true };
                let needs = relation.roles[argument].needs;
                roles[role]
                    .objects()
                    .any(|part| given.objects().any(|whole| self.is_implementer(part, whole, needs)))
            };
            let rest_fit = |from: usize| (from..pattern.len()).all(|role| fits(role, role));
            rest_fit(0) || (relation.symmetric && fits(0, 1) && fits(1, 0) && rest_fit(2))
        };
        let first =
            pattern.iter().zip(&relation.roles).find_map(|(given, role)| Some((given.as_ref()?, role.needs)));
        let Some((given, needs)) = first else { return Either::Left(self.objects().filter(matches)) };
        let objects = given.objects().flat_map(move |object| self.each_implementer(object, needs));
        let relation_refs = objects.flat_map(|object| self.state.relation_refs(object));
        let of_kind = relation_refs.filter(move |relation_ref| relation_ref.kind == kind);
        Either::Right(of_kind.map(|relation_ref| relation_ref.relation).filter(matches))
    }

    /// An evaluator for the expressions of an instance's own kind, with its slots filled in.
    pub(crate) fn evaluator(&self, object: ObjectId, kind: KindId) -> Evaluator<'_> {
        let roles =
            self.roles(object).filter(|(formed, _)| *formed == kind).map_or(&[][..], |(_, roles)| roles);
        let values = roles.iter().chain(self.state.fields(object, kind)).cloned();
        let mut evaluator = Evaluator::new(Some(self), chain!([Value::object(object)], values).collect());
        let hidden = self.state.entity(object).into_iter().flat_map(|entity| &entity.archetype.hidden);
        let first_field = 1 + self.catalog().relation(kind).roles.len();
        let columns = hidden.filter(|column| column.0 == kind);
        evaluator.hidden_slots = columns.map(|column| first_field + column.1).collect();
        evaluator
    }
}
