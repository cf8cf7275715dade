//! Opens a desktop window, and paces its frames.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use storm_protocol::{Link, Update};
use storm_render::{GraphicsError, Quality, Renderer, open_window, require_display};
use storm_scene::{Angle, Player};

use crate::window::Viewer;

/// Caps the frame rate where the display does not.
const SHORTEST_FRAME: Duration = Duration::from_millis(8);

/// The frame time while the run is paused and there is no input.
const RESTING_FRAME: Duration = Duration::from_millis(120);

pub struct Settings {
    /// If `None`, the size suits the adapter.
    pub size: Option<[u32; 2]>,
    pub angle: Angle,
    pub quality: Option<Quality>,
    /// Setting this closes the window.
    pub closing: Arc<AtomicBool>,
}

#[expect(clippy::disallowed_methods, reason = "the clock only paces the picture")]
fn now() -> Instant {
    Instant::now()
}

/// Runs the window until it is closed or the run disconnects.
pub fn open(link: Link, settings: Settings) -> Result<(), GraphicsError> {
    require_display()?;
    let suited = Quality::of_adapter()?;
    let quality = settings.quality.unwrap_or(suited);
    if settings.quality.is_none() && quality == Quality::Low {
        tracing::info!("drawing in software, so at low quality: `--quality high` overrides that");
    }
    let (Ok(Update::Stage(stage)), Ok(Update::Frame(frame))) = (link.updates.recv(), link.updates.recv())
    else {
        return Ok(());
    };
    let size = settings.size.unwrap_or(if suited == Quality::High { [1440, 900] } else { [1200, 750] });
    let title = format!("{} – Storm", stage.title.replace(char::is_control, " "));
    let mut window = open_window(&title, size, quality)?;
    let mut renderer = Renderer::new(&mut window, quality);
    let mut viewer =
        Viewer::new(Player::new(Box::new(link), stage, frame, settings.angle), window.egui_context());
    let mut previous = now();
    let mut last_active = now();
    while !settings.closing.load(Ordering::Relaxed) {
        let seconds = std::mem::replace(&mut previous, now()).elapsed().as_secs_f32();
        if !pollster::block_on(viewer.frame(&mut window, &mut renderer, seconds))? {
            break;
        }
        let latest = viewer.player.frame();
        tracing::trace!(target: "storm_viewer::frames", "tick {} drawn in {:?}", latest.tick, previous.elapsed());
        if !latest.clock.is_paused || window.egui_context().input(|input| !input.events.is_empty()) {
            last_active = previous;
        }
        let is_resting = last_active.elapsed() > Duration::from_secs(3);
        let frame_time = if is_resting { RESTING_FRAME } else { SHORTEST_FRAME };
        std::thread::sleep(frame_time.saturating_sub(previous.elapsed()));
    }
    Ok(())
}
