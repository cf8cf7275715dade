//! Turns the author's options into choices about the model's nodes, and names nodes as those options do.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use storm_assembly::{Choices, Designation, Drive, Kind, Vocabulary};
use storm_model::{Model, is_made_up};
use storm_world::{Problem, find_named};

use super::Settings;
use super::naming::{answers_to, label, plain};

const KINDS: [(&str, Option<Kind>); 5] = [
    ("screw", Some(Kind::Screw)),
    ("nut", Some(Kind::Nut)),
    ("washer", Some(Kind::Washer)),
    ("pin", Some(Kind::Pin)),
    ("none", None),
];
const DRIVES: [(&str, Drive); 5] = [
    ("hex", Drive::Hex),
    ("socket", Drive::Socket),
    ("slot", Drive::Slot),
    ("cross", Drive::Cross),
    ("torx", Drive::Torx),
];
const TORQUES: std::ops::RangeInclusive<f32> = 0.1..=10_000.0;

/// A model's nodes, by name. `bolt` means every node of that name, and `bolt#3` means the third of them.
pub(super) struct Nodes<'a> {
    model: &'a Model,
    namesakes: BTreeMap<String, Vec<usize>>,
}

impl<'a> Nodes<'a> {
    pub(super) fn of(model: &'a Model) -> Self {
        let namesakes = model.order.iter().copied().into_group_map_by(|node| plain(model.part_name(*node)));
        Self { model, namesakes: namesakes.into_iter().collect() }
    }

    /// The name that means this node alone.
    pub(super) fn sole_name(&self, node: usize) -> String {
        let name = plain(self.model.part_name(node));
        let before = self.namesakes[&name].iter().take_while(|other| **other != node).count();
        format!("{name}#{}", before + 1)
    }

    /// The name that means this node and its copies.
    pub(super) fn common_name(&self, node: usize) -> String {
        let name = self.model.part_name(node);
        let common = Some(plain(&label(name))).filter(|common| !is_made_up(name) && !common.is_empty());
        common.unwrap_or_else(|| self.sole_name(node))
    }

    fn named(&self, typed: &str) -> Result<Vec<usize>, Problem> {
        let sole =
            typed.rsplit_once('#').filter(|(name, _)| !name.ends_with(' ')).and_then(|(name, number)| {
                self.namesakes.get(&plain(name))?.get(number.parse::<usize>().ok()?.checked_sub(1)?)
            });
        let (order, name) = (self.model.order.iter().copied(), |node| self.model.part_name(node));
        let found = match sole {
            Some(node) => vec![*node],
            None => order.clone().filter(|node| answers_to(name(*node), typed)).collect(),
        };
        if found.is_empty() {
            let problem = Problem::unknown("node", typed, order.map(name));
            return Err(problem.or_help("`storm shot MODEL -o FILE.png` lists what a model has"));
        }
        Ok(found)
    }

    fn all_named<'b>(&self, names: impl Iterator<Item = &'b str>) -> Result<Vec<usize>, Problem> {
        names.map(|name| self.named(name.trim())).flatten_ok().collect()
    }

    pub(super) fn choices(&self, settings: &Settings, words: &Vocabulary) -> Result<Choices, Problem> {
        let set = |option: &str, names: &[String]| -> Result<BTreeSet<usize>, Problem> {
            let nodes = self.all_named(names.iter().map(String::as_str));
            nodes.map(BTreeSet::from_iter).map_err(|problem| problem.within(option))
        };
        let joined = settings.join.iter().map(|names| self.all_named(names.split('+')));
        let mut designated = BTreeMap::new();
        for option in &settings.fastener {
            let within = |problem: Problem| problem.within(format!("--fastener {option}"));
            let (name, designation) = read_designation(option, words).map_err(within)?;
            let nodes = self.named(name).map_err(within)?;
            designated.extend(nodes.into_iter().map(|node| (node, designation.clone())));
        }
        Ok(Choices {
            whole: set("--whole", &settings.whole)?,
            apart: set("--apart", &settings.apart)?,
            fixed: set("--fixed", &settings.fixed)?,
            joined: joined.try_collect().map_err(|problem: Problem| problem.within("--join"))?,
            designated,
        })
    }
}

/// Reads `bolt=screw,M8,socket,25 Nm`. Only the name and the kind are needed.
fn read_designation<'a>(text: &'a str, words: &Vocabulary) -> Result<(&'a str, Designation), Problem> {
    let example = "write it like `bolt=screw,M8,socket,25 Nm`";
    let (name, details) =
        text.rsplit_once('=').ok_or_else(|| Problem::new("this has no `=`").or_help(example))?;
    let mut details = details.split(',').map(str::trim);
    let kind = find_named("kind", &details.next().unwrap_or_default().to_lowercase(), &KINDS)?;
    let mut designation = Designation { kind, ..Designation::default() };
    for detail in details.filter(|detail| !detail.is_empty()) {
        let lower = detail.to_lowercase();
        if !matches!(kind, Some(Kind::Screw | Kind::Nut)) {
            return Err(Problem::new(format!("only a screw or a nut can have `{detail}`")));
        } else if let Some(number) = lower.strip_suffix("nm") {
            let torque = number.trim().parse().ok().filter(|torque| TORQUES.contains(torque));
            let (least, most) = TORQUES.into_inner();
            let problem = || Problem::new(format!("`{detail}` is not a torque from {least} to {most} Nm"));
            designation.torque = Some(torque.ok_or_else(problem)?);
        } else if let Ok(drive) = find_named("drive", &lower, &DRIVES) {
            designation.drive = Some(drive).filter(|_| kind == Some(Kind::Screw));
        } else if words.named_thread(detail).is_some() {
            designation.thread = Some(detail.to_uppercase().replace(['X', '×'], "x"));
        } else if detail.parse::<f32>().is_ok() {
            return Err(Problem::ambiguous_comma().help("a torque is written like `2.5 Nm`".to_owned()));
        } else {
            let problem = Problem::new(format!("`{detail}` is not a thread, a drive or a torque"));
            return Err(problem.or_help(example));
        }
    }
    Ok((name.trim(), designation))
}

/// What follows the `=` in the option that gives this designation.
pub(super) fn write_designation(Designation { kind, thread, drive, torque }: &Designation) -> String {
    let kind = KINDS.iter().find(|(_, known)| known == kind).map(|(word, _)| (*word).to_owned());
    let drive = DRIVES.iter().find(|(_, known)| Some(*known) == *drive).map(|(word, _)| (*word).to_owned());
    [kind, thread.clone(), drive, torque.map(|torque| format!("{torque} Nm"))].iter().flatten().join(",")
}
