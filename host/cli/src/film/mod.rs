//! Makes the requested outputs from a finished run: a film, its subtitles, its shot log and a storyboard.

mod doings;
mod folder;
mod logs;
mod sink;
mod storyboard;

use std::path::Path;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use sink::Sink;
pub(crate) use sink::encode_png;
use storm_files::Batch;
use storm_protocol::{Frame, StoryScene};
use storm_runtime::{ContentVersion, Presenter, Session};
use storm_viewer::{Angle, FilmEditor, FilmFrame, OffscreenRenderer};
use storm_world::{Problem, TICKS_PER_SECOND};
use storyboard::Storyboard;

use crate::Failure;
use crate::arguments::Filming;
use crate::files::OutputKind;
use crate::output::{Output, clock};

/// How long the reason for a failed run stays on the screen.
const NOTICE_TICKS: u64 = 4 * TICKS_PER_SECOND as u64;
/// An hour at the default frame rate.
const PICTURES_AT_MOST: usize = 86_400;

/// The outputs to make from a run, with their picture size and frame rate.
pub(crate) struct FilmJob<'a> {
    film: Option<(&'a Path, sink::Format)>,
    filming: &'a Filming,
    size: [u32; 2],
    rate: u32,
}

/// What a film and a storyboard show besides the run itself.
pub(crate) struct FilmAnnotations<'a> {
    pub(crate) title: &'a str,
    /// Why the run failed.
    pub(crate) notice: Option<&'a str>,
    /// Draws the partial order as SVG, if the run is a single story.
    pub(crate) graph: Option<&'a dyn Fn() -> String>,
}

/// The step whose caption a picture shows, if any.
fn captioned_step(exposure: &FilmFrame) -> Option<&StoryScene> {
    exposure
        .showing
        .as_deref()
        .filter(|showing| showing.from as f64 <= exposure.tick && showing.is_due(exposure.tick))
}

fn progress_bar(work: &str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{work} {{bar:36}} {{percent}}%, {{eta}} to go"));
    ProgressBar::new(length).with_style(style.unwrap_or(ProgressStyle::default_bar()))
}

impl<'a> FilmJob<'a> {
    /// Checks the output paths and the encoder, so that a command fails before the run starts.
    pub(crate) fn new(film: Option<&'a Path>, filming: &'a Filming) -> Result<Self, Failure> {
        let film = film.map(|path| sink::Format::of(path).map(|format| (path, format))).transpose()?;
        filming.shots.iter().try_for_each(|path| OutputKind::ShotLog.check(path))?;
        if let Some(folder) = &filming.stills {
            OutputKind::Storyboard.require_replaceable(&folder.join(storyboard::PAGE))?;
            folder::STILLS.check(folder)?;
        }
        let is_gif = matches!(film, Some((_, sink::Format::Gif)));
        let size = filming.picture.size.unwrap_or(if is_gif { [640, 360] } else { [1280, 720] });
        Ok(Self { film, filming, size, rate: filming.rate.unwrap_or(if is_gif { 10 } else { 24 }) })
    }

    fn draws(&self) -> bool {
        self.film.is_some() || self.filming.stills.is_some()
    }

    fn angle(&self, presenter: &Presenter) -> Result<Option<Angle>, Problem> {
        self.filming.picture.camera.as_ref().map(|_| self.filming.picture.angle(&presenter.stage)).transpose()
    }

    pub(crate) fn check_camera(&self, version: &ContentVersion) -> Result<(), Failure> {
        if self.draws() || self.filming.shots.is_some() {
            let presenter = version.presenter();
            self.angle(presenter)?;
            presenter.model_errors.is_empty().then_some(()).ok_or_else(|| presenter.model_errors.clone())?;
        }
        Ok(self.draws().then(storm_viewer::Quality::of_adapter).transpose().map(drop)?)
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
        if !self.draws() && self.filming.shots.is_none() {
            batch.commit()?;
            return Ok(Value::Null);
        }
        let ended = session.world().tick();
        (0..NOTICE_TICKS).filter(|_| annotations.notice.is_some()).for_each(|_| _ = session.idle());
        let (session, version): (&Session<'_>, Arc<ContentVersion>) = (session, session.version().clone());
        let presenter = version.presenter();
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
        let frames = || -> Box<dyn Iterator<Item = Frame>> {
            Box::new(
                session.recent(last - first).inspect(|_| editing.inc(1)).map(|world| presenter.frame(&world)),
            )
        };
        let reel = FilmEditor {
            stage: presenter.stage.clone(),
            showings: if story_steps.is_empty() {
                doings::find(&presenter.stage, frames())
            } else {
                story_steps
            },
            frames: &frames,
            ticks: first..last,
            rate: self.rate,
            aspect: self.size[0] as f32 / self.size[1] as f32,
            angle: self.angle(presenter)?,
        };
        if reel.pictures() > PICTURES_AT_MOST {
            let problem = Problem::new(format!(
                "a film can have {PICTURES_AT_MOST} frames at most, and this has {}",
                reel.pictures()
            ));
            return Err(problem.or_help("lower `--rate`, or film a part with `--from` or `--for`").into());
        }
        editing.reset();
        let exposures = reel.edit();
        editing.finish_and_clear();
        if let Some(path) = &self.filming.shots {
            OutputKind::ShotLog.add(&mut batch, path, logs::shots(&reel, &exposures).as_bytes())?;
        }
        if let Some((film, format)) = &self.film {
            let path = format.subtitles(film);
            let text = logs::subtitles(&reel, &exposures, annotations.notice.map(|text| (text, ended)));
            let loses_nothing =
                || std::fs::read(&path).is_ok_and(|old| old.is_empty() || old == text.as_bytes());
            if path.is_file() && !format.has_earlier_film(film) && !loses_nothing() {
                return Err(OutputKind::Subtitles.occupied_error(&path).into());
            }
            OutputKind::Subtitles.add(&mut batch, &path, text.as_bytes())?;
        }
        if self.draws() {
            self.render_frames(&reel, &exposures, (&annotations, ended), &mut batch)?;
        }
        batch.commit()?;
        let shots = exposures.last().map_or(0, |last| last.shot);
        let mut details = json!({ "frames": exposures.len(), "shots": shots, "rate": self.rate });
        if let Some((path, format)) = &self.film {
            let subtitles = format.subtitles(path);
            (details["film"], details["subtitles"]) =
                (json!(path.to_string_lossy()), json!(subtitles.to_string_lossy()));
            output.text(&format!(
                "Wrote {}: {} in {shots} shots, and {}.",
                path.display(),
                clock(last - first),
                subtitles.display()
            ));
        }
        self.filming
            .stills
            .iter()
            .for_each(|folder| output.text(&format!("Wrote {}.", folder.join(storyboard::PAGE).display())));
        Ok(details)
    }

    fn render_frames(
        &self,
        reel: &FilmEditor<'_>,
        exposures: &[FilmFrame],
        (annotations, ended): (&FilmAnnotations<'_>, u64),
        batch: &mut Batch,
    ) -> Result<(), Failure> {
        let mut renderer =
            OffscreenRenderer::new(reel.stage.clone(), self.size, self.filming.picture.quality())?;
        let mut sink = self
            .film
            .as_ref()
            .map(|(path, format)| Sink::open(path, format, self.size, self.rate, batch))
            .transpose()?;
        let board = self.filming.stills.as_deref().map(|folder| Storyboard::new(folder, reel, exposures));
        let bar = progress_bar("filming", exposures.len() as u64);
        reel.play(|number, frames, tick| -> Result<(), Failure> {
            renderer.show_between(frames, tick);
            let exposure = &exposures[number];
            if sink.is_some() || board.as_ref().is_some_and(|board| board.wants(number)) {
                let notice = annotations.notice.filter(|_| tick >= ended as f64);
                let titles = (!self.filming.no_captions).then_some((captioned_step(exposure), notice));
                let picture = renderer.film(exposure, reel.angle, titles)?;
                board.iter().try_for_each(|board| board.add_still(number, &picture, batch))?;
                sink.iter_mut().try_for_each(|sink| sink.add(picture.clone(), batch))?;
            }
            bar.inc(1);
            // When the bar is hidden, as in a log file, progress is logged at each tenth.
            if bar.is_hidden()
                && sink.is_some()
                && (number + 1) * 10 / exposures.len() > number * 10 / exposures.len()
            {
                tracing::info!("filmed {} of {} frames", number + 1, exposures.len());
            }
            Ok(())
        })?;
        bar.finish_and_clear();
        board.map(|board| board.finish(annotations, batch)).transpose()?;
        sink.map_or(Ok(()), Sink::finish)
    }
}
