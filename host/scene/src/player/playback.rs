//! The frames that have been received, and the time between two of them that is shown.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Poll;

use storm_protocol::{Entry, Frame, Menu, Stage, TICKS_PER_SECOND, Update};

use super::Transport;
use crate::Scene;

/// While nothing moves, the picture's time runs on past the latest frame for this many seconds at most.
const COASTING_SECONDS: f64 = 12.0;
/// Meanwhile a frame is extrapolated this often, so that fans turn, clocks run and messages expire.
const EXTRAPOLATED_TICKS: u64 = 3;

pub struct Playback {
    pub(super) transport: Box<dyn Transport>,
    pub(super) stage: Arc<Stage>,
    /// A new stage, which takes effect with its first frame.
    next_stage: Option<Arc<Stage>>,
    /// The frames of one take, starting with the last one at or before the time shown. Never empty.
    frames: VecDeque<Arc<Frame>>,
    tick: f64,
    /// The tick of the latest frame that was not extrapolated.
    received: u64,
    /// The ticks between the last two frames.
    spacing: u64,
    pub log: Vec<Entry>,
    pub plot: Vec<[f64; 2]>,
    pub menu: Option<Menu>,
}

impl Playback {
    pub fn new(transport: Box<dyn Transport>, stage: Arc<Stage>, frame: Arc<Frame>) -> Self {
        Self {
            transport,
            stage,
            next_stage: None,
            tick: frame.tick as f64,
            received: frame.tick,
            frames: [frame].into(),
            spacing: 0,
            log: Vec::new(),
            plot: Vec::new(),
            menu: None,
        }
    }

    /// The latest frame.
    pub fn frame(&self) -> &Arc<Frame> {
        &self.frames[self.frames.len() - 1]
    }

    /// The log entries up to the latest frame's tick.
    pub fn past(&self) -> &[Entry] {
        &self.log[..self.log.partition_point(|entry| entry.tick <= self.frame().tick)]
    }

    /// Takes the updates that have arrived, and advances the time shown. Returns whether the run is still
    /// connected.
    pub fn advance(&mut self, seconds: f32) -> bool {
        while let Poll::Ready(update) = self.transport.poll() {
            let Some(update) = update else { return false };
            self.apply(update);
        }
        let latest = self.received as f64;
        let clock = &self.frame().clock;
        let rate = f64::from(TICKS_PER_SECOND) * f64::from(clock.speed);
        // The picture trails the run by up to two frames, so that there is always a frame to move towards.
        let lag = (2.0 * (rate / 60.0).max(1.0)).max(self.spacing as f64 * 5.0 / 3.0);
        let lead = if clock.is_still { COASTING_SECONDS * rate.max(0.0) } else { 0.0 };
        let (lag, lead) = if clock.is_paused { (0.0, 0.0) } else { (lag, lead) };
        self.tick = (self.tick + f64::from(seconds) * rate).clamp(latest - lag, latest + lead);
        if self.tick > self.frame().tick as f64 {
            let next = Frame::clone(self.frame()).at(self.tick as u64 + EXTRAPOLATED_TICKS);
            self.frames.push_back(next.into());
        }
        while self.frames.get(1).is_some_and(|next| next.tick as f64 <= self.tick) {
            self.frames.pop_front();
        }
        true
    }

    fn apply(&mut self, update: Update) {
        match update {
            Update::Stage(stage) => self.next_stage = Some(stage),
            Update::Frame(frame) => {
                if let Some(stage) = self.next_stage.take() {
                    self.stage = stage;
                    self.menu = None;
                }
                if frame.take != self.frame().take {
                    self.frames.clear();
                    self.tick = frame.tick as f64;
                }
                self.frames.retain(|earlier| earlier.tick <= self.received || earlier.tick < frame.tick);
                self.spacing = self.frames.back().map_or(0, |last| frame.tick.saturating_sub(last.tick));
                self.received = frame.tick;
                self.frames.push_back(frame);
            }
            Update::Menu(menu) => self.menu = Some(menu),
            Update::Log { kept, entries } => drop(self.log.splice(kept.min(self.log.len()).., entries)),
            Update::Plot { kept, points } => drop(self.plot.splice(kept.min(self.plot.len()).., points)),
        }
    }

    pub fn show(&self, scene: &mut Scene) {
        let from = &self.frames[0];
        let to = self.frames.get(1).filter(|_| self.tick > from.tick as f64).map_or(from, |next| next);
        scene.update(from, to, self.tick.max(from.tick as f64));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use glam::Vec3;
    use storm_protocol::{Body, Clock, Dial, Link, Pose, Ramp, Thing, ThingId};

    use super::*;

    #[test]
    fn the_picture_moves_between_ticks_but_not_across_a_jump() {
        let frame = |tick: u64, take, x| {
            let bodies = vec![Some(Body { pose: Pose::at(Vec3::X * x), ..Body::default() })];
            Arc::new(Frame {
                tick,
                take,
                bodies,
                clock: Clock { speed: 1.0, ..Clock::default() },
                ..Frame::default()
            })
        };
        let ((host, updates), (commands, _received)) = (mpsc::channel(), mpsc::channel());
        let stage = Arc::new(Stage { things: vec![Thing::default()], ..Stage::default() });
        host.send(Update::Frame(frame(1, 0, 3.0))).unwrap();
        let mut playback =
            Playback::new(Box::new(Link { commands, updates }), stage.clone(), frame(0, 0, 0.0));
        let mut scene = Scene::new(stage);
        let mut after = |seconds| {
            playback.advance(seconds);
            playback.show(&mut scene);
            scene.pose(ThingId(0)).position.x
        };
        assert!((after(1.0 / 90.0) - 1.0).abs() < 1e-4);
        assert_eq!(after(1.0), 3.0, "it must not run ahead of the last frame");
        host.send(Update::Frame(frame(2, 1, 9.0))).unwrap();
        assert_eq!(after(1.0 / 90.0), 9.0);
        host.send(Update::Frame(frame(5, 1, 12.0))).unwrap();
        assert!((after(1.0 / 30.0) - 10.0).abs() < 1e-4, "frames that are far apart are blended too");
        drop(host);
        assert!(!playback.advance(0.0), "the run has disconnected");
    }

    #[test]
    fn a_fan_turns_between_the_rare_frames_of_a_still_run() {
        let ramps = vec![Ramp { dial: Dial(0), start: 0.0, rate: 10.0 }];
        let bodies = vec![Some(Body { dials: vec![0.0], ramps, ..Body::default() })];
        let clock = Clock { speed: 1.0, is_still: true, ..Clock::default() };
        let first = Frame { bodies, clock, ..Frame::default() };
        let ((host, updates), (commands, _received)) = (mpsc::channel(), mpsc::channel());
        let stage = Arc::new(Stage { things: vec![Thing::default()], ..Stage::default() });
        let mut playback =
            Playback::new(Box::new(Link { commands, updates }), stage.clone(), first.clone().into());
        let mut scene = Scene::new(stage);
        let mut after = |seconds| {
            playback.advance(seconds);
            playback.show(&mut scene);
            (scene.body(ThingId(0)).unwrap().dial(Dial(0)).round(), playback.frame().tick)
        };
        assert_eq!([after(0.5), after(4.5)], [(5.0, 18), (50.0, 153)]);
        let mut stopped = first.at(151);
        (stopped.clock.is_still, stopped.bodies[0]) =
            (false, Some(Body { dials: vec![0.0], ..Body::default() }));
        host.send(Update::Frame(stopped.into())).unwrap();
        assert_eq!(after(1.0), (0.0, 151), "a real frame replaces those that were extrapolated past it");
    }
}
