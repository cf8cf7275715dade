use storm_sim::Input;
use storm_world::{Deed, ObjectId, Request, World};

/// One whole interaction, as one line of a script is.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Request(Request),
    Stop(ObjectId),
    Answer(ObjectId, String),
    Wait(u64),
}

impl Action {
    pub fn actor(&self) -> Option<ObjectId> {
        match self {
            Self::Request(Request { actor, .. }) | Self::Stop(actor) | Self::Answer(actor, _) => Some(*actor),
            Self::Wait(_) => None,
        }
    }

    /// What it asks of its first tick.
    pub fn input(&self) -> Input {
        match self.clone() {
            Self::Request(request) => Input { requests: vec![request], ..Input::default() },
            Self::Stop(actor) => Input { stops: vec![actor], ..Input::default() },
            Self::Answer(actor, text) => Input { answers: vec![(actor, text)], ..Input::default() },
            Self::Wait(_) => Input::default(),
        }
    }

    /// Whether it is this, whatever the values.
    pub fn is(&self, deed: &Deed, world: &World) -> bool {
        matches!(self, Self::Request(own) if own.actor == deed.actor && deed.is(&own.verb, &own.targets, world))
    }
}
