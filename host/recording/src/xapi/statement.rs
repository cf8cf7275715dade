//! The parts of xAPI's data model that Storm uses. Fields are written in the order in which they are declared.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use storm_protocol::TICKS_PER_SECOND;

use super::HOME;

const ADL: &str = "http://adlnet.gov/expapi";

#[derive(Clone, Serialize, Deserialize)]
pub struct Statement {
    pub actor: Actor,
    pub verb: Verb,
    pub object: Activity,
    pub context: Context,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<StatementResult>,
    pub id: String,
    pub timestamp: Time,
}

/// An agent. One that an LMS has named is sent back to it unchanged, whatever keys it has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Actor(pub(super) Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "Value", from = "Value")]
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

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "objectType")]
pub struct Activity {
    pub id: String,
    definition: Definition,
}

#[derive(Clone, Serialize, Deserialize)]
struct Definition {
    r#type: String,
    /// By language.
    name: BTreeMap<String, String>,
}

/// A statement's context. It starts from an LMS's template, which may hold anything.
#[derive(Clone, Serialize, Deserialize)]
pub struct Context(Value);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StatementResult {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub success: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<String>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extensions: Map<String, Value>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Score {
    pub scaled: f64,
}

/// A time in whole milliseconds since 1970, which is all the precision that a statement is written with.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", from = "Timestamp")]
pub struct Time(pub i64);

impl Statement {
    pub fn score(&self) -> Option<f64> {
        Some(self.result.as_ref()?.score?.scaled)
    }
}

impl Actor {
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(Value::is_object).map(Self)
    }

    pub fn name(&self) -> Option<&str> {
        self.0["name"].as_str()
    }

    pub fn account_name(&self) -> Option<&str> {
        self.0["account"]["name"].as_str()
    }

    pub fn mailbox(&self) -> Option<&str> {
        self.0["mbox"].as_str()
    }

    /// A text that identifies the person. It depends on neither their display name nor the order of keys.
    pub fn identity(&self) -> String {
        let identifier = |key| match &self.0[key] {
            account @ Value::Object(_) => json!([account["homePage"], account["name"]]),
            other => other.clone(),
        };
        Value::from(["account", "mbox", "mbox_sha1sum", "openid"].map(identifier)).to_string()
    }
}

impl Verb {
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

impl From<Verb> for Value {
    fn from(verb: Verb) -> Self {
        let name = verb.name();
        let iri = if verb.is_cmi5() { format!("{ADL}/verbs/{name}") } else { format!("{HOME}/verb/{name}") };
        json!({ "id": iri, "display": { "en": name } })
    }
}

impl From<Value> for Verb {
    fn from(json: Value) -> Self {
        let is_written_so = |verb: &Self| Value::from(*verb) == json;
        Self::NAMES.map(|(verb, _)| verb).into_iter().find(is_written_so).unwrap_or(Self::Other)
    }
}

impl Activity {
    pub fn new(id: &str, kind: &str, language: &str, name: &str) -> Self {
        let name = [(language.to_owned(), name.to_owned())].into();
        Self {
            id: id.to_owned(),
            definition: Definition { r#type: format!("{ADL}/activities/{kind}"), name },
        }
    }

    pub fn name(&self) -> &str {
        self.definition.name.values().next().map_or("", String::as_str)
    }
}

/// The object that a value is. Anything else that a template has there is replaced by an empty object.
fn object(value: &mut Value) -> &mut Value {
    if !value.is_object() {
        *value = json!({});
    }
    value
}

impl Context {
    pub fn new(mut template: Value, registration: &str) -> Self {
        object(&mut template)["registration"] = registration.into();
        Self(template)
    }

    pub fn registration(&self) -> &str {
        self.0["registration"].as_str().unwrap_or_default()
    }

    pub fn add_activity(&mut self, kind: &str, id: &str) {
        let list = &mut object(&mut self.0["contextActivities"])[kind];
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

    pub fn set_extension(&mut self, iri: &str, value: impl Serialize) {
        object(&mut self.0["extensions"])[iri] = json!(value);
    }
}

impl StatementResult {
    pub fn lasting(ticks: u64) -> Self {
        let duration = format!("PT{:.2}S", ticks as f64 / f64::from(TICKS_PER_SECOND));
        Self { duration: Some(duration), ..Self::default() }
    }

    /// Adds one of Storm's extensions.
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.extensions.insert(format!("{HOME}/extension/{name}"), json!(value));
        self
    }
}

impl From<Timestamp> for Time {
    fn from(time: Timestamp) -> Self {
        Self(time.as_millisecond())
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        format!("{:.3}", Timestamp::from_millisecond(time.0).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_verb_is_read_back() {
        for (verb, _) in Verb::NAMES {
            assert_eq!(Verb::from(Value::from(verb)), verb);
        }
        assert_eq!(json!(Verb::Passed)["id"], "http://adlnet.gov/expapi/verbs/passed");
        assert_eq!(json!(Verb::Erred)["id"], "https://storm.invalid/xapi/verb/erred");
    }

    #[test]
    fn the_statements_of_release_0_1_are_written_back_byte_for_byte() {
        let journals = [
            include_str!("../../../../tests/fixtures/outbox-0.1/delivered.jsonl"),
            include_str!("../../../../tests/fixtures/outbox-0.1/lapsed.jsonl"),
        ];
        let lines = journals.into_iter().flat_map(str::lines);
        let stored: Vec<_> =
            lines.filter_map(|line| line.split_once(r#""statement":"#)?.1.strip_suffix('}')).collect();
        assert!(stored.len() > 20);
        for text in stored {
            let statement: Statement = serde_json::from_str(text).unwrap();
            assert_eq!(serde_json::to_string(&statement).unwrap(), text);
        }
    }
}
