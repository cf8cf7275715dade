//! Validates the output of a plugin call, and keeps it in columns until it is applied.

use std::ops::Range;

use itertools::izip;

use super::batch::{DueInstance, contiguous_groups};
use super::columns::{decode, object};
use super::{Engine, NodeColumn};
use crate::catalog::{Field, Kind, KindId, Topic};
use crate::limits::{MESSAGES_PER_PARTICIPANT, MESSAGES_PER_STEP};
use crate::plugin::{Cells, Column, Messages, StepOutput, Trap};
use crate::state::{Paged, State};
use crate::{ObjectId, Value, World};

/// A message from a step. Arguments that the plugin does not declare are `None`.
pub(super) struct Outgoing {
    pub(super) topic: Topic,
    pub(super) target: Option<ObjectId>,
    pub(super) arguments: Vec<Option<Value>>,
}

/// The validated output of one batch. Instances are identified by their position in the batch.
pub(super) struct AcceptedOutput {
    /// The columns that were written, each with its field's position.
    columns: Vec<(usize, NodeColumn)>,
    /// For each instance, a bit for each field whose value differs from the input.
    changed: Vec<u128>,
    timers: Vec<u32>,
    /// The messages of each instance that sent any, in batch order.
    pub(super) outboxes: Vec<(usize, Vec<Outgoing>)>,
}

impl NodeColumn {
    pub(super) fn of(field: &Field, column: Column, rows: usize, state: &State) -> Result<Self, Trap> {
        match column {
            Column { cells: Cells::Numbers(numbers), ends: None }
                if numbers.len() == rows && field.admits_numbers(&numbers) =>
            {
                Ok(Self::Numbers(numbers))
            }
            other => decode(field, &other, rows, state).map(Self::Values),
        }
    }

    /// Sets `bit` in `changed` where the new value differs from `stored`. Both slices start at batch position
    /// `first`.
    fn compare(&self, first: usize, stored: &[Value], changed: &mut [u128], bit: u128) {
        let pairs = changed.iter_mut().zip(stored);
        match self {
            Self::Unchanged => {}
            Self::Numbers(numbers) => {
                let differing =
                    pairs.zip(&numbers[first..]).filter(|((_, old), new)| old.as_number() != **new);
                differing.for_each(|((mask, _), _)| *mask |= bit);
            }
            Self::Values(values) => {
                let differing = pairs.zip(&values[first..]).filter(|((_, old), new)| old != new);
                differing.for_each(|((mask, _), _)| *mask |= bit);
            }
        }
    }

    fn store(&self, first: usize, (column, row): (&mut Paged<Value>, usize), changed: &[u128], bit: u128) {
        if let Self::Numbers(numbers) = self
            && changed.iter().all(|mask| mask & bit != 0)
        {
            return column.fill(row, changed.len(), |place| Value::Number(numbers[first + place] + 0.0));
        }
        let stored = column.page_from_mut(row);
        let cells =
            (first..).zip(stored).zip(changed).filter(|(_, mask)| *mask & bit != 0).map(|(cell, _)| cell);
        match self {
            Self::Unchanged => {}
            // Adding zero turns -0 into 0.
            Self::Numbers(numbers) => {
                cells.for_each(|(place, cell)| *cell = Value::Number(numbers[place] + 0.0))
            }
            Self::Values(values) => cells.for_each(|(place, cell)| *cell = values[place].clone()),
        }
    }
}

impl Engine<'_> {
    /// Writes the fields and sets the timers of the instances at these batch positions.
    pub(super) fn store(
        &mut self,
        due: &[DueInstance],
        output: &mut AcceptedOutput,
        positions: Range<usize>,
    ) {
        let mut first = positions.start;
        let has_lost_some = self.world.state.removed > 0 || !self.pending.ended.is_empty();
        for group in contiguous_groups(&due[positions]) {
            let changed = &mut output.changed[first..][..group.len()];
            let timers = &mut output.timers[first..][..group.len()];
            for ((due, changed), timer) in group.iter().zip(&mut *changed).zip(&mut *timers) {
                if has_lost_some && !self.is_alive(due) {
                    (*changed, *timer) = (0, 0);
                }
                self.fields_changed(due.instance, *changed);
            }
            let any: u128 = changed.iter().fold(0, |all, mask| all | mask);
            let state = &mut self.world.state;
            for (index, written) in output.columns.iter().filter(|(index, _)| any & (1 << index) != 0) {
                let column = &mut state.table_mut(group[0].instance.kind).columns[*index];
                written.store(first, (column, group[0].row), changed, 1 << index);
            }
            let mut rest = group;
            for same in timers.chunk_by(|one, next| one == next) {
                if same[0] > 0 {
                    let instances = rest[..same.len()].iter().map(|due| due.instance);
                    state.set_timers(rest[0].row, state.tick + u64::from(same[0]), instances);
                }
                rest = &rest[same.len()..];
            }
            first += group.len();
        }
    }

    /// An earlier step of this round may have ended the instance.
    pub(super) fn is_alive(&self, due: &DueInstance) -> bool {
        due.has_ended || self.world.exists(due.instance.object)
    }
}

impl World {
    /// Validates a call's output. After an error, none of the output may be used.
    pub(super) fn accept(
        &self,
        id: KindId,
        due: &[DueInstance],
        output: StepOutput,
    ) -> Result<AcceptedOutput, Trap> {
        let kind = self.catalog().kind(id);
        let declared = kind.declared_fields;
        let count = output.fields.len();
        if count > declared {
            let cause = "it wrote to a field that is not its own: other plugins' fields change by command";
            return Err(Trap(cause.to_owned()));
        }
        if count < declared {
            return Err(Trap(format!("it returned {count} columns, but has {declared} fields of its own")));
        }
        if output.timers.len() != due.len() {
            return Err(Trap("it did not return one timer for each instance".to_owned()));
        }
        let mut columns = Vec::new();
        for (position, column) in output.fields.into_iter().enumerate() {
            let Some(column) = column else { continue };
            let written = NodeColumn::of(&kind.fields[position], column, due.len(), &self.state)?;
            columns.push((position, written));
        }
        let mut changed: Vec<u128> = vec![0; due.len()];
        let mut first: usize = 0;
        for group in contiguous_groups(due) {
            for (position, written) in &columns {
                let stored = self.state.table(id).columns[*position].page_from(group[0].row);
                written.compare(first, &stored[..group.len()], &mut changed[first..], 1 << position);
            }
            first += group.len();
        }
        let outboxes = self.outboxes(kind, due, &output.outbox)?;
        Ok(AcceptedOutput { columns, changed, timers: output.timers, outboxes })
    }

    fn outboxes(
        &self,
        kind: &Kind,
        due: &[DueInstance],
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
            let participants = self.state.participants(due[*place].instance.object).count();
            let quota = MESSAGES_PER_STEP + MESSAGES_PER_PARTICIPANT * participants;
            let count = outbox.len();
            if count > quota {
                return Err(Trap(format!("it sent {count} messages in one step, and may send {quota}")));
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
        let layout = kind.sends.get(messages.signature as usize).ok_or_else(malformed)?;
        let first = sent.len();
        let count = messages.rows.len();
        let is_even = messages.order.len() == count && messages.peers.len() == count;
        if !is_even || messages.arguments.len() != layout.positions.len() {
            return Err(malformed());
        }
        for (row, order, peer) in izip!(&messages.rows, &messages.order, &messages.peers) {
            let arguments = vec![None; layout.parameters.len()];
            let target = object(*peer, &self.state)?;
            sent.push((*row, *order, Outgoing { topic: layout.topic, target, arguments }));
        }
        for (position, column) in layout.positions.iter().zip(&messages.arguments) {
            let values = decode(&layout.parameters[*position], column, count, &self.state)?;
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
