//! Verbs act on the object that was named.
