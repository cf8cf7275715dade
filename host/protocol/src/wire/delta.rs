//! Delta encoding of frames: only what differs from the previous frame is sent.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Body, Frame};

#[derive(Debug, Serialize, Deserialize)]
pub struct FrameDelta {
    /// The frame's keys that have new values.
    set: Map<String, Value>,
    /// The changed bodies, each with its index. `None` is for a thing that is gone.
    bodies: Vec<(usize, Option<Body>)>,
}

/// The last frame, which both ends keep as the base for the next delta.
#[derive(Default)]
pub struct FrameBaseline {
    keys: Map<String, Value>,
    bodies: Vec<Option<Body>>,
}

impl FrameBaseline {
    /// An empty baseline for a stage with this many things.
    pub fn blank(things: usize) -> Self {
        Self { keys: Map::new(), bodies: vec![None; things] }
    }

    /// Updates the baseline to `frame` and returns the delta, or `None` if nothing has changed.
    pub fn delta_to(&mut self, mut frame: Frame) -> Option<FrameDelta> {
        let mut bodies = Vec::new();
        for (position, (previous, body)) in self.bodies.iter_mut().zip(frame.bodies.drain(..)).enumerate() {
            if *previous != body {
                previous.clone_from(&body);
                bodies.push((position, body));
            }
        }
        let Ok(Value::Object(mut set)) = serde_json::to_value(frame) else { return None };
        set.retain(|key, value| key != "bodies" && self.keys.get(key) != Some(value));
        self.keys.extend(set.clone());
        (!set.is_empty() || !bodies.is_empty()).then_some(FrameDelta { set, bodies })
    }

    pub fn apply(&mut self, changes: FrameDelta) -> Result<Frame, serde_json::Error> {
        self.keys.extend(changes.set);
        for (position, body) in changes.bodies {
            if let Some(previous) = self.bodies.get_mut(position) {
                *previous = body;
            }
        }
        Ok(Frame { bodies: self.bodies.clone(), ..Frame::deserialize(&self.keys)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_is_sent_and_the_frame_comes_back_whole() {
        let body = |pace| Some(Body { pace, ..Body::default() });
        let frames = [
            Frame {
                tick: 1,
                bodies: vec![body(0.0), body(1.0), body(0.5)],
                notices: vec!["a".into()],
                ..Frame::default()
            },
            Frame {
                tick: 2,
                bodies: vec![body(0.0), body(1.1), None],
                notices: vec!["a".into()],
                ..Frame::default()
            },
        ];
        let (mut server, mut client) = (FrameBaseline::blank(3), FrameBaseline::blank(3));
        let mut sizes = Vec::new();
        for frame in &frames {
            let changes = server.delta_to(frame.clone()).unwrap();
            sizes.push((changes.set.len(), changes.bodies.len()));
            let received =
                client.apply(serde_json::from_str(&crate::wire::encode(&changes)).unwrap()).unwrap();
            assert_eq!(crate::wire::encode(&received), crate::wire::encode(frame));
        }
        assert_eq!(sizes[1], (1, 2));
        assert!(server.delta_to(frames[1].clone()).is_none());
    }
}
