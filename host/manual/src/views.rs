//! Chooses the moments that tell a step, and the parts to mark in each.

use std::collections::BTreeSet;

use storm_protocol::{Handling, Motion, Operation, ThingId, Work};

const VIEWS_AT_MOST: usize = 3;

/// One picture of a step.
#[derive(Clone, Debug)]
pub struct StepView {
    /// A position in the list of demonstrations.
    pub run: usize,
    pub tick: u64,
    /// The work that is under way at that tick comes first. The rest is the same work on like parts.
    pub work: Vec<Work>,
    /// Another fault would call for another part, so the picture must not name this one.
    pub is_example: bool,
}

impl StepView {
    /// Marks more parts, which nothing is being done to.
    pub(crate) fn mark(&mut self, parts: impl Iterator<Item = ThingId>) {
        for part in parts {
            let is_new = self.work.iter().all(|work| work.part != part);
            self.work.extend(is_new.then(|| Work { handling: Handling::Touch, ..Work::on(part) }));
        }
    }
}

fn parts(operations: &[&Operation]) -> BTreeSet<ThingId> {
    operations.iter().map(|operation| operation.work.part).collect()
}

/// How much a picture of this work says.
fn merit(group: &[&Operation]) -> impl Ord + use<> {
    let Operation { work, motion, .. } = group[0];
    (parts(group).len(), !work.values.is_empty(), work.tool.is_some(), *motion != Motion::Stays)
}

/// One view for each verb, in the order of the work. Of two verbs on the same parts, the more telling is kept.
pub(crate) fn choose(run: usize, operations: &[&Operation]) -> Vec<StepView> {
    let mut groups: Vec<Vec<&Operation>> = Vec::new();
    // A pass of a repeat that needed no work has its part marked along with the others.
    let has_work = operations.iter().any(|operation| !operation.verb.is_empty());
    let is_idle =
        |operation: &&Operation| has_work && operation.verb.is_empty() && operation.from == operation.until;
    for operation in operations.iter().filter(|operation| !is_idle(operation)) {
        match groups.iter_mut().find(|group| group[0].verb == operation.verb) {
            Some(group) => group.push(operation),
            None => groups.push(vec![operation]),
        }
    }
    let moves = |group: &[&Operation]| group[0].motion != Motion::Stays;
    // Work on a part that is away from its seat, such as greasing it, needs a picture besides that of its fitting.
    let is_outdone = |position: usize| {
        let group = &groups[position];
        groups.iter().enumerate().any(|(other_position, other)| {
            let [earlier, later] = if position < other_position { [group, other] } else { [other, group] };
            let is_same_place = (earlier[0].motion == Motion::Arrives && !moves(later))
                || (!moves(earlier) && later[0].motion != Motion::Arrives);
            is_same_place
                && parts(group).is_subset(&parts(other))
                && (merit(group), position) < (merit(other), other_position)
        })
    };
    let mut kept: Vec<_> = (0..groups.len()).filter(|position| !is_outdone(*position)).collect();
    kept.drain(..kept.len().saturating_sub(VIEWS_AT_MOST));
    let mut views: Vec<_> =
        kept.into_iter().map(|position| view(run, &groups[position], operations)).collect();
    views.sort_by_key(|view| view.tick);
    if let Some(last) = views.last_mut() {
        last.mark(operations.iter().copied().filter(is_idle).map(|operation| operation.work.part));
    }
    views
}

/// Parts that come off are all in place as the first comes off, and others as the last is worked on.
fn view(run: usize, group: &[&Operation], all: &[&Operation]) -> StepView {
    let first = group[0];
    let leaves = |later: &&Operation| {
        later.work.part == first.work.part && later.from >= first.from && later.motion == Motion::Leaves
    };
    let shown = if first.verb.is_empty() || all.iter().any(leaves) { first } else { group[group.len() - 1] };
    let mut marked = BTreeSet::new();
    let work = [shown].into_iter().chain(group.iter().rev().copied());
    let work =
        work.filter(|operation| marked.insert(operation.work.part)).map(|operation| operation.work.clone());
    StepView { run, tick: shown.key_tick(), work: work.collect(), is_example: false }
}
