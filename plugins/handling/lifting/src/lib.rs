//! Moves loads that one person cannot lift.

mod crane;
mod hoisting;
mod team;

storm_sdk::plugin! {
    interfaces: [crane::Hook, hoisting::Liftable],
    kinds: [
        storm_sdk::Plain<crane::Hook>, crane::Crane, crane::Suspended, hoisting::Hoisting, hoisting::Lowering,
        storm_sdk::Plain<hoisting::Liftable>, team::Carrying, team::Borne,
    ],
}
