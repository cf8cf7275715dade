//! Exploded views and sections of an assembly, which is a thing together with all that is fastened to it.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Mat3, Vec3};
use storm_model::Bounds;
use storm_protocol::{Color, Primitive, Thing, ThingId};

use crate::drawing::Section;
use crate::{Drawing, Lens, Scene};

/// The space between exploded parts, as a share of the size of all the members together.
const GAP: f32 = 0.07;
const TRAIL_COLOR: Color = [0x6b, 0x75, 0x80];

/// How an assembly is opened up for the eye. Nothing here reaches the run.
#[derive(Default)]
pub(crate) struct Inspection {
    exploded: Option<(ThingId, f32)>,
    cut: Option<(ThingId, f32)>,
    /// How far each thing is drawn from its place. It is empty while nothing is exploded.
    offsets: Vec<Vec3>,
    /// The path that each exploded member has taken.
    trails: Vec<Vec<Vec3>>,
}

impl Inspection {
    pub(crate) fn offset(&self, thing: ThingId) -> Vec3 {
        self.offsets.get(thing.index()).copied().unwrap_or_default()
    }
}

/// A box that a member must get past: its corners in place, and how far it has been moved.
struct Obstacle {
    corners: Vec<Vec3>,
    offset: Vec3,
    is_base: bool,
}

/// How far some corners must go along a direction to be clear of the obstacles that they pass. It is an `Err`,
/// with the distance that they can go, if they would run into the base.
fn clearing_distance(
    corners: &[Vec3],
    offset: Vec3,
    direction: Vec3,
    obstacles: &[Obstacle],
    gap: f32,
) -> Result<f32, f32> {
    let (across, upward) = direction.any_orthonormal_pair();
    let to_path = Mat3::from_cols(across, upward, direction).transpose();
    let bounds = |corners: &[Vec3], offset: Vec3| {
        Bounds::of(corners.iter().map(|corner| to_path * (*corner + offset)))
    };
    let Some(moving) = bounds(corners, offset) else { return Ok(0.0) };
    let front = moving.high.z - offset.dot(direction);
    let in_path = obstacles.iter().filter_map(|obstacle| {
        let other = bounds(&obstacle.corners, obstacle.offset)?;
        let overlap = other.high.min(moving.high) - other.low.max(moving.low);
        let was_ahead = other.low.z - obstacle.offset.dot(direction) >= front;
        (overlap.x > 0.0 && overlap.y > 0.0).then_some((was_ahead, other, obstacle.is_base))
    });
    let mut in_path: Vec<_> = in_path.collect();
    in_path.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.low.z.total_cmp(&other.1.low.z)));
    in_path.into_iter().try_fold(gap, |distance, (was_ahead, other, is_base)| {
        let room = other.low.z - moving.high.z;
        // Pictures look from above, so a part that goes downwards must also come out from under the other.
        let overhang =
            0.35 * (other.size() - moving.size()).truncate().min_element().max(0.0) * (-direction.y).max(0.0);
        match was_ahead {
            true if distance < room => Ok(distance),
            true if is_base => Err((room - gap).max(0.0)),
            _ => Ok(distance.max(other.high.z + gap + overhang - moving.low.z)),
        }
    })
}

impl Scene {
    /// A thing, and then each thing that it is fastened to or built into.
    fn with_mounts(&self, thing: ThingId) -> impl Iterator<Item = ThingId> {
        let is_mounted = |thing: ThingId| {
            let body = self.body(thing)?;
            body.carrier.filter(|carrier| body.is_fastened || Some(*carrier) == self.stage.thing(thing).owner)
        };
        std::iter::successors(Some(thing), move |thing| is_mounted(*thing)).take(self.stage.things.len())
    }

    /// The thing at the root of all that a thing is fastened to or built into.
    pub fn assembly_of(&self, thing: ThingId) -> ThingId {
        self.with_mounts(thing).last().unwrap_or(thing)
    }

    /// The things that a relation fastens. A part of something outside the assembly, such as a hose's end, is left out.
    fn fastened(&self) -> impl Iterator<Item = ThingId> {
        let is_member = |(thing, description): &(ThingId, &Thing)| {
            self.body(*thing).is_some_and(|body| body.is_fastened && body.carrier != description.owner)
                && description.owner.is_none_or(|owner| self.assembly_of(owner) == self.assembly_of(*thing))
        };
        self.stage.all().filter(is_member).map(|(thing, _)| thing)
    }

    /// The things that have something fastened to them, starting with the one that has most.
    pub fn assemblies(&self) -> Vec<ThingId> {
        let mut counts: BTreeMap<ThingId, usize> = BTreeMap::new();
        for assembly in
            self.fastened().map(|member| self.assembly_of(member)).filter(|root| !self.is_figure(*root))
        {
            *counts.entry(assembly).or_default() += 1;
        }
        let mut assemblies: Vec<_> = counts.keys().copied().collect();
        assemblies.sort_by_key(|assembly| std::cmp::Reverse(counts[assembly]));
        assemblies
    }

    /// What is fastened to an assembly, in the order in which it was put together.
    pub fn members(&self, assembly: ThingId) -> Vec<ThingId> {
        let is_member = |thing: &ThingId| *thing != assembly && self.assembly_of(*thing) == assembly;
        let mut members: Vec<_> = self.fastened().filter(is_member).collect();
        // A member comes after whatever it is mounted on, even if it was mounted there first.
        let rank = |thing: ThingId| Some(self.stage.thing(self.body(thing)?.carrier?).filling_order);
        members.sort_by_cached_key(|member| {
            (self.with_mounts(*member).filter_map(rank).max(), self.with_mounts(*member).count())
        });
        members
    }

    /// An assembly with its members and all their built-in parts.
    pub fn whole_assembly(&self, assembly: ThingId) -> BTreeSet<ThingId> {
        let things = self.stage.all().map(|(thing, _)| thing);
        things.filter(|thing| self.body(*thing).is_some() && self.assembly_of(*thing) == assembly).collect()
    }

    /// Draws an assembly's members apart along their ways out, by a share from 0 to 1.
    pub fn explode(&mut self, exploded: Option<(ThingId, f32)>) {
        if std::mem::replace(&mut self.inspection.exploded, exploded) != exploded {
            self.spread_members();
        }
    }

    /// Cuts away the side of an assembly that faces the camera, to a depth from 0 to 1.
    pub fn cut(&mut self, cut: Option<(ThingId, f32)>) {
        self.inspection.cut = cut;
    }

    /// Works the exploded view out again, for the poses as they are now.
    pub(crate) fn spread_members(&mut self) {
        self.inspection.offsets.clear();
        self.inspection.trails.clear();
        let Some((assembly, share)) = self.inspection.exploded else { return };
        let members = self.members(assembly);
        let Some(all) = Bounds::of(self.corners_of(&members)) else { return };
        let gap = GAP * all.size().max_element();
        let base = self.with_built_in_parts(assembly).into_iter().flat_map(|part| self.piece_corners(part));
        let mut obstacles: Vec<_> = base
            .map(|corners| Obstacle { corners: corners.into(), offset: Vec3::ZERO, is_base: true })
            .collect();
        let mut moved: BTreeMap<ThingId, Vec3> = BTreeMap::new();
        let offset_of = |thing: ThingId, moved: &BTreeMap<ThingId, Vec3>| {
            self.with_mounts(thing).find_map(|mount| moved.get(&mount).copied()).unwrap_or_default()
        };
        let mut trails = Vec::new();
        for member in members {
            let moves = self.exit_moves(self.body(member).and_then(|body| body.carrier), self.pose(member));
            let Some((last, earlier)) = moves.split_last() else { continue };
            // A member goes along with its mount, unless it leaves the other way, as a nut leaves a bolt.
            let inherited = Some(offset_of(member, &moved)).filter(|offset| offset.dot(moves[0]) >= 0.0);
            let mut path = vec![inherited.unwrap_or_default()];
            earlier.iter().for_each(|leg| path.push(path[path.len() - 1] + *leg));
            let (start, direction) = (path[path.len() - 1], last.normalize_or(Vec3::Y));
            let corners = self.part_corners(member);
            let clear = |start, direction| clearing_distance(&corners, start, direction, &obstacles, gap);
            let distance = clear(start, direction);
            let mut offset = start + direction * distance.unwrap_or_else(|room| room);
            path.push(offset);
            // A member that has no room to go on steps out to the front, as an illustrator would draw it.
            if distance.is_err() {
                let front = (self.pose(assembly).rotation * Vec3::Z)
                    .reject_from_normalized(direction)
                    .normalize_or(Vec3::Y);
                offset += front * clear(offset, front).unwrap_or_else(|room| room);
                path.push(offset);
            }
            trails.push((self.sphere_of(member).centre, path));
            moved.insert(member, offset);
            obstacles.push(Obstacle { corners, offset, is_base: false });
        }
        // The whole assembly rises, so that no member sinks into what it stands on.
        let lowest = |shift: f32| {
            let heights = obstacles.iter().flat_map(|obstacle| {
                obstacle.corners.iter().map(move |corner| corner.y + shift * obstacle.offset.y)
            });
            heights.fold(f32::INFINITY, f32::min)
        };
        let lift = Vec3::Y * (lowest(0.0) - lowest(1.0)).max(0.0);
        let mut offsets = vec![Vec3::ZERO; self.stage.things.len()];
        for thing in self.whole_assembly(assembly) {
            offsets[thing.index()] = share * (offset_of(thing, &moved) + lift);
        }
        let trail = |(centre, path): (Vec3, Vec<Vec3>)| {
            path.iter().map(|offset| centre + share * (*offset + lift)).collect()
        };
        self.inspection.trails = trails.into_iter().map(trail).collect();
        self.inspection.offsets = offsets;
    }

    /// Adds the exploded view's trails, and the section's plane.
    pub(crate) fn draw_inspection(&self, lens: &Lens, drawing: &mut Drawing) {
        let mut pen = drawing.pen(None, Affine3A::IDENTITY);
        let width = 1.6 * lens.pixel_angle() * lens.distance();
        for leg in self.inspection.trails.iter().flat_map(|trail| trail.windows(2)) {
            pen.glowing().rod(Primitive::Cylinder, [leg[0], leg[1]], width, TRAIL_COLOR);
        }
        drawing.section =
            self.inspection.cut.and_then(|(assembly, depth)| self.section(assembly, depth, lens));
    }

    /// The plane is square to whichever of the assembly's axes points most nearly at the camera.
    fn section(&self, assembly: ThingId, depth: f32, lens: &Lens) -> Option<Section> {
        let rotation = self.pose(assembly).rotation;
        let towards_eye = rotation.inverse() * (lens.view.eye - lens.view.target);
        let axis = towards_eye.abs().max_position();
        let normal = rotation * Vec3::AXES[axis] * towards_eye[axis].signum();
        // The members say where the insides are, since the base may be a large stand.
        let members = self.members(assembly);
        let corners =
            self.corners_of(if members.is_empty() { std::slice::from_ref(&assembly) } else { &members });
        let heights = corners.iter().map(|corner| corner.dot(normal));
        let (near, far) = (heights.clone().reduce(f32::max)?, heights.reduce(f32::min)?);
        Some(Section {
            plane: normal.extend(-(near + (far - near) * depth)),
            things: self.whole_assembly(assembly),
        })
    }
}
