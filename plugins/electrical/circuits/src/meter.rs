//! A multimeter. It is a part of the circuit, so it finds whatever a real one would, parallel paths included.

use storm_sdk::events::Ended;
use storm_sdk::prelude::*;
use storm_sdk::standard::Humanoid;

use crate::element::{Branch, Element, Flow, Signal};

/// Its resistance while it measures a voltage, in Ω.
const INPUT: f64 = 1e7;
/// It measures a resistance by putting this voltage across it, through `TEST_RESISTANCE`.
const TEST_VOLTAGE: f64 = 1.0;
const TEST_RESISTANCE: f64 = 1e3;
/// It shows no higher resistance, in Ω.
const RANGE: f64 = 4e7;
/// It beeps below this resistance, in Ω.
const CONTINUITY: f64 = 30.0;

/// Measures between its poles 0 and 1.
#[derive(Default, Interface)]
#[storm(id = "multimeter@1", commands(Test))]
pub(crate) struct Multimeter {
    /// The RMS voltage between its probes. A direct voltage has a sign.
    #[storm(unit = "V")]
    voltage: f64,
    /// The resistance that it last measured, or the top of its range.
    #[storm(unit = "ohm")]
    resistance: f64,
}

/// Turns its test current on or off.
#[derive(Message)]
#[storm(of = Multimeter)]
pub(crate) struct Test {
    on: bool,
}

/// Measures between its poles 0 and 1.
#[derive(Capacity)]
#[storm(name = "multimeter", handles(Flow, Test))]
pub(crate) struct Meter {
    #[storm(implements)]
    element: Element,
    #[storm(implements)]
    multimeter: Multimeter,
    is_testing: bool,
}

/// Rounds to four digits, or to the finest step that the display has.
fn displayed(value: f64, finest: f64) -> f64 {
    let mut steps = (0..12).map(|power| finest * 10_u64.pow(power) as f64);
    let step = steps.find(|step| value.abs() < 10_000.0 * step).unwrap_or(finest);
    (value / step).round() * step
}

impl Behavior for Meter {
    fn step(&mut self, _: &mut Context) {
        let (emf, resistance) = if self.is_testing { (TEST_VOLTAGE, TEST_RESISTANCE) } else { (0.0, INPUT) };
        self.element
            .set([Branch { emf: Signal::direct(emf), ..Branch::resistive([0, 1], resistance.recip()) }]);
    }
}

impl Handles<Flow> for Meter {
    fn handle(&mut self, flow: Flow, _: &mut Context) {
        let across = flow.across(0);
        if self.is_testing {
            let resistance = TEST_RESISTANCE * across.dc / (TEST_VOLTAGE - across.dc).max(1e-9);
            self.multimeter.resistance = displayed(resistance.clamp(0.0, RANGE), 0.1);
        } else {
            self.multimeter.voltage = displayed(across.signed(), 0.01);
        }
    }
}

impl Handles<Test> for Meter {
    fn handle(&mut self, test: Test, cx: &mut Context) {
        self.is_testing = test.on;
        self.step(cx);
    }
}

/// Reads a multimeter, between the terminals that its probes are on.
#[derive(Relation)]
#[storm(phrase = "{actor} reads {function} on {meter}", handles(Ended), sends(Test))]
pub(crate) struct Metering {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    meter: Role<Multimeter>,
    function: String,
}

impl Behavior for Metering {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("look").at("meter"));
        for (name, function) in
            [("read_volts", "'volts'"), ("read_ohms", "'ohms'"), ("check_continuity", "'continuity'")]
        {
            kind.verb(Verb::new(name, &["meter"]).reach("meter").sets("function", function));
        }
        kind.wording("shows_volts", "{meter} shows {meter.multimeter.voltage}");
        kind.wording("shows_ohms", "{meter} shows {meter.multimeter.resistance}");
        kind.wording("shows_open", "{meter} shows OL: the circuit is open");
        kind.wording("beeps", "{meter} beeps: it shows {meter.multimeter.resistance}");
        kind.wording("stays_silent", "{meter} does not beep");
        kind.wording(
            "not_dead",
            "{meter} finds {meter.multimeter.voltage}, so it cannot measure a resistance",
        );
    }

    fn start(&mut self, cx: &mut Context) {
        match self.function.as_str() {
            "volts" => {}
            _ if self.meter.voltage.abs() > 2.0 * TEST_VOLTAGE => cx.fail("not_dead"),
            _ => cx.send(self.meter.id, Test { on: true }),
        }
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.0) {
            cx.notice(match self.function.as_str() {
                "volts" => "shows_volts",
                "ohms" if self.meter.resistance < RANGE => "shows_ohms",
                "ohms" => "shows_open",
                _ if self.meter.resistance < CONTINUITY => "beeps",
                _ => "stays_silent",
            });
            cx.finish();
        }
    }
}

impl Handles<Ended> for Metering {
    fn handle(&mut self, _: Ended, cx: &mut Context) {
        cx.send(self.meter.id, Test { on: false });
    }
}
