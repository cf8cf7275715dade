//! Gathers the batch for one call, and checks what comes back.

use super::Letter;
use super::binding::Binding;
use super::columns::{decode, encode, object};
use crate::catalog::{Code, Field, Kind, KindId, Port, Topic, View};
use crate::limits::{MESSAGES_PER_PARTICIPANT, MESSAGES_PER_STEP};
use crate::plugin::{Batch, Call, Caller, Column, Messages, Outcome, Reading, Surroundings, Trap};
use crate::state::{Bond, Instance};
use crate::{ObjectId, Value, World};

/// An instance that is about to step.
pub(super) struct Due {
    pub(super) instance: Instance,
    pub(super) reasons: u8,
    pub(super) letters: Vec<Letter>,
    /// It has ended, and steps only to be told so.
    pub(super) is_farewell: bool,
}

pub(super) enum Row<'a> {
    Live(&'a Due),
    /// A relation that does not exist yet.
    Prospect(&'a Binding),
}

/// A message from a step. Arguments that the plugin does not know of are `None`.
pub(super) struct Outgoing {
    pub(super) topic: Topic,
    pub(super) target: Option<ObjectId>,
    pub(super) arguments: Vec<Option<Value>>,
}

/// What one instance's step asks for.
#[derive(Default)]
pub(super) struct Step {
    /// The values that differ from those that it was given.
    pub(super) writes: Vec<(usize, Value)>,
    pub(super) timer: u32,
    pub(super) outbox: Vec<Outgoing>,
}

impl Row<'_> {
    fn due(&self) -> Option<&Due> {
        if let Self::Live(due) = self { Some(due) } else { None }
    }
}

impl World {
    pub(super) fn call(&self, id: KindId, rows: &[Row<'_>], round: u32) -> Result<Call, Trap> {
        let kind: &Kind = self.catalog().kind(id);
        let code: Code = kind.code.ok_or_else(|| Trap("it has no code".to_owned()))?;
        let stored: Vec<Option<usize>> =
            rows.iter().map(|row| self.state.row(row.due()?.instance.object, id)).collect();
        let column = |(column, field): (usize, &Field)| {
            let values = rows.iter().zip(&stored).map(|(row, stored)| match row {
                Row::Prospect(binding) => &binding.fields[column],
                Row::Live(_) => stored
                    .and_then(|row| self.state.table(id).columns[column].get(row))
                    .unwrap_or(&field.default),
            });
            encode(&field.value_type, values)
        };
        let batch: Batch = Batch {
            tick: self.state.tick,
            objects: rows
                .iter()
                .map(|row| ObjectId::bits(row.due().map(|due| due.instance.object)))
                .collect(),
            reasons: rows.iter().map(|row| row.due().map_or(0, |due| due.reasons)).collect(),
            fields: kind.fields[..kind.declared_fields].iter().enumerate().map(column).collect(),
            views: kind
                .views
                .iter()
                .map(|view| self.reading(view, rows.iter().map(|row| self.viewed(view, row))))
                .collect(),
            inbox: (0..)
                .zip(&kind.handles)
                .filter_map(|(signature, port)| inbox(signature, port, rows))
                .collect(),
        };
        Ok(Call {
            plugin: code.plugin,
            entry: code.entry,
            batch,
            surroundings: Surroundings { world: self.clone(), caller: Caller::Kind(id), round },
        })
    }

    fn viewed(&self, view: &View, row: &Row<'_>) -> Value {
        let bond: Option<&Bond> = match row {
            Row::Live(due) => self.state.bond(due.instance.object),
            Row::Prospect(binding) => Some(&binding.bond),
        };
        let own: Value = Value::Object(row.due().map(|due| due.instance.object));
        view.role.zip(bond).map_or(own, |(role, bond)| bond.roles[role].clone())
    }

    /// Each row gives an object, none or a list.
    pub(super) fn reading(&self, view: &View, rows: impl Iterator<Item = Value>) -> Reading {
        let (mut objects, mut ends): (Vec<ObjectId>, Vec<u32>) = (Vec::new(), Vec::new());
        for seen in rows {
            // A list goes on without a suspended member. A single role's relation has ended anyway.
            let is_suspended = |object: ObjectId| {
                matches!(seen, Value::List(_))
                    && self
                        .provider(object, view.interface)
                        .is_some_and(|instance| self.state.suspended.contains_key(&instance))
            };
            objects.extend(
                seen.objects().filter(|object| self.has(*object, view.interface) && !is_suspended(*object)),
            );
            ends.push(objects.len() as u32);
        }
        let column = |position: &usize| -> Column {
            let values: Vec<Value> =
                objects.iter().filter_map(|object| self.read(*object, view.interface, *position)).collect();
            encode(&self.catalog().interface(view.interface).fields[*position].value_type, values.iter())
        };
        let fields: Vec<Column> = view.fields.iter().map(column).collect();
        Reading {
            ends,
            objects: objects.into_iter().map(|object| ObjectId::bits(Some(object))).collect(),
            fields,
        }
    }

    /// One step for each of `due`, or else the reason that none of the outcome can be used.
    pub(super) fn accept(&self, id: KindId, due: &[Due], outcome: &Outcome) -> Result<Vec<Step>, Trap> {
        let kind: &Kind = self.catalog().kind(id);
        if outcome.fields.len() > kind.declared_fields {
            return Err(Trap(
                "it wrote to a field that is not its own: other plugins' fields change by command".to_owned(),
            ));
        }
        if outcome.fields.len() < kind.declared_fields {
            return Err(Trap(format!(
                "it returned {} columns, but has {} fields of its own",
                outcome.fields.len(),
                kind.declared_fields
            )));
        }
        if outcome.timers.len() != due.len() {
            return Err(Trap("it did not return one timer for each instance".to_owned()));
        }
        let mut steps: Vec<Step> =
            outcome.timers.iter().map(|timer| Step { timer: *timer, ..Step::default() }).collect();
        let rows: Vec<Option<usize>> =
            due.iter().map(|due| self.state.row(due.instance.object, id)).collect();
        for (position, column) in outcome.fields.iter().enumerate() {
            let Some(column) = column else { continue };
            let (values, stored) = (
                decode(&kind.fields[position], column, due.len(), &self.state)?,
                &self.state.table(id).columns[position],
            );
            for ((step, row), value) in steps.iter_mut().zip(&rows).zip(values) {
                if row.and_then(|row| stored.get(row)) != Some(&value) {
                    step.writes.push((position, value));
                }
            }
        }
        let mut sent: Vec<(u32, u32, Outgoing)> = Vec::new();
        for messages in &outcome.outbox {
            self.accept_messages(kind, messages, &mut sent)?;
        }
        sent.sort_by_key(|(row, order, _)| (*row, *order));
        for (row, _, outgoing) in sent {
            steps.get_mut(row as usize).ok_or_else(malformed)?.outbox.push(outgoing);
        }
        for (step, due) in steps.iter().zip(due).filter(|(step, _)| step.outbox.len() > MESSAGES_PER_STEP) {
            let participants: usize =
                self.state.bond(due.instance.object).map_or(0, |bond| bond.participants().count());
            let quota: usize = MESSAGES_PER_STEP + MESSAGES_PER_PARTICIPANT * participants;
            if step.outbox.len() > quota {
                return Err(Trap(format!(
                    "it sent {} messages in one step, and may send {quota}",
                    step.outbox.len()
                )));
            }
        }
        Ok(steps)
    }

    fn accept_messages(
        &self,
        kind: &Kind,
        messages: &Messages,
        sent: &mut Vec<(u32, u32, Outgoing)>,
    ) -> Result<(), Trap> {
        let port: &Port = kind.sends.get(messages.signature as usize).ok_or_else(malformed)?;
        let (first, count): (usize, usize) = (sent.len(), messages.rows.len());
        if messages.order.len() != count
            || messages.peers.len() != count
            || messages.arguments.len() != port.positions.len()
        {
            return Err(malformed());
        }
        for ((row, order), peer) in messages.rows.iter().zip(&messages.order).zip(&messages.peers) {
            let arguments: Vec<Option<Value>> = vec![None; port.parameters.len()];
            sent.push((
                *row,
                *order,
                Outgoing { topic: port.topic, target: object(*peer, &self.state)?, arguments },
            ));
        }
        for (position, column) in port.positions.iter().zip(&messages.arguments) {
            let values: Vec<Value> = decode(&port.parameters[*position], column, count, &self.state)?;
            for ((.., outgoing), value) in sent[first..].iter_mut().zip(values) {
                outgoing.arguments[*position] = Some(value);
            }
        }
        Ok(())
    }
}

fn malformed() -> Trap {
    Trap("it returned malformed messages".to_owned())
}

fn inbox(signature: u32, port: &Port, rows: &[Row<'_>]) -> Option<Messages> {
    let live = (0..).zip(rows).filter_map(|(row, source)| Some((row, source.due()?)));
    let all =
        live.flat_map(|(row, due)| (0..).zip(&due.letters).map(move |(order, letter)| (row, order, letter)));
    let letters: Vec<(u32, u32, &Letter)> = all.filter(|(.., letter)| letter.topic == port.topic).collect();
    let column = |position: &usize| {
        encode(
            &port.parameters[*position].value_type,
            letters.iter().map(|(.., letter)| &letter.arguments[*position]),
        )
    };
    (!letters.is_empty()).then(|| Messages {
        signature,
        rows: letters.iter().map(|(row, ..)| *row).collect(),
        order: letters.iter().map(|(_, order, _)| *order).collect(),
        peers: letters.iter().map(|(.., letter)| ObjectId::bits(letter.sender)).collect(),
        arguments: port.positions.iter().map(column).collect(),
    })
}
