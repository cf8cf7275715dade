//! The planner, and what it serves: the tutor, hints, teammates and the proof that a procedure can be finished.
//!
//! Internal to Storm. No I/O and no domain: it knows what the engine offers and what plugins declare.

mod action;
mod advice;
mod crew;
mod ledger;
mod planner;
pub mod showing;
mod tutor;
mod verify;

pub use action::Action;
pub use advice::{Advice, Next};
pub use crew::Decision;
pub use ledger::{Ledger, Score};
pub use planner::{Impasse, Obstacle, Outcome, Plan, Planner, USUAL_BUDGET};
pub use tutor::{Mistake, Mode};
pub use verify::{Doubt, Proof, Verdict};
