//! Lets the user explode an assembly, or see it in section.

use storm_protocol::ThingId;

use super::Player;
use crate::Angle;
use crate::animation::eased;

const EXPLODING_SECONDS: f32 = 1.2;

/// A way to see inside an assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cutaway {
    Exploded(ThingId),
    Section(ThingId),
}

pub struct CutawayControl {
    pub(super) chosen: Option<Cutaway>,
    /// How deep a section cuts, from 0 to 1.
    pub depth: f32,
    /// The seconds since the choice, or None until the camera has gone to it.
    age: Option<f32>,
}

impl Default for CutawayControl {
    fn default() -> Self {
        Self { chosen: None, depth: 0.5, age: None }
    }
}

impl CutawayControl {
    pub fn chosen(&self) -> Option<Cutaway> {
        self.chosen
    }

    pub fn choose(&mut self, cutaway: Option<Cutaway>) {
        (self.chosen, self.age) = (cutaway, None);
    }
}

impl Player {
    /// What the user may choose, with its words. An assessment offers none, since the inside may be its answer.
    pub fn cutaways(&self) -> Vec<(Option<Cutaway>, String)> {
        let assemblies = if self.is_assessed() { Vec::new() } else { self.scene.assemblies() };
        let words = |id: &str, assembly: ThingId| self.text_with(id, &[("thing", self.label(assembly))]);
        let opened = assemblies.iter().flat_map(|assembly| {
            [
                (Cutaway::Exploded(*assembly), words("exploded", *assembly)),
                (Cutaway::Section(*assembly), words("in-section", *assembly)),
            ]
        });
        let whole = (!assemblies.is_empty() || self.cutaway.chosen.is_some())
            .then(|| (None, self.text("whole").to_owned()));
        whole.into_iter().chain(opened.map(|(cutaway, words)| (Some(cutaway), words))).collect()
    }

    /// Moves the chosen cutaway on, and sends the camera to a new one.
    pub(super) fn show_cutaway(&mut self, aspect: f32, seconds: f32) {
        if self.is_assessed() {
            self.cutaway.chosen = None;
        }
        let (exploded, cut) = match self.cutaway.chosen {
            Some(Cutaway::Exploded(assembly)) => (Some(assembly), None),
            Some(Cutaway::Section(assembly)) => (None, Some(assembly)),
            None => (None, None),
        };
        if let (Some(assembly), None) = (exploded.or(cut), self.cutaway.age) {
            self.scene.explode(exploded.map(|assembly| (assembly, 1.0)));
            self.rig.go_to(Angle::Fixed(self.scene.assembly_view(assembly, aspect)));
        }
        let age = *self.cutaway.age.insert(self.cutaway.age.unwrap_or(0.0) + seconds);
        self.scene.explode(exploded.map(|assembly| (assembly, eased((age / EXPLODING_SECONDS).min(1.0)))));
        self.scene.cut(cut.map(|assembly| (assembly, self.cutaway.depth)));
    }
}
