//! A room's thread. Each round reads messages, advances the world, writes to the disk, and only then answers.

mod messages;
mod opening;
mod responses;
mod snapshots;

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use storm_session::{MemberMessage, Session, Spectator};

use super::pace::{Pacer, TickRate, now};
use super::{Guest, Room, RoomMessage};
use crate::lock;
use crate::records::Records;
use crate::refusal::Refusal;
use crate::store::Checkpoint;
use crate::summary::Summary;

/// A round stops working after this long and answers, even if work is left.
const ROUND_BUDGET: Duration = Duration::from_millis(20);
/// Ticks with no commands are committed to the disk this often.
const COMMIT_INTERVAL: Duration = Duration::from_secs(1);
/// How often an idle room wakes, with and without a window. A window needs the shorter interval, since its
/// hints come from another thread.
const POLL_INTERVALS: (Duration, Duration) = (Duration::from_millis(50), Duration::from_secs(1));
const ACTION_SPEED: f32 = 50.0;
/// How many of the trainer's messages a window shows as banners. Its log has every message.
const MESSAGES_SHOWN: usize = 3;
const IDLE_BEFORE_SLEEP: Duration = Duration::from_secs(120);

type InterventionResult = Result<(), Refusal>;

pub(super) struct RoomWorker<'a> {
    room: &'a Room,
    records: &'a Records,
    session: Session<'static>,
    seats: Vec<RoomSeat>,
    pacer: Pacer,
    is_paused: bool,
    /// The trainer has reassigned every member of the attempt.
    is_over: bool,
    /// The run has a change that must be committed in this round.
    needs_commit: bool,
    /// The tick of the last commit, and when that was.
    committed: (u64, Instant),
    /// The recording's length at the last commit. A crash loses whatever was written since.
    committed_bytes: u64,
    /// The summary is stale, because of a commit or because a client has left.
    needs_summary: bool,
    /// The summary's progress key when xAPI statements were last made.
    reported: Option<(usize, usize, usize, bool)>,
    /// The results of interventions, which are sent to the trainer after the commit.
    replies: Vec<(Sender<InterventionResult>, InterventionResult)>,
    /// When the menus were last refreshed.
    menus_refreshed: Instant,
}

/// The room's state for one member of the attempt.
#[derive(Default)]
struct RoomSeat {
    guest: Option<Guest>,
    has_left: bool,
    /// What a script has missed while it was away.
    backlog: VecDeque<MemberMessage>,
    /// The trainer's last few messages, each with when it was first shown.
    messages: Vec<(String, Instant)>,
    /// The client has sent a command in this round.
    has_sent_command: bool,
    /// Kept while the trainer watches the seat.
    spectator: Option<Spectator>,
}

impl RoomSeat {
    fn show(&mut self, message: String) {
        self.messages.push((message, now()));
        self.messages.drain(..self.messages.len().saturating_sub(MESSAGES_SHOWN));
    }
}

impl RoomWorker<'_> {
    /// Runs until the room goes to sleep or fails.
    pub(super) fn run(mut self, messages: &Receiver<RoomMessage>) -> Result<(), Refusal> {
        let result = self.rounds(messages);
        if let Err(refusal) = &result {
            // A dismissed client may reconnect at once, so the room must already be asleep.
            self.room.publish_error(self.records, refusal);
            *lock(&self.room.mailbox) = None;
            (0..self.seats.len()).for_each(|seat| self.dismiss(seat, refusal));
            self.replies.drain(..).for_each(|(reply, _)| _ = reply.send(Err(refusal.clone())));
        }
        result
    }

    fn rounds(&mut self, messages: &Receiver<RoomMessage>) -> Result<(), Refusal> {
        let mut needed = now();
        let mut first = None;
        loop {
            *lock(&self.room.heartbeat) = now();
            first.into_iter().chain(messages.try_iter()).for_each(|message| self.handle_message(message));
            self.records.store.require_length(&self.room.record.id, self.session.recorded_bytes())?;
            let has_more = self.work();
            self.commit()?;
            self.answer()?;
            self.publish_snapshots();
            if self.guests().next().is_some() || self.tick_rate() != TickRate::Stopped {
                needed = now();
            }
            let poll_interval =
                if self.guests().any(|guest| guest.has_window) { POLL_INTERVALS.0 } else { POLL_INTERVALS.1 };
            let rest = if has_more {
                Duration::ZERO
            } else {
                self.pacer.time_to_next_tick().unwrap_or(poll_interval).min(poll_interval)
            };
            // Waiting for the teammates' thread must not take a core from it.
            first = messages
                .recv_timeout(if self.session.is_thinking() { rest.max(ROUND_BUDGET / 10) } else { rest })
                .ok();
            if first.is_none() && (self.is_over || needed.elapsed() >= IDLE_BEFORE_SLEEP) {
                self.close(&|_| true)?;
                let mut mailbox = lock(&self.room.mailbox);
                first = messages.try_recv().ok();
                if first.is_none() {
                    *mailbox = None;
                    return Ok(());
                }
                needed = now();
            }
        }
    }

    fn guests(&self) -> impl Iterator<Item = &Guest> {
        self.seats.iter().filter_map(|seat| seat.guest.as_ref())
    }

    /// How fast time passes. No time passes between a lone script's lines, so it reaches the same hash as it
    /// does offline.
    fn tick_rate(&self) -> TickRate {
        let mut seats = 0..self.seats.len();
        if self.is_paused || self.is_over {
            TickRate::Stopped
        } else if self.guests().any(|guest| guest.has_window) {
            self.session.speed().map_or(TickRate::Stopped, TickRate::Steady)
        } else if !seats.clone().any(|seat| self.session.is_waiting(seat)) {
            TickRate::Stopped
        } else if seats.all(|seat| {
            self.session.is_waiting(seat) || self.seats[seat].has_left || self.session.has_withdrawn(seat)
        }) && self.guests().all(Guest::keeps_up)
        {
            TickRate::Unlimited
        } else {
            // An action soon ends by itself, but a wait may be for a partner who needs time to think.
            let is_acting = (0..self.seats.len()).any(|seat| self.session.is_acting(seat));
            TickRate::AfterGrace(if is_acting { ACTION_SPEED } else { 1.0 })
        }
    }

    /// Executes commands and runs ticks. Returns whether it stopped because the round's time was used up.
    fn work(&mut self) -> bool {
        let began = now();
        while began.elapsed() < ROUND_BUDGET {
            // One command for each seat, so that a flood from one client cannot starve a partner.
            let executed = (0..self.seats.len()).filter(|seat| self.execute_next(*seat)).count();
            // At full speed there are no frames to miss, so the tick may block on the teammates' planning.
            let rate = self.tick_rate();
            let is_due =
                (rate == TickRate::Unlimited || !self.session.is_thinking()) && self.pacer.takes_tick(rate);
            if is_due {
                self.session.tick();
            } else if executed == 0 {
                return false;
            }
        }
        true
    }

    fn commit(&mut self) -> Result<(), Refusal> {
        let tick = self.session.world().tick();
        let is_due = tick != self.committed.0 && self.committed.1.elapsed() >= COMMIT_INTERVAL;
        if std::mem::take(&mut self.needs_commit) || is_due || self.session.has_receipts() {
            self.session.commit().map_err(Refusal::storage)?;
            self.committed_bytes = self.session.recorded_bytes();
            (self.committed, self.needs_summary) = ((tick, now()), true);
        }
        if std::mem::take(&mut self.needs_summary) {
            self.publish_summary();
        }
        Ok(())
    }

    fn publish_summary(&mut self) {
        let Some((header, attempt)) = self.session.attempt() else { return };
        let content = self.session.world().content();
        self.room.publish_faults(self.records, content, header.seed, &self.session.injected_effects());
        let summary = Summary {
            present: self.seats.iter().map(|seat| seat.guest.is_some()).collect(),
            dead_ends: (0..self.seats.len()).map(|seat| self.session.is_at_dead_end(seat)).collect(),
            ..Summary::of(header, attempt)
        };
        self.records
            .store
            .write_checkpoint_or_warn(&self.room.record.id, &Checkpoint::of(self.committed_bytes, &summary));
        let state = summary.progress_key();
        if self.reported.replace(state) != Some(state) && self.session.world().tick() == self.committed.0 {
            self.records.report(&self.room.record, header, attempt, &|_| false);
        } else if self.session.world().tick() != self.committed.0 {
            self.reported = None;
        }
        self.room.publish(summary);
    }

    /// Closes the recording until the attempt resumes. `has_gone` says which seats have left the attempt.
    fn close(&mut self, has_gone: &dyn Fn(usize) -> bool) -> Result<(), Refusal> {
        self.session.commit().and_then(|()| self.session.end_recording(true)).map_err(Refusal::storage)?;
        self.committed_bytes = self.session.recorded_bytes();
        self.committed = (self.session.world().tick(), now());
        if let Some((header, attempt)) = self.session.attempt() {
            self.records.report(&self.room.record, header, attempt, has_gone);
        }
        Ok(())
    }
}
