//! How a hand takes each thing, and where a tool goes on it. This follows from the thing's declared keys, and
//! from the size of its look at those places.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat3, Quat, Vec3};
use storm_model::Bounds;
use storm_protocol::{Contact, Form, Piece, Pose, Primitive, Thing};

/// The most that fits between a thumb and its fingers, in metres.
const SPAN: f32 = 0.09;
/// A fist closes on something that is at least this long, and whose thickness is in this range.
const FIST_LENGTH: f32 = 0.09;
const FIST_WIDTHS: std::ops::Range<f32> = 0.008..0.065;
/// A tool that is thinner than this, and too small for a fist, is held by its end.
const SLENDER: f32 = 0.016;
/// Something upright that is this thick, such as a can, gets a fist even with no grip.
const UPRIGHT_WIDTHS: std::ops::Range<f32> = 0.035..0.095;
/// The room between the fingertips and the palm.
const PINCH_DEPTH: f32 = 0.065;
/// A grip that is this near to a piece or a face is on it.
const NEAR: f32 = 0.011;
/// Up to this size, a thing's look says more about its shape than its box does.
const SMALL: f32 = 0.3;
/// Beyond this size, a hand goes to the nearest point, and not to the middle of a side.
const LARGE: f32 = 0.7;
/// The sides that a hand can come from, the likeliest first.
const SIDES: [Vec3; 6] = [Vec3::Y, Vec3::NEG_Z, Vec3::Z, Vec3::X, Vec3::NEG_X, Vec3::NEG_Y];

/// The shape that a hand makes. Directions are unit vectors, and widths are in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Grasp {
    #[default]
    Relaxed,
    Point,
    /// A fist round a handle, whose `axis` runs towards the thumb.
    Wrap {
        axis: Vec3,
        width: f32,
    },
    /// The fingertips against the thumb, with the hand out towards `side`. They close along `across`, or any way
    /// if that is zero.
    Pinch {
        side: Vec3,
        across: Vec3,
        width: f32,
    },
    /// An open hand on a surface.
    Flat {
        normal: Vec3,
    },
}

/// Everything here is in the thing's own frame.
#[derive(Clone, Copy)]
pub(crate) struct Handle {
    pub(crate) bounds: Bounds,
    /// The declared grip, with the shape of the hand there.
    fixed: Option<(Vec3, Grasp)>,
    /// The turn of the hand's frame, whose +Y is a tool's axis.
    pub(crate) rotation: Quat,
    /// How the thing rests within its box in the simulation, while it is loose.
    pub(crate) rest: Pose,
    pub(crate) contact: Contact,
    /// A loose thing lies flat, so it can be taken only from above.
    lies_flat: bool,
}

/// The box of one shape of a look.
#[derive(Clone, Copy)]
struct Solid {
    pose: Pose,
    size: Vec3,
    is_round: bool,
}

impl Grasp {
    /// The same grasp in another frame, and for a hand of another size.
    pub(crate) fn transformed(self, turn: Quat, scale: f32) -> Self {
        match self {
            Self::Wrap { axis, width } => Self::Wrap { axis: turn * axis, width: width * scale },
            Self::Pinch { side, across, width } => {
                Self::Pinch { side: turn * side, across: turn * across, width: width * scale }
            }
            Self::Flat { normal } => Self::Flat { normal: turn * normal },
            Self::Relaxed | Self::Point => self,
        }
    }
}

impl Solid {
    fn of(piece: &Piece) -> Option<Self> {
        let Form::Shape { primitive, size, .. } = piece.form else { return None };
        let axes = Mat3::from_diagonal(piece.stretch) * Mat3::from_quat(piece.pose.rotation);
        piece.writing.is_none().then(|| Self {
            pose: Pose { position: piece.pose.position * piece.stretch, ..piece.pose },
            size: size * Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()),
            is_round: !matches!(primitive, Primitive::Box | Primitive::Wedge),
        })
    }

    fn is_at(&self, point: Vec3) -> bool {
        (self.pose.inverse() * point).abs().cmple(self.size / 2.0 + NEAR).all()
    }

    /// Its axes, each with its length, the shortest first.
    fn axes(&self) -> [(Vec3, f32); 3] {
        let mut axes = [0, 1, 2].map(|axis| (self.pose.rotation * Vec3::AXES[axis], self.size[axis]));
        axes.sort_by(|one, other| one.1.total_cmp(&other.1));
        axes
    }

    /// A pinch of it from one side, across the thinnest of the ways that are left.
    fn pinch(&self, side: Vec3) -> Grasp {
        let mut others = self.axes().into_iter().filter(|(axis, _)| axis.dot(side).abs() < 0.8);
        match (others.next(), others.next()) {
            (Some((across, width)), wider) if width <= SPAN => {
                let is_even = wider.is_some_and(|(_, wider)| wider < 1.25 * width);
                Grasp::Pinch { side, across: if is_even { Vec3::ZERO } else { across }, width }
            }
            _ => Grasp::Flat { normal: side },
        }
    }
}

impl Handle {
    /// `extent` is the bounds of the thing's look.
    pub(crate) fn new(thing: &Thing, pieces: &[Piece], extent: Option<Bounds>) -> Self {
        let half = thing.size.with_y(0.0) / 2.0;
        let is_small = thing.size.max_element() < SMALL;
        let bounds =
            extent.filter(|_| is_small).unwrap_or(Bounds { low: -half, high: half.with_y(thing.size.y) });
        let rest = if thing.lies {
            Pose::new(Vec3::new(0.0, -bounds.low.z, bounds.centre().y), Quat::from_rotation_x(-FRAC_PI_2))
        } else {
            // A nut's look starts above its origin, by as much as its thread will sink it.
            let is_raised =
                thing.grip.is_some() && thing.size.max_element() < SPAN && bounds.low.y < thing.size.y;
            Pose::at(Vec3::NEG_Y * if is_raised { bounds.low.y.max(0.0) } else { 0.0 })
        };
        let top = thing.grip.map_or(Vec3::Y * thing.size.y, |grip| grip.position);
        let mut handle = Self {
            bounds,
            fixed: None,
            rotation: thing.grip.unwrap_or_default().rotation,
            rest,
            contact: thing.contact.unwrap_or(Contact { pose: Pose::at(top), sides: Contact::DEFAULT_SIDES }),
            lies_flat: thing.lies || thing.tip != Vec3::ZERO,
        };
        handle.fixed = thing.grip.map(|grip| (grip.position, handle.grasp_at(grip, thing, pieces)));
        handle
    }

    fn whole(&self) -> Solid {
        Solid { pose: Pose::at(self.bounds.centre()), size: self.bounds.size(), is_round: false }
    }

    /// How far a point is inside the face that is on one side.
    fn depth(&self, point: Vec3, side: Vec3) -> f32 {
        self.bounds.size().dot(side.abs()) / 2.0 - (point - self.bounds.centre()).dot(side)
    }

    /// A screwdriver is pinched at its end, a handle gets a fist, and anything else is taken as a part.
    fn grasp_at(&self, grip: Pose, thing: &Thing, pieces: &[Piece]) -> Grasp {
        let solids = || pieces.iter().filter_map(Solid::of).filter(|solid| solid.is_at(grip.position));
        let thickest = |one: &Solid, other: &Solid| one.axes()[1].1.total_cmp(&other.axes()[1].1);
        let is_rod = |solid: &Solid| {
            let [_, (_, width), (_, length)] = solid.axes();
            !thing.is_solid && length >= FIST_LENGTH.max(1.9 * width) && FIST_WIDTHS.contains(&width)
        };
        let rod = solids().filter(is_rod).max_by(thickest);
        // Marks and labels are too thin to be what the fingers close on.
        let bodies = solids().filter(|solid| solid.size.min_element() > 0.0025);
        let nearest = bodies.min_by(|one, other| {
            let gap = |solid: &Solid| {
                ((solid.pose.inverse() * grip.position).abs() - solid.size / 2.0).max_element()
            };
            gap(one).max(-0.001).total_cmp(&gap(other).max(-0.001)).then(thickest(other, one))
        });
        let solid = rod.or(nearest).unwrap_or(self.whole());
        let (up, to_tip) = (grip.rotation * Vec3::Y, grip.inverse() * thing.tip);
        let is_in_line = to_tip.with_y(0.0).length() < NEAR && to_tip.y < -0.04;
        if is_in_line && self.depth(grip.position, up) <= PINCH_DEPTH {
            return solid.pinch(up);
        }
        if let Some([_, (_, width), (axis, _)]) = rod.map(|rod| rod.axes()) {
            let thumbward = if axis.dot(up).abs() > 0.7 {
                up
            } else {
                thing.tip - grip.position + grip.rotation * Vec3::Z * NEAR
            };
            return Grasp::Wrap { axis: axis * axis.dot(thumbward).signum(), width };
        }
        let [(_, width), ..] = solid.axes();
        if thing.tip != Vec3::ZERO && width < SLENDER {
            let side = grip.rotation * Vec3::new(0.0, 0.6, -0.8);
            return Grasp::Pinch { side, across: Vec3::ZERO, width };
        }
        self.grasp_of_part(grip.position, solid)
    }

    /// A hand comes to a part from the face that its grip is on, or else from the nearest side that it can pinch.
    fn grasp_of_part(&self, grip: Vec3, solid: Solid) -> Grasp {
        let depth = |side: &Vec3| self.depth(grip, *side);
        if let Some(side) = SIDES.into_iter().find(|side| depth(side) < NEAR.min(depth(&-*side) / 1.5)) {
            return solid.pinch(side);
        }
        if solid.is_round && solid.size.x <= SPAN {
            return Grasp::Pinch { side: Vec3::ZERO, across: Vec3::ZERO, width: solid.size.x };
        }
        let [(thin, width), ..] = solid.axes();
        let open = SIDES.into_iter().filter(|side| width > SPAN || side.dot(thin).abs() < 0.8);
        solid.pinch(open.min_by(|one, other| depth(one).total_cmp(&depth(other))).unwrap_or(Vec3::NEG_Z))
    }

    /// Where a hand takes the thing, and how, for a shoulder at `from`. `up` is given while the thing lies loose.
    pub(crate) fn hold(&self, from: Vec3, up: Option<Vec3>) -> (Vec3, Grasp) {
        let (anchor, mut grasp) = self.fixed.unwrap_or_else(|| self.hold_by_size(from));
        if let Grasp::Pinch { side, across, .. } = &mut grasp {
            if let Some(up) = up.filter(|_| self.lies_flat) {
                (*side, *across) = (up, Vec3::ZERO);
            } else if *side == Vec3::ZERO {
                // Something round is taken from whichever side the arm is on.
                *side = (from - anchor).with_y(0.0).normalize_or(Vec3::NEG_Z);
                *across = side.cross(Vec3::Y);
            }
        }
        (anchor, grasp)
    }

    /// The hold with which the thing is carried.
    pub(crate) fn carried(&self) -> (Vec3, Grasp) {
        self.hold(self.bounds.centre() + Vec3::NEG_Z * 1e3, None)
    }

    fn hold_by_size(&self, from: Vec3) -> (Vec3, Grasp) {
        let (size, centre) = (self.bounds.size(), self.bounds.centre());
        let (narrow, wide) = (size.x.min(size.z), size.x.max(size.z));
        if UPRIGHT_WIDTHS.contains(&narrow) && wide < 1.3 * narrow && size.y >= FIST_LENGTH {
            return (centre, Grasp::Wrap { axis: Vec3::Y, width: narrow });
        }
        let thin = Vec3::AXES[size.min_position()];
        let is_open = |side: &Vec3| size.min_element() > SPAN || side.dot(thin) == 0.0;
        let facing = |side: &Vec3| side.dot(from - centre);
        let nearest = SIDES[1..5]
            .iter()
            .copied()
            .filter(is_open)
            .max_by(|one, other| facing(one).total_cmp(&facing(other)));
        let side = nearest.filter(|_| narrow > SPAN || wide > 0.15).unwrap_or(Vec3::Y);
        if size.max_element() > LARGE && size.min_element() > SPAN {
            let anchor = from.clamp(self.bounds.low, self.bounds.high);
            return (anchor, Grasp::Flat { normal: (from - anchor).normalize_or(side) });
        }
        let grasp = self.whole().pinch(side);
        let depth = self.depth(centre, side);
        (
            centre
                + side * if matches!(grasp, Grasp::Flat { .. }) { depth } else { (depth - 0.014).max(0.0) },
            grasp,
        )
    }

    /// The width that fingers close on when they turn the thing.
    pub(crate) fn width(&self) -> f32 {
        match self.carried().1 {
            Grasp::Wrap { width, .. } | Grasp::Pinch { width, .. } => width,
            _ => SPAN,
        }
    }
}
