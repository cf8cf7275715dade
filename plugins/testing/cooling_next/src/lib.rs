//! The cooling example with a field that has changed its type, for the tests of migrations.

use storm_sdk::prelude::*;

#[derive(Capacity)]
#[storm(handles(Degrees))]
struct Cooling {
    #[storm(choices("unknown", "hot", "warm"))]
    pub temperature: String,
    pub migrations: i32,
    /// It panics in its steps from this tick on.
    #[storm(default = "1000000")]
    lasts: i32,
}

/// As it was before.
#[derive(Message)]
#[storm(earlier)]
struct Degrees {
    #[storm(unit = "°C")]
    temperature: f64,
}

impl Behavior for Cooling {
    fn step(&mut self, cx: &mut Context) {
        assert!(cx.tick() < self.lasts as u64, "worn out");
    }
}

impl Handles<Degrees> for Cooling {
    fn handle(&mut self, earlier: Degrees, _: &mut Context) {
        assert!(earlier.temperature < 500.0, "off the scale");
        self.temperature = if earlier.temperature >= 75.0 { "hot" } else { "warm" }.to_owned();
        self.migrations += 1;
    }
}

storm_sdk::plugin! { kinds: [Cooling] }
