//! Copy-on-write arrays.
use triomphe::Arc;

use crate::{Unshared, unshared_fields};

const FANOUT: usize = 64;

type Page<Item> = Arc<[Item; FANOUT]>;

/// An array whose copies share pages until one of them writes, so that forking a world costs
/// almost nothing however many idle objects it has.
#[derive(Clone, Debug, Default)]
pub(crate) struct Paged<Item> {
    shelves: Arc<Vec<Arc<Vec<Page<Item>>>>>,
}

/// Whether one index follows another on the same page.
pub(crate) fn adjoins(index: usize, next: usize) -> bool {
    next == index + 1 && !next.is_multiple_of(FANOUT)
}

/// Like `Arc::make_mut`, but copies out of line. A page on the stack would slow down every write.
#[inline]
fn unique<Item: Clone>(pointer: &mut Arc<Item>) -> &mut Item {
    #[cold]
    #[inline(never)]
    fn copy<Item: Clone>(pointer: &mut Arc<Item>) {
        Arc::make_mut(pointer);
    }
    if !pointer.is_unique() {
        copy(pointer);
    }
    Arc::get_mut(pointer).expect("a new copy is not shared")
}

#[cold]
#[inline(never)]
fn grow<Item>(items: &mut Vec<Arc<Item>>, length: usize, item: impl Fn() -> Item) {
    items.resize_with(length, || Arc::new(item()));
}

impl<Item: Clone + Default> Paged<Item> {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<&Item> {
        self.page_from(index).first()
    }

    /// From `index` to the end of its page.
    #[inline]
    pub(crate) fn page_from(&self, index: usize) -> &[Item] {
        let page =
            self.shelves.get(index / FANOUT / FANOUT).and_then(|shelf| shelf.get(index / FANOUT % FANOUT));
        page.map_or(&[], |page| &page[index % FANOUT..])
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
        &mut unique(self.page(index))[index % FANOUT..]
    }

    /// Sets `count` items of one page. A shared page that is overwritten completely is replaced without being
    /// copied first.
    pub(crate) fn fill(&mut self, index: usize, count: usize, item: impl Fn(usize) -> Item) {
        let page = self.page(index);
        if count == FANOUT && !page.is_unique() {
            *page = Arc::new(std::array::from_fn(item));
        } else {
            let cells = &mut unique(page)[index % FANOUT..][..count];
            cells.iter_mut().enumerate().for_each(|(place, cell)| *cell = item(place));
        }
    }

    #[inline]
    fn page(&mut self, index: usize) -> &mut Page<Item> {
        let shelf = index / FANOUT / FANOUT;
        let page = index / FANOUT % FANOUT;
        let shelves = unique(&mut self.shelves);
        if shelves.len() <= shelf {
            grow(shelves, shelf + 1, Vec::new);
        }
        let pages = unique(&mut shelves[shelf]);
        if pages.len() <= page {
            grow(pages, page + 1, || std::array::from_fn(|_| Item::default()));
        }
        &mut pages[page]
    }
}

impl<Item: Unshared> Unshared for Paged<Item> {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, shelves)
    }
}

/// A short sorted list for each index, shared between copies as pages are.
#[derive(Clone, Debug)]
pub(crate) struct Lists<Item>(Paged<Option<Arc<Vec<Item>>>>);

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
        self.0.get(index).and_then(Option::as_ref).map_or(&[], |items| items.as_slice())
    }

    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        self.0.is_shared_with(&other.0)
    }

    /// The indices of the lists that are not shared with another array.
    pub(crate) fn unshared_indices(&self, other: &Self) -> impl Iterator<Item = usize> {
        self.0.unshared_indices(&other.0).filter(|index| !std::ptr::eq(self.get(*index), other.get(*index)))
    }

    pub(crate) fn insert(&mut self, index: usize, item: Item) {
        let items = Arc::make_mut(self.0.at(index).get_or_insert_with(|| Arc::new(Vec::new())));
        if let Err(position) = items.binary_search(&item) {
            items.insert(position, item);
        }
    }

    pub(crate) fn retain(&mut self, index: usize, keep: impl FnMut(&Item) -> bool) {
        if let Some(items) = self.0.at(index) {
            Arc::make_mut(items).retain(keep);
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
