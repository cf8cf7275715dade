//! How long a room rests between two rounds.

use std::time::Duration;

use storm_world::TICKS_PER_SECOND;

use super::RoomWorker;

/// A window that takes compact frames blends over this long, so it needs no frame for each tick.
const FRAME_INTERVAL: Duration = Duration::from_millis(100);
/// A room in which nothing is due wakes this often, to record the time that has passed.
const LONGEST_REST: Duration = Duration::from_secs(10);
/// A room that shows readings, or has a banner or a watcher wakes this often.
const ATTENDED_REST: Duration = Duration::from_secs(1);
/// A room is calm once nothing new has been shown for this long.
const CALM_AFTER: Duration = Duration::from_secs(2);
/// How often a window whose time stands still is looked at, since its hints come from another thread.
const WINDOW_POLL: Duration = Duration::from_millis(50);
/// Waiting for the teammates' thread must not take a core from it.
const THINKING_POLL: Duration = Duration::from_millis(2);

impl RoomWorker<'_> {
    pub(super) fn is_calm(&self) -> bool {
        self.stirred.elapsed() >= CALM_AFTER
            && !self.session.is_planning()
            && !(0..self.seats.len()).any(|seat| self.session.is_waiting(seat))
    }

    pub(super) fn rest(&self) -> Duration {
        let mut windows = self.guests().filter(|guest| guest.has_window).peekable();
        let has_window = windows.peek().is_some();
        let skips_ticks = has_window && windows.all(|guest| guest.takes_compact_frames);
        let is_calm = self.is_calm();
        let longest = if is_calm && !self.is_attended() { LONGEST_REST } else { ATTENDED_REST };
        let poll = if has_window && !is_calm { WINDOW_POLL } else { longest };
        match self.pacer.time_to_tick(1) {
            None => poll,
            Some(time) if self.session.is_thinking() => time.clamp(THINKING_POLL, poll),
            Some(time) if skips_ticks => {
                let ticks = if is_calm { self.session.resting_ticks().saturating_add(1) } else { 1 };
                let frame = time + FRAME_INTERVAL - Duration::from_secs(1) / TICKS_PER_SECOND;
                self.pacer.time_to_tick(ticks).unwrap_or(longest).min(longest).max(frame)
            }
            Some(time) => time.min(poll),
        }
    }

    /// Whether somebody is shown a thing that can change while the world rests.
    fn is_attended(&self) -> bool {
        self.seats.iter().enumerate().any(|(position, seat)| {
            seat.spectator.is_some()
                || seat.banners().next().is_some()
                || self.session.shows_readings(position)
        })
    }
}
