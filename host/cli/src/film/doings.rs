//! For a run with no story, takes what its actors are asked to do as the steps to show.

use std::collections::BTreeMap;

use storm_protocol::{Frame, Showing, Stage, TICKS_PER_SECOND, ThingId};

/// Of several that finish within so many ticks, a camera can follow only the first.
const GAP: u64 = 12 * TICKS_PER_SECOND as u64 / 5;
/// What is over sooner than this cannot be followed.
const SHORTEST: u64 = TICKS_PER_SECOND as u64 / 3;

pub(super) fn find(stage: &Stage, frames: impl Iterator<Item = Frame>) -> Vec<Showing> {
    let (mut open, mut ended): (BTreeMap<ThingId, Showing>, Vec<Showing>) = Default::default();
    for frame in frames {
        for (agent, body) in stage.actors.iter().filter_map(|actor| Some((*actor, frame.body(*actor)?))) {
            ended.extend(
                open.extract_if(agent..=agent, |_, own| Some(&own.caption) != body.doing.as_ref())
                    .map(|(_, own)| own),
            );
            let Some(caption) = body.doing.clone() else { continue };
            let fresh = || Showing {
                step: 0,
                caption,
                agent,
                target: None,
                named: Vec::new(),
                from: frame.tick,
                until: frame.tick,
            };
            let own: &mut Showing = open.entry(agent).or_insert_with(fresh);
            (own.until, own.target) =
                (frame.tick, body.acts.iter().rev().find_map(|act| act.target).or(own.target));
        }
    }
    ended.extend(open.into_values());
    let mut kept: Vec<Showing> = Vec::new();
    for showing in ended.into_iter().filter(|own| own.until - own.from >= SHORTEST) {
        if kept.last().is_none_or(|last| showing.until >= last.until + GAP) {
            kept.push(Showing { step: kept.len() + 1, ..showing });
        }
    }
    kept
}
