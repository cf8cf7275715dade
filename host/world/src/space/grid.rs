use glam::DVec2;
use imbl::{OrdMap, OrdSet};
use triomphe::Arc;

use crate::ObjectId;

const CELL: f64 = 4.0;
/// An object that covers more cells than this along a side is listed once, as being everywhere.
const CELLS_AT_MOST: i32 = 16;

type Cell = (i32, i32);

/// The first and last cell that a circle touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cover(Cell, Cell);

/// Finds what may be near a place without looking at what is far.
#[derive(Clone, Default)]
pub(super) struct Grid {
    cells: OrdMap<Cell, Arc<Vec<ObjectId>>>,
    everywhere: OrdSet<ObjectId>,
}

impl Cover {
    pub(super) fn of(centre: DVec2, radius: f64) -> Self {
        let cell = |point: DVec2| ((point.x / CELL).floor() as i32, (point.y / CELL).floor() as i32);
        Self(cell(centre - radius), cell(centre + radius))
    }

    fn is_vast(self) -> bool {
        self.1.0.saturating_sub(self.0.0) > CELLS_AT_MOST
    }

    fn cells(self) -> impl Iterator<Item = Cell> {
        (self.0.0..=self.1.0).flat_map(move |x| (self.0.1..=self.1.1).map(move |z| (x, z)))
    }
}

impl Grid {
    pub(super) fn insert(&mut self, object: ObjectId, cover: Cover) {
        if cover.is_vast() {
            self.everywhere.insert(object);
            return;
        }
        for cell in cover.cells() {
            Arc::make_mut(self.cells.entry(cell).or_insert_with(|| Arc::new(Vec::new()))).push(object);
        }
    }

    pub(super) fn remove(&mut self, object: ObjectId, cover: Cover) {
        if cover.is_vast() {
            self.everywhere.remove(&object);
            return;
        }
        for cell in cover.cells() {
            let Some(objects) = self.cells.get_mut(&cell) else { continue };
            Arc::make_mut(objects).retain(|other| *other != object);
            if objects.is_empty() {
                self.cells.remove(&cell);
            }
        }
    }

    pub(super) fn find(&self, cover: Cover) -> Vec<ObjectId> {
        let Cover(first, last) = cover;
        let mut found: Vec<ObjectId> = self.everywhere.iter().copied().collect();
        let mut from: Option<Cell> = Some(first);
        // Skips from one occupied column of cells to the next, so a huge circle costs no more than the map.
        while let Some(((x, _), _)) =
            from.filter(|from| *from <= last).and_then(|from| self.cells.range(from..=last).next())
        {
            found.extend(
                self.cells.range((*x, first.1)..=(*x, last.1)).flat_map(|(_, objects)| objects.iter()),
            );
            from = x.checked_add(1).map(|x| (x, first.1));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
