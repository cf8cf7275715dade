//! What a session reports to its listener.
mod action;
mod checklist;
mod hint;
pub mod json;
mod lesson;
mod narration;
mod sheet;

pub use action::ActionDescription;
pub(crate) use checklist::depth;
pub use checklist::{Checklist, Standing};
pub use hint::{Blockage, Hint};
pub use lesson::{LessonEvent, StepDescription};
pub use narration::{narrate, wrap};
pub use sheet::{Section, Sheet};
use storm_behavior::{BehaviorEvent, EndStatus, NodeSource, SmartEventInfo, TreeView};
use storm_language::{Catalogue, Language, Localizer};
use storm_pack::Diagnostic;
use storm_protocol::event::StoryStep;
use storm_recording::RecordedEvent;
use storm_world::{Datum, ObjectId, Phrase, PluginFailure, World};

use storm_script::format_request;

/// Something that has happened in a session, as data. The listener receives it with its tick.
#[derive(Clone)]
pub enum Report {
    Heading(String),
    /// A relation has begun. A relation that nobody requested is an internal part of another.
    Began {
        description: Phrase,
        is_requested: bool,
    },
    Ended {
        description: Phrase,
        is_requested: bool,
        failure: Option<Phrase>,
    },
    Notice(Phrase),
    PluginFailure(PluginFailure),
    /// If `files` is empty, the run has continued from a past tick that had earlier content.
    Reloaded {
        files: Vec<String>,
        notes: Vec<String>,
        /// The edit may have changed the translations.
        catalogues: Vec<Catalogue>,
    },
    ReloadFailed(Vec<Diagnostic>),
    /// `request` is the script line for it, without parameters.
    Refused {
        actor: String,
        request: String,
        reason: Phrase,
        is_expected: bool,
    },
    /// A smart event has started.
    Started(SmartEventInfo),
    Finished {
        event: SmartEventInfo,
        outcome: EndStatus,
        reason: Option<String>,
    },
    Dropped {
        event: SmartEventInfo,
        reason: Phrase,
        is_quiet: bool,
    },
    /// A tree's leaf has failed. `request` is its request as a script writes it, or else the leaf's name.
    LeafFailed {
        source: NodeSource,
        actor: Option<String>,
        request: String,
        reason: Phrase,
        is_quiet: bool,
    },
    StepStarted {
        step: StoryStep,
        caption: String,
        agent: Option<String>,
    },
    StepFinished(StoryStep),
    StoryEnded(StoryEnding),
    Lesson(LessonEvent),
    /// An event that is replayed from a recording.
    Recorded(RecordedEvent),
    /// A node or a trigger could not do its work.
    Trouble {
        source: NodeSource,
        agent: Option<String>,
        problem: String,
    },
    Done {
        line: usize,
        text: String,
        outcome: Result<Answer, String>,
    },
}

#[derive(Clone, Debug)]
pub struct StoryEnding {
    pub performed: usize,
    pub failure: Option<storm_story::Failure>,
    pub failed_step: Option<StoryStep>,
}

impl Report {
    /// Gives a listener's localizer the new catalogues, if this is the report of a reload.
    pub fn update_localizer(&self, localizer: &mut Localizer) {
        if let Self::Reloaded { catalogues, .. } = self
            && let Ok(language) = Language::new(&localizer.language.tag, catalogues)
        {
            localizer.language = language.into();
        }
    }

    /// Whether the report shows that a script has not gone as written.
    pub fn is_unexpected(&self) -> bool {
        let is_refusal = matches!(self, Self::Refused { is_expected: false, .. });
        is_refusal || matches!(self, Self::PluginFailure(_) | Self::Done { outcome: Err(_), .. })
    }

    pub fn is_runtime_failure(&self) -> bool {
        matches!(self, Self::PluginFailure(_) | Self::Trouble { .. })
    }

    /// With `is_quiet`, the timeline leaves out dropped smart events and failed leaves, which are routine in
    /// a crowd.
    pub fn from_tree(behavior_event: BehaviorEvent, world: &World, is_quiet: bool) -> Self {
        let name = |agent: Option<ObjectId>| agent.map(|agent| world.name(agent));
        match behavior_event {
            BehaviorEvent::Started(event) => Self::Started(event),
            BehaviorEvent::Finished { event, status: outcome, reason } => {
                Self::Finished { event, outcome, reason }
            }
            BehaviorEvent::Dropped { event, reason } => Self::Dropped { event, reason, is_quiet },
            BehaviorEvent::Refused { source, agent, request, reason } => {
                let request =
                    request.map_or_else(|| source.node.clone(), |request| format_request(&request, world).1);
                Self::LeafFailed { source, actor: name(agent), request, reason, is_quiet }
            }
            BehaviorEvent::NodeError { source, agent, problem } => {
                Self::Trouble { source, agent: name(agent), problem }
            }
            BehaviorEvent::PluginFailure(failure) => Self::PluginFailure(failure),
        }
    }
}

/// What a line that succeeded has to show.
#[derive(Clone, Debug)]
pub enum Answer {
    Nothing,
    /// An `expect` held.
    Confirmed,
    Value(Datum),
    Sheet(Box<Sheet>),
    Trees(Vec<TreeView>),
    Hint(Box<Hint>),
    Checklist(Box<Checklist>),
    /// Each offer's verb, and its targets as a script would write them.
    Offers {
        actor: String,
        offers: Vec<(String, Vec<String>)>,
    },
    /// With no reason, the request is possible.
    Why {
        actor: String,
        request: String,
        reason: Option<Phrase>,
    },
    Remark(String),
}
