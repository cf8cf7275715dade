//! Six numbers in and out on every tick, and almost no work in between.

use storm_sdk::prelude::*;

/// A point that moves at a steady speed.
#[derive(Capacity)]
struct Drift {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    #[storm(default = "1")]
    along_x: f64,
    #[storm(default = "2")]
    along_y: f64,
    #[storm(default = "3")]
    along_z: f64,
}

impl Behavior for Drift {
    fn step(&mut self, cx: &mut Context) {
        self.x += self.along_x * TICK;
        self.y += self.along_y * TICK;
        self.z += self.along_z * TICK;
        cx.wake_next_tick();
    }
}

storm_sdk::plugin! { kinds: [Drift] }
