//! The names and scales of the known units.
use std::f64::consts::{PI, TAU};

use super::{Dimension, UnitError};

const POUND: f64 = 0.453_592_37;
const POUND_FORCE: f64 = POUND * 9.806_65;
const INCH: f64 = 0.0254;
const FOOT: f64 = 0.3048;
const GALLON: f64 = 3.785_411_784e-3;
const FREQUENCY: Dimension = Dimension([0, 0, -1, 0, 0, 0]);
const CHARGE: Dimension = Dimension([0, 0, 1, 1, 0, 0]);
const CAPACITANCE: Dimension = Dimension([-2, -1, 4, 2, 0, 0]);

/// Symbols whose case carries meaning.
const SYMBOLS: &[(&[&str], f64, Dimension)] = &[
    (&["m"], 1.0, Dimension::LENGTH),
    (&["mm"], 1e-3, Dimension::LENGTH),
    (&["um", "µm", "μm"], 1e-6, Dimension::LENGTH),
    (&["g"], 1e-3, Dimension::MASS),
    (&["t"], 1e3, Dimension::MASS),
    (&["s"], 1.0, Dimension::TIME),
    (&["ms"], 1e-3, Dimension::TIME),
    (&["h"], 3600.0, Dimension::TIME),
    (&["N"], 1.0, Dimension::FORCE),
    (&["Nm", "NM", "J"], 1.0, Dimension::TORQUE),
    (&["MPa", "Mpa", "MPA"], 1e6, Dimension::PRESSURE),
    (&["W"], 1.0, Dimension::POWER),
    (&["A"], 1.0, Dimension::CURRENT),
    (&["mA"], 1e-3, Dimension::CURRENT),
    (&["Ah"], 3600.0, CHARGE),
    (&["V"], 1.0, Dimension::VOLTAGE),
    (&["mV"], 1e-3, Dimension::VOLTAGE),
    (&["Mohm", "MΩ", "M\u{2126}"], 1e6, Dimension::RESISTANCE),
    (&["mohm", "mΩ", "m\u{2126}"], 1e-3, Dimension::RESISTANCE),
    // The ohm sign and the Greek capital omega are different characters.
    (&["Ω", "\u{2126}"], 1.0, Dimension::RESISTANCE),
    (&["kΩ", "k\u{2126}"], 1e3, Dimension::RESISTANCE),
    (&["mF"], 1e-3, CAPACITANCE),
    (&["uF", "µF", "μF"], 1e-6, CAPACITANCE),
    (&["nF"], 1e-9, CAPACITANCE),
    (&["mL", "ml"], 1e-6, Dimension::VOLUME),
    (&["K"], 1.0, Dimension::TEMPERATURE),
    (&["%"], 0.01, Dimension::NONE),
];

/// Names that are read in any case.
const WORDS: &[(&[&str], f64, Dimension)] = &[
    (&["metre", "metres", "meter", "meters"], 1.0, Dimension::LENGTH),
    (&["cm"], 1e-2, Dimension::LENGTH),
    (&["km"], 1e3, Dimension::LENGTH),
    (&["in", "inch", "inches"], INCH, Dimension::LENGTH),
    (&["ft", "foot", "feet"], FOOT, Dimension::LENGTH),
    (&["kg"], 1.0, Dimension::MASS),
    (&["lb", "lbs"], POUND, Dimension::MASS),
    (&["sec", "secs", "second", "seconds"], 1.0, Dimension::TIME),
    (&["min", "mins", "minute", "minutes"], 60.0, Dimension::TIME),
    (&["hr", "hour", "hours"], 3600.0, Dimension::TIME),
    (&["tick", "ticks"], 1.0 / crate::TICKS_PER_SECOND as f64, Dimension::TIME),
    (&["hz"], 1.0, FREQUENCY),
    (&["rad"], 1.0, Dimension::ANGLE),
    (&["deg", "°", "degree", "degrees"], PI / 180.0, Dimension::ANGLE),
    (&["rev"], TAU, Dimension::ANGLE),
    (&["rpm"], TAU / 60.0, Dimension::ROTATION),
    (&["mph"], 0.447_04, Dimension::SPEED),
    (&["kn"], 1e3, Dimension::FORCE),
    (&["dan"], 10.0, Dimension::FORCE),
    (&["lbf"], POUND_FORCE, Dimension::FORCE),
    (&["kgf"], 9.806_65, Dimension::FORCE),
    (&["knm", "kj"], 1e3, Dimension::TORQUE),
    (&["danm"], 10.0, Dimension::TORQUE),
    (&["ftlb", "ftlbs", "lbft", "ftlbf"], POUND_FORCE * FOOT, Dimension::TORQUE),
    (&["inlb", "inlbs", "lbin", "inlbf"], POUND_FORCE * INCH, Dimension::TORQUE),
    (&["wh"], 3600.0, Dimension::TORQUE),
    (&["kwh"], 3.6e6, Dimension::TORQUE),
    (&["pa"], 1.0, Dimension::PRESSURE),
    (&["kpa"], 1e3, Dimension::PRESSURE),
    (&["gpa"], 1e9, Dimension::PRESSURE),
    (&["bar", "bars"], 1e5, Dimension::PRESSURE),
    (&["mbar"], 100.0, Dimension::PRESSURE),
    (&["psi", "psig"], POUND_FORCE / (INCH * INCH), Dimension::PRESSURE),
    (&["kw"], 1e3, Dimension::POWER),
    (&["kv"], 1e3, Dimension::VOLTAGE),
    (&["ohm", "ohms"], 1.0, Dimension::RESISTANCE),
    (&["kohm"], 1e3, Dimension::RESISTANCE),
    (&["l", "litre", "litres", "liter", "liters"], 1e-3, Dimension::VOLUME),
    (&["cc"], 1e-6, Dimension::VOLUME),
    (&["gal"], GALLON, Dimension::VOLUME),
    (&["lpm"], 1e-3 / 60.0, Dimension::FLOW),
    (&["gpm"], GALLON / 60.0, Dimension::FLOW),
    (&["cst"], 1e-6, Dimension([2, 0, -1, 0, 0, 0])),
];

const LOOKALIKES: &[(&[&str], &str)] = &[
    (&["Mm", "MM"], "`Mm` would be megametres; write `mm` for millimetres"),
    (&["mPa", "mpa"], "`mPa` would be millipascals; write `MPa` for megapascals"),
    (&["nm"], "`nm` would be nanometres; write `Nm` for newton metres"),
];

pub(super) fn lookup(name: &str) -> Result<Option<(f64, Dimension)>, UnitError> {
    if let Some((_, reason)) = LOOKALIKES.iter().find(|(names, _)| names.contains(&name)) {
        return Err(UnitError::Ambiguous(name.to_owned(), reason));
    }
    let lower = name.to_lowercase();
    let symbol = SYMBOLS.iter().find(|(names, ..)| names.contains(&name));
    let entry = symbol.or_else(|| WORDS.iter().find(|(names, ..)| names.contains(&lower.as_str())));
    Ok(entry.map(|(_, scale, dimension)| (*scale, *dimension)))
}

/// The scale and offset of a temperature that stands alone.
pub(super) fn temperature(text: &str) -> Result<Option<(f64, f64)>, UnitError> {
    match text {
        "°C" | "℃" | "ºC" | "degC" => Ok(Some((1.0, 0.0))),
        "°F" | "℉" | "ºF" | "degF" => Ok(Some((5.0 / 9.0, -160.0 / 9.0))),
        "K" => Err(UnitError::Ambiguous(text.to_owned(), "write temperatures and their differences in `°C`")),
        _ => Ok(None),
    }
}

pub(super) fn is_foot_or_inch(name: &str) -> bool {
    ["ft", "foot", "in", "inch"].iter().any(|length| name.eq_ignore_ascii_case(length))
}

pub(super) fn is_pound(name: &str) -> bool {
    name.eq_ignore_ascii_case("lb") || name.eq_ignore_ascii_case("lbs")
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    SYMBOLS.iter().chain(WORDS).flat_map(|(names, ..)| names.iter().copied())
}
