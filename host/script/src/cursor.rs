//! Takes a script line apart into words, names and expressions.

use std::ops::Range;

use storm_world::{Problem, Syntax, quoted};

pub(super) struct Cursor<'a> {
    /// The line, up to the end of the piece being read. Spans count from its start.
    text: &'a str,
    position: usize,
}

pub(super) struct Word {
    pub(super) text: String,
    pub(super) span: Range<usize>,
    /// Part of the word was in quotes, so it is not a keyword.
    pub(super) is_quoted: bool,
}

/// The positions and characters that are outside quotes. An apostrophe inside a word does not open a
/// quotation.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut position: usize = 0;
    // A mark that is not closed once is not closed later, and searching again for each would take quadratic time.
    let mut unclosed = Vec::new();
    std::iter::from_fn(move || {
        loop {
            let start = position;
            let next = text[position..].chars().next()?;
            let is_in_word = text[..start].ends_with(char::is_alphanumeric);
            let rest = if is_in_word || unclosed.contains(&next) { "" } else { &text[start..] };
            let quotation = quoted(rest).inspect_err(|_| unclosed.push(next)).ok().flatten();
            position += quotation.as_ref().map_or(next.len_utf8(), |(_, length)| *length);
            if quotation.is_none() {
                return Some((start, next));
            }
        }
    })
}

pub(super) fn without_comment(line: &str) -> &str {
    unquoted(line).find(|(_, next)| *next == '#').map_or(line, |(position, _)| &line[..position])
}

impl<'a> Cursor<'a> {
    /// Reads a quoted text, or everything up to the next space.
    pub(super) fn path(&mut self) -> Result<String, Problem> {
        let rest = self.rest();
        let bare = || {
            rest.split(char::is_whitespace)
                .next()
                .filter(|word| !word.is_empty())
                .map(|word| (word.to_owned(), word.len()))
        };
        let found = quoted(rest).ok().flatten().or_else(bare);
        let (path, length) = found.ok_or_else(|| self.expected("the name of a file"))?;
        self.position += length;
        Ok(path)
    }

    pub(super) fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    /// One cursor for each piece of the rest, between the `&`s that are outside brackets.
    pub(super) fn split(self) -> Vec<Self> {
        let mut pieces = Vec::new();
        let mut start = self.position;
        let mut depth: i32 = 0;
        for (position, next) in unquoted(self.text).filter(|(position, _)| *position >= self.position) {
            depth += i32::from(matches!(next, '(' | '[')) - i32::from(matches!(next, ')' | ']'));
            if next == '&' && depth == 0 {
                pieces.push(Self { text: &self.text[..position], position: start });
                start = position + 1;
            }
        }
        pieces.push(Self { text: self.text, position: start });
        pieces
    }

    pub(super) fn rest(&mut self) -> &'a str {
        let rest = self.text[self.position..].trim_start();
        self.position = self.text.len() - rest.len();
        rest
    }

    pub(super) fn expected(&mut self, what: &str) -> Problem {
        let found = self.rest().split_whitespace().next().unwrap_or_default();
        let message = if found.is_empty() {
            format!("expected {what} here")
        } else {
            format!("expected {what}, found `{found}`")
        };
        Problem::new(message).at(self.position..self.position + found.len())
    }

    pub(super) fn finish(&mut self) -> Result<(), Problem> {
        let rest = self.rest();
        let mut problem = self.expected("the end of the line");
        if rest.starts_with(',') && rest[1..].starts_with(|next: char| next.is_ascii_digit()) {
            problem = Problem::ambiguous_comma().at(problem.span);
        }
        if rest.is_empty() { Ok(()) } else { Err(problem) }
    }

    /// Reads up to a space or an `=`. Any piece of the word can be in quotes: `"oil can".spout`.
    pub(super) fn word(&mut self, what: &str) -> Result<Word, Problem> {
        self.rest();
        let mut word = Word { text: String::new(), span: self.position..self.position, is_quoted: false };
        while let Some(next) =
            self.text[self.position..].chars().next().filter(|next| !next.is_whitespace() && *next != '=')
        {
            let may_quote = word.text.is_empty() || word.text.ends_with('.');
            let quotation = quoted(if may_quote { &self.text[self.position..] } else { "" })
                .map_err(|problem| problem.shifted(self.position))?;
            word.is_quoted |= quotation.is_some();
            let (piece, length) = quotation.unwrap_or((next.to_string(), next.len_utf8()));
            word.text += &piece;
            self.position += length;
        }
        word.span.end = self.position;
        if word.span.is_empty() { Err(self.expected(what)) } else { Ok(word) }
    }

    /// Runs `read`, and restores the position if it returns None.
    pub(super) fn attempt<Read>(&mut self, read: impl FnOnce(&mut Self) -> Option<Read>) -> Option<Read> {
        let start = self.position;
        let result = read(self);
        if result.is_none() {
            self.position = start;
        }
        result
    }

    pub(super) fn keyword(&mut self, keyword: &str) -> bool {
        self.attempt(|cursor| cursor.word("").ok().filter(|word| word.text == keyword && !word.is_quoted))
            .is_some()
    }

    /// Takes `name=`, if that is what comes next.
    pub(super) fn parameter(&mut self) -> Option<Word> {
        self.attempt(|cursor| {
            let name = cursor.word("").ok()?;
            cursor.rest().starts_with('=').then(|| cursor.position += 1).map(|()| name)
        })
    }

    /// Reads an expression, and passes its syntax to `check` with the text that its spans refer to.
    pub(super) fn expression<Checked>(
        &mut self,
        check: impl FnOnce(&Syntax, &str) -> Result<Checked, Problem>,
    ) -> Result<Checked, Problem> {
        let source = self.rest();
        let start = self.position;
        let (syntax, length) = Syntax::parse_start(source).map_err(|problem| problem.shifted(start))?;
        self.position += length;
        // For `1,5 bar`, report the ambiguous comma and not that `1` lacks a unit.
        if self.text[self.position..].starts_with(',') {
            self.finish()?;
        }
        check(&syntax, source).map_err(|problem| problem.shifted(start))
    }
}
