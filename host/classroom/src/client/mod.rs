//! The trainee's client. It sends a script's lines or a viewer's commands, and receives their results.

mod connection;
mod script;
mod window;

pub use connection::{Connection, Event, JoinError};
pub use script::ScriptClient;
pub use window::relay;

pub use storm_protocol::wire::{Goodbye, Hello, Refusal, RefusalCode, Welcome};
