//! The updates that a viewer receives, the commands that it sends, and the events of a run. All are
//! serialisable, and none uses the engine's types.
//!
//! Internal to Storm. A [`Stage`] comes first and says what never changes. Each [`Frame`] is one tick.

mod bytes;
pub mod event;
mod frame;
mod lesson;
mod look;
mod message;
mod outcome;
mod panel;
mod pose;
mod stage;
mod trees;
mod walkthrough;
pub mod wire;
mod work;
mod writing;

pub use frame::{Body, Clock, Frame, FrameChanges, GESTURES, Ramp, ShownGesture, StoryScene};
pub use lesson::{ChecklistItem, Lesson, LessonResult, Mark};
pub use look::{
    Color, Dial, Finish, Form, Hat, Joint, Look, ModelUse, Outfit, PALETTE, Piece, Primitive, Style, palette,
};
pub use message::{Command, Edit, Link, Spot, Update};
pub use outcome::{Outcome, Status};
pub use panel::{
    Entry, FieldName, Menu, MenuItem, Parameter, Reading, Relation, Resource, Section, Sheet, Tone,
};
pub use pose::Pose;
pub use stage::{Contact, ModelFiles, Scenery, Stage, Thing, ThingId, Viewpoint};
pub use trees::{Breakpoint, Tree, TreeNode, Trees, When};
pub use walkthrough::{DoneStep, Motion, Operation, OutlineStep, StepKind, Walkthrough, Warning};
pub use work::{Handling, Work};
pub use writing::{Glyph, Writing};

pub const TICKS_PER_SECOND: u32 = 30;

/// Formats a tick count as minutes, seconds and tenths.
pub fn clock(tick: u64) -> String {
    let tenths = tick / u64::from(TICKS_PER_SECOND / 10);
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}
