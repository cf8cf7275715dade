//! The tutor's modes, and what it calls a mistake.

use storm_procedure::{Charge, Milestone, Progress};
use storm_sim::SimState;
use storm_world::{ObjectId, Phrase, Request, World};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Every role is played for the trainee.
    Demonstrate,
    /// Mistakes are blocked and explained.
    Guide,
    /// Mistakes have their consequences, and hints come on request.
    #[default]
    Practise,
    /// No help.
    Assess,
}

#[derive(Clone, Debug)]
pub struct Mistake {
    pub charge: Charge,
    pub reason: Phrase,
    /// The step that was being worked on.
    pub step: Option<usize>,
    pub actor: Option<ObjectId>,
    /// Keys that say what was done wrong. A mistake is not charged if an earlier charge has one of them.
    pub causes: Vec<String>,
    /// The causes of the mistakes that would only follow from this one.
    pub follows: Vec<String>,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Demonstrate, Self::Guide, Self::Practise, Self::Assess];

    pub fn name(self) -> &'static str {
        ["demonstrate", "guide", "practise", "assess"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase().replace("practice", "practise");
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }
}

impl Mistake {
    pub(crate) fn new(charge: Charge, reason: Phrase, step: Option<usize>, actor: Option<ObjectId>) -> Self {
        Self { charge, reason, step, actor, causes: Vec::new(), follows: Vec::new() }
    }

    pub fn of_milestone(milestone: &Milestone, progress: &Progress, world: &World) -> Option<Self> {
        let (charge, reason, step, actor) = match milestone.clone() {
            Milestone::Late(step, reason) => (Charge::Time, reason, Some(step), None),
            Milestone::WrongAnswer(step, actor, reason) => (Charge::Value, reason, Some(step), Some(actor)),
            Milestone::Breach(rule) => {
                let rule = &progress.procedure().rules[rule];
                (rule.severity.into(), progress.fill(&rule.say, world), progress.current(None), None)
            }
            _ => return None,
        };
        Some(Self::new(charge, reason, step, actor))
    }

    /// A refusal is a mistake only if it is for the choice of tool. Each try is a new mistake, since forcing
    /// a tool that does not fit harms real equipment each time.
    pub fn of_refusal(request: &Request, reason: &Phrase, state: &SimState) -> Option<Self> {
        let actor = Some(request.actor);
        let step = unfinished(state)?.current(actor);
        state.world.is_wrong_tool(request).then(|| Self::new(Charge::Tool, reason.clone(), step, actor))
    }
}

/// The state's progress, while there are steps left to do.
pub(crate) fn unfinished(state: &SimState) -> Option<&Progress> {
    state.progress.as_ref().filter(|progress| !progress.is_finished())
}

/// The steps that work can count for now: those that have been undone, those that are due, and those that may be
/// done ahead.
pub(crate) fn open_steps(progress: &Progress) -> Vec<usize> {
    progress.undone().chain(progress.due()).chain(progress.allowed_ahead()).collect()
}

/// A key for one opening of a step, since a repeat opens the same step several times.
pub(crate) fn step_key(step: Option<usize>, progress: &Progress) -> String {
    let name = |step: usize| {
        format!("{}@{}", progress.procedure().steps[step].id, progress.step_progress(step).since)
    };
    step.map(name).unwrap_or_default()
}
