//! Screw threads. A part is inserted, which engages it; from the first turn it is also screwed.

mod adjusting;
mod designation;
mod fastener;
mod handling;
mod joint;
mod size;
mod tables;
mod tools;
mod turning;

use fastener::Grade;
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
    grade: Option<View<Grade>>,
    #[storm(implements)]
    form: ThreadForm,
    #[storm(implements)]
    thread: Thread,
}

/// In Nm, for a diameter in millimetres.
fn plausible_torque(diameter: f64) -> f64 {
    (0.3 * diameter * diameter).round().max(1.0)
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
        kind.wording("no_tool_size", "no tool is listed for this drive on `{size}`: set the thread's head");
        let class = "this property class is unknown: write it like 8.8, 10.9 or A2-70, or set the rated_torque of `{size}`";
        kind.wording("unknown_class", class);
        kind.wording("strips", "the thread of {self} strips: it takes {strip_torque} at most");
    }

    /// It steps at the start, and when its size is changed. Without a class, its torques are only plausible.
    fn step(&mut self, cx: &mut Context) {
        let thread = &mut self.thread;
        let fill = |field: &mut f64, value: f64| *field = if *field == 0.0 { value } else { *field };
        // In millimetres, and without rounding noise, since it may go into the name.
        let pitch = (thread.pitch > 0.0).then(|| (thread.pitch * 1e6).round() / 1e3);
        self.form.also_fits.clear();
        match Size::read(&thread.size, thread.external, pitch) {
            Ok(size) => {
                fill(&mut thread.pitch, size.pitch / 1000.0);
                let grade = self.grade.as_deref();
                let head = grade.map_or(Some(size.head), |grade| grade.head(&size));
                let rated = grade.filter(|grade| !grade.class.is_empty()).map(|grade| grade.torque(&size));
                if cx.is_new() && head.is_none() && thread.head == 0.0 {
                    cx.fail("no_tool_size");
                } else if cx.is_new() && rated == Some(None) && thread.rated_torque == 0.0 {
                    cx.fail("unknown_class");
                }
                fill(&mut thread.head, head.unwrap_or(size.head) / 1000.0);
                if let Some(Some(rated)) = rated {
                    fill(&mut thread.rated_torque, rated);
                    fill(&mut thread.strip_torque, 2.0 * rated.max(thread.rated_torque));
                }
                fill(&mut thread.rated_torque, plausible_torque(size.diameter));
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
    interfaces: [
        Thread, ThreadForm, Tool, joint::Joint,
        fastener::Fastener, tools::HandTool, tools::TorqueSetting, tools::Bit,
    ],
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
        fastener::Driven,
        tools::Driver,
        tools::Clicking,
        Plain<tools::Bit>,
        tools::Socketed,
        tools::Socketing,
        tools::Unsocketing,
        adjusting::Spinning,
        adjusting::Slackening,
        adjusting::Angling,
    ],
}
