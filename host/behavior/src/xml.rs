//! XML in which every element and attribute knows where it was written.
//!
//! Published trees have a raw `&&` or `<` in attributes. BehaviorTree.CPP accepts those, so this parser does
//! too.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};
use storm_world::Problem;

use crate::limits::NESTING;

#[derive(Debug, Default)]
pub(crate) struct Element {
    pub(crate) tag: String,
    /// The span of the tag's name.
    pub(crate) span: Range<usize>,
    pub(crate) line: usize,
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) children: Vec<Self>,
    pub(crate) text: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) name_span: Range<usize>,
    pub(crate) span: Range<usize>,
}

impl Attribute {
    /// Converts a problem's span from an offset in the value to an offset in the file.
    pub(crate) fn locate(&self, problem: Problem) -> Problem {
        let is_exact = !problem.span.is_empty() && self.span.len() == self.value.len();
        if is_exact { problem.shifted(self.span.start) } else { problem.at(self.span.clone()) }
    }
}

impl Element {
    pub(crate) fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub(crate) fn value(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|attribute| attribute.value.as_str())
    }

    /// An attribute that was left out. Its problems are located at the element.
    pub(crate) fn implied_attribute(&self, name: &str, value: &str) -> Attribute {
        let span = self.span.clone();
        Attribute { name: name.to_owned(), value: value.to_owned(), name_span: span.clone(), span }
    }

    /// The attribute, unless it is empty. Editors write out even unfilled ports.
    pub(crate) fn filled(&self, name: &str) -> Option<&Attribute> {
        self.attribute(name).filter(|attribute| !attribute.value.is_empty())
    }

    pub(crate) fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(message).at(self.span.clone())
    }

    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }

    /// Parses a file, and returns its root element.
    pub(crate) fn parse(text: &str) -> Result<Self, Problem> {
        // The reader points at one byte, which may be a part of a character or lie past the end.
        Self::read(text).map_err(|problem| {
            let span =
                text.floor_char_boundary(problem.span.start)..text.ceil_char_boundary(problem.span.end);
            Problem { span, ..problem }
        })
    }

    fn read(text: &str) -> Result<Self, Problem> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().allow_dangling_amp = true;
        let mut open = vec![Self::default()];
        let mut line: usize = 1;
        let mut counted: usize = 0;
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|error| {
                let at = reader.error_position() as usize;
                Problem::new(format!("this is not well-formed XML: {error}")).at(at..at + 1)
            })?;
            if let Event::Start(tag) | Event::Empty(tag) = &event {
                line += text.as_bytes()[counted..start].iter().filter(|byte| **byte == b'\n').count();
                counted = start;
                open.push(Self::open(tag, start + 1, line)?);
            }
            let closed = match event {
                Event::Empty(_) | Event::End(_) if open.len() > 1 => open.pop(),
                Event::Eof => break,
                _ => None,
            };
            let depth = open.len();
            let Some(current) = open.last_mut() else { break };
            if depth > NESTING {
                return Err(current.problem(format!("elements can nest {NESTING} deep at most")));
            }
            if let Event::Text(_) | Event::GeneralRef(_) = event {
                current.text +=
                    &unescape(text.get(start..reader.buffer_position() as usize).unwrap_or_default());
            }
            current.children.extend(closed);
        }
        match open.pop().unwrap_or_default() {
            unclosed if !open.is_empty() => {
                Err(unclosed.problem(format!("`<{}>` is never closed", unclosed.tag)))
            }
            file if file.children.len() > 1 => {
                Err(file.children[1].problem("this comes after the file's root has been closed"))
            }
            mut file => file.children.pop().ok_or_else(|| Problem::new("there is no XML in this file")),
        }
    }

    /// Reads a start tag, whose text begins at `offset` in the file.
    fn open(tag: &BytesStart<'_>, offset: usize, line: usize) -> Result<Self, Problem> {
        let span = |piece: &[u8]| {
            let start = offset + piece.as_ptr().addr().saturating_sub(tag.as_ptr().addr());
            start..start + piece.len()
        };
        let name = tag.name().into_inner();
        let mut element =
            Self { tag: String::from_utf8_lossy(name).into(), span: span(name), line, ..Self::default() };
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|error| {
                let (at, message) = match error {
                    AttrError::Duplicated(at, _) => (at, "this attribute is given twice"),
                    AttrError::ExpectedEq(at) | AttrError::ExpectedValue(at) => {
                        (at, "expected `name=\"value\"`")
                    }
                    AttrError::UnquotedValue(at) | AttrError::ExpectedQuote(at, _) => {
                        (at, "a value needs straight quotes")
                    }
                };
                Problem::new(message).at(offset + at..offset + at + 1)
            })?;
            element.attributes.push(Attribute {
                name: String::from_utf8_lossy(attribute.key.as_ref()).into_owned(),
                value: unescape(&String::from_utf8_lossy(&attribute.value)),
                name_span: span(attribute.key.as_ref()),
                span: span(&attribute.value),
            });
        }
        Ok(element)
    }
}

/// Resolves references. An `&` that starts no reference stands for itself.
fn unescape(raw: &str) -> String {
    let mut pieces = raw.split('&');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let resolved = piece.split_once(';').and_then(|(name, rest)| {
            Some(quick_xml::escape::unescape(&format!("&{name};")).ok()?.into_owned() + rest)
        });
        text + &resolved.unwrap_or_else(|| format!("&{piece}"))
    })
}
