//! The actions that plans are made of.
use storm_sim::Input;
use storm_world::means::Forecast;
use storm_world::{CompletedRequest, ObjectId, Request, World};

/// One complete interaction, equivalent to one line of a script.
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

    /// The input for the action's first tick.
    pub fn input(&self) -> Input {
        match self.clone() {
            Self::Request(request) => Input { requests: vec![request], ..Input::default() },
            Self::Stop(actor) => Input { stops: vec![actor], ..Input::default() },
            Self::Answer(actor, text) => Input { answers: vec![(actor, text)], ..Input::default() },
            Self::Wait(_) => Input::default(),
        }
    }

    /// None unless the action is a request.
    pub(crate) fn forecast(&self, world: &World) -> Option<Forecast> {
        if let Self::Request(request) = self { world.forecast(request) } else { None }
    }

    /// Whether the completed request has this action's actor, verb and targets. Parameter values are ignored.
    pub fn matches(&self, completed: &CompletedRequest, world: &World) -> bool {
        matches!(self, Self::Request(request) if request.actor == completed.actor && completed.matches(&request.verb, &request.targets, world))
    }
}
