//! Starts an attempt, or resumes it from its recording.

use storm_pack::Diagnostic;
use storm_sandbox::Sandbox;
use storm_session::{Divergence, Member, Options, ReplayError, Session};

use super::{RoomSeat, RoomWorker};
use crate::library::mode_named;
use crate::records::Records;
use crate::refusal::{Refusal, RefusalCode};
use crate::register::{AttemptRecord, Place};
use crate::room::Room;
use crate::room::pace::{Pacer, now};

fn unavailable(cause: impl std::fmt::Display) -> Refusal {
    Refusal::localizable(RefusalCode::Unavailable, "refused-cannot-run", &[("cause", &cause.to_string())])
}

fn first_error(diagnostics: &[Diagnostic]) -> Refusal {
    unavailable(diagnostics.first().map(Diagnostic::brief).unwrap_or_default())
}

fn open_session(record: &AttemptRecord, records: &Records) -> Result<Session<'static>, Refusal> {
    // The session starts in the class's language. Each member's language is set when they connect.
    let register = records.register();
    let member = |place: &Place| Member {
        id: place.trainee.clone(),
        name: register.trainee(&place.trainee).map(|trainee| trainee.name.clone()).unwrap_or_default(),
        role: place.role.clone(),
    };
    let members: Vec<Member> = record.places.iter().map(member).collect();
    let recording = records.store.read_recording(record)?;
    let file =
        Box::new(records.store.open_recording(&record.id, recording.is_none()).map_err(Refusal::storage)?);
    if let Some(recording) = recording {
        let resumed = Session::resume_team(
            &recording,
            |content| records.library.recorded(content, &recording),
            Options::new(Sandbox::new),
            &members,
            file,
        );
        return resumed.map_err(|error| match error {
            ReplayError::Damaged(diagnostics) => first_error(&diagnostics),
            ReplayError::Diverged(Divergence { tick, .. }) => unavailable(format!(
                "at tick {tick} it differs from its recording, which Storm {} made",
                recording.header.storm
            )),
        });
    }
    let title = records.library.find(&record.scenario).map_err(|problem| first_error(&[problem.into()]))?;
    let names: Vec<&str> = members.iter().map(|member| member.name.as_str()).collect();
    let options = Options {
        seed: record.seed,
        mode: mode_named(&record.mode)?,
        language: Some(records.settings.language.clone()),
        trainee: Some(names.join(", ")),
        ..Options::new(Sandbox::new)
    };
    Session::start_team(&title.scenario, options, &members, file)
        .map_err(|diagnostics| first_error(&diagnostics))
}

impl<'a> RoomWorker<'a> {
    pub(in crate::room) fn open(room: &'a Room, records: &'a Records) -> Result<Self, Refusal> {
        let session = open_session(&room.record, records)?;
        let mut worker = Self {
            room,
            records,
            seats: room.record.places.iter().map(|_| RoomSeat::default()).collect(),
            pacer: Pacer::new(),
            is_paused: false,
            is_over: false,
            needs_commit: true,
            committed: (session.world().tick(), now()),
            committed_bytes: session.recorded_bytes(),
            needs_summary: true,
            reported: None,
            replies: Vec::new(),
            menus_refreshed: now(),
            session,
        };
        worker.sync_with_register();
        Ok(worker)
    }
}
