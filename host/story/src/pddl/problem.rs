//! Reads a problem.

use storm_world::Problem;

use super::effect::{Assignment, Effects, Enclosure, Update};
use super::formula::Term;
use super::quantity::{Quantity, number};
use super::requirement::{Context, Operator};
use super::{SnapAction, Task, definition, unsupported};
use crate::sexp::Sexp;

/// The fluent of action costs, which planners let a problem leave unset.
const TOTAL_COST: &str = "total-cost";

impl Task {
    pub fn read_problem(mut self, text: &str) -> Result<Self, Problem> {
        let (name, sections) = definition(text, "problem")?;
        for section in &sections {
            let (word, items) =
                section.call().ok_or_else(|| section.error("expected a section, such as `(:init …)`"))?;
            match (word.as_str(), items) {
                (":domain" | ":requirements" | ":length", _) => {}
                (":objects", _) => self.add_objects(items)?,
                (":init", _) => items.iter().try_for_each(|item| self.add_fact(item))?,
                (":goal", [goal]) => {
                    let mut conditions = self.conditions(goal, &[], Context::Under(Operator::AtEnd))?;
                    self.goal = conditions.take(Operator::AtEnd);
                    self.constraints.extend(conditions);
                }
                (":goal", _) => {
                    return Err(section.error("a goal is one condition").or_help("join several with `and`"));
                }
                (":constraints", _) => self.add_constraints(items)?,
                (":metric", _) => self.set_metric(section, items)?,
                _ => return Err(unsupported(section, "this section of a problem")),
            }
        }
        if self.mentions(TOTAL_COST) {
            self.functions.entry(vec![TOTAL_COST.to_owned()]).or_insert(0.0);
        }
        Ok(Self { name, ..self })
    }

    fn set_metric(&mut self, section: &Sexp, items: &[Sexp]) -> Result<(), Problem> {
        let malformed =
            || section.error("a metric is `(:metric minimize QUANTITY)`, or the same with `maximize`");
        let [direction, quantity] = items else { return Err(malformed()) };
        let is_maximized = match direction.name()?.as_str() {
            "minimize" => false,
            "maximize" => true,
            _ => return Err(malformed()),
        };
        self.metric = Some((is_maximized, self.quantity(quantity, &[])?));
        Ok(())
    }

    fn add_timed_literal(&mut self, time: f64, item: &Sexp) -> Result<(), Problem> {
        let mut effects = Effects::default();
        match item.call() {
            _ if time < 0.0 => return Err(item.error("a timed literal cannot happen before time 0")),
            Some((word, parts)) if word == "and" => {
                return parts.iter().try_for_each(|part| self.add_timed_literal(time, part));
            }
            Some((word, [fluent, value])) if word == "=" => effects.updates.push(Update {
                fluent: self.function(fluent, &[])?,
                assignment: Assignment::Assign,
                amount: Quantity::Number(number(value).ok_or_else(|| unsupported(item, "object fluents"))?),
                enclosure: Enclosure::default(),
            }),
            _ => {
                self.add_effects(item, &[], &Enclosure::default(), &mut effects)?;
                if !effects.updates.is_empty() {
                    return Err(item.error("a timed literal sets a number as `(= (NAME …) NUMBER)`"));
                }
            }
        }
        self.timed_literals.push((time, SnapAction { effects, ..SnapAction::default() }));
        Ok(())
    }

    fn add_fact(&mut self, item: &Sexp) -> Result<(), Problem> {
        let (word, rest) = item.call().unwrap_or_default();
        match (word.as_str(), rest) {
            ("and", _) => rest.iter().try_for_each(|fact| self.add_fact(fact))?,
            // Whatever is not listed is false already.
            ("not", [_]) => {}
            ("=", [function, value]) => {
                let value = number(value).ok_or_else(|| unsupported(item, "object fluents"))?;
                let key = function.list().unwrap_or(std::slice::from_ref(function)).iter().map(Sexp::name);
                self.functions.insert(key.collect::<Result<_, _>>()?, value);
            }
            ("at", [time, fact]) if let (Some(time), None) = (number(time), fact.word()) => {
                self.add_timed_literal(time, fact)?;
            }
            _ => {
                let pattern = self.pattern(item, &[])?;
                for term in &pattern.terms {
                    if let Term::Name(name) = term {
                        self.add_object(name.clone(), Vec::new());
                    }
                }
                self.start.insert(pattern.ground(&[]));
            }
        }
        Ok(())
    }
}
