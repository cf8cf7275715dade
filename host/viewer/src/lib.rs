//! The window and its panels. It knows the protocol, and never the engine.
//!
//! Internal to Storm. `storm_scene::Player` has the logic that needs no toolkit, and `window` puts egui's panels
//! around it, one frame at a time. `desktop` has the loop that calls it.

mod desktop;
mod window;

pub use desktop::{Settings, open};
pub use storm_render::require_display;
