//! How things are drawn: shapes, figures, models and colours.
use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Body, Pose, ThingId, Writing};

/// sRGB.
pub type Color = [u8; 3];

pub const PALETTE: [(&str, Color); 18] = [
    ("white", [0xf0, 0xee, 0xe8]),
    ("grey", [0x94, 0x99, 0xa0]),
    ("black", [0x2a, 0x2c, 0x31]),
    ("steel", [0xc3, 0xcb, 0xd3]),
    ("iron", [0x56, 0x5e, 0x69]),
    ("brass", [0xd6, 0xac, 0x4c]),
    ("wood", [0xbd, 0x8b, 0x55]),
    ("red", [0xd0, 0x45, 0x38]),
    ("orange", [0xee, 0x85, 0x2f]),
    ("yellow", [0xf2, 0xc6, 0x3c]),
    ("green", [0x4f, 0x9a, 0x62]),
    ("teal", [0x2f, 0x8f, 0x93]),
    ("blue", [0x3c, 0x74, 0xb8]),
    ("navy", [0x2d, 0x42, 0x68]),
    ("purple", [0x7d, 0x5b, 0xa6]),
    ("brown", [0x73, 0x50, 0x36]),
    ("tan", [0xe2, 0xbd, 0x8b]),
    ("cream", [0xe9, 0xe0, 0xcc]),
];

/// Looks a colour up by name. An unknown name gives grey.
pub fn palette(name: &str) -> Color {
    PALETTE.iter().find(|entry| entry.0 == name).unwrap_or(&PALETTE[1]).1
}

/// How a surface reflects light. Both numbers run from 0 to 1, and mean what they do in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finish {
    pub metal: f32,
    pub roughness: f32,
}

impl Finish {
    pub const MATTE: Self = Self { metal: 0.0, roughness: 1.0 };
    pub const PAINT: Self = Self { metal: 0.0, roughness: 0.6 };
    pub const MACHINED: Self = Self { metal: 1.0, roughness: 0.38 };

    /// The finish of a shape that gives only its color.
    pub fn of_color(color: Color) -> Self {
        match PALETTE.iter().find(|entry| entry.1 == color).map(|entry| entry.0) {
            Some("steel" | "brass") => Self::MACHINED,
            Some("iron") => Self { roughness: 0.5, ..Self::MACHINED },
            _ => Self::PAINT,
        }
    }
}

impl Default for Finish {
    fn default() -> Self {
        Self::PAINT
    }
}

/// A number that is computed from fields and drives a look. This is its index in `Body::dials`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dial(pub u32);

impl Dial {
    /// A dial's range is limited, so that a picture has no infinite number in it.
    pub fn value_of(number: f64) -> f32 {
        (number as f32).clamp(-1e9, 1e9)
    }
}

/// The pieces that a thing is drawn with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Look {
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Piece {
    pub form: Form,
    pub pose: Pose,
    /// How much the whole look is stretched, for a thing of another size than its type.
    pub stretch: Vec3,
    pub color: Color,
    #[serde(default)]
    pub finish: Finish,
    /// The piece is drawn only while this dial is not zero.
    pub when: Option<Dial>,
    pub joint: Option<Joint>,
    /// Scales the piece along each of its own axes.
    pub scale: Option<[Dial; 3]>,
    /// This is written in place of the piece's shape, as tall as that is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub writing: Option<Writing>,
    /// On the hand of a built-in figure, a glove is drawn in place of the piece's shape.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_glove: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Form {
    /// A primitive that fills a box centred on the piece's position.
    Shape {
        primitive: Primitive,
        size: Vec3,
        glows: bool,
    },
    Figure(Outfit),
    Model(ModelUse),
    /// Hangs between the tops of two things.
    Cord {
        ends: [ThingId; 2],
        length: Dial,
        width: f32,
    },
    /// Drops fly with a `strength` from 0 to 1, and gather below in a pool whose volume is `pool`.
    Spray {
        strength: Dial,
        pool: Option<Dial>,
    },
    /// Stands for a model that could not be read.
    Placeholder,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Joint {
    pub axis: Vec3,
    /// The piece turns about this point. With no pivot, it slides along the axis.
    pub pivot: Option<Vec3>,
    pub amount: Dial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    Person,
    Robot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hat {
    None,
    Helmet,
    Cap,
    Brimmed,
    Beanie,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outfit {
    pub style: Style,
    pub skin: Color,
    pub hair: Color,
    pub has_long_hair: bool,
    pub shirt: Color,
    pub trousers: Color,
    pub hat: Hat,
    pub hat_color: Color,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelUse {
    /// A position in [`crate::Stage::models`].
    pub model: u32,
    /// The nodes whose meshes are drawn.
    pub nodes: Vec<u32>,
    /// From the model's space to the piece's.
    pub placement: Affine3A,
    /// The animation clip of each gesture that has a clip.
    pub clips: Vec<(String, u32)>,
    /// The bone of each hand that has a bone.
    pub bones: Vec<(ThingId, u32)>,
}

impl Piece {
    /// The transform from the piece's space to its thing's space, for the body's current dials.
    pub fn transform(&self, body: &Body) -> Affine3A {
        let moved = self.joint.map_or(Affine3A::IDENTITY, |joint| match joint.pivot {
            Some(pivot) => {
                Affine3A::from_translation(pivot)
                    * Affine3A::from_axis_angle(joint.axis, body.dial(joint.amount))
                    * Affine3A::from_translation(-pivot)
            }
            None => Affine3A::from_translation(joint.axis * body.dial(joint.amount)),
        });
        let scale =
            self.scale.map_or(Vec3::ONE, |dials| Vec3::from(dials.map(|dial| body.dial(dial).max(1e-4))));
        Affine3A::from_scale(self.stretch) * moved * self.pose.matrix() * Affine3A::from_scale(scale)
    }

    pub fn plain(form: Form) -> Self {
        Self {
            form,
            pose: Pose::default(),
            stretch: Vec3::ONE,
            color: palette("grey"),
            finish: Finish::PAINT,
            when: None,
            joint: None,
            scale: None,
            writing: None,
            is_glove: false,
        }
    }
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
