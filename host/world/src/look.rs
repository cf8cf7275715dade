use glam::DVec3;

use crate::Pose;

/// One piece of an object's look. The engine never reads it.
#[derive(Clone, Debug)]
pub struct Shape {
    pub primitive: Primitive,
    /// The box that it fills.
    pub size: DVec3,
    /// Of that box's centre, in the object's frame.
    pub pose: Pose,
    /// sRGB.
    pub color: [u8; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Box,
    Cylinder,
    Cone,
    Sphere,
    Capsule,
    Prism,
    Wedge,
    Torus,
}

impl Primitive {
    pub const NAMES: [(&str, Self); 8] = [
        ("box", Self::Box),
        ("cylinder", Self::Cylinder),
        ("cone", Self::Cone),
        ("sphere", Self::Sphere),
        ("capsule", Self::Capsule),
        ("prism", Self::Prism),
        ("wedge", Self::Wedge),
        ("torus", Self::Torus),
    ];
}
