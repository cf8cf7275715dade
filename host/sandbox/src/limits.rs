//! The limits on a plugin. `docs/limits.md` says what happens past each one.

/// For all of a plugin's memories together.
pub const MEMORY_BYTES: usize = 256 << 20;
pub const STACK_BYTES: usize = 512 << 10;
pub const TABLE_ELEMENTS: usize = 1 << 20;
pub const CORE_INSTANCES: usize = 128;

/// A unit of fuel is about one wasm instruction. The amount used varies a little between systems,
/// so the allowance is generous.
pub const FUEL_PER_CALL: u64 = 50_000_000;
/// An interpreter takes about half of this just to make one instance and call it.
pub const FUEL_PER_ROW: u64 = 250_000;
pub const FUEL_PER_CELL: u64 = 20_000;

pub const OUTPUT_BYTES_PER_CALL: usize = 4 << 20;
pub const OUTPUT_BYTES_PER_CELL: usize = 256;

/// Host functions burn no fuel, so they are counted.
pub const QUERIES_PER_CALL: usize = 256;
pub const QUERIES_PER_ROW: usize = 16;
pub const LOG_LINES_PER_CALL: usize = 64;
pub const LOG_LINE_CHARACTERS: usize = 1000;
pub const SYSTEM_CALLS_PER_CALL: usize = 100_000;

/// The limit on the cache of compiled code.
pub const CACHE_BYTES: u64 = 2 << 30;
