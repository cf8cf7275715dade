//! Procedures, the planner, the tutor, and what is kept of an attempt.

mod assessing;
mod debrief;
mod marking;
mod mistakes;
mod planning;
mod procedures;
mod recordings;
mod screen;
mod showing;
mod translations;
mod tutoring;

use std::fs;

use crate::support::{Desk, Run, file};

/// Three lamps, a pump that is stroked, and a plug to screw in.
const BENCH: &str = r#"format = 1
imports = ["workshop"]

[capacities.lamp]
fields.lit = false

[capacities.bellows]
fields.strokes = 0

[verbs.light]
phrase = "{actor} lights {lamp}"
roles.lamp = "lamp"
conditions = [{ when = "!lamp.lit", code = "lit_already", message = "{lamp} is lit already" }]
duration = "0.5 s"
effects = ["lamp.lit"]

[verbs.douse]
phrase = "{actor} douses {lamp}"
roles.lamp = "lamp"
conditions = [{ when = "lamp.lit", code = "dark_already", message = "{lamp} is dark already" }]
duration = "0.5 s"
effects = ["!lamp.lit"]

[verbs.stroke]
phrase = "{actor} strokes {bellows}"
roles.bellows = "bellows"
duration = "0.5 s"
effects = ["bellows.strokes += 1"]

[objects]
ana = { is = "fitter" }
ben = { is = "fitter", at = [1.2, 0, 0] }
red = { at = [0.3, 0.9, 0.4], with.lamp = {} }
green = { at = [0.5, 0.9, 0.4], with.lamp = {} }
blue = { at = [0.7, 0.9, 0.4], with.lamp = {} }
bellows = { at = [0.1, 0.9, 0.4], with.bellows = {} }
"#;

/// `s.toml` is the bench with this procedure.
fn bench(procedure: &str) -> Desk {
    Desk::with(&[("s.toml", &format!("{BENCH}\n[procedure]\n{procedure}\n"))])
}

/// `s.toml` is a copy of one of the workshop's scenarios.
fn copy_of(name: &str) -> Desk {
    let text = fs::read_to_string(file(&format!("content/workshop/{name}.toml"))).unwrap();
    let desk = Desk::with(&[("s.toml", &format!("imports = ['workshop']\n{text}"))]);
    desk.copy_folder(&file("content/workshop/pictures"), "pictures");
    desk
}

fn play_with(desk: &Desk, scenario: &str, flags: &[&str], script: &str) -> Run {
    desk.piping(&[&["run", scenario, "--script", "-", "--json"], flags].concat(), script)
}

/// Each step that came to this state, in order.
fn steps(run: &Run, state: &str) -> Vec<String> {
    let own =
        run.events("step").into_iter().filter(|event| event["state"] == state && event["group"] == false);
    own.map(|event| event["step"].as_str().unwrap().to_owned()).collect()
}

fn charges(run: &Run) -> Vec<String> {
    run.events("mistake").iter().map(|event| event["charge"].as_str().unwrap().to_owned()).collect()
}
