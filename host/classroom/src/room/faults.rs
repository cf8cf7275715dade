//! The hidden faults of an attempt, for the trainer.

use serde::Serialize;
use storm_recording::{Entry, Recording};
use storm_world::{Content, Fault};

use super::Room;
use crate::lock;
use crate::records::Records;

#[derive(Clone, Serialize)]
pub(crate) struct HiddenFault {
    name: String,
    label: String,
    /// True if the trainer injected the fault, and false if the seed drew it.
    injected: bool,
}

impl Room {
    pub(crate) fn faults(&self) -> Vec<HiddenFault> {
        lock(&self.faults).clone()
    }

    /// Publishes the drawn and injected faults. A run knows an injection only by the text of its effects, so
    /// `injections` has those texts.
    pub(super) fn publish_faults(
        &self,
        records: &Records,
        content: &Content,
        seed: u64,
        injections: &[Vec<String>],
    ) {
        let localizer =
            records.library.find(&self.record.scenario).map_or(records.localizer(), |title| &title.localizer);
        let describe = |fault: &Fault, injected: bool| HiddenFault {
            name: fault.name.clone(),
            label: localizer.fault(fault),
            injected,
        };
        let is_injected = |fault: &&Fault| {
            injections.iter().any(|effects| fault.effects.iter().map(|effect| effect.text()).eq(effects))
        };
        let drawn = content.drawn_fault(seed).map(|fault| describe(fault, false));
        let injected = content.faults.iter().filter(is_injected).map(|fault| describe(fault, true));
        *lock(&self.faults) = drawn.into_iter().chain(injected).collect();
    }

    /// Publishes the faults from a recording. They come from the files that the attempt began with, even if
    /// the pack has changed.
    pub(super) fn restore_faults(&self, records: &Records, recording: &Recording) {
        let mut injections = Vec::new();
        for entry in &recording.entries {
            match entry {
                Entry::Input(input) if !input.effects.is_empty() => injections.push(input),
                Entry::Back { tick } => injections.retain(|input| input.tick <= *tick),
                _ => {}
            }
        }
        let injections: Vec<_> = injections.into_iter().map(|input| input.effects.clone()).collect();
        if (self.record.seed.is_some() || !injections.is_empty())
            && let Some(Entry::Start(content)) = recording.entries.first()
            && let Ok(scenario) = records.library.recorded(content, recording)
        {
            self.publish_faults(records, &scenario.content, recording.header.seed, &injections);
        }
    }
}
