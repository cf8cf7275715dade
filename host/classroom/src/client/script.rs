//! A trainee with no window, who gives one line at a time.

use std::time::Duration;

use super::{Connection, Event, Farewell, JoinError, Refusal};
use crate::wire::{ToClient, ToServer};

/// A server that restarts within a minute loses no script.
const TRIES: usize = 240;
const PAUSE: Duration = Duration::from_millis(250);

pub struct Scripted<Listener> {
    pub connection: Connection,
    pub listener: Listener,
}

impl<Listener: FnMut(Event<'_>)> Scripted<Listener> {
    /// `line` is its number in its script. Gives whether it has passed, once it is over and on the server's disk.
    pub fn say(&mut self, line: usize, text: &str) -> Result<bool, JoinError> {
        let message = |number: u64| ToServer::Line { number, line: Some(line), text: text.to_owned() };
        let own: u64 = self.connection.command(message).map_err(JoinError::Refused)?;
        loop {
            match self.next(Duration::from_secs(1))? {
                Some(ToClient::Done { number, ok }) if number == own => return Ok(ok),
                Some(ToClient::Welcome(welcome)) if welcome.acknowledged == own && !welcome.waiting => {
                    return Ok(welcome.ok);
                }
                _ => {}
            }
        }
    }

    /// Takes what has come meanwhile. Whoever has no line to give must do this now and then.
    pub fn listen(&mut self) -> Result<(), JoinError> {
        while self.next(Duration::from_millis(1))?.is_some() {}
        Ok(())
    }

    pub fn leave(mut self) -> Result<Farewell, JoinError> {
        self.connection.send(&ToServer::Leave);
        loop {
            match self.next(Duration::from_secs(1))? {
                Some(ToClient::Bye(farewell)) => return Ok(farewell),
                Some(ToClient::Welcome(_)) => self.connection.send(&ToServer::Leave),
                _ => {}
            }
        }
    }

    /// A welcome means that the connection has been mended.
    fn next(&mut self, patience: Duration) -> Result<Option<ToClient>, JoinError> {
        let cause: String = match self.connection.receive(patience) {
            Err(JoinError::Unreachable(cause)) => cause,
            other => {
                if let Ok(Some(ToClient::Event { json, text })) = &other {
                    (self.listener)(Event::Told(json, text));
                }
                return other;
            }
        };
        (self.listener)(Event::Lost(&cause));
        let mut tries = (0..TRIES).map(|_| {
            std::thread::sleep(PAUSE);
            self.connection.reconnect()
        });
        let found = tries.find(|own| !matches!(own, Err(JoinError::Unreachable(_))));
        if !found.unwrap_or(Err(JoinError::Unreachable(cause)))? {
            return Err(JoinError::Refused(Refusal::new(
                "reassigned",
                "the trainer has given you another attempt",
            )));
        }
        (self.listener)(Event::Resumed(&self.connection.welcome));
        Ok(Some(ToClient::Welcome(self.connection.welcome.clone())))
    }
}
