//! Localizes text with Fluent catalogues.
//!
//! Internal to Storm. Content and plugins are written in one language, and packs bring catalogues for others.
//! The host's own words are in `catalogues/`.

mod catalogue;
mod ids;
mod language;
mod localizer;
mod numbers;

pub use catalogue::{Catalogue, language_tag};
pub use ids::slug;
pub use language::{BUILT_IN, Language};
pub use localizer::{Localizer, capitalised};
