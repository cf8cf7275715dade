//! The trainer's pages and the debrief, as axe-core judges them.

use serde_json::json;

use super::clients::Pipe;
use super::{Class, job, join, text};
use crate::support::{Desk, node, skip};

#[test]
fn the_trainer_s_pages_dialogs_and_debriefs_have_no_serious_violation() {
    if std::process::Command::new("chromium").arg("--version").output().is_err() {
        return skip("there is no chromium");
    }
    let desk = Desk::with(&[("r.csv", "id,name\n1,Done\n2,Stuck\n3,Late\n")]);
    let class = Class::serve(&desk, &["workshop/filter", "--roster", "r.csv"]);
    join(&class.link("Done"), &[], &format!("hint\n{}", job("filter").join("\n"))).exits(0);
    let mut trainee = Pipe::open(&class.link("Stuck"), &[]);
    trainee.perform(&["hint", "hint", "hint"]);
    class.order(json!({ "order": "inject", "trainee": "2", "fault": "bad_seal" }));
    class.order(json!({ "order": "message", "trainees": ["3"], "text": "Hello" }));
    node("axe-core", "classroom/accessibility.cjs", &[&text(&class.listening["trainer_url"])]);
}
