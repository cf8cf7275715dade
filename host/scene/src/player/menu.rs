//! The state of the menu of what the chosen actor can do with a thing.

use std::collections::BTreeMap;

use storm_protocol::{Command, MenuItem, ThingId};

use super::Player;

pub struct Popup {
    pub thing: ThingId,
    /// The things that the item under the pointer names.
    pub previewed: Vec<ThingId>,
    /// Where it was opened, in the caller's coordinates.
    pub at: [f32; 2],
    /// The verb whose many items are shown.
    pub unfolded: Option<String>,
    /// The typed values, by item and parameter.
    pub typed: BTreeMap<(String, String), String>,
}

impl Player {
    pub fn open_popup(&mut self, thing: ThingId, at: [f32; 2]) {
        self.watch.selected = Some(thing);
        self.playback.menu = None;
        self.popup = Some(Popup { thing, previewed: Vec::new(), at, unfolded: None, typed: BTreeMap::new() });
        self.send(Command::Ask(Some(thing)));
    }

    pub fn close_popup(&mut self) {
        self.popup = None;
        self.send(Command::Ask(None));
    }

    /// What an item would do, with a warning if the actor must first stop something else.
    pub fn describe(&self, item: &MenuItem) -> String {
        if !item.interrupts || item.line.as_ref().is_none_or(String::is_empty) {
            return item.words.clone();
        }
        let actor = self.watch.actor.map_or("", |actor| self.label(actor));
        format!("{} ({})", item.words, self.text_with("stops-first", &[("actor", actor)]))
    }
}
