//! Conditions on one state.

use itertools::Itertools;
use storm_world::Problem;

use super::effect::Assignment;
use super::quantity::{Comparison, Relation};
use super::requirement::is_modal;
use super::{Atom, Task, unsupported};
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
    Compare(Comparison),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Forall(Vec<Variable>, Box<Formula>),
    Exists(Vec<Variable>, Box<Formula>),
}

impl Default for Formula {
    fn default() -> Self {
        Self::And(Vec::new())
    }
}

impl Term {
    pub(super) fn ground(&self, bound: &[&str]) -> String {
        match self {
            Self::Name(name) => name.clone(),
            Self::Variable(position) => bound.get(*position).copied().unwrap_or("?").to_owned(),
            Self::Nested(terms) => format!("({})", terms.iter().map(|term| term.ground(bound)).join(" ")),
        }
    }

    /// How many of the first `limit` variables must be bound before it can be grounded.
    fn reach(&self, limit: usize) -> usize {
        match self {
            Self::Variable(position) if *position < limit => position + 1,
            Self::Nested(terms) => terms.iter().map(|term| term.reach(limit)).max().unwrap_or(0),
            _ => 0,
        }
    }
}

impl Pattern {
    pub(super) fn ground(&self, bound: &[&str]) -> Atom {
        [self.predicate.clone()].into_iter().chain(self.terms.iter().map(|term| term.ground(bound))).collect()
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
        if ["probabilistic", "oneof", "unknown"].contains(&predicate.as_str()) {
            return Err(unsupported(item, "uncertainty"));
        }
        let is_connective =
            ["and", "or", "not", "imply", "forall", "exists", "when"].contains(&predicate.as_str());
        let is_equality = predicate == "=" && arguments.len() == 2;
        let is_comparison = Relation::of(&predicate).is_some();
        // These words are free for predicates, whose arguments are names.
        let is_keyword =
            predicate == "preference" || is_modal(&predicate) || Assignment::of(&predicate).is_some();
        let has_list = arguments.iter().any(|argument| argument.word().is_none());
        if is_connective || (is_comparison && !is_equality) || ((is_keyword || is_equality) && has_list) {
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
        if let (Some(relation), [left, right]) = (Relation::of(&word), rest)
            && (relation != Relation::Equal || self.is_numeric(left, scope) || self.is_numeric(right, scope))
        {
            return self.comparison(relation, [left, right], scope).map(Formula::Compare);
        }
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

    pub(super) fn format_formula(&self, formula: &Formula, bound: &[&str]) -> String {
        let all = |word: &str, all: &[Formula]| {
            all.iter().fold(format!("({word}"), |text, part| text + " " + &self.format_formula(part, bound))
                + ")"
        };
        match formula {
            Formula::Atom(pattern) => self.format_atom(&pattern.ground(bound)),
            Formula::Compare(Comparison { relation, sides }) => {
                let [left, right] = sides.each_ref().map(|side| self.format_quantity(side, bound));
                format!("({} {left} {right})", relation.symbol())
            }
            Formula::Not(inner) => all("not", std::slice::from_ref(inner)),
            Formula::And(parts) => all("and", parts),
            Formula::Or(parts) => all("or", parts),
            Formula::Forall(variables, inner) | Formula::Exists(variables, inner) => {
                let word = if matches!(formula, Formula::Forall(..)) { "forall" } else { "exists" };
                let names: Vec<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
                let body = self.format_formula(inner, &[bound, &names].concat());
                format!("({word} ({}) {body})", names.join(" "))
            }
        }
    }
}

impl Formula {
    /// Collects each predicate and function in the formula, with whether it is negated.
    pub(super) fn patterns<'a>(&'a self, is_negated: bool, found: &mut Vec<(&'a Pattern, bool)>) {
        match self {
            Self::Atom(pattern) => found.push((pattern, is_negated)),
            Self::Compare(comparison) => {
                found.extend(comparison.functions().map(|function| (function, false)))
            }
            Self::Not(inner) => inner.patterns(!is_negated, found),
            Self::And(all) | Self::Or(all) => all.iter().for_each(|part| part.patterns(is_negated, found)),
            Self::Forall(_, inner) | Self::Exists(_, inner) => inner.patterns(is_negated, found),
        }
    }

    /// How many of the first `limit` variables must be bound before it can be tested.
    pub(super) fn reach(&self, limit: usize) -> usize {
        let mut patterns = Vec::new();
        self.patterns(false, &mut patterns);
        let terms = patterns.iter().flat_map(|(pattern, _)| &pattern.terms);
        terms.map(|term| term.reach(limit)).max().unwrap_or(0)
    }

    /// Collects the parts that must each have the truth given with them, for the formula to have this one.
    pub(super) fn conjuncts<'a>(&'a self, truth: bool, found: &mut Vec<(&'a Self, bool)>) {
        match (self, truth) {
            (Self::Not(inner), _) => inner.conjuncts(!truth, found),
            (Self::And(all), true) | (Self::Or(all), false) => {
                all.iter().for_each(|part| part.conjuncts(truth, found));
            }
            _ => found.push((self, truth)),
        }
    }
}
