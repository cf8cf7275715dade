//! Shows how soon the studio shows an edit to an assembly of 500 parts: `cargo bench --bench studio`.
//!
//! The server is the real one, and the course is drafted from 20 of the manual's gearboxes. Loading lasts from the
//! server's start until its scene has been sent, with the plugins cached.

#[path = "measure/drafts.rs"]
mod drafts;
#[expect(dead_code, reason = "the server loads this benchmark's scenario")]
mod measure;

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use measure::{Fallible, heading, microseconds, print_row};
use serde_json::{Value, json};
use tungstenite::WebSocket;
use tungstenite::stream::MaybeTlsStream;

const COPIES: usize = 20;
const ROUNDS: usize = 11;

type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

/// Where an edit is looked for.
#[derive(Clone, Copy)]
enum Shown {
    Forms,
    Scene,
    /// The scenario has been loaded again, and its errors are known.
    Loaded,
}

struct Studio {
    server: Child,
    url: String,
    board: Socket,
    view: Socket,
}

/// Reads until a message has this text. The page parses messages as they come, which is not timed here.
fn read_until(socket: &mut Socket, text: &str) -> Fallible<()> {
    while !socket.read()?.to_text()?.contains(text) {}
    Ok(())
}

impl Studio {
    fn open(pack: &Path) -> Fallible<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_storm"));
        let mut server = command.args(["studio", "--json"]).arg(pack).stdout(Stdio::piped()).spawn()?;
        let line =
            BufReader::new(server.stdout.as_mut().ok_or("no output")?).lines().next().ok_or("no line")??;
        let url = serde_json::from_str::<Value>(&line)?["url"].as_str().ok_or(line)?.to_owned();
        let connect =
            |path: &str| tungstenite::connect(url.replacen("http", "ws", 1) + path).map(|pair| pair.0);
        let (board, view) = (connect("board")?, connect("view/%7B%22is%22:%22still%22%7D")?);
        let mut studio = Self { server, url, board, view };
        read_until(&mut studio.view, r#""is":"frame""#).map(|()| studio)
    }

    fn post(&self, edit: &Value) -> Fallible<()> {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        agent.post(format!("{}edit", self.url)).content_type("application/json").send(edit.to_string())?;
        Ok(())
    }

    /// Makes the first edit since the start, and waits until it is shown.
    fn edit(&mut self, change: &Value, shown: Shown) -> Fallible<()> {
        self.post(&json!({ "is": "patch", "label": "Edit", "changes": [change] }))?;
        match shown {
            Shown::Forms => read_until(&mut self.board, r#""pack":{"revision":2,"#),
            Shown::Scene => read_until(&mut self.view, r#""is":"frame""#),
            Shown::Loaded => read_until(&mut self.board, r#""course":{"revision":2,"errors":[]"#),
        }
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        _ = (self.server.kill(), self.server.wait());
    }
}

fn main() -> Fallible<()> {
    let folder = tempfile::tempdir()?;
    let pack = drafts::draft(COPIES, folder.path())?;
    let change = |file: &str, path: &[&str], value: Value| -> Fallible<Value> {
        let saved: Value = toml::from_slice(&std::fs::read(pack.join(file))?)?;
        let was = path.iter().fold(&saved, |table, key| &table[key]);
        Ok(json!({ "file": file, "path": path, "was": was, "to": { "value": value } }))
    };
    let hint = change("main.toml", &["procedure", "steps", "strip", "hint"], json!("Begin at the top."))?;
    let label = change("types/line.toml", &["types", "line", "parts", "gasket_7", "label"], json!("seal"))?;
    let turn = change("main.toml", &["objects", "line", "turn"], json!(15))?;
    let entry = json!({ "is": "hammer", "on": "tool_bench", "at": [0.5, 0, 0.2] });
    let addition = change("main.toml", &["objects", "hammer"], entry)?;
    let removal = change("main.toml", &["objects", "mat"], Value::Null)?;
    heading();
    for (what, change, shown) in [
        ("A step's hint in the forms, over loading", &hint, Shown::Forms),
        ("A part's name in the forms, over loading", &label, Shown::Forms),
        ("A turn of the whole assembly in the scene, over loading", &turn, Shown::Scene),
        ("A new tool in the scene, over loading", &addition, Shown::Scene),
        ("A removal in the scene, over loading", &removal, Shown::Scene),
        ("Loading again after an edit, over loading", &label, Shown::Loaded),
    ] {
        let (mut edits, mut loads) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            let mut opened = Err("not opened".into());
            loads.push(microseconds(|| opened = Studio::open(&pack)));
            let mut studio = opened?;
            read_until(&mut studio.board, r#""course":{"revision":1,"errors":[]"#)?;
            edits.push(microseconds(|| assert!(studio.edit(change, shown).is_ok())));
            studio.post(&json!({ "is": "undo" }))?;
        }
        let [edit, load] = [edits, loads].map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        print_row(what, edit, load);
    }
    Ok(())
}
