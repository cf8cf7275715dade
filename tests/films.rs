//! The rules of film, worked out from the shot log alone, and what a film is written as.

use std::collections::BTreeSet;
use std::fs;

use glam::{DVec3, Vec3Swizzles};
use serde_json::Value;
use storm_render::{OffscreenRenderer, Quality};
use storm_sandbox::Sandbox;
use storm_scene::{Angle, FilmEditor, Footage, Reel};
use storm_script::Script;
use storm_session::{Options, Session};

use crate::graphics::can_draw;
use crate::plans::perform_published;
use crate::stories::spans;
use crate::support::{Desk, Run, assert_says, load, reference, skip};

struct Line(Value);

impl Line {
    fn point(&self, key: &str) -> DVec3 {
        DVec3::from_array(std::array::from_fn(|axis| self.0[key][axis].as_f64().unwrap()))
    }

    fn number(&self, key: &str) -> f64 {
        self.0[key].as_f64().unwrap()
    }

    fn to_head(&self) -> DVec3 {
        self.point("head") - self.point("eye")
    }

    /// Of the picture, in metres at its subject.
    fn height(&self) -> f64 {
        2.0 * self.to_head().length() * libm::tan(self.number("fov").to_radians() / 2.0)
    }

    fn frames_head(&self) -> bool {
        let forward = (self.point("target") - self.point("eye")).normalize();
        let right = forward.cross(DVec3::Y).normalize();
        let half = self.to_head().dot(forward) * libm::tan(self.number("fov").to_radians() / 2.0);
        self.to_head().dot(right).abs() < half * self.number("aspect")
            && self.to_head().dot(right.cross(forward)).abs() < half
    }

    /// Of the line from `one` to `other`. It is 0 within a few degrees of that.
    fn side(&self, one: DVec3, other: DVec3) -> f64 {
        let out = (self.point("eye") - one.midpoint(other)).xz().normalize();
        Some((other - one).xz().normalize().perp_dot(out))
            .filter(|sine| sine.abs() > 0.06)
            .map_or(0.0, f64::signum)
    }
}

fn breaches_of_a_cut(before: &Line, after: &Line) -> Vec<&'static str> {
    let [is_same, has_same_partner] = ["subject", "partner"].map(|key| before.0[key] == after.0[key]);
    let has_turned =
        before.to_head().normalize().dot(after.to_head().normalize()) <= libm::cos(30f64.to_radians());
    let is_resized = before.height().max(after.height()) >= 2.0 * before.height().min(after.height());
    let is_pair = !before.0["partner"].is_null() && is_same && has_same_partner;
    let is_reverse = before.0["partner"] == after.0["subject"] && after.0["partner"] == before.0["subject"];
    let side = |own: &Line| own.side(own.point("head"), own.point("partner_head"));
    let crosses =
        (is_pair && side(before) * side(after) < 0.0) || (is_reverse && side(before) * side(after) > 0.0);
    let rules = [(is_same && !has_turned && !is_resized, "30 degrees"), (crosses, "180 degrees")];
    rules.into_iter().filter(|(is_broken, _)| *is_broken).map(|(_, rule)| rule).collect()
}

#[track_caller]
fn assert_rules_hold(name: &str, desk: &Desk, run: &Run) {
    let text = fs::read_to_string(desk.path("shots.jsonl")).unwrap();
    let log: Vec<Line> = text.lines().map(|line| Line(serde_json::from_str(line).unwrap())).collect();
    let (mut breaches, mut seen): (Vec<String>, BTreeSet<String>) = Default::default();
    for (step, (_, end, agent)) in spans(run) {
        let line = log.iter().find(|line| line.number("time") >= end as f64 / 30.0).unwrap();
        let is_covered = line.0["subject"] == agent && line.0["steps"][0] == step && line.frames_head();
        breaches.extend((!is_covered).then(|| format!("coverage of step {step}")));
    }
    let shots: Vec<&[Line]> = log.chunk_by(|one, other| one.0["shot"] == other.0["shot"]).collect();
    for (position, shot) in shots.iter().enumerate() {
        let mut broken = position
            .checked_sub(1)
            .map_or(Vec::new(), |last| breaches_of_a_cut(shots[last].last().unwrap(), &shot[0]));
        broken.extend((shot.len() < 36).then_some("length"));
        let mut firsts = shot
            .iter()
            .filter(|line| line.0["place"].as_str().is_some_and(|own| seen.insert(own.to_owned())));
        broken.extend(firsts.by_ref().filter(|line| line.height() < 5.9).map(|_| "establishing"));
        breaches.extend(broken.iter().map(|rule| format!("{rule} at {} s", shot[0].0["time"])));
    }
    assert!(20 * log.iter().filter(|line| line.frames_head()).count() >= 19 * log.len(), "{name}");
    assert!(breaches.is_empty() && shots.len() >= spans(run).len(), "{name}: {breaches:?}");
}

#[test]
fn the_rules_hold_for_our_stories() {
    for name in ["western/holdup", "western/last_round", "western/jailbreak", "dungeon/rescue"] {
        let desk = Desk::new();
        assert_rules_hold(
            name,
            &desk,
            &desk.storm(&["story", name, "--shots", "shots.jsonl", "--json"]).exits(0),
        );
    }
}

#[test]
fn the_rules_hold_for_the_published_narratives() {
    let Some(corpus) = reference("corpus/stories") else { return };
    for name in ["aladdin", "basketball", "gme-bank", "heist", "raiders", "western", "wilf"] {
        let (desk, folder) = (Desk::new(), corpus.join(name));
        let plan = ["plan.glaive", "sas_plan"].into_iter().find(|own| folder.join(own).exists()).unwrap();
        assert_rules_hold(
            name,
            &desk,
            &perform_published(&desk, &folder, plan, &["--shots", "shots.jsonl"]).exits(0),
        );
    }
}

#[test]
fn rendered_pixels_show_the_subject_s_head_and_no_camera_is_in_a_solid() {
    if !can_draw() {
        return;
    }
    let scenario = load("western".as_ref());
    let mut session = Session::start(&scenario, Options::new(Sandbox::new), |_, _| {}).unwrap();
    Script::compile(scenario.script.as_ref().unwrap(), &scenario)
        .unwrap()
        .lines
        .iter()
        .for_each(|line| _ = session.execute(line));
    let (edition, last) = (session.version().clone(), session.world().tick());
    let (presenter, stage) = (edition.presenter(), edition.presenter().stage.clone());
    let frames = || -> Reel<'_> { Box::new(presenter.changes(session.recent(last))) };
    let (showings, aspect) = (session.story_scenes(), 16.0 / 9.0);
    let reel = FilmEditor {
        stage: stage.clone(),
        frames: &frames,
        ticks: 0..last,
        showings,
        rate: 24,
        aspect,
        angle: None,
    };
    let (exposures, mut seen) = (reel.edit(), Vec::new());
    let mut photographer = OffscreenRenderer::new(stage.clone(), [480, 270], Some(Quality::Low)).unwrap();
    let mut footage = Footage::new(frames());
    for (picture, own) in exposures.iter().enumerate() {
        footage.advance(&mut photographer.scene, own.tick);
        for (id, thing) in stage.all().filter(|(_, thing)| thing.is_solid) {
            let local = photographer.scene.body(id).unwrap().pose.inverse() * own.view.eye
                - glam::Vec3::Y * thing.size.y / 2.0;
            assert!(!local.abs().cmplt(thing.size / 2.0).all(), "the camera is in {}", thing.name);
        }
        if picture % 12 == 0 {
            let found = photographer.thing_at(Angle::Fixed(own.view), own.head).unwrap();
            let subject = stage.thing(own.showing.as_ref().unwrap().agent).name.as_str();
            seen.push(found.is_some_and(|thing| stage.thing(thing).name.split('.').next() == Some(subject)));
        }
    }
    let visible = seen.iter().filter(|is_seen| **is_seen).count();
    println!("the head is seen in {visible} of {} frames", seen.len());
    assert!(seen.len() > 300 && 20 * visible >= 19 * seen.len(), "{visible} of {}", seen.len());
}

fn film(desk: &Desk, more: &[&str]) -> Run {
    desk.write("s.toml", "steps = [{ do = 'die kid', caption = '<i>The Kid</i> falls' }, 'talk jesse kid']");
    desk.storm(
        &[&["story", "s.toml", "--size", "320x180", "--rate", "2", "--quality", "low", "--json"], more]
            .concat(),
    )
}

#[test]
fn a_story_that_fails_is_filmed_up_to_there_with_captions_subtitles_and_a_storyboard() {
    if !can_draw() {
        return;
    }
    let desk = Desk::new();
    let frames =
        film(&desk, &["--film", "frames", "--stills", "board"]).exits(1).end()["frames"].as_u64().unwrap();
    assert_eq!(desk.picture(&format!("frames/frame_{frames:05}.png")).dimensions(), (320, 180));
    let [subtitles, page] =
        ["frames/subtitles.srt", "board/index.html"].map(|own| fs::read_to_string(desk.path(own)).unwrap());
    assert_says(subtitles, &["1\n00:00:01,", "‹i›The Kid‹/i› falls", "`kid.alive` is false"]);
    assert_says(page, &["step_001.png", "&lt;i&gt;The Kid", "<svg", "is false"]);
    film(&desk, &["--stills", "plain", "--no-captions"]).exits(1);
    film(&desk, &["--stills", "board"]).exits(1);
    assert_ne!(desk.picture("board/step_001.png"), desk.picture("plain/step_001.png"));
}

#[test]
fn a_film_is_an_mp4_through_ffmpeg_and_a_gif_without() {
    if !can_draw() {
        return;
    }
    let desk = Desk::new();
    film(&desk, &["--film", "a.gif"]).exits(1);
    assert!(fs::read(desk.path("a.gif")).unwrap().starts_with(b"GIF89a") && desk.path("a.srt").exists());
    let lacking = desk.command(&["story", "s.toml", "--film", "a.mp4"]).env("PATH", "").output().unwrap();
    assert_eq!(lacking.status.code(), Some(3));
    assert_says(String::from_utf8_lossy(&lacking.stderr), &["ffmpeg", ".gif"]);
    assert_says(film(&desk, &["--film", "a.avi"]).exits(2).stdout, &["`.avi`"]);
    if std::process::Command::new("ffmpeg").arg("-version").output().is_err() {
        return skip("there is no ffmpeg");
    }
    film(&desk, &["--film", "a.mp4"]).exits(1);
    assert_eq!(&fs::read(desk.path("a.mp4")).unwrap()[4..8], b"ftyp");
}

#[test]
fn any_scenario_is_filmed_with_what_its_actors_do_as_captions() {
    if !can_draw() {
        return;
    }
    let desk = Desk::new();
    let arguments = "film workshop/nailing -o job --size 160x90 --rate 2 --quality low --json";
    let end = desk.storm(&arguments.split(' ').collect::<Vec<&str>>()).exits(0).end();
    assert_eq!(end["hash"], desk.storm(&["run", "workshop/nailing", "--json"]).end()["hash"]);
    assert_says(fs::read_to_string(desk.path("job/subtitles.srt")).unwrap(), &["nail"]);
    assert_ne!(desk.picture("job/frame_00001.png"), desk.picture("job/frame_00005.png"));
}

#[test]
fn a_request_that_is_too_quick_for_the_camera_still_has_its_caption() {
    if !can_draw() {
        return;
    }
    let scenario = "[objects]\nana = { is = 'human', at = [0, 0, 0.7], turn = 180 }\nbench.is = 'bench'\n\
        breaker = { is = 'switch', on = 'bench', with.switch.on = true }\npadlock = { is = 'padlock', on = 'bench' }";
    let script = "ana switch_off breaker\nana grasp padlock\nana lock breaker\nana unlock breaker";
    let desk = Desk::with(&[("s.toml", scenario), ("s.script", script)]);
    desk.storm(&["film", "s.toml", "-o", "f.gif", "--size", "32x18", "--rate", "5", "--quality", "low"])
        .exits(0);
    let subtitles = fs::read_to_string(desk.path("f.srt")).unwrap();
    assert_says(subtitles, &["switches breaker off", "picks up padlock", "locks breaker with padlock"]);
}
