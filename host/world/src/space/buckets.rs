//! A spatial hash that is built at once, and then only read.

use glam::DVec2;

const CELL: f64 = 4.0;

pub(super) type Cell = (i32, i32);

pub(super) struct Buckets<Item> {
    /// Where each bucket's entries start, then where the last bucket ends. The number of buckets is a power
    /// of two.
    starts: Vec<u32>,
    /// Items are stored inline, so that a search reads one contiguous range for each cell.
    entries: Vec<(Cell, Item)>,
}

pub(super) fn cell(point: DVec2) -> Cell {
    // `f64::floor` compiles to a library call on most targets, which is slower.
    let floor = |cells: f64| (cells as i32).saturating_sub(i32::from(cells < f64::from(cells as i32)));
    (floor(point.x / CELL), floor(point.y / CELL))
}

/// The cells that a square around `centre` touches.
pub(super) fn cells(centre: DVec2, half: f64) -> impl Iterator<Item = Cell> {
    let first = cell(centre - half);
    let last = cell(centre + half);
    (first.0..=last.0).flat_map(move |x| (first.1..=last.1).map(move |z| (x, z)))
}

/// An upper bound on the number of cells that `cells` returns.
pub(super) fn cell_count(half: f64) -> f64 {
    let side = 2.0 * half / CELL + 2.0;
    side * side
}

fn bucket((x, z): Cell, count: usize) -> usize {
    ((x as u32).wrapping_mul(0x9e37_79b1) >> 8).wrapping_add(z as u32) as usize & (count - 1)
}

impl<Item: Copy> Buckets<Item> {
    pub(super) fn new(items: Vec<(Cell, Item)>) -> Self {
        let count = items.len().next_power_of_two();
        let mut starts: Vec<u32> = vec![0; count + 1];
        items.iter().for_each(|(cell, _)| starts[bucket(*cell, count)] += 1);
        (1..=count).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        let mut entries = items.clone();
        for item in items.into_iter().rev() {
            let start = &mut starts[bucket(item.0, count)];
            *start -= 1;
            entries[*start as usize] = item;
        }
        Self { starts, entries }
    }

    /// The items of a cell, in the order in which they were given.
    pub(super) fn at(&self, cell: Cell) -> impl Iterator<Item = &Item> {
        let bucket = bucket(cell, self.starts.len() - 1);
        let entries = &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        entries.iter().filter(move |entry| entry.0 == cell).map(|entry| &entry.1)
    }
}
