//! Script lines that wait without blocking the other members.

use serde::{Deserialize, Serialize};
use storm_world::{Event, ObjectId, Request, World, ticks_in};

use super::requests::{NO_RESULT, RESULT_TIMEOUT_SECONDS, take_results};
use super::{Halt, Interpreter};
use crate::Report;
use storm_script::Line;
use storm_script::{Expectation, Statement, format_request};

/// What a line is waiting for. It is recorded, so that the line can resume after a restart.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "snake_case")]
pub(crate) enum Waiting {
    Time {
        until: u64,
    },
    Condition {
        deadline: u64,
    },
    /// Each awaited relation, with its actor and its request as a script writes them.
    Results {
        deadline: u64,
        relations: Vec<(ObjectId, (String, String))>,
    },
}

impl Waiting {
    pub(crate) fn results(awaited: &[(ObjectId, Request)], world: &World) -> Self {
        let relations = awaited.iter().map(|(relation, request)| (*relation, format_request(request, world)));
        Self::Results {
            deadline: world.tick() + ticks_in(RESULT_TIMEOUT_SECONDS),
            relations: relations.collect(),
        }
    }

    pub(crate) fn relations(&self) -> Vec<ObjectId> {
        let Self::Results { relations, .. } = self else { return Vec::new() };
        relations.iter().map(|(relation, _)| *relation).collect()
    }
}

impl Interpreter<'_> {
    /// In a shared session a line cannot advance time, so this stops the line with what it waits for.
    pub(crate) fn defer(&self, waiting: impl FnOnce() -> Waiting) -> Result<(), Halt> {
        if self.run.turn.is_some() { Err(Halt::Deferred(waiting())) } else { Ok(()) }
    }

    /// Whether the line's wait is over, after a tick with these events.
    pub(crate) fn is_wait_over(
        &mut self,
        line: &Line,
        waiting: &mut Waiting,
        events: &[Event],
    ) -> Result<bool, String> {
        let now = self.world().tick();
        match (waiting, &line.statement) {
            (Waiting::Time { until }, _) => Ok(now >= *until),
            (Waiting::Condition { deadline }, Statement::WaitUntil(condition, timeout)) => {
                self.check_condition(condition, *timeout, *deadline)
            }
            (Waiting::Results { deadline, relations }, Statement::Do(_, expectation)) => {
                let is_expected = *expectation == Expectation::Try;
                for ((actor, request), failure) in take_results(relations, events) {
                    if let Some(reason) = failure {
                        self.run.report(Report::Refused { actor, request, reason, is_expected });
                    }
                }
                if relations.is_empty() || now < *deadline {
                    Ok(relations.is_empty())
                } else {
                    Err(NO_RESULT.to_owned())
                }
            }
            _ => Ok(true),
        }
    }
}
