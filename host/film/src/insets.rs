//! The pictures that an author has given to steps, as they are set into a corner of a film.

use std::collections::BTreeMap;

use glam::Vec2;
use image::imageops::{self, FilterType};
use image::{DynamicImage, Rgba, RgbaImage};
use storm_protocol::Stage;
use storm_render::Picture;

/// As shares of the film's width and height: the largest inset, and its top right corner, below the step counter.
const LARGEST: Vec2 = Vec2::new(0.22, 0.36);
const CORNER: Vec2 = Vec2::new(0.98, 0.11);

pub(crate) struct Inset {
    picture: Picture,
    position: Vec2,
}

impl Inset {
    /// The insets for a stage's pictures, by position. A picture that cannot be decoded is left out.
    pub(crate) fn all(stage: &Stage, size: [u32; 2]) -> BTreeMap<usize, Self> {
        let size = Vec2::from(size.map(|side| side as f32));
        let inset = |(position, file): (usize, &Vec<u8>)| {
            let warn = |error: &_| tracing::warn!("a step's picture is left out of the film: {error}");
            Some((position, Self::new(&image::load_from_memory(file).inspect_err(warn).ok()?, size)))
        };
        stage.pictures.iter().enumerate().filter_map(inset).collect()
    }

    fn new(original: &DynamicImage, film_size: Vec2) -> Self {
        let largest = LARGEST * film_size;
        let scaled = original.resize(largest.x as u32, largest.y as u32, FilterType::Triangle).into_rgba8();
        let mut paper = RgbaImage::from_pixel(scaled.width(), scaled.height(), Rgba([255; 4]));
        imageops::overlay(&mut paper, &scaled, 0, 0);
        let position = (CORNER * film_size - Vec2::X * paper.width() as f32).round();
        Self { picture: DynamicImage::from(paper).into_rgb8(), position }
    }

    pub(crate) fn corners(&self) -> [Vec2; 2] {
        [self.position, self.position + Vec2::new(self.picture.width() as f32, self.picture.height() as f32)]
    }

    pub(crate) fn paste(&self, picture: &mut Picture) {
        imageops::replace(picture, &self.picture, self.position.x as i64, self.position.y as i64);
    }
}
