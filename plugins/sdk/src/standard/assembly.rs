use crate::{Id, Interface};

/// Fits a seat of the same shape.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:component@1")]
pub struct Component {
    /// Any text, such as a part number.
    pub shape: String,
}

/// Takes one component.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:seat@1")]
pub struct Seat {
    /// The shape of the components that fit.
    pub accepts: String,
    /// Bolts, or the holes that take them. While any is engaged, nothing goes in or comes out.
    pub bolts: Vec<Id>,
}
