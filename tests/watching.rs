//! Drives `storm run --watch` through its pipes, while a test edits its files.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use crate::support::Desk;

/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Watching<'a> {
    desk: &'a Desk,
    pub(crate) child: Child,
    input: Option<ChildStdin>,
    events: Receiver<Value>,
    /// Every event so far.
    pub(crate) heard: Vec<Value>,
}

impl<'a> Watching<'a> {
    pub(crate) fn start(desk: &'a Desk, scenario: &str) -> Self {
        let mut watching =
            Self::of(desk, desk.command(&["run", scenario, "--script", "-", "--watch", "--json"]));
        watching.play("expect true");
        watching
    }

    pub(crate) fn of(desk: &'a Desk, mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        let ((sender, events), output) = (mpsc::channel(), BufReader::new(child.stdout.take().unwrap()));
        std::thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let mut log = child.stderr.take().unwrap();
        std::thread::spawn(move || log.read_to_end(&mut Vec::new()));
        Self { desk, input: child.stdin.take(), child, events, heard: Vec::new() }
    }

    #[track_caller]
    pub(crate) fn next(&mut self, names: &[&str]) -> Value {
        loop {
            let Ok(event) = self.events.recv_timeout(PATIENCE) else {
                panic!("no {names:?} after {:#?}", self.heard)
            };
            self.heard.push(event.clone());
            if names.iter().any(|name| event["event"] == *name) {
                return event;
            }
        }
    }

    pub(crate) fn send(&mut self, line: &str) {
        writeln!(self.input.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Each line must pass. Gives the result of the last.
    #[track_caller]
    pub(crate) fn play(&mut self, script: &str) -> Value {
        let mut result = Value::Null;
        for line in script.lines() {
            self.send(line);
            let done = self.next(&["done"]);
            assert_eq!(done["ok"], true, "{:#?}", &self.heard[self.heard.len().saturating_sub(3)..]);
            result = done["result"].clone();
        }
        result
    }

    #[track_caller]
    pub(crate) fn outcome(&mut self, expected: &str) -> Value {
        let event = self.next(&["reloaded", "reload_failed"]);
        assert_eq!(event["event"], expected, "{event:#}");
        event
    }

    /// Replaces a piece of a file, and gives what is said of the reload.
    #[track_caller]
    pub(crate) fn edit(&mut self, name: &str, old: &str, new: &str) -> String {
        self.desk.replace(name, old, new);
        self.outcome("reloaded")["notes"].to_string()
    }

    pub(crate) fn count(&self, name: &str) -> usize {
        self.heard.iter().filter(|event| event["event"] == name).count()
    }

    pub(crate) fn end(&mut self) -> Value {
        self.input = None;
        self.next(&["end"])
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}
