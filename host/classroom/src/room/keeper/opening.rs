//! Starts an attempt, or resumes it from its recording.

use std::fs::File;
use std::sync::Arc;

use storm_pack::Diagnostic;
use storm_runtime::{Divergence, Member, Options, Party, ReplayError};

use super::{Chair, Keeper};
use crate::class::Class;
use crate::library::{Title, mode_named};
use crate::register::{Place, Register, Sitting};
use crate::room::Room;
use crate::room::pace::{Pace, now};
use crate::wire::Refusal;

fn unavailable(cause: impl std::fmt::Display) -> Refusal {
    Refusal::said("unavailable", "refused-cannot-run", &[("cause", &cause.to_string())])
}

fn first(diagnostics: &[Diagnostic]) -> Refusal {
    unavailable(diagnostics.first().map(Diagnostic::brief).unwrap_or_default())
}

fn party(record: &Sitting, class: &Class) -> Result<Party, Refusal> {
    // The session starts in the class's language. Each member's language is set when they connect.
    let register: Arc<Register> = class.register();
    let member = |place: &Place| Member {
        id: place.trainee.clone(),
        name: register.trainee(&place.trainee).map(|trainee| trainee.name.clone()).unwrap_or_default(),
        role: place.role.clone(),
    };
    let members: Vec<Member> = record.places.iter().map(member).collect();
    let recording = class.store.read_recording(&record.id)?;
    let file: File =
        class.store.open_recording(&record.id, recording.is_none()).map_err(Refusal::storage)?;
    if let Some(recording) = recording {
        let resumed =
            Party::resume(&recording, |content| class.library.recorded(content, &recording), &members, file);
        return resumed.map_err(|error| match error {
            ReplayError::Damaged(diagnostics) => first(&diagnostics),
            ReplayError::Diverged(Divergence { tick, .. }) => unavailable(format!(
                "at tick {tick} it differs from its recording, which Storm {} made",
                recording.header.storm
            )),
        });
    }
    let title: &Title = class.library.find(&record.scenario).map_err(|problem| first(&[problem.into()]))?;
    let names: Vec<&str> = members.iter().map(|member| member.name.as_str()).collect();
    let options: Options = Options {
        seed: record.seed,
        mode: mode_named(&record.mode)?,
        language: Some(class.settings.language.clone()),
        trainee: Some(names.join(", ")),
        ..Options::default()
    };
    Party::start(&title.scenario, options, &members, file).map_err(|diagnostics| first(&diagnostics))
}

impl<'a> Keeper<'a> {
    pub(in crate::room) fn open(room: &'a Room, class: &'a Class) -> Result<Self, Refusal> {
        let session: Party = party(&room.sitting, class)?;
        let mut worker: Self = Self {
            room,
            class,
            chairs: room.sitting.places.iter().map(|_| Chair::default()).collect(),
            pace: Pace::new(),
            is_paused: false,
            is_over: false,
            needs_commit: true,
            committed: (session.world().tick(), now()),
            committed_bytes: session.recorded_bytes(),
            needs_summary: true,
            reported: None,
            replies: Vec::new(),
            tidied: now(),
            party: session,
        };
        worker.follow_register();
        Ok(worker)
    }
}
