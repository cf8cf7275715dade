//! Limits on content. `docs/limits.md` says what happens past each.

pub use storm_files::bundle::BUNDLE_BYTES;

pub const TEXT_FILE_BYTES: u64 = 64 << 20;
pub const OBJECTS: usize = 2_000_000;
pub const TYPES: usize = 20_000;
/// The characters in an object's name or label. Every copy and every part repeats them.
pub const NAME: usize = 200;
/// The depth of types that inherit from or contain one another, and of imports.
pub const NESTING: usize = 64;
/// The parts of one type or object, at any depth.
pub const PARTS: usize = 100_000;
/// The objects that start on top of one another.
pub const PILE: usize = 1000;
/// The pieces of one look, with its repeats expanded.
pub const PIECES: u64 = 10_000;
pub const TREE_FILES: usize = 10_000;
/// The steps of a procedure, with its repeats and sub-procedures expanded.
pub const STEPS: usize = 10_000;
pub const PICTURE_BYTES: u64 = 16 << 20;
