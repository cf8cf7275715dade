//! Plays a finished run's frames into a scene, at whatever ticks a film or a manual asks for.

use storm_protocol::{Frame, FrameChanges, ThingId};

use crate::scene::Scene;

/// Figures and hoses move on from how they were last shown, so a scene never skips more ticks than this.
const LONGEST_STEP: f64 = 3.0;

/// The changes of each tick of a run.
pub type Reel<'a> = Box<dyn Iterator<Item = FrameChanges> + 'a>;

/// A run's frames, which can only be wound forwards, and only into one scene.
pub struct Footage<'a> {
    reel: Reel<'a>,
    /// The frames on either side of the tick that is shown.
    pair: [Frame; 2],
    /// The things in which those two may differ.
    differing: Vec<ThingId>,
    shown: Option<f64>,
}

impl<'a> Footage<'a> {
    pub fn new(mut reel: Reel<'a>) -> Self {
        let mut first = Frame::default();
        first.apply(reel.next().unwrap_or_default());
        Self { reel, pair: [first.clone(), first], differing: Vec::new(), shown: None }
    }

    /// Brings the scene to a tick, or to the end of the run. An earlier tick leaves the scene as it is.
    pub fn advance(&mut self, scene: &mut Scene, tick: f64) {
        if self.shown.is_none() {
            let first = &self.pair[0];
            scene.update(first, first, *self.shown.insert(first.tick as f64));
        }
        while let Some(shown) = self.shown.filter(|shown| *shown < tick) {
            let next = tick.min(shown + LONGEST_STEP);
            let mut stale = Vec::new();
            while let Some(changes) = ((self.pair[1].tick as f64) < next).then(|| self.reel.next()).flatten()
            {
                self.wind(changes);
                stale.extend(&self.differing);
            }
            let [from, to] = &self.pair;
            scene.update_some([from, to], next.min(to.tick as f64), stale.into_iter());
            self.shown = Some(next);
        }
    }

    fn wind(&mut self, changes: FrameChanges) {
        let [from, to] = &mut self.pair;
        let bodies = self.differing.drain(..).map(|thing| (thing, to.body(thing).cloned())).collect();
        from.apply(FrameChanges { tick: to.tick, bodies });
        self.differing.extend(changes.bodies.iter().map(|(thing, _)| *thing));
        to.apply(changes);
    }
}
