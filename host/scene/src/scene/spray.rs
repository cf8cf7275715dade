//! A leak: drops that fly from a point, and the pool that gathers under it.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec3Swizzles};
use storm_protocol::{Color, Primitive};

use crate::animation::hash_to_unit;
use crate::block::{Block, floor_under};
use crate::drawing::Pen;

const GRAVITY: f32 = 9.8;
const FLIGHT_SECONDS: f64 = 0.6;
const POOL_DEPTH: f32 = 0.0015;

pub(super) struct Spray {
    pub(super) source: Vec3,
    /// From 0 to 1.
    pub(super) strength: f32,
    /// In cubic metres.
    pub(super) pool: f32,
    pub(super) color: Color,
    /// So that two leaks do not drip in step.
    pub(super) seed: u32,
}

impl Spray {
    pub(super) fn draw(&self, seconds: f64, blocks: &[Block], pen: &mut Pen<'_>) {
        if self.strength <= 0.0 && self.pool <= 0.0 {
            return;
        }
        let (floor, block) = floor_under(self.source + Vec3::Y * 0.01, 0.0, blocks);
        let drops = if self.strength > 0.0 { 4 + (56.0 * self.strength.min(1.0)) as u32 } else { 0 };
        for drop in 0..drops {
            let flights = seconds / FLIGHT_SECONDS + f64::from(hash_to_unit(self.seed * 64 + drop));
            let flight = (flights as u32).wrapping_mul(4099).wrapping_add(self.seed * 64 + drop);
            let chance = |which: u32| hash_to_unit(flight.wrapping_mul(3).wrapping_add(which));
            let angle = TAU * chance(0);
            let vigour = self.strength.min(1.0) * (0.6 + 0.4 * chance(1));
            let launch =
                Vec3::new(angle.cos(), 0.0, angle.sin()) * (0.1 + 1.0 * vigour) + Vec3::Y * 4.0 * vigour;
            let age = (flights.fract() * FLIGHT_SECONDS) as f32;
            let at = |age: f32| self.source + launch * age - Vec3::Y * GRAVITY * age * age / 2.0;
            if at(age).y > floor_under(at(age).with_y(at(age).y.max(self.source.y) + 0.01), 0.0, blocks).0 {
                pen.rod(Primitive::Capsule, [at(age), at(age + 0.012)], 0.011, self.color);
            }
        }
        // Liquid that does not fit on a block's top runs off to the ground.
        let room = block
            .map_or(f32::MAX, |block| (block.half.xz() - block.local(self.source).xz().abs()).min_element());
        let area = self.pool.max(0.0) / POOL_DEPTH / PI;
        let radius = area.sqrt().min(room);
        for (level, radius) in [(floor, radius), (0.0, (area - radius * radius).max(0.0).sqrt())] {
            if radius > 0.005 {
                let size = [2.0 * radius, 0.004, 2.0 * radius];
                pen.shape(Primitive::Cylinder, size, self.source.with_y(level + 0.003), self.color);
            }
        }
    }
}
