//! Nothing is built or loaded from a place that the user has not chosen.
