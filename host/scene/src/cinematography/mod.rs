//! Automatic cameras: which step to show, from where, and when to cut.
//!
//! `attention` chooses what is shown at each instant. `setups` proposes cameras for it, `scoring` scores them,
//! and `rules` says which shot may follow which. `editor` and `cutting` find the best sequence for a whole
//! film, and `live` finds the best next shot.

mod attention;
mod cutting;
mod editor;
mod footage;
mod live;
mod obstacles;
mod rules;
mod scoring;
mod setups;

pub use editor::{FilmEditor, FilmFrame};
pub use footage::{Footage, Reel};
pub use live::LiveCamera;

/// In seconds. No shot may be shorter than 1.5, and the extra leaves room for rounding to frames.
const SHORTEST_SHOT: f64 = 1.6;

/// Adds up the costs whose conditions hold.
fn total_cost(costs: &[(bool, f32)]) -> f32 {
    costs.iter().filter(|(applies, _)| *applies).map(|(_, cost)| cost).sum()
}
