//! Switches, and the padlocks that keep them off.

mod padlock;

use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Hasp, Humanoid, Padlock, SetSwitch, Switch};

/// Is on or off. Other capacities of the same object can follow it.
#[derive(Capacity)]
#[storm(name = "switch", handles(SetSwitch))]
struct Toggle {
    #[storm(implements)]
    switch: Switch,
}

impl Behavior for Toggle {
    fn declare(kind: &mut Declaration) {
        kind.guard("lock", "!self.on", "still_on", "{self} is still switched on");
    }
}

impl Handles<SetSwitch> for Toggle {
    fn handle(&mut self, command: SetSwitch, _: &mut Context) {
        self.switch.on = command.on;
    }
}

/// Throws a switch with a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} switches {switch} {to_on ? 'on' : 'off'}", sends(SetSwitch))]
struct Switching {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    switch: Role<Switch>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
    to_on: bool,
}

impl Behavior for Switching {
    fn declare(kind: &mut Declaration) {
        let verb = |name: &str| Verb::new(name, &["switch"]).reach("switch").changes(&["switch.on"]);
        kind.verb(verb("switch_on").sets("to_on", "true").when(
            "!switch.on",
            "already_on",
            "{switch} is on already",
        ));
        kind.verb(verb("switch_off").when("switch.on", "already_off", "{switch} is off already"))
            .needs_free_hand("actor");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.5) {
            cx.send(self.switch.id, SetSwitch { on: self.to_on });
            cx.finish();
        }
    }
}

storm_sdk::plugin! {
    interfaces: [Switch, Hasp, Padlock],
    kinds: [Toggle, Switching, Plain<Padlock>, padlock::Lockable, padlock::Locks, padlock::Locking, padlock::Unlocking],
}
