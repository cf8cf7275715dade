//! What a request acts on, where a walk ends, what verbs and guards can read, and how their numbers are worded.

use crate::support::{Desk, assert_says};

/// Runs a script on a scenario, and demands that every line pass.
#[track_caller]
fn passes(scenario: &str, script: &str) {
    Desk::with(&[("s.toml", scenario), ("s.script", script)]).storm(&["run", "s.toml"]).exits(0);
}

const RELAY: &str = r#"
start = ["seated(relay, rail)"]
[types.relay]
is = "thing"
with.component.shape = "din"
parts.hole = { is = "hole", at = [0, 0.1, 0] }
parts.screw = { is = "plug", loose = true }
start = ["engaged(screw, hole)"]
[objects]
ana = { is = "human", at = [0, 0, 0.6] }
rail = { at = [0, 1, 0], with.seat.accepts = "din" }
relay = { is = "relay" }
"#;

#[test]
fn a_verb_acts_on_the_thing_that_was_named_and_not_on_its_part() {
    passes(RELAY, "ana remove relay\nexpect !seated(relay) && holds(ana, relay) && engaged(relay.screw)");
    passes(RELAY, "ana remove relay.screw\nexpect seated(relay) && !engaged(relay.screw)");
}

#[test]
fn a_refusal_for_the_named_thing_does_not_pass_the_verb_on_to_its_part() {
    let loose = RELAY.replace("start = [\"seated(relay, rail)\"]", "");
    passes(&loose, "refuse ana remove relay because not_fitted\nexpect engaged(relay.screw)");
}

#[test]
fn a_thing_that_no_verb_of_the_name_applies_to_stands_for_its_part() {
    let plain =
        RELAY.replace("start = [\"seated(relay, rail)\"]", "").replace("with.component.shape = \"din\"", "");
    passes(&plain, "ana remove relay\nexpect holds(ana, relay.screw)");
}

#[test]
fn a_procedure_tells_removing_a_thing_from_removing_its_part() {
    for task in ["goal = '!seated(relay)'", "do = 'remove relay'"] {
        let scenario = format!(
            "{RELAY}[procedure]\nsequence = ['off']\n[procedure.steps.off]\nsay = 'Take it off.'\n{task}\n"
        );
        let desk = Desk::with(&[("s.toml", &scenario)]);
        let end = desk.storm(&["verify", "s.toml", "--json"]).exits(0).end();
        assert_eq!(end["script"], serde_json::json!(["ana remove relay"]), "{task}");
        let wrong = desk.play("s.toml", "try ana remove relay.screw\n").exits(0).end();
        assert_eq!(wrong["procedure"], "incomplete", "{task}");
    }
}

/// A room of this size with walls around it, and a doorway of this width on the side away from `ida`.
fn room(size: [f64; 3], doorway: f64) -> String {
    let [width, _, depth] = size;
    let (x, z, pier) = (width / 2.0, depth / 2.0, (width - doorway) / 2.0);
    let offset = x - pier / 2.0;
    format!(
        "[verbs.sweep]\nroles.floor = {{}}\n[objects]\n\
         ida = {{ is = 'human', at = [0, 0, -{}] }}\n\
         kitchen = {{ size = {size:?} }}\n\
         back = {{ is = 'wall', at = [0, 0, -{z}], size = [{width}, 2.5, 0.15] }}\n\
         west = {{ is = 'wall', at = [-{x}, 0, 0], size = [0.15, 2.5, {depth}] }}\n\
         east = {{ is = 'wall', at = [{x}, 0, 0], size = [0.15, 2.5, {depth}] }}\n\
         left = {{ is = 'wall', at = [-{offset}, 0, {z}], size = [{pier}, 2.5, 0.15] }}\n\
         right = {{ is = 'wall', at = [{offset}, 0, {z}], size = [{pier}, 2.5, 0.15] }}\n",
        z + 0.6
    )
}

#[test]
fn a_walk_to_a_room_ends_inside_it() {
    for size in [[8.0, 0.01, 8.0], [8.0, 0.0, 8.0], [8.0, 2.5, 8.0], [2.0, 2.5, 2.0], [3.0, 0.0, 40.0]] {
        passes(&room(size, 0.9), "ida walk kitchen\nexpect inside(ida, kitchen)");
    }
    let furnished =
        room([4.0, 0.0, 4.0], 0.9) + "table = { is = 'bench' }\nben = { is = 'human', at = [1, 0, 5] }\n";
    passes(
        &furnished,
        "ida walk kitchen & ben walk kitchen\nexpect inside(ida, kitchen) && inside(ben, kitchen)",
    );
    passes(&room([8.0, 0.01, 8.0], 0.9), "ida sweep kitchen\nexpect inside(ida, kitchen)");
}

#[test]
fn a_thing_that_is_let_into_a_wall_is_reached_from_its_own_side() {
    let scenario = room([8.0, 0.01, 8.0], 0.9) + "light = { is = 'switch', at = [0, 1.2, -3.9] }\n";
    passes(&scenario, "ida switch_on light\nexpect light.on && inside(ida, kitchen)");
}

#[test]
fn a_walk_to_a_room_with_no_way_in_is_refused() {
    let script = "refuse ida walk kitchen because no_path\nrefuse ida sweep kitchen because no_path";
    passes(&room([8.0, 0.01, 8.0], 0.0), script);
}

#[test]
fn a_walk_stops_short_of_a_machine_and_at_a_distance_that_is_asked_for() {
    let scenario = "[objects]\nida = { is = 'human', at = [0, 0, -20] }\nlathe = { at = [9, 0, 0], size = [2, 2, 1.2] }\n\
                    yard = { size = [8, 0, 8] }\n";
    let script = "ida walk yard within=5 m\nexpect !inside(ida, yard) && ida.position.z > -9 m\n\
                  ida walk lathe\nexpect !inside(ida, lathe) && distance(ida, lathe) < 2 m\n\
                  ida walk yard\nexpect inside(ida, yard)";
    passes(scenario, script);
}

#[test]
fn a_verb_ranges_over_a_type() {
    let scenario = r#"
        start = ["engaged(b1, block)", "engaged(bung, other)"]
        [types.stay]
        is = "bolt"
        [types.tally]
        fields.bolts = 0
        [verbs.lift]
        roles.load = "weight"
        conditions = [{ when = "all(b in bolt: !engaged(b) && b.torque == 0)", code = "bolted" }, "!is(load, bolt)"]
        [verbs.note]
        roles.sheet = "tally"
        effects = ["sheet.bolts = count(bolt) + 10 * count(nearby(stay, actor, 5 m))"]
        [objects]
        ana = { is = "human" }
        b1 = { is = "bolt" }
        b2 = { is = "stay" }
        bung = { is = "plug" }
        block = { is = "threaded_block" }
        other = { is = "threaded_block" }
        sheet = { is = "tally" }
    "#;
    let script = "refuse ana lift block because bolted\nana remove b1\nana lift block\n\
                  refuse ana lift b2 because condition\nana note sheet\nexpect sheet.bolts == 12";
    passes(scenario, script);
}

#[test]
fn guards_and_verbs_read_parts_whatever_they_are_called() {
    // `head` is also a field of a thread, and `thread` and `lamp` are also interfaces.
    for part in ["screw", "head", "thread"] {
        let scenario = format!(
            r#"
            start = ["holds(ana, wrench)"]
            [capacities.lamp]
            fields.lit = false
            [types.terminal]
            is = "thing"
            fields.tested = false
            parts.hole = {{ is = "hole" }}
            parts.{part} = {{ is = "plug", loose = true }}
            parts.lamp = {{ with.lamp = {{}}, size = [0, 0, 0] }}
            start = ["screwed({part}, hole, torque = 2 Nm)"]
            guards = [{{ verb = "grasp", when = "self.{part}.torque < 0.1 Nm && !screwed(self.{part})", code = "clamped" }}]
            [verbs.test]
            roles.it = "terminal"
            conditions = [{{ when = "it.{part}.torque > 1 Nm", code = "loose" }}]
            effects = ["it.lamp.lit = true"]
            [objects]
            ana = {{ is = "human" }}
            wrench = {{ is = "wrench" }}
            t = {{ is = "terminal", at = [1, 0, 0] }}
            "#
        );
        let script = "refuse ana grasp t because clamped\nana test t\nexpect t.lamp.lit\n\
                      ana unscrew t\nrefuse ana test t because loose\nana grasp t";
        passes(&scenario, script);
    }
}

#[test]
fn check_reports_a_slip_in_a_packs_verb_or_guard_once_with_what_was_meant() {
    let types = "[types.terminal]\nparts.screw = { is = 'plug' }\nguards = [{ when = 'self.scerw.torque == 0', message = 'at {self.scerw.torque}' }]\n\
                 [verbs.lift]\nconditions = ['count(boltt) == 0']\n";
    let desk = Desk::with(&[
        ("pack/pack.toml", "name = 'panel'\n"),
        ("pack/types/panel.toml", types),
        ("pack/main.toml", "[objects]\nt = { is = 'terminal' }\n"),
        ("two/pack.toml", ""),
        ("two/main.toml", "imports = ['../pack']\n"),
        ("two/tests/other.toml", "imports = ['../../pack']\n"),
    ]);
    for path in ["pack", "pack/.", "pack/types/panel.toml", "two"] {
        let text = desk.storm(&["check", path]).exits(2).stderr;
        assert_says(&text, &["did you mean `screw`", "did you mean `bolt`"]);
        assert_eq!(text.matches("error: ").count(), 2, "{path}:\n{text}");
    }
}

#[test]
fn translations_choose_by_number() {
    let scenario = r#"
        [objects]
        ana = { is = "human" }
        [verbs.tally]
        parameters.n = { type = "number" }
        notice = "{n} bolts are left"
        [verbs.pour]
        parameters.volume = { unit = "L" }
        notice = "{volume} is poured"
        [verbs.rank]
        parameters.n = { type = "integer" }
        notice = "it is number {n}"
    "#;
    let french = "tally_notice = { $n ->\n [one] reste { $n } boulon\n [0] aucun boulon\n *[other] restent { $n } boulons\n}\n\
        pour_notice = { $volume ->\n [one] { $volume } versé\n [0] rien\n *[other] { NUMBER($volume, maximumFractionDigits: 1) } litres versés\n}\n\
        rank_notice = { NUMBER($n) }{ NUMBER($n, type: \"ordinal\") ->\n [one] er\n *[other] e\n} rang\n";
    let polish = "tally_notice = { $n ->\n [one] śruba\n [few] { $n } śruby\n *[many] { $n } śrub\n}\n";
    let script = "ana tally n=1\nana tally n=0\nana tally n=1.5\nana tally n=22\nana tally n=25\n\
                  ana pour volume=0.5 L\nana pour volume=0 L\nana pour volume=2.26 L\nana rank n=1\nana rank n=3\n";
    let desk =
        Desk::with(&[("s.toml", scenario), ("s.script", script), ("s.fr.ftl", french), ("s.pl.ftl", polish)]);
    let say = |language: &str| desk.storm(&["run", "s.toml", "--lang", language]).exits(0).stdout;
    let in_french = [
        "reste 1 boulon\n",
        "aucun boulon\n",
        "reste 1,5 boulon\n",
        "restent 22 boulons\n",
        "0,5 L versé\n",
        "rien\n",
        "2,3 litres versés\n",
        "1er rang\n",
        "3e rang\n",
    ];
    assert_says(say("fr"), &in_french);
    assert_says(say("pl"), &["śruba\n", "22 śruby\n", "25 śrub\n"]);
}
