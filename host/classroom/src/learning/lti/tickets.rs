//! Signed, short-lived texts that a browser carries from one request to the next, in place of a cookie.
//!
//! A ticket takes no memory until it is spent, so a flood of logins cannot push out a real one. The signing
//! secret ends with the process, as the list of spent tickets does.

use std::collections::BTreeSet;
use std::sync::Mutex;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::refused;
use crate::lock;
use crate::refusal::Refusal;
use crate::register::Token;

const SPENT_AT_MOST: usize = 100_000;

pub(super) struct Tickets {
    secret: Token,
    /// The expiry and nonce of each spent ticket that has not expired.
    spent: Mutex<BTreeSet<(Timestamp, String)>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Ticket<Content> {
    expires: Timestamp,
    pub(super) nonce: String,
    pub(super) content: Content,
}

impl<Content> Ticket<Content> {
    pub(super) fn new(content: Content, lifetime: SignedDuration) -> Result<Self, Refusal> {
        let nonce = Token::fresh()?.as_str().to_owned();
        Ok(Self { expires: storm_recording::now() + lifetime, nonce, content })
    }
}

impl Tickets {
    pub(super) fn new() -> Result<Self, Refusal> {
        Ok(Self { secret: Token::fresh()?, spent: Mutex::default() })
    }

    pub(super) fn write<Content: Serialize>(&self, ticket: &Ticket<Content>) -> String {
        let body = URL_SAFE_NO_PAD.encode(storm_protocol::wire::encode(ticket));
        format!("{body}.{}", self.secret.sign(&body).as_str())
    }

    /// Reads a ticket that this process has written.
    pub(super) fn read<Content: DeserializeOwned>(&self, text: &str) -> Result<Ticket<Content>, Refusal> {
        let signed = text.split_once('.').filter(|(body, signature)| self.secret.sign(body).is(signature));
        let bytes = signed.and_then(|(body, _)| URL_SAFE_NO_PAD.decode(body).ok());
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).ok_or_else(|| refused("lti-stale", &[]))
    }

    /// Succeeds once for each ticket, and only until the ticket expires.
    pub(super) fn spend<Content>(&self, ticket: &Ticket<Content>) -> Result<(), Refusal> {
        let mut spent = lock(&self.spent);
        let now = storm_recording::now();
        *spent = spent.split_off(&(now, String::new()));
        let is_valid = ticket.expires > now
            && spent.len() < SPENT_AT_MOST
            && spent.insert((ticket.expires, ticket.nonce.clone()));
        is_valid.then_some(()).ok_or_else(|| refused("lti-stale", &[]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_is_spent_once_and_only_in_time_and_only_where_it_was_written() {
        let tickets = Tickets::new().unwrap();
        let write = |seconds| tickets.write(&Ticket::new(7, SignedDuration::from_secs(seconds)).unwrap());
        let spend = |text: &str| tickets.read::<u8>(text).and_then(|ticket| tickets.spend(&ticket)).is_ok();
        let text = write(3600);
        assert!(Tickets::new().unwrap().read::<u8>(&text).is_err());
        assert!(!spend(&text[1..]));
        assert!(spend(&text));
        assert!(!spend(&text));
        assert!(!spend(&write(-1)));
    }
}
