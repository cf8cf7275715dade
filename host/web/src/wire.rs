//! The player's end of the protocol. The page carries its texts over the socket.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::task::Poll;

use storm_protocol::wire::{CommandQueue, Mirror, ToClient, ToServer, Welcome, encode};
use storm_protocol::{Command, Update};
use storm_scene::Transport;

#[derive(Default)]
pub(crate) struct Wire {
    pub(crate) mirror: Mirror,
    pub(crate) is_connected: bool,
    pub(crate) outgoing: Vec<String>,
    pub(crate) updates: VecDeque<Update>,
    queue: CommandQueue,
    attempt: String,
}

/// The wire, as the player and the client both hold it.
#[derive(Clone, Default)]
pub(crate) struct SharedWire(pub(crate) Rc<RefCell<Wire>>);

impl Wire {
    /// Starts or resumes. Returns whether the attempt is the same as before.
    pub(crate) fn resume(&mut self, welcome: Welcome) -> bool {
        let is_same = welcome.attempt == self.attempt;
        self.attempt = welcome.attempt;
        self.is_connected = true;
        self.outgoing = self.queue.resume(welcome.acknowledged, is_same).map(str::to_owned).collect();
        self.mirror.resume(is_same).into_iter().for_each(|command| self.send(command));
        if !is_same {
            self.mirror = Mirror::default();
            self.updates.clear();
        }
        is_same
    }

    pub(crate) fn receive(&mut self, message: ToClient) -> Result<(), serde_json::Error> {
        if let ToClient::Ack { number } = message {
            self.queue.acknowledge(number);
        }
        self.updates.extend(self.mirror.apply(message)?);
        Ok(())
    }

    /// With no connection an action is dropped, since it would surprise the trainee if it ran later.
    fn send(&mut self, command: Command) {
        if !command.changes_run() {
            let is_sent = self.mirror.remember(&command) && self.is_connected;
            self.outgoing.extend(is_sent.then(|| encode(&ToServer::Command { number: None, command })));
        } else if self.is_connected {
            match self.queue.push(|number| ToServer::Command { number: Some(number), command }) {
                Ok((_, text)) => self.outgoing.push(text),
                Err(refusal) => web_sys::console::warn_1(&refusal.message.into()),
            }
        }
    }
}

impl Transport for SharedWire {
    fn send(&self, command: Command) {
        self.0.borrow_mut().send(command);
    }

    fn poll(&mut self) -> Poll<Option<Update>> {
        self.0.borrow_mut().updates.pop_front().map_or(Poll::Pending, |update| Poll::Ready(Some(update)))
    }
}
