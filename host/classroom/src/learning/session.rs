//! The rules of cmi5: which held statements a session may take, and the form that they have in it.

use storm_protocol::Status;
use storm_recording::xapi::{
    Activity, Actor, Context, HOME, Learner, Statement, StatementResult, Time, Verb, id_from,
};
use storm_world::ticks_in;

use super::queue::{Item, Queue};
use crate::register::LmsSession;

const CMI5: &str = "https://w3id.org/xapi/cmi5/context";

#[derive(Default)]
pub(super) struct Session {
    pub(super) id: String,
    /// `None` after a restart, until it is filled in from the register.
    pub(super) learner: Option<Learner>,
    started: Time,
    /// The latest timestamp in the session. cmi5 orders a session's statements by timestamp.
    latest: Time,
    /// `passed` or `failed` has been delivered in this session.
    pub(super) has_pass_or_fail: bool,
    /// `terminated` has been queued, so the session takes no more statements.
    pub(super) is_ending: bool,
    /// Nothing more is sent with the session's token.
    pub(super) is_closed: bool,
    /// The LMS has accepted `terminated`.
    pub(super) is_terminated: bool,
}

/// The trainee id for a registration, which is also the name of its queue. It does not depend on the display
/// name.
pub(crate) fn trainee_id(origin: &str, actor: &Actor, registration: &str, activity: &str) -> String {
    format!("lms-{}", id_from(&format!("{origin} {} {registration} {activity}", actor.identity())))
}

impl LmsSession {
    /// False if the unit is only browsed or reviewed.
    pub(crate) fn is_for_credit(&self) -> bool {
        self.learner.launch.as_ref().is_some_and(|launch| launch.is_for_credit)
    }

    /// Makes `initialized` or `terminated`, which are about the session and not about an attempt.
    pub(super) fn boundary_statement(&self, verb: Verb, language: &str) -> Statement {
        let now = storm_recording::now();
        let ticks = ticks_in(now.duration_since(self.started).as_secs_f64().max(0.0));
        Statement {
            actor: self.learner.actor.clone(),
            verb,
            object: Activity::new(&self.learner.activity, "simulation", language, &self.title),
            context: context_of(&self.learner, verb),
            result: (verb == Verb::Terminated).then(|| StatementResult::lasting(ticks)),
            id: id_from(&format!("{} {}", self.id, verb.name())),
            timestamp: Time::from(if verb == Verb::Initialized { self.started } else { now }),
        }
    }
}

impl Session {
    pub(super) fn new(id: &str, started: Time) -> Self {
        Self { id: id.to_owned(), started, latest: started, ..Self::default() }
    }

    /// Notes that the statement has been queued in this session.
    pub(super) fn note(&mut self, statement: &Statement) {
        self.latest = self.latest.max(statement.timestamp);
        self.is_ending |= statement.verb == Verb::Terminated;
    }

    /// The statement as this session sends it, with the launch's actor, context template and mastery score.
    /// It keeps its id, so no two sessions can both store it.
    pub(super) fn adopt(&self, mut statement: Statement, learner: &Learner) -> Statement {
        let mut context = context_of(learner, statement.verb);
        if statement.object.id != learner.activity {
            context.add_activity("parent", &learner.activity);
        }
        let mastery_score = learner.launch.as_ref().and_then(|launch| launch.mastery_score);
        if let Some((score, least)) = statement.score().zip(mastery_score) {
            if Status::Complete.passes(score, least) == (statement.verb == Verb::Passed) {
                context.set_extension(&format!("{CMI5}/extensions/masteryscore"), least);
            } else if let Some(result) = statement.result {
                // cmi5 forbids a score that contradicts its verb, which can happen if an earlier launch had
                // another mastery score.
                statement.result = Some(StatementResult { score: None, ..result }.with("score", score));
            }
        }
        if statement.timestamp < self.started {
            context.set_extension(&format!("{HOME}/extension/occurred"), statement.timestamp);
        }
        let timestamp = statement.timestamp.max(Time(self.latest.0 + 1));
        Statement { actor: learner.actor.clone(), context, timestamp, ..statement }
    }
}

/// The launch's context template, with the categories that cmi5 asks of the verb.
fn context_of(learner: &Learner, verb: Verb) -> Context {
    let template = learner.launch.as_ref().map(|launch| launch.context_template.clone());
    let mut context = Context::new(template.into(), &learner.registration);
    if verb.is_cmi5() {
        context.add_activity("category", &format!("{CMI5}/categories/cmi5"));
    }
    if verb.is_outcome() {
        context.add_activity("category", &format!("{CMI5}/categories/moveon"));
    }
    context
}

/// A pass or failure that can never count is recorded as `scored`, a verb that cmi5 has no rule for.
fn as_score(original: &Statement) -> Statement {
    let StatementResult { duration, success, .. } = original.result.clone().unwrap_or_default();
    let result = StatementResult { duration, ..Default::default() };
    let result = Some(result.with("success", success).with("score", original.score()));
    Statement { verb: Verb::Scored, result, ..original.clone() }
}

impl Queue {
    /// The oldest held statement that the session can take, as it is to be sent.
    pub(super) fn next_to_adopt(&self, is_last_chance: bool) -> Option<Statement> {
        let session = self.session.as_ref().filter(|session| !session.is_ending)?;
        let learner = session.learner.as_ref()?;
        learner.launch.as_ref().filter(|launch| launch.is_for_credit)?;
        let mut held = (0..self.pending.len()).filter(|position| self.pending[*position].queued.is_none());
        let statement = held.find_map(|position| self.allowed_form(session, position, is_last_chance))?;
        Some(session.adopt(statement, learner))
    }

    /// The form in which the session may take a held statement, if it may. A session has one `passed` or
    /// `failed` at most. A registration has one pass at most, and no failure after it.
    fn allowed_form(&self, session: &Session, position: usize, is_last_chance: bool) -> Option<Statement> {
        let statement = &self.pending[position].statement;
        let is_among = |items: &[Item]| items.iter().any(|other| other.verb() == statement.verb);
        let is_repeated = || self.verbs.contains(&Verb::Passed) || is_among(&self.pending[..position]);
        let is_superseded = || self.has(Verb::Passed) || is_among(&self.pending[position + 1..]);
        let has_pass_or_fail = || {
            session.has_pass_or_fail || self.pending.iter().any(|other| other.queued_verb().is_pass_or_fail())
        };
        match statement.verb {
            Verb::Passed if is_repeated() => Some(as_score(statement)),
            Verb::Passed if has_pass_or_fail() => None,
            Verb::Failed if is_superseded() || has_pass_or_fail() => Some(as_score(statement)),
            // An earlier session's failure is held, so that it does not block a pass in this session.
            Verb::Failed if statement.timestamp < session.started && !is_last_chance => None,
            _ => Some(statement.clone()),
        }
    }
}
