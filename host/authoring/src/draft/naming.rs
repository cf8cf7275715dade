//! Gives each part a label that a person would use, and a name for scripts.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use itertools::Itertools;
use storm_assembly::{Assembly, Kind};
use storm_pack::Scenario;

use super::Record;
use super::choices::Nodes;
use super::text::rounded;
use super::threads::Thread;

/// Words that have a meaning of their own in expressions.
const EXPRESSION_WORDS: [&str; 5] = ["self", "true", "false", "none", "in"];
/// The objects of the workshop, and the variables of the steps' goals.
const DRAFTED_NAMES: [&str; 10] =
    ["ana", "room", "bench", "tool_bench", "tray", "mat", "stand", "each", "place", "host"];
/// The parts that a draft adds to the model's.
const DRAFTED_PARTS: [&str; 2] = ["spare", "construction_lines"];
/// The endings of the names that are made from a part's.
const ENDINGS: [&str; 3] = ["_seat", "_hole", "_way"];
/// A fastener's own name is kept if it is no longer than this.
const SHORT: usize = 16;
const LONGEST: usize = 40;

pub(super) struct Names {
    pub(super) unit: String,
    pub(super) title: String,
    /// For each part, its name and its label, and those before any number is added.
    pub(super) parts: Vec<String>,
    pub(super) labels: Vec<String>,
    pub(super) stems: Vec<String>,
    pub(super) nouns: Vec<String>,
    /// For each shape.
    pub(super) shapes: Vec<String>,
}

/// A name's words, in lower case and joined by `_`.
pub(super) fn plain(name: &str) -> String {
    name.to_lowercase().split(|next: char| !next.is_alphanumeric()).filter(|word| !word.is_empty()).join("_")
}

/// Whether a name that an author has typed means this one. Case, punctuation and what CAD programs add do not count.
pub fn answers_to(name: &str, typed: &str) -> bool {
    [plain(name), plain(&label(name))].contains(&plain(typed))
}

/// A name without the versions, counters and endings that CAD programs add.
pub(super) fn label(name: &str) -> String {
    let is_number = |text: &str| !text.is_empty() && text.chars().all(|next| next.is_ascii_digit());
    let name = name.rsplit_once(':').filter(|(_, count)| is_number(count)).map_or(name, |(name, _)| name);
    let spaced: String = name
        .chars()
        .map(|next| if matches!(next, '_' | '{' | '}') || next.is_control() { ' ' } else { next })
        .collect();
    let is_noise = |word: &str| {
        let between = |start: &str, end: &str| {
            word.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)).is_some_and(is_number)
        };
        between("v", "")
            || between("<", ">")
            || between("(", ")")
            || ["asm", "assy", "prt", "sldprt"].contains(&word.to_lowercase().as_str())
    };
    // A word in capitals is lowered, unless it may be a code.
    let lowered = |word: &str| {
        let is_word = word.chars().all(|next| next.is_uppercase() || next == '-')
            && word.chars().any(|next| "AEIOUY".contains(next));
        if is_word && word.len() > 2 { word.to_lowercase() } else { word.to_owned() }
    };
    spaced
        .split_whitespace()
        .enumerate()
        .filter(|(place, word)| *place == 0 || !is_noise(word))
        .map(|(_, word)| lowered(word))
        .join(" ")
}

/// A name that needs no quoting in TOML, scripts or expressions.
fn identifier(label: &str, reserved: &BTreeSet<&str>) -> String {
    let stem = plain(&label.replace(" × ", "x").chars().take(LONGEST).collect::<String>());
    if !stem.starts_with(char::is_alphabetic) {
        // "5 mm pin" becomes `pin_5_mm`.
        let split = stem
            .rsplit_once('_')
            .filter(|(_, noun)| noun.chars().count() > 2 && noun.chars().all(char::is_alphabetic));
        split.map_or_else(|| plain(&format!("part {stem}")), |(size, noun)| format!("{noun}_{size}"))
    } else if reserved.contains(stem.as_str()) || ENDINGS.iter().any(|ending| stem.ends_with(ending)) {
        stem + "_part"
    } else {
        stem
    }
}

/// What a part is called if the model does not say, or says too much.
fn noun(assembly: &Assembly, threads: &[Option<Thread>], part: usize) -> String {
    let (given, shape) = (label(&assembly.parts[part].group.name), assembly.parts[part].shape);
    let [thin, middle, long]: [f32; 3] = assembly.shapes[shape]
        .size
        .to_array()
        .into_iter()
        .sorted_by(f32::total_cmp)
        .collect_array()
        .unwrap_or_default();
    match (assembly.fastener(part), &threads[shape]) {
        (Some(fastener), _) if fastener.is_named && (1..=SHORT).contains(&given.chars().count()) => given,
        (Some(nut), Some(thread)) if nut.kind == Kind::Nut => format!("{} nut", thread.size),
        (Some(screw), Some(thread)) => {
            format!("{} × {} {}", thread.size, screw.length.round(), thread.noun())
        }
        (Some(plain), None) if given.is_empty() || plain.is_named => {
            format!(
                "{} mm {}",
                rounded(plain.diameter, 1),
                if plain.kind == Kind::Pin { "pin" } else { "washer" }
            )
        }
        _ if !given.is_empty() => given,
        _ if middle < 0.2 * long => "bar".to_owned(),
        _ if thin < 0.2 * middle => "plate".to_owned(),
        _ => "part".to_owned(),
    }
}

/// The first of `stem`, `stem_2`, `stem_3` and so on that is free. With `is_numbered`, they start at `stem_1`.
pub(super) fn unique(stem: &str, is_numbered: bool, taken: &mut BTreeSet<String>) -> String {
    let name = |number: usize| {
        if number == 1 && !is_numbered { stem.to_owned() } else { format!("{stem}_{number}") }
    };
    (1..).map(name).find(|name| taken.insert(name.clone())).unwrap_or_default()
}

impl Names {
    /// `offset` takes a position in the unit to the model's own frame, in which the earlier draft's are given.
    pub(super) fn new(
        (assembly, nodes): (&Assembly, &Nodes<'_>),
        threads: &[Option<Thread>],
        file_stem: &str,
        library: &Scenario,
        (earlier, offset): (Option<&Record>, Vec3),
    ) -> Self {
        let keywords = || EXPRESSION_WORDS.into_iter().chain(storm_script::KEYWORDS);
        let declared = library.types.iter().map(|(name, _)| name.short.as_str());
        let declared = declared
            .chain(library.content.catalog.interfaces().map(|(_, interface)| interface.name.short.as_str()));
        let outer: BTreeSet<_> = keywords().chain(DRAFTED_NAMES).chain(declared).collect();
        let unit = earlier.map_or_else(|| identifier(file_stem, &outer), |record| record.unit.clone());
        // A part must not hide one of its owner's fields.
        let fields = [
            "name",
            "position",
            "heading",
            "extent",
            "owner",
            "carrier",
            "root",
            "fastening",
            "state",
            "event",
            "object",
        ];
        let inner = keywords().chain(fields).chain(DRAFTED_PARTS).collect();
        let nouns = (0..assembly.parts.len()).map(|part| noun(assembly, threads, part)).collect_vec();
        let centre = |part: usize| assembly.parts[part].body.bounds.centre() + 1000.0 * offset;
        // A part that has only been taken for something else keeps its name, which the author's steps may use.
        let stem = |part: usize| {
            let node = nodes.sole_name(assembly.parts[part].group.nodes[0]);
            let mut olds = earlier.iter().flat_map(|record| &record.parts);
            let same = olds.find(|old| old.node == node && centre(part).distance(old.centre.into()) < 1.0);
            same.map_or_else(|| identifier(&nouns[part], &inner), |old| old.stem.clone())
        };
        let stems = (0..nouns.len()).map(stem).collect_vec();
        let (counts, mut kept) = (stems.iter().counts(), BTreeMap::new());
        let mut taken: BTreeSet<_> =
            earlier.iter().flat_map(|record| &record.parts).map(|part| part.name.clone()).collect();
        // A part keeps the name of the nearest part that had its stem.
        let pairs = earlier.iter().flat_map(|record| &record.parts).cartesian_product(0..stems.len());
        let distance =
            |(old, part): &(&super::record::Part, usize)| centre(*part).distance(old.centre.into()) as u64;
        let mut reused = BTreeSet::new();
        for (old, part) in pairs.filter(|(old, part)| old.stem == stems[*part]).sorted_by_key(distance) {
            if !kept.contains_key(&part) && reused.insert(&old.name) {
                kept.insert(part, old.name.clone());
            }
        }
        for part in (0..stems.len()).sorted_by_key(|part| counts[&stems[*part]] > 1) {
            kept.entry(part).or_insert_with(|| unique(&stems[part], counts[&stems[part]] > 1, &mut taken));
        }
        let parts = kept.into_values().collect_vec();
        let namesakes = nouns.iter().counts();
        let numbered = |part: usize| {
            let is_sole_of_new_kind =
                namesakes[&nouns[part]] == 1 && stems[part] != identifier(&nouns[part], &inner);
            let number = if is_sole_of_new_kind { "" } else { &parts[part][stems[part].len()..] };
            nouns[part].clone() + &number.replace('_', " ")
        };
        let mut taken = outer.iter().map(|name| (*name).to_owned()).chain([unit.clone()]).collect();
        let shape_name = |shape: usize| {
            let first = assembly.parts.iter().position(|part| part.shape == shape).unwrap_or_default();
            unique(&format!("{unit}_{}", stems[first]), false, &mut taken)
        };
        let (shapes, labels) =
            ((0..assembly.shapes.len()).map(shape_name).collect(), (0..parts.len()).map(numbered).collect());
        let title = earlier.map_or_else(|| label(file_stem), |record| record.title.clone());
        Self { unit, title, parts, labels, stems, nouns, shapes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_loses_what_the_cad_program_added() {
        let labels =
            ["L_BRACKET_ASM", "leader gripper v10", "Cover:2", "Wheel <3>", "XL-330 {M}", "v2"].map(label);
        assert_eq!(labels, ["L bracket", "leader gripper", "Cover", "Wheel", "XL-330 M", "v2"]);
    }

    #[test]
    fn a_name_is_plain_and_hides_no_other() {
        let names = ["Left-Wheel", "3 mm", "5 mm pin", "", "Bench", "Back seat", "M3 × 12 screw"]
            .map(|name| identifier(name, &["bench"].into()));
        assert_eq!(
            names,
            ["left_wheel", "part_3_mm", "pin_5_mm", "part", "bench_part", "back_seat_part", "m3x12_screw"]
        );
    }
}
