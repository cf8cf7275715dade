//! Conditions and effects.

use itertools::Itertools;
use storm_world::Problem;

use super::duration::TOTAL_COST;
use super::{Task, unsupported};
use crate::sexp::{Form, Sexp};

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// An object may have any one of these types.
    pub(crate) types: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    Name(String),
    /// The variable's position in its scope, which lists the parameters and then the quantifiers' variables.
    Variable(usize),
    /// A literal as an argument, as `intends` takes.
    Nested(Vec<Term>),
}

/// An atom whose arguments may be variables.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub predicate: String,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug)]
pub(super) enum Formula {
    Atom(Pattern),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Forall(Vec<Variable>, Box<Formula>),
    Exists(Vec<Variable>, Box<Formula>),
}

/// One literal of an effect, with the `forall` and `when` around it.
#[derive(Clone, Debug)]
pub struct Change {
    pub pattern: Pattern,
    pub adds: bool,
    /// The pattern is a function that a cost reads, and not a literal.
    pub(super) is_cost: bool,
    pub(super) variables: Vec<Variable>,
    /// Each `when` condition, with the number of variables that are in scope for it.
    pub(super) conditions: Vec<(usize, Formula)>,
}

impl Default for Formula {
    fn default() -> Self {
        Self::And(Vec::new())
    }
}

impl Change {
    pub fn is_unconditional(&self) -> bool {
        self.variables.is_empty() && self.conditions.is_empty()
    }
}

/// Parses a typed list, such as `a b - t c - (either u v) d`.
pub(super) fn typed(items: &[Sexp]) -> Result<Vec<(&Sexp, Vec<String>)>, Problem> {
    let mut all = Vec::new();
    let mut settled: usize = 0;
    let mut items = items.iter();
    while let Some(item) = items.next() {
        let types = match item.name()?.strip_prefix('-') {
            None => {
                all.push((item, vec!["object".to_owned()]));
                continue;
            }
            Some("") => {
                let named = items.next().ok_or_else(|| item.error("a type must follow this `-`"))?;
                match named.call() {
                    Some((word, any)) if word == "either" => {
                        any.iter().map(Sexp::name).collect::<Result<_, _>>()?
                    }
                    _ => vec![named.name()?],
                }
            }
            Some(joined) => vec![joined.to_owned()],
        };
        all[settled..].iter_mut().for_each(|(_, item_types)| item_types.clone_from(&types));
        settled = all.len();
    }
    Ok(all)
}

pub(super) fn variables(items: &[Sexp]) -> Result<Vec<Variable>, Problem> {
    let variable = |(item, types): (&Sexp, Vec<String>)| match item.name()? {
        name if name.starts_with('?') => Ok(Variable { name, types }),
        name => Err(item.error(format!("a variable starts with `?`, and `{name}` does not"))),
    };
    typed(items)?.into_iter().map(variable).collect()
}

fn unsupported_feature(word: &str) -> Option<&'static str> {
    Some(match word {
        "<" | ">" | "<=" | ">=" | "increase" | "decrease" | "assign" | "scale-up" | "scale-down" => {
            "numeric fluents"
        }
        "preference" => "preferences",
        "probabilistic" | "oneof" | "unknown" => "uncertainty",
        _ => return None,
    })
}

impl Task {
    fn term(&mut self, item: &Sexp, scope: &[Variable]) -> Result<Term, Problem> {
        match &item.form {
            Form::List(items) => self.terms(items, scope).map(Term::Nested),
            Form::Word(word) if word.starts_with('?') => {
                let name = word.to_lowercase();
                let unknown = || Problem::unknown("variable", word, scope.iter().map(|known| &known.name));
                let position = scope.iter().rposition(|variable| variable.name == name);
                position.map(Term::Variable).ok_or_else(|| unknown().at(item.span.clone()))
            }
            Form::Word(_) => self.intern_name(item).map(Term::Name),
        }
    }

    fn terms(&mut self, items: &[Sexp], scope: &[Variable]) -> Result<Vec<Term>, Problem> {
        items.iter().map(|item| self.term(item, scope)).collect()
    }

    pub(super) fn pattern(&mut self, item: &Sexp, scope: &[Variable]) -> Result<Pattern, Problem> {
        let (predicate, arguments) =
            item.call().ok_or_else(|| item.error("expected a literal, such as `(at ?x ?y)`"))?;
        if let Some(feature) = unsupported_feature(&predicate) {
            return Err(unsupported(item, feature));
        }
        let is_number = |argument: &Sexp| {
            argument.word().is_none_or(|word| word.parse::<f64>().is_ok_and(f64::is_finite))
        };
        // A function with no arguments may be written without its parentheses.
        let is_function =
            |argument: &Sexp| argument.name().is_ok_and(|name| self.function_names.contains(&name));
        if predicate == "="
            && arguments.iter().any(|argument| argument.word().is_none() || is_function(argument))
            && arguments.iter().all(|argument| is_number(argument) || is_function(argument))
        {
            return Err(unsupported(item, "numeric fluents"));
        }
        if predicate == "=" && arguments.iter().any(|argument| argument.word().is_none()) {
            return Err(unsupported(item, "object fluents"));
        }
        if ["and", "or", "not", "imply", "forall", "exists", "when"].contains(&predicate.as_str())
            || (predicate == "=" && arguments.len() != 2)
        {
            return Err(item.error(format!("this `{predicate}` is malformed, or cannot stand here")));
        }
        self.intern_name(&item.list()?[0])?;
        Ok(Pattern { predicate, terms: self.terms(arguments, scope)? })
    }

    pub(super) fn formula(&mut self, item: &Sexp, scope: &[Variable]) -> Result<Formula, Problem> {
        if item.list()?.is_empty() {
            return Ok(Formula::default());
        }
        let (word, rest) = item.call().unwrap_or_default();
        let mut all = |items: &[Sexp]| items.iter().map(|operand| self.formula(operand, scope)).try_collect();
        Ok(match (word.as_str(), rest) {
            ("and", _) => Formula::And(all(rest)?),
            ("or", _) => Formula::Or(all(rest)?),
            ("not", [inner]) => Formula::Not(Box::new(self.formula(inner, scope)?)),
            ("imply", [one, other]) => Formula::Or(vec![
                Formula::Not(Box::new(self.formula(one, scope)?)),
                self.formula(other, scope)?,
            ]),
            ("forall" | "exists", [declared, body]) => {
                let quantified = variables(declared.list()?)?;
                let body = Box::new(self.formula(body, &[scope, &quantified].concat())?);
                let quantifier = if word == "forall" { Formula::Forall } else { Formula::Exists };
                quantifier(quantified, body)
            }
            _ => Formula::Atom(self.pattern(item, scope)?),
        })
    }

    pub(super) fn effect(&mut self, item: &Sexp, scope: &[Variable]) -> Result<Vec<Change>, Problem> {
        let literal = |pattern: Pattern, adds: bool| Change {
            pattern,
            adds,
            is_cost: false,
            variables: Vec::new(),
            conditions: Vec::new(),
        };
        if item.list()?.is_empty() {
            return Ok(Vec::new());
        }
        let (word, rest) = item.call().unwrap_or_default();
        Ok(match (word.as_str(), rest) {
            ("and", _) => rest.iter().map(|part| self.effect(part, scope)).flatten_ok().try_collect()?,
            ("not", [inner]) => vec![literal(self.pattern(inner, scope)?, false)],
            // A plan's cost does not change what happens, so it only matters that the cost has a value.
            ("increase", [total, cost])
                if total.to_text().eq_ignore_ascii_case(&format!("({TOTAL_COST})")) =>
            {
                let cost = self.quantity(cost, scope)?;
                let read = cost.functions().into_iter().filter(|function| function.predicate != TOTAL_COST);
                read.map(|function| Change { is_cost: true, ..literal(function.clone(), true) }).collect()
            }
            ("when", [condition, inner]) => {
                let condition = self.formula(condition, scope)?;
                let mut changes = self.effect(inner, scope)?;
                for change in &mut changes {
                    change.conditions.push((scope.len(), condition.clone()));
                }
                changes
            }
            ("forall", [declared, inner]) => {
                let quantified = variables(declared.list()?)?;
                let mut changes = self.effect(inner, &[scope, &quantified].concat())?;
                for change in &mut changes {
                    change.variables = [&quantified[..], &change.variables].concat();
                }
                changes
            }
            _ => vec![literal(self.pattern(item, scope)?, true)],
        })
    }
}

impl Formula {
    /// Collects each predicate in the formula, with whether it is negated.
    pub(super) fn predicates<'a>(&'a self, is_negated: bool, found: &mut Vec<(&'a str, bool)>) {
        match self {
            Self::Atom(pattern) => found.push((&pattern.predicate, is_negated)),
            Self::Not(inner) => inner.predicates(!is_negated, found),
            Self::And(all) | Self::Or(all) => all.iter().for_each(|part| part.predicates(is_negated, found)),
            Self::Forall(_, inner) | Self::Exists(_, inner) => inner.predicates(is_negated, found),
        }
    }
}
