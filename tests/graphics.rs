//! What the tests that draw have in common.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use image::RgbImage;
use serde_json::Value;

use crate::support::{Desk, skip};

pub(crate) fn can_draw() -> bool {
    static HAS_ADAPTER: LazyLock<bool> = LazyLock::new(|| {
        Desk::with(&[("s.toml", "")]).storm(&["shot", "s.toml", "-o", "a.png", "--size", "16x16"]).status != 3
    });
    if !*HAS_ADAPTER {
        skip("there is no graphics adapter");
    }
    *HAS_ADAPTER
}

pub(crate) struct Shot {
    pub(crate) picture: RgbImage,
    seen: BTreeMap<String, Value>,
    pub(crate) end: Value,
}

impl Desk {
    /// `options` are separated by spaces.
    #[track_caller]
    pub(crate) fn shoot(&self, subject: &str, options: &str) -> Shot {
        let usual = ["shot", subject, "-o", "shot.png", "--json", "--size", "640x480", "--quality", "low"];
        let run =
            self.storm(&usual.into_iter().chain(options.split_whitespace()).collect::<Vec<_>>()).exits(0);
        let seen =
            run.events("seen").into_iter().map(|seen| (seen["object"].as_str().unwrap().to_owned(), seen));
        Shot { picture: self.picture("shot.png"), seen: seen.collect(), end: run.end() }
    }

    pub(crate) fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }
}

impl Shot {
    pub(crate) fn pixels(&self, object: &str) -> u64 {
        self.seen.get(object).map_or(0, |seen| seen["pixels"].as_u64().unwrap())
    }

    #[track_caller]
    fn numbers<const COUNT: usize>(&self, object: &str, key: &str) -> [f64; COUNT] {
        let seen = self.seen.get(object).unwrap_or_else(|| panic!("{object} is not in the picture"));
        std::array::from_fn(|position| seen[key][position].as_f64().unwrap())
    }

    #[track_caller]
    pub(crate) fn centre(&self, object: &str) -> [f64; 2] {
        self.numbers(object, "centre")
    }

    /// Left, top, right and bottom.
    #[track_caller]
    pub(crate) fn extent(&self, object: &str) -> [f64; 4] {
        self.numbers(object, "box")
    }

    pub(crate) fn color_at(&self, [x, y]: [f64; 2]) -> [u8; 3] {
        self.picture.get_pixel(x as u32, y as u32).0
    }
}

pub(crate) fn distance(one: [f64; 2], other: [f64; 2]) -> f64 {
    ((one[0] - other[0]) * (one[0] - other[0]) + (one[1] - other[1]) * (one[1] - other[1])).sqrt()
}

/// Where the pixels are in which just these channels are lit, however bright the light is.
pub(crate) fn pure(picture: &RgbImage, channels: [bool; 3]) -> Vec<[f64; 2]> {
    let fits = |color: [u8; 3]| {
        color.iter().zip(channels).all(|(level, is_lit)| if is_lit { *level > 110 } else { *level < 45 })
    };
    picture
        .enumerate_pixels()
        .filter(|(.., pixel)| fits(pixel.0))
        .map(|(x, y, _)| [x.into(), y.into()])
        .collect()
}

pub(crate) fn middle(points: &[[f64; 2]]) -> [f64; 2] {
    assert!(!points.is_empty(), "no pixel has that color");
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

pub(crate) const RED: [bool; 3] = [true, false, false];
pub(crate) const GREEN: [bool; 3] = [false, true, false];
pub(crate) const BLUE: [bool; 3] = [false, false, true];
/// That of a placeholder.
pub(crate) const MAGENTA: [bool; 3] = [true, false, true];
