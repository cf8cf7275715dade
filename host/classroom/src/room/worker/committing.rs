//! Writes a room's round to the disk, and tells the trainer of it.

use std::time::Duration;

use tokio::task::block_in_place;

use super::RoomWorker;
use crate::refusal::Refusal;
use crate::room::pace::now;
use crate::store::Checkpoint;
use crate::summary::Summary;

/// Ticks with no commands are marked in the recording this often, unless the room rests, so that they outlast the server.
const MARK_INTERVAL: Duration = Duration::from_secs(1);
/// Ticks that change nothing in the result are synced this often, so that they also outlast a power cut.
const SYNC_INTERVAL: Duration = Duration::from_secs(30);

impl RoomWorker<'_> {
    pub(super) fn commit(&mut self) -> Result<(), Refusal> {
        let tick = self.session.world().tick();
        let mut must_sync = std::mem::take(&mut self.needs_commit) || self.session.has_receipts();
        if !must_sync && tick != self.marked.0 && self.marked.1.elapsed() >= MARK_INTERVAL {
            self.session.mark().map_err(Refusal::storage)?;
            self.marked = (tick, now());
            let summary = self.summary();
            must_sync = self.committed.1.elapsed() >= SYNC_INTERVAL
                || summary.as_ref().map(Summary::progress_key) != self.reported;
            summary.filter(|_| !must_sync).into_iter().for_each(|summary| self.room.publish(summary));
        }
        if must_sync {
            block_in_place(|| self.session.commit()).map_err(Refusal::storage)?;
            self.note_commit();
            self.needs_summary = true;
        }
        if std::mem::take(&mut self.needs_summary) {
            block_in_place(|| self.publish_summary());
        }
        Ok(())
    }

    fn note_commit(&mut self) {
        self.committed_bytes = self.session.recorded_bytes();
        self.committed = (self.session.world().tick(), now());
        self.marked = self.committed;
    }

    fn summary(&self) -> Option<Summary> {
        let (header, attempt) = self.session.attempt()?;
        Some(Summary {
            present: self.seats.iter().map(|seat| seat.guest.is_some()).collect(),
            dead_ends: (0..self.seats.len()).map(|seat| self.session.is_at_dead_end(seat)).collect(),
            ..Summary::of(header, attempt)
        })
    }

    pub(super) fn publish_summary(&mut self) {
        let (Some(summary), Some((header, attempt))) = (self.summary(), self.session.attempt()) else {
            return;
        };
        let content = self.session.world().content();
        self.room.publish_faults(self.records, content, header.seed, &self.session.injected_effects());
        self.records
            .store
            .write_checkpoint_or_warn(&self.room.record.id, &Checkpoint::of(self.committed_bytes, &summary));
        let state = summary.progress_key();
        if self.reported.replace(state) != Some(state) && self.session.world().tick() == self.committed.0 {
            self.records.report(&self.room.record, header, attempt, &|_| false);
        } else if self.session.world().tick() != self.committed.0 {
            self.reported = None;
        }
        self.room.publish(summary);
    }

    /// Closes the recording until the attempt resumes. `has_gone` says which seats have left the attempt.
    pub(super) fn close(&mut self, has_gone: &dyn Fn(usize) -> bool) -> Result<(), Refusal> {
        self.session.commit().and_then(|()| self.session.end_recording(true)).map_err(Refusal::storage)?;
        self.note_commit();
        if let Some((header, attempt)) = self.session.attempt() {
            self.records.report(&self.room.record, header, attempt, has_gone);
        }
        Ok(())
    }
}
