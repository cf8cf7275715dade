//! Gathers the batch for one call.

use itertools::Itertools;

use super::Envelope;
use super::binding::Binding;
use super::columns::{empty, encode, extend, push};
use crate::catalog::{Code, Field, InterfaceId, KindId, MessageLayout, View};
use crate::plugin::{Batch, Call, Caller, Column, Messages, Reading, Surroundings, Trap};
use crate::state::{Instance, RelationState, adjoins};
use crate::{ObjectId, Value, World};

/// An instance that is about to step.
pub(super) struct DueInstance {
    pub(super) instance: Instance,
    /// The instance's row in its kind's table.
    pub(super) row: usize,
    pub(super) reasons: u8,
    pub(super) envelopes: Vec<Envelope>,
    /// The relation has ended, and steps only to receive its `ended` message.
    pub(super) has_ended: bool,
}

/// Splits instances into groups of adjacent rows, which can be read and written as slices.
pub(super) fn contiguous_groups(due: &[DueInstance]) -> impl Iterator<Item = &[DueInstance]> {
    due.chunk_by(|one, next| adjoins(one.row, next.row))
}

impl World {
    pub(super) fn step_call(&self, id: KindId, due: &[DueInstance], round: u32) -> Result<Call, Trap> {
        let kind = self.catalog().kind(id);
        let declared = &kind.fields[..kind.declared_fields];
        let mut fields = declared.iter().map(|field| empty(&field.value_type, due.len())).collect_vec();
        for group in contiguous_groups(due) {
            for (column, stored) in fields.iter_mut().zip(&self.state.table(id).columns) {
                extend(column, &stored.page_from(group[0].row)[..group.len()]);
            }
        }
        let seen = |view: &View, due: &DueInstance| {
            viewed(view, Some(due.instance.object), self.state.relation_state(due.instance.object))
        };
        let reading = |view: &View| self.read_view(view, due.iter().map(|due| seen(view, due)));
        let batch = Batch {
            tick: self.state.tick,
            objects: due.iter().map(|due| ObjectId::bits(Some(due.instance.object))).collect(),
            reasons: due.iter().map(|due| due.reasons).collect(),
            fields,
            views: kind.views.iter().map(reading).collect(),
            inbox: (0..).zip(&kind.handles).filter_map(|(index, layout)| inbox(index, layout, due)).collect(),
        };
        self.call(id, batch, round)
    }

    /// The call that asks a plugin to check bindings, whose relations do not exist yet.
    pub(super) fn check_call(&self, id: KindId, bindings: &[&Binding]) -> Result<Call, Trap> {
        let kind = self.catalog().kind(id);
        let column = |(column, field): (usize, &Field)| {
            encode(&field.value_type, bindings.iter().map(|binding| &binding.fields[column]))
        };
        let seen = |view: &View, binding: &Binding| viewed(view, None, Some(&binding.relation_state));
        let reading = |view: &View| self.read_view(view, bindings.iter().map(|binding| seen(view, binding)));
        let batch = Batch {
            tick: self.state.tick,
            objects: vec![ObjectId::bits(None); bindings.len()],
            reasons: vec![0; bindings.len()],
            fields: kind.fields[..kind.declared_fields].iter().enumerate().map(column).collect(),
            views: kind.views.iter().map(reading).collect(),
            inbox: Vec::new(),
        };
        self.call(id, batch, 0)
    }

    fn call(&self, id: KindId, batch: Batch, round: u32) -> Result<Call, Trap> {
        let Code { plugin, entry } =
            self.catalog().kind(id).code.ok_or_else(|| Trap("it has no code".to_owned()))?;
        let surroundings = Surroundings { world: self.clone(), caller: Caller::Kind(id), round };
        Ok(Call { plugin, entry, batch, surroundings })
    }

    /// Reads a view's fields. Each item of `rows` is what one row views: an object, none or a list.
    pub(super) fn read_view(&self, view: &View, rows: impl Iterator<Item = Value>) -> Reading {
        let mut objects = Vec::new();
        let mut ends: Vec<u32> = Vec::new();
        for seen in rows {
            // A list role omits suspended members. A relation with a suspended object in a single role has
            // already ended.
            let is_list = matches!(seen, Value::List(_));
            let is_omitted = |object| is_list && self.suspended_provider(object, view.interface).is_some();
            objects
                .extend(seen.objects().filter(|seen| self.has(*seen, view.interface) && !is_omitted(*seen)));
            ends.push(objects.len() as u32);
        }
        // Each object's row is found once, for all its fields.
        let rows = objects.iter().map(|object| self.state.row_with(*object, view.interface, self.catalog()));
        let rows = rows.collect_vec();
        let column = |position: &usize| -> Column {
            let mut column =
                empty(&self.catalog().interface(view.interface).fields[*position].value_type, objects.len());
            for (object, row) in objects.iter().zip(&rows) {
                match row {
                    Some(row) => row.cell(*position).into_iter().for_each(|cell| push(&mut column, cell)),
                    None => self
                        .read(*object, view.interface, *position)
                        .iter()
                        .for_each(|cell| push(&mut column, cell)),
                }
            }
            column
        };
        let fields = view.fields.iter().map(column).collect();
        Reading { ends, objects: objects.into_iter().map(Some).map(ObjectId::bits).collect(), fields }
    }

    /// The instance that provides an interface of the object, if that instance is suspended.
    pub(super) fn suspended_provider(&self, object: ObjectId, interface: InterfaceId) -> Option<Instance> {
        self.provider(object, interface).filter(|instance| self.state.suspended.contains_key(instance))
    }
}

fn viewed(view: &View, object: Option<ObjectId>, relation_state: Option<&RelationState>) -> Value {
    view.role.zip(relation_state).map_or(Value::Object(object), |(role, live)| live.roles[role].clone())
}

fn inbox(signature: u32, layout: &MessageLayout, due: &[DueInstance]) -> Option<Messages> {
    let all = (0..).zip(due).flat_map(|(row, due)| {
        (0..).zip(&due.envelopes).map(move |(order, envelope)| (row, order, envelope))
    });
    let envelopes: Vec<_> = all.filter(|(.., envelope)| envelope.topic == layout.topic).collect();
    let column = |position: &usize| {
        let arguments = envelopes.iter().map(|(.., envelope)| &envelope.arguments[*position]);
        encode(&layout.parameters[*position].value_type, arguments)
    };
    (!envelopes.is_empty()).then(|| Messages {
        signature,
        rows: envelopes.iter().map(|(row, ..)| *row).collect(),
        order: envelopes.iter().map(|(_, order, _)| *order).collect(),
        peers: envelopes.iter().map(|(.., envelope)| ObjectId::bits(envelope.sender)).collect(),
        arguments: layout.positions.iter().map(column).collect(),
    })
}
