use crate::{Interface, Message};

/// Is driven in by blows.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:nail@1", commands(SetDepth))]
pub struct Nail {
    /// How far it has to go in.
    #[storm(unit = "mm", default = "50 mm", min = "1 mm", max = "1 m")]
    pub length: f64,
    /// How far it is in.
    #[storm(unit = "mm", min = "0")]
    pub depth: f64,
}

/// The nail has been driven or pulled.
#[derive(Message)]
#[storm(of = Nail)]
pub struct SetDepth {
    #[storm(unit = "mm")]
    pub depth: f64,
}

/// Drives nails.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:hammer@1")]
pub struct Hammer {
    /// How far one blow drives a nail into softwood.
    #[storm(unit = "mm", default = "13 mm", min = "0.1 mm")]
    pub blow: f64,
}

/// Takes nails.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:nailable@1")]
pub struct Nailable {
    /// How many times more blows it takes than softwood.
    #[storm(default = "1", min = "0.01", max = "1000")]
    pub hardness: f64,
}
