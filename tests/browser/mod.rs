//! The player, in real Chromium with a software adapter.

use serde_json::{Value, json};

use crate::classroom::{Class, join};
use crate::support::{Desk, file, node, repository, skip};

const MARKUP: &str = "<img src=x onerror=alert(1)>&amp;";

/// A short job with a model, a picture, a value and a question. Its first instruction is markup.
const SHORT_JOB: &str = r#"
format = 1
title = "A plug"
start = ["engaged(plug, block)"]

[objects]
ana = { is = "fitter", at = [-1.2, 0, 0.8] }
bench = { is = "bench" }
block = { is = "threaded_block", on = "bench", at = [0, 0, -0.1], with.thread.size = "M16" }
plug = { is = "plug", with.thread.size = "M16" }
wrench = { is = "wrench", on = "bench", at = [0.5, 0, 0.2], with.wrench.size = "24 mm" }
padlock = { is = "padlock", on = "bench", at = [-0.5, 0, 0.2] }
cube = { at = [1.6, 0, -1], size = [0.4, 0.4, 0.4], look.model = "cube/m.gltf" }

[cameras]
bench = { at = [0.2, 2, 2.2], target = [0, 0.9, 0] }

[procedure]
roles.fitter = "ana"
sequence = ["take", "tighten", "check"]

[procedure.steps]
take = { say = "<img src=x onerror=alert(1)>&amp;", goal = "holds(_, padlock)", keep = false, picture = "cube/skin.png" }
tighten = { say = "Tighten the plug to 40 Nm.", goal = "abs(plug.torque - 40 Nm) < 1 Nm" }
check = { ask = "Is it tight?", choices = { yes = "Yes", no = "No" }, answer = "'yes'" }
"#;

/// Runs a script of this folder. Returns whether this machine has what it needs.
pub(crate) fn browse(package: &str, script: &str, given: Value) -> bool {
    if std::process::Command::new("chromium").arg("--version").output().is_err() {
        skip("there is no chromium");
        return false;
    }
    node(package, &format!("browser/{script}.cjs"), &[&given.to_string()])
}

fn short_job() -> Desk {
    let manifest = "format = 1\nname = \"short\"\nimports = [\"workshop\"]\n";
    let arabic = "title = سدادة\nstep-take = خذ القفل\n";
    let desk = Desk::with(&[("pack.toml", manifest), ("job.toml", SHORT_JOB), ("job.ar.ftl", arabic)]);
    desk.write_model("cube", "m.gltf", &crate::gltf::textured_cube("skin.png"));
    desk.write("cube/skin.png", std::fs::read(file("content/workshop/pictures/star.png")).unwrap());
    desk
}

#[test]
fn the_committed_player_has_the_current_sources() {
    assert!(
        storm_kit::player::is_fresh(&repository()).unwrap_or(false),
        "run `cargo run --release --package storm-kit --features player --example player`"
    );
}

#[test]
fn jobs_are_finished_by_clicks_by_touch_by_keyboard_and_by_two_tabs_and_replay_to_the_servers_hash() {
    let jobs = [
        ("wheel", "mouse", "en", &["ana"][..]),
        ("filter", "mouse", "en", &["ana"]),
        ("diagnosis", "mouse", "en", &["ana"]),
        ("hydraulics", "mouse", "en", &["ana", "ben"]),
        ("contactor", "mouse", "en", &["ana"]),
        ("seal", "mouse", "en", &["ana"]),
        ("filter", "finger", "en", &["ana"]),
        ("diagnosis", "keyboard", "fr", &["ana"]),
    ];
    let name = |scenario: &str, means: &str, actor: &str| format!("{scenario} {means} {actor}");
    let mut roster = "name,scenario,role,team,seed\n".to_owned();
    for (scenario, means, _, actors) in jobs {
        let team = if actors.len() > 1 { scenario } else { "" };
        roster.extend(
            actors
                .iter()
                .map(|actor| format!("{},{scenario},{actor},{team},0\n", name(scenario, means, actor))),
        );
    }
    let desk = Desk::with(&[("r.csv", &roster)]);
    let class = Class::serve(&desk, &["workshop/filter", "--roster", "r.csv"]);
    let plans = jobs.map(|(scenario, means, language, actors)| {
        let verdict =
            desk.storm(&["verify", &format!("workshop/{scenario}"), "--seed", "0", "--json"]).exits(0).end();
        let link = |actor: &'static str| (actor.to_owned(), json!(class.link(&name(scenario, means, actor))));
        let links: serde_json::Map<_, _> = actors.iter().copied().map(link).collect();
        let source = std::fs::read_to_string(repository().join(format!("content/workshop/{scenario}.toml")));
        let is_timed = source.unwrap().contains("time_limit");
        json!({ "script": verdict["script"], "links": links, "means": means, "language": language, "isTimed": is_timed })
    });
    if !browse("playwright-core", "jobs", json!(plans)) {
        return;
    }
    for (scenario, means, ..) in jobs {
        let trainee = name(scenario, means, "ana");
        let on_server = join(&class.link(&trainee), &[], "").exits(0).end();
        let replayed = class.replay(&class.row(&trainee));
        assert_eq!(
            (&replayed["hash"], &replayed["procedure"]),
            (&on_server["hash"], &json!("complete")),
            "{trainee}"
        );
    }
}

#[test]
fn a_visit_is_light_and_resumes_after_a_reload_a_drop_a_lost_context_and_a_reassignment() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/filter"]);
    let given = json!({ "link": class.join_url(), "trainer": class.trainer_url(), "name": MARKUP });
    browse("playwright-core", "resuming", given);
}

#[test]
fn every_screen_works_on_a_phone_keeps_text_as_text_and_passes_axe() {
    let desk = short_job();
    let class = Class::serve(&desk, &["job.toml"]);
    browse(
        "axe-core",
        "screens",
        json!({ "link": class.join_url(), "trainer": class.trainer_url(), "markup": MARKUP }),
    );
}

#[test]
fn a_browser_without_webgl2_is_told_so_and_an_assessed_one_is_sent_no_secret() {
    let desk = Desk::with(&[("r.csv", "name,seed\nA,987654321\nB,1\n")]);
    let class = Class::serve(&desk, &["workshop/diagnosis", "--roster", "r.csv", "--mode", "assess"]);
    let links = [class.link("B"), class.join_url(), class.trainer_url()];
    let tokens = links.iter().filter_map(|link| link.rsplit('/').next());
    let hidden = [
        "987654321",
        "Clogged filter",
        "Worn pump",
        "opens early",
        "rated_flow",
        "rated flow",
        "inlet - outlet",
    ];
    let secrets: Vec<_> = tokens.chain(hidden).collect();
    browse("axe-core", "limits", json!({ "link": class.link("A"), "secrets": secrets }));
}

#[test]
fn a_job_is_done_in_a_headset_with_controllers_and_with_hands() {
    let desk = short_job();
    desk.write("r.csv", "name\nA\n");
    let class = Class::serve(&desk, &["job.toml", "--roster", "r.csv"]);
    if browse("iwer", "headset", json!({ "link": class.link("A") })) {
        assert_eq!(class.row("A")["outcome"], "passed");
    }
}
