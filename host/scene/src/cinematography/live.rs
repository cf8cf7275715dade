//! Cuts while a story plays, choosing the best shot for the current instant.

use std::collections::BTreeSet;

use storm_protocol::{Frame, StoryScene, TICKS_PER_SECOND, ThingId, Viewpoint};

use super::SHORTEST_SHOT;
use super::attention::{Attention, Subject};
use super::obstacles::Obstacles;
use super::rules::Cut;
use super::scoring::{HIDDEN_COST, ViewScorer};
use super::setups::Setup;
use crate::scene::Scene;

/// Added to the running shot's cost, to offset the cost of a cut.
const STALENESS: f32 = 0.4;
/// How often the running shot is compared with the others, in seconds.
const REVIEW_SECONDS: f64 = 0.5;

#[derive(Default)]
pub struct LiveCamera {
    attention: Attention,
    shot: Option<Shot>,
    seen: BTreeSet<Option<ThingId>>,
    take: u32,
}

struct Shot {
    setup: Setup,
    showing: StoryScene,
    subject: Subject,
    /// In seconds: when the shot began, and when it was last compared with the others.
    since: f64,
    reviewed: f64,
}

impl LiveCamera {
    pub fn showing(&self) -> Option<&StoryScene> {
        self.shot.as_ref().map(|shot| &shot.showing)
    }

    /// Returns `None` until a story has a step to show. `step` is the time since the last picture.
    pub fn view(&mut self, scene: &Scene, frame: &Frame, aspect: f32, step: f32) -> Option<Viewpoint> {
        if std::mem::replace(&mut self.take, frame.take) != frame.take {
            (self.attention, self.shot) = Default::default();
        }
        let now = frame.tick as f64 / f64::from(TICKS_PER_SECOND);
        let showing = self.attention.update(frame.tick as f64, &frame.showings)?.clone();
        let mut subject = Subject::of(scene, &showing);
        let same = self.shot.as_mut().filter(|shot| shot.showing == showing);
        let is_same = same.is_some();
        if let Some(shot) = same {
            subject.aim =
                shot.subject.aim.lerp(subject.head, 1.0 - (-4.0 * step * frame.clock.speed.max(1.0)).exp());
            shot.subject = subject;
            if now - shot.since < SHORTEST_SHOT || now - shot.reviewed < REVIEW_SECONDS {
                return Some(shot.setup.view(&subject));
            }
            shot.reviewed = now;
        }
        let needs_wide = self.seen.insert(subject.place) && (subject.place.is_some() || self.shot.is_none());
        let obstacles = Obstacles::around(scene, subject.head, 30.0);
        let scorer = ViewScorer { obstacles, subject: &subject, aspect, needs_wide };
        let cost = |setup: &Setup| {
            let cut = |shot: &Shot| {
                let cut = Cut([&shot.subject, &subject]);
                cut.cost(&cut.edge(&shot.setup, false), &cut.edge(setup, true)).min(HIDDEN_COST / 2.0)
            };
            scorer.cost(setup) + self.shot.as_ref().map_or(0.0, cut)
        };
        let near =
            if subject.is_moving { Setup::following(&subject).collect() } else { Setup::standing(&subject) };
        let far = Setup::wide(&subject, subject.is_moving).chain(Setup::authored(&scene.stage));
        let costs = near.into_iter().chain(far).map(|candidate| (cost(&candidate), candidate));
        let (least, setup) = costs.min_by(|one, other| one.0.total_cmp(&other.0))?;
        if !is_same || self.shot.as_ref().is_some_and(|shot| scorer.cost(&shot.setup) + STALENESS > least) {
            self.shot = Some(Shot { setup, showing, subject, since: now, reviewed: now });
        }
        self.shot.as_ref().map(|shot| shot.setup.view(&subject))
    }
}
