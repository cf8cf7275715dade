//! A still of each step, and the page that shows them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use storm_protocol::{StoryScene, clock};
use storm_scene::FilmFrame;

use crate::edited::{EditedFilm, EditedFrame, FilmAnnotations};
use crate::folder::STILLS;

pub(crate) const PAGE: &str = "index.html";
const STYLE: &str = "body { margin: 2rem auto; padding: 0 1rem; max-width: 82rem; font: 16px/1.4 sans-serif; color: #1d2730; background: #f6f4ef }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(18rem, 1fr)); gap: 1.2rem }
figure { margin: 0; background: #fff; border-radius: 6px; overflow: hidden; box-shadow: 0 1px 3px #0003 }
img { display: block; width: 100% }
figcaption { padding: .5rem .7rem; overflow-wrap: anywhere }
small { display: block; color: #66727d }
.failure { padding: .7rem 1rem; border-left: 4px solid #c0392b; background: #ffe9e5 }
.order { overflow-x: auto; background: #fff; border-radius: 6px }";

pub(crate) struct Storyboard<'a> {
    pub(crate) folder: &'a Path,
    /// Keyed by the number of the film's picture.
    stills: BTreeMap<usize, (&'a StoryScene, &'a FilmFrame)>,
}

fn escaped(text: &str) -> String {
    maud::html!((text.replace(char::is_control, " "))).into_string()
}

impl<'a> Storyboard<'a> {
    pub(crate) fn new(folder: &'a Path, film: &'a EditedFilm) -> Self {
        let still = |(number, frame): (usize, &'a EditedFrame)| {
            let showing = frame.camera.showing.as_deref().filter(|_| frame.is_still)?;
            Some((number, (showing, &frame.camera)))
        };
        Self { folder, stills: film.frames.iter().enumerate().filter_map(still).collect() }
    }

    /// Where to write a picture of the film, if it is one of the stills.
    pub(crate) fn still_path(&self, picture: usize) -> Option<PathBuf> {
        self.stills.get(&picture).map(|(showing, _)| self.folder.join(STILLS.name(showing.step)))
    }

    pub(crate) fn page(&self, annotations: &FilmAnnotations<'_>, signature: &str) -> String {
        let title = escaped(annotations.title);
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n{signature}\n<meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>{title}</title>\n<style>\n{STYLE}\n</style>\n<h1>{title}</h1>\n<main>\n"
        );
        for (showing, frame) in self.stills.values() {
            let file = STILLS.name(showing.step);
            let caption = escaped(&showing.caption);
            _ = writeln!(
                page,
                r#"<figure><a href="{file}"><img src="{file}" alt="{caption}"></a><figcaption><b>{}.</b> {caption}<small>{} to {}, {} shot</small></figcaption></figure>"#,
                showing.step,
                clock(showing.from),
                clock(showing.until),
                frame.kind.trim_end_matches("-shot")
            );
        }
        page += "</main>\n";
        if let Some(notice) = annotations.notice {
            _ = writeln!(page, r#"<p class="failure">{}</p>"#, escaped(notice));
        }
        if let Some(graph) = annotations.graph {
            _ = writeln!(page, "<h2>The order</h2>\n<div class=\"order\">{}</div>", graph());
        }
        page + "</html>\n"
    }
}
