//! How a class's cost grows with its trainees: `cargo bench --bench classroom [COUNT [ACTIVITY]]`.
//!
//! The server is the real one, with its disk and its sockets. The clients are threads beside it.

#![expect(clippy::disallowed_methods, reason = "this is a benchmark")]

mod kill;
mod windows;

use std::error::Error;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Message, Utf8Bytes, WebSocket};
use windows::Activity;

type Fallible<Item> = Result<Item, Box<dyn Error + Send + Sync>>;

const JOB: &str = include_str!("../../../../content/workshop/filter.script");

fn job_lines() -> impl Iterator<Item = &'static str> {
    JOB.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// More would overflow the queue of connections that the system keeps for the server.
const JOINING_AT_ONCE: usize = 50;

struct Class {
    server: Mutex<Child>,
    process: u32,
    link: String,
    data: Arc<TempDir>,
}

impl Class {
    fn serve() -> Fallible<Self> {
        Self::serve_from(TempDir::new()?.into())
    }

    fn serve_from(data: Arc<TempDir>) -> Fallible<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_storm"));
        command.args(["serve", "workshop/filter", "--port", "0", "--json"]).current_dir(&*data);
        let mut server = command.stdout(Stdio::piped()).spawn()?;
        let line =
            BufReader::new(server.stdout.as_mut().ok_or("no output")?).lines().next().ok_or("no line")??;
        let link =
            serde_json::from_str::<Value>(&line)?["join_url"].as_str().ok_or(line)?.replacen("http", "ws", 1);
        Ok(Self { process: server.id(), server: server.into(), link, data })
    }

    fn kill(&self) {
        self.server.lock().into_iter().for_each(|mut server| _ = (server.kill(), server.wait()));
    }

    /// All join, a few at a time, and start their work together.
    fn all<Made: Send>(
        &self,
        count: usize,
        has_window: bool,
        work: impl Fn(Client, usize) -> Fallible<Made> + Sync,
    ) -> Fallible<Vec<Made>> {
        let joined = AtomicUsize::new(0);
        let attend = |number: usize| {
            while joined.load(Ordering::Relaxed) + JOINING_AT_ONCE < number {
                std::thread::sleep(Duration::from_millis(100));
            }
            let client = Client::join(&self.link, has_window);
            joined.fetch_add(1, Ordering::Relaxed);
            let mut client = client?;
            while joined.load(Ordering::Relaxed) < count {
                // The server drops whoever is silent.
                client.socket.send(Message::Pong(Default::default()))?;
                std::thread::sleep(Duration::from_millis(100));
            }
            work(client, number)
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..count).map(|number| scope.spawn(move || attend(number))).collect();
            threads.into_iter().map(|client| client.join().map_err(|_| "a client has panicked")?).collect()
        })
    }
}

impl Drop for Class {
    fn drop(&mut self) {
        self.kill();
    }
}

struct Client {
    socket: WebSocket<MaybeTlsStream<TcpStream>>,
    bytes: usize,
    welcome: Value,
}

impl Client {
    fn join(link: &str, has_window: bool) -> Fallible<Self> {
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let socket = tungstenite::client::connect_with_config(link, Some(config), 0)?.0;
        let mut client = Self { socket, bytes: 0, welcome: Value::Null };
        client.send(json!({ "is": "hello", "protocol": 1, "window": has_window, "compact": true }))?;
        client.welcome = client.until("welcome")?;
        if has_window {
            client.until("frame")?;
            // Its world stands until all have joined.
            client.send(json!({ "is": "command", "command": { "pause": true } }))?;
        }
        Ok(client)
    }

    fn resume(&mut self) -> Fallible<()> {
        self.send(json!({ "is": "command", "command": { "pause": false } }))
    }

    fn send(&mut self, message: Value) -> Fallible<()> {
        Ok(self.socket.send(Message::text(message.to_string()))?)
    }

    fn next(&mut self) -> Fallible<Utf8Bytes> {
        loop {
            if let Message::Text(text) = self.socket.read()? {
                self.bytes += text.len();
                return Ok(text);
            }
        }
    }

    /// None if nothing comes in time, as from a room that rests.
    fn next_within(&mut self, time: Duration) -> Fallible<Option<Utf8Bytes>> {
        if let MaybeTlsStream::Plain(stream) = self.socket.get_ref() {
            stream.set_read_timeout(Some(time.max(Duration::from_millis(1))))?;
        }
        match self.next() {
            Err(error) if is_timeout(error.downcast_ref()) => Ok(None),
            other => other.map(Some),
        }
    }

    fn until(&mut self, kind: &str) -> Fallible<Value> {
        let start = format!("{{\"is\":\"{kind}\"");
        loop {
            let text = self.next()?;
            if text.starts_with(&start) {
                return Ok(serde_json::from_str(&text)?);
            }
        }
    }
}

fn is_timeout(error: Option<&tungstenite::Error>) -> bool {
    use std::io::ErrorKind::{TimedOut, WouldBlock};
    matches!(error, Some(tungstenite::Error::Io(error)) if matches!(error.kind(), WouldBlock | TimedOut))
}

/// Microseconds on the wall for each tick of the whole class, which races through the job.
fn scripted(class: &Class, count: usize) -> Fallible<f64> {
    let runs = class.all(count, false, |mut client, _| {
        let started = Instant::now();
        for (number, text) in (1_u64..).zip(job_lines()) {
            client.send(json!({ "is": "line", "number": number, "text": text }))?;
            (client.until("done")?["ok"] == true).then_some(()).ok_or(text)?;
        }
        client.send(json!({ "is": "leave" }))?;
        let ticks = client.until("bye")?["tick"].as_f64().ok_or("no tick")?;
        Ok((started.elapsed().as_secs_f64(), ticks))
    })?;
    Ok(runs.iter().map(|(seconds, ticks)| seconds * 1e6 / ticks).fold(0.0, f64::max))
}

/// The same for 30, beside one who sends without a pause and one who never reads.
fn disturbed() -> Fallible<f64> {
    let class = Class::serve()?;
    let is_over = AtomicBool::new(false);
    let mut deaf = Client::join(&class.link, true)?;
    let mut flood = Client::join(&class.link, false)?;
    deaf.resume()?;
    std::thread::scope(|scope| {
        let mut numbers = (1_u64..).take_while(|_| !is_over.load(Ordering::Relaxed));
        scope.spawn(move || {
            numbers.try_for_each(|number| {
                flood.send(json!({ "is": "line", "number": number, "text": "offers ana" }))
            })
        });
        let time = scripted(&class, 30);
        is_over.store(true, Ordering::Relaxed);
        drop(class);
        time
    })
}

fn scripts() -> Fallible<()> {
    let mut samples: [Vec<f64>; 3] = Default::default();
    for _ in 0..3 {
        let round = [scripted(&Class::serve()?, 30)?, scripted(&Class::serve()?, 300)?, disturbed()?];
        eprintln!("A round, in µs: {round:.0?}");
        samples.iter_mut().zip(round).for_each(|(all, sample)| all.push(sample));
    }
    let [few, many, beset] = samples.map(|mut all| {
        all.sort_by(f64::total_cmp);
        all[1]
    });
    println!(
        "A tick of 300 scripted trainees over one of 30: {many:.0} µs, {few:.0} µs, ratio {:.2}",
        many / few
    );
    println!(
        "30 with a flood and a deaf client over without: {beset:.0} µs, {few:.0} µs, ratio {:.2}",
        beset / few
    );
    Ok(())
}

fn main() -> Fallible<()> {
    storm_classroom::allow_many_files();
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let counts = match wanted.first() {
        Some(count) => vec![count.parse()?],
        None => scripts().map(|()| vec![100, 1000])?,
    };
    let activities = [Activity::Idle, Activity::Watching, Activity::Walking, Activity::Working];
    let is_wanted = |name: &str| wanted.get(1).is_none_or(|wanted| wanted == name);
    for activity in activities.into_iter().filter(|activity| is_wanted(&format!("{activity:?}"))) {
        counts.iter().try_for_each(|count| windows::measure(*count, activity))?;
    }
    if is_wanted("Killed") {
        counts.into_iter().try_for_each(kill::check)?;
    }
    Ok(())
}
