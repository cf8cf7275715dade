use std::io::{self, BufRead};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};
use storm_classroom::client::{Connection, Event, Farewell, Hello, JoinError, Scripted, Welcome};
use storm_pack::{Diagnostic, Location, SourceFile, Sources};
use storm_world::{Problem, seconds_in};

use crate::Failure;
use crate::arguments::Join;
use crate::output::{Output, clock, json::merged};

impl From<JoinError> for Failure {
    fn from(error: JoinError) -> Self {
        match error {
            JoinError::NotALink => Problem::new("this is not a link to join a class by")
                .or_help("one looks like `http://HOST:PORT/join/TOKEN`")
                .into(),
            JoinError::Unreachable(cause) => {
                Self::Machine(Problem::new(format!("cannot reach the class: {cause}")))
            }
            JoinError::Refused(refusal)
                if ["storage", "server", "unavailable"].contains(&refusal.code.as_str()) =>
            {
                Self::Machine(
                    Problem::new(refusal.message)
                        .or_help("all that was acknowledged is kept: join again by your own link"),
                )
            }
            JoinError::Refused(refusal) => Problem::new(refusal.message).into(),
        }
    }
}

pub(crate) fn join(arguments: &Join, output: &Output) -> Result<bool, Failure> {
    let (has_passed, farewell): (bool, Option<Farewell>) = match arguments.script.as_deref() {
        Some(path) => follow_script(path, arguments, output)?,
        None => (true, in_window(arguments, output)?),
    };
    let Some(Farewell { tick, hash, standing, text }) = farewell else {
        output.end(has_passed, Value::Null, "Closed. Your own link leads back to this attempt.");
        return Ok(has_passed);
    };
    let details: Value =
        merged(json!({ "tick": tick, "time": seconds_in(tick), "hash": hash }), standing.unwrap_or_default());
    let last: String = format!(
        "\n{} at {} (tick {tick}, state {hash})",
        if has_passed { "Done" } else { "Failed" },
        clock(tick)
    );
    output.end(has_passed, details, &[last].into_iter().chain(text).collect::<Vec<String>>().join("\n"));
    Ok(has_passed)
}

fn connect(arguments: &Join, output: &Output) -> Result<Connection, Failure> {
    let mut hello: Hello = Hello::default();
    (hello.name, hello.role, hello.language, hello.again) =
        (arguments.name.clone(), arguments.role.clone(), arguments.language.tag.clone(), arguments.again);
    let connection: Connection = Connection::open(&arguments.url, hello, arguments.script.is_none())?;
    let (
        Welcome { trainee, name, attempt, scenario, title, mode, role, language, tick, acknowledged, .. },
        link,
    ) = (&connection.welcome, connection.link());
    let event: Value = json!({
        "event": "joined", "join_url": link, "id": trainee, "name": name, "attempt": attempt, "scenario": scenario,
        "mode": mode, "role": role, "language": language, "tick": tick, "acknowledged": acknowledged,
    });
    let since: String = if *tick == 0 { String::new() } else { format!(", from {}", clock(*tick)) };
    output.print(
        &event,
        &format!("{title}\n{name} as {role} ({mode}{since})\nTo come back: storm join {link}"),
    );
    Ok(connection)
}

fn tell(event: Event<'_>, output: &Output) {
    match event {
        Event::Told(json, text) => output.print(json, text),
        Event::Staged(_) => {}
        Event::Lost(cause) => output
            .print(&json!({ "event": "disconnected", "message": cause }), &format!("Disconnected: {cause}.")),
        Event::Resumed(own) => {
            let event: Value = json!({ "event": "reconnected", "attempt": own.attempt, "tick": own.tick, "acknowledged": own.acknowledged });
            output.print(&event, &format!("Connected again, at {}.", clock(own.tick)));
        }
    }
}

/// A file stops at its first line that fails. Standard input goes on, as it does for `run`.
fn follow_script(
    path: &Path,
    arguments: &Join,
    output: &Output,
) -> Result<(bool, Option<Farewell>), Failure> {
    let file: Option<Arc<SourceFile>> = (path != Path::new("-"))
        .then(|| Sources::default().read_text(&Location::Disk(path.to_owned()), None))
        .transpose()?;
    let mut trainee = Scripted {
        connection: connect(arguments, output)?,
        listener: |event: Event<'_>| tell(event, output),
    };
    let is_empty = |text: &str| {
        text.trim().is_empty() || (text.trim().starts_with('#') && !text.trim().starts_with("##"))
    };
    let mut has_passed: bool = true;
    if let Some(file) = file {
        for (number, text) in (1..).zip(file.text.lines()).filter(|(_, text)| !is_empty(text)) {
            has_passed = has_passed && trainee.say(number, text)?;
        }
    } else {
        let lines: Receiver<Result<Arc<SourceFile>, Diagnostic>> = standard_input();
        loop {
            match lines.recv_timeout(Duration::from_millis(100)) {
                Ok(Ok(line)) => {
                    has_passed &=
                        is_empty(&line.text) || trainee.say(line.first_line, line.text.trim_end())?
                }
                Ok(Err(fault)) => {
                    output.errors(&[fault]);
                    has_passed = false;
                }
                Err(RecvTimeoutError::Timeout) => trainee.listen()?,
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
    }
    Ok((has_passed, Some(trainee.leave()?)))
}

fn standard_input() -> Receiver<Result<Arc<SourceFile>, Diagnostic>> {
    let (sender, lines) = mpsc::sync_channel(1);
    std::thread::spawn(move || {
        let mut all = (1..).zip(io::stdin().lock().split(b'\n').map_while(Result::ok));
        all.all(|(number, bytes)| sender.send(SourceFile::decode("<stdin>", &bytes, number)).is_ok())
    });
    lines
}

#[cfg(not(feature = "viewer"))]
fn in_window(_: &Join, _: &Output) -> Result<Option<Farewell>, Failure> {
    Err(Failure::no_viewer())
}

/// The window takes the main thread, and the connection has one of its own.
#[cfg(feature = "viewer")]
fn in_window(arguments: &Join, output: &Output) -> Result<Option<Farewell>, Failure> {
    use storm_protocol::{Link, Stage};

    // Joining enrols, so what cannot work is found out first.
    storm_viewer::require_display()?;
    let mut connection: Connection = connect(arguments, output)?;
    let ((commands, heard), (sent, updates)) =
        (mpsc::channel(), mpsc::sync_channel(super::view::UPDATES_AT_MOST));
    let (staged, stages) = mpsc::channel::<Arc<Stage>>();
    std::thread::scope(|scope| {
        let relay = scope.spawn(move || {
            storm_classroom::client::relay(&mut connection, &heard, &sent, |event| match event {
                Event::Staged(stage) => _ = staged.send(stage.clone()),
                other => tell(other, output),
            })
        });
        let link: Link = Link { commands, updates };
        let shown: Result<(), Failure> =
            stages.recv().map_or(Ok(()), |stage| super::view::open_window(link, &stage, &arguments.picture));
        let farewell: Option<Farewell> = relay.join().unwrap_or(Ok(None))?;
        shown.map(|()| farewell)
    })
}
