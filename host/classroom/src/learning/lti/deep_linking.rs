//! Deep Linking 2.0: an instructor picks a scenario and a mode, and the platform makes an activity of them.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::claims::{DeepLinkingSettings, VERSION};
use super::scores::SCORE_MAXIMUM;
use super::tickets::Ticket;
use super::{Claims, Platform, Tool, refused};
use crate::refusal::Refusal;
use crate::register::Unit;

const CHOICE_LIFETIME: SignedDuration = SignedDuration::from_mins(30);
const RESOURCE_LINK: &str = "ltiResourceLink";

/// What the response needs from the request. The instructor's browser carries it in a ticket.
#[derive(Serialize, Deserialize)]
struct PendingChoice {
    issuer: String,
    client_id: String,
    deployment: String,
    return_url: String,
    data: Option<Value>,
}

/// The activity that an instructor has chosen.
pub(crate) struct ContentItem {
    pub(crate) unit: Unit,
    pub(crate) title: String,
    pub(crate) about: String,
    pub(crate) url: String,
    pub(crate) is_graded: bool,
}

/// A signed message that the browser posts to the platform.
pub(crate) struct DeepLinkingResponse {
    pub(crate) return_url: String,
    pub(crate) token: String,
}

impl ContentItem {
    /// The platform sends `custom` back in each launch, under its signature.
    fn into_json(self) -> Value {
        let Self { unit, title, about, url, is_graded } = self;
        let mut item =
            json!({ "type": RESOURCE_LINK, "title": title, "text": about, "url": url, "custom": unit });
        if is_graded {
            item["lineItem"] =
                json!({ "scoreMaximum": SCORE_MAXIMUM, "label": title, "resourceId": unit.scenario });
        }
        item
    }
}

impl Tool {
    /// Returns the ticket that the instructor's choice comes back with.
    pub(crate) fn begin_choice(
        &self,
        platform: &Platform,
        claims: &Claims,
        settings: &DeepLinkingSettings,
    ) -> Result<String, Refusal> {
        if claims.is_learner() && !claims.is_staff() {
            return Err(refused("lti-not-staff", &[]));
        }
        if !settings.accept_types.iter().any(|kind| kind == RESOURCE_LINK) {
            return Err(Refusal::request("lti-no-links", &[]));
        }
        platform.require_url(&settings.deep_link_return_url)?;
        let pending = PendingChoice {
            issuer: platform.issuer.clone(),
            client_id: platform.client_id.clone(),
            deployment: claims.deployment.clone(),
            return_url: settings.deep_link_return_url.clone(),
            data: settings.data.clone(),
        };
        Ok(self.tickets.write(&Ticket::new(pending, CHOICE_LIFETIME)?))
    }

    /// With no item, the instructor has cancelled.
    pub(crate) fn end_choice(
        &self,
        ticket: &str,
        item: Option<ContentItem>,
    ) -> Result<DeepLinkingResponse, Refusal> {
        let ticket = self.tickets.read::<PendingChoice>(ticket)?;
        self.tickets.spend(&ticket)?;
        let PendingChoice { issuer, client_id, deployment, return_url, data } = ticket.content;
        let items: Vec<_> = item.into_iter().map(ContentItem::into_json).collect();
        let mut claims = json!({
            "iss": client_id,
            "aud": issuer,
            "nonce": ticket.nonce,
            "https://purl.imsglobal.org/spec/lti/claim/message_type": "LtiDeepLinkingResponse",
            "https://purl.imsglobal.org/spec/lti/claim/version": VERSION,
            "https://purl.imsglobal.org/spec/lti/claim/deployment_id": deployment,
            "https://purl.imsglobal.org/spec/lti-dl/claim/content_items": items,
        });
        if let Some(data) = data {
            claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] = data;
        }
        Ok(DeepLinkingResponse { return_url, token: self.key()?.sign(claims)? })
    }
}
