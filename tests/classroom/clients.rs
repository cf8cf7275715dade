//! Clients that a test steers one message or one line at a time.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Error, HandshakeError, Message, WebSocket};

use super::PATIENCE;
use crate::support::{Desk, Stopped};

/// Somebody else's client, written from the protocol's page.
pub(super) struct Socket(pub(super) WebSocket<TcpStream>);

impl Socket {
    /// The error is a status.
    pub(super) fn dial(link: &str, origin: Option<&str>) -> Result<Self, u16> {
        let mut request = link.replacen("http", "ws", 1).into_client_request().unwrap();
        request
            .headers_mut()
            .extend(origin.map(|own| (tungstenite::http::header::ORIGIN, own.parse().unwrap())));
        let stream = TcpStream::connect(request.uri().authority().unwrap().as_str()).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(HandshakeError::Failure(Error::Http(response))) => Err(response.status().as_u16()),
            Err(other) => panic!("{other}"),
        }
    }

    /// With the welcome.
    pub(super) fn greet(link: &str, name: &str, has_window: bool) -> (Self, Value) {
        let mut socket = Self::dial(link, None).unwrap();
        socket.send(json!({ "is": "hello", "protocol": 1, "name": name, "window": has_window }));
        let welcome = socket.until("welcome");
        (socket, welcome)
    }

    pub(super) fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    pub(super) fn say(&mut self, number: u64, text: &str) {
        self.send(json!({ "is": "line", "number": number, "text": text }));
    }

    pub(super) fn receive(&mut self) -> Option<Value> {
        loop {
            if let Message::Text(text) = self.0.read().ok()? {
                return Some(serde_json::from_str(&text).unwrap());
            }
        }
    }

    #[track_caller]
    pub(super) fn until(&mut self, kind: &str) -> Value {
        let found = std::iter::from_fn(|| self.receive())
            .find(|own| own["is"] == kind || own["is"] == "refused")
            .unwrap();
        assert_eq!(found["is"], kind, "{found}");
        found
    }
}

/// `storm join --script -`.
pub(super) struct Pipe {
    storm: Stopped,
    events: Receiver<Value>,
    _desk: Desk,
}

impl Pipe {
    pub(super) fn open(link: &str, flags: &[&str]) -> Self {
        let desk = Desk::new();
        let mut storm = Stopped(
            desk.command(&[&["join", link, "--script", "-", "--json"], flags].concat()).spawn().unwrap(),
        );
        let ((sender, events), lines) =
            (mpsc::channel(), BufReader::new(storm.0.stdout.take().unwrap()).lines());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let pipe = Self { storm, events, _desk: desk };
        pipe.until("joined");
        pipe
    }

    #[track_caller]
    pub(super) fn until(&self, name: &str) -> Value {
        let all = std::iter::from_fn(|| self.events.recv_timeout(PATIENCE).ok());
        let found = all.into_iter().find(|own| own["event"] == name || own["event"] == "error").unwrap();
        assert_eq!(found["event"], name, "{found}");
        found
    }

    pub(super) fn write(&mut self, line: &str) {
        writeln!(self.storm.0.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Gives its `done`.
    #[track_caller]
    pub(super) fn say(&mut self, line: &str) -> Value {
        self.write(line);
        self.until("done")
    }

    #[track_caller]
    pub(super) fn perform(&mut self, lines: &[impl AsRef<str>]) {
        for line in lines {
            let done = self.say(line.as_ref());
            assert_eq!(done["ok"], true, "{done}");
        }
    }

    /// Gives its `end`.
    pub(super) fn leave(mut self) -> Value {
        self.storm.0.stdin.take();
        self.until("end")
    }
}
