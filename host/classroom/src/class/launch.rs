//! Enrols the learner whom an LMS has launched, and starts their cmi5 session.

use serde_json::Value;
use storm_recording::xapi::{Actor, Launch, Learner, id_from};
use storm_training::Mode;

use super::Class;
use crate::Lrs;
use crate::learning::{DueStatements, LaunchQuery, trainee_id};
use crate::library::{LibraryEntry, mode_named};
use crate::refusal::{Refusal, RefusalCode};
use crate::register::{Assignment, LmsSession, Register, Token, check_name};
use crate::settings::{is_loopback, origin_of};

impl Class {
    /// The server sends requests to the URLs in a launch, so only configured origins are allowed.
    fn require_lms(&self, url: &str) -> Result<(), Refusal> {
        let origin = origin_of(url)?;
        let settings = &self.records.settings;
        let is_a_trial = settings.url.is_none() && is_loopback(&self.records.url) && is_loopback(&origin);
        let lrs = settings.lrs.as_ref().and_then(|lrs| origin_of(&lrs.endpoint).ok());
        if is_a_trial || settings.lms.contains(&origin) || lrs.as_ref() == Some(&origin) {
            return Ok(());
        }
        Err(Refusal::localizable(RefusalCode::Origin, "launch-origin", &[("origin", &origin)]))
    }

    /// Starts a cmi5 session. Returns the trainee's personal token.
    pub(crate) fn launch(&self, query: &LaunchQuery) -> Result<Token, Refusal> {
        [&query.endpoint, &query.fetch].into_iter().try_for_each(|url| self.require_lms(url))?;
        let actor = Actor::parse(&query.actor).ok_or_else(|| Refusal::request("launch-actor", &[]))?;
        let id = trainee_id(&origin_of(&query.endpoint)?, &actor, &query.registration, &query.activity_id);
        let fetched = id_from(&query.fetch);
        // The same fetch URL means that the browser has reloaded the page.
        if let Ok(trainee) = self.records.register().trainee(&id)
            && trainee.launch.as_ref().is_some_and(|session| session.fetched == fetched)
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
        let names = actor.name().into_iter().chain(actor.account_name());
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
        self.records.outbox.add_address(&session.id, lrs).map_err(Refusal::storage)?;
        let language = languages.into_iter().find(|tag| title.check_language(tag).is_ok());
        let seed = self.records.settings.seed;
        let assignment = Assignment { seed, ..title.assignment(mode, None, &[])? };
        if let Ok(trainee) = self.records.register().trainee(&id)
            && let Some(earlier) = &trainee.launch
        {
            // The LMS has abandoned that session, so it is not terminated.
            self.records.conclude(trainee, earlier, false)?;
        }
        let token = self.change_and_notify(std::slice::from_ref(&id), |register| {
            register_launch(register, &id, &name, language, assignment, &session)
        })?;
        self.records.queue_for_lms(&id, &session, DueStatements::default(), false);
        Ok(token)
    }

    /// The scenario and mode to launch. The LMS's launch data takes precedence over the URL, which a trainee
    /// could edit.
    fn unit(&self, query: &LaunchQuery, data: &Value) -> Result<(&LibraryEntry, Mode), Refusal> {
        let parameters = data["launchParameters"].as_str().unwrap_or_default();
        let unit: Value = serde_json::from_str(parameters).unwrap_or_default();
        let unit =
            self.unit_named(unit["scenario"].as_str().or(query.scenario.as_deref()), unit["mode"].as_str())?;
        Ok((self.records.library.find(&unit.scenario)?, mode_named(&unit.mode)?))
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
    let Assignment { scenario, mode, .. } = &trainee.assignment;
    let is_same_task = *scenario == assignment.scenario && *mode == assignment.mode;
    let goes_on = earlier.is_some_and(|earlier| {
        let is_reported = earlier.concluded.is_some() && earlier.concluded == trainee.attempt;
        is_same_task && earlier.is_for_credit() == session.is_for_credit() && !is_reported
    });
    trainee.language = language.or(trainee.language.take());
    if !goes_on {
        trainee.assignment = assignment;
        trainee.attempt = None;
    }
    Ok(trainee.token.clone())
}
