//! Draws the texts of looks, as flat strokes.

use glam::{Quat, Vec2, Vec3};
use storm_protocol::{Color, Glyph, Primitive};

use crate::drawing::Pen;

/// These are in the units of a glyph's grid.
const STROKE_WIDTH: f32 = 1.05;
const BOLDEST: f32 = 1.7;
const GAP: f32 = 2.0;

/// Writes one line, centred on the pen's origin and facing its +Z. `height` is that of a capital, and
/// `pixel` is the size of a pixel there.
pub(super) fn write(text: &str, [height, pixel]: [f32; 2], color: Color, pen: &mut Pen<'_>) {
    let unit = height / (Glyph::HEIGHT + STROKE_WIDTH);
    // A stroke that is thinner than a pixel would drop out, and could turn one digit into another.
    let stroke = (pixel / unit).clamp(STROKE_WIDTH, BOLDEST);
    let glyphs = || text.chars().filter_map(Glyph::of);
    let width = glyphs().map(|glyph| glyph.width() + GAP).sum::<f32>() - GAP;
    let mut origin = Vec2::new(width, Glyph::HEIGHT) / -2.0;
    for glyph in glyphs() {
        for [from, to] in glyph.lines() {
            // A slanted stroke stops short, or its corners would stick out at the joints.
            let overhang = if from.x == to.x || from.y == to.y { 1.0 } else { 0.4 } * stroke;
            let size = Vec2::new(from.distance(to) + overhang, stroke) * unit;
            // A decimal point must not be missed.
            let size = if from == to { size * 1.6 } else { size };
            let middle = (origin + from.midpoint(to)) * unit;
            let mut pen = pen.within(middle.extend(0.0), Quat::from_rotation_z((to - from).to_angle()));
            pen.shape(Primitive::Box, size.extend(0.0), Vec3::ZERO, color);
        }
        origin.x += glyph.width() + GAP;
    }
}
