//! A room is one attempt. While anybody needs it, a thread of its own runs it, so that none waits for another.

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
    /// None while it sleeps.
    mailbox: Mutex<Option<Sender<Letter>>>,
    summary: Mutex<Arc<Summary>>,
    /// The last one that was drawn, with the summary's revision.
    plan: Mutex<Option<(u64, Arc<str>)>>,
    faults: Mutex<Vec<HiddenFault>>,
    /// When its thread last began a round.
    heartbeat: Mutex<Instant>,
    /// Its recording, as that was when its trouble was found.
    troubled_file: Mutex<Stamp>,
}

pub(crate) enum Letter {
    Arrive(usize, Box<Guest>),
    /// From a connection. The permit is given back once the message has been dealt with.
    Say(u64, ToServer, OwnedSemaphorePermit),
    Depart(u64),
    /// The register has changed.
    Nudge,
    Intervene(usize, Intervention, Sender<Result<(), Refusal>>),
    DrawPlan(Sender<()>),
}

pub(crate) enum Intervention {
    Inject(String),
    Rewind { ticks: Option<u64>, undoes_faults: bool },
}

impl Room {
    pub(crate) fn new(sitting: Sitting) -> Self {
        Self {
            sitting,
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
        let mut own = lock(&self.summary);
        *own = Arc::new(Summary { revision: own.revision + 1, ..summary });
    }

    /// Why it cannot go on, in the trainer's language. A thread that has stopped making rounds counts too.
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

    /// It wakes the room if need be.
    pub(crate) fn post(self: &Arc<Self>, class: &Arc<Class>, letter: Letter) {
        let mut mailbox = lock(&self.mailbox);
        let sent: Result<(), SendError<Letter>> = match &*mailbox {
            Some(sender) => sender.send(letter),
            None => Err(SendError(letter)),
        };
        let Err(SendError(letter)) = sent else { return };
        let ((sender, letters), room, shared) = (mpsc::channel(), self.clone(), class.clone());
        *lock(&self.heartbeat) = now();
        _ = sender.send(letter);
        let thread = std::thread::Builder::new().name("room".to_owned()).stack_size(STACK_BYTES);
        *mailbox = match thread.spawn(move || room.keep(&shared, &letters)) {
            Ok(_) => Some(sender),
            Err(error) => {
                let refusal = Refusal::said("server", "refused-thread", &[("cause", &error.to_string())]);
                self.publish_trouble(class, &refusal);
                None
            }
        };
    }

    /// For what a sleeping room need not know.
    pub(crate) fn post_if_awake(&self, letter: Letter) {
        if let Some(sender) = &*lock(&self.mailbox) {
            _ = sender.send(letter);
        }
    }

    pub(crate) fn nudge(&self) {
        self.post_if_awake(Letter::Nudge);
    }

    /// Returns once that is on the disk.
    pub(crate) fn intervene(
        self: &Arc<Self>,
        class: &Arc<Class>,
        seat: usize,
        intervention: Intervention,
    ) -> Result<(), Refusal> {
        let (reply, answer) = mpsc::channel();
        self.post(class, Letter::Intervene(seat, intervention, reply));
        let silence = || self.trouble(class).unwrap_or_else(|| class.voice().text("refused-silent", &[]));
        answer.recv_timeout(PATIENCE).unwrap_or_else(|_| Err(Refusal::new("server", silence())))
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

    fn keep(&self, class: &Class, letters: &Receiver<Letter>) {
        let Err(refusal) = Keeper::open(self, class).and_then(|keeper| keeper.run(letters)) else { return };
        self.publish_trouble(class, &refusal);
        // The next letter wakes it afresh, from what is on the disk.
        *lock(&self.mailbox) = None;
        for letter in letters.try_iter() {
            if let Letter::Arrive(_, guest) = letter {
                let refusal = class.refusal_for(&guest.token, None, &refusal);
                guest.dismiss(refusal);
            }
        }
    }
}
