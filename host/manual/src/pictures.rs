//! Draws a manual's pictures, and places the labels that the page sets over them as text.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::codecs::jpeg::JpegEncoder;
use image::imageops::{self, FilterType};
use storm_film::view_of_work;
use storm_protocol::{Stage, Viewpoint, Work};
use storm_render::{Framing, GraphicsError, OffscreenRenderer, Picture, Quality, place_label};
use storm_scene::{Angle, Callout, CalloutKind, Footage, LabelLayout, Scene, Sphere};

use crate::Demonstration;
use crate::contents::Contents;
use crate::exploded::{Exploded, assemblies, explode};
use crate::inventory::{self, Item};
use crate::views::StepView;

/// In pixels. Each is at least 200 to the inch, at the size at which it is printed.
const STEP_SIZE: [u32; 2] = [720, 540];
pub(crate) const PAGE_SIZE: [u32; 2] = [1600, 1200];
const ITEM_SIZE: [u32; 2] = [320, 240];
/// The size of a callout's text and of a balloon's, and the space at the edge that they keep out of, in pixels.
pub(crate) const TEXT_SIZE: f32 = 28.0;
pub(crate) const MARGIN: f32 = 8.0;
/// The share of a film's close-up that is kept for one part, and the share of a picture that several may fill.
const CROP: f32 = 0.8;
const FILL: f32 = 0.72;
/// More callouts than this would hide their parts.
const NAMED_AT_MOST: usize = 4;
const JPEG_QUALITY: u8 = 88;

pub(crate) struct Pictures {
    pub(crate) overview: Illustration,
    pub(crate) tools: Vec<(Item, Illustration)>,
    pub(crate) parts: Vec<(Item, Illustration)>,
    pub(crate) exploded: Vec<Exploded>,
    /// By the step's number.
    pub(crate) steps: BTreeMap<usize, Vec<Illustration>>,
}

pub(crate) struct Illustration {
    pub(crate) jpeg: Vec<u8>,
    pub(crate) size: [u32; 2],
    pub(crate) marks: Vec<Mark>,
}

/// A callout or a balloon, in its picture's pixels.
pub(crate) struct Mark {
    pub(crate) text: String,
    pub(crate) centre: Vec2,
    pub(crate) size: Vec2,
    /// Where its leader line ends.
    pub(crate) anchor: Vec2,
    pub(crate) is_balloon: bool,
}

impl Pictures {
    pub(crate) fn count(&self) -> usize {
        1 + self.tools.len()
            + self.parts.len()
            + self.exploded.len()
            + self.steps.values().map(Vec::len).sum::<usize>()
    }
}

impl Illustration {
    pub(crate) fn new(picture: &Picture, marks: Vec<Mark>) -> Result<Self, GraphicsError> {
        let mut jpeg = Vec::new();
        let encoded = JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(picture);
        encoded.map_err(|error| GraphicsError::Capacity(error.to_string()))?;
        Ok(Self { jpeg, size: picture.dimensions().into(), marks })
    }
}

pub(crate) fn aspect([width, height]: [u32; 2]) -> f32 {
    width as f32 / height as f32
}

/// The reader's browser chooses the font, so this is an estimate that errs on the wide side.
fn callout_size(text: &str) -> Vec2 {
    let width = |letter: char| match letter {
        '\u{2e80}'.. => 1.05,
        ' ' | '.' | '·' | 'i' | 'l' | 'j' | 't' | 'f' | 'r' => 0.42,
        'm' | 'w' | 'M' | 'W' => 1.0,
        _ if letter.is_uppercase() => 0.76,
        _ => 0.68,
    };
    Vec2::new(text.chars().map(width).sum::<f32>() + 0.6, 1.45) * TEXT_SIZE
}

/// Like parts get one callout between them, with their number.
fn callouts(scene: &Scene, view: &StepView) -> Vec<Callout> {
    let items = inventory::items(view.work.iter().map(|work| work.part), &scene.stage);
    let is_named = !view.is_example && items.len() <= NAMED_AT_MOST;
    let mut callouts: Vec<Callout> = Vec::new();
    for item in items {
        let Some(work) = view.work.iter().find(|work| work.part == item.things[0]) else { continue };
        for mut callout in scene.callouts(work) {
            if callout.kind == CalloutKind::Part && item.things.len() > 1 {
                let counted = format!("{} × {}", item.label, item.things.len());
                callout.text = callout.text.replacen(&scene.stage.thing(work.part).label, &counted, 1);
            }
            let is_shown = match callout.kind {
                CalloutKind::Part => is_named,
                // The tool is at only one of the parts.
                CalloutKind::Tool => work.part == view.work[0].part,
                _ => view.work.len() == 1,
            };
            callouts.extend(is_shown.then_some(callout));
        }
    }
    callouts
}

impl StepView {
    /// The film's close-up, cropped for the small size at which it is printed. The scene must be at this view's tick.
    pub fn viewpoint(&self, scene: &Scene) -> Viewpoint {
        let view = view_of_work(scene, &self.work, aspect(STEP_SIZE), None);
        let forward = (view.target - view.eye).normalize_or(Vec3::NEG_Z);
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        let slope_of = |work: &Work| {
            let Sphere { centre, radius } = scene.work_region(work);
            let offset = centre - view.eye;
            let across = (offset.dot(right).abs() + radius) / aspect(STEP_SIZE);
            across.max(offset.dot(right.cross(forward)).abs() + radius)
                / offset.dot(forward).max(f32::EPSILON)
        };
        let needed = self.work.iter().map(slope_of).fold(0.0, f32::max) / FILL;
        let slope = (view.fov / 2.0).tan();
        let least = if self.work.len() == 1 { CROP * slope } else { 0.0 };
        Viewpoint { fov: 2.0 * needed.max(least).min(slope).atan(), ..view }
    }

    fn draw(&self, renderer: &mut OffscreenRenderer) -> Result<Illustration, GraphicsError> {
        let scene = &renderer.scene;
        let angle = Angle::Fixed(self.viewpoint(scene));
        let lens = renderer.lens(angle);
        let mut layout = LabelLayout::new([lens.low + MARGIN, lens.high - MARGIN]);
        for Sphere { centre, radius } in self.work.iter().skip(1).map(|work| scene.work_region(work)) {
            let reach = 0.7 * radius / lens.view.eye.distance(centre) / lens.pixel_angle();
            lens.pixel_of(centre)
                .into_iter()
                .for_each(|pixel| layout.keep_clear([pixel - reach, pixel + reach]));
        }
        let place = |Callout { text, anchor, .. }| {
            let (label, anchor) = place_label(&mut layout, &lens, anchor, callout_size(&text))?;
            let [low, high] = label.rectangle;
            Some(Mark { text, centre: low.midpoint(high), size: high - low, anchor, is_balloon: false })
        };
        let marks = callouts(scene, self).into_iter().filter_map(place).collect();
        Illustration::new(&renderer.picture(Framing { work: &self.work, ..angle.into() })?, marks)
    }
}

/// Draws a thing alone, on white.
fn portrait(item: Item, renderer: &mut OffscreenRenderer) -> Result<(Item, Illustration), GraphicsError> {
    let scene = &renderer.scene;
    let thing = item.things[0];
    let ends = scene
        .stage
        .all()
        .map(|(end, _)| end)
        .filter(|end| inventory::cord_of(*end, &scene.stage) == Some(thing));
    let things: Vec<_> = [thing].into_iter().chain(ends).collect();
    let only = things.iter().flat_map(|thing| scene.with_built_in_parts(*thing)).collect();
    let view = scene.overview(&things, aspect(STEP_SIZE));
    // Only a cord's own bounds take in its curve.
    let angle =
        if things.len() > 1 { Angle::Side(view.eye - view.target, Some(thing)) } else { Angle::Fixed(view) };
    let picture = renderer.picture(Framing { only: Some(&only), ..angle.into() })?;
    let small = imageops::resize(&picture, ITEM_SIZE[0], ITEM_SIZE[1], FilterType::Triangle);
    Ok((item, Illustration::new(&small, Vec::new())?))
}

pub(crate) fn draw(
    stage: &Arc<Stage>,
    demonstrations: &[Demonstration<'_>],
    contents: &Contents,
    quality: Option<Quality>,
    mut progress: impl FnMut(usize, usize),
) -> Result<Pictures, GraphicsError> {
    let runs: Vec<_> = demonstrations.iter().map(|demonstration| &demonstration.walkthrough).collect();
    let parts = inventory::parts(&runs, stage);
    let moved = parts.iter().flat_map(|item| item.things.iter().copied()).collect();
    let mut renderer = OffscreenRenderer::new(stage.clone(), PAGE_SIZE, quality)?;
    let mut footage = Footage::new((demonstrations[0].frames)());
    footage.advance(&mut renderer.scene, 0.0);
    let overview = Illustration::new(&renderer.picture(Angle::Opening)?, Vec::new())?;
    let mut exploded = Vec::new();
    for (tick, assembly) in assemblies(stage, &demonstrations[0], &moved) {
        footage.advance(&mut renderer.scene, tick as f64);
        exploded.push(explode(assembly, &mut renderer)?);
    }
    renderer.resize(STEP_SIZE);
    renderer.scene = Scene::new(stage.clone());
    Footage::new((demonstrations[0].frames)()).advance(&mut renderer.scene, 0.0);
    let [tools, parts] = [inventory::tools(&runs, stage), parts].map(|items| {
        items.into_iter().map(|item| portrait(item, &mut renderer)).collect::<Result<Vec<_>, _>>()
    });
    let mut views: Vec<_> = contents.views().collect();
    views.sort_by_key(|(_, view)| (view.run, view.tick));
    let mut steps: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut drawn = 0;
    for views_of_run in views.chunk_by(|one, other| one.1.run == other.1.run) {
        renderer.scene = Scene::new(stage.clone());
        let mut footage = Footage::new((demonstrations[views_of_run[0].1.run].frames)());
        for (number, view) in views_of_run {
            footage.advance(&mut renderer.scene, view.tick as f64);
            steps.entry(*number).or_default().push(view.draw(&mut renderer)?);
            drawn += 1;
            progress(drawn, views.len());
        }
    }
    Ok(Pictures { overview, tools: tools?, parts: parts?, exploded, steps })
}
