//! Recognises the statements that release 0.1 queued, whose ids depend on the trainee's display name.

use std::collections::{BTreeMap, BTreeSet};

use storm_recording::xapi::{Statement, id_from};

/// Every form in which an actor has been written, by registration and account.
#[derive(Default)]
pub(super) struct FormerActors(BTreeMap<String, BTreeSet<String>>);

fn owner(statement: &Statement) -> String {
    format!("{} {:?}", statement.context.registration(), statement.actor.account_name())
}

impl FormerActors {
    pub(super) fn note(&mut self, statement: &Statement) {
        self.0.entry(owner(statement)).or_default().insert(storm_protocol::wire::encode(&statement.actor));
    }

    /// The ids that this statement of this recording may have had.
    pub(super) fn ids(&self, recording: &str, key: &str, statement: &Statement) -> Vec<String> {
        // In cmi5, `completed` and `passed` had one id for the whole registration.
        let unit = format!("{} {}", statement.context.registration(), statement.object.id);
        let ids = |actor| [recording, &unit].map(|scope| id_from(&format!("{scope} {actor} {key}")));
        self.0.get(&owner(statement)).into_iter().flatten().flat_map(ids).collect()
    }
}
