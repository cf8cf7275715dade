//! Components that plug into a base.

use storm_sdk::events::RelationStarted;
use storm_sdk::prelude::*;

use crate::element::Element;
use crate::terminal::{MakeContact, Terminal};

/// Makes a component conduct through the seat that it is fitted to, as a fuse does in its holder. Terminals that
/// have the same `pole` meet.
#[derive(Capacity)]
#[storm(handles(RelationStarted), sends(StartPlugged))]
pub(crate) struct PlugIn {}

impl Behavior for PlugIn {}

impl Handles<RelationStarted> for PlugIn {
    fn handle(&mut self, started: RelationStarted, cx: &mut Context) {
        if let ("standard:seated", [device, base]) = (started.name.as_str(), started.participants.as_slice())
            && *device == cx.id()
        {
            cx.start(StartPlugged { device: *device, base: *base });
        }
    }
}

#[derive(Message)]
#[storm(starts = "plugged")]
struct StartPlugged {
    device: Id,
    base: Id,
}

/// A component's pins are in the base that it is fitted to.
#[derive(Relation)]
#[storm(phrase = "{device} is plugged into {base}", sends(MakeContact))]
pub(crate) struct Plugged {
    device: Role<Element>,
    base: Role<Element>,
    #[storm(parts_of = "device")]
    pins: Vec<Role<Terminal>>,
    #[storm(parts_of = "base")]
    jaws: Vec<Role<Terminal>>,
}

impl Behavior for Plugged {
    fn declare(kind: &mut Declaration) {
        kind.lasts_while("seated(device, base)", "unplugged", "{device} is out of {base}");
    }

    fn start(&mut self, cx: &mut Context) {
        for pin in &self.pins {
            if let Some(jaw) = self.jaws.iter().find(|jaw| jaw.pole == pin.pole) {
                cx.start(MakeContact { one: pin.id, other: jaw.id });
            }
        }
    }
}
