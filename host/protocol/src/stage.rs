use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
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
    /// Each comes after its owner.
    pub things: Vec<Thing>,
    pub looks: Vec<Look>,
    pub models: Vec<Arc<ModelFiles>>,
    /// The first is the opening view.
    pub cameras: Vec<(String, Viewpoint)>,
    /// For each camera, how much the author would like a film to use it.
    pub camera_weights: Vec<f32>,
    /// Those whom the viewer may command. It starts as the first.
    pub actors: Vec<ThingId>,
    /// Those that have a tree of their own, in order.
    pub agents: Vec<ThingId>,
    /// The verbs and keywords of a script line, for completion.
    pub words: Vec<String>,
    pub has_script: bool,
    /// The viewer's own words, in the reader's language. Some have `{name}` for a value.
    pub texts: BTreeMap<String, String>,
    /// PNG and JPEG files that steps show.
    #[serde(with = "crate::bytes")]
    pub pictures: Vec<Vec<u8>>,
    /// For an author: the types that can be added, each with what it is.
    pub library: Vec<(String, String)>,
    /// Why some things are placeholders.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Thing {
    pub name: String,
    pub label: String,
    pub owner: Option<ThingId>,
    /// Neither it nor a part of it has a capacity. Unless it is solid, a click on it means its owner.
    pub is_inert: bool,
    /// Its box, which stands on its position.
    pub size: Vec3,
    pub is_solid: bool,
    /// A position in [`Stage::looks`].
    pub look: Option<u32>,
    /// Where a hand takes it, and how that hand is turned.
    pub grip: Option<Pose>,
    /// The point that meets what it is used on.
    pub tip: Vec3,
    /// It is drawn on its side while it is neither held nor fastened.
    pub lies: bool,
    /// A part that moves with its figure's trunk.
    pub is_worn: bool,
    /// A film shows it from afar when a story first comes into it.
    pub is_place: bool,
    /// Its hands, each with where that is in its own frame.
    pub hands: Vec<(ThingId, Vec3)>,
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
    pub const USUAL_FOV: f32 = 0.7;
}

impl Stage {
    /// The thing that has the same name as one of an earlier stage.
    pub fn successor(&self, earlier: &Self, thing: ThingId) -> Option<ThingId> {
        self.all().find(|(_, own)| own.name == earlier.thing(thing).name).map(|(id, _)| id)
    }

    /// The one that is wished for if it may be commanded, or else the first.
    pub fn actor_for(&self, wish: Option<ThingId>) -> Option<ThingId> {
        wish.filter(|actor| self.actors.contains(actor)).or(self.actors.first().copied())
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

    /// What a click on it means.
    pub fn meant_by(&self, id: ThingId) -> ThingId {
        let stands_alone = |thing: &Thing| !thing.is_inert || thing.is_solid || thing.owner.is_none();
        self.with_owners(id).find(|id| stands_alone(self.thing(*id))).unwrap_or(id)
    }
}
