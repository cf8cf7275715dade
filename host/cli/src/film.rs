//! Films a finished run as the arguments ask, and reports the progress.

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use storm_files::Batch;
pub(crate) use storm_film::FilmAnnotations;
use storm_film::{
    EditedFilm, FileKind, FileRules, FilmError, FilmOutputs, Narration, Production, Voice, choose_steps,
    edit_drama, edit_instruction, find_requests,
};
use storm_protocol::{Walkthrough, clock};
use storm_render::Quality;
use storm_scene::{Angle, FilmEditor, Reel};
use storm_session::{ContentVersion, Presenter, Session};
use storm_world::{Problem, TICKS_PER_SECOND};

use crate::Failure;
use crate::arguments::{Filming, Language};
use crate::files::{self, OutputKind};
use crate::output::Output;

/// How long the reason for a failed run stays on the screen.
const NOTICE_TICKS: u64 = 4 * TICKS_PER_SECOND as u64;
/// An hour at the default frame rate.
const PICTURES_AT_MOST: usize = 86_400;

/// The outputs to make from a run, with their picture size and frame rate.
pub(crate) struct FilmJob<'a> {
    outputs: FilmOutputs<'a, OutputRules>,
    filming: &'a Filming,
    size: [u32; 2],
    rate: u32,
    voice: Option<Voice>,
}

pub(crate) fn progress_bar(work: &str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{work} {{bar:36}} {{percent}}%, {{eta}} to go"));
    ProgressBar::new(length).with_style(style.unwrap_or(ProgressStyle::default_bar()))
}

/// Moves a progress bar. With `may_log`, a bar that is hidden, as in a log file, logs each tenth instead.
fn show_progress(total: usize, may_log: bool) -> impl FnMut(usize) {
    let bar = progress_bar("filming", total as u64);
    move |done| {
        if bar.is_hidden() && may_log && done * 10 / total > bar.position() as usize * 10 / total {
            tracing::info!("filmed {done} of {total} frames");
        }
        bar.set_position(done as u64);
        if done == total {
            bar.finish_and_clear();
        }
    }
}

impl<'a> FilmJob<'a> {
    /// Checks the output paths, the encoder and the voice, so that a command fails before the run starts.
    pub(crate) fn new(
        film: Option<&'a Path>,
        filming: &'a Filming,
        language: &Language,
    ) -> Result<Self, Failure> {
        let outputs =
            FilmOutputs::new(film, filming.shots.as_deref(), filming.stills.as_deref(), OutputRules)?;
        let is_gif = outputs.is_gif();
        let size = filming.picture.size.unwrap_or(if is_gif { [640, 360] } else { [1280, 720] });
        let rate = filming.rate.unwrap_or(if is_gif { 10 } else { 24 });
        if filming.voice.is_some() && !outputs.has_sound() {
            let problem = Problem::new("--voice needs a film that can have sound");
            return Err(problem.or_help("write an `.mp4`, `.mkv`, `.mov` or `.webm`").into());
        }
        let tag = storm_language::language_tag(language.tag.as_deref().unwrap_or("en"))?;
        let voice = filming.voice.as_ref().map(|choice| Voice::choose(choice, &tag)).transpose()?;
        Ok(Self { outputs, filming, size, rate, voice })
    }

    fn angle(&self, presenter: &Presenter) -> Result<Option<Angle>, Problem> {
        self.filming.picture.camera.as_ref().map(|_| self.filming.picture.angle(&presenter.stage)).transpose()
    }

    pub(crate) fn check_camera(&self, version: &ContentVersion) -> Result<(), Failure> {
        if !self.outputs.is_empty() {
            let presenter = version.presenter();
            self.angle(presenter)?;
            presenter.model_errors.is_empty().then_some(()).ok_or_else(|| presenter.model_errors.clone())?;
        }
        Ok(self.outputs.needs_graphics().then(Quality::of_adapter).transpose().map(drop)?)
    }

    /// What an instructional film is made from. A story, a fixed camera or an idle run gets no such film.
    fn instruction(&self, session: &Session<'_>) -> Option<(Presenter, Walkthrough)> {
        session.state().progress.as_ref()?;
        if self.filming.picture.camera.is_some() || !session.story_scenes().is_empty() {
            return None;
        }
        let presenter = session.plain_presenter();
        let walkthrough =
            session.walkthrough(&presenter).filter(|walkthrough| !walkthrough.steps.is_empty())?;
        Some((presenter, walkthrough))
    }

    /// Adds the job's files to the batch and commits it, so that a failure changes no file. Returns extra
    /// keys for the `end` event.
    pub(crate) fn write_outputs(
        &self,
        session: &mut Session<'_>,
        mut batch: Batch,
        annotations: FilmAnnotations<'_>,
        output: &Output,
    ) -> Result<Value, Failure> {
        if self.outputs.is_empty() {
            batch.commit()?;
            return Ok(Value::Null);
        }
        let ended = session.world().tick();
        let instruction = self.instruction(session);
        if annotations.notice.is_some() && instruction.is_none() {
            (0..NOTICE_TICKS).for_each(|_| _ = session.idle());
        }
        let session = &*session;
        let presenter = instruction.as_ref().map_or(&**session.version().presenter(), |(plain, _)| plain);
        let last = session.world().tick();
        let story_steps = session.story_scenes();
        // A story's starting facts are applied one by one, so its film skips to a second before the first
        // step.
        let opening = story_steps
            .first()
            .filter(|_| annotations.graph.is_some())
            .map_or(0, |first| first.from.saturating_sub(TICKS_PER_SECOND.into()));
        let first = self.filming.from.unwrap_or(opening);
        if first > last {
            return Err(Problem::new(format!("--from is past the end of the run, at {}", clock(last))).into());
        }
        // Editing goes through the run twice.
        let editing = progress_bar("editing", 2 * (last - first));
        let frames = || -> Reel<'_> {
            Box::new(presenter.changes(session.recent(last - first).inspect(|_| editing.inc(1))))
        };
        let is_unplanned = instruction.is_none() && story_steps.is_empty();
        let requests = if is_unplanned { find_requests(&presenter.stage, frames()) } else { Vec::new() };
        let editor = FilmEditor {
            stage: presenter.stage.clone(),
            showings: if is_unplanned { choose_steps(&requests) } else { story_steps },
            frames: &frames,
            ticks: first..last,
            rate: self.rate,
            aspect: self.size[0] as f32 / self.size[1] as f32,
            angle: self.angle(presenter)?,
        };
        editing.reset();
        let localizer = &presenter.localizer;
        let mut film = match &instruction {
            Some((_, walkthrough)) => edit_instruction(&editor, walkthrough, annotations.notice, localizer),
            None => {
                require_short_enough(editor.pictures())?;
                edit_drama(&editor, &requests, annotations.notice.map(|notice| (ended, notice)))
            }
        };
        editing.finish_and_clear();
        let narrate = |voice| Narration::record(&mut film, voice, self.rate, localizer);
        let narration = self.voice.as_ref().map(narrate).transpose()?;
        require_short_enough(film.frames.len())?;
        let production = Production {
            editor: &editor,
            film: &film,
            narration: narration.as_ref(),
            annotations,
            size: self.size,
            quality: self.filming.picture.quality(),
            has_captions: !self.filming.no_captions,
        };
        self.outputs.add_logs(&production, &mut batch)?;
        if self.outputs.needs_graphics() {
            let progress = show_progress(film.frames.len(), self.outputs.film_paths().is_some());
            self.outputs.add_pictures(&production, &mut batch, progress)?;
        }
        batch.commit()?;
        Ok(self.report(&film, output))
    }

    /// Says what has been written, and returns the same as keys for the `end` event.
    fn report(&self, film: &EditedFilm, output: &Output) -> Value {
        let shots = film.frames.last().map_or(0, |last| last.camera.shot);
        let mut details = json!({ "frames": film.frames.len(), "shots": shots, "rate": self.rate });
        if let Some((path, subtitles)) = self.outputs.film_paths() {
            (details["film"], details["subtitles"]) =
                (json!(path.to_string_lossy()), json!(subtitles.to_string_lossy()));
            output.text(&format!(
                "Wrote {}: {} in {shots} shots, and {}.",
                path.display(),
                clock(film.frames.len() as u64 * u64::from(TICKS_PER_SECOND) / u64::from(self.rate)),
                subtitles.display()
            ));
        }
        if let Some(page) = self.outputs.storyboard_page() {
            output.text(&format!("Wrote {}.", page.display()));
        }
        details
    }
}

fn require_short_enough(pictures: usize) -> Result<(), Problem> {
    let message = format!("a film can have {PICTURES_AT_MOST} frames at most, and this has {pictures}");
    let problem = Problem::new(message).or_help("lower `--rate`, or film a part with `--from` or `--for`");
    if pictures > PICTURES_AT_MOST { Err(problem) } else { Ok(()) }
}

impl From<FilmError> for Failure {
    fn from(error: FilmError) -> Self {
        match error {
            FilmError::Input(problem) => problem.into(),
            FilmError::Program(problem) => Self::Machine(problem),
            FilmError::Graphics(error) => error.into(),
            FilmError::Write(error) => error.into(),
        }
    }
}

/// Gives filming the rules that every command's outputs follow.
struct OutputRules;

fn output_kind(kind: FileKind) -> OutputKind {
    match kind {
        FileKind::Film => OutputKind::Film,
        FileKind::Picture => OutputKind::Picture,
        FileKind::ShotLog => OutputKind::ShotLog,
        FileKind::Storyboard => OutputKind::Storyboard,
        FileKind::Subtitles => OutputKind::Subtitles,
    }
}

impl FileRules for OutputRules {
    type Error = Failure;

    const MEDIA_SIGNATURE: &str = files::MEDIA_SIGNATURE;
    const STORYBOARD_SIGNATURE: &str = files::STORYBOARD_SIGNATURE;

    fn is_at(&self, kind: FileKind, path: &Path) -> bool {
        output_kind(kind).is_at(path)
    }

    fn occupied_error(&self, kind: FileKind, path: &Path) -> Failure {
        output_kind(kind).occupied_error(path).into()
    }

    fn require_replaceable(&self, kind: FileKind, path: &Path) -> Result<(), Failure> {
        output_kind(kind).require_replaceable(path)
    }

    fn require_output_path(&self, path: &Path) -> Result<(), Failure> {
        Ok(files::require_output_path(path)?)
    }

    fn check(&self, kind: FileKind, path: &Path) -> Result<(), Failure> {
        output_kind(kind).check(path)
    }

    fn add(&self, kind: FileKind, batch: &mut Batch, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        output_kind(kind).add(batch, path, bytes)
    }
}
