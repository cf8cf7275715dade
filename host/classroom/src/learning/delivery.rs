//! Sends statements to a record store, and works out what its answer means.

use std::time::Duration;

use serde::Deserialize;
use storm_language::Language;

use super::Gradebook;
use super::http::{Failure, Reply, request, resource};
use super::journal::Outgoing;
use crate::Lrs;
use crate::learning::lti::Tool;

/// The statements that one request sends.
pub(super) struct Batch {
    pub(super) to: String,
    pub(super) lrs: Lrs,
    pub(super) statements: Vec<Outgoing>,
    /// An earlier request may have stored one of the statements.
    pub(super) is_in_doubt: bool,
    /// The endpoint is known to be a record store.
    pub(super) is_store: bool,
    /// Set if the batch is one outcome for a gradebook.
    pub(super) gradebook: Option<Gradebook>,
}

/// A statement that a store has returned, in whatever form the store keeps it.
#[derive(Deserialize)]
struct Stored {
    id: String,
}

/// What a store's reply means for a batch.
pub(crate) enum Answer {
    Stored,
    /// The failure does not depend on which statements were sent.
    Failed {
        trouble: DeliveryError,
        may_be_stored: bool,
        retry_after: Option<Duration>,
    },
    /// One invalid or duplicate statement makes a store refuse the whole batch.
    BatchRefused {
        may_be_stored: bool,
    },
    /// The store works, and refuses this one statement. `is_absent` means that the store has confirmed that
    /// it lacks the statement.
    Refused {
        status: u16,
        why: String,
        is_absent: bool,
    },
}

/// Why statements are not delivered. Each variant has the text of the reply or of the network error.
#[derive(Clone, PartialEq)]
pub(crate) enum DeliveryError {
    Unavailable(String),
    NotAStore(String),
    Denied(String),
    Refused(String),
}

/// The kind of system that a queue sends to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Recipient {
    Lrs,
    Cmi5,
    Scorm,
    Lti,
}

impl From<Failure> for Answer {
    fn from(failure: Failure) -> Self {
        let trouble = DeliveryError::Unavailable(failure.cause);
        Self::Failed { trouble, may_be_stored: failure.was_sent, retry_after: None }
    }
}

impl DeliveryError {
    pub(super) fn detail(&self) -> &str {
        let (Self::Unavailable(text) | Self::NotAStore(text) | Self::Denied(text) | Self::Refused(text)) =
            self;
        text
    }

    pub(super) fn localize(&self, recipient: Recipient, endpoint: &str, language: &Language) -> String {
        let id = match (self, recipient) {
            (_, Recipient::Scorm) => "delivery-scorm-refused",
            (Self::Denied(_), Recipient::Lti) => "delivery-lti-denied",
            (Self::Refused(_), Recipient::Lti) => "delivery-lti-refused",
            (_, Recipient::Lti) => "delivery-lti-unavailable",
            (Self::NotAStore(_), Recipient::Lrs) => "delivery-not-a-store",
            (Self::Unavailable(_) | Self::NotAStore(_), _) => "delivery-unavailable",
            (Self::Denied(_), Recipient::Lrs) => "delivery-denied",
            (Self::Denied(_), Recipient::Cmi5) => "delivery-lapsed",
            (Self::Refused(_), Recipient::Lrs) => "delivery-refused",
            (Self::Refused(_), Recipient::Cmi5) => "delivery-refused-in-session",
        };
        language.text(id, &[("endpoint", endpoint), ("answer", self.detail())])
    }
}

impl Batch {
    pub(super) fn send(&self, tool: &Tool) -> Answer {
        match (&self.gradebook, self.statements.first()) {
            (Some(Gradebook::Lti(address)), Some(outcome)) => tool.send_score(address, &outcome.statement),
            _ => self.send_statements(),
        }
    }

    fn send_statements(&self) -> Answer {
        let reply = match self.post(&self.statements) {
            Ok(reply) => reply,
            Err(failure) => return failure.into(),
        };
        let may_be_stored = matches!(reply.status, 200..300 | 500..);
        let failed = |make_error: fn(String) -> DeliveryError| Answer::Failed {
            trouble: make_error(reply.summary()),
            may_be_stored,
            retry_after: reply.retry_after,
        };
        match reply.status {
            _ if self.is_receipt(&reply, &self.statements) => Answer::Stored,
            200..300 if self.look_up() == Some(true) => Answer::Stored,
            ..=399 | 404 | 405 => failed(DeliveryError::NotAStore),
            401 => failed(DeliveryError::Denied),
            407 | 408 | 429 | 501.. => failed(DeliveryError::Unavailable),
            _ if reply.retry_after.is_some() => failed(DeliveryError::Unavailable),
            _ if self.statements.len() > 1 => Answer::BatchRefused { may_be_stored },
            status => {
                let is_stored = (status == 409 || self.is_in_doubt).then(|| self.look_up()).flatten();
                match status {
                    _ if is_stored == Some(true) => Answer::Stored,
                    _ if self.is_caused_by_statement(&reply) => {
                        Answer::Refused { status, why: reply.summary(), is_absent: is_stored == Some(false) }
                    }
                    403 => failed(DeliveryError::Denied),
                    500 => failed(DeliveryError::Unavailable),
                    _ => failed(DeliveryError::NotAStore),
                }
            }
        }
    }

    fn post(&self, statements: &[Outgoing]) -> Result<Reply, Failure> {
        let body = storm_protocol::wire::encode(&statements);
        request(&resource(&self.lrs.endpoint, "statements"), self.lrs.authorization.as_deref(), Some(body))
    }

    /// A store lists the ids that it has taken. Any web server can answer 200, so a bare one is not enough.
    fn is_receipt(&self, reply: &Reply, statements: &[Outgoing]) -> bool {
        let is_listed = |ids: &[String], sent: &Outgoing| {
            ids.iter().any(|id| id.eq_ignore_ascii_case(&sent.statement.id))
        };
        // A store may leave out the ids that it had already.
        let is_store = self.is_store || reply.is_xapi;
        match reply.json::<Vec<String>>() {
            Some(ids) => is_store || statements.iter().all(|statement| is_listed(&ids, statement)),
            None => is_store && matches!(reply.status, 200 | 204) && reply.text.trim().is_empty(),
        }
    }

    /// Asks whether the store has the last statement. Returns `None` if it does not say, as credentials often
    /// allow only writing.
    fn look_up(&self) -> Option<bool> {
        let id = &self.statements.last()?.statement.id;
        let url = resource(&self.lrs.endpoint, &format!("statements?statementId={id}"));
        let reply = request(&url, self.lrs.authorization.as_deref(), None).ok()?;
        if reply.json::<Stored>().is_some_and(|stored| stored.id.eq_ignore_ascii_case(id)) {
            return Some(true);
        }
        (reply.status == 404 && reply.is_xapi).then_some(false)
    }

    /// Whether the statement itself caused the refusal. A server may answer every request with 403, 500 or
    /// 400, and an empty batch shows whether it does.
    fn is_caused_by_statement(&self, reply: &Reply) -> bool {
        if (self.is_store || reply.is_xapi) && !matches!(reply.status, 403 | 500) {
            return true;
        }
        self.post(&[]).is_ok_and(|probe| {
            // Some stores reject an empty batch as malformed, but only after they have accepted the
            // credentials.
            self.is_receipt(&probe, &[])
                || (matches!(probe.status, 400 | 422) && probe.status != reply.status)
        })
    }
}
