//! Stands between a viewer and the server, where a run of its own would be.

use std::mem::discriminant;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, TryRecvError};
use std::time::Duration;

use storm_protocol::{Command, Frame, Stage, Update};

use super::{Connection, Event, Farewell, JoinError, Refusal};
use crate::wire::{Picture, ToClient, ToServer};

const POLL: Duration = Duration::from_millis(8);
const PAUSE: Duration = Duration::from_millis(500);
/// So many reads, of a tenth of a second at most, for the server's farewell.
const LAST_READS: usize = 100;

struct Relay<'a> {
    connection: &'a mut Connection,
    commands: &'a Receiver<Command>,
    updates: &'a SyncSender<Update>,
    stage: Arc<Stage>,
    picture: Picture,
    frame: Frame,
    /// Nothing is to be blended across a reconnection.
    connections: u32,
    /// What the viewer last asked to be shown, of each kind. A new connection has to be told again.
    wishes: Vec<Command>,
}

/// Returns once the viewer has hung up, with the server's farewell if it gave one.
pub fn relay(
    connection: &mut Connection,
    commands: &Receiver<Command>,
    updates: &SyncSender<Update>,
    mut listener: impl FnMut(Event<'_>),
) -> Result<Option<Farewell>, JoinError> {
    let (stage, picture, frame) = (Arc::default(), Picture::blank(0), Frame::default());
    let mut relay: Relay<'_> =
        Relay { connection, commands, updates, stage, picture, frame, connections: 0, wishes: Vec::new() };
    loop {
        let mut error: JoinError = match relay.carry(&mut listener) {
            Ok(()) => return Ok(relay.leave()),
            Err(error) => error,
        };
        if let JoinError::Unreachable(cause) | JoinError::Refused(Refusal { message: cause, .. }) = &error {
            listener(Event::Lost(cause));
        }
        loop {
            let notice: String = match error {
                JoinError::Unreachable(_) => relay.stage.text("reconnecting").to_owned(),
                JoinError::Refused(own)
                    if ["reassigned", "storage", "unavailable"].contains(&own.code.as_str()) =>
                {
                    own.message
                }
                other => return Err(other),
            };
            if !relay.hold(notice) {
                return Ok(None);
            }
            match relay.connection.reconnect() {
                Ok(is_same) => break relay.wishes.retain(|_| is_same),
                Err(next) => error = next,
            }
        }
        listener(Event::Resumed(&relay.connection.welcome));
        relay.connections += 1;
        relay
            .wishes
            .iter()
            .for_each(|own| relay.connection.send(&ToServer::Command { number: None, command: own.clone() }));
    }
}

impl Relay<'_> {
    /// Until the viewer hangs up.
    fn carry(&mut self, listener: &mut impl FnMut(Event<'_>)) -> Result<(), JoinError> {
        loop {
            match self.commands.try_recv() {
                Ok(command) if command.acts() => {
                    if let Err(refusal) =
                        self.connection.command(|number| ToServer::Command { number: Some(number), command })
                    {
                        tracing::warn!("{}", refusal.message);
                    }
                }
                Ok(command) => {
                    if self.remember(&command) {
                        self.connection.send(&ToServer::Command { number: None, command });
                    }
                }
                Err(TryRecvError::Disconnected) => return Ok(()),
                Err(TryRecvError::Empty) => {
                    let update: Option<Update> =
                        self.connection.receive(POLL)?.map(|own| self.follow(own)).transpose()?.flatten();
                    if let Some(Update::Stage(stage)) = &update {
                        listener(Event::Staged(stage));
                    }
                    _ = update.map(|update| self.updates.send(update));
                }
            }
        }
    }

    /// Gives whether the server has a use for it.
    fn remember(&mut self, command: &Command) -> bool {
        if matches!(command, Command::Watch { .. } | Command::Ask(_) | Command::Plot(_)) {
            self.wishes.retain(|own| discriminant(own) != discriminant(command));
            self.wishes.push(command.clone());
            return true;
        }
        matches!(command, Command::Pause(_) | Command::Speed(_))
    }

    fn follow(&mut self, message: ToClient) -> Result<Option<Update>, JoinError> {
        Ok(match message {
            ToClient::Stage { stage } => {
                self.picture = Picture::blank(stage.things.len());
                // The viewer keeps what it has built, and where it looks.
                let is_same: bool = crate::wire::encode(&stage) == crate::wire::encode(&self.stage);
                (!is_same).then(|| {
                    self.stage = stage.clone();
                    Update::Stage(stage)
                })
            }
            ToClient::Frame(changes) => {
                let unreadable = |error| {
                    JoinError::Refused(Refusal::new(
                        "protocol",
                        format!("the server's frame cannot be read: {error}"),
                    ))
                };
                self.frame = self.picture.apply(changes).map_err(unreadable)?;
                self.frame.take = self.frame.take.wrapping_add(self.connections << 16);
                Some(Update::Frame(Arc::new(self.frame.clone())))
            }
            ToClient::Update { update } => Some(update),
            _ => None,
        })
    }

    /// Shows the last frame with a notice, for a while. Gives whether the viewer is still there.
    fn hold(&mut self, notice: String) -> bool {
        (self.frame.notices, self.frame.clock.is_paused, self.frame.clock.is_locked) =
            (vec![notice], true, true);
        if !self.frame.bodies.is_empty() {
            _ = self.updates.send(Update::Frame(Arc::new(self.frame.clone())));
        }
        loop {
            // What is asked of a world that stands still would come as a surprise later.
            match self.commands.recv_timeout(PAUSE) {
                Ok(command) => _ = self.remember(&command),
                Err(error) => return error == RecvTimeoutError::Timeout,
            }
        }
    }

    fn leave(&mut self) -> Option<Farewell> {
        self.connection.send(&ToServer::Leave);
        let mut silences: usize = 0;
        while silences < LAST_READS {
            match self.connection.receive(Duration::from_millis(100)).ok()? {
                Some(ToClient::Bye(farewell)) => return Some(farewell),
                other => silences += usize::from(other.is_none()),
            }
        }
        None
    }
}
