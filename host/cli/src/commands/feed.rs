//! Lines that come from another thread, so that reloads apply while the run waits for the next.

use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::thread::{self, Thread};

use storm_runtime::Session;

pub(super) struct Feed<Item>(Receiver<Item>);

pub(super) struct Feeder<Item> {
    /// It goes before the last wake-up, which is how the end is told.
    sender: Option<SyncSender<Item>>,
    reader: Thread,
}

impl<Item: Send + 'static> Feed<Item> {
    pub(super) fn from(produce: impl FnOnce(&Feeder<Item>) + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::sync_channel(64);
        let feeder: Feeder<Item> = Feeder { sender: Some(sender), reader: thread::current() };
        thread::spawn(move || produce(&feeder));
        Self(receiver)
    }

    /// None once the other thread is done. `meanwhile` runs after each chance of a reload.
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
    /// Gives whether anyone is still reading.
    pub(super) fn send(&self, item: Item) -> bool {
        let is_read: bool = self.sender.as_ref().is_some_and(|sender| sender.send(item).is_ok());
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
