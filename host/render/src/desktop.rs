//! Finds a desktop's adapter and opens its windows. kiss3d panics when something is missing, so checks come
//! first.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use kiss3d::window::{CanvasSetup, Window};

use crate::error::GraphicsError;
use crate::quality::Quality;

impl Quality {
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
    let has_display = !needs_name || is_named("DISPLAY") || is_named("WAYLAND_DISPLAY");
    has_display.then_some(()).ok_or(GraphicsError::Display)
}

pub fn open_window(title: &str, size: [u32; 2], quality: Quality) -> Result<Window, GraphicsError> {
    catch_panic(|| pollster::block_on(Window::new_with_setup(title, size[0], size[1], setup(quality))))
}

pub(crate) fn open_headless([width, height]: [u32; 2], quality: Quality) -> Result<Window, GraphicsError> {
    catch_panic(|| pollster::block_on(Window::new_headless_with_setup(width, height, setup(quality))))
        .map_err(|_| GraphicsError::Adapter)
}

fn setup(quality: Quality) -> CanvasSetup {
    CanvasSetup { samples: quality.samples(), ..CanvasSetup::default() }
}

/// Turns a panic into an error without printing it, since kiss3d reports a dead display or a missing library
/// only by panicking.
fn catch_panic<Opened>(open: impl FnOnce() -> Opened) -> Result<Opened, GraphicsError> {
    let cause: Arc<OnceLock<String>> = Arc::default();
    let hook_cause = cause.clone();
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // What follows the colon is the library's own source location.
        let text = panic.payload_as_str().and_then(|text| text.split(": ").next());
        _ = hook_cause.set(text.unwrap_or_default().to_lowercase());
    }));
    let opened = panic::catch_unwind(AssertUnwindSafe(open));
    panic::set_hook(previous_hook);
    opened.map_err(|_| GraphicsError::Window(cause.get().cloned().unwrap_or_default()))
}
