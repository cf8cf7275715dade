//! Says why a role could not be filled.

use super::{Binder, Given};
use crate::catalog::Source;
use crate::{Datum, ObjectId, Phrase, Template, Value};

impl Binder<'_> {
    /// Fills in a role's own refusal template, with the role's name standing for the rejected object.
    fn fill_role_template(
        &mut self,
        template: &Template,
        position: usize,
        object: Option<ObjectId>,
        blockers: &[ObjectId],
    ) -> Phrase {
        self.evaluator.slots[1 + position] = Value::Object(object);
        self.evaluator.slots.push(Value::of_objects(blockers.iter().copied()));
        let phrase = template.fill(&mut self.evaluator, 0);
        self.evaluator.slots.pop();
        phrase
    }

    pub(super) fn occupied(&mut self, position: usize, object: ObjectId, blockers: &[ObjectId]) -> Phrase {
        let world = self.world;
        let role = &self.kind.relation.roles[position];
        if let Some(template) = &role.occupied {
            return self.fill_role_template(template, position, Some(object), blockers);
        }
        // When the busy object is a relation, the refusal names the participant through which it was found.
        let object = match role.source {
            Source::RelationOf(other) => self.bound(other).unwrap_or(object),
            _ => object,
        };
        let blockers = Datum::List(blockers.iter().map(|relation| world.mention(*relation)).collect());
        let code = if matches!(role.source, Source::Resource(_)) { "busy" } else { "in_use" };
        Phrase::engine(code, [("object", world.mention(object)), ("blockers", blockers)])
    }

    pub(super) fn lacking(&mut self, position: usize) -> Phrase {
        let world = self.world;
        let role = &self.kind.relation.roles[position];
        let named = match &self.given[position] {
            Given::Named(object) => Some(*object),
            Given::Fixed(value) => value.as_object(),
            Given::Nothing | Given::Among(_) => None,
        };
        let mention = |role: usize| self.bound(role).map_or(Datum::Nothing, |object| world.mention(object));
        let interface = ("interface", Datum::text(&world.catalog().interface(role.needs).name));
        match (named, &role.source, &role.lacking) {
            (Some(object), ..) if world.implementers(object, role.needs).is_empty() => {
                world.inapplicable(object, role.needs)
            }
            (Some(object), Source::Held(holder), _) => {
                Phrase::engine("not_held", [("holder", mention(*holder)), ("object", world.mention(object))])
            }
            (.., Some(template)) => self.fill_role_template(template, position, named, &[]),
            (_, Source::Held(holder), _) => {
                Phrase::engine("nothing_held", [("holder", mention(*holder)), interface])
            }
            (_, Source::Resource(owner), _) => {
                Phrase::engine("no_resource", [("owner", mention(*owner)), interface])
            }
            _ => Phrase::engine("unfilled", [("role", Datum::text(&role.name))]),
        }
    }
}
