//! Finds translations: a pack's in `lang/TAG.ftl`, and a scenario's own beside it as `NAME.TAG.ftl`.

use storm_language::{Catalogue, language_tag};

use crate::Sources;
use crate::document::DocumentKind;
use crate::packs::Packs;
use crate::tree::Log;

const FOLDER: &str = "lang";
const EXTENSION: &str = "ftl";

pub(crate) fn read_all(packs: &Packs, sources: &mut Sources, log: &mut Log) -> Vec<Catalogue> {
    let mut catalogues = Vec::new();
    for (pack, document) in &packs.documents {
        let (folder, prefix) = match document.kind {
            DocumentKind::Manifest => (document.location.folder().join(FOLDER), String::new()),
            DocumentKind::Scenario => (document.location.folder(), format!("{}.", document.location.stem())),
            DocumentKind::Library => continue,
        };
        for file in sources.list_named(&folder, &prefix, EXTENSION) {
            let Some(text) = log.ok_or_record(sources.read_text(&file, document.pack.as_ref())) else {
                continue;
            };
            let tag =
                language_tag(&file.stem()[prefix.len()..]).map_err(|problem| problem.within(&file).into());
            let Some(tag) = log.ok_or_record(tag) else { continue };
            match Catalogue::parse(tag, file.to_string(), *pack, &text.text) {
                Ok(catalogue) => catalogues.push(catalogue),
                Err(problems) => log.0.extend(problems.into_iter().map(|problem| text.report(problem))),
            }
        }
    }
    catalogues
}
