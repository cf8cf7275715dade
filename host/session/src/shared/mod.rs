//! One run that several people share, each with an actor and a language of their own.
//!
//! A script line runs for one tick at most. It then waits while the session's owner advances time. A script
//! that is alone in a shared session therefore makes the same ticks as in an ordinary session.

mod interventions;
mod lines;
mod seat;
mod window;

use std::fs::File;
use std::sync::Arc;

pub use seat::{Member, MemberMessage};
use storm_language::Localizer;
use storm_pack::{Diagnostic, Scenario};
use storm_protocol::event::{Event, TimedEvent};
use storm_protocol::{Frame, Stage, ThingId, Tone};
use storm_recording::{Attempt, Content, Entry, Header, Receipt, Recording};
use storm_sim::Input;
use storm_world::TICKS_PER_SECOND;

use crate::presenter::thing_id;
use crate::recorder::Recorder;
use crate::run::Turn;
use crate::view::Playback;
use crate::{Answer, ContentVersion, Options, ReplayError, Report, Session};
use seat::Seat;

/// The range is narrow because all members share the server's processor time.
const SPEEDS: (f32, f32) = (0.1, 4.0);
const TICKS_AT_MOST: u64 = 8 * 3600 * TICKS_PER_SECOND as u64;
const RECORDED_BYTES_AT_MOST: u64 = 256 << 20;

/// A session that several members share. Each member is identified by an index, which is called a seat.
pub struct SharedSession {
    session: Session<'static>,
    seats: Vec<Seat>,
    /// Changes whenever the run is rewound.
    take: u32,
    /// Only a member who is alone can change the speed, or pause.
    playback: Playback,
}

fn seats(members: &[Member], version: &ContentVersion) -> Result<Vec<Seat>, Vec<Diagnostic>> {
    members.iter().map(|member| Seat::new(member, version)).collect()
}

impl SharedSession {
    /// Starts a session that records to the file. The opening reports are held until the first line, tick or
    /// window, so that the members' languages can be set first.
    pub fn start(
        scenario: &Arc<Scenario>,
        options: Options,
        members: &[Member],
        file: File,
    ) -> Result<Self, Vec<Diagnostic>> {
        let players: Vec<String> = members.iter().map(|member| member.role.clone()).collect();
        let options = Options { players, tracks_attempt: true, ..options };
        let version = ContentVersion::new(scenario, &options)?;
        let seats = seats(members, &version)?;
        let session = Session::open(version, options, Some(Box::new(file)), None)?;
        Ok(Self::of(session, members, seats))
    }

    /// Resumes from the end of a recording, and appends to its file. `scenarios` loads a scenario from
    /// recorded content.
    pub fn resume(
        recording: &Recording,
        mut scenarios: impl FnMut(&Content) -> Result<Arc<Scenario>, ReplayError>,
        options: Options,
        members: &[Member],
        file: File,
    ) -> Result<Self, ReplayError> {
        let options = Options { tracks_attempt: true, ..options.with_header(&recording.header) };
        let mut session = Session::replay(recording, &mut scenarios, options, Some(Box::new(|_, _| {})))?;
        let recorder =
            Recorder::resume(Box::new(file), recording, &session.run.options, session.world().tick());
        session.run.recorder = Some(recorder.map_err(|error| ("cannot go on with the recording", error))?);
        let scenario = session.version().scenario.clone();
        session.run.listener = None;
        let mut seats = seats(members, session.version()).map_err(ReplayError::Damaged)?;
        for seat in &mut seats {
            let last = recording.entries.iter().rev().find_map(|entry| match entry {
                Entry::Receipt(receipt) if receipt.trainee == seat.receipt.trainee => Some(receipt),
                _ => None,
            });
            last.into_iter().for_each(|receipt| seat.restore(receipt, &scenario));
        }
        Ok(Self::of(session, members, seats))
    }

    fn of(mut session: Session<'static>, members: &[Member], seats: Vec<Seat>) -> Self {
        let recorded = |(member, seat): (&Member, &Seat)| storm_recording::Member {
            id: member.id.clone(),
            name: member.name.clone(),
            role: session.version().localized_role(seat.actor),
            actor: session.world().name(seat.actor),
        };
        let team: Vec<_> = members.iter().zip(&seats).map(recorded).collect();
        session.run.split_ledger(&team);
        session.run.record(|recorder, simulation, history| recorder.team(team, simulation, history));
        Self { session, seats, take: 0, playback: Playback::new(SPEEDS) }
    }

    /// Calls `act` with the member's actor, language and score. Also returns the events of its last tick.
    fn as_member<Output>(
        &mut self,
        seat: usize,
        act: impl FnOnce(&mut Self) -> Output,
    ) -> (Output, Vec<storm_world::Event>) {
        let pending = self.seats.iter().filter_map(|member| member.pending.as_ref());
        self.session.run.turn = self.seats.get(seat).map(|member| Turn {
            actor: member.actor,
            localizer: member.localizer.clone(),
            has_partners: self.seats.len() > 1,
            awaited: pending.flat_map(|(_, waiting)| waiting.relations()).collect(),
            events: Vec::new(),
        });
        let output = act(self);
        (output, self.session.run.turn.take().map(|turn| turn.events).unwrap_or_default())
    }

    fn distribute_reports(&mut self, sender: Option<usize>) {
        let reports = self.session.drain_reports();
        for (position, seat) in self.seats.iter_mut().enumerate() {
            seat.receive_reports(&reports, position, sender == Some(position));
        }
    }

    pub fn session(&self) -> &Session<'static> {
        &self.session
    }

    pub fn attempt(&self) -> Option<(&Header, &Attempt)> {
        self.session.run.recorder.as_ref()?.attempt()
    }

    pub fn localizer(&self, seat: usize) -> &Localizer {
        &self.seats[seat].localizer
    }

    pub fn title(&self, seat: usize) -> String {
        self.session.version().title(self.localizer(seat))
    }

    pub fn set_language(&mut self, seat: usize, language: &str) -> Result<(), Vec<Diagnostic>> {
        let localizer = Seat::localizer(language, &self.session.version().scenario)?;
        (self.seats[seat].localizer, self.seats[seat].presenter) = (localizer, Default::default());
        Ok(())
    }

    /// Whether the session has reached its limit on ticks or on recorded bytes.
    pub fn is_at_limit(&self) -> bool {
        self.session.world().tick() >= TICKS_AT_MOST || self.recorded_bytes() >= RECORDED_BYTES_AT_MOST
    }

    pub fn recorded_bytes(&self) -> u64 {
        self.session.run.recorder.as_ref().map_or(0, Recorder::length)
    }

    /// The playback speed for viewers. None while a member has paused the run.
    pub fn speed(&self) -> Option<f32> {
        (!self.playback.is_paused).then_some(self.playback.speed)
    }

    /// Advances by one tick with no input from the members.
    pub fn tick(&mut self) {
        if self.is_at_limit() {
            return self.fail_waiting_lines("attempt-spent");
        }
        let (_, events) = self.as_member(0, |shared| shared.session.tick(&Input::default(), &[]));
        self.finish_waiting_lines(None, &events);
    }

    pub fn take_messages(&mut self, seat: usize) -> Vec<MemberMessage> {
        std::mem::take(&mut self.seats[seat].messages)
    }

    /// Whether a command has been received, or has ended, since the last commit.
    pub fn has_receipts(&self) -> bool {
        self.seats.iter().any(|seat| {
            seat.receipt.number != seat.recorded.number
                || seat.pending.is_some() != seat.recorded.pending.is_some()
        })
    }

    /// Returns once everything so far is on the disk. After an error the session is ahead of its recording,
    /// and must be dropped.
    pub fn commit(&mut self) -> Result<(), String> {
        let receipts: Vec<Receipt> = self.seats.iter_mut().filter_map(Seat::changed_receipt).collect();
        self.session
            .run
            .record(|recorder, simulation, history| recorder.commit(receipts, simulation, history));
        self.session.recording_error().map_or(Ok(()), Err)
    }

    /// Ends the recording. The session can still be resumed from it later.
    pub fn close(&mut self) -> Result<(), String> {
        self.commit()?;
        self.session.end_recording(true).map_or(Ok(()), Err)
    }

    /// The stage and the bodies, in the language of the recording.
    pub fn overview(&self) -> (Arc<Stage>, Frame) {
        let presenter = self.session.version().presenter();
        (presenter.stage.clone(), presenter.frame(self.session.world()))
    }

    pub fn actor(&self, seat: usize) -> Option<ThingId> {
        thing_id(self.session.world(), self.seats[seat].actor)
    }

    /// Whether the planner has found no plan, for the member or for the teammates.
    pub fn is_at_dead_end(&self, seat: usize) -> bool {
        self.seats[seat].is_blocked || self.session.tutor.teammates.is_stuck
    }

    /// Adds a remark to the recording without sending it to any member. A finished assessment takes no more
    /// remarks.
    pub fn record_remark(&mut self, id: &str, arguments: &[(&str, &str)]) {
        if self.is_sealed() {
            return;
        }
        let text = self.session.version().localizer.text(id, arguments);
        let report = Report::Done { line: 0, text: id.to_owned(), outcome: Ok(Answer::Remark(text)) };
        let tick = self.session.world().tick();
        self.session
            .run
            .record(|recorder, simulation, history| recorder.report(tick, &report, simulation, history));
    }

    /// Sends a text to one member, as the event that `event` makes of it.
    pub fn notify(&mut self, seat: usize, event: impl FnOnce(String) -> Event, text: String) {
        let tick = self.session.world().tick();
        let seat = &mut self.seats[seat];
        if !seat.has_window {
            let json = crate::json::to_value(TimedEvent {
                event: event(text.clone()),
                tick,
                time: None,
                actor: None,
            });
            seat.messages
                .push(MemberMessage::Event(json, format!("{:>7}  {text}", storm_protocol::clock(tick))));
        }
        seat.view.log.add(tick, Tone::Notice, text);
    }

    fn reset_after_jump(&mut self) {
        let tick = self.session.world().tick();
        self.take += 1;
        for seat in &mut self.seats {
            seat.is_blocked = false;
            seat.view.log.drop_from(tick + 1);
            seat.view.forget_hints();
            seat.view.forget_plot_from(tick + 1);
        }
    }
}
