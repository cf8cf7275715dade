//! Figures: a body's gestures as postures, blended over time, on the built-in shapes or on a user's model.
//!
//! Postures are worked out for a figure of `HEIGHT` at the origin that faces +Z, so its left is +X.

mod body;
mod footing;
mod gait;
mod gestures;
mod hand;
mod head;
mod ik;
mod posture;
mod rigged;
mod work;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use body::{Detail, Dress};
pub(crate) use footing::Neighbour;
use glam::Vec3;
use storm_model::{Model, ModelPose};
use storm_protocol::{Body, Color, ModelUse, Pose, ShownGesture, Stage, Thing, ThingId};

use crate::animation::{FrameTime, eased, hash_to_unit};
use crate::block::Block;
use crate::drawing::Pen;
use crate::handle::Handle;
use crate::motion::REACH_SECONDS;
use footing::Footing;
use gestures::Poser;
use posture::{Hand, Posture, Proportions};
use rigged::AnimatedModel;

const HEIGHT: f32 = 1.75;
const BLEND_SECONDS: f32 = 0.32;
const FALL_SECONDS: f32 = 0.8;
/// A tool or a part stays on its work while the hand falls short of it by up to this, in metres.
const SHORTFALL: f32 = 0.35;

pub(crate) struct Surroundings<'a> {
    pub(crate) stage: &'a Stage,
    /// These two are by thing.
    pub(crate) bodies: &'a [Option<Body>],
    pub(crate) handles: &'a [Handle],
    pub(crate) poses: &'a dyn Fn(ThingId) -> Pose,
    /// The thing that each hand holds.
    pub(crate) held: &'a BTreeMap<ThingId, ThingId>,
    pub(crate) blocks: &'a [Block],
    pub(crate) neighbours: &'a [Neighbour],
}

impl Surroundings<'_> {
    fn body(&self, thing: ThingId) -> Option<&Body> {
        self.bodies.get(thing.index())?.as_ref()
    }

    fn handle(&self, thing: ThingId) -> &Handle {
        &self.handles[thing.index()]
    }

    /// A tool's tip, or that of whatever is fastened to it, such as a socket on a ratchet.
    fn tip(&self, tool: ThingId) -> Vec3 {
        let own = self.stage.thing(tool);
        let mounted = self.stage.all().take_while(|_| own.socket.is_some()).find_map(|(id, thing)| {
            let body = self
                .body(id)
                .filter(|body| body.carrier == Some(tool) && body.is_fastened && thing.tip != Vec3::ZERO)?;
            Some(self.body(tool)?.pose.inverse() * body.pose * thing.tip)
        });
        mounted.unwrap_or(own.tip)
    }
}

/// Whether a gesture's target is drawn turning. Anything that is not fastened only has its knob or screw turned.
pub(crate) fn spins(act: &ShownGesture, target: &Body) -> bool {
    act.gesture == "turn" && act.turn != 0.0 && target.is_fastened
}

/// Something with a tip, such as a probe, has that tip on the contact of what carries it. This gives its pose in
/// the carrier's frame.
pub(crate) fn touching(stage: &Stage, thing: ThingId, carrier: ThingId) -> Option<Pose> {
    let thing = stage.thing(thing);
    let contact = stage.thing(carrier).contact.filter(|_| thing.tip != Vec3::ZERO)?;
    Some(contact.pose * Pose::new(thing.tip, thing.grip.unwrap_or_default().rotation).inverse())
}

/// The animation state of one humanoid.
pub(crate) struct Figure {
    proportions: Proportions,
    scale: f32,
    footing: Footing,
    /// Where the figure has chosen to stand for its current work.
    workplace: Option<Vec3>,
    root: Pose,
    posture: Posture,
    /// The posture that is being blended from, and when the blend began.
    fading: Option<(Posture, f64)>,
    /// For each hand that is on its way to its work: its index, where it was, and when it set out.
    reaching: Vec<(usize, Hand, f64)>,
    /// A hash of the figure's acts, and whether it is stepping aside. A change starts a blend.
    signature: (u64, bool),
    animated_model: Option<AnimatedModel>,
}

pub(crate) fn height_of(thing: &Thing) -> f32 {
    if thing.size.y > 0.0 { thing.size.y } else { HEIGHT }
}

impl Figure {
    pub(crate) fn of_shapes(thing: &Thing) -> Self {
        let build = Proportions::standard(&thing.hands);
        Self {
            scale: height_of(thing) / HEIGHT,
            footing: Footing::default(),
            root: Pose::default(),
            posture: Posture::standing(&build),
            fading: None,
            reaching: Vec::new(),
            workplace: None,
            signature: (0, false),
            animated_model: None,
            proportions: build,
        }
    }

    /// Returns `None` for a model that has neither clips nor bones.
    pub(crate) fn of_model(thing: &Thing, used: &ModelUse, pose: Pose, model: &Model) -> Option<Self> {
        let mut figure = Self::of_shapes(thing);
        figure.animated_model =
            Some(AnimatedModel::new(used, pose, figure.scale, model, &mut figure.proportions)?);
        figure.posture = Posture::standing(&figure.proportions);
        Some(figure)
    }

    pub(crate) fn model(&self) -> Option<usize> {
        self.animated_model.as_ref().map(|animated| animated.model)
    }

    pub(crate) fn model_pose(&self, model: usize) -> Option<&ModelPose> {
        self.animated_model.as_ref().filter(|animated| animated.model == model).map(|animated| &animated.pose)
    }

    pub(crate) fn root(&self) -> Pose {
        self.root
    }

    fn in_world(&self, pose: Pose) -> Pose {
        let fallen = if self.animated_model.is_some() { pose } else { self.posture.fall_transform() * pose };
        self.root * Pose { position: fallen.position * self.scale, ..fallen }
    }

    pub(crate) fn eyes(&self) -> Pose {
        let position = self.posture.head(&self.proportions) * Vec3::new(0.0, 0.02, 0.1);
        self.in_world(Pose::new(position, gestures::facing(self.posture.gaze, Vec3::Y)))
    }

    pub(crate) fn head(&self) -> Vec3 {
        self.in_world(self.posture.head(&self.proportions)).position
    }

    /// The world pose of a worn thing, given its pose on the upright figure.
    pub(crate) fn worn(&self, upright: Pose) -> Pose {
        let from_hips = upright.position / self.scale - Vec3::Y * self.proportions.hips;
        self.in_world(self.posture.torso() * Pose { position: from_hips, ..upright })
    }

    /// The world pose of each hand that exists in the simulation, and of what goes with it.
    pub(crate) fn hands(&self) -> impl Iterator<Item = (ThingId, Pose)> {
        self.proportions.arms.iter().zip(&self.posture.hands).flat_map(|(arm, hand)| {
            let (pose, (load, offset)) = (self.in_world(hand.pose), hand.load);
            [arm.hand.map(|hand| (hand, pose)), load.map(|load| (load, pose * offset))].into_iter().flatten()
        })
    }

    /// From the space of the posture to that of the root.
    fn frame(&self) -> glam::Affine3A {
        glam::Affine3A::from_scale(Vec3::splat(self.scale)) * self.posture.fall_transform().matrix()
    }

    pub(crate) fn draw(&self, dress: Dress<'_>, pen: &mut Pen<'_>) {
        pen.frame *= self.frame();
        body::draw(&self.posture, &self.proportions, dress, pen);
    }

    /// Draws a glove on one of the figure's hands. Returns `None` for a user's model, whose hands are its own.
    pub(crate) fn draw_glove(&self, hand: ThingId, color: Color, pen: &mut Pen<'_>) -> Option<()> {
        let mut arms = self.proportions.arms.iter().zip(&self.posture.hands);
        let (arm, hand) = arms.find(|(arm, _)| arm.hand == Some(hand) && self.animated_model.is_none())?;
        pen.frame = self.root.matrix() * self.frame();
        body::glove(arm, self.posture.shoulder(arm), hand, color, pen);
        Some(())
    }

    pub(crate) fn update(
        &mut self,
        id: ThingId,
        body: &Body,
        around: &Surroundings<'_>,
        model: Option<&Model>,
        time: FrameTime,
    ) {
        let mut poser = Poser {
            id,
            body,
            around,
            clips: self.animated_model.as_ref().map_or(&[], |animated| &animated.clips),
            build: &self.proportions,
            scale: self.scale,
            root: body.pose,
            stance: body.pose * self.footing.pose(),
            is_model: self.animated_model.is_some(),
            seconds: time.seconds,
            // Each figure has its own phase, so that a crowd does not breathe and step in unison.
            phase_offset: hash_to_unit(id.0),
        };
        let mut hasher = DefaultHasher::new();
        body.acts.iter().for_each(|act| (&act.gesture, act.target, act.hand).hash(&mut hasher));
        self.proportions.arms.iter().for_each(|arm| poser.held(arm).hash(&mut hasher));
        body.pace.to_bits().hash(&mut hasher);
        if time.step.is_none() {
            self.footing = Footing::default();
        }
        self.workplace.take_if(|_| hasher.finish() != self.signature.0 || time.step.is_none());
        let wanted = poser.footing(self.footing, &mut self.workplace);
        let seconds = time.step.unwrap_or(1.0);
        let is_shuffling = self.footing.approach(wanted, seconds) && body.pace == 0.0;
        self.root = body.pose * self.footing.pose();
        (poser.root, poser.stance) = (self.root, body.pose * wanted.pose());
        let target = poser.posture(is_shuffling);

        let signature = (hasher.finish(), is_shuffling);
        if std::mem::replace(&mut self.signature, signature) != signature {
            self.fading = Some((self.posture.clone(), time.seconds - f64::from(seconds)));
        }
        let share = |(from, start): &(Posture, f64)| {
            (time.seconds - start) as f32
                / if from.fall == target.fall { BLEND_SECONDS } else { FALL_SECONDS }
        };
        self.fading.take_if(|fading| time.step.is_none() || share(fading) >= 1.0);
        let blended = self.fading.as_ref().map(|fading| fading.0.blend(&target, eased(share(fading))));
        let working: Vec<(usize, Hand)> =
            target.hands.iter().copied().enumerate().filter(|(_, hand)| hand.task.is_some()).collect();
        let earlier = std::mem::replace(&mut self.posture, blended.unwrap_or(target));
        self.bring_to_work(&working, &earlier, time);

        let wanted: Vec<Vec3> =
            working.iter().map(|(arm, _)| self.posture.hands[*arm].pose.position).collect();
        match self.animated_model.as_mut().zip(model) {
            Some((animated, model)) => {
                animated.animate(model, body, &self.proportions, &mut self.posture, time)
            }
            None => self.posture.keep_hands_in_reach(&self.proportions),
        }
        for ((arm, _), wanted) in working.iter().zip(wanted) {
            let hand = &mut self.posture.hands[*arm];
            let shortfall = ((wanted - hand.pose.position) * self.scale).clamp_length_max(SHORTFALL);
            hand.load.1.position += hand.pose.rotation.conjugate() * shortfall * hand.ik_weight;
        }
    }

    /// A working hand has a blend of its own. The body's starts again with every step, and would make it late.
    fn bring_to_work(&mut self, working: &[(usize, Hand)], earlier: &Posture, time: FrameTime) {
        let share = |start: f64| (time.seconds - start) as f32 / REACH_SECONDS;
        self.reaching.retain(|(.., start)| time.step.is_some() && share(*start) < 1.0);
        for (arm, hand) in working {
            if let Some(step) = time.step.filter(|_| earlier.hands[*arm].task != hand.task) {
                self.reaching.push((*arm, earlier.hands[*arm], time.seconds - f64::from(step)));
            }
            let reaching = self.reaching.iter().rfind(|(other, ..)| other == arm);
            self.posture.hands[*arm] =
                reaching.map_or(*hand, |(_, from, start)| from.blend(hand, eased(share(*start))));
        }
    }
}
