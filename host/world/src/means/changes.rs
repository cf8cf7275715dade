//! What a request has changed in the equipment, apart from fetching, holding, putting down and looking.

use std::collections::BTreeSet;

use super::{Aspect, Forecast};
use crate::catalog::{InterfaceId, KindId};
use crate::{ObjectId, Value, World};

/// A relation, named by its participants so that it can be compared between forks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RelationKey {
    kind: KindId,
    participants: Vec<ObjectId>,
}

/// One change to the equipment: a relation that started or ended, or a field with a new value.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Started(RelationKey),
    Ended(RelationKey),
    Set { object: ObjectId, field: (InterfaceId, usize), before: Value, after: Value },
}

impl Change {
    /// Whether `other` makes this change too, or goes further in the same direction.
    pub fn is_part_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Set { before, after, .. }, Self::Set { after: end, .. }) if self.shares_field(other) => {
                match (before, after, end) {
                    (Value::Number(before), Value::Number(after), Value::Number(end)) => {
                        (after - before) * (end - after) >= 0.0
                    }
                    _ => after == end,
                }
            }
            _ => self == other,
        }
    }

    /// Whether `later` undoes this change, wholly or in part.
    pub fn is_reversed_by(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Started(link), Self::Ended(other)) | (Self::Ended(link), Self::Started(other)) => {
                link == other
            }
            (Self::Set { .. }, Self::Set { .. }) => self.shares_field(later) && !self.is_part_of(later),
            _ => false,
        }
    }

    /// Whether this change brings the equipment closer to its state in `other`.
    pub fn leads_towards(&self, other: &World) -> bool {
        match self {
            Self::Started(link) => other.relation_keys(&link.participants).contains(link),
            Self::Ended(link) => !other.relation_keys(&link.participants).contains(link),
            Self::Set { object, field: (interface, field), before, after } => {
                match (before, after, other.read(*object, *interface, *field)) {
                    (Value::Number(before), Value::Number(after), Some(Value::Number(target))) => {
                        (after - target).abs() < (before - target).abs()
                    }
                    (_, _, target) => target.as_ref() == Some(after),
                }
            }
        }
    }

    fn shares_field(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Set { object, field, .. }, Self::Set { object: second, field: same, .. })
            if (object, field) == (second, same))
    }
}

impl World {
    /// What differs in `after`, among the objects and fields that a request was forecast to touch.
    pub fn changes(&self, forecast: &Forecast, after: &Self) -> Vec<Change> {
        let mut objects = forecast.involved.clone();
        objects
            .retain(|object| self.content.spec(*object).is_some() && !self.is_person_or_body_part(*object));
        let [old, new] = [self, after].map(|world| world.relation_keys(&objects));
        let ended = old.difference(&new).cloned().map(Change::Ended);
        let mut changes: Vec<_> = ended.chain(new.difference(&old).cloned().map(Change::Started)).collect();
        objects.retain(|object| !forecast.is_observation && !forecast.tools.contains(object));
        for object in objects {
            let set = |aspect: &Aspect| self.change_of_field(object, *aspect, after);
            changes.extend(forecast.aspects.iter().filter_map(set));
        }
        changes
    }

    fn change_of_field(&self, object: ObjectId, aspect: Aspect, later: &Self) -> Option<Change> {
        let Aspect::Field(interface, field) = aspect else { return None };
        if interface == InterfaceId::OBJECT || self.catalog().interface(interface).fields[field].detail {
            return None;
        }
        let before = self.read(object, interface, field)?;
        let after = later.read(object, interface, field)?;
        // A field that names a person only says who has the object.
        let is_holder =
            before.objects().chain(after.objects()).any(|named| self.is_person_or_body_part(named));
        let field = (interface, field);
        (before != after && !is_holder).then_some(Change::Set { object, field, before, after })
    }

    /// The started relations of these objects, except those that only say where an object lies or what a
    /// person is doing with it.
    fn relation_keys(&self, objects: &[ObjectId]) -> BTreeSet<RelationKey> {
        let link = |relation: ObjectId| {
            let relation_state =
                self.state.relation_state(relation).filter(|_| self.is_started_relation(relation))?;
            let definition = self.catalog().relation(relation_state.kind);
            let carrier =
                definition.attachment.and_then(|attachment| relation_state.object(attachment.carrier));
            let mut family = std::iter::successors(Some(relation), |child| self.parent_of(*child));
            let is_handling = definition.lends
                || definition.is_resting()
                || carrier.is_some_and(|carrier| self.is_person_or_body_part(carrier))
                || family.any(|member| {
                    self.verb_of(member).is_some() || self.definition(member).is_some_and(|of| of.is_handling)
                });
            let participants =
                relation_state.participants().filter(|object| self.content.spec(*object).is_some());
            (!is_handling)
                .then(|| RelationKey { kind: relation_state.kind, participants: participants.collect() })
        };
        objects.iter().flat_map(|object| self.relations_of(*object)).filter_map(link).collect()
    }

    /// Whether the object is a person, or a part of one.
    pub(super) fn is_person_or_body_part(&self, object: ObjectId) -> bool {
        self.content.with_owners(object).any(|whole| self.content.is_humanoid(whole))
    }
}
