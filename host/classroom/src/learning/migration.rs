//! Recognises the statements that release 0.1 queued, whose ids depend on the trainee's display name.

use std::collections::BTreeMap;

use serde_json::Value;
use storm_recording::xapi::id_from;

/// Every form in which an actor has been written, by registration and account.
#[derive(Default)]
pub(super) struct FormerActors(BTreeMap<String, Vec<String>>);

fn owner(statement: &Value) -> String {
    format!("{} {}", statement["context"]["registration"], statement["actor"]["account"]["name"])
}

impl FormerActors {
    pub(super) fn note(&mut self, statement: &Value) {
        let actors = self.0.entry(owner(statement)).or_default();
        let actor = statement["actor"].to_string();
        if !actors.contains(&actor) {
            actors.push(actor);
        }
    }

    /// The ids that this statement of this recording may have had.
    pub(super) fn ids(&self, recording: &str, key: &str, statement: &Value) -> Vec<String> {
        let registration = statement["context"]["registration"].as_str().unwrap_or_default();
        let activity = statement["object"]["id"].as_str().unwrap_or_default();
        // In cmi5, `completed` and `passed` had one id for the whole registration.
        let ids = |actor| {
            [format!("{recording} {actor} {key}"), format!("{registration} {activity} {actor} {key}")]
                .map(|text| id_from(&text))
        };
        self.0.get(&owner(statement)).into_iter().flatten().flat_map(ids).collect()
    }
}
