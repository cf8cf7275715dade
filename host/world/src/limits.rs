//! The engine's limits. `docs/limits.md` says what happens past each.

pub const BATCH_ROWS: usize = 4096;
pub const ROUNDS_PER_PHASE: u32 = 16;
/// An instance may send this many messages in a step, plus a few for each of its participants.
pub const MESSAGES_PER_STEP: usize = 256;
pub const MESSAGES_PER_PARTICIPANT: usize = 4;
pub const TEXT_BYTES: usize = 16 * 1024;
pub const LIST_ITEMS: usize = 64 * 1024;
pub const RELATIONS_PER_OBJECT: usize = 16 * 1024;
pub const EXPRESSION_DEPTH: usize = 64;
pub const EXPRESSION_TOKENS: usize = 1024;
pub const EVALUATION_STEPS: u32 = 10_000_000;
/// Positions and sizes stay within this many metres.
pub const EXTENT: f64 = 1e6;
