//! Results go to standard output, as text or as JSON lines. Errors in text go to standard error.

mod json;

use std::io::{self, IsTerminal, Write};

use serde_json::{Value, json};
use storm_pack::{Diagnostic, Origin};
pub(crate) use storm_protocol::clock;
use storm_runtime::Report;
pub(crate) use storm_runtime::wrap;
use storm_world::Audience;

pub(crate) struct Output {
    is_json: bool,
}

impl Output {
    pub(crate) fn new(is_json: bool) -> Self {
        Self { is_json }
    }

    pub(crate) fn is_json(&self) -> bool {
        self.is_json
    }

    /// Prints whichever form was asked for. Empty text and null print nothing.
    pub(crate) fn print(&self, event: &Value, text: &str) {
        let line: String = match self.is_json {
            true if !event.is_null() => event.to_string(),
            false if !text.is_empty() => printable(text),
            _ => return,
        };
        // Whoever was reading has gone, as `head` does, so there is nobody left to tell.
        if writeln!(io::stdout().lock(), "{line}").is_err() {
            std::process::exit(1);
        }
    }

    pub(crate) fn text(&self, text: &str) {
        self.print(&Value::Null, text);
    }

    pub(crate) fn report(&self, tick: u64, report: &Report, audience: Audience) {
        match self.is_json {
            true => self.print(&json::event(tick, report, audience), ""),
            false => self.text(&report.timed(tick, audience)),
        }
    }

    pub(crate) fn errors(&self, diagnostics: &[Diagnostic]) {
        let is_coloured: bool = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        for diagnostic in diagnostics {
            let origin: Option<&Origin> = diagnostic.origin.as_ref();
            if self.is_json {
                // The suggestion is in the message too, since that is all that some readers show.
                let message: String = diagnostic.brief();
                let (file, line) = (origin.map(|origin| &origin.file.name), origin.map(Origin::line));
                let event: Value = json!({
                    "event": "error", "message": message, "file": file, "line": line, "help": diagnostic.help,
                });
                self.print(&event, "");
            } else {
                _ = writeln!(io::stderr().lock(), "{}\n", diagnostic.render(is_coloured));
            }
        }
    }

    /// The last line. `details` are more keys for its JSON form.
    pub(crate) fn end(&self, ok: bool, details: Value, text: &str) {
        self.print(&json::merged(json!({ "event": "end", "ok": ok }), details), text);
    }
}

/// Users' text stays text: nothing in a label can move the cursor or redraw the terminal.
fn printable(text: &str) -> String {
    text.chars()
        .map(|next| if next.is_control() && next != '\n' { char::REPLACEMENT_CHARACTER } else { next })
        .collect()
}
