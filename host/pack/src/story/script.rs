//! Reads a story that is written in TOML.

use storm_story::{Call, Notes, Ordering, Plan};

use crate::tree::{Item, Log, Text, Toml};
use crate::{Diagnostic, keys};

/// Reads one step's call, with spans that count from the start of the file.
fn call(item: &Item) -> Result<Call, Diagnostic> {
    let text = item.text()?;
    let mut call = text.locate(Call::read(&text.value, 0..text.value.len()))?;
    let start = text.origin.text().find(&text.value).map(|start| text.origin.span.start + start);
    for span in
        call.arguments.iter_mut().chain([&mut call.action]).map(|word| &mut word.span).chain([&mut call.span])
    {
        *span = start.map_or(text.origin.span.clone(), |start| start + span.start..start + span.end);
    }
    Ok(call)
}

/// A list of steps is a sequence. A table of steps is ordered only by their `after` keys.
pub(super) fn read(root: &Item, log: &mut Log) -> (Plan, Vec<Notes>) {
    log.check_keys(root, &keys::STORY);
    let Some(steps) = root.get("steps") else {
        log.push(root.error("a story needs `steps`"));
        return Default::default();
    };
    let entries: Vec<(Option<&Text>, &Item)> = match &steps.value {
        Toml::Table(entries) => entries.iter().map(|(id, item)| (Some(id), item)).collect(),
        _ => steps.items().iter().map(|item| (None, item)).collect(),
    };
    let is_ordered = steps.is_table();
    let ids = || entries.iter().filter_map(|(id, _)| Some(id.as_ref()?.value.as_str()));
    let positions: std::collections::BTreeMap<&str, usize> = ids().zip(0..).collect();
    let mut calls = Vec::new();
    let mut orderings = Vec::new();
    let mut notes = Vec::new();
    for (after, (id, item)) in entries.iter().enumerate() {
        let keys = if is_ordered { &keys::NAMED_STORY_STEP } else { &keys::STORY_STEP };
        let line = log.alone_or_at(item, "do", keys);
        let missing = || item.error("a step needs `do`, such as `do = \"walk ana saloon\"`");
        calls.extend(log.ok_or_record(line.ok_or_else(missing).and_then(call)));
        notes.push(Notes { id: id.map(|id| id.value.clone()), caption: log.string(item, "caption") });
        for earlier in log.texts(item, "after").iter().filter(|_| is_ordered) {
            match positions.get(earlier.value.as_str()) {
                Some(&before) => {
                    orderings.push(Ordering { before, after, span: earlier.origin.span.clone() })
                }
                None => log.push(earlier.unknown("step", ids())),
            }
        }
    }
    (Plan { steps: calls, orderings: is_ordered.then_some(orderings), ..Plan::default() }, notes)
}
