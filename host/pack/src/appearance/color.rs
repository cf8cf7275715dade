//! Reads a color, as a name from the palette or as `#rrggbb`.
use storm_protocol::{Color, PALETTE};

use crate::Diagnostic;
use crate::tree::{Item, named};

pub(super) fn color(item: &Item) -> Result<Color, Diagnostic> {
    let text = item.text()?;
    let Some(digits) = text.value.strip_prefix('#') else { return named("color", &text, &PALETTE) };
    let is_valid = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let bits = u32::from_str_radix(digits, 16).ok().filter(|_| is_valid);
    let [_, red, green, blue] =
        bits.ok_or_else(|| text.error("expected a color like `#3b6ca8`"))?.to_be_bytes();
    Ok([red, green, blue])
}
