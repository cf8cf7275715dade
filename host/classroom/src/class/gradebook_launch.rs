//! Enrols the learner whom an LMS has launched through SCORM or LTI.

use serde::Deserialize;
use storm_recording::xapi::{counts_for_credit, id_from};

use super::Class;
use crate::learning::Gradebook;
use crate::learning::lti::{Claims, Platform};
use crate::library::mode_named;
use crate::refusal::{Refusal, RefusalCode};
use crate::register::{Assignment, GradebookLaunch, Token, Unit};

const NAME_PART_LENGTH_AT_MOST: usize = 80;

/// What a SCORM package's page has read from the LMS. It comes from the browser, so anybody could make it up.
#[derive(Deserialize)]
pub(crate) struct ScormLearner {
    id: String,
    name: String,
    language: String,
    is_for_credit: bool,
    /// What an earlier launch left in `cmi.suspend_data`.
    secret: String,
}

/// Makes one short line of plain text, without the marks that could reorder the words around it.
fn name_part(text: &str) -> String {
    let is_odd = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    format!("{:.NAME_PART_LENGTH_AT_MOST$}", text.replace(is_odd, " ").trim())
}

impl Class {
    /// The unit that these names stand for. The defaults are the served scenario and the course's mode.
    pub(crate) fn unit_named(&self, scenario: Option<&str>, mode: Option<&str>) -> Result<Unit, Refusal> {
        let library = &self.records.library;
        let entry = scenario.map_or(Ok(&library.entries[0]), |name| library.find(name))?;
        let mode = mode.map_or(Ok(self.records.settings.course_mode), mode_named)?;
        Ok(Unit { scenario: entry.name.clone(), mode: mode.name().to_owned() })
    }

    /// Returns the trainee's token, and the secret that the LMS is to keep. Only that secret leads back to
    /// the trainee, so a learner's id alone always enrols somebody new.
    pub(crate) fn launch_scorm(
        &self,
        unit: Unit,
        learner: &ScormLearner,
    ) -> Result<(Token, String), Refusal> {
        let id_with = |secret: &str| {
            format!("scorm-{}", id_from(&storm_protocol::wire::encode(&(secret, &learner.id, &unit))))
        };
        let is_known = self.records.register().trainee(&id_with(&learner.secret)).is_ok();
        let secret = if is_known { learner.secret.clone() } else { Token::fresh()?.as_str().to_owned() };
        let values = [("name", &*name_part(&learner.name)), ("id", &name_part(&learner.id))];
        let name = self.records.language().text("scorm-name", &values);
        let id = id_with(&secret);
        let launch =
            GradebookLaunch { unit, gradebook: Gradebook::Scorm, is_for_credit: learner.is_for_credit };
        Ok((self.launch_for_gradebook(&id, name.trim(), Some(&learner.language), launch)?, secret))
    }

    /// Returns the trainee's token. A person is one trainee for each of the platform's activities.
    pub(crate) fn launch_lti(
        &self,
        platform: &Platform,
        claims: &Claims,
        link: &str,
    ) -> Result<Token, Refusal> {
        let key = [&platform.issuer, &claims.deployment, claims.user()?, link];
        let id = format!("lti-{}", id_from(&storm_protocol::wire::encode(&key)));
        let name = claims.names().map(|name| name_part(&name)).find(|name| !name.is_empty());
        let unit = self.unit_named(claims.custom["scenario"].as_str(), claims.custom["mode"].as_str())?;
        let gradebook = Gradebook::Lti(claims.score_address(platform)?);
        let expects_result =
            gradebook.endpoint().is_some() || counts_for_credit(&unit.mode, &self.records.settings.credit);
        // A platform refuses a grade for an instructor who tries the activity.
        let is_for_credit = expects_result && (claims.is_learner() || !claims.is_staff());
        let launch = GradebookLaunch { unit, gradebook, is_for_credit };
        self.launch_for_gradebook(&id, name.as_ref().unwrap_or(&id), claims.locale(), launch)
    }

    /// An attempt continues from one launch to the next, unless it is finished, the trainer has assigned
    /// something else, or the unit or the credit has changed.
    fn launch_for_gradebook(
        &self,
        id: &str,
        name: &str,
        locale: Option<&str>,
        launch: GradebookLaunch,
    ) -> Result<Token, Refusal> {
        let entry = self.records.library.find(&launch.unit.scenario)?;
        let assignment = entry.assignment(mode_named(&launch.unit.mode)?, None, &[])?;
        let assignment = Assignment { seed: self.records.settings.seed, ..assignment };
        let language =
            locale.map(|tag| tag.replace('_', "-")).filter(|tag| entry.check_language(tag).is_ok());
        let gradebook = launch.gradebook.clone();
        let token = self.change_and_notify(&[id.to_owned()], |register| {
            if register.trainee(id).is_err() {
                register.enrol(Some(id), name, assignment.clone())?;
            }
            let is_finished =
                self.room_of(register, id).is_some_and(|(room, _)| room.summary().is_finished());
            let trainee = register.trainee_mut(id)?;
            if trainee.is_removed {
                return Err(Refusal::localizable(RefusalCode::Token, "refused-removed", &[]));
            }
            let is_same_launch = trainee.gradebook_launch.as_ref().is_some_and(|earlier| {
                earlier.unit == launch.unit && earlier.is_for_credit == launch.is_for_credit
            });
            let Assignment { scenario, mode, .. } = &trainee.assignment;
            let is_reassigned = *scenario != assignment.scenario || *mode != assignment.mode;
            if is_finished || is_reassigned || !is_same_launch {
                trainee.assignment = assignment;
                trainee.attempt = None;
            }
            trainee.gradebook_launch = Some(launch);
            // A language that the trainee has chosen in the player is kept.
            trainee.language = trainee.language.take().or(language);
            Ok(trainee.token.clone())
        })?;
        self.records.outbox.retry_gradebook(id, &gradebook);
        Ok(token)
    }
}
