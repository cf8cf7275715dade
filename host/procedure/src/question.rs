//! The questions of `ask` steps, and how typed answers are parsed and marked.
use storm_world::{Datum, Phrase, Scalar, Syntax, Value, World, constant};

use crate::{Formula, TextFormula};

pub struct Question {
    /// Each choice's name in scripts, and its text.
    pub choices: Vec<(String, TextFormula)>,
    pub answer: Formula,
    /// The tolerance for a numeric answer.
    pub within: f64,
    /// After this many wrong answers, the attempt fails.
    pub tries: Option<u32>,
}

impl Question {
    /// Parses a typed answer, or says why it is not valid.
    pub fn parse_answer(&self, text: &str, world: &World) -> Result<Value, Phrase> {
        let text = text.trim();
        let wanted = self.answer.expression.value_type();
        if !self.choices.is_empty() {
            let found = self.choices.iter().find(|(name, _)| name.to_lowercase() == text.to_lowercase());
            return found.map(|(name, _)| Value::text(name)).ok_or_else(|| {
                let names = self.choices.iter().map(|(name, _)| Datum::text(format!("`{name}`")));
                let choices = Datum::List(names.collect());
                Phrase::engine("no_choice", [("answer", Datum::text(text)), ("choices", choices)])
            });
        }
        let value = match (wanted.scalar, text.to_lowercase().as_str()) {
            (Scalar::Text, _) => Ok(Value::text(text)),
            (Scalar::Flag, word @ ("yes" | "no")) => Ok(Value::Flag(word == "yes")),
            (Scalar::Flag, word) if !matches!(word, "true" | "false") => Err("answer yes or no".to_owned()),
            (Scalar::Object, _) => {
                world.content().find(text).map(Value::object).ok_or_else(|| format!("there is no `{text}`"))
            }
            _ => {
                let read = Syntax::parse(text).and_then(|syntax| constant(&syntax, Some(wanted)));
                read.map(|(value, _)| value).map_err(|problem| problem.message)
            }
        };
        value.map_err(|problem| Phrase::engine("bad_parameter", [("problem", Datum::Text(problem))]))
    }

    pub(crate) fn is_right(&self, given: &Value, right: &Value, world: &World) -> bool {
        match (given, right) {
            (Value::Number(given), Value::Number(right)) => {
                (given - right).abs() <= self.within.max(1e-4 * right.abs()) * (1.0 + 1e-9)
            }
            (Value::Text(given), _) => {
                given.to_lowercase() == self.format_answer(right, world).to_lowercase()
            }
            _ => given == right,
        }
    }

    /// Formats an answer as a trainee would type it.
    pub fn format_answer(&self, answer: &Value, world: &World) -> String {
        match answer {
            Value::Number(si) => self.answer.expression.value_type().unit.display(*si),
            Value::Flag(flag) => if *flag { "yes" } else { "no" }.to_owned(),
            other => world.format_value(other),
        }
    }
}
