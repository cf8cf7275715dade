//! Shows a move or a turn before the scenario has been loaded again. The load has the last word, so
//! whatever is not plain here is left to it.

use std::collections::BTreeMap;

use glam::DVec3;
use serde_json::Value;
use storm_pack::to_viewer_pose;
use storm_protocol::Frame;
use storm_world::{ObjectId, ObjectSpec, Pose, World};

fn vector(value: &Value) -> Option<DVec3> {
    serde_json::from_value::<[f64; 3]>(value.clone()).ok().map(DVec3::from)
}

/// Where an object's entry puts it, if that is not where the content has it.
fn edited_pose(object: ObjectId, spec: &ObjectSpec, entry: &Value, world: &World) -> Option<Pose> {
    let content = world.content();
    let at = match entry.get("at") {
        Some(at) => vector(at)?,
        // The load finds it a free spot on its support.
        None if entry.get("on").is_some() || spec.support.is_some() => return None,
        None => spec.pose.position,
    };
    let degrees = entry["turn"].as_f64().map(|heading| DVec3::Y * heading).or(vector(&entry["turn"]));
    let rotation =
        degrees.map_or(spec.pose.rotation, |turn| Pose::turned(at, turn.map(f64::to_radians)).rotation);
    let base = entry["on"].as_str().map(|name| content.find(name).ok_or(())).transpose().ok()?;
    let is_same = base == spec.support.map(|support| support.object)
        && at.abs_diff_eq(spec.pose.position, 1e-6)
        && rotation.abs_diff_eq(spec.pose.rotation, 1e-6);
    let is_held = world.with_carriers(object).skip(1).any(|carrier| world.is_humanoid(carrier));
    // A starting fact overrules the entry.
    if is_same || is_held || world.is_fastened(object) {
        return None;
    }
    let top = match base {
        Some(base) => world.pose(base)?.then(Pose::at(DVec3::Y * content.spec(base)?.archetype.size.y)),
        None => Pose::default(),
    };
    Some(top.then(Pose { position: at, rotation }))
}

/// `frame` shows `world`, which is at its start, and `objects` is the scenario's table of that name.
pub fn show_edits(frame: &mut Frame, world: &World, objects: &Value) {
    let content = world.content();
    let shift = |(position, spec): (usize, &ObjectSpec)| {
        let object = ObjectId::authored(position);
        let new = edited_pose(object, spec, objects.get(&spec.name)?, world)?;
        Some((object, to_viewer_pose(new.then(world.pose(object)?.inverse()))))
    };
    let shifts: BTreeMap<_, _> = content.objects.iter().enumerate().filter_map(shift).collect();
    let beneath = |top| std::iter::successors(Some(top), |above| content.spec(*above)?.support_or_owner());
    for (position, body) in frame.bodies.iter_mut().enumerate().take(content.objects.len()) {
        let mut bearers = world.with_carriers(ObjectId::authored(position)).flat_map(beneath);
        if let Some((body, shift)) = body.as_mut().zip(bearers.find_map(|bearer| shifts.get(&bearer))) {
            body.pose = *shift * body.pose;
        }
    }
}
