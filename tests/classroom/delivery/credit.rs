//! Which attempts count, and who they count for.

use serde_json::Value;

use super::{endpoint, exit, launch, serve, tally, whole_job};
use crate::classroom::learning::{NO_LOCKOUT, course, delivered};
use crate::classroom::lms::{Lms, verb};
use crate::classroom::{http, join};
use crate::support::{Desk, assert_says};

fn printed(desk: &Desk, recording: &str, flags: &[&str]) -> Vec<Value> {
    let run = desk.storm(&[&["report", recording, "--xapi"], flags].concat()).exits(0);
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn practice_with_hints_and_a_rewound_violation_passes_only_if_the_trainer_says_so() {
    let (desk, lms) = (Desk::new(), Lms::start());
    let mut class = serve(&desk, &["--lrs", &endpoint(&lms)], &[]);
    let script = format!("{NO_LOCKOUT}\nrewind 1000 s\nhint\nhint\nhint\n{}", whole_job());
    join(&class.join_url(), &["--name", "A"], &script).exits(0);
    assert_eq!(class.row("A")["outcome"], "passed");
    delivered(&class);
    assert_eq!(lms.verbs(), "initialized completed terminated");

    let recording = format!("storm-class/attempts/{}.rec", class.row("A")["attempt"].as_str().unwrap());
    let has_pass =
        |flags| printed(&desk, &recording, flags).iter().any(|statement| verb(statement) == "passed");
    assert_eq!([has_pass(&[]), has_pass(&["--credit", "practise"])], [false, true]);
    class.kill();
    class = serve(&desk, &["--lrs", &endpoint(&lms), "--credit", "practise"], &[]);
    delivered(&class);
    assert_eq!(lms.verbs(), "initialized completed terminated passed");
}

#[test]
fn a_course_asks_for_a_pass_only_in_a_mode_that_can_give_one() {
    let desk = Desk::new();
    for (flags, mode, move_on) in [
        (&[][..], "assess", "CompletedAndPassed"),
        (&["--mode", "practise"], "practise", "Completed"),
        (&["--mode", "practise", "--credit", "practise"], "practise", "CompletedAndPassed"),
    ] {
        serve(&desk, flags, &[]).kill();
        assert_says(course(&desk), &[&format!("&quot;{mode}&quot;"), &format!("moveOn=\"{move_on}\"")]);
    }
    // The LMS still has the last package, and the server has been started without --credit.
    let lms = Lms::start();
    let launch = lms.launch(&course(&desk), "Normal");
    let class = serve(&desk, &[], &[]);
    assert_eq!(http(&launch, None, &[]).0, 200);
    assert_says(&tally(&class)["notes"], &["waits for a pass", "Learner <b>1</b>"]);
}

#[test]
fn a_unit_that_shows_the_job_is_completed_by_watching_it() {
    let (desk, lms) = (Desk::new(), Lms::start());
    let _class = serve(&desk, &["--mode", "demonstrate"], &[]);
    let link = launch(&lms, &desk, 1, "Zoe");
    join(&link, &[], "wait until procedure == \"complete\"").exits(0);
    assert_eq!(exit(&link).0, 303);
    assert_eq!(lms.verbs(), "initialized completed terminated");
}

#[test]
fn trainee_1_of_two_classes_is_two_people_unless_the_classes_share_a_home_page() {
    let account = |flags: &[&str]| {
        let (desk, lms) = (Desk::with(&[("class.csv", "id,name\n1,Zoe")]), Lms::start());
        serve(&desk, &[&["--roster", "class.csv"], flags].concat(), &[]).kill();
        let class = serve(&desk, &["--lrs", &endpoint(&lms)], &[]);
        join(&class.link("Zoe"), &[], "ana switch_off pump").exits(0);
        delivered(&class);
        lms.records().statements[0]["actor"]["account"].clone()
    };
    assert_ne!(account(&[]), account(&[]));
    let shared = account(&["--home-page", "https://people.example"]);
    assert_eq!(shared, serde_json::json!({ "homePage": "https://people.example", "name": "1" }));

    let desk = Desk::with(&[("a.script", "ana switch_off pump")]);
    let [first, second] = ["a.rec", "b.rec"].map(|name| {
        desk.storm(&["run", "workshop/filter", "--script", "a.script", "--record", name]).exits(0);
        printed(&desk, name, &[])[0]["actor"]["account"].clone()
    });
    assert_ne!(first, second);
}
