//! Follows a trainee's world as it runs. It never wakes their room, since that writes to the recording.

use std::sync::Arc;
use std::time::Duration;

use storm_protocol::{Entry, Frame, Update};

use super::Outlet;
use crate::class::Class;
use crate::refusal::{Refusal, RefusalCode};
use crate::register::{Register, Trainee};
use crate::room::{Feed, Room, Snapshot, preview_session, replay_session, unavailable};

/// How often the register is looked at while the world stands still.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Ends with the code `reassigned` when the trainee has another attempt, so that the client connects again.
pub(super) fn watch(class: &Class, id: &str, outlet: &mut Outlet) -> Result<(), Refusal> {
    let register = class.records.register();
    let watched = register.trainee(id)?.clone();
    let place = class.room_of(&register, id);
    drop(register);
    let feed = place.as_ref().map_or_else(Arc::default, |(room, seat)| room.feed(*seat));
    let room = place.as_ref().map(|(room, _)| &**room);
    let mut shown: Option<Arc<Snapshot>> = None;
    loop {
        outlet.require_open()?;
        let register = class.records.register();
        let trainee = require_unchanged(&register, &watched)?;
        if feed.is_empty() && !room.is_some_and(Room::is_awake) {
            fill_from_disk(class, trainee, room, &feed)?;
        }
        let Some(snapshot) = feed.next(shown.as_ref(), POLL_INTERVAL) else { continue };
        if shown.is_none() {
            let attempt = trainee.attempt.as_deref().unwrap_or_default();
            outlet.welcome(trainee, attempt, &trainee.assignment, &snapshot.stage, snapshot.frame.tick)?;
            outlet.update(Update::Stage(snapshot.stage.clone()))?;
        }
        let mut frame = snapshot.frame.clone();
        add_notices(class, &register, trainee, &mut frame);
        outlet.update(Update::Frame(frame.into()))?;
        let sent = shown.as_ref().map_or(&[][..], |earlier| &earlier.log);
        log_update(sent, &snapshot.log).into_iter().try_for_each(|update| outlet.update(update))?;
        shown = Some(snapshot);
    }
}

/// The trainee as they are now, if they still have the attempt that is being shown.
fn require_unchanged<'a>(register: &'a Register, watched: &Trainee) -> Result<&'a Trainee, Refusal> {
    let trainee = register.trainee(&watched.id)?;
    let values = [("name", trainee.name.as_str())];
    if trainee.is_removed {
        Err(Refusal::request("refused-is-removed", &values))
    } else if trainee.attempt != watched.attempt || trainee.assignment != watched.assignment {
        Err(Refusal::localizable(RefusalCode::Reassigned, "watch-reassigned", &values))
    } else {
        Ok(trainee)
    }
}

/// Shows where a sleeping room's recording ends, or else the scene that the trainee will start in.
fn fill_from_disk(class: &Class, trainee: &Trainee, room: Option<&Room>, feed: &Feed) -> Result<(), Refusal> {
    let records = &class.records;
    let recording = room.map(|room| records.store.read_recording(&room.record)).transpose()?.flatten();
    let session = match &recording {
        Some(recording) => replay_session(records, recording)?,
        None => preview_session(records, &trainee.assignment)?,
    };
    let spectator = session
        .spectator(&trainee.assignment.role, &records.settings.language)
        .map_err(|problem| unavailable(Refusal::from(problem).message))?;
    let log = recording.map(|recording| recording.attempt().log).unwrap_or_default();
    feed.publish_first(Snapshot::of(&session, &spectator, &log, None));
    Ok(())
}

/// Says why nothing moves.
fn add_notices(class: &Class, register: &Register, trainee: &Trainee, frame: &mut Frame) {
    let localize = |id| class.records.language().text(id, &[("name", &trainee.name)]);
    let Some((room, seat)) = class.room_of(register, &trainee.id) else {
        return frame.notices.push(localize("watch-not-started"));
    };
    if register.members_of(&room.record.id).any(|member| member.is_paused) {
        frame.clock.is_paused = true;
        frame.notices.push(localize("trainer-paused"));
    }
    let is_away = room.summary().present.get(seat) != Some(&true);
    frame.notices.extend(room.error(&class.records).or_else(|| is_away.then(|| localize("watch-away"))));
}

fn log_update(sent: &[Entry], log: &[Entry]) -> Option<Update> {
    if std::ptr::eq(sent, log) {
        return None;
    }
    let is_same = |(one, other): &(&Entry, &Entry)| one.tick == other.tick && one.text == other.text;
    let kept = sent.iter().zip(log).take_while(is_same).count();
    (kept < sent.len().max(log.len())).then(|| Update::Log { kept, entries: log[kept..].to_vec() })
}
