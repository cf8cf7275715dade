//! Draws the texts of looks, as flat strokes.

use glam::{Quat, Vec2, Vec3};
use storm_protocol::{Color, Glyph, Primitive};

use crate::drawing::Pen;

/// Both are in the units of a glyph's grid.
const STROKE_WIDTH: f32 = 1.05;
const GAP: f32 = 2.0;

/// Writes one line, centred on the pen's origin and facing its +Z. `height` is that of a capital.
pub(super) fn write(text: &str, height: f32, color: Color, pen: &mut Pen<'_>) {
    let unit = height / (Glyph::HEIGHT + STROKE_WIDTH);
    let glyphs = || text.chars().filter_map(Glyph::of);
    let width = glyphs().map(|glyph| glyph.width() + GAP).sum::<f32>() - GAP;
    let mut origin = Vec2::new(width, Glyph::HEIGHT) / -2.0;
    for glyph in glyphs() {
        for [from, to] in glyph.lines() {
            // A slanted stroke stops short, or its corners would stick out at the joints.
            let overhang = if from.x == to.x || from.y == to.y { 1.0 } else { 0.4 } * STROKE_WIDTH;
            let size = Vec2::new(from.distance(to) + overhang, STROKE_WIDTH) * unit;
            // A decimal point must not be missed.
            let size = if from == to { size * 1.6 } else { size };
            let middle = (origin + from.midpoint(to)) * unit;
            let mut pen = pen.within(middle.extend(0.0), Quat::from_rotation_z((to - from).to_angle()));
            pen.shape(Primitive::Box, size.extend(0.0), Vec3::ZERO, color);
        }
        origin.x += glyph.width() + GAP;
    }
}
