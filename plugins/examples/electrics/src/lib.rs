//! Direct current. Each component describes itself as a branch, cables join terminals, and one
//! relation over each connected circuit solves it.

mod branch;
mod breaker;
mod circuit;
mod components;
mod meter;
mod motor;
mod solver;
mod wiring;

use storm_sdk::Plain;

storm_sdk::plugin! {
    interfaces: [branch::Branch, branch::Terminal, wiring::Plug, meter::Multimeter],
    kinds: [
        branch::Contact, circuit::Circuit,
        components::Battery, components::Conductor,
        breaker::Breaker, breaker::Tripping,
        motor::Motor, motor::Drives,
        Plain<wiring::Plug>, wiring::Connected, wiring::Connecting, wiring::Disconnecting,
        meter::Meter, meter::Measuring,
    ],
}
