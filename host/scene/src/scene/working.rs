//! Moves the parts that gestures work on. The simulation spins a fastener faster than a film can show, and leaves a
//! part in its seat until a hand has it, so the picture has movements of its own.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use storm_protocol::{Pose, ShownGesture, Stage, ThingId};

use super::bodies::Bodies;
use crate::animation::FrameTime;
use crate::figure::{spins, touching};
use crate::handle::Handle;
use crate::motion::{self, Stroke, Way};

pub(super) struct Working {
    /// The things that touch with a tip, as a probe does.
    tipped: Vec<ThingId>,
    parts: BTreeMap<ThingId, Worked>,
}

/// A part that has been worked on since it came to its carrier.
struct Worked {
    carrier: ThingId,
    /// The tick at which the latest gesture began, and the part's pose on its carrier at that time.
    start: (u64, Pose),
    /// How it is drawn turned on its carrier. This outlasts the gesture, so that the part does not jump back.
    rotation: Quat,
}

impl Working {
    pub(super) fn new(stage: &Stage) -> Self {
        let tipped = stage.all().filter(|(_, thing)| thing.tip != Vec3::ZERO).map(|(id, _)| id).collect();
        Self { tipped, parts: BTreeMap::new() }
    }

    /// Changes the poses of the worked parts, and of whatever they carry.
    pub(super) fn apply(&mut self, stage: &Stage, handles: &[Handle], bodies: &mut Bodies, time: FrameTime) {
        put_tips_on_contacts(stage, &self.tipped, bodies);
        let body = |thing: ThingId| bodies.get(thing);
        self.parts.retain(|part, worked| {
            time.step.is_some() && body(*part).is_some_and(|body| body.carrier == Some(worked.carrier))
        });
        let mut offsets: BTreeMap<ThingId, Vec3> = BTreeMap::new();
        for act in bodies.acts() {
            let Some((part, own)) = act.target.and_then(|part| Some((part, body(part)?))) else { continue };
            let is_withdrawn = act.gesture == "withdraw" && !own.is_held;
            let carrier = own.carrier.filter(|_| is_withdrawn || spins(act, own));
            let Some((carrier, holder)) = carrier.and_then(|carrier| Some((carrier, body(carrier)?))) else {
                continue;
            };
            let seated = holder.pose.inverse() * own.pose;
            let worked = self.parts.entry(part).or_insert(Worked {
                carrier,
                start: (act.since, seated),
                rotation: seated.rotation,
            });
            let start = worked.begin(act, seated);
            let age = motion::age(act, time.seconds);
            if is_withdrawn {
                let way = Way::new([part, carrier], start, stage, handles).at(motion::progress(act, age));
                offsets.insert(part, holder.pose * (start * way) - own.pose.position);
            } else {
                worked.rotation =
                    (start.rotation * Quat::from_rotation_y(Stroke::of(act, age).turned)).normalize();
            }
        }
        let change = |(part, worked): (&ThingId, &Worked)| {
            let (pose, holder) = (body(*part)?.pose, body(worked.carrier)?.pose);
            let offset = offsets.get(part).copied().unwrap_or_default();
            Some((
                *part,
                Pose::new(pose.position + offset, holder.rotation * worked.rotation) * pose.inverse(),
            ))
        };
        bodies.shift(&self.parts.iter().filter_map(change).collect());
    }
}

impl Worked {
    /// The part's pose on its carrier, as it was drawn when this gesture began.
    fn begin(&mut self, act: &ShownGesture, seated: Pose) -> Pose {
        if self.start.0 != act.since {
            self.start = (act.since, Pose { rotation: self.rotation, ..seated });
        }
        self.start.1
    }
}

fn put_tips_on_contacts(stage: &Stage, tipped: &[ThingId], bodies: &mut Bodies) {
    let change = |id: ThingId| {
        let thing = stage.thing(id);
        let own = bodies.get(id).filter(|body| !body.is_fastened && body.carrier != thing.owner)?;
        let holder = bodies.get(own.carrier?)?;
        Some((id, holder.pose * touching(stage, id, own.carrier?)? * own.pose.inverse()))
    };
    bodies.shift(&tipped.iter().copied().filter_map(change).collect());
}
