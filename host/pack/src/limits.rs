//! Limits on content. `docs/limits.md` says what happens past each.

pub const TEXT_FILE_BYTES: u64 = 64 << 20;
pub const OBJECTS: usize = 2_000_000;
pub const TYPES: usize = 20_000;
/// In characters, of an object's name or label. Every copy and every part repeats them.
pub const NAME: usize = 200;
/// Of types that inherit from or contain one another, and of imports.
pub const NESTING: usize = 64;
/// A type and all its parts, however deep.
pub const PARTS: usize = 100_000;
/// Of things that start on top of one another.
pub const PILE: usize = 1000;
/// Of one look, with its repeats.
pub const PIECES: u64 = 10_000;
pub const BUNDLE_BYTES: u64 = 2 << 30;
pub const TREE_FILES: usize = 10_000;
/// Of a procedure, with its repeats and sub-procedures spelled out.
pub const STEPS: usize = 10_000;
pub const PICTURE_BYTES: u64 = 16 << 20;
