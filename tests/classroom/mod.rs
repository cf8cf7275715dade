//! A real server on loopback, with real clients.

mod access;
mod accessibility;
mod attempts;
mod clients;
mod delivery;
mod durability;
mod enrolment;
mod figures;
mod folder;
mod gradebooks;
mod https;
mod learning;
mod lms;
mod orders;
mod personal;
mod qr;
mod trainer;
mod watching;

use std::io::{BufRead, BufReader, Lines};
use std::process::{ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::support::{Desk, Run, Stopped, file};

/// Only a test that fails waits so long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(180);

pub(crate) struct Class<'a> {
    desk: &'a Desk,
    server: Stopped,
    listening: Value,
    _output: Lines<BufReader<ChildStdout>>,
}

impl<'a> Class<'a> {
    pub(crate) fn serve(desk: &'a Desk, arguments: &[&str]) -> Self {
        Self::start(desk, desk.command(&[&["serve", "--port", "0", "--json"], arguments].concat()))
    }

    fn start(desk: &'a Desk, mut command: Command) -> Self {
        let mut server = Stopped(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let mut output = BufReader::new(server.0.stdout.take().unwrap()).lines();
        let listening: Value = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
        assert_eq!(listening["event"], "listening", "{listening}");
        Self { desk, server, listening, _output: output }
    }

    pub(crate) fn kill(&mut self) {
        self.server.0.kill().and_then(|()| self.server.0.wait()).unwrap();
    }

    pub(crate) fn join_url(&self) -> String {
        text(&self.listening["join_url"])
    }

    pub(crate) fn trainer_url(&self) -> String {
        text(&self.listening["trainer_url"])
    }

    fn address(&self, path: &str) -> String {
        format!("{}/{path}", self.trainer_url())
    }

    #[track_caller]
    fn read(&self, path: &str) -> String {
        let (status, body) = http(&self.address(path), None, &[]);
        assert_eq!(status, 200, "{body}");
        body
    }

    fn get(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    #[track_caller]
    pub(crate) fn order(&self, order: Value) {
        let (status, body) = http(&self.address("orders"), Some(&order.to_string()), &[]);
        assert_eq!(status, 200, "{body}");
    }

    /// Why the order is refused.
    #[track_caller]
    fn refusal(&self, order: Value) -> String {
        let (status, body) = http(&self.address("orders"), Some(&order.to_string()), &[]);
        assert_eq!(status, 400, "{body}");
        body
    }

    /// What the trainer sees of whoever has this name.
    pub(crate) fn row(&self, name: &str) -> Value {
        self.get("state")["trainees"]
            .as_array()
            .unwrap()
            .iter()
            .find(|own| own["name"] == name)
            .unwrap()
            .clone()
    }

    pub(crate) fn link(&self, name: &str) -> String {
        text(&self.row(name)["join_url"])
    }

    /// The `end` of replaying a trainee's attempt.
    pub(crate) fn replay(&self, row: &Value) -> Value {
        let recording = format!("storm-class/attempts/{}.rec", text(&row["attempt"]));
        self.desk.storm(&["replay", &recording, "--json"]).exits(0).end()
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

/// From an empty folder.
pub(crate) fn join(link: &str, flags: &[&str], script: &str) -> Run {
    Desk::with(&[("a.script", script)])
        .storm(&[&["join", link, "--script", "a.script", "--json"], flags].concat())
}

/// The lines of a workshop scenario's script that a trainee may give.
fn job(name: &str) -> Vec<String> {
    let script = std::fs::read_to_string(file(&format!("content/workshop/{name}.script"))).unwrap();
    script
        .lines()
        .filter(|line| line.starts_with("ana ") || line.starts_with("wait "))
        .map(str::to_owned)
        .collect()
}

/// The `end` of the same lines with no server.
fn offline(scenario: &str, flags: &[&str], script: &str) -> Value {
    let desk = Desk::with(&[("a.script", script)]);
    desk.storm(&[&["run", scenario, "--script", "a.script", "--json"], flags].concat()).exits(0).end()
}

/// With a body it is a POST.
pub(crate) fn http(url: &str, body: Option<&str>, headers: &[(&str, &str)]) -> (u16, String) {
    let agent = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(None)
        .build()
        .new_agent();
    let request = ureq::http::Request::builder().uri(url).method(if body.is_some() { "POST" } else { "GET" });
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let mut response = match body {
        Some(body) => agent.run(request.body(body).unwrap()),
        None => agent.run(request.body(()).unwrap()),
    }
    .unwrap();
    (
        response.status().as_u16(),
        String::from_utf8_lossy(&response.body_mut().read_to_vec().unwrap()).into_owned(),
    )
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let pause = Duration::from_millis(50);
    let tries = 0..PATIENCE.as_millis() / pause.as_millis();
    assert!(tries.into_iter().any(|number| {
        std::thread::sleep(pause * u32::from(number > 0));
        holds()
    }));
}
