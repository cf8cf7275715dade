//! Moves a part along its way out while somebody removes it.

use storm_sdk::events::Ended;
use storm_sdk::prelude::*;

use crate::WayOut;

/// The relations that take a part out of a seat, and off a thread.
pub(crate) const REMOVALS: [&str; 2] = ["standard:unseating", "standard:withdrawing"];
/// A little less than the quicker of those takes.
const SECONDS: f64 = 0.7;

#[derive(Message)]
#[storm(starts = "sliding_out")]
pub(crate) struct StartSliding {
    pub(crate) holder: Id,
}

/// A part is on its way out. It goes back if the removal is broken off.
#[derive(Relation)]
#[storm(name = "sliding_out", phrase = "{part} slides out", handles(Ended))]
pub(crate) struct Sliding {
    holder: Role,
    #[storm(from = "first(thing in graspable: thing.carrier == holder)")]
    part: Role,
    #[storm(from = "has(holder, site) ? holder : first(spot in nut_site: holder.end_number == spot.on_end \
        && seated(has(holder, component) ? holder : holder.owner, spot.on_bolt))")]
    spot: Role,
    // The first of its ways that is clear.
    #[storm(from = "first(path in spot.site.ways: !any(other in path.blocked_by: has(other, nut_site) \
        ? any(tail in bolt_end: tail.end_number == other.on_end && engaged(_, tail) \
            && seated(has(tail, component) ? tail : tail.owner, other.on_bolt)) \
        : (seated(_, other) || engaged(_, other))))")]
    way: Role<WayOut>,
    #[storm(detail)]
    share: f64,
}

impl Behavior for Sliding {
    fn declare(kind: &mut Declaration) {
        kind.lasts_while("unseating(_, part) || withdrawing(_, part)", "out", "{part} is out").handling();
    }

    fn step(&mut self, cx: &mut Context) {
        self.share = (self.share + TICK / SECONDS).min(1.0);
        let legs = if self.way.then == [0.0; 3] { 1.0 } else { 2.0 };
        let travelled = legs * self.share * self.share * (3.0 - 2.0 * self.share);
        let offset = |axis: usize| {
            self.way.along[axis] * travelled.min(1.0) + self.way.then[axis] * (travelled - 1.0).max(0.0)
        };
        cx.shift(self.part.id, [0, 1, 2].map(offset), 0.0);
        if self.share < 1.0 {
            cx.wake_next_tick();
        }
    }
}

impl Handles<Ended> for Sliding {
    fn handle(&mut self, _: Ended, cx: &mut Context) {
        cx.shift(self.part.id, [0.0; 3], 0.0);
    }
}
