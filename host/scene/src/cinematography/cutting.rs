//! Chooses the best sequence of shots, by dynamic programming.

use std::ops::Range;

use super::attention::Subject;
use super::rules::{Cut, Edge};
use super::setups::Setup;
use super::{FilmEditor, SHORTEST_SHOT};

/// A shot that lasts longer than this, in seconds, is penalized.
const STALE_SECONDS: f32 = 7.0;
const SLOTS_IN_A_SHOT: usize = 60;

/// The pictures in which one step is shown.
pub(super) struct Segment {
    pub(super) pictures: Range<usize>,
    pub(super) setups: Vec<Setup>,
    /// For each slot, its first picture and what each setup costs in it.
    pub(super) slots: Vec<(usize, Vec<f32>)>,
}

/// The best way to end a shot with some setup at some slot: its total cost, the slot where it starts, and the
/// previous shot's setup.
#[derive(Clone, Copy)]
struct Ending {
    cost: f32,
    start: usize,
    earlier: usize,
}

impl FilmEditor<'_> {
    /// Each shot's pictures and camera. A shot never spans two segments.
    pub(super) fn cut(&self, segments: &[Segment], subjects: &[Subject]) -> Vec<(Range<usize>, Setup)> {
        let slots =
            segments.iter().flat_map(|segment| (0..segment.slots.len()).map(move |slot| (segment, slot)));
        let slots: Vec<_> = slots.collect();
        let first =
            |slot: usize| slots.get(slot).map_or(subjects.len(), |(segment, index)| segment.slots[*index].0);
        // For each slot and each of its segment's setups: the best way to start a shot there, and to end one after it.
        let mut starts: Vec<Vec<(f32, usize)>> = Vec::new();
        let mut ends: Vec<Vec<Ending>> = Vec::new();
        for (slot, (segment, index)) in slots.iter().enumerate() {
            starts.push(match slot.checked_sub(1) {
                None => vec![(0.0, 0); segment.setups.len()],
                Some(last) => best_cuts(
                    &Cut([&subjects[first(slot) - 1], &subjects[first(slot)]]),
                    (&slots[last].0.setups, &ends[last]),
                    &segment.setups,
                ),
            });
            let end = |setup: usize| {
                let shortest = self.pictures_in(SHORTEST_SHOT).min(segment.pictures.len());
                let mut best = Ending { cost: f32::INFINITY, start: slot, earlier: 0 };
                let mut sum: f32 = 0.0;
                for back in (0..=*index).take(SLOTS_IN_A_SHOT) {
                    sum += segment.slots[index - back].1[setup];
                    let length = first(slot + 1) - first(slot - back);
                    let (before, earlier) = starts[slot - back][setup];
                    let cost = before
                        + sum
                        + 0.15 * (length as f32 / self.rate as f32 - STALE_SECONDS).max(0.0).powi(2)
                        + 4.0 * (self.rate as f32 / length as f32).powi(2);
                    if cost < best.cost && length >= shortest {
                        best = Ending { cost, start: slot - back, earlier };
                    }
                }
                best
            };
            ends.push((0..segment.setups.len()).map(end).collect());
        }
        let cheapest = |all: &Vec<Ending>| {
            (0..all.len()).min_by(|one, other| all[*one].cost.total_cmp(&all[*other].cost))
        };
        let mut end = slots.len();
        let mut setup = ends.last().and_then(cheapest).unwrap_or(0);
        let mut shots: Vec<(Range<usize>, Setup)> = Vec::new();
        while let Some(last) = end.checked_sub(1) {
            let Ending { start, earlier, .. } = ends[last][setup];
            shots.push((first(start)..first(end), slots[last].0.setups[setup]));
            (end, setup) = (start, earlier);
        }
        shots.reverse();
        shots
    }
}

/// For each setup after a cut: the least total cost up to the cut, and the earlier setup that gives that
/// cost.
fn best_cuts(cut: &Cut<'_>, (earlier, endings): (&[Setup], &[Ending]), later: &[Setup]) -> Vec<(f32, usize)> {
    let open = earlier.iter().zip(endings).enumerate().filter(|(_, (_, ending))| ending.cost.is_finite());
    let before: Vec<(usize, Edge, f32)> =
        open.map(|(position, (setup, ending))| (position, cut.edge(setup, false), ending.cost)).collect();
    let best = |setup: &Setup| {
        let after = cut.edge(setup, true);
        let all = before.iter().map(|(position, edge, cost)| (cost + cut.cost(edge, &after), *position));
        all.min_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or((f32::INFINITY, 0))
    };
    later.iter().map(best).collect()
}
