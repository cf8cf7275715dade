//! How objects look, and how figures hold them. Nothing here can change a run.

mod assembly;
mod backdrop;
mod binding;
mod camera;
mod color;
mod figure;
mod handling;
mod measure;
mod model;
mod model_files;
mod piece;
mod rigging;
mod staging;

use std::sync::Arc;

pub use binding::{Appearances, Cues};
use glam::{DVec3, Vec3};
pub use model::Frame as ModelFrame;
pub use model_files::{LoadedModel, read_model};
pub use staging::Staged;
use storm_protocol::Pose;
use storm_world::catalog::PackId;
use storm_world::declarations;

use crate::keys;
use crate::quantity;
use crate::tree::{Item, Log, Text};
use handling::Points;
use piece::LookSpec;

/// The keys of these tables are names that authors choose, so searches for models and gestures skip them.
const NAMED_BY_AUTHORS: [&str; 4] = ["with", "fields", "roles", "parameters"];

/// The appearance that a type, an object or a part declares or inherits.
#[derive(Clone, Default)]
pub(crate) struct Appearance {
    look: Option<Arc<LookSpec>>,
    /// The size that the look was made for, if its table gave one.
    drawn_size: Option<DVec3>,
    /// A capacity or a part has been removed since the look was declared, so the look may name something that
    /// is gone.
    has_removals: bool,
    handling: Points,
    exit: Option<(PackId, Arc<[Text]>)>,
    lies: bool,
    has_arm: bool,
    is_worn: bool,
    is_place: bool,
    gestures: Option<(PackId, Arc<Item>)>,
}

impl Appearance {
    /// `sizes` are the inherited size, and the size that the table sets, if any.
    pub(crate) fn apply(&mut self, table: &Item, pack: PackId, sizes: (DVec3, Option<DVec3>), log: &mut Log) {
        let growth = sizes.1.map_or(Vec3::ONE, |size| ratio(size, sizes.0));
        self.handling.apply(table, pack, growth, log);
        if let Some(moves) = table.get("exit") {
            let moves =
                moves.items().iter().filter_map(|item| log.ok_or_record(quantity::expression_text(item)));
            self.exit = Some((pack, moves.collect()));
        }
        self.lies = log.read(table, "lies", Item::flag).unwrap_or(self.lies);
        self.has_arm = log.read(table, "arm", Item::flag).unwrap_or(self.has_arm);
        self.is_worn = log.read(table, "worn", Item::flag).unwrap_or(self.is_worn);
        self.is_place = log.read(table, "place", Item::flag).unwrap_or(self.is_place);
        let takes_away =
            ["with", "parts"].iter().flat_map(|key| table.entries_at(key)).any(|(_, item)| item.is_false());
        self.has_removals = (self.has_removals || takes_away) && !table.has("look");
        if let Some(list) = table.get("look") {
            self.look = Some(Arc::new(LookSpec::read(list, pack, log)));
            self.drawn_size = sizes.1;
        }
        if let Some(list) = table.get("gesture") {
            gestures(table, log);
            self.gestures = Some((pack, Arc::new(list.clone())));
        }
    }
}

/// The gestures of a table. Each is written as a name, or as a table with more keys.
pub(crate) fn gestures(table: &Item, log: &mut Log) -> Vec<declarations::Gesture> {
    table.items_at("gesture").iter().filter_map(|item| Some(gesture(item, log)?.1)).collect()
}

fn gesture(item: &Item, log: &mut Log) -> Option<(Text, declarations::Gesture)> {
    let name = log.alone_or_at(item, "name", &keys::GESTURE);
    let name =
        log.ok_or_record(name.map_or_else(|| Err(item.error("a gesture needs a `name`")), Item::text))?;
    let [by, at, using, when, beat, turn] = ["by", "at", "using", "when", "beat", "turn"]
        .map(|key| log.read(item, key, quantity::expression_text).map(|text| text.value));
    Some((name.clone(), declarations::Gesture { name: name.value, by, at, using, when, beat, turn }))
}

/// The scale from `base` to `size`. It is 1 along any axis on which either is flat.
fn ratio(size: DVec3, base: DVec3) -> Vec3 {
    DVec3::select(size.min(base).cmpgt(DVec3::ZERO), size / base, DVec3::ONE).as_vec3()
}

fn pose(table: &Item, log: &mut Log) -> Pose {
    to_viewer_pose(quantity::pose(table, log))
}

/// Converts a world pose to the single-precision pose that viewers use.
pub fn to_viewer_pose(pose: storm_world::Pose) -> Pose {
    Pose::new(pose.position.as_vec3(), pose.rotation.as_quat())
}
