//! Plays a finished run's frames into a scene, at whatever ticks a film or a manual asks for.

use storm_protocol::Frame;

use crate::scene::Scene;

/// Figures and hoses move on from how they were last shown, so a scene never skips more ticks than this.
const LONGEST_STEP: f64 = 3.0;

/// A run's frames, which can only be wound forwards.
pub struct Footage<'a> {
    frames: Box<dyn Iterator<Item = Frame> + 'a>,
    /// The frames on either side of the tick that is shown.
    pair: [Frame; 2],
    shown: Option<f64>,
}

impl<'a> Footage<'a> {
    /// `frames` has a frame for each tick.
    pub fn new(mut frames: Box<dyn Iterator<Item = Frame> + 'a>) -> Self {
        let first = frames.next().unwrap_or_default();
        Self { frames, pair: [first.clone(), first], shown: None }
    }

    /// Brings the scene to a tick, or to the end of the run. An earlier tick leaves the scene as it is.
    pub fn advance(&mut self, scene: &mut Scene, tick: f64) {
        while self.shown.is_none_or(|shown| shown < tick) {
            let next = self.shown.map_or(self.pair[0].tick as f64, |shown| tick.min(shown + LONGEST_STEP));
            while let Some(frame) = ((self.pair[1].tick as f64) < next).then(|| self.frames.next()).flatten()
            {
                self.pair = [std::mem::take(&mut self.pair[1]), frame];
            }
            scene.update(&self.pair[0], &self.pair[1], next.min(self.pair[1].tick as f64));
            self.shown = Some(next);
        }
    }
}
