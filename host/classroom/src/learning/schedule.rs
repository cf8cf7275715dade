//! Which statements of a queue are sent next, and when they are tried again.

use std::time::{Duration, Instant};

use storm_recording::xapi::Verb;

use super::delivery::{Answer, Batch, DeliveryError};
use super::journal::Line;
use super::queue::{Item, Queue};
use crate::Lrs;

const BATCH_SIZE: usize = 50;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE_IN_OUTAGE: Duration = Duration::from_secs(30);
/// The pause is long because a refusal lasts until somebody fixes its cause.
const LONGEST_PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(15 * 60);
/// After this many refusals, a statement is left for the next session.
const REFUSALS_IN_SESSION: u32 = 5;
/// A statement that may have arrived counts as delivered after it is refused as a duplicate this many times.
const REFUSALS_OF_DUPLICATE: u32 = 3;

/// The retry state of a destination as a whole.
#[derive(Default)]
pub(super) struct Backoff {
    pub(super) error: Option<DeliveryError>,
    /// The destination has given an answer that only a record store gives.
    pub(super) is_store: bool,
    failures: u32,
    /// How many times in a row the credentials have been refused.
    denials: u32,
    resume_at: Option<Instant>,
    /// The time that `Retry-After` asked for. Nothing shortens this wait.
    not_before: Option<Instant>,
}

/// The retry state of one statement.
#[derive(Default)]
pub(super) struct Tries {
    /// The statement is sent alone, since a refused batch does not show which statement caused the refusal.
    goes_alone: bool,
    refusals: u32,
    duplicates: u32,
    retry_at: Option<Instant>,
}

pub(super) enum Next {
    Send(Batch),
    Wait(Instant),
    Nothing,
}

fn pause(failures: u32, longest: Duration) -> Duration {
    FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1))).min(longest)
}

impl Backoff {
    pub(super) fn reset(&mut self) {
        *self = Self { is_store: self.is_store, not_before: self.not_before, ..Self::default() };
    }

    /// Makes the next try immediate, because a learner is waiting.
    pub(super) fn retry_now(&mut self) {
        (self.failures, self.denials, self.resume_at) = (0, 0, None);
    }

    pub(super) fn is_locked_out(&self) -> bool {
        self.denials >= REFUSALS_IN_SESSION
    }
}

impl Queue {
    /// The statements that may be sent, now or after their pauses.
    fn candidates(&self) -> Vec<&Item> {
        let queued = self.pending.iter().filter(|item| item.queued.is_some());
        if self.session.is_none() {
            return queued.collect();
        }
        // An LMS accepts nothing before `initialized`, and nothing after `terminated`.
        let only = |verb: Verb| queued.clone().filter(|item| item.verb() == verb).collect::<Vec<_>>();
        let is_worth_trying =
            |item: &&Item| item.verb() != Verb::Terminated && item.tries.refusals < REFUSALS_IN_SESSION;
        let middle = queued.clone().filter(is_worth_trying).collect();
        let groups = [only(Verb::Initialized), middle, only(Verb::Terminated)];
        groups.into_iter().find(|group| !group.is_empty()).unwrap_or_default()
    }

    pub(super) fn next(&self, to: &str, lrs: &Lrs, now: Instant) -> Next {
        let candidates = self.candidates();
        let Some(soonest) = candidates.iter().map(|item| item.tries.retry_at).min() else {
            return Next::Nothing;
        };
        let due_at = soonest.max(self.backoff.resume_at).max(self.backoff.not_before);
        if let Some(time) = due_at.filter(|time| *time > now) {
            return Next::Wait(time);
        }
        // An LMS may check a whole request against the state before it, so each statement with a cmi5 verb is
        // sent alone.
        let goes_alone =
            |item: &Item| item.tries.goes_alone || (self.session.is_some() && item.queued_verb().is_cmi5());
        let mut due = candidates.into_iter().filter(|item| item.tries.retry_at <= Some(now));
        let mut batch: Vec<_> = due.next().into_iter().collect();
        if !batch.iter().any(|item| goes_alone(item)) {
            batch.extend(due.take_while(|item| !goes_alone(item)).take(BATCH_SIZE - 1));
        }
        Next::Send(Batch {
            to: to.to_owned(),
            lrs: lrs.clone(),
            statements: batch.iter().filter_map(|item| item.queued.clone()).collect(),
            is_in_doubt: batch.iter().any(|item| item.is_in_doubt),
            is_store: self.backoff.is_store || self.session.is_some(),
            gradebook: self.gradebook.clone(),
        })
    }

    /// Updates the retry state for an answer, and returns the lines to add to the journal.
    pub(super) fn handle_answer(&mut self, batch: &Batch, answer: Answer, now: Instant) -> Vec<Line> {
        let ids: Vec<_> = batch.statements.iter().map(|sent| sent.statement.id.as_str()).collect();
        let receipt = |id: &&str| Line::Delivered { to: batch.to.clone(), id: (*id).to_owned() };
        let delivered = || ids.iter().map(receipt).collect();
        let rejected = |why| vec![Line::Rejected { to: batch.to.clone(), id: ids.concat(), why }];
        let is_in_session = self.session.is_some();
        let is_superseded = self.session.as_ref().is_some_and(|session| session.id != batch.to);
        let mut items = self.pending.iter_mut().filter(|item| ids.contains(&item.statement.id.as_str()));
        match answer {
            Answer::Stored => {
                self.backoff.reset();
                self.backoff.is_store = true;
                delivered()
            }
            Answer::Failed { trouble, may_be_stored, retry_after } => {
                let mut is_last = false;
                for item in items {
                    item.is_in_doubt |= may_be_stored;
                    is_last = is_in_session && item.verb() == Verb::Terminated;
                }
                let backoff = &mut self.backoff;
                backoff.not_before = retry_after.map(|wait| now + wait);
                if is_superseded {
                    return Vec::new();
                }
                let is_denied = matches!(trouble, DeliveryError::Denied(_));
                backoff.failures += 1;
                backoff.denials = if is_denied { backoff.denials + 1 } else { 0 };
                let longest = if is_denied { LONGEST_PAUSE_AFTER_REFUSAL } else { LONGEST_PAUSE_IN_OUTAGE };
                backoff.resume_at =
                    Some(now + pause(if is_denied { backoff.denials } else { backoff.failures }, longest));
                let why = trouble.detail().to_owned();
                backoff.error = Some(trouble);
                // A token ends with its session, so a `terminated` that did arrive is denied the second time.
                match is_last && backoff.is_locked_out() {
                    true if batch.is_in_doubt => delivered(),
                    true => rejected(why),
                    false => Vec::new(),
                }
            }
            _ if is_superseded => Vec::new(),
            Answer::BatchRefused { may_be_stored } => {
                for item in items {
                    item.tries.goes_alone = true;
                    item.is_in_doubt |= may_be_stored;
                }
                Vec::new()
            }
            Answer::Refused { status, why, is_absent } => {
                let Some(item) = items.next() else { return Vec::new() };
                item.is_in_doubt = !is_absent && (item.is_in_doubt || status >= 500);
                let is_boundary = is_in_session && item.verb().is_session_boundary();
                let is_last = is_in_session && item.verb() == Verb::Terminated;
                // An LMS refuses a second `initialized` by the rules of cmi5, and need not say 409.
                let is_duplicate = item.is_in_doubt && (status == 409 || (is_boundary && status < 500));
                let tries = &mut item.tries;
                tries.goes_alone = true;
                tries.refusals += 1;
                tries.duplicates = if is_duplicate { tries.duplicates + 1 } else { 0 };
                tries.retry_at = Some(now + pause(tries.refusals, LONGEST_PAUSE_AFTER_REFUSAL));
                // `terminated` has no later session to wait for, so rejecting it is final.
                let should_record =
                    if is_last { tries.refusals >= REFUSALS_IN_SESSION } else { item.refusal.is_none() };
                let has_arrived = tries.duplicates >= REFUSALS_OF_DUPLICATE;
                item.refusal = Some(DeliveryError::Refused(why.clone()));
                self.backoff.reset();
                match (has_arrived, should_record) {
                    (true, _) => delivered(),
                    (_, true) => rejected(why),
                    _ => Vec::new(),
                }
            }
        }
    }
}
