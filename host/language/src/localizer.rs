//! Localizes the engine's phrases and values for one reader.

use std::sync::Arc;

use fluent_bundle::FluentArgs;
use storm_world::catalog::PackId;
use storm_world::{Argument, Audience, Datum, Dimension, Phrase, Unit};

use crate::{Language, ids};

/// A right-to-left sentence has this mark after each value in it.
const END_OF_ISOLATE: char = '\u{2069}';

/// Formats text for one reader. The audience decides whether the values of hidden fields are shown.
#[derive(Clone)]
pub struct Localizer {
    pub audience: Audience,
    pub language: Arc<Language>,
    /// Set for a technician's screen, which has plain words and shows quantities in these units.
    plain: Option<Arc<[Unit]>>,
}

impl Localizer {
    pub fn new(audience: Audience, language: impl Into<Arc<Language>>) -> Self {
        Self { audience, language: language.into(), plain: None }
    }

    pub fn english(audience: Audience) -> Self {
        Self::new(audience, Language::default())
    }

    /// The same reader, with no codes, ids or script lines in what they are told.
    pub fn plain(&self, units: Vec<Unit>) -> Self {
        Self { plain: Some(units.into()), ..self.clone() }
    }

    pub fn is_plain(&self) -> bool {
        self.plain.is_some()
    }

    /// The unit that the reader is shown in place of `unit`.
    pub fn unit<'a>(&'a self, unit: &'a Unit) -> &'a Unit {
        let preferred = self.plain.as_deref().filter(|units| !units.contains(unit)).unwrap_or_default();
        preferred.iter().find(|other| other.dimension == unit.dimension).unwrap_or(unit)
    }

    /// One of the host's own messages.
    pub fn text(&self, id: &str, arguments: &[(&str, &str)]) -> String {
        self.plain_text(id, arguments).unwrap_or_else(|| self.language.text(id, arguments))
    }

    /// On a technician's screen, the host's message `plain-ID` takes the place of `ID`.
    fn plain_text(&self, id: &str, arguments: &[(&str, &str)]) -> Option<String> {
        let id = self.is_plain().then(|| format!("plain-{id}"))?;
        self.language.is_host_id(&id).then(|| self.language.text(&id, arguments))
    }

    /// A phrase with no translation keeps its source text, but its values are still localized.
    pub fn localize(&self, phrase: &Phrase) -> String {
        let is_engines = phrase.namespace.pack == PackId::HOST;
        let format_argument = |argument: &Argument| match &argument.datum {
            _ if argument.hidden && self.audience == Audience::Trainee => self.text("hidden", &[]),
            Datum::Text(name) if self.is_plain() && is_engines && &*argument.name == "interface" => {
                let needed = self.language.translation(&format!("needed-{name}"));
                needed.unwrap_or_else(|| self.text("needed-other", &[]))
            }
            datum => self.datum(datum),
        };
        let texts: Vec<String> = phrase.arguments.iter().map(format_argument).collect();
        let names = phrase.arguments.iter().map(|argument| &*argument.name);
        let values: Vec<(&str, &str)> = names.zip(texts.iter().map(String::as_str)).collect();
        if let Some(text) = is_engines.then(|| self.plain_text(&phrase.code, &values)).flatten() {
            return text;
        }
        let arguments = FluentArgs::from_iter(values);
        let ids = ids::of_phrase(&phrase.code, &phrase.namespace);
        let translation = self.language.find(&ids, None, phrase.namespace.pack, &arguments);
        translation.unwrap_or_else(|| phrase.fill_pattern(format_argument))
    }

    /// Localizes a phrase, and adds a capital letter and a full stop.
    pub fn sentence(&self, phrase: &Phrase) -> String {
        let words = self.localize(phrase);
        let unquoted = words.trim_end_matches(|last: char| {
            last.is_whitespace() || [END_OF_ISOLATE, '”', '“', '»'].contains(&last)
        });
        capitalised(&words) + if unquoted.ends_with(['.', '!', '?']) { "" } else { "." }
    }

    pub fn datum(&self, datum: &Datum) -> String {
        const LISTED_AT_MOST: usize = 12;
        match datum {
            Datum::Nothing => self.text("none", &[]),
            Datum::Flag(flag) => self.text(if *flag { "true" } else { "false" }, &[]),
            Datum::Quantity(si, unit) => self.number(self.unit(unit).display(*si)),
            Datum::Vector(_, unit) if self.is_plain() && unit.dimension == Dimension::LENGTH => {
                self.text("chosen-spot", &[])
            }
            Datum::Vector(..) => datum.to_english(self.audience),
            Datum::Text(text) => self.word(text),
            Datum::Object { name, label } => self.label_in_form(name, label, Some("in-text")),
            Datum::Relation(phrase) => self.localize(phrase),
            Datum::List(items) => {
                let words: Vec<String> = items.iter().map(|item| self.datum(item)).collect();
                match words.as_slice() {
                    // A long list, such as all members of a network, would bury the rest of the sentence.
                    many if many.len() > LISTED_AT_MOST && matches!(items[0], Datum::Object { .. }) => {
                        let count = (many.len() - 8).to_string();
                        self.text("list-more", &[("first", &many[..8].join(", ")), ("count", &count)])
                    }
                    [] => self.text("none", &[]),
                    [only] => only.clone(),
                    [others @ .., last] => {
                        self.text("list", &[("first", &others.join(", ")), ("last", last)])
                    }
                }
            }
        }
    }

    /// Gives a formatted number this language's decimal mark.
    pub fn number(&self, english: String) -> String {
        if self.language.has_decimal_comma { english.replacen('.', ",", 1) } else { english }
    }

    /// A share from 0 to 1 as a percentage, with at most one decimal.
    pub fn percent(&self, share: f64) -> String {
        self.text("percent", &[("number", &self.number(((share * 1e3).round() / 10.0).to_string()))])
    }

    /// Converts a number, or a yes or no, from the reader's language into the form that scripts use.
    pub fn delocalize(&self, typed: &str) -> String {
        match typed.trim().to_lowercase() {
            word if word == self.text("true", &[]).to_lowercase() => "yes".to_owned(),
            word if word == self.text("false", &[]).to_lowercase() => "no".to_owned(),
            _ if self.language.has_decimal_comma => typed.replacen(',', ".", 1),
            _ => typed.to_owned(),
        }
    }

    /// Translates a text value, or the name of a capacity, a field or a role.
    pub fn word(&self, word: &str) -> String {
        let is_short = word.len() < 64;
        is_short
            .then(|| self.language.translation(&format!("word-{word}")))
            .flatten()
            .unwrap_or_else(|| self.spaced(word))
    }

    /// On a technician's screen, a name has spaces for its underscores. A text with spaces is not a name.
    fn spaced(&self, name: &str) -> String {
        if self.is_plain() && !name.contains(' ') { name.replace('_', " ") } else { name.to_owned() }
    }

    pub fn fault(&self, fault: &storm_world::Fault) -> String {
        self.language.translation(&format!("fault-{}", fault.name)).unwrap_or_else(|| fault.label.clone())
    }

    /// A verb's label in menus.
    pub fn verb(&self, verb: &str) -> String {
        let translation = self.language.translation(&format!("verb-{verb}"));
        translation.unwrap_or_else(|| capitalised(&verb.replace('_', " ")))
    }

    /// An object's label when it stands alone.
    pub fn label(&self, name: &str, label: &str) -> String {
        self.label_in_form(name, label, None)
    }

    pub fn has_label(&self, name: &str, label: &str) -> bool {
        let piece = label.rsplit('.').next().unwrap_or(label);
        self.find_label(&[name, label, piece], None).is_some()
    }

    fn find_label(&self, names: &[&str], form: Option<&str>) -> Option<String> {
        let ids: Vec<String> = names.iter().map(|name| ids::of_label(name)).collect();
        let find = |form: Option<&str>| self.language.find(&ids, form, PackId::HOST, &FluentArgs::new());
        form.into_iter().chain(self.is_plain().then_some("plain")).map(Some).chain([None]).find_map(find)
    }

    /// The object's label in a grammatical form. An untranslated part is named after its owner.
    fn label_in_form(&self, name: &str, label: &str, form: Option<&str>) -> String {
        self.find_label(&[name, label], form).unwrap_or_else(|| {
            match name.rsplit_once('.').zip(label.rsplit_once('.')) {
                Some(((owner, own_name), (owner_label, part))) => {
                    // A marking such as `L1` reads the same everywhere, even if a wire is named `l1`.
                    let is_marking = part != own_name && !part.contains(char::is_lowercase);
                    let translated = self.find_label(&[part], form).filter(|_| !is_marking);
                    let part = translated.unwrap_or_else(|| self.spaced(part));
                    let owner = self.label_in_form(owner, owner_label, None);
                    self.text("part-of", &[("owner", &owner), ("part", &part)])
                }
                None => self.spaced(label),
            }
        })
    }
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
