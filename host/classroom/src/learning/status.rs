//! The delivery status on the trainer's page: counts of statements, and each outcome that has not been
//! delivered under its own verb.

use serde::Serialize;
use storm_language::Language;
use storm_recording::xapi::{Statement, Time, Verb, counts_for_credit};
use storm_training::Mode;

use super::Outbox;
use super::delivery::{DeliveryError, Recipient};
use super::queue::{Item, Queue};
use crate::Settings;
use crate::register::Register;

#[derive(Default, Serialize)]
pub(crate) struct DeliveryStatus {
    waiting: usize,
    delivered: usize,
    rejected: usize,
    /// Why statements are waiting, or else why one was rejected.
    trouble: Option<String>,
    /// Notes on which modes count for credit.
    notes: Vec<String>,
    missing: Vec<MissingOutcome>,
}

#[derive(Serialize)]
struct MissingOutcome {
    /// The statement's id.
    id: String,
    name: String,
    title: String,
    verb: &'static str,
    score: Option<f64>,
    time: Time,
    /// `waiting`, `held`, `rejected`, `scored` or `superseded`.
    state: &'static str,
    why: String,
}

impl MissingOutcome {
    fn new(statement: &Statement, state: &'static str, why: String) -> Self {
        let actor = &statement.actor;
        Self {
            id: statement.id.clone(),
            name: actor.name().or(actor.account_name()).or(actor.mailbox()).unwrap_or_default().to_owned(),
            title: statement.object.name().to_owned(),
            verb: statement.verb.name(),
            score: statement.score(),
            time: statement.timestamp,
            state,
            why,
        }
    }
}

/// Describes one queue in the trainer's language.
struct QueueReport<'a> {
    recipient: Recipient,
    queue: &'a Queue,
    /// None if there is nowhere to send to.
    endpoint: Option<&'a str>,
    language: &'a Language,
}

impl QueueReport<'_> {
    fn localize(&self, error: &DeliveryError) -> String {
        error.localize(self.recipient, self.endpoint.unwrap_or("LRS"), self.language)
    }

    /// The state of an undelivered statement, and the reason for that state.
    fn explain(&self, item: &Item) -> (&'static str, String) {
        let localize = |id: &str| self.language.text(id, &[]);
        let session = self.queue.session.as_ref();
        let is_open = session.is_some_and(|session| !session.is_ending);
        let is_nowhere = |recipient| self.recipient == recipient && self.endpoint.is_none();
        match (&item.refusal, &self.queue.backoff.error) {
            (Some(refusal), _) if item.is_in_doubt => {
                ("rejected", format!("{} {}", self.localize(refusal), localize("delivery-in-doubt")))
            }
            (Some(refusal), _) => ("rejected", self.localize(refusal)),
            _ if self.recipient == Recipient::Scorm => ("held", localize("delivery-scorm-held")),
            _ if is_nowhere(Recipient::Lti) => ("held", localize("delivery-lti-no-column")),
            _ if is_nowhere(Recipient::Lrs) => ("waiting", localize("delivery-no-lrs")),
            _ if item.queued.is_none() => match item.verb() {
                Verb::Failed if is_open => ("held", localize("delivery-at-end")),
                Verb::Passed if session.is_some_and(|session| session.has_pass_or_fail) => {
                    ("held", localize("delivery-one-verdict"))
                }
                _ => ("held", localize("delivery-next-launch")),
            },
            (_, Some(trouble @ DeliveryError::Denied(_))) if session.is_some() => {
                ("held", self.localize(trouble))
            }
            (_, Some(trouble)) => ("waiting", self.localize(trouble)),
            _ => ("waiting", localize("delivery-on-its-way")),
        }
    }

    fn add_to(&self, status: &mut DeliveryStatus) {
        let queue = self.queue;
        let rejected = queue.pending.iter().filter(|item| item.refusal.is_some()).count();
        status.delivered += queue.delivered;
        status.rejected += rejected + queue.unterminated;
        status.waiting += queue.pending.len() - rejected;
        for item in queue.pending.iter().filter(|item| item.verb().is_outcome()) {
            let (state, why) = self.explain(item);
            status.missing.push(MissingOutcome::new(&item.statement, state, why));
        }
        for (state, statements) in [("scored", &queue.scored), ("superseded", &queue.superseded)] {
            let why = || self.language.text(&format!("delivery-{state}"), &[]);
            status
                .missing
                .extend(statements.iter().map(|statement| MissingOutcome::new(statement, state, why())));
        }
    }
}

impl DeliveryStatus {
    pub(crate) fn of(outbox: &Outbox, settings: &Settings, register: &Register, language: &Language) -> Self {
        let mut status =
            Self { notes: Self::notes_on_credit(settings, register, language), ..Self::default() };
        let state = outbox.state();
        let mut refusal = None;
        for (name, queue) in &state.queues {
            let endpoint = state.address(name).map(|(_, lrs)| lrs.endpoint.as_str());
            let report = QueueReport { recipient: queue.recipient(name), queue, endpoint, language };
            report.add_to(&mut status);
            let localize = |error| report.localize(error);
            status.trouble = status.trouble.or_else(|| queue.backoff.error.as_ref().map(localize));
            refusal =
                refusal.or_else(|| queue.pending.iter().find_map(|item| item.refusal.as_ref()).map(localize));
        }
        status.trouble = status.trouble.or(refusal);
        status.missing.sort_by_key(|missing| matches!(missing.state, "scored" | "superseded"));
        status
    }

    fn notes_on_credit(settings: &Settings, register: &Register, language: &Language) -> Vec<String> {
        let counts = |mode: &str| counts_for_credit(mode, &settings.credit);
        let modes = Mode::ALL.map(Mode::name).into_iter().filter(|mode| counts(mode));
        let modes: Vec<_> = modes.map(|mode| language.text(&format!("mode-{mode}"), &[])).collect();
        let mut notes = vec![language.text("delivery-credit", &[("modes", &modes.join(", "))])];

        let cannot_pass = register.enrolled().filter(|trainee| {
            let launch = trainee.launch.as_ref().and_then(|session| session.learner.launch.as_ref());
            let is_graded = launch.is_some_and(|launch| launch.is_for_credit && launch.is_graded())
                || trainee
                    .gradebook_launch
                    .iter()
                    .any(|launch| launch.is_for_credit && counts(&launch.unit.mode));
            is_graded && !counts(&trainee.assignment.mode)
        });
        let names: Vec<_> = cannot_pass.map(|trainee| trainee.name.as_str()).collect();
        if !names.is_empty() {
            notes.push(language.text("delivery-cannot-pass", &[("names", &names.join(", "))]));
        }
        notes
    }
}
