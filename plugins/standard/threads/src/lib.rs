//! Screw threads. A part is inserted, which engages it; from the first turn it is also screwed.

mod handling;
mod joint;
mod turning;

use storm_sdk::prelude::*;
use storm_sdk::standard::{Advance, Thread, Tool};

/// Diameter, coarse pitch and the usual width across flats, in millimetres.
const METRIC: [(f64, f64, f64); 15] = [
    (3.0, 0.5, 5.5),
    (4.0, 0.7, 7.0),
    (5.0, 0.8, 8.0),
    (6.0, 1.0, 10.0),
    (8.0, 1.25, 13.0),
    (10.0, 1.5, 17.0),
    (12.0, 1.75, 19.0),
    (14.0, 2.0, 22.0),
    (16.0, 2.0, 24.0),
    (18.0, 2.5, 27.0),
    (20.0, 2.5, 30.0),
    (22.0, 2.5, 32.0),
    (24.0, 3.0, 36.0),
    (30.0, 3.5, 46.0),
    (36.0, 4.0, 55.0),
];

/// One half of a screwed joint. Lengths and torques left at zero follow from a metric size.
#[derive(Capacity)]
#[storm(name = "thread", handles(Advance))]
struct Threaded {
    #[storm(implements)]
    thread: Thread,
}

impl Behavior for Threaded {
    fn declare(kind: &mut Declaration) {
        kind.wording("strips", "the thread of {self} strips: it takes {strip_torque} at most");
    }

    /// A size that is not metric gets the figures of M12. The torques are plausible, not from a standard.
    fn start(&mut self, _: &mut Context) {
        let thread: &mut Thread = &mut self.thread;
        let digits: Option<&str> = thread
            .size
            .strip_prefix('M')
            .and_then(|rest| rest.split(|next: char| !next.is_ascii_digit()).next());
        let diameter: f64 =
            f64::from(digits.and_then(|digits| digits.parse::<u8>().ok()).unwrap_or(12).max(2));
        let (_, pitch, head) =
            METRIC.into_iter().find(|row| row.0 >= diameter).unwrap_or(METRIC[METRIC.len() - 1]);
        let fill = |field: &mut f64, value: f64| *field = if *field == 0.0 { value } else { *field };
        fill(&mut thread.pitch, pitch / 1000.0);
        fill(&mut thread.head, head / 1000.0);
        fill(&mut thread.rated_torque, (0.3 * diameter * diameter).round());
        fill(&mut thread.strip_torque, 3.0 * thread.rated_torque);
    }
}

impl Handles<Advance> for Threaded {
    fn handle(&mut self, command: Advance, cx: &mut Context) {
        (self.thread.mate, self.thread.turns, self.thread.torque) =
            (command.mate, command.turns, command.torque);
        if command.strips {
            self.thread.stripped = true;
            cx.notice("strips");
        }
    }
}

/// A hand tool that turns threaded parts.
#[derive(Capacity)]
struct Wrench {
    #[storm(implements)]
    tool: Tool,
}

impl Behavior for Wrench {}

storm_sdk::plugin! {
    interfaces: [Thread, Tool, joint::Joint],
    kinds: [
        Threaded,
        Wrench,
        joint::Engaged,
        joint::Screwed,
        handling::Inserting,
        handling::Withdrawing,
        turning::Screwing,
        turning::Unscrewing,
        turning::Steadies,
    ],
}
