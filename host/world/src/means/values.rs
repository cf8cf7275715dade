//! Proposes values for a request's parameters, from the values that the goal and the need mention.

use super::{Aspect, MeansQuery};
use crate::catalog::{Field, Parameter, Verb};
use crate::engine::RelaxedBinding;
use crate::{Scalar, Setting, Unit, Value, World, format_number};

const COMBINATIONS_AT_MOST: usize = 48;

impl World {
    /// The combinations of settings to try, with the defaults first. `named` are the values that conditions
    /// compare with.
    pub(super) fn setting_combinations(
        &self,
        verb: &Verb,
        named: &[Value],
        query: &MeansQuery<'_>,
    ) -> Vec<Vec<Setting>> {
        let has_recipe = self.catalog().relation(verb.kind).recipe.is_some();
        let is_open = |parameter: &&Parameter| {
            has_recipe || parameter.default.is_none() || matches!(parameter.driven, Some(Aspect::Field(..)))
        };
        let mut combinations = vec![Vec::new()];
        for parameter in verb.parameters.iter().filter(is_open) {
            let field = &self.catalog().kind(verb.kind).fields[parameter.column];
            let given = candidates(field, named, query.units).into_iter().map(Some);
            let options: Vec<Option<Setting>> = parameter.default.iter().map(|_| None).chain(given).collect();
            let extended = combinations.iter().flat_map(|earlier| {
                options.iter().map(|option| earlier.iter().chain(option).cloned().collect())
            });
            combinations = extended.take(COMBINATIONS_AT_MOST).collect();
        }
        combinations
    }

    /// Adds an explicit setting for each default that decides a field, so that a hint shows the value and a
    /// plan also works in an assessment.
    pub(super) fn with_defaults(
        &self,
        verb: &Verb,
        binding: &RelaxedBinding,
        mut settings: Vec<Setting>,
        query: &MeansQuery<'_>,
    ) -> Vec<Setting> {
        let adjustments =
            self.adjustments(verb, binding, &self.writes(verb, &binding.roles, &binding.fields));
        for parameter in &verb.parameters {
            let field = &self.catalog().kind(verb.kind).fields[parameter.column];
            if adjustments.iter().any(|adjustment| adjustment.parameter == field.name)
                && settings.iter().all(|setting| setting.name != field.name)
            {
                let (value, unit) = match &binding.fields[parameter.column] {
                    Value::Number(si) => {
                        let (si, unit) = as_written(*si, &field.value_type.unit, query.units);
                        (Value::Number(si), unit)
                    }
                    other => (other.clone(), &field.value_type.unit),
                };
                settings.push(setting_of(field, value, unit));
            }
        }
        settings
    }
}

fn setting_of(field: &Field, value: Value, unit: &Unit) -> Setting {
    let value_type = crate::ValueType { unit: unit.clone(), ..field.value_type.clone() };
    Setting { name: field.name.clone(), value, value_type }
}

fn candidates(field: &Field, named: &[Value], units: &[Unit]) -> Vec<Setting> {
    let setting = |value: Value, unit: &Unit| setting_of(field, value, unit);
    let field_unit = &field.value_type.unit;
    let all = match field.value_type.scalar {
        _ if field.value_type.is_list => Vec::new(),
        Scalar::Flag => [true, false].map(|flag| setting(Value::Flag(flag), field_unit)).into(),
        Scalar::Text if !field.choices.is_empty() => {
            field.choices.iter().map(|choice| setting(Value::text(choice), field_unit)).collect()
        }
        Scalar::Number | Scalar::Integer => {
            let written = |si: f64| {
                let (si, unit) = as_written(si, field_unit, units);
                setting(Value::Number(si), unit)
            };
            numbers(named).into_iter().map(written).collect()
        }
        _ => named.iter().map(|value| setting(value.clone(), field_unit)).collect(),
    };
    let mut distinct: Vec<Setting> = Vec::new();
    for setting in all.into_iter().filter(|setting| field.validate(&setting.value).is_ok()) {
        if distinct.iter().all(|other| other.value != setting.value) {
            distinct.push(setting);
        }
    }
    distinct
}

/// The numbers to try. The middle of a range comes before its ends, and values just past a bound are for `<`
/// and `>`.
fn numbers(named: &[Value]) -> Vec<f64> {
    let mut bounds: Vec<f64> = Vec::new();
    for number in named.iter().filter(|value| matches!(value, Value::Number(_))).map(Value::as_number) {
        bounds.extend((!bounds.contains(&number)).then_some(number));
    }
    bounds.truncate(6);
    let pairs =
        || bounds.iter().enumerate().flat_map(|(at, one)| bounds[..at].iter().map(|other| (*one, *other)));
    let is_range = |(one, other): &(f64, f64)| (one - other).abs() < 0.5 * one.abs().max(other.abs());
    let middles = pairs().filter(is_range).map(|(one, other)| one.midpoint(other));
    let beyond = bounds.iter().flat_map(|bound| [bound * 1.1, bound * 0.9, bound + 1.0]);
    let others = pairs().flat_map(|(one, other)| [one.midpoint(other), (one - other).abs()]);
    middles.chain(bounds.iter().copied()).chain(beyond).chain(others).collect()
}

/// Rounds a value to what a script would read back, written in whichever unit gives the shortest number.
fn as_written<'a>(si: f64, field_unit: &'a Unit, units: &'a [Unit]) -> (f64, &'a Unit) {
    let alike = units.iter().chain([field_unit]).filter(|unit| unit.dimension == field_unit.dimension);
    let unit = alike.min_by_key(|unit| format_number(unit.value_in_unit(si)).len()).unwrap_or(field_unit);
    (format_number(unit.value_in_unit(si)).parse().map_or(si, |number: f64| unit.to_si(number)), unit)
}
