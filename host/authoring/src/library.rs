//! The whole reference as one web page, with a picture of each type.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use storm_pack::{Diagnostic, Loader, Scenario, Target};
use storm_session::{ContentVersion, Options};

use crate::load_without_script;
use crate::reference::Page;

/// Marks the page as Storm's own, so that a later one may replace it.
pub const SIGNATURE: &str = r#"<meta name="generator" content="storm doc">"#;
const STYLE: &str = include_str!("library.css");
/// The metres between two specimens, which keep each out of the others' pictures.
const SPACING: usize = 30;

/// A scenario that has one object of each type that can be seen, labelled with the type's full name. A type that
/// cannot start without settings is left out.
pub fn specimens(
    loader: &mut Loader,
    target: &Target,
    library: &Scenario,
    options: &Options,
) -> Result<Arc<ContentVersion>, Vec<Diagnostic>> {
    let mut start = |types: &[&str]| {
        ContentVersion::new(&load_without_script(loader, &exhibition(target, library, types))?, options)
    };
    let visible = library.types.iter().filter(|(_, blueprint)| {
        blueprint.archetype.size != glam::DVec3::ZERO || !blueprint.parts.is_empty()
    });
    let names: Vec<&str> = visible.map(|(name, _)| name.full.as_str()).collect();
    let (mut sound, mut batches) = (Vec::new(), vec![names.as_slice()]);
    while let Some(batch) = batches.pop() {
        match (start(batch), batch) {
            (Ok(version), _) if batch.len() == names.len() => return Ok(version),
            (Ok(_), _) => sound.extend(batch),
            (Err(errors), [] | [_]) => {
                let cause = errors.first().map(|error| error.message.as_str()).unwrap_or_default();
                tracing::info!("`{}` has no picture: {cause}", batch.concat());
            }
            (Err(_), _) => batches.extend(batch.chunks(batch.len().div_ceil(2))),
        }
    }
    start(&sound)
}

/// A scenario that exists only in memory, beside the target.
fn exhibition(target: &Target, library: &Scenario, types: &[&str]) -> Target {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let (folder, mut text) = match target {
        Target::Pack(folder) => (folder.clone(), String::new()),
        Target::Scenario(file) => {
            (file.folder(), format!("name = \"specimens\"\nimports = [{}]\n", quoted(&file.name())))
        }
    };
    text += "[objects]\n";
    let own = library.content.catalog.name(library.content.pack, "").full;
    let columns = types.len().isqrt().max(1);
    for (position, name) in types.iter().enumerate() {
        // An imported scenario's pack is named after its file, so its own types go by their short names.
        let is = quoted(name.strip_prefix(&own).unwrap_or(name));
        let [x, z] = [position % columns, position / columns].map(|place| place * SPACING);
        _ = writeln!(
            text,
            "specimen_{position} = {{ is = {is}, label = {}, at = [{x}, 0, {z}] }}",
            quoted(name)
        );
    }
    let file = folder.join("specimens of types.toml");
    Target::Scenario(file.with_edits([(file.clone(), text.into_bytes().into())]))
}

/// `pictures` has a PNG for the full name of each type that has one.
pub fn page(title: &str, pages: &[Page], pictures: &BTreeMap<String, Vec<u8>>) -> String {
    let groups = || pages.chunk_by(|one, other| one.category == other.category);
    let heading = |category: &str| match category {
        "capacity" => "capacities".to_owned(),
        other => format!("{other}s"),
    };
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                (PreEscaped(SIGNATURE))
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    h1 { (title) }
                    nav { @for group in groups() { a href={ "#" (group[0].category) } { (heading(group[0].category)) } " " } }
                }
                main { @for group in groups() {
                    h2 id=(group[0].category) { (heading(group[0].category)) }
                    .entries { @for page in group { (entry(page, pictures)) } }
                } }
            }
        }
    };
    document.into_string()
}

fn entry(page: &Page, pictures: &BTreeMap<String, Vec<u8>>) -> Markup {
    let picture = pictures.get(&page.heading).filter(|_| page.category == "type");
    let sections = || page.sections.iter().filter(|(_, rows)| !rows.is_empty());
    html! {
        article {
            @if let Some(png) = picture { img alt="" src={ "data:image/png;base64," (STANDARD.encode(png)) }; }
            h3 { (page.name) }
            code { (page.heading) }
            p { @for (position, part) in page.doc.split('`').enumerate() {
                @if position % 2 == 0 { (part) } @else { code { (part) } }
            } }
            @if sections().next().is_some() { details {
                summary { "Details" }
                @for (title, rows) in sections() {
                    h4 { (title) }
                    dl { @for (term, description) in rows { dt { (term) } dd { (description) } } }
                }
            } }
        }
    }
}
