//! A cmi5 launch: the LMS sends a browser here, and the server asks the LMS who that is.

use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;

use super::http::{Reply, request, resource};
use crate::refusal::{Refusal, RefusalCode};

const READ_TRIES: usize = 3;
const READ_PAUSE: Duration = Duration::from_millis(250);
/// The learner's browser is waiting.
const LONGEST_READ_PAUSE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LaunchQuery {
    pub(crate) endpoint: String,
    pub(crate) fetch: String,
    pub(crate) actor: String,
    pub(crate) registration: String,
    pub(crate) activity_id: String,
    /// Storm's own parameter, for an LMS that drops a unit's launch parameters.
    pub(crate) scenario: Option<String>,
}

fn from_lms(message: &str, cause: String) -> Refusal {
    Refusal::localizable(RefusalCode::Lms, message, &[("cause", &cause)])
}

impl LaunchQuery {
    /// Fetches the session's token. The LMS gives it only once.
    pub(crate) fn fetch_authorization(&self) -> Result<String, Refusal> {
        let no_token = |cause| from_lms("launch-no-token", cause);
        let reply = request(&self.fetch, None, Some(String::new())).map_err(|error| no_token(error.cause))?;
        let json: Value = reply.json().unwrap_or_default();
        Ok(format!("Basic {}", json["auth-token"].as_str().ok_or_else(|| no_token(reply.summary()))?))
    }

    /// Reads a document from the LMS. The launch cannot be repeated once its token is fetched, so transient
    /// failures are retried.
    fn read(&self, name: &str, keys: &[(&str, &str)], authorization: &str) -> Result<Reply, String> {
        let pair =
            |(key, value): &(&str, &str)| format!("{key}={}", utf8_percent_encode(value, NON_ALPHANUMERIC));
        let query: Vec<String> = keys.iter().chain([&("agent", self.actor.as_str())]).map(pair).collect();
        let url = format!("{}?{}", resource(&self.endpoint, name), query.join("&"));
        let mut result = request(&url, Some(authorization), None);
        for _ in 1..READ_TRIES {
            let pause = match &result {
                Ok(reply) if !matches!(reply.status, 408 | 429 | 500..) => break,
                Ok(reply) => reply.retry_after.unwrap_or(READ_PAUSE),
                Err(_) => READ_PAUSE,
            };
            if pause > LONGEST_READ_PAUSE {
                break;
            }
            std::thread::sleep(pause);
            result = request(&url, Some(authorization), None);
        }
        result.map_err(|failure| failure.cause)
    }

    /// Reads `LMS.LaunchData` and the learner's languages, in order of preference.
    pub(crate) fn launch_data(&self, authorization: &str) -> Result<(Value, Vec<String>), Refusal> {
        let Self { activity_id, registration, .. } = self;
        let keys =
            [("stateId", "LMS.LaunchData"), ("activityId", activity_id), ("registration", registration)];
        let no_data = |cause| from_lms("launch-no-data", cause);
        let reply = self.read("activities/state", &keys, authorization).map_err(no_data)?;
        let data = reply.json().filter(Value::is_object).ok_or_else(|| no_data(reply.summary()))?;
        let profile = self.read("agents/profile", &[("profileId", "cmi5LearnerPreferences")], authorization);
        let profile: Value = profile.ok().and_then(|reply| reply.json()).unwrap_or_default();
        let languages = profile["languagePreference"].as_str().unwrap_or_default().split(',');
        Ok((data, languages.map(|tag| tag.trim().to_owned()).collect()))
    }
}
