//! The catalogues that serve one reader, and looking a message up in them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentError, FluentResource};
use storm_world::catalog::PackId;
use storm_world::{Phrase, Problem, Template};

use crate::{Catalogue, ids, language_tag, numbers};

/// A language's tag, and its files joined into one catalogue.
macro_rules! built_in {
    ($tag:literal) => {
        built_in!($tag: "run", "results", "class", "delivery")
    };
    ($tag:literal: $($topic:literal),*) => {
        ($tag, concat!($(include_str!(concat!("../catalogues/", $tag, "/", $topic, ".ftl")), "\n"),*))
    };
}

/// The languages that the host speaks. The first is the one that the others fall back to.
pub const BUILT_IN: [(&str, &str); 2] = [built_in!("en"), built_in!("fr")];

pub struct Language {
    pub tag: String,
    /// A pack comes before those that it imports, a region before its language, and the host last.
    layers: Vec<(PackId, Layer)>,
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
        let mut bundle: FluentBundle<Arc<FluentResource>> =
            FluentBundle::new_concurrent(vec![catalogue.tag.parse().unwrap_or_default()]);
        // Terminals and the viewer's font would show the marks.
        bundle.set_use_isolating(false);
        // It fails only for a name that is taken.
        _ = bundle.add_function(numbers::NUMBER, numbers::number);
        bundle.add_resource_overriding(catalogue.resource.clone());
        Self { bundle, catalogue }
    }

    /// None also for a message that names a value which is not given.
    fn format(&self, id: &str, attribute: Option<&str>, arguments: &FluentArgs<'_>) -> Option<String> {
        let message = self.bundle.get_message(id)?;
        let pattern =
            attribute.map_or_else(|| message.value(), |name| Some(message.get_attribute(name)?.value()))?;
        let mut errors: Vec<FluentError> = Vec::new();
        let text: String = self.bundle.format_pattern(pattern, Some(arguments), &mut errors).into_owned();
        errors.is_empty().then_some(text)
    }
}

impl Default for Language {
    fn default() -> Self {
        Self {
            tag: "en".to_owned(),
            layers: Vec::new(),
            fallback: Layer::of(BUILT_IN_CATALOGUES[0].clone()),
            has_decimal_comma: false,
        }
    }
}

impl Language {
    /// A region with no catalogue of its own takes its language's.
    pub fn new(tag: &str, catalogues: &[Catalogue]) -> Result<Self, Problem> {
        let tag: String = language_tag(tag)?;
        let all: Vec<Catalogue> = BUILT_IN_CATALOGUES.iter().chain(catalogues).cloned().collect();
        let serves = |own: &&Catalogue| tag == own.tag || tag.starts_with(&format!("{}-", own.tag));
        let mut serving: Vec<&Catalogue> = all.iter().filter(serves).collect();
        if serving.is_empty() {
            let mut known: Vec<&str> = all.iter().map(|own| own.tag.as_str()).collect();
            known.sort_unstable();
            known.dedup();
            let help: String =
                format!("there is `{}`; a pack adds one as `lang/{tag}.ftl`", known.join("`, `"));
            return Err(Problem::new(format!("there is no catalogue for the language `{tag}`")).help(help));
        }
        serving.sort_by_key(|own| (own.pack, own.tag.len()));
        let layers: Vec<(PackId, Layer)> =
            serving.into_iter().rev().map(|own| (own.pack, Layer::of(own.clone()))).collect();
        let mut language: Self = Self { tag, layers, ..Self::default() };
        language.has_decimal_comma = language.text("decimal-mark", &[]) == ",";
        if language.has_decimal_comma {
            for (_, layer) in &mut language.layers {
                layer.bundle.set_formatter(Some(numbers::with_decimal_comma));
            }
        }
        Ok(language)
    }

    /// One that has no catalogue yet.
    pub fn blank(tag: &str) -> Self {
        Self { tag: tag.to_owned(), ..Self::default() }
    }

    /// In the packs from `home` on, since an earlier pack may mean something else by the same id.
    pub(crate) fn find(
        &self,
        ids: &[String],
        attribute: Option<&str>,
        home: PackId,
        arguments: &FluentArgs<'_>,
    ) -> Option<String> {
        let layers = self.layers.iter().filter(|(pack, _)| *pack >= home);
        layers
            .flat_map(|(_, layer)| ids.iter().map(move |id| (layer, id)))
            .find_map(|(layer, id)| layer.format(id, attribute, arguments))
    }

    /// What a catalogue has for something that content names, such as `title`.
    pub fn translation(&self, id: &str) -> Option<String> {
        self.find(&[crate::slug(id)], None, PackId::HOST, &FluentArgs::new())
    }

    /// One of the host's own messages.
    pub fn text(&self, id: &str, given: &[(&str, &str)]) -> String {
        let mut arguments: FluentArgs<'_> = FluentArgs::new();
        given.iter().for_each(|(name, value)| arguments.set(*name, *value));
        let own: Option<String> = self.find(&[id.to_owned()], None, PackId::HOST, &arguments);
        own.or_else(|| self.fallback.format(id, None, &arguments)).unwrap_or_else(|| id.to_owned())
    }

    /// The host's messages whose ids start so, less that start. Each of `open` is left as `{name}`.
    pub fn texts(&self, prefix: &str, open: &[&str]) -> BTreeMap<String, String> {
        let marks: Vec<String> = open.iter().map(|name| format!("{{{name}}}")).collect();
        let given: Vec<(&str, &str)> = open.iter().copied().zip(marks.iter().map(String::as_str)).collect();
        let own = |id: &str| Some((id.strip_prefix(prefix)?.to_owned(), self.text(id, &given)));
        self.fallback.catalogue.ids().filter_map(own).collect()
    }

    /// The ids of the host's own messages that it lacks, each with its English.
    pub fn lacking_from_host(&self) -> Vec<(String, String)> {
        let has = |id: &str| self.layers.iter().any(|(_, layer)| layer.bundle.has_message(id));
        let source = |id: &str| {
            let line = BUILT_IN[0].1.lines().find_map(|line| line.strip_prefix(id)?.strip_prefix(" ="));
            (id.to_owned(), line.unwrap_or_default().trim().to_owned())
        };
        let of_engine = Phrase::engine_wordings().iter().filter(|(code, _)| !has(code));
        let of_engine = of_engine.map(|(code, words)| ((*code).to_owned(), as_fluent(words)));
        self.fallback.catalogue.ids().filter(|id| !has(id)).map(source).chain(of_engine).collect()
    }

    /// Unless it has these words: the id to give them under, and how they go now.
    pub fn lacking(&self, template: &Template) -> Option<(String, String)> {
        let mut arguments: FluentArgs<'_> = FluentArgs::new();
        let names = template.pattern.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0));
        names.for_each(|name| arguments.set(name, "…"));
        let ids: Vec<String> = ids::of_phrase(&template.code, &template.home);
        let is_there: bool = self.find(&ids, None, template.home.pack, &arguments).is_some();
        // A kind's own name is the id of its phrase, unless another of its messages has taken that.
        let is_plain: bool = template.home.kind.as_deref() == Some(&*template.code)
            && !self.layers.iter().any(|(_, layer)| layer.bundle.has_message(&template.code));
        (!is_there).then(|| (ids[usize::from(is_plain)].clone(), as_fluent(&template.pattern)))
    }

    /// Every id that these words could be given under.
    pub fn ids_of(template: &Template) -> Vec<String> {
        ids::of_phrase(&template.code, &template.home)
    }

    pub fn is_host_id(&self, id: &str) -> bool {
        self.fallback.bundle.has_message(id) || Phrase::engine_wordings().iter().any(|(code, _)| *code == id)
    }
}

fn as_fluent(pattern: &str) -> String {
    pattern.replace('{', "{ $").replace('}', " }")
}
