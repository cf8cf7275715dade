//! The host's operations. [`crate::Context`] offers each as a method.

use std::any::TypeId;

use crate::bindings::storm::plugin::declarations::Signature;
use crate::declaration::signature;
use crate::{Id, Message, Vector};

macro_rules! operations {
    ($($name:ident { $($(#[$option:meta])* $field:ident: $type:ty),* })*) => {
        $(
            #[derive(Message)]
            #[storm(host = "storm:host@1")]
            pub(crate) struct $name { $($(#[$option])* pub(crate) $field: $type),* }
        )*

        /// Every kind may send these. They follow its own in `sends`.
        pub(crate) const OPERATIONS: &[(fn() -> TypeId, fn() -> Signature)] = &[$((TypeId::of::<$name>, signature::<$name>)),*];
    };
}

operations! {
    Finish {}
    Fail { code: String }
    Establish {}
    Notice { code: String }
    End {}
    Detach {}
    Remove {}
    Place { #[storm(unit = "m")] position: Vector }
    Shift { #[storm(unit = "m")] offset: Vector, #[storm(unit = "rad")] spin: f64 }
    Face { goal: Id }
    Travel { goal: Id, #[storm(unit = "m")] place: Vector, #[storm(unit = "m")] within: f64, #[storm(unit = "m/s")] speed: f64 }
}
