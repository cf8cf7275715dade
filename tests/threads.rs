//! Thread designations, and which threads mate.
