//! Predicts what a request will do from its declarations, without carrying it out.

use super::{Aspect, Need, Read};
use crate::catalog::{InterfaceId, Role, Source, Verb};
use crate::declarations::Access;
use crate::engine::RelaxedBinding;
use crate::expr::Effect;
use crate::{Closure, Datum, Expression, ObjectId, Request, Value, World};

/// A field of an object, and its new value.
pub(super) type Write = (ObjectId, Aspect, Value);

impl World {
    /// The fields that a verb's parameters drive, and that its effects assign.
    pub(super) fn writes(&self, verb: &Verb, roles: &[Value], fields: &[Value]) -> Vec<Write> {
        let mut writes = self.driven_writes(verb, roles, fields);
        let mut evaluator = self.binding_evaluator(roles, fields);
        for effect in self.catalog().relation(verb.kind).recipe.iter().flat_map(|recipe| &recipe.effects) {
            if let Effect::Assign { object, interface, field, value } = effect
                && let Some(object) = evaluator.value(object).ok().and_then(|result| result.as_object())
                && let Ok(value) = evaluator.value(value)
            {
                writes.push((object, Aspect::Field(*interface, *field), value));
            }
        }
        writes
    }

    fn driven_writes(&self, verb: &Verb, roles: &[Value], fields: &[Value]) -> Vec<Write> {
        let driven = verb
            .parameters
            .iter()
            .filter_map(|parameter| Some((parameter.driven?, &fields[parameter.column])));
        driven.flat_map(|(aspect, value)| self.write_to_target(verb, roles, aspect, value)).collect()
    }

    fn zeroing(&self, verb: &Verb, roles: &[Value]) -> Vec<Write> {
        verb.zeroes
            .map_or_else(Vec::new, |aspect| self.write_to_target(verb, roles, aspect, &Value::Number(0.0)))
    }

    /// Whether a need reads only fields that the verb would bring to zero, and is not met by that.
    pub(super) fn zeroes_in_vain(&self, verb: &Verb, roles: &[Value], need: &Need) -> bool {
        let (writes @ [_, ..], Need::Truth(atom)) = (&self.zeroing(verb, roles)[..], need) else {
            return false;
        };
        let is_written =
            |read: &Read| writes.iter().any(|write| *read == Read { object: Some(write.0), aspect: write.1 });
        atom.reads(self).iter().all(is_written) && self.with_writes(writes).gap(need) > 0.0
    }

    /// A write to the first of the verb's targets that has the field. What the verb finds joined to that target shares
    /// the field if it has it, as a hole has its bolt's torque.
    fn write_to_target(&self, verb: &Verb, roles: &[Value], aspect: Aspect, value: &Value) -> Vec<Write> {
        let Aspect::Field(interface, _) = aspect else { return Vec::new() };
        let mut targets = verb.targets.iter().filter_map(|role| roles[*role].as_object());
        let Some(target) = targets.find(|target| self.has(*target, interface)) else { return Vec::new() };
        let declared = self.catalog().relation(verb.kind).roles.iter().zip(roles);
        let joined = declared
            .filter(|(role, _)| role.needs == interface && matches!(role.source, Source::Expression(_)));
        let objects = [target].into_iter().chain(joined.filter_map(|(_, object)| object.as_object()));
        objects.map(|object| (object, aspect, value.clone())).collect()
    }

    /// A copy of the world with the writes applied. No watcher is notified, so the copy is for evaluating
    /// expressions and must not be run.
    pub(super) fn with_writes(&self, writes: &[Write]) -> Self {
        let mut world = self.clone();
        for (object, aspect, value) in writes {
            if let Aspect::Field(interface, field) = aspect
                && let Some((kind, column)) = self.locate(*object, *interface, *field)
                && let Some(row) = self.state.row(*object, kind)
            {
                *world.state.table_mut(kind).columns[column].at(row) = value.clone();
            }
        }
        world
    }

    /// A copy for evaluating expressions, in which every field that a running request drives has reached its
    /// target. `None` if no field is being driven.
    pub fn with_driven_targets(&self) -> Option<Self> {
        let writes = |relation: ObjectId| -> Option<Vec<Write>> {
            let relation_state = self.state.relation_state(relation)?;
            let fields: Vec<Value> = self.state.fields(relation, relation_state.kind).cloned().collect();
            let verb = self.catalog().verb(relation_state.verb?);
            let roles = &relation_state.roles;
            let mut writes = self.driven_writes(verb, roles, &fields);
            writes.extend(self.zeroing(verb, roles));
            Some(writes)
        };
        let running = self.content.people.iter().flat_map(|(actor, _)| self.active_requests(*actor));
        let writes: Vec<Write> = running.filter_map(writes).flatten().collect();
        (!writes.is_empty()).then(|| self.with_writes(&writes))
    }

    /// Predicts what a request would do, using the binding with the smallest shortfall.
    pub fn forecast(&self, request: &Request) -> Option<Forecast> {
        let bindings = self.relaxed_bindings_of(request);
        let (verb, binding) = bindings.into_iter().min_by_key(|(_, binding)| binding.shortfall.size())?;
        let writes = self.writes(verb, &binding.roles, &binding.fields);
        let adjustments = self.adjustments(verb, &binding, &writes);
        let is_set = |(object, aspect, _): &&Write| {
            let field = Read { object: Some(*object), aspect: *aspect };
            adjustments.iter().any(|adjustment| adjustment.is_absolute && adjustment.field == field)
        };
        let mut involved: Vec<_> = binding.roles.iter().flat_map(Value::objects).collect();
        for (object, ..) in &writes {
            involved.extend((!involved.contains(object)).then_some(*object));
        }
        Some(Forecast {
            aspects: verb.aspects.clone(),
            involved,
            tools: self.tools_of(verb, &binding.roles),
            is_observation: self.is_observation(verb),
            adjusted_world: self.with_writes(&writes.iter().filter(is_set).cloned().collect::<Vec<_>>()),
            adjustments,
        })
    }

    /// Finds the writes that depend on each parameter, by trying another value for the parameter.
    pub(super) fn adjustments(
        &self,
        verb: &Verb,
        binding: &RelaxedBinding,
        writes: &[Write],
    ) -> Vec<Adjustment> {
        let mut adjustments = Vec::new();
        for parameter in &verb.parameters {
            let field = &self.catalog().kind(verb.kind).fields[parameter.column];
            let value = &binding.fields[parameter.column];
            let mut fields = binding.fields.clone();
            fields[parameter.column] = match value {
                Value::Flag(flag) => Value::Flag(!flag),
                Value::Number(number) => Value::Number(if *number == 0.0 { 1.0 } else { number / 2.0 }),
                Value::Text(text) => Value::text(format!("not {text}")),
                _ => continue,
            };
            let varied = self.writes(verb, &binding.roles, &fields);
            let repeated = self.with_writes(writes).writes(verb, &binding.roles, &binding.fields);
            let decided = writes.iter().filter(|write| !varied.contains(write));
            adjustments.extend(decided.map(|write| Adjustment {
                parameter: field.name.clone(),
                value: self.datum(value, &field.value_type.unit),
                field: Read { object: Some(write.0), aspect: write.1 },
                is_absolute: repeated.contains(write),
            }));
        }
        adjustments
    }

    /// Whether a verb only records what it finds, as inspecting and measuring do. Such a verb only assigns
    /// fields. It either copies hidden fields, or shows a notice and claims none of the equipment.
    pub fn is_observation(&self, verb: &Verb) -> bool {
        let kind = self.catalog().kind(verb.kind);
        let Some(recipe) = &kind.relation.recipe else { return false };
        let is_personal =
            |role: &Role| matches!(role.source, Source::Actor | Source::Resource(_) | Source::Held(_));
        let only_reports = !kind.wordings.is_empty()
            && kind.relation.roles.iter().all(|role| is_personal(role) || role.access == Access::Shared);
        let is_hidden = |aspect: &Aspect| matches!(aspect, Aspect::Field(interface, field) if self.catalog().interface(*interface).fields[*field].hidden);
        recipe.effects.iter().all(|effect| match effect {
            Effect::Assign { interface, field, value, .. } => {
                let sources = self.aspects_read(value, verb);
                !sources.contains(&Aspect::Field(*interface, *field))
                    && (only_reports || sources.iter().any(is_hidden))
            }
            _ => false,
        })
    }

    /// What one of a verb's expressions can read, whichever objects fill the roles.
    pub fn aspects_read(&self, expression: &Expression, verb: &Verb) -> Vec<Aspect> {
        let kind = self.catalog().kind(verb.kind);
        let slots = vec![None; 1 + kind.relation.roles.len() + kind.fields.len()];
        Closure { expression, slots: &slots }.reads(self).into_iter().map(|read| read.aspect).collect()
    }

    /// The fields that one of the scenario's faults can change.
    pub fn fault_fields(&self) -> Vec<Aspect> {
        let effects = self.content.faults.iter().flat_map(|fault| &fault.effects);
        let changes = effects.flat_map(|imposed| self.catalog().changes_of(&imposed.effect));
        changes
            .filter(|aspect| matches!(aspect, Aspect::Field(id, _) if *id != InterfaceId::OBJECT))
            .collect()
    }
}

/// What a request is predicted to touch and change.
pub struct Forecast {
    pub(super) aspects: Vec<Aspect>,
    /// The objects that fill the request's roles, and the objects that it writes to.
    pub involved: Vec<ObjectId>,
    /// The held objects that the request uses without naming them.
    pub tools: Vec<ObjectId>,
    pub adjustments: Vec<Adjustment>,
    pub(super) is_observation: bool,
    /// A copy of the world for evaluating expressions, in which the absolute adjustments have been made.
    pub adjusted_world: World,
}

/// A field whose new value depends on one of a request's parameters, such as a torque.
pub struct Adjustment {
    pub parameter: String,
    /// The parameter's value, whether it was given or is the default.
    pub value: Datum,
    pub field: Read,
    /// The field is set to the value. Otherwise it is raised or lowered by the value.
    pub is_absolute: bool,
}

impl Forecast {
    pub fn may_change(&self, read: &Read) -> bool {
        self.aspects.contains(&read.aspect)
            && read.object.is_none_or(|object| self.involved.contains(&object))
    }

    pub fn changes_nothing(&self) -> bool {
        self.aspects.is_empty() || self.is_observation
    }

    /// Whether the request changes nothing but `storm:object` fields, such as its actor's position.
    pub fn only_moves(&self) -> bool {
        self.aspects.iter().all(|aspect| matches!(aspect, Aspect::Field(InterfaceId::OBJECT, _)))
    }
}
