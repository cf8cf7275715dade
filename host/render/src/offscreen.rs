//! Renders pictures without a display.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec2;
use image::RgbImage;
use kiss3d::egui;
use kiss3d::window::{NumSamples, Window};
use storm_protocol::{Frame, Stage, ThingId, Work};
use storm_scene::{Angle, Lens, Scene, View};

use crate::coloring::{Coloring, thing_in};
use crate::desktop::open_headless;
use crate::error::GraphicsError;
use crate::quality::Quality;
use crate::renderer::Renderer;
use crate::text::Typesetter;
use crate::titles::{Titles, paint_titles};

pub type Picture = RgbImage;

/// Where a thing's own look shows in a picture, in pixels from the top left.
#[derive(Clone, Copy, Debug)]
pub struct ScreenCoverage {
    pub pixels: u64,
    pub centre: [f64; 2],
    /// Left, top, right and bottom, all inclusive.
    pub extent: [u32; 4],
}

/// What one picture shows, and from where.
#[derive(Clone, Copy)]
pub struct Framing<'a> {
    pub angle: Angle,
    /// The work to mark, and to keep in sight.
    pub work: &'a [Work],
    /// Only these things are drawn, on white.
    pub only: Option<&'a BTreeSet<ThingId>>,
}

impl From<Angle> for Framing<'_> {
    fn from(angle: Angle) -> Self {
        Self { angle, work: &[], only: None }
    }
}

/// Renders a stage to images.
pub struct OffscreenRenderer {
    pub scene: Scene,
    // The renderer holds the adapter's resources, so it must be dropped before the window that owns the
    // adapter.
    renderer: Renderer,
    window: Window,
    quality: Quality,
    has_drawn_titles: bool,
    typesetter: Typesetter,
}

impl OffscreenRenderer {
    /// The default quality is high, since the frame rate does not matter for still pictures.
    pub fn new(stage: Arc<Stage>, size: [u32; 2], quality: Option<Quality>) -> Result<Self, GraphicsError> {
        let quality = Quality::of_adapter().map(|_| quality.unwrap_or(Quality::High))?;
        let mut window = open_headless(size, quality)?;
        let renderer = Renderer::new(&mut window, quality);
        let typesetter = Typesetter::new(window.egui_context());
        Ok(Self { scene: Scene::new(stage), renderer, window, quality, has_drawn_titles: false, typesetter })
    }

    pub fn resize(&mut self, [width, height]: [u32; 2]) {
        self.window.canvas_mut().resize(width, height);
    }

    /// Advances to a frame. Figures blend and hoses swing, so a picture looks best after a second or two of
    /// frames.
    pub fn show(&mut self, frame: &Frame) {
        self.scene.update(frame, frame, frame.tick as f64);
    }

    /// Renders a picture with text on it.
    pub fn titled_picture(
        &mut self,
        framing: Framing<'_>,
        titles: &Titles<'_>,
    ) -> Result<Picture, GraphicsError> {
        let lens = self.lens(framing.angle);
        loop {
            // egui draws no text in its first frame, and uses a font only from the frame after loading it.
            let mut is_legible = std::mem::replace(&mut self.has_drawn_titles, true);
            self.window.draw_ui(|context| {
                let painter = context.layer_painter(egui::LayerId::background());
                paint_titles(&painter, (&self.scene, &lens), titles);
                is_legible &= self.typesetter.mend(context, &self.scene.stage);
            });
            let picture = self.picture(framing)?;
            if is_legible {
                return Ok(picture);
            }
        }
    }

    pub fn lens(&self, angle: Angle) -> Lens {
        let screen = self.window.size().as_vec2();
        let view = angle.viewpoint(&self.scene, screen.x / screen.y);
        Lens { view, screen, low: Vec2::ZERO, high: screen, roll: 0.0 }
    }

    /// What is drawn at the pixel where a point falls.
    pub fn thing_at(&mut self, angle: Angle, point: glam::Vec3) -> Result<Option<ThingId>, GraphicsError> {
        let ids = self.ids(angle.into())?;
        let pixel = self.lens(angle).pixel_of(point).filter(|at| at.min_element() >= 0.0);
        Ok(pixel.and_then(|at| thing_in(ids.get_pixel_checked(at.x as u32, at.y as u32)?.0)))
    }

    fn ids(&mut self, framing: Framing<'_>) -> Result<Picture, GraphicsError> {
        self.window.set_samples(NumSamples::One);
        let ids = self.render(framing, Coloring::Ids);
        self.window.set_samples(self.quality.samples());
        ids
    }

    pub fn picture<'a>(&mut self, framing: impl Into<Framing<'a>>) -> Result<Picture, GraphicsError> {
        self.render(framing.into(), Coloring::Colors(&|_| 0))
    }

    /// Where each thing shows, found by drawing each in a color that encodes its id.
    pub fn coverage<'a>(
        &mut self,
        framing: impl Into<Framing<'a>>,
    ) -> Result<BTreeMap<ThingId, ScreenCoverage>, GraphicsError> {
        let ids = self.ids(framing.into())?;
        let mut sightings = BTreeMap::new();
        let exists = |thing: &ThingId| thing.index() < self.scene.stage.things.len();
        for (x, y, pixel) in ids.enumerate_pixels() {
            let Some(thing) = thing_in(pixel.0).filter(exists) else { continue };
            let first = ScreenCoverage { pixels: 0, centre: [0.0; 2], extent: [x, y, x, y] };
            let seen = sightings.entry(thing).or_insert(first);
            seen.pixels += 1;
            for (mean, next) in seen.centre.iter_mut().zip([x, y]) {
                *mean += (f64::from(next) - *mean) / seen.pixels as f64;
            }
            let [left, top, right, bottom] = seen.extent;
            seen.extent = [x.min(left), y.min(top), x.max(right), y.max(bottom)];
        }
        Ok(sightings)
    }

    /// For each thing that shows: its number of pixels, and the pixel that is furthest inside its outline.
    pub fn seen_points(
        &mut self,
        framing: Framing<'_>,
    ) -> Result<BTreeMap<ThingId, (u64, Vec2)>, GraphicsError> {
        let ids = self.ids(framing)?;
        let width = ids.width() as usize;
        let things: Vec<_> = ids.pixels().map(|pixel| thing_in(pixel.0)).collect();
        // The side of the largest square of one thing that ends at each pixel.
        let mut sides = vec![1_u32; things.len()];
        let mut best = BTreeMap::new();
        for (at, thing) in things.iter().enumerate().filter_map(|(at, thing)| Some((at, (*thing)?))) {
            let side_at = |back| if things[at - back] == Some(thing) { sides[at - back] } else { 0 };
            if at > width && at % width > 0 {
                sides[at] = 1 + side_at(1).min(side_at(width)).min(side_at(width + 1));
            }
            let (pixels, side, centre) = best.entry(thing).or_insert((0, 0, Vec2::ZERO));
            *pixels += 1;
            if sides[at] > *side {
                *side = sides[at];
                *centre = Vec2::new((at % width) as f32, (at / width) as f32) + 1.0 - *side as f32 / 2.0;
            }
        }
        Ok(best.into_iter().map(|(thing, (pixels, _, centre))| (thing, (pixels, centre))).collect())
    }

    pub fn node_count(&self) -> usize {
        self.renderer.node_count()
    }

    fn render(&mut self, framing: Framing<'_>, marks: Coloring<'_>) -> Result<Picture, GraphicsError> {
        let Framing { angle, work, only } = framing;
        let lens = self.lens(angle);
        let subject = angle.subject();
        let first_person_actor = angle.first_person_actor();
        let view = View {
            first_person_actor,
            subject,
            cuts_away: subject.is_some(),
            work,
            only,
            ..View::new(&lens)
        };
        let drawing = self.scene.draw(&view);
        pollster::block_on(self.renderer.render(&mut self.window, &self.scene, &drawing, &lens, marks))?;
        Ok(self.window.snap_image())
    }
}
