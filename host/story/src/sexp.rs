//! S-expressions, the syntax of PDDL and of most plans.

use std::ops::Range;

use itertools::Itertools;
use storm_world::Problem;

use crate::limits::NESTING;

#[derive(Clone, Debug)]
pub(crate) struct Sexp {
    pub(crate) form: Form,
    pub(crate) span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// A word in the case in which it was typed.
    Word(String),
    List(Vec<Sexp>),
}

impl Sexp {
    /// The spans count from the start of `text`, of which only `within` is read.
    pub(crate) fn parse(text: &str, within: Range<usize>) -> Result<Vec<Self>, Problem> {
        let mut open: Vec<(usize, Vec<Self>)> = Vec::new();
        let mut items = Vec::new();
        let mut at = within.start;
        while let Some(next) = text[at..within.end].chars().next() {
            let start = at;
            let rest = &text[at + next.len_utf8()..within.end];
            at += next.len_utf8();
            match next {
                ';' => at += rest.find('\n').unwrap_or(rest.len()),
                '(' if open.len() == NESTING => {
                    let problem = Problem::new(format!("parentheses can nest {NESTING} deep at most"));
                    return Err(problem.at(start..at));
                }
                '(' => open.push((start, std::mem::take(&mut items))),
                ')' => {
                    let (from, outer) =
                        open.pop().ok_or_else(|| Problem::new("this `)` closes nothing").at(start..at))?;
                    let inner = std::mem::replace(&mut items, outer);
                    items.push(Self { form: Form::List(inner), span: from..at });
                }
                _ if next.is_whitespace() => {}
                _ => {
                    let is_end = |end: char| end.is_whitespace() || "();?".contains(end);
                    at += rest.find(is_end).unwrap_or(rest.len());
                    items.push(Self { form: Form::Word(text[start..at].to_owned()), span: start..at });
                }
            }
        }
        let Some((start, _)) = open.pop() else { return Ok(items) };
        Err(Problem::new("this `(` is never closed").at(start..start + 1))
    }

    pub(crate) fn word(&self) -> Option<&str> {
        if let Form::Word(word) = &self.form { Some(word) } else { None }
    }

    /// The word in lower case, which is how names are compared.
    pub(crate) fn name(&self) -> Result<String, Problem> {
        self.word().map(str::to_lowercase).ok_or_else(|| self.error("expected a name, found a list"))
    }

    pub(crate) fn list(&self) -> Result<&[Self], Problem> {
        match &self.form {
            Form::List(items) => Ok(items),
            Form::Word(word) => Err(self.error(format!("expected a list in parentheses, found `{word}`"))),
        }
    }

    /// A list's first word in lower case, and its remaining items.
    pub(crate) fn call(&self) -> Option<(String, &[Self])> {
        let (first, rest) = self.list().ok()?.split_first()?;
        Some((first.name().ok()?, rest))
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Problem {
        Problem::new(message).at(self.span.clone())
    }

    /// Formats the expression with single spaces and no comments.
    pub(crate) fn to_text(&self) -> String {
        match &self.form {
            Form::Word(word) => word.clone(),
            Form::List(items) => {
                format!("({})", items.iter().map(Self::to_text).join(" "))
            }
        }
    }
}
