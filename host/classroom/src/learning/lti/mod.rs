//! Storm as an LTI 1.3 tool.
//!
//! A `platform` is an LMS that the trainer has registered. `login` takes its launches, whose `claims` are
//! signed as `jwt` describes. `deep_linking` returns an instructor's choice, and `scores` sends grades.

mod claims;
mod deep_linking;
mod jwt;
mod login;
mod platform;
mod scores;
mod tickets;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub(crate) use crate::gradebook::ScoreAddress;
pub(crate) use claims::{Claims, Message};
pub(crate) use deep_linking::ContentItem;
pub(crate) use platform::{Platform, read_platforms};
pub(crate) use scores::SCORE_SCOPE;
use serde_json::{Value, json};

use crate::lock;
use crate::refusal::{Refusal, RefusalCode};
use jwt::SigningKey;
use tickets::Tickets;

pub(crate) struct Tool {
    pub(crate) platforms: Vec<Platform>,
    key_path: PathBuf,
    key: Mutex<Option<Arc<SigningKey>>>,
    tickets: Tickets,
}

/// Refuses a launch with a catalogue message.
fn refused(id: &str, values: &[(&str, &str)]) -> Refusal {
    Refusal::localizable(RefusalCode::Token, id, values)
}

impl Tool {
    pub(crate) fn new(platforms: Vec<Platform>, key_path: PathBuf) -> Result<Self, Refusal> {
        jwt::install_provider();
        let tool = Self { platforms, key_path, key: Mutex::default(), tickets: Tickets::new()? };
        // A damaged key is reported now, and not when the first grade is due.
        if !tool.platforms.is_empty() {
            tool.key()?;
        }
        Ok(tool)
    }

    /// Making a key takes a moment, so a class that never uses LTI has none.
    fn key(&self) -> Result<Arc<SigningKey>, Refusal> {
        let mut slot = lock(&self.key);
        let key = slot.clone().map_or_else(|| SigningKey::open(&self.key_path).map(Arc::new), Ok)?;
        Ok(slot.insert(key).clone())
    }

    /// The JSON Web Key Set with which a platform checks the tool's messages.
    pub(crate) fn key_set(&self) -> Result<Value, Refusal> {
        Ok(json!({ "keys": [self.key()?.public_key()] }))
    }

    /// A login may leave out the client id, if the issuer has only one.
    fn platform(&self, issuer: &str, client_id: Option<&str>) -> Result<&Platform, Refusal> {
        let mut matching = self.platforms.iter().filter(|platform| {
            platform.issuer == issuer && client_id.is_none_or(|client_id| platform.client_id == client_id)
        });
        let values = [("issuer", issuer), ("client", client_id.unwrap_or("?"))];
        matching.next().filter(|_| matching.next().is_none()).ok_or_else(|| refused("lti-platform", &values))
    }
}
