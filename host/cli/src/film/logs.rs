//! The shot log, and the subtitles.

use std::fmt::Write;

use glam::Vec3;
use serde_json::json;
use storm_protocol::{TICKS_PER_SECOND, ThingId};
use storm_viewer::{FilmEditor, FilmFrame};

use super::captioned_step;

fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4 + 0.0
}

/// The shot log: one line of JSON for each picture. Times count from the start of the run.
pub(super) fn shots(reel: &FilmEditor<'_>, exposures: &[FilmFrame]) -> String {
    let (name, point) =
        (|thing: ThingId| &reel.stage.thing(thing).name, |at: Vec3| at.as_dvec3().to_array().map(rounded));
    let line = |exposure: &FilmFrame| {
        let line = json!({
            "time": rounded(exposure.tick / f64::from(TICKS_PER_SECOND)),
            "shot": exposure.shot,
            "eye": point(exposure.view.eye),
            "target": point(exposure.view.target),
            "fov": rounded(exposure.view.fov.to_degrees().into()),
            "aspect": rounded(reel.aspect.into()),
            "subject": exposure.showing.as_ref().map(|showing| name(showing.agent)),
            "head": point(exposure.head),
            "steps": captioned_step(exposure).map(|showing| showing.step).as_slice(),
            "kind": exposure.kind,
            "place": exposure.place.map(name),
            "partner": exposure.partner.map(|(thing, _)| name(thing)),
            "partner_head": exposure.partner.map(|(_, at)| point(at)),
        });
        format!("{line}\n")
    };
    exposures.iter().map(line).collect()
}

/// The subtitles, in SubRip's format. A `notice` comes with the tick from which it is shown.
pub(super) fn subtitles(
    reel: &FilmEditor<'_>,
    exposures: &[FilmFrame],
    notice: Option<(&str, u64)>,
) -> String {
    let texts: Vec<Option<&str>> = exposures
        .iter()
        .map(|exposure| {
            notice
                .filter(|(_, from)| exposure.tick >= *from as f64)
                .map(|(text, _)| text)
                .or(captioned_step(exposure).map(|showing| showing.caption.as_str()))
        })
        .collect();
    let stamp = |picture: usize| {
        let millis = picture * 1000 / reel.rate as usize;
        format!(
            "{:02}:{:02}:{:02},{:03}",
            millis / 3_600_000,
            millis / 60_000 % 60,
            millis / 1000 % 60,
            millis % 1000
        )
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
            text.replace(char::is_control, " ")
                .replace('<', "‹")
                .replace('>', "›")
                .replace('{', "(")
                .replace('}', ")")
        };
        if let Some(text) = run[0].map(plain).filter(|text| !text.trim().is_empty()) {
            count += 1;
            _ = write!(file, "{count}\n{} --> {}\n{text}\n\n", stamp(from), stamp(start));
        }
    }
    file
}
