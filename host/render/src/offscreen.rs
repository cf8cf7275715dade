//! Renders pictures without a display.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use image::RgbImage;
use kiss3d::egui;
use kiss3d::window::{NumSamples, Window};
use storm_protocol::{Frame, Stage, StoryScene, ThingId};
use storm_scene::{Angle, FilmFrame, Lens, Scene, View};

use crate::coloring::{Coloring, thing_in};
use crate::desktop::open_headless;
use crate::error::GraphicsError;
use crate::quality::Quality;
use crate::renderer::Renderer;
use crate::text::Typesetter;
use crate::titles::paint_titles;

pub type Picture = RgbImage;

/// Where a thing's own look shows in a picture, in pixels from the top left.
#[derive(Clone, Copy, Debug)]
pub struct ScreenCoverage {
    pub pixels: u64,
    pub centre: [f64; 2],
    /// Left, top, right and bottom, all inclusive.
    pub extent: [u32; 4],
}

/// Renders a stage to images.
pub struct OffscreenRenderer {
    scene: Scene,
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

    /// Advances to a frame. Figures blend and hoses swing, so a picture looks best after a second or two of
    /// frames.
    pub fn show(&mut self, frame: &Frame) {
        self.scene.update(frame, frame, frame.tick as f64);
    }

    /// Like `show`, for a time between two frames.
    pub fn show_between(&mut self, [from, to]: [&Frame; 2], tick: f64) {
        self.scene.update(from, to, tick);
    }

    /// Renders one picture of a film. `titles` has the step whose caption is shown, and a notice that
    /// replaces the caption.
    pub fn film(
        &mut self,
        film_frame: &FilmFrame,
        angle: Option<Angle>,
        titles: Option<(Option<&StoryScene>, Option<&str>)>,
    ) -> Result<Picture, GraphicsError> {
        let angle = angle.filter(|angle| angle.followed().is_some()).unwrap_or(Angle::Fixed(film_frame.view));
        // egui draws no text in its first frame, so the first picture with titles is rendered twice.
        if titles.is_some() && !std::mem::replace(&mut self.has_drawn_titles, true) {
            self.film(film_frame, None, titles)?;
        }
        let lens = self.lens(angle);
        let place = film_frame.place.filter(|_| film_frame.names_place);
        if let Some((showing, notice)) = titles {
            let mut has_fonts = true;
            self.window.draw_ui(|context| {
                let painter = context.layer_painter(egui::LayerId::background());
                paint_titles(&painter, (&self.scene, &lens), showing, place, notice);
                has_fonts = self.typesetter.mend(context, &self.scene.stage);
            });
            if !has_fonts {
                self.picture(angle)?;
                return self.film(film_frame, Some(angle), titles);
            }
        }
        self.picture(angle)
    }

    fn lens(&self, angle: Angle) -> Lens {
        let screen = self.window.size().as_vec2();
        let view = angle.viewpoint(&self.scene, screen.x / screen.y);
        Lens { view, screen, low: Vec2::ZERO, high: screen, roll: 0.0 }
    }

    /// What is drawn at the pixel where a point falls.
    pub fn thing_at(&mut self, angle: Angle, point: glam::Vec3) -> Result<Option<ThingId>, GraphicsError> {
        let ids = self.ids(angle)?;
        let pixel = self.lens(angle).pixel_of(point).filter(|at| at.min_element() >= 0.0);
        Ok(pixel.and_then(|at| thing_in(ids.get_pixel_checked(at.x as u32, at.y as u32)?.0)))
    }

    fn ids(&mut self, angle: Angle) -> Result<Picture, GraphicsError> {
        self.window.set_samples(NumSamples::One);
        let ids = self.render(angle, Coloring::Ids);
        self.window.set_samples(self.quality.samples());
        ids
    }

    pub fn picture(&mut self, angle: Angle) -> Result<Picture, GraphicsError> {
        self.render(angle, Coloring::Colors(&|_| 0))
    }

    /// Where each thing shows, found by drawing each in a color that encodes its id.
    pub fn coverage(&mut self, angle: Angle) -> Result<BTreeMap<ThingId, ScreenCoverage>, GraphicsError> {
        let ids = self.ids(angle)?;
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

    pub fn node_count(&self) -> usize {
        self.renderer.node_count()
    }

    fn render(&mut self, angle: Angle, marks: Coloring<'_>) -> Result<Picture, GraphicsError> {
        let lens = self.lens(angle);
        let subject = angle.subject();
        let first_person_actor = angle.first_person_actor();
        let view = View { first_person_actor, subject, cuts_away: subject.is_some(), ..View::new(&lens) };
        let drawing = self.scene.draw(&view);
        pollster::block_on(self.renderer.render(&mut self.window, &self.scene, &drawing, &lens, marks))?;
        Ok(self.window.snap_image())
    }
}
