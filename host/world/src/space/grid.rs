//! A spatial grid that finds the objects that may be near a point.

use glam::DVec2;
use triomphe::Arc;

use super::ClassFilter;
use super::buckets::{Cell, cell};
use crate::state::Paged;
use crate::{ObjectId, Unshared, unshared_fields};

/// The grid wraps around after this many cells, so that a cell is found by index.
const SIDE: i32 = 1024;
/// One page holds a square of cells with this side, so that an empty square is skipped at once.
const TILE: i32 = 8;
/// An object that covers more cells than this along a side is listed in the coarse layer. If it covers as many
/// there, it is listed once, as being everywhere.
const CELLS_AT_MOST: i32 = 6;
/// A cell of the coarse layer has this many fine cells along a side.
const COARSENESS: i32 = 8;
const EVERYWHERE: usize = (SIDE * SIDE) as usize;

/// The first and last cell that a circle touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CellRange(Cell, Cell);

/// An object, with the class filter of itself and of everything that it carries.
type Entry = (ObjectId, ClassFilter);

#[derive(Clone, Default)]
pub(super) struct Grid {
    fine: Layer,
    /// Large objects, which a search would otherwise find again in each of its cells.
    coarse: Layer,
}

type Layer = Paged<Listing>;

/// The entries of one cell.
#[derive(Clone, Default)]
struct Listing {
    /// Of all the entries, so that a search for something rare reads few of them.
    classes: ClassFilter,
    entries: Option<Arc<Vec<Entry>>>,
}

impl Unshared for Listing {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, entries)
    }
}

/// Neighbours share a page, and neighbouring pages a shelf. The origin is in the middle of the first shelf.
fn index((x, z): Cell) -> usize {
    let [x, z] = [x, z].map(|coordinate| coordinate.wrapping_add(32) & (SIDE - 1));
    let square = |shift: i32, side: i32| ((x >> shift) % side * side + (z >> shift) % side) as usize;
    (square(6, SIDE / 64) * 64 + square(3, TILE)) * 64 + square(0, TILE)
}

impl CellRange {
    pub(super) fn of(centre: DVec2, radius: f64) -> Self {
        Self(cell(centre - radius), cell(centre + radius))
    }

    fn cells(self) -> impl Iterator<Item = Cell> {
        (self.0.0..=self.1.0).flat_map(move |x| (self.0.1..=self.1.1).map(move |z| (x, z)))
    }

    /// The squares of `side` cells that the range touches.
    fn coarsened(self, side: i32) -> Self {
        let square = |(x, z): Cell| (x.div_euclid(side), z.div_euclid(side));
        Self(square(self.0), square(self.1))
    }

    fn is_large(self) -> bool {
        self.1.0.saturating_sub(self.0.0) >= CELLS_AT_MOST
    }

    fn listed_at(self) -> impl Iterator<Item = usize> {
        let is_vast = self.is_large();
        (!is_vast).then(|| self.cells().map(index)).into_iter().flatten().chain(is_vast.then_some(EVERYWHERE))
    }
}

impl Unshared for Grid {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, fine, coarse)
    }
}

impl Unshared for CellRange {}

impl Grid {
    fn layer_for(&mut self, cells: CellRange) -> (&mut Layer, CellRange) {
        if cells.is_large() {
            (&mut self.coarse, cells.coarsened(COARSENESS))
        } else {
            (&mut self.fine, cells)
        }
    }

    pub(super) fn insert(&mut self, object: ObjectId, cells: CellRange, classes: ClassFilter) {
        let (layer, cells) = self.layer_for(cells);
        for index in cells.listed_at() {
            let listing = layer.at(index);
            Arc::make_mut(listing.entries.get_or_insert_default()).push((object, classes));
            listing.classes = listing.classes.with(classes);
        }
    }

    pub(super) fn remove(&mut self, object: ObjectId, cells: CellRange) {
        let (layer, cells) = self.layer_for(cells);
        for index in cells.listed_at() {
            if let Listing { classes, entries: Some(entries) } = layer.at(index) {
                Arc::make_mut(entries).retain(|(other, _)| *other != object);
                *classes = entries.iter().fold(ClassFilter::NONE, |all, (_, own)| all.with(*own));
            }
        }
    }

    pub(super) fn find(&self, cells: CellRange, wanted: ClassFilter) -> Vec<ObjectId> {
        let mut found = Vec::with_capacity(32);
        let mut look = |listings: &[Listing]| {
            let promising = listings.iter().filter(|listing| listing.classes.may_have(wanted));
            for listed in promising.flat_map(|listing| &listing.entries) {
                let matching = listed.iter().filter(|(_, classes)| classes.may_have(wanted));
                matching.for_each(|(object, _)| found.push(*object));
            }
        };
        self.coarse.get(EVERYWHERE).map(std::slice::from_ref).into_iter().for_each(&mut look);
        for (layer, CellRange(first, last)) in
            [(&self.fine, cells), (&self.coarse, cells.coarsened(COARSENESS))]
        {
            let last =
                (last.0.min(first.0.saturating_add(SIDE - 1)), last.1.min(first.1.saturating_add(SIDE - 1)));
            for (x, z) in CellRange(first, last).coarsened(TILE).cells().map(|(x, z)| (x * TILE, z * TILE)) {
                let columns = layer.page_from(index((x, z))).chunks_exact(TILE as usize);
                let span = |corner: i32, first: i32, last: i32| {
                    (first.max(corner) - corner) as usize
                        ..(last.min(corner + (TILE - 1)) - corner) as usize + 1
                };
                let (across, along) = (span(x, first.0, last.0), span(z, first.1, last.1));
                columns.take(across.end).skip(across.start).for_each(|column| look(&column[along.clone()]));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_circle_touches_is_found_anywhere_and_at_any_size() {
        let (object, [inserted, other]) =
            (ObjectId::authored(0), ["a:own", "a:other"].map(ClassFilter::of_type));
        for spot in [0.0, -0.1, -128.0, 3968.0, -1e6].map(|x| DVec2::new(x, -0.7 * x)) {
            for (size, distance) in [(0.3, 0.0), (0.3, 50.0), (20.0, 19.0), (200.0, 190.0), (0.3, 2e6)] {
                let (mut grid, circle) =
                    (Grid::default(), CellRange::of(spot + DVec2::X * distance, distance));
                grid.insert(object, CellRange::of(spot, size), inserted);
                assert_eq!(
                    (grid.find(circle, inserted), grid.find(circle, other)),
                    (vec![object], Vec::new())
                );
                grid.remove(object, CellRange::of(spot, size));
                assert_eq!(grid.find(circle, ClassFilter::NONE), []);
            }
        }
    }
}
