//! A film whose pictures, words and chapters have been chosen.

use std::ops::Range;
use std::sync::Arc;

use storm_protocol::{StoryScene, Work};
use storm_render::CaptionStyle;
use storm_scene::{FilmFrame, Sphere};

#[derive(Default)]
pub struct EditedFilm {
    /// One for each picture. Their ticks never go back, but may stand still or skip.
    pub frames: Vec<EditedFrame>,
    pub captions: Vec<Caption>,
    pub chapters: Vec<String>,
}

#[derive(Clone)]
pub struct EditedFrame {
    pub camera: FilmFrame,
    /// The work that the picture marks. The first is its subject.
    pub work: Arc<[Work]>,
    /// The subject's bounds, if there is work.
    pub sphere: Option<Sphere>,
    /// The step that the picture shows.
    pub step: Option<Arc<StoryScene>>,
    /// The storyboard takes this picture for its step.
    pub is_still: bool,
    pub texts: FrameTexts,
}

/// What is written over a picture, besides names.
#[derive(Clone, Default, PartialEq)]
pub struct FrameTexts {
    /// A position in [`EditedFilm::captions`].
    pub caption: Option<usize>,
    /// A position in [`EditedFilm::chapters`].
    pub chapter: Option<usize>,
    pub heading: Option<Arc<str>>,
    pub counter: Option<Arc<str>>,
    /// The author's own picture for the step, as a position in the stage's pictures.
    pub inset: Option<usize>,
}

/// Words that are shown, and written to the subtitles.
pub struct Caption {
    pub text: String,
    pub style: CaptionStyle,
    /// A narrator says them.
    pub is_spoken: bool,
}

/// What a film and a storyboard show besides the run itself.
pub struct FilmAnnotations<'a> {
    pub title: &'a str,
    /// Why the run failed.
    pub notice: Option<&'a str>,
    /// Draws the partial order as SVG, if the run is a single story.
    pub graph: Option<&'a dyn Fn() -> String>,
}

impl EditedFrame {
    /// Whether one drawing serves for both.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        let key = |frame: &Self| (frame.camera.tick, frame.camera.view, frame.camera.shot);
        key(self) == key(other) && self.work == other.work && self.texts == other.texts
    }
}

impl EditedFilm {
    pub(crate) fn add_caption(&mut self, text: &str, style: CaptionStyle) -> usize {
        self.captions.push(Caption { text: text.to_owned(), style, is_spoken: true });
        self.captions.len() - 1
    }

    /// Each run of pictures for which `key` gives one value, with that value.
    pub(crate) fn runs(&self, key: fn(&FrameTexts) -> Option<usize>) -> Vec<(usize, Range<usize>)> {
        let mut end = 0;
        let runs = self.frames.chunk_by(|one, other| key(&one.texts) == key(&other.texts));
        let numbered = runs.filter_map(|run| {
            end += run.len();
            Some((key(&run[0].texts)?, end - run.len()..end))
        });
        numbered.collect()
    }

    /// Holds the last picture of each caption until the caption has had this many pictures.
    pub(crate) fn hold_captions(&mut self, length: impl Fn(&Caption) -> usize) {
        let frames = std::mem::take(&mut self.frames);
        let mut has_come = vec![false; self.captions.len()];
        for run in frames.chunk_by(|one, other| one.texts.caption == other.texts.caption) {
            let last = EditedFrame { is_still: false, ..run[run.len() - 1].clone() };
            let caption =
                last.texts.caption.filter(|caption| !std::mem::replace(&mut has_come[*caption], true));
            let needed = caption.map_or(0, |caption| length(&self.captions[caption]));
            self.frames.extend_from_slice(run);
            self.frames.extend(std::iter::repeat_n(last, needed.saturating_sub(run.len())));
        }
    }
}
