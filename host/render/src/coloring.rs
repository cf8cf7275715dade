//! The colors of instances, for a picture of things or of their ids.

use std::sync::LazyLock;

use storm_protocol::{Color, ThingId};

/// The gamma that kiss3d's last pass applies. Colors are made linear with it beforehand.
const GAMMA: f32 = 2.2;
/// Ids pass through 16-bit floats and kiss3d's last pass, which leaves six reliable bits in each channel.
const ID_STEP: u8 = 4;

/// How things are colored in one frame.
#[derive(Clone, Copy)]
pub enum Coloring<'a> {
    /// Each thing's own colors, highlighted by this many tenths.
    Colors(&'a dyn Fn(ThingId) -> u8),
    Ids,
}

impl Coloring<'_> {
    pub(crate) fn shows_ids(self) -> bool {
        matches!(self, Self::Ids)
    }

    /// The linear color, and the tenths of highlight.
    pub(crate) fn of(self, thing: Option<ThingId>, color: Color) -> ([f32; 3], u8) {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|level| (level as f32 / 255.0).powf(GAMMA)));
        let (color, highlight) = match self {
            Self::Colors(highlight) => (color, thing.map_or(0, highlight)),
            Self::Ids => {
                let number = thing.map_or(0, |thing| thing.0 + 1);
                ([0, 6, 12].map(|shift| (number >> shift & 63) as u8 * ID_STEP), 0)
            }
        };
        (color.map(|level| LINEAR[usize::from(level)]), highlight)
    }
}

/// The thing that a pixel stands for in a picture of ids.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn thing_in(pixel: Color) -> Option<ThingId> {
    let [low, middle, high] =
        pixel.map(|level| (u32::from(level) + u32::from(ID_STEP / 2)) / u32::from(ID_STEP));
    (low | middle << 6 | high << 12).checked_sub(1).map(ThingId)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_things_id_survives_the_trip_through_a_pixel() {
        for thing in [None, Some(ThingId(0)), Some(ThingId(63)), Some(ThingId(100_000))] {
            let (color, _) = Coloring::Ids.of(thing, [9; 3]);
            assert_eq!(thing_in(color.map(|level| (level.powf(1.0 / GAMMA) * 255.0) as u8)), thing);
        }
    }
}
