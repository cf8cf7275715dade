//! Checks what this machine can draw with. kiss3d panics when something is missing, so these checks come
//! first.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, OnceLock};

use kiss3d::context::Context;
use kiss3d::window::NumSamples;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// No anti-aliasing, and a small shadow map with hard edges.
    Low,
    High,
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

impl Quality {
    pub(crate) fn samples(self) -> NumSamples {
        if self == Self::High { NumSamples::Four } else { NumSamples::One }
    }

    pub(super) fn shadow_side(self) -> u32 {
        if self == Self::High { 4096 } else { 1536 }
    }

    /// The quality that suits the adapter that kiss3d will choose.
    pub fn of_adapter() -> Result<Self, GraphicsError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions::default()));
        let about = adapter.map_err(|_| GraphicsError::Adapter)?.get_info();
        tracing::debug!("the adapter is {} ({:?}, {})", about.name, about.device_type, about.driver_info);
        Ok(if about.device_type == wgpu::DeviceType::Cpu { Self::Low } else { Self::High })
    }
}

pub fn require_display() -> Result<(), GraphicsError> {
    let is_named = |variable: &str| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    let needs_name = cfg!(all(unix, not(target_os = "macos")));
    (!needs_name || is_named("DISPLAY") || is_named("WAYLAND_DISPLAY"))
        .then_some(())
        .ok_or(GraphicsError::Display)
}

/// Keeps the adapter's first error, on which wgpu would otherwise panic.
pub(super) fn catch_errors() -> Arc<OnceLock<String>> {
    let first: Arc<OnceLock<String>> = Arc::default();
    let kept = first.clone();
    Context::get().device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
        _ = kept.set(error.to_string().split_whitespace().collect::<Vec<&str>>().join(" "));
    }));
    first
}

/// Turns a panic into an error without printing it, since kiss3d reports a dead display or a missing library
/// only by panicking.
pub(crate) fn catch_panic<Opened>(open: impl FnOnce() -> Opened) -> Result<Opened, GraphicsError> {
    let cause: Arc<Mutex<String>> = Arc::default();
    let (previous_hook, hook_cause) = (panic::take_hook(), cause.clone());
    panic::set_hook(Box::new(move |panic| {
        if let Ok(mut cause) = hook_cause.lock() {
            // What follows the colon is the library's own source location.
            panic
                .payload_as_str()
                .and_then(|text| text.split(": ").next())
                .unwrap_or_default()
                .clone_into(&mut cause);
        }
    }));
    let opened = panic::catch_unwind(AssertUnwindSafe(open));
    panic::set_hook(previous_hook);
    opened.map_err(|_| {
        GraphicsError::Window(cause.lock().map(|cause| cause.to_lowercase()).unwrap_or_default())
    })
}
