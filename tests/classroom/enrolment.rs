//! Joining twice, renaming and removing.

use serde_json::json;

use super::clients::{Pipe, Socket};
use super::{Class, http, job, join, text};
use crate::support::{Desk, assert_says};

fn names(class: &Class, list: &str) -> Vec<String> {
    class.get("state")[list].as_array().unwrap().iter().map(|trainee| text(&trainee["name"])).collect()
}

#[test]
fn joining_twice_by_the_class_s_link_leads_back_to_the_attempt() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/nailing"]);
    join(&class.join_url(), &["--name", "Zoé Martin"], "ana grasp hammer").exits(0);
    for name in ["Zoé Martin", " zoé  MARTIN", "Zoe\u{301}\u{a0}Martin"] {
        join(&class.join_url(), &["--name", name], "expect holds(ana, hammer)").exits(0);
    }
    assert_says(class.refusal(json!({ "order": "add", "name": "zoé martin" })), &["in the class already"]);
    class.order(json!({ "order": "rename", "trainee": class.row("Zoé Martin")["id"], "name": "Z. Martin" }));
    join(&class.join_url(), &["--name", "Zoé Martin"], "expect holds(ana, hammer)").exits(0);
    assert_eq!(names(&class, "trainees"), ["Z. Martin"]);
}

#[test]
fn a_name_alone_does_not_open_somebody_else_s_attempt() {
    let desk = Desk::with(&[("r.csv", "name\nListed\n")]);
    let class = Class::serve(&desk, &["workshop/nailing", "--roster", "r.csv"]);
    join(&class.join_url(), &["--name", "Guest"], "").exits(0);
    let mut elsewhere = Socket::dial(&class.join_url(), None).unwrap();
    elsewhere.send(json!({ "is": "hello", "protocol": 1, "name": "Guest", "machine": "another" }));
    assert_says(elsewhere.until("refused"), &["Guest is in this class already", "your own link"]);

    class.order(json!({ "order": "new_link", "trainee": class.row("Guest")["id"] }));
    for name in ["Listed", "Guest"] {
        assert_says(join(&class.join_url(), &["--name", name], "").exits(2).stdout, &["your own link"]);
    }
    assert_eq!(names(&class, "trainees"), ["Listed", "Guest"]);
}

#[test]
fn a_new_name_is_on_earlier_results_and_outlasts_the_roster_until_that_is_edited() {
    let desk = Desk::with(&[("r.csv", "id,name\n1,Mispelt\n2,Other\n")]);
    let arguments = ["workshop/filter", "--roster", "r.csv"];
    let mut class = Class::serve(&desk, &arguments);
    join(&class.link("Mispelt"), &[], "ana switch_off pump").exits(0);
    for (name, cause) in [("other", "in the class already"), (" ", "cannot be empty")] {
        assert_says(class.refusal(json!({ "order": "rename", "trainee": "1", "name": name })), &[cause]);
    }
    class.order(json!({ "order": "rename", "trainee": "1", "name": "Corrected" }));
    class.kill();
    class = Class::serve(&desk, &arguments);
    let debrief = format!("attempts/{}/debrief", text(&class.row("Corrected")["attempt"]));
    for page in [class.read("results.csv"), class.read(&debrief)] {
        assert!(page.contains("Corrected") && !page.contains("Mispelt"), "{page}");
    }
    class.kill();
    desk.replace("r.csv", "Mispelt", "Edited");
    assert_eq!(names(&Class::serve(&desk, &arguments), "trainees"), ["Edited", "Other"]);
}

#[test]
fn somebody_who_is_removed_loses_their_link_and_keeps_their_results() {
    let desk = Desk::with(&[("r.csv", "id,name\n1,Leaver\n")]);
    let arguments = ["workshop/filter", "--roster", "r.csv"];
    let mut class = Class::serve(&desk, &arguments);
    let link = class.link("Leaver");
    let mut trainee = Pipe::open(&link, &[]);
    trainee.perform(&job("filter"));
    let results = class.read("results.csv");
    class.order(json!({ "order": "remove", "trainee": "1" }));
    assert_says(trainee.until("error"), &["removed you"]);

    class.kill();
    class = Class::serve(&desk, &arguments);
    class.order(json!({ "order": "assign", "scenario": "workshop/wheel", "mode": "guide" }));
    assert_eq!((names(&class, "trainees"), names(&class, "removed")), (vec![], vec!["Leaver".to_owned()]));
    assert_eq!(http(&link, None, &[]).0, 403);
    assert_eq!(class.read("results.csv"), results);
    assert!(!class.read("links.csv").contains("Leaver"));

    class.order(json!({ "order": "restore", "trainee": "1" }));
    assert_eq!(join(&link, &[], "").exits(0).end()["passed"], true);
}
