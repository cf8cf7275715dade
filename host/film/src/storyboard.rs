//! A still of each step, and the page that shows them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use storm_files::Batch;
use storm_protocol::{StoryScene, clock};
use storm_render::Picture;
use storm_scene::FilmFrame;

use crate::edited::{EditedFilm, FilmAnnotations};
use crate::folder::STILLS;
use crate::rules::{FileKind, FileRules};
use crate::sink::add_png;

pub(crate) const PAGE: &str = "index.html";
/// A still is taken this many ticks before its step finishes, while the action is under way.
const TICKS_BEFORE_END: f64 = 20.0;
const STYLE: &str = "body { margin: 2rem auto; padding: 0 1rem; max-width: 82rem; font: 16px/1.4 sans-serif; color: #1d2730; background: #f6f4ef }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(18rem, 1fr)); gap: 1.2rem }
figure { margin: 0; background: #fff; border-radius: 6px; overflow: hidden; box-shadow: 0 1px 3px #0003 }
img { display: block; width: 100% }
figcaption { padding: .5rem .7rem; overflow-wrap: anywhere }
small { display: block; color: #66727d }
.failure { padding: .7rem 1rem; border-left: 4px solid #c0392b; background: #ffe9e5 }
.order { overflow-x: auto; background: #fff; border-radius: 6px }";

pub(crate) struct Storyboard<'a> {
    folder: &'a Path,
    /// Keyed by the number of the film's picture.
    stills: BTreeMap<usize, (&'a StoryScene, &'a FilmFrame)>,
}

fn escaped(text: &str) -> String {
    maud::html!((text.replace(char::is_control, " "))).into_string()
}

fn file_name(showing: &StoryScene) -> String {
    STILLS.name(showing.step)
}

impl<'a> Storyboard<'a> {
    pub(crate) fn new(folder: &'a Path, EditedFilm { editor, frames, .. }: &'a EditedFilm<'_>) -> Self {
        let still = |showing: &'a StoryScene| {
            let candidates =
                frames.iter().enumerate().filter(|(_, frame)| frame.showing.as_deref() == Some(showing));
            let (number, frame) = candidates.min_by_key(|(_, frame)| {
                (frame.tick + TICKS_BEFORE_END - showing.until as f64).abs() as u64
            })?;
            Some((number, (showing, frame)))
        };
        Self { folder, stills: editor.showings.iter().filter_map(still).collect() }
    }

    pub(crate) fn wants(&self, picture: usize) -> bool {
        self.stills.contains_key(&picture)
    }

    pub(crate) fn add_still<Rules: FileRules>(
        &self,
        number: usize,
        picture: &Picture,
        rules: &Rules,
        batch: &mut Batch,
    ) -> Result<(), Rules::Error> {
        let Some((showing, _)) = self.stills.get(&number) else { return Ok(()) };
        add_png(picture, &self.folder.join(file_name(showing)), rules, batch)
    }

    pub(crate) fn finish<Rules: FileRules>(
        self,
        annotations: &FilmAnnotations<'_>,
        rules: &Rules,
        batch: &mut Batch,
    ) -> Result<(), Rules::Error> {
        let title = escaped(annotations.title);
        let signature = Rules::STORYBOARD_SIGNATURE;
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n{signature}\n<meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>{title}</title>\n<style>\n{STYLE}\n</style>\n<h1>{title}</h1>\n<main>\n"
        );
        for (showing, frame) in self.stills.values() {
            let file = file_name(showing);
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
        page.extend(
            annotations.notice.map(|notice| format!("<p class=\"failure\">{}</p>\n", escaped(notice))),
        );
        page.extend(
            annotations
                .graph
                .map(|graph| format!("<h2>The order</h2>\n<div class=\"order\">{}</div>\n", graph())),
        );
        STILLS.remove_earlier(self.folder, rules, batch);
        rules.add(FileKind::Storyboard, batch, &self.folder.join(PAGE), (page + "</html>\n").as_bytes())
    }
}
