//! When a reload happens, however the file was saved, and what many of them cost.

use std::fs::{self, File};
use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use crate::support::{Desk, assert_says, plugin};
use crate::watching::Watching;

fn text(level: u32) -> String {
    format!(
        "plugins = ['p.wasm']\ncapacities.tin.fields.level = 0\n[objects]\ncan.with.tin.level = {level}\n\
         ana.is = 'human'\nhammer.is = 'hammer'\npan.with.cooling = {{}}\n"
    )
}

fn desk() -> Desk {
    let desk = Desk::with(&[("s.toml", &text(0))]);
    desk.write("p.wasm", plugin("cooling"));
    desk
}

/// The same code in other bytes: a custom section is added.
fn variant(name: &str, number: u8) -> Vec<u8> {
    [plugin(name), vec![0, 3, 1, b'v', number]].concat()
}

/// Each way of saving a file, with pauses as an editor or a slow disk might make.
fn save(desk: &Desk, way: u8, name: &str, bytes: &[u8]) {
    let (pause, path) = (Duration::from_millis(250), desk.path(name));
    // A text is cut at the end of a line, so that its first half is valid.
    let (first, second) =
        bytes.split_at(bytes.windows(6).position(|next| next == b"hammer").unwrap_or(bytes.len() / 2));
    match way {
        1 => {
            desk.write("draft", bytes);
            fs::rename(desk.path("draft"), path).unwrap();
        }
        2 => {
            fs::remove_file(&path).unwrap();
            sleep(pause);
            desk.write(name, bytes);
        }
        3 => {
            desk.write(name, first);
            sleep(pause);
            File::options().append(true).open(path).unwrap().write_all(second).unwrap();
        }
        _ => {
            let mut file = File::create(path).unwrap();
            file.write_all(first).unwrap();
            sleep(if cfg!(target_os = "linux") { 8 * pause } else { pause });
            file.write_all(second).unwrap();
        }
    }
}

#[test]
fn each_way_of_saving_ends_in_one_good_reload_and_a_touch_in_none() {
    let desk = desk();
    let mut run = Watching::start(&desk, "s.toml");
    run.play("ana grasp hammer");
    for way in 1..=4 {
        save(&desk, way, "s.toml", text(way.into()).as_bytes());
        assert_eq!(run.outcome("reloaded")["files"].to_string(), r#"["s.toml"]"#);
        run.play(&format!("expect can.level == {way} && holds(ana, hammer)"));
        save(&desk, way, "p.wasm", &variant("cooling", way));
        assert_eq!(run.outcome("reloaded")["files"].to_string(), r#"["p.wasm"]"#);
    }
    for way in 1..=3 {
        save(&desk, way, "s.toml", text(4).as_bytes());
        save(&desk, way, "p.wasm", &variant("cooling", 4));
    }
    desk.write("notes.txt", "nothing loads this");
    sleep(Duration::from_secs(2));
    run.edit("s.toml", "level = 4", "level = 5");
    assert_eq!(run.end()["ok"], true);
    assert_eq!((run.count("reloaded"), run.count("reload_failed")), (9, 0));
}

#[test]
fn a_bad_save_keeps_the_old_version_and_says_where_it_is_wrong() {
    let desk = desk();
    let mut run = Watching::start(&desk, "s.toml");
    run.play("ana grasp hammer");
    desk.replace("s.toml", "'hammer'", "'hamer'");
    let failure = run.outcome("reload_failed");
    assert_says(&failure["message"], &["unknown type `hamer`", "did you mean `hammer`"]);
    assert_eq!((failure["file"].as_str(), failure["line"].as_u64()), (Some("s.toml"), Some(6)));
    desk.write("s.toml", "");
    assert_says(&run.outcome("reload_failed")["message"], &["`s.toml` is empty"]);
    desk.write("s.toml", text(0));
    run.outcome("reloaded");
    desk.write("p.wasm", &plugin("cooling")[..5000]);
    let errors = run.outcome("reload_failed")["errors"].clone();
    assert_says(&errors, &["p.wasm", "cut short"]);
    assert_eq!(errors.as_array().unwrap().len(), 1);
    run.play("wait 1 s\nexpect holds(ana, hammer) && pan.temperature < 87 °C");
    assert_eq!(run.end()["ok"], true);
}

#[test]
fn files_that_arrive_later_are_watched_too() {
    let desk = Desk::new();
    desk.storm(&["new", "pack"]).exits(0);
    let mut run = Watching::start(&desk, "pack");
    desk.replace("pack/pack.toml", "imports = []", "imports = ['../parts']");
    run.outcome("reload_failed");
    desk.write("parts/pack.toml", "");
    run.outcome("reloaded");
    desk.write("parts/types/tin.toml", "types.tin.fields.level = 1\n");
    run.outcome("reloaded");
    run.edit("pack/main.toml", "[objects]", "[objects]\ncan.is = 'tin'");
    run.edit("parts/types/tin.toml", "1", "2");
    run.play("expect can.level == 2");
}

#[test]
fn a_bundle_that_is_replaced_is_reloaded() {
    let desk = Desk::with(&[
        ("p/pack.toml", ""),
        ("p/s.toml", "capacities.tin.fields.level = 0\nobjects.can.with.tin.level = 1\n"),
    ]);
    desk.storm(&["bundle", "p", "-o", "p.storm"]).exits(0);
    let mut run = Watching::start(&desk, "p.storm");
    desk.replace("p/s.toml", "1", "2");
    desk.storm(&["bundle", "p", "-o", "p.storm"]).exits(0);
    run.outcome("reloaded");
    run.play("expect can.level == 2");
}

/// The plugin's file is a pipe, so reading it takes as long as the test likes.
#[cfg(unix)]
#[test]
fn ticks_go_on_during_a_slow_load() {
    let desk = desk();
    assert!(std::process::Command::new("mkfifo").arg(desk.path("slow.wasm")).status().unwrap().success());
    let mut run = Watching::start(&desk, "s.toml");
    desk.replace("s.toml", "'p.wasm'", "'p.wasm', 'slow.wasm'");
    let mut pipe = File::options().write(true).open(desk.path("slow.wasm")).unwrap();
    run.play("wait 3 s\nana grasp hammer");
    assert_eq!(run.count("reloaded"), 0);
    desk.write("draft", plugin("drift"));
    fs::rename(desk.path("draft"), desk.path("slow.wasm")).unwrap();
    pipe.write_all(&plugin("drift")).unwrap();
    drop(pipe);
    assert!(run.outcome("reloaded")["time"].as_f64().unwrap() > 3.0);
}

#[test]
fn the_shell_reloads_and_so_does_a_run_that_outlasts_its_script() {
    let desk = desk();
    desk.write("faulty.wasm", plugin("faulty"));
    let busy = |level| text(level).replace("'p.wasm'", "'p.wasm', 'faulty.wasm'") + "clock.with.faulty = {}";
    desk.write("busy.toml", busy(0));
    let mut shell = Watching::of(&desk, desk.command(&["shell", "s.toml", "--json"]));
    let mut run = Watching::of(&desk, desk.command(&["run", "s.toml", "--watch", "--json"]));
    let mut long =
        Watching::of(&desk, desk.command(&["run", "busy.toml", "--watch", "--json", "--for", "168 h"]));
    shell.play("ana grasp hammer");
    desk.write("s.toml", text(7));
    shell.outcome("reloaded");
    shell.play("expect can.level == 7 && holds(ana, hammer)");
    // This one may have started only after the first edit, and so not have seen it as one.
    run.next(&["notice", "reloaded"]);
    long.next(&["notice"]);
    desk.write("s.toml", text(8));
    desk.write("busy.toml", busy(8));
    for each in [&mut run, &mut long] {
        while !each.outcome("reloaded")["notes"].to_string().contains("is now 8") {}
    }
}

#[test]
fn a_damaged_cache_is_rebuilt_and_none_is_kept_in_the_pack() {
    let desk = desk();
    let run = || {
        let output = desk
            .command(&["run", "s.toml", "--for", "2s"])
            .env("STORM_CACHE", desk.path("cache"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        (output.stdout, String::from_utf8(output.stderr).unwrap().matches("is damaged").count())
    };
    let (timeline, _) = run();
    let entries: Vec<_> =
        fs::read_dir(desk.path("cache")).unwrap().map(|entry| entry.unwrap().path()).collect();
    // Only the plugins that the scenario uses are compiled.
    assert_eq!((entries.len(), fs::read_dir(desk.path("")).unwrap().count()), (7, 3));
    let mut flipped = fs::read(&entries[0]).unwrap();
    flipped[20_000] ^= 1;
    fs::write(&entries[0], &flipped).unwrap();
    fs::write(&entries[1], &fs::read(&entries[1]).unwrap()[..10]).unwrap();
    fs::copy(&entries[3], &entries[2]).unwrap();
    assert_eq!([run(), run()], [(timeline.clone(), 3), (timeline, 0)]);
}

/// Its resident memory in KiB, and its mappings.
#[cfg(target_os = "linux")]
fn footprint(run: &Watching<'_>) -> (usize, usize) {
    let read = |name: &str| fs::read_to_string(format!("/proc/{}/{name}", run.child.id())).unwrap();
    let resident = read("status")
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
    (resident.unwrap(), read("maps").lines().count())
}

#[cfg(target_os = "linux")]
#[track_caller]
fn assert_flat(before: (usize, usize), after: (usize, usize)) {
    eprintln!("KiB and mappings: {before:?}, then {after:?}");
    assert!(after.0 < before.0 + before.0 / 5 && after.1 < before.1 + 20, "{before:?} grew to {after:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_thousand_reloads_leave_memory_and_mappings_flat() {
    let desk = desk();
    let mut run = Watching::start(&desk, "s.toml");
    let mut reload = |count: usize| {
        for number in 0..count {
            save(&desk, 1, "p.wasm", &variant("cooling", (number % 20) as u8));
            run.outcome("reloaded");
            run.play("wait 1 tick");
        }
        footprint(&run)
    };
    assert_flat(reload(100), reload(1000));
}

#[cfg(target_os = "linux")]
#[test]
fn ten_thousand_recoveries_from_traps_leave_memory_and_mappings_flat() {
    let verb = "[verbs.tie]\nroles = { one = 'faulty', other = 'faulty' }\nreach = false\nduration = 0\n\
                effects = [\"tied(one, other, panics = 'start')\"]\n";
    let objects = "[objects]\nana.is = 'human'\na.with.faulty = {}\nb.with.faulty = {}\n";
    let desk = Desk::with(&[("s.toml", &format!("plugins = ['p.wasm']\n{verb}{objects}"))]);
    desk.write("p.wasm", plugin("faulty"));
    let mut run = Watching::start(&desk, "s.toml");
    let mut trap = |count: usize| {
        (0..count).for_each(|_| drop(run.play("try ana tie a b")));
        assert_eq!(run.count("fault"), count);
        run.heard.clear();
        // The rewind history holds each request, and is not what is being measured.
        run.play("rewind 1 h");
        footprint(&run)
    };
    assert_flat(trap(10_000), trap(10_000));
}
