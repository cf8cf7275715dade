//! Draws the exploded views, and numbers their parts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec2;
use storm_protocol::{Stage, ThingId, Viewpoint};
use storm_render::{Framing, GraphicsError, OffscreenRenderer};
use storm_scene::{Angle, Footage, Scene};

use crate::Demonstration;
use crate::inventory::{self, Item};
use crate::pictures::{Illustration, MARGIN, Mark, PAGE_SIZE, TEXT_SIZE, aspect};

/// An assembly with fewer members has nothing to show in an exploded view.
const FEWEST_MEMBERS: usize = 2;
/// The base is left out unless the members fill this share of the picture, and this share of them is seen.
const LEAST_FILLED: f64 = 0.02;
const LEAST_SEEN: f64 = 0.65;
/// In pixels: a balloon's diameter, and the distance from one balloon to the next.
const BALLOON: f32 = 2.0 * TEXT_SIZE;
const PITCH: f32 = 1.15 * BALLOON;

pub(crate) struct Exploded {
    pub(crate) label: String,
    pub(crate) picture: Illustration,
    /// The balloons number these from 1.
    pub(crate) items: Vec<Item>,
}

/// The assemblies that the job works on, each with a tick at which it is whole: the first, unless the job builds it.
pub(crate) fn assemblies(
    stage: &Arc<Stage>,
    demonstration: &Demonstration<'_>,
    moved: &BTreeSet<ThingId>,
) -> Vec<(u64, ThingId)> {
    let mut scene = Scene::new(stage.clone());
    let mut footage = Footage::new((demonstration.frames)());
    let mut fullest = BTreeMap::new();
    for tick in [0, demonstration.walkthrough.steps.last().map_or(0, |step| step.tick)] {
        footage.advance(&mut scene, tick as f64);
        for assembly in scene.assemblies() {
            let members = scene.members(assembly);
            let is_fuller = fullest.get(&assembly).is_none_or(|(count, _)| 2 * members.len() > 3 * count);
            let is_worked_on = members.iter().any(|member| moved.contains(member));
            if is_fuller && is_worked_on && members.len() >= FEWEST_MEMBERS {
                fullest.insert(assembly, (members.len(), tick));
            }
        }
    }
    let mut found: Vec<_> = fullest.into_iter().map(|(assembly, (_, tick))| (tick, assembly)).collect();
    found.sort();
    found
}

/// The view from a little further back, which leaves room for the balloons.
fn with_margin(view: Viewpoint) -> Angle {
    Angle::Fixed(Viewpoint { eye: view.target + 1.05 * (view.eye - view.target), ..view })
}

pub(crate) fn explode(
    assembly: ThingId,
    renderer: &mut OffscreenRenderer,
) -> Result<Exploded, GraphicsError> {
    renderer.scene.explode(Some((assembly, 1.0)));
    let scene = &renderer.scene;
    let mut things = scene.members(assembly);
    let loose: BTreeSet<_> = things.iter().flat_map(|member| scene.with_built_in_parts(*member)).collect();
    let whole = &loose | &scene.with_built_in_parts(assembly);
    let view_of = |things: &[ThingId]| with_margin(scene.overview(things, aspect(PAGE_SIZE)));
    let with_base = Framing { only: Some(&whole), ..view_of(&[&[assembly], &things[..]].concat()).into() };
    let without_base = Framing { only: Some(&loose), ..view_of(&things).into() };
    let mut loose_pixels = |framing: Framing<'_>| -> Result<f64, GraphicsError> {
        let coverage = renderer.coverage(framing)?;
        Ok(loose.iter().filter_map(|thing| coverage.get(thing)).map(|seen| seen.pixels as f64).sum())
    };
    let seen = loose_pixels(with_base)?;
    let unhidden = loose_pixels(Framing { only: Some(&loose), ..with_base })?;
    let has_base =
        seen >= LEAST_SEEN * unhidden && seen >= LEAST_FILLED * f64::from(PAGE_SIZE[0] * PAGE_SIZE[1]);
    if has_base {
        things.insert(0, assembly);
    }
    let framing = if has_base { with_base } else { without_base };

    let points = renderer.seen_points(framing)?;
    let extents = renderer.coverage(framing)?.into_values().map(|seen| [seen.extent[0], seen.extent[2]]);
    let sides = extents.reduce(|all, next| [all[0].min(next[0]), all[1].max(next[1])]).unwrap_or_default();
    let scene = &renderer.scene;
    let lens = renderer.lens(framing.angle);
    let items = inventory::items(things, &scene.stage);
    let anchor = |(number, item): (usize, &Item)| {
        // A ring's centre is in its hole, so a line ends on a pixel of the part, unless the part is hidden.
        let parts = item.things.iter().flat_map(|thing| scene.with_built_in_parts(*thing));
        let clearest = parts.filter_map(|part| points.get(&part)).max_by_key(|(pixels, _)| *pixels);
        let centre = || lens.pixel_of(scene.sphere_of(item.things[0]).centre);
        Some((number, clearest.map(|(_, point)| *point).or_else(centre)?))
    };
    let marks = balloons((1..).zip(&items).filter_map(anchor).collect(), sides.map(|side| side as f32));
    let label = scene.stage.thing(assembly).label.clone();
    let picture = Illustration::new(&renderer.picture(framing)?, marks)?;
    renderer.scene.explode(None);
    Ok(Exploded { label, picture, items })
}

/// Stands numbered balloons on either side of the drawing, in the order of their parts' heights, so that they
/// cover no part and their lines seldom cross.
fn balloons(mut anchors: Vec<(usize, Vec2)>, [left, right]: [f32; 2]) -> Vec<Mark> {
    let inset = MARGIN + BALLOON / 2.0;
    let [last_x, last_y] = PAGE_SIZE.map(|side| side as f32 - inset);
    anchors.sort_by(|one, other| one.1.x.total_cmp(&other.1.x));
    let half = anchors.len() / 2;
    let (on_left, on_right) = anchors.split_at_mut(half);
    let mut marks = Vec::new();
    for (column, edge, outwards) in [(on_left, left, -1.0), (on_right, right, 1.0)] {
        column.sort_by(|one, other| one.1.y.total_cmp(&other.1.y));
        // Balloons that do not fit one below the other are staggered.
        let spacing = PITCH.min((last_y - inset) / column.len() as f32);
        let files = (PITCH / spacing).ceil();
        let width = (files - 1.0) * PITCH;
        let outermost = (edge + outwards * (1.3 * BALLOON + width)).clamp(inset, last_x);
        let mut least = inset;
        for (position, (number, anchor)) in column.iter().enumerate() {
            let most = last_y - (column.len() - 1 - position) as f32 * spacing;
            let y = anchor.y.max(least).min(most);
            least = y + spacing;
            let centre = Vec2::new(outermost - outwards * PITCH * (position as f32 % files), y);
            let size = Vec2::splat(BALLOON);
            marks.push(Mark { text: number.to_string(), centre, size, anchor: *anchor, is_balloon: true });
        }
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn balloons_stay_in_the_picture_and_apart_however_many_crowd_one_spot() {
        for count in [1, 15, 120] {
            let marks = balloons(
                (0..count).map(|number| (number, Vec2::new(800.0, 1100.0))).collect(),
                [20.0, 900.0],
            );
            assert_eq!(marks.len(), count);
            for (position, Mark { centre, .. }) in marks.iter().enumerate() {
                assert!(centre.cmpge(Vec2::splat(BALLOON / 2.0)).all() && centre.y < 1200.0 - BALLOON / 2.0);
                assert!(marks[..position].iter().all(|other| other.centre.distance(*centre) >= BALLOON));
            }
        }
    }
}
