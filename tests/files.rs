//! No command loses a user's file, leaves half of its own, or says where on the disk it ran.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::classroom::Class;
#[cfg(feature = "viewer")]
use crate::graphics::can_draw;
use crate::support::{Desk, Run, assert_says, plugin, skip};
use crate::watching::Watching;

const FILM: &str = "film workshop/plug --size 64x64 --quality low --rate 10 --for 0.2s";
const STORY: &str = "story s.toml --size 64x64 --quality low --rate 1";

#[cfg(not(feature = "viewer"))]
fn can_draw() -> bool {
    false
}

fn desk() -> Desk {
    Desk::with(&[("s.toml", "steps = ['talk jesse kid']")])
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// Every file with a hash of its bytes, and every folder, hidden ones too.
fn contents(desk: &Desk) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    let mut folders = vec![desk.path("")];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let hash = fs::read(&path).map(|bytes| blake3::hash(&bytes).to_string()).unwrap_or_default();
            found.insert(path.strip_prefix(desk.path("")).unwrap().display().to_string(), hash);
            folders.extend(path.is_dir().then_some(path));
        }
    }
    found
}

/// Runs `storm` after a shell's `ulimit` with these arguments.
#[cfg(unix)]
pub(crate) fn limited(desk: &Desk, limit: &str, arguments: &[&str]) -> Run {
    let storm = desk.command(arguments);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {limit} && exec \"$@\""), "sh"]);
    shell.arg(storm.get_program()).args(arguments).current_dir(desk.path(""));
    shell.envs(storm.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Run::of(&mut shell)
}

/// The command refuses a user's file of the same format at `name`, but replaces its own earlier output.
#[track_caller]
fn assert_replaces_only_its_own(desk: &Desk, line: &str, name: &str, foreign: &[u8]) {
    for bytes in [b"my notes", foreign] {
        desk.write(name, bytes);
        let before = contents(desk);
        assert_says(desk.storm(&words(line)).exits(2).stderr, &[name, "is there already"]);
        assert_eq!(contents(desk), before, "{line}");
    }
    fs::remove_file(desk.path(name)).unwrap();
    desk.storm(&words(line)).exits(0);
    desk.storm(&words(line)).exits(0);
    assert!(fs::metadata(desk.path(name)).unwrap().len() > 0);
    assert!(contents(desk).keys().all(|name| !name.contains(".storm-")));
}

#[test]
fn a_command_replaces_only_an_earlier_output_of_the_same_kind() {
    let desk = desk();
    desk.storm(&["new", "pack"]).exits(0);
    desk.storm(&words("run workshop/filter --for 1s --record a.rec")).exits(0);
    let palette =
        br#"<?xml version="1.0"?><root><TreeNodesModel><Action ID="Mine"/></TreeNodesModel></root>"#;
    let schema = br#"{"$schema": "http://json-schema.org/draft-07/schema#", "title": "Mine"}"#;
    let cases: [(&str, &str, &[u8]); 9] = [
        ("story s.toml --shots shots.jsonl", "shots.jsonl", br#"{"time":0,"pressure":3}"#),
        ("story s.toml --graph order.svg", "order.svg", br#"<svg xmlns="http://www.w3.org/2000/svg"/>"#),
        ("report a.rec", "a.html", b"<!DOCTYPE html><title>My page</title>"),
        ("report a.rec --xapi -o a.json", "a.json", b"[\n  {\"verb\": \"mine\"}\n]"),
        ("bundle pack -o thesis.docx", "thesis.docx", b"PK\x03\x04word/document.xml"),
        ("tree palette -o nodes.xml", "nodes.xml", palette),
        ("schemas schemas", "schemas/types.json", schema),
        ("verify pack/job.toml -o job.script", "job.script", b"# Mine\nwait 1 s"),
        ("run workshop/plug --for 1s --record b.rec", "b.rec", br#"{"storm_save":1}"#),
    ];
    desk.write("pack/job.toml", "objects.ana.is = 'human'\nobjects.nail.is = 'nail'\n[procedure]\nsequence = ['take']\n[procedure.steps.take]\nsay = 'Take it'\ngoal = 'holds(ana, nail)'");
    for (line, name, foreign) in cases {
        assert_replaces_only_its_own(&desk, line, name, foreign);
    }
}

#[test]
fn a_course_does_not_replace_another_zip_file() {
    let desk = Desk::with(&[("photos.zip", "PK\x03\x04holiday.jpg")]);
    let run = desk.storm(&words("serve workshop/filter --port 0 --roster none.csv --course photos.zip"));
    assert_says(run.exits(2).stderr, &["photos.zip", "is there already"]);
    for _ in 0..2 {
        Class::serve(&desk, &["workshop/filter", "--course", "course.zip"]);
    }
}

#[test]
fn a_save_replaces_only_a_save() {
    let desk = Desk::with(&[("notes.txt", "\"storm_save\" is the first key")]);
    let before = contents(&desk);
    assert_says(desk.play("workshop/plug", "save notes.txt").exits(1).stdout, &["not a save"]);
    assert_eq!(contents(&desk), before);
    desk.play("workshop/plug", "save a.save\nsave a.save").exits(0);
    desk.write("a.save", [b"\xef\xbb\xbf", fs::read(desk.path("a.save")).unwrap().as_slice()].concat());
    desk.play("workshop/plug", "load a.save\nsave a.save").exits(0);
}

#[test]
fn a_picture_or_a_film_replaces_only_one_that_storm_made() {
    if !can_draw() {
        return;
    }
    let mut photo = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(8, 8).write_to(&mut photo, image::ImageFormat::Png).unwrap();
    let cases: [(String, &str, &[u8]); 6] = [
        ("shot workshop/plug --size 64x64 --quality low -o a.png".to_owned(), "a.png", photo.get_ref()),
        (format!("{FILM} -o a.gif"), "a.gif", b"GIF89a\x01\0\x01\0"),
        (format!("{FILM} -o frames"), "frames/frame_00002.png", photo.get_ref()),
        (format!("{STORY} --film talk.gif"), "talk.srt", b"1\n00:00:01,000 --> 00:00:02,000\nMine\n\n"),
        (format!("{FILM} -o a.gif --stills site"), "site/index.html", b"<!doctype html><title>Mine</title>"),
        (format!("{STORY} --stills board"), "board/step_001.png", photo.get_ref()),
    ];
    for (line, name, foreign) in cases {
        assert_replaces_only_its_own(&desk(), &line, name, foreign);
    }
    if Command::new("ffmpeg").arg("-version").output().is_err() {
        return skip("there is no ffmpeg");
    }
    for name in ["a.mp4", "a.mov", "a.mkv", "a.webm"] {
        assert_replaces_only_its_own(&desk(), &format!("{FILM} -o {name}"), name, b"\0\0\0\x20ftypisom");
    }
}

#[test]
fn two_outputs_cannot_share_a_name() {
    let desk = desk();
    let before = contents(&desk);
    assert_says(desk.storm(&words("story s.toml --graph a --shots a")).exits(2).stderr, &["two outputs"]);
    assert_eq!(contents(&desk), before);
}

#[test]
fn a_shorter_film_removes_the_earlier_frames_and_nothing_else() {
    if !can_draw() {
        return;
    }
    let desk = Desk::with(&[("frames/frame_00099.png", "mine"), ("frames/notes.txt", "mine")]);
    let count = |line: &str| desk.storm(&words(line)).exits(0).end()["frames"].as_u64().unwrap() as usize;
    let long = count(&format!("{} -o frames --json", FILM.replace("0.2s", "1s")));
    let short = count(&format!("{FILM} -o frames --json"));
    assert!(short < long);
    assert_eq!(fs::read_dir(desk.path("frames")).unwrap().count(), short + 3);
    assert_eq!(fs::read(desk.path("frames/frame_00099.png")).unwrap(), b"mine");
}

#[test]
fn an_offscreen_window_can_be_dropped_before_its_first_picture() {
    if !can_draw() {
        return;
    }
    // The film and the log are given one name, which is found out only once the window is open.
    let desk = Desk::new();
    assert_says(desk.storm(&words(&format!("{FILM} -o a.gif --shots a.gif"))).exits(2).stderr, &["a.gif"]);
    assert_eq!(contents(&desk), BTreeMap::new());
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_everything_as_it_was() {
    let desk = desk();
    desk.storm(&["new", "pack"]).exits(0);
    let mut lines = [
        "bundle pack -o a.storm",
        "schemas schemas",
        "tree palette -o a.xml",
        "story s.toml --shots a.jsonl",
    ]
    .map(str::to_owned)
    .to_vec();
    // Films are left out, since a software adapter's own memory files count against the limit.
    lines.iter().for_each(|line| drop(limited(&desk, "-f 1000000", &words(line)).exits(0)));
    lines.extend(
        ["plugin new deep/er", "run workshop/plug --record a.rec", "schemas more"].map(str::to_owned),
    );
    let before = contents(&desk);
    for line in lines {
        assert_says(limited(&desk, "-f 1", &words(&line)).exits(3).stderr, &["too large"]);
        assert_eq!(contents(&desk), before, "{line}");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_film_leaves_the_earlier_one_and_no_debris() {
    use std::os::unix::process::ExitStatusExt;
    if !can_draw() {
        return;
    }
    for (output, signal) in [("frames", 2), ("a.gif", 15)] {
        let desk = Desk::new();
        desk.storm(&words(&format!("{FILM} -o {output}"))).exits(0);
        let before = contents(&desk);
        let line = format!(
            "{} -o {output} --camera wide",
            FILM.replace("--rate 10 --for 0.2s", "--rate 120 --for 20s")
        );
        let mut film = crate::support::Stopped(desk.command(&words(&line)).spawn().unwrap());
        // The subtitles are the first file to be staged, and the film is the second.
        while contents(&desk).keys().filter(|name| name.contains("/.tmp")).count() < 2 {
            assert!(film.0.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", film.0.id())]).status().unwrap();
        assert_eq!(film.0.wait().unwrap().signal(), Some(signal));
        assert_eq!(contents(&desk), before);
    }
}

#[cfg(unix)]
#[test]
fn an_output_keeps_the_link_and_the_permissions_of_the_file_that_it_replaces() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = Desk::with(&[("real.xml", "")]);
    let set_mode =
        |mode| fs::set_permissions(desk.path("real.xml"), PermissionsExt::from_mode(mode)).unwrap();
    symlink("real.xml", desk.path("link.xml")).unwrap();
    set_mode(0o640);
    desk.storm(&words("tree palette -o link.xml")).exits(0);
    let real = fs::metadata(desk.path("real.xml")).unwrap();
    assert!(desk.path("link.xml").is_symlink() && real.len() > 0);
    assert_eq!(real.permissions().mode() & 0o777, 0o640);
    set_mode(0o440);
    assert_says(desk.storm(&words("tree palette -o link.xml")).exits(2).stderr, &["read-only"]);
    assert!(Command::new("mkfifo").arg(desk.path("pipe")).status().unwrap().success());
    assert_says(desk.storm(&words("tree palette -o pipe")).exits(2).stderr, &["not an ordinary file"]);
}

#[test]
fn recording_again_keeps_every_earlier_attempt() {
    let desk = Desk::with(&[("a.2.rec", "mine")]);
    let record =
        |time: &str| desk.storm(&["run", "workshop/plug", "--for", time, "--record", "a.rec"]).exits(0);
    record("1s");
    assert_says(record("2s").stderr, &["earlier attempt", "a.1.rec"]);
    assert_says(record("3s").stderr, &["a.3.rec"]);
    let ticks = ["a.1.rec", "a.3.rec", "a.rec"]
        .map(|name| desk.storm(&["replay", name, "--json"]).exits(0).end()["tick"].clone());
    assert_eq!(ticks, [30, 60, 90]);
    assert_eq!(fs::read(desk.path("a.2.rec")).unwrap(), b"mine");
    let before = contents(&desk);
    desk.storm(&words("story western/holdup --stills board --camera nowhere --record a.rec")).exits(2);
    assert_eq!(contents(&desk), before);
}

/// Gives the paths of the files from the disk that `a.rec` starts with.
#[track_caller]
fn assert_replays_without(desk: &Desk, home: &str, end: &Value) -> Vec<String> {
    let text = fs::read_to_string(desk.path("a.rec")).unwrap();
    let own_name = desk.path("").file_name().unwrap().display().to_string();
    let leak = text.lines().find(|line| line.contains(home) || line.contains(&own_name));
    assert_eq!(leak, None);
    fs::rename(desk.path(home), desk.path("moved")).unwrap();
    assert_eq!(desk.storm(&["replay", "a.rec", "--json"]).exits(0).end()["hash"], end["hash"]);
    fs::rename(desk.path("moved"), desk.path(home)).unwrap();
    let start: Value =
        serde_json::from_str(text.lines().find(|line| line.contains(r#""is":"start""#)).unwrap()).unwrap();
    start["files"]
        .as_object()
        .unwrap()
        .keys()
        .filter(|path| !path.starts_with("built-in/"))
        .cloned()
        .collect()
}

fn spelled(path: &Path) -> String {
    path.display().to_string().replace('\\', "/")
}

#[test]
fn a_recording_replays_without_saying_where_its_files_were() {
    let desk = Desk::new();
    let at = |name: &str| spelled(&desk.path(&format!("a user/{name}")));
    desk.write("a user/far/off/p.wasm", plugin("cooling"));
    desk.write("a user/work/nameless/pack.toml", "types.mallet.is = 'hammer'");
    desk.write("a user/work/job/pack.toml", "imports = ['../nameless']");
    desk.write("a user/work/job/tests/s.toml", "objects.m.is = 'nameless:mallet'");
    desk.write("a user/work/lone/up.toml", "imports = ['../../work/nameless']\nobjects.m.is = 'mallet'");
    let absolute = format!(
        "imports = ['{}']\nplugins = ['{}']\nobjects.m.is = 'mallet'",
        at("work/nameless"),
        at("far/off/p.wasm")
    );
    desk.write("a user/work/lone/absolute.toml", absolute);
    desk.storm(&["bundle", &at("work/nameless"), "-o", &at("work/lone/b.storm")]).exits(0);
    desk.write("a user/work/lone/bundled.toml", "imports = ['b.storm']\nobjects.m.is = 'mallet'");
    let script =
        format!("save \"{0}\"\nload \"{0}\"\nload \"{1}\"\nwait 1 s", at("a.save"), at("no such/b.save"));
    let record = |scenario: &str| {
        let run = desk.piping(&["run", scenario, "--script", "-", "--json", "--record", "a.rec"], &script);
        assert_replays_without(&desk, "a user", &run.exits(1).end())
    };
    let in_pack = ["disk/job/pack.toml", "disk/job/tests/s.toml", "disk/nameless/pack.toml"];
    assert_eq!(record(&at("work/job/tests/s.toml")), in_pack);
    assert_eq!(record("a user/far/../work/job/tests/s.toml"), in_pack);
    assert_eq!(record(&at("work/lone/up.toml")), ["disk/work/lone/up.toml", "disk/work/nameless/pack.toml"]);
    assert_eq!(record(&at("work/lone/bundled.toml")), ["disk/b.storm", "disk/bundled.toml"]);
    assert_eq!(record(&at("work/lone/absolute.toml")).len(), 3);
}

#[test]
fn the_events_of_stories_and_reloads_do_not_say_where_their_files_were() {
    let desk = Desk::with(&[
        ("a user/story.toml", "steps = ['talk jesse kid']"),
        ("a user/s.toml", "objects.a.is = 'nail'"),
    ]);
    let run =
        desk.storm(&["story", &spelled(&desk.path("a user/story.toml")), "--record", "a.rec", "--json"]);
    assert_replays_without(&desk, "a user", &run.exits(0).end());
    let scenario = spelled(&desk.path("a user/s.toml"));
    let mut run = Watching::of(
        &desk,
        desk.command(&["run", &scenario, "--script", "-", "--watch", "--json", "--record", "a.rec"]),
    );
    run.play("wait 1 s");
    desk.replace("a user/s.toml", "'nail'", "'nial'");
    run.outcome("reload_failed");
    run.edit("a user/s.toml", "'nial'", "'nail'\nobjects.b.is = 'nail'");
    assert_eq!(assert_replays_without(&desk, "a user", &run.end()), ["disk/s.toml"]);
}

#[test]
fn a_class_has_the_names_of_a_polish_or_a_russian_roster() {
    for (name, encoding) in
        [("Małgorzata Śliwińska", encoding_rs::WINDOWS_1250), ("Иван Петров", encoding_rs::WINDOWS_1251)]
    {
        let desk = Desk::new();
        desk.write("class.csv", encoding.encode(&format!("id;name\r\n1;{name}\r\n")).0);
        let class = Class::serve(&desk, &["workshop/filter", "--roster", "class.csv"]);
        assert_eq!(class.row(name)["name"], name);
    }
}
