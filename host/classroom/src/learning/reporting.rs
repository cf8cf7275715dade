//! Which statements an attempt is due, and where they go.

use std::sync::Arc;

use serde_json::Value;
use storm_recording::xapi::{Learner, id_from, statements};
use storm_recording::{Attempt, Header, Recording};
use storm_world::ticks_in;

use super::outbox::LRS;
use crate::class::Class;
use crate::register::{LmsSession, Place, Register, Sitting, Trainee};
use crate::wire::Refusal;

fn is_finished(attempt: &Attempt) -> bool {
    attempt.standing.as_ref().is_some_and(|own| own.procedure != "incomplete")
}

impl LmsSession {
    /// `initialized` and `terminated`, which are about the session and not about an attempt.
    pub(super) fn bookend(&self, verb: &str, language: &str) -> Vec<Value> {
        let header: Header = Header {
            id: self.id.clone(),
            started: self.started,
            title: self.title.clone(),
            language: language.to_owned(),
            ..Header::default()
        };
        let mut time: Attempt = Attempt::default();
        time.tick = ticks_in(storm_recording::now().duration_since(self.started).as_secs_f64().max(0.0));
        statements(&header, &time, &self.learner, true)
            .into_iter()
            .filter(|(key, _)| key == verb)
            .map(|(_, own)| own)
            .collect()
    }

    /// For what is told once in a registration, whatever the attempt.
    fn lasting_id(&self, verb: &str) -> String {
        id_from(&format!(
            "{} {} {} {verb}",
            self.learner.registration, self.learner.activity, self.learner.actor
        ))
    }
}

impl Class {
    /// What the trainer's page shows of the statements.
    pub(crate) fn deliveries(&self) -> impl serde::Serialize + use<> {
        self.outbox.tally()
    }

    /// `has_gone` says which seats have left the attempt.
    pub(crate) fn report(
        &self,
        sitting: &Sitting,
        header: &Header,
        attempt: &Attempt,
        has_gone: &dyn Fn(usize) -> bool,
    ) {
        let register: Arc<Register> = self.register();
        for (seat, place) in sitting.places.iter().enumerate() {
            let Ok(trainee) = register.trainee(&place.trainee) else { continue };
            let is_present: bool = trainee.attempt.as_ref() == Some(&sitting.id);
            let is_over: bool = !is_present || (is_finished(attempt) && has_gone(seat));
            match &trainee.launch {
                Some(session) if is_present && !session.is_over => {
                    _ = self.tell_lms(trainee, session, Some((sitting, place, header, attempt)), is_over);
                }
                None if self.settings.lrs.is_some() => {
                    let learner: Learner = Learner {
                        role: Some(place.role_word.clone()),
                        ..Learner::new(&trainee.id, &trainee.name, header)
                    };
                    // Until it is over, going back may yet turn a failure into a pass.
                    let due = statements(header, attempt, &learner, is_over)
                        .into_iter()
                        .filter(|(key, _)| is_over || key != "failed");
                    self.outbox.queue(LRS, due.map(|(_, statement)| statement).collect());
                }
                _ => {}
            }
        }
    }

    pub(crate) fn report_from_disk(&self, sitting: &Sitting) {
        if let Ok(Some(recording)) = self.store.read_recording(&sitting.id) {
            self.report(sitting, &recording.header, &Attempt::of(&recording.entries), &|_| false);
        }
    }

    /// Tells the LMS what there is to tell, and that the session is over.
    pub(crate) fn end_session(&self, id: &str) -> Result<(), Refusal> {
        let register: Arc<Register> = self.register();
        let trainee: &Trainee = register.trainee(id)?;
        let Some(session) = trainee.launch.as_ref().filter(|own| !own.is_over) else { return Ok(()) };
        let sitting: Option<&Sitting> = trainee.attempt.as_ref().and_then(|own| register.sitting(own));
        let recording: Option<Recording> = sitting.and_then(|own| self.store.read_recording(&own.id).ok()?);
        let attempt: Attempt = recording.as_ref().map(|own| Attempt::of(&own.entries)).unwrap_or_default();
        let all = sitting.zip(recording.as_ref()).and_then(|(sitting, recording)| {
            Some((sitting, sitting.places.iter().find(|own| own.trainee == id)?, &recording.header, &attempt))
        });
        self.tell_lms(trainee, session, all, true)
    }

    fn tell_lms(
        &self,
        trainee: &Trainee,
        session: &LmsSession,
        attempt: Option<(&Sitting, &Place, &Header, &Attempt)>,
        is_over: bool,
    ) -> Result<(), Refusal> {
        let (mut due, mut concluded): (Vec<Value>, Option<String>) = Default::default();
        if let Some((sitting, place, header, attempt)) =
            attempt.filter(|own| own.0.scenario == session.scenario)
        {
            let learner: Learner = Learner { role: Some(place.role_word.clone()), ..session.learner.clone() };
            let may_fail: bool = is_over && !self.outbox.has_seen(&session.id, &session.lasting_id("passed"));
            for (key, mut statement) in statements(header, attempt, &learner, false) {
                match key.as_str() {
                    "initialized" => continue,
                    "failed" if !may_fail => continue,
                    "completed" | "passed" => statement["id"] = session.lasting_id(&key).into(),
                    _ => {}
                }
                due.push(statement);
            }
            concluded = is_finished(attempt).then(|| sitting.id.clone());
        }
        let language: &str = &self.settings.language;
        // The first is there already, unless the server was stopped just as the session began.
        let first: Vec<Value> = session.bookend("initialized", language);
        let last: Vec<Value> = if is_over { session.bookend("terminated", language) } else { Vec::new() };
        self.outbox.queue(&session.id, [first, due, last].concat());
        if !is_over {
            return Ok(());
        }
        self.change(|register| {
            let same =
                register.trainee_mut(&trainee.id)?.launch.iter_mut().filter(|own| own.id == session.id);
            same.for_each(|own| (own.is_over, own.concluded) = (true, concluded.clone()));
            Ok(())
        })
    }
}
