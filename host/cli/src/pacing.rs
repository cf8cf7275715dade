//! Runs a live scenario against the wall clock, which decides when ticks happen and never what they do.

#![expect(clippy::disallowed_methods, reason = "the clock only paces the run")]

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SendError, SyncSender};
use std::time::{Duration, Instant};

use storm_authoring::Reloader;
use storm_protocol::{Command, Update};
use storm_session::{LiveSession, Report};
use storm_world::TICKS_PER_SECOND;

/// At high speeds, a frame is sent after this long however many ticks are still owed.
const SHORTEST_FRAME: Duration = Duration::from_millis(16);
/// How often an open menu is checked for changes.
const MENU_INTERVAL: Duration = Duration::from_millis(250);
/// The most that a run may fall behind the clock. A run that cannot keep up slows down, and does not race
/// afterwards.
const LAG_SECONDS_AT_MOST: f64 = 0.25;

/// Runs until the viewer disconnects. `announce` is called with the report of each reload.
pub(crate) fn serve(
    live: &mut LiveSession,
    commands: &Receiver<Command>,
    updates: &SyncSender<Update>,
    reloader: Option<&Reloader>,
    mut announce: impl FnMut(u64, &Report),
) -> Result<(), SendError<Update>> {
    updates.send(Update::Stage(live.presenter().stage.clone()))?;
    updates.send(Update::Frame(Arc::new(live.frame())))?;
    // Time starts with the viewer's first command, so that nothing is missed while its window opens.
    let Ok(first) = commands.recv() else { return Ok(()) };
    let mut pending = vec![first];
    let mut owed: f64 = 0.0;
    let mut counted = Instant::now();
    let mut menu_checked = Instant::now();
    loop {
        let mut is_stale = !pending.is_empty();
        let is_menu_due = menu_checked.elapsed() >= MENU_INTERVAL;
        let looks_at_menu = is_stale || (is_menu_due && !live.is_paused());
        // A drag sends many seeks in a row, and only the last needs simulating.
        pending.reverse();
        pending.dedup_by(|one, other| matches!((one, other), (Command::Seek(_), Command::Seek(_))));
        pending.drain(..).rev().for_each(|command| live.handle_command(command));

        let now = Instant::now();
        let rate = f64::from(TICKS_PER_SECOND) * f64::from(live.speed());
        owed += if live.is_paused() { -owed } else { (now - counted).as_secs_f64() * rate };
        (owed, counted) = (owed.min(1.0 + LAG_SECONDS_AT_MOST * rate), now);
        while owed >= 1.0 && !live.is_thinking() && now.elapsed() < SHORTEST_FRAME {
            (owed, is_stale) = (if live.advance() { 0.0 } else { owed - 1.0 }, true);
        }
        is_stale |= live.poll_hints();
        if is_menu_due {
            menu_checked = now;
        }
        reloader.and_then(Reloader::poll).into_iter().for_each(|reload| live.reload(reload));
        for (tick, report) in live.take_reload_reports() {
            announce(tick, &report);
            is_stale = true;
        }
        let menu = looks_at_menu.then(|| live.changed_menu()).flatten().map(Update::Menu);
        let frame = is_stale.then(|| Update::Frame(Arc::new(live.frame())));
        live.take_updates()
            .into_iter()
            .chain(frame)
            .chain(menu)
            .try_for_each(|update| updates.send(update))?;

        let until_tick = Duration::from_secs_f64(((1.0 - owed) / rate).max(0.0));
        let pause =
            if live.is_paused() { SHORTEST_FRAME } else { until_tick.clamp(SHORTEST_FRAME, MENU_INTERVAL) };
        match commands.recv_timeout(pause.saturating_sub(now.elapsed())) {
            Ok(command) => pending.extend([command].into_iter().chain(commands.try_iter())),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}
