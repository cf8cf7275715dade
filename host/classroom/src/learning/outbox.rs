//! A class's statement queues and their journal. Each queue that has something to send gets a sender thread.

#![expect(clippy::disallowed_methods, reason = "the clock only times the network")]

use std::collections::BTreeMap;
use std::io;
use std::mem::discriminant;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use storm_language::Language;
use storm_recording::xapi::{Statement, Verb};

use super::Gradebook;
use super::delivery::{Answer, Batch, DeliveryError};
use super::gradebook::Receipt;
use super::journal::{Journal, LRS, Line, Outgoing};
use super::queue::{Item, Queue};
use super::schedule::{Next, Tries};
use super::session::{Session, trainee_id};
use crate::learning::lti::Tool;
use crate::register::LmsSession;
use crate::settings::origin_of;
use crate::{Lrs, lock};

/// How long a learner's browser waits for the LMS to accept `terminated`.
const ENDING_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) struct Outbox {
    state: Mutex<State>,
    changed: Condvar,
    tool: Arc<Tool>,
}

pub(super) struct State {
    journal: Journal,
    /// The LRS's queue, and each registration's or gradebook's queue under its trainee's id.
    pub(super) queues: BTreeMap<String, Queue>,
    /// Where to send: the LRS, if the server has one, each session's endpoint, and each LTI line item.
    addresses: BTreeMap<String, Lrs>,
    /// The name of each begun session's queue, by the session's id.
    registrations: BTreeMap<String, String>,
}

/// The statements of one attempt, each with its key.
#[derive(Default)]
pub(crate) struct DueStatements {
    pub(crate) recording: String,
    pub(crate) statements: Vec<(String, Statement)>,
}

/// The state of a session after its learner has asked to leave.
#[derive(PartialEq)]
pub(crate) enum Ending {
    Terminated,
    /// The session has already sent `passed` or `failed`, so a pass waits for the next launch.
    PassHeld,
    /// The LMS accepts nothing more in this session.
    Lapsed,
    /// The LMS has not answered yet.
    Pending,
}

impl State {
    /// The address that a queue sends to.
    pub(super) fn address<'a>(&'a self, queue: &'a str) -> Option<(&'a str, &'a Lrs)> {
        let to = self.queues.get(queue)?.session.as_ref().map_or(queue, |session| &session.id);
        Some((to, self.addresses.get(to)?))
    }

    fn queue_of(&mut self, to: &str) -> Option<&mut Queue> {
        let is_own_name = to == LRS || self.queues.get(to).is_some_and(|queue| queue.gradebook.is_some());
        let name = if is_own_name { to } else { self.registrations.get(to)? };
        Some(self.queues.entry(name.to_owned()).or_default())
    }

    fn begin_session(&mut self, to: &str, Statement { actor, context, object, timestamp, .. }: &Statement) {
        let Some(Ok(origin)) = self.addresses.get(to).map(|lrs| origin_of(&lrs.endpoint)) else { return };
        let name = trainee_id(&origin, actor, context.registration(), &object.id);
        self.queues.entry(name.clone()).or_default().open(Session::new(to, *timestamp));
        self.registrations.insert(to.to_owned(), name);
    }

    fn apply(&mut self, line: Line) {
        match line {
            Line::Address { to, endpoint, authorization } => {
                self.addresses.insert(to, Lrs { endpoint, authorization });
            }
            Line::Gradebook { to, gradebook } => {
                match gradebook.endpoint().cloned() {
                    Some(endpoint) => {
                        self.addresses.insert(to.clone(), Lrs { endpoint, authorization: None })
                    }
                    None => self.addresses.remove(&to),
                };
                self.queues.entry(to).or_default().gradebook = Some(gradebook);
            }
            Line::Superseded { to } => self.queue_of(&to).into_iter().for_each(Queue::supersede_pending),
            Line::Held { queue, statement } => _ = self.queues.entry(queue).or_default().hold(statement),
            Line::Queued { to, statement: outgoing } => {
                let is_new = to != LRS && !self.registrations.contains_key(&to);
                if is_new && outgoing.statement.verb == Verb::Initialized {
                    self.begin_session(&to, &outgoing.statement);
                }
                match self.queue_of(&to) {
                    Some(queue) if queue.gradebook.is_some() => queue.enqueue_outcome(&to, outgoing),
                    Some(queue) => queue.enqueue(&to, outgoing),
                    None => {}
                }
            }
            Line::Delivered { to, id } => {
                let has_address = self.addresses.contains_key(&to);
                if let Some(queue) = self.queue_of(&to) {
                    queue.backoff.is_store |= has_address;
                    queue.mark_delivered(&to, &id);
                }
            }
            Line::Rejected { to, id, why } => {
                if let Some(queue) = self.queue_of(&to) {
                    queue.mark_rejected(&id, why);
                }
            }
        }
    }

    fn add(&mut self, line: Line) {
        self.journal.add(&line);
        self.apply(line);
    }

    /// The statements that the queue has never been given.
    fn new_statements(&self, name: &str, mut due: DueStatements) -> Vec<Statement> {
        if let Some(queue) = self.queues.get(name) {
            due.statements.retain(|(key, statement)| {
                let is_second =
                    name != LRS && statement.verb == Verb::Completed && queue.has(Verb::Completed);
                let former_ids = || queue.former_actors.ids(&due.recording, key, statement);
                let is_known = |id: &String| queue.known.contains(id);
                !(is_second || is_known(&statement.id) || former_ids().iter().any(is_known))
            });
        }
        due.statements.into_iter().map(|(_, statement)| statement).collect()
    }

    /// The trainee's queue, which from now on sends to this gradebook.
    fn gradebook_queue(&mut self, trainee: &str, gradebook: &Gradebook) -> &mut Queue {
        if self.queues.get(trainee).and_then(|queue| queue.gradebook.as_ref()) != Some(gradebook) {
            self.add(Line::Gradebook { to: trainee.to_owned(), gradebook: gradebook.clone() });
        }
        self.queues.entry(trainee.to_owned()).or_default()
    }

    fn session(&mut self, queue: &str, id: &str) -> Option<&mut Session> {
        self.queues.get_mut(queue)?.session.as_mut().filter(|session| session.id == id)
    }
}

/// Drops the answers of earlier LRS addresses, so that a corrected address is sent every statement.
fn forget_other_stores(lines: &mut Vec<Line>) {
    let is_address = |line: &Line| matches!(line, Line::Address { to, .. } if to == LRS);
    let mut addresses = (0..lines.len()).filter(|position| is_address(&lines[*position]));
    // A journal from release 0.1 names no LRS, so its answers are attributed to the first LRS that is named.
    addresses.next();
    let Some(last) = addresses.next_back() else { return };
    let present = lines.split_off(last);
    lines.retain(|line| !matches!(line, Line::Delivered { to, .. } | Line::Rejected { to, .. } if to == LRS));
    lines.extend(present);
}

impl Outbox {
    pub(crate) fn open(path: &Path, lrs: Option<Lrs>, tool: Arc<Tool>) -> io::Result<Arc<Self>> {
        let (mut journal, mut lines) = Journal::open(path)?;
        let earlier = lines.iter().rev().find_map(|line| match line {
            Line::Address { to, endpoint, .. } if to == LRS => Some(endpoint),
            _ => None,
        });
        if let Some(lrs) = lrs.as_ref().filter(|lrs| earlier != Some(&lrs.endpoint)) {
            let line =
                Line::Address { to: LRS.to_owned(), endpoint: lrs.endpoint.clone(), authorization: None };
            journal.add(&line);
            lines.push(line);
        }
        forget_other_stores(&mut lines);
        let mut state = State { journal, queues: [].into(), addresses: [].into(), registrations: [].into() };
        lines.into_iter().for_each(|line| state.apply(line));
        state.addresses.remove(LRS);
        state.addresses.extend(lrs.map(|lrs| (LRS.to_owned(), lrs)));
        // The server may have been stopped while it waited for an answer.
        for queue in state.queues.values_mut() {
            for item in &mut queue.pending {
                // A gradebook also answers 409 if it has a later grade, so a refusal must not become a receipt.
                item.is_in_doubt = item.was_queued && (queue.gradebook.is_none() || item.refusal.is_none());
            }
        }
        let names: Vec<_> = state.queues.keys().cloned().collect();
        let outbox = Arc::new(Self { state: Mutex::new(state), changed: Condvar::new(), tool });
        names.iter().for_each(|name| outbox.dispatch(outbox.state(), name));
        Ok(outbox)
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// A session's token can be fetched only once, so this returns when it is on the disk.
    pub(crate) fn add_address(&self, to: &str, Lrs { endpoint, authorization }: Lrs) -> io::Result<()> {
        let mut state = self.state();
        state.add(Line::Address { to: to.to_owned(), endpoint, authorization });
        state.journal.flush()?;
        state.journal.handle()?.sync_data()
    }

    pub(crate) fn queue_for_lrs(self: &Arc<Self>, due: DueStatements) {
        let mut state = self.state();
        for statement in state.new_statements(LRS, due) {
            state.add(Line::Queued { to: LRS.to_owned(), statement: statement.into() });
        }
        self.dispatch(state, LRS);
    }

    /// Queues statements for a registration. They are kept even if the launch is over or another has replaced
    /// it.
    pub(crate) fn queue_for_lms(
        self: &Arc<Self>,
        trainee: &str,
        launch: &LmsSession,
        due: DueStatements,
        is_over: bool,
        language: &str,
    ) {
        let mut state = self.state();
        let learner = &launch.learner;
        if state.addresses.contains_key(&launch.id) && !state.registrations.contains_key(&launch.id) {
            let statement = Outgoing::boundary(launch.boundary_statement(Verb::Initialized, language));
            state.add(Line::Queued { to: launch.id.clone(), statement });
        }
        for statement in state.new_statements(trainee, due) {
            state.add(Line::Held { queue: trainee.to_owned(), statement });
        }
        let mut ends_session = false;
        if let Some(session) = state.session(trainee, &launch.id) {
            session.learner = Some(learner.clone());
            ends_session = is_over && !session.is_ending;
        }
        while let Some(queue) = state.queues.get(trainee)
            && let Some((statement, session)) = queue.next_to_adopt(ends_session).zip(queue.session.as_ref())
        {
            let to = session.id.clone();
            state.add(Line::Queued { to, statement: statement.into() });
        }
        if let Some(session) = state.session(trainee, &launch.id).filter(|_| ends_session) {
            let statement = session.adopt(launch.boundary_statement(Verb::Terminated, language), learner);
            state.add(Line::Queued { to: launch.id.clone(), statement: Outgoing::boundary(statement) });
        }
        self.dispatch(state, trainee);
    }

    pub(crate) fn queue_for_gradebook(
        self: &Arc<Self>,
        trainee: &str,
        gradebook: &Gradebook,
        outcome: Statement,
    ) {
        let mut state = self.state();
        let queue = state.gradebook_queue(trainee, gradebook);
        if !queue.known.contains(&outcome.id) {
            let statement = queue.after_best(outcome).into();
            state.add(Line::Queued { to: trainee.to_owned(), statement });
        }
        self.dispatch(state, trainee);
    }

    /// Sends a waiting outcome at once, since a new launch may have mended what held it up.
    pub(crate) fn retry_gradebook(self: &Arc<Self>, trainee: &str, gradebook: &Gradebook) {
        let mut state = self.state();
        let queue = state.gradebook_queue(trainee, gradebook);
        queue.backoff.retry_now();
        queue.pending.iter_mut().for_each(|item| item.tries = Tries::default());
        self.dispatch(state, trainee);
    }

    /// The best outcome for the trainee's gradebook, and whether it is still pending.
    pub(crate) fn best_outcome(&self, trainee: &str) -> Option<(Statement, bool)> {
        let state = self.state();
        let queue = state.queues.get(trainee)?;
        Some((queue.best.clone()?, !queue.pending.is_empty()))
    }

    /// Records what a SCORM package's page has done with an outcome. A repeated receipt changes nothing.
    pub(crate) fn record_receipt(&self, trainee: &str, id: &str, receipt: Receipt) {
        let mut state = self.state();
        let Some(queue) = state.queues.get(trainee) else { return };
        let item = queue.position(id).map(|position| &queue.pending[position]);
        let to = trainee.to_owned();
        let id = id.to_owned();
        let line = match receipt {
            Receipt::Stored if item.is_some() || queue.superseded.iter().any(|outcome| outcome.id == id) => {
                Line::Delivered { to, id }
            }
            Receipt::Superseded if item.is_some() => Line::Superseded { to },
            Receipt::Refused { why } if item.is_some_and(|item| item.refusal.is_none()) => {
                Line::Rejected { to, id, why: format!("{:.200}", why.replace(char::is_control, " ")) }
            }
            _ => return,
        };
        state.add(line);
        _ = state.journal.flush();
    }

    /// Waits until the LMS has accepted `terminated`, the session has lapsed, or the timeout has passed.
    pub(crate) fn await_ending(&self, trainee: &str, session: &str) -> Ending {
        let ending = |state: &State| {
            let Some(queue) = state.queues.get(trainee) else { return Ending::Lapsed };
            match queue.session.as_ref().filter(|latest| latest.id == session) {
                Some(latest) if latest.is_terminated => {
                    let is_held = |item: &Item| item.verb() == Verb::Passed && !item.was_queued;
                    let is_pass_held = latest.has_pass_or_fail && queue.pending.iter().any(is_held);
                    if is_pass_held { Ending::PassHeld } else { Ending::Terminated }
                }
                Some(latest) if !latest.is_closed && !queue.backoff.is_locked_out() => Ending::Pending,
                _ => Ending::Lapsed,
            }
        };
        let mut state = self.state();
        if let Some(queue) = state.queues.get_mut(trainee) {
            queue.backoff.retry_now();
        }
        self.changed.notify_all();
        let waited =
            self.changed.wait_timeout_while(state, ENDING_TIMEOUT, |state| ending(state) == Ending::Pending);
        ending(&waited.unwrap_or_else(PoisonError::into_inner).0)
    }

    /// Writes the journal, and starts a sender thread for the queue if it needs one.
    fn dispatch(self: &Arc<Self>, mut state: MutexGuard<'_, State>, name: &str) {
        // If the disk is full, the lost statements are rebuilt from the recordings at the next start.
        _ = state.journal.flush();
        self.changed.notify_all();
        if let Some(queue) = state.queues.get_mut(name)
            && !queue.has_sender
            && queue.pending.iter().any(|item| item.queued.is_some())
        {
            let (outbox, name) = (self.clone(), name.to_owned());
            let thread = std::thread::Builder::new().name("delivery".to_owned());
            queue.has_sender = thread.spawn(move || outbox.deliver(&name)).is_ok();
        }
    }

    /// The sender thread. One thread serves all the sessions of a registration, so no statement is sent in
    /// two sessions at once.
    fn deliver(&self, name: &str) {
        while let Some(batch) = self.await_batch(name) {
            // The journal is synced first, so that a statement that is resent after a crash is identical.
            let journal = self.state().journal.handle();
            _ = journal.and_then(|file| file.sync_data());
            self.record_answer(name, &batch, batch.send(&self.tool));
        }
    }

    fn await_batch(&self, name: &str) -> Option<Batch> {
        let mut state = self.state();
        loop {
            let now = Instant::now();
            let queue = state.queues.get(name)?;
            match state.address(name).map_or(Next::Nothing, |(to, lrs)| queue.next(to, lrs, now)) {
                Next::Send(batch) => return Some(batch),
                Next::Wait(time) => {
                    let waited = self.changed.wait_timeout(state, time - now);
                    state = waited.unwrap_or_else(PoisonError::into_inner).0;
                }
                Next::Nothing => {
                    state.queues.get_mut(name)?.has_sender = false;
                    return None;
                }
            }
        }
    }

    fn record_answer(&self, name: &str, batch: &Batch, answer: Answer) {
        let mut state = self.state();
        let Some(queue) = state.queues.get_mut(name) else { return };
        let recipient = queue.recipient(name);
        let warn = |error: &DeliveryError| {
            tracing::warn!("{}", error.localize(recipient, &batch.lrs.endpoint, &Language::default()));
        };
        if let Answer::Failed { trouble, .. } = &answer
            && queue.backoff.error.as_ref().map(discriminant) != Some(discriminant(trouble))
        {
            warn(trouble);
        }
        for line in queue.handle_answer(batch, answer, Instant::now()) {
            if let Line::Rejected { why, .. } = &line {
                warn(&DeliveryError::Refused(why.clone()));
            }
            state.add(line);
        }
        _ = state.journal.flush();
        self.changed.notify_all();
    }
}
