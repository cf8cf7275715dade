//! Results go to standard output, as text or as JSON lines. Errors in text go to standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;

use serde_json::Value;
use storm_language::Localizer;
use storm_pack::Diagnostic;
pub(crate) use storm_protocol::clock;
use storm_protocol::event::Event;
use storm_session::Report;
pub(crate) use storm_session::{json, wrap};
use storm_world::Problem;

/// Prints a command's results in the form that the user chose.
pub(crate) struct Output {
    is_json: bool,
    /// While this is set, output is appended to it instead of being printed.
    buffer: Mutex<Option<String>>,
}

impl Output {
    pub(crate) fn new(is_json: bool) -> Self {
        Self { is_json, buffer: Mutex::default() }
    }

    pub(crate) fn is_json(&self) -> bool {
        self.is_json
    }

    pub(crate) fn set_buffering(&self, is_buffering: bool) {
        self.buffer.lock().into_iter().for_each(|mut held| *held = is_buffering.then(String::new));
    }

    pub(crate) fn take_buffer(&self) -> Option<String> {
        self.buffer.lock().ok()?.as_mut().map(std::mem::take).filter(|text| !text.is_empty())
    }

    fn write(&self, mut stream: impl Write, line: &str) -> io::Result<()> {
        match self.buffer.lock().as_deref_mut() {
            Ok(Some(held)) => {
                held.extend([line, "\n"]);
                Ok(())
            }
            _ => writeln!(stream, "{line}"),
        }
    }

    /// Prints the event under `--json`, and otherwise the text. Empty text and null print nothing.
    pub(crate) fn print(&self, event: &Value, text: &str) {
        let line = match self.is_json {
            true if !event.is_null() => event.to_string(),
            false if !text.is_empty() => printable(text),
            _ => return,
        };
        // The reader has closed the pipe, as `head` does, so exit without a message.
        if self.write(io::stdout().lock(), &line).is_err() {
            storm_files::remove_all_scratch();
            std::process::exit(1);
        }
    }

    pub(crate) fn event(&self, event: Event, text: &str) {
        self.print(&json::to_value(event), text);
    }

    pub(crate) fn text(&self, text: &str) {
        self.print(&Value::Null, text);
    }

    /// Prints a picture made of block characters, which must not take the terminal's own colours.
    pub(crate) fn white_on_black(&self, picture: &str) {
        let (start, end) = if is_colour_allowed() { ("\x1b[97;40m", "\x1b[0m") } else { ("", "") };
        let lines: String = picture.lines().map(|line| format!("\n{start}{line}{end}")).collect();
        _ = self.write(io::stdout().lock(), &lines);
    }

    pub(crate) fn report(&self, tick: u64, report: &Report, localizer: &Localizer) {
        match report {
            _ if self.is_json => self.print(&json::event(tick, report, localizer), ""),
            Report::ReloadFailed(diagnostics) => {
                self.errors(diagnostics);
                self.text(&Report::ReloadFailed(Vec::new()).timeline_text(tick, localizer));
            }
            _ => self.text(&report.timeline_text(tick, localizer)),
        }
    }

    pub(crate) fn errors(&self, diagnostics: &[Diagnostic]) {
        let is_coloured = io::stderr().is_terminal() && is_colour_allowed();
        let cut_short = || Problem::new(format!("only the first {} errors are shown", Diagnostic::LIMIT));
        let more = (diagnostics.len() >= Diagnostic::LIMIT).then(|| cut_short().into());
        for diagnostic in diagnostics.iter().take(Diagnostic::LIMIT).chain(&more) {
            if self.is_json {
                self.event(Event::Error(json::error(diagnostic)), "");
            } else {
                _ = self.write(io::stderr().lock(), &(diagnostic.render(is_coloured) + "\n"));
            }
        }
    }

    /// Prints a command's last line, and returns `ok`. `details` are extra keys for its JSON form.
    pub(crate) fn end(&self, ok: bool, details: Value, text: &str) -> bool {
        self.print(&json::merged(serde_json::json!({ "event": "end", "ok": ok }), details), text);
        ok
    }
}

fn is_colour_allowed() -> bool {
    std::env::var_os("NO_COLOR").is_none()
}

/// Replaces control characters, so that a label in content cannot move the cursor or redraw the terminal.
fn printable(text: &str) -> String {
    text.replace(|next: char| next.is_control() && next != '\n', "\u{fffd}")
}

/// The keys that say where a run has ended, for its `end` event.
pub(crate) fn position(tick: u64, hash: &str) -> Value {
    serde_json::json!({ "tick": tick, "time": storm_world::seconds_in(tick), "hash": hash })
}
