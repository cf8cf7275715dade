//! Draws frames with kiss3d, in a window or to a picture. It knows the protocol, and never the engine.
//!
//! Internal to Storm. `scene` turns frames into a list of shapes and needs no graphics, `gpu` draws that
//! list, `film` chooses cameras, and `window` adds the pointer and the panels.

mod camera;
mod figure;
mod film;
mod gpu;
mod scene;
mod shot;
mod window;

pub use camera::{Angle, AngleError};
pub use film::{FilmEditor, FilmFrame};
pub use gpu::{GraphicsError, Quality, require_display};
pub use shot::{OffscreenRenderer, Picture, ScreenCoverage};
pub use window::{Settings, open};
