//! Hydraulics. Components describe their chambers and passages; couplings join their ports; one
//! relation over each connected group solves it. Pressures are above that of the atmosphere.

mod components;
mod network;
mod port;
mod solver;
mod tether;
mod verbs;

use storm_sdk::standard::{Hydraulic, Port, Pump, Valve};

storm_sdk::plugin! {
    interfaces: [Hydraulic, Port, Pump, Valve],
    kinds: [
        components::Source,
        components::Tank,
        components::Vessel,
        components::Gauge,
        components::Hose,
        components::Stopcock,
        components::PowerPump,
        port::Fitting,
        port::Coupled,
        network::Network,
        tether::Tether,
        verbs::Valving,
        verbs::Reading,
        verbs::Inspecting,
    ],
}

/// Each component has several short lists, which this allocates faster than Rust's own allocator does.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
