//! Partial orders: sorting one, and deriving one from what steps read and write.

use std::collections::{BTreeMap, BTreeSet};

use storm_world::Problem;

use crate::plan::Ordering;

/// Sorts the positions `0..count` topologically, taking the lowest whenever there is a choice. Fails on a
/// cycle.
pub(crate) fn sort(
    count: usize,
    orderings: &[Ordering],
    name: impl Fn(usize) -> String,
) -> Result<Vec<usize>, Problem> {
    let mut waits: Vec<usize> = vec![0; count];
    let mut later = vec![Vec::new(); count];
    for ordering in orderings {
        waits[ordering.after] += 1;
        later[ordering.before].push(ordering.after);
    }
    let mut ready: BTreeSet<usize> = (0..count).filter(|step| waits[*step] == 0).collect();
    let mut sorted: Vec<usize> = Vec::new();
    while let Some(step) = ready.pop_first() {
        sorted.push(step);
        for after in &later[step] {
            waits[*after] -= 1;
            ready.extend((waits[*after] == 0).then_some(*after));
        }
    }
    // Each remaining step waits for another remaining step, so following the orderings backwards reaches a
    // cycle.
    let left = orderings.iter().filter(|ordering| waits[ordering.before] > 0);
    let into: BTreeMap<usize, &Ordering> = left.map(|ordering| (ordering.after, ordering)).collect();
    let back = |ordering: &&Ordering| into.get(&ordering.before).copied();
    let Some(first) = std::iter::successors(into.values().next().copied(), back).nth(count) else {
        return Ok(sorted);
    };
    let rest = std::iter::successors(back(&first), back).take_while(|ordering| ordering.after != first.after);
    let cycle: Vec<&Ordering> = [first].into_iter().chain(rest).collect();
    let names: Vec<String> =
        cycle.iter().rev().map(|ordering| name(ordering.before)).chain([name(first.after)]).collect();
    let blamed = cycle.iter().find(|ordering| ordering.before >= ordering.after).unwrap_or(&first);
    Err(Problem::new(format!("the order has a cycle: {}", names.join(" before "))).at(blamed.span.clone()))
}

/// Takes steps in sequence, and gives each the earlier ones that it must follow.
pub(crate) struct OrderDeriver<Resource> {
    /// For each key, the last step to write it and the steps that have read it since.
    uses: BTreeMap<Resource, (Option<usize>, Vec<usize>)>,
}

impl<Resource: Ord> OrderDeriver<Resource> {
    pub(crate) fn new() -> Self {
        Self { uses: BTreeMap::new() }
    }

    pub(crate) fn add(
        &mut self,
        step: usize,
        reads: impl IntoIterator<Item = Resource>,
        writes: impl IntoIterator<Item = Resource>,
    ) -> BTreeSet<usize> {
        let mut earlier: BTreeSet<usize> = BTreeSet::new();
        for key in reads {
            let (writer, readers) = self.uses.entry(key).or_default();
            earlier.extend(*writer);
            readers.push(step);
        }
        for key in writes {
            let (writer, readers) = self.uses.entry(key).or_default();
            earlier.extend(writer.replace(step).into_iter().chain(readers.drain(..)));
        }
        earlier.remove(&step);
        earlier
    }
}
