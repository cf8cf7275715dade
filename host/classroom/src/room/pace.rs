//! When a room's ticks happen. The clock has no say in what they do.

use std::time::{Duration, Instant};

use storm_world::TICKS_PER_SECOND;

/// A script that waits for a partner's next line lets the world stand for so long, and then lets it run.
const COURTESY: Duration = Duration::from_secs(1);
/// A room that cannot keep up slows down, and does not race afterwards.
const DEBT_SECONDS: f64 = 0.25;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gait {
    Still,
    /// Some wait for time to pass, and others have yet to say what they do. After a courtesy it has this speed.
    Undecided(f32),
    /// So many seconds for each on the wall.
    Steady(f32),
    /// Nobody watches, and all wait.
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

    /// Whether a tick is due, which is then counted as made.
    pub(super) fn takes_tick(&mut self, gait: Gait) -> bool {
        if gait == Gait::Racing && self.gait == gait {
            return true;
        }
        let (now, rate): (Instant, f64) = (now(), self.rate());
        self.owed = (self.owed + (now - self.counted).as_secs_f64() * rate).min(1.0 + DEBT_SECONDS * rate);
        self.counted = now;
        if std::mem::replace(&mut self.gait, gait) != gait {
            (self.since, self.owed) = (now, 0.0);
        }
        let is_due: bool = self.owed >= 1.0;
        self.owed -= f64::from(u8::from(is_due));
        is_due || gait == Gait::Racing
    }

    /// How long until the next one. None if there will be none.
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
