//! The statements that one destination is owed: the LRS, or one learner's registration or gradebook.
//!
//! A registration outlives its sessions, so what one session could not deliver is held for the next.

use std::collections::BTreeSet;

use storm_recording::xapi::{Statement, Verb};

use super::Gradebook;
use super::delivery::{DeliveryError, Recipient};
use super::journal::{LRS, Outgoing};
use super::migration::FormerActors;
use super::schedule::{Backoff, Tries};
use super::session::Session;

#[derive(Default)]
pub(super) struct Queue {
    /// Oldest first.
    pub(super) pending: Vec<Item>,
    /// The latest session, if this is a registration's queue.
    pub(super) session: Option<Session>,
    pub(super) backoff: Backoff,
    pub(super) has_sender: bool,
    /// The id of every statement that the queue has been given.
    pub(super) known: BTreeSet<String>,
    pub(super) former_actors: FormerActors,
    pub(super) delivered: usize,
    /// How many sessions' `terminated` the LMS has refused.
    pub(super) unterminated: usize,
    /// The verbs that have been delivered.
    pub(super) verbs: BTreeSet<Verb>,
    /// The passes and failures that cmi5's rules did not allow, and that were delivered as `scored`.
    pub(super) scored: Vec<Statement>,
    /// Set if this is the queue of a trainee of SCORM or LTI.
    pub(super) gradebook: Option<Gradebook>,
    /// The best outcome that the gradebook has been given, whether or not it has arrived.
    pub(super) best: Option<Statement>,
    /// The outcomes that the gradebook is not sent, because of a better one.
    pub(super) superseded: Vec<Statement>,
}

/// A statement that has not been delivered yet.
pub(super) struct Item {
    pub(super) statement: Statement,
    /// The statement as it is sent. `None` while it is held for a session.
    pub(super) queued: Option<Outgoing>,
    pub(super) was_queued: bool,
    pub(super) tries: Tries,
    /// Why this statement in particular was refused.
    pub(super) refusal: Option<DeliveryError>,
    /// The statement may have been stored by a request whose answer never came.
    pub(super) is_in_doubt: bool,
}

impl Item {
    /// The statement's original verb.
    pub(super) fn verb(&self) -> Verb {
        self.statement.verb
    }

    /// The verb that is sent, which may be `scored` in place of the original.
    pub(super) fn queued_verb(&self) -> Verb {
        self.queued.as_ref().map_or(Verb::Other, |queued| queued.statement.verb)
    }
}

impl Queue {
    pub(super) fn recipient(&self, name: &str) -> Recipient {
        match self.gradebook {
            Some(Gradebook::Scorm) => Recipient::Scorm,
            Some(Gradebook::Lti(_)) => Recipient::Lti,
            None if name == LRS => Recipient::Lrs,
            None => Recipient::Cmi5,
        }
    }

    /// Whether a statement with this verb has been delivered or is pending.
    pub(super) fn has(&self, verb: Verb) -> bool {
        self.verbs.contains(&verb) || self.pending.iter().any(|item| item.verb() == verb)
    }

    pub(super) fn position(&self, id: &str) -> Option<usize> {
        self.pending.iter().position(|item| item.statement.id == id)
    }

    pub(super) fn hold(&mut self, statement: Statement) -> &mut Item {
        self.known.insert(statement.id.clone());
        let tries = Tries::default();
        let item =
            Item { statement, queued: None, was_queued: false, tries, refusal: None, is_in_doubt: false };
        self.pending.push_mut(item)
    }

    /// Queues a statement, in its final form, for the address `to`.
    pub(super) fn enqueue(&mut self, to: &str, outgoing: Outgoing) {
        let statement = &outgoing.statement;
        let is_current = match &mut self.session {
            Some(session) if session.id == to => {
                session.note(statement);
                true
            }
            session => session.is_none(),
        };
        let position = self.position(&statement.id);
        if position.is_none() {
            self.former_actors.note(statement);
            // Release 0.1 queued `completed` again when a learner's display name changed.
            if self.session.is_some() && statement.verb == Verb::Completed {
                self.pending.retain(|item| item.verb() != Verb::Completed);
                if self.verbs.contains(&Verb::Completed) {
                    return;
                }
            }
        }
        let item = match position {
            Some(position) => &mut self.pending[position],
            None => self.hold(statement.clone()),
        };
        let is_last = is_current && to != LRS && statement.verb == Verb::Terminated;
        item.queued = is_current.then_some(outgoing);
        item.was_queued = true;
        item.refusal = None;
        // An outcome that was refused earlier is tried again before the session ends.
        for item in self.pending.iter_mut().filter(|item| is_last && item.verb().is_outcome()) {
            item.tries = Tries::default();
        }
    }

    /// An LMS abandons a registration's session when it launches another.
    pub(super) fn open(&mut self, session: Session) {
        self.hold_undelivered();
        self.session = Some(session);
    }

    /// Takes back the statements that the session has not delivered, and holds them for the next session.
    fn hold_undelivered(&mut self) {
        self.pending.retain(|item| !item.verb().is_session_boundary());
        for item in &mut self.pending {
            (item.queued, item.tries) = (None, Tries::default());
        }
        self.backoff.reset();
    }

    /// Closes the session if the verb is `terminated`, and returns whether it did.
    fn close_if_last(&mut self, verb: Verb) -> bool {
        let Some(session) = self.session.as_mut().filter(|_| verb == Verb::Terminated) else { return false };
        session.is_closed = true;
        self.hold_undelivered();
        true
    }

    pub(super) fn mark_delivered(&mut self, to: &str, id: &str) {
        // An outcome can be superseded while it is on its way.
        self.delivered += self.superseded.extract_if(.., |outcome| outcome.id == id).count();
        let Some(position) = self.position(id) else { return };
        let item = self.pending.remove(position);
        let verb = item.queued.as_ref().map_or(item.verb(), |queued| queued.statement.verb);
        if let Some(session) = self.session.as_mut().filter(|session| session.id == to) {
            session.has_pass_or_fail |= verb.is_pass_or_fail();
            session.is_terminated |= verb == Verb::Terminated;
        }
        if verb != item.verb() {
            self.scored.push(item.statement);
        }
        self.close_if_last(verb);
        self.verbs.insert(verb);
        self.delivered += 1;
    }

    /// The statement stays pending, since the cause of the refusal may be fixed later.
    pub(super) fn mark_rejected(&mut self, id: &str, why: String) {
        let Some(position) = self.position(id) else { return };
        let item = &mut self.pending[position];
        item.refusal = Some(DeliveryError::Refused(why));
        let verb = item.verb();
        self.unterminated += usize::from(self.close_if_last(verb));
    }
}
