//! A jib crane, whose hook moves freely under its jib.

use storm_sdk::prelude::*;

/// In metres a second.
const SPEED: f64 = 0.5;

/// The hook of a crane. It is a loose part of the crane.
#[derive(Default, Interface)]
#[storm(id = "hook@1")]
pub(crate) struct Hook {}

#[derive(Default, Interface)]
#[storm(id = "storm:object@1")]
pub(crate) struct Stance {
    #[storm(unit = "m")]
    pub position: Vector,
    #[storm(unit = "deg")]
    heading: f64,
    #[storm(unit = "m")]
    pub extent: Vector,
}

/// Lifts slung loads with the part that is its hook.
#[derive(Relation)]
#[storm(phrase = "{self} carries {hooks}")]
pub(crate) struct Crane {
    #[storm(parts_of = "self")]
    hooks: Vec<Role<Hook>>,
    #[storm(of = "hooks", watch)]
    places: Vec<View<Body>>,
    post: View<Stance>,
    /// The most that it may lift.
    #[storm(unit = "kg", default = "250 kg", min = "0")]
    pub rated_load: f64,
    /// How far from its post its hook can go.
    #[storm(unit = "m", default = "2.6 m", min = "0")]
    pub jib: f64,
    /// The angle of its jib, which follows the hook.
    #[storm(unit = "deg", detail)]
    pub slew: f64,
    /// How far out its hook is.
    #[storm(unit = "m", detail)]
    pub radius: f64,
}

impl Behavior for Crane {
    fn declare(kind: &mut Declaration) {
        kind.composite();
    }

    fn step(&mut self, _: &mut Context) {
        let Some(hook) = self.places.first() else { return };
        let [x, z] = [0, 2].map(|axis| hook.position[axis] - self.post.position[axis]);
        (self.slew, self.radius) = (libm::atan2(x, z) - self.post.heading, libm::hypot(x, z));
    }
}

/// Moves a hook for one tick towards the last waypoint, and says whether there are none left.
pub(crate) fn follow(hook: &View<Body>, waypoints: &mut Vec<Vector>, cx: &mut Context) -> bool {
    let Some(next) = waypoints.last() else { return true };
    let offset = [0, 1, 2].map(|axis| next[axis] - hook.position[axis]);
    let share = SPEED * TICK / offset.iter().map(|side| side * side).sum::<f64>().sqrt().max(SPEED * TICK);
    cx.place(hook.id, [0, 1, 2].map(|axis| hook.position[axis] + share * offset[axis]));
    if share >= 1.0 {
        waypoints.pop();
    }
    cx.wake_next_tick();
    false
}

/// A load hangs from a hook.
#[derive(Relation)]
#[storm(phrase = "{load} hangs from {hook}")]
pub(crate) struct Suspended {
    load: Role,
    #[storm(exclusive)]
    hook: Role<Hook>,
}

impl Behavior for Suspended {
    fn declare(kind: &mut Declaration) {
        kind.fastens("load", "hook", Placement::Keep);
    }
}
