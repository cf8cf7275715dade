//! The events of a run, as `--json` prints them and recordings store them. `docs/commands.md` lists the keys.
//!
//! Fields are written in the order in which they are declared. All text is already localized. The types that
//! a debrief reads have defaults, since an older recording may lack a key.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Outcome, Status};

/// An event and when it happened.
#[derive(Debug, Serialize)]
pub struct TimedEvent {
    #[serde(flatten)]
    pub event: Event,
    pub tick: u64,
    /// In seconds. A classroom's notifications have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// The member whom an outcome is about, in a team's recording.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Heading {
        text: String,
    },
    Began(Relation),
    Ended {
        #[serde(flatten)]
        relation: Relation,
        failure: Option<Reason>,
    },
    Started(SmartEvent),
    Finished {
        #[serde(flatten)]
        smart_event: SmartEvent,
        outcome: String,
        reason: Option<String>,
    },
    Dropped {
        #[serde(flatten)]
        smart_event: SmartEvent,
        #[serde(flatten)]
        reason: Reason,
    },
    Refused {
        #[serde(flatten)]
        reason: Reason,
        actor: Option<String>,
        request: String,
        expected: bool,
        #[serde(flatten)]
        node: Option<Node>,
    },
    Trouble {
        message: String,
        agent: Option<String>,
        #[serde(flatten)]
        node: Node,
    },
    StepStarted {
        #[serde(flatten)]
        step: StoryStep,
        caption: String,
        agent: Option<String>,
    },
    StepFinished(StoryStep),
    StoryEnded(StoryEnding),
    Notice(Phrase),
    #[serde(rename = "fault")]
    PluginFailure(PluginFailure),
    Reloaded {
        files: Vec<String>,
        notes: Vec<String>,
    },
    ReloadFailed {
        errors: Vec<Diagnostic>,
        #[serde(flatten)]
        first: Option<Diagnostic>,
    },
    Done(Done),
    Step(Step),
    Mistake(Mistake),
    Breach(Reason),
    Outcome(Standing),
    Stuck(Verdict),
    Paused {
        text: String,
    },
    Resumed {
        text: String,
    },
    Rewound {
        text: String,
    },
    Message {
        text: String,
    },
    PartnerLeft {
        text: String,
    },
    Joined {
        join_url: String,
        id: String,
        name: String,
        attempt: String,
        scenario: String,
        mode: String,
        role: String,
        language: String,
        tick: u64,
        acknowledged: u64,
    },
    Disconnected {
        message: String,
    },
    Reconnected {
        attempt: String,
        tick: u64,
        acknowledged: u64,
    },
    Reassigned {
        message: String,
    },
    Error(Diagnostic),
    /// An event that this version of Storm cannot read.
    #[serde(other)]
    Unknown,
}

impl Event {
    pub fn read(json: &Value) -> Self {
        Self::deserialize(json).unwrap_or(Self::Unknown)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Phrase {
    pub code: String,
    pub text: String,
    pub values: Map<String, Value>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reason {
    pub code: String,
    pub reason: String,
    pub values: Map<String, Value>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Relation {
    #[serde(flatten)]
    pub description: Phrase,
    pub requested: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SmartEvent {
    pub tree: String,
    pub cast: Vec<Value>,
    pub number: u64,
}

/// A node of a behavior tree, and where it is written.
#[derive(Debug, Serialize, Deserialize)]
pub struct Node {
    pub tree: String,
    pub node: String,
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoryStep {
    pub step: usize,
    pub label: String,
    pub file: String,
    pub line: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StoryEnding {
    pub steps: usize,
    #[serde(flatten)]
    pub step: Option<FailedStep>,
    #[serde(flatten)]
    pub failure: Option<StoryFailure>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FailedStep {
    pub failed_step: usize,
    pub label: String,
    pub file: String,
    pub line: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StoryFailure {
    pub message: String,
    pub condition: Option<String>,
    pub cause: Option<usize>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PluginFailure {
    pub plugin: String,
    pub kind: String,
    pub object: String,
    pub message: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Diagnostic {
    pub message: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub help: Option<String>,
}

/// A script line has ended.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Done {
    pub ok: bool,
    pub line: usize,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Answer>,
}

/// The result of a query.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Answer {
    Hint {
        text: String,
        #[serde(flatten)]
        verdict: Verdict,
    },
    Checklist {
        #[serde(flatten)]
        standing: Standing,
        steps: Vec<ChecklistStep>,
        rule: Vec<String>,
    },
    Why {
        possible: bool,
        #[serde(flatten)]
        reason: Option<Reason>,
    },
    Sheet(Box<Sheet>),
    Offers(Vec<String>),
    Trees(Vec<Tree>),
    Value(Value),
}

/// What the planner has found.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    Finished,
    Busy,
    Next {
        level: usize,
        step: Option<String>,
        object: Option<Value>,
        #[serde(rename = "do")]
        line: Option<String>,
    },
    Stuck(Blockage),
    Undecided(Blockage),
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Blockage {
    pub step: String,
    /// None inside a hint, which has the text itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub file: String,
    pub line: usize,
    pub refusals: Vec<Obstacle>,
    pub damaged: Vec<Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Obstacle {
    pub request: Option<String>,
    pub code: String,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ChecklistStep {
    pub step: String,
    pub text: String,
    pub state: String,
    pub depth: usize,
    pub role: Option<String>,
    pub group: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub label: String,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub position: Value,
    pub capacities: Map<String, Value>,
    pub suspended: Vec<String>,
    pub resources: Map<String, Value>,
    pub parts: Vec<String>,
    pub relations: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Tree {
    pub tree: String,
    pub is_event: bool,
    pub note: Option<String>,
    pub nodes: Vec<TreeNode>,
    pub entries: Map<String, Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TreeNode {
    pub place: String,
    #[serde(rename = "type")]
    pub tag: String,
    pub name: Option<String>,
    pub depth: usize,
    pub status: String,
}

/// A step of the procedure has changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub state: StepChange,
    pub step: String,
    pub text: Option<String>,
    pub group: bool,
    pub role: Option<String>,
    pub count: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepChange {
    Open,
    Counted,
    Done,
    Skipped,
    Undone,
    Restored,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Mistake {
    pub kind: String,
    pub charge: String,
    pub step: Option<String>,
    pub actor: Option<String>,
    pub request: Option<String>,
    pub doing: Option<String>,
    pub blocked: bool,
    #[serde(flatten)]
    pub reason: Reason,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    pub procedure: Status,
    pub outcome: Outcome,
    pub score: f64,
    pub passed: bool,
    pub mistakes: usize,
    pub charges: Map<String, Value>,
    pub failure: Option<String>,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn events_are_written_with_their_keys_in_order() {
        let lines = [
            r#"{"event":"ended","code":"c","text":"t","values":{},"requested":true,"failure":null}"#,
            r#"{"event":"refused","code":"c","reason":"r","values":{},"actor":"a","request":"q","expected":false}"#,
            r#"{"event":"done","ok":true,"line":1,"text":"hint","result":{"text":"t","verdict":"busy"}}"#,
            r#"{"event":"stuck","verdict":"stuck","step":"s","text":"t","file":"f","line":2,"refusals":[],"damaged":[]}"#,
        ];
        for line in lines {
            let event = Event::read(&serde_json::from_str(line).unwrap());
            assert_eq!(serde_json::to_value(event).unwrap().to_string(), line);
        }
    }

    #[test]
    fn events_of_other_versions_are_read() {
        assert!(matches!(Event::read(&json!({ "event": "later", "x": 1 })), Event::Unknown));
        assert!(matches!(Event::read(&json!(3)), Event::Unknown));
        let mistake = Event::read(&json!({ "event": "mistake", "reason": "r", "later": 1 }));
        assert!(matches!(mistake, Event::Mistake(mistake) if mistake.reason.reason == "r"));
    }
}
