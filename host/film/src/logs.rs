//! The shot log, and the subtitles.

use std::fmt::Write;

use glam::Vec3;
use serde_json::json;
use storm_protocol::{TICKS_PER_SECOND, ThingId};
use storm_scene::FilmFrame;

use crate::edited::{EditedFilm, captioned_step};

fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4 + 0.0
}

/// The shot log: one line of JSON for each picture. Times count from the start of the run.
pub(crate) fn shots(EditedFilm { editor, frames, .. }: &EditedFilm<'_>) -> String {
    let name = |thing: ThingId| &editor.stage.thing(thing).name;
    let point = |at: Vec3| at.as_dvec3().to_array().map(rounded);
    let line = |frame: &FilmFrame| {
        let line = json!({
            "time": rounded(frame.tick / f64::from(TICKS_PER_SECOND)),
            "shot": frame.shot,
            "eye": point(frame.view.eye),
            "target": point(frame.view.target),
            "fov": rounded(frame.view.fov.to_degrees().into()),
            "aspect": rounded(editor.aspect.into()),
            "subject": frame.showing.as_ref().map(|showing| name(showing.agent)),
            "head": point(frame.head),
            "steps": captioned_step(frame).map(|showing| showing.step).as_slice(),
            "kind": frame.kind,
            "place": frame.place.map(name),
            "partner": frame.partner.map(|(thing, _)| name(thing)),
            "partner_head": frame.partner.map(|(_, at)| point(at)),
        });
        format!("{line}\n")
    };
    frames.iter().map(line).collect()
}

/// The subtitles, in SubRip's format.
pub(crate) fn subtitles(film: &EditedFilm<'_>) -> String {
    let text = |frame| Some(captioned_step(frame)?.caption.as_str());
    let texts: Vec<_> = film.frames.iter().map(|frame| film.notice_at(frame.tick).or(text(frame))).collect();
    let stamp = |picture: usize| {
        let millis = picture * 1000 / film.editor.rate as usize;
        let seconds = millis / 1000;
        format!("{:02}:{:02}:{:02},{:03}", seconds / 3600, seconds / 60 % 60, seconds % 60, millis % 1000)
    };
    let mut file = String::new();
    let mut start: usize = 0;
    let mut count: usize = 0;
    for run in texts.chunk_by(|one, other| one == other) {
        let from = start;
        start += run.len();
        // Video players read angle brackets and braces as markup, and an arrow or an empty line as the next
        // subtitle.
        let plain = |text: &str| {
            let line = text.replace(char::is_control, " ");
            line.replace('<', "‹").replace('>', "›").replace('{', "(").replace('}', ")")
        };
        if let Some(text) = run[0].map(plain).filter(|text| !text.trim().is_empty()) {
            count += 1;
            _ = write!(file, "{count}\n{} --> {}\n{text}\n\n", stamp(from), stamp(start));
        }
    }
    file
}
