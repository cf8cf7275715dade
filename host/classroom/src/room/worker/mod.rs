//! A room's task. Each round reads messages, advances the world, writes to the disk, and only then answers.

mod committing;
mod messages;
mod opening;
mod responses;
mod resting;
mod snapshots;

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use storm_session::{MemberMessage, Session, Spectator};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::{block_in_place, yield_now};
use tokio::time::timeout;

use super::pace::{Pacer, TickRate, now};
use super::{Guest, Room, RoomMessage};
use crate::lock;
use crate::records::Records;
use crate::refusal::Refusal;

/// A round stops working after this long and answers, even if work is left.
const ROUND_BUDGET: Duration = Duration::from_millis(20);
/// A round that only ticks, and that took less than this the last time, keeps the thread that the rooms share.
const QUICK_ROUND: Duration = Duration::from_millis(10);
const ACTION_SPEED: f32 = 50.0;
/// How many of the trainer's messages a window shows as banners. Its log has every message.
const MESSAGES_SHOWN: usize = 3;
const MESSAGE_SHOWN_FOR: Duration = Duration::from_secs(30);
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
    /// Likewise for the last mark, which may not have reached the disk.
    marked: (u64, Instant),
    /// When a client last did or was told anything but the time.
    stirred: Instant,
    /// The recording's length at the last commit. A power cut may lose whatever was written since.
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

    fn banners(&self) -> impl Iterator<Item = &String> {
        self.messages.iter().filter(|(_, since)| since.elapsed() < MESSAGE_SHOWN_FOR).map(|(text, _)| text)
    }
}

impl RoomWorker<'_> {
    /// Runs until the room goes to sleep or fails.
    pub(super) async fn run(mut self, messages: &mut UnboundedReceiver<RoomMessage>) -> Result<(), Refusal> {
        let result = self.rounds(messages).await;
        if let Err(refusal) = &result {
            // A dismissed client may reconnect at once, so the room must already be asleep.
            self.room.publish_error(self.records, refusal);
            *lock(&self.room.mailbox) = None;
            (0..self.seats.len()).for_each(|seat| self.dismiss(seat, refusal));
            self.replies.drain(..).for_each(|(reply, _)| _ = reply.send(Err(refusal.clone())));
        }
        result
    }

    async fn rounds(&mut self, messages: &mut UnboundedReceiver<RoomMessage>) -> Result<(), Refusal> {
        let (mut needed, mut was_quick) = (now(), true);
        let mut received = Vec::new();
        loop {
            let began = now();
            *lock(&self.room.heartbeat) = began;
            received.extend(std::iter::from_fn(|| messages.try_recv().ok()));
            let is_quick =
                was_quick && received.is_empty() && self.guests().all(|guest| guest.inbox.is_empty());
            let mut round = || self.round(received.drain(..));
            // A round that may plan or wait hands the other rooms over to another thread.
            self.pacer.rest = if is_quick { round() } else { block_in_place(round) }?;
            was_quick = began.elapsed() < QUICK_ROUND;
            if self.guests().next().is_some() || self.tick_rate() != TickRate::Stopped {
                needed = now();
            }
            match self.pacer.rest {
                Duration::ZERO => yield_now().await,
                rest => received.extend(timeout(rest, messages.recv()).await.ok().flatten()),
            }
            let is_unneeded = self.is_over || needed.elapsed() >= IDLE_BEFORE_SLEEP;
            if is_unneeded && received.is_empty() && messages.is_empty() {
                block_in_place(|| self.close(&|_| true))?;
                let mut mailbox = lock(&self.room.mailbox);
                if messages.is_empty() {
                    *mailbox = None;
                    return Ok(());
                }
                needed = now();
            }
        }
    }

    /// Returns how long to rest.
    fn round(&mut self, messages: impl Iterator<Item = RoomMessage>) -> Result<Duration, Refusal> {
        self.records.store.require_length(&self.room.record.id, self.session.recorded_bytes())?;
        let deadline = now() + ROUND_BUDGET;
        // The ticks of the rest have passed before whatever has ended it.
        while matches!(self.tick_rate(), TickRate::Steady(_)) && now() < deadline && self.tick_if_due() {}
        messages.for_each(|message| self.handle_message(message));
        let has_more = self.work(deadline);
        self.commit()?;
        self.answer()?;
        self.publish_snapshots();
        Ok(if has_more { Duration::ZERO } else { self.rest() })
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
    fn work(&mut self, deadline: Instant) -> bool {
        loop {
            // One command for each seat, so that a flood from one client cannot starve a partner.
            let executed = (0..self.seats.len()).filter(|seat| self.execute_next(*seat)).count();
            if !self.tick_if_due() && executed == 0 {
                return false;
            }
            if now() >= deadline {
                return true;
            }
        }
    }

    fn tick_if_due(&mut self) -> bool {
        let (rate, is_thinking) = (self.tick_rate(), self.session.is_thinking());
        // At full speed there are no frames to miss, so the tick may block on the teammates' planning.
        let is_due = (rate == TickRate::Unlimited || !is_thinking) && self.pacer.takes_tick(rate);
        match (is_due, is_thinking) {
            (true, true) => _ = block_in_place(|| self.session.tick()),
            (true, false) => _ = self.session.tick(),
            (false, _) => {}
        }
        is_due
    }
}
