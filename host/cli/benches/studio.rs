//! Shows how soon the studio shows an edit to an assembly of 500 parts: `cargo bench --bench studio`.
//!
//! The server is the real one. Loading lasts from its start until its scene is ready, with the plugins cached.

#[expect(dead_code, reason = "the server loads this benchmark's scenario")]
mod measure;

use std::fmt::Write;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use measure::{Fallible, compare, heading};
use serde_json::{Value, json};
use tungstenite::WebSocket;
use tungstenite::stream::MaybeTlsStream;

const PARTS: usize = 500;

struct Studio {
    server: Child,
    url: String,
    board: WebSocket<MaybeTlsStream<TcpStream>>,
    edits: u64,
}

impl Studio {
    fn open(pack: &Path) -> Fallible<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_storm"));
        let mut server = command.args(["studio", "--json"]).arg(pack).stdout(Stdio::piped()).spawn()?;
        let line =
            BufReader::new(server.stdout.as_mut().ok_or("no output")?).lines().next().ok_or("no line")??;
        let url = serde_json::from_str::<Value>(&line)?["url"].as_str().ok_or(line)?.to_owned();
        let board = tungstenite::connect(format!("{}board", url.replacen("http", "ws", 1)))?.0;
        let mut studio = Self { server, url, board, edits: 0 };
        studio.wait_for("course", 0).map(|()| studio)
    }

    fn wait_for(&mut self, topic: &str, revision: u64) -> Fallible<()> {
        loop {
            let news: Value = serde_json::from_str(self.board.read()?.to_text()?)?;
            news["course"]["errors"].get(0).map_or(Ok(()), |error| Err(error.to_string()))?;
            if news[topic]["revision"].as_u64() >= Some(revision) {
                return Ok(());
            }
        }
    }

    /// Gives a part another label, and waits for a topic of the board to have it.
    fn edit(&mut self, topic: &str) -> Fallible<()> {
        self.edits += 1;
        let path = ["types", "unit", "parts", &format!("p{}", self.edits), "label"];
        let change =
            json!({ "file": "types/unit.toml", "path": path, "was": null, "to": { "value": "renamed" } });
        let edit = json!({ "is": "patch", "label": "Rename", "changes": [change] }).to_string();
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let mut answer =
            agent.post(format!("{}edit", self.url)).content_type("application/json").send(edit)?;
        let answer: Value = serde_json::from_slice(&answer.body_mut().read_to_vec()?)?;
        self.wait_for(topic, answer["revision"].as_u64().ok_or("no revision")?)
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        _ = (self.server.kill(), self.server.wait());
    }
}

fn main() -> Fallible<()> {
    heading();
    for (what, topic) in
        [("An edit in the forms, over loading", "pack"), ("An edit in the scene, over loading", "course")]
    {
        let folder = tempfile::tempdir()?;
        let (pack, mut unit) = (folder.path().join("pack"), "[types.unit.parts]\n".to_owned());
        let mut studio = Studio::open(&pack)?;
        for part in 0..PARTS {
            let at = [0.05 * (part % 25) as f64, 0.0, 0.05 * (part / 25) as f64];
            writeln!(unit, "p{part} = {{ is = 'bolt', at = {at:?}, loose = true }}")?;
        }
        storm_files::write(&pack.join("types/unit.toml"), unit.as_bytes())?;
        storm_files::write(
            &pack.join("main.toml"),
            b"format = 1\nobjects.unit.is = 'unit'\nobjects.ana = { is = 'human', at = [0, 0, -1] }\n",
        )?;
        compare(what, 1, || assert!(studio.edit(topic).is_ok()), || assert!(Studio::open(&pack).is_ok()));
    }
    Ok(())
}
