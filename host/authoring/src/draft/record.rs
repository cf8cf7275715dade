//! What a pack remembers of its draft, so that a revised model can be brought in without losing the author's edits.

use std::collections::BTreeMap;

use glam::Vec3;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use storm_files::Location;
use storm_model::FILE_BYTES;
use storm_world::Problem;

use super::choices::write_designation;
use super::merge::merge;
use super::{Draft, Findings};

/// The record's path in the pack.
pub const RECORD: &str = ".draft.toml";
const HEADING: &str = "# What `storm new` last drafted. It tells your edits from a revised model's changes, so keep it as it is.\n";
const FORMAT: u32 = 1;

/// The options of an import, which the next import of the pack uses again.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub unit: Option<String>,
    pub up: Option<String>,
    pub whole: Vec<String>,
    pub apart: Vec<String>,
    pub fixed: Vec<String>,
    pub join: Vec<String>,
    pub fastener: Vec<String>,
    pub replace: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u32,
    pub unit: String,
    pub(super) title: String,
    pub model: String,
    pub settings: Settings,
    pub parts: Vec<Part>,
    /// The text of each file as it was drafted.
    files: BTreeMap<String, String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Part {
    pub(super) name: String,
    pub(super) stem: String,
    /// In millimetres, from the model's origin.
    pub(super) centre: [f32; 3],
    volume: f32,
    /// The rest is in the options' own words, so that the studio can change what was decided about one part.
    pub(super) node: String,
    /// The sub-assemblies that it is in, from the innermost.
    within: Vec<String>,
    /// The sub-assembly that it is, if that is taken as one part.
    whole: Option<String>,
    is_base: bool,
    fastener: String,
    /// Copies have the same number.
    shape: usize,
}

pub enum Change {
    Added(String),
    Removed(String),
    Moved(String),
    Reshaped(String),
    /// The author and the model have both changed this key of this file, and the author's value stays.
    Kept(String, String),
    /// The author had changed this key, which is gone from the model. It is left as a comment.
    Retired(String, String),
}

impl Record {
    pub(super) fn new(findings: &Findings<'_>, settings: Settings, files: &[(String, String)]) -> Self {
        let (names, nodes, model) = (&findings.names, &findings.nodes, &findings.source.read.model);
        let firsts = findings.assembly.parts.iter().map(|part| part.group.nodes[0]);
        let counts = firsts.flat_map(|first| model.with_parents(first)).counts();
        let within = |node: usize| {
            let above = model.with_parents(node).dedup_by(|inner, outer| counts[inner] == counts[outer]);
            let above = above.filter(|node| (2..findings.assembly.parts.len()).contains(&counts[node]));
            above.map(|node| nodes.common_name(node)).collect()
        };
        let part = |(index, part): (usize, &storm_assembly::Part)| Part {
            name: names.parts[index].clone(),
            stem: names.stems[index].clone(),
            centre: (((part.body.bounds.centre() + 1000.0 * findings.foot) * 4.0).round() / 4.0).into(),
            volume: part.body.volume.round(),
            node: nodes.sole_name(part.group.nodes[0]),
            within: within(part.group.nodes[0]),
            whole: part.group.is_unit.then(|| nodes.common_name(part.group.nodes[0])),
            is_base: part.is_base,
            fastener: write_designation(&findings.designation(index)),
            shape: part.shape,
        };
        Self {
            format: FORMAT,
            unit: names.unit.clone(),
            title: names.title.clone(),
            model: findings.source.file_name.to_owned(),
            settings,
            parts: findings.assembly.parts.iter().enumerate().map(part).collect(),
            files: files.iter().cloned().collect(),
        }
    }

    /// None if the folder is not a drafted pack.
    pub fn read(pack: &Location) -> Result<Option<Self>, Problem> {
        let file = pack.join(RECORD);
        let Some(text) = read_text(&file)? else { return Ok(None) };
        let damaged = |cause: &str| {
            Problem::new(format!("cannot use `{file}`: {cause}")).or_help("draft into a new folder")
        };
        let record: Self = toml::from_str(&text).map_err(|error| damaged(error.message()))?;
        let is_name = |name: &str| !name.is_empty() && !name.contains(['/', '\\', ':']);
        let is_part = |part: &Part| part.name.starts_with(&part.stem);
        match record.format {
            FORMAT if is_name(&record.unit) && is_name(&record.model) && record.parts.iter().all(is_part) => {
                Ok(Some(record))
            }
            FORMAT => Err(damaged("a name in it has been changed")),
            _ => Err(damaged("a newer Storm wrote it")),
        }
    }

    pub fn text(&self) -> String {
        HEADING.to_owned() + &toml::to_string(self).unwrap_or_default()
    }

    /// Puts the author's edits of this record's files into a new draft's. A file that the author has deleted stays so.
    pub fn revise(&self, pack: &Location, draft: &mut Draft) -> Result<Vec<Change>, Problem> {
        let mut changes = self.part_changes(&draft.record);
        for (path, new) in &draft.record.files {
            let (Some(old), file) = (self.files.get(path), pack.join(path)) else { continue };
            let merged = match read_text(&file)? {
                Some(edited) if edited.replace('\r', "") == *old => continue,
                Some(edited) if new != old && file.has_extension("toml") => {
                    let unreadable = |cause| {
                        Problem::new(format!("cannot keep the edits of `{file}`: {cause}"))
                            .or_help("mend it first")
                    };
                    Some(merge(path, [old, &edited, new], &mut changes).map_err(unreadable)?)
                }
                _ => None,
            };
            draft.files.retain(|(other, _)| other != path);
            draft.files.extend(merged.map(|text| (path.clone(), text.into_bytes())));
        }
        Ok(changes)
    }

    /// The labels that the author has given to parts in place of the drafted ones.
    pub fn edited_labels(&self, pack: &Location) -> BTreeMap<String, String> {
        let path = format!("types/{}.toml", self.unit);
        let labels = |text: &String| -> Option<BTreeMap<String, String>> {
            let file = text.parse::<toml::Table>().ok()?;
            let parts = file.get("types")?.get(&self.unit)?.get("parts")?.as_table()?.iter();
            Some(
                parts
                    .filter_map(|(name, part)| Some((name.clone(), part.get("label")?.as_str()?.to_owned())))
                    .collect(),
            )
        };
        let [drafted, mut edited] =
            [self.files.get(&path), read_text(&pack.join(&path)).ok().flatten().as_ref()]
                .map(|text| text.and_then(labels).unwrap_or_default());
        // Braces would be read as an expression in a step's words.
        edited.retain(|name, label| drafted.get(name) != Some(label) && !label.contains(['{', '}']));
        edited
    }

    fn part_changes(&self, new: &Self) -> Vec<Change> {
        let find = |parts: &'_ [Part], name: &str| parts.iter().position(|part| part.name == name);
        let path = |part: &Part| format!("{}.{}", self.unit, part.name);
        let change = |part: &Part| match find(&self.parts, &part.name).map(|old| &self.parts[old]) {
            None => Some(Change::Added(path(part))),
            Some(old) if (old.volume - part.volume).abs() > 1.0 + 0.002 * old.volume => {
                Some(Change::Reshaped(path(part)))
            }
            Some(old) => (Vec3::from(old.centre).distance(part.centre.into()) > 0.45)
                .then(|| Change::Moved(path(part))),
        };
        let removed = self
            .parts
            .iter()
            .filter(|old| find(&new.parts, &old.name).is_none())
            .map(|old| Change::Removed(path(old)));
        new.parts.iter().filter_map(change).chain(removed).collect()
    }
}

fn read_text(file: &Location) -> Result<Option<String>, Problem> {
    let bytes =
        file.is_file().then(|| file.read(FILE_BYTES)).transpose().map_err(|error| file.unreadable(&error))?;
    Ok(bytes.map(|bytes| storm_files::decode(&bytes).text.into_owned()))
}
