//! Where things are drawn. The simulation keeps a held thing at a fixed point on its holder, but it is drawn
//! in the animated hand.

use std::collections::BTreeMap;

use storm_protocol::{Body, Pose, Stage, ThingId};

use super::bodies::Bodies;
use crate::animation::{FrameTime, eased};
use crate::handle::Handle;

/// A thing that changes carrier jumps in the simulation. Whatever of that jump no hand has made fades over this time.
const GLIDE_SECONDS: f32 = 0.22;

pub(super) struct Placing {
    places: Vec<Place>,
    /// The things that the last update has moved.
    moved: Vec<ThingId>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    pose: Pose,
    /// The pose in the simulation at the last update.
    simulated: Pose,
    carrier: Option<ThingId>,
    is_in_hand: bool,
    /// Whether the body was held, and whether it was fastened. None until the thing has been placed.
    fixing: Option<[bool; 2]>,
    /// The last update gave it a new pose, so whatever it carries needs one too.
    has_moved: bool,
    /// The thing's old pose relative to its new one, and the time at which that began to fade.
    glide: Option<(Pose, f64)>,
}

impl Placing {
    pub(super) fn new(count: usize) -> Self {
        Self { places: vec![Place::default(); count], moved: Vec::new() }
    }

    pub(super) fn pose(&self, thing: ThingId) -> Pose {
        self.places.get(thing.index()).map(|place| place.pose).unwrap_or_default()
    }

    /// Predicts a thing's pose before this frame's update: where it was last drawn, plus its movement in the
    /// simulation since.
    pub(super) fn predicted_pose(&self, thing: ThingId, body: &Body) -> Pose {
        let is_steady =
            |place: &&Place| place.fixing.is_some() && place.carrier == body.carrier && place.glide.is_none();
        let place = self.places.get(thing.index()).filter(is_steady);
        place.map_or(body.pose, |place| body.pose * place.simulated.inverse() * place.pose)
    }

    /// Places every thing that may have moved. `hands` has the poses of the figures' hands and of what they hold and wear.
    pub(super) fn update(
        &mut self,
        stage: &Stage,
        handles: &[Handle],
        bodies: &Bodies,
        hands: &BTreeMap<ThingId, Pose>,
        time: FrameTime,
    ) {
        let body = |id: ThingId| bodies.get(id);
        let mut stale = std::mem::take(&mut self.moved);
        stale.iter().for_each(|id| self.places[id.index()].has_moved = false);
        stale.extend(bodies.changed().iter().chain(hands.keys()));
        stale.extend((0..self.places.len() as u32).map(ThingId).take_while(|_| time.step.is_none()));
        let mut is_done = vec![false; self.places.len()];
        let mut chain = Vec::new();
        for id in bodies.with_carried(stale) {
            // A carrier is placed before what it carries.
            let mut next = Some(id);
            while let Some(id) = next
                && let Some(current) = body(id)
                && !is_done[id.index()]
            {
                is_done[id.index()] = true;
                chain.push((id, current));
                next = current.carrier;
            }
            for (id, current) in chain.drain(..).rev() {
                let has_moved =
                    |carrier: ThingId| self.places.get(carrier.index()).is_none_or(|place| place.has_moved);
                let in_hand = hands.get(&id).copied();
                let may_stay =
                    time.step.is_some() && in_hand.is_none() && !current.carrier.is_some_and(has_moved);
                let place = &mut self.places[id.index()];
                place.has_moved = !may_stay || !place.is_settled(current);
                if !place.has_moved {
                    continue;
                }
                self.moved.push(id);
                let thing = stage.thing(id);
                let carried = |carrier: ThingId| {
                    Some(self.pose(carrier) * body(carrier)?.pose.inverse() * current.pose)
                };
                let is_loose =
                    !current.is_fastened && (current.carrier.is_none() || current.carrier != thing.owner);
                let rest =
                    if is_loose && !current.is_held { handles[id.index()].rest } else { Pose::default() };
                let pose = in_hand
                    .unwrap_or_else(|| current.carrier.and_then(carried).unwrap_or(current.pose) * rest);
                self.places[id.index()].move_to(pose, current, in_hand.is_some(), time);
            }
        }
    }
}

impl Place {
    /// Whether the thing is at rest where this body puts it.
    fn is_settled(&self, body: &Body) -> bool {
        let fixing = Some([body.is_held, body.is_fastened]);
        (self.simulated, self.carrier, self.fixing) == (body.pose, body.carrier, fixing)
            && !self.is_in_hand
            && self.glide.is_none()
    }

    fn move_to(&mut self, pose: Pose, body: &Body, is_in_hand: bool, time: FrameTime) {
        self.simulated = body.pose;
        self.fixing = Some([body.is_held, body.is_fastened]);
        if (self.carrier, self.is_in_hand) != (body.carrier, is_in_hand) {
            (self.carrier, self.is_in_hand) = (body.carrier, is_in_hand);
            let gap =
                Pose::new(self.pose.position - pose.position, pose.rotation.conjugate() * self.pose.rotation);
            self.glide = Some((gap, time.seconds - f64::from(time.step.unwrap_or(0.0))));
        }
        let share = |start: f64| (time.seconds - start) as f32 / GLIDE_SECONDS;
        self.glide = self.glide.filter(|(_, start)| time.step.is_some() && share(*start) < 1.0);
        self.pose = self.glide.map_or(pose, |(gap, start)| {
            let gap = gap.blend(Pose::default(), eased(share(start)));
            Pose::new(pose.position + gap.position, pose.rotation * gap.rotation)
        });
    }
}
