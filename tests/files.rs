//! No command overwrites, loses or litters a user's files.
