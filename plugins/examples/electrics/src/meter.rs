use storm_sdk::prelude::*;
use storm_sdk::standard::Humanoid;

use crate::branch::Terminal;

/// Measures voltage, and draws no current.
#[derive(Default, Interface)]
#[storm(id = "multimeter@1", commands(Show))]
pub(crate) struct Multimeter {
    /// How far apart its probes can be.
    #[storm(unit = "m", default = "1.5 m", min = "0")]
    span: f64,
    /// What it last measured.
    #[storm(unit = "V")]
    reading: f64,
}

/// Puts a reading on the display.
#[derive(Message)]
#[storm(of = Multimeter)]
struct Show {
    #[storm(unit = "V")]
    reading: f64,
}

/// Measures voltage, and draws no current.
#[derive(Capacity)]
#[storm(name = "multimeter", handles(Show))]
pub(crate) struct Meter {
    #[storm(implements)]
    multimeter: Multimeter,
}

impl Behavior for Meter {}

impl Handles<Show> for Meter {
    fn handle(&mut self, command: Show, _: &mut Context) {
        self.multimeter.reading = command.reading;
    }
}

/// Measures the voltage of one terminal over another, with a held multimeter.
#[derive(Relation)]
#[storm(phrase = "{actor} measures from {red} to {black}", sends(Show))]
pub(crate) struct Measuring {
    #[storm(actor)]
    actor: Role<Humanoid>,
    red: Role<Terminal>,
    black: Role<Terminal>,
    #[storm(held_by = "actor", exclusive)]
    meter: Role<Multimeter>,
    #[storm(unit = "V")]
    reading: f64,
}

impl Behavior for Measuring {
    fn declare(kind: &mut Declaration) {
        kind.verb(
            Verb::new("measure", &["red", "black"]).reach("red").changes(&["multimeter.reading"]).when(
                "distance(red, black) <= meter.span",
                "too_far_apart",
                "{red} is {distance(red, black)} from {black}, and the probes of {meter} span {meter.span}",
            ),
        );
        kind.wording("reading", "{meter} shows {reading}");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.5) {
            // Between separate islands no current could pass through a real meter, so it shows nothing.
            if self.red.reference == self.black.reference {
                self.reading = ((self.red.potential - self.black.potential) * 100.0).round() / 100.0;
            }
            cx.send(self.meter.id, Show { reading: self.reading });
            cx.notice("reading");
            cx.finish();
        }
    }
}
