//! Expressions as sentences that a form can show. Whatever fits no sentence is kept as text.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use storm_training::showing::quote_path;
use storm_world::{Content, Form, Syntax};

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
/// The variables for a subject that is a list, and for one that is any object of a type.
const OUTER: &str = "each";
const INNER: &str = "one";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentence {
    #[serde(flatten)]
    pub claim: Claim,
    /// The expression that it was read from, so that it is written back unchanged. An edited sentence has none.
    #[serde(default)]
    pub source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Claim {
    Relation { name: String, is_negated: bool, subjects: Vec<Subject> },
    Field { subject: Subject, field: String, test: Test },
    Text { text: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Subject {
    Anything,
    One {
        name: String,
    },
    EachOf {
        names: Vec<String>,
    },
    AnyOf {
        names: Vec<String>,
    },
    Every {
        kind: String,
    },
    /// Any object of a type that has these flags set or clear, as in "any sound O-ring".
    Any {
        kind: String,
        flags: Vec<(String, bool)>,
    },
}

/// Each value is an expression, such as `40 Nm`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Test {
    Flag {
        is_set: bool,
    },
    /// An effect has the operator `=`.
    Compare {
        operator: String,
        value: String,
    },
    Near {
        value: String,
        within: String,
    },
}

/// The condition that all the sentences hold.
pub fn write_expression(sentences: &[Sentence]) -> String {
    let operand = |sentence: &Sentence| {
        let text = sentence.to_string();
        let is_loose = |syntax: Syntax| matches!(syntax.form, Form::Binary("||", ..) | Form::Choice(..));
        if sentences.len() > 1 && Syntax::parse(&text).is_ok_and(is_loose) {
            format!("({text})")
        } else {
            text
        }
    };
    sentences.iter().map(operand).join(" && ")
}

impl fmt::Display for Sentence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.source.clone().unwrap_or_else(|| self.claim.expression()))
    }
}

impl Subject {
    /// `position` tells apart the variables of several subjects of one sentence.
    fn term(&self, position: usize) -> String {
        let suffix = if position == 0 { String::new() } else { format!("_{}", position + 1) };
        match self {
            Self::Anything => "_".to_owned(),
            Self::One { name } => quote_path(name),
            Self::Any { .. } => format!("{INNER}{suffix}"),
            _ => format!("{OUTER}{suffix}"),
        }
    }

    fn quantified(&self, variable: &str, condition: String) -> String {
        let list = |names: &[String]| names.iter().map(|name| quote_path(name)).join(", ");
        match self {
            Self::Anything | Self::One { .. } => condition,
            Self::EachOf { names } => format!("all({variable} in [{}]: {condition})", list(names)),
            Self::AnyOf { names } => format!("any({variable} in [{}]: {condition})", list(names)),
            Self::Every { kind } => format!("all({variable} in {}: {condition})", quote_path(kind)),
            Self::Any { kind, flags } => {
                let flags =
                    flags.iter().map(|(flag, is_set)| format!(" && {}{variable}.{flag}", not(!is_set)));
                format!("any({variable} in {}: {condition}{})", quote_path(kind), flags.format(""))
            }
        }
    }
}

fn not(is_negated: bool) -> &'static str {
    if is_negated { "!" } else { "" }
}

impl Claim {
    fn subjects(&mut self) -> &mut [Subject] {
        match self {
            Self::Relation { subjects, .. } => subjects,
            Self::Field { subject, .. } => std::slice::from_mut(subject),
            Self::Text { .. } => &mut [],
        }
    }

    /// A negation covers "any bolt", so that it means "no bolt". It is said of each object of a list in turn.
    fn expression(&self) -> String {
        let subjects = self.clone().subjects().to_vec();
        let (inner, outer): (Vec<_>, Vec<_>) = (subjects.iter().enumerate())
            .filter(|(_, subject)| !matches!(subject, Subject::Anything | Subject::One { .. }))
            .partition(|(_, subject)| matches!(subject, Subject::Any { .. }));
        let term = |position: usize| {
            let rank = [&inner, &outer]
                .into_iter()
                .find_map(|group| group.iter().position(|(at, _)| *at == position));
            subjects[position].term(rank.unwrap_or(0))
        };
        let (is_negated, core) = match self {
            Self::Text { text } => return text.clone(),
            Self::Relation { name, is_negated, .. } => {
                let count = subjects
                    .iter()
                    .rposition(|subject| *subject != Subject::Anything)
                    .map_or(1, |last| last + 1);
                (*is_negated, format!("{name}({})", (0..count.min(subjects.len())).map(term).join(", ")))
            }
            Self::Field { field, test, .. } => {
                let path = format!("{}.{}", term(0), quote_path(field));
                (
                    false,
                    match test {
                        Test::Flag { is_set } => format!("{}{path}", not(!is_set)),
                        Test::Compare { operator, value } => format!("{path} {operator} {value}"),
                        Test::Near { value, within } => format!("abs({path} - {value}) <= {within}"),
                    },
                )
            }
        };
        let wrap = |condition, (position, subject): &(usize, &Subject)| {
            subject.quantified(&term(*position), condition)
        };
        let core = not(is_negated).to_owned() + &inner.iter().rev().fold(core, wrap);
        outer.iter().rev().fold(core, wrap)
    }
}

/// One sentence for each condition that an expression joins with `&&`.
pub fn read_sentences(text: &str, content: &Content) -> Vec<Sentence> {
    let as_text = |text: &str| Sentence { claim: Claim::Text { text: text.to_owned() }, source: None };
    let Ok(syntax) = Syntax::parse(text) else { return vec![as_text(text)] };
    let reader = Reader { text, content };
    let read = |syntax: &Syntax| {
        let source = reader.source(syntax);
        match reader.claims(syntax).as_deref() {
            Some([only]) => vec![Sentence { claim: only.clone(), source: Some(source.to_owned()) }],
            Some(several) => {
                several.iter().map(|claim| Sentence { claim: claim.clone(), source: None }).collect()
            }
            None => vec![as_text(source)],
        }
    };
    let sentences = conjuncts(&syntax).into_iter().flat_map(read).collect_vec();
    // A span may lack a parenthesis, and the pieces must never say less than the whole.
    if sentences.iter().all(|sentence| Syntax::parse(&sentence.to_string()).is_ok()) {
        sentences
    } else {
        vec![as_text(text)]
    }
}

fn conjuncts(syntax: &Syntax) -> Vec<&Syntax> {
    match &syntax.form {
        Form::Binary("&&", left, right) => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![syntax],
    }
}

fn path_of(syntax: &Syntax) -> Option<Vec<&str>> {
    match &syntax.form {
        Form::Name(name) => Some(vec![name]),
        Form::Member(base, name) => Some([path_of(base)?, vec![name]].concat()),
        _ => None,
    }
}

/// The name and the arguments of a call.
fn call(syntax: &Syntax) -> Option<(&str, &[Syntax])> {
    let Form::Call(callee, arguments) = &syntax.form else { return None };
    let Form::Name(name) = &callee.form else { return None };
    Some((name, arguments))
}

/// The quantifier, the variable, the domain and the condition of `any(…)` or `all(…)`.
fn quantifier(syntax: &Syntax) -> Option<(&str, &str, &Syntax, &Syntax)> {
    let (name @ ("any" | "all"), [Syntax { form: Form::Each(variable, domain, condition), .. }]) =
        call(syntax)?
    else {
        return None;
    };
    Some((name, variable, domain, condition))
}

/// Puts a subject in the one place where a claim has a variable.
fn bind(mut claim: Claim, variable: &str, subject: Subject) -> Option<Claim> {
    let is_within = |name: &str| name.split('.').next() == Some(variable);
    let is_use = |subject: &&mut Subject| matches!(subject, Subject::One { name } if is_within(name));
    let used = claim.subjects().iter_mut().filter(is_use).exactly_one().ok()?;
    (*used == Subject::One { name: variable.to_owned() }).then(|| *used = subject)?;
    Some(claim)
}

struct Reader<'a> {
    text: &'a str,
    content: &'a Content,
}

impl Reader<'_> {
    fn source(&self, syntax: &Syntax) -> &str {
        self.text.get(syntax.span.clone()).unwrap_or_default()
    }

    fn claims(&self, syntax: &Syntax) -> Option<Vec<Claim>> {
        let is_outer = |(name, _, domain, _): &(&str, &str, &Syntax, &Syntax)| {
            *name == "all" || matches!(domain.form, Form::List(_))
        };
        let Some((name, variable, domain, condition)) = quantifier(syntax).filter(is_outer) else {
            return Some(vec![self.claim(syntax, &[])?]);
        };
        let subject = match &domain.form {
            Form::List(items) => {
                let names = items.iter().map(|item| Some(path_of(item)?.join("."))).collect::<Option<_>>()?;
                if name == "all" { Subject::EachOf { names } } else { Subject::AnyOf { names } }
            }
            Form::Name(kind) => Subject::Every { kind: kind.clone() },
            _ => return None,
        };
        // What holds for all can be said one condition at a time.
        let conditions = if name == "all" { conjuncts(condition) } else { vec![condition] };
        let claim = |condition: &Syntax| bind(self.claim(condition, &[variable])?, variable, subject.clone());
        conditions.into_iter().map(claim).collect()
    }

    fn claim(&self, syntax: &Syntax, variables: &[&str]) -> Option<Claim> {
        let (is_negated, positive) = match &syntax.form {
            Form::Unary("!", inner) => (true, &**inner),
            _ => (false, syntax),
        };
        let claim = match quantifier(positive) {
            Some(("any", variable, Syntax { form: Form::Name(kind), .. }, condition)) => {
                self.about_any(kind, variable, condition, variables)?
            }
            _ => self.plain_claim(positive, variables)?,
        };
        match claim {
            claim if !is_negated => Some(claim),
            Claim::Relation { name, subjects, .. } => Some(Claim::Relation { name, is_negated, subjects }),
            Claim::Field { subject: subject @ Subject::One { .. }, field, test: Test::Flag { is_set } } => {
                Some(Claim::Field { subject, field, test: Test::Flag { is_set: !is_set } })
            }
            _ => None,
        }
    }

    /// One claim about a variable, and any number of its flags.
    fn about_any(&self, kind: &str, variable: &str, condition: &Syntax, outer: &[&str]) -> Option<Claim> {
        let variables = [outer, &[variable]].concat();
        let claims = conjuncts(condition)
            .into_iter()
            .map(|part| self.claim(part, &variables))
            .collect::<Option<Vec<_>>>()?;
        let flag = |claim: &Claim| match claim {
            Claim::Field { subject: Subject::One { name }, field, test: Test::Flag { is_set } }
                if name == variable =>
            {
                Some((field.clone(), *is_set))
            }
            _ => None,
        };
        let main = claims.iter().position(|claim| flag(claim).is_none()).unwrap_or(0);
        let others = claims.iter().enumerate().filter(|(position, _)| *position != main);
        let flags = others.map(|(_, claim)| flag(claim)).collect::<Option<_>>()?;
        let mut claim = claims[main].clone();
        let is_nested = claim.subjects().iter().any(|subject| matches!(subject, Subject::Any { .. }));
        if is_nested || matches!(claim, Claim::Relation { is_negated: true, .. }) {
            return None;
        }
        bind(claim, variable, Subject::Any { kind: kind.to_owned(), flags })
    }

    fn plain_claim(&self, syntax: &Syntax, variables: &[&str]) -> Option<Claim> {
        let literal = |syntax: &Syntax| {
            let is_literal = match &syntax.form {
                Form::Unary("-", inner) => matches!(inner.form, Form::Number(..)),
                Form::Number(..) | Form::Text(_) => true,
                _ => path_of(syntax).is_some_and(|path| self.content.find(&path.join(".")).is_some()),
            };
            is_literal.then(|| self.source(syntax).to_owned())
        };
        let (path, test) = match &syntax.form {
            Form::Call(..) => return self.relation(syntax),
            Form::Binary("<=", left, within) if call(left).is_some() => {
                let ("abs", [Syntax { form: Form::Binary("-", path, value), .. }]) = call(left)? else {
                    return None;
                };
                (&**path, Test::Near { value: literal(value)?, within: literal(within)? })
            }
            Form::Binary(operator, path, value) if COMPARISONS.contains(operator) => {
                (&**path, Test::Compare { operator: (*operator).to_owned(), value: literal(value)? })
            }
            Form::Assignment("=", path, value) => {
                (&**path, Test::Compare { operator: "=".to_owned(), value: literal(value)? })
            }
            _ => (syntax, Test::Flag { is_set: true }),
        };
        let path = path_of(path)?;
        let is_object = |length: &usize| match variables.contains(&path[0]) {
            true => *length == 1,
            false => self.content.find(&path[..*length].join(".")).is_some(),
        };
        let (name, field) = path.split_at((1..path.len()).rfind(is_object)?);
        Some(Claim::Field { subject: Subject::One { name: name.join(".") }, field: field.join("."), test })
    }

    fn relation(&self, syntax: &Syntax) -> Option<Claim> {
        let (name, arguments) = call(syntax)?;
        self.content.catalog.find_relation(self.content.pack, name).ok()?;
        let subject = |argument: &Syntax| match path_of(argument)?.join(".") {
            name if name == "_" => Some(Subject::Anything),
            name => Some(Subject::One { name }),
        };
        let subjects = arguments.iter().map(subject).collect::<Option<_>>()?;
        Some(Claim::Relation { name: name.to_owned(), is_negated: false, subjects })
    }
}
