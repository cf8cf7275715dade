//! Makes an illustrated manual from demonstrations of a procedure, as one HTML page.
//!
//! Internal to Storm. `contents` turns the demonstrations into numbered steps, for which `views` chooses what to
//! draw, and `inventory` lists the tools and parts. `pictures` and `exploded` draw them all, and `page` writes the HTML.

mod contents;
mod exploded;
mod inventory;
mod page;
mod pictures;
mod views;

use std::sync::Arc;

pub use contents::Contents;
pub use page::SIGNATURE;
use storm_language::Localizer;
use storm_protocol::{Stage, Walkthrough};
use storm_render::{GraphicsError, Quality};
use storm_scene::Reel;
pub use views::StepView;

/// One run that finishes the procedure. A scenario that draws faults has one for each fault.
pub struct Demonstration<'a> {
    pub walkthrough: Walkthrough,
    /// Makes an iterator with a frame for each tick.
    pub frames: Box<dyn Fn() -> Reel<'a> + 'a>,
}

pub struct Manual {
    pub page: String,
    pub steps: usize,
    pub pictures: usize,
}

impl Manual {
    /// There must be at least one demonstration. `progress` gets the number of steps' pictures drawn, and of all.
    pub fn make(
        stage: &Arc<Stage>,
        demonstrations: &[Demonstration<'_>],
        localizer: &Localizer,
        quality: Option<Quality>,
        progress: impl FnMut(usize, usize),
    ) -> Result<Self, GraphicsError> {
        let runs: Vec<_> = demonstrations.iter().map(|demonstration| &demonstration.walkthrough).collect();
        let contents = Contents::of(&runs, localizer);
        let pictures = pictures::draw(stage, demonstrations, &contents, quality, progress)?;
        let page = page::write(stage, &contents, &pictures, localizer);
        Ok(Self { page, steps: contents.steps().count(), pictures: pictures.count() })
    }
}
