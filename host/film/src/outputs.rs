//! Checks a film's output paths, and then fills them.

use std::path::{Path, PathBuf};

use storm_files::Batch;
use storm_render::{Framing, OffscreenRenderer, Picture, Quality, Titles};
use storm_scene::{Angle, FilmEditor, Footage};

use crate::edited::{EditedFilm, EditedFrame, FilmAnnotations};
use crate::error::FilmError;
use crate::folder::STILLS;
use crate::format::Format;
use crate::insets::Inset;
use crate::logs;
use crate::narration::Narration;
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

/// An edited film, and how its pictures are drawn.
pub struct Production<'a> {
    pub editor: &'a FilmEditor<'a>,
    pub film: &'a EditedFilm,
    pub narration: Option<&'a Narration>,
    pub annotations: FilmAnnotations<'a>,
    pub size: [u32; 2],
    pub quality: Option<Quality>,
    pub has_captions: bool,
}

impl Production<'_> {
    fn draw(
        &self,
        frame: &EditedFrame,
        inset: Option<&Inset>,
        renderer: &mut OffscreenRenderer,
    ) -> Result<Picture, FilmError> {
        let EditedFrame { camera, work, step, texts, .. } = frame;
        let angle = self.editor.angle.filter(|angle| angle.followed().is_some());
        let framing = Framing { work, ..angle.unwrap_or(Angle::Fixed(camera.view)).into() };
        let caption = texts.caption.map(|caption| &self.film.captions[caption]);
        let titles = Titles {
            caption: caption.map(|caption| (caption.text.as_str(), caption.style)),
            named: step.as_deref(),
            place: camera.place.filter(|_| camera.names_place),
            heading: texts.heading.as_deref(),
            counter: texts.counter.as_deref(),
            work: work.first(),
            reserved: inset.map(Inset::corners),
        };
        let picture = if self.has_captions {
            renderer.titled_picture(framing, &titles)
        } else {
            renderer.picture(framing)
        };
        let mut picture = picture.map_err(FilmError::Graphics)?;
        inset.iter().for_each(|inset| inset.paste(&mut picture));
        Ok(picture)
    }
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

    pub fn has_sound(&self) -> bool {
        matches!(self.film, Some((_, Format::Video(..))))
    }

    /// The paths of the film and of its subtitles.
    pub fn film_paths(&self) -> Option<(&'a Path, PathBuf)> {
        self.film.as_ref().map(|(path, format)| (*path, format.subtitles(path)))
    }

    pub fn storyboard_page(&self) -> Option<PathBuf> {
        self.stills.map(|folder| folder.join(PAGE))
    }

    /// Adds the shot log and the subtitles to the batch.
    pub fn add_logs(&self, production: &Production<'_>, batch: &mut Batch) -> Result<(), Rules::Error> {
        let Production { editor, film: edited, .. } = production;
        if let Some(path) = self.shot_log {
            self.rules.add(FileKind::ShotLog, batch, path, logs::shots(edited, editor).as_bytes())?;
        }
        let Some((film, format)) = &self.film else { return Ok(()) };
        let path = format.subtitles(film);
        let text = logs::subtitles(edited, editor.rate);
        let loses_nothing = || std::fs::read(&path).is_ok_and(|old| old.is_empty() || old == text.as_bytes());
        if path.is_file() && !format.has_earlier_film(film, &self.rules) && !loses_nothing() {
            return Err(self.rules.occupied_error(FileKind::Subtitles, &path));
        }
        self.rules.add(FileKind::Subtitles, batch, &path, text.as_bytes())
    }

    /// Draws the film and the storyboard into the batch. `progress` gets the number of frames so far.
    pub fn add_pictures(
        &self,
        production: &Production<'_>,
        batch: &mut Batch,
        mut progress: impl FnMut(usize),
    ) -> Result<(), Rules::Error> {
        let rules = &self.rules;
        let Production { editor, film, size, quality, .. } = production;
        let mut renderer =
            OffscreenRenderer::new(editor.stage.clone(), *size, *quality).map_err(FilmError::Graphics)?;
        let open = |(path, format): &(&Path, _)| Sink::open(path, format, production, rules, batch);
        let mut sink = self.film.as_ref().map(open).transpose()?;
        let board = self.stills.map(|folder| Storyboard::new(folder, film));
        let mut footage = Footage::new((editor.frames)());
        let insets = Inset::all(&editor.stage, *size);
        let mut done = 0;
        // A held picture is drawn once.
        for held in film.frames.chunk_by(EditedFrame::looks_like) {
            footage.advance(&mut renderer.scene, held[0].camera.tick);
            let numbers = done..done + held.len();
            let stills: Vec<_> = numbers.filter_map(|number| board.as_ref()?.still_path(number)).collect();
            if sink.is_some() || !stills.is_empty() {
                let inset = held[0].texts.inset.and_then(|inset| insets.get(&inset));
                let picture = production.draw(&held[0], inset, &mut renderer)?;
                stills.iter().try_for_each(|path| add_png(&picture, path, rules, batch))?;
                sink.iter_mut().try_for_each(|sink| sink.add(&picture, held.len() as u32, rules, batch))?;
            }
            done += held.len();
            progress(done);
        }
        if let Some(board) = board {
            STILLS.remove_earlier(board.folder, rules, batch);
            let page = board.page(&production.annotations, Rules::STORYBOARD_SIGNATURE);
            rules.add(FileKind::Storyboard, batch, &board.folder.join(PAGE), page.as_bytes())?;
        }
        Ok(sink.map_or(Ok(()), Sink::finish)?)
    }
}
