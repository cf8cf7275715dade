use crate::{Declaration, Interface};

/// Someone who can act: an unbreakable relation over the resources among its parts.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:humanoid@1")]
pub struct Humanoid {
    /// How far from where it stands it can work.
    #[storm(unit = "m", default = "0.9 m", min = "0.1 m", max = "100 m")]
    pub reach: f64,
}

/// A part of a humanoid that does one thing at a time.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:resource@1")]
pub struct Resource {}

/// Holds one thing, or works a control.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:hand@1")]
pub struct Hand {
    /// The most that it can lift.
    #[storm(unit = "kg", default = "30 kg", min = "0")]
    pub strength: f64,
}

/// Takes its humanoid from place to place.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:legs@1")]
pub struct Legs {
    /// How fast it walks.
    #[storm(unit = "m/s", default = "1.4 m/s", min = "0.01 m/s", max = "100 m/s")]
    pub speed: f64,
}

/// Speaks to one listener at a time.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:voice@1")]
pub struct Voice {
    /// How far away a listener can be.
    #[storm(unit = "m", default = "2.5 m", min = "0.5 m", max = "1 km")]
    pub range: f64,
}

/// Hears one speaker, or one noise.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:ears@1")]
pub struct Ears {}

/// Looks at one thing at a time.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:gaze@1")]
pub struct Gaze {}

impl Declaration {
    /// Gives the role `hand`, a resource of `owner`, the standard refusal for having none free.
    pub fn needs_free_hand(&mut self, owner: &str) -> &mut Self {
        self.occupied("hand", "hands_full", &["{", owner, "}'s hands are full: {blockers}"].concat())
    }
}

/// A place that people have a reason to go to.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:waypoint@1")]
pub struct Waypoint {
    /// What it is for, such as `interest` or `exit`.
    #[storm(default = "'interest'")]
    pub purpose: String,
    /// How likely it is to be chosen, against the others.
    #[storm(default = "1", min = "0")]
    pub appeal: f64,
    /// How far around it people stand.
    #[storm(unit = "m", default = "1 m", min = "0", max = "1 km")]
    pub spread: f64,
}
