//! What a room shows to those who watch a seat. The room replaces one snapshot, however many watch, and never waits
//! for them.

use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::time::Duration;

use storm_protocol::{Entry, Frame, Stage};
use storm_recording::RecordedEvent;
use storm_session::{Session, Spectator};

use super::{Room, RoomMessage};
use crate::lock;

/// A longer log loses its oldest entries, this many at a time.
const LOG_ENTRIES_KEPT: usize = 500;

pub(crate) struct Snapshot {
    pub(crate) stage: Arc<Stage>,
    pub(crate) frame: Frame,
    pub(crate) log: Arc<[Entry]>,
    /// How many events the log was made from.
    events: usize,
}

#[derive(Default)]
pub(crate) struct Feed {
    latest: Mutex<Option<Arc<Snapshot>>>,
    published: Condvar,
}

impl Snapshot {
    /// The log is the recording's, so it has the mistakes that an assessed trainee is not told of.
    pub(crate) fn of(
        session: &Session<'_>,
        spectator: &Spectator,
        events: &[RecordedEvent],
        earlier: Option<&Self>,
    ) -> Self {
        let frame = session.spectate(spectator);
        // Events are only added, except by a rewind, which changes the take.
        let log = match earlier
            .filter(|earlier| earlier.events == events.len() && earlier.frame.take == frame.take)
        {
            Some(earlier) => earlier.log.clone(),
            None => {
                let dropped = (events.len() / LOG_ENTRIES_KEPT).saturating_sub(1) * LOG_ENTRIES_KEPT;
                events[dropped..].iter().filter_map(RecordedEvent::log_entry).collect()
            }
        };
        Self { stage: spectator.stage.clone(), frame, log, events: events.len() }
    }
}

impl Feed {
    pub(crate) fn is_empty(&self) -> bool {
        self.latest().is_none()
    }

    pub(super) fn latest(&self) -> Option<Arc<Snapshot>> {
        lock(&self.latest).clone()
    }

    pub(super) fn publish(&self, snapshot: Snapshot) {
        *lock(&self.latest) = Some(snapshot.into());
        self.published.notify_all();
    }

    /// Does nothing if the room has woken meanwhile, and published a later snapshot.
    pub(crate) fn publish_first(&self, snapshot: Snapshot) {
        lock(&self.latest).get_or_insert(snapshot.into());
    }

    /// Waits for another snapshot than `shown`. After `patience` it returns the latest, even if that is the same.
    pub(crate) fn next(&self, shown: Option<&Arc<Snapshot>>, patience: Duration) -> Option<Arc<Snapshot>> {
        let is_shown =
            |latest: &mut Option<Arc<Snapshot>>| latest.as_ref().map(Arc::as_ptr) == shown.map(Arc::as_ptr);
        let waited = self.published.wait_timeout_while(lock(&self.latest), patience, is_shown);
        waited.unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}

impl Room {
    /// The room fills the feed while it is awake and somebody holds the feed.
    pub(crate) fn feed(&self, seat: usize) -> Arc<Feed> {
        let feed = {
            let mut feeds = lock(&self.feeds);
            let feed = feeds.get(&seat).and_then(Weak::upgrade).unwrap_or_default();
            feeds.insert(seat, Arc::downgrade(&feed));
            feed
        };
        self.post_if_awake(RoomMessage::Watched);
        feed
    }

    pub(super) fn watched_feed(&self, seat: usize) -> Option<Arc<Feed>> {
        lock(&self.feeds).get(&seat)?.upgrade()
    }
}
