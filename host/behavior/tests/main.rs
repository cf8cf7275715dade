//! Trees, read and run on mock leaves without a pack or a sandbox.

mod files;
#[path = "../../../tests/fuzzing.rs"]
mod fuzzing;
mod mangling;
mod nodes;
mod reference;
mod support;
