//! The components that make and break a circuit: switches, breakers, fuses and push buttons.

use storm_sdk::events::Ended;
use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, SetSwitch, Switch};

use crate::element::{Branch, Element, Flow};

/// A breaker or a fuse carries up to this many times its rating for ever.
const HOLDS: f64 = 1.45;
/// Above this many times its rating, it opens at once.
const INSTANT: f64 = 10.0;

/// Takes a new current, and sets the timer for when an overload will open the circuit.
fn bear(current: &mut f64, new: f64, rating: f64, cx: &mut Context) {
    let load = new / rating;
    // Setting the timer again would put it off, so only a marked change does that.
    let is_marked = *current <= HOLDS * rating || (new - *current).abs() > 0.1 * *current;
    if rating > 0.0 && load > HOLDS && is_marked {
        cx.wake_in(if load > INSTANT { TICK } else { 20.0 / (load * load - 1.0) });
    }
    *current = new;
}

fn is_overloaded(current: f64, rating: f64, cx: &Context) -> bool {
    cx.timer_rang() && rating > 0.0 && current > HOLDS * rating
}

/// Joins its poles 0 and 1, 2 and 3, and so on, while its object's switch is on. With a rating, it is a breaker.
#[derive(Capacity)]
#[storm(handles(Flow), sends(StartTripping))]
pub(crate) struct Contacts {
    #[storm(implements)]
    element: Element,
    /// How many contacts it has.
    #[storm(default = "1", min = "1", max = "16")]
    pub ways: i32,
    /// The current that it is made to carry. At zero, it never trips.
    #[storm(unit = "A", min = "0")]
    pub rating: f64,
    /// The highest RMS current in any contact.
    #[storm(unit = "A")]
    pub current: f64,
    #[storm(watch)]
    switch: View<Switch>,
}

impl Behavior for Contacts {
    fn declare(kind: &mut Declaration) {
        kind.wording("trips", "{self} trips");
    }

    fn step(&mut self, cx: &mut Context) {
        if self.switch.on && is_overloaded(self.current, self.rating, cx) {
            cx.notice("trips");
            cx.start(StartTripping { breaker: cx.id() });
        }
        self.element.set((0..self.ways).map(|way| Branch::contact(2 * way, self.switch.on)));
    }
}

impl Handles<Flow> for Contacts {
    fn handle(&mut self, flow: Flow, cx: &mut Context) {
        bear(&mut self.current, self.element.highest_current(&flow), self.rating, cx);
    }
}

#[derive(Message)]
#[storm(starts = "tripping")]
struct StartTripping {
    breaker: Id,
}

/// Throws a breaker's switch off. It is a relation because a capacity cannot send commands.
#[derive(Relation)]
#[storm(phrase = "{breaker} trips", sends(SetSwitch))]
pub(crate) struct Tripping {
    breaker: Role<Switch>,
}

impl Behavior for Tripping {
    fn step(&mut self, cx: &mut Context) {
        cx.send(self.breaker.id, SetSwitch { on: false });
        cx.finish();
    }
}

/// Joins its poles 0 and 1 until too much current blows it. Only a meter shows that it has blown.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Fuse {
    #[storm(implements)]
    element: Element,
    /// The current that it is made to carry.
    #[storm(unit = "A", default = "2 A", min = "1 mA")]
    pub rating: f64,
    /// It is open for good.
    #[storm(hidden)]
    pub blown: bool,
    /// The RMS current through it.
    #[storm(unit = "A")]
    pub current: f64,
}

impl Behavior for Fuse {
    fn step(&mut self, cx: &mut Context) {
        self.blown |= is_overloaded(self.current, self.rating, cx);
        // It drops a tenth of a volt at its rating.
        self.element.set([Branch::resistive([0, 1], if self.blown { 0.0 } else { 10.0 * self.rating })]);
    }
}

impl Handles<Flow> for Fuse {
    fn handle(&mut self, flow: Flow, cx: &mut Context) {
        bear(&mut self.current, self.element.highest_current(&flow), self.rating, cx);
    }
}

/// Joins or parts its poles 0 and 1 for as long as it is pressed.
#[derive(Default, Interface)]
#[storm(id = "button@1", commands(Push))]
pub(crate) struct Button {
    /// It conducts until it is pressed, as a stop button does.
    normally_closed: bool,
    /// Somebody has a finger on it.
    pressed: bool,
}

/// Presses the button, or lets it go.
#[derive(Message)]
#[storm(of = Button)]
pub(crate) struct Push {
    pressed: bool,
}

/// Joins or parts its poles 0 and 1 for as long as it is pressed.
#[derive(Capacity)]
#[storm(name = "button", handles(Flow, Push))]
pub(crate) struct PushButton {
    #[storm(implements)]
    element: Element,
    #[storm(implements)]
    button: Button,
}

impl Behavior for PushButton {
    fn step(&mut self, _: &mut Context) {
        self.element.set([Branch::contact(0, self.button.pressed != self.button.normally_closed)]);
    }
}

impl Handles<Flow> for PushButton {
    fn handle(&mut self, _: Flow, _: &mut Context) {}
}

impl Handles<Push> for PushButton {
    fn handle(&mut self, push: Push, cx: &mut Context) {
        self.button.pressed = push.pressed;
        self.step(cx);
    }
}

/// Presses a push button for a second, with a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} presses {button}", handles(Ended), sends(Push))]
pub(crate) struct Pressing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    button: Role<Button>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Pressing {
    fn declare(kind: &mut Declaration) {
        kind.verb(Verb::new("press", &["button"]).reach("button").changes(&["button.pressed"]));
        kind.needs_free_hand("actor");
    }

    fn start(&mut self, cx: &mut Context) {
        cx.send(self.button.id, Push { pressed: true });
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.0) {
            cx.finish();
        }
    }
}

impl Handles<Ended> for Pressing {
    fn handle(&mut self, _: Ended, cx: &mut Context) {
        cx.send(self.button.id, Push { pressed: false });
    }
}
