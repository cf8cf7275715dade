//! The tests that need every role bound: parameters, attachment and guards.

use itertools::Itertools;

use super::Binder;
use crate::catalog::{Field, Guard, Parameter};
use crate::space::Body;
use crate::{Datum, ObjectId, Phrase, Value};

impl Binder<'_> {
    pub(super) fn complete(&mut self, progress: u32) {
        let roles = self.kind.relation.roles.len();
        let passed = self
            .set_fields(progress)
            .and_then(|()| self.test_ready_conditions(roles + 1, progress + 1))
            .and_then(|progress| self.test_attachment(progress))
            .and_then(|progress| self.test_guards(progress));
        if passed.is_some() {
            let (bound, fields) = self.evaluator.slots[1..].split_at(roles);
            let mut binding = self.partial.clone();
            binding.relation_state.roles = bound.to_vec();
            binding.fields = fields.to_vec();
            self.found.push(binding);
        }
    }

    pub(super) fn set_fields(&mut self, progress: u32) -> Option<()> {
        let first = 1 + self.kind.relation.roles.len();
        for (column, field) in self.kind.fields.iter().enumerate() {
            self.evaluator.slots[first + column] =
                self.settings[column].clone().unwrap_or_else(|| field.default.clone());
        }
        for parameter in self.verb.into_iter().flat_map(|verb| verb.sets.iter().chain(&verb.parameters)) {
            let field = &self.kind.fields[parameter.column];
            let value = match (&self.settings[parameter.column], &parameter.default) {
                (Some(value), _) => value.clone(),
                (None, Some(default)) => self.evaluate(default, progress)?,
                (None, None) => {
                    return self.fail(progress, |_| {
                        Phrase::of_texts("missing_parameter", [("parameter", &field.name)])
                    });
                }
            };
            self.test_range(parameter, field, &value, progress)?;
            self.evaluator.slots[first + parameter.column] = value;
        }
        for (column, field) in self.kind.fields.iter().enumerate() {
            if let Err(problem) = field.validate(&self.evaluator.slots[first + column]) {
                return self
                    .fail(progress, |_| Phrase::of_texts("bad_parameter", [("problem", &problem.message)]));
            }
        }
        Some(())
    }

    fn test_range(
        &mut self,
        parameter: &Parameter,
        field: &Field,
        value: &Value,
        progress: u32,
    ) -> Option<()> {
        let limits = [("too_low", &parameter.minimum, -1.0), ("too_high", &parameter.maximum, 1.0)];
        for (code, limit, sign) in limits {
            let Some(limit) = limit else { continue };
            let limit = self.evaluate(limit, progress)?.as_number();
            if sign * (value.as_number() - limit) > 1e-9 * limit.abs() {
                let quantity = |number: f64| Datum::Quantity(number, field.value_type.unit.clone());
                let arguments = [
                    ("limit", quantity(limit)),
                    ("value", quantity(value.as_number())),
                    ("parameter", Datum::text(&field.name)),
                ];
                let mut phrase = Phrase::engine(code, arguments);
                phrase.arguments[0].hidden = self.evaluator.read_hidden;
                return self.fail(progress, |_| phrase);
            }
        }
        Some(())
    }

    fn test_attachment(&mut self, progress: u32) -> Option<u32> {
        let Some(attachment) = self.kind.relation.attachment else { return Some(progress) };
        let carried = self.bound(attachment.carried)?;
        let carrier = self.bound(attachment.carrier)?;
        let world = self.world;
        let phrase = match world.state.space.body(carrier).and(world.state.space.body(carried)) {
            None => {
                let object = ("object", world.mention(carried));
                Phrase::engine("not_applicable", [object, ("interface", Datum::text("physical"))])
            }
            Some(Body { carrier: Some(owner), attachment: None, .. }) => {
                world.phrase("built_in", [("object", carried), ("owner", owner)])
            }
            _ if world.with_carriers(carrier).contains(&carried) => {
                world.phrase("carries", [("object", carried), ("carrier", carrier)])
            }
            _ => return Some(progress + 1),
        };
        self.fail(progress, |_| phrase)
    }

    /// The participants, or else their carriers, that have the capacity which declares the guard.
    pub(super) fn guarded_objects(&self, guard: &Guard) -> Vec<ObjectId> {
        let roles = guard.role.map_or(0..self.kind.relation.roles.len(), |role| role..role + 1);
        let objects = roles.flat_map(|role| self.evaluator.slots[1 + role].objects());
        let has_capacity = |object: &ObjectId| self.world.state.row(*object, guard.capacity).is_some();
        if guard.is_for_contents {
            let carriers = objects.flat_map(|object| self.world.with_carriers(object).skip(1));
            return carriers.filter(has_capacity).unique().collect();
        }
        objects.filter(has_capacity).collect()
    }

    fn test_guards(&mut self, mut progress: u32) -> Option<u32> {
        for guard in self.verb.into_iter().flat_map(|verb| &verb.guards) {
            for object in self.guarded_objects(guard) {
                self.evaluator.slots[0] = Value::object(object);
                let passed = self.test(&guard.condition, progress);
                self.evaluator.slots[0] = Value::Object(None);
                progress = passed?;
            }
        }
        Some(progress)
    }
}
