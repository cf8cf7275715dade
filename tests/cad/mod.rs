//! A CAD file goes in, and a course comes out.

mod clearance;
mod corrections;

use std::fs;
use std::path::Path;
use std::sync::{LazyLock, Once};

use serde_json::{Value, json};

use crate::support::{Desk, Run, assert_says, file, reference};

const GEARBOX: &str = "docs/examples/gearbox.step";

/// A desk whose cache has the STEP reader, which is slow to compile twice at once.
fn desk() -> Desk {
    static COMPILED: Once = Once::new();
    COMPILED.call_once(|| _ = Desk::new().storm(&["new", "first", "--from", &file(GEARBOX)]).exits(0));
    Desk::new()
}

fn draft(desk: &Desk, model: impl AsRef<Path>, more: &[&str]) -> Run {
    desk.storm(&[&["new", "course", "--json", "--from", model.as_ref().to_str().unwrap()], more].concat())
}

/// The names of the parts that have this value.
fn named(run: &Run, key: &str, value: impl Into<Value>) -> Vec<String> {
    let (value, name) =
        (value.into(), |part: &Value| part["name"].as_str().unwrap().split_once('.').unwrap().1.to_owned());
    run.events("part").iter().filter(|part| part[key] == value).map(name).collect()
}

#[track_caller]
fn assert_teaches(desk: &Desk) {
    desk.storm(&["check", "course"]).exits(0);
    let proof = desk.storm(&["verify", "course", "--json"]).exits(0);
    assert_eq!(proof.events("warning"), [] as [Value; 0]);
    let run = desk.storm(&["run", "course", "--json"]).exits(0);
    assert_eq!(run.end()["score"], 1.0);
    assert!(
        run.events("fault").is_empty() && !run.stdout.contains("lets go of") && !run.stdout.contains("lands")
    );
}

#[test]
fn each_public_assembly_has_its_solids_and_size_and_comes_apart_cleanly() {
    let Some(folder) = reference("corpus/cad") else { return };
    let (table, mut whole) = (fs::read_to_string(folder.join("expected.tsv")).unwrap(), 0);
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let desk = desk();
        let run = draft(&desk, folder.join(row[0]), &[]);
        if row[2] == "0" {
            assert_says(run.exits(2).stdout, &["missing", "Follower_Base.STEP"]);
            continue;
        }
        let run = run.exits(0);
        assert_eq!(run.end()["solids"].to_string(), row[2], "{}", row[0]);
        for (axis, (low, high)) in row[5].split(',').zip(row[6].split(',')).enumerate() {
            let expected = (high.parse::<f64>().unwrap() - low.parse::<f64>().unwrap()) / 1000.0;
            assert!((run.end()["size"][axis].as_f64().unwrap() / expected - 1.0).abs() < 0.01, "{}", row[0]);
        }
        whole += usize::from(run.end()["stuck"] == json!([]));
        assert_eq!(clearance::collisions(&desk.path("course"), &run.events("part")), [] as [String; 0]);
        assert_teaches(&desk);
    }
    assert!(whole >= 7, "{whole}");
}

#[test]
fn a_rod_stays_until_a_nut_is_off_and_any_nut_fits_any_bolt() {
    let Some(model) = reference("corpus/cad/as1-oc-214.stp") else { return };
    let desk = desk();
    let threaded = named(&draft(&desk, model, &[]).exits(0), "thread", "M10");
    let count = |stem: &str| threaded.iter().filter(|name| name.starts_with(stem)).count();
    assert_eq!([count("bolt"), count("nut")], [6, 8]);
    let script = "refuse ana remove U.rod because in_the_way\nana grasp spanner_17_a\nana unscrew U.nut_1\nana remove U.nut_1\n\
                  ana put U.nut_1 tray\nbegin ana remove U.rod\nwait 1 s\nexpect U.rod.position.x < -0.2 m && U.nut_2.mate\n\
                  wait 1 s\nana put U.rod bench\nana grasp spanner_17_b\nana steady U.bolt_1\nana unscrew U.nut_3\nana stop\n\
                  ana put spanner_17_a tool_bench\nana put spanner_17_b tool_bench\nana remove U.nut_3\nana grasp U.nut_1\n\
                  ana insert U.nut_1 U.bolt_1\nrefuse ana remove U.bolt_1 because in_the_way\nana insert U.nut_3 U.rod.end_1\n\
                  ana grasp U.rod\nrefuse ana fit U.rod U.rod_seat because in_the_way\n";
    assert_says(
        desk.play("course", &script.replace("U.", "as1_oc_214.")).exits(0).stdout,
        &["nut 2 is in the way of rod"],
    );
}

#[test]
fn the_gearbox_s_fasteners_are_recognised_and_its_shipped_course_is_current() {
    let desk = desk();
    desk.copy_folder(&file("content/gearbox"), "course");
    let run = draft(&desk, file(GEARBOX), &[]).exits(0);
    assert_eq!((run.events("change"), &run.end()["stuck"]), (Vec::new(), &json!([])));
    assert_eq!(named(&run, "drive", "socket head").len(), 6);
    assert_eq!(named(&run, "thread", "M10"), ["m10_nut", "drain_screw"]);
    assert_eq!(
        (named(&run, "role", "fixed"), named(&run, "role", "fastener").len()),
        (vec!["housing".to_owned()], 11)
    );
    let part = |label: &str| run.events("part").into_iter().find(|part| part["label"] == label).unwrap();
    // A steel ring of 32 by 15 by 9 mm weighs 44 g.
    assert!((part("bearing 1")["mass"].as_f64().unwrap() - 0.0443).abs() < 0.001);
    assert_eq!(part("cap screw 1")["holds"], json!(["gearbox.housing", "gearbox.gasket", "gearbox.cover"]));
    let mut parts = run.events("part");
    assert_eq!(clearance::collisions(&desk.path("course"), &parts), [] as [String; 0]);
    parts.reverse();
    assert_says(
        clearance::collisions(&desk.path("course"), &parts).join("\n"),
        &["bronze_gear passes through cover"],
    );
    assert_teaches(&desk);
}

/// The planner's way through the shipped course.
fn gearbox_script() -> String {
    static SCRIPT: LazyLock<String> = LazyLock::new(|| {
        let proof = Desk::new().storm(&["verify", "gearbox", "--json"]).exits(0).end();
        proof["script"]
            .as_array()
            .unwrap()
            .iter()
            .map(|line| format!("{}\n", line.as_str().unwrap()))
            .collect()
    });
    SCRIPT.clone()
}

fn train(desk: &Desk, mode: &str, script: &str) -> Run {
    desk.piping(&["run", "gearbox", "--mode", mode, "--script", "-", "--json"], script)
}

/// Ana's lines, from actions that are separated by `;`, in which `.` stands for the gearbox.
fn lines(actions: &str) -> String {
    actions.split("; ").map(|action| format!("ana {}\n", action.replace(" .", " gearbox."))).collect()
}

#[test]
fn any_possible_order_is_free_and_an_impossible_one_is_refused() {
    let (desk, drafted) = (Desk::new(), gearbox_script());
    let take = |script: &str, actions: &str| {
        assert!(script.contains(&lines(actions)), "{actions}");
        script.replacen(&lines(actions), "", 1)
    };
    // The drain screw comes out first, and the gasket and a dowel pin go in before the gears.
    let drain = "grasp spanner_17; unscrew .drain_screw; put spanner_17 tool_bench; remove .drain_screw; put .drain_screw tray";
    let early =
        ["grasp .gasket; fit .gasket .gasket_seat", "grasp .dowel_pin_2; fit .dowel_pin_2 .dowel_pin_2_seat"];
    let rest = early.iter().fold(take(&drafted, drain), |script, actions| take(&script, actions));
    let shaft = lines("grasp .output_shaft");
    let script = lines(drain) + &rest.replacen(&shaft, &(lines(&early.join("; ")) + &shaft), 1);
    for mode in ["guide", "assess"] {
        let run =
            train(&desk, mode, &format!("refuse ana remove gearbox.pulley because in_the_way\n{script}"))
                .exits(0);
        assert_eq!((run.events("mistake"), &run.end()["score"]), (Vec::new(), &json!(1.0)), "{mode}");
        assert_says(run.stdout, &["M10 nut is in the way of pulley"]);
    }
}

#[test]
fn a_cover_that_shuts_the_gasket_out_is_one_mistake() {
    let (desk, drafted) = (Desk::new(), gearbox_script());
    let (gasket, cover) = (lines("grasp .gasket; fit .gasket .gasket_seat"), lines("fit .cover .cover_seat"));
    let without = drafted.replacen(&gasket, "", 1);
    let (before, after) = without.split_once(&cover).unwrap();
    let guided = train(&desk, "guide", &format!("{before}refuse {cover}")).exits(0);
    assert_says(guided.stdout, &["has no way in"]);
    let back_off = lines("remove .cover; put .cover bench") + &gasket + &lines("grasp .cover");
    let run = train(&desk, "practise", &format!("{before}{cover}{back_off}{cover}{after}")).exits(0);
    assert_eq!((run.events("mistake").len(), &run.end()["procedure"]), (1, &json!("complete")));
}

#[test]
fn a_nut_on_a_loose_shaft_is_free_until_the_shaft_shuts_parts_out() {
    let (desk, drafted) = (Desk::new(), gearbox_script());
    let on = lines("grasp .m10_nut; insert .m10_nut .input_shaft.end_1");
    let off = lines("remove .m10_nut; put .m10_nut tray");
    let (first, shaft) =
        (lines("grasp .output_shaft"), lines("grasp .input_shaft; fit .input_shaft .input_shaft_seat"));
    let tried = drafted.replacen(&first, &format!("{on}{off}{first}"), 1);
    let script = tried.replacen(&shaft, &format!("{on}{off}{on}{shaft}{off}"), 1);
    let run = train(&desk, "practise", &script).exits(0);
    assert_eq!((run.events("mistake").len(), &run.end()["procedure"]), (1, &json!("complete")));
    assert_says(run.stdout, &["has no way in"]);
}

#[test]
fn each_nut_may_be_tightened_as_it_goes_on_whichever_bolt_is_there() {
    let Some(model) = reference("corpus/cad/as1-oc-214.stp") else { return };
    let desk = desk();
    draft(&desk, model, &["--replace", "l_bracket_1"]).exits(0);
    let proof = desk.storm(&["verify", "course"]).exits(0).stdout;
    let (before, rest) = proof.split_once("# Fit nuts 3").unwrap();
    let (nuts, after) = rest.split_once("# Fit nut 2 of").unwrap();
    let fit_and_tighten = |line: &str| {
        let (nut, bolt) = line.strip_prefix("ana insert ")?.split_once(' ')?;
        Some(format!(
            "ana grasp {nut}\n{line}\nana grasp torque_wrench_120\nana steady {bolt}\nana screw {nut} torque=50 Nm\n\
             ana stop\nana put torque_wrench_120 tool_bench\n"
        ))
    };
    let turns: String = nuts.lines().filter_map(fit_and_tighten).collect();
    // The last nut is tightened with a spanner in the other hand.
    let after = after.replacen("ana put torque_wrench_120 tool_bench\n", "", 1);
    let script =
        format!("{before}ana grasp socket_17\nana attach socket_17 torque_wrench_120\n{turns}#{after}");
    let run =
        desk.piping(&["run", "course", "--mode", "assess", "--script", "-", "--json"], &script).exits(0);
    assert_eq!((turns.matches("ana screw").count(), &run.end()["score"]), (3, &json!(1.0)));
}

#[test]
fn a_trainee_may_take_like_parts_in_any_order_and_is_charged_for_a_wrong_torque() {
    let desk = Desk::new();
    let swap = |text: String, one: &str, other: &str| {
        text.replace(one, "\0").replace(other, one).replace('\0', other)
    };
    let script = swap(swap(gearbox_script(), "cap_screw_1", "cap_screw_5"), "spacer_1", "spacer_2");
    let assess = |script: &str| train(&desk, "assess", script);
    let run = assess(&script).exits(0);
    assert_eq!((run.events("mistake"), &run.end()["score"]), (Vec::new(), &json!(1.0)));
    let slack = "ana screw gearbox.cap_screw_3 torque=11 Nm";
    let run = assess(&script.replace(slack, &format!("{}\n{slack}", slack.replace("11", "6")))).exits(0);
    assert_eq!(run.events("mistake").len(), 1);
}

#[test]
fn replacing_a_part_takes_out_only_what_is_in_its_way() {
    let desk = desk();
    assert_says(
        draft(&desk, file(GEARBOX), &["--replace", "bearing"]).exits(2).stdout,
        &["more than one", "bearing_4"],
    );
    assert_says(draft(&desk, file(GEARBOX), &["--replace", "housing"]).exits(2).stdout, &["is fixed"]);
    assert_says(draft(&desk, file(GEARBOX), &["--replace", "gaskit"]).exits(2).stdout, &["`gasket`"]);
    draft(&desk, file(GEARBOX), &["--replace", "Pulley"]).exits(0);
    assert_teaches(&desk);
    let run = desk
        .play("course", "demo\nexpect seated(gearbox.spare, gearbox.pulley_seat) && !seated(gearbox.pulley)")
        .exits(0);
    assert!(run.stdout.contains("M10 washer") && !run.stdout.contains("cap screw"));
    let read = || fs::read_to_string(desk.path("course/main.toml")).unwrap();
    draft(&desk, file(GEARBOX), &[]).exits(0);
    assert_says(read(), &["Renew the pulley"]);
    draft(&desk, file(GEARBOX), &["--forget", "replace"]).exits(0);
    assert!(read().contains("remove_cap_screw") && !read().contains("spare"), "{}", read());
}

#[test]
fn one_nut_or_bolt_of_several_is_renewed_and_the_rod_keeps_a_nut() {
    let Some(model) = reference("corpus/cad/as1-oc-214.stp") else { return };
    for (part, nuts) in [("nut_5", 1), ("bolt_1", 2)] {
        let desk = desk();
        draft(&desk, &model, &["--replace", part]).exits(0);
        assert_teaches(&desk);
        assert_eq!(desk.storm(&["verify", "course"]).stdout.matches("ana unscrew").count(), nuts);
    }
}

#[test]
fn a_revised_file_keeps_the_author_s_edits_and_names_its_changes() {
    let (desk, mut model) = (
        Desk::new(),
        boxes(&[
            ("base", [0, 0, 0], 100),
            ("lid", [0, 100, 0], 80),
            ("cap", [0, 180, 0], 40),
            ("tag", [100, 0, 0], 20),
        ]),
    );
    desk.write_model(".", "unit.gltf", &model);
    draft(&desk, "unit.gltf", &["--unit", "mm"]).exits(0);
    desk.replace("course/main.toml", "Remove the lid.", "Lift the lid. Mind your fingers.");
    desk.replace("course/main.toml", "Remove the tag.", "Peel the tag off.");
    desk.replace("course/types/unit.toml", "label = \"cap\"", "label = \"dust cap\"");
    (model["nodes"][2]["translation"][0], model["nodes"][3]["name"]) = (json!(30), json!("clip"));
    desk.write_model(".", "unit_b.gltf", &model);
    let changes = draft(&desk, "unit_b.gltf", &[]).exits(0).events("change");
    let changes: Vec<_> = changes
        .iter()
        .map(|change| format!("{} {}", change["change"], change["name"]).replace('"', ""))
        .collect();
    assert_eq!(
        changes,
        ["moved unit.cap", "added unit.clip", "removed unit.tag", "retired procedure.steps.remove_tag"]
    );
    assert_says(fs::read_to_string(desk.path("course/main.toml")).unwrap(), &["Peel the tag off."]);
    assert_says(
        desk.storm(&["run", "course"]).exits(0).stdout,
        &["Mind your fingers", "dust cap", "Remove the clip"],
    );
    assert_teaches(&desk);
}

/// Cubes, each with its name, its corner and its side.
fn boxes(cubes: &[(&str, [i32; 3], i32)]) -> Value {
    let node = |(name, at, side): &(&str, [i32; 3], i32)| json!({ "name": name, "mesh": 0, "translation": at, "scale": [side, side, side] });
    let mut model = crate::gltf::document(cubes.iter().map(node).collect());
    model["scenes"] = json!([{ "nodes": (0..cubes.len()).collect::<Vec<_>>() }]);
    model
}

#[test]
fn a_part_is_not_left_hanging_and_one_that_is_walled_in_is_listed() {
    let desk = Desk::new();
    desk.write_model(
        ".",
        "u.gltf",
        &boxes(&[
            ("base", [0, 0, 0], 100),
            ("lid", [0, 100, 0], 80),
            ("cap", [0, 180, 0], 40),
            ("core", [40, 40, 40], 20),
        ]),
    );
    assert_eq!(draft(&desk, "u.gltf", &["--unit", "mm"]).exits(0).end()["stuck"], json!(["u.core"]));
    let script = "refuse ana remove u.lid because bears_another\nana remove u.cap\nana remove u.lid\n\
                  refuse ana fit u.cap u.cap_seat because nothing_under\nrefuse ana remove u.core";
    assert_says(desk.play("course", script).exits(0).stdout, &["cap rests on lid"]);
}

#[test]
fn a_model_of_one_part_gets_an_inspection() {
    let desk = Desk::new();
    desk.write_model(".", "u.gltf", &boxes(&[("block", [0, 0, 0], 100)]));
    draft(&desk, "u.gltf", &["--unit", "mm"]).exits(0);
    assert_teaches(&desk);
}

#[test]
fn an_empty_cut_or_vast_file_is_refused_before_the_reader_is_compiled() {
    let (desk, whole) = (Desk::new(), fs::read(file(GEARBOX)).unwrap());
    desk.write("empty.step", "");
    desk.write("cut.step", &whole[..whole.len() / 2]);
    fs::File::create(desk.path("vast.stp")).unwrap().set_len(5 << 30).unwrap();
    for (name, cause) in
        [("empty.step", "it is empty"), ("cut.step", "cut short"), ("vast.stp", "larger than 256 MiB")]
    {
        let run =
            Run::of(desk.command(&["new", "--from", name]).env("STORM_CACHE", desk.path("cache"))).exits(2);
        assert_says(run.stderr, &[name, cause]);
    }
    assert!(!desk.path("cache").exists() && !desk.path("cut").exists());
}

#[test]
fn a_file_with_no_solids_or_damaged_ones_is_refused_or_read_and_never_panics() {
    let (desk, whole) = (desk(), fs::read_to_string(file(GEARBOX)).unwrap());
    desk.write("bare.step", "ISO-10303-21;\nHEADER;\nENDSEC;\nDATA;\nENDSEC;\nEND-ISO-10303-21;\n");
    assert_says(draft(&desk, "bare.step", &[]).exits(2).stdout, &["bare.step"]);
    desk.write("torn.step", whole.replace("= VERTEX_POINT", "= VERTEX_PAINT"));
    assert!(draft(&desk, "torn.step", &[]).end()["ok"].is_boolean());
}

#[test]
fn a_tight_bolt_is_where_the_model_has_it() {
    let Some(case) = reference("cases/cad-bolt-sinks/s.toml") else { return };
    let desk = Desk::new();
    desk.copy_folder(case.parent().unwrap().to_str().unwrap(), "case");
    desk.replace(
        "case/s.toml",
        "[objects.unit]",
        "[objects]\nana = { is = 'human', at = [0, 0, 0.6] }\nwrench.is = 'wrench'\n[objects.unit]",
    );
    let is_at = |height: &str| {
        format!("expect abs(unit.bolt.position.y - {height}) < 0.01 mm && unit.hole.position.y == 0\n")
    };
    let (tight, loose) = (is_at("0 mm"), is_at("9 mm"));
    let script = format!(
        "{tight}ana grasp wrench\nana unscrew unit.bolt\n{loose}ana remove unit.bolt\nsave a.save\nload a.save\n\
         ana insert unit.bolt unit.hole\nana screw unit.bolt torque=20 Nm\n{tight}"
    );
    desk.play("case/s.toml", &script).exits(0);
    if crate::graphics::can_draw() {
        let shot = desk.shoot(case.to_str().unwrap(), "--camera 0.02,0.3,0.2:0.03,0.03,0");
        assert!(shot.pixels("unit.bolt") > 100, "{}", shot.pixels("unit.bolt"));
    }
}
