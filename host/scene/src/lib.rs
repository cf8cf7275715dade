//! Turns frames into a list of shapes, and chooses cameras. It needs no graphics, threads, clock or disk.
//!
//! Internal to Storm. A [`Scene`] is updated with frames, and gives a [`Drawing`] for a [`Lens`]. `figure`
//! poses people, `angle` has the cameras that users name, and `cinematography` chooses cameras and cuts.

mod angle;
mod animation;
mod block;
mod cinematography;
mod drawing;
mod figure;
mod lens;
mod scene;

pub use angle::{Angle, AngleError, EYES_FOV, close_up, from_eyes, over_shoulder};
pub use cinematography::{FilmEditor, FilmFrame, LiveCamera};
pub use drawing::{Deformed, Drawing, Pen, Shape, SurfaceId};
pub use lens::{Lens, Ray};
pub use scene::{Scene, View};
