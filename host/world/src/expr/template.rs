//! Message templates, and how they are filled in to give phrases.
use std::sync::Arc;

use super::{Evaluator, Expression, Scope};
use crate::phrase::{Argument, Datum, Phrase, PhraseNamespace};
use crate::{Problem, Value, World, declarations};

/// A message with `{expression}` placeholders, identified by a stable code.
#[derive(Clone, Debug, Default)]
pub struct Template {
    pub code: Arc<str>,
    /// The text as the author wrote it.
    pub text: Arc<str>,
    /// The text with each expression replaced by its argument's name, which is the form that translations
    /// use.
    pub pattern: Arc<str>,
    pub namespace: PhraseNamespace,
    arguments: Arc<[(Arc<str>, Expression)]>,
}

/// Why something is refused. The planner meets thousands of refusals and shows a few, so it fills in only those.
#[derive(Clone, Debug)]
pub enum Reason {
    Filled(Phrase),
    Unfilled { template: Template, slots: Vec<Value>, hidden_slots: Vec<usize> },
}

impl Reason {
    /// `world` must be the world in which the refusal was met.
    pub fn phrase(&self, world: &World) -> Phrase {
        match self {
            Self::Filled(phrase) => phrase.clone(),
            Self::Unfilled { template, slots, hidden_slots } => {
                let mut evaluator = Evaluator::new(Some(world), slots.clone());
                evaluator.hidden_slots.clone_from(hidden_slots);
                template.fill(&mut evaluator, 0)
            }
        }
    }
}

impl World {
    /// Fills in a template, with these values for the slots of its scope.
    pub fn fill(&self, template: &Template, slots: Vec<Value>) -> Phrase {
        template.fill(&mut Evaluator::new(Some(self), slots), 0)
    }
}

impl Template {
    pub fn compile(wording: &declarations::Wording, scope: &Scope<'_>) -> Result<Self, Problem> {
        let text: &str = &wording.text;
        let mut pattern = String::new();
        let mut arguments: Vec<(Arc<str>, Expression)> = Vec::new();
        let mut done: usize = 0;
        while let Some(open) = text[done..].find('{').map(|open| done + open) {
            let unclosed = || Problem::new("this `{` has no `}`").at(open..open + 1);
            let close = open + text[open..].find('}').ok_or_else(unclosed)?;
            let expression = Expression::compile(&text[open + 1..close], scope, None)
                .map_err(|problem| problem.shifted(open + 1))?;
            let name = match arguments.iter().find(|(_, earlier)| earlier.text() == expression.text()) {
                Some((name, _)) => name.clone(),
                None => {
                    let name = argument_name(expression.text(), &arguments);
                    arguments.push((name.clone(), expression));
                    name
                }
            };
            pattern += &format!("{}{{{name}}}", &text[done..open]);
            done = close + 1;
        }
        pattern += &text[done..];
        Ok(Self {
            code: Arc::from(wording.code.as_str()),
            text: Arc::from(text),
            pattern: Arc::from(pattern),
            namespace: scope.namespace(),
            arguments: arguments.into(),
        })
    }

    pub(crate) fn fill_later(&self, evaluator: &Evaluator<'_>) -> Reason {
        let (slots, hidden_slots) = (evaluator.slots.clone(), evaluator.hidden_slots.clone());
        Reason::Unfilled { template: self.clone(), slots, hidden_slots }
    }

    pub(crate) fn last_slot(&self) -> usize {
        self.arguments.iter().map(|(_, expression)| expression.last_slot()).max().unwrap_or(0)
    }

    /// `depth` counts the relations being described inside one another.
    pub(crate) fn fill(&self, evaluator: &mut Evaluator<'_>, depth: u32) -> Phrase {
        let mut argument = |(name, expression): &(Arc<str>, Expression)| {
            let datum = match (evaluator.value(expression), evaluator.world()) {
                (Ok(value), Ok(world)) => world.datum_at(&value, &expression.value_type().unit, depth),
                _ => Datum::Nothing,
            };
            Argument { name: name.clone(), datum, hidden: evaluator.read_hidden }
        };
        Phrase {
            code: self.code.clone(),
            pattern: self.pattern.clone(),
            namespace: self.namespace.clone(),
            arguments: self.arguments.iter().map(&mut argument).collect(),
        }
    }
}

/// `tool.size` is named `tool_size`. Any expression other than a plain path gets a numbered name.
fn argument_name(text: &str, earlier: &[(Arc<str>, Expression)]) -> Arc<str> {
    let name = text.replace('.', "_");
    let is_usable = name.chars().all(|next| next.is_alphanumeric() || next == '_')
        && !earlier.iter().any(|(other, _)| **other == name);
    Arc::from(if is_usable { name } else { format!("value{}", earlier.len() + 1) })
}
