//! A trainee's connection, as their room sees it. The room never waits for it.

use std::collections::VecDeque;
use std::time::Instant;

use storm_protocol::wire::{FrameBaseline, ToClient, ToServer, encode};
use storm_session::Follower;
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot};

use crate::refusal::Refusal;

/// A client that is more than this many batches behind is disconnected, and can reconnect.
pub(crate) const OUTBOX_BATCHES: usize = 512;
/// A client that is this many batches behind gets no frames until it catches up.
const BATCHES_BEHIND: usize = 8;

pub(crate) struct Guest {
    pub(super) connection: u64,
    pub(super) token: String,
    pub(super) has_window: bool,
    pub(crate) caches_files: bool,
    pub(crate) takes_compact_frames: bool,
    outbox: mpsc::Sender<Vec<String>>,
    /// Carries the final message, which must get through even if the outbox is full.
    final_message: oneshot::Sender<ToClient>,
    pub(super) inbox: VecDeque<(ToServer, OwnedSemaphorePermit)>,
    pub(super) is_welcomed: bool,
    pub(super) is_leaving: bool,
    pub(super) acknowledged: u64,
    pub(super) picture: Option<(FrameBaseline, Follower)>,
    /// When the panels were last filled in, and how many reports the run had made by then.
    pub(super) panels_filled: Option<(Instant, u64)>,
    /// The window has been told that frames will be rare.
    pub(super) is_still: bool,
    batch: Vec<String>,
}

impl Guest {
    pub(crate) fn new(
        connection: u64,
        token: String,
        has_window: bool,
        outbox: mpsc::Sender<Vec<String>>,
        final_message: oneshot::Sender<ToClient>,
    ) -> Self {
        Self {
            connection,
            token,
            has_window,
            caches_files: false,
            takes_compact_frames: false,
            outbox,
            final_message,
            inbox: VecDeque::new(),
            is_welcomed: false,
            is_leaving: false,
            acknowledged: 0,
            picture: None,
            panels_filled: None,
            is_still: false,
            batch: Vec::new(),
        }
    }

    pub(super) fn keeps_up(&self) -> bool {
        self.outbox.max_capacity() - self.outbox.capacity() < BATCHES_BEHIND
    }

    pub(super) fn add(&mut self, message: &ToClient) {
        self.batch.push(encode(message));
    }

    /// Sends the batch. Returns false if the outbox is full.
    pub(super) fn send(&mut self) -> bool {
        self.batch.is_empty() || self.outbox.try_send(std::mem::take(&mut self.batch)).is_ok()
    }

    pub(super) fn close_with(self, message: ToClient) {
        _ = self.final_message.send(message);
    }

    pub(super) fn dismiss(self, refusal: Refusal) {
        self.close_with(ToClient::Refused(refusal.into()));
    }
}
