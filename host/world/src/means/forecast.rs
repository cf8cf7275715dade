//! What a request is declared to do, told without carrying it out.

use super::{Aspect, Read};
use crate::catalog::{Kind, Source, Verb};
use crate::engine::Prospect;
use crate::expr::{Effect, Evaluator};
use crate::{ObjectId, Request, Value, World};

/// A field of an object, and what it is to become.
pub(super) type Write = (ObjectId, Aspect, Value);

impl World {
    /// The fields that its parameters drive, and that its effects assign.
    pub(super) fn writes(&self, verb: &Verb, roles: &[Value], fields: &[Value]) -> Vec<Write> {
        let mut writes: Vec<Write> = self.driven(verb, roles, fields);
        let slots = [Value::Object(None)].into_iter().chain(roles.iter().chain(fields).cloned());
        let mut evaluator: Evaluator<'_> = Evaluator::new(Some(self), slots.collect());
        for effect in self.catalog().relation(verb.kind).recipe.iter().flat_map(|recipe| &recipe.effects) {
            if let Effect::Assign { object, interface, field, value } = effect
                && let Some(object) = evaluator.value(object).ok().and_then(|own| own.as_object())
                && let Ok(value) = evaluator.value(value)
            {
                writes.push((object, Aspect::Field(*interface, *field), value));
            }
        }
        writes
    }

    fn driven(&self, verb: &Verb, roles: &[Value], fields: &[Value]) -> Vec<Write> {
        let mut writes: Vec<Write> = Vec::new();
        for parameter in &verb.parameters {
            let Some(aspect @ Aspect::Field(interface, _)) = parameter.driven else { continue };
            let targets = verb.targets.iter().filter_map(|role| roles[*role].as_object());
            let driven = targets.filter(|target| self.has(*target, interface)).take(1);
            writes.extend(driven.map(|target| (target, aspect, fields[parameter.column].clone())));
        }
        writes
    }

    /// A copy to evaluate on. Nobody has been told of the writes, so it must not be run.
    pub(super) fn supposing(&self, writes: &[Write]) -> Self {
        let mut world: Self = self.clone();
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

    /// A copy to evaluate on, in which the fields that are being driven have arrived. None if none are.
    pub fn as_driven(&self) -> Option<Self> {
        let writes = |relation: ObjectId| -> Option<Vec<Write>> {
            let bond = self.state.bond(relation)?;
            let fields: Vec<Value> = self.state.fields(relation, bond.kind).cloned().collect();
            Some(self.driven(self.catalog().verb(bond.verb?), &bond.roles, &fields))
        };
        let running = self.content.people.iter().flat_map(|(actor, _)| self.undertakings(*actor));
        let writes: Vec<Write> = running.filter_map(writes).flatten().collect();
        (!writes.is_empty()).then(|| self.supposing(&writes))
    }

    /// What a request would do, by the way of filling its roles that lacks least.
    pub fn forecast(&self, request: &Request) -> Option<Forecast> {
        let (verb, prospect): (&Verb, Prospect) =
            self.prospects_of(request).into_iter().min_by_key(|(_, prospect)| prospect.shortfall.size())?;
        let kind: &Kind = self.catalog().kind(verb.kind);
        let driven: Vec<Write> = self.driven(verb, &prospect.roles, &prospect.fields);
        let is_tool = |role: &usize| {
            matches!(kind.relation.roles[*role].source, Source::Held(_)) && !verb.targets.contains(role)
        };
        let tools =
            (0..prospect.roles.len()).filter(is_tool).filter_map(|role| prospect.roles[role].as_object());
        Some(Forecast {
            aspects: verb.aspects.clone(),
            involved: prospect.roles.iter().flat_map(Value::objects).collect(),
            tools: tools.collect(),
            driven: driven
                .iter()
                .map(|(object, aspect, _)| Read { object: Some(*object), aspect: *aspect })
                .collect(),
            arrived: self.supposing(&driven),
        })
    }
}

pub struct Forecast {
    aspects: Vec<Aspect>,
    involved: Vec<ObjectId>,
    /// What it uses without naming it.
    pub tools: Vec<ObjectId>,
    pub driven: Vec<Read>,
    /// A copy to evaluate on, in which the driven fields have arrived.
    pub arrived: World,
}

impl Forecast {
    pub fn may_change(&self, read: &Read) -> bool {
        self.aspects.contains(&read.aspect)
            && read.object.is_none_or(|object| self.involved.contains(&object))
    }

    pub fn changes_nothing(&self) -> bool {
        self.aspects.is_empty()
    }
}
