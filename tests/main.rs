//! Drives `storm` as a user does. Where a claim is about every tick, a test uses the crates directly.

#![expect(clippy::unwrap_used, reason = "a test that cannot go on should fail there")]

mod arbitration;
mod commands;
mod contract;
mod determinism;
mod diagnostics;
mod faults;
#[cfg(feature = "viewer")]
mod gltf;
#[cfg(feature = "viewer")]
mod graphics;
mod hydraulics;
mod live;
mod manual;
#[cfg(feature = "viewer")]
mod models;
#[cfg(feature = "viewer")]
mod pictures;
mod properties;
mod refusals;
mod spelling;
mod support;
#[cfg(feature = "viewer")]
mod window;
