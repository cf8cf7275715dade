//! Drives `storm` as a user does. Where a claim is about every tick, a test uses the crates directly.

#![expect(clippy::unwrap_used, reason = "a test that cannot go on should fail there")]

mod arbitration;
mod commands;
mod contract;
mod determinism;
mod diagnostics;
mod faults;
mod hydraulics;
mod manual;
mod properties;
mod refusals;
mod spelling;
mod support;
