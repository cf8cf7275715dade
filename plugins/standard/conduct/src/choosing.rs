//! Chance, and holding back.

use std::f64::consts::TAU;

use storm_sdk::prelude::*;
use storm_sdk::standard::Waypoint;

use crate::going::beside;

/// Picks a waypoint by its appeal, and a spot within its spread. It avoids the one that it picked last.
#[derive(Node)]
#[storm(condition)]
pub(crate) struct ChooseWaypoint {
    /// Such as `{nearby(waypoint, self, 20 m)}`.
    #[storm(required)]
    among: Vec<Role<Waypoint>>,
    #[storm(of = "among")]
    bodies: Vec<View<Body>>,
    /// Only those with this `purpose`.
    #[storm(input, default = "'interest'")]
    purpose: String,
    #[storm(output)]
    waypoint: Id,
    #[storm(output, unit = "m")]
    spot: Vector,
    last: Id,
}

impl Tick for ChooseWaypoint {
    fn declare(kind: &mut Declaration) {
        kind.wording("no_waypoint", "{self} knows of no waypoint for {purpose}");
    }

    fn tick(&mut self, cx: &mut Turn) -> Status {
        let mut fitting: Vec<&Role<Waypoint>> =
            self.among.iter().filter(|one| one.purpose == self.purpose && one.appeal > 0.0).collect();
        if fitting.len() > 1 {
            fitting.retain(|one| one.id != self.last);
        }
        let mut draw: f64 = cx.random() * fitting.iter().map(|one| one.appeal).sum::<f64>();
        let drawn: Option<&&Role<Waypoint>> = fitting.iter().find(|one| {
            draw -= one.appeal;
            draw <= 0.0
        });
        let Some(chosen) = drawn.or(fitting.last()) else { return Status::Refused("no_waypoint") };
        let centre: Vector =
            self.bodies.iter().find(|body| body.id == chosen.id).map_or([0.0; 3], |body| body.position);
        // The root spreads spots evenly over the disc.
        self.spot = beside(centre, TAU * cx.random(), chosen.spread * cx.random().sqrt());
        (self.waypoint, self.last) = (chosen.id, chosen.id);
        Status::Success
    }
}

/// Picks one of some objects at random. It fails if there is none.
#[derive(Node)]
#[storm(condition)]
pub(crate) struct Choose {
    #[storm(required)]
    among: Vec<Id>,
    /// Never this one.
    #[storm(input)]
    except: Id,
    #[storm(output)]
    chosen: Id,
}

impl Tick for Choose {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        self.among.retain(|one| *one != self.except);
        self.chosen =
            self.among.get((cx.random() * self.among.len() as f64) as usize).copied().unwrap_or_default();
        self.chosen.is_some().into()
    }
}

/// Succeeds at random.
#[derive(Node)]
#[storm(condition)]
pub(crate) struct Chance {
    /// How likely that is, from 0 to 1.
    #[storm(input, default = "0.5", min = "0", max = "1")]
    odds: f64,
}

impl Tick for Chance {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        (cx.random() < self.odds).into()
    }
}

/// Runs its child, and then fails for a time without running it.
#[derive(Node)]
#[storm(decorator)]
pub(crate) struct Cooldown {
    #[storm(required, unit = "s", min = "0")]
    time: f64,
    /// The tick from which the child may run again.
    ready: f64,
}

impl Tick for Cooldown {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        match cx.cue() {
            Cue::Heard(result) => {
                self.ready = cx.tick() as f64 + (self.time / TICK).round();
                result
            }
            Cue::Start if (cx.tick() as f64) < self.ready => Status::Failure,
            _ => Status::TickChild(0),
        }
    }
}
