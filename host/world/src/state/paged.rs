//! Copy-on-write arrays.
use triomphe::Arc;

use crate::{Unshared, unshared_fields};

const FANOUT: usize = 64;

/// A page starts with this many items and doubles, so that a write to a small table copies little.
const SHORTEST_PAGE: usize = 8;

type Page<Item> = Arc<[Item]>;

/// An array whose copies share pages until one of them writes, so that forking a world costs
/// almost nothing however many idle objects it has.
#[derive(Clone, Debug)]
pub(crate) struct Paged<Item> {
    shelves: Arc<[Arc<[Page<Item>]>]>,
}

impl<Item> Default for Paged<Item> {
    fn default() -> Self {
        Self { shelves: empty() }
    }
}

fn empty<Item>() -> Arc<[Item]> {
    Arc::from(Vec::new())
}

/// Whether one index follows another on the same page.
pub(crate) fn adjoins(index: usize, next: usize) -> bool {
    next == index + 1 && !next.is_multiple_of(FANOUT)
}

/// Like `Arc::make_mut`, and extends the slice with `filler` if it is shorter than `length`.
#[inline]
fn unique<Item: Clone>(items: &mut Arc<[Item]>, length: usize, filler: fn() -> Item) -> &mut [Item] {
    #[cold]
    #[inline(never)]
    fn copy<Item: Clone>(items: &mut Arc<[Item]>, length: usize, filler: fn() -> Item) {
        let item = |index: usize| items.get(index).map_or_else(filler, Item::clone);
        *items = (0..length.max(items.len())).map(item).collect();
    }
    if items.len() < length || !items.is_unique() {
        copy(items, length, filler);
    }
    Arc::get_mut(items).expect("a new copy is not shared")
}

impl<Item: Clone + Default> Paged<Item> {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<&Item> {
        self.page_from(index).first()
    }

    /// From `index` to the end of its page, which has every item that has been written.
    #[inline]
    pub(crate) fn page_from(&self, index: usize) -> &[Item] {
        let page =
            self.shelves.get(index / FANOUT / FANOUT).and_then(|shelf| shelf.get(index / FANOUT % FANOUT));
        page.and_then(|page| page.get(index % FANOUT..)).unwrap_or_default()
    }

    /// Whether neither array has been written since one was copied from the other.
    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shelves, &other.shelves)
    }

    fn page_count(&self) -> usize {
        self.shelves.last().map_or(0, |last| (self.shelves.len() - 1) * FANOUT + last.len())
    }

    /// The indices on the pages that this array does not share with another.
    pub(crate) fn unshared_indices(&self, other: &Self) -> impl Iterator<Item = usize> {
        let pages = (0..).step_by(FANOUT).map(|first| (first, self.page_from(first), other.page_from(first)));
        let differing = pages
            .take(if self.is_shared_with(other) { 0 } else { self.page_count().max(other.page_count()) })
            .filter(|(_, own, others)| !std::ptr::eq(*own, *others) && own.len() + others.len() > 0);
        differing.flat_map(|(first, ..)| first..first + FANOUT)
    }

    /// Returns an item for writing, and grows the array to include `index`.
    #[inline]
    pub(crate) fn at(&mut self, index: usize) -> &mut Item {
        &mut self.page_from_mut(index)[0]
    }

    #[inline]
    pub(crate) fn page_from_mut(&mut self, index: usize) -> &mut [Item] {
        let length = (index % FANOUT + 1).next_power_of_two().max(SHORTEST_PAGE);
        &mut unique(self.page(index), length, Item::default)[index % FANOUT..]
    }

    /// Sets `count` items of one page, which have been written before. A shared page that is overwritten completely is replaced without being
    /// copied first.
    pub(crate) fn fill(&mut self, index: usize, count: usize, item: impl Fn(usize) -> Item) {
        let page = self.page(index);
        if count == FANOUT && !page.is_unique() {
            *page = (0..FANOUT).map(item).collect();
        } else {
            let cells = &mut self.page_from_mut(index)[..count];
            cells.iter_mut().enumerate().for_each(|(place, cell)| *cell = item(place));
        }
    }

    #[inline]
    fn page(&mut self, index: usize) -> &mut Page<Item> {
        let (shelf, page) = (index / FANOUT / FANOUT, index / FANOUT % FANOUT);
        &mut unique(&mut unique(&mut self.shelves, shelf + 1, empty)[shelf], page + 1, empty)[page]
    }
}

impl<Item: Unshared> Unshared for Paged<Item> {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, shelves)
    }
}

/// A short sorted list for each index, shared between copies as pages are.
#[derive(Clone, Debug)]
pub(crate) struct Lists<Item>(Paged<Option<Arc<[Item]>>>);

impl<Item> Default for Lists<Item> {
    fn default() -> Self {
        Self(Paged::default())
    }
}

impl<Item: Unshared> Unshared for Lists<Item> {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        self.0.unshared_bytes(other.map(|other| &other.0))
    }
}

impl<Item: Clone + Ord> Lists<Item> {
    pub(crate) fn get(&self, index: usize) -> &[Item] {
        self.0.get(index).and_then(Option::as_deref).unwrap_or_default()
    }

    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        self.0.is_shared_with(&other.0)
    }

    /// The indices of the lists that are not shared with another array.
    pub(crate) fn unshared_indices(&self, other: &Self) -> impl Iterator<Item = usize> {
        self.0.unshared_indices(&other.0).filter(|index| !std::ptr::eq(self.get(*index), other.get(*index)))
    }

    pub(crate) fn insert(&mut self, index: usize, item: Item) {
        let items = self.get(index);
        if let Err(position) = items.binary_search(&item) {
            let longer = [&items[..position], &[item], &items[position..]].concat();
            *self.0.at(index) = Some(longer.into());
        }
    }

    pub(crate) fn retain(&mut self, index: usize, keep: impl FnMut(&Item) -> bool) {
        let mut items = self.get(index).to_vec();
        items.retain(keep);
        if items.len() < self.get(index).len() {
            *self.0.at(index) = (!items.is_empty()).then(|| items.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_weighs_only_the_pages_that_differ() {
        let mut original = Paged::<u64>::default();
        (0..100 * FANOUT).for_each(|index| *original.at(index) = 1);
        let mut copy = original.clone();
        assert_eq!(copy.unshared_bytes(Some(&original)), 0);
        (0..10).for_each(|page| *copy.at(page * FANOUT) = 2);
        let pages = |bytes: usize| bytes / size_of::<[u64; FANOUT]>();
        assert!((10..13).contains(&pages(copy.unshared_bytes(Some(&original)))));
        assert!((100..110).contains(&pages(copy.unshared_bytes(None))));
    }

    #[test]
    fn a_copy_does_not_see_later_writes() {
        let mut original = Paged::<u32>::default();
        *original.at(10_000) = 1;
        *original.at(9983) = 1;
        let copy = original.clone();
        *original.at(10_000) = 2;
        *original.at(3) = 4;
        assert_eq!((copy.get(10_000), copy.get(3)), (Some(&1), None));
        assert_eq!((original.get(10_000), original.get(3)), (Some(&2), Some(&4)));
        original.fill(9920, FANOUT, |place| place as u32);
        original.fill(9921, 2, |_| 7);
        assert_eq!((&original.page_from(9920)[..4], copy.get(9923)), (&[0, 7, 7, 3][..], Some(&0)));
    }
}
