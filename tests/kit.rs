//! The partner's kit, from `plugin new` to `plugin test`.

use std::fs;

use serde_json::Value;

use crate::support::{Desk, Run, assert_says, file, plugin, skip};
use crate::watching::Watching;

/// None where this machine lacks the toolchain.
fn built(template: &str, folder: &str) -> Option<Desk> {
    let desk = Desk::new();
    desk.storm(&["plugin", "new", folder, "--template", template]).exits(0);
    let build = desk.storm(&["plugin", "build", folder]);
    if build.status == 3 {
        skip(&build.stderr);
        return None;
    }
    build.exits(0);
    assert!(desk.path(&format!("{folder}/{folder}.wasm")).is_file());
    assert_says(
        desk.storm(&["run", &format!("{folder}/demo.toml")]).exits(0).stdout,
        &["fan squeals", "ana greases fan"],
    );
    assert_eq!(failed(&desk.storm(&["plugin", "test", folder, "--json"]).exits(0)), [""; 0]);
    Some(desk)
}

fn failed(run: &Run) -> Vec<String> {
    let checks = run.events("check").into_iter().filter(|check| check["ok"] == false);
    checks.map(|check| format!("{}: {}", check["check"].as_str().unwrap(), check["faults"])).collect()
}

/// Saves a slip and then a real change, as an author does while the scene runs.
fn edit_while_running(desk: &Desk, folder: &str, source: &str, slip: (&str, &str)) {
    let (mut run, source) = (Watching::start(desk, folder), format!("{folder}/{source}"));
    run.play("ana switch_on fan\nwait 2 s");
    let grease = run.play("show fan.grease");
    desk.replace(&source, slip.0, slip.1);
    assert_says(run.outcome("reload_failed"), &["could not build", slip.1.trim_end_matches(':')]);
    desk.write(
        &source,
        fs::read_to_string(desk.path(&source))
            .unwrap()
            .replace(slip.1, slip.0)
            .replace("squeals:", "shrieks:"),
    );
    run.outcome("reloaded");
    assert_eq!(run.play("show fan.grease"), grease);
    run.play("wait 4 s");
    assert_says(
        &run.heard.iter().find(|event| event["event"] == "notice").unwrap()["text"],
        &["fan shrieks"],
    );
    assert_eq!((run.end()["ok"].as_bool(), run.count("reloaded")), (Some(true), 1));
}

#[test]
fn the_rust_template_builds_runs_conforms_and_is_rebuilt_on_saving() {
    let Some(desk) = built("rust", "3 phase motör") else { return };
    edit_while_running(&desk, "3 phase motör", "src/lib.rs", ("cx.finish()", "cx.finnish()"));
}

#[test]
fn the_javascript_template_builds_runs_conforms_and_is_rebuilt_on_saving() {
    let Some(desk) = built("js", "my-fan") else { return };
    edit_while_running(&desk, "my-fan", "plugin.js", ("watch:", "wotch:"));
}

#[test]
fn the_python_template_builds_runs_and_conforms() {
    let Some(desk) = built("python", "fan") else { return };
    assert_says(
        desk.storm(&["plugin", "info", "fan/fan.wasm"]).exits(0).stdout,
        &["fan 0.1.0", "grease PART"],
    );
}

#[test]
fn a_missing_toolchain_is_named_with_how_to_install_it() {
    let remedies = [
        ("rust", "rustup target add wasm32"),
        ("js", "npm install --global @bytecodealliance/jco"),
        ("python", "pip install"),
    ];
    for (template, remedy) in remedies {
        let desk = Desk::new();
        desk.storm(&["plugin", "new", "p", "--template", template]).exits(0);
        let output = desk
            .command(&["plugin", "build", "p"])
            .env("PATH", desk.path(""))
            .env_remove("STORM_WASM_TOOLCHAIN")
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert_says(String::from_utf8(output.stderr).unwrap(), &[remedy]);
        assert_says(desk.storm(&["run", "p"]).exits(2).stderr, &["storm plugin build p"]);
        assert_says(desk.storm(&["plugin", "new", "p"]).exits(2).stderr, &["is there already"]);
    }
    assert_says(Desk::new().storm(&["plugin", "build", "."]).exits(2).stderr, &["holds no plugin"]);
}

fn unruly(how: &str) -> Desk {
    let scenario = format!("objects.a.with.unruly.how = '{how}'\n");
    let desk = Desk::with(&[
        ("p/pack.toml", "plugins = ['p.wasm']"),
        ("p/s.toml", &scenario),
        ("p/s.script", "wait 1 s"),
    ]);
    desk.write("p/p.wasm", plugin("unruly"));
    desk
}

#[test]
fn each_check_of_plugin_test_catches_its_offence() {
    let offences: [(&str, &[&str]); 5] = [
        ("hoard", &["instances: ", "`seen` differs: it keeps state outside its fields"]),
        ("gossip", &["batches: ", "`seen` differs"]),
        ("labor", &["limits: ", "ran out of fuel"]),
        ("trespass", &["scripts: ", "wrote to a field that is not its own"]),
        ("forgery", &["scripts: ", "never gave out"]),
    ];
    for (how, causes) in offences {
        let failures = failed(&unruly(how).storm(&["plugin", "test", "p", "--json"]).exits(1));
        assert_eq!(failures.len(), 1, "{failures:?}");
        assert_says(&failures[0], causes);
    }
    let (desk, good) = (unruly("never"), ["plugin", "test", "p", "--json"]);
    let run = desk.storm(&good).exits(0);
    assert!(run.events("check").len() == 6 && run.events("cost")[0]["fuel"].as_u64().unwrap() > 0);
    assert_says(&run.stderr, &["stepping plugin=\"unruly\""]);

    let mut mistyped = plugin("power_driver");
    let unit = mistyped.windows(3).position(|next| next == b"rpm").unwrap();
    mistyped[unit..unit + 3].copy_from_slice(b"bar");
    for (bytes, cause) in [(&mistyped[..], "speed"), (&mistyped[..9000], "cut short")] {
        desk.write("p/p.wasm", bytes);
        assert_says(&failed(&desk.storm(&good).exits(1))[0], &["description: ", cause]);
    }
}

#[test]
fn a_lone_component_is_exercised_by_itself_and_what_is_not_is_said() {
    let run = Desk::new()
        .storm(&["plugin", "test", &file("tests/scenarios/plugins/power_driver.wasm"), "--json"])
        .exits(0);
    let kinds =
        |name| run.events(name).iter().map(|event| event["kind"].clone()).collect::<Value>().to_string();
    assert_eq!([kinds("cost"), kinds("untested")], [r#"["power_driver","lock_nut"]"#, r#"["jamming"]"#]);
}

#[test]
fn our_own_plugins_conform() {
    let desk = Desk::new();
    let run =
        desk.storm(&["plugin", "test", &file("plugins/examples/electrics/pack.toml"), "--json"]).exits(0);
    assert!(run.events("untested").is_empty());
    assert_eq!(desk.storm(&["plugin", "test", "standard", "--json"]).exits(0).events("plugin").len(), 11);
}

#[test]
fn info_lists_what_a_component_offers_and_needs() {
    let run = Desk::new()
        .storm(&["plugin", "info", &file("plugins/examples/electrics/electrics.wasm"), "--json"])
        .exits(0);
    let plugin = run.events("plugin").remove(0);
    assert_says(&plugin["offers"], &["battery (", "drives(motor, pump)", "connect PLUG", "branch.flow"]);
    assert_says(&plugin["needs"], &["standard:pump@1", "standard:switch@1", "storm:plugin/host@0.1.0"]);
    assert!(!plugin["needs"].to_string().contains("branch"));
}

#[test]
fn the_plugin_that_was_built_for_version_0_1_still_runs() {
    let run = Desk::new()
        .storm(&["plugin", "info", &file("tests/fixtures/bearing-0.1/bearing.wasm"), "--json"])
        .exits(0);
    let hash = "bd3e9b698d5c9e26420a37825b3f14437afc674313ad0fe7a5388322f565d499";
    assert_eq!(run.events("plugin")[0]["hash"], hash, "this fixture must never be rebuilt");
    for pack in ["tests/fixtures/bearing-0.1", "tests/fixtures/bearing-0.1.storm"] {
        assert_says(
            Desk::new().storm(&["plugin", "test", &file(pack)]).exits(0).stdout,
            &["2 scripts passed"],
        );
    }
}

#[test]
fn two_plugins_that_claim_one_name_are_both_named() {
    let desk = Desk::with(&[("s.toml", "plugins = ['ours.wasm', 'theirs.wasm']")]);
    ["ours.wasm", "theirs.wasm"].iter().for_each(|name| desk.write(name, plugin("cooling")));
    assert_says(
        desk.storm(&["check", "s.toml"]).exits(2).stderr,
        &["cooling` is declared twice: by `ours.wasm` and by `theirs.wasm`"],
    );
}

#[test]
fn a_component_that_its_sources_have_left_behind_is_not_bundled() {
    let desk = Desk::new();
    desk.copy_folder(&file("tests/fixtures/bearing-0.1"), "bearing");
    desk.write("bearing/plugin.py", "");
    desk.storm(&["bundle", "bearing", "-o", "b.storm"]).exits(0);
    let built = fs::File::options().write(true).open(desk.path("bearing/bearing.wasm")).unwrap();
    built.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    assert_says(desk.storm(&["run", "bearing"]).exits(0).stderr, &["older than its sources"]);
    assert_says(
        desk.storm(&["bundle", "bearing", "-o", "b.storm"]).exits(2).stderr,
        &["storm plugin build bearing"],
    );

    fs::rename(desk.path("bearing"), desk.path("roller")).unwrap();
    fs::copy(desk.path("roller/bearing.wasm"), desk.path("roller/roller.wasm")).unwrap();
    assert_says(desk.storm(&["check", "roller"]).exits(0).stderr, &["now build `roller/roller.wasm`"]);
}
