//! The part of a scene that stays the same from tick to tick.
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Look, Pose};

/// A position in [`Stage::things`] and in [`crate::Frame::bodies`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ThingId(pub u32);

/// All that is needed to draw a scenario's frames, without its pack.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stage {
    pub title: String,
    pub about: String,
    /// The tag of the language that all texts are in, and whether that is written from right to left.
    pub language: String,
    pub is_right_to_left: bool,
    /// The reader plays a role, and gets the technician's screen instead of an author's panels.
    pub is_for_trainee: bool,
    /// Each part comes after its owner.
    pub things: Vec<Thing>,
    pub looks: Vec<Look>,
    pub models: Vec<Arc<ModelFiles>>,
    /// The first is the opening view.
    pub cameras: Vec<(String, Viewpoint)>,
    /// For each camera, how much the author would like a film to use it.
    pub camera_weights: Vec<f32>,
    /// The actors that the viewer may command. The first is selected at the start.
    pub actors: Vec<ThingId>,
    /// The things that have their own behavior tree, in order.
    pub agents: Vec<ThingId>,
    /// The verbs and keywords of a script line, for completion.
    pub words: Vec<String>,
    pub has_script: bool,
    /// The viewer's interface texts, in the reader's language. Some contain `{name}` placeholders.
    pub texts: BTreeMap<String, String>,
    /// PNG and JPEG files that steps show.
    #[serde(with = "crate::bytes")]
    pub pictures: Vec<Vec<u8>>,
    /// If the contents of the models and pictures have been left out, these are their hashes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub file_hashes: Vec<String>,
    /// For an author: the types that can be added, each with its description.
    pub library: Vec<(String, String)>,
    /// Why some things are placeholders.
    pub problems: Vec<String>,
    /// The room around a lesson that has no set of its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub backdrop: Vec<Scenery>,
}

/// Something that is drawn, but is not in the simulation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scenery {
    /// From the look's space to the world.
    pub frame: Affine3A,
    pub look: Look,
    /// It faces its +Z, and is left out when it would come between the room and the camera.
    pub is_wall: bool,
}

/// The fixed description of one object or part.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Thing {
    pub name: String,
    pub label: String,
    pub owner: Option<ThingId>,
    /// Neither the thing nor any of its parts has a capacity. Unless it is solid, a click on it selects its
    /// owner.
    pub is_inert: bool,
    /// The size of the thing's box, whose base is at the thing's position.
    pub size: Vec3,
    pub is_solid: bool,
    /// A position in [`Stage::looks`].
    pub look: Option<u32>,
    /// Where a hand holds the thing, and how that hand is turned.
    pub grip: Option<Pose>,
    /// The point of a tool that touches its target.
    pub tip: Vec3,
    /// How a tool is drawn off its target between two strokes.
    #[serde(default)]
    pub release: Vec3,
    /// Where the tip of a tool goes on the thing.
    #[serde(default)]
    pub contact: Option<Contact>,
    /// Where a part sits when it is inserted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub socket: Option<Pose>,
    /// The moves by which a part leaves this thing, in this thing's frame. With none, it leaves along its own Y.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exit: Vec<Vec3>,
    /// Of two things that hold parts at the start, the one that was filled later has the greater number.
    #[serde(default)]
    pub filling_order: u32,
    /// It is drawn on its side while it is neither held nor fastened.
    pub lies: bool,
    /// A part that moves with its figure's trunk.
    pub is_worn: bool,
    /// A film shows an establishing shot of the thing when a story first enters it.
    pub is_place: bool,
    /// The thing's hands, each with its position relative to the thing.
    pub hands: Vec<(ThingId, Vec3)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Contact {
    /// The tool comes from this pose's +Y, turns about it, and points along its X.
    pub pose: Pose,
    /// How many evenly spaced ways the tool can point. Zero is any way.
    pub sides: u8,
}

impl Contact {
    pub const DEFAULT_SIDES: u8 = 6;
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewpoint {
    pub eye: Vec3,
    pub target: Vec3,
    /// Vertical, in radians.
    pub fov: f32,
}

/// A glTF or GLB file, with the files that it names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelFiles {
    #[serde(with = "crate::bytes")]
    pub bytes: Vec<u8>,
    /// By the path that the model gives.
    #[serde(with = "crate::bytes")]
    pub resources: BTreeMap<String, Vec<u8>>,
}

impl ThingId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Viewpoint {
    pub const DEFAULT_FOV: f32 = 0.7;
}

impl Stage {
    pub fn find(&self, name: &str) -> Option<ThingId> {
        self.all().find(|(_, thing)| thing.name == name).map(|(id, _)| id)
    }

    /// Finds a thing of an earlier stage in this stage, by its name.
    pub fn successor(&self, earlier: &Self, thing: ThingId) -> Option<ThingId> {
        self.find(&earlier.thing(thing).name)
    }

    /// The preferred actor if it may be commanded, or else the first actor.
    pub fn actor_for(&self, preferred: Option<ThingId>) -> Option<ThingId> {
        preferred.filter(|actor| self.actors.contains(actor)).or(self.actors.first().copied())
    }

    pub fn text<'a>(&'a self, id: &'a str) -> &'a str {
        self.texts.get(id).map_or(id, String::as_str)
    }

    pub fn thing(&self, id: ThingId) -> &Thing {
        &self.things[id.index()]
    }

    pub fn all(&self) -> impl Iterator<Item = (ThingId, &Thing)> {
        (0..).map(ThingId).zip(&self.things)
    }

    pub fn look(&self, id: ThingId) -> Option<&Look> {
        self.looks.get(self.thing(id).look? as usize)
    }

    /// The thing, its owner, that owner's owner, and so on.
    pub fn with_owners(&self, id: ThingId) -> impl Iterator<Item = ThingId> {
        std::iter::successors(Some(id), |id| self.thing(*id).owner)
    }

    /// The thing that a click on `id` selects.
    pub fn click_target(&self, id: ThingId) -> ThingId {
        let stands_alone = |thing: &Thing| !thing.is_inert || thing.is_solid || thing.owner.is_none();
        self.with_owners(id).find(|id| stands_alone(self.thing(*id))).unwrap_or(id)
    }
}
