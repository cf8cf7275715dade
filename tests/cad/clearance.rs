//! Checks a draft's ways by moving each part in steps, and testing points for being inside other parts. It shares no
//! code with the sweep that found them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use glam::{EulerRot, Quat, Vec2, Vec3, Vec3Swizzles};
use serde_json::Value;
use storm_model::{Bounds, Model};
use storm_protocol::ModelFiles;

const STEPS: u8 = 40;
const CELLS: f32 = 40.0;

struct Solid {
    bounds: Bounds,
    /// The triangles over each cell of the ground.
    cells: BTreeMap<[i32; 2], Vec<[Vec3; 3]>>,
    points: Vec<Vec3>,
}

impl Solid {
    fn new(triangles: &[[Vec3; 3]]) -> Self {
        let bounds = Bounds::of(triangles.iter().flatten().copied()).unwrap();
        let mut solid = Self { bounds, cells: BTreeMap::new(), points: Vec::new() };
        let area = |[a, b, c]: &[Vec3; 3]| (*b - *a).cross(*c - *a).length();
        let (spacing, mut owed) = (triangles.iter().map(area).sum::<f32>() / 1500.0, 0.0);
        for triangle in triangles {
            let own = Bounds::of(*triangle).unwrap();
            let ([x, z], [last_x, last_z]) = (solid.cell(own.low), solid.cell(own.high));
            for cell in (x..=last_x).flat_map(|x| (z..=last_z).map(move |z| [x, z])) {
                solid.cells.entry(cell).or_default().push(*triangle);
            }
            owed += area(triangle) / spacing;
            while owed >= 1.0 {
                owed -= 1.0;
                let share = (Vec2::new(0.754_877_7, 0.569_840_3) * solid.points.len() as f32).fract();
                let share = if share.element_sum() > 1.0 { 1.0 - share } else { share };
                solid.points.push(
                    triangle[0]
                        + (triangle[1] - triangle[0]) * share.x
                        + (triangle[2] - triangle[0]) * share.y,
                );
            }
        }
        solid
    }

    fn cell(&self, point: Vec3) -> [i32; 2] {
        ((point - self.bounds.low) / self.bounds.size() * CELLS).xz().as_ivec2().to_array()
    }

    /// By the winding of the faces that are above the point.
    fn contains(&self, point: Vec3) -> bool {
        let turn = |[a, b, c]: &[Vec3; 3]| {
            let sides = Vec3::from(
                [(b, c), (c, a), (a, b)].map(|(from, to)| (*to - *from).xz().perp_dot((point - *from).xz())),
            );
            let is_over = sides.min_element() > 0.0 || sides.max_element() < 0.0;
            let is_above = sides.dot(Vec3::new(a.y, b.y, c.y)) / sides.element_sum() > point.y;
            if is_over && is_above { sides.x.signum() as i32 } else { 0 }
        };
        let is_in_box = point.cmpgt(self.bounds.low).all() && point.cmplt(self.bounds.high).all();
        is_in_box && self.cells.get(&self.cell(point)).into_iter().flatten().map(turn).sum::<i32>() != 0
    }

    /// How many of another's points are deeper in this than the margin.
    fn swallows(&self, other: &Self, offset: Vec3, margin: f32) -> usize {
        let is_deep = |point: Vec3| {
            Vec3::AXES
                .iter()
                .all(|axis| self.contains(point + *axis * margin) && self.contains(point - *axis * margin))
        };
        other.points.iter().filter(|point| is_deep(**point + offset)).count()
    }
}

fn vector(item: Option<&toml::Value>) -> Vec3 {
    let number =
        |value: &toml::Value| value.as_float().unwrap_or_else(|| value.as_integer().unwrap() as f64) as f32;
    item.map_or(Vec3::ZERO, |list| {
        Vec3::from_slice(&list.as_array().unwrap().iter().map(number).collect::<Vec<_>>())
    })
}

/// Takes the parts out in the order of their `part` events, and names each that goes deeper into another than it started.
pub(super) fn collisions(pack: &Path, events: &[Value]) -> Vec<String> {
    let name = |event: &Value| {
        event["name"]
            .as_str()
            .unwrap()
            .split_once('.')
            .map(|(unit, own)| (unit.to_owned(), own.to_owned()))
            .unwrap()
    };
    let unit = name(&events[0]).0;
    let types: toml::Table =
        fs::read_to_string(pack.join(format!("types/{unit}.toml"))).unwrap().parse().unwrap();
    let (look, parts) = (&types["types"][&unit]["look"], &types["types"][&unit]["parts"]);
    let bytes = fs::read(pack.join("types").join(look["model"].as_str().unwrap())).unwrap();
    let model = Model::read(&ModelFiles { bytes, ..ModelFiles::default() }).unwrap();
    let (rest, upright) = (
        model.rest(),
        Quat::from_rotation_x(if look.get("up").is_some() { -90_f32.to_radians() } else { 0.0 }),
    );
    let solid = |part: &str| {
        let pieces =
            parts[part]["look"].as_array().cloned().unwrap_or_else(|| vec![parts[part]["look"].clone()]);
        let find = |node: &toml::Value| {
            node.as_integer().map_or_else(
                || model.nodes.iter().position(|each| Some(&*each.name) == node.as_str()).unwrap(),
                |number| number as usize,
            )
        };
        let mut triangles = Vec::new();
        for node in pieces.iter().flat_map(|piece| model.subtree(find(&piece["node"]))) {
            for surface in model.nodes[node].surfaces.iter().map(|surface| &model.surfaces[*surface]) {
                let place = |corner: u32| {
                    upright * rest.matrices[node].transform_point3(surface.positions[corner as usize])
                };
                triangles.extend(surface.triangles.iter().map(|triangle| triangle.map(place)));
            }
        }
        Solid::new(&triangles)
    };
    let mut left: BTreeMap<_, _> =
        events.iter().map(|event| (name(event).1.clone(), solid(&name(event).1))).collect();
    let margin = (1e-3 * vector(types["types"][&unit].get("size")).max_element()).max(2.5e-4);
    let mut found = Vec::new();
    for part in events.iter().filter(|event| !event["order"].is_null()).map(|event| name(event).1) {
        let (own, way) = (left.remove(&part).unwrap(), &parts[&format!("{part}_way")]["with"]["way_out"]);
        let angles = vector(parts[&part].get("turn")) * 1_f32.to_radians();
        let [along, then] = ["along", "then"]
            .map(|leg| Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z) * vector(way.get(leg)));
        let shares = || (1..=STEPS).map(|step| f32::from(step) / f32::from(STEPS));
        for (other, theirs) in &left {
            let depth = |offset: Vec3| {
                let is_near = (own.bounds.low + offset).cmplt(theirs.bounds.high).all()
                    && (own.bounds.high + offset).cmpgt(theirs.bounds.low).all();
                if is_near {
                    theirs.swallows(&own, offset, margin) + own.swallows(theirs, -offset, margin)
                } else {
                    0
                }
            };
            // A thread is drawn overlapping its mate, and that overlap moves from one sample to another.
            let allowed = depth(Vec3::ZERO) * 2 + 2;
            let corner = shares().filter(|_| then != Vec3::ZERO).map(|share| along + then * share);
            if let Some(count) =
                shares().map(|share| along * share).chain(corner).map(depth).find(|count| *count > allowed)
            {
                found.push(format!(
                    "{part} passes through {other}: {count} points, where {allowed} are allowed"
                ));
            }
        }
    }
    found
}
