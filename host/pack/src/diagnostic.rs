//! Errors in authors' files, with their positions in the source.
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use storm_files::Decoded;
use storm_world::{Code, Problem, Suggestion};
use unicode_normalization::UnicodeNormalization;

use crate::Location;

/// The text of a file, which diagnostics quote.
#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    /// The number of the first line. Each line from a pipe is a separate `SourceFile`.
    pub first_line: usize,
    /// For a file in a pack: the file's folder, and the pack's folder.
    pub home: Option<(Location, Location)>,
    /// The position of each line's end.
    line_ends: OnceLock<Vec<usize>>,
}

/// A span of text in a file.
#[derive(Clone, Debug)]
pub struct Origin {
    pub file: Arc<SourceFile>,
    pub span: Range<usize>,
}

/// An error to show to an author, with advice and a position where those are known.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    pub help: Option<String>,
    pub code: Option<Box<Code>>,
    pub origin: Option<Origin>,
    /// The suggestion that `help` puts in words, if it is one.
    pub suggestion: Option<Box<Suggestion>>,
}

impl SourceFile {
    /// Normalizes line endings and Unicode composition, so that later code sees only one form.
    pub fn new(name: &str, text: &str, first_line: usize) -> Arc<Self> {
        let text: String = text.replace("\r\n", "\n").replace('\r', "\n").nfc().collect();
        Arc::new(Self { name: name.to_owned(), text, first_line, home: None, line_ends: OnceLock::new() })
    }

    /// Refuses what is not text, and warns if the encoding had to be guessed.
    pub fn decode(name: &str, bytes: &[u8], first_line: usize) -> Result<Arc<Self>, Diagnostic> {
        let Decoded { text, guessed, is_malformed } = storm_files::decode(bytes);
        let file = Self::new(name, &text, first_line);
        let invalid = file
            .text
            .char_indices()
            .find(|(_, next)| *next == '\0' || (is_malformed && *next == char::REPLACEMENT_CHARACTER));
        let Some((position, character)) = invalid else {
            if let Some(encoding) = guessed {
                Self::warn_of_guess(name, encoding);
            }
            return Ok(file);
        };
        let origin = Origin { file, span: position..position + character.len_utf8() };
        Err(origin.error("this is not UTF-8 text").help("save the file as UTF-8"))
    }

    /// Makes a diagnostic for a problem whose span counts from the start of this file.
    pub(crate) fn report(self: &Arc<Self>, problem: Problem) -> Diagnostic {
        Origin { file: self.clone(), span: problem.span.clone() }.report(problem)
    }

    /// A file is read many times in a run, and one warning is enough.
    pub fn warn_of_guess(name: &str, encoding: &str) {
        static WARNED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
        if WARNED.lock().is_ok_and(|mut warned| warned.insert(name.to_owned())) {
            tracing::warn!("`{name}` is read as {encoding}. If any letters look wrong, save it as UTF-8");
        }
    }
}

impl Origin {
    pub fn line(&self) -> usize {
        let ends = self
            .file
            .line_ends
            .get_or_init(|| self.file.text.match_indices('\n').map(|(end, _)| end).collect());
        self.file.first_line + ends.partition_point(|end| *end < self.span.start)
    }

    pub fn text(&self) -> &str {
        self.file.text.get(self.span.clone()).unwrap_or_default()
    }

    /// Makes a diagnostic that points at this whole span.
    pub fn report(&self, problem: Problem) -> Diagnostic {
        Diagnostic { origin: Some(self.clone()), ..problem.into() }
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.report(Problem::new(message))
    }

    /// Makes a diagnostic for a problem whose span is relative to `text`. This origin contains `text`,
    /// perhaps between quotes.
    pub fn report_in(&self, text: &str, problem: Problem) -> Diagnostic {
        let Some(start) = self.text().find(text).filter(|_| problem.span != (0..0)) else {
            return self.report(problem);
        };
        self.file.report(problem.shifted(self.span.start + start))
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Self {
        let Problem { message, help, code, suggestion, .. } = problem;
        Self { message, help, code, origin: None, suggestion }
    }
}

impl Diagnostic {
    /// Loading may stop after this many diagnostics, since each can cost a search of all names for a
    /// suggestion.
    pub const LIMIT: usize = 200;

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), suggestion: None, ..self }
    }

    pub fn or_at(self, origin: &Origin) -> Self {
        Self { origin: self.origin.or_else(|| Some(origin.clone())), ..self }
    }

    /// Sorts by file and position, and removes duplicates.
    pub fn sort_and_dedup(diagnostics: &mut Vec<Self>) {
        let key = |diagnostic: &Self| {
            let place =
                diagnostic.origin.as_ref().map(|origin| (origin.file.name.clone(), origin.span.start));
            (place, diagnostic.message.clone())
        };
        diagnostics.sort_by_cached_key(key);
        diagnostics.dedup_by_key(|diagnostic| key(diagnostic));
    }

    /// The message and the help, on one line.
    pub fn brief(&self) -> String {
        self.help.iter().fold(self.message.clone(), |message, help| format!("{message}; {help}"))
    }

    /// The message and the help, after the file and line. A long message is cut to fit a banner.
    pub fn headline(&self) -> String {
        let place = self.origin.as_ref().map(|origin| format!("{}:{}: ", origin.file.name, origin.line()));
        let brief = self.brief();
        let lines = brief.lines().map(str::trim).filter(|line| !line.is_empty()).take(3);
        place.unwrap_or_default() + &lines.collect::<Vec<&str>>().join(" ")
    }

    pub fn render(&self, is_coloured: bool) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(self.message.as_str()));
        if let Some(origin) = &self.origin {
            // Only the first line of a long span is shown.
            let text = &origin.file.text;
            let start = text.floor_char_boundary(origin.span.start);
            let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
            let line = text[line_start..].lines().next().unwrap_or_default();
            let marked =
                start - line_start..line.floor_char_boundary(origin.span.end.max(start) - line_start);
            let snippet = Snippet::source(line).path(origin.file.name.as_str()).line_start(origin.line());
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(marked)));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help.replace(char::is_control, " ")));
        }
        if is_coloured { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}
