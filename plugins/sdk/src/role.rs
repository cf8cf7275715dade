use std::ops::Deref;

use crate::bindings::storm::plugin::columns::Reading;
use crate::cells::{Readers, advance, span};
use crate::{Id, Interface, Vector};

/// An object in a relation, with the public fields of the interface that the role needs.
///
/// `Option<Role<_>>` may stay empty and `Vec<Role<_>>` is a list. Roles are named by the request unless
/// they say `actor`, `resource_of`, `held_by`, `relation_of`, `from`, `parts_of`, `members` or `links`.
/// They are shared unless they say `exclusive` or `takeover`. With `watch`, a change wakes the relation.
#[derive(Clone, Debug, Default)]
pub struct Role<Seen = Anything> {
    pub id: Id,
    fields: Seen,
}

/// Another interface of the instance's own object, or with `of = "role"`, of that role's objects.
/// Objects that lack it are left out, so it is usually an `Option` or a `Vec`.
pub type View<Seen> = Role<Seen>;

/// The interface that every object has.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "storm:object@1")]
pub struct Anything {}

/// Where an object is, and what it is attached to.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "storm:object@1")]
pub struct Body {
    /// The middle of its base.
    #[storm(unit = "m")]
    pub position: Vector,
    /// The object that it moves with.
    pub carrier: Id,
    /// The relation that fixes it rigidly to its carrier.
    pub fastening: Id,
}

impl<Seen> Deref for Role<Seen> {
    type Target = Seen;

    fn deref(&self) -> &Seen {
        &self.fields
    }
}

/// One, at most one, or any number of objects.
pub trait Filling {
    type Seen: Interface;
    const OPTIONAL: bool = false;
    const IS_LIST: bool = false;
    fn from_all(all: Vec<Role<Self::Seen>>) -> Self;
}

impl<Seen: Interface> Filling for Role<Seen> {
    type Seen = Seen;

    /// It is empty only when a relation hears that it ended because the object has gone.
    fn from_all(mut all: Vec<Self>) -> Self {
        all.pop().unwrap_or_default()
    }
}

impl<Seen: Interface> Filling for Option<Role<Seen>> {
    type Seen = Seen;
    const OPTIONAL: bool = true;

    fn from_all(mut all: Vec<Role<Seen>>) -> Self {
        all.pop()
    }
}

impl<Seen: Interface> Filling for Vec<Role<Seen>> {
    type Seen = Seen;
    const IS_LIST: bool = true;

    fn from_all(all: Self) -> Self {
        all
    }
}

struct ViewReader {
    ends: Vec<u32>,
    objects: Vec<u64>,
    fields: Readers,
    row: usize,
}

/// Gives each view's objects in turn, and then moves on to the next row.
pub struct Views {
    views: Vec<ViewReader>,
    next: usize,
}

impl Views {
    pub(crate) fn new(readings: Vec<Reading>) -> Self {
        let reader = |Reading { ends, objects, fields }| ViewReader {
            ends,
            objects,
            fields: Readers::new(fields),
            row: 0,
        };
        Self { views: readings.into_iter().map(reader).collect(), next: 0 }
    }

    pub fn next_view<Filled: Filling>(&mut self) -> Filled {
        let position: usize = advance(&mut self.next, self.views.len());
        let view: &mut ViewReader = &mut self.views[position];
        view.row += 1;
        let objects: &[u64] = &view.objects[span(&view.ends, view.row - 1)];
        Filled::from_all(
            objects
                .iter()
                .map(|id| Role { id: Id(*id), fields: crate::cells::Record::read(&mut view.fields) })
                .collect(),
        )
    }
}
