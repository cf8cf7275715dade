//! What a platform says in a launch's token.

use serde::Deserialize;
use serde_json::Value;

use super::{Platform, SCORE_SCOPE, ScoreAddress, refused};
use crate::refusal::Refusal;

pub(super) const VERSION: &str = "1.3.0";
const STAFF_ROLES: [&str; 5] =
    ["Instructor", "TeachingAssistant", "ContentDeveloper", "Administrator", "Mentor"];

#[derive(Deserialize)]
pub(crate) struct Claims {
    pub(super) aud: Value,
    pub(super) azp: Option<String>,
    pub(super) iat: f64,
    pub(super) nonce: String,
    /// An anonymous launch has none.
    sub: Option<String>,
    name: Option<String>,
    given_name: Option<String>,
    family_name: Option<String>,
    email: Option<String>,
    locale: Option<String>,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/version")]
    pub(super) version: String,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/deployment_id")]
    pub(crate) deployment: String,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/roles", default)]
    roles: Vec<String>,
    /// This and the next are left untyped, since PHP writes an empty object as `[]`.
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/custom", default)]
    pub(crate) custom: Value,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/launch_presentation", default)]
    presentation: Value,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint")]
    grade_service: Option<GradeService>,
    #[serde(flatten)]
    pub(crate) message: Message,
}

#[derive(Deserialize)]
#[serde(tag = "https://purl.imsglobal.org/spec/lti/claim/message_type")]
pub(crate) enum Message {
    /// Somebody has opened an activity.
    #[serde(rename = "LtiResourceLinkRequest")]
    ResourceLink {
        #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/resource_link")]
        link: ResourceLink,
    },
    /// An instructor is adding an activity.
    #[serde(rename = "LtiDeepLinkingRequest")]
    DeepLinking {
        #[serde(rename = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings")]
        settings: DeepLinkingSettings,
    },
}

#[derive(Deserialize)]
pub(crate) struct ResourceLink {
    pub(crate) id: String,
}

#[derive(Deserialize)]
pub(crate) struct DeepLinkingSettings {
    pub(super) deep_link_return_url: String,
    pub(super) accept_types: Vec<String>,
    pub(super) data: Option<Value>,
}

#[derive(Deserialize)]
struct GradeService {
    #[serde(default)]
    scope: Vec<String>,
    lineitem: Option<String>,
}

impl Claims {
    pub(crate) fn user(&self) -> Result<&str, Refusal> {
        self.sub.as_deref().filter(|user| !user.is_empty()).ok_or_else(|| refused("lti-anonymous", &[]))
    }

    /// The names that the platform gives for the person, best first.
    pub(crate) fn names(&self) -> impl Iterator<Item = String> {
        let parts = [&self.given_name, &self.family_name].map(|part| part.as_deref().unwrap_or_default());
        [self.name.clone(), Some(parts.join(" ")), self.email.clone(), self.sub.clone()].into_iter().flatten()
    }

    pub(crate) fn locale(&self) -> Option<&str> {
        self.presentation["locale"].as_str().or(self.locale.as_deref())
    }

    /// A role is a URI that ends in its name, or the name alone.
    fn has_role(&self, name: &str) -> bool {
        self.roles.iter().any(|role| role.rsplit('#').next() == Some(name))
    }

    pub(crate) fn is_learner(&self) -> bool {
        self.has_role("Learner")
    }

    pub(crate) fn is_staff(&self) -> bool {
        STAFF_ROLES.iter().any(|role| self.has_role(role))
    }

    /// Where the person's grade for this activity goes.
    pub(crate) fn score_address(&self, platform: &Platform) -> Result<ScoreAddress, Refusal> {
        let service = self.grade_service.as_ref();
        let service = service.filter(|service| service.scope.iter().any(|scope| scope == SCORE_SCOPE));
        let line_item = service.and_then(|service| service.lineitem.clone()).filter(|url| !url.is_empty());
        line_item.iter().try_for_each(|url| platform.require_url(url))?;
        Ok(ScoreAddress {
            issuer: platform.issuer.clone(),
            client_id: platform.client_id.clone(),
            user: self.user()?.to_owned(),
            line_item,
        })
    }
}
