//! A room's thread. Each round takes letters, moves the world on, writes to the disk, and only then answers.

mod answers;
mod letters;
mod opening;

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use storm_runtime::{Heard, Party};

use super::pace::{Gait, Pace, now};
use super::{Guest, Letter, Room, Summary};
use crate::class::Class;
use crate::lock;
use crate::store::Checkpoint;
use crate::wire::Refusal;

/// After so much work, a round answers whatever is left to do.
const ROUND: Duration = Duration::from_millis(20);
/// Time that passes with nothing asked is written to the disk this often.
const COMMIT_INTERVAL: Duration = Duration::from_secs(1);
/// With nothing to do, it looks up this often. A viewer's hints come from another thread.
const GLANCES: (Duration, Duration) = (Duration::from_millis(50), Duration::from_secs(1));
const ACTION_SPEED: f32 = 50.0;
/// A window has room for so many banners. Its log has every message.
const MESSAGES_SHOWN: usize = 3;
const IDLE_BEFORE_SLEEP: Duration = Duration::from_secs(120);

type Outcome = Result<(), Refusal>;

pub(super) struct Keeper<'a> {
    room: &'a Room,
    class: &'a Class,
    party: Party,
    chairs: Vec<Chair>,
    pace: Pace,
    is_paused: bool,
    /// The trainer has moved all its members on.
    is_over: bool,
    /// The run has changed since the last commit, and that cannot wait.
    needs_commit: bool,
    /// The tick of the last commit, and when that was.
    committed: (u64, Instant),
    /// How long the recording was then. What has been written since is lost in a crash.
    committed_bytes: u64,
    /// Who is here has changed since the last summary.
    needs_summary: bool,
    /// What the statements for an LRS were last made from.
    reported: Option<(usize, usize, usize, bool)>,
    /// Outcomes that the trainer is told after the commit.
    replies: Vec<(Sender<Outcome>, Outcome)>,
    /// When menus were last looked at.
    tidied: Instant,
}

#[derive(Default)]
struct Chair {
    guest: Option<Guest>,
    has_left: bool,
    /// What a script has missed while it was away.
    backlog: VecDeque<Heard>,
    /// The trainer's last few messages, each with when it was first shown.
    messages: Vec<(String, Instant)>,
    /// Its viewer has said something in this round.
    has_spoken: bool,
}

impl Chair {
    fn show(&mut self, message: String) {
        self.messages.push((message, now()));
        self.messages.drain(..self.messages.len().saturating_sub(MESSAGES_SHOWN));
    }
}

impl Keeper<'_> {
    /// Returns once the room sleeps, or when it cannot go on.
    pub(super) fn run(mut self, letters: &Receiver<Letter>) -> Result<(), Refusal> {
        let outcome: Result<(), Refusal> = self.rounds(letters);
        if let Err(refusal) = &outcome {
            // Those who hear of it may come back at once, and must find the room asleep.
            self.room.publish_trouble(self.class, refusal);
            *lock(&self.room.mailbox) = None;
            (0..self.chairs.len()).for_each(|seat| self.dismiss(seat, refusal));
            self.replies.drain(..).for_each(|(reply, _)| _ = reply.send(Err(refusal.clone())));
        }
        outcome
    }

    fn rounds(&mut self, letters: &Receiver<Letter>) -> Result<(), Refusal> {
        let (mut needed, mut first): (Instant, Option<Letter>) = (now(), None);
        loop {
            *lock(&self.room.heartbeat) = now();
            first.into_iter().chain(letters.try_iter()).for_each(|letter| self.read(letter));
            self.class.store.require_length(&self.room.sitting.id, self.party.recorded_bytes())?;
            let has_more: bool = self.work();
            self.commit()?;
            self.answer()?;
            if self.guests().next().is_some() || self.gait() != Gait::Still {
                needed = now();
            }
            let glance: Duration =
                if self.guests().any(|own| own.has_window) { GLANCES.0 } else { GLANCES.1 };
            let rest: Duration =
                if has_more { Duration::ZERO } else { self.pace.rest().unwrap_or(glance).min(glance) };
            // Waiting for the teammates' thread must not take a core from it.
            first =
                letters.recv_timeout(if self.party.is_thinking() { rest.max(ROUND / 10) } else { rest }).ok();
            if first.is_none() && (self.is_over || needed.elapsed() >= IDLE_BEFORE_SLEEP) {
                self.close(&|_| true)?;
                let mut mailbox = lock(&self.room.mailbox);
                first = letters.try_recv().ok();
                if first.is_none() {
                    *mailbox = None;
                    return Ok(());
                }
                needed = now();
            }
        }
    }

    fn guests(&self) -> impl Iterator<Item = &Guest> {
        self.chairs.iter().filter_map(|chair| chair.guest.as_ref())
    }

    /// Between a lone script's lines no time passes, so it comes to the same hash as it does offline.
    fn gait(&self) -> Gait {
        let mut seats = 0..self.chairs.len();
        if self.is_paused || self.is_over {
            Gait::Still
        } else if self.guests().any(|guest| guest.has_window) {
            self.party.speed().map_or(Gait::Still, Gait::Steady)
        } else if !seats.clone().any(|seat| self.party.is_waiting(seat)) {
            Gait::Still
        } else if seats.all(|seat| {
            self.party.is_waiting(seat) || self.chairs[seat].has_left || self.party.has_withdrawn(seat)
        }) && self.guests().all(Guest::keeps_up)
        {
            Gait::Racing
        } else {
            // An action soon ends by itself, but a wait may be for a partner who needs time to think.
            let is_acting: bool = (0..self.chairs.len()).any(|seat| self.party.is_acting(seat));
            Gait::Undecided(if is_acting { ACTION_SPEED } else { 1.0 })
        }
    }

    /// Gives whether it has stopped for lack of time.
    fn work(&mut self) -> bool {
        let began: Instant = now();
        while began.elapsed() < ROUND {
            // One command each, so that nobody's flood keeps a partner out.
            let obeyed: usize = (0..self.chairs.len()).filter(|seat| self.obey_next(*seat)).count();
            // A script that races has no frames to miss, so it may as well wait for the teammates in its tick.
            let gait: Gait = self.gait();
            let is_due: bool =
                (gait == Gait::Racing || !self.party.is_thinking()) && self.pace.takes_tick(gait);
            if is_due {
                self.party.tick();
            } else if obeyed == 0 {
                return false;
            }
        }
        true
    }

    fn commit(&mut self) -> Result<(), Refusal> {
        let tick: u64 = self.party.world().tick();
        let is_due: bool = tick != self.committed.0 && self.committed.1.elapsed() >= COMMIT_INTERVAL;
        if std::mem::take(&mut self.needs_commit) || is_due || self.party.has_receipts() {
            self.party.commit().map_err(Refusal::storage)?;
            self.committed_bytes = self.party.recorded_bytes();
            (self.committed, self.needs_summary) = ((tick, now()), true);
        }
        if std::mem::take(&mut self.needs_summary) {
            self.sum_up();
        }
        Ok(())
    }

    fn sum_up(&mut self) {
        let Some((header, attempt)) = self.party.attempt() else { return };
        let content = self.party.world().content();
        self.room.publish_faults(self.class, content, header.seed, &self.party.injected_effects());
        let summary: Summary = Summary {
            present: self.chairs.iter().map(|chair| chair.guest.is_some()).collect(),
            dead_ends: (0..self.chairs.len()).map(|seat| self.party.is_at_dead_end(seat)).collect(),
            ..Summary::of(header, attempt)
        };
        self.class
            .store
            .keep_checkpoint(&self.room.sitting.id, &Checkpoint::of(self.committed_bytes, &summary));
        let state = summary.progress_key();
        if self.reported.replace(state) != Some(state) && self.party.world().tick() == self.committed.0 {
            self.class.report(&self.room.sitting, header, attempt, &|_| false);
        } else if self.party.world().tick() != self.committed.0 {
            self.reported = None;
        }
        self.room.publish(summary);
    }

    /// Ends the recording for now. `has_gone` says which seats are done with it.
    fn close(&mut self, has_gone: &dyn Fn(usize) -> bool) -> Result<(), Refusal> {
        self.party.close().map_err(Refusal::storage)?;
        self.committed_bytes = self.party.recorded_bytes();
        self.committed = (self.party.world().tick(), now());
        if let Some((header, attempt)) = self.party.attempt() {
            self.class.report(&self.room.sitting, header, attempt, has_gone);
        }
        Ok(())
    }
}
