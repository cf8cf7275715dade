//! Shows the trainer a trainee's world, live or replayed. Each spectator has a thread, which does the encoding and
//! the waiting, so that a room does neither.

mod outlet;
mod replaying;
mod watching;

use std::sync::{Arc, mpsc as std_mpsc};

use outlet::Outlet;
pub(crate) use replaying::limit_speed;
use storm_protocol::Command;
use tokio::sync::{mpsc, oneshot};

use crate::class::Class;
use crate::class::vacancies::{REPLAYS_AT_MOST, WATCHERS_AT_MOST};
use crate::refusal::{Refusal, RefusalCode};
use crate::register::{AttemptRecord, Register};
use crate::room::STACK_BYTES;

/// A thread waits once this many messages are unsent, so a slow spectator gets fewer frames.
const UNSENT_AT_MOST: usize = 4;
const COMMANDS_AT_MOST: usize = 1024;

/// What is shown, by its id.
pub(crate) enum Subject {
    Trainee(String),
    Attempt(String),
}

/// The socket's end of a spectator's thread. Dropping it ends the thread.
pub(crate) struct Showing {
    pub(crate) commands: std_mpsc::SyncSender<Command>,
    pub(crate) batches: mpsc::Receiver<Vec<String>>,
    /// Why the batches have ended.
    pub(crate) refusal: oneshot::Receiver<Refusal>,
}

/// The names of an attempt's members.
pub(crate) fn names(register: &Register, record: &AttemptRecord) -> String {
    let members = record.places.iter().filter_map(|place| register.trainee(&place.trainee).ok());
    members.map(|member| member.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// `token` is the trainer's.
pub(crate) fn start(
    class: Arc<Class>,
    token: String,
    subject: Subject,
    caches_files: bool,
) -> Result<Showing, Refusal> {
    let (vacancies, limit, id) = match subject {
        Subject::Trainee(_) => (&class.vacancies.watchers, WATCHERS_AT_MOST, "refused-watchers"),
        Subject::Attempt(_) => (&class.vacancies.replays, REPLAYS_AT_MOST, "refused-replays"),
    };
    let full = |_| Refusal::localizable(RefusalCode::Full, id, &[("count", &limit.to_string())]);
    let place = vacancies.clone().try_acquire_owned().map_err(full)?;
    let (commands, command_receiver) = std_mpsc::sync_channel(COMMANDS_AT_MOST);
    let (batch_sender, batches) = mpsc::channel(UNSENT_AT_MOST);
    let (refusal_sender, refusal) = oneshot::channel();
    // A replay stands still until its first command.
    _ = commands.try_send(Command::Pause(false));
    let show = move || {
        let mut outlet = Outlet::new(token, batch_sender, caches_files);
        let shown = match &subject {
            Subject::Trainee(id) => watching::watch(&class, id, &mut outlet),
            Subject::Attempt(id) => replaying::replay(&class, id, &command_receiver, &mut outlet),
        };
        drop(place);
        if let Err(refusal) = shown {
            _ = refusal_sender.send(refusal);
        }
    };
    let thread = std::thread::Builder::new().name("spectator".to_owned()).stack_size(STACK_BYTES);
    thread.spawn(show).map_err(Refusal::no_thread)?;
    Ok(Showing { commands, batches, refusal })
}
