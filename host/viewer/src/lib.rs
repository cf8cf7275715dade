//! The window and its panels. It knows the protocol, and never the engine.
//!
//! Internal to Storm. A [`Viewer`] does one frame's work each time it is called, and reaches the run through a
//! [`Transport`]. `desktop` has the loop that calls it.

mod desktop;
mod template;
mod transport;
mod window;

pub use desktop::{Settings, open};
pub use storm_render::require_display;
pub use transport::Transport;
pub use window::Viewer;
