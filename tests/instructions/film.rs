//! What an instructional film says, how it is paced, and what it is written as.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::{assert_in_order, job};
use crate::graphics::can_draw;
use crate::support::{Desk, Run, assert_says, skip};

const SMALL: [&str; 7] = ["--size", "32x18", "--rate", "2", "--quality", "low", "--json"];

fn film(desk: &Desk, more: &[&str]) -> Run {
    desk.storm(&[&["film", "job.toml"], &SMALL[..], more].concat())
}

fn has_programs() -> bool {
    let is_installed = |(program, flag)| Command::new(program).arg(flag).output().is_ok();
    let has_all = [("ffprobe", "-version"), ("espeak-ng", "--version")].into_iter().all(is_installed);
    if !has_all {
        skip("ffmpeg or espeak-ng is missing");
    }
    has_all && can_draw()
}

/// Each subtitle's start and end in seconds, and its text.
fn subtitles(desk: &Desk, name: &str) -> Vec<(f64, f64, String)> {
    let seconds = |stamp: &str| {
        stamp.replace(',', ".").split(':').fold(0.0, |sum, field| sum * 60.0 + field.parse::<f64>().unwrap())
    };
    let cue = |cue: &str| {
        let lines: Vec<_> = cue.lines().collect();
        let (start, end) = lines[1].split_once(" --> ").unwrap();
        (seconds(start), seconds(end), lines[2].to_owned())
    };
    fs::read_to_string(desk.path(name)).unwrap().split_terminator("\n\n").map(cue).collect()
}

#[test]
fn each_step_has_its_words_and_a_shot_of_its_work_and_warnings_come_first() {
    if !can_draw() {
        return;
    }
    let desk = job();
    film(&desk, &["-o", "f.gif", "--shots", "log", "--stills", "board"]).exits(0);
    let cues = subtitles(&desk, "f.srt");
    let said = cues.iter().map(|cue| cue.2.as_str()).collect::<Vec<_>>().join("\n");
    assert_in_order(
        &said,
        &[
            "Check ‹b›two‹/b› pins",
            "Make it safe",
            "Switch the breaker off.",
            "Warning: Keep the key",
            "Lock it.",
            "See that it is off.",
            "Warning: This must not happen. A pin was measured",
            "Measure the left pin.",
            "measures 12 mm",
            "Measure the right pin.",
            "Are both pins over 11.8 mm?",
            "In this case: ",
        ],
    );
    assert!(!said.contains("picks up"), "{said}");
    let log = fs::read_to_string(desk.path("log")).unwrap();
    let log: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let steps =
        [("Lock it.", "breaker"), ("See that", "breaker"), ("left pin", "left"), ("Are both", "right")];
    for (words, part) in steps {
        let (start, end, _) = cues.iter().find(|cue| cue.2.contains(words)).unwrap();
        assert!(end - start >= 1.5, "{words}");
        assert!(
            log[(2.0 * start) as usize..(2.0 * end) as usize].iter().all(|line| line["work"] == part),
            "{words}"
        );
    }
    assert!(log[0]["work"].is_null() && log[0]["work_radius"].is_null());
    assert_says(
        fs::read_to_string(desk.path("board/index.html")).unwrap(),
        &["step_003.png", "See that it is off."],
    );
}

#[test]
fn a_failed_script_ends_on_its_notice_and_a_fixed_camera_keeps_the_run_s_time() {
    if !can_draw() {
        return;
    }
    let desk = job();
    desk.write("s.script", "ana switch_off breaker\nana grasp caliper\nana measure left\nana lock breaker");
    film(&desk, &["-o", "f.gif", "--script", "s.script"]).exits(1);
    let said = fs::read_to_string(desk.path("f.srt")).unwrap();
    assert_in_order(&said, &["Switch the breaker off.", "measures left", "ana lock breaker: "]);
    let end = film(&desk, &["-o", "f.gif", "--camera", "wide"]).exits(0).end();
    assert_eq!(end["frames"], (2.0 * end["time"].as_f64().unwrap()).ceil());
}

#[test]
fn a_script_s_mistakes_and_detours_are_not_shown_under_a_step_s_words() {
    if !can_draw() {
        return;
    }
    let desk = Desk::new();
    desk.storm(&[&["film", "workshop/hydraulics", "-o", "f.gif"], &SMALL[..]].concat()).exits(0);
    assert_in_order(
        &fs::read_to_string(desk.path("f.srt")).unwrap(),
        &[
            "Hold test unit inlet with a wrench.",
            "Mistake: Ana tightens supply hose end B to 8 Nm",
            "Start return hose end A",
            "Mistake: Ana switches pump on",
            "Shut it down.”\n",
            "Ana locks pump",
            "Ben reads test unit gauge",
            "Tighten supply hose end B to 40 Nm.",
            "Start the pump",
        ],
    );
}

#[test]
fn a_narrated_video_streams_has_chapters_and_waits_for_its_words() {
    if !has_programs() {
        return;
    }
    let desk = job();
    film(&desk, &["-o", "f.mp4"]).exits(0);
    let silent = subtitles(&desk, "f.srt");
    film(&desk, &["-o", "f.mp4", "--voice"]).exits(0);
    assert!(!desk.path("marker").exists());
    let probe = ["-v", "error", "-show_streams", "-show_chapters", "-of", "json"];
    let probe = Run::of(Command::new("ffprobe").args(probe).arg(desk.path("f.mp4"))).exits(0);
    let probe: Value = serde_json::from_str(&probe.stdout).unwrap();
    for tag in ["color_space", "color_primaries", "color_transfer"] {
        assert_eq!(probe["streams"][0][tag], "bt709");
    }
    let titles = [0, 1].map(|chapter| &probe["chapters"][chapter]["tags"]["title"]);
    assert_eq!(titles, ["Check <b>two</b> pins; a=b #1", "Make it safe"]);
    let file = fs::read(desk.path("f.mp4")).unwrap();
    let position = |name: &[u8]| file.windows(4).position(|bytes| bytes == name).unwrap();
    assert!(position(b"moov") < position(b"mdat"));

    let decode = ["-v", "error", "-i", "f.mp4", "-f", "s16le", "-ar", "8000", "-"];
    let sound = Command::new("ffmpeg").args(decode).current_dir(desk.path("")).output().unwrap().stdout;
    let loudest = |from: f64, until: f64| {
        let samples = sound.as_chunks().0[(from * 8e3) as usize..(until * 8e3) as usize].iter();
        samples.map(|sample| i16::from_le_bytes(*sample).unsigned_abs()).max().unwrap()
    };
    let cues = subtitles(&desk, "f.srt");
    for (start, end, text) in &cues {
        assert!(loudest(*start, start + 1.0) > 3000 && loudest(end - 0.25, *end) < 300, "{text}");
    }
    assert!(cues.len() == silent.len() && cues.last().unwrap().1 > silent.last().unwrap().1);
}

#[test]
fn a_story_waits_for_its_narrator_too() {
    if !has_programs() {
        return;
    }
    let caption = "The Kid falls. ".repeat(12);
    let desk = Desk::with(&[("s.toml", &format!("steps = [{{ do = 'die kid', caption = '{caption}' }}]"))]);
    desk.storm(
        &[&["story", "s.toml", "--film", "f.webm", "--voice", "espeak-ng:en-us"], &SMALL[..]].concat(),
    )
    .exits(0);
    let (start, end, _) = subtitles(&desk, "f.srt").remove(0);
    assert!(end - start > 12.0, "{start} to {end}");
}

#[cfg(unix)]
#[test]
fn piper_gets_each_text_as_a_line_and_a_missing_voice_is_named() {
    use std::os::unix::fs::PermissionsExt;
    if !has_programs() {
        return;
    }
    let desk = job();
    assert_says(film(&desk, &["-o", "f.gif", "--voice"]).exits(2).stdout, &["sound", ".mp4"]);
    assert_says(film(&desk, &["-o", "f.mp4", "--voice", "alto"]).exits(2).stdout, &["`alto`", ".onnx"]);
    assert_says(film(&desk, &["-o", "f.mp4", "--voice", "v.onnx"]).exits(2).stdout, &["no file `v.onnx`"]);
    assert_says(
        film(&desk, &["-o", "f.mp4", "--voice", "espeak-ng:zz9"]).exits(3).stdout,
        &["zz9", "--voices"],
    );

    desk.write("v.onnx", "");
    desk.write("v.onnx.json", "{}");
    let stand_in = "#!/bin/sh\nn=0\nwhile read -r line; do\n n=$((n + 1)); echo \"$line\" >> lines\n \
        espeak-ng -w \"$4/$n.wav\" a\ndone";
    desk.write("bin/piper", stand_in);
    fs::set_permissions(desk.path("bin/piper"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").unwrap());
    let arguments = [&["film", "job.toml", "-o", "f.mkv", "--voice", "v.onnx"], &SMALL[..]].concat();
    Run::of(desk.command(&arguments).env("PATH", path)).exits(0);
    let lines = fs::read_to_string(desk.path("lines")).unwrap();
    assert_says(&lines, &["\nAre both pins over 11.8 millimetres?\n", "$(touch marker)"]);
    assert!(!lines.contains("[["));
}
