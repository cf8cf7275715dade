//! Where the scene is seen from.

mod angle;
mod lens;

pub use angle::{Angle, AngleError};
pub(crate) use angle::{EYES_FOV, close_up, from_eyes, over_shoulder};
pub(crate) use lens::{Lens, Ray};
