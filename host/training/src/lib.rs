//! The planner, and what it serves: the tutor, hints, teammates and the proof that a procedure can be finished.
//!
//! Internal to Storm. It has no I/O and knows no domain: only what the engine offers and what plugins
//! declare.

mod action;
mod advice;
mod judge;
mod ledger;
mod planner;
mod relevance;
pub mod showing;
mod teammates;
mod trial;
mod tutor;
mod values;
mod verify;
mod visibility;

pub use action::Action;
pub use advice::{Advice, Next};
pub use judge::{Judgement, with_allowed_tool};
pub use ledger::{Ledger, Score};
pub use planner::{DEFAULT_BUDGET, Impasse, Obstacle, Plan, PlanResult, Planner};
pub use teammates::Decision;
pub use tutor::{Mistake, Mode};
pub use verify::{Doubt, Proof, Verdict};
pub use visibility::{Visibility, judged_parameters};
