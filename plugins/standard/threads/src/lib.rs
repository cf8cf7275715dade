//! Screw threads. A part is inserted, which engages it; from the first turn it is also screwed.

mod designation;
mod handling;
mod joint;
mod size;
mod tables;
mod turning;

use size::{Size, SizeError};
use storm_sdk::prelude::*;
use storm_sdk::standard::{Advance, Thread, Tool};

/// What a thread goes with besides its own size.
#[derive(Default, Interface)]
#[storm(id = "thread_form@1")]
struct ThreadForm {
    /// Other sizes that it mates with, as R1/2 does with G1/2.
    // Hidden, since it would give a hidden size away.
    #[storm(hidden, detail)]
    also_fits: Vec<String>,
}

/// One half of a screwed joint. Lengths and torques left at zero follow from its size.
#[derive(Capacity)]
#[storm(name = "thread", handles(Advance))]
struct Threaded {
    #[storm(implements)]
    form: ThreadForm,
    #[storm(implements)]
    thread: Thread,
}

impl Behavior for Threaded {
    fn declare(kind: &mut Declaration) {
        let unknown = "cannot read the thread size `{size}`: write it like M16, M16x1.5, 1/2-13 UNC, \
                       1/2 NPT or G1/2, or set its pitch, head and rated_torque";
        kind.wording("unknown_size", unknown);
        kind.wording("no_pitch", "the thread size `{size}` needs its pitch, as in M25x1.5 or 1/2-13");
        let wrong = "the thread size `{size}` has a pitch that does not suit its diameter or its series: \
                     correct it, or set its pitch, head and rated_torque";
        kind.wording("wrong_pitch", wrong);
        kind.wording("strips", "the thread of {self} strips: it takes {strip_torque} at most");
    }

    /// It steps at the start, and when its size is changed. The torques are plausible, not from a standard.
    fn step(&mut self, cx: &mut Context) {
        let thread = &mut self.thread;
        let fill = |field: &mut f64, value: f64| *field = if *field == 0.0 { value } else { *field };
        // In millimetres, and without rounding noise, since it may go into the name.
        let pitch = (thread.pitch > 0.0).then(|| (thread.pitch * 1e6).round() / 1e3);
        self.form.also_fits.clear();
        match Size::read(&thread.size, thread.external, pitch) {
            Ok(size) => {
                fill(&mut thread.pitch, size.pitch / 1000.0);
                fill(&mut thread.head, size.head / 1000.0);
                fill(&mut thread.rated_torque, (0.3 * size.diameter * size.diameter).round().max(1.0));
                thread.size = size.name();
                self.form.also_fits = size.other_mates(thread.external);
            }
            Err(error) if cx.is_new() && [thread.pitch, thread.head, thread.rated_torque].contains(&0.0) => {
                cx.fail(match error {
                    SizeError::Unknown => "unknown_size",
                    SizeError::NoPitch => "no_pitch",
                    SizeError::WrongPitch => "wrong_pitch",
                });
            }
            Err(_) => {}
        }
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
    interfaces: [Thread, ThreadForm, Tool, joint::Joint],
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
