//! Why the server will not do something, kept so that it can be put in its reader's language.

use std::sync::LazyLock;

use storm_language::Language;
pub(crate) use storm_protocol::wire::RefusalCode;
use storm_protocol::wire::{self, PROTOCOL};

static ENGLISH: LazyLock<Language> = LazyLock::new(Language::default);

#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub(crate) code: RefusalCode,
    pub(crate) message: String,
    /// The catalogue message's id and values, if the message is yet to be translated.
    template: Option<(String, Vec<[String; 2]>)>,
}

impl Refusal {
    /// Makes a refusal whose message only a programmer reads, or is already in its reader's language.
    pub(crate) fn new(code: RefusalCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), template: None }
    }

    /// Makes a refusal from a catalogue message. It is in English until `in_language` translates it.
    pub(crate) fn localizable(code: RefusalCode, id: &str, values: &[(&str, &str)]) -> Self {
        let kept = values.iter().map(|&(name, value)| [name, value].map(str::to_owned)).collect();
        Self { code, message: ENGLISH.text(id, values), template: Some((id.to_owned(), kept)) }
    }

    /// Refuses what was asked for, with a catalogue message.
    pub(crate) fn request(id: &str, values: &[(&str, &str)]) -> Self {
        Self::localizable(RefusalCode::Request, id, values)
    }

    pub(crate) fn storage(cause: impl std::fmt::Display) -> Self {
        Self::localizable(RefusalCode::Storage, "refused-storage", &[("cause", &cause.to_string())])
    }

    pub(crate) fn wrong_token() -> Self {
        Self::localizable(RefusalCode::Token, "refused-token", &[])
    }

    pub(crate) fn missing() -> Self {
        Self::localizable(RefusalCode::Missing, "refused-missing", &[])
    }

    pub(crate) fn reassigned() -> Self {
        Self::localizable(RefusalCode::Reassigned, "refused-reassigned", &[])
    }

    /// Refuses a client that speaks another version of the protocol.
    pub(crate) fn require_protocol(spoken: u32) -> Result<(), Self> {
        if spoken == PROTOCOL {
            return Ok(());
        }
        let older = if spoken > PROTOCOL { "server" } else { "client" };
        let message = format!(
            "the client speaks protocol {spoken} and the server {PROTOCOL}: update the {older}'s Storm"
        );
        Err(Self::new(RefusalCode::Protocol, message))
    }

    pub(crate) fn no_thread(cause: impl std::fmt::Display) -> Self {
        Self::localizable(RefusalCode::Server, "refused-thread", &[("cause", &cause.to_string())])
    }

    pub(crate) fn in_language(&self, language: &Language) -> Self {
        let Some((id, values)) = &self.template else { return self.clone() };
        let values: Vec<_> = values.iter().map(|[name, value]| (name.as_str(), value.as_str())).collect();
        Self::new(self.code, language.text(id, &values))
    }
}

impl From<Refusal> for wire::Refusal {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.code, refusal.message)
    }
}

impl From<storm_world::Problem> for Refusal {
    fn from(problem: storm_world::Problem) -> Self {
        Self::new(RefusalCode::Request, storm_pack::Diagnostic::from(problem).brief())
    }
}
