//! Reads the state of a sleeping room's attempt from the disk.

use super::Room;
use crate::lock;
use crate::records::Records;
use crate::store::Checkpoint;
use crate::summary::Summary;

impl Room {
    /// Publishes the summary from the recording, and queues the statements that an LRS has not been sent.
    pub(crate) fn restore(&self, records: &Records) {
        let id = &self.record.id;
        match records.store.read_recording(&self.record) {
            Ok(None) => {}
            Ok(Some(recording)) => {
                let attempt = recording.attempt();
                let summary = Summary::of(&recording.header, &attempt);
                let checkpoint = records.store.read_checkpoint(id);
                // A checkpoint can be lost, or lag behind its recording after a crash.
                if checkpoint.is_none_or(|checkpoint| checkpoint.bytes < recording.length) {
                    records.store.write_checkpoint_or_warn(id, &Checkpoint::of(recording.length, &summary));
                }
                if records.register().members_of(id).next().is_some() {
                    self.restore_faults(records, &recording);
                }
                self.publish(summary);
                records.report(&self.record, &recording.header, &attempt, &|_| recording.has_ended());
            }
            Err(refusal) => {
                let salvaged = || {
                    let recording = records.store.salvage_recording(id)?;
                    Some(Summary::of(&recording.header, &recording.attempt()))
                };
                let kept = records.store.read_checkpoint(id).and_then(Checkpoint::into_summary);
                self.publish(kept.or_else(salvaged).unwrap_or_default());
                self.publish_error(records, &refusal);
            }
        }
    }

    /// Reads a failed room's recording again if the file has changed, as when it is restored from a backup.
    pub(crate) fn recheck(&self, records: &Records) {
        if !self.is_awake() && self.summary().trouble.is_some() {
            let stamp = records.store.recording_stamp(&self.record.id);
            let has_changed = std::mem::replace(&mut *lock(&self.stamp_at_error), stamp) != stamp;
            if has_changed {
                self.restore(records);
            }
        }
    }
}
