//! The shot log, the subtitles, and the chapter marks.

use std::fmt::Write;

use glam::Vec3;
use serde_json::json;
use storm_protocol::{TICKS_PER_SECOND, ThingId};
use storm_scene::FilmEditor;

use crate::edited::{EditedFilm, EditedFrame};

fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4 + 0.0
}

/// The shot log: one line of JSON for each picture.
pub(crate) fn shots(film: &EditedFilm, editor: &FilmEditor<'_>) -> String {
    let name = |thing: ThingId| &editor.stage.thing(thing).name;
    let point = |at: Vec3| at.as_dvec3().to_array().map(rounded);
    let line = |(number, EditedFrame { camera: frame, work, sphere, step, .. }): (usize, &EditedFrame)| {
        let line = json!({
            "time": rounded(frame.tick / f64::from(TICKS_PER_SECOND)),
            "shot": frame.shot,
            "eye": point(frame.view.eye),
            "target": point(frame.view.target),
            "fov": rounded(frame.view.fov.to_degrees().into()),
            "aspect": rounded(editor.aspect.into()),
            "subject": frame.showing.as_ref().map(|showing| name(showing.agent)),
            "head": point(frame.head),
            "steps": step.as_ref().map(|showing| showing.step).as_slice(),
            "kind": frame.kind,
            "place": frame.place.map(name),
            "partner": frame.partner.map(|(thing, _)| name(thing)),
            "partner_head": frame.partner.map(|(_, at)| point(at)),
            "film_time": rounded(number as f64 / f64::from(editor.rate)),
            "work": work.first().map(|work| name(work.part)),
            "work_centre": sphere.map(|sphere| point(sphere.centre)),
            "work_radius": sphere.map(|sphere| rounded(sphere.radius.into())),
        });
        format!("{line}\n")
    };
    film.frames.iter().enumerate().map(line).collect()
}

/// The subtitles, in SubRip's format.
pub(crate) fn subtitles(film: &EditedFilm, rate: u32) -> String {
    let stamp = |picture: usize| {
        let millis = picture * 1000 / rate as usize;
        let seconds = millis / 1000;
        format!("{:02}:{:02}:{:02},{:03}", seconds / 3600, seconds / 60 % 60, seconds % 60, millis % 1000)
    };
    let mut file = String::new();
    let mut count: usize = 0;
    for (caption, pictures) in film.runs(|texts| texts.caption) {
        // Video players read angle brackets and braces as markup, and an arrow or an empty line as the next
        // subtitle.
        let line = film.captions[caption].text.replace(char::is_control, " ");
        let text = line.replace('<', "‹").replace('>', "›").replace('{', "(").replace('}', ")");
        if !text.trim().is_empty() {
            count += 1;
            _ = write!(file, "{count}\n{} --> {}\n{text}\n\n", stamp(pictures.start), stamp(pictures.end));
        }
    }
    file
}

/// A video's title and its chapter marks, in ffmpeg's format for metadata.
pub(crate) fn metadata(film: &EditedFilm, title: &str, rate: u32) -> String {
    // Some versions of ffmpeg join the next line to one that ends in a backslash, even an escaped one.
    let escaped = |text: &str| {
        let line = text.replace(char::is_control, " ") + if text.ends_with('\\') { " " } else { "" };
        ['\\', '=', ';', '#'].iter().fold(line, |line, sign| line.replace(*sign, &format!("\\{sign}")))
    };
    let mut file = format!(";FFMETADATA1\ntitle={}\n", escaped(title));
    for (chapter, pictures) in film.runs(|texts| texts.chapter) {
        let title = escaped(&film.chapters[chapter]);
        _ = write!(
            file,
            "[CHAPTER]\nTIMEBASE=1/{rate}\nSTART={}\nEND={}\ntitle={title}\n",
            pictures.start, pictures.end
        );
    }
    file
}
