//! An attempt as xAPI 1.0.3 statements. Each id follows from the attempt, the trainee's id and what the statement
//! is about, so making them again gives the same ids, and sending one twice does no harm.

use jiff::SignedDuration;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use storm_protocol::Outcome;
use storm_protocol::TICKS_PER_SECOND;

use crate::entry::{ASSESS, DEMONSTRATE};
use crate::{Attempt, Figures, Header, Recording, StepState, now};

pub const ADL: &str = "http://adlnet.gov/expapi";
/// Storm has no web address, so its identifiers use the reserved domain `.invalid`.
pub const HOME: &str = "https://storm.invalid/xapi";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The person whom statements are about, and the activity and registration that they belong to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Learner {
    pub actor: Value,
    pub activity: String,
    pub registration: String,
    /// The learner's role, as the outline names it. The steps of other roles are not reported.
    pub role: Option<String>,
    /// Set if the attempt was launched through cmi5.
    pub launch: Option<Launch>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub context_template: Value,
    pub mastery_score: Option<f64>,
    /// False if the unit is only browsed or reviewed.
    pub is_for_credit: bool,
    /// What satisfies the unit, such as `CompletedAndPassed`.
    #[serde(default)]
    pub move_on: Option<String>,
}

/// One member's part in an attempt.
pub struct Report<'a> {
    pub header: &'a Header,
    pub attempt: &'a Attempt,
    pub seat: usize,
    /// The trainee's id. Unlike a display name, it never changes.
    pub member: &'a str,
    pub learner: &'a Learner,
    /// The modes that count for credit, besides `assess`.
    pub credit: &'a [String],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Initialized,
    Terminated,
    Completed,
    Passed,
    Failed,
    Performed,
    Erred,
    Consulted,
    Scored,
    Other,
}

/// A statement that has no id or timestamp yet.
struct Draft {
    millis: u64,
    key: String,
    statement: Value,
}

/// A UUID that is always the same for the same text.
pub fn id_from(text: &str) -> String {
    let bytes = *blake3::hash(text.as_bytes()).as_bytes().first_chunk().unwrap_or(&[0; 16]);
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

/// Outside an assessment, hints give the answers and going back undoes a violation, so a pass proves little.
pub fn counts_for_credit(mode: &str, credit: &[String]) -> bool {
    mode == ASSESS || credit.iter().any(|chosen| chosen == mode)
}

impl Verb {
    /// The verb of a statement, which the last segment of its IRI identifies.
    pub fn of(statement: &Value) -> Self {
        let name = statement["verb"]["id"].as_str().and_then(|iri| iri.rsplit('/').next());
        Self::NAMES.into_iter().find(|(_, known)| Some(*known) == name).map_or(Self::Other, |(verb, _)| verb)
    }

    const NAMES: [(Self, &str); 10] = [
        (Self::Initialized, "initialized"),
        (Self::Terminated, "terminated"),
        (Self::Completed, "completed"),
        (Self::Passed, "passed"),
        (Self::Failed, "failed"),
        (Self::Performed, "performed"),
        (Self::Erred, "erred"),
        (Self::Consulted, "consulted"),
        (Self::Scored, "scored"),
        (Self::Other, ""),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn json(self) -> Value {
        let name = self.name();
        let iri = if self.is_cmi5() { format!("{ADL}/verbs/{name}") } else { format!("{HOME}/verb/{name}") };
        json!({ "id": iri, "display": { "en": name } })
    }

    pub fn is_pass_or_fail(self) -> bool {
        matches!(self, Self::Passed | Self::Failed)
    }

    pub fn is_outcome(self) -> bool {
        self.is_pass_or_fail() || self == Self::Completed
    }

    pub fn is_session_boundary(self) -> bool {
        matches!(self, Self::Initialized | Self::Terminated)
    }

    /// Whether cmi5 has rules for the verb. These verbs are ADL's, and the rest are Storm's.
    pub fn is_cmi5(self) -> bool {
        self.is_session_boundary() || self.is_outcome()
    }
}

pub fn activity(id: &str, kind: &str, language: &str, name: &str) -> Value {
    let definition = json!({ "type": format!("{ADL}/activities/{kind}"), "name": { language: name } });
    json!({ "objectType": "Activity", "id": id, "definition": definition })
}

pub fn duration(ticks: u64) -> String {
    format!("PT{:.2}S", ticks as f64 / f64::from(TICKS_PER_SECOND))
}

/// Every member's statements. With no home page, the accounts belong to this recording alone.
pub fn of_recording(recording: &Recording, credit: &[String], home_page: Option<&str>) -> Vec<Value> {
    let header = &recording.header;
    let attempt = recording.attempt();
    let home_page = home_page.map_or_else(|| format!("{HOME}/recording/{}", header.id), str::to_owned);
    let mut members: Vec<_> =
        attempt.members.iter().map(|member| (member.id.as_str(), member.name.as_str())).collect();
    if members.is_empty() {
        let name = header.trainee.as_ref().or(header.players.first()).map_or("anonymous", String::as_str);
        members.push((name, name));
    }
    let of_member = |(seat, (member, name))| {
        let learner = Learner::new(&home_page, member, name, header);
        Report { header, attempt: &attempt, seat, member, learner: &learner, credit }.statements(true)
    };
    members.into_iter().enumerate().flat_map(of_member).map(|(_, statement)| statement).collect()
}

impl Learner {
    pub fn new(home_page: &str, account: &str, name: &str, header: &Header) -> Self {
        let account = json!({ "homePage": home_page, "name": account });
        Self {
            actor: json!({ "objectType": "Agent", "name": name, "account": account }),
            activity: activity_of(&header.scenario),
            registration: header.id.clone(),
            role: None,
            launch: None,
        }
    }
}

impl Launch {
    /// Whether the unit was made to be passed, and not only to be gone through.
    pub fn is_graded(&self) -> bool {
        self.mastery_score.is_some()
            || matches!(self.move_on.as_deref(), Some("Passed" | "CompletedAndPassed"))
    }

    fn is_satisfied_by_completion(&self) -> bool {
        matches!(self.move_on.as_deref(), Some("Completed" | "CompletedOrPassed"))
    }
}

impl Report<'_> {
    /// The statements in order, each with a key that is unique in this report. `is_over` means that the
    /// member has left.
    pub fn statements(&self, is_over: bool) -> Vec<(String, Value)> {
        let figures = self.attempt.figures(self.seat);
        let mut drafts = vec![self.about_attempt(0, Verb::Initialized, None)];
        if figures.is_result {
            drafts.extend(self.work_statements(&figures));
            drafts.sort_by_key(|draft| draft.millis);
        }
        let time = duration(figures.ticks);
        if self.is_completed(&figures) {
            let result = json!({ "completion": true, "duration": time });
            drafts.push(self.about_attempt(figures.millis, Verb::Completed, Some(result)));
        }
        drafts.extend(self.pass_or_fail(&figures, is_over));
        if is_over {
            let millis = self.attempt.millis.max(figures.millis);
            drafts.push(self.about_attempt(millis, Verb::Terminated, Some(json!({ "duration": time }))));
        }
        drafts.into_iter().map(|draft| self.stamp(draft)).collect()
    }

    fn is_for_credit(&self) -> bool {
        counts_for_credit(&self.header.mode, self.credit)
    }

    fn is_completed(&self, figures: &Figures) -> bool {
        let is_done = figures.is_result && figures.outcome.is_complete();
        match &self.learner.launch {
            Some(launch) if launch.is_graded() => {
                is_done && (self.is_for_credit() || !launch.is_satisfied_by_completion())
            }
            // A unit that only shows the job is completed by watching it.
            Some(_) if self.header.mode == DEMONSTRATE => matches!(figures.outcome, Outcome::Demonstrated),
            _ => is_done,
        }
    }

    fn pass_or_fail(&self, figures: &Figures, is_over: bool) -> Option<Draft> {
        let is_graded = figures.is_result && figures.outcome.is_graded() && self.is_for_credit();
        let score = figures.score.filter(|_| is_graded)?;
        let has_passed = match self.learner.launch.as_ref().and_then(|launch| launch.mastery_score) {
            Some(least) => figures.outcome.status().passes(score, least),
            None => matches!(figures.outcome, Outcome::Passed),
        };
        // Outside an assessment, going back may yet turn a failure into a pass.
        let is_final = has_passed || is_over || self.header.mode == ASSESS;
        let result = json!({ "success": has_passed, "score": { "scaled": score }, "duration": duration(figures.ticks) });
        let verb = if has_passed { Verb::Passed } else { Verb::Failed };
        is_final.then(|| self.about_attempt(figures.millis, verb, Some(result)))
    }

    /// The statements about steps, mistakes and hints.
    fn work_statements(&self, figures: &Figures) -> Vec<Draft> {
        let mut drafts = Vec::new();
        let mut add = |millis, key, verb, step, result| {
            let statement = self.statement(verb, step, result);
            drafts.push(Draft { millis, key, statement });
        };
        let role = self.learner.role.as_deref();
        for step in &figures.steps {
            // In a recording that names no members, only the learner's role says which steps are theirs.
            let is_own = step.is_own && self.attempt.outline.steps[step.position].is_for(role);
            if is_own && step.state == StepState::Done {
                let result = step.ticks.map(|ticks| json!({ "duration": duration(ticks) }));
                add(step.millis, format!("step {}", step.id), Verb::Performed, Some(step.position), result);
            }
        }
        for mistake in &figures.mistakes {
            let details = json!({
                format!("{HOME}/extension/charge"): mistake.charge,
                format!("{HOME}/extension/blocked"): mistake.is_blocked,
            });
            let result = json!({ "response": mistake.text, "extensions": details });
            add(
                mistake.millis,
                format!("mistake {}", mistake.number),
                Verb::Erred,
                mistake.step,
                Some(result),
            );
        }
        for hint in &figures.hints {
            // An exact hint is charged as several, and counting statements must give the same figure.
            for charge in 1..=hint.count {
                let suffix = if charge == 1 { String::new() } else { format!(".{charge}") };
                let key = format!("hint {}{suffix}", hint.number);
                add(hint.millis, key, Verb::Consulted, hint.step, Some(json!({ "response": hint.text })));
            }
        }
        drafts
    }

    fn about_attempt(&self, millis: u64, verb: Verb, result: Option<Value>) -> Draft {
        let statement = self.statement(verb, None, result);
        Draft { millis, key: verb.name().to_owned(), statement }
    }

    /// With no step, the statement is about the whole scenario.
    fn statement(&self, verb: Verb, step: Option<usize>, result: Option<Value>) -> Value {
        let Learner { actor, activity: unit, registration, .. } = self.learner;
        let language = &self.header.language;
        let mut context = json!({ "registration": registration });
        let object = match step {
            Some(step) => {
                context["contextActivities"] =
                    json!({ "parent": [{ "objectType": "Activity", "id": unit }] });
                let name = utf8_percent_encode(&self.attempt.outline.steps[step].id, ESCAPED);
                let id = format!("{}/step/{name}", unit.trim_end_matches('/'));
                activity(&id, "objective", language, self.attempt.text_of(step))
            }
            None => activity(unit, "simulation", language, &self.header.title),
        };
        let mut statement =
            json!({ "actor": actor, "verb": verb.json(), "object": object, "context": context });
        if let Some(result) = result {
            statement["result"] = result;
        }
        statement
    }

    fn stamp(&self, Draft { millis, key, mut statement }: Draft) -> (String, Value) {
        let started = self.header.started;
        let time = started.checked_add(SignedDuration::from_millis(millis as i64)).unwrap_or(started);
        statement["id"] = id_from(&format!("{} {} {key}", self.header.id, self.member)).into();
        statement["timestamp"] = format!("{:.3}", time.min(now())).into();
        (key, statement)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_verb_is_read_back_from_a_statement() {
        for (verb, _) in Verb::NAMES {
            assert_eq!(Verb::of(&json!({ "verb": verb.json() })), verb);
        }
        assert_eq!(Verb::Passed.json()["id"], "http://adlnet.gov/expapi/verbs/passed");
        assert_eq!(Verb::Erred.json()["id"], "https://storm.invalid/xapi/verb/erred");
    }
}
