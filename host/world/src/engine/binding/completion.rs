//! The tests that need every role bound: parameters, attachment and guards.

use super::{Binder, Binding};
use crate::catalog::{Field, Guard, Parameter};
use crate::state::RelationState;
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
            let relation_state =
                RelationState { roles: bound.to_vec(), ..self.partial.relation_state.clone() };
            self.found.push(Binding {
                relation_state,
                fields: fields.to_vec(),
                displaced: self.partial.displaced.clone(),
            });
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
                    self.refuse(progress, &[], |_| {
                        Phrase::engine("missing_parameter", [("parameter", Datum::text(&field.name))])
                    });
                    return None;
                }
            };
            self.test_range(parameter, field, &value, progress)?;
            self.evaluator.slots[first + parameter.column] = value;
        }
        for (column, field) in self.kind.fields.iter().enumerate() {
            if let Err(problem) = field.validate(&self.evaluator.slots[first + column]) {
                self.refuse(progress, &[], |_| {
                    Phrase::engine("bad_parameter", [("problem", Datum::text(problem))])
                });
                return None;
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
        for (code, limit, sign) in
            [("too_low", &parameter.minimum, -1.0), ("too_high", &parameter.maximum, 1.0)]
        {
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
                self.refuse(progress, &[], |_| phrase);
                return None;
            }
        }
        Some(())
    }

    fn test_attachment(&mut self, progress: u32) -> Option<u32> {
        let Some(attachment) = self.kind.relation.attachment else { return Some(progress) };
        let (world, carried, carrier) =
            (self.world, self.bound(attachment.carried)?, self.bound(attachment.carrier)?);
        let space = &world.state.space;
        let object = ("object", world.mention(carried));
        let phrase = match (space.body(carried), space.body(carrier)) {
            (None, _) | (_, None) => {
                Phrase::engine("not_applicable", [object, ("interface", Datum::text("physical"))])
            }
            (Some(body), _) if body.carrier.is_some() && body.attachment.is_none() => {
                Phrase::engine("built_in", [object, ("owner", world.mention(body.carrier?))])
            }
            _ if space.with_carriers(carrier).any(|other| other == carried) => {
                Phrase::engine("carries", [object, ("carrier", world.mention(carrier))])
            }
            _ => return Some(progress + 1),
        };
        self.refuse(progress, &[], |_| phrase);
        None
    }

    /// The participants that have the capacity which declares the guard.
    pub(super) fn guarded_objects(&self, guard: &Guard) -> Vec<ObjectId> {
        let roles = guard.role.map_or(0..self.kind.relation.roles.len(), |role| role..role + 1);
        let objects = roles.flat_map(|role| self.evaluator.slots[1 + role].objects());
        objects.filter(|object| self.world.state.row(*object, guard.capacity).is_some()).collect()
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
