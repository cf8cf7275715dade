use crate::{Id, Interface, Message};

/// One half of a screwed joint. Lengths and torques left at zero follow from its size.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:thread@1", commands(Advance))]
pub struct Thread {
    /// Such as M16, M16x1.5 or 1/2-13. Only equal sizes go together.
    #[storm(default = "'M12'", constant)]
    pub size: String,
    /// True for a bolt or a plug, false for a nut or a hole.
    #[storm(constant)]
    pub external: bool,
    /// The size of the wrench that it needs.
    #[storm(unit = "mm", min = "0", constant)]
    pub head: f64,
    /// How far one turn takes it.
    #[storm(unit = "mm", min = "0", max = "1 m")]
    pub pitch: f64,
    /// The turns that it takes to seat.
    #[storm(default = "6", min = "0.1", max = "1000")]
    pub seat_turns: f64,
    /// What it should be tightened to.
    #[storm(unit = "Nm", min = "0")]
    pub rated_torque: f64,
    /// Past this, it strips.
    #[storm(unit = "Nm", min = "0")]
    pub strip_torque: f64,
    /// It turns with its mate unless somebody steadies it with a second wrench.
    pub needs_backup: bool,
    /// The thread that it is engaged with.
    pub mate: Id,
    /// How far it is screwed together.
    #[storm(min = "0")]
    pub turns: f64,
    /// How tight it is.
    #[storm(unit = "Nm", min = "0")]
    pub torque: f64,
    /// It holds no torque any more.
    pub stripped: bool,
}

/// The joint has changed.
#[derive(Message)]
#[storm(of = Thread)]
pub struct Advance {
    pub mate: Id,
    pub turns: f64,
    #[storm(unit = "Nm")]
    pub torque: f64,
    /// This thread has just stripped.
    pub strips: bool,
}

/// Turns threaded parts.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:tool@1", commands(Work))]
pub struct Tool {
    /// The head that it fits. Zero is adjustable.
    #[storm(unit = "mm", min = "0")]
    pub size: f64,
    /// The most that it can give.
    #[storm(unit = "Nm", default = "400 Nm", min = "0")]
    pub max_torque: f64,
    /// How fast it turns. At zero, the work is broken off.
    #[storm(unit = "rpm", default = "120 rpm", min = "0")]
    pub speed: f64,
}

/// The tool has worked for one tick.
#[derive(Message)]
#[storm(of = Tool, optional)]
pub struct Work {
    /// Positive tightens.
    #[storm(unit = "deg")]
    pub angle: f64,
    #[storm(unit = "Nm")]
    pub torque: f64,
}

/// Screws two threads together at once.
#[derive(Message)]
#[storm(starts = "standard:screwed")]
pub struct StartScrewed {
    pub part: Id,
    pub hole: Id,
    #[storm(unit = "Nm")]
    pub torque: f64,
}
