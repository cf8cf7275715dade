//! Checks a film's output paths, and then fills them.

use std::path::{Path, PathBuf};

use storm_files::Batch;
use storm_render::{OffscreenRenderer, Quality};

use crate::edited::{EditedFilm, captioned_step};
use crate::error::FilmError;
use crate::folder::STILLS;
use crate::format::Format;
use crate::logs;
use crate::rules::{FileKind, FileRules};
use crate::sink::{Sink, add_png};
use crate::storyboard::{PAGE, Storyboard};

/// The files to make from a run: a film with its subtitles, a shot log, and a storyboard. Each is optional.
pub struct FilmOutputs<'a, Rules> {
    film: Option<(&'a Path, Format)>,
    shot_log: Option<&'a Path>,
    stills: Option<&'a Path>,
    rules: Rules,
}

/// How a film's pictures are drawn.
#[derive(Clone, Copy)]
pub struct RenderSettings {
    pub size: [u32; 2],
    pub quality: Option<Quality>,
    pub has_captions: bool,
}

impl<'a, Rules: FileRules> FilmOutputs<'a, Rules> {
    /// Checks the paths and the encoder, so that a caller can fail before the run starts.
    pub fn new(
        film: Option<&'a Path>,
        shot_log: Option<&'a Path>,
        stills: Option<&'a Path>,
        rules: Rules,
    ) -> Result<Self, Rules::Error> {
        let film = film.map(|path| Format::of(path, &rules).map(|format| (path, format))).transpose()?;
        shot_log.iter().try_for_each(|path| rules.check(FileKind::ShotLog, path))?;
        if let Some(folder) = stills {
            rules.require_replaceable(FileKind::Storyboard, &folder.join(PAGE))?;
            STILLS.check(folder, &rules)?;
        }
        Ok(Self { film, shot_log, stills, rules })
    }

    pub fn is_empty(&self) -> bool {
        !self.needs_graphics() && self.shot_log.is_none()
    }

    pub fn needs_graphics(&self) -> bool {
        self.film.is_some() || self.stills.is_some()
    }

    pub fn is_gif(&self) -> bool {
        matches!(self.film, Some((_, Format::Gif)))
    }

    /// The paths of the film and of its subtitles.
    pub fn film_paths(&self) -> Option<(&'a Path, PathBuf)> {
        self.film.as_ref().map(|(path, format)| (*path, format.subtitles(path)))
    }

    pub fn storyboard_page(&self) -> Option<PathBuf> {
        self.stills.map(|folder| folder.join(PAGE))
    }

    /// Adds the shot log and the subtitles to the batch.
    pub fn add_logs(&self, edited: &EditedFilm<'_>, batch: &mut Batch) -> Result<(), Rules::Error> {
        if let Some(path) = self.shot_log {
            self.rules.add(FileKind::ShotLog, batch, path, logs::shots(edited).as_bytes())?;
        }
        let Some((film, format)) = &self.film else { return Ok(()) };
        let path = format.subtitles(film);
        let text = logs::subtitles(edited);
        let loses_nothing = || std::fs::read(&path).is_ok_and(|old| old.is_empty() || old == text.as_bytes());
        if path.is_file() && !format.has_earlier_film(film, &self.rules) && !loses_nothing() {
            return Err(self.rules.occupied_error(FileKind::Subtitles, &path));
        }
        self.rules.add(FileKind::Subtitles, batch, &path, text.as_bytes())
    }

    /// Draws the film and the storyboard into the batch. After each frame, `progress` gets the count so far.
    pub fn add_pictures(
        &self,
        edited: &EditedFilm<'_>,
        settings: RenderSettings,
        batch: &mut Batch,
        mut progress: impl FnMut(usize),
    ) -> Result<(), Rules::Error> {
        let rules = &self.rules;
        let editor = edited.editor;
        let mut renderer = OffscreenRenderer::new(editor.stage.clone(), settings.size, settings.quality)
            .map_err(FilmError::Graphics)?;
        let open =
            |(path, format): &(&Path, _)| Sink::open(path, format, settings.size, editor.rate, rules, batch);
        let mut sink = self.film.as_ref().map(open).transpose()?;
        let board = self.stills.map(|folder| Storyboard::new(folder, edited));
        editor.play(|number, between, tick| -> Result<(), Rules::Error> {
            renderer.show_between(between, tick);
            let frame = &edited.frames[number];
            let still = board.as_ref().and_then(|board| board.still_path(number));
            if sink.is_some() || still.is_some() {
                let titles = settings.has_captions.then_some((captioned_step(frame), edited.notice_at(tick)));
                let picture = renderer.film(frame, editor.angle, titles).map_err(FilmError::Graphics)?;
                still.iter().try_for_each(|path| add_png(&picture, path, rules, batch))?;
                sink.iter_mut().try_for_each(|sink| sink.add(&picture, rules, batch))?;
            }
            progress(number + 1);
            Ok(())
        })?;
        if let Some(board) = board {
            STILLS.remove_earlier(board.folder, rules, batch);
            let page = board.page(&edited.annotations, Rules::STORYBOARD_SIGNATURE);
            rules.add(FileKind::Storyboard, batch, &board.folder.join(PAGE), page.as_bytes())?;
        }
        Ok(sink.map_or(Ok(()), Sink::finish)?)
    }
}
