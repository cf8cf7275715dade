//! Turns frames into a list of shapes, and chooses cameras. It needs no graphics, threads, clock or disk.
//!
//! Internal to Storm. A [`Scene`] is updated with frames, and gives a [`Drawing`] for a [`Lens`]. `figure`
//! poses people, `angle` has the cameras that users name, and `cinematography` chooses cameras and cuts.
//! `work` makes close-ups and exploded views. A [`Player`] drives a scene from a live run, and holds what the user does in it.

mod angle;
mod animation;
mod block;
mod cinematography;
mod drawing;
mod figure;
mod handle;
mod label_layout;
mod lens;
mod motion;
mod player;
mod scene;
mod work;

pub use angle::{Angle, AngleError};
pub use cinematography::{FilmEditor, FilmFrame, Footage, LiveCamera, Reel};
pub use drawing::{Deformed, Drawing, Section, Shape, SurfaceId};
pub use label_layout::{LabelLayout, PlacedLabel, Rectangle};
pub use lens::Lens;
pub use player::{
    CameraMode, Cutaway, Hand, ListedThing, MenuGroups, Placement, Player, Pointed, Popup, ScreenCallout,
    Signpost, Transport, Watch, dial_step, dial_stop, place_menu,
};
pub use scene::{Scene, View};
pub use work::{Callout, CalloutKind, Sphere};
