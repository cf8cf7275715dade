//! A room is one attempt. While anybody needs it, a thread of its own runs it, so that none waits for another.

mod guest;
mod keeper;
mod pace;
mod plan;
mod summary;

use std::sync::mpsc::{self, Receiver, SendError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub(crate) use guest::{Guest, OUTBOX_BATCHES};
use keeper::Keeper;
use storm_recording::Attempt;
pub(crate) use summary::{StepResult, Summary};
use tokio::sync::OwnedSemaphorePermit;

use crate::class::Class;
use crate::lock;
use crate::register::Sitting;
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
    Rewind(Option<u64>),
}

impl Room {
    pub(crate) fn new(sitting: Sitting) -> Self {
        Self { sitting, mailbox: Mutex::default(), summary: Mutex::default(), plan: Mutex::default() }
    }

    /// Reads how it stood when the server last ran, and queues what an LRS has not been told.
    pub(crate) fn recall(&self, class: &Class) {
        match class.store.read_recording(&self.sitting.id) {
            Ok(None) => {}
            Ok(Some(recording)) => {
                let attempt: Attempt = Attempt::of(&recording.entries);
                self.publish(Summary::of(&recording.header, &attempt));
                class.report(&self.sitting, &recording.header, &attempt, &|_| recording.has_ended());
            }
            Err(message) => self.publish_trouble(&message),
        }
    }

    pub(crate) fn summary(&self) -> Arc<Summary> {
        lock(&self.summary).clone()
    }

    fn publish(&self, summary: Summary) {
        let mut own = lock(&self.summary);
        *own = Arc::new(Summary { revision: own.revision + 1, ..summary });
    }

    fn publish_trouble(&self, message: &str) {
        let earlier: Arc<Summary> = self.summary();
        if earlier.trouble.as_deref() != Some(message) {
            tracing::error!("attempt {}: {message}", self.sitting.id);
        }
        self.publish(Summary {
            trouble: Some(message.to_owned()),
            present: Vec::new(),
            ..Summary::clone(&earlier)
        });
    }

    /// It wakes the room if need be.
    pub(crate) fn post(self: &Arc<Self>, class: &Arc<Class>, letter: Letter) {
        let mut mailbox = lock(&self.mailbox);
        let sent: Result<(), SendError<Letter>> = match &*mailbox {
            Some(sender) => sender.send(letter),
            None => Err(SendError(letter)),
        };
        let Err(SendError(letter)) = sent else { return };
        let ((sender, letters), room, class) = (mpsc::channel(), self.clone(), class.clone());
        _ = sender.send(letter);
        let thread = std::thread::Builder::new().name("room".to_owned()).stack_size(STACK_BYTES);
        *mailbox = match thread.spawn(move || room.keep(&class, &letters)) {
            Ok(_) => Some(sender),
            Err(error) => {
                self.publish_trouble(&format!("the server cannot start another thread: {error}"));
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
        let silence =
            || self.summary().trouble.clone().unwrap_or_else(|| "the attempt does not answer".to_owned());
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
        self.publish_trouble(&refusal.message);
        // The next letter wakes it afresh, from what is on the disk.
        *lock(&self.mailbox) = None;
        for letter in letters.try_iter() {
            if let Letter::Arrive(_, guest) = letter {
                guest.dismiss(refusal.clone());
            }
        }
    }
}
