use crate::{Id, Interface, Message};

/// Falls onto what is below when nothing carries it.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:weight@1")]
pub struct Weight {
    /// What a hand has to lift.
    #[storm(unit = "kg", default = "0.5 kg", min = "0")]
    pub mass: f64,
}

/// Things can be put on its top.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:surface@1")]
pub struct Surface {}

/// Can be taken in one hand.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:graspable@1")]
pub struct Graspable {
    /// Who has it.
    pub holder: Id,
}

/// Lays a thing on a free spot of another's top.
#[derive(Message)]
#[storm(starts = "standard:on")]
pub struct StartOn {
    pub thing: Id,
    pub base: Id,
}

/// Moves a thing into a hand, from wherever it is, in one operation.
#[derive(Message)]
#[storm(starts = "standard:holds")]
pub struct StartHolds {
    pub holder: Id,
    pub item: Id,
    /// None takes any free hand.
    pub hand: Id,
}
