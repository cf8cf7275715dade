//! The library of trades. Its parts are tried by the scripts in its packs' own `tests` folders.

mod spice;

use std::fs;

use crate::support::{Desk, assert_says, file, reference};

const JOBS: [(&str, usize); 3] = [("contactor", 120), ("seal", 120), ("brakes", 80)];

#[test]
fn each_pack_passes_its_own_tests() {
    for pack in ["mechanical", "handling", "electrical"] {
        assert_says(Desk::new().storm(&["test", pack]).exits(0).stdout, &[".script", " 0 failed"]);
    }
}

#[test]
fn the_jobs_are_short_declare_nothing_and_verify_with_nothing_dropped() {
    for (job, lines) in JOBS {
        let text = fs::read_to_string(file(&format!("content/workshop/{job}.toml"))).unwrap();
        assert!(text.lines().count() < lines, "{job}");
        assert!(["verbs", "capacities", "fields", "guards"].iter().all(|key| !text.contains(key)), "{job}");
        let run = Desk::new().storm(&["verify", &format!("workshop/{job}")]).exits(0);
        assert!(!run.stdout.contains(" release ") && !run.stderr.contains("warning"), "{run:#?}");
    }
}

#[test]
fn a_trainee_who_follows_the_demonstration_makes_no_mistake() {
    for (job, _) in JOBS {
        let (desk, job) = (Desk::new(), format!("workshop/{job}"));
        let verdict = desk.storm(&["verify", &job, "--seed", "0", "--json"]).exits(0).end();
        let lines: Vec<_> =
            verdict["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
        let arguments =
            ["run", &job, "--seed", "0", "--as", "ana", "--mode", "assess", "--script", "-", "--json"];
        let end = desk.piping(&arguments, &lines.join("\n")).exits(0).end();
        assert_eq!((&end["procedure"], &end["score"]), (&"complete".into(), &1.0.into()), "{job}");
    }
}

#[test]
fn probing_and_changing_a_socket_are_free_and_a_crossed_wire_is_not() {
    let scenario = "imports = ['trades']\n[objects]\nana = { is = 'human', at = [0, 0, 1] }\nbench.is = 'bench'\n\
        meter = { is = 'multimeter', on = 'bench' }\nratchet = { is = 'ratchet', on = 'bench' }\n\
        socket = { is = 'socket', on = 'bench' }\ndriver = { is = 'cross_screwdriver', on = 'bench' }\n\
        lamp = { is = 'lamp', on = 'bench' }\nlead = { is = 'wire', at = [0, 1, 0] }\n\
        [procedure]\nsequence = ['wire']\nsteps.wire.goal = 'connected(lead.a, lamp.x1)'";
    let script = "ana grasp meter\nana probe lamp.x1\nana probe lamp.x2\nana read_ohms meter\nana unprobe lamp.x1\n\
        ana put meter bench\nana grasp socket\nana attach socket ratchet\nexpect mistakes == 0\n\
        ana grasp driver\nana connect lead.a lamp.x2\nexpect mistakes == 1";
    Desk::with(&[("s.toml", scenario)]).play("s.toml", script).exits(0);
}

#[test]
fn a_torque_that_passes_through_a_goal_on_its_way_up_or_down_does_not_meet_it() {
    for (tool, torque) in [("wrench", 35), ("spanner", 20)] {
        let scenario = format!(
            "imports = ['trades']\n[objects]\nana = {{ is = 'human', at = [0, 0, 1] }}\nbench.is = 'bench'\n\
            tool = {{ is = '{tool}', on = 'bench' }}\nbolt = {{ is = 'hex_bolt', on = 'bench' }}\n\
            hole = {{ is = 'tapped_hole', at = [0.3, 0.9, 0] }}\n\
            [procedure]\nsequence = ['tighten']\nsteps.tighten.goal = 'abs(bolt.torque - 20 Nm) <= 2 Nm'"
        );
        let script = format!(
            "ana grasp bolt\nana insert bolt hole\nana grasp tool\nana screw bolt torque={torque} Nm\n\
            ana unscrew bolt\nexpect procedure != 'complete'"
        );
        Desk::with(&[("s.toml", &scenario)]).play("s.toml", &script).exits(0);
    }
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    let cases = [
        ("is = 'hex_bolt', with.fastener.class = '88'", "property class"),
        ("is = 'cap_screw', with.thread.size = 'M7'", "set the thread's head"),
        ("is = 'torx_screw', with.thread.size = 'M24'", "set its `number`"),
        ("is = 'three_phase_supply', with.supply.phases = 2", "1 or 3 phases"),
        ("is = 'wire', with.wire.from = 'bench'", "not a terminal"),
    ];
    for (object, cause) in cases {
        let scenario =
            format!("imports = ['trades']\nobjects.bench.is = 'bench'\nobjects.x = {{ {object} }}");
        assert_says(Desk::with(&[("s.toml", &scenario)]).storm(&["run", "s.toml"]).exits(2).stderr, &[cause]);
    }
}

#[test]
fn a_pack_s_own_names_win_over_the_library_s() {
    let own = "[capacities.door]\nfields.swung = false\n[capacities.fastener]\nfields.drive = 3\n\
        [verbs.probe]\nroles.it = 'door'\neffects = ['it.swung']\n[verbs.slacken]\nroles.it = 'fastener'\neffects = ['it.drive += 1']\n\
        [types.bit]\nwith = { door = {}, fastener = {} }\n[objects]\nana.is = 'human'\nx = { is = 'bit', at = [0, 1, 0.5] }";
    let script = "ana probe x\nana slacken x\nexpect x.swung && all(one in bit: one.drive == 4)";
    for imports in ["", "imports = ['trades']\n"] {
        Desk::with(&[("s.toml", &format!("{imports}{own}"))]).play("s.toml", script).exits(0);
    }
}

#[test]
fn a_scenario_compiles_only_the_plugins_that_it_uses() {
    let desk = Desk::with(&[("s.toml", "imports = ['trades']\nobjects.bench.is = 'bench'")]);
    let output = desk.command(&["run", "s.toml"]).env("STORM_CACHE", desk.path("cache")).output().unwrap();
    assert!(output.status.success());
    assert_eq!(fs::read_dir(desk.path("cache")).unwrap().count(), 1);
}

#[test]
fn a_plugin_whose_code_is_damaged_is_refused_although_its_description_is_whole() {
    let mut bytes = crate::support::plugin("cooling");
    bytes[2000..2400].fill(0xff);
    let desk = Desk::with(&[("s.toml", "plugins = ['cooling.wasm']")]);
    desk.write("cooling.wasm", bytes);
    assert_says(desk.storm(&["run", "s.toml"]).exits(2).stderr, &["cannot load the plugin"]);
}

#[test]
fn a_walker_climbs_plain_solids_and_a_save_on_the_way_changes_nothing() {
    let Some(case) = reference("cases/stairs/s.toml") else { return };
    let (desk, case) = (Desk::new(), case.display().to_string());
    let rest = "wait until idle(ida)\nexpect abs(ida.position.y - 0.68 m) < 1 mm\nida walk to=[3, 0, -2]\nexpect ida.position.y == 0";
    let first = format!(
        "begin ida walk to=[0, 0.68, -2.25]\nwait until ida.position.y > 0.2 m\nsave half.save\n{rest}"
    );
    let [whole, resumed] =
        [first, format!("load half.save\n{rest}")].map(|script| desk.play(&case, &script).exits(0).end());
    assert_eq!(whole["hash"], resumed["hash"]);
}

#[cfg(feature = "viewer")]
#[test]
fn the_library_is_written_as_a_page_with_a_picture_of_each_type() {
    let scenario = "[types.odd]\ndoc = '<b>bold</b>'\nis = 'thing'\n[types.broken]\nis = 'plug'\nwith.thread.size = 'what'";
    let desk = Desk::with(&[("own.toml", scenario), ("mine.html", "mine")]);
    desk.storm(&["doc", "-o", "mine.html"]).exits(2);
    let end = desk.storm(&["doc", "--pack", "own.toml", "-o", "page.html", "--json"]).exits(0).end();
    let page = fs::read_to_string(desk.path("page.html")).unwrap();
    let has_picture = |name: &str| page.contains(&format!("\"><h3>{name}</h3>"));
    assert!(has_picture("odd") && has_picture("hammer") && !has_picture("broken"));
    assert_eq!(end["pictures"], page.matches("<img ").count());
    assert_says(page, &["&lt;b&gt;bold", "<h3>broken</h3>", "<h3>screw</h3>"]);
}

#[test]
fn one_person_can_be_shown_how_to_torque_a_nut_whose_bolt_must_be_steadied() {
    let tools = ["spanner", "spanner", "torque_wrench", "socket", "hammer"].iter().enumerate();
    let tools: String =
        tools.map(|(number, tool)| format!("t{number} = {{ is = '{tool}', on = 'bench' }}\n")).collect();
    let scenario = format!(
        "imports = ['trades']\n[objects]\nana = {{ is = 'human', at = [0, 0, 1] }}\nbench.is = 'bench'\n\
        flange = {{ is = 'bolted_joint', at = [1.5, 1, 0] }}\n{tools}[procedure]\nsequence = ['off', 'busy', 'on']\n\
        steps.off.goal = '!engaged(flange.nut)'\nsteps.busy.goal = 'holds(ana, t4) && on(flange.nut, bench)'\n\
        steps.on.goal = 'abs(flange.nut.torque - 45 Nm) <= 2 Nm'"
    );
    Desk::with(&[("s.toml", &scenario)]).storm(&["verify", "s.toml"]).exits(0);
}

#[test]
fn a_meter_that_is_on_nothing_proves_nothing_dead() {
    let scenario = "imports = ['trades']\n[objects]\nana = { is = 'human', at = [0, 0, 1] }\nbench.is = 'bench'\n\
        spare = { is = 'multimeter', on = 'bench' }\nmeter = { is = 'multimeter', on = 'bench' }\n\
        mains = { is = 'single_phase_supply', at = [0, 1.3, 0] }\n[procedure]\nsequence = ['dead']\n\
        steps.dead = { run = 'prove_dead', with = { meter = 'meter', one = 'mains.l1', other = 'mains.n' } }";
    let script = "ana grasp spare\nana probe mains.l1\nana probe mains.n\nana read_volts meter\nexpect procedure != 'complete'";
    Desk::with(&[("s.toml", scenario)]).play("s.toml", script).exits(0);
}

#[test]
fn a_capacitor_is_discharged_with_the_tool_that_is_made_for_it() {
    let scenario = "imports = ['trades']\n[objects]\nana = { is = 'human', at = [0, 0, 1] }\nbench.is = 'bench'\n\
        meter = { is = 'multimeter', on = 'bench' }\nstick = { is = 'discharge_tool', on = 'bench' }\n\
        store = { is = 'capacitor', at = [0, 1.3, 0], with.capacitor.voltage = '300 V' }\n[procedure]\nsequence = ['safe']\n\
        steps.safe = { run = 'discharge', with = { tool = 'stick', capacitor = 'store' } }";
    let script = "expect store.voltage > 200 V\ndemo\nexpect procedure == 'complete' && store.voltage < 5 V && time() < 30 s";
    Desk::with(&[("s.toml", scenario)]).play("s.toml", script).exits(0);
}
