//! Maps stored fields onto a kind whose definition may have changed since they were stored.

use std::collections::BTreeMap;

use super::Instance;
use crate::catalog::{Field, Kind, MessageLayout, Topic};
use crate::{Problem, Value};

/// Values for a plugin's migration hook.
pub(crate) struct MigrationData {
    pub(crate) receiver: Instance,
    pub(crate) topic: Topic,
    pub(crate) arguments: Vec<Value>,
}

/// What becomes of each stored field of one instance.
#[derive(Default)]
pub(super) struct FieldMapping<'a> {
    /// Each column that keeps a value, with the name under which the value was stored.
    pub(super) kept: Vec<(usize, &'a str)>,
    pub(super) hooks: Vec<(Topic, Vec<Value>)>,
    /// The stored fields that no column or hook takes. Each has the reason why its value does not fit, if the
    /// field still exists.
    pub(super) unplaced: Vec<(&'a str, Option<Problem>)>,
}

impl Kind {
    /// A save does not record how its fields were declared, so only a reload can give the `earlier` kind.
    pub(super) fn map_stored_fields<'a>(
        &self,
        stored: &'a BTreeMap<String, Value>,
        earlier: Option<&Self>,
    ) -> FieldMapping<'a> {
        let fit = |field: &Field, name: &str, value: &Value| {
            let declared = earlier.into_iter().flat_map(|kind| &kind.fields).find(|old| old.name == name);
            match declared.filter(|old| !old.value_type.agrees_with(&field.value_type)) {
                Some(old) => {
                    Err(Problem::new(format!("it was {}, and is now {}", old.value_type, field.value_type)))
                }
                None => field.validate(value),
            }
        };
        let mut mapping = FieldMapping::default();
        for (name, value) in stored {
            // A former name counts only while nothing is stored under the present one.
            let is_meant = |column: &usize| {
                self.fields[*column].name == *name || !stored.contains_key(&self.fields[*column].name)
            };
            let column = Field::find(&self.fields, name).filter(is_meant);
            match column.map(|column| fit(&self.fields[column], name, value).map(|()| column)) {
                Some(Ok(column)) => mapping.kept.push((column, name)),
                misfit => mapping.unplaced.push((name, misfit.and_then(Result::err))),
            }
        }
        // A hook runs only if it takes a field that has no column, so a later reload does not run it again.
        let hooks = self.handles.iter().filter(|layout| matches!(layout.topic, Topic::MigrationHook(_)));
        for MessageLayout { topic, parameters, .. } in hooks {
            let given = |field: &Field| {
                stored.get(&field.name).filter(|value| fit(field, &field.name, value).is_ok()).cloned()
            };
            let Some(values) = parameters.iter().map(given).collect() else { continue };
            let count = mapping.unplaced.len();
            mapping.unplaced.retain(|(name, _)| parameters.iter().all(|field| field.name != *name));
            mapping.hooks.extend((mapping.unplaced.len() < count).then_some((*topic, values)));
        }
        mapping
    }
}
