//! How a run went through its procedure, for a film or a manual. All text is already localized.

use crate::{ThingId, Work};

/// A procedure, and what one run did for each of its steps.
#[derive(Clone, Debug, Default)]
pub struct Walkthrough {
    /// The first entry is the whole procedure. Each step is followed by its descendants.
    pub outline: Vec<OutlineStep>,
    /// In the order in which they were done. A step that was done twice is here twice.
    pub steps: Vec<DoneStep>,
    /// The procedure's safety rules.
    pub rules: Vec<Warning>,
    /// Everything that served as a tool or was fitted to one, in the order of first use.
    pub tools: Vec<ThingId>,
}

/// A step or a group, as its author wrote it.
#[derive(Clone, Debug, Default)]
pub struct OutlineStep {
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub kind: StepKind,
    /// Only a group can have none.
    pub text: Option<String>,
    pub hint: Option<String>,
    pub warning: Option<Warning>,
    /// Set only if the job takes several people.
    pub role: Option<String>,
    /// The step is skipped unless this holds.
    pub condition: Option<String>,
    pub is_optional: bool,
    /// A position in [`crate::Stage::pictures`].
    pub picture: Option<usize>,
    /// The names by which later conditions know the step's readings.
    pub readings: Vec<String>,
    /// The things that the step is about, as they were at its turn. They stand in for work that was not done.
    pub subjects: Vec<Operation>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum StepKind {
    #[default]
    Sequence,
    AnyOrder,
    OneOf,
    /// Each child is one pass.
    Repeat,
    /// The only child is repeated until this holds.
    RepeatUntil(String),
    Action,
    /// A question, with its choices. If there are none, the answer is written.
    Question(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub text: String,
    pub is_minor: bool,
}

/// One step, with the work that went into it.
#[derive(Clone, Debug, Default)]
pub struct DoneStep {
    /// A position in the outline. None for a detour, a mistake, or work after the last finished step.
    pub position: Option<usize>,
    pub text: String,
    /// The tick at which it was done.
    pub tick: u64,
    /// Walking, fetching and putting down are left out, unless they are what the step asks for.
    pub operations: Vec<Operation>,
    /// The step's reading, or its question's answer. It may hold for this run alone.
    pub result: Option<String>,
    /// The rules that matter at this step, as positions in [`Walkthrough::rules`].
    pub rules: Vec<usize>,
}

/// One request that was carried out, or a look at a thing that nobody touches.
#[derive(Clone, Debug)]
pub struct Operation {
    pub work: Work,
    /// Empty for a look.
    pub verb: String,
    pub from: u64,
    pub until: u64,
    pub motion: Motion,
}

/// What an operation does with its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Stays,
    /// The part leaves its seat.
    Leaves,
    /// The part comes to its seat, or to where it is put.
    Arrives,
}

impl Walkthrough {
    /// The step, its group, that group's group, and so on.
    pub fn with_ancestors(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(position), |step| self.outline[*step].parent)
    }

    /// The steps within this one that are not groups, or else the step itself.
    pub fn leaves(&self, position: usize) -> Vec<usize> {
        match self.outline[position].children.as_slice() {
            [] => vec![position],
            children => children.iter().flat_map(|child| self.leaves(*child)).collect(),
        }
    }
}

impl Operation {
    /// A part that has changed hands, or a tool that is brought up, takes this many ticks to settle in the picture.
    pub const SETTLING: u64 = 9;

    /// The tick at which the picture of it is over.
    pub fn end(&self) -> u64 {
        if self.motion == Motion::Stays {
            self.until.max(self.key_tick())
        } else {
            self.until + Self::SETTLING
        }
    }

    /// The tick that tells most: the part is at its seat, and so is the tool.
    pub fn key_tick(&self) -> u64 {
        match self.motion {
            Motion::Leaves => self.from,
            Motion::Stays if self.verb.is_empty() => self.until,
            Motion::Stays => ((self.from + 2 * self.until) / 3).max(self.from + Self::SETTLING),
            Motion::Arrives => self.end(),
        }
    }
}
