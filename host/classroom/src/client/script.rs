//! A client with no window, which sends a script one line at a time.

use std::time::Duration;

use storm_protocol::wire::{ToClient, ToServer};

use super::{Connection, Event, Goodbye, JoinError, Refusal, RefusalCode};

/// The retries last a minute, so a script survives a server restart within that time.
const TRIES: usize = 240;
const RETRY_DELAY: Duration = Duration::from_millis(250);

pub struct ScriptClient<Listener> {
    pub connection: Connection,
    pub listener: Listener,
}

impl JoinError {
    /// A reassignment counts, since the trainee's new attempt is about to begin.
    fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Refused(Refusal { code: RefusalCode::Reassigned, .. }))
    }
}

impl<Listener: FnMut(Event<'_>)> ScriptClient<Listener> {
    /// Sends a line, and waits until it has finished and is on the server's disk. Returns whether it passed.
    /// `line` is its number in the script.
    pub fn run_line(&mut self, line: usize, text: &str) -> Result<bool, JoinError> {
        let message = |number: u64| ToServer::Line { number, line: Some(line), text: text.to_owned() };
        let sent = self.connection.send_command(message).map_err(JoinError::Refused)?;
        loop {
            match self.next(Duration::from_secs(1))? {
                Some(ToClient::Done { number, ok }) if number == sent => return Ok(ok),
                Some(ToClient::Welcome(welcome)) if welcome.acknowledged == sent && !welcome.waiting => {
                    return Ok(welcome.ok);
                }
                _ => {}
            }
        }
    }

    /// Handles the messages that have arrived. A caller with no line to send must call this regularly.
    pub fn poll(&mut self) -> Result<(), JoinError> {
        while self.next(Duration::from_millis(1))?.is_some() {}
        Ok(())
    }

    pub fn leave(&mut self) -> Result<Goodbye, JoinError> {
        self.connection.send(&ToServer::Leave);
        loop {
            match self.next(Duration::from_secs(1))? {
                Some(ToClient::Bye(goodbye)) => return Ok(goodbye),
                Some(ToClient::Welcome(_)) => self.connection.send(&ToServer::Leave),
                _ => {}
            }
        }
    }

    /// After a refusal with the code `reassigned`, joins the trainee's new attempt.
    pub fn join_new_attempt(&mut self) -> Result<(), JoinError> {
        match self.connection.reconnect() {
            Err(error) if error.is_transient() => self.reconnect(error).map(drop),
            other => other.map(drop),
        }
    }

    /// Retries, and fails with `error` if no try succeeds. Returns whether the attempt is still the same.
    fn reconnect(&mut self, error: JoinError) -> Result<bool, JoinError> {
        let mut tries = (0..TRIES).map(|_| {
            std::thread::sleep(RETRY_DELAY);
            self.connection.reconnect()
        });
        tries.find(|result| !result.as_ref().is_err_and(JoinError::is_transient)).unwrap_or(Err(error))
    }

    /// Receives the next message, reconnecting if necessary. A welcome means that it has reconnected.
    fn next(&mut self, timeout: Duration) -> Result<Option<ToClient>, JoinError> {
        let cause = match self.connection.receive(timeout) {
            Err(JoinError::Unreachable(cause)) => cause,
            other => {
                if let Ok(Some(ToClient::Event { json, text })) = &other {
                    (self.listener)(Event::Reported(json, text));
                }
                return other;
            }
        };
        (self.listener)(Event::Lost(&cause));
        if !self.reconnect(JoinError::Unreachable(cause))? {
            return Err(JoinError::Refused(crate::refusal::Refusal::reassigned().into()));
        }
        (self.listener)(Event::Resumed(&self.connection.welcome));
        Ok(Some(ToClient::Welcome(self.connection.welcome.clone())))
    }
}
