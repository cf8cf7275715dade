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

impl JoinError {
    fn is_reassignment(&self) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.code == "reassigned")
    }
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

    pub fn leave(&mut self) -> Result<Farewell, JoinError> {
        self.connection.send(&ToServer::Leave);
        loop {
            match self.next(Duration::from_secs(1))? {
                Some(ToClient::Bye(farewell)) => return Ok(farewell),
                Some(ToClient::Welcome(_)) => self.connection.send(&ToServer::Leave),
                _ => {}
            }
        }
    }

    /// After a refusal with the code `reassigned`, joins the trainee's new attempt.
    pub fn move_on(&mut self) -> Result<(), JoinError> {
        match self.connection.reconnect() {
            Err(error) if error.is_reassignment() || matches!(error, JoinError::Unreachable(_)) => {
                self.reconnect(error).map(drop)
            }
            other => other.map(drop),
        }
    }

    /// Keeps trying, and fails with `error` if that is in vain. Gives whether it is still the same attempt.
    fn reconnect(&mut self, error: JoinError) -> Result<bool, JoinError> {
        let mut tries = (0..TRIES).map(|_| {
            std::thread::sleep(PAUSE);
            self.connection.reconnect()
        });
        let is_final =
            |error: &JoinError| !matches!(error, JoinError::Unreachable(_)) && !error.is_reassignment();
        tries.find(|outcome| outcome.as_ref().err().is_none_or(is_final)).unwrap_or(Err(error))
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
        if !self.reconnect(JoinError::Unreachable(cause))? {
            return Err(JoinError::Refused(Refusal::reassigned()));
        }
        (self.listener)(Event::Resumed(&self.connection.welcome));
        Ok(Some(ToClient::Welcome(self.connection.welcome.clone())))
    }
}
