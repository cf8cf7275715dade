//! A run that the members of a class share, each with an actor and a language of their own. It is always recorded,
//! and can be resumed from its recording.

use std::sync::Arc;

use storm_language::Localizer;
use storm_pack::{Diagnostic, Scenario};
use storm_protocol::event::Event;
use storm_protocol::{Frame, Stage, ThingId};
use storm_recording::{Attempt, Content, Entry, Header, Receipt, Recording, Sink};
use storm_world::TICKS_PER_SECOND;

use super::{Member, MemberMessage, Seat, Session};
use crate::history::Budget;
use crate::presenter::thing_id;
use crate::recorder::Recorder;
use crate::run::Turn;
use crate::{Answer, ContentVersion, Options, ReplayError, Report, Standing};

const TICKS_AT_MOST: u64 = 8 * 3600 * TICKS_PER_SECOND as u64;
const RECORDED_BYTES_AT_MOST: u64 = 256 << 20;

impl Session<'_> {
    /// The opening reports are held until the first line, tick or window, so that the members' languages can be
    /// set first.
    pub fn start_team(
        scenario: &Arc<Scenario>,
        options: Options,
        members: &[Member],
        sink: Box<dyn Sink>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let players = members.iter().map(|member| member.role.clone()).collect();
        let options = Options { players, tracks_attempt: true, ..options };
        let mut session = Self::open(ContentVersion::new(scenario, &options)?, options, Some(sink), None)?;
        session.seat_team(members)?;
        Ok(session)
    }

    /// Resumes from the end of a recording, and appends to its sink. `scenarios` loads recorded content.
    pub fn resume_team(
        recording: &Recording,
        scenarios: impl FnMut(&Content) -> Result<Arc<Scenario>, ReplayError>,
        options: Options,
        members: &[Member],
        sink: Box<dyn Sink>,
    ) -> Result<Self, ReplayError> {
        let options = Options { tracks_attempt: true, ..options.with_header(&recording.header) };
        let mut session = Self::replay(recording, scenarios, options, |_, _| {})?;
        let recorder = Recorder::resume(sink, recording, &session.run().options, session.world().tick());
        session.interpreter.run.recorder =
            Some(recorder.map_err(|error| ("cannot go on with the recording", error))?);
        session.seat_team(members).map_err(ReplayError::Damaged)?;
        for seat in &mut session.seats {
            let last = recording.entries.iter().rev().find_map(|entry| match entry {
                Entry::Receipt(receipt) if receipt.trainee == seat.receipt.trainee => Some(receipt),
                _ => None,
            });
            last.into_iter().for_each(|receipt| seat.restore(receipt));
        }
        Ok(session)
    }

    fn seat_team(&mut self, members: &[Member]) -> Result<(), Vec<Diagnostic>> {
        let version = self.version().clone();
        let mut team = Vec::new();
        self.seats.clear();
        for Member { id, name, role } in members.iter().cloned() {
            let actor = ContentVersion::find_player(&version.scenario, &role)
                .map_err(|problem| vec![problem.into()])?;
            self.seats.push(Seat::of_member(&id, actor, &version));
            let (role, actor) = (version.localized_role(actor), self.world().name(actor));
            team.push(storm_recording::Member { id, name, role, actor });
        }
        self.interpreter.run.history.set_budget(Budget::SPARSE);
        self.interpreter.run.split_ledger(&team);
        self.interpreter.run.record(|recorder, simulation, history| recorder.team(team, simulation, history));
        Ok(())
    }

    /// Whether the seats are those of a class's members. A team may have only one member.
    pub(super) fn is_team(&self) -> bool {
        self.seats[0].actor.is_some()
    }

    /// Calls `act` with the member's actor, language and score. Also returns the events of its last tick.
    pub(super) fn as_member<Output>(
        &mut self,
        seat: usize,
        act: impl FnOnce(&mut Self) -> Output,
    ) -> (Output, Vec<storm_world::Event>) {
        let pending = self.seats.iter().filter_map(|member| member.pending.as_ref());
        self.interpreter.run.turn = self.seats[seat].actor.map(|actor| Turn {
            actor,
            localizer: self.seats[seat].localizer.clone(),
            has_partners: self.seats.len() > 1,
            awaited: pending.flat_map(|(_, waiting)| waiting.relations()).collect(),
            events: Vec::new(),
        });
        let output = act(self);
        (output, self.interpreter.run.turn.take().map(|turn| turn.events).unwrap_or_default())
    }

    pub fn attempt(&self) -> Option<(&Header, &Attempt)> {
        self.run().recorder.as_ref()?.attempt()
    }

    pub fn standing_of(&self, seat: usize) -> Option<Standing> {
        self.run().team_standing().map(|standing| standing.for_member(seat))
    }

    pub fn localizer(&self, seat: usize) -> &Localizer {
        &self.seats[seat].localizer
    }

    pub fn set_language(&mut self, seat: usize, language: &str) -> Result<(), Vec<Diagnostic>> {
        self.seats[seat].set_language(language).map_err(|problem| vec![problem.into()])
    }

    /// Whether a team has reached its limit on ticks or on recorded bytes.
    pub fn is_at_limit(&self) -> bool {
        self.is_team()
            && (self.world().tick() >= TICKS_AT_MOST || self.recorded_bytes() >= RECORDED_BYTES_AT_MOST)
    }

    pub fn recorded_bytes(&self) -> u64 {
        self.run().recorder.as_ref().map_or(0, Recorder::length)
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

    /// Marks a point that the run can be resumed from, without waiting for the disk. After an error the session is
    /// ahead of its recording, and must be dropped.
    pub fn mark(&mut self) -> Result<(), String> {
        let receipts: Vec<Receipt> = self.seats.iter_mut().filter_map(Seat::changed_receipt).collect();
        self.interpreter
            .run
            .record(|recorder, simulation, history| recorder.mark(receipts, simulation, history));
        self.require_recorded()
    }

    /// Like `mark`, but returns once everything so far is on the disk.
    pub fn commit(&mut self) -> Result<(), String> {
        self.mark()?;
        self.interpreter.run.recorder.iter_mut().for_each(Recorder::sync);
        self.require_recorded()
    }

    /// How many of the next ticks will show nothing new, unless somebody acts.
    pub fn resting_ticks(&self) -> u64 {
        let (run, teammates) = (self.run(), &self.interpreter.tutor.teammates);
        let ticks = run.simulation.resting_ticks().min(teammates.resting_ticks(run.world().tick()));
        let is_unsteady =
            self.seats.iter().any(|seat| seat.has_window && seat.presenter().has_unsteady_dials());
        ticks.min(if is_unsteady { TICKS_PER_SECOND.into() } else { u64::MAX })
    }

    /// Whether a hint is being worked out on another thread.
    pub fn is_planning(&self) -> bool {
        self.seats.iter().any(|seat| seat.view.is_planning())
    }

    /// Counts what has been reported. While it stays the same, the lesson's steps do too.
    pub fn report_count(&self) -> u64 {
        self.run().report_count
    }

    /// Whether the member's panels show readings, which may change in any tick.
    pub fn shows_readings(&self, seat: usize) -> bool {
        self.seats[seat].view.focus.selected.is_some()
    }

    /// The stage and the bodies, in the language of the recording.
    pub fn overview(&self) -> (Arc<Stage>, Frame) {
        let presenter = self.version().presenter();
        (presenter.stage.clone(), presenter.frame(self.world()))
    }

    pub fn actor(&self, seat: usize) -> Option<ThingId> {
        thing_id(self.world(), self.seats[seat].actor?)
    }

    /// Whether the planner has found no plan, for the member or for the teammates.
    pub fn is_at_dead_end(&self, seat: usize) -> bool {
        self.seats[seat].is_blocked || self.interpreter.tutor.teammates.is_stuck
    }

    /// Adds a remark to the recording without sending it to any member. A finished assessment takes no more
    /// remarks.
    pub fn record_remark(&mut self, id: &str, arguments: &[(&str, &str)]) {
        if self.is_sealed() {
            return;
        }
        let text = self.version().localizer.text(id, arguments);
        let report = Report::Done { line: 0, text: id.to_owned(), outcome: Ok(Answer::Remark(text)) };
        let tick = self.world().tick();
        self.interpreter
            .run
            .record(|recorder, simulation, history| recorder.report(tick, &report, simulation, history));
    }

    /// Sends a text to one member, as the event that `event` makes of it.
    pub fn notify(&mut self, seat: usize, event: impl FnOnce(String) -> Event, text: String) {
        let tick = self.world().tick();
        self.seats[seat].notify(tick, event(text.clone()), text);
    }

    pub(super) fn reset_after_jump(&mut self) {
        let tick = self.world().tick();
        self.playhead.jump_to(tick);
        for seat in &mut self.seats {
            seat.is_blocked = false;
            seat.view.forget_from(tick + 1);
        }
    }
}
