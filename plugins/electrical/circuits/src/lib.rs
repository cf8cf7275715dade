//! Circuits. Each component describes itself as branches between its poles, wires and probes join terminals,
//! and one relation solves everything that is joined.

mod circuit;
mod element;
mod loads;
mod meter;
mod motor;
mod plugging;
mod probes;
mod relay;
mod shock;
mod sources;
mod switching;
mod terminal;
mod wiring;

use storm_sdk::Plain;

storm_sdk::plugin! {
    interfaces: [
        element::Element, terminal::Terminal, meter::Multimeter, probes::Leads, switching::Button, wiring::WireEnd,
    ],
    kinds: [
        terminal::Post, terminal::Contact, circuit::Circuit, element::Junction,
        sources::Supply, sources::Capacitor, loads::Load, loads::Wire, motor::Motor, motor::Drives,
        switching::Contacts, switching::Tripping, switching::Fuse, switching::PushButton, switching::Pressing,
        relay::Relay,
        wiring::End, wiring::Connected, wiring::Laying, wiring::Connecting, wiring::Disconnecting,
        wiring::Springing, plugging::PlugIn, plugging::Plugged,
        shock::Shocked, shock::Touching,
        Plain<probes::Leads>, probes::Probe, probes::Stowed, probes::Probes, probes::Probing, probes::Unprobing,
        meter::Meter, meter::Metering,
    ],
}
