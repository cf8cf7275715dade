//! One run that several people share, each with an actor and a language of their own.
//!
//! A line takes one tick at most. What it then waits for comes about as the party's owner lets time pass.
//! A script that is alone therefore makes the same ticks as it would in a session of its own.

mod interventions;
mod lines;
mod seat;
mod waiting;
mod window;

use std::cell::RefCell;
use std::fs::File;
use std::rc::Rc;
use std::sync::Arc;

pub use seat::{Heard, Member};
use storm_language::Voice;
use storm_pack::{Diagnostic, Scenario};
use storm_protocol::{Frame, Stage, ThingId, Tone};
use storm_recording::{Attempt, Content, Entry, Header, Receipt, Recording};
use storm_sim::Input;
use storm_world::{TICKS_PER_SECOND, World};
pub(crate) use waiting::{Company, Waiting};

use crate::presenter::thing_id;
use crate::{Answer, Edition, Options, ReplayError, Report, Session, Standing};
use seat::Seat;

const TICKS_AT_MOST: u64 = 8 * 3600 * TICKS_PER_SECOND as u64;
const RECORDED_BYTES_AT_MOST: u64 = 256 << 20;

type Reports = Rc<RefCell<Vec<(u64, Report)>>>;

/// Members are known by their positions, which are called seats.
pub struct Party {
    session: Session<'static>,
    reports: Reports,
    seats: Vec<Seat>,
    /// It changes when the run is wound back.
    take: u32,
    /// Of a member who is alone.
    speed: f32,
    is_paused: bool,
}

fn seats(members: &[Member], edition: &Edition) -> Result<Vec<Seat>, Vec<Diagnostic>> {
    members.iter().map(|member| Seat::new(member, edition)).collect()
}

impl Party {
    /// It records to the file. What there is to tell of the start waits for the first line, tick or window,
    /// so that languages can be set before that.
    pub fn start(
        scenario: &Arc<Scenario>,
        options: Options,
        members: &[Member],
        file: File,
    ) -> Result<Self, Vec<Diagnostic>> {
        let players: Vec<String> = members.iter().map(|member| member.role.clone()).collect();
        let options: Options = Options { players, follows_attempt: true, ..options };
        let (reports, edition): (Reports, Arc<Edition>) =
            (Reports::default(), Edition::new(scenario, &options)?);
        let (heard, seats): (Reports, Vec<Seat>) = (reports.clone(), seats(members, &edition)?);
        let session: Session<'static> =
            Session::recorded(edition, options, Some(file), move |tick, report| {
                heard.borrow_mut().push((tick, report))
            })?;
        Ok(Self::of(session, reports, members, seats))
    }

    /// Goes on from where a recording ends, in its file. `scenarios` gives the scenario that its content is.
    pub fn resume(
        recording: &Recording,
        mut scenarios: impl FnMut(&Content) -> Result<Arc<Scenario>, ReplayError>,
        members: &[Member],
        file: File,
    ) -> Result<Self, ReplayError> {
        let options: Options = Options { follows_attempt: true, ..Options::of_recording(recording) };
        let mut session: Session<'static> =
            Session::replay_with(recording, &mut scenarios, options, |_, _| {})?;
        session
            .resume_recording(file, recording)
            .map_err(|error| ("cannot go on with the recording", error))?;
        let (reports, scenario): (Reports, Arc<Scenario>) =
            (Reports::default(), session.edition().scenario.clone());
        let heard: Reports = reports.clone();
        session.listener = Box::new(move |tick, report| heard.borrow_mut().push((tick, report)));
        let mut seats: Vec<Seat> = seats(members, session.edition()).map_err(ReplayError::Damaged)?;
        for seat in &mut seats {
            let last: Option<&Receipt> = recording.entries.iter().rev().find_map(|entry| match entry {
                Entry::Receipt(receipt) if receipt.trainee == seat.receipt.trainee => Some(receipt),
                _ => None,
            });
            last.into_iter().for_each(|receipt| seat.restore(receipt, &scenario));
        }
        Ok(Self::of(session, reports, members, seats))
    }

    fn of(mut session: Session<'static>, reports: Reports, members: &[Member], seats: Vec<Seat>) -> Self {
        let people = members.iter().zip(&seats);
        session.enrol(people.map(|(member, seat)| (member.id.as_str(), member.name.as_str(), seat.actor)));
        let mut party: Self = Self { session, reports, seats, take: 0, speed: 1.0, is_paused: false };
        party.listen_to(0);
        party
    }

    /// What the session does next, it does for this member.
    fn listen_to(&mut self, seat: usize) {
        let pending = self.seats.iter().filter_map(|own| own.pending.as_ref());
        self.session.company = self.seats.get(seat).map(|own| Company {
            actor: own.actor,
            voice: own.voice.clone(),
            is_shared: self.seats.len() > 1,
            awaited: pending.flat_map(|(_, waiting)| waiting.relations()).collect(),
            events: Vec::new(),
            vacated: self.seats.iter().filter(|seat| seat.has_withdrawn).map(|seat| seat.actor).collect(),
        });
    }

    fn pass_on(&mut self, speaker: Option<usize>) {
        let reports: Vec<(u64, Report)> = self.reports.take();
        for (position, seat) in self.seats.iter_mut().enumerate() {
            seat.hear(&reports, position, speaker == Some(position));
        }
    }

    pub fn world(&self) -> &World {
        self.session.world()
    }

    pub fn hash(&self) -> String {
        self.session.hash()
    }

    pub fn standing(&self, seat: usize) -> Option<Standing> {
        self.session.standing_of(seat)
    }

    pub fn attempt(&self) -> Option<(&Header, &Attempt)> {
        self.session.attempt()
    }

    pub fn voice(&self, seat: usize) -> &Voice {
        &self.seats[seat].voice
    }

    pub fn title(&self, seat: usize) -> String {
        self.session.edition().title(self.voice(seat))
    }

    pub fn set_language(&mut self, seat: usize, language: &str) -> Result<(), Vec<Diagnostic>> {
        let voice: Voice = Seat::voice(language, &self.session.edition().scenario)?;
        (self.seats[seat].voice, self.seats[seat].presenter) = (voice, Default::default());
        Ok(())
    }

    pub fn is_assessing(&self) -> bool {
        self.session.is_assessing()
    }

    /// Whether it has run or recorded as much as it may.
    pub fn is_spent(&self) -> bool {
        self.world().tick() >= TICKS_AT_MOST || self.session.recorded_bytes() >= RECORDED_BYTES_AT_MOST
    }

    pub fn recorded_bytes(&self) -> u64 {
        self.session.recorded_bytes()
    }

    /// Whether the next tick would have to wait for the teammates to decide.
    pub fn is_thinking(&self) -> bool {
        self.session.is_thinking()
    }

    /// How fast time is to pass for those who watch. None while a member has paused it.
    pub fn speed(&self) -> Option<f32> {
        (!self.is_paused).then_some(self.speed)
    }

    /// Lets one tick pass with nothing asked.
    pub fn tick(&mut self) {
        if self.is_spent() {
            return self.break_off("attempt-spent");
        }
        self.listen_to(0);
        _ = self.session.tick(&Input::default(), &[]);
        self.settle(None);
    }

    pub fn take_heard(&mut self, seat: usize) -> Vec<Heard> {
        std::mem::take(&mut self.seats[seat].heard)
    }

    /// Whether a command has been taken, or has ended, since the last commit.
    pub fn has_receipts(&self) -> bool {
        self.seats.iter().any(|seat| {
            seat.receipt.number != seat.recorded.number
                || seat.pending.is_some() != seat.recorded.pending.is_some()
        })
    }

    /// Returns once all so far is on the disk. After an error the party is ahead of its recording, and is of no more use.
    pub fn commit(&mut self) -> Result<(), String> {
        let receipts: Vec<Receipt> = self.seats.iter_mut().filter_map(Seat::fresh_receipt).collect();
        self.session.commit(receipts)
    }

    /// Closes the recording for now. It can go on afterwards.
    pub fn close(&mut self) -> Result<(), String> {
        self.commit()?;
        self.session.end_recording(true).map_or(Ok(()), Err)
    }

    /// The stage and the bodies as the recording's reader would see them.
    pub fn overview(&self) -> (Arc<Stage>, Frame) {
        let presenter = self.session.edition().presenter();
        (presenter.stage.clone(), presenter.frame(self.world()))
    }

    pub fn actor(&self, seat: usize) -> Option<ThingId> {
        thing_id(self.world(), self.seats[seat].actor)
    }

    /// Whether the planner has found no way on, for the member or for the teammates.
    pub fn is_at_dead_end(&self, seat: usize) -> bool {
        self.seats[seat].is_blocked || self.session.crew.is_stuck
    }

    /// Puts a remark into the recording, and tells no member. A finished assessment takes no more.
    pub fn note(&mut self, id: &str, arguments: &[(&str, &str)]) {
        if self.is_sealed() {
            return;
        }
        let text: String = self.session.edition().voice.text(id, arguments);
        let report: Report = Report::Done { line: 0, text: id.to_owned(), outcome: Ok(Answer::Remark(text)) };
        self.session.record_report(self.world().tick(), &report);
    }

    /// Says something to a member alone, as an event of this name.
    pub fn tell(&mut self, seat: usize, event: &str, text: String) {
        let (tick, seat): (u64, &mut Seat) = (self.world().tick(), &mut self.seats[seat]);
        if seat.window.is_none() {
            let json = serde_json::json!({ "event": event, "text": text, "tick": tick });
            seat.heard.push(Heard::Event(json, format!("{:>7}  {text}", storm_protocol::clock(tick))));
        }
        seat.log.add(tick, Tone::Notice, text);
    }

    fn follow_jump(&mut self) {
        let tick: u64 = self.world().tick();
        self.take += 1;
        for seat in &mut self.seats {
            seat.is_blocked = false;
            seat.log.drop_from(tick + 1);
            if let Some(window) = &mut seat.window {
                window.coach = Default::default();
                window.plot.iter_mut().for_each(|plot| plot.forget_from(tick + 1));
            }
        }
    }
}
