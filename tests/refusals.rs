//! A refusal is data: a code, typed values, and words that name them.

use serde_json::json;

use crate::support::{Desk, assert_says, file};

#[test]
fn a_third_thing_is_refused_because_the_hands_are_full() {
    let run = Desk::new().play("workshop/nailing", "ana grasp hammer\nana grasp plank\n").exits(1);
    let refused = &run.events("refused")[0];
    assert_eq!(refused["code"], "hands_full");
    assert_eq!(refused["reason"], "ana's hands are full: ana holds nail and ana holds hammer");
}

#[test]
fn a_wrong_thread_is_refused_with_both_sizes() {
    let run =
        Desk::new().play("workshop/plug", "ana grasp small_plug\nana insert small_plug block\n").exits(1);
    let refused = &run.events("refused")[0];
    assert_says(&refused["reason"], &["M12", "M16"]);
    assert_eq!(
        refused["values"],
        json!({ "part": "small_plug", "part_size": "M12", "hole": "block", "hole_size": "M16" })
    );
}

#[test]
fn a_wrong_tool_is_refused_with_quantities() {
    let script = "ana grasp plug\nana insert plug block\nana grasp small_wrench\nwhy ana screw plug\n";
    let why = &Desk::new().play("workshop/plug", script).exits(0).results()[0];
    assert_eq!(why["reason"], "small_wrench is 17 mm, plug needs 24 mm");
    assert_eq!(why["values"]["tool_size"], json!({ "value": 17.0, "unit": "mm", "si": 0.017 }));
}

#[test]
fn a_partner_s_guard_shows_in_why_and_leaves_the_offers() {
    let script = "ana grasp locked_plug\nana insert locked_plug block\nana grasp driver\nana screw locked_plug\n\
                  offers ana\nana jam locked_plug\noffers ana\nwhy ana unscrew locked_plug\n";
    let [before, after, why] =
        &Desk::new().play(&file("tests/scenarios/partner.toml"), script).exits(0).results()[..]
    else {
        panic!()
    };
    assert_says(before, &["ana unscrew locked_plug"]);
    assert!(!after.to_string().contains("unscrew"));
    assert_eq!((&why["possible"], &why["code"]), (&json!(false), &json!("lock_nut")));
}

#[test]
fn asking_and_being_refused_leave_no_trace() {
    let desk = Desk::new();
    let plain = desk.play("workshop/nailing", "ana grasp hammer\n").end();
    let script =
        "offers ana\nwhy ana nail plank\nrefuse ana nail plank\nrefuse ana grasp plank\nana grasp hammer\n";
    let curious = desk.play("workshop/nailing", script).exits(1);
    assert_eq!(curious.events("done")[3]["message"], "this was not refused");
    assert_eq!(curious.end()["hash"], plain["hash"]);
}

#[test]
fn a_trainee_sees_no_hidden_field() {
    let scenario = crate::support::plug_scenario().replace(
        "with.thread.size = \"M16\" }\nplug",
        "with.thread.size = \"M16\", hidden = [\"thread.size\"] }\nplug",
    );
    let desk = Desk::with(&[("s.toml", &scenario)]);
    let script = "ana grasp small_plug\ntry ana insert small_plug block\nwhy ana insert small_plug block\nshow block\nshow block.size\nexpect block.size == 'M10'\nsave x\n";
    assert_says(desk.play("s.toml", script).stdout, &["M16"]);
    for format in [&["--json"][..], &[]] {
        let run = desk
            .piping(&[&["run", "s.toml", "--script", "-", "--as", "ana"], format].concat(), script)
            .exits(1);
        assert!(!run.stdout.contains("M16"), "{}", run.stdout);
        assert_says(run.stdout, &["block is (hidden)", "it reads a hidden field", "a trainee cannot"]);
    }
}

#[test]
fn a_false_expectation_gives_the_values() {
    let run = Desk::new()
        .play("workshop/plug", "expect abs(plug.torque - 40 Nm) < 1 Nm || screwed(plug, block)\n")
        .exits(1);
    assert_eq!(
        run.events("done")[0]["message"],
        "this is false: plug.torque is 0 Nm, screwed(plug, block) is false"
    );
}
