//! Smart events, which are trees for several actors: which objects each one holds, and what starts them.

mod plays;
mod triggers;

pub use plays::Wish;
pub(crate) use plays::{Play, Plays, Stage};
pub(crate) use triggers::Watch;
pub use triggers::{Casting, Cause, Trigger};
