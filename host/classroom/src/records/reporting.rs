//! Works out which statements are due for an attempt, and where they go.

use std::time::Duration;

use jiff::Timestamp;
use storm_recording::xapi::{HOME, Learner, Report};
use storm_recording::{Attempt, Header};

use super::Records;
use crate::learning::{DueStatements, Ending};
use crate::refusal::Refusal;
use crate::register::{AttemptRecord, LmsSession, Trainee};

/// One trainee's place in an attempt.
struct Participation<'a> {
    record: &'a AttemptRecord,
    seat: usize,
    header: &'a Header,
    attempt: &'a Attempt,
}

impl Participation<'_> {
    /// The time of the outcome, or else of the last event.
    fn last_worked(&self) -> Timestamp {
        let elapsed = Duration::from_millis(self.attempt.figures(self.seat).millis);
        self.header.started.checked_add(elapsed).unwrap_or(self.header.started)
    }
}

impl Records {
    /// `has_gone` says which seats have left the attempt.
    pub(crate) fn report(
        &self,
        record: &AttemptRecord,
        header: &Header,
        attempt: &Attempt,
        has_gone: &dyn Fn(usize) -> bool,
    ) {
        let register = self.register();
        for (seat, place) in record.places.iter().enumerate() {
            let Ok(trainee) = register.trainee(&place.trainee) else { continue };
            let part = Participation { record, seat, header, attempt };
            let is_current = trainee.attempt.as_ref() == Some(&record.id);
            let is_over = !is_current || (attempt.is_finished() && has_gone(seat));
            match trainee.launch.as_ref().filter(|session| session.scenario == record.scenario) {
                // An attempt that ended before this launch has been reported already, and may not have been
                // for credit.
                Some(session) if !is_current && part.last_worked() < session.started => {}
                Some(session) => {
                    let due = self.due_in_session(session, &part, is_over);
                    let ends_session = is_current && is_over;
                    self.queue_for_lms(trainee, session, due, ends_session);
                    if ends_session {
                        _ = self.note_ending(trainee, session, true, Some(&record.id));
                    }
                }
                None if self.settings.lrs.is_some() => {
                    let home_page = register.home_page.as_deref().unwrap_or(HOME);
                    let learner = Learner::new(home_page, &trainee.id, &trainee.name, header);
                    self.outbox.queue_for_lrs(self.due(learner, &part, is_over));
                }
                None => {}
            }
        }
    }

    pub(crate) fn report_from_disk(&self, record: &AttemptRecord) {
        if let Ok(Some(recording)) = self.store.read_recording(record) {
            self.report(record, &recording.header, &recording.attempt(), &|_| false);
        }
    }

    /// Sends the LMS the remaining statements and `terminated`, and waits for its answer.
    pub(crate) fn end_session(&self, trainee: &Trainee) -> Result<Ending, Refusal> {
        let Some(session) = &trainee.launch else { return Ok(Ending::Terminated) };
        self.conclude(trainee, session, true)?;
        Ok(self.outbox.await_ending(&trainee.id, &session.id))
    }

    /// Reports the trainee's current attempt. If the attempt is finished, its outcome is final.
    pub(crate) fn conclude(
        &self,
        trainee: &Trainee,
        session: &LmsSession,
        ends_session: bool,
    ) -> Result<(), Refusal> {
        let register = self.register();
        let record = trainee.attempt.as_ref().and_then(|id| register.attempt_record(id));
        let (mut due, mut concluded) = (DueStatements::default(), None);
        if let Some(record) = record.filter(|record| record.scenario == session.scenario)
            && let Some(seat) = record.places.iter().position(|place| place.trainee == trainee.id)
            && let Ok(Some(recording)) = self.store.read_recording(record)
        {
            let attempt = recording.attempt();
            let part = Participation { record, seat, header: &recording.header, attempt: &attempt };
            due = self.due_in_session(session, &part, true);
            concluded = attempt.is_finished().then_some(&record.id);
        }
        self.queue_for_lms(trainee, session, due, ends_session);
        self.note_ending(trainee, session, ends_session, concluded)
    }

    fn due(&self, learner: Learner, part: &Participation<'_>, is_over: bool) -> DueStatements {
        let Participation { record, seat, header, attempt } = *part;
        let place = &record.places[seat];
        let learner = &Learner { role: Some(place.role_word.clone()), ..learner };
        let report =
            Report { header, attempt, seat, member: &place.trainee, learner, credit: &self.settings.credit };
        DueStatements { recording: header.id.clone(), statements: report.statements(is_over) }
    }

    fn due_in_session(&self, session: &LmsSession, part: &Participation<'_>, is_over: bool) -> DueStatements {
        if !session.is_for_credit() {
            return DueStatements::default();
        }
        let mut due = self.due(session.learner.clone(), part, is_over);
        // `initialized` and `terminated` belong to the session, which may span several attempts.
        due.statements.retain(|(_, statement)| !statement.verb.is_session_boundary());
        due
    }

    fn queue_for_lms(&self, trainee: &Trainee, session: &LmsSession, due: DueStatements, ends_session: bool) {
        self.outbox.queue_for_lms(
            &trainee.id,
            session,
            due,
            ends_session || session.is_over,
            &self.settings.language,
        );
    }

    fn note_ending(
        &self,
        trainee: &Trainee,
        session: &LmsSession,
        ends_session: bool,
        concluded: Option<&String>,
    ) -> Result<(), Refusal> {
        if (session.is_over || !ends_session) && session.concluded.as_ref() == concluded {
            return Ok(());
        }
        self.change(|register| {
            let latest = register.trainee_mut(&trainee.id)?.launch.as_mut();
            if let Some(latest) = latest.filter(|latest| latest.id == session.id) {
                latest.is_over |= ends_session;
                latest.concluded = concluded.cloned();
            }
            Ok(())
        })
    }
}
