//! What a viewer's log says, and how much of that the viewer has.

use storm_language::Voice;
use storm_protocol::{Entry, Tone, Update};

use crate::Report;
use crate::narration::narrate;

pub(crate) struct Log {
    /// In order of tick.
    entries: Vec<Entry>,
    /// The first entry that the viewer does not have as it now is.
    unsent: Option<usize>,
}

impl Log {
    pub(crate) fn of(mut entries: Vec<Entry>) -> Self {
        entries.sort_by_key(|entry| entry.tick);
        Self { entries, unsent: Some(0) }
    }

    pub(crate) fn hear<'r>(
        &mut self,
        reports: impl IntoIterator<Item = &'r (u64, Report)>,
        voice: &Voice,
        is_scripted: bool,
    ) {
        let mut was_refused: bool = false;
        for (tick, report) in reports {
            let entry: Option<(Tone, String)> = match report {
                // A line that was just typed needs no repeating, nor a refusal that was just explained.
                Report::Done { outcome: Err(message), .. } if !is_scripted => {
                    (!was_refused).then(|| (Tone::Trouble, message.clone()))
                }
                _ => narrate(report, voice),
            };
            was_refused |= matches!(report, Report::Refused { is_expected: false, .. });
            if let Some((tone, text)) = entry {
                self.add(*tick, tone, text.trim_start().to_owned());
            }
        }
    }

    pub(crate) fn add(&mut self, tick: u64, tone: Tone, text: String) {
        let position: usize = self.entries.partition_point(|earlier| earlier.tick <= tick);
        self.entries.insert(position, Entry { tick, tone, text });
        self.mark(position);
    }

    pub(crate) fn drop_from(&mut self, tick: u64) {
        self.entries.truncate(self.entries.partition_point(|entry| entry.tick < tick));
        self.mark(self.entries.len());
    }

    /// With more than so many entries, it forgets the older half.
    pub(crate) fn limit(&mut self, count: usize) {
        if self.entries.len() > count {
            self.entries.drain(..self.entries.len() - count / 2);
            self.mark(0);
        }
    }

    /// The viewer has to be sent all from this position on.
    pub(crate) fn mark(&mut self, position: usize) {
        self.unsent = Some(self.unsent.unwrap_or(position).min(position));
    }

    pub(crate) fn news(&mut self) -> Option<Update> {
        self.unsent.take().map(|kept| Update::Log { kept, entries: self.entries[kept..].to_vec() })
    }
}
