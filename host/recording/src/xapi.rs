//! An attempt as xAPI 1.0.3 statements. Each id follows from the attempt and from what the statement says,
//! so making them again gives the same, and sending one twice does no harm.

use jiff::{SignedDuration, Timestamp};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use storm_protocol::TICKS_PER_SECOND;

use crate::{Attempt, Header, Standing, now};

const ADL: &str = "http://adlnet.gov/expapi";
const CMI5: &str = "https://w3id.org/xapi/cmi5/context";
/// Storm has no web address, so its own identifiers are under a name that is reserved for that.
pub const HOME: &str = "https://storm.invalid/xapi";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Whose results they are, and where they belong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Learner {
    pub actor: Value,
    pub activity: String,
    pub registration: String,
    /// As the outline has it. The steps of other roles are not theirs.
    pub role: Option<String>,
    /// Of a cmi5 launch.
    pub launch: Option<Launch>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub context_template: Value,
    pub mastery_score: Option<f64>,
    /// Otherwise it is only browsed or reviewed.
    pub is_for_credit: bool,
}

/// A UUID that is always the same for the same text.
pub fn id_from(text: &str) -> String {
    let bytes: [u8; 16] = *blake3::hash(text.as_bytes()).as_bytes().first_chunk().unwrap_or(&[0; 16]);
    uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
}

pub fn activity_of(scenario: &str) -> String {
    let steps: Vec<String> =
        scenario.split('/').map(|step| utf8_percent_encode(step, ESCAPED).to_string()).collect();
    format!("{HOME}/scenario/{}", steps.join("/"))
}

/// The home page of the accounts of one class, so that two classes' ids never name one person.
pub fn home_page_of_class(class: &str) -> String {
    format!("{HOME}/class/{class}")
}

/// What `storm report --xapi` prints. `credit` has the modes that count besides `assess`.
pub fn of_recording(
    recording: &crate::Recording,
    _credit: &[String],
    _home_page: Option<&str>,
) -> Vec<Value> {
    let header = &recording.header;
    let all = statements(header, &Attempt::of(&recording.entries), &Learner::of(header), true);
    all.into_iter().map(|(_, statement)| statement).collect()
}

impl Learner {
    pub fn new(account: &str, name: &str, header: &Header) -> Self {
        Self {
            actor: json!({ "objectType": "Agent", "name": name, "account": { "homePage": HOME, "name": account } }),
            activity: activity_of(&header.scenario),
            registration: header.id.clone(),
            role: None,
            launch: None,
        }
    }

    /// Whoever the recording names.
    pub fn of(header: &Header) -> Self {
        let name: &str =
            header.trainee.as_deref().or(header.players.first().map(String::as_str)).unwrap_or("anonymous");
        Self::new(name, name, header)
    }
}

fn duration(ticks: u64) -> String {
    format!("PT{:.2}S", ticks as f64 / f64::from(TICKS_PER_SECOND))
}

struct Author<'a> {
    header: &'a Header,
    learner: &'a Learner,
}

/// In order, each with what it is of: no two of an attempt have the same. The outcome is told once there is one,
/// and with `is_over`, so is the end.
pub fn statements(
    header: &Header,
    attempt: &Attempt,
    learner: &Learner,
    is_over: bool,
) -> Vec<(String, Value)> {
    let author: Author<'_> = Author { header, learner };
    let mut all: Vec<(u64, String, Value)> =
        vec![(0, "initialized".to_owned(), author.of_session("initialized", None))];
    if learner.launch.as_ref().is_none_or(|launch| launch.is_for_credit) {
        all.extend(author.of_steps(attempt));
        all.sort_by_key(|(millis, ..)| *millis);
        let outcome = attempt.standing.iter().flat_map(|standing| author.of_outcome(standing));
        all.extend(outcome.map(|(key, statement)| (attempt.millis, key.to_owned(), statement)));
    }
    let last = || author.of_session("terminated", Some(json!({ "duration": duration(attempt.tick) })));
    all.extend(is_over.then(|| (attempt.millis, "terminated".to_owned(), last())));
    let stamp = |(millis, key, mut statement): (u64, String, Value)| {
        let time: Timestamp =
            header.started.checked_add(SignedDuration::from_millis(millis as i64)).unwrap_or(header.started);
        statement["id"] = json!(id_from(&format!("{} {} {key}", header.id, learner.actor)));
        statement["timestamp"] = json!(format!("{:.3}", time.min(now())));
        (key, statement)
    };
    all.into_iter().map(stamp).collect()
}

impl Author<'_> {
    fn activity(&self, id: &str, kind: &str, name: &str) -> Value {
        let definition: Value =
            json!({ "type": format!("{ADL}/activities/{kind}"), "name": { &self.header.language: name } });
        json!({ "objectType": "Activity", "id": id, "definition": definition })
    }

    /// `verb` is an IRI, which ends in its name.
    fn statement(&self, verb: &str, object: Value, result: Option<Value>, categories: &[&str]) -> Value {
        let template =
            self.learner.launch.as_ref().map(|launch| &launch.context_template).filter(|own| own.is_object());
        let mut context: Value = template.cloned().unwrap_or_else(|| json!({}));
        context["registration"] = json!(self.learner.registration);
        let mut add = |kind: &str, id: String| {
            if !context["contextActivities"].is_object() {
                context["contextActivities"] = json!({});
            }
            let list: &mut Value = &mut context["contextActivities"][kind];
            let mut items: Vec<Value> = match list.take() {
                Value::Array(items) => items,
                Value::Null => Vec::new(),
                one => vec![one],
            };
            items.push(json!({ "objectType": "Activity", "id": id }));
            *list = Value::Array(items);
        };
        for category in categories.iter().filter(|_| self.learner.launch.is_some()) {
            add("category", format!("{CMI5}/categories/{category}"));
        }
        if object["id"] != self.learner.activity.as_str() {
            add("parent", self.learner.activity.clone());
        }
        let verb: Value = json!({ "id": verb, "display": { "en": verb.rsplit('/').next() } });
        let mut statement: Value =
            json!({ "actor": self.learner.actor, "verb": verb, "object": object, "context": context });
        result.into_iter().for_each(|result| statement["result"] = result);
        statement
    }

    fn of_session(&self, verb: &str, result: Option<Value>) -> Value {
        let moves_on: bool =
            result.as_ref().is_some_and(|own| own.get("success").or(own.get("completion")).is_some());
        let object: Value = self.activity(&self.learner.activity, "simulation", &self.header.title);
        self.statement(
            &format!("{ADL}/verbs/{verb}"),
            object,
            result,
            &["cmi5", "moveon"][..1 + usize::from(moves_on)],
        )
    }

    fn of_outcome(&self, standing: &Standing) -> Vec<(&'static str, Value)> {
        let (mut all, time): (Vec<(&str, Value)>, String) = (Vec::new(), duration(standing.tick));
        if standing.procedure == "complete" {
            all.push((
                "completed",
                self.of_session("completed", Some(json!({ "completion": true, "duration": time }))),
            ));
        }
        // Being shown the job, or led through it, proves nothing.
        if standing.procedure != "incomplete" && ["practise", "assess"].contains(&self.header.mode.as_str()) {
            let mastery: Option<f64> = self.learner.launch.as_ref().and_then(|launch| launch.mastery_score);
            let has_passed: bool = mastery
                .map_or(standing.passed, |least| standing.score >= least && standing.procedure == "complete");
            let result: Value =
                json!({ "success": has_passed, "score": { "scaled": standing.score }, "duration": time });
            let verb: &str = if has_passed { "passed" } else { "failed" };
            let mut statement: Value = self.of_session(verb, Some(result));
            if let (Some(least), None | Some(Value::Object(_))) =
                (mastery, statement["context"].get("extensions"))
            {
                statement["context"]["extensions"][format!("{CMI5}/extensions/masteryscore")] = json!(least);
            }
            all.push((verb, statement));
        }
        all
    }

    fn of_steps(&self, attempt: &Attempt) -> Vec<(u64, String, Value)> {
        let object = |step: Option<usize>| match step {
            Some(step) => {
                let id = utf8_percent_encode(&attempt.outline.steps[step].id, ESCAPED);
                self.activity(
                    &format!("{}/step/{id}", self.learner.activity.trim_end_matches('/')),
                    "objective",
                    attempt.text_of(step),
                )
            }
            None => self.activity(&self.learner.activity, "simulation", &self.header.title),
        };
        let own = |verb: &str, step: Option<usize>, result: Value| {
            self.statement(&format!("{HOME}/verb/{verb}"), object(step), Some(result), &[])
        };
        let mut all: Vec<(u64, String, Value)> = Vec::new();
        for (position, step, run) in
            attempt.leaves().filter(|(_, step, _)| step.is_for(self.learner.role.as_deref()))
        {
            let result =
                |done: u64| json!({ "duration": duration(done.saturating_sub(run.opened.unwrap_or(done))) });
            all.extend(run.done.map(|done| {
                (run.millis, format!("step {}", step.id), own("performed", Some(position), result(done)))
            }));
        }
        for (number, mistake) in attempt.mistakes.iter().enumerate() {
            let details: Value = json!({ format!("{HOME}/extension/charge"): mistake.charge, format!("{HOME}/extension/blocked"): mistake.is_blocked });
            let result: Value = json!({ "response": mistake.text, "extensions": details });
            all.push((mistake.millis, format!("mistake {number}"), own("erred", mistake.step, result)));
        }
        for (number, hint) in attempt.hints.iter().enumerate() {
            all.push((
                hint.millis,
                format!("hint {number}"),
                own("consulted", hint.step, json!({ "response": hint.text })),
            ));
        }
        all
    }
}
