//! An attempt as xAPI 1.0.3 statements. Each id follows from the attempt, the trainee's id and what the statement
//! is about, so making them again gives the same ids, and sending one twice does no harm.

mod statement;

use jiff::SignedDuration;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use statement::{Activity, Actor, Context, Score, Statement, StatementResult, Time, Verb};
use storm_protocol::Outcome;

use crate::entry::{ASSESS, DEMONSTRATE};
use crate::{Attempt, Figures, Header, Incident, Recording, StepState, now};

/// Storm has no web address, so its identifiers use the reserved domain `.invalid`.
pub const HOME: &str = "https://storm.invalid/xapi";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The person whom statements are about, and the activity and registration that they belong to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Learner {
    pub actor: Actor,
    pub activity: String,
    pub registration: String,
    /// The learner's role, as the outline names it. The steps of other roles are not reported.
    pub role: Option<String>,
    /// Set if the attempt was launched by an LMS.
    pub launch: Option<Launch>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

/// What a statement says, before it is put in xAPI's terms.
struct Draft {
    millis: u64,
    key: String,
    verb: Verb,
    /// With no step, the statement is about the whole scenario.
    step: Option<usize>,
    result: Option<StatementResult>,
}

impl Draft {
    fn about_attempt(millis: u64, verb: Verb, result: Option<StatementResult>) -> Self {
        Self { millis, key: verb.name().to_owned(), verb, step: None, result }
    }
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

/// Outside an assessment, hints give the answers and going back undoes a violation, so a pass proves little.
pub fn counts_for_credit(mode: &str, credit: &[String]) -> bool {
    mode == ASSESS || credit.iter().any(|chosen| chosen == mode)
}

/// Every member's statements. With no home page, the accounts belong to this recording alone.
pub fn of_recording(recording: &Recording, credit: &[String], home_page: Option<&str>) -> Vec<Statement> {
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
            actor: Actor(json!({ "objectType": "Agent", "name": name, "account": account })),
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
    pub fn statements(&self, is_over: bool) -> Vec<(String, Statement)> {
        let figures = self.attempt.figures(self.seat);
        let mut drafts = vec![Draft::about_attempt(0, Verb::Initialized, None)];
        if figures.is_result {
            drafts.extend(self.work(&figures));
            drafts.sort_by_key(|draft| draft.millis);
        }
        let whole = StatementResult::lasting(figures.ticks);
        if self.is_completed(&figures) {
            let result = StatementResult { completion: Some(true), ..whole.clone() };
            drafts.push(Draft::about_attempt(figures.millis, Verb::Completed, Some(result)));
        }
        drafts.extend(self.pass_or_fail(&figures, is_over));
        let millis = self.attempt.millis.max(figures.millis);
        drafts.extend(is_over.then(|| Draft::about_attempt(millis, Verb::Terminated, Some(whole))));
        drafts.into_iter().map(|draft| self.statement(draft)).collect()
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
        let mut result = StatementResult::lasting(figures.ticks);
        result.success = Some(has_passed);
        result.score = Some(Score { scaled: score });
        let verb = if has_passed { Verb::Passed } else { Verb::Failed };
        is_final.then(|| Draft::about_attempt(figures.millis, verb, Some(result)))
    }

    /// The statements about steps, mistakes and hints.
    fn work(&self, figures: &Figures) -> Vec<Draft> {
        let mut drafts = Vec::new();
        let mut add =
            |millis, key, verb, step, result| drafts.push(Draft { millis, key, verb, step, result });
        let response = |text: &str| StatementResult { response: Some(text.to_owned()), ..Default::default() };
        let role = self.learner.role.as_deref();
        for step in &figures.steps {
            // In a recording that names no members, only the learner's role says which steps are theirs.
            let is_own = step.is_own && self.attempt.outline.steps[step.position].is_for(role);
            if is_own && step.state == StepState::Done {
                let result = step.ticks.map(StatementResult::lasting);
                add(step.millis, format!("step {}", step.id), Verb::Performed, Some(step.position), result);
            }
        }
        for Incident { number, millis, text, charge, is_blocked, step, .. } in &figures.mistakes {
            let result = response(text).with("charge", charge).with("blocked", is_blocked);
            add(*millis, format!("mistake {number}"), Verb::Erred, *step, Some(result));
        }
        for hint in &figures.hints {
            // An exact hint is charged as several, and counting statements must give the same figure.
            for charge in 1..=hint.count {
                let suffix = if charge == 1 { String::new() } else { format!(".{charge}") };
                let key = format!("hint {}{suffix}", hint.number);
                add(hint.millis, key, Verb::Consulted, hint.step, Some(response(&hint.text)));
            }
        }
        drafts
    }

    fn statement(&self, Draft { millis, key, verb, step, result }: Draft) -> (String, Statement) {
        let Learner { actor, activity: unit, registration, .. } = self.learner;
        let Header { id: recording, language, title, started, .. } = self.header;
        let mut context = Context::new(Value::Null, registration);
        let object = match step {
            Some(step) => {
                context.add_activity("parent", unit);
                let name = utf8_percent_encode(&self.attempt.outline.steps[step].id, ESCAPED);
                let id = format!("{}/step/{name}", unit.trim_end_matches('/'));
                Activity::new(&id, "objective", language, self.attempt.text_of(step))
            }
            None => Activity::new(unit, "simulation", language, title),
        };
        let id = id_from(&format!("{recording} {} {key}", self.member));
        let time = started.checked_add(SignedDuration::from_millis(millis as i64)).unwrap_or(*started);
        let timestamp = time.min(now()).into();
        (key, Statement { actor: actor.clone(), verb, object, context, result, id, timestamp })
    }
}
