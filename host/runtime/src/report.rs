use storm_pack::Diagnostic;
use storm_world::{Datum, Fault, Phrase};

use crate::Sheet;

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
    },
    ReloadFailed(Vec<Diagnostic>),
    /// `request` is the script line for it, without parameters.
    Refused {
        actor: String,
        request: String,
        reason: Phrase,
        is_expected: bool,
    },
    Done {
        line: usize,
        text: String,
        outcome: Result<Answer, String>,
    },
}

/// What a line that succeeded has to show.
#[derive(Clone, Debug)]
pub enum Answer {
    Nothing,
    /// An `expect` held.
    Confirmed,
    Value(Datum),
    Sheet(Box<Sheet>),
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
