//! Splits batches and their output by row, so that the same instance can be stepped in different batches.

use std::ops::Range;

use crate::plugin::{Batch, Cells, Column, Messages, Reading, StepOutput};

/// A message's signature, target and arguments.
type Message = (u32, u64, Vec<Column>);

/// The output of a step for one instance.
#[derive(Debug, PartialEq)]
pub struct RowOutput {
    pub fields: Vec<Column>,
    pub timer: u32,
    /// In the order in which they were sent.
    pub messages: Vec<Message>,
}

fn span(ends: &[u32], row: usize) -> Option<Range<usize>> {
    let start = if row == 0 { 0 } else { *ends.get(row - 1)? };
    Some(start as usize..*ends.get(row)? as usize)
}

/// The positions of the chosen rows' items, and the end of each row among them.
fn gather(ends: &[u32], limit: usize, rows: &[usize]) -> Option<(Vec<usize>, Vec<u32>)> {
    let mut items: Vec<usize> = Vec::new();
    let mut gathered: Vec<u32> = Vec::new();
    for row in rows {
        items.extend(span(ends, *row).filter(|span| span.end <= limit)?);
        gathered.push(items.len() as u32);
    }
    Some((items, gathered))
}

fn pick<Cell: Copy>(cells: &[Cell], width: usize, items: &[usize]) -> Option<Vec<Cell>> {
    let pieces: Option<Vec<&[Cell]>> =
        items.iter().map(|item| cells.get(item * width..(item + 1) * width)).collect();
    pieces.map(|pieces| pieces.concat())
}

impl Column {
    /// Selects `rows` from a column that has `count` rows. `None` if the column is malformed.
    pub(crate) fn select(&self, count: usize, rows: &[usize]) -> Option<Self> {
        let total = self.ends.as_ref().map_or(count, |ends| ends.last().map_or(0, |end| *end as usize));
        let (items, ends) = match &self.ends {
            Some(ends) => {
                gather(ends, total.min(self.cells.len()), rows).map(|(items, ends)| (items, Some(ends)))?
            }
            None => (rows.to_vec(), None),
        };
        let cells = match &self.cells {
            Cells::Flags(flags) => Cells::Flags(pick(flags, 1, &items)?),
            Cells::Numbers(numbers) => Cells::Numbers(pick(numbers, numbers.len() / total.max(1), &items)?),
            Cells::Objects(objects) => Cells::Objects(pick(objects, 1, &items)?),
            Cells::Texts { bytes, ends } => {
                let (positions, ends) = gather(ends, bytes.len(), &items)?;
                Cells::Texts { bytes: pick(bytes, 1, &positions)?, ends }
            }
        };
        Some(Self { cells, ends })
    }
}

impl Cells {
    fn len(&self) -> usize {
        match self {
            Self::Flags(flags) => flags.len(),
            Self::Numbers(numbers) => numbers.len(),
            Self::Objects(objects) => objects.len(),
            Self::Texts { ends, .. } => ends.len(),
        }
    }
}

fn select_all(columns: &[Column], count: usize, rows: &[usize]) -> Option<Vec<Column>> {
    columns.iter().map(|column| column.select(count, rows)).collect()
}

impl Messages {
    fn of_row(&self, row: usize) -> impl Iterator<Item = usize> {
        (0..self.rows.len()).filter(move |position| self.rows[*position] as usize == row)
    }
}

impl Batch {
    /// A batch of these rows, in this order. A row may be repeated.
    pub fn select(&self, rows: &[usize]) -> Option<Self> {
        let reading = |reading: &Reading| {
            let (items, ends) = gather(&reading.ends, reading.objects.len(), rows)?;
            let fields = select_all(&reading.fields, reading.objects.len(), &items)?;
            Some(Reading { ends, objects: pick(&reading.objects, 1, &items)?, fields })
        };
        let messages = |all: &Messages| {
            let placed =
                (0..).zip(rows).flat_map(|(place, row)| all.of_row(*row).map(move |item| (place, item)));
            let (rows, items): (Vec<u32>, Vec<usize>) = placed.unzip();
            let arguments = select_all(&all.arguments, all.rows.len(), &items)?;
            let order = pick(&all.order, 1, &items)?;
            let peers = pick(&all.peers, 1, &items)?;
            Some(Messages { signature: all.signature, rows, order, peers, arguments })
        };
        let mut inbox: Vec<Messages> = self.inbox.iter().map(messages).collect::<Option<_>>()?;
        inbox.retain(|messages| !messages.rows.is_empty());
        Some(Self {
            tick: self.tick,
            objects: pick(&self.objects, 1, rows)?,
            reasons: pick(&self.reasons, 1, rows)?,
            fields: select_all(&self.fields, self.objects.len(), rows)?,
            views: self.views.iter().map(reading).collect::<Option<_>>()?,
            inbox,
        })
    }
}

impl StepOutput {
    /// Splits the output by instance. `None` if it is malformed.
    pub fn rows(&self, batch: &Batch) -> Option<Vec<RowOutput>> {
        let count = batch.objects.len();
        let row = |row: usize| {
            let columns = self.fields.iter().zip(&batch.fields);
            let columns = columns.map(|(written, given)| written.as_ref().unwrap_or(given));
            let mut messages: Vec<(u32, Message)> = Vec::new();
            for (all, item) in self.outbox.iter().flat_map(|all| all.of_row(row).map(move |item| (all, item)))
            {
                let arguments = select_all(&all.arguments, all.rows.len(), &[item])?;
                messages.push((*all.order.get(item)?, (all.signature, *all.peers.get(item)?, arguments)));
            }
            messages.sort_by_key(|(order, _)| *order);
            Some(RowOutput {
                fields: columns.map(|column| column.select(count, &[row])).collect::<Option<_>>()?,
                timer: *self.timers.get(row)?,
                messages: messages.into_iter().map(|(_, message)| message).collect(),
            })
        };
        (0..count).map(row).collect()
    }
}
