//! Reads a problem.

use storm_world::Problem;

use super::duration::number;
use super::formula::Term;
use super::{Task, definition, unsupported};
use crate::sexp::Sexp;

impl Task {
    pub fn read_problem(mut self, text: &str) -> Result<Self, Problem> {
        let (name, sections) = definition(text, "problem")?;
        for section in &sections {
            let (word, items) =
                section.call().ok_or_else(|| section.error("expected a section, such as `(:init …)`"))?;
            match (word.as_str(), items) {
                (":domain" | ":requirements" | ":metric" | ":length", _) => {}
                (":objects", _) => self.add_objects(items)?,
                (":init", _) => items.iter().try_for_each(|item| self.add_fact(item))?,
                (":goal", [goal]) => self.goal = self.formula(goal, &[])?,
                (":goal", _) => {
                    return Err(section.error("a goal is one condition").or_help("join several with `and`"));
                }
                (":constraints", _) => return Err(unsupported(section, "trajectory constraints")),
                _ => return Err(unsupported(section, "this section of a problem")),
            }
        }
        Ok(Self { name, ..self })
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
            ("at", [time, fact]) if number(time).is_some() && fact.word().is_none() => {
                return Err(unsupported(item, "timed initial literals"));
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
