//! Cameras that work by themselves: which step to show, from where, and when to cut.
//!
//! `attention` says what is shown at each moment. `setups` proposes cameras for it, `judge` scores them, and
//! `rules` says which may follow which. `editor` and `cutting` find the best sequence for a whole film,
//! and `live` the best next shot.

mod attention;
mod cutting;
mod editor;
mod judge;
mod live;
mod obstacles;
mod rules;
mod setups;
mod titles;

pub use editor::{Exposure, Reel};
pub(crate) use live::Operator;
pub(crate) use titles::paint as paint_titles;

/// In seconds. The rule is 1.5, and this leaves room for rounding to frames.
const SHORTEST_SHOT: f64 = 1.6;
