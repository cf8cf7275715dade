//! The rules of SCORM and LTI, whose LMS keeps one result for each learner and activity.
//!
//! Each result replaces the one before it, so an outcome is sent only if none before it was better.

use serde::Deserialize;
use storm_recording::xapi::{Statement, Time, Verb};

use super::journal::Outgoing;
use super::queue::Queue;

/// Moodle compares the times of scores in whole seconds, and refuses one that is not the latest.
const MILLISECONDS_BETWEEN_OUTCOMES: i64 = 1000;

/// What a SCORM package's page has done with an outcome.
#[derive(Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub(crate) enum Receipt {
    Stored,
    /// The LMS has a better result, which it did not get from this class.
    Superseded,
    Refused {
        why: String,
    },
}

/// A bare completion is below a failure, since an LMS could take it for a pass.
fn rank(outcome: &Statement) -> (bool, Option<f64>) {
    (outcome.verb == Verb::Passed, outcome.score())
}

/// Reduces an attempt's statements to the one that a gradebook gets: the pass or failure if the attempt
/// counts for credit, and otherwise its completion.
pub(crate) fn outcome_of(statements: Vec<(String, Statement)>, is_graded: bool) -> Option<Statement> {
    let is_completed = statements.iter().any(|(_, statement)| statement.verb == Verb::Completed);
    let is_wanted = |verb: Verb| if is_graded { verb.is_pass_or_fail() } else { verb == Verb::Completed };
    let (_, mut outcome) = statements.into_iter().find(|(_, statement)| is_wanted(statement.verb))?;
    outcome.result.get_or_insert_default().completion = Some(is_completed);
    Some(outcome)
}

impl Queue {
    /// The outcome as it is to be queued, which is later than the outcome that it would replace.
    pub(super) fn after_best(&self, outcome: Statement) -> Statement {
        let earliest = self.best.as_ref().map(|best| Time(best.timestamp.0 + MILLISECONDS_BETWEEN_OUTCOMES));
        Statement { timestamp: outcome.timestamp.max(earliest.unwrap_or_default()), ..outcome }
    }

    /// Only the best outcome is ever pending, so a retry cannot overwrite a better one.
    pub(super) fn enqueue_outcome(&mut self, to: &str, outgoing: Outgoing) {
        if self.best.as_ref().is_some_and(|best| rank(&outgoing.statement) < rank(best)) {
            self.known.insert(outgoing.statement.id.clone());
            self.superseded.push(outgoing.statement);
            return;
        }
        self.supersede_pending();
        self.best = Some(outgoing.statement.clone());
        self.enqueue(to, outgoing);
    }

    pub(super) fn supersede_pending(&mut self) {
        self.superseded.extend(self.pending.drain(..).map(|item| item.statement));
        self.backoff.reset();
    }
}
