//! Physical dimensions, and their names in messages.
use std::fmt;

use itertools::Itertools;

/// Powers of length, mass, time, current, temperature and angle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimension(pub(super) [i8; 6]);

/// What to call a dimension, its SI symbol, and a value to show as an example.
const NAMED: [(Dimension, &str, &str, &str); 17] = [
    (Dimension::NONE, "a plain number", "", "2"),
    (Dimension::LENGTH, "a length", "m", "6 mm"),
    (Dimension::MASS, "a mass", "kg", "2 kg"),
    (Dimension::TIME, "a time", "s", "2 s"),
    (Dimension::CURRENT, "a current", "A", "5 A"),
    (Dimension::TEMPERATURE, "a temperature", "°C", "20 °C"),
    (Dimension::ANGLE, "an angle", "rad", "90 deg"),
    (Dimension::SPEED, "a speed", "m/s", "1.4 m/s"),
    (Dimension::ROTATION, "a rate of turning", "rad/s", "60 rpm"),
    (Dimension::VOLUME, "a volume", "m3", "2 L"),
    (Dimension::FLOW, "a flow", "m3/s", "5 L/min"),
    (Dimension::FORCE, "a force", "N", "100 N"),
    (Dimension::TORQUE, "a torque or energy", "Nm", "40 Nm"),
    (Dimension::PRESSURE, "a pressure", "Pa", "200 bar"),
    (Dimension::POWER, "a power", "W", "2 kW"),
    (Dimension::VOLTAGE, "a voltage", "V", "24 V"),
    (Dimension::RESISTANCE, "a resistance", "ohm", "10 ohm"),
];

impl Dimension {
    pub const NONE: Self = Self([0; 6]);
    pub const LENGTH: Self = Self([1, 0, 0, 0, 0, 0]);
    pub const TIME: Self = Self([0, 0, 1, 0, 0, 0]);
    pub const ANGLE: Self = Self([0, 0, 0, 0, 0, 1]);
    pub(super) const MASS: Self = Self([0, 1, 0, 0, 0, 0]);
    pub(super) const CURRENT: Self = Self([0, 0, 0, 1, 0, 0]);
    pub(super) const TEMPERATURE: Self = Self([0, 0, 0, 0, 1, 0]);
    pub(crate) const SPEED: Self = Self([1, 0, -1, 0, 0, 0]);
    pub(super) const ROTATION: Self = Self([0, 0, -1, 0, 0, 1]);
    pub(super) const VOLUME: Self = Self([3, 0, 0, 0, 0, 0]);
    pub(super) const FLOW: Self = Self([3, 0, -1, 0, 0, 0]);
    pub(super) const FORCE: Self = Self([1, 1, -2, 0, 0, 0]);
    pub(super) const TORQUE: Self = Self([2, 1, -2, 0, 0, 0]);
    pub(super) const PRESSURE: Self = Self([-1, 1, -2, 0, 0, 0]);
    pub(super) const POWER: Self = Self([2, 1, -3, 0, 0, 0]);
    pub(super) const VOLTAGE: Self = Self([2, 1, -3, -1, 0, 0]);
    pub(super) const RESISTANCE: Self = Self([2, 1, -3, -2, 0, 0]);

    pub(crate) fn times(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis].saturating_add(other.0[axis])))
    }

    pub(crate) fn to_power(self, power: i8) -> Self {
        Self(self.0.map(|exponent| exponent.saturating_mul(power)))
    }

    pub(crate) fn square_root(self) -> Option<Self> {
        self.0.iter().all(|exponent| exponent % 2 == 0).then(|| Self(self.0.map(|exponent| exponent / 2)))
    }

    pub(super) fn example(self) -> Option<&'static str> {
        self.named().map(|named| named.3)
    }

    pub(super) fn si_symbol(self) -> String {
        if let Some(named) = self.named() {
            return named.2.to_owned();
        }
        let factors =
            ["m", "kg", "s", "A", "K", "rad"].into_iter().zip(self.0).filter(|(_, power)| *power != 0);
        let factor = |(symbol, power): (&str, i8)| match power {
            1 => symbol.to_owned(),
            _ => format!("{symbol}^{power}"),
        };
        factors.map(factor).join("·")
    }

    fn named(self) -> Option<&'static (Self, &'static str, &'static str, &'static str)> {
        NAMED.iter().find(|named| named.0 == self)
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.named() {
            Some(named) => formatter.write_str(named.1),
            None => write!(formatter, "a quantity in {}", self.si_symbol()),
        }
    }
}
