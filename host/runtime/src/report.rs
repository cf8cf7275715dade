//! What a session reports to its listener.
use storm_behavior::{Billing, Happening, Outcome, Source, TreeView};
use storm_language::{Catalogue, Language, Voice};
use storm_pack::Diagnostic;
use storm_recording::Told;
use storm_world::{Datum, Fault, ObjectId, Phrase, World};

use crate::orders::spell_request;
use crate::{Checklist, Hint, News, Sheet};

/// Something that has happened in a session, as data. The listener receives it with its tick.
#[derive(Clone, Debug)]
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
    Fault(Fault),
    /// If `files` is empty, the run has continued from a past tick that had earlier content.
    Reloaded {
        files: Vec<String>,
        notes: Vec<String>,
        /// The edit may have changed the translations.
        catalogues: Catalogues,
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
    Started(Billing),
    Finished {
        event: Billing,
        outcome: Outcome,
        reason: Option<String>,
    },
    Dropped {
        event: Billing,
        reason: Phrase,
        is_quiet: bool,
    },
    /// A tree's leaf has failed. `request` is its request as a script writes it, or else the leaf's name.
    LeafFailed {
        source: Source,
        actor: Option<String>,
        request: String,
        reason: Phrase,
        is_quiet: bool,
    },
    StepStarted {
        step: StepTitle,
        caption: String,
        agent: Option<String>,
    },
    StepFinished(StepTitle),
    StoryEnded(Ending),
    Lesson(News),
    /// An event that is replayed from a recording.
    Recorded(Told),
    /// A node or a trigger could not do its work.
    Trouble {
        source: Source,
        agent: Option<String>,
        problem: String,
    },
    Done {
        line: usize,
        text: String,
        outcome: Result<Answer, String>,
    },
}

/// A story step's number and label, and its place in the story's file.
#[derive(Clone, Debug)]
pub struct StepTitle {
    /// Counted from 1.
    pub number: usize,
    pub label: String,
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub struct Ending {
    pub performed: usize,
    pub failure: Option<storm_story::Failure>,
    pub failed_step: Option<StepTitle>,
}

#[derive(Clone)]
pub struct Catalogues(pub(crate) Vec<Catalogue>);

impl std::fmt::Debug for Catalogues {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.0.iter().map(|catalogue| &catalogue.file)).finish()
    }
}

impl Report {
    /// Gives a listener's localizer the new catalogues, if this is the report of a reload.
    pub fn update(&self, localizer: &mut Voice) {
        if let Self::Reloaded { catalogues, .. } = self
            && let Ok(language) = Language::new(&localizer.language.tag, &catalogues.0)
        {
            localizer.language = language.into();
        }
    }

    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Fault(_) | Self::Trouble { .. })
    }

    /// With `is_quiet`, the timeline leaves out dropped smart events and failed leaves, which are routine in
    /// a crowd.
    pub fn from_tree(behavior_event: Happening, world: &World, is_quiet: bool) -> Self {
        let name = |agent: Option<ObjectId>| agent.map(|agent| world.name(agent));
        match behavior_event {
            Happening::Started(event) => Self::Started(event),
            Happening::Finished { event, outcome, reason } => Self::Finished { event, outcome, reason },
            Happening::Dropped { event, reason } => Self::Dropped { event, reason, is_quiet },
            Happening::Refused { source, agent, request, reason } => {
                let request: String =
                    request.map_or_else(|| source.node.clone(), |request| spell_request(&request, world).1);
                Self::LeafFailed { source, actor: name(agent), request, reason, is_quiet }
            }
            Happening::Trouble { source, agent, problem } => {
                Self::Trouble { source, agent: name(agent), problem }
            }
            Happening::Fault(failure) => Self::Fault(failure),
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
