//! `storm doc`: prints the reference of a pack, or one page of it.

use std::path::Path;

use serde_json::{Value, json};
use storm_authoring::load_without_script;
use storm_authoring::reference::{Page, pages};
use storm_pack::Target;
use storm_world::Problem;

use crate::Failure;
use crate::loading::loader;
use crate::output::{Output, wrap};

pub(crate) fn doc(name: Option<&str>, pack: &Path, output: &Output) -> Result<bool, Failure> {
    let scenario = load_without_script(&mut loader()?, &Target::find(pack)?)?;
    let pages = pages(&scenario);
    let Some(name) = name else {
        pages
            .chunk_by(|one, other| one.category == other.category)
            .for_each(|group| print_index(group, output));
        return Ok(output.end(true, Value::Null, "`storm doc NAME` describes one."));
    };
    let found: Vec<&Page> = pages.iter().filter(|page| page.name == name || page.heading == name).collect();
    if found.is_empty() {
        let problem = Problem::unknown("name", name, pages.iter().map(|page| &page.name));
        return Err(problem.or_help("`storm doc` lists them, and `--pack` adds a pack's own").into());
    }
    found.into_iter().for_each(|page| print(page, output));
    Ok(output.end(true, Value::Null, ""))
}

fn print_index(group: &[Page], output: &Output) {
    let category = &group[0].category;
    output.text(&if *category == "capacity" { "capacities:".to_owned() } else { format!("{category}s:") });
    for page in group {
        let summary = page.doc.split_inclusive(". ").next().unwrap_or_default().trim();
        let event = json!({ "event": "doc", "category": page.category, "name": page.name, "doc": page.doc });
        output.print(&event, format!("  {:<16} {summary}", page.name).trim_end());
    }
    output.text(" ");
}

fn print(page: &Page, output: &Output) {
    let mut text =
        format!("{} {}\n{}\n", page.category, page.heading, wrap("  ", page.doc.split_whitespace(), " ", 2));
    let mut event = json!({
        "event": "doc", "category": page.category, "name": page.name, "heading": page.heading, "doc": page.doc,
    });
    for (title, rows) in page.sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        let width = rows.iter().map(|(term, _)| term.chars().count()).max().unwrap_or(0).min(28);
        text += &format!("  {title}:\n");
        for (term, description) in rows {
            let row = wrap(&format!("    {term:<width$}  "), description.split_whitespace(), " ", width + 6);
            text.extend([row.trim_end(), "\n"]);
        }
        event[title.replace(' ', "_")] =
            rows.iter().map(|(term, description)| json!({ "name": term, "text": description })).collect();
    }
    output.print(&event, &text);
}
