//! Why a machine cannot draw.

use std::sync::{Arc, OnceLock};

use kiss3d::context::Context;

/// Why this machine cannot draw.
#[derive(Debug, thiserror::Error)]
pub enum GraphicsError {
    #[error("there is no graphics adapter")]
    Adapter,
    #[error("there is no display to open a window on")]
    Display,
    #[error("the window cannot be opened: {0}")]
    Window(String),
    #[error("the graphics adapter cannot draw this: {0}")]
    Capacity(String),
}

impl GraphicsError {
    pub fn help(&self) -> &'static str {
        match self {
            Self::Adapter => {
                "install your graphics card's Vulkan driver. With no card, install Mesa's software one: \
                 `apt install libvulkan1 mesa-vulkan-drivers`, or `mesa-lavapipe` from conda-forge"
            }
            Self::Capacity(_) => "try a smaller --size, `--quality low`, or lighter models",
            Self::Display => {
                "run it on a desktop, or install Xvfb (`apt install xvfb`) and use `xvfb-run`. \
                 `storm shot` and `storm run` need no display"
            }
            Self::Window(_) => {
                "check that DISPLAY names a running server, and install the window libraries: \
                 `apt install libxkbcommon-x11-0 libxcursor1 libxi6`. `storm shot` needs no display"
            }
        }
    }
}

/// Keeps the adapter's first error, on which wgpu would otherwise panic.
pub(crate) fn catch_errors() -> Arc<OnceLock<String>> {
    let first: Arc<OnceLock<String>> = Arc::default();
    let kept = first.clone();
    Context::get().device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
        let text = error.to_string();
        if !is_harmless(&text) {
            _ = kept.set(text.split_whitespace().collect::<Vec<&str>>().join(" "));
        }
    }));
    first
}

/// kiss3d's layouts for points and wireframes need storage buffers, which WebGL2 lacks. Storm never uses them.
fn is_harmless(error: &str) -> bool {
    let is_unused = ["wireframe_", "points_", "point_renderer_"].iter().any(|label| error.contains(label));
    crate::IS_WEBGL && is_unused && error.contains("_layout'")
}
