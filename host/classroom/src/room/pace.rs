//! Decides when a room's ticks happen. The wall clock never affects what they do.

use std::time::{Duration, Instant};

use storm_world::TICKS_PER_SECOND;

/// When a script waits for a partner's next line, the world stands still for this long before time passes.
const GRACE_PERIOD: Duration = Duration::from_secs(1);
/// The most lag that a room catches up on. Beyond that it slows down, and does not race afterwards.
const CATCH_UP_SECONDS: f64 = 0.25;

/// How fast time passes in a room.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TickRate {
    Stopped,
    /// Some scripts wait for time to pass, and others have not sent their next line. Time passes at this
    /// speed after the grace period.
    AfterGrace(f32),
    /// This many simulated seconds for each real second.
    Steady(f32),
    /// No window is open and every script is waiting, so ticks run as fast as possible.
    Unlimited,
}

pub(super) struct Pacer {
    tick_rate: TickRate,
    since: Instant,
    counted: Instant,
    ticks_owed: f64,
    /// How long the room has chosen to rest. The ticks of that time are no lag.
    pub(super) rest: Duration,
}

#[expect(clippy::disallowed_methods, reason = "the clock only paces the run")]
pub(super) fn now() -> Instant {
    Instant::now()
}

impl Pacer {
    pub(super) fn new() -> Self {
        Self {
            tick_rate: TickRate::Stopped,
            since: now(),
            counted: now(),
            ticks_owed: 0.0,
            rest: Duration::ZERO,
        }
    }

    /// Ticks a second.
    fn rate(&self) -> f64 {
        f64::from(TICKS_PER_SECOND)
            * match self.tick_rate {
                TickRate::Steady(speed) => f64::from(speed),
                TickRate::AfterGrace(speed) if self.since.elapsed() >= GRACE_PERIOD => f64::from(speed),
                _ => 0.0,
            }
    }

    /// Returns whether a tick is due, and if so counts it as done.
    pub(super) fn takes_tick(&mut self, tick_rate: TickRate) -> bool {
        if tick_rate == TickRate::Unlimited && self.tick_rate == tick_rate {
            return true;
        }
        let now = now();
        let rate = self.rate();
        let most = 1.0 + (CATCH_UP_SECONDS + self.rest.as_secs_f64()) * rate;
        let owed = self.ticks_owed + (now - self.counted).as_secs_f64() * rate;
        self.ticks_owed = owed.min(most.max(self.ticks_owed));
        self.counted = now;
        if std::mem::replace(&mut self.tick_rate, tick_rate) != tick_rate {
            (self.since, self.ticks_owed) = (now, 0.0);
        }
        let is_due = self.ticks_owed >= 1.0;
        self.ticks_owed -= f64::from(u8::from(is_due));
        is_due || tick_rate == TickRate::Unlimited
    }

    /// The time until so many more ticks are due, or `None` if time is stopped.
    pub(super) fn time_to_tick(&self, ticks: u64) -> Option<Duration> {
        match (self.tick_rate, self.rate()) {
            (TickRate::Stopped, _) => None,
            (TickRate::Unlimited, _) => Some(Duration::ZERO),
            (_, 0.0) => Some(GRACE_PERIOD.saturating_sub(self.since.elapsed())),
            (_, rate) => Some(
                Duration::from_secs_f64(
                    ((ticks as f64 - self.ticks_owed) / rate).clamp(0.0, u32::MAX.into()),
                )
                .saturating_sub(self.counted.elapsed()),
            ),
        }
    }
}
