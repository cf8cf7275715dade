//! The interfaces, commands and relations of the standard pack. Its own plugins use exactly these.

mod assembly;
mod hydraulics;
mod nailing;
mod people;
mod switches;
mod things;
mod threads;

pub use assembly::*;
pub use hydraulics::*;
pub use nailing::*;
pub use people::*;
pub use switches::*;
pub use things::*;
pub use threads::*;
