//! Screw threads. A part is inserted, which engages it; from the first turn it is also screwed.

mod handling;
mod joint;
mod size;
mod turning;

use size::Size;
use storm_sdk::prelude::*;
use storm_sdk::standard::{Advance, Thread, Tool};

/// One half of a screwed joint. Lengths and torques left at zero follow from its size.
#[derive(Capacity)]
#[storm(name = "thread", handles(Advance))]
struct Threaded {
    #[storm(implements)]
    thread: Thread,
}

impl Behavior for Threaded {
    fn declare(kind: &mut Declaration) {
        let unknown: &str = "the size {size} of {self} is not known, so it has M12's figures: \
                             set its pitch, head and rated_torque";
        kind.wording("unknown_size", unknown);
        kind.wording("strips", "the thread of {self} strips: it takes {strip_torque} at most");
    }

    /// The torques are plausible, not from a standard.
    fn start(&mut self, cx: &mut Context) {
        let thread: &mut Thread = &mut self.thread;
        let size: Size = Size::read(&thread.size).unwrap_or_else(|| {
            if [thread.pitch, thread.head, thread.rated_torque].contains(&0.0) {
                cx.notice("unknown_size");
            }
            Size { name: thread.size.clone(), ..Size::metric(12.0, None) }
        });
        let fill = |field: &mut f64, value: f64| *field = if *field == 0.0 { value } else { *field };
        fill(&mut thread.pitch, size.pitch / 1000.0);
        fill(&mut thread.head, size.head / 1000.0);
        fill(&mut thread.rated_torque, (0.3 * size.diameter * size.diameter).round().max(1.0));
        fill(&mut thread.strip_torque, 3.0 * thread.rated_torque);
        thread.size = size.name;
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
