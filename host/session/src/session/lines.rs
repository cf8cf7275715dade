//! The members' script lines: which are accepted, and when each is finished.
//!
//! A member's line runs for one tick at most, and then waits while the session's owner advances time. A script that
//! is alone in its team therefore makes the same ticks as it does offline.

use storm_pack::{Diagnostic, SourceFile};
use storm_world::Event;

use super::{MemberMessage, Session};
use crate::interpreter::{Halt, Waiting};
use crate::view::UserLine;
use crate::{Answer, Report, ScriptResult};
use storm_script::{Line, Script, authors_keyword};

impl Session<'_> {
    /// The number of the member's last command, and whether that has failed.
    pub fn receipt(&self, seat: usize) -> (u64, bool) {
        (self.seats[seat].receipt.number, self.seats[seat].receipt.has_failed)
    }

    /// Whether the member's last line needs more time.
    pub fn is_waiting(&self, seat: usize) -> bool {
        self.seats[seat].pending.is_some()
    }

    /// Whether the member's last line is waiting for an interaction to finish.
    pub fn is_acting(&self, seat: usize) -> bool {
        matches!(self.seats[seat].pending, Some((_, Waiting::Results { .. })))
    }

    /// Runs a script line as the command with this `number`. `line` is its line number in the script.
    pub fn submit_line(&mut self, seat: usize, number: u64, line: usize, text: &str) {
        self.acknowledge_command(seat, number);
        self.run_member_line(seat, line, UserLine::Text(text.to_owned()));
        if !self.is_waiting(seat) {
            self.send_done(seat);
        }
    }

    /// Records that the command has been received, whatever its result will be.
    pub fn acknowledge_command(&mut self, seat: usize, number: u64) {
        let member = &mut self.seats[seat];
        (member.receipt.number, member.receipt.has_failed, member.pending) = (number, false, None);
    }

    fn compile_line(&self, seat: usize, number: usize, text: &str) -> Result<Option<Line>, String> {
        let localizer = self.localizer(seat);
        if text.contains('\n') {
            return Err(localizer.text("command-one-line", &[]));
        }
        if let Some(keyword) = authors_keyword(text) {
            return Err(localizer.text("for-authors", &[("keyword", keyword)]));
        }
        let script = Script::compile(&SourceFile::new("the line", text, number), &self.version().scenario);
        let brief = |diagnostics: Vec<Diagnostic>| {
            diagnostics.iter().map(Diagnostic::brief).collect::<Vec<_>>().join("\n")
        };
        Ok(script.map_err(brief)?.lines.pop())
    }

    pub(super) fn run_member_line(&mut self, seat: usize, number: usize, line: UserLine) {
        self.distribute_reports(None);
        let tick = self.world().tick();
        let (text, read) = match line {
            UserLine::Text(text) => (text.trim().to_owned(), self.compile_line(seat, number, &text)),
            UserLine::Ready(line) => (line.origin.text().to_owned(), Ok(Some(*line))),
        };
        let read = match read {
            _ if self.is_at_limit() => Err(self.localizer(seat).text("attempt-spent", &[])),
            Ok(Some(line)) if self.seats.len() > 1 && line.is_jump() => {
                Err(self.localizer(seat).text("shared-time", &[]))
            }
            other => other,
        };
        let line = match read {
            Ok(Some(line)) => line,
            Ok(None) => return,
            // The line never reached the simulation, so it need not be recorded.
            Err(message) => {
                let done = Report::Done { line: number, text, outcome: Err(message) };
                self.seats[seat].receipt.has_failed = true;
                return self.seats[seat].receive_reports(&[(tick, done)], seat, true);
            }
        };
        let (pending, events) = self.as_member(seat, |session| session.perform_line(seat, line));
        self.finish_waiting_lines(Some(seat), &events);
        self.playhead.is_paused &= self.world().tick() <= tick;
        // A member with a viewer watches the action there, so the line does not wait for it.
        self.seats[seat].pending = pending.filter(|_| !self.seats[seat].has_window);
    }

    /// Returns the line if it has to wait.
    fn perform_line(&mut self, seat: usize, line: Line) -> Option<(Line, Waiting)> {
        let injections = if line.is_jump() { self.injections() } else { Vec::new() };
        let result = match self.interpreter.perform_line(&line) {
            Err(Halt::Deferred(waiting)) => return Some((line, waiting)),
            result => result,
        };
        if line.is_jump() && result.is_ok() {
            self.reset_after_jump();
        }
        self.seats[seat].receipt.has_failed =
            self.interpreter.finish_line(&line, result) != ScriptResult::Passed;
        self.inject_again(injections);
        None
    }

    /// Ends the waiting lines that a tick with these events has finished.
    pub(super) fn finish_waiting_lines(&mut self, sender: Option<usize>, events: &[Event]) {
        self.distribute_reports(sender);
        for seat in 0..self.seats.len() {
            let Some((line, mut waiting)) = self.seats[seat].pending.take() else { continue };
            let (is_over, _) =
                self.as_member(seat, |session| session.interpreter.is_wait_over(&line, &mut waiting, events));
            self.distribute_reports(Some(seat));
            match is_over {
                Ok(false) => self.seats[seat].pending = Some((line, waiting)),
                Ok(true) if self.seats[seat].receipt.has_failed => {
                    self.end_line(seat, &line, Err(self.localizer(seat).text("line-refused", &[])))
                }
                other => self.end_line(seat, &line, other.map(|_| Answer::Nothing)),
            }
        }
    }

    /// Fails every waiting line, with the message that has this id.
    pub(super) fn fail_waiting_lines(&mut self, id: &str) {
        for seat in 0..self.seats.len() {
            if let Some((line, _)) = self.seats[seat].pending.take() {
                self.end_line(seat, &line, Err(self.localizer(seat).text(id, &[])));
            }
        }
    }

    fn end_line(&mut self, seat: usize, line: &Line, result: Result<Answer, String>) {
        self.seats[seat].receipt.has_failed =
            self.interpreter.finish_line(line, result.map_err(Halt::Failed)) != ScriptResult::Passed;
        self.distribute_reports(Some(seat));
        self.send_done(seat);
    }

    fn send_done(&mut self, seat: usize) {
        let (number, has_failed) = self.receipt(seat);
        self.seats[seat].messages.push(MemberMessage::Done { number, ok: !has_failed });
    }
}
