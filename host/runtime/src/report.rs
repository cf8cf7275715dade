use storm_behavior::{Billing, Happening, Outcome, Source, TreeView};
use storm_language::{Catalogue, Language, Voice};
use storm_pack::Diagnostic;
use storm_recording::Told;
use storm_world::{Datum, Fault, ObjectId, Phrase, World};

use crate::orders::spell_request;
use crate::{Checklist, Hint, News, Sheet};

/// What a session has to tell, as data. Each comes with the tick at which it happened.
#[derive(Clone, Debug)]
pub enum Report {
    Heading(String),
    /// A relation has begun. Those that nobody requested are the machinery behind the others.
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
    /// With no files, a run has gone on from a past that had earlier content.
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
    /// A multi-actor event.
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
    /// A tree's leaf has failed. `request` is as for a line, or else the leaf's name.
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
    /// As a recording has it.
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

/// One of a story's steps, as its author finds it.
#[derive(Clone, Debug)]
pub struct StepTitle {
    /// From 1.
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
        formatter.debug_list().entries(self.0.iter().map(|own| &own.file)).finish()
    }
}

impl Report {
    /// Keeps a listener's words in step with reloads.
    pub fn update(&self, voice: &mut Voice) {
        if let Self::Reloaded { catalogues, .. } = self
            && let Ok(language) = Language::new(&voice.language.tag, &catalogues.0)
        {
            voice.language = language.into();
        }
    }

    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Fault(_) | Self::Trouble { .. })
    }

    /// With `is_quiet`, a timeline leaves out what is everyday life for a crowd.
    pub fn from_tree(happening: Happening, world: &World, is_quiet: bool) -> Self {
        let name = |agent: Option<ObjectId>| agent.map(|agent| world.name(agent));
        match happening {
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
            Happening::Fault(fault) => Self::Fault(fault),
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
    /// No reason means that it is possible.
    Why {
        actor: String,
        request: String,
        reason: Option<Phrase>,
    },
    Remark(String),
}
