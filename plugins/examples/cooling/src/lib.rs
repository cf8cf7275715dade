//! Shows a whole capacity: fields with units, a timer, a notice, and a guard on another plugin's verb.

use storm_sdk::prelude::*;

/// Cools towards the temperature of the room.
#[derive(Capacity)]
struct Cooling {
    /// How hot it is.
    #[storm(unit = "°C", default = "90 °C")]
    pub temperature: f64,
}

impl Behavior for Cooling {
    fn declare(kind: &mut Declaration) {
        kind.guard("grasp", "self.temperature < 50 °C", "too_hot", "{self} is at {self.temperature}");
        kind.wording("cold", "{self} has cooled down");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.timer_rang() {
            self.temperature -= (self.temperature - 20.0) * 0.05;
        }
        if self.temperature > 21.0 {
            cx.wake_in(1.0);
        } else {
            cx.notice("cold");
        }
    }
}

storm_sdk::plugin! { kinds: [Cooling] }
