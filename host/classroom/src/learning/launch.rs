//! A cmi5 launch: the LMS sends a browser here, and the server asks the LMS who that is.

use std::sync::Arc;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;
use storm_recording::xapi::{Launch, Learner, id_from};
use storm_training::Mode;

use super::http::{Reply, request, resource};
use super::outbox::DueStatements;
use super::session::trainee_id;
use crate::Lrs;
use crate::class::Class;
use crate::library::{LibraryEntry, mode_named};
use crate::register::{Assignment, LmsSession, Register, Token, check_name};
use crate::settings::{is_loopback, origin_of};
use crate::wire::Refusal;

const READ_TRIES: usize = 3;
const READ_PAUSE: Duration = Duration::from_millis(250);
/// The learner's browser is waiting.
const LONGEST_READ_PAUSE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LaunchQuery {
    endpoint: String,
    fetch: String,
    actor: String,
    registration: String,
    activity_id: String,
    /// Storm's own parameter, for an LMS that drops a unit's launch parameters.
    scenario: Option<String>,
}

fn from_lms(message: &str, cause: String) -> Refusal {
    Refusal::localizable("lms", message, &[("cause", &cause)])
}

impl LaunchQuery {
    /// Fetches the session's token. The LMS gives it only once.
    fn fetch_authorization(&self) -> Result<String, Refusal> {
        let reply = request(&self.fetch, None, Some(String::new()))
            .map_err(|failure| from_lms("launch-no-token", failure.cause))?;
        let token = reply.json().and_then(|json| Some(format!("Basic {}", json["auth-token"].as_str()?)));
        token.ok_or_else(|| from_lms("launch-no-token", reply.summary()))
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
    fn launch_data(&self, authorization: &str) -> Result<(Value, Vec<String>), Refusal> {
        let keys = [
            ("stateId", "LMS.LaunchData"),
            ("activityId", &self.activity_id),
            ("registration", &self.registration),
        ];
        let reply = self
            .read("activities/state", &keys, authorization)
            .map_err(|cause| from_lms("launch-no-data", cause))?;
        let data = reply
            .json()
            .filter(Value::is_object)
            .ok_or_else(|| from_lms("launch-no-data", reply.summary()))?;
        let profile = self.read("agents/profile", &[("profileId", "cmi5LearnerPreferences")], authorization);
        let profile = profile.ok().and_then(|reply| reply.json()).unwrap_or_default();
        let languages = profile["languagePreference"].as_str().unwrap_or_default().split(',');
        Ok((data, languages.map(|tag| tag.trim().to_owned()).collect()))
    }
}

impl Class {
    /// The server sends requests to the URLs in a launch, so only configured origins are allowed.
    fn require_lms(&self, url: &str) -> Result<(), Refusal> {
        let origin = origin_of(url)?;
        let is_a_trial = self.settings.url.is_none() && is_loopback(&self.url) && is_loopback(&origin);
        let lrs = self.settings.lrs.as_ref().and_then(|lrs| origin_of(&lrs.endpoint).ok());
        if is_a_trial || self.settings.lms.iter().chain(&lrs).any(|allowed| *allowed == origin) {
            return Ok(());
        }
        Err(Refusal::localizable("origin", "launch-origin", &[("origin", &origin)]))
    }

    /// Starts a cmi5 session. Returns the trainee's personal token.
    pub(crate) fn launch(self: &Arc<Self>, query: &LaunchQuery) -> Result<Token, Refusal> {
        [&query.endpoint, &query.fetch].into_iter().try_for_each(|url| self.require_lms(url))?;
        let actor: Value = serde_json::from_str(&query.actor)
            .ok()
            .filter(Value::is_object)
            .ok_or_else(|| Refusal::localizable("request", "launch-actor", &[]))?;
        let id = trainee_id(&origin_of(&query.endpoint)?, &actor, &query.registration, &query.activity_id);
        let fetched = id_from(&query.fetch);
        let register = self.register();
        // The same fetch URL means that the browser has reloaded the page.
        if let Some(trainee) = register
            .trainee(&id)
            .ok()
            .filter(|trainee| trainee.launch.as_ref().is_some_and(|session| session.fetched == fetched))
        {
            return Ok(trainee.token.clone());
        }
        let authorization = query.fetch_authorization()?;
        let (data, languages) = query.launch_data(&authorization)?;
        let (title, mode) = self.unit(query, &data)?;
        let launch = Launch {
            context_template: data["contextTemplate"].clone(),
            mastery_score: data["masteryScore"].as_f64(),
            is_for_credit: data["launchMode"].as_str().is_none_or(|launch_mode| launch_mode == "Normal"),
            move_on: data["moveOn"].as_str().map(str::to_owned),
        };
        let names = [&actor["name"], &actor["account"]["name"]].into_iter().filter_map(Value::as_str);
        let name = names.map(str::trim).find(|name| check_name(name).is_ok()).unwrap_or(&id).to_owned();
        let activity = query.activity_id.clone();
        let registration = query.registration.clone();
        let session = LmsSession {
            id: storm_recording::fresh_id(),
            fetched,
            learner: Learner { actor, activity, registration, role: None, launch: Some(launch) },
            scenario: title.name.clone(),
            title: title.localized_title(),
            started: storm_recording::now(),
            return_url: data["returnURL"].as_str().filter(|url| origin_of(url).is_ok()).map(str::to_owned),
            is_over: false,
            concluded: None,
        };
        let lrs = Lrs { endpoint: query.endpoint.clone(), authorization: Some(authorization) };
        self.outbox.add_address(&session.id, lrs).map_err(Refusal::storage)?;
        let language = languages.into_iter().find(|tag| title.check_language(tag).is_ok());
        let seed = self.settings.seed;
        let assignment = Assignment { seed, ..title.assignment(mode, None, &[])? };
        if let Ok(trainee) = self.register().trainee(&id)
            && let Some(earlier) = &trainee.launch
        {
            // The LMS has abandoned that session, so it is not terminated.
            self.conclude(trainee, earlier, false)?;
        }
        let token = self.change_and_notify(std::slice::from_ref(&id), |register| {
            register_launch(register, &id, &name, language, assignment, &session)
        })?;
        self.outbox.queue_for_lms(&id, &session, DueStatements::default(), false, &self.settings.language);
        Ok(token)
    }

    /// The scenario and mode to launch. The LMS's launch data takes precedence over the URL, which a trainee
    /// could edit.
    fn unit(&self, query: &LaunchQuery, data: &Value) -> Result<(&LibraryEntry, Mode), Refusal> {
        let unit: Value = data["launchParameters"]
            .as_str()
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_default();
        let scenario = unit["scenario"].as_str().or(query.scenario.as_deref());
        let title = scenario.map_or(Ok(&self.library.entries[0]), |name| self.library.find(name))?;
        Ok((title, unit["mode"].as_str().map_or(Ok(self.settings.course_mode), mode_named)?))
    }
}

/// Records a launch in the register. An attempt continues from one launch to the next, unless its outcome has
/// been reported, or the scenario, the mode or the credit has changed.
fn register_launch(
    register: &mut Register,
    id: &str,
    name: &str,
    language: Option<String>,
    assignment: Assignment,
    session: &LmsSession,
) -> Result<Token, Refusal> {
    if register.trainee(id).is_err() {
        register.enrol(Some(id), name, assignment.clone())?;
    }
    let trainee = register.trainee_mut(id)?;
    let earlier = trainee.launch.replace(session.clone());
    let goes_on = earlier.is_some_and(|previous| {
        previous.is_for_credit() == session.is_for_credit()
            && (previous.concluded.is_none() || previous.concluded != trainee.attempt)
    }) && (&trainee.assignment.scenario, &trainee.assignment.mode)
        == (&assignment.scenario, &assignment.mode);
    trainee.language = language.or(trainee.language.take());
    let token = trainee.token.clone();
    if !goes_on {
        trainee.assignment = assignment;
        register.end_attempt_of(id)?;
    }
    Ok(token)
}
