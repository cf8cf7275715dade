//! Reads files from the disk, bundles and memory, decodes text, writes files atomically, and finds the user's
//! own folders.
//!
//! Internal to Storm.

mod atomic;
mod digest;
mod location;
mod private;
mod scratch;

pub use atomic::{Batch, WriteError, write, write_private};
pub use digest::Digest;
pub use location::{Files, Location, Store, archive, bundle};
pub use private::{FolderError, cache_folder, config_folder, is_private, private_folder};
pub use scratch::{Scratch, remove_all_scratch};
pub use storm_text::{Decoded, decode};
