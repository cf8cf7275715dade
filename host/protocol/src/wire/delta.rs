//! Delta encoding of frames: only what differs from the previous frame is sent.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Body, Frame, FrameChanges, Pose, ThingId};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FrameDelta {
    /// The frame's keys that have new values.
    set: Map<String, Value>,
    /// The changed bodies, each with its index. `None` is for a thing that is gone.
    bodies: Vec<(usize, Option<Body>)>,
    /// In a compact delta, the index, position, rotation and pace of each body that has only moved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    moves: Vec<(usize, Vec3, Quat, f32)>,
    /// Likewise for a body whose dials have turned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    dials: Vec<(usize, Vec<f32>)>,
}

/// The last frame, which both ends keep as the base for the next delta.
#[derive(Default)]
pub struct FrameBaseline {
    keys: Map<String, Value>,
    bodies: Vec<Option<Body>>,
    is_compact: bool,
}

impl FrameDelta {
    /// Whether anything has changed but the time.
    pub fn has_news(&self) -> bool {
        self.has_bodies() || self.set.keys().any(|key| key != "tick" && key != "clock")
    }

    fn has_bodies(&self) -> bool {
        !(self.bodies.is_empty() && self.moves.is_empty() && self.dials.is_empty())
    }

    /// Adds how a body has moved, if nothing else about it has changed.
    fn add_motion(&mut self, index: usize, before: &Body, after: &Body) -> bool {
        let Body { pose, pace, dials, ramps, carrier, is_held, is_fastened, acts, doing, work } = after;
        let has_only_moved = (carrier, is_held, is_fastened)
            == (&before.carrier, &before.is_held, &before.is_fastened)
            && (ramps, acts, doing, work) == (&before.ramps, &before.acts, &before.doing, &before.work);
        if has_only_moved && (pose, pace) != (&before.pose, &before.pace) {
            self.moves.push((index, pose.position, pose.rotation, *pace));
        }
        if has_only_moved && *dials != before.dials {
            self.dials.push((index, dials.clone()));
        }
        has_only_moved
    }
}

impl FrameBaseline {
    /// An empty baseline for a stage with this many things.
    pub fn blank(things: usize) -> Self {
        Self { bodies: vec![None; things], ..Self::default() }
    }

    /// The same, for a client that has asked for compact frames.
    pub fn compact(things: usize) -> Self {
        Self { is_compact: true, ..Self::blank(things) }
    }

    /// Updates the baseline to `frame` and returns the delta, or `None` if nothing has changed.
    pub fn delta_to(&mut self, mut frame: Frame) -> Option<FrameDelta> {
        let bodies = (0..).map(ThingId).zip(std::mem::take(&mut frame.bodies)).collect();
        self.delta_to_changes(FrameChanges { tick: frame.tick, bodies }, Some(frame))
    }

    /// Like `delta_to`, given only the bodies that may have changed. With no `panels`, the other keys stay as they were.
    pub fn delta_to_changes(&mut self, changes: FrameChanges, panels: Option<Frame>) -> Option<FrameDelta> {
        let mut set = Map::from_iter([("tick".to_owned(), changes.tick.into())]);
        if let Some(mut frame) = panels {
            // The clock would otherwise be sent with every tick.
            if self.is_compact && frame.clock.last == frame.tick {
                frame.clock.last = 0;
            }
            let Ok(Value::Object(keys)) = serde_json::to_value(frame) else { return None };
            set = keys;
        }
        set.retain(|key, value| key != "bodies" && self.keys.get(key) != Some(value));
        self.keys.extend(set.clone());
        let mut delta = FrameDelta { set, ..FrameDelta::default() };
        for (thing, mut body) in changes.bodies {
            // The client follows the ramps itself.
            body.iter_mut().filter(|_| self.is_compact).for_each(|body| body.follow_ramps(0));
            let index = thing.index();
            let Some(previous) = self.bodies.get_mut(index).filter(|previous| **previous != body) else {
                continue;
            };
            let pair = previous.as_ref().zip(body.as_ref()).filter(|_| self.is_compact);
            if !pair.is_some_and(|(before, after)| delta.add_motion(index, before, after)) {
                delta.bodies.push((index, body.clone()));
            }
            *previous = body;
        }
        (!delta.set.is_empty() || delta.has_bodies()).then_some(delta)
    }

    pub fn apply(&mut self, changes: FrameDelta) -> Result<Frame, serde_json::Error> {
        self.keys.extend(changes.set);
        for (index, body) in changes.bodies {
            if let Some(previous) = self.bodies.get_mut(index) {
                *previous = body;
            }
        }
        for (index, position, rotation, pace) in changes.moves {
            if let Some(Some(body)) = self.bodies.get_mut(index) {
                (body.pose, body.pace) = (Pose::new(position, rotation), pace);
            }
        }
        for (index, dials) in changes.dials {
            if let Some(Some(body)) = self.bodies.get_mut(index) {
                body.dials = dials;
            }
        }
        let frame = Frame { bodies: self.bodies.clone(), ..Frame::deserialize(&self.keys)? };
        let tick = frame.tick;
        Ok(frame.at(tick))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Clock;
    use crate::wire::encode;

    /// The number of keys, bodies, moves and dials that take a client from one frame to the next.
    fn sizes_of_second_delta(mut server: FrameBaseline) -> [usize; 4] {
        let body = |pace, dial| Some(Body { pace, dials: vec![dial], ..Body::default() });
        let busy = Some(Body { doing: Some("walks".into()), pace: 1.0, ..Body::default() });
        let frame = |tick, bodies| Frame {
            tick,
            bodies,
            clock: Clock { last: tick, ..Clock::default() },
            notices: vec!["a".into()],
            ..Frame::default()
        };
        let frames = [
            frame(1, vec![body(0.0, 0.0), body(1.0, 0.0), body(0.5, 0.0), body(0.0, 0.0), body(0.0, 0.0)]),
            frame(2, vec![body(0.0, 0.0), body(1.1, 0.0), None, body(0.0, 2.0), busy]),
        ];
        let (mut client, mut sizes) = (FrameBaseline::blank(5), [0; 4]);
        for frame in &frames {
            let delta = server.delta_to(frame.clone()).unwrap();
            sizes = [delta.set.len(), delta.bodies.len(), delta.moves.len(), delta.dials.len()];
            let received = client.apply(serde_json::from_str(&encode(&delta)).unwrap()).unwrap();
            assert_eq!(encode(&received), encode(frame));
        }
        assert!(server.delta_to(frames[1].clone()).is_none());
        let unchanged = FrameChanges { tick: 3, bodies: vec![(ThingId(1), frames[1].bodies[1].clone())] };
        assert!(!server.delta_to_changes(unchanged, None).unwrap().has_news());
        sizes
    }

    #[test]
    fn only_what_differs_is_sent_and_the_frame_comes_back_whole() {
        assert_eq!(sizes_of_second_delta(FrameBaseline::blank(5)), [2, 4, 0, 0]);
        assert_eq!(sizes_of_second_delta(FrameBaseline::compact(5)), [1, 2, 1, 1]);
    }
}
