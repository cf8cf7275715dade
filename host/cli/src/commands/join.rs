//! `storm join`: takes part in a class, in a window or with a script.
use std::io::{self, BufRead};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use storm_classroom::client::{
    Connection, Event, Goodbye, Hello, JoinError, RefusalCode, ScriptClient, Welcome,
};
use storm_files::Location;
use storm_pack::{Diagnostic, SourceFile, Sources};
use storm_protocol::event::{
    self,
    Event::{Disconnected, Joined, Reassigned, Reconnected},
};
use storm_world::{Problem, seconds_in};

use crate::Failure;
use crate::arguments::Join;
use crate::output::{Output, clock, json::merged};

/// A line that was read less than this long before the news of a reassignment counts as meant for the new
/// attempt, since it may be a response to the trainer's order.
const REASSIGNMENT_GRACE: Duration = Duration::from_secs(2);
/// How many lines of standard input are read ahead, so that each gets the time at which it was entered.
const LINES_AHEAD: usize = 4096;

/// A line of standard input, and when it was read.
type TimedLine = (Instant, Result<Arc<SourceFile>, Diagnostic>);

impl From<JoinError> for Failure {
    fn from(error: JoinError) -> Self {
        match error {
            JoinError::NotALink => Problem::new("this is not a link to join a class by")
                .or_help("one looks like `http://HOST:PORT/join/TOKEN`")
                .into(),
            JoinError::Unreachable(cause) => Self::machine(format!("cannot reach the class: {cause}"), None),
            JoinError::Refused(refusal) => match refusal.code {
                RefusalCode::Unavailable => Self::machine(refusal.message, None),
                RefusalCode::Storage | RefusalCode::Server => {
                    let help = "all that was acknowledged is kept: join again by your own link";
                    Self::machine(refusal.message, Some(help))
                }
                _ => Problem::new(refusal.message).into(),
            },
        }
    }
}

pub(crate) fn join(arguments: &Join, output: &Output) -> Result<bool, Failure> {
    let (has_passed, goodbye) = match arguments.script.as_deref() {
        Some(path) => follow_script(path, arguments, output)?,
        None => (true, in_window(arguments, output)?),
    };
    let Some(Goodbye { tick, hash, standing, text }) = goodbye else {
        return Ok(output.end(has_passed, Value::Null, "Closed. Your own link leads back to this attempt."));
    };
    let details =
        merged(json!({ "tick": tick, "time": seconds_in(tick), "hash": hash }), standing.unwrap_or_default());
    let status = if has_passed { "Done" } else { "Failed" };
    let last = format!("\n{status} at {} (tick {tick}, state {hash})", clock(tick));
    Ok(output.end(has_passed, details, &Vec::from_iter([last].into_iter().chain(text)).join("\n")))
}

fn connect(arguments: &Join, output: &Output) -> Result<Connection, Failure> {
    let mut hello = Hello::default();
    (hello.name, hello.role, hello.language, hello.again) =
        (arguments.name.clone(), arguments.role.clone(), arguments.language.tag.clone(), arguments.again);
    let connection = Connection::open(&arguments.url, hello, arguments.script.is_none())?;
    announce(&connection, output);
    Ok(connection)
}

fn announce(connection: &Connection, output: &Output) {
    let Welcome {
        trainee: id, name, attempt, scenario, title, mode, role, language, tick, acknowledged, ..
    } = connection.welcome.clone();
    let join_url = connection.link();
    let since = if tick == 0 { String::new() } else { format!(", from {}", clock(tick)) };
    let text = format!("{title}\n{name} as {role} ({mode}{since})\nTo come back: storm join {join_url}");
    let joined = Joined { join_url, id, name, attempt, scenario, mode, role, language, tick, acknowledged };
    output.event(joined, &text);
}

fn print_event(event: Event<'_>, output: &Output) {
    match event {
        Event::Reported(json, text) => output.print(json, text),
        Event::Staged(_) => {}
        Event::Lost(cause) => {
            output.event(Disconnected { message: cause.to_string() }, &format!("Disconnected: {cause}."))
        }
        Event::Resumed(welcome) => {
            let Welcome { attempt, tick, acknowledged, .. } = welcome.clone();
            let text = format!("Connected again, at {}.", clock(tick));
            output.event(Reconnected { attempt, tick, acknowledged }, &text);
        }
    }
}

/// Sends a script's lines. A file stops at its first line that fails. Standard input continues, as it does
/// for `run`.
fn follow_script(path: &Path, arguments: &Join, output: &Output) -> Result<(bool, Option<Goodbye>), Failure> {
    let read = || Sources::default().read_text(&Location::Disk(path.to_owned()), None);
    let file = (path != Path::new("-")).then(read).transpose()?;
    let listener = |event: Event<'_>| print_event(event, output);
    let mut trainee = ScriptClient { connection: connect(arguments, output)?, listener };
    let Some(file) = file else {
        return Prompt { trainee, output, reassigned: None }.follow(&standard_input());
    };
    let mut has_passed = true;
    for (number, text) in (1..).zip(file.text.lines()).filter(|(_, text)| !storm_script::is_blank(text)) {
        has_passed = has_passed && trainee.run_line(number, text)?;
    }
    Ok((has_passed, Some(trainee.leave()?)))
}

#[expect(clippy::disallowed_methods, reason = "the clock only tells which attempt a line was meant for")]
fn now() -> Instant {
    Instant::now()
}

/// A trainee who enters lines on standard input, and who joins each new attempt that the trainer assigns.
struct Prompt<'a, Listener> {
    trainee: ScriptClient<Listener>,
    output: &'a Output,
    /// When the news of the latest reassignment arrived.
    reassigned: Option<Instant>,
}

impl<Listener: FnMut(Event<'_>)> Prompt<'_, Listener> {
    fn follow(&mut self, lines: &Receiver<TimedLine>) -> Result<(bool, Option<Goodbye>), Failure> {
        let mut has_passed = true;
        loop {
            match lines.recv_timeout(Duration::from_millis(100)) {
                Ok((entered_at, Ok(line))) => {
                    has_passed &= storm_script::is_blank(&line.text) || self.send_line(&line, entered_at)?
                }
                Ok((_, Err(diagnostic))) => {
                    self.output.errors(&[diagnostic]);
                    has_passed = false;
                }
                Err(RecvTimeoutError::Timeout) => _ = self.unless_reassigned(ScriptClient::poll)?,
                Err(RecvTimeoutError::Disconnected) => {
                    if let Some(goodbye) = self.unless_reassigned(ScriptClient::leave)? {
                        return Ok((has_passed, Some(goodbye)));
                    }
                }
            }
        }
    }

    /// Sends a line. A line that was meant for an earlier attempt fails unsent, since it could count as a
    /// mistake in the current attempt.
    fn send_line(&mut self, line: &SourceFile, entered_at: Instant) -> Result<bool, JoinError> {
        let (number, text) = (line.first_line, line.text.trim_end());
        while self.reassigned.is_none_or(|reassigned_at| reassigned_at < entered_at + REASSIGNMENT_GRACE) {
            if let Some(ok) = self.unless_reassigned(|trainee| trainee.run_line(number, text))? {
                return Ok(ok);
            }
        }
        let message = "this was given for the earlier attempt".to_owned();
        let shown = format!("FAILED, line {number}: {text}\n  {message}");
        let done =
            event::Done { line: number, text: text.into(), message: Some(message), ..Default::default() };
        self.output.event(event::Event::Done(done), &shown);
        Ok(false)
    }

    /// Runs `act`. If the trainer has assigned another attempt meanwhile, joins that attempt and returns
    /// None.
    fn unless_reassigned<Made>(
        &mut self,
        act: impl FnOnce(&mut ScriptClient<Listener>) -> Result<Made, JoinError>,
    ) -> Result<Option<Made>, JoinError> {
        match act(&mut self.trainee) {
            Err(JoinError::Refused(refusal)) if refusal.code == RefusalCode::Reassigned => {
                self.reassigned = Some(now());
                let text = format!("\n{}", refusal.message);
                self.output.event(Reassigned { message: refusal.message }, &text);
                self.trainee.join_new_attempt()?;
                announce(&self.trainee.connection, self.output);
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

fn standard_input() -> Receiver<TimedLine> {
    let (sender, lines) = mpsc::sync_channel(LINES_AHEAD);
    std::thread::spawn(move || {
        let mut all = (1..).zip(io::stdin().lock().split(b'\n').map_while(Result::ok));
        all.all(|(number, bytes)| sender.send((now(), SourceFile::decode("<stdin>", &bytes, number))).is_ok())
    });
    lines
}

#[cfg(not(feature = "viewer"))]
fn in_window(_: &Join, _: &Output) -> Result<Option<Goodbye>, Failure> {
    Err(Failure::no_viewer())
}

/// The window takes the main thread, and the connection has one of its own.
#[cfg(feature = "viewer")]
fn in_window(arguments: &Join, output: &Output) -> Result<Option<Goodbye>, Failure> {
    use storm_protocol::{Link, Stage};

    // Joining enrols the trainee, so check for a display first.
    storm_viewer::require_display()?;
    let mut connection = connect(arguments, output)?;
    let (commands, command_receiver) = mpsc::channel();
    let (update_sender, updates) = mpsc::sync_channel(super::view::UPDATES_AT_MOST);
    let (stage_sender, stages) = mpsc::channel::<Arc<Stage>>();
    std::thread::scope(|scope| {
        let relay = scope.spawn(move || {
            let listener = |event: Event<'_>| match event {
                Event::Staged(stage) => _ = stage_sender.send(stage.clone()),
                other => print_event(other, output),
            };
            storm_classroom::client::relay(&mut connection, &command_receiver, &update_sender, listener)
        });
        let link = Link { commands, updates };
        let shown =
            stages.recv().map_or(Ok(()), |stage| super::view::open_window(link, &stage, &arguments.picture));
        let goodbye = relay.join().unwrap_or(Ok(None))?;
        shown.map(|()| goodbye)
    })
}
