use storm_world::{Primitive, Problem, Shape};

use crate::tree::{Item, Log, Text, named};
use crate::{Diagnostic, quantity};

const PALETTE: [(&str, [u8; 3]); 14] = [
    ("white", [0xee, 0xec, 0xe6]),
    ("grey", [0x8d, 0x92, 0x99]),
    ("black", [0x26, 0x28, 0x2c]),
    ("steel", [0xb4, 0xbc, 0xc4]),
    ("iron", [0x55, 0x5b, 0x63]),
    ("brass", [0xc9, 0xa2, 0x4a]),
    ("wood", [0xb9, 0x8a, 0x58]),
    ("red", [0xc8, 0x43, 0x37]),
    ("orange", [0xe5, 0x83, 0x33]),
    ("yellow", [0xec, 0xc4, 0x3f]),
    ("green", [0x4f, 0x94, 0x5e]),
    ("blue", [0x3b, 0x6c, 0xa8]),
    ("brown", [0x6f, 0x4e, 0x37]),
    ("tan", [0xd2, 0xa5, 0x7f]),
];

pub(crate) fn look(list: &Item, log: &mut Log) -> Vec<Shape> {
    list.items().iter().filter_map(|table| shape(table, log)).collect()
}

fn shape(table: &Item, log: &mut Log) -> Option<Shape> {
    log.allow_only(table, &["shape", "size", "at", "turn", "color"]);
    if table.table().is_ok() && (table.get("shape").is_none() || table.get("size").is_none()) {
        log.0.push(table.origin.report(Problem::new("each piece of a look needs a `shape` and a `size`")));
    }
    let primitive: Option<Primitive> =
        log.read(table, "shape", |item| named("shape", &item.text()?, &Primitive::NAMES));
    let (size, pose) = (log.read(table, "size", quantity::size), quantity::pose(table, log));
    let color: [u8; 3] = log.read(table, "color", color).unwrap_or(PALETTE[1].1);
    Some(Shape { primitive: primitive?, size: size?, pose, color })
}

fn color(item: &Item) -> Result<[u8; 3], Diagnostic> {
    let text: Text = item.text()?;
    let Some(digits) = text.value.strip_prefix('#') else { return named("color", &text, &PALETTE) };
    let is_sound: bool = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let bits: Option<u32> = u32::from_str_radix(digits, 16).ok().filter(|_| is_sound);
    let [_, red, green, blue] =
        bits.ok_or_else(|| text.report(Problem::new("expected a color like `#3b6ca8`")))?.to_be_bytes();
    Ok([red, green, blue])
}
