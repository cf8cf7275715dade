//! Works out which statements are due for an attempt, and where they go.

use std::time::Duration;

use storm_recording::xapi::{HOME, Launch, Learner, Report, counts_for_credit};
use storm_recording::{Attempt, Header};

use super::Records;
use crate::learning::{DueStatements, Ending, outcome_of};
use crate::refusal::Refusal;
use crate::register::{AttemptRecord, LmsSession, Trainee};

/// One trainee's place in an attempt.
struct Participation<'a> {
    record: &'a AttemptRecord,
    seat: usize,
    header: &'a Header,
    attempt: &'a Attempt,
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
            let elapsed = || Duration::from_millis(attempt.figures(seat).millis);
            let last_worked = || header.started.checked_add(elapsed()).unwrap_or(header.started);
            let home_page = register.home_page.as_deref().unwrap_or(HOME);
            let learner = || Learner::new(home_page, &trainee.id, &trainee.name, header);
            if let Some(launch) = trainee.gradebook_launch.as_ref().filter(|_| place.is_for_gradebook) {
                // As in cmi5, a unit that only shows the job is completed by watching it.
                let learner = Learner { launch: Some(Launch::default()), ..learner() };
                let is_graded = counts_for_credit(&record.mode, &self.settings.credit);
                if let Some(outcome) = outcome_of(self.due(learner, &part, is_over).statements, is_graded) {
                    self.outbox.queue_for_gradebook(&trainee.id, &launch.gradebook, outcome);
                }
            }
            match trainee.launch.as_ref().filter(|session| session.scenario == record.scenario) {
                // An attempt that ended before this launch has been reported already, and may not have been
                // for credit.
                Some(session) if !is_current && last_worked() < session.started => {}
                Some(session) => {
                    let due = self.due_in_session(session, &part, is_over);
                    let ends_session = is_current && is_over;
                    self.queue_for_lms(&trainee.id, session, due, ends_session);
                    if ends_session {
                        _ = self.note_ending(trainee, session, true, Some(&record.id));
                    }
                }
                None if self.settings.lrs.is_some() => {
                    self.outbox.queue_for_lrs(self.due(learner(), &part, is_over));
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
        let (mut due, mut concluded) = (DueStatements::default(), None);
        if let Some(record) =
            register.attempt_of(trainee).filter(|record| record.scenario == session.scenario)
            && let Some(seat) = record.seat_of(&trainee.id)
            && let Ok(Some(recording)) = self.store.read_recording(record)
        {
            let attempt = recording.attempt();
            let part = Participation { record, seat, header: &recording.header, attempt: &attempt };
            due = self.due_in_session(session, &part, true);
            concluded = attempt.is_finished().then_some(&record.id);
        }
        self.queue_for_lms(&trainee.id, session, due, ends_session);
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

    pub(crate) fn queue_for_lms(&self, trainee: &str, session: &LmsSession, due: DueStatements, ends: bool) {
        self.outbox.queue_for_lms(trainee, session, due, ends || session.is_over, &self.settings.language);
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
