//! Why the server will not do something, kept so that it can be put in its reader's language.

use std::sync::LazyLock;

use storm_language::Language;
use storm_protocol::wire;
pub(crate) use storm_protocol::wire::RefusalCode;

static ENGLISH: LazyLock<Language> = LazyLock::new(Language::default);

#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub(crate) code: RefusalCode,
    pub(crate) message: String,
    template: Option<Box<MessageTemplate>>,
}

/// A catalogue message's id and values, kept until the reader's language is known.
#[derive(Clone, Debug)]
struct MessageTemplate {
    id: String,
    values: Vec<(String, String)>,
}

impl Refusal {
    /// Makes a refusal whose message only a programmer reads, or is already in its reader's language.
    pub(crate) fn new(code: RefusalCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), template: None }
    }

    /// Makes a refusal from a catalogue message. It is in English until `in_language` translates it.
    pub(crate) fn localizable(code: RefusalCode, id: &str, values: &[(&str, &str)]) -> Self {
        let wording = MessageTemplate {
            id: id.to_owned(),
            values: values.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect(),
        };
        Self { template: Some(Box::new(wording)), ..Self::new(code, ENGLISH.text(id, values)) }
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(RefusalCode::Request, message)
    }

    pub(crate) fn storage(cause: impl std::fmt::Display) -> Self {
        Self::localizable(RefusalCode::Storage, "refused-storage", &[("cause", &cause.to_string())])
    }

    pub(crate) fn wrong_token() -> Self {
        Self::localizable(RefusalCode::Token, "refused-token", &[])
    }

    pub(crate) fn reassigned() -> Self {
        Self::localizable(RefusalCode::Reassigned, "refused-reassigned", &[])
    }

    pub(crate) fn in_language(&self, language: &Language) -> Self {
        let Some(wording) = &self.template else { return self.clone() };
        let values: Vec<_> =
            wording.values.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        Self::new(self.code, language.text(&wording.id, &values))
    }
}

impl From<Refusal> for wire::Refusal {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.code, refusal.message)
    }
}

impl From<storm_world::Problem> for Refusal {
    fn from(problem: storm_world::Problem) -> Self {
        Self::bad_request(storm_pack::Diagnostic::from(problem).brief())
    }
}
