use crate::{Interface, Message};

/// Is on or off. Other capacities of the same object can follow it.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:switch@1", commands(SetSwitch))]
pub struct Switch {
    /// Its position.
    pub on: bool,
}

/// Throws the switch.
#[derive(Message)]
#[storm(of = Switch, name = "set")]
pub struct SetSwitch {
    pub on: bool,
}

/// Takes padlocks. While one is on, the object cannot be switched, opened or closed.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:hasp@1")]
pub struct Hasp {}

/// Locks a hasp. Only the person who fitted it can take it off.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:padlock@1")]
pub struct Padlock {}
