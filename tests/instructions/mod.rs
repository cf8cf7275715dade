//! Instructional films and manuals.

mod film;
mod manual;
mod sight;

use crate::support::Desk;

/// A job with a group, a warning, a rule, a step that is true already, a repeat, a question, and two kinds of branch.
const JOB: &str = r#"title = "Check <b>two</b> pins; a=b #1"

[objects]
ana = { is = "human", at = [0, 0, 0.7], turn = 180 }
bench = { is = "bench" }
breaker = { is = "switch", on = "bench", at = [0, 0, 0.2], with.switch.on = true }
padlock = { is = "padlock", on = "bench", at = [0.2, 0, 0.2] }
caliper = { is = "caliper", on = "bench", at = [-0.2, 0, 0.2], label = "<script>caliper" }
left = { is = "thing", on = "bench", at = [-0.35, 0, 0.2], with.measurable.dimension = "12 mm" }
right = { is = "thing", on = "bench", at = [-0.5, 0, 0.2], with.measurable.dimension = "12 mm" }

[faults]
sound = { effects = [], drawn = true }
worn = { effects = ["right.dimension = 11.37 mm"], drawn = true }

[procedure]
sequence = ["safe", "gauge", "verdict", "note", "scrap", "leave"]

[procedure.steps]
safe = { say = "Make it safe", sequence = ["stop", "lock", "still_off"] }
stop = { say = "Switch the breaker off.", goal = "!breaker.on" }
lock = { say = "Lock it.", goal = "locks(_, breaker)", warning = "Keep the key; $(touch marker) [[h@l'oU]]." }
still_off = { say = "See that it is off.", goal = "!breaker.on" }
gauge = { say = "Measure the {pin} pin.", do = "measure pin", repeat = { for = "pin", in = ["left", "right"] } }
verdict = { ask = "Are both pins over 11.8 mm?", answer = "min(left.measured, right.measured) > 11.8 mm" }
note = { say = "Note {right.measured} in the log.", do = "measure right" }
scrap = { say = "Take the worn pin away.", when = "right.measured <= 11.8 mm", goal = "holds(ana, right)" }
leave = { one_of = ["unlock", "look"] }
unlock = { say = "Take the padlock off.", goal = "!locks(_, breaker)" }
look = { say = "Check the left pin again.", do = "measure left", times = 3 }

[procedure.rules.live]
never = "holds(ana, caliper) && !locks(_, breaker)"
say = "A pin was measured with the breaker unlocked."
during = ["gauge"]
"#;

fn job() -> Desk {
    Desk::with(&[("job.toml", JOB)])
}

/// Checks that the pieces are in a text, in this order.
#[track_caller]
fn assert_in_order(text: &str, pieces: &[&str]) {
    pieces.iter().fold(text, |rest, piece| {
        rest.split_once(piece).unwrap_or_else(|| panic!("`{piece}` is not in its place in:\n{text}")).1
    });
}
