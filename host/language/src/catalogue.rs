use std::sync::Arc;

use fluent_bundle::FluentResource;
use fluent_syntax::ast::Entry;
use storm_world::Problem;
use storm_world::catalog::PackId;
use unic_langid::LanguageIdentifier;

/// One `.ftl` file.
#[derive(Clone)]
pub struct Catalogue {
    pub tag: String,
    pub file: String,
    pub pack: PackId,
    pub(crate) resource: Arc<FluentResource>,
}

/// The usual spelling of a tag such as `fr`, `FR`, `pt_BR` or `fr_FR.UTF-8`.
pub fn language_tag(text: &str) -> Result<String, Problem> {
    let bare: &str = text.trim().split('.').next().unwrap_or_default();
    let parsed: Option<LanguageIdentifier> = bare.parse().ok();
    parsed
        .filter(|own| (2..=3).contains(&own.language.as_str().len()) && !own.language.is_empty())
        .map(|own| own.to_string())
        .ok_or_else(|| {
            Problem::new(format!("`{text}` is not a language tag")).or_help("write it like `fr` or `pt-BR`")
        })
}

impl Catalogue {
    /// The spans of the problems count from the start of `text`.
    pub fn parse(tag: String, file: String, pack: PackId, text: &str) -> Result<Self, Vec<Problem>> {
        let resource: FluentResource = FluentResource::try_new(text.to_owned()).map_err(|(_, errors)| {
            let problem = |error: fluent_syntax::parser::ParserError| {
                let start: usize = text.floor_char_boundary(error.pos.start);
                Problem::new(format!("this is not Fluent: {}", error.kind))
                    .at(start..text.ceil_char_boundary(start + 1))
            };
            errors.into_iter().map(problem).collect::<Vec<Problem>>()
        })?;
        let catalogue: Self = Self { tag, file, pack, resource: Arc::new(resource) };
        let ids: Vec<&str> = catalogue.ids().collect();
        let repeated =
            ids.iter().enumerate().filter(|(position, id)| ids[..*position].contains(id)).map(|(_, id)| {
                // The parser lends pieces of its own copy of the text.
                let start: usize = id.as_ptr().addr() - catalogue.resource.source().as_ptr().addr();
                Problem::new(format!("`{id}` is given twice")).at(start..start + id.len())
            });
        let repeated: Vec<Problem> = repeated.collect();
        if repeated.is_empty() { Ok(catalogue) } else { Err(repeated) }
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.resource
            .entries()
            .filter_map(|entry| if let Entry::Message(own) = entry { Some(own.id.name) } else { None })
    }
}
