//! Plays an attempt's recording, as far as it had been written when the replay was opened.

use std::sync::mpsc::Receiver;

use storm_protocol::Command;
use storm_session::run_in_real_time;

use super::Outlet;
use crate::class::Class;
use crate::refusal::Refusal;
use crate::register::Assignment;
use crate::room::replay_session;

/// A replay shares the server's processor time with the class.
const SPEED_AT_MOST: f32 = 16.0;

pub(crate) fn limit_speed(command: Command) -> Command {
    match command {
        Command::Speed(speed) if speed > SPEED_AT_MOST => Command::Speed(SPEED_AT_MOST),
        other => other,
    }
}

pub(super) fn replay(
    class: &Class,
    id: &str,
    commands: &Receiver<Command>,
    outlet: &mut Outlet,
) -> Result<(), Refusal> {
    let register = class.records.register();
    let record = register.attempt_record(id).ok_or_else(Refusal::missing)?;
    let first = record.places.first().ok_or_else(Refusal::missing)?;
    let trainee = register.trainee(&first.trainee)?;
    let not_started = || Refusal::request("refused-not-started", &[("name", &trainee.name)]);
    let recording = class.records.store.read_recording(record)?.ok_or_else(not_started)?;
    let mut session = replay_session(&class.records, &recording)?;
    session.play_back(&recording);
    drop(recording);
    let assignment = Assignment {
        scenario: record.scenario.clone(),
        mode: record.mode.clone(),
        role: first.role.clone(),
        team: None,
        seed: None,
    };
    outlet.welcome(trainee, id, &assignment, &session.open_window(0), 0)?;
    run_in_real_time(&mut session, commands, |update| outlet.update(update), || None, |_, _| {})
}
