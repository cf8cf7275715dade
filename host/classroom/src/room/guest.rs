//! A trainee's connection, as their room sees it. The room never waits for it.

use std::collections::VecDeque;

use storm_protocol::Frame;
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot};

use crate::wire::{Picture, Refusal, ToClient, ToServer, encode};

/// Whoever is further behind than this is disconnected, and can come back.
pub(crate) const OUTBOX_BATCHES: usize = 512;
/// Whoever is further behind than this gets no frame until they have caught up.
const BATCHES_BEHIND: usize = 8;

pub(crate) struct Guest {
    pub(super) connection: u64,
    pub(super) token: String,
    pub(super) has_window: bool,
    outbox: mpsc::Sender<Vec<String>>,
    /// The last word, which needs no room in the outbox.
    parting: oneshot::Sender<ToClient>,
    pub(super) inbox: VecDeque<(ToServer, OwnedSemaphorePermit)>,
    pub(super) is_welcome: bool,
    pub(super) is_leaving: bool,
    pub(super) acknowledged: u64,
    pub(super) picture: Option<Picture>,
    batch: Vec<String>,
}

impl Guest {
    pub(crate) fn new(
        connection: u64,
        token: String,
        has_window: bool,
        outbox: mpsc::Sender<Vec<String>>,
        parting: oneshot::Sender<ToClient>,
    ) -> Self {
        Self {
            connection,
            token,
            has_window,
            outbox,
            parting,
            inbox: VecDeque::new(),
            is_welcome: false,
            is_leaving: false,
            acknowledged: 0,
            picture: None,
            batch: Vec::new(),
        }
    }

    pub(super) fn keeps_up(&self) -> bool {
        self.outbox.max_capacity() - self.outbox.capacity() < BATCHES_BEHIND
    }

    pub(super) fn add(&mut self, message: &ToClient) {
        self.batch.push(encode(message));
    }

    pub(super) fn add_frame(&mut self, frame: Frame) {
        if let Some(changes) = self.picture.as_mut().and_then(|picture| picture.changes_to(frame)) {
            self.add(&ToClient::Frame(changes));
        }
    }

    /// Gives whether there was room for it.
    pub(super) fn send(&mut self) -> bool {
        self.batch.is_empty() || self.outbox.try_send(std::mem::take(&mut self.batch)).is_ok()
    }

    pub(super) fn part(self, message: ToClient) {
        _ = self.parting.send(message);
    }

    pub(super) fn dismiss(self, refusal: Refusal) {
        self.part(ToClient::Refused(refusal));
    }
}
