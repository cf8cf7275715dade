use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, Port, SetValve, Valve};

use crate::port::VISIBLE_LEAK;

/// Works a valve with a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} {opens ? 'opens' : 'closes'} {valve}", sends(SetValve))]
pub(crate) struct Valving {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    valve: Role<Valve>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
    opens: bool,
}

impl Behavior for Valving {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("turn"));
        let verb = |name: &str| {
            Verb::new(name, &["valve"]).reach("valve").changes(&["valve.open", "hydraulic.pressures"])
        };
        kind.verb(verb("open").sets("opens", "true").when(
            "!valve.open",
            "already_open",
            "{valve} is open already",
        ));
        kind.verb(verb("close").when("valve.open", "already_closed", "{valve} is closed already"))
            .needs_free_hand("actor");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.8) {
            cx.send(self.valve.id, SetValve { open: self.opens });
            cx.finish();
        }
    }
}

#[derive(Default, Interface)]
#[storm(id = "gauge@1")]
struct Dial {}

/// Reads a gauge.
#[derive(Relation)]
#[storm(phrase = "{actor} reads {gauge}")]
pub(crate) struct Reading {
    #[storm(actor)]
    actor: Role<Humanoid>,
    gauge: Role<Dial>,
}

impl Behavior for Reading {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("look"));
        kind.verb(Verb::new("read", &["gauge"]).within("gauge", "1.5 m"));
        kind.wording("reading", "{gauge} shows {round(gauge.pressure / 0.1 bar) * 0.1 bar}");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.6) {
            cx.notice("reading");
            cx.finish();
        }
    }
}

/// Looks a fitting over for leaks.
#[derive(Relation)]
#[storm(phrase = "{actor} inspects {port}")]
pub(crate) struct Inspecting {
    #[storm(actor)]
    actor: Role<Humanoid>,
    port: Role<Port>,
}

impl Behavior for Inspecting {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("inspect"));
        kind.verb(Verb::new("inspect", &["port"]).reach("port"));
        kind.wording("wet", "{port} is leaking {port.leak}").wording("dry", "{port} is not leaking");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.0) {
            cx.notice(if self.port.leak > VISIBLE_LEAK { "wet" } else { "dry" });
            cx.finish();
        }
    }
}
