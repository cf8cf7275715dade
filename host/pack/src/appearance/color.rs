//! Reads a color, as a name from the palette or as `#rrggbb`, and a finish.
use storm_protocol::{Color, Finish, PALETTE};

use crate::Diagnostic;
use crate::tree::{Item, Log, Toml, named};

pub(super) fn color(item: &Item) -> Result<Color, Diagnostic> {
    let text = item.text()?;
    let Some(digits) = text.value.strip_prefix('#') else { return named("color", &text, &PALETTE) };
    let is_valid = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let bits = u32::from_str_radix(digits, 16).ok().filter(|_| is_valid);
    let [_, red, green, blue] =
        bits.ok_or_else(|| text.error("expected a color like `#3b6ca8`"))?.to_be_bytes();
    Ok([red, green, blue])
}

/// The color gives whatever the piece leaves out.
pub(super) fn finish(table: &Item, color: Color, log: &mut Log) -> Finish {
    let share = |item: &Item| match item.value {
        Toml::Number(number) if (0.0..=1.0).contains(&number) => Ok(number as f32),
        _ => Err(item.error("expected a number from 0 to 1")),
    };
    let usual = Finish::of_color(color);
    Finish {
        metal: log.read(table, "metal", share).unwrap_or(usual.metal),
        roughness: log.read(table, "roughness", share).unwrap_or(usual.roughness),
    }
}
