//! Finds translations: a pack's in `lang/TAG.ftl`, and a scenario's own beside it as `NAME.TAG.ftl`.

use storm_language::{Catalogue, language_tag};
use storm_world::catalog::PackId;

use crate::document::{Document, DocumentKind};
use crate::packs::Packs;
use crate::tree::Log;
use crate::{Location, Origin, Sources};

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
            catalogues.extend(read(&file, &file.stem()[prefix.len()..], *pack, document, sources, log));
        }
    }
    catalogues
}

fn read(
    file: &Location,
    tag: &str,
    pack: PackId,
    document: &Document,
    sources: &mut Sources,
    log: &mut Log,
) -> Option<Catalogue> {
    let text = log.ok_or_record(sources.read_text(file, document.pack.as_ref()))?;
    let tag = log.ok_or_record(language_tag(tag).map_err(|problem| problem.within(file).into()))?;
    let report = |problem: storm_world::Problem| {
        Origin { file: text.clone(), span: problem.span.clone() }.report(problem)
    };
    Catalogue::parse(tag, file.to_string(), pack, &text.text)
        .map_err(|all| log.0.extend(all.into_iter().map(report)))
        .ok()
}
