//! Shows the round's result to those who watch.

use super::RoomWorker;
use crate::room::Snapshot;

impl RoomWorker<'_> {
    pub(super) fn publish_snapshots(&mut self) {
        for (seat, place) in self.room.record.places.iter().enumerate() {
            let spectator = &mut self.seats[seat].spectator;
            let Some(feed) = self.room.watched_feed(seat) else {
                *spectator = None;
                continue;
            };
            if spectator.is_none() {
                *spectator = self.session.spectator(&place.role, &self.records.settings.language).ok();
            }
            if let Some((spectator, (_, attempt))) = spectator.as_ref().zip(self.session.attempt()) {
                feed.publish(Snapshot::of(&self.session, spectator, &attempt.log, feed.latest().as_deref()));
            }
        }
    }
}
