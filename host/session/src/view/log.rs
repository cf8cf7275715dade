//! A viewer's log, and how much of it has been sent to the viewer.

use storm_language::Localizer;
use storm_protocol::{Entry, Tone, Update};

use crate::report::{Report, narrate};

#[derive(Default)]
pub(crate) struct Log {
    /// In order of tick.
    entries: Vec<Entry>,
    /// The position of the first entry that the viewer lacks, or has an outdated copy of.
    unsent: Option<usize>,
}

impl Log {
    pub(crate) fn of(mut entries: Vec<Entry>) -> Self {
        entries.sort_by_key(|entry| entry.tick);
        Self { entries, unsent: Some(0) }
    }

    pub(crate) fn add_reports(
        &mut self,
        reports: &[(u64, Report)],
        localizer: &Localizer,
        is_scripted: bool,
    ) {
        let mut was_refused = false;
        for (tick, report) in reports {
            let entry = match report {
                // Do not repeat a line that was just typed, or a refusal that was just explained.
                Report::Done { outcome: Err(message), .. } if !is_scripted => {
                    (!was_refused).then(|| (Tone::Trouble, message.clone()))
                }
                _ => narrate(report, localizer),
            };
            was_refused |= matches!(report, Report::Refused { is_expected: false, .. });
            if let Some((tone, text)) = entry {
                self.add(*tick, tone, text.trim_start().to_owned());
            }
        }
    }

    pub(crate) fn add(&mut self, tick: u64, tone: Tone, text: String) {
        let position = self.entries.partition_point(|earlier| earlier.tick <= tick);
        self.entries.insert(position, Entry { tick, tone, text });
        self.mark_unsent(position);
    }

    pub(crate) fn drop_from(&mut self, tick: u64) {
        self.entries.truncate(self.entries.partition_point(|entry| entry.tick < tick));
        self.mark_unsent(self.entries.len());
    }

    /// If there are more than `count` entries, keeps only the newest `count / 2`.
    pub(crate) fn limit(&mut self, count: usize) {
        if self.entries.len() > count {
            self.entries.drain(..self.entries.len() - count / 2);
            self.mark_unsent(0);
        }
    }

    /// Marks all entries from this position on as unsent.
    pub(crate) fn mark_unsent(&mut self, position: usize) {
        self.unsent = Some(self.unsent.unwrap_or(position).min(position));
    }

    pub(crate) fn take_update(&mut self) -> Option<Update> {
        self.unsent.take().map(|kept| Update::Log { kept, entries: self.entries[kept..].to_vec() })
    }
}
