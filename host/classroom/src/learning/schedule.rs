//! Which statements of a queue are sent next, and when they are tried again.

use std::time::{Duration, Instant};

use super::courier::{Answer, Parcel, Trouble};
use super::journal::Line;
use super::queue::{Item, Queue, id_of, is_bookend};
use super::session::is_defined;
use crate::Lrs;

const BATCH: usize = 50;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE_IN_OUTAGE: Duration = Duration::from_secs(30);
/// A refusal lasts until somebody puts something right.
const LONGEST_PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(15 * 60);
/// After so many refusals, a session leaves a statement to the next session.
const REFUSALS_IN_SESSION: u32 = 5;
/// A statement that may have arrived, and is then refused so often as a duplicate would be, has arrived.
const REFUSALS_OF_DUPLICATE: u32 = 3;

/// How the destination as a whole is doing.
#[derive(Default)]
pub(super) struct Pace {
    pub(super) trouble: Option<Trouble>,
    /// It has answered as only a record store does.
    pub(super) is_store: bool,
    failures: u32,
    /// The failures in a row that were refusals of the credentials.
    denials: u32,
    resume_at: Option<Instant>,
    /// What `Retry-After` asked for, which nothing shortens.
    not_before: Option<Instant>,
}

#[derive(Default)]
pub(super) struct Tries {
    /// Its batch was refused, which says nothing of which statement was at fault.
    goes_alone: bool,
    refusals: u32,
    duplicates: u32,
    retry_at: Option<Instant>,
}

pub(super) enum Next {
    Send(Parcel),
    Wait(Instant),
    Nothing,
}

fn pause(failures: u32, longest: Duration) -> Duration {
    FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1))).min(longest)
}

impl Pace {
    pub(super) fn start_afresh(&mut self) {
        *self = Self { is_store: self.is_store, not_before: self.not_before, ..Self::default() };
    }

    /// Somebody is waiting, so the next try comes at once.
    pub(super) fn hurry(&mut self) {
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
        // An LMS takes nothing before `initialized`, and nothing after `terminated`.
        let only = |verb: &str| queued.clone().filter(|item| item.verb() == verb).collect::<Vec<_>>();
        let is_worth_trying =
            |item: &&Item| item.verb() != "terminated" && item.tries.refusals < REFUSALS_IN_SESSION;
        let stages =
            [only("initialized"), queued.clone().filter(is_worth_trying).collect(), only("terminated")];
        stages.into_iter().find(|stage| !stage.is_empty()).unwrap_or_default()
    }

    pub(super) fn next(&self, to: &str, lrs: &Lrs, now: Instant) -> Next {
        let candidates = self.candidates();
        let Some(soonest) = candidates.iter().map(|item| item.tries.retry_at).min() else {
            return Next::Nothing;
        };
        if let Some(time) =
            soonest.max(self.pace.resume_at).max(self.pace.not_before).filter(|time| *time > now)
        {
            return Next::Wait(time);
        }
        // An LMS may judge a whole request by the state before it, so cmi5's own verbs share a request with none.
        let goes_alone =
            |item: &Item| item.tries.goes_alone || (self.session.is_some() && is_defined(item.queued_verb()));
        let mut due = candidates.into_iter().filter(|item| item.tries.retry_at <= Some(now));
        let mut batch: Vec<_> = due.next().into_iter().collect();
        if !batch.iter().any(|item| goes_alone(item)) {
            batch.extend(due.take_while(|item| !goes_alone(item)).take(BATCH - 1));
        }
        Next::Send(Parcel {
            to: to.to_owned(),
            lrs: lrs.clone(),
            statements: batch.iter().filter_map(|item| item.queued.clone()).collect(),
            is_in_doubt: batch.iter().any(|item| item.is_in_doubt),
            is_store: self.pace.is_store || self.session.is_some(),
        })
    }

    /// Gives the lines that the journal is to have for this answer.
    pub(super) fn hear(&mut self, parcel: &Parcel, answer: Answer, now: Instant) -> Vec<Line> {
        let ids: Vec<_> = parcel.statements.iter().map(id_of).collect();
        let delivered = || {
            let line = |id: &&str| Line::Delivered { to: parcel.to.clone(), id: (*id).to_owned() };
            ids.iter().map(line).collect()
        };
        let rejected = |why| vec![Line::Rejected { to: parcel.to.clone(), id: ids.concat(), why }];
        let is_in_session = self.session.is_some();
        let is_superseded = self.session.as_ref().is_some_and(|session| session.id != parcel.to);
        let mut items = self.pending.iter_mut().filter(|item| ids.contains(&id_of(&item.statement)));
        match answer {
            Answer::Stored => {
                self.pace.start_afresh();
                self.pace.is_store = true;
                delivered()
            }
            Answer::Failed { trouble, may_be_stored, retry_after } => {
                let mut is_last = false;
                for item in items {
                    item.is_in_doubt |= may_be_stored;
                    is_last = is_in_session && item.verb() == "terminated";
                }
                let pace = &mut self.pace;
                pace.not_before = retry_after.map(|wait| now + wait);
                if is_superseded {
                    return Vec::new();
                }
                let is_denied = matches!(trouble, Trouble::Denied(_));
                pace.failures += 1;
                pace.denials = if is_denied { pace.denials + 1 } else { 0 };
                let longest = if is_denied { LONGEST_PAUSE_AFTER_REFUSAL } else { LONGEST_PAUSE_IN_OUTAGE };
                pace.resume_at =
                    Some(now + pause(if is_denied { pace.denials } else { pace.failures }, longest));
                let why = trouble.detail().to_owned();
                pace.trouble = Some(trouble);
                // A token ends with its session, so a `terminated` that did arrive is denied the second time.
                match is_last && pace.is_locked_out() {
                    true if parcel.is_in_doubt => delivered(),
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
                let is_bookend = is_in_session && is_bookend(item.verb());
                let is_last = is_in_session && item.verb() == "terminated";
                // An LMS refuses a second `initialized` by the rules of cmi5, and need not say 409.
                let is_duplicate = item.is_in_doubt && (status == 409 || (is_bookend && status < 500));
                let tries = &mut item.tries;
                tries.goes_alone = true;
                tries.refusals += 1;
                tries.duplicates = if is_duplicate { tries.duplicates + 1 } else { 0 };
                tries.retry_at = Some(now + pause(tries.refusals, LONGEST_PAUSE_AFTER_REFUSAL));
                // `terminated` has no later session to wait for, so rejecting it is final.
                let is_news =
                    if is_last { tries.refusals >= REFUSALS_IN_SESSION } else { item.refusal.is_none() };
                let has_arrived = tries.duplicates >= REFUSALS_OF_DUPLICATE;
                item.refusal = Some(Trouble::Refused(why.clone()));
                self.pace.start_afresh();
                match (has_arrived, is_news) {
                    (true, _) => delivered(),
                    (_, true) => rejected(why),
                    _ => Vec::new(),
                }
            }
        }
    }
}
