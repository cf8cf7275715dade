//! Parses and checks Fluent catalogues, and normalises language tags.
use std::collections::BTreeSet;
use std::sync::Arc;

use fluent_bundle::FluentResource;
use fluent_syntax::ast::Entry;
use storm_world::Problem;
use storm_world::catalog::PackId;
use unic_langid::LanguageIdentifier;

use crate::numbers::with_numeric_selectors;

/// The limit for one message. Fluent's parser recurses for each bracket with no limit, and could overflow the
/// stack.
const BRACKETS_AT_MOST: usize = 500;

/// One `.ftl` file.
#[derive(Clone)]
pub struct Catalogue {
    pub tag: String,
    pub file: String,
    pub pack: PackId,
    pub(crate) resource: Arc<FluentResource>,
}

/// Normalises a tag such as `fr`, `FR`, `pt_BR` or `fr_FR.UTF-8`.
pub fn language_tag(text: &str) -> Result<String, Problem> {
    let bare = text.trim().split('.').next().unwrap_or_default();
    match bare.parse::<LanguageIdentifier>() {
        Ok(tag) if (2..=3).contains(&tag.language.as_str().len()) && !tag.language.is_empty() => {
            Ok(tag.to_string())
        }
        _ => {
            Err(Problem::new(format!("`{text}` is not a language tag"))
                .or_help("write it like `fr` or `pt-BR`"))
        }
    }
}

fn require_shallow(text: &str) -> Result<(), Problem> {
    let is_id = |name: &str| {
        !name.is_empty() && name.chars().all(|next| next.is_ascii_alphanumeric() || "-_".contains(next))
    };
    let mut start: usize = 0;
    let mut brackets: usize = 0;
    for line in text.split_inclusive('\n') {
        let is_new =
            line.starts_with('#') || line.split_once('=').is_some_and(|(name, _)| is_id(name.trim_end()));
        brackets = if is_new { 0 } else { brackets } + line.matches(['{', '(']).count();
        if brackets > BRACKETS_AT_MOST {
            return Err(Problem::new(format!("a message can have {BRACKETS_AT_MOST} brackets at most"))
                .at(start..start + 1));
        }
        start += line.len();
    }
    Ok(())
}

impl Catalogue {
    /// The spans of the problems count from the start of `text`.
    pub fn parse(tag: String, file: String, pack: PackId, text: &str) -> Result<Self, Vec<Problem>> {
        require_shallow(text).map_err(|problem| vec![problem])?;
        let read = |source: String| {
            FluentResource::try_new(source).map_err(|(_, errors)| {
                let problem = |error: fluent_syntax::parser::ParserError| {
                    let start = text.floor_char_boundary(error.pos.start);
                    Problem::new(format!("this is not Fluent: {}", error.kind))
                        .at(start..text.ceil_char_boundary(start + 1))
                };
                errors.into_iter().map(problem).collect::<Vec<Problem>>()
            })
        };
        // Fluent's parser panics on a character beyond ASCII in a `\u` escape. A copy without such characters has
        // the same errors at the same offsets.
        if text.contains("\\u") || text.contains("\\U") {
            read(text.bytes().map(|byte| if byte.is_ascii() { char::from(byte) } else { '?' }).collect())?;
        }
        let resource = read(text.to_owned())?;
        let mut seen: BTreeSet<&str> = BTreeSet::new();
        let repeated = message_ids(&resource).filter(|id| !seen.insert(id)).map(|id| {
            // The ids are slices of the resource's source, so their addresses give their offsets.
            let start = id.as_ptr().addr() - resource.source().as_ptr().addr();
            Problem::new(format!("`{id}` is given twice")).at(start..start + id.len())
        });
        let repeated: Vec<Problem> = repeated.collect();
        if repeated.is_empty() { Ok(Self::new(tag, file, pack, resource)) } else { Err(repeated) }
    }

    pub(crate) fn new(tag: String, file: String, pack: PackId, resource: FluentResource) -> Self {
        Self { tag, file, pack, resource: Arc::new(with_numeric_selectors(resource)) }
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        message_ids(&self.resource)
    }
}

fn message_ids(resource: &FluentResource) -> impl Iterator<Item = &str> {
    resource
        .entries()
        .filter_map(|entry| if let Entry::Message(message) = entry { Some(message.id.name) } else { None })
}
