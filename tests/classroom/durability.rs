//! Dropped connections, a server that is killed, and a disk that is full.

use std::fs;

use serde_json::json;

use super::clients::{Pipe, Socket};
use super::{Class, job, join, offline, text};
use crate::support::{Desk, assert_says};

#[test]
fn a_command_that_is_sent_again_after_a_drop_is_carried_out_once() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/nailing"]);
    let (mut socket, _) = Socket::greet(&class.join_url(), "A", false);
    socket.say(1, "wait 2 s");
    socket.until("ack");
    drop(socket);
    let (mut socket, welcome) = Socket::greet(&class.link("A"), "A", false);
    assert_eq!(welcome["acknowledged"], 1);
    socket.say(1, "wait 2 s");
    socket.say(2, "ana grasp hammer");
    while socket.until("done")["number"] != 2 {}
    socket.send(json!({ "is": "leave" }));
    assert_eq!(
        socket.until("bye")["hash"],
        offline("workshop/nailing", &[], "wait 2 s\nana grasp hammer")["hash"]
    );
}

#[test]
fn a_class_that_is_killed_again_and_again_loses_no_command() {
    let (desk, lines) = (Desk::new(), job("filter"));
    let mut class = Class::serve(&desk, &["workshop/filter"]);
    let mut trainees = ["A", "B", "C", "D"].map(|name| Pipe::open(&class.join_url(), &["--name", name]));
    for stretch in lines.chunks(8) {
        for trainee in &mut trainees {
            stretch.iter().for_each(|line| trainee.write(line));
        }
        // The others are then anywhere in theirs.
        trainees[0].until("done");
        class.kill();
        let links = class.listening.clone();
        class = Class::serve(&desk, &["workshop/filter"]);
        assert_eq!(
            (&class.listening["join_url"], &class.listening["trainer_url"]),
            (&links["join_url"], &links["trainer_url"])
        );
    }
    let alone = offline("workshop/filter", &[], &lines.join("\n"));
    for (name, end) in ["A", "B", "C", "D"].into_iter().zip(trainees.map(Pipe::leave)) {
        assert_eq!(
            (&end["ok"], &end["hash"], &end["score"]),
            (&json!(true), &alone["hash"], &alone["score"])
        );
        assert_eq!(class.replay(&class.row(name))["hash"], alone["hash"]);
    }
}

#[test]
fn an_attempt_goes_on_with_its_own_content_after_the_pack_is_edited() {
    let scenario = "[objects]\nana.is = 'human'\nhammer = { is = 'hammer', at = [1, 0, 0] }\n";
    let desk = Desk::with(&[("s.toml", scenario)]);
    let mut class = Class::serve(&desk, &["s.toml"]);
    join(&class.join_url(), &["--name", "A"], "ana grasp hammer").exits(0);
    assert_says(
        desk.storm(&["serve", "s.toml", "--port", "0"]).exits(2).stderr,
        &["another server is using"],
    );
    class.kill();
    desk.write("s.toml", scenario.replace("hammer =", "mallet ="));
    class = Class::serve(&desk, &["s.toml"]);
    join(&class.link("A"), &[], "expect holds(ana, hammer)").exits(0);
    join(&class.link("A"), &["--again"], "ana grasp mallet").exits(0);
}

/// A limit on the size of files fails a write as a full disk does, in mid-line.
#[cfg(unix)]
#[test]
fn a_full_disk_is_named_and_damages_nothing() {
    let (desk, lines) = (Desk::new(), job("filter"));
    let mut class = Class::serve(&desk, &["workshop/filter"]);
    join(&class.join_url(), &["--name", "earlier"], &lines[0]).exits(0);
    let earlier = desk.path(&format!("storm-class/attempts/{}.rec", text(&class.row("earlier")["attempt"])));
    let bytes = fs::read(&earlier).unwrap();
    class.kill();

    let storm = desk.command(&["serve", "workshop/filter", "--port", "0", "--json"]);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", &format!("trap '' XFSZ; ulimit -f {}; exec \"$@\"", bytes.len() / 512 + 30), "sh"]);
    limited.arg(storm.get_program()).args(storm.get_args()).current_dir(desk.path(""));
    limited.envs(storm.get_envs().filter_map(|(name, value)| Some((name, value?))));
    class = Class::start(&desk, limited);
    let run = join(&class.join_url(), &["--name", "later"], &lines.join("\n")).exits(3);
    assert_says(&run.events("error")[0], &["the server cannot write to its data folder"]);
    assert_says(&class.row("later")["trouble"], &["cannot write"]);
    assert_eq!(fs::read(&earlier).unwrap(), bytes);
    class.kill();

    class = Class::serve(&desk, &["workshop/filter"]);
    let taken =
        Socket::greet(&class.link("later"), "later", false).1["acknowledged"].as_u64().unwrap() as usize;
    assert!((run.events("done").len().max(1)..lines.len()).contains(&taken), "{taken}");
    let end = join(&class.link("later"), &[], &lines[taken..].join("\n")).exits(0).end();
    assert_eq!(end["hash"], offline("workshop/filter", &[], &lines.join("\n"))["hash"]);
    class.replay(&class.row("earlier"));
}
