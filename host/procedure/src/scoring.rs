//! Charges, and what each one costs.
use serde::{Deserialize, Serialize};

use crate::Severity;

/// Something that costs a share of the score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Charge {
    Order,
    Part,
    Tool,
    Value,
    Time,
    Minor,
    Serious,
    Critical,
    Hint,
    Rewind,
}

/// The score is the share of the steps that are done, less the cost of each charge.
#[derive(Clone, Debug)]
pub struct Scoring {
    /// The lowest score that passes.
    pub pass: f64,
    /// The cost of each charge, in the order of `Charge::ALL`.
    pub costs: [f64; 10],
}

impl Charge {
    /// Each charge with its name and its default cost.
    pub const ALL: [(Self, &str, f64); 10] = [
        (Self::Order, "order", 0.05),
        (Self::Part, "part", 0.05),
        (Self::Tool, "tool", 0.03),
        (Self::Value, "value", 0.05),
        (Self::Time, "time", 0.05),
        (Self::Minor, "minor", 0.05),
        (Self::Serious, "serious", 0.25),
        (Self::Critical, "critical", 1.0),
        (Self::Hint, "hint", 0.01),
        (Self::Rewind, "rewind", 0.02),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn is_mistake(self) -> bool {
        !matches!(self, Self::Hint | Self::Rewind)
    }

    pub fn is_safety(self) -> bool {
        matches!(self, Self::Minor | Self::Serious | Self::Critical)
    }

    /// The category of a mistake: `order`, `part`, `tool`, `value`, `time` or `safety`.
    pub fn kind(self) -> &'static str {
        if self.is_safety() { "safety" } else { self.name() }
    }
}

impl From<Severity> for Charge {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Minor => Self::Minor,
            Severity::Serious => Self::Serious,
            Severity::Critical => Self::Critical,
        }
    }
}

impl Default for Scoring {
    fn default() -> Self {
        Self { pass: 0.8, costs: Charge::ALL.map(|(.., cost)| cost) }
    }
}

impl Scoring {
    pub fn cost(&self, charge: Charge) -> f64 {
        self.costs[charge as usize]
    }
}
