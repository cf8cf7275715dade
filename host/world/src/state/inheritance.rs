//! Finds each stored field its place in a kind that may have changed since.

use std::collections::BTreeMap;

use super::Instance;
use crate::catalog::{Field, Kind, Port, Topic};
use crate::{Problem, Value};

/// Values for a plugin's migration hook.
pub(crate) struct Bequest {
    pub(crate) heir: Instance,
    pub(crate) topic: Topic,
    pub(crate) arguments: Vec<Value>,
}

#[derive(Default)]
pub(super) struct Inheritance<'a> {
    /// Each column that keeps a value, with the name under which that was stored.
    pub(super) kept: Vec<(usize, &'a str)>,
    pub(super) hooks: Vec<(Topic, Vec<Value>)>,
    /// What nothing takes, with why it does not fit if there is still a field for it.
    pub(super) unplaced: Vec<(&'a str, Option<Problem>)>,
}

impl Kind {
    /// The field that has a name, or else the one that had it.
    fn column_for(&self, name: &str) -> Option<usize> {
        let had = |field: &Field| field.formerly.iter().any(|former| former == name);
        self.fields.iter().position(|field| field.name == name).or_else(|| self.fields.iter().position(had))
    }

    /// A save does not say how its fields were declared, so only a reload knows the `earlier` kind.
    pub(super) fn inherit<'a>(
        &self,
        stored: &'a BTreeMap<String, Value>,
        earlier: Option<&Self>,
    ) -> Inheritance<'a> {
        let fit = |field: &Field, name: &str, value: &Value| {
            let declared = earlier.into_iter().flat_map(|kind| &kind.fields).find(|old| old.name == name);
            match declared.filter(|old| !old.value_type.agrees_with(&field.value_type)) {
                Some(old) => {
                    Err(Problem::new(format!("it was {}, and is now {}", old.value_type, field.value_type)))
                }
                None => field.validate(value),
            }
        };
        let mut inheritance: Inheritance<'a> = Inheritance::default();
        for (name, value) in stored {
            // A former name counts only while nothing is stored under the present one.
            let is_meant = |column: &usize| {
                self.fields[*column].name == *name || !stored.contains_key(&self.fields[*column].name)
            };
            let column: Option<usize> = self.column_for(name).filter(is_meant);
            match column.map(|column| fit(&self.fields[column], name, value).map(|()| column)) {
                Some(Ok(column)) => inheritance.kept.push((column, name)),
                misfit => inheritance.unplaced.push((name, misfit.and_then(Result::err))),
            }
        }
        // A hook runs only for what has no place, so a later reload does not run it again.
        for Port { topic, parameters, .. } in
            self.handles.iter().filter(|port| matches!(port.topic, Topic::Earlier(_)))
        {
            let given = |field: &Field| {
                stored.get(&field.name).filter(|value| fit(field, &field.name, value).is_ok()).cloned()
            };
            let Some(values) = parameters.iter().map(given).collect() else { continue };
            let count: usize = inheritance.unplaced.len();
            inheritance.unplaced.retain(|(name, _)| parameters.iter().all(|field| field.name != *name));
            inheritance.hooks.extend((inheritance.unplaced.len() < count).then_some((*topic, values)));
        }
        inheritance
    }
}
