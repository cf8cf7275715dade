//! Edits an instructional film, whose subjects are the parts that a procedure works on.
//!
//! `script` decides what is shown and said, `pacing` for how long each operation is, and `framing` from where.

mod framing;
mod pacing;
mod script;

use std::sync::Arc;

pub use framing::view_of_work;
use storm_language::Localizer;
use storm_protocol::{StoryScene, Walkthrough, Work};
use storm_scene::FilmEditor;

use crate::edited::{EditedFilm, FrameTexts};

/// One placing of the camera. With no work, it shows the whole scene.
struct Setup {
    work: Arc<[Work]>,
    /// The tick at which the camera is placed.
    tick: f64,
}

/// A stretch of the film with one setup and one set of words.
struct Beat {
    /// A position in the list of setups.
    setup: usize,
    /// The part of the run that it shows. If the two are equal, the picture is held.
    ticks: [f64; 2],
    seconds: f64,
    step: Option<Arc<StoryScene>>,
    /// The storyboard takes its step's picture from this beat.
    has_still: bool,
    texts: FrameTexts,
}

/// `notice` says why the run failed.
pub fn edit_instruction(
    editor: &FilmEditor<'_>,
    walkthrough: &Walkthrough,
    notice: Option<&str>,
    localizer: &Localizer,
) -> EditedFilm {
    let script::Script { film, setups, beats } = script::write(editor, walkthrough, notice, localizer);
    EditedFilm { frames: framing::frame(editor, &setups, &beats), ..film }
}
