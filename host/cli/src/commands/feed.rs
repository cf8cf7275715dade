//! Reads input lines on another thread, so that reloads apply while the run waits for the next line.

use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::thread::{self, Thread};

use storm_session::Session;

/// The receiving end, on the run's thread.
pub(super) struct Feed<Item>(Receiver<Item>);

/// The sending end, which wakes the run's thread after each item.
pub(super) struct Feeder<Item> {
    /// Dropped before the last wake-up, so that the reader then finds the channel closed.
    sender: Option<SyncSender<Item>>,
    reader: Thread,
}

impl<Item: Send + 'static> Feed<Item> {
    pub(super) fn from(produce: impl FnOnce(&Feeder<Item>) + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::sync_channel(64);
        let feeder = Feeder { sender: Some(sender), reader: thread::current() };
        thread::spawn(move || produce(&feeder));
        Self(receiver)
    }

    /// Waits for an item, applying reloads. Returns None once the other thread is done. `meanwhile` runs
    /// after each check for reloads.
    pub(super) fn next(
        &self,
        session: &mut Session<'_>,
        mut meanwhile: impl FnMut(&Session<'_>),
    ) -> Option<Item> {
        loop {
            session.take_reloads();
            meanwhile(session);
            match self.0.try_recv() {
                Ok(item) => return Some(item),
                Err(TryRecvError::Disconnected) => return None,
                Err(TryRecvError::Empty) => thread::park(),
            }
        }
    }
}

impl<Item> Feeder<Item> {
    /// Returns whether the receiver still exists.
    pub(super) fn send(&self, item: Item) -> bool {
        let is_read = self.sender.as_ref().is_some_and(|sender| sender.send(item).is_ok());
        self.reader.unpark();
        is_read
    }
}

impl<Item> Drop for Feeder<Item> {
    fn drop(&mut self) {
        self.sender = None;
        self.reader.unpark();
    }
}
