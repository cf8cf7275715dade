//! A spatial grid that finds the objects that may be near a point.

use glam::DVec2;
use triomphe::Arc;

use super::ClassFilter;
use super::buckets::{Cell, cell};
use crate::ObjectId;
use crate::state::Paged;

/// The grid wraps around after this many cells, so that a cell is found by index.
const SIDE: i32 = 1024;
/// One page holds a square of cells with this side, so that an empty square is skipped at once.
const TILE: i32 = 8;
/// An object that covers more cells than this along a side is listed once, as being everywhere.
const CELLS_AT_MOST: i32 = 16;
const EVERYWHERE: usize = (SIDE * SIDE) as usize;

/// The first and last cell that a circle touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CellRange(Cell, Cell);

/// An object, with the class filter of itself and of everything that it carries.
type Entry = (ObjectId, ClassFilter);

#[derive(Clone, Default)]
pub(super) struct Grid(Paged<Option<Arc<Vec<Entry>>>>);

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

    fn listed_at(self) -> impl Iterator<Item = usize> {
        let is_vast = self.1.0.saturating_sub(self.0.0) > CELLS_AT_MOST;
        (!is_vast).then(|| self.cells().map(index)).into_iter().flatten().chain(is_vast.then_some(EVERYWHERE))
    }
}

impl Grid {
    pub(super) fn insert(&mut self, object: ObjectId, cells: CellRange, classes: ClassFilter) {
        for index in cells.listed_at() {
            Arc::make_mut(self.0.at(index).get_or_insert_with(|| Arc::new(Vec::new())))
                .push((object, classes));
        }
    }

    pub(super) fn remove(&mut self, object: ObjectId, cells: CellRange) {
        for index in cells.listed_at() {
            if let Some(listed) = self.0.at(index) {
                Arc::make_mut(listed).retain(|(other, _)| *other != object);
            }
        }
    }

    pub(super) fn find(&self, CellRange(first, last): CellRange, wanted: ClassFilter) -> Vec<ObjectId> {
        let mut found = Vec::new();
        let mut look = |index: usize| {
            for (object, classes) in self.0.get(index).into_iter().flatten().flat_map(|listed| listed.iter())
            {
                found.extend(classes.may_have(wanted).then_some(*object));
            }
        };
        look(EVERYWHERE);
        let last =
            (last.0.min(first.0.saturating_add(SIDE - 1)), last.1.min(first.1.saturating_add(SIDE - 1)));
        let tile = |(x, z): Cell| (x.div_euclid(TILE), z.div_euclid(TILE));
        let corners = CellRange(tile(first), tile(last)).cells().map(|(x, z)| (x * TILE, z * TILE));
        for (x, z) in corners.filter(|corner| self.0.get(index(*corner)).is_some()) {
            let start = (x.max(first.0), z.max(first.1));
            let end = (last.0.min(x + (TILE - 1)), last.1.min(z + (TILE - 1)));
            CellRange(start, end).cells().map(index).for_each(&mut look);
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
            for (size, distance) in [(0.3, 0.0), (0.3, 50.0), (200.0, 190.0), (0.3, 2e6)] {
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
