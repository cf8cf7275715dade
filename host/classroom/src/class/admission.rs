//! Finds the trainee that a link is for, and their attempt.

use std::sync::Arc;

use storm_protocol::wire::Hello;
use storm_training::Mode;

use super::Class;
use super::seeds::next_seed;
use crate::refusal::{Refusal, RefusalCode};
use crate::register::{Assignment, AttemptRecord, Place, Register, Trainee, is_same_name};
use crate::room::Room;
use crate::store::Checkpoint;

const ATTEMPTS_EACH_AT_MOST: usize = 200;

impl Class {
    pub(crate) fn admits(&self, token: &str) -> bool {
        let register = self.records.register();
        register.join_token.is(token) || register.holder_of(token).is_some()
    }

    /// Returns the room, the seat and the trainee's personal token. `address` is where the connection comes
    /// from.
    pub(crate) fn admit(
        &self,
        token: &str,
        hello: &Hello,
        address: &str,
    ) -> Result<(Arc<Room>, usize, String), Refusal> {
        Refusal::require_protocol(hello.protocol)?;
        let register = self.records.register();
        let machine = format!("{address} {}", hello.machine.as_deref().unwrap_or_default());
        let machine = blake3::hash(machine.as_bytes()).to_string();
        let known = self.recognise(&register, token, hello, &machine)?;
        let asks_for_change =
            |known: &Trainee| hello.again || (hello.language.is_some() && hello.language != known.language);
        let id = match known {
            Some(trainee) if trainee.attempt.is_some() && !asks_for_change(trainee) => trainee.id.clone(),
            _ => {
                let prepare = |register: &mut _| self.prepare_trainee(register, token, hello, &machine);
                self.change_and_notify(known.map(|trainee| trainee.id.clone()).as_slice(), prepare)?
            }
        };
        let register = self.records.register();
        let (room, seat) = self.room_of(&register, &id).ok_or_else(Refusal::reassigned)?;
        Ok((room, seat, register.trainee(&id)?.token.as_str().to_owned()))
    }

    /// Finds the trainee that a link is for. Returns `None` for a newcomer.
    ///
    /// With the class's link, a name identifies a trainee only on the machine that enrolled them. Otherwise
    /// anybody could take over a classmate's attempt by typing their name.
    fn recognise<'a>(
        &self,
        register: &'a Register,
        token: &str,
        hello: &Hello,
        machine: &str,
    ) -> Result<Option<&'a Trainee>, Refusal> {
        let mut known = register.holder_of(token);
        if known.is_none() && !register.join_token.is(token) {
            return Err(Refusal::wrong_token());
        }
        if let (None, Some(name)) = (known, &hello.name) {
            let has_name = |trainee: &&Trainee| is_same_name(&trainee.name, name);
            let had_name = |other: &&Trainee| other.renamed_from.iter().any(|old| is_same_name(old, name));
            let local = || register.enrolled().filter(|trainee| trainee.machine.as_deref() == Some(machine));
            known = local().find(has_name).or_else(|| local().find(had_name));
            if let (None, Some(namesake)) = (known, register.enrolled().find(has_name)) {
                return Err(Refusal::request("refused-has-joined", &[("name", &namesake.name)]));
            }
        }
        known.into_iter().try_for_each(|trainee| self.check_hello(register, trainee, hello))?;
        Ok(known)
    }

    fn check_hello(&self, register: &Register, trainee: &Trainee, hello: &Hello) -> Result<(), Refusal> {
        let Assignment { scenario, role, mode, team, .. } = &trainee.assignment;
        if let (Some(requested), Ok(title)) = (&hello.role, self.records.library.find(scenario))
            && title.role(Some(requested), &[])? != *role
        {
            return Err(Refusal::request("refused-role", &[("role", role)]));
        }
        let is_under_way =
            self.room_of(register, &trainee.id).is_some_and(|(room, _)| !room.summary().is_finished());
        if hello.again && is_under_way && (team.is_some() || mode == Mode::Assess.name()) {
            return Err(Refusal::request("refused-again", &[]));
        }
        Ok(())
    }

    /// Enrols a newcomer, applies the hello's requests, and begins an attempt if there is none. Returns the
    /// trainee's id.
    fn prepare_trainee(
        &self,
        register: &mut Register,
        token: &str,
        hello: &Hello,
        machine: &str,
    ) -> Result<String, Refusal> {
        let id = match self.recognise(register, token, hello, machine)? {
            Some(trainee) => trainee.id.clone(),
            None => {
                let number = (register.trainees.len() + 1).to_string();
                let guest = self.records.language().text("guest", &[("number", &number)]);
                let name = hello.name.as_deref().map_or(guest.as_str(), str::trim);
                let assignment = self.default_assignment(register, hello.role.as_deref())?;
                let trainee = register.enrol(None, name, assignment)?;
                trainee.machine = Some(machine.to_owned());
                trainee.id.clone()
            }
        };
        if hello.again {
            // A team that has finished starts again together.
            for member in register.with_partners(&id)? {
                register.trainee_mut(&member)?.attempt = None;
            }
        }
        let trainee = register.trainee_mut(&id)?;
        if let Some(tag) = &hello.language {
            self.records.library.find_or_first(&trainee.assignment.scenario).check_language(tag)?;
            trainee.language = Some(tag.clone());
        }
        if trainee.attempt.is_none() {
            self.begin_attempt(register, &id)?;
        }
        Ok(id)
    }

    /// Begins one attempt for the trainee and the rest of their team.
    fn begin_attempt(&self, register: &mut Register, id: &str) -> Result<(), Refusal> {
        let Assignment { scenario, mode, team, seed, .. } = register.trainee(id)?.assignment.clone();
        let values = [("scenario", scenario.as_str())];
        let gone = |_| Refusal::localizable(RefusalCode::Unavailable, "refused-scenario-gone", &values);
        let title = self.records.library.find(&scenario).map_err(gone)?;
        if register.attempts.iter().filter_map(|record| record.seat_of(id)).count() >= ATTEMPTS_EACH_AT_MOST {
            let count = ATTEMPTS_EACH_AT_MOST.to_string();
            return Err(Refusal::localizable(RefusalCode::Full, "refused-attempts", &[("count", &count)]));
        }
        let is_mate = |other: &Assignment| team.is_some() && other.team == team && other.scenario == scenario;
        let mates = register.enrolled().filter(|other| other.id != id && is_mate(&other.assignment));
        let members: Vec<_> = [id.to_owned()].into_iter().chain(mates.map(|mate| mate.id.clone())).collect();
        let seed = seed.or_else(|| next_seed(register, title));
        let id = storm_recording::fresh_id();
        let mut record = AttemptRecord { id, scenario, mode, seed, places: Vec::new(), has_checkpoint: true };
        for member in members {
            let trainee = register.trainee_mut(&member)?;
            let role = trainee.assignment.role.clone();
            if trainee.attempt.is_none() && record.places.iter().all(|place| place.role != role) {
                trainee.attempt = Some(record.id.clone());
                let credit = &self.records.settings.credit;
                let is_for_gradebook =
                    trainee.gradebook_launch.iter().any(|launch| launch.takes(&record, credit));
                let role_word = title.localizer.word(&role);
                record.places.push(Place { trainee: member, role, role_word, is_for_gradebook });
            }
        }
        self.records.store.write_checkpoint(&record.id, &Checkpoint::default()).map_err(Refusal::storage)?;
        register.attempts.push(record);
        Ok(())
    }
}
