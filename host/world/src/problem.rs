//! Errors in the text that authors write, with their location and advice.
use std::ops::Range;

/// An error in a piece of text that an author wrote.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub message: String,
    pub help: Option<String>,
    /// The byte range in that text. `0..0` means the whole text.
    pub span: Range<usize>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, span: 0..0 }
    }

    pub fn unknown<Name: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = Name>) -> Self {
        Self::new(format!("unknown {what} `{name}`")).help(crate::suggestion(name, known))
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
        Self { help: help.into(), ..self }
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
