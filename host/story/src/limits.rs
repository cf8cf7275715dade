//! The limits of stories, which `docs/limits.md` states.

pub(crate) const NESTING: usize = 100;
pub const STEPS: usize = 10_000;
/// Literals that are looked up in checking one plan, through all its quantifiers and derived predicates.
pub(crate) const LITERALS: u64 = 30_000_000;
/// Atoms that are true at once, and that all of a plan's steps read or change.
pub(crate) const ATOMS: usize = 1_000_000;
/// The time limit for one performance of an action.
pub(crate) const ACTION_SECONDS: f64 = 600.0;
