//! A trainee's end: a script's lines or a viewer's commands go up, and what comes of them comes down.

mod connection;
mod script;
mod window;

pub use connection::{Connection, Event, JoinError};
pub use script::Scripted;
pub use window::relay;

pub use crate::wire::{Farewell, Hello, Refusal, Welcome};
