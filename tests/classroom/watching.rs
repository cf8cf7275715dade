//! The trainer watches a trainee's world, and replays an attempt.

use serde_json::{Value, json};

use super::clients::{Pipe, Socket};
use super::{Class, eventually, http, job, join, offline, text};
use crate::support::{Desk, assert_says};

/// A window that keeps the latest frame and the log.
struct Screen {
    socket: Socket,
    welcome: Value,
    stage: Value,
    frame: Value,
    log: Vec<Value>,
}

impl Screen {
    fn open(link: &str) -> Self {
        let (mut socket, welcome) = Socket::greet(link, "", true);
        let stage = socket.until("stage")["stage"].take();
        let mut screen = Self { socket, welcome, stage, frame: json!({ "bodies": {} }), log: Vec::new() };
        screen.until(|screen| screen.frame["tick"].is_u64());
        screen
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            let message = self.socket.receive().unwrap();
            assert_ne!(message["is"], "refused", "{message}");
            for (key, value) in message["set"].as_object().into_iter().flatten() {
                self.frame[key] = value.clone();
            }
            for change in message["bodies"].as_array().into_iter().flatten() {
                self.frame["bodies"][change[0].to_string()] = change[1].clone();
            }
            if let Some(kept) = message["update"]["log"]["kept"].as_u64() {
                self.log.truncate(kept as usize);
                self.log.extend(message["update"]["log"]["entries"].as_array().unwrap().clone());
            }
        }
    }

    fn has_logged(&self, words: &str) -> bool {
        self.log.iter().any(|entry| text(&entry["text"]).contains(words))
    }

    fn command(&mut self, command: Value) {
        self.socket.send(json!({ "is": "command", "command": command }));
    }
}

fn first_answer(link: &str) -> (Socket, Value) {
    let mut socket = Socket::dial(link, None).unwrap();
    socket.send(json!({ "is": "hello", "protocol": 1, "window": true }));
    let answer = socket.receive().unwrap();
    (socket, answer)
}

#[test]
fn a_watcher_sees_the_world_in_the_class_s_language_and_changes_nothing() {
    let desk = Desk::with(&[("r.csv", "id,name,language\na/1 é,A,en\n")]);
    let class = Class::serve(&desk, &["workshop/filter", "--roster", "r.csv", "--lang", "fr"]);
    let link = class.address("watch/a%2F1%20%C3%A9");
    assert_says(http(&link, None, &[]).1, &["data-spectator", "Observation de A"]);
    let mut early = Screen::open(&link);
    assert_says(&early.frame["notices"], &["pas commencé"]);
    assert_eq!(class.row("A")["attempt"], Value::Null);

    let mut trainee = Pipe::open(&class.link("A"), &[]);
    assert_eq!(early.socket.until("refused")["code"], "reassigned");
    let mut screen = Screen::open(&link);
    let _never_reads = Socket::greet(&link, "", true);
    assert_eq!((&screen.stage["language"], &screen.frame["tick"]), (&json!("fr"), &json!(0)));
    assert!(!class.link("A").ends_with(&text(&screen.welcome["token"])));
    assert_says(&screen.frame["lesson"]["instruction"], &["pompe"]);
    for command in [json!({ "pause": true }), json!({ "speed": 0.1 }), json!({ "seek": 0 })] {
        screen.command(command);
    }
    let mut meddler = Screen::open(&link);
    meddler.socket.send(json!({ "is": "command", "number": 1, "command": { "line": "ana grasp padlock" } }));
    assert_eq!(meddler.socket.until("refused")["code"], "request");

    let lines = job("filter");
    trainee.perform(&lines);
    let end = trainee.leave();
    assert_eq!(end["hash"], offline("workshop/filter", &["--as", "ana"], &lines.join("\n"))["hash"]);
    screen.until(|screen| screen.frame["tick"] == end["tick"] && screen.frame["notices"] != json!([]));
    assert_eq!(screen.frame["lesson"]["outcome"], "Passed");
    assert_eq!(class.row("A")["present"], false);

    class.order(json!({ "order": "assign", "scenario": "workshop/wheel", "mode": "guide" }));
    assert_eq!(screen.socket.until("refused")["code"], "reassigned");
    let mut next = Screen::open(&link);
    assert_eq!(next.welcome["scenario"], "workshop/wheel");
    class.order(json!({ "order": "remove", "trainee": "a/1 é" }));
    assert_says(next.socket.until("refused"), &["request"]);
}

#[test]
fn a_watcher_follows_one_member_through_a_pause_and_a_rewind() {
    let desk = Desk::with(&[("r.csv", "id,name,role,team\n1,A,fitter,red\n2,B,helper,red\n")]);
    let class = Class::serve(&desk, &["workshop/hydraulics", "--roster", "r.csv"]);
    let mut trainee = Screen::open(&class.link("B"));
    let mut screen = Screen::open(&class.address("watch/2"));
    assert_eq!(screen.stage["actors"], trainee.stage["actors"]);
    assert_eq!(screen.frame["lesson"]["instruction"], trainee.frame["lesson"]["instruction"]);
    assert_ne!(Screen::open(&class.address("watch/1")).stage["actors"], screen.stage["actors"]);
    screen.until(|screen| screen.frame["tick"].as_u64() > Some(3));
    trainee.socket.send(json!({ "is": "command", "number": 1, "command": { "line": "ben grasp spanner" } }));
    screen.until(|screen| screen.has_logged("spanner"));
    class.order(json!({ "order": "pause", "paused": true }));
    screen.until(|screen| screen.frame["clock"]["is_paused"] == true);
    class.order(json!({ "order": "rewind", "trainee": "2", "seconds": 600 }));
    screen.until(|screen| screen.frame["tick"] == 0 && !screen.has_logged("grasps"));
}

#[test]
fn a_sleeping_attempt_is_watched_and_replayed_without_a_change_to_its_recording() {
    let desk = Desk::with(&[("r.csv", "id,name\n1,A\n")]);
    let arguments = ["workshop/filter", "--roster", "r.csv", "--mode", "assess"];
    let mut class = Class::serve(&desk, &arguments);
    let end = join(&class.link("A"), &[], &job("filter")[..3].join("\n")).exits(0).end();
    class.kill();
    class = Class::serve(&desk, &arguments);
    let attempt = text(&class.row("A")["attempt"]);
    let path = desk.path(&format!("storm-class/attempts/{attempt}.rec"));
    let recorded = std::fs::read(&path).unwrap();
    let mut still = Screen::open(&class.address("watch/1"));
    assert_eq!(still.frame["tick"], end["tick"]);

    let link = class.address(&format!("attempts/{attempt}/replay"));
    assert_says(http(&link, None, &[]).1, &["data-spectator", "Replay: A"]);
    let mut replay = Screen::open(&link);
    assert_eq!((&replay.frame["tick"], &replay.frame["clock"]["last"]), (&json!(0), &end["tick"]));
    assert_eq!(replay.frame["clock"]["is_present_only"], false);
    let start = replay.frame["bodies"].clone();
    replay.until(|replay| replay.frame["tick"] != 0 && replay.has_logged("pump"));
    replay.command(json!({ "speed": 1000 }));
    replay
        .until(|replay| replay.frame["clock"]["is_paused"] == true && replay.frame["clock"]["speed"] == 16.0);
    assert_eq!((&replay.frame["tick"], &replay.frame["bodies"]), (&end["tick"], &still.frame["bodies"]));
    replay.command(json!({ "seek": 0 }));
    replay.until(|replay| replay.frame["tick"] == 0);
    assert_eq!(replay.frame["bodies"], start);
    replay.command(json!({ "seek": u64::MAX }));
    replay.until(|replay| replay.frame["tick"] == end["tick"]);
    for command in [json!({ "speed": 0.1 }), json!({ "pause": false })] {
        replay.command(command);
    }
    replay.until(|replay| replay.frame["tick"] != end["tick"]);
    replay.command(json!("hint"));
    assert_eq!(replay.socket.until("refused")["code"], "request");
    assert!(std::fs::read(&path).unwrap() == recorded);

    let later = join(&class.link("A"), &[], "wait 1 s").exits(0).end();
    still.until(|still| still.frame["tick"] == later["tick"]);
    std::fs::write(&path, &recorded[..recorded.len() / 2]).unwrap();
    assert_eq!(first_answer(&link).1["code"], "unavailable");
}

#[test]
fn only_the_trainer_watches_and_only_so_many_at_once() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/nailing"]);
    join(&class.join_url(), &["--name", "A"], "wait 1 s").exits(0);
    let row = class.row("A");
    let watch = format!("watch/{}", text(&row["id"]));
    let replay = format!("attempts/{}/replay", text(&row["attempt"]));
    for (path, limit) in [(watch, 32), (replay, 8)] {
        let link = class.address(&path);
        let as_trainee = format!("{}/{path}", class.link("A").replace("/join/", "/trainer/"));
        assert_eq!((Socket::dial(&as_trainee, None).err(), http(&as_trainee, None, &[]).0), (Some(403), 403));
        assert_eq!(Socket::dial(&link, Some("https://elsewhere.example")).err(), Some(403));
        let unknown = class.address(&path.replacen('/', "/0", 1));
        assert_eq!((Socket::dial(&unknown, None).err(), http(&unknown, None, &[]).0), (Some(404), 404));
        let mut open: Vec<_> = (0..limit).map(|_| Socket::greet(&link, "", true)).collect();
        assert_eq!(first_answer(&link).1["code"], "full");
        open.pop();
        eventually(|| first_answer(&link).1["is"] == "welcome");
    }
}
