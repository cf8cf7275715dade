//! Drives `storm` as a user does. Where a claim is about every tick, a test uses the crates directly.

#![expect(clippy::unwrap_used, reason = "a test that cannot go on should fail there")]

mod arbitration;
#[cfg(feature = "viewer")]
mod browser;
mod bundles;
#[cfg(all(feature = "step", feature = "viewer"))]
mod cad;
mod classroom;
mod commands;
mod compatibility;
mod confinement;
mod contract;
mod crowds;
mod determinism;
mod diagnostics;
mod editors;
mod edits;
mod errands;
mod events;
mod explorer;
mod faults;
mod files;
#[cfg(feature = "viewer")]
mod films;
#[cfg(feature = "viewer")]
mod gltf;
#[cfg(feature = "viewer")]
mod graphics;
mod hydraulics;
mod incremental;
#[cfg(feature = "viewer")]
mod instructions;
mod kit;
mod limits;
mod live;
mod mangling;
mod manual;
mod market;
mod migration;
#[cfg(feature = "viewer")]
mod models;
#[cfg(feature = "viewer")]
mod pictures;
mod plans;
mod properties;
mod reference;
mod refusals;
mod reloading;
mod resting;
#[cfg(feature = "viewer")]
mod shading;
mod spelling;
mod staging;
mod stories;
mod studio;
mod support;
mod temporal_plans;
mod threads;
mod trades;
mod training;
mod tree_debugging;
mod tree_dry_runs;
mod tree_files;
mod tree_rules;
mod tree_traces;
mod trees;
mod trust;
mod verbs;
mod wasi;
mod watching;
#[cfg(feature = "viewer")]
mod window;
#[cfg(feature = "viewer")]
mod working;
