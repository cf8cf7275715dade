//! What is a mistake and what is another valid way, on scenarios other than the shipped ones.

use super::{bench, charges, play_with};
use crate::support::{Desk, Run, assert_says};

const FUSES: &str = r#"[objects]
ida = { is = "human", at = [0, 0, 2] }
cart = { is = "bench" }
fuse5 = { is = "thing", on = "cart", with.component.shape = "blade" }
fuse30 = { is = "thing", on = "cart", with.component.shape = "blade" }
radio = { at = [3, 1, 0], with.seat.accepts = "blade" }
fan = { at = [3.3, 1, 0], with.seat.accepts = "blade" }
[procedure]
any_order = ["small", "big"]
steps.small = { say = "Fit the 5 A fuse for the radio.", goal = "seated(fuse5, radio)" }
steps.big = { say = "Fit the 30 A fuse for the fan.", goal = "seated(fuse30, fan)" }
"#;

/// A frame with so many bolts, a wrench that is made for them, and an adjustable one that is nearer.
pub(super) fn bolts(count: usize, procedure: &str) -> Desk {
    let each = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let start = each(&|at| format!("'screwed(b{at}, frame.h{at}, torque = 5 Nm)', "));
    let holes =
        each(&|at| format!("parts.h{at} = {{ is = 'hole', at = [0, 0.9, {}] }}\n", at as f64 * 0.04 - 0.15));
    let objects = each(&|at| format!("b{at} = {{ is = 'bolt', with.thread.head = '19 mm' }}\n"));
    let scenario = format!(
        "start = [{start}]\n[types.frame]\nsize = [0.18, 0.9, 0.6]\nsolid = true\n{holes}\
        [objects]\nana = {{ is = 'human', at = [0, 0, 1] }}\nframe.is = 'frame'\nbench = {{ is = 'bench', at = [0, 0, 2.5] }}\n\
        adjustable = {{ is = 'wrench', on = 'bench', at = [0, 0, -0.2] }}\n\
        wrench = {{ is = 'wrench', on = 'bench', at = [0.6, 0, 0.2], with.wrench.size = '19 mm' }}\n{objects}\
        [procedure]\n{procedure}\n{}",
        each(&|at| format!("steps.s{at}.goal = '!engaged(b{at})'\n")),
    );
    Desk::with(&[("s.toml", &scenario)])
}

fn guided(desk: &Desk, script: &str) -> Run {
    play_with(desk, "s.toml", &["--mode", "guide"], script).exits(0)
}

#[test]
fn a_part_in_the_wrong_place_is_one_mistake_and_taking_it_out_is_free() {
    let desk = Desk::with(&[("s.toml", FUSES)]);
    let twice = "refuse ida fit fuse30 radio because wrong_place\n".repeat(2);
    let run = guided(&desk, &format!("ida grasp fuse30\n{twice}"));
    assert_eq!(charges(&run), ["part"]);
    assert_says(&run.events("mistake")[0]["reason"], &["fuse30", "radio", "for the fan"]);
    let script = "ida grasp fuse30\nida fit fuse30 radio\nida remove fuse30\nida fit fuse30 fan\nida grasp fuse5\nida fit fuse5 radio";
    assert_eq!(desk.play("s.toml", script).exits(0).end()["score"], 0.95);
}

#[test]
fn a_hose_that_is_tightened_on_the_wrong_port_is_one_mistake() {
    let script = "ana grasp wrench & ben grasp spanner\nana grasp supply.a\nana insert supply.a pump.tank.inlet\n\
        ben steady pump.tank.inlet\nana screw supply.a torque=40 Nm\nana unscrew supply.a\nana remove supply.a\n\
        ana insert supply.a pump.outlet";
    assert_eq!(charges(&Desk::new().play("workshop/hydraulics", script).exits(0)), ["part"]);
}

#[test]
fn hastening_what_would_come_slowly_is_advised_and_free() {
    let script = include_str!("../../content/workshop/hydraulics.script");
    let (leaking, _) = script.split_once("ana grasp padlock").unwrap();
    let run =
        Desk::new().play("workshop/hydraulics", &format!("{leaking}hint ben exact\nben open unit.bleed"));
    assert_says(&run.results().last().unwrap()["do"], &["open unit.bleed"]);
    assert_eq!(charges(&run.exits(0)), ["value", "order"]);
}

#[test]
fn a_bolt_that_is_undone_before_its_turn_is_one_mistake() {
    let desk = bolts(2, "sequence = ['s0', 's1']");
    assert_eq!(
        charges(&guided(&desk, "ana grasp wrench\nrefuse ana unscrew b1 because wrong_order")),
        ["order"]
    );
    let script =
        "ana grasp wrench\nana unscrew b1\nana remove b1\nana put b1 bench\nana unscrew b0\nana remove b0";
    assert_eq!(desk.play("s.toml", script).exits(0).end()["score"], 0.95);
}

#[test]
fn any_of_many_open_steps_may_be_begun_first() {
    let steps: Vec<_> = (0..9).map(|at| format!("s{at}")).collect();
    let script: String = (0..9).rev().map(|at| format!("ana unscrew b{at}\n")).collect();
    let run =
        guided(&bolts(9, &format!("any_order = {steps:?}")), &format!("ana grasp adjustable\n{script}"));
    assert_eq!(charges(&run), [""; 0]);
}

#[test]
fn a_barred_tool_is_charged_on_the_way_to_a_goal_and_an_allowed_one_in_hand_is_used() {
    let desk = bolts(1, "sequence = ['s0']\nsteps.s0.tool = 'adjustable'");
    assert_eq!(charges(&desk.play("s.toml", "ana grasp wrench\nana unscrew b0").exits(0)), ["tool"]);
    let both = "ana grasp wrench\nana grasp adjustable\n";
    let run =
        guided(&desk, &format!("{both}refuse ana unscrew b0 tool=wrench because wrong_tool\nana unscrew b0"));
    assert_says(run.stdout, &["unscrews b0 with adjustable"]);
    play_with(&desk, "s.toml", &["--record", "a.rec"], &format!("{both}ana unscrew b0")).exits(0);
    desk.storm(&["replay", "a.rec"]).exits(0);
}

#[test]
fn each_try_with_a_tool_that_does_not_fit_is_charged() {
    let desk = bolts(1, "sequence = ['s0']");
    desk.replace("s.toml", "with.wrench.size = '19 mm'", "with.wrench.size = '13 mm'");
    let script = format!("ana grasp wrench\n{}", "try ana unscrew b0\n".repeat(3));
    assert_eq!(charges(&desk.play("s.toml", &script).exits(0)), ["tool"; 3]);
}

#[test]
fn a_change_that_no_step_is_about_is_a_mistake_and_looking_is_not() {
    let desk =
        bench("sequence = ['red', 'look']\nsteps.red.goal = 'red.lit'\nsteps.look.do = 'inspect bellows'");
    desk.replace("s.toml", "with.bellows = {}", "with.bellows = {}, with.inspectable = {}");
    let script =
        "ana inspect bellows\nana light blue\nana douse blue\nana stroke bellows\nana stroke bellows";
    assert_eq!(charges(&desk.play("s.toml", script).exits(0)), ["order", "order"]);
    desk.replace("s.toml", "[procedure]", "[procedure]\nallows = ['blue', 'bellows']");
    assert_eq!(charges(&guided(&desk, script)), [""; 0]);
}

#[test]
fn one_action_that_is_out_of_order_and_breaks_two_rules_is_one_mistake() {
    let run = Desk::new().play("workshop/filter", super::tutoring::NO_LOCKOUT).exits(0);
    assert_eq!(charges(&run), ["critical"]);
    assert!(run.events("mistake")[0]["actor"] == "ana" && run.events("breach").len() == 1, "{}", run.stdout);
}

#[test]
fn a_longer_way_is_free_and_so_is_shutting_what_it_opened() {
    let desk = bench(
        "sequence = ['some', 'pump']\nsteps.some.goal = 'red.lit || (green.lit && blue.lit)'\nsteps.pump.do = 'stroke bellows'",
    );
    let run = guided(&desk, "ana light green\nana light red\nana douse green\nana stroke bellows");
    assert_eq!(run.end()["score"], 1.0);
}

#[test]
fn a_partner_who_finishes_a_step_meanwhile_is_nobodys_mistake() {
    let desk = bench(
        "roles = { first = 'ana', second = 'ben' }\nany_order = ['red', 'green']\n\
        steps.red = { goal = 'red.lit', role = 'first' }\nsteps.green = { goal = 'green.lit', role = 'second' }",
    );
    desk.replace("s.toml", "[objects]", "[objects]\ncup = { is = 'thing', at = [-3, 0, 0] }");
    assert_eq!(guided(&desk, "begin ben light green\nana grasp cup\nana light red").end()["score"], 1.0);
}

#[test]
fn undoing_a_bolt_that_no_step_is_about_is_a_mistake() {
    let desk = bolts(2, "sequence = ['s0']");
    desk.replace("s.toml", "steps.s1.goal = '!engaged(b1)'", "");
    guided(&desk, "ana grasp wrench\nrefuse ana unscrew b1 because wrong_order\nana unscrew b0");
}

#[test]
fn a_wire_may_go_either_way_round() {
    let script = "ana grasp feed.a\nana connect feed.a breaker.line\nana grasp feed.b\nana connect feed.b battery.plus";
    let scenario = crate::support::file("plugins/examples/electrics/demo.toml");
    assert_eq!(charges(&Desk::new().play(&scenario, script).exits(0)), [""; 0]);
}

fn tight(hole: usize) -> String {
    format!("'any(b in bolt: engaged(b, frame.h{hole}) && abs(b.torque - 10 Nm) <= 1 Nm)'")
}

#[test]
fn order_counts_where_any_bolt_will_do() {
    let desk = bolts(2, "sequence = ['s0', 's1']");
    (0..2).for_each(|at| desk.replace("s.toml", &format!("'!engaged(b{at})'"), &tight(at)));
    let script = "ana grasp wrench\nrefuse ana screw b1 torque=10 Nm because wrong_order\n\
        refuse ana screw b1 torque=30 Nm because wrong_order\nana screw b0 torque=10 Nm\n\
        refuse ana unscrew b0 because wrong_order\nana screw b1 torque=10 Nm";
    assert_eq!(guided(&desk, script).end()["procedure"], "complete");
}

#[test]
fn a_torque_that_meets_the_goal_and_strips_the_thread_is_a_mistake() {
    let desk = bolts(1, "sequence = ['s0']");
    desk.replace("s.toml", "!engaged(b0)", "b0.torque >= 20 Nm");
    let script =
        "ana grasp wrench\nrefuse ana screw b0 torque=200 Nm because wrong_value\nana screw b0 torque=60 Nm";
    assert_eq!(charges(&guided(&desk, script)), ["value"]);
}

#[test]
fn undoing_a_kept_step_is_a_new_mistake_in_each_step() {
    let desk = bench(
        "sequence = ['job', 'off']\nsteps.job.sequence = ['red', 'green', 'blue']\nsteps.red = { goal = 'red.lit', keep = true }\n\
        steps.green.goal = 'green.lit'\nsteps.blue.goal = 'blue.lit'\nsteps.off.goal = '!red.lit'",
    );
    let script = "ana light red\nana douse red\nana light red\nana light green\nana douse red";
    assert_eq!(charges(&desk.play("s.toml", script).exits(0)), ["order", "order"]);
}

#[test]
fn each_later_step_that_is_done_early_is_a_mistake() {
    let desk = bolts(3, "sequence = ['s0', 's1', 's2']");
    (0..3).for_each(|at| desk.replace("s.toml", &format!("'!engaged(b{at})'"), &tight(at)));
    let script =
        "ana grasp wrench\nana screw b2 torque=10 Nm\nana screw b1 torque=10 Nm\nana screw b0 torque=10 Nm";
    assert_eq!(charges(&desk.play("s.toml", script).exits(0)), ["order", "order"]);
}

#[test]
fn refitting_an_old_part_is_a_mistake_while_another_step_is_open_too() {
    let desk = Desk::with(&[("s.toml", FUSES)]);
    desk.replace(
        "s.toml",
        "[objects]",
        "start = ['seated(old, fan)']\n[objects]\nold = { is = 'thing', with.component.shape = 'blade' }",
    );
    assert_eq!(
        charges(&guided(&desk, "ida remove old\nrefuse ida fit old fan because wrong_place")),
        ["part"]
    );
}
