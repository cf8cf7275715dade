//! The rules of cmi5: which held statements a session may take, and the form that they have in it.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use storm_protocol::Status;
use storm_recording::xapi::{self, HOME, Learner, Verb, id_from};
use storm_world::ticks_in;

use super::queue::{Item, Queue, time_of};
use crate::register::LmsSession;

const CMI5: &str = "https://w3id.org/xapi/cmi5/context";

pub(super) struct Session {
    pub(super) id: String,
    /// `None` after a restart, until it is filled in from the register.
    pub(super) learner: Option<Learner>,
    started: Timestamp,
    /// The latest timestamp in the session. cmi5 orders a session's statements by timestamp.
    latest: Timestamp,
    /// `passed` or `failed` has been delivered in this session.
    pub(super) has_pass_or_fail: bool,
    /// `terminated` has been queued, so the session takes no more statements.
    pub(super) is_ending: bool,
    /// Nothing more is sent with the session's token.
    pub(super) is_closed: bool,
    /// The LMS has accepted `terminated`.
    pub(super) is_terminated: bool,
}

/// What a session does with a held statement.
enum Disposition {
    Send,
    /// A pass or failure that can never count is recorded as `scored`, a verb that cmi5 has no rule for.
    SendAsScore,
    Hold,
}

/// The trainee id for a registration, which is also the name of its queue. It does not depend on the display
/// name.
pub(crate) fn trainee_id(origin: &str, actor: &Value, registration: &str, activity: &str) -> String {
    let identifier = |key| match &actor[key] {
        account @ Value::Object(_) => json!([account["homePage"], account["name"]]),
        other => other.clone(),
    };
    let account = Value::from(["account", "mbox", "mbox_sha1sum", "openid"].map(identifier));
    format!("lms-{}", id_from(&format!("{origin} {account} {registration} {activity}")))
}

impl LmsSession {
    /// False if the unit is only browsed or reviewed.
    pub(crate) fn is_for_credit(&self) -> bool {
        self.learner.launch.as_ref().is_some_and(|launch| launch.is_for_credit)
    }

    /// Makes `initialized` or `terminated`, which are about the session and not about an attempt.
    pub(super) fn boundary_statement(&self, verb: Verb, language: &str) -> Value {
        let now = storm_recording::now();
        let mut statement = json!({
            "id": id_from(&format!("{} {}", self.id, verb.name())),
            "timestamp": format!("{:.3}", if verb == Verb::Initialized { self.started } else { now }),
            "verb": verb.json(),
            "object": xapi::activity(&self.learner.activity, "simulation", language, &self.title),
        });
        if verb == Verb::Terminated {
            let ticks = ticks_in(now.duration_since(self.started).as_secs_f64().max(0.0));
            statement["result"] = json!({ "duration": xapi::duration(ticks) });
        }
        statement
    }
}

impl Session {
    pub(super) fn new(id: &str, initialized: &Value) -> Self {
        Self {
            id: id.to_owned(),
            learner: None,
            started: time_of(initialized),
            latest: time_of(initialized),
            has_pass_or_fail: false,
            is_ending: false,
            is_closed: false,
            is_terminated: false,
        }
    }

    /// Notes that the statement has been queued in this session.
    pub(super) fn note(&mut self, statement: &Value) {
        self.latest = self.latest.max(time_of(statement));
        self.is_ending |= Verb::of(statement) == Verb::Terminated;
    }

    /// The statement as this session sends it. It keeps its id, so no two sessions can both store it.
    pub(super) fn adopt(&self, statement: &Value, learner: &Learner) -> Value {
        let mut adopted = in_context(statement, learner);
        let occurred = time_of(statement);
        let earliest = self.latest.checked_add(SignedDuration::from_millis(1)).unwrap_or(self.latest);
        adopted["timestamp"] = format!("{:.3}", occurred.max(earliest)).into();
        if occurred < self.started {
            object_at(&mut adopted["context"], "extensions")[format!("{HOME}/extension/occurred")] =
                statement["timestamp"].clone();
        }
        adopted
    }
}

/// The object at a key, which is created if the LMS's template lacks the key or has something else there.
fn object_at<'a>(parent: &'a mut Value, key: &str) -> &'a mut Value {
    let child = &mut parent[key];
    if !child.is_object() {
        *child = json!({});
    }
    child
}

fn add_activity(context: &mut Value, kind: &str, id: &str) {
    let list = &mut object_at(context, "contextActivities")[kind];
    let mut activities = match list.take() {
        Value::Array(activities) => activities,
        Value::Null => Vec::new(),
        one => vec![one],
    };
    if activities.iter().all(|activity| activity["id"] != id) {
        activities.push(json!({ "objectType": "Activity", "id": id }));
    }
    *list = activities.into();
}

/// The statement with the launch's actor, context template and mastery score.
pub(super) fn in_context(statement: &Value, learner: &Learner) -> Value {
    let verb = Verb::of(statement);
    let mut placed = statement.clone();
    placed["actor"] = learner.actor.clone();
    placed["context"] = learner.launch.as_ref().map(|launch| launch.context_template.clone()).into();
    let context = object_at(&mut placed, "context");
    context["registration"] = learner.registration.as_str().into();
    if verb.is_cmi5() {
        add_activity(context, "category", &format!("{CMI5}/categories/cmi5"));
    }
    if verb.is_outcome() {
        add_activity(context, "category", &format!("{CMI5}/categories/moveon"));
    }
    if statement["object"]["id"] != learner.activity.as_str() {
        add_activity(context, "parent", &learner.activity);
    }
    if let Some(least) = learner.launch.as_ref().and_then(|launch| launch.mastery_score)
        && let Some(score) = statement["result"]["score"]["scaled"].as_f64()
    {
        if Status::Complete.passes(score, least) == (verb == Verb::Passed) {
            object_at(context, "extensions")[format!("{CMI5}/extensions/masteryscore")] = least.into();
        } else if let Some(result) = placed["result"].as_object_mut() {
            // cmi5 forbids a score that contradicts its verb, which can happen if an earlier launch had
            // another mastery score.
            result.shift_remove("score");
            result.insert("extensions".to_owned(), json!({ format!("{HOME}/extension/score"): score }));
        }
    }
    placed
}

fn as_score(original: &Value) -> Value {
    let result = &original["result"];
    let mut statement = original.clone();
    statement["verb"] = Verb::Scored.json();
    statement["result"] = json!({
        "duration": result["duration"],
        "extensions": {
            format!("{HOME}/extension/success"): result["success"],
            format!("{HOME}/extension/score"): result["score"]["scaled"],
        },
    });
    statement
}

impl Queue {
    /// The oldest held statement that the session can take, as it is to be sent.
    pub(super) fn next_to_adopt(&self, is_last_chance: bool) -> Option<Value> {
        let session = self.session.as_ref().filter(|session| !session.is_ending)?;
        let learner = session.learner.as_ref()?;
        learner.launch.as_ref().filter(|launch| launch.is_for_credit)?;
        let mut held = self.pending.iter().enumerate().filter(|(_, item)| item.queued.is_none());
        held.find_map(|(position, item)| match self.disposition_of(session, position, is_last_chance) {
            Disposition::Send => Some(session.adopt(&item.statement, learner)),
            Disposition::SendAsScore => Some(session.adopt(&as_score(&item.statement), learner)),
            Disposition::Hold => None,
        })
    }

    /// A session has one `passed` or `failed` at most. A registration has one pass at most, and no failure
    /// after it.
    fn disposition_of(&self, session: &Session, position: usize, is_last_chance: bool) -> Disposition {
        let item = &self.pending[position];
        let has = |items: &[Item], verb: Verb| items.iter().any(|other| other.verb() == verb);
        let has_pass_or_fail = || {
            session.has_pass_or_fail || self.pending.iter().any(|other| other.queued_verb().is_pass_or_fail())
        };
        match item.verb() {
            Verb::Passed
                if self.verbs.contains(&Verb::Passed) || has(&self.pending[..position], Verb::Passed) =>
            {
                Disposition::SendAsScore
            }
            Verb::Passed if has_pass_or_fail() => Disposition::Hold,
            Verb::Failed
                if self.has(Verb::Passed)
                    || has_pass_or_fail()
                    || has(&self.pending[position + 1..], Verb::Failed) =>
            {
                Disposition::SendAsScore
            }
            // An earlier session's failure is held, so that it does not block a pass in this session.
            Verb::Failed if time_of(&item.statement) < session.started && !is_last_chance => {
                Disposition::Hold
            }
            _ => Disposition::Send,
        }
    }
}
