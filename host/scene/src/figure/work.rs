//! Gestures that put a hand, or the tip of a tool, on something: where the hand must be, and how the
//! rest of the body gets it there.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3};
use storm_protocol::{Contact, Pose, ShownGesture, ThingId};

use super::gestures::{Poser, facing};
use super::posture::{Arm, Hand, Posture};
use crate::animation::eased;
use crate::handle::Grasp;
use crate::motion::{self, STROKE, Stroke, Way};

const DEEPEST_LEAN: f32 = 1.15;
/// Something that is this wide and this deep, in metres, takes both hands.
const BROAD: f32 = 0.45;
/// A model's hand cannot pinch, so it stays this far back from a small thing, in metres.
const FINGERTIPS: f32 = 0.045;
/// A thing comes down onto a surface, and a tool onto its target, from this far away.
const APPROACH: f32 = 0.05;
/// A tool whose grip is this near to its axis is turned like a screwdriver, and not swung like a lever.
const IN_LINE: f32 = 0.012;

impl Poser<'_> {
    /// A hand at `pose`, with the usual hold on whatever it has.
    pub(super) fn carrying(&self, thing: Option<ThingId>, pose: Pose) -> Hand {
        let empty = Hand { ik_weight: 1.0, ..Hand::default() };
        let hand = thing
            .map_or(empty, |thing| self.holding(thing, Pose::default(), self.around.handle(thing).carried()));
        Hand { pose, ..hand }
    }

    /// The hand that has a hold on a thing which is at `pose`.
    fn holding(&self, thing: ThingId, pose: Pose, (mut anchor, grasp): (Vec3, Grasp)) -> Hand {
        if let Grasp::Pinch { side, .. } = grasp {
            anchor += side * if self.is_model { FINGERTIPS } else { 0.0 };
        }
        let rotation = self.around.handle(thing).rotation;
        Hand {
            pose: pose * Pose::new(anchor / self.scale, rotation),
            load: (Some(thing), Pose::new(anchor, rotation).inverse()),
            ik_weight: 1.0,
            grasp: grasp.transformed(rotation.conjugate(), 1.0 / self.scale),
            ..Hand::default()
        }
    }

    /// Where the shoulder will be once the figure has stepped up. Choices that follow from this do not change on
    /// the way.
    fn settled_shoulder(&self, arm: &Arm) -> Vec3 {
        self.to_local(self.stance) * (Vec3::Y * self.build.hips + arm.shoulder)
    }

    /// The hand that takes a thing which is at `pose`, from the side that the figure is on.
    fn taking(&self, arm: &Arm, thing: ThingId, pose: Pose, is_loose: bool) -> Hand {
        let from = pose.inverse() * self.settled_shoulder(arm) * self.scale;
        let up = is_loose.then(|| pose.rotation.conjugate() * Vec3::Y);
        self.holding(thing, pose, self.around.handle(thing).hold(from, up))
    }

    /// The hand at the instant of contact, and the spot that is worked on.
    pub(super) fn contact(&self, act: &ShownGesture) -> Option<(Hand, Vec3)> {
        self.hand_at(act, None)
    }

    /// With an `age`, the hand is where the gesture has it at that time.
    fn hand_at(&self, act: &ShownGesture, age: Option<f64>) -> Option<(Hand, Vec3)> {
        let arm = self.build.arms.get(self.arm_for(act))?;
        let tool = act.tool.or(self.held(arm));
        if let Some(((landing, part), target)) = act.landing.zip(tool).zip(act.target) {
            let left = age.map_or(0.0, |age| 1.0 - motion::progress(act, age));
            let is_put = act.gesture == "put";
            let (pose, outwards) = if is_put {
                (Pose::at(Vec3::Y * APPROACH * left) * landing * self.around.handle(part).rest, Vec3::Y)
            } else {
                let holder = (self.around.poses)(target);
                let seated =
                    super::touching(self.around.stage, part, target).unwrap_or(holder.inverse() * landing);
                let way = Way::new([part, target], seated, self.around.stage, self.around.handles);
                (holder * seated * Pose::at(way.at(left)), (holder * seated).rotation * way.outwards())
            };
            let (pose, outwards) = (self.to_local(pose), self.root.rotation.conjugate() * outwards);
            return Some((Hand { outwards, ..self.taking(arm, part, pose, is_put) }, pose.position));
        }
        let stroke = age.map(|age| Stroke::of(act, age)).unwrap_or_default();
        let contact = self.contact_on(act, arm, tool.is_some());
        let spot = contact.pose.position;
        let hand = match (tool, act.target.filter(|_| !matches!(act.gesture.as_str(), "offer" | "strike"))) {
            (Some(tool), _) => {
                self.wielding(act, arm, tool, contact, (stroke, age.map_or(0.0, motion::approach)))
            }
            (None, Some(target)) if act.gesture == "turn" => {
                let width = (self.around.handle(target).width() + 0.014 * stroke.release) / self.scale;
                let grasp = Grasp::Pinch { side: contact.pose.rotation * Vec3::Y, across: Vec3::ZERO, width };
                Hand {
                    grasp,
                    roll: stroke.swing - act.turn * STROKE / 2.0,
                    ..self.carrying(None, Pose::at(spot))
                }
            }
            (None, Some(target)) => {
                let is_loose =
                    self.around.body(target).is_some_and(|body| !body.is_fastened && !body.is_held);
                let hand = self.taking(arm, target, self.to_local((self.around.poses)(target)), is_loose);
                // The hand keeps the thing's place in it, so that the thing does not jump when it is taken.
                let outwards = self.way_out(target).unwrap_or(Vec3::Y);
                return Some((Hand { load: (None, hand.load.1), outwards, ..hand }, hand.pose.position));
            }
            (None, None) => {
                let rotation = facing((spot - self.settled_shoulder(arm)).with_y(0.0), Vec3::Y);
                Hand {
                    grasp: Grasp::Flat { normal: Vec3::Y },
                    ..self.carrying(None, Pose::new(spot, rotation))
                }
            }
        };
        let outwards = if contact.sides > 0 { contact.pose.rotation * Vec3::Y } else { Vec3::ZERO };
        Some((Hand { outwards, ..hand }, spot))
    }

    /// The direction in which a fastened part comes free, in the figure's space. Anything else is lifted.
    fn way_out(&self, part: ThingId) -> Option<Vec3> {
        let holder = self.around.body(part).filter(|body| body.is_fastened)?.carrier?;
        let pose = (self.around.poses)(part);
        let seated = (self.around.poses)(holder).inverse() * pose;
        Some(
            self.to_local(pose).rotation
                * Way::new([part, holder], seated, self.around.stage, self.around.handles).outwards(),
        )
    }

    /// Where the work is done, in the figure's space.
    fn contact_on(&self, act: &ShownGesture, arm: &Arm, has_tool: bool) -> Contact {
        let free = |spot: Vec3| Contact { pose: Pose::at(spot), sides: 0 };
        let shoulder = Vec3::Y * self.build.hips + arm.shoulder;
        let Some(target) = act.target else {
            return free(Vec3::new(shoulder.x / 2.0, shoulder.y - 0.4, if has_tool { 0.62 } else { 0.45 }));
        };
        let (thing, handle) = (self.around.stage.thing(target), self.around.handle(target));
        let pose = (self.around.poses)(target);
        let has_place = thing.grip.is_some() || thing.size.max_element() < 0.3;
        let half = thing.size.with_y(0.0) / 2.0;
        let nearest =
            (pose.inverse() * (self.root * (shoulder * self.scale))).clamp(-half, half.with_y(thing.size.y));
        let at = |point: Vec3| self.to_local(pose * Pose::at(point));
        let declared = Contact { pose: self.to_local(pose * handle.contact.pose), ..handle.contact };
        match act.gesture.as_str() {
            "offer" => free((self.sight(target) / 2.0).with_y(shoulder.y - 0.28)),
            _ if thing.contact.is_some() => declared,
            "strike" if thing.size.max_element() < 0.3 => {
                Contact { pose: at(Vec3::Y * thing.size.y), sides: 0 }
            }
            "turn" | "steady" | "withdraw" if has_place => declared,
            _ => free(at(thing.grip.map_or(nearest, |grip| grip.position)).position),
        }
    }

    /// The hand that has a tool's tip on a contact. `approach` is how far the tool still is from it, from 1 to 0.
    fn wielding(
        &self,
        act: &ShownGesture,
        arm: &Arm,
        tool: ThingId,
        contact: Contact,
        (stroke, approach): (Stroke, f32),
    ) -> Hand {
        let hand = self.carrying(Some(tool), Pose::default());
        let tip = hand.load.1 * self.around.tip(tool) / self.scale;
        let release = hand.load.1.rotation * self.around.stage.thing(tool).release / self.scale;
        let has_spun = act
            .target
            .and_then(|target| self.around.body(target))
            .is_some_and(|body| super::spins(act, body));
        let start = contact.pose
            * Pose::new(Vec3::ZERO, Quat::from_rotation_y(if has_spun { -stroke.turned } else { 0.0 }));
        let is_lever = tip.with_y(0.0).length() > IN_LINE;
        let (yaw, roll) = match (is_lever, act.turn != 0.0) {
            // A screwdriver stays in its slot, and the fingers go back for the next stroke.
            (false, true) => (FRAC_PI_2 + stroke.turned, stroke.swing - act.turn * STROKE / 2.0),
            (false, false) => (
                self.lever_yaw(act, arm, Contact { pose: start, sides: 0 }, Vec3::Z) + stroke.swing,
                stroke.swing,
            ),
            (true, _) => {
                (self.lever_yaw(act, arm, Contact { pose: start, ..contact }, tip) + stroke.swing, 0.0)
            }
        };
        let is_seated = contact.sides > 0 && release != Vec3::ZERO;
        let off =
            if is_seated { release * stroke.release.max(approach) } else { Vec3::Y * APPROACH * approach };
        let rotation = start.rotation * Quat::from_rotation_y(yaw);
        Hand { pose: Pose::new(start.position + rotation * (off - tip), rotation), roll, ..hand }
    }

    /// How a tool is turned about a contact's axis as a stroke begins. `tip` is its tip, seen from the hand.
    fn lever_yaw(&self, act: &ShownGesture, arm: &Arm, Contact { pose, sides }: Contact, tip: Vec3) -> f32 {
        let to_shoulder = (self.settled_shoulder(arm) - pose.position).normalize_or_zero();
        // A lever is pulled across the body, which also leaves its target in view.
        let outwards = self.to_local(self.stance).rotation * Vec3::X * if sides > 0 { arm.side } else { 0.0 };
        let wanted = pose.rotation.conjugate() * (to_shoulder + outwards * 0.9);
        if sides == 0 {
            return (-wanted.x).atan2(-wanted.z) - act.turn * STROKE / 2.0;
        }
        let in_world = |point: Vec3| self.root * (pose * point * self.scale);
        let near = self.around.blocks.iter().filter(|block| {
            block.pose.position.distance(in_world(Vec3::ZERO)) < block.half.length() + tip.length() + 0.1
        });
        let blocks: Vec<_> = near.filter(|block| !block.contains(in_world(Vec3::ZERO), 0.0)).collect();
        let cost = |yaw: &f32| {
            let hand = |share: f32| Quat::from_rotation_y(yaw + act.turn * STROKE * share) * -tip;
            let swept = [0.0, 0.5, 1.0]
                .into_iter()
                .flat_map(|share| [0.6, 1.2].map(|along| in_world(hand(share) * along)));
            let hits = swept
                .filter(|point| point.y < 0.04 || blocks.iter().any(|block| block.contains(*point, 0.015)));
            hits.count() as f32
                - hand(0.5).with_y(0.0).normalize_or_zero().dot(wanted.with_y(0.0).normalize_or_zero())
        };
        let yaws = (0..sides).map(|side| FRAC_PI_2 + TAU * f32::from(side) / f32::from(sides));
        yaws.min_by(|one, other| cost(one).total_cmp(&cost(other))).unwrap_or(FRAC_PI_2)
    }

    /// Bends the body towards an act's work. Returns the arm's index, its hand, and the spot.
    pub(super) fn pose_work(&self, act: &ShownGesture, posture: &mut Posture) -> Option<(usize, Hand, Vec3)> {
        if let Some(target) = act.target.filter(|_| act.gesture == "inspect") {
            let head = Arm { hand: None, side: 0.0, shoulder: Vec3::Y * 0.7, length: 0.62 };
            self.bend(&head, self.sight(target), posture);
        }
        if !self.is_work(act) {
            return None;
        }
        let (position, age) = (self.arm_for(act), self.age(act));
        let (still, spot) = self.contact(act)?;
        self.bend(&self.build.arms[position], still.pose.position, posture);
        let (mut hand, _) = self.hand_at(act, Some(age))?;
        if act.gesture == "strike" {
            // Up slowly and down fast, to land as the beat ends.
            let phase = (age / f64::from(act.beat.unwrap_or(0.6))).fract() as f32;
            let falling = ((phase - 0.7) / 0.28).min(1.0);
            let raised = if phase < 0.7 { eased(phase / 0.7) } else { 1.0 - falling.powi(2) };
            hand.pose = still.pose
                * Pose::new(Vec3::new(0.0, 0.24, -0.04) * raised, Quat::from_rotation_x(-1.1 * raised));
        }
        // Each blow may be a gesture of its own, but the hand must not set out afresh for it.
        let since = if act.gesture == "strike" { 0 } else { act.since };
        Some((position, Hand { task: Some((since, act.target)), ..hand }, spot))
    }

    /// Puts an idle hand on the rim of something broad that has a grip, such as a wheel, while the other hand has it.
    pub(super) fn steady_load(&self, posture: &mut Posture) {
        let load = posture.hands.iter().find_map(|hand| {
            let withdrawn = hand.task.and_then(|(_, target)| target).filter(|_| self.does("withdraw"));
            let (id, offset) = (hand.load.0.or(withdrawn)?, hand.load.1);
            let thing = self.around.stage.thing(id);
            let pose = hand.pose * Pose { position: offset.position / self.scale, ..offset };
            (thing.grip.is_some() && thing.size.x.min(thing.size.z) > BROAD)
                .then_some((thing.size, pose, hand.task))
        });
        let mut arms = self.build.arms.iter().zip(&mut posture.hands);
        let Some(((size, pose, task), (arm, hand))) =
            load.and_then(|load| Some((load, arms.find(|(_, hand)| hand.ik_weight == 0.0)?)))
        else {
            return;
        };
        let side =
            (self.to_local(self.stance).rotation * Vec3::X * arm.side).dot(pose.rotation * Vec3::X).signum();
        let normal = Vec3::new(0.8 * side, 0.0, -0.6);
        let rim = pose * Pose::at((normal + Vec3::Y) * size / 2.0 / self.scale);
        *hand = Hand { grasp: Grasp::Flat { normal }, task, ..self.carrying(None, rim) };
    }

    /// Leans, and also crouches for a low point, by the least amount that lets the arm reach.
    fn bend(&self, arm: &Arm, point: Vec3, posture: &mut Posture) {
        let start = posture.clone();
        let lowness = ((0.8 - point.y) / 0.55).clamp(0.0, 1.0);
        let mut reaches_with = |effort: f32| {
            posture.clone_from(&start);
            posture.lean = start.lean.max(effort * DEEPEST_LEAN * ((1.7 - point.y) / 0.5).clamp(0.3, 1.0));
            posture.twist = start.twist - 0.25 * arm.side * effort;
            if !self.does("sit") && lowness > 0.0 {
                posture.crouch(effort * lowness, self.build);
            }
            posture.shoulder(arm).distance(point) <= 0.92 * arm.length
        };
        let mut least: f32 = 0.05;
        let mut most: f32 = 1.0;
        for _ in 0..10 {
            let effort = least.midpoint(most);
            *if reaches_with(effort) { &mut most } else { &mut least } = effort;
        }
    }
}
