//! Decides when a room's ticks happen. The wall clock never affects what they do.

use std::time::{Duration, Instant};

use storm_world::TICKS_PER_SECOND;

/// When a script waits for a partner's next line, the world stands still for this long before time passes.
const COURTESY: Duration = Duration::from_secs(1);
/// The most lag that a room catches up on. Beyond that it slows down, and does not race afterwards.
const DEBT_SECONDS: f64 = 0.25;

/// How fast time passes in a room.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gait {
    Still,
    /// Some scripts wait for time to pass, and others have not sent their next line. Time passes at this
    /// speed after the grace period.
    Undecided(f32),
    /// This many simulated seconds for each real second.
    Steady(f32),
    /// No window is open and every script is waiting, so ticks run as fast as possible.
    Racing,
}

pub(super) struct Pace {
    gait: Gait,
    since: Instant,
    counted: Instant,
    owed: f64,
}

#[expect(clippy::disallowed_methods, reason = "the clock only paces the run")]
pub(super) fn now() -> Instant {
    Instant::now()
}

impl Pace {
    pub(super) fn new() -> Self {
        Self { gait: Gait::Still, since: now(), counted: now(), owed: 0.0 }
    }

    /// Ticks a second.
    fn rate(&self) -> f64 {
        f64::from(TICKS_PER_SECOND)
            * match self.gait {
                Gait::Steady(speed) => f64::from(speed),
                Gait::Undecided(speed) if self.since.elapsed() >= COURTESY => f64::from(speed),
                _ => 0.0,
            }
    }

    /// Returns whether a tick is due, and if so counts it as done.
    pub(super) fn takes_tick(&mut self, tick_rate: Gait) -> bool {
        if tick_rate == Gait::Racing && self.gait == tick_rate {
            return true;
        }
        let (now, rate): (Instant, f64) = (now(), self.rate());
        self.owed = (self.owed + (now - self.counted).as_secs_f64() * rate).min(1.0 + DEBT_SECONDS * rate);
        self.counted = now;
        if std::mem::replace(&mut self.gait, tick_rate) != tick_rate {
            (self.since, self.owed) = (now, 0.0);
        }
        let is_due: bool = self.owed >= 1.0;
        self.owed -= f64::from(u8::from(is_due));
        is_due || tick_rate == Gait::Racing
    }

    /// The time until the next tick, or `None` if time is stopped.
    pub(super) fn rest(&self) -> Option<Duration> {
        match (self.gait, self.rate()) {
            (Gait::Still, _) => None,
            (Gait::Racing, _) => Some(Duration::ZERO),
            (_, 0.0) => Some(COURTESY.saturating_sub(self.since.elapsed())),
            (_, rate) => Some(
                Duration::from_secs_f64(((1.0 - self.owed) / rate).max(0.0))
                    .saturating_sub(self.counted.elapsed()),
            ),
        }
    }
}
