//! Works out from a model's geometry what its parts are, which are copies, which are fasteners, and in what order they
//! come apart.
//!
//! Internal to Storm. Lengths are in millimetres, and Y is up.

mod body;
mod copies;
mod fastener;
mod grouping;
mod joints;
mod order;
mod profile;
mod sweep;
mod upright;
mod vocabulary;
mod ways;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use body::Body;
pub use fastener::{Designation, Drive, Fastener, Kind};
use glam::{Affine3A, Quat, Vec3};
pub use order::Order;
use storm_model::Model;
pub use upright::is_z_up;
pub use vocabulary::Vocabulary;

/// The most parts whose order is looked for.
pub const PARTS_AT_MOST: usize = 2000;

/// What the author has decided, in place of a guess. Each is a node of the model.
#[derive(Default)]
pub struct Choices {
    /// Sub-assemblies that are one part.
    pub whole: BTreeSet<usize>,
    /// Sub-assemblies that are not.
    pub apart: BTreeSet<usize>,
    pub fixed: BTreeSet<usize>,
    /// Each list is one part, which is named after the first.
    pub joined: Vec<Vec<usize>>,
    /// What a part and its copies are.
    pub designated: BTreeMap<usize, Designation>,
}

pub struct Assembly {
    pub parts: Vec<Part>,
    pub shapes: Vec<Shape>,
    pub order: Order,
}

/// What copies have in common.
pub struct Shape {
    /// The sides of its box, in its own frame.
    pub size: Vec3,
    pub fastener: Option<Fastener>,
    pub designation: Option<Designation>,
}

#[derive(Clone)]
pub struct Part {
    pub group: grouping::Group,
    pub body: Arc<Body>,
    pub shape: usize,
    /// Its frame, which is alike for all copies. The origin is the middle of its box's base, and a fastener's Y is
    /// the way that it comes out.
    pub origin: Vec3,
    pub rotation: Quat,
    pub joint: Joint,
    /// It is the base, or the author has fixed it.
    pub is_base: bool,
    pub touches: Vec<usize>,
    /// Any one of these keeps it from falling. If there are none, it needs none.
    pub rests_on: Vec<usize>,
    /// The best first.
    pub ways: Vec<Way>,
}

/// How a part is kept in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    Seated,
    /// It is screwed into a hole of the assembly.
    Screwed,
    /// It is a nut on this part.
    On(usize),
}

/// A path along which a part comes out.
#[derive(Clone, Debug)]
pub struct Way {
    /// One or two straight moves.
    pub legs: Vec<Vec3>,
    /// The parts that must be out first, in rising order.
    pub blockers: Vec<usize>,
}

/// The model has this many parts, which is more than `PARTS_AT_MOST`.
#[derive(Debug)]
pub struct TooManyParts(pub usize);

impl Assembly {
    /// `placement` takes the model to millimetres, with Y up.
    pub fn find(
        model: &Model,
        placement: Affine3A,
        words: &Vocabulary,
        choices: &Choices,
    ) -> Result<Self, TooManyParts> {
        let mut grouping = grouping::Grouping::new(model, words, choices);
        loop {
            let groups = grouping.groups();
            if groups.len() > PARTS_AT_MOST {
                return Err(TooManyParts(groups.len()));
            }
            let (mut parts, mut shapes) = copies::parts(model, placement, groups, words, choices);
            grouping::choose_base(model, &mut parts, &choices.fixed);
            joints::find_touching(&mut parts);
            joints::drop_idle_fasteners(&parts, &mut shapes);
            let mut order = ways::find(&mut parts, &shapes);
            // A carriage may be stuck in its rail only because the rail is taken for the base.
            if choices.fixed.is_empty()
                && let Some(base) = ways::better_base(&parts, &shapes, &order.stuck)
            {
                let mut others = parts.clone();
                others.iter_mut().enumerate().for_each(|(index, part)| part.is_base = index == base);
                let other_order = ways::find(&mut others, &shapes);
                if other_order.stuck.len() < order.stuck.len() {
                    (parts, order) = (others, other_order);
                }
            }
            if !grouping.join(&parts, &ways::locked_pairs(&parts, &shapes, &order.stuck)) {
                return Ok(Self { parts, shapes, order });
            }
        }
    }

    pub fn fastener(&self, part: usize) -> Option<&Fastener> {
        self.shapes[self.parts[part].shape].fastener.as_ref()
    }

    /// The nuts that are screwed onto a part.
    pub fn nuts_on(&self, host: usize) -> impl Iterator<Item = usize> {
        (0..self.parts.len()).filter(move |nut| self.parts[*nut].joint == Joint::On(host))
    }

    /// The parts other than fasteners that a fastener bears on, or that its bolt passes through.
    pub fn held_by(&self, fastener: usize) -> Vec<usize> {
        let mut held = self.parts[fastener].touches.clone();
        if let Joint::On(bolt) = self.parts[fastener].joint {
            held.extend(self.fastener(bolt).map_or(&[bolt][..], |_| &self.parts[bolt].touches));
        }
        held.sort_unstable();
        held.dedup();
        held.retain(|part| self.fastener(*part).is_none());
        held
    }

    /// The steps that take out the fewest parts in order to free one. None if it cannot be freed.
    pub fn steps_to_free(&self, part: usize) -> Option<Vec<Vec<usize>>> {
        order::steps_to_free(&self.parts, &self.shapes, part)
    }
}

impl Part {
    pub fn axis(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }
}
