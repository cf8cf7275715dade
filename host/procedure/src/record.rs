//! Progress keyed by names, for saves, reloads and the state hash.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use storm_world::{ObjectId, Value, World};

use crate::progress::Failure;
use crate::{Procedure, Progress, StepProgress, StepState};

/// The serializable form of `Progress`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Record {
    /// Steps that are still waiting are left out.
    steps: BTreeMap<String, StepProgress>,
    values: BTreeMap<String, Value>,
    breaches: Vec<String>,
    failure: Option<Failure>,
}

impl Record {
    /// A step that the record has reached and the procedure lacks.
    pub fn missing_step(&self, procedure: Option<&Procedure>) -> Option<&str> {
        let is_known =
            |id: &str| procedure.is_some_and(|procedure| procedure.steps.iter().any(|step| step.id == id));
        self.steps.keys().map(String::as_str).rfind(|id| !is_known(id))
    }
}

impl Progress {
    pub fn record(&self) -> Record {
        let procedure = &self.procedure;
        let steps = procedure.steps.iter().zip(self.steps.iter());
        let steps = steps.filter(|(_, step_progress)| step_progress.stage != StepState::Waiting);
        let values = procedure.variables.iter().zip(self.values.iter());
        let values = values.filter_map(|(variable, value)| Some((variable.id.clone(), value.clone()?)));
        Record {
            steps: steps.map(|(step, step_progress)| (step.id.clone(), step_progress.clone())).collect(),
            values: values.collect(),
            breaches: self.breaches().map(|rule| procedure.rules[rule].id.clone()).sorted().collect(),
            failure: self.failure.clone(),
        }
    }

    /// Rebuilds progress from a record. New steps take their turns from the next tick, unless their group is
    /// done.
    pub fn restore(
        procedure: Arc<Procedure>,
        record: &Record,
        world: &World,
        successor: &impl Fn(ObjectId) -> Option<ObjectId>,
    ) -> Self {
        if record.steps.is_empty() {
            return Self::start(procedure, world).0;
        }
        let mut progress = Self::blank(procedure.clone());
        let saved_progress = |step: &crate::Step| record.steps.get(&step.id).cloned().unwrap_or_default();
        progress.steps = Arc::new(procedure.steps.iter().map(saved_progress).collect());
        progress.breaches =
            Arc::new(procedure.rules.iter().map(|rule| record.breaches.contains(&rule.id)).collect());
        progress.failure = record.failure.clone();
        for (position, variable) in procedure.variables.iter().enumerate() {
            let value = record.values.get(&variable.id).map(|saved| saved.map_objects(successor));
            // A variable that reads no field is a setting, so it is evaluated again to follow an edit.
            let is_setting = !variable.is_bound_late && progress.is_fixed(&variable.definition, world);
            let fresh = || progress.evaluate(&variable.definition, world);
            let value = value.and_then(|saved| if is_setting { fresh() } else { Some(saved) });
            Arc::make_mut(&mut progress.values)[position] =
                value.filter(|value| variable.definition.expression.value_type().admits(value));
        }
        progress.with_watched()
    }
}
