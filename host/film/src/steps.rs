//! Finds the steps to film in a run that has no story, from the requests that its actors carry out.

use std::collections::BTreeMap;

use storm_protocol::{Frame, FrameChanges, Stage, StoryScene, TICKS_PER_SECOND, ThingId};

/// A step is dropped if it ends within this many ticks of the previous one, since the camera cannot follow
/// both.
const MIN_GAP_TICKS: u64 = 12 * TICKS_PER_SECOND as u64 / 5;
/// A step that lasts fewer ticks than this is too short to film.
const MIN_STEP_TICKS: u64 = TICKS_PER_SECOND as u64 / 3;

/// Each request that an actor carries out, in the order in which they begin.
pub fn find_requests(stage: &Stage, reel: impl Iterator<Item = FrameChanges>) -> Vec<StoryScene> {
    let mut open: BTreeMap<ThingId, StoryScene> = BTreeMap::new();
    let mut ended = Vec::new();
    let mut frame = Frame::default();
    for changes in reel {
        frame.apply(changes);
        for (agent, body) in stage.actors.iter().filter_map(|actor| Some((*actor, frame.body(*actor)?))) {
            if open.get(&agent).is_some_and(|showing| Some(&showing.caption) != body.doing.as_ref()) {
                ended.extend(open.remove(&agent));
            }
            let Some(caption) = body.doing.clone() else { continue };
            let from = frame.tick;
            let fresh =
                StoryScene { step: 0, caption, agent, target: None, named: vec![], from, until: from };
            let showing = open.entry(agent).or_insert(fresh);
            showing.until = frame.tick;
            showing.target = body.acts.iter().rev().find_map(|act| act.target).or(showing.target);
        }
    }
    ended.extend(open.into_values());
    ended.sort_by_key(|request| request.from);
    (1..).zip(ended).map(|(step, request)| StoryScene { step, ..request }).collect()
}

/// The requests that a camera can follow.
pub fn choose_steps(requests: &[StoryScene]) -> Vec<StoryScene> {
    let mut long: Vec<_> =
        requests.iter().filter(|request| request.until - request.from >= MIN_STEP_TICKS).collect();
    long.sort_by_key(|request| (request.until, request.agent));
    let mut kept: Vec<StoryScene> = Vec::new();
    for showing in long {
        if kept.last().is_none_or(|last| showing.until >= last.until + MIN_GAP_TICKS) {
            kept.push(StoryScene { step: kept.len() + 1, ..showing.clone() });
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use storm_protocol::Body;

    use super::*;

    #[test]
    fn each_request_that_lasts_long_enough_is_a_step() {
        let stage = Stage { actors: vec![ThingId(0)], ..Stage::default() };
        let frame = |tick| {
            let doing = match tick {
                0..100 => "walks",
                100..103 => "nods",
                _ => "sits",
            };
            let body = Body { doing: Some(doing.to_owned()), ..Body::default() };
            FrameChanges { tick, bodies: vec![(ThingId(0), Some(body))] }
        };
        let requests = find_requests(&stage, (0..200).map(frame));
        assert_eq!(requests[1].caption, "nods");
        let steps = choose_steps(&requests);
        let found: Vec<_> =
            steps.iter().map(|step| (step.step, step.caption.as_str(), step.from, step.until)).collect();
        assert_eq!(found, [(1, "walks", 0, 99), (2, "sits", 103, 199)]);
    }
}
