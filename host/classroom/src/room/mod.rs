//! A room is one attempt. While it is in use it runs on its own thread, so that no room waits for another.

mod faults;
mod guest;
mod keeper;
mod pace;
mod plan;
mod recall;
mod summary;

use std::sync::mpsc::{self, Receiver, SendError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use faults::HiddenFault;
pub(crate) use guest::{Guest, OUTBOX_BATCHES};
use keeper::Keeper;
use pace::now;
pub(crate) use summary::Summary;
use tokio::sync::OwnedSemaphorePermit;

use crate::class::Class;
use crate::lock;
use crate::register::Sitting;
use crate::store::Stamp;
use crate::wire::{Refusal, ToServer};

/// The planner and the expression language recurse.
const STACK_BYTES: usize = 8 << 20;
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Room {
    pub(crate) sitting: Sitting,
    /// `None` while the room sleeps, which means that it has no thread.
    mailbox: Mutex<Option<Sender<Letter>>>,
    summary: Mutex<Arc<Summary>>,
    /// The last floor plan that was drawn, with the summary's revision at the time.
    plan: Mutex<Option<(u64, Arc<str>)>>,
    faults: Mutex<Vec<HiddenFault>>,
    /// When the room's thread last began a round.
    heartbeat: Mutex<Instant>,
    /// The recording's length and modification time when the room last failed.
    troubled_file: Mutex<Stamp>,
}

/// A message to a room's thread.
pub(crate) enum Letter {
    Arrive(usize, Box<Guest>),
    /// A client's message, with its connection's number. The permit is released once the message is handled.
    Say(u64, ToServer, OwnedSemaphorePermit),
    Depart(u64),
    Nudge,
    Intervene(usize, Intervention, Sender<Result<(), Refusal>>),
    DrawPlan(Sender<()>),
}

pub(crate) enum Intervention {
    Inject(String),
    Rewind { ticks: Option<u64>, undoes_faults: bool },
}

impl Room {
    pub(crate) fn new(record: Sitting) -> Self {
        Self {
            sitting: record,
            mailbox: Mutex::default(),
            summary: Mutex::default(),
            plan: Mutex::default(),
            faults: Mutex::default(),
            heartbeat: Mutex::new(now()),
            troubled_file: Mutex::default(),
        }
    }

    pub(crate) fn summary(&self) -> Arc<Summary> {
        lock(&self.summary).clone()
    }

    fn publish(&self, summary: Summary) {
        let mut current = lock(&self.summary);
        *current = Arc::new(Summary { revision: current.revision + 1, ..summary });
    }

    /// Why the room cannot continue, in the trainer's language. A hung thread counts too.
    pub(crate) fn trouble(&self, class: &Class) -> Option<String> {
        let is_awake = lock(&self.mailbox).is_some();
        let is_hung = is_awake && lock(&self.heartbeat).elapsed() >= PATIENCE;
        self.summary().trouble.clone().or_else(|| is_hung.then(|| class.voice().text("refused-silent", &[])))
    }

    fn publish_trouble(&self, class: &Class, refusal: &Refusal) {
        let earlier: Arc<Summary> = self.summary();
        let message = refusal.in_language(&class.voice().language).message;
        if earlier.trouble.as_ref() != Some(&message) {
            tracing::error!("attempt {}: {}", self.sitting.id, refusal.message);
        }
        *lock(&self.troubled_file) = class.store.recording_stamp(&self.sitting.id);
        self.publish(Summary { trouble: Some(message), present: Vec::new(), ..Summary::clone(&earlier) });
    }

    /// Sends the room a message, and wakes the room if it sleeps.
    pub(crate) fn post(self: &Arc<Self>, class: &Arc<Class>, message: Letter) {
        let mut mailbox = lock(&self.mailbox);
        let sent: Result<(), SendError<Letter>> = match &*mailbox {
            Some(sender) => sender.send(message),
            None => Err(SendError(message)),
        };
        let Err(SendError(message)) = sent else { return };
        let ((sender, messages), room, shared) = (mpsc::channel(), self.clone(), class.clone());
        *lock(&self.heartbeat) = now();
        _ = sender.send(message);
        let thread = std::thread::Builder::new().name("room".to_owned()).stack_size(STACK_BYTES);
        *mailbox = match thread.spawn(move || room.keep(&shared, &messages)) {
            Ok(_) => Some(sender),
            Err(error) => {
                let refusal = Refusal::said("server", "refused-thread", &[("cause", &error.to_string())]);
                self.publish_trouble(class, &refusal);
                None
            }
        };
    }

    /// Sends a message that a sleeping room does not need.
    pub(crate) fn post_if_awake(&self, message: Letter) {
        if let Some(sender) = &*lock(&self.mailbox) {
            _ = sender.send(message);
        }
    }

    pub(crate) fn nudge(&self) {
        self.post_if_awake(Letter::Nudge);
    }

    /// Injects a fault or rewinds. Returns once the change is on the disk.
    pub(crate) fn intervene(
        self: &Arc<Self>,
        class: &Arc<Class>,
        seat: usize,
        intervention: Intervention,
    ) -> Result<(), Refusal> {
        let (reply, answer) = mpsc::channel();
        self.post(class, Letter::Intervene(seat, intervention, reply));
        let no_answer = || self.trouble(class).unwrap_or_else(|| class.voice().text("refused-silent", &[]));
        answer.recv_timeout(PATIENCE).unwrap_or_else(|_| Err(Refusal::new("server", no_answer())))
    }

    /// The world from above, as SVG.
    pub(crate) fn plan(self: &Arc<Self>, class: &Arc<Class>) -> Option<Arc<str>> {
        let summary: Arc<Summary> = self.summary();
        if summary.trouble.is_none()
            && lock(&self.plan).as_ref().is_none_or(|(revision, _)| *revision != summary.revision)
        {
            let (reply, answer) = mpsc::channel();
            self.post(class, Letter::DrawPlan(reply));
            _ = answer.recv_timeout(PATIENCE / 10);
        }
        lock(&self.plan).as_ref().map(|(_, plan)| plan.clone())
    }

    fn keep(&self, class: &Class, messages: &Receiver<Letter>) {
        let Err(refusal) = Keeper::open(self, class).and_then(|worker| worker.run(messages)) else { return };
        self.publish_trouble(class, &refusal);
        // The next message restarts the room from what is on the disk.
        *lock(&self.mailbox) = None;
        for message in messages.try_iter() {
            if let Letter::Arrive(_, guest) = message {
                let refusal = class.refusal_for(&guest.token, None, &refusal);
                guest.dismiss(refusal);
            }
        }
    }
}
