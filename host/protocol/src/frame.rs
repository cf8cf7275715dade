//! The part of a scene that changes from tick to tick.
use serde::{Deserialize, Serialize};

use crate::{Dial, Lesson, Pose, Relation, Resource, Sheet, TICKS_PER_SECOND, ThingId, Trees, Work};

/// The gestures that every figure can make. `docs/looks.md` describes each.
pub const GESTURES: [&str; 23] = [
    "idle", "walk", "run", "carry", "crouch", "sit", "ride", "fall", "look", "inspect", "talk", "point",
    "wave", "aim", "drink", "reach", "put", "insert", "offer", "strike", "turn", "steady", "withdraw",
];

/// Everything that a viewer shows for one tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    pub tick: u64,
    /// Changes whenever this frame does not follow from the previous frame, so that the viewer does not blend
    /// them.
    pub take: u32,
    pub clock: Clock,
    /// By thing id. None for a thing that has been removed.
    pub bodies: Vec<Option<Body>>,
    /// The details of the selected thing.
    pub sheet: Option<Sheet>,
    /// The chosen actor's resources, such as hands.
    pub resources: Vec<Resource>,
    pub relations: Vec<Relation>,
    /// There are trees that this viewer may ask to see.
    pub has_trees: bool,
    pub trees: Option<Trees>,
    pub lesson: Option<Lesson>,
    /// The story steps that a camera may be filming at this tick.
    pub showings: Vec<StoryScene>,
    /// The errors that stop the saved files from being reloaded.
    pub troubles: Vec<String>,
    /// Notices from a classroom: a trainer's message, or why time is paused.
    pub notices: Vec<String>,
}

/// The bodies that may differ from those of the tick before.
#[derive(Clone, Debug, Default)]
pub struct FrameChanges {
    pub tick: u64,
    pub bodies: Vec<(ThingId, Option<Body>)>,
}

/// The playback position, and what the viewer may do with it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Clock {
    /// `first` and `last` bound the ticks that the viewer can seek to.
    pub first: u64,
    pub last: u64,
    pub speed: f32,
    pub is_paused: bool,
    /// Later ticks have been shown already.
    pub is_looking_back: bool,
    /// A script has lines left, or has already run past this frame.
    pub is_scripted: bool,
    /// The run cannot be paused, sped up or rewound.
    pub is_locked: bool,
    /// Only the present can be shown.
    pub is_present_only: bool,
    /// Nothing is about to move, so frames are rare, and the viewer lets its own time run on between them.
    pub is_still: bool,
}

/// The state of one thing in a frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub pose: Pose,
    /// The thing that this body moves with.
    pub carrier: Option<ThingId>,
    /// Its carrier is a hand that holds it.
    pub is_held: bool,
    pub is_fastened: bool,
    /// The walking speed, in metres a second.
    pub pace: f32,
    pub dials: Vec<f32>,
    /// The dials that change steadily, such as a fan's angle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ramps: Vec<Ramp>,
    /// If two gestures use the same hand, the later gesture is shown.
    pub acts: Vec<ShownGesture>,
    /// A description of the request that this actor is carrying out.
    pub doing: Option<String>,
    /// What that request does to which part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<Box<Work>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ramp {
    pub dial: Dial,
    /// The value at tick 0.
    pub start: f64,
    /// The change in each second.
    pub rate: f64,
}

/// A gesture that is being made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShownGesture {
    pub gesture: String,
    /// The tick at which it began.
    pub since: u64,
    /// Seconds for one stroke.
    pub beat: Option<f32>,
    pub target: Option<ThingId>,
    pub hand: Option<ThingId>,
    /// The thing that `hand` holds, or with no `hand`, a loose part that a free hand puts in.
    pub tool: Option<ThingId>,
    /// Where the tool will be once it is put down or inserted.
    pub landing: Option<Pose>,
    /// Which way the target turns, as seen from the +Y of its contact: 1 is anticlockwise, -1 is clockwise, and 0 is neither.
    #[serde(default)]
    pub turn: f32,
}

impl ShownGesture {
    /// The latest of an actor's gestures that is aimed at a part, or at the site that the part goes to.
    pub fn latest_on(acts: &[Self], part: ThingId, site: Option<ThingId>) -> Option<&Self> {
        acts.iter().rfind(|act| act.target.is_some_and(|target| target == part || Some(target) == site))
    }
}

/// What a camera needs to know to film one step of a story.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoryScene {
    /// The step's number, counted from 1.
    pub step: usize,
    pub caption: String,
    pub agent: ThingId,
    pub target: Option<ThingId>,
    /// The things that get a name label above them.
    pub named: Vec<ThingId>,
    /// The step starts at the tick `from`, and finishes at `until`.
    pub from: u64,
    pub until: u64,
}

impl StoryScene {
    /// A camera may move to a step `LEAD` ticks before it starts, and stays for `LINGER` ticks after it
    /// finishes.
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

    /// The frame of another tick, if nothing changes but the time.
    pub fn at(mut self, tick: u64) -> Self {
        (self.tick, self.clock.last) = (tick, self.clock.last.max(tick));
        self.bodies.iter_mut().flatten().for_each(|body| body.follow_ramps(tick));
        self
    }

    pub fn apply(&mut self, changes: FrameChanges) {
        self.tick = changes.tick;
        for (thing, body) in changes.bodies {
            self.bodies.resize(self.bodies.len().max(thing.index() + 1), None);
            self.bodies[thing.index()] = body;
        }
    }
}

impl Body {
    pub fn dial(&self, dial: Dial) -> f32 {
        self.dials.get(dial.0 as usize).copied().unwrap_or(0.0)
    }

    /// Sets the dials that have ramps to their values at this tick.
    pub fn follow_ramps(&mut self, tick: u64) {
        let seconds = tick as f64 / f64::from(TICKS_PER_SECOND);
        for Ramp { dial, start, rate } in &self.ramps {
            if let Some(value) = self.dials.get_mut(dial.0 as usize) {
                *value = Dial::value_of(start + rate * seconds);
            }
        }
    }
}
