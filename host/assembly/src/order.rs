//! Puts the parts in an order of removal, with like parts that are free together in one step.

use std::collections::BTreeSet;

use crate::{Joint, Kind, Part, Shape};

#[derive(Default)]
pub struct Order {
    /// The parts of one step are copies, which are held alike and can come out in any order.
    pub steps: Vec<Vec<usize>>,
    /// The parts other than the base that cannot be freed.
    pub stuck: Vec<usize>,
}

impl Order {
    /// Each part's place in the order, from 1.
    pub fn places(&self, count: usize) -> Vec<Option<usize>> {
        let mut places = vec![None; count];
        self.steps.iter().flatten().zip(1..).for_each(|(part, place)| places[*part] = Some(place));
        places
    }
}

pub(crate) fn find(parts: &[Part], shapes: &[Shape]) -> Order {
    take_out(parts, shapes, (0..parts.len()).filter(|part| !parts[*part].is_base).collect())
}

/// How many of the parts that are in have no chain of touching parts to a base.
fn floating(parts: &[Part], is_in: &[bool]) -> usize {
    let mut is_held: Vec<_> = parts.iter().map(|part| part.is_base).collect();
    let mut pending: Vec<_> = (0..parts.len()).filter(|part| is_held[*part]).collect();
    while let Some(part) = pending.pop() {
        pending.extend(
            parts[part]
                .touches
                .iter()
                .filter(|other| is_in[**other] && !std::mem::replace(&mut is_held[**other], true)),
        );
    }
    is_in.iter().zip(is_held).filter(|(is_in, is_held)| **is_in && !is_held).count()
}

fn take_out(parts: &[Part], shapes: &[Shape], mut left: Vec<usize>) -> Order {
    let (mut is_in, mut steps) = (vec![true; parts.len()], Vec::new());
    let kind = |part: usize| shapes[parts[part].shape].fastener.as_ref().map(|fastener| fastener.kind);
    let likeness = |part: usize| match parts[part].joint {
        Joint::On(host) => (parts[part].shape, 2 + 2 * parts[host].shape + usize::from(parts[host].is_base)),
        joint => (parts[part].shape, usize::from(joint == Joint::Screwed)),
    };
    // Loose washers come off before anything can scatter them. Other parts come off from the top.
    left.sort_by_key(|part| {
        (
            kind(*part) != Some(Kind::Washer),
            kind(*part).is_none(),
            kind(*part),
            -parts[*part].body.bounds.high.y as i64,
        )
    });
    loop {
        let is_free = |part: &usize| {
            parts[*part].ways.iter().any(|way| way.blockers.iter().all(|blocker| !is_in[*blocker]))
                && !left.iter().any(|nut| parts[*nut].joint == Joint::On(*part))
        };
        let free: Vec<_> = left.iter().copied().filter(is_free).collect();
        let before = floating(parts, &is_in);
        let mut take = |part: usize, is_forced: bool| {
            is_in[part] = false;
            is_in[part] = !is_forced && floating(parts, &is_in) > before;
            !is_in[part]
        };
        // Some free part may have to leave others hanging, if only it lets them out.
        let first = free
            .iter()
            .copied()
            .find(|part| take(*part, false))
            .or_else(|| free.first().copied().filter(|part| take(*part, true)));
        let Some(first) = first else { break };
        let mut step: Vec<_> = free
            .into_iter()
            .filter(|part| *part == first || (likeness(*part) == likeness(first) && take(*part, false)))
            .collect();
        step.sort_unstable();
        left.retain(|part| is_in[*part]);
        steps.push(step);
    }
    left.sort_unstable();
    Order { steps, stuck: left }
}

/// Says what each part rests on. One that touches a fixed part, or that the order leaves hanging, needs nothing.
pub(crate) fn set_supports(parts: &mut [Part], shapes: &[Shape], places: &[Option<usize>]) {
    let is_fastener: Vec<_> = parts.iter().map(|part| shapes[part.shape].fastener.is_some()).collect();
    for (part, place) in parts
        .iter_mut()
        .zip(places)
        .filter(|(part, place)| place.is_some() && !matches!(part.joint, Joint::On(_)))
    {
        let outlasts = |others: &Vec<usize>| others.iter().any(|other| places[*other] > *place);
        if part.touches.iter().all(|other| places[*other].is_some()) {
            let components = part.touches.iter().copied().filter(|other| !is_fastener[*other]).collect();
            part.rests_on = [components, part.touches.clone()].into_iter().find(outlasts).unwrap_or_default();
        }
    }
}

pub(crate) fn steps_to_free(parts: &[Part], shapes: &[Shape], target: usize) -> Option<Vec<Vec<usize>>> {
    // For each part, the fewest parts yet found whose removal ends with it. Each round can only shorten them.
    let mut needs: Vec<Option<BTreeSet<usize>>> = vec![None; parts.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (part, way) in
            parts.iter().enumerate().flat_map(|(index, part)| part.ways.iter().map(move |way| (index, way)))
        {
            // A nut may stay on a part that is only in the way.
            let nuts = (0..parts.len()).filter(|nut| part == target && parts[*nut].joint == Joint::On(part));
            let Some(all) = closure(parts, &needs, part, way.blockers.iter().copied().chain(nuts).collect())
            else {
                continue;
            };
            if needs[part].as_ref().is_none_or(|known| all.len() < known.len()) {
                (needs[part], has_changed) = (Some(all), true);
            }
        }
    }
    let order = take_out(parts, shapes, needs[target].take()?.into_iter().collect());
    order.stuck.is_empty().then_some(order.steps)
}

/// A part, what its blockers need, and what the parts that would then fall need.
fn closure(
    parts: &[Part],
    needs: &[Option<BTreeSet<usize>>],
    part: usize,
    mut pending: Vec<usize>,
) -> Option<BTreeSet<usize>> {
    let mut all = BTreeSet::from([part]);
    loop {
        for other in pending {
            all.extend(needs[other].as_ref().filter(|needed| !needed.contains(&part))?);
        }
        let falls = |other: &usize| {
            !parts[*other].rests_on.is_empty()
                && parts[*other].rests_on.iter().all(|under| all.contains(under))
        };
        pending = (0..parts.len()).filter(|other| !all.contains(other)).filter(falls).collect();
        if pending.is_empty() {
            return Some(all);
        }
    }
}
