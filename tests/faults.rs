//! A plugin that fails is named, leaves no trace, and does not stop the run.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use storm_sandbox::Sandbox;
use storm_sim::{Input, Simulation};
use storm_world::plugin::{Call, StepOutput, Trap};
use storm_world::{Event, Plugins};

use crate::support::{Desk, asking, assert_says, file, start, value, wait};

fn scenario(objects: &str) -> Desk {
    let people = "ana = { is = 'human' }\nben = { is = 'human', at = [2, 0, 0] }\nhammer = { is = 'hammer', at = [0, 0, 0.5] }";
    Desk::with(&[(
        "s.toml",
        &format!(
            "plugins = ['{}']\n[objects]\n{people}\n{objects}",
            file("tests/scenarios/plugins/faulty.wasm")
        ),
    )])
}

#[test]
fn verify_names_a_plugin_that_fails_in_its_rehearsals() {
    for (when, task, verdict) in
        [("poke", "do = 'poke bad good'", "stuck"), ("tick", "goal = 'holds(ana, hammer)'", "finishable")]
    {
        let desk = scenario(&format!(
            "bad.with.faulty = {{ how = 'panic', when = '{when}' }}\ngood.with.faulty = {{}}\n\
             [procedure]\nsequence = ['job']\nsteps.job.{task}"
        ));
        let run = desk.storm(&["verify", "s.toml", "--json"]).exits(1);
        let [fault] = &run.events("fault")[..] else { panic!("{}", run.stdout) };
        assert_eq!([&fault["object"], &run.end()["verdict"]], ["bad", verdict]);
        assert_says(desk.storm(&["verify", "s.toml"]).stdout, &["FAULT", "told to", "A plugin failed"]);
    }
}

#[test]
fn each_kind_of_failure_is_named_and_undone_and_the_run_goes_on() {
    let causes = [
        ("panic", "told to"),
        ("loop", "ran out of fuel"),
        ("memory", "ran out of memory"),
        ("nan", "`draw` must be a finite number, not NaN"),
        ("recursion", "overflowed its stack"),
        ("flood", "messages in one step"),
        ("output", "more output"),
        ("questions", "more questions"),
        ("trespass", "act on hammer, which is not its own"),
    ];
    for (how, cause) in causes {
        let desk = scenario(&format!(
            "bad.with.faulty = {{ how = '{how}', victim = 'hammer' }}\ngood.with.faulty = {{}}"
        ));
        let run = desk
            .play(
                "s.toml",
                "wait 1 s\nexpect bad.ticks == 2 && good.ticks == 30\nana grasp hammer\nshow bad\n",
            )
            .exits(0);
        let [fault] = &run.events("fault")[..] else { panic!("{how}: {run:?}") };
        assert_eq!(
            (fault["plugin"].as_str(), fault["object"].as_str(), fault["tick"].as_u64()),
            (Some("faulty"), Some("bad"), Some(3))
        );
        assert_says(&fault["message"], &[cause]);
        assert!(run.events("notice").iter().all(|notice| notice["text"] == "good makes a fuss"), "{how}");
        assert_eq!(run.results()[0]["suspended"][0], "faulty");
    }
}

#[test]
fn the_rest_of_a_batch_ends_as_if_the_culprit_had_behaved() {
    let crowd = |how: &str| {
        (0..1000)
            .map(|number| {
                format!("o{number}.with.faulty.how = '{}'\n", if number == 123 { how } else { "never" })
            })
            .collect::<String>()
    };
    let [mut clean, mut spoiled] = ["never", "panic"].map(|how| start(&scenario(&crowd(how)).load("s.toml")));
    [&mut clean, &mut spoiled].into_iter().for_each(|simulation| wait(simulation, 3));
    let differs = |number: &u32| {
        value(&clean, &format!("o{number}.draw")) != value(&spoiled, &format!("o{number}.draw"))
    };
    assert_eq!((0..1000).filter(differs).collect::<Vec<u32>>(), [123]);
}

#[test]
fn a_step_and_its_commands_roll_back_together() {
    let desk =
        scenario("a.with.faulty = {}\nb.with.faulty = { how = 'panic', when = 'poke' }\nc.with.faulty = {}");
    let script = "try ana poke a b & ben poke c a\nexpect a.pokes == 1 && b.pokes == 0 && c.pokes == 1\nrefuse ana poke a b because suspended\n";
    let run = desk.play("s.toml", script).exits(0);
    assert_eq!(
        (run.events("fault").len(), run.events("refused")[0]["code"].as_str()),
        (1, Some("plugin_fault"))
    );
}

#[test]
fn a_listener_that_traps_in_a_hand_over_loses_nothing() {
    for when in ["start", "end"] {
        let trap = format!("with.faulty = {{ how = 'panic', when = '{when}', relation = 'standard:holds' }}");
        let desk = scenario(&format!(
            "gift = {{ is = 'thing', {trap} }}\ncho = {{ is = 'human', {trap}, parts.right_hand.{trap} }}"
        ));
        let script = "cho grasp gift\ncho give gift ben\nexpect holds(ben, gift) && !holds(cho, _) && gift.holder == ben\n";
        assert_eq!(desk.play("s.toml", script).exits(0).events("fault").len(), 3);
    }
}

fn tied(facts: &str) -> Desk {
    let rest = "[verbs.untie]\nroles.one = {}\neffects = ['!tied(one, _)']\n[objects]\nana.is = 'human'\n";
    let things = "a.with.faulty = {}\nb.with.faulty = {}\nc.with.faulty = {}\n";
    Desk::with(&[(
        "s.toml",
        &format!(
            "plugins = ['{}']\nstart = [{facts}]\n{rest}{things}",
            file("tests/scenarios/plugins/faulty.wasm")
        ),
    )])
}

#[test]
fn a_relation_that_faults_is_still_told_of_its_end() {
    let run = tied(r#""tied(a, b, panics = 'step')""#)
        .play("s.toml", "wait 2 s\nexpect !tied(a, b) && a.pokes == 1\n")
        .exits(0);
    assert_eq!(run.events("fault").len(), 1);
}

#[test]
fn a_relation_that_faults_on_ending_does_not_fail_whoever_ended_it() {
    let run = tied(r#""tied(a, b, panics = 'end')""#)
        .play("s.toml", "ana untie a\nexpect !tied(a, b) && a.pokes == 0\n")
        .exits(0);
    assert_eq!(run.events("fault").len(), 1);
}

#[test]
fn a_relation_cannot_hang_a_tick_through_what_it_starts_on_ending() {
    for (how, cause) in [("heir", "told to"), ("heirs", "more than 16 rounds")] {
        let desk = tied(&format!(r#""tied(a, b, panics = '{how}')""#));
        let run = desk.play("s.toml", "try ana untie a\nexpect !tied(a, b)\n").exits(0);
        assert_says(&run.events("fault")[0]["message"], &[cause]);
    }
}

#[test]
fn a_group_that_faults_shows_it_and_recovers_when_it_changes() {
    let desk = tied("'tied(a, b)', 'tied(c, b)'");
    let results = desk.play("s.toml", "wait 1 s\nshow a\nana untie c\nshow a\n").exits(0).results();
    assert_eq!(
        [&results[0]["suspended"], &results[1]["suspended"]].map(ToString::to_string),
        [r#"["bundle"]"#, "[]"]
    );
}

#[test]
fn check_reports_a_fault_at_the_start() {
    let desk = tied("");
    desk.write(
        "s.toml",
        std::fs::read_to_string(desk.path("s.toml")).unwrap()
            + "d.with.faulty = { how = 'panic', when = 'creation' }",
    );
    assert_says(
        desk.storm(&["check", "s.toml"]).exits(2).stderr,
        &["the plugin faulty fails in `faulty` for d"],
    );
}

/// A step of one instance: its tick, plugin, kind, object, and the messages that it had.
type Point = (u64, usize, u32, u64, Vec<u32>);

/// Notes every point at which plugin code runs, and traps at one of them.
struct Saboteur {
    inner: Sandbox,
    seen: Arc<Mutex<BTreeSet<Point>>>,
    target: Option<Point>,
}

impl Plugins for Saboteur {
    fn step(&mut self, call: Call) -> Result<StepOutput, Trap> {
        for (row, object) in (0..).zip(&call.batch.objects) {
            let inbox = call
                .batch
                .inbox
                .iter()
                .filter(|messages| messages.rows.contains(&row))
                .map(|messages| messages.signature);
            let point = (call.batch.tick, call.plugin, call.entry, *object, inbox.collect());
            if self.target.as_ref() == Some(&point) {
                return Err(Trap("sabotage".to_owned()));
            }
            self.seen.lock().unwrap().insert(point);
        }
        self.inner.step(call)
    }

    fn check(&mut self, call: Call) -> Result<Vec<u32>, Trap> {
        self.inner.check(call)
    }

    fn fresh(&self) -> Box<dyn Plugins> {
        self.inner.fresh()
    }
}

#[test]
fn a_trap_at_any_point_of_a_hand_over_neither_loses_nor_doubles_the_object() {
    let text = "start = ['holds(ana, hammer)']\n[objects]\nana.is = 'human'\nben = { is = 'human', at = [3, 0, 0] }\nhammer.is = 'hammer'\n";
    let scenario = Desk::with(&[("s.toml", text)]).load("s.toml");
    let hand_over = |target: Option<Point>| {
        let (seen, is_sabotaged) = (Arc::default(), target.is_some());
        let plugins = Saboteur { inner: Sandbox::new(&scenario.plugins), seen: Arc::clone(&seen), target };
        let mut simulation = Simulation::start(scenario.simulation_inputs(), 0, Box::new(plugins)).unwrap().0;
        let (mut input, mut faults) = (asking(&simulation, "ana give hammer ben"), 0);
        for _ in 0..150 {
            faults += simulation
                .tick(&std::mem::take::<Input>(&mut input))
                .events
                .iter()
                .filter(|event| matches!(event, Event::PluginFailure(_)))
                .count();
            assert!(
                value(&simulation, "count(h in hand: holds(_, hammer, h)) == (hammer.carrier ? 1 : 0)")
                    .is_true()
            );
        }
        assert_eq!(faults, usize::from(is_sabotaged));
        let ending = ["holds(ana, hammer)", "holds(ben, hammer)", "hammer.position.y == 0"]
            .map(|place| value(&simulation, place).is_true());
        assert_eq!(ending.iter().filter(|is_there| **is_there).count(), 1);
        (ending, seen.lock().unwrap().iter().filter(|point| point.0 > 0).cloned().collect::<Vec<Point>>())
    };
    let (ending, points) = hand_over(None);
    assert_eq!(ending, [false, true, false]);
    assert!(points.len() >= 6, "{points:?}");
    let endings: BTreeSet<[bool; 3]> = points.into_iter().map(|point| hand_over(Some(point)).0).collect();
    assert!(endings.contains(&[true, false, false]), "a trap in the giving leaves it with the giver");
}

#[test]
fn a_file_that_is_no_plugin_is_refused_with_the_cause() {
    let good = std::fs::read(file("tests/scenarios/plugins/cooling.wasm")).unwrap();
    let mut newer = good.clone();
    for start in 0..newer.len() - 6 {
        if &newer[start..start + 6] == b"@0.1.0" {
            newer[start + 3] = b'9';
        }
    }
    let desk = Desk::with(&[("s.toml", "plugins = ['p.wasm']")]);
    let cases: [(&[u8], &str); 5] = [
        (b"hello", "not a wasm file"),
        (b"\0asm\x01\0\0\0", "plain wasm module"),
        (&good[..good.len() / 2], "cut short"),
        (b"\0asm\x0d\0\x01\0", "not a Storm plugin"),
        (&newer, "@0.9.0`, and this Storm runs version 0.1.x"),
    ];
    for (bytes, cause) in cases {
        desk.write("p.wasm", bytes);
        assert_says(desk.storm(&["check", "s.toml"]).exits(2).stderr, &["s.toml:1", "p.wasm", cause]);
    }
}
