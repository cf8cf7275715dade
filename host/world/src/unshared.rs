//! Weighs a copy of the state, so that a history of copies can keep to a budget.

use std::collections::{BTreeMap, BTreeSet};

use imbl::{OrdMap, OrdSet};

use crate::{ObjectId, Value};

/// The nodes of a search tree are about half full.
const TREE_SLACK: usize = 2;

/// A part of the state, which may share memory with its copies.
pub trait Unshared {
    /// An estimate of the bytes on the heap that this holds and `other` does not. Plain data has none.
    fn unshared_bytes(&self, _other: Option<&Self>) -> usize {
        0
    }
}

/// Adds up the unshared bytes of the named fields of `this`.
#[macro_export]
macro_rules! unshared_fields {
    ($this:ident, $other:ident, $($field:ident),+) => {
        0 $(+ $crate::Unshared::unshared_bytes(&$this.$field, $other.map(|other| &other.$field)))+
    };
}

impl Unshared for bool {}
impl Unshared for u8 {}
impl Unshared for u32 {}
impl Unshared for u64 {}
impl Unshared for f64 {}
impl Unshared for ObjectId {}
impl Unshared for glam::DVec2 {}
impl Unshared for glam::DVec3 {}
/// The pairs in the state hold plain data.
impl<First: Copy, Second: Copy> Unshared for (First, Second) {}

impl Unshared for String {
    fn unshared_bytes(&self, _: Option<&Self>) -> usize {
        self.capacity()
    }
}

impl Unshared for Value {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        match (self, other) {
            (Self::Text(text), Some(Self::Text(other))) => text.unshared_bytes(Some(other)),
            (Self::Vector(vector), Some(Self::Vector(other))) => vector.unshared_bytes(Some(other)),
            (Self::List(list), Some(Self::List(other))) => list.unshared_bytes(Some(other)),
            (Self::Text(text), _) => text.unshared_bytes(None),
            (Self::Vector(vector), _) => vector.unshared_bytes(None),
            (Self::List(list), _) => list.unshared_bytes(None),
            (Self::Flag(_) | Self::Number(_) | Self::Object(_), _) => 0,
        }
    }
}

/// The bytes behind a counted pointer, unless both copies point to the same place.
fn pointee_bytes<Item: Unshared + ?Sized>(item: &Item, other: Option<&Item>) -> usize {
    let is_shared = other.is_some_and(|other| std::ptr::eq(item, other));
    if is_shared { 0 } else { size_of::<[usize; 2]>() + size_of_val(item) + item.unshared_bytes(other) }
}

impl<Item: Unshared> Unshared for std::sync::Arc<Item> {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        pointee_bytes::<Item>(self, other.map(|other| &**other))
    }
}

impl<Item: Unshared + ?Sized> Unshared for triomphe::Arc<Item> {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        pointee_bytes::<Item>(self, other.map(|other| &**other))
    }
}

impl<Item: Unshared> Unshared for Option<Item> {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        self.as_ref().map_or(0, |item| item.unshared_bytes(other.and_then(Option::as_ref)))
    }
}

fn item_bytes<Item: Unshared>(items: &[Item], others: &[Item]) -> usize {
    items.iter().enumerate().map(|(index, item)| item.unshared_bytes(others.get(index))).sum()
}

impl<Item: Unshared> Unshared for [Item] {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        item_bytes(self, other.unwrap_or_default())
    }
}

impl<Item: Unshared> Unshared for Vec<Item> {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        self.capacity() * size_of::<Item>() + item_bytes(self, other.map_or(&[], |other| other))
    }
}

impl<Key: Ord, Item: Unshared> Unshared for BTreeMap<Key, Item> {
    fn unshared_bytes(&self, _: Option<&Self>) -> usize {
        let items: usize = self.values().map(|item| item.unshared_bytes(None)).sum();
        TREE_SLACK * self.len() * size_of::<(Key, Item)>() + items
    }
}

impl<Key> Unshared for BTreeSet<Key> {
    fn unshared_bytes(&self, _: Option<&Self>) -> usize {
        TREE_SLACK * self.len() * size_of::<Key>()
    }
}

/// A map that differs at all counts in full, since it does not tell which of its nodes are shared.
impl<Key: Ord, Item: Unshared> Unshared for OrdMap<Key, Item> {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        if other.is_some_and(|other| self.ptr_eq(other)) {
            return 0;
        }
        let entry_bytes = |(key, item): (&Key, &Item)| {
            TREE_SLACK * size_of::<(Key, Item)>()
                + item.unshared_bytes(other.and_then(|other| other.get(key)))
        };
        self.iter().map(entry_bytes).sum()
    }
}

impl<Key: Ord> Unshared for OrdSet<Key> {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        let is_shared = other.is_some_and(|other| self.ptr_eq(other));
        if is_shared { 0 } else { TREE_SLACK * self.len() * size_of::<Key>() }
    }
}
