//! Routes from one level to another. The top of a solid is a floor, and a walker steps between floors that
//! touch and differ little in height. Stairs and ladders are therefore only rows of solids.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use itertools::{Itertools, chain};

use super::geometry::{Footprint, Volume};
use super::obstacles::{Obstacle, STEP_HEIGHT};
use super::path::{is_clear, spots_around};
use super::query::TOUCH;
use crate::{ObjectId, World};

/// The highest step that a walker takes, in metres.
const RISE: f64 = 0.25 + TOUCH;
/// The widest gap between two floors that a walker steps across.
const GAP: f64 = 0.1;
/// How far from the straight way a route looks for stairs.
const DETOUR: f64 = 32.0;
const FLOORS_AT_MOST: usize = 256;

/// The waypoints of a walk, with the next one last. There are none if the walker is already there.
#[derive(Default)]
pub(crate) struct Route {
    pub(crate) waypoints: Vec<DVec2>,
    /// The height of each waypoint. It is empty for a walk that keeps to its level.
    pub(crate) heights: Vec<f64>,
}

struct Floor {
    /// The ground has none.
    outline: Option<Footprint>,
    height: f64,
    obstacles: Vec<Footprint>,
    /// How far a walker keeps from the obstacles. On a tread, the next treads are nearer than its own width.
    clearance: f64,
}

/// A spot on one floor.
#[derive(Clone, Copy)]
struct Node {
    floor: usize,
    spot: DVec2,
    /// The node on another floor that one step leads to.
    across: Option<usize>,
}

impl Floor {
    fn new(top: Option<&Obstacle>, solids: &[&Obstacle], walker: Volume) -> Self {
        let (outline, height) = (top.map(|top| top.footprint), top.map_or(0.0, |top| top.top));
        let radius = walker.radius();
        let is_in_the_way = |solid: &&&Obstacle| {
            solid.top > height + STEP_HEIGHT
                && solid.bottom < height + walker.size.y
                && outline.is_none_or(|own| solid.footprint.is_within(own.centre, own.radius() + radius))
        };
        let is_tread = outline.is_some_and(|outline| outline.breadth() < 2.0 * radius + GAP);
        Self {
            outline,
            height,
            obstacles: solids.iter().filter(is_in_the_way).map(|solid| solid.footprint).collect(),
            clearance: if is_tread { 0.0 } else { radius },
        }
    }

    fn distance(&self, spot: DVec2) -> f64 {
        self.outline.map_or(0.0, |outline| outline.distance(spot))
    }

    fn is_open(&self, spot: DVec2) -> bool {
        self.distance(spot) <= TOUCH
            && !self.obstacles.iter().any(|obstacle| obstacle.grown(self.clearance).contains(spot))
    }

    /// The nearest spot that is a margin from the edges, or as far from them as the floor allows.
    fn inside(&self, spot: DVec2, margin: f64) -> DVec2 {
        self.outline.map_or(spot, |outline| outline.shrunk(margin).nearest(spot))
    }

    /// The spots on this floor and on a higher one between which a walker can step.
    fn steps_up(&self, upper: &Self, radius: f64) -> Vec<[DVec2; 2]> {
        let Some(edge) = upper.outline.filter(|_| (-TOUCH..=RISE).contains(&(upper.height - self.height)))
        else {
            return Vec::new();
        };
        let smaller = self.outline.filter(|outline| outline.radius() < edge.radius()).unwrap_or(edge);
        let step = |(point, outward): (DVec2, DVec2)| {
            let from = self.inside(point + outward * (radius + GAP / 2.0), radius);
            let to = upper.inside(point, radius);
            let is_possible = self.distance(point) <= GAP
                && (from - point).dot(outward) > 0.0
                && self.is_open(from)
                && upper.is_open(to)
                && is_clear(from, to, &upper.obstacles, 0.0);
            is_possible.then_some([from, to])
        };
        edge.sides(smaller.centre).into_iter().filter_map(step).collect()
    }
}

impl World {
    /// Whether a walker stands on a solid, more than a step above the ground, or is stepping on or off one.
    pub fn is_raised(&self, walker: ObjectId) -> bool {
        self.volume(walker)
            .is_some_and(|body| self.has_floor_at(walker, body.pose.position, body.radius() + GAP))
    }

    fn has_floor_at(&self, walker: ObjectId, point: DVec3, margin: f64) -> bool {
        let bears = |solid: &Obstacle| {
            solid.root != walker
                && solid.top > STEP_HEIGHT
                && (solid.top - point.y).abs() <= RISE
                && solid.footprint.is_within(point.xz(), margin)
        };
        point.y > TOUCH && self.solids().iter().any(bears)
    }

    /// The way to within reach of `goal`, or of `place` if there is no goal. A walker climbs only where its own
    /// level does not serve.
    pub(crate) fn plan_route(
        &self,
        walker: ObjectId,
        goal: Option<ObjectId>,
        place: DVec3,
        within: f64,
    ) -> Option<Route> {
        let volume = self.volume(walker)?;
        let is_level = !self.is_raised(walker) && (goal.is_some() || !self.has_floor_at(walker, place, 0.0));
        let level = is_level.then(|| self.plan_path(walker, goal, place.xz(), within)).flatten();
        match level {
            Some(waypoints) => Some(Route { waypoints, heights: Vec::new() }),
            None => self.climb((walker, volume), goal, place, within),
        }
    }

    fn climb(
        &self,
        (walker, volume): (ObjectId, Volume),
        goal: Option<ObjectId>,
        place: DVec3,
        within: f64,
    ) -> Option<Route> {
        let feet = volume.pose.position;
        let target = match goal {
            Some(goal) => self.volume(goal)?.footprint(),
            None => Footprint::point(place.xz()),
        };
        let (floors, mut nodes) = self.floors_from(walker, volume, target.centre)?;
        let level = nearest_floor(&floors, place);
        let arrives = |floor: usize, spot: DVec2| match goal {
            Some(goal) => {
                let there = volume.moved_to(DVec3::new(spot.x, floors[floor].height, spot.y));
                self.reach_test(walker, there, goal, within)(spot)
            }
            None => {
                (floors[floor].height - floors[level].height).abs() <= TOUCH
                    && (floors[floor].height - place.y).abs() <= 2.0 * RISE
                    && spot.distance(place.xz()) <= within + 1e-6
            }
        };
        for (position, floor) in floors.iter().enumerate() {
            let fits = |spot: DVec2| floor.is_open(spot) && arrives(position, spot);
            let nearest = [target.centre, floor.inside(target.centre, volume.radius())];
            let grown = floor.obstacles.iter().map(|obstacle| obstacle.grown(floor.clearance + 0.02));
            let corners = grown.flat_map(Footprint::corners).filter(|corner| floor.is_open(*corner));
            let stands = nearest.into_iter().filter(|spot| fits(*spot));
            let spots = chain!(stands, spots_around(target, within, fits), corners);
            nodes.extend(spots.map(|spot| Node { floor: position, spot, across: None }));
        }
        nodes.push(Node { floor: nearest_floor(&floors, feet), spot: feet.xz(), across: None });
        let route = search(&floors, &nodes, |node| arrives(node.floor, node.spot))?;
        let (waypoints, heights) = route.iter().map(|node| (node.spot, floors[node.floor].height)).unzip();
        Some(Route { waypoints, heights })
    }

    /// The floors that steps lead to from the walker's own, and the two ends of each step. None if the walker
    /// has only the ground.
    fn floors_from(&self, walker: ObjectId, volume: Volume, end: DVec2) -> Option<(Vec<Floor>, Vec<Node>)> {
        let feet = volume.pose.position;
        let (centre, radius) = (feet.xz().midpoint(end), feet.xz().distance(end) / 2.0 + DETOUR);
        let is_near = |solid: &&Obstacle| solid.root != walker && solid.footprint.is_within(centre, radius);
        let solids = self.solids().iter().filter(is_near).collect_vec();
        let mut tops = solids.clone();
        let is_underfoot = |top: &mut &Obstacle| {
            (top.top - feet.y).abs() <= RISE && top.footprint.is_within(feet.xz(), volume.radius() + GAP)
        };
        let first = chain!([None], tops.extract_if(.., is_underfoot).map(Some));
        let mut floors = first.map(|top| Floor::new(top, &solids, volume)).collect_vec();
        let mut nodes = Vec::new();
        let mut next = 0;
        while let Some(&Floor { outline, height, .. }) = floors.get(next) {
            let adjoins = |top: &mut &Obstacle| {
                (top.top - height).abs() <= RISE
                    && outline.is_none_or(|own| top.footprint.is_within(own.centre, own.radius() + GAP))
            };
            let found = tops.extract_if(.., adjoins).take(FLOORS_AT_MOST.saturating_sub(floors.len()));
            floors.extend(found.map(|top| Floor::new(Some(top), &solids, volume)));
            for (lower, upper) in (0..next).flat_map(|other| [(other, next), (next, other)]) {
                for [from, to] in floors[lower].steps_up(&floors[upper], volume.radius()) {
                    let first = nodes.len();
                    nodes.push(Node { floor: lower, spot: from, across: Some(first + 1) });
                    nodes.push(Node { floor: upper, spot: to, across: Some(first) });
                }
            }
            next += 1;
        }
        let has_step = floors.iter().any(|floor| floor.height > STEP_HEIGHT);
        has_step.then_some((floors, nodes))
    }
}

fn nearest_floor(floors: &[Floor], point: DVec3) -> usize {
    let distance = |floor: &Floor| (floor.height - point.y).abs() + floor.distance(point.xz());
    floors.iter().map(distance).position_min_by(f64::total_cmp).unwrap_or(0)
}

/// Dijkstra's search from the last node. It returns the nodes of the route, from its end backwards.
fn search(floors: &[Floor], nodes: &[Node], is_end: impl Fn(&Node) -> bool) -> Option<Vec<Node>> {
    let start = nodes.len() - 1;
    let mut reached = vec![None; nodes.len()];
    // Edges are tested only as they are taken. Positive floats order as their bits do.
    let mut edges = BinaryHeap::from([Reverse((0, start, start))]);
    while let Some(Reverse((bits, to, from))) = edges.pop() {
        let (node, floor) = (nodes[to], &floors[nodes[to].floor]);
        let is_walked = to != from && nodes[from].floor == node.floor;
        if reached[to].is_some()
            || (is_walked && !is_clear(nodes[from].spot, node.spot, &floor.obstacles, floor.clearance))
        {
            continue;
        }
        reached[to] = Some(from);
        if is_end(&node) {
            let back = std::iter::successors(Some(to), |position| reached[*position]);
            let route = back.take_while(|position| *position != start).map(|position| nodes[position]);
            return Some(
                route.dedup_by(|one, other| one.floor == other.floor && one.spot == other.spot).collect(),
            );
        }
        let beside = nodes.iter().positions(|other| other.floor == node.floor);
        for next in beside.chain(node.across).filter(|next| reached[*next].is_none()) {
            let rise = (floors[nodes[next].floor].height - floor.height).abs();
            let length = f64::from_bits(bits) + node.spot.distance(nodes[next].spot) + 2.0 * rise;
            edges.push(Reverse((length.to_bits(), next, to)));
        }
    }
    None
}
