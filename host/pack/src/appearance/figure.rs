//! Figures' outfits. Whatever an author leaves out is chosen from a hash of the object's name, so a crowd is
//! varied.

use storm_protocol::{Color, Hat, Outfit, Style, palette};

use super::color::color;
use crate::tree::{Item, Log};

const STYLES: [(&str, Style); 2] = [("person", Style::Person), ("robot", Style::Robot)];
const HATS: [(&str, Hat); 5] = [
    ("none", Hat::None),
    ("helmet", Hat::Helmet),
    ("cap", Hat::Cap),
    ("brimmed", Hat::Brimmed),
    ("beanie", Hat::Beanie),
];
const SKINS: [Color; 6] = [
    [0xf3, 0xcf, 0xb3],
    [0xe6, 0xb4, 0x8f],
    [0xcf, 0x98, 0x6c],
    [0xae, 0x76, 0x4e],
    [0x8a, 0x59, 0x3a],
    [0x66, 0x42, 0x2e],
];
const HAIRS: [Color; 5] =
    [[0x26, 0x20, 0x1e], [0x4a, 0x30, 0x20], [0x8c, 0x4a, 0x26], [0xd0, 0xa8, 0x5c], [0xb0, 0xb0, 0xb0]];
const SHIRTS: [&str; 9] = ["red", "orange", "yellow", "green", "teal", "blue", "purple", "white", "cream"];
const TROUSERS: [&str; 5] = ["navy", "iron", "brown", "black", "grey"];

/// The parts of an outfit that the author has set.
#[derive(Clone)]
pub(super) struct OutfitSpec {
    style: Style,
    /// Skin, hair, shirt, trousers and hat.
    colors: [Option<Color>; 5],
    has_long_hair: Option<bool>,
    hat: Option<Hat>,
}

impl OutfitSpec {
    pub(super) const ROBOT: Self =
        Self { style: Style::Robot, colors: [None; 5], has_long_hair: None, hat: None };

    pub(super) fn read(table: &Item, log: &mut Log) -> Option<Self> {
        let style = log.choice(table, "figure", "figure", &STYLES);
        Some(Self {
            colors: ["skin", "hair", "shirt", "trousers", "hat_color"].map(|key| log.read(table, key, color)),
            has_long_hair: log.read(table, "long_hair", Item::flag),
            hat: log.choice(table, "hat", "hat", &HATS),
            style: style?,
        })
    }

    /// Whether this is a person whose clothes and hat the author has left to chance.
    pub(super) fn is_plain(&self) -> bool {
        self.style == Style::Person && self.hat.is_none() && self.colors[2..].iter().all(Option::is_none)
    }

    /// This figure's skin and hair, in the clothes and the hat of another.
    pub(super) fn dressed_as(&self, other: &Self) -> Self {
        let ([skin, hair, ..], [_, _, shirt, trousers, hat_color]) = (self.colors, other.colors);
        Self { colors: [skin, hair, shirt, trousers, hat_color], hat: other.hat, ..*self }
    }

    pub(super) fn outfit(&self, name: &str) -> Outfit {
        let digest: [u8; 32] = blake3::hash(name.as_bytes()).into();
        let pick = |byte: usize, count: usize| usize::from(digest[byte]) % count;
        let is_robot = self.style == Style::Robot;
        let hats = [Hat::None, Hat::None, Hat::None, Hat::Cap, Hat::Brimmed, Hat::Beanie];
        let hat = self.hat.unwrap_or(if is_robot { Hat::None } else { hats[pick(0, hats.len())] });
        let usual_trousers = if is_robot { "iron" } else { TROUSERS[pick(5, TROUSERS.len())] };
        let [skin, hair, shirt, trousers, hat_color] = self.colors;
        Outfit {
            style: self.style,
            skin: skin.unwrap_or(if is_robot { palette("steel") } else { SKINS[pick(1, SKINS.len())] }),
            hair: hair.unwrap_or(HAIRS[pick(2, HAIRS.len())]),
            has_long_hair: self.has_long_hair.unwrap_or(pick(3, 5) < 2),
            shirt: shirt.unwrap_or(palette(if is_robot { "orange" } else { SHIRTS[pick(4, SHIRTS.len())] })),
            trousers: trousers.unwrap_or(palette(usual_trousers)),
            hat_color: hat_color.unwrap_or(palette(match hat {
                Hat::Helmet => "yellow",
                Hat::Brimmed => ["brown", "tan", "black"][pick(6, 3)],
                _ => SHIRTS[pick(6, SHIRTS.len())],
            })),
            hat,
        }
    }
}
