//! Runs a live scenario against the wall clock, which decides when ticks happen and never what they do.

#![expect(clippy::disallowed_methods, reason = "the clock only paces the run")]

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use storm_protocol::{Command, Update};
use storm_world::TICKS_PER_SECOND;

use crate::{Reload, Report, Session};

/// At high speeds, a frame is sent after this long however many ticks are still owed.
const SHORTEST_FRAME: Duration = Duration::from_millis(16);
/// How often an open menu is checked for changes.
const MENU_INTERVAL: Duration = Duration::from_millis(250);
/// The most that a run may fall behind the clock. A run that cannot keep up slows down, and does not race
/// afterwards.
const LAG_SECONDS_AT_MOST: f64 = 0.25;

/// Runs until the viewer disconnects, or `send` fails. `announce` is called with the report of each reload.
pub fn run_in_real_time<Error>(
    session: &mut Session<'_>,
    commands: &Receiver<Command>,
    mut send: impl FnMut(Update) -> Result<(), Error>,
    mut poll_reload: impl FnMut() -> Option<Reload>,
    mut announce: impl FnMut(u64, &Report),
) -> Result<(), Error> {
    send(Update::Stage(session.presenter(0).stage.clone()))?;
    send(Update::Frame(Arc::new(session.frame(0))))?;
    // Time starts with the viewer's first command, so that nothing is missed while its window opens.
    let Ok(first) = commands.recv() else { return Ok(()) };
    let mut pending = vec![first];
    let mut owed: f64 = 0.0;
    let mut counted = Instant::now();
    let mut menu_checked = Instant::now();
    loop {
        let mut is_stale = !pending.is_empty();
        let is_menu_due = menu_checked.elapsed() >= MENU_INTERVAL;
        let looks_at_menu = is_stale || (is_menu_due && session.speed().is_some());
        // A drag sends many seeks in a row, and only the last needs simulating.
        pending.reverse();
        pending.dedup_by(|one, other| matches!((one, other), (Command::Seek(_), Command::Seek(_))));
        pending.drain(..).rev().for_each(|command| session.apply(0, command));

        let now = Instant::now();
        let rate = session.speed().map(|speed| f64::from(TICKS_PER_SECOND) * f64::from(speed));
        let elapsed = (now - std::mem::replace(&mut counted, now)).as_secs_f64();
        owed = rate.map_or(0.0, |rate| (owed + elapsed * rate).min(1.0 + LAG_SECONDS_AT_MOST * rate));
        while owed >= 1.0 && !session.is_thinking() && now.elapsed() < SHORTEST_FRAME {
            (owed, is_stale) = (if session.tick() { 0.0 } else { owed - 1.0 }, true);
        }
        is_stale |= session.poll_hints(0);
        if is_menu_due {
            menu_checked = now;
        }
        poll_reload().into_iter().for_each(|reload| session.reload(reload));
        for (tick, report) in session.take_reload_reports() {
            announce(tick, &report);
            is_stale = true;
        }
        let frame = is_stale.then(|| Update::Frame(Arc::new(session.frame(0))));
        session.drain(0, looks_at_menu).into_iter().chain(frame).try_for_each(&mut send)?;

        let until_tick = rate.map_or(0.0, |rate| (1.0 - owed).max(0.0) / rate);
        let pause = Duration::from_secs_f64(until_tick).clamp(SHORTEST_FRAME, MENU_INTERVAL);
        match commands.recv_timeout(pause.saturating_sub(now.elapsed())) {
            Ok(command) => pending.extend([command].into_iter().chain(commands.try_iter())),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}
