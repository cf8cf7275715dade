//! The two levels of picture quality.

use kiss3d::window::NumSamples;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// No multisampling and no contact shadows, and shadows with hard edges.
    Low,
    High,
}

impl Quality {
    /// The anti-aliasing to open a window with.
    pub fn samples(self) -> NumSamples {
        if self == Self::High { NumSamples::Four } else { NumSamples::One }
    }

    pub(crate) fn shadow_side(self) -> u32 {
        if self == Self::High { 2048 } else { 1536 }
    }

    /// Few of a mesh's smooth edges are on its silhouette, but each takes time. With more than this, it has lines
    /// only along its creases.
    pub(crate) fn smooth_edges_at_most(self) -> usize {
        if self == Self::High { 100_000 } else { 1000 }
    }
}
