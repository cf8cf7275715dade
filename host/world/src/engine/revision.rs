//! Works out what an author's edit means for the relations and the positions of a run.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::InitialState;
use crate::catalog::{Formation, InterfaceId, KindId, Relation, Role};
use crate::state::{RelationState, Successors};
use crate::{Content, Fact, ObjectId, ObjectSpec, Value, World};

/// The initial states of one scenario from before and after an edit.
pub(super) struct Revision<'a> {
    pub(super) before: &'a InitialState,
    pub(super) after: &'a InitialState,
    pub(super) successors: Successors<'a>,
}

/// A starting fact: its relation, and its roles and then its fields.
pub(super) struct StartingFact {
    pub(super) position: usize,
    pub(super) kind: KindId,
    pub(super) arguments: Vec<Option<Value>>,
}

impl StartingFact {
    pub(super) fn describe(&self, start: &World) -> String {
        let kind = start.catalog().kind(self.kind);
        let objects = self.arguments[..kind.relation.roles.len()].iter().flatten().flat_map(Value::objects);
        format!("{}({})", kind.name, objects.map(|object| start.name(object)).join(", "))
    }
}

/// A scenario's starting facts, each under a key of names that stays the same across edits.
fn starting_facts(start: &World) -> BTreeMap<String, StartingFact> {
    let statement = |(position, fact): (usize, &Fact)| {
        let arguments = start.starting_arguments(fact).ok()?;
        let kind = start.catalog().kind(fact.kind);
        let roles = kind.relation.roles.iter().map(|role| &role.name);
        let names = roles.chain(kind.fields.iter().map(|field| &field.name));
        let format_item =
            |item: &Value| item.as_object().map_or_else(|| format!("{item:?}"), |object| start.name(object));
        let items = |value: &Value| value.items().iter().map(format_item).collect_vec();
        let given: BTreeMap<_, _> =
            names.zip(&arguments).filter_map(|(name, value)| Some((name, items(value.as_ref()?)))).collect();
        Some((format!("{}{given:?}", kind.name), StartingFact { position, kind: fact.kind, arguments }))
    };
    start.content.facts.iter().enumerate().filter_map(statement).collect()
}

impl<'a> Revision<'a> {
    pub(super) fn new(before: &'a InitialState, after: &'a InitialState) -> Self {
        Self { before, after, successors: Successors::new(&before.world.content, &after.world.content) }
    }

    /// The starting facts that were removed and those that were added, each in file order.
    pub(super) fn facts(&self) -> (Vec<StartingFact>, Vec<StartingFact>) {
        let mut old = starting_facts(&self.before.before_facts);
        let mut new = starting_facts(&self.after.before_facts);
        old.retain(|key, _| new.remove(key).is_none());
        let ordered = |facts: BTreeMap<String, StartingFact>| {
            facts.into_values().sorted_by_key(|fact| fact.position).collect()
        };
        (ordered(old), ordered(new))
    }

    /// Whether a live relation still has its kind, its verb, its roles, and objects that fit them.
    pub(super) fn can_continue(&self, live: &World, relation_state: &RelationState) -> bool {
        let Successors { old, new, .. } = self.successors;
        let Some(kind) = self.successors.kind(relation_state.kind) else { return false };
        let earlier = old.catalog.relation(relation_state.kind);
        let relation = new.catalog.relation(kind);
        let verb = relation_state.verb.map(|verb| &old.catalog.verb(verb).name);
        let has_verb = verb.is_none_or(|name| new.catalog.verbs_named(kind, name).next().is_some());
        let fits = |participant: ObjectId, role: &Role| {
            let archetype = match (old.spec(participant), live.state.relation_state(participant)) {
                (None, Some(other)) => {
                    self.successors.kind(other.kind).map(|kind| new.relation_archetype(kind))
                }
                _ => self.successors.object(participant).map(|object| &new.objects[object.slot()].archetype),
            };
            archetype.is_some_and(|archetype| {
                role.needs == InterfaceId::OBJECT || archetype.provider(role.needs).is_some()
            })
        };
        let is_filled = |role: &Role| match earlier.role_position(&role.name) {
            Ok(position) => {
                earlier.roles[position].is_list == role.is_list
                    && (role.optional || role.is_list || relation_state.roles[position].is_true())
                    && relation_state.roles[position].objects().all(|participant| fits(participant, role))
            }
            Err(_) => role.optional || role.is_list,
        };
        let carrying = |relation: &Relation| {
            let name = |role: usize| relation.roles[role].name.clone();
            relation.attachment.map(|attachment| (name(attachment.carried), name(attachment.carrier)))
        };
        let formation = match earlier.formation {
            Formation::Spans(over) => {
                self.successors.kind(over).map_or(Formation::Capacity, Formation::Spans)
            }
            other => other,
        };
        has_verb
            && formation == relation.formation
            && carrying(earlier) == carrying(relation)
            && earlier.roles.iter().all(|role| relation.role_position(&role.name).is_ok())
            && relation.roles.iter().all(is_filled)
    }

    /// The live objects that must move to their new starting place. These are the objects whose place was
    /// edited, and the unmoved objects on or in them that would otherwise be left behind.
    pub(super) fn displaced(&self, live: &World) -> BTreeSet<ObjectId> {
        let Successors { old, new, .. } = self.successors;
        let support = |content: &Content, spec: &ObjectSpec| {
            spec.support.map(|support| content.objects[support.object.slot()].name.clone())
        };
        let spot = |spec: &ObjectSpec| {
            (spec.pose.position, spec.loose, spec.support.is_some_and(|support| support.is_exact))
        };
        let mut order: Vec<ObjectId> = (0..old.objects.len()).map(ObjectId::authored).collect();
        order.sort_by_cached_key(|object| old.placing_order(&old.objects[object.slot()]));
        let mut displaced = BTreeSet::new();
        for object in order.into_iter().filter(|object| live.exists(*object)) {
            let Some(successor) = self.successors.object(object) else { continue };
            let spec = &old.objects[object.slot()];
            let edited = &new.objects[successor.slot()];
            let mut beneath =
                std::iter::successors(spec.support_or_owner(), |below| old.spec(*below)?.support_or_owner());
            let is_unmoved = live.pose(object) == self.before.world.pose(object);
            let leaves = |below| displaced.contains(&below) && !live.with_carriers(object).contains(&below);
            let is_left_behind = is_unmoved && beneath.any(leaves);
            let carrier = |start: &World| start.with_carriers(successor).nth(1);
            let is_placed_by_fact = carrier(&self.after.world) != carrier(&self.after.before_facts);
            // Renaming a support or editing a rotation does not bring back an object that the run has moved.
            let has_other_support = support(old, spec) != support(new, edited)
                && (is_unmoved || support(old, spec).is_none_or(|name| new.find(&name).is_some()));
            let is_turned = is_unmoved && spec.pose.rotation != edited.pose.rotation;
            let must_move = spot(spec) != spot(edited) || has_other_support || is_turned || is_left_behind;
            if must_move && !is_placed_by_fact {
                displaced.insert(object);
            }
        }
        displaced
    }

    /// Describes the objects and capacities that the edit added or removed.
    pub(super) fn describe_added_and_removed(&self) -> Vec<String> {
        let Successors { old, new, .. } = self.successors;
        let mut notes = Vec::new();
        for (one, other, of_object, of_capacity) in
            [(new, old, "is new", "now has"), (old, new, "is gone", "no longer has")]
        {
            let same = |object: ObjectId| other.spec(other.find(&one.spec(object)?.name)?);
            for (position, spec) in one.objects.iter().enumerate() {
                let Some(same) = same(ObjectId::authored(position)) else {
                    if spec.owner.is_none_or(|owner| same(owner).is_some()) {
                        notes.push(format!("{} {of_object}", spec.name));
                    }
                    continue;
                };
                let names = spec.archetype.kinds.iter().map(|kind| &one.catalog.kind(*kind).name.short);
                let is_alone = |name: &&String| {
                    same.archetype.kinds.iter().all(|kind| other.catalog.kind(*kind).name.short != **name)
                };
                let lone = names.filter(is_alone);
                notes.extend(lone.map(|name| format!("{} {of_capacity} `{name}`", spec.name)));
            }
        }
        notes
    }

    /// Whether objects, capacities or kinds were added or removed, so that connected groups may differ.
    pub(super) fn has_structural_changes(&self) -> bool {
        let Successors { old, new, .. } = self.successors;
        let is_same = |(one, other): (&ObjectSpec, &ObjectSpec)| {
            one.name == other.name && one.archetype.kinds == other.archetype.kinds
        };
        let successors = old.catalog.kinds().map(|(kind, _)| self.successors.kind(kind));
        old.objects.len() != new.objects.len()
            || successors.ne(new.catalog.kinds().map(|(kind, _)| Some(kind)))
            || !old.objects.iter().zip(&new.objects).all(is_same)
    }
}
