//! Errors in the text that authors write, with their location and advice.
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Suggestion;

/// What a problem is, so that no decision depends on the words of its message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    /// A name was not found. `what` is the sort of thing that it should have named, such as "interface".
    UnknownName { what: String },
    /// An object lacks a field, a part or a tree that the text needs.
    NoMember { object: String },
    /// An assignment stands where nothing may be assigned.
    Assignment,
}

/// An error in a piece of text that an author wrote.
#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct Problem {
    pub message: String,
    pub help: Option<String>,
    /// Set for the problems that other code must tell apart. This and the suggestion are boxed, since most
    /// results carry room for a problem.
    #[serde(skip)]
    pub code: Option<Box<Code>>,
    /// The suggestion that `help` puts in words, if it is one.
    #[serde(skip)]
    pub suggestion: Option<Box<Suggestion>>,
    /// The byte range in that text. `0..0` means the whole text.
    pub span: Range<usize>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, code: None, suggestion: None, span: 0..0 }
    }

    pub fn unknown<Name: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = Name>) -> Self {
        Self::new(format!("unknown {what} `{name}`"))
            .code(Code::UnknownName { what: what.to_owned() })
            .suggest(Suggestion::find(name, known))
    }

    pub fn code(self, code: Code) -> Self {
        Self { code: Some(Box::new(code)), ..self }
    }

    /// Whether the problem is a name that was not found among things of this sort.
    pub fn is_unknown(&self, sort: &str) -> bool {
        matches!(self.code.as_deref(), Some(Code::UnknownName { what }) if what == sort)
    }

    /// Replaces the advice with a suggestion.
    pub fn suggest(self, suggestion: Option<Suggestion>) -> Self {
        let help = suggestion.as_ref().map(Suggestion::to_string);
        Self { help, suggestion: suggestion.map(Box::new), ..self }
    }

    /// Whether the advice is one name that was probably meant.
    pub fn is_misspelling(&self) -> bool {
        self.suggestion.as_deref().is_some_and(Suggestion::is_nearest)
    }

    pub fn ambiguous_comma() -> Self {
        Self::new("a comma in a number is ambiguous")
            .help("write decimals with a point, and thousands with no separator".to_owned())
    }

    /// Adds advice, unless the problem already has some.
    pub fn or_help(self, help: &str) -> Self {
        Self { help: self.help.or_else(|| Some(help.to_owned())), ..self }
    }

    pub fn at(self, span: Range<usize>) -> Self {
        Self { span, ..self }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), suggestion: None, ..self }
    }

    /// Moves the span, for a problem found in a piece that starts `offset` bytes into a longer text.
    pub fn shifted(self, offset: usize) -> Self {
        let span = self.span.start + offset..self.span.end + offset;
        self.at(span)
    }

    pub fn within(self, context: impl std::fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }
}

/// Looks up a name in a fixed list. The error suggests a known name.
pub fn find_named<Item: Copy>(what: &str, name: &str, items: &[(&str, Item)]) -> Result<Item, Problem> {
    let found = items.iter().find(|item| item.0 == name).map(|item| item.1);
    found.ok_or_else(|| Problem::unknown(what, name, items.iter().map(|item| item.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_code_and_the_suggestion_outlast_added_context() {
        let problem =
            Problem::unknown("verb", "opn", ["open", "close"]).within("a tree").or_help("see `offers`");
        assert!(problem.is_unknown("verb") && !problem.is_unknown("object"));
        assert!(problem.is_misspelling());
        assert!(!problem.help("see `offers`".to_owned()).is_misspelling());
    }

    #[test]
    fn a_list_of_known_names_is_not_a_misspelling() {
        let problem = Problem::unknown("verb", "jump", ["open", "close"]);
        assert_eq!(problem.help.as_deref(), Some("there is `close`, `open`"));
        assert!(!problem.is_misspelling());
    }
}
