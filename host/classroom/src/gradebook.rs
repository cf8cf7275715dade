//! Where a learner's outcome goes, as a launch through SCORM or LTI has said.

use serde::{Deserialize, Serialize};

/// How an outcome reaches the LMS.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Gradebook {
    /// The package's page fetches the outcome, and returns a receipt.
    Scorm,
    /// The server posts the outcome.
    Lti(ScoreAddress),
}

/// One person's cell in a platform's gradebook.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ScoreAddress {
    pub(crate) issuer: String,
    pub(crate) client_id: String,
    pub(crate) user: String,
    /// The URL of the activity's column, if the activity takes grades.
    pub(crate) line_item: Option<String>,
}

impl Gradebook {
    /// The URL that the server posts to, if there is one.
    pub(crate) fn endpoint(&self) -> Option<&String> {
        match self {
            Self::Scorm => None,
            Self::Lti(address) => address.line_item.as_ref(),
        }
    }
}
