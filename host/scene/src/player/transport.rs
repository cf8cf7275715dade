//! How a viewer reaches a run.

use std::sync::mpsc::TryRecvError;
use std::task::Poll;

use storm_protocol::{Command, Link, Update};

/// A viewer's end of a connection. Neither method may block.
pub trait Transport {
    /// Sends a command. If the run has disconnected, the next `poll` reports that.
    fn send(&self, command: Command);

    /// Takes the next update, if one has arrived. `Ready(None)` means that the run has disconnected.
    fn poll(&mut self) -> Poll<Option<Update>>;
}

impl Transport for Link {
    fn send(&self, command: Command) {
        _ = self.commands.send(command);
    }

    fn poll(&mut self) -> Poll<Option<Update>> {
        match self.updates.try_recv() {
            Err(TryRecvError::Empty) => Poll::Pending,
            received => Poll::Ready(received.ok()),
        }
    }
}
