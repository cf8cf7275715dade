//! Units of measurement. Values are stored in SI units, with temperatures in degrees Celsius.

mod dimension;
mod table;

use std::sync::Arc;

pub use dimension::Dimension;

use crate::suggest::suggestion;

/// A way to write and read a quantity.
///
/// ```
/// use storm_world::Unit;
/// let bar = Unit::parse("bar")?;
/// assert_eq!(bar.to_si(2.0), 200_000.0);
/// assert_eq!(bar.display(25e6), "250 bar");
/// # Ok::<(), storm_world::UnitError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub dimension: Dimension,
    scale: f64,
    offset: f64,
    symbol: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum UnitError {
    #[error("unknown unit `{0}`")]
    Unknown(String, Option<String>),
    #[error("`{0}` is ambiguous: {1}")]
    Ambiguous(String, &'static str),
}

impl UnitError {
    pub fn help(&self) -> Option<String> {
        match self {
            Self::Unknown(_, help) => help.clone(),
            Self::Ambiguous(..) => None,
        }
    }
}

impl Unit {
    pub const NONE: Self = Self::si(Dimension::NONE);

    pub const fn si(dimension: Dimension) -> Self {
        Self { dimension, scale: 1.0, offset: 0.0, symbol: None }
    }

    /// Reads `Nm`, `N·m`, `N m`, `ft-lb`, `L/min`, `mm2/s`, `m/s^2` and the like.
    pub fn parse(text: &str) -> Result<Self, UnitError> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(Self::NONE);
        }
        let symbol = Some(Arc::from(text));
        if let Some((scale, offset)) = table::temperature(text)? {
            return Ok(Self { dimension: Dimension::TEMPERATURE, scale, offset, symbol });
        }
        let mut unit = Self { symbol, ..Self::NONE };
        for (position, group) in text.split('/').enumerate() {
            let factors: Vec<&str> = group.split(Self::is_joiner).filter(|name| !name.is_empty()).collect();
            if factors.is_empty() {
                return Err(UnitError::Unknown(text.to_owned(), None));
            }
            // Beside a length, a pound is a force: that is how torques are written.
            let is_torque = factors.len() == 2 && factors.iter().any(|name| table::is_foot_or_inch(name));
            for factor in factors {
                let (name, power) = split_power(factor);
                let name = if is_torque && table::is_pound(name) { "lbf" } else { name };
                let (scale, dimension) = table::lookup(name)?
                    .ok_or_else(|| UnitError::Unknown(factor.to_owned(), suggestion(name, table::names())))?;
                let power = if position == 0 { power } else { -power };
                unit.scale *= libm::pow(scale, f64::from(power));
                unit.dimension = unit.dimension.times(dimension.to_power(power));
            }
        }
        if unit.scale.is_normal() { Ok(unit) } else { Err(UnitError::Unknown(text.to_owned(), None)) }
    }

    pub(crate) fn is_joiner(character: char) -> bool {
        matches!(character, '·' | '⋅' | '•' | '∙' | '*' | '-' | '.') || character.is_whitespace()
    }

    /// Rounds to 14 digits, so that a quantity gives the same bits in every unit.
    pub fn to_si(&self, number: f64) -> f64 {
        let exact = number * self.scale + self.offset;
        if self.scale == 1.0 { exact } else { format!("{exact:.13e}").parse().unwrap_or(exact) }
    }

    pub fn value_in_unit(&self, si: f64) -> f64 {
        (si - self.offset) / self.scale
    }

    pub fn symbol(&self) -> String {
        self.symbol.as_ref().map_or_else(|| self.dimension.si_symbol(), |symbol| symbol.to_string())
    }

    pub(crate) fn example(&self) -> String {
        self.dimension.example().map_or_else(|| format!("1 {}", self.symbol()), str::to_owned)
    }

    pub fn display(&self, si: f64) -> String {
        let number = format_number(self.value_in_unit(si));
        let symbol = self.symbol();
        if symbol.is_empty() { number } else { format!("{number} {symbol}") }
    }
}

fn split_power(factor: &str) -> (&str, i8) {
    const SUFFIXES: [(&str, i8); 8] =
        [("^2", 2), ("^3", 3), ("^4", 4), ("2", 2), ("3", 3), ("4", 4), ("²", 2), ("³", 3)];
    SUFFIXES
        .iter()
        .find_map(|(suffix, power)| Some((factor.strip_suffix(suffix)?, *power)))
        .unwrap_or((factor, 1))
}

/// Five significant digits, with no trailing zeros.
pub fn format_number(number: f64) -> String {
    let size = number.abs();
    if size == 0.0 {
        return "0".to_owned();
    }
    if !(1e-4..1e12).contains(&size) {
        return format!("{number:.3e}");
    }
    let decimals = (4.0 - libm::log10(size).floor()).max(0.0) as usize;
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn si(number: f64, unit: &str) -> (f64, Dimension) {
        let unit = Unit::parse(unit).unwrap();
        (unit.to_si(number), unit.dimension)
    }

    #[test]
    fn spellings_of_one_quantity_give_the_same_bits() {
        for spelling in ["N·m", "N m", "N*m", "N-m", "N.m", "NM"] {
            assert_eq!(si(40.0, spelling), si(40.0, "Nm"), "{spelling}");
        }
        for spelling in ["lbf·ft", "lb-ft", "ft lbs", "ft-lbf", "ftlb"] {
            assert_eq!(si(90.0, spelling), si(90.0, "ft-lb"), "{spelling}");
        }
        assert_eq!(si(200.0, "bar"), si(20.0, "MPa"));
        assert_eq!(si(3675.0, "PSI"), si(3675.0, "psi"));
        assert_eq!(si(19.0, "mm"), si(0.019, "m"));
        assert_eq!(si(46.0, "mm2/s"), si(46.0, "cSt"));
        assert_eq!(si(212.0, "°F"), si(100.0, "degC"));
    }

    #[test]
    fn conversions_match_their_definitions() {
        assert!((si(90.0, "ft-lb").0 - 122.0236).abs() < 1e-4);
        assert!((si(3675.0, "psi").0 - 25_338_233.0).abs() < 1.0);
        assert_eq!(si(60.0, "L/min").0, 1e-3);
    }

    #[test]
    fn lookalikes_are_refused() {
        for text in ["Mm", "MM", "mPa", "nm", "K"] {
            assert!(matches!(Unit::parse(text), Err(UnitError::Ambiguous(..))), "{text}");
        }
        assert_eq!(Unit::parse("barr").unwrap_err().help().unwrap(), "did you mean `bar`?");
    }
}
