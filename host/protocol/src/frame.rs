use serde::{Deserialize, Serialize};

use crate::{Dial, Lesson, Pose, Relation, Resource, Sheet, ThingId, Trees};

/// Those that every figure can make. `docs/looks.md` describes each.
pub const GESTURES: [&str; 22] = [
    "idle", "walk", "run", "carry", "crouch", "sit", "ride", "fall", "look", "inspect", "talk", "point",
    "wave", "aim", "drink", "reach", "put", "insert", "offer", "strike", "turn", "steady",
];

/// One tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    pub tick: u64,
    /// It changes whenever this frame does not follow from the one before, so that nothing is blended across.
    pub take: u32,
    pub clock: Clock,
    /// None for a thing that is gone.
    pub bodies: Vec<Option<Body>>,
    /// Of the selected thing.
    pub sheet: Option<Sheet>,
    /// Of the chosen actor.
    pub resources: Vec<Resource>,
    pub relations: Vec<Relation>,
    /// There are trees that this viewer may ask to see.
    pub has_trees: bool,
    pub trees: Option<Trees>,
    pub lesson: Option<Lesson>,
    /// The steps of a story that a camera may be on.
    pub showings: Vec<Showing>,
    /// Why the files as they were last saved are not what is running.
    pub troubles: Vec<String>,
    /// What a classroom has to say: a trainer's message, or why time stands still.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Clock {
    /// The ticks between which one can seek.
    pub first: u64,
    pub last: u64,
    pub speed: f32,
    pub is_paused: bool,
    /// Later moments have been shown already.
    pub is_looking_back: bool,
    /// A script has lines left, or has led further than this frame.
    pub is_scripted: bool,
    /// It cannot be paused, hurried or wound back.
    pub is_locked: bool,
    /// Only the present can be shown.
    pub is_present_only: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub pose: Pose,
    /// What it moves with.
    pub carrier: Option<ThingId>,
    /// Its carrier is a hand that holds it.
    pub is_held: bool,
    pub is_fastened: bool,
    /// How fast it walks, in metres a second.
    pub pace: f32,
    pub dials: Vec<f32>,
    /// Of two for one hand, the later is shown.
    pub acts: Vec<Act>,
    /// What it has been asked to do, in words.
    pub doing: Option<String>,
}

/// A gesture that is being made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Act {
    pub gesture: String,
    /// The tick at which it began.
    pub since: u64,
    /// Seconds for one stroke.
    pub beat: Option<f32>,
    pub target: Option<ThingId>,
    pub hand: Option<ThingId>,
    /// What that hand holds.
    pub tool: Option<ThingId>,
    /// Where the tool will be once it is put down or inserted.
    pub landing: Option<Pose>,
}

/// One step of a story, as a camera needs to know it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Showing {
    /// From 1.
    pub step: usize,
    pub caption: String,
    pub agent: ThingId,
    pub target: Option<ThingId>,
    /// Those that get their names written over them.
    pub named: Vec<ThingId>,
    /// The ticks at which it starts and finishes.
    pub from: u64,
    pub until: u64,
}

impl Showing {
    /// A camera may come to a step so many ticks before it starts, and stays for so many after it finishes.
    pub const LEAD: u64 = 45;
    pub const LINGER: u64 = 15;

    pub fn is_due(&self, tick: f64) -> bool {
        (self.from as f64 - Self::LEAD as f64..(self.until + Self::LINGER) as f64).contains(&tick)
    }
}

impl Frame {
    pub fn body(&self, id: ThingId) -> Option<&Body> {
        self.bodies.get(id.index())?.as_ref()
    }
}

impl Body {
    pub fn dial(&self, dial: Dial) -> f32 {
        self.dials.get(dial.0 as usize).copied().unwrap_or(0.0)
    }
}
