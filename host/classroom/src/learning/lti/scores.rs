//! Assignment and Grade Services: posts an outcome to a platform as a score.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::{Value, json};
use storm_recording::xapi::Statement;

use super::{Platform, Tool};
use crate::gradebook::ScoreAddress;
use crate::learning::http::{self, Failure, Reply};
use crate::learning::{Answer, DeliveryError};
use crate::lock;
use crate::refusal::Refusal;

pub(crate) const SCORE_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/score";
pub(super) const SCORE_MAXIMUM: u32 = 100;
/// The lifetime of an access token, unless the platform gives a shorter one.
const ACCESS_SECONDS: f64 = 3600.0;
/// A token is replaced after this share of its lifetime, so that it does not expire on its way.
const USABLE_SHARE: f64 = 0.9;

pub(super) struct AccessToken {
    authorization: String,
    expires: Timestamp,
}

#[derive(Deserialize)]
struct Grant {
    access_token: String,
    #[serde(default)]
    expires_in: Value,
}

/// The scores are under the line item's path. Moodle's line items have a query too.
fn scores_url(line_item: &str) -> String {
    let (path, query) = line_item.split_at(line_item.find('?').unwrap_or(line_item.len()));
    http::resource(path, "scores") + query
}

/// The timestamp is the statement's, so a score that is sent twice is the same score.
fn score(user: &str, outcome: &Statement) -> Value {
    let mut score = json!({
        "userId": user,
        "timestamp": outcome.timestamp,
        "activityProgress": "Completed",
        "gradingProgress": if outcome.score().is_some() { "FullyGraded" } else { "NotReady" },
    });
    if let Some(scaled) = outcome.score() {
        score["scoreGiven"] = ((scaled * f64::from(SCORE_MAXIMUM) * 100.0).round() / 100.0).into();
        score["scoreMaximum"] = SCORE_MAXIMUM.into();
    }
    score
}

/// A failure before the score was sent.
fn unsent(trouble: DeliveryError) -> Answer {
    Answer::Failed { trouble, may_be_stored: false, retry_after: None }
}

fn denied(refusal: Refusal) -> Answer {
    unsent(DeliveryError::Denied(refusal.message))
}

/// The failure that a reply stands for, if it is one that does not depend on the score.
fn outage(reply: &Reply) -> Option<DeliveryError> {
    let is_outage = matches!(reply.status, 300..400 | 407 | 408 | 429 | 500..) || reply.retry_after.is_some();
    is_outage.then(|| DeliveryError::Unavailable(reply.summary()))
}

impl Tool {
    pub(crate) fn send_score(&self, address: &ScoreAddress, outcome: &Statement) -> Answer {
        self.post_score(address, outcome).unwrap_or_else(|answer| answer)
    }

    fn post_score(&self, address: &ScoreAddress, outcome: &Statement) -> Result<Answer, Answer> {
        // The trainer may have changed the platforms since the launch.
        let platform = self.platform(&address.issuer, Some(&address.client_id)).map_err(denied)?;
        let url = scores_url(address.line_item.as_deref().unwrap_or_default());
        platform.require_url(&url).map_err(denied)?;
        let authorization = self.authorization(platform)?;
        let headers =
            [("Authorization", &*authorization), ("Content-Type", "application/vnd.ims.lis.v1.score+json")];
        let reply = http::send(&url, &headers, Some(score(&address.user, outcome).to_string()))?;
        let failed = |trouble| Answer::Failed {
            trouble,
            may_be_stored: reply.status >= 500,
            retry_after: reply.retry_after,
        };
        Ok(match (reply.status, outage(&reply)) {
            // A proxy's or a maintenance page is no receipt.
            (200..300, _) if reply.text.trim_start().starts_with('<') => {
                failed(DeliveryError::Unavailable(reply.summary()))
            }
            (200..300, _) => Answer::Stored,
            (_, Some(trouble)) => failed(trouble),
            (401, _) => {
                *lock(&platform.access_token) = None;
                failed(DeliveryError::Denied(reply.summary()))
            }
            (status, _) => Answer::Refused { status, why: reply.summary(), is_absent: false },
        })
    }

    /// The `Authorization` header for scores. All of a platform's learners share one access token.
    fn authorization(&self, platform: &Platform) -> Result<String, Answer> {
        let mut kept = lock(&platform.access_token);
        let now = storm_recording::now();
        if let Some(token) = kept.as_ref().filter(|token| token.expires > now) {
            return Ok(token.authorization.clone());
        }
        let claims = json!({
            "iss": platform.client_id,
            "sub": platform.client_id,
            "aud": platform.token_audience.as_ref().unwrap_or(&platform.token_url),
            "jti": storm_recording::fresh_id(),
        });
        let body = http::form(&[
            ("grant_type", "client_credentials"),
            ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
            ("client_assertion", &self.key().and_then(|key| key.sign(claims)).map_err(denied)?),
            ("scope", SCORE_SCOPE),
        ]);
        let headers = [("Content-Type", "application/x-www-form-urlencoded")];
        let reply = http::send(&platform.token_url, &headers, Some(body))
            .map_err(|failure| Failure { was_sent: false, ..failure })?;
        let grant = reply.json::<Grant>().ok_or_else(|| Answer::Failed {
            trouble: outage(&reply).unwrap_or_else(|| DeliveryError::Denied(reply.summary())),
            may_be_stored: false,
            retry_after: reply.retry_after,
        })?;
        let authorization = format!("Bearer {}", grant.access_token);
        let seconds = grant.expires_in.as_f64().unwrap_or(ACCESS_SECONDS).clamp(0.0, ACCESS_SECONDS);
        let expires = now + SignedDuration::from_secs_f64(seconds * USABLE_SHARE);
        *kept = Some(AccessToken { authorization: authorization.clone(), expires });
        Ok(authorization)
    }
}
