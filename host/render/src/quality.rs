//! The two levels of picture quality.

use kiss3d::window::NumSamples;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// No anti-aliasing, and a small shadow map with hard edges.
    Low,
    High,
}

impl Quality {
    /// The anti-aliasing to open a window with.
    pub fn samples(self) -> NumSamples {
        if self == Self::High { NumSamples::Four } else { NumSamples::One }
    }

    pub(crate) fn shadow_side(self) -> u32 {
        if self == Self::High { 4096 } else { 1536 }
    }
}
