//! Draws a scene's list of shapes with kiss3d, on a desktop or in a browser.
//!
//! Internal to Storm. A browser's build leaves out `desktop` and `offscreen`, which block, and `titles`.

mod batch;
mod camera;
mod coloring;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;
mod edges;
mod error;
mod frame;
mod gpu;
mod maps;
mod materials;
#[cfg(not(target_arch = "wasm32"))]
mod offscreen;
mod passes;
mod primitives;
mod quality;
mod queue;
mod renderer;
mod shading;
mod shadows;
#[cfg(test)]
mod tests;
#[cfg(not(target_arch = "wasm32"))]
mod text;
#[cfg(not(target_arch = "wasm32"))]
mod titles;

pub use coloring::Coloring;
#[cfg(not(target_arch = "wasm32"))]
pub use desktop::{open_window, require_display};
pub use error::GraphicsError;
#[cfg(not(target_arch = "wasm32"))]
pub use offscreen::{Framing, OffscreenRenderer, Picture, ScreenCoverage};
pub use quality::Quality;
pub use renderer::Renderer;
#[cfg(not(target_arch = "wasm32"))]
pub use text::Typesetter;
#[cfg(not(target_arch = "wasm32"))]
pub use titles::{CaptionStyle, Titles, paint_titles, place_label};

const IS_WEBGL: bool = cfg!(target_arch = "wasm32");
