//! The player's scene and renderer, for a browser. The page in `classroom/page/player` adds the panels, the
//! socket and the input.
//!
//! Internal to Storm. A `Client` takes the server's messages and holds the `Player`, and `Graphics` draws it.
//! They are apart so that a lost graphics context loses nothing else. Structures cross to the page as JSON.

#![cfg(target_arch = "wasm32")]

mod client;
mod compositor;
mod editing;
mod graphics;
mod headset;
mod overlay;
mod panels;
mod stillness;
mod wire;

pub use client::Client;
pub use graphics::Graphics;
pub use overlay::place_labels;
pub use panels::{step_of_dial, stop_of_dial};
pub use stillness::Motion;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}
