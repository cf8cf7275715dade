//! Escaping for the storyboard.

#[cfg(feature = "viewer")]
pub(crate) use storm_authoring::graph::escaped;
