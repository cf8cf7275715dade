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
        match self {
            // A browser keeps two maps, and may be on a phone.
            Self::High if crate::IS_WEBGL => 2048,
            Self::High => 4096,
            Self::Low => 1536,
        }
    }
}
