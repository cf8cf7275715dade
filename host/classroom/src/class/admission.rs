//! Finds the trainee that a link is for, and their attempt.

use std::sync::Arc;

use storm_training::Mode;

use super::Class;
use crate::library::Title;
use crate::register::{Assignment, Place, Register, Sitting, Trainee};
use crate::room::Room;
use crate::wire::{Hello, PROTOCOL, Refusal};

const ATTEMPTS_EACH_AT_MOST: usize = 200;

impl Class {
    pub(crate) fn admits(&self, token: &str) -> bool {
        let register: Arc<Register> = self.register();
        register.join_token.is(token) || register.holder_of(token).is_some()
    }

    /// Gives the room, the seat, and the trainee's own token.
    pub(crate) fn admit(
        self: &Arc<Self>,
        token: &str,
        hello: &Hello,
    ) -> Result<(Arc<Room>, usize, String), Refusal> {
        if hello.protocol != PROTOCOL {
            let older: &str = if hello.protocol > PROTOCOL { "server" } else { "client" };
            let message: String = format!(
                "the client speaks protocol {} and the server {PROTOCOL}: update the {older}'s Storm",
                hello.protocol
            );
            return Err(Refusal::new("protocol", message));
        }
        let register: Arc<Register> = self.register();
        let known: Option<&Trainee> = register.holder_of(token);
        let is_settled = |own: &&Trainee| {
            own.attempt.is_some()
                && !hello.again
                && (hello.language.is_none() || hello.language == own.language)
        };
        known.into_iter().try_for_each(|trainee| self.check_wishes(&register, trainee, hello))?;
        let id: String = match known.filter(is_settled) {
            Some(trainee) => trainee.id.clone(),
            None => {
                let ids: Vec<String> = known.iter().map(|own| own.id.clone()).collect();
                self.change_for(&ids, |register| self.seat(register, token, hello))?
            }
        };
        let register: Arc<Register> = self.register();
        let (room, seat) = self
            .room_of(&register, &id)
            .ok_or_else(|| Refusal::new("reassigned", "the trainer has given you another attempt"))?;
        Ok((room, seat, register.trainee(&id)?.token.as_str().to_owned()))
    }

    fn check_wishes(&self, register: &Register, trainee: &Trainee, hello: &Hello) -> Result<(), Refusal> {
        let Assignment { scenario, role, mode, team, .. } = &trainee.assignment;
        if let (Some(wish), Ok(title)) = (&hello.role, self.library.find(scenario))
            && title.assignment(Mode::default(), Some(wish), &[])?.role != *role
        {
            return Err(Refusal::wrong(format!("your role is `{role}`, and only the trainer can change it")));
        }
        let is_under_way: bool =
            self.room_of(register, &trainee.id).is_some_and(|(room, _)| !room.summary().is_finished());
        if hello.again && is_under_way && (team.is_some() || mode == Mode::Assess.name()) {
            return Err(Refusal::wrong("only the trainer can break off an assessment or a team's attempt"));
        }
        Ok(())
    }

    fn seat(&self, register: &mut Register, token: &str, hello: &Hello) -> Result<String, Refusal> {
        let id: String = match register.holder_of(token) {
            Some(trainee) => trainee.id.clone(),
            None if register.join_token.is(token) => {
                let number: String = (register.trainees.len() + 1).to_string();
                let name: String = hello.name.as_deref().map_or_else(
                    || self.voice().text("guest", &[("number", &number)]),
                    |own| own.trim().to_owned(),
                );
                register.enrol(None, &name, self.usual_assignment(hello.role.as_deref())?)?.id.clone()
            }
            None => return Err(Refusal::new("token", "this link is not one of this class")),
        };
        if hello.again {
            register.end_attempt_of(&id)?;
        }
        let trainee: &mut Trainee = register.trainee_mut(&id)?;
        if let Some(tag) = &hello.language {
            self.library
                .find(&trainee.assignment.scenario)
                .unwrap_or(&self.library.titles[0])
                .check_language(tag)?;
            trainee.language = Some(tag.clone());
        }
        if trainee.attempt.is_none() {
            self.begin_attempt(register, &id)?;
        }
        Ok(id)
    }

    /// For the trainee and their team.
    fn begin_attempt(&self, register: &mut Register, id: &str) -> Result<(), Refusal> {
        let Assignment { scenario, mode, team, seed, .. } = register.trainee(id)?.assignment.clone();
        let title: &Title = self.library.find(&scenario).map_err(|_| {
            Refusal::new(
                "unavailable",
                format!("the server no longer has {scenario}: ask the trainer to assign a scenario"),
            )
        })?;
        let has_place = |sitting: &&Sitting| sitting.places.iter().any(|place| place.trainee == id);
        if register.attempts.iter().filter(has_place).count() >= ATTEMPTS_EACH_AT_MOST {
            return Err(Refusal::new(
                "full",
                format!("a trainee has at most {ATTEMPTS_EACH_AT_MOST} attempts in one class"),
            ));
        }
        let is_mate = |own: &Trainee| {
            team.is_some() && own.assignment.team == team && own.assignment.scenario == scenario
        };
        let mates: Vec<String> = register
            .trainees
            .iter()
            .filter(|own| own.id != id && is_mate(own))
            .map(|own| own.id.clone())
            .collect();
        // Seeds in turn, so that neither a neighbour nor a second try has the same hidden fault.
        let earlier: usize = register.attempts.iter().filter(|own| own.scenario == scenario).count();
        let next: u64 = title.scenario.seed.wrapping_add(earlier as u64);
        let seed: Option<u64> = seed.or(title.scenario.content.drawn_defect(next).map(|_| next));
        let mut sitting: Sitting = Sitting {
            id: storm_recording::fresh_id(),
            scenario: scenario.clone(),
            mode,
            seed,
            places: Vec::new(),
        };
        for member in std::iter::once(id).chain(mates.iter().map(String::as_str)) {
            let trainee: &mut Trainee = register.trainee_mut(member)?;
            let role: String = trainee.assignment.role.clone();
            if trainee.attempt.is_none() && sitting.places.iter().all(|place| place.role != role) {
                trainee.attempt = Some(sitting.id.clone());
                sitting.places.push(Place {
                    trainee: member.to_owned(),
                    role_word: title.voice.word(&role),
                    role,
                });
            }
        }
        register.attempts.push(sitting);
        Ok(())
    }
}
