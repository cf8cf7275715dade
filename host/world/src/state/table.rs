//! Column storage for the fields of instances.
use imbl::OrdSet;

use super::Paged;
use crate::{Unshared, Value, unshared_fields};

/// The instances of one kind, one column for each field.
#[derive(Clone, Default)]
pub(crate) struct Table {
    pub(crate) columns: Vec<Paged<Value>>,
    /// The tick at which each row's timer fires, or zero.
    pub(super) timers: Paged<u64>,
    vacant: OrdSet<u32>,
    length: u32,
}

/// One instance's fields, as an interface orders them.
pub(crate) struct Row<'a> {
    pub(super) table: &'a Table,
    pub(super) columns: &'a [usize],
    pub(super) index: usize,
}

impl Row<'_> {
    pub(crate) fn cell(&self, field: usize) -> Option<&Value> {
        self.table.columns[self.columns[field]].get(self.index)
    }
}

impl Unshared for Table {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, columns, timers, vacant)
    }
}

impl Table {
    pub(super) fn insert(&mut self, values: Vec<Value>) -> u32 {
        let row = self.vacant.remove_min().unwrap_or(self.length);
        self.length = self.length.max(row + 1);
        self.columns.resize_with(values.len(), Paged::default);
        for (column, value) in self.columns.iter_mut().zip(values) {
            *column.at(row as usize) = value;
        }
        *self.timers.at(row as usize) = 0;
        row
    }

    pub(super) fn remove(&mut self, row: u32) {
        self.vacant.insert(row);
    }
}
