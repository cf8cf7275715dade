//! Drafts a course from any number of the manual's gearboxes, which have 25 parts each.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::measure::Fallible;

const GEARBOX: &[u8] = include_bytes!("../../../../content/gearbox/models/gearbox.glb");

/// The gearbox's file, with its nodes repeated on a grid.
fn gearboxes(copies: usize) -> Fallible<Vec<u8>> {
    let length = u32::from_le_bytes(GEARBOX[12..16].try_into()?) as usize;
    let (mut model, rest) =
        (serde_json::from_slice::<Value>(&GEARBOX[20..20 + length])?, &GEARBOX[20 + length..]);
    let one = model["nodes"].as_array().ok_or("no nodes")?.clone();
    let copy = |copy: usize| {
        let mut nodes = one.clone();
        let children = Vec::from_iter((1..one.len()).map(|node| copy * one.len() + node));
        let at = [0.35 * (copy % 5) as f64, 0.35 * (copy / 5) as f64, 0.0];
        nodes[0] = json!({ "name": "gearbox", "children": children, "translation": at });
        nodes
    };
    model["nodes"] = (0..copies).flat_map(copy).collect();
    model["scenes"][0]["nodes"] = (0..copies).map(|copy| copy * one.len()).collect();
    let mut text = model.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [whole, length] = [20 + text.len() + rest.len(), text.len()].map(|size| (size as u32).to_le_bytes());
    Ok([&GEARBOX[..8], &whole, &length, b"JSON", &text, rest].concat())
}

/// Returns the pack's folder. Its assembly is called `line`.
pub(crate) fn draft(copies: usize, folder: &Path) -> Fallible<PathBuf> {
    let (pack, model) = (folder.join("pack"), folder.join("line.glb"));
    storm_files::write(&model, &gearboxes(copies)?)?;
    let mut draft = Command::new(env!("CARGO_BIN_EXE_storm"));
    let drafted = draft.arg("new").arg(&pack).args(["--up=z", "--from"]).arg(model).output()?;
    assert!(drafted.status.success(), "{}", String::from_utf8_lossy(&drafted.stderr));
    Ok(pack)
}
