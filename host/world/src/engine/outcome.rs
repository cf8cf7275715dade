//! Checks what a call gives back, and keeps it in columns until it is applied.

use std::ops::Range;

use super::Engine;
use super::batch::{Due, stretches};
use super::columns::{decode, object};
use crate::catalog::{Field, Kind, KindId, Port, Topic};
use crate::limits::{MESSAGES_PER_PARTICIPANT, MESSAGES_PER_STEP};
use crate::plugin::{Cells, Column, Messages, Outcome, Trap};
use crate::state::{Paged, State};
use crate::{ObjectId, Value, World};

/// A message from a step. Arguments that the plugin does not know of are `None`.
pub(super) struct Outgoing {
    pub(super) topic: Topic,
    pub(super) target: Option<ObjectId>,
    pub(super) arguments: Vec<Option<Value>>,
}

/// What the instances of one batch ask for. Each is known by its place in that.
pub(super) struct Steps {
    /// Each with its field's position.
    columns: Vec<(usize, Written)>,
    /// A bit for each field whose value differs from the one that the instance was given.
    changed: Vec<u128>,
    timers: Vec<u32>,
    /// Of those that have sent anything, in order.
    pub(super) outboxes: Vec<(usize, Vec<Outgoing>)>,
}

enum Written {
    Numbers(Vec<f64>),
    Values(Vec<Value>),
}

impl Written {
    fn of(field: &Field, column: Column, rows: usize, state: &State) -> Result<Self, Trap> {
        match column {
            Column { cells: Cells::Numbers(numbers), ends: None }
                if numbers.len() == rows && field.admits_numbers(&numbers) =>
            {
                Ok(Self::Numbers(numbers))
            }
            other => decode(field, &other, rows, state).map(Self::Values),
        }
    }

    /// `stored` and `changed` start at the place `first`.
    fn compare(&self, first: usize, stored: &[Value], changed: &mut [u128], bit: u128) {
        let pairs = changed.iter_mut().zip(stored);
        match self {
            Self::Numbers(numbers) => {
                pairs
                    .zip(&numbers[first..])
                    .filter(|((_, old), new)| old.as_number() != **new)
                    .for_each(|((own, _), _)| *own |= bit);
            }
            Self::Values(values) => pairs
                .zip(&values[first..])
                .filter(|((_, old), new)| old != new)
                .for_each(|((own, _), _)| *own |= bit),
        }
    }

    fn store(&self, first: usize, (column, row): (&mut Paged<Value>, usize), changed: &[u128], bit: u128) {
        if let Self::Numbers(numbers) = self
            && changed.iter().all(|own| own & bit != 0)
        {
            return column.fill(row, changed.len(), |place| Value::Number(numbers[first + place] + 0.0));
        }
        let stored: &mut [Value] = column.onwards_mut(row);
        let cells =
            (first..).zip(stored).zip(changed).filter(|(_, own)| *own & bit != 0).map(|(cell, _)| cell);
        match self {
            // Adding zero turns -0 into 0.
            Self::Numbers(numbers) => {
                cells.for_each(|(place, cell)| *cell = Value::Number(numbers[place] + 0.0))
            }
            Self::Values(values) => cells.for_each(|(place, cell)| *cell = values[place].clone()),
        }
    }
}

impl Engine<'_> {
    /// Writes the fields and sets the timers of those at these places.
    pub(super) fn store(&mut self, due: &[Due], steps: &mut Steps, places: Range<usize>) {
        let mut first: usize = places.start;
        let has_lost_some: bool = self.world.state.removed > 0 || !self.pending.ended.is_empty();
        for stretch in stretches(&due[places]) {
            let (changed, timers) =
                (&mut steps.changed[first..][..stretch.len()], &mut steps.timers[first..][..stretch.len()]);
            for ((due, changed), timer) in stretch.iter().zip(&mut *changed).zip(&mut *timers) {
                if has_lost_some && !self.is_alive(due) {
                    (*changed, *timer) = (0, 0);
                }
                self.fields_changed(due.instance, *changed);
            }
            let (any, state): (u128, &mut State) =
                (changed.iter().fold(0, |all, own| all | own), &mut self.world.state);
            for (position, written) in steps.columns.iter().filter(|(position, _)| any & (1 << position) != 0)
            {
                let column: &mut Paged<Value> =
                    &mut state.table_mut(stretch[0].instance.kind).columns[*position];
                written.store(first, (column, stretch[0].row), changed, 1 << position);
            }
            let mut rest: &[Due] = stretch;
            for same in timers.chunk_by(|one, next| one == next) {
                if same[0] > 0 {
                    state.set_timers(
                        rest[0].row,
                        state.tick + u64::from(same[0]),
                        rest[..same.len()].iter().map(|due| due.instance),
                    );
                }
                rest = &rest[same.len()..];
            }
            first += stretch.len();
        }
    }

    /// An earlier step of this round may have ended it.
    pub(super) fn is_alive(&self, due: &Due) -> bool {
        due.is_farewell || self.world.exists(due.instance.object)
    }
}

impl World {
    /// Or else the reason that none of the outcome can be used.
    pub(super) fn accept(&self, id: KindId, due: &[Due], outcome: Outcome) -> Result<Steps, Trap> {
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
        let mut columns: Vec<(usize, Written)> = Vec::new();
        for (position, column) in outcome.fields.into_iter().enumerate() {
            let Some(column) = column else { continue };
            columns.push((position, Written::of(&kind.fields[position], column, due.len(), &self.state)?));
        }
        let (mut changed, mut first): (Vec<u128>, usize) = (vec![0; due.len()], 0);
        for stretch in stretches(due) {
            for (position, written) in &columns {
                let stored: &[Value] = self.state.table(id).columns[*position].onwards(stretch[0].row);
                written.compare(first, &stored[..stretch.len()], &mut changed[first..], 1 << position);
            }
            first += stretch.len();
        }
        Ok(Steps {
            columns,
            changed,
            timers: outcome.timers,
            outboxes: self.outboxes(kind, due, &outcome.outbox)?,
        })
    }

    fn outboxes(
        &self,
        kind: &Kind,
        due: &[Due],
        all: &[Messages],
    ) -> Result<Vec<(usize, Vec<Outgoing>)>, Trap> {
        let mut sent: Vec<(u32, u32, Outgoing)> = Vec::new();
        all.iter().try_for_each(|messages| self.accept_messages(kind, messages, &mut sent))?;
        sent.sort_by_key(|(row, order, _)| (*row, *order));
        let mut outboxes: Vec<(usize, Vec<Outgoing>)> = Vec::new();
        for (row, _, outgoing) in sent {
            match outboxes.last_mut().filter(|(place, _)| *place == row as usize) {
                Some((_, outbox)) => outbox.push(outgoing),
                None if (row as usize) < due.len() => outboxes.push((row as usize, vec![outgoing])),
                None => return Err(malformed()),
            }
        }
        for (place, outbox) in outboxes.iter().filter(|(_, outbox)| outbox.len() > MESSAGES_PER_STEP) {
            let participants: usize =
                self.state.bond(due[*place].instance.object).map_or(0, |bond| bond.participants().count());
            let quota: usize = MESSAGES_PER_STEP + MESSAGES_PER_PARTICIPANT * participants;
            if outbox.len() > quota {
                return Err(Trap(format!(
                    "it sent {} messages in one step, and may send {quota}",
                    outbox.len()
                )));
            }
        }
        Ok(outboxes)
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
