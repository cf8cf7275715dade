//! The catalogues that serve one reader, and looking a message up in them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use storm_world::catalog::PackId;
use storm_world::{Phrase, Problem, Template};
use unic_langid::{CharacterDirection, LanguageIdentifier};

use crate::{Catalogue, ids, language_tag, numbers};

/// A language's tag, and its files joined into one catalogue.
macro_rules! built_in {
    ($tag:literal) => {
        built_in!($tag: "run", "results", "class", "delivery", "player", "window", "launch", "instruction")
    };
    ($tag:literal: $($topic:literal),*) => {
        ($tag, concat!($(include_str!(concat!("../catalogues/", $tag, "/", $topic, ".ftl")), "\n"),*))
    };
}

/// The languages of the host's built-in catalogues. The first is the fallback for the others.
pub const BUILT_IN: [(&str, &str); 4] = [built_in!("en"), built_in!("de"), built_in!("es"), built_in!("fr")];

/// The catalogues for one language tag, in the order in which they are searched.
pub struct Language {
    pub tag: String,
    /// A pack comes before those that it imports, a region before its language, and the host last.
    layers: Vec<Layer>,
    fallback: Layer,
    pub(crate) has_decimal_comma: bool,
}

struct Layer {
    bundle: FluentBundle<Arc<FluentResource>>,
    catalogue: Catalogue,
}

static BUILT_IN_CATALOGUES: LazyLock<[Catalogue; BUILT_IN.len()]> = LazyLock::new(|| {
    BUILT_IN.map(|(tag, text)| {
        let resource = FluentResource::try_new(text.to_owned()).unwrap_or_else(|(readable, _)| readable);
        Catalogue::new(tag.to_owned(), format!("{tag}.ftl"), PackId::HOST, resource)
    })
});

impl Layer {
    fn of(catalogue: Catalogue) -> Self {
        let mut bundle = FluentBundle::new_concurrent(vec![catalogue.tag.parse().unwrap_or_default()]);
        // Isolation marks keep a Latin name or a quantity in order inside a sentence that runs from right to
        // left. Other languages go without them, since some terminals show them.
        bundle.set_use_isolating(is_right_to_left(&catalogue.tag));
        // This fails only if the function's name is already taken.
        _ = bundle.add_function(numbers::NUMBER, numbers::number);
        bundle.add_resource_overriding(catalogue.resource.clone());
        Self { bundle, catalogue }
    }

    /// Returns None if the message is missing, or uses an argument that is not given.
    fn format(&self, id: &str, attribute: Option<&str>, arguments: &FluentArgs<'_>) -> Option<String> {
        let message = self.bundle.get_message(id)?;
        let pattern =
            attribute.map_or_else(|| message.value(), |name| Some(message.get_attribute(name)?.value()))?;
        let mut errors = Vec::new();
        let text = self.bundle.format_pattern(pattern, Some(arguments), &mut errors).into_owned();
        errors.is_empty().then_some(text)
    }
}

impl Default for Language {
    fn default() -> Self {
        let fallback = Layer::of(BUILT_IN_CATALOGUES[0].clone());
        Self { tag: "en".to_owned(), layers: Vec::new(), fallback, has_decimal_comma: false }
    }
}

impl Language {
    /// A regional tag such as `pt-BR` also uses the catalogues of its base language.
    pub fn new(tag: &str, catalogues: &[Catalogue]) -> Result<Self, Problem> {
        let tag = language_tag(tag)?;
        let all: Vec<Catalogue> = BUILT_IN_CATALOGUES.iter().chain(catalogues).cloned().collect();
        let serves =
            |catalogue: &&Catalogue| tag == catalogue.tag || tag.starts_with(&format!("{}-", catalogue.tag));
        let mut serving: Vec<&Catalogue> = all.iter().filter(serves).collect();
        if serving.is_empty() {
            let mut known: Vec<&str> = all.iter().map(|catalogue| catalogue.tag.as_str()).collect();
            known.sort_unstable();
            known.dedup();
            let help = format!("there is `{}`; a pack adds one as `lang/{tag}.ftl`", known.join("`, `"));
            return Err(Problem::new(format!("there is no catalogue for the language `{tag}`")).help(help));
        }
        serving.sort_by_key(|catalogue| (catalogue.pack, catalogue.tag.len()));
        let layers = serving.into_iter().rev().map(|catalogue| Layer::of(catalogue.clone())).collect();
        let mut language = Self { tag, layers, ..Self::default() };
        language.has_decimal_comma = language.text("decimal-mark", &[]) == ",";
        if language.has_decimal_comma {
            for layer in &mut language.layers {
                layer.bundle.set_formatter(Some(numbers::with_decimal_comma));
            }
        }
        Ok(language)
    }

    /// A language with no catalogues, so every message falls back to English.
    pub fn blank(tag: &str) -> Self {
        Self { tag: tag.to_owned(), ..Self::default() }
    }

    pub fn is_right_to_left(&self) -> bool {
        is_right_to_left(&self.tag)
    }

    /// Searches only `home` and the packs after it, since an earlier pack may use the same id for something
    /// else.
    pub(crate) fn find(
        &self,
        ids: &[String],
        attribute: Option<&str>,
        home: PackId,
        arguments: &FluentArgs<'_>,
    ) -> Option<String> {
        let mut layers = self.layers.iter().filter(|layer| layer.catalogue.pack >= home);
        layers.find_map(|layer| ids.iter().find_map(|id| layer.format(id, attribute, arguments)))
    }

    fn has(&self, id: &str) -> bool {
        self.layers.iter().any(|layer| layer.bundle.has_message(id))
    }

    /// The translation of a text from a pack's content, such as `title`.
    pub fn translation(&self, id: &str) -> Option<String> {
        self.find(&[crate::slug(id)], None, PackId::HOST, &FluentArgs::new())
    }

    /// One of the host's own messages.
    pub fn text(&self, id: &str, given: &[(&str, &str)]) -> String {
        let mut arguments = FluentArgs::new();
        given.iter().for_each(|(name, value)| arguments.set(*name, *value));
        let translated = self.find(&[id.to_owned()], None, PackId::HOST, &arguments);
        translated.or_else(|| self.fallback.format(id, None, &arguments)).unwrap_or_else(|| id.to_owned())
    }

    /// The host's messages whose ids start with `prefix`, keyed by the rest of the id. Each argument named in
    /// `placeholders` is left as `{name}`.
    pub fn texts(&self, prefix: &str, placeholders: &[&str]) -> BTreeMap<String, String> {
        let marks: Vec<String> = placeholders.iter().map(|name| format!("{{{name}}}")).collect();
        let given: Vec<(&str, &str)> =
            placeholders.iter().copied().zip(marks.iter().map(String::as_str)).collect();
        let entry = |id: &str| Some((id.strip_prefix(prefix)?.to_owned(), self.text(id, &given)));
        self.fallback.catalogue.ids().filter_map(entry).collect()
    }

    /// The ids of the host's messages that have no translation in this language, each with its English text.
    pub fn missing_host_messages(&self) -> Vec<(String, String)> {
        let source = |id: &str| {
            let line = BUILT_IN[0].1.lines().find_map(|line| line.strip_prefix(id)?.strip_prefix(" ="));
            (id.to_owned(), line.unwrap_or_default().trim().to_owned())
        };
        let of_engine = Phrase::engine_wordings().iter().filter(|(code, _)| !self.has(code));
        let of_engine = of_engine.map(|(code, words)| ((*code).to_owned(), as_fluent(words)));
        self.fallback.catalogue.ids().filter(|id| !self.has(id)).map(source).chain(of_engine).collect()
    }

    /// If the template has no translation, returns the id to translate it under and its source text as
    /// Fluent.
    pub fn missing_message(&self, template: &Template) -> Option<(String, String)> {
        let mut arguments = FluentArgs::new();
        let names = template.pattern.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0));
        names.for_each(|name| arguments.set(name, "…"));
        let ids = ids::of_phrase(&template.code, &template.namespace);
        let is_there = self.find(&ids, None, template.namespace.pack, &arguments).is_some();
        // A kind's main phrase takes the kind's bare name as its id, unless another message already has that
        // id.
        let is_plain =
            template.namespace.kind.as_deref() == Some(&*template.code) && !self.has(&template.code);
        (!is_there).then(|| (ids[usize::from(is_plain)].clone(), as_fluent(&template.pattern)))
    }

    /// Every id under which the template can be translated.
    pub fn ids_of(template: &Template) -> Vec<String> {
        ids::of_phrase(&template.code, &template.namespace)
    }

    pub fn is_host_id(&self, id: &str) -> bool {
        self.fallback.bundle.has_message(id) || Phrase::engine_wordings().iter().any(|(code, _)| *code == id)
    }
}

fn is_right_to_left(tag: &str) -> bool {
    tag.parse::<LanguageIdentifier>().unwrap_or_default().character_direction() == CharacterDirection::RTL
}

fn as_fluent(pattern: &str) -> String {
    pattern.replace('{', "{ $").replace('}', " }")
}
