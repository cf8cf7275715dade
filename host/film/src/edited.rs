//! A film whose cameras have been chosen.

use storm_protocol::StoryScene;
use storm_scene::{FilmEditor, FilmFrame};

pub struct EditedFilm<'a> {
    pub editor: &'a FilmEditor<'a>,
    pub frames: &'a [FilmFrame],
    pub annotations: FilmAnnotations<'a>,
    /// The tick at which the run ended, from which the notice is shown.
    pub ended: u64,
}

/// What a film and a storyboard show besides the run itself.
pub struct FilmAnnotations<'a> {
    pub title: &'a str,
    /// Why the run failed.
    pub notice: Option<&'a str>,
    /// Draws the partial order as SVG, if the run is a single story.
    pub graph: Option<&'a dyn Fn() -> String>,
}

impl EditedFilm<'_> {
    pub(crate) fn notice_at(&self, tick: f64) -> Option<&str> {
        self.annotations.notice.filter(|_| tick >= self.ended as f64)
    }
}

/// The step whose caption a picture shows, if any.
pub(crate) fn captioned_step(frame: &FilmFrame) -> Option<&StoryScene> {
    frame.showing.as_deref().filter(|showing| showing.from as f64 <= frame.tick && showing.is_due(frame.tick))
}
