//! Objects, capacities, relations, the engine, space and expressions.
//!
//! Internal to Storm. This crate does no I/O, and reaches plugins only through the `Plugins` trait.

pub mod catalog;
mod content;
pub mod declarations;
mod engine;
mod expr;
mod gesture;
pub mod limits;
pub mod means;
mod phrase;
pub mod plugin;
mod problem;
mod rows;
mod space;
mod state;
mod streamed;
mod suggest;
mod threads;
mod units;
mod unshared;
mod value;
mod world;

pub use catalog::Catalog;
pub use content::{Archetype, Content, Fault, Joint, ObjectSpec, Support};
pub use engine::{
    Choice, CompletedRequest, Cue, Engine, Event, InitialState, Migration, MigrationError, NodeAnswers,
    NodeColumn, NodeRows, Offer, PluginFailure, Refusal, Reply, Request, Setting, SetupError,
    SetupErrorSource,
};
pub use expr::{
    Audience, Closure, EvalError, Expression, Fact, Form, ImposedEffect, Inputs, Memo, Piece, Scope, Syntax,
    Template, TimeDependence, constant, flag_in, list_items, quoted,
};
pub use gesture::{CurrentGesture, Gesture};
pub use phrase::{Argument, Datum, Phrase, PhraseNamespace, english_list};
pub use plugin::Plugins;
pub use problem::{Code, Problem, find_named};
pub use rows::RowOutput;
pub use space::Pose;
pub use state::{RestoreError, Snapshot, is_default};
pub use streamed::Streamed;
pub use suggest::{Suggestion, suggestion};
pub use units::{Dimension, Unit, UnitError, format_number};
pub use unshared::Unshared;
pub use value::{ObjectId, Scalar, Value, ValueType};
pub use world::World;

pub const TICKS_PER_SECOND: u32 = 30;

/// The number of ticks in a duration, rounded up.
pub fn ticks_in(seconds: f64) -> u64 {
    (seconds * f64::from(TICKS_PER_SECOND) - 1e-9).ceil().max(0.0) as u64
}

pub fn seconds_in(ticks: u64) -> f64 {
    ticks as f64 / f64::from(TICKS_PER_SECOND)
}
