//! Lists the tools and the parts of a job, with like things on one line.

use std::collections::BTreeSet;

use storm_protocol::{Form, Motion, Stage, ThingId, Walkthrough};

/// Things that differ only by a number or a letter at the end of their labels.
#[derive(Clone)]
pub(crate) struct Item {
    pub(crate) label: String,
    pub(crate) things: Vec<ThingId>,
}

/// A label without the number or the letter that tells its thing from like ones.
fn stem(label: &str) -> &str {
    let is_mark = |mark: &str| {
        mark.chars().all(|letter| letter.is_ascii_digit())
            || (mark.len() == 1 && mark.contains(char::is_uppercase))
    };
    label.rsplit_once(' ').filter(|(_, mark)| is_mark(mark)).map_or(label, |(stem, _)| stem)
}

/// Groups things, in the order in which they first come.
pub(crate) fn items(things: impl IntoIterator<Item = ThingId>, stage: &Stage) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    let mut seen = BTreeSet::new();
    for id in things.into_iter().filter(|thing| seen.insert(*thing)) {
        let thing = stage.thing(id);
        let is_like = |item: &&mut Item| {
            let other = stage.thing(item.things[0]);
            stem(&other.label) == stem(&thing.label) && other.size.abs_diff_eq(thing.size, 1e-4)
        };
        match items.iter_mut().find(is_like) {
            Some(item) => {
                item.label = stem(&thing.label).to_owned();
                item.things.push(id);
            }
            None => items.push(Item { label: thing.label.clone(), things: vec![id] }),
        }
    }
    items
}

/// The hose or the wire that a thing is an end of.
pub(crate) fn cord_of(thing: ThingId, stage: &Stage) -> Option<ThingId> {
    let owner = stage.thing(thing).owner?;
    let is_end = |form: &Form| matches!(form, Form::Cord { ends, .. } if ends.contains(&thing));
    stage.look(owner)?.pieces.iter().any(|piece| is_end(&piece.form)).then_some(owner)
}

pub(crate) fn tools(runs: &[&Walkthrough], stage: &Stage) -> Vec<Item> {
    items(runs.iter().flat_map(|run| &run.tools).copied(), stage)
}

/// Whatever any of the runs takes off, fits or puts in place.
pub(crate) fn parts(runs: &[&Walkthrough], stage: &Stage) -> Vec<Item> {
    let tools: BTreeSet<_> = runs.iter().flat_map(|run| &run.tools).collect();
    let operations = runs.iter().flat_map(|run| &run.steps).flat_map(|step| &step.operations);
    let moved =
        operations.filter(|operation| operation.motion != Motion::Stays).map(|operation| operation.work.part);
    let moved = moved.map(|part| cord_of(part, stage).unwrap_or(part));
    items(moved.filter(|part| stage.with_owners(*part).all(|whole| !tools.contains(&whole))), stage)
}
