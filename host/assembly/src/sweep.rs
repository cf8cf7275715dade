//! Tests whether one body runs into another as it moves in a straight line.
//!
//! Wherever a rear face of the mover lies behind a front face of the other, a line of the motion is tested exactly. A
//! hit counts only if the lines beside it hit too, so a shaft slides in its bore although their meshes differ.

use std::collections::BTreeSet;

use glam::Vec3;
use storm_model::Bounds;

use crate::body::{Body, Span, View, facing, overlap, weights};

/// Offsets of one tolerance, at an angle that edges seldom have.
const BESIDE: [(f32, f32); 6] =
    [(0.97, 0.24), (-0.97, -0.24), (0.28, 0.96), (-0.28, -0.96), (-0.69, 0.72), (0.69, -0.72)];

/// Parts slide on each other if they are drawn overlapping by less than twice this many tolerances.
const TIGHT_FIT: f32 = 4.0;
const LINES_PER_SPACING: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Contact {
    Clear,
    /// They overlap from the start, as a thread or a press fit is drawn, and the overlap moves without growing.
    Rubs,
    Hits,
}

/// One straight move of a body.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<'a> {
    pub(crate) body: &'a Body,
    /// How far it has moved already.
    pub(crate) start: Vec3,
    pub(crate) direction: Vec3,
    pub(crate) length: f32,
    /// A thread's axis, as a point on it, and the radii between which its turns mesh. Lines there are not tested.
    pub(crate) thread: Option<(Vec3, Span)>,
    /// Whether rubbing is a part of the move, so that it need not be looked for.
    pub(crate) may_rub: bool,
}

impl Sweep<'_> {
    pub(crate) fn is_stopped_by(&self, other: &Body) -> bool {
        let view = View::along(self.direction);
        let (shift, tolerance) = (view.of(self.start), self.body.tolerance.min(other.tolerance));
        let [moving, fixed] = [self.body.bounds, other.bounds].map(|bounds| view.bounds(bounds));
        let inset = Vec3::splat(tolerance);
        let swept = |moving: Bounds| Bounds {
            low: moving.low + shift,
            high: moving.high + shift + Vec3::Z * self.length,
        };
        if !overlap(swept(Bounds { low: moving.low + inset, high: moving.high - inset }), fixed) {
            return false;
        }
        let contact_at = |point: Vec3| {
            let spans = self.body.filled_spans(&view, point - shift);
            let ahead = if spans.is_empty() { Vec::new() } else { other.filled_spans(&view, point) };
            let pairs = spans.iter().flat_map(|moving| {
                ahead.iter().map(move |fixed| ((moving.0 + shift.z, moving.1 + shift.z), *fixed))
            });
            pairs
                .map(|(moving, fixed)| contact(moving, fixed, self.length, tolerance))
                .max()
                .unwrap_or(Contact::Clear)
        };
        let is_stopped_at = |point: Vec3| {
            let is_wide = |reach: f32, least: Contact| {
                BESIDE.iter().all(|(x, y)| contact_at(point + Vec3::new(*x, *y, 0.0) * reach) >= least)
            };
            match contact_at(point) {
                Contact::Hits if is_wide(tolerance, Contact::Hits) => true,
                contact => {
                    contact >= Contact::Rubs && !self.may_rub && is_wide(TIGHT_FIT * tolerance, Contact::Rubs)
                }
            }
        };
        let is_in_thread = |point: Vec3| {
            let radius = |axis: Vec3| (view.of(axis) + shift - point).truncate().length();
            self.thread.is_some_and(|(axis, (inner, outer))| (inner..outer).contains(&radius(axis)))
        };
        let mut tested = BTreeSet::new();
        let behind = Bounds {
            low: (fixed.low - shift).with_z(f32::MIN),
            high: fixed.high - shift - Vec3::Z * tolerance,
        };
        for rear in self
            .body
            .triangles_in(&view, behind)
            .filter(|triangle| facing(*triangle) < -tolerance * tolerance * 1e-3)
        {
            let rear = rear.map(|corner| corner + shift);
            let Some(bounds) = Bounds::of(rear) else { continue };
            let ahead = Bounds { low: bounds.low + Vec3::Z * tolerance, high: bounds.high.with_z(f32::MAX) };
            for front in other.triangles_in(&view, ahead).filter(|triangle| facing(*triangle) > 0.0) {
                let Some(point) = common_point(rear, front) else { continue };
                let depth = |triangle: [Vec3; 3]| {
                    weights(triangle, point).dot(triangle.map(|corner| corner.z).into())
                };
                // A long sliding fit gives thousands of lines that are alike, so they are thinned out.
                let spacing = (tested.len() / LINES_PER_SPACING).min(4) + 1;
                let cell =
                    (point / (tolerance * (1 << spacing) as f32)).truncate().round().as_ivec2().to_array();
                if depth(front) > depth(rear) + tolerance
                    && !is_in_thread(point)
                    && tested.insert((spacing, cell))
                    && is_stopped_at(point)
                {
                    return true;
                }
            }
        }
        false
    }
}

fn contact(moving: Span, other: Span, length: f32, tolerance: f32) -> Contact {
    let (leads, trails) = (other.1 > moving.1 + tolerance, moving.0 < other.0 - tolerance);
    if other.1 <= moving.0 + tolerance {
        Contact::Clear
    } else if moving.1 <= other.0 + tolerance {
        if moving.1 + length > other.0 + tolerance { Contact::Hits } else { Contact::Clear }
    } else if leads && trails {
        Contact::Hits
    } else if leads || trails {
        Contact::Rubs
    } else {
        Contact::Clear
    }
}

/// The middle of the area that two triangles share in a view. The second must face along the view.
fn common_point(rear: [Vec3; 3], front: [Vec3; 3]) -> Option<Vec3> {
    let (mut polygon, mut count) = ([Vec3::ZERO; 12], 3);
    polygon[..3].copy_from_slice(&rear);
    for edge in 0..3 {
        let side = |point: Vec3| facing([front[edge], front[(edge + 1) % 3], point]);
        let (corners, before) = (polygon, std::mem::take(&mut count));
        for corner in 0..before {
            let (from, to) = (corners[corner], corners[(corner + 1) % before]);
            let crossing = (side(from) > 0.0) != (side(to) > 0.0);
            let kept = [
                (side(from) > 0.0).then_some(from),
                crossing.then(|| from.lerp(to, side(from) / (side(from) - side(to)))),
            ];
            for point in kept.into_iter().flatten() {
                *polygon.get_mut(count)? = point;
                count += 1;
            }
        }
    }
    (count >= 3).then(|| polygon[..count].iter().sum::<Vec3>() / count as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlap_may_shrink_or_slide_but_not_grow() {
        let on = |moving: Span, length: f32| contact(moving, (10.0, 20.0), length, 0.1);
        assert_eq!(
            [on((0.0, 5.0), 4.0), on((0.0, 5.0), 6.0), on((20.0, 25.0), 99.0)],
            [Contact::Clear, Contact::Hits, Contact::Clear]
        );
        assert_eq!([on((5.0, 12.0), 9.0), on((12.0, 25.0), 9.0)], [Contact::Hits, Contact::Clear]);
        assert_eq!([on((5.0, 25.0), 9.0), on((12.0, 15.0), 9.0)], [Contact::Rubs; 2]);
    }
}
