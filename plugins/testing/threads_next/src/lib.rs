//! The standard threads plugin as `build.rs` has edited it, for the tests of reloading.

include!(concat!(env!("OUT_DIR"), "/threads.rs"));
