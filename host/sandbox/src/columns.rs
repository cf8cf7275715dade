//! Converts batches to the generated types, and step outputs from them. No cell is copied.

use storm_world::plugin::{Batch, Cells, Column, Messages, Reading, StepOutput};

use crate::bindings::storm::plugin::columns as wit;

pub(crate) fn lower(batch: Batch) -> wit::Batch {
    let reading =
        |Reading { ends, objects, fields }| wit::Reading { ends, objects, fields: lower_all(fields) };
    let messages = |Messages { signature, rows, order, peers, arguments }| wit::Messages {
        signature,
        rows,
        order,
        peers,
        arguments: lower_all(arguments),
    };
    wit::Batch {
        tick: batch.tick,
        objects: batch.objects,
        reasons: batch.reasons,
        fields: lower_all(batch.fields),
        views: batch.views.into_iter().map(reading).collect(),
        inbox: batch.inbox.into_iter().map(messages).collect(),
    }
}

pub(crate) fn lift(output: wit::Outcome) -> StepOutput {
    let messages = |sent: wit::Messages| Messages {
        signature: sent.signature,
        rows: sent.rows,
        order: sent.order,
        peers: sent.peers,
        arguments: sent.arguments.into_iter().map(lift_column).collect(),
    };
    StepOutput {
        fields: output.fields.into_iter().map(|column| column.map(lift_column)).collect(),
        timers: output.timers,
        outbox: output.outbox.into_iter().map(messages).collect(),
    }
}

fn lower_all(columns: Vec<Column>) -> Vec<wit::Column> {
    let cells = |cells: Cells| match cells {
        Cells::Flags(flags) => wit::Cells::Flags(flags),
        Cells::Numbers(numbers) => wit::Cells::Numbers(numbers),
        Cells::Objects(objects) => wit::Cells::Objects(objects),
        Cells::Texts { bytes, ends } => wit::Cells::Texts(wit::Texts { bytes, ends }),
    };
    columns.into_iter().map(|column| wit::Column { cells: cells(column.cells), ends: column.ends }).collect()
}

fn lift_column(column: wit::Column) -> Column {
    let cells = match column.cells {
        wit::Cells::Flags(flags) => Cells::Flags(flags),
        wit::Cells::Numbers(numbers) => Cells::Numbers(numbers),
        wit::Cells::Objects(objects) => Cells::Objects(objects),
        wit::Cells::Texts(wit::Texts { bytes, ends }) => Cells::Texts { bytes, ends },
    };
    Column { cells, ends: column.ends }
}
