//! `storm new`: starts a pack from the template, or drafts a course from a model.

use std::path::Path;

use serde_json::{Value, json};
use storm_authoring::draft::{self, Change, DraftedPart, RECORD, Record, Role, Settings, Source};
use storm_files::{Batch, Location};
use storm_sandbox::Sandbox;
use storm_session::Options;
use storm_world::Problem;

use crate::Failure;
use crate::arguments::{Frame, New};
use crate::files::{populate, require_empty, shell_word};
use crate::loading::loader;
use crate::models;
use crate::output::{Output, wrap};

const MANIFEST: &str = include_str!("../../template/pack.toml");
const EXAMPLE: [(&str, &str); 4] = [
    ("main.toml", include_str!("../../template/main.toml")),
    ("main.script", include_str!("../../template/main.script")),
    ("types/lamp.toml", include_str!("../../template/types/lamp.toml")),
    ("tests/lamp.script", include_str!("../../template/tests/lamp.script")),
];

pub(crate) fn new(arguments: &New, output: &Output) -> Result<bool, Failure> {
    if let Some(model) = &arguments.from {
        return from_model(model, arguments, output);
    }
    if arguments.frame.unit.is_some() || arguments.frame.up.is_some() {
        return Err(Problem::new("--unit and --up go with --from").into());
    }
    let folder = arguments.folder.clone().unwrap_or_default();
    let files = create(&folder, &[], EXAMPLE.map(|(path, text)| (path.to_owned(), text.into())).into())?;
    let word = shell_word(&folder);
    let next = format!("Next: `storm view {word}`, `storm run {word}` or `storm test {word}`.");
    let text = format!("Created {}, with {}.\n{next}", folder.display(), files.join(", "));
    Ok(output.end(true, json!({ "files": files }), &text))
}

pub(super) fn create(
    folder: &Path,
    imports: &[&str],
    files: Vec<(String, Vec<u8>)>,
) -> Result<Vec<String>, Failure> {
    populate(folder, |folder_name| {
        let mut name = folder_name.replace(|next: char| !next.is_alphanumeric(), "_");
        if ["", "storm", "standard", "local"].iter().chain(imports).any(|taken| *taken == name) {
            name += "_pack";
        }
        let manifest =
            MANIFEST.replace("imports = []", &format!("imports = {imports:?}")).replace("my_pack", &name);
        [("pack.toml".to_owned(), manifest.into_bytes())].into_iter().chain(files).collect()
    })
}

fn from_model(path: &Path, arguments: &New, output: &Output) -> Result<bool, Failure> {
    let model = Location::Disk(path.to_owned());
    let folder = arguments.folder.clone().unwrap_or_else(|| model.stem().into());
    let pack = Location::Disk(folder.clone());
    let earlier = Record::read(&pack)?;
    if earlier.is_none() {
        require_empty(&folder)?;
    }
    let mut settings =
        settings(arguments, earlier.as_ref().map(|record| record.settings.clone()).unwrap_or_default());
    let opened = models::open(path, &Frame { unit: settings.unit.clone(), up: settings.up.clone() })?;
    opened.warn(output);
    settings.up = Some(if opened.frame.is_z_up { "z" } else { "y" }.to_owned());
    let own_name = if opened.solids.is_some() { model.sibling("glb").name() } else { model.name() };
    let is_same_format = |name: &&String| Path::new(name).extension() == Path::new(&own_name).extension();
    let file_name = earlier.as_ref().map(|record| &record.model).filter(is_same_format).unwrap_or(&own_name);
    let source = Source {
        read: &opened.read,
        frame: opened.frame,
        unit: &opened.unit,
        file_name,
        stem: &model.stem(),
        labels: earlier.as_ref().map(|record| record.edited_labels(&pack)).unwrap_or_default(),
    };
    let mut draft =
        draft::draft(&source, settings, earlier.as_ref(), (&mut loader()?, &Options::new(Sandbox::new)))?;
    let changes = earlier.as_ref().map(|record| record.revise(&pack, &mut draft)).transpose()?;
    let mut files = std::mem::take(&mut draft.files);
    files.push((RECORD.to_owned(), draft.record.text().into_bytes()));
    let files =
        if earlier.is_some() { update(&folder, files)? } else { create(&folder, &draft::IMPORTS, files)? };
    report_parts(&draft.parts, &draft.stuck, output);
    changes.iter().flatten().for_each(|change| report_change(change, output));
    let word = shell_word(&folder);
    let done = match changes {
        Some(changes) if changes.is_empty() => format!("Updated {}. No part has changed.", folder.display()),
        Some(_) => format!("Updated {}, and kept your edits.", folder.display()),
        None => format!("Created {}, with {}.", folder.display(), files.join(", ")),
    };
    let next = format!(
        "Next: `storm verify {word}`, then `storm view {word} --mode guide`. The guesses are marked in its files."
    );
    let solids = opened.solids.unwrap_or_else(|| opened.mesh_count());
    let details =
        json!({ "files": files, "solids": solids, "size": opened.size.to_array(), "stuck": draft.stuck });
    Ok(output.end(true, details, &format!("{done}\n{next}")))
}

/// The options that are given, and for the others those of the pack's last import.
fn settings(arguments: &New, earlier: Settings) -> Settings {
    let is_kept = |option: &str| !arguments.forget.iter().any(|forgotten| forgotten == option);
    let one = |option, given: &Option<String>, earlier: Option<String>| {
        given.clone().or(earlier.filter(|_| is_kept(option)))
    };
    // A name that is now given to the opposite option leaves this one.
    let several = |option, given: &Vec<String>, mut earlier: Vec<String>, opposite: &[String]| {
        earlier
            .retain(|name| is_kept(option) && !opposite.iter().any(|other| draft::answers_to(name, other)));
        if given.is_empty() { earlier } else { given.clone() }
    };
    Settings {
        unit: one("unit", &arguments.frame.unit, earlier.unit),
        up: one("up", &arguments.frame.up, earlier.up),
        whole: several("whole", &arguments.whole, earlier.whole, &arguments.apart),
        apart: several("apart", &arguments.apart, earlier.apart, &arguments.whole),
        fixed: several("fixed", &arguments.fixed, earlier.fixed, &[]),
        join: several("join", &arguments.join, earlier.join, &[]),
        fastener: several("fastener", &arguments.fastener, earlier.fastener, &[]),
        replace: one("replace", &arguments.replace, earlier.replace),
    }
}

fn update(folder: &Path, files: Vec<(String, Vec<u8>)>) -> Result<Vec<String>, Failure> {
    let mut batch = Batch::default();
    for (path, bytes) in &files {
        let file = folder.join(path);
        if file.exists() { batch.write(&file, bytes)? } else { batch.write_new(&file, bytes)? }
    }
    batch.commit()?;
    Ok(files.into_iter().map(|(path, _)| path).collect())
}

fn report_parts(parts: &[DraftedPart], stuck: &[String], output: &Output) {
    let mut parts: Vec<_> = parts.iter().collect();
    parts.sort_by_key(|part| part.order);
    for DraftedPart { name, label, role, thread, drive, axis, holds, mass, order } in parts {
        let role = match role {
            Role::Fixed => "fixed",
            Role::Component => "component",
            Role::Fastener => "fastener",
        };
        let event = json!({
            "event": "part", "name": name, "label": label, "role": role, "thread": thread, "order": order,
            "drive": drive, "axis": axis, "holds": holds, "mass": mass,
        });
        let place = order.map_or("-".to_owned(), |order| order.to_string());
        let details: Vec<_> = [Some(role), thread.as_deref(), *drive].into_iter().flatten().collect();
        output.print(&event, &format!("{place:>4}  {name} ({})", details.join(", ")));
    }
    if !stuck.is_empty() {
        output.print(&Value::Null, &wrap("These cannot be freed: ", stuck.iter().cloned(), ", ", 2));
    }
}

fn report_change(change: &Change, output: &Output) {
    let (kind, name, file, text) = match change {
        Change::Added(name) => ("added", name, None, "is new"),
        Change::Removed(name) => ("removed", name, None, "is gone"),
        Change::Moved(name) => ("moved", name, None, "has moved"),
        Change::Reshaped(name) => ("reshaped", name, None, "has another shape"),
        Change::Kept(file, key) => {
            ("kept", key, Some(file), "keeps your value, although the model has changed it too")
        }
        Change::Retired(file, key) => {
            ("retired", key, Some(file), "is gone, and your edit of it is now a comment")
        }
    };
    let within = file.map(|file| format!(" in {file}")).unwrap_or_default();
    output.print(
        &json!({ "event": "change", "change": kind, "name": name, "file": file }),
        &format!("{name}{within} {text}."),
    );
}
