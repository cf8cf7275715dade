//! A threaded part's drive and strength, and the figures that follow from them.

use std::f64::consts::FRAC_PI_4;

use storm_sdk::prelude::*;

use crate::size::Size;
use crate::tables::{BLADES, CROSSES, GRUB_KEYS, KEYS, PROOF_STRESSES, TORXES};
use crate::turning::TURNING_VERBS;

/// The share of the proof load that a bolt is tightened to.
const PRELOAD: f64 = 0.75;
/// The ratio of torque to tension times diameter, for dry steel.
const NUT_FACTOR: f64 = 0.2;

/// Gives a thread a drive, which the tool must match, and a strength.
#[derive(Default, Interface)]
#[storm(id = "fastener@1", commands(Mark))]
pub(crate) struct Fastener {
    /// The shape that the tool goes on or in.
    #[storm(default = "'hex'", choices("hex", "socket head", "slot", "cross", "Torx"), constant, since = 1)]
    pub drive: String,
    /// The size of a cross or a Torx drive, such as 2 or 25. At zero it follows from the thread.
    #[storm(min = "0", constant, since = 1)]
    pub number: i32,
    /// It has no head, so it takes a smaller key.
    #[storm(since = 1)]
    pub headless: bool,
    /// Its property class, such as 8.8 or A2-70. The default torque follows from it.
    #[storm(since = 1)]
    pub class: String,
    /// The length of its shank.
    #[storm(unit = "mm", default = "30 mm", min = "0.1 mm", max = "10 m", since = 1)]
    pub length: f64,
    /// The outer diameter of its thread.
    #[storm(unit = "mm", since = 1)]
    pub diameter: f64,
    /// How far it has been turned since it was brought to its torque.
    #[storm(unit = "deg", min = "0", since = 1)]
    pub angle: f64,
}

/// Sets how far it has been turned past its torque.
#[derive(Message)]
#[storm(of = Fastener)]
pub(crate) struct Mark {
    #[storm(unit = "deg")]
    pub angle: f64,
}

/// What a thread needs to know of its object's `fastener`.
#[derive(Default, Interface)]
#[storm(id = "fastener@1")]
pub(crate) struct Grade {
    drive: String,
    headless: bool,
    pub class: String,
}

#[derive(Default, Interface)]
#[storm(id = "standard:thread@1")]
struct Joined {
    size: String,
    #[storm(unit = "Nm")]
    torque: f64,
}

fn look_up(table: &[(f64, f64)], diameter: f64) -> Option<f64> {
    table.iter().find(|row| (row.0 - diameter).abs() < 0.015).map(|row| row.1)
}

impl Grade {
    /// The size of its tool in millimetres, if the tables have it. A numbered drive needs none.
    pub(crate) fn head(&self, size: &Size) -> Option<f64> {
        match self.drive.as_str() {
            "socket head" => look_up(if self.headless { GRUB_KEYS } else { KEYS }, size.diameter),
            "slot" => look_up(BLADES, size.diameter),
            _ => Some(size.head),
        }
    }

    /// The torque in Nm that takes it to three quarters of its proof load. None if the class is unknown.
    pub(crate) fn torque(&self, size: &Size) -> Option<f64> {
        let class = self.class.trim().replace(',', ".");
        let (_, stress) = PROOF_STRESSES.iter().find(|row| row.0.eq_ignore_ascii_case(&class))?;
        let stress = if class == "8.8" && size.diameter > 16.0 { 600.0 } else { *stress };
        let core = size.diameter - 0.9382 * size.pitch;
        let area = FRAC_PI_4 * (core * core);
        let torque = NUT_FACTOR * size.diameter * PRELOAD * stress * area / 1000.0;
        let step = if torque < 10.0 { 10.0 } else { 1.0 };
        Some(((torque * step).round() / step).max(0.1))
    }
}

/// Gives a thread a drive, which the tool must match, and a strength.
#[derive(Capacity)]
#[storm(name = "fastener", handles(Mark))]
pub(crate) struct Driven {
    #[storm(implements)]
    fastener: Fastener,
    #[storm(watch)]
    thread: View<Joined>,
}

impl Behavior for Driven {
    fn declare(kind: &mut Declaration) {
        kind.wording("no_number", "no {drive} drive is listed for this thread: set its `number`");
        // A tool that names no drive is a spanner.
        let fits = "self.fastener.drive == 'hex' || has(tool, hand_tool)";
        for verb in TURNING_VERBS {
            kind.guard_as(
                verb,
                "part",
                fits,
                "not_hex",
                "{self} has a {self.fastener.drive} drive, which {tool} does not fit",
            );
        }
    }

    fn step(&mut self, cx: &mut Context) {
        let fastener = &mut self.fastener;
        if self.thread.torque == 0.0 {
            fastener.angle = 0.0;
        }
        let diameter = Size::read(&self.thread.size, true, None).ok().map(|size| size.diameter);
        fastener.diameter = diameter.map_or(fastener.diameter, |diameter| diameter / 1000.0);
        let table = match fastener.drive.as_str() {
            "cross" => CROSSES,
            "Torx" => TORXES,
            _ => return,
        };
        match diameter.and_then(|diameter| look_up(table, diameter)) {
            _ if fastener.number > 0 => {}
            Some(number) => fastener.number = number as i32,
            None if cx.is_new() => cx.fail("no_number"),
            None => {}
        }
    }
}

impl Handles<Mark> for Driven {
    fn handle(&mut self, mark: Mark, _: &mut Context) {
        self.fastener.angle = mark.angle;
    }
}
