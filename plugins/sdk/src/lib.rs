//! Write Storm plugins in Rust. `docs/plugins.md` is the guide.
//!
//! A capacity or a relation is a plain struct with a [`Behavior`]. The host keeps its fields between
//! calls, so the struct is all the state there is: anything kept elsewhere may vanish at any time.
//! Numbers are in SI units, and temperatures in degrees Celsius.

// The derive macros name this crate by its path, here as everywhere.
extern crate self as storm_sdk;

mod cells;
mod context;
mod declaration;
mod entry;
pub mod events;
mod gesture;
mod node;
mod operations;
mod role;
pub mod standard;
mod verb;

pub use cells::{Id, Vector};
pub use context::{Context, Hit, TICK};
pub use declaration::{Declaration, Placement};
pub use entry::Plain;
pub use gesture::Gesture;
pub use node::{Cue, Status, Tick, Turn};
pub use role::{Anything, Body, Role, View};
/// Makes a struct a capacity. Its `pub` fields form an interface of its own name.
///
/// On the struct: `name`, `handles(...)`, `sends(...)`. On a field: `implements`, or `unit`, `default`,
/// `min`, `max`, `choices(...)`, `hidden`, `detail`, `constant`, `since`, `formerly(...)`. On a [`View`]:
/// `watch`.
pub use storm_sdk_macros::Capacity;
/// Makes a struct a node of behavior trees, under the struct's own name. It must also implement [`Tick`].
///
/// On the struct: `name`, `sends(...)`, and `condition`, `decorator` or `control` unless it is an action.
/// On a field: `input`, `required`, `output` or `inout` makes it a port, with the options of any field.
/// Other fields are memory. A [`Role`] is a port that brings its object's fields, and a [`View`] sees the agent.
pub use storm_sdk_macros::Node;
/// Makes a struct a relation. It takes what [`Capacity`] does, a `phrase`, and [`Role`]s.
pub use storm_sdk_macros::Relation;
pub use storm_sdk_macros::{Interface, Message};
pub use verb::{Parameter, Verb};

pub mod prelude {
    pub use crate::{
        Anything, Behavior, Body, Capacity, Context, Cue, Declaration, Gesture, Handles, Id, Interface,
        Message, Node, Parameter, Placement, Plain, Relation, Role, Status, TICK, Tick, Turn, Vector, Verb,
        View,
    };
}

/// What a capacity or a relation does. Every method may be left out.
pub trait Behavior {
    /// Adds verbs, conditions, guards and wordings to what the struct itself declares.
    fn declare(_kind: &mut Declaration) {}

    /// Runs once, just before the first [`Behavior::step`].
    fn start(&mut self, _cx: &mut Context) {}

    /// Runs when the instance is created, when its timer rings, and when a watched field changes.
    /// It also runs once after a reload that has changed its code or its fields.
    fn step(&mut self, _cx: &mut Context) {}

    /// The last word on a request for a [`Verb::checked`]. An error is the code of a wording.
    fn check(&self, _cx: &Context) -> Result<(), &'static str> {
        Ok(())
    }
}

/// Receives a command or an event that the struct lists in `handles(...)`.
pub trait Handles<Received: Message> {
    fn handle(&mut self, message: Received, cx: &mut Context);
}

/// Public fields and commands. Derive it, with `#[storm(id = "pack:name@1", commands(...))]`.
///
/// A struct that only reads an interface may have just the fields that it needs.
pub trait Interface: __private::Record + Default {
    const ID: &'static str;
    const DOC: &'static str;
    #[doc(hidden)]
    fn commands() -> Vec<__private::Signature>;
}

/// Derive it with `#[storm(of = Interface)]` for a command, and with `starts = "relation"` or
/// `starts_child = "relation"` for a struct of that relation's roles and fields.
///
/// With `verb = "name"`, it is a node's request: its fields are the verb's targets and parameters.
///
/// With `earlier`, it is a migration: its fields are those of an earlier version of the kind that handles
/// it. It is delivered once, when a reload or a save has them all, and one of them has no place any more.
pub trait Message: __private::Record + 'static {
    const OWNER: &'static str;
    const NAME: &'static str;
    const DOC: &'static str;
    const OPTIONAL: bool;
}

#[doc(hidden)]
#[allow(clippy::all, clippy::allow_attributes_without_reason, reason = "generated code")]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "plugin",
        pub_export_macro: true,
        default_bindings_module: "::storm_sdk::bindings",
    });
}

/// For the macros only.
#[doc(hidden)]
pub mod __private {
    pub use crate::bindings::exports::storm::plugin::behavior::Guest;
    pub use crate::bindings::storm::plugin::columns::{Batch, Outcome};
    pub use crate::bindings::storm::plugin::declarations::{Access, Description, Field, Signature, Source};
    pub use crate::cells::{Readers, Record, Writers};
    pub use crate::declaration::{FieldOptions, field, protocol, signature};
    pub use crate::entry::{Entry, Kind, describe};
    pub use crate::node::Ports;
    pub use crate::role::Views;
}
