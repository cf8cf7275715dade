//! A procedure as the trainee's panel shows it. All text is already localized.

use serde::{Deserialize, Serialize};

use crate::{ThingId, Work};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub mode: String,
    /// Empty in an assessment, until it is over.
    pub checklist: Vec<ChecklistItem>,
    /// How many of the required steps are done, and how many there are. None while the checklist is empty.
    #[serde(default)]
    pub tally: Option<(usize, usize)>,
    /// What to do next, or how the procedure has ended.
    pub instruction: String,
    pub outcome: Option<LessonResult>,
    /// A position in [`crate::Stage::pictures`].
    pub picture: Option<usize>,
    /// Set while a question is open: each choice's name and text. If the list is empty, the answer is typed.
    pub choices: Option<Vec<(String, String)>>,
    pub hint: Option<String>,
    /// The thing that the hint points to.
    pub highlight: Option<ThingId>,
    /// The things that the instruction is about. It is empty in an assessment.
    #[serde(default)]
    pub subjects: Vec<ThingId>,
    /// The work that the hint asks for, if the hint names its part.
    #[serde(default)]
    pub next_work: Option<Work>,
    /// The viewer must not show what is inside or behind things, since the trainee is being assessed.
    #[serde(default)]
    pub is_assessed: bool,
    /// A hint has been asked for, and is being worked out.
    pub is_thinking: bool,
    pub offers_help: bool,
    /// The procedure is being demonstrated, so the trainee only watches.
    pub is_watched: bool,
    pub score: Option<String>,
    /// How the score is made up, a line each.
    pub rule: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LessonResult {
    Passed,
    NotPassed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChecklistItem {
    pub depth: usize,
    pub text: String,
    pub mark: Mark,
    /// The instruction is about this step.
    #[serde(default)]
    pub is_current: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    Waiting,
    Open,
    Done,
    Skipped,
    Undone,
}

impl Mark {
    pub fn name(self) -> &'static str {
        ["waiting", "open", "done", "skipped", "undone"][self as usize]
    }
}
