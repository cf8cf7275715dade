//! How far a procedure has come, and what that means for one person.

use serde::{Deserialize, Serialize};

/// The state of a procedure as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Incomplete,
    Complete,
    Failed,
}

/// One person's result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    /// Complete, but below the pass mark.
    NotPassed,
    Failed,
    /// A partner's mistake ended the job, so this member has neither passed nor failed.
    Interrupted,
    /// A demonstration has come to its end.
    Demonstrated,
    #[default]
    Incomplete,
    /// A damaged line may have held the result.
    Unknown,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["incomplete", "complete", "failed"][self as usize]
    }

    pub fn is_finished(self) -> bool {
        self != Self::Incomplete
    }

    /// The rule for passing, whether the pass mark is the procedure's or a learning system's.
    pub fn passes(self, score: f64, pass_mark: f64) -> bool {
        self == Self::Complete && score >= pass_mark
    }
}

impl Outcome {
    pub fn of(procedure: Status, has_passed: bool, is_interrupted: bool) -> Self {
        match procedure {
            Status::Complete if has_passed => Self::Passed,
            Status::Complete => Self::NotPassed,
            Status::Failed if is_interrupted => Self::Interrupted,
            Status::Failed => Self::Failed,
            Status::Incomplete => Self::Incomplete,
        }
    }

    /// The status of the procedure, as far as it is the person's own work.
    pub fn status(self) -> Status {
        match self {
            Self::Passed | Self::NotPassed => Status::Complete,
            Self::Failed | Self::Interrupted => Status::Failed,
            Self::Demonstrated | Self::Incomplete | Self::Unknown => Status::Incomplete,
        }
    }

    pub fn name(self) -> &'static str {
        ["passed", "not_passed", "failed", "interrupted", "demonstrated", "incomplete", "unknown"]
            [self as usize]
    }

    /// The id of the outcome's message in the catalogue.
    pub fn message_id(self) -> String {
        format!("outcome-{}", if self == Self::NotPassed { "below" } else { self.name() })
    }

    pub fn is_finished(self) -> bool {
        !matches!(self, Self::Incomplete | Self::Unknown)
    }

    pub fn is_complete(self) -> bool {
        self.status() == Status::Complete
    }

    /// Whether the outcome is a pass or a fail for the person's own work.
    pub fn is_graded(self) -> bool {
        self.is_complete() || self == Self::Failed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_complete_procedure_at_the_pass_mark_passes() {
        assert!(Status::Complete.passes(0.8, 0.8));
        assert!(!Status::Complete.passes(0.79, 0.8));
        assert!(!Status::Incomplete.passes(1.0, 0.8));
        assert!(!Status::Failed.passes(0.0, 0.0));
    }
}
