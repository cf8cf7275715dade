//! Gives a lesson that has no set a room and work clothes. Both come from types, and are only drawn.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use storm_protocol::{Form, Look, Scenery, Stage, Thing};
use storm_world::catalog::Name;
use storm_world::{ObjectId, Pose, World};

use super::figure::OutfitSpec;
use super::piece::PendingForm;
use super::{Appearance, Appearances, to_viewer_pose};
use crate::Blueprint;

const ROOM: &str = "default_room";
const OUTFIT: &str = "default_outfit";
/// Something with no capacity that is this wide, in metres, is a floor or a wall.
const SET_WIDTH: f32 = 3.0;
/// The room leaves this much space around everything, in metres.
const MARGIN: f32 = 1.8;
/// A job that would stretch the room by more than this is taken to be out of doors.
const MOST_STRETCH: f32 = 3.0;

impl Appearances {
    /// Does nothing to a stage that has a set.
    pub(crate) fn add_backdrop(&self, stage: &mut Stage, world: &World, types: &[(Name, Arc<Blueprint>)]) {
        if stage.things.iter().any(|thing| is_set(thing, stage)) {
            return;
        }
        // A pack comes after its imports, so the last type of the name is the author's own, if there is one.
        let find =
            |name: &str| types.iter().rfind(|(other, _)| other.short == name).map(|(_, blueprint)| blueprint);
        stage.backdrop = find(ROOM).and_then(|room| room_around(stage, world, room)).unwrap_or_default();
        let Some(clothes) = find(OUTFIT).and_then(|blueprint| outfit(&blueprint.appearance)) else { return };
        for (thing, appearance) in stage.things.iter().zip(&self.objects) {
            let Some((plain, look)) = outfit(appearance).filter(|spec| spec.is_plain()).zip(thing.look)
            else {
                continue;
            };
            for piece in &mut stage.looks[look as usize].pieces {
                if let Form::Figure(worn) = &mut piece.form {
                    *worn = plain.dressed_as(clothes).outfit(&thing.name);
                }
            }
        }
    }
}

fn outfit(appearance: &Appearance) -> Option<&OutfitSpec> {
    appearance.look.as_ref()?.pieces.iter().find_map(|(_, pending)| match pending {
        Some(PendingForm::Figure(outfit)) => Some(outfit),
        _ => None,
    })
}

fn is_set(thing: &Thing, stage: &Stage) -> bool {
    let is_wide = |size: Vec3| size.x.max(size.z) >= SET_WIDTH;
    let mut pieces = thing.look.iter().flat_map(|look| &stage.looks[*look as usize].pieces);
    let is_scenery = pieces.any(|piece| match piece.form {
        Form::Shape { size, .. } => is_wide(size * piece.stretch),
        // A model with no size is drawn as large as it was made, as a scanned hall is.
        Form::Model(_) => thing.size == Vec3::ZERO,
        _ => false,
    });
    thing.is_place || (thing.is_inert && thing.owner.is_none() && (is_scenery || is_wide(thing.size)))
}

/// The room's look is its floor, and its parts are its walls. It is centred on the things, and grows to hold them.
fn room_around(stage: &Stage, world: &World, room: &Blueprint) -> Option<Vec<Scenery>> {
    let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    for (id, thing) in stage.all() {
        let position =
            to_viewer_pose(world.pose(ObjectId::authored(id.index())).unwrap_or_default()).position;
        let reach = thing.size.with_y(0.0).length() / 2.0 + MARGIN;
        (low, high) = (low.min(position - reach), high.max(position + reach));
    }
    let stretch = ((high - low) / room.archetype.size.as_vec3()).with_y(1.0).max(Vec3::ONE);
    if !low.is_finite() || stretch.max_element() > MOST_STRETCH {
        return None;
    }
    let frame = Affine3A::from_translation(low.midpoint(high).with_y(0.0)) * Affine3A::from_scale(stretch);
    let scenery = |blueprint: &Blueprint, is_wall: bool| {
        let pose = to_viewer_pose(Pose::turned(blueprint.at.unwrap_or_default(), blueprint.turn));
        let written = blueprint.appearance.look.iter().flat_map(|look| &look.pieces);
        let pieces =
            written.filter(|(_, pending)| pending.is_none()).map(|(piece, _)| piece.clone()).collect();
        Scenery { frame: frame * pose.matrix(), look: Look { pieces }, is_wall }
    };
    let walls = room.parts.iter().map(|(_, part)| scenery(part, true));
    Some(walls.chain([scenery(room, false)]).collect())
}
