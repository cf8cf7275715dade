//! Drafts a pack from a model. Its type has a part for each node, which can be taken off and put back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use glam::Vec3;
use storm_model::{Bounds, Model, ModelPose};
use storm_pack::{LoadedModel, ModelFrame, Scenario};
use storm_world::Problem;

use crate::toml_string;

/// A sub-assembly that is nested deeper than this becomes a single part.
const DEPTH_AT_MOST: usize = 6;
/// The largest model, in metres, that starts on the bench.
const BENCH_SIZED: f32 = 0.8;
/// Words that have a meaning of their own in expressions.
const EXPRESSION_WORDS: [&str; 5] = ["self", "true", "false", "none", "in"];
/// The objects, types and capacities that the drafted text names.
const DRAFTED_NAMES: [&str; 6] = ["ana", "human", "bench", PART_TYPE, "component", "seat"];
/// The type of a removable part, from the standard pack.
const PART_TYPE: &str = "thing";

/// A node's geometry, and its rounded matrix within a part.
type PlacedMesh = (Option<usize>, [i64; 12]);

/// Writes the TOML of a type from a model's node tree.
struct Drafter<'a> {
    model: &'a Model,
    frame: &'a ModelFrame,
    reserved: BTreeSet<&'a str>,
    rest: ModelPose,
    text: String,
    /// The name of each shape, keyed by its meshes and their placement.
    shapes: BTreeMap<Vec<PlacedMesh>, String>,
    /// The first removable part, which the drafted script takes off and puts back.
    example: Option<String>,
}

fn key(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { toml_string(name) }
}

fn triple(vector: Vec3) -> String {
    let rounded = |metres: f32| ((f64::from(metres) * 1e6).round() / 1e6 + 0.0).to_string();
    format!("[{}]", vector.to_array().map(rounded).join(", "))
}

/// Names that parts cannot have, because scripts, expressions or the draft use them, or because each part has
/// a capacity of that name.
fn reserved_names(standard: &Scenario) -> BTreeSet<&str> {
    let part_type = standard.types.iter().filter(|(name, _)| name.short == PART_TYPE);
    let capacities = part_type.flat_map(|(_, blueprint)| &blueprint.archetype.kinds);
    let names = capacities.map(|kind| standard.content.catalog.kind(*kind).name.short.as_str());
    names.chain(EXPRESSION_WORDS).chain(DRAFTED_NAMES).chain(storm_script::KEYWORDS).collect()
}

/// Makes a unique name that needs no quoting in TOML, scripts or expressions.
fn identifier(name: &str, reserved: &BTreeSet<&str>, taken: &mut BTreeSet<String>) -> String {
    let lower = name.to_lowercase();
    let words: Vec<&str> =
        lower.split(|next: char| !next.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.first().is_some_and(|word| word.starts_with(char::is_alphabetic)) {
        words.join("_")
    } else {
        [&["part"], words.as_slice()].concat().join("_")
    };
    let is_free = |name: &String| {
        !reserved.contains(name.as_str()) && !taken.contains(name) && !name.ends_with("_seat")
    };
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    let name = [stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or(stem);
    taken.insert(name.clone());
    name
}

/// The drafted files, each as its path in the pack and its bytes. `unit` names the frame's unit of length,
/// and `standard` is the loaded standard pack.
pub fn files(
    read: &LoadedModel,
    (frame, unit): (&ModelFrame, &str),
    (file_name, stem): (&str, &str),
    standard: &Scenario,
) -> Result<Vec<(String, Vec<u8>)>, Problem> {
    let model = &read.model;
    let reserved = reserved_names(standard);
    let name = identifier(stem, &reserved, &mut BTreeSet::new());
    let (text, shapes, example) = Default::default();
    let mut drafter = Drafter { model, frame, reserved, rest: model.rest(), text, shapes, example };
    let bounds = drafter.bounds(&model.order);
    let is_small = bounds.size().max_element() <= BENCH_SIZED;
    let frame = format!("unit = {}{}", toml_string(unit), if frame.is_z_up { ", up = \"z\"" } else { "" });
    let type_key = key(&name);
    drafter.text = format!(
        "# A draft from the model's node tree. The largest part at each level is fixed, and the others come off.\n\
         # Give them their masses (with.weight.mass), and say what holds or hides them (with.seat.bolts, with.covered.by).\n\
         format = 1\n\n[types.{type_key}]\nsize = {}\nsolid = {}\nlook = {{ model = {}, {frame} }}\n",
        triple(bounds.size()),
        !is_small,
        toml_string(format!("../models/{file_name}")),
    );
    // A skinned mesh is one surface over many nodes, so it cannot be taken apart.
    let tops =
        model.order.iter().copied().filter(|node| model.nodes[*node].parent.is_none() && !model.is_skinned());
    let (children, has_mesh) = drafter.skip_wrappers(tops.collect(), false);
    drafter.write_parts(&[name.as_str()], &children, has_mesh, bounds.base_centre());

    let place = if is_small {
        "on = \"bench\"".to_owned()
    } else {
        format!("at = [{:.1}, 0, 0]", -1.6 - bounds.size().x / 2.0)
    };
    // The actor must be able to reach the middle of the model from outside it.
    let needed = 0.5 + bounds.size().x.min(bounds.size().z) / 2.0 + (bounds.size().y - 1.75).max(0.0);
    let reach = if is_small || needed < 0.9 {
        String::new()
    } else {
        format!(", with.humanoid.reach = \"{:.1} m\"", needed.min(100.0))
    };
    let scenario = format!(
        "format = 1\ntitle = {}\n\n[objects]\nana = {{ is = \"human\", at = [1.3, 0, 0.6], turn = -70{reach} }}\nbench = {{ is = \"bench\" }}\n{type_key} = {{ is = \"{name}\", {place} }}\n",
        toml_string(format!("Take apart {stem}"))
    );
    let script = drafter.example.map_or_else(
        || format!("show {name}\n"),
        |part| format!("ana remove {part}\nana put {part} bench\nana grasp {part}\nana fit {part} {part}_seat\nexpect seated({part}, {part}_seat)\n"),
    );
    let texts = [
        (format!("types/{name}.toml"), drafter.text),
        ("main.toml".to_owned(), scenario),
        ("main.script".to_owned(), script),
    ];
    let mut files: Vec<(String, Vec<u8>)> = texts.map(|(path, text)| (path, text.into_bytes())).into();
    files.push((format!("models/{file_name}"), read.files.bytes.clone()));
    for (path, bytes) in &read.files.resources {
        if Path::new(path).components().any(|step| step == Component::ParentDir) {
            let problem = Problem::new(format!("the model names `{path}`, which is outside its own folder"));
            return Err(problem.or_help("export it as one GLB"));
        }
        files.push((format!("models/{path}"), bytes.clone()));
    }
    Ok(files)
}

impl Drafter<'_> {
    fn bounds(&self, nodes: &[usize]) -> Bounds {
        let bounds = self.frame.bounds(self.model, &self.rest, nodes);
        bounds.unwrap_or(Bounds { low: Vec3::ZERO, high: Vec3::ZERO })
    }

    /// The name of a part's shape. Parts with the same meshes in the same orientation share it, and so fit
    /// one another's seats.
    fn shape(&mut self, node: usize, name: String) -> String {
        let model = self.model;
        let origin = self.rest.matrices[node].w_axis.with_w(0.0);
        let mesh = |node: usize| {
            let matrix =
                glam::Mat4 { w_axis: self.rest.matrices[node].w_axis - origin, ..self.rest.matrices[node] };
            let numbers = glam::Affine3A::from_mat4(matrix).to_cols_array();
            (
                model.nodes[node].mesh.as_ref().map(|mesh| mesh.geometry),
                numbers.map(|number| (number * 1e5).round() as i64),
            )
        };
        toml_string(self.shapes.entry(model.subtree(node).into_iter().map(mesh).collect()).or_insert(name))
    }

    /// Skips the single-child groups that exporters wrap around a body. Returns the children with meshes
    /// below those groups, and whether a skipped node had a mesh.
    fn skip_wrappers(&self, mut children: Vec<usize>, mut has_mesh: bool) -> (Vec<usize>, bool) {
        let model = self.model;
        loop {
            children.retain(|child| {
                model.subtree(*child).iter().any(|node| !model.nodes[*node].surfaces.is_empty())
            });
            let (&[only], false) = (children.as_slice(), has_mesh) else { return (children, has_mesh) };
            children = model.nodes[only].children.clone();
            has_mesh = !model.nodes[only].surfaces.is_empty();
        }
    }

    /// Appends the parts of an owner, whose table must be the last in the text. `path` names the owner from
    /// the type down, and `origin` is the owner's position.
    fn write_parts(&mut self, path: &[&str], children: &[usize], owner_has_mesh: bool, origin: Vec3) {
        let model = self.model;
        let mut taken = BTreeSet::new();
        let part = |node: &usize| {
            let name = identifier(model.part_name(*node), &self.reserved, &mut taken);
            (*node, name, self.bounds(&model.subtree(*node)))
        };
        let parts: Vec<(usize, String, Bounds)> =
            children.iter().filter(|_| path.len() <= DEPTH_AT_MOST).map(part).collect();
        let volume = |bounds: &Bounds| bounds.size().element_product();
        let largest = parts.iter().rev().max_by(|one, other| volume(&one.2).total_cmp(&volume(&other.2)));
        let fixed = largest.filter(|_| !owner_has_mesh).map(|part| part.0);
        let loose = parts.iter().filter(|part| Some(part.0) != fixed);
        let facts: String =
            loose.map(|(_, name, _)| format!("    \"seated({name}, {name}_seat)\",\n")).collect();
        if !facts.is_empty() {
            self.text += &format!("start = [\n{facts}]\n");
        }
        let owner: String = path.iter().map(|name| key(name) + ".parts.").collect();
        let table_of = |part: &str| owner.clone() + &key(part);
        for (node, name, bounds) in &parts {
            let node_name = &model.nodes[*node].name;
            let inner = [path, &[name]].concat();
            let table = table_of(name);
            let at = triple(bounds.base_centre() - origin);
            let shape = self.shape(*node, inner[1..].join(" "));
            let namesakes = model.order.iter().filter(|other| model.nodes[**other].name.ends_with(node_name));
            let is_unique = node_name.is_ascii() && !node_name.is_empty() && namesakes.count() == 1;
            let label = Some(model.part_name(*node)).filter(|label| !label.is_empty()).unwrap_or(name);
            let size = triple(bounds.size());
            if Some(*node) != fixed {
                let seat = table_of(&format!("{name}_seat"));
                self.text += &format!(
                    "\n[types.{seat}]\nlabel = {}\nat = {at}\nsize = {size}\nsocket.at = [0, 0, 0]\nwith.seat.accepts = {shape}\n",
                    toml_string(format!("the seat of {label}"))
                );
                self.example.get_or_insert_with(|| inner.join("."));
            }
            let reference = if is_unique { toml_string(node_name) } else { node.to_string() };
            self.text += &format!(
                "\n[types.{table}]\nlabel = {}\nat = {at}\nsize = {size}\nlook.node = {reference}\n",
                toml_string(label)
            );
            if Some(*node) != fixed {
                self.text += &format!("is = \"{PART_TYPE}\"\nloose = true\nwith.component.shape = {shape}\n");
            }
            let (children, has_mesh) = self
                .skip_wrappers(model.nodes[*node].children.clone(), !model.nodes[*node].surfaces.is_empty());
            self.write_parts(&inner, &children, has_mesh, bounds.base_centre());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_gets_a_plain_name_that_is_free() {
        let reserved = BTreeSet::from(["bench"]);
        let mut taken = BTreeSet::new();
        let names = ["Left Wheel", "left-wheel", "3 mm", "", "Bench", "Back seat"]
            .map(|name| identifier(name, &reserved, &mut taken));
        assert_eq!(names, ["left_wheel", "left_wheel_2", "part_3_mm", "part", "bench_2", "back_seat_2"]);
    }

    #[test]
    fn a_position_is_rounded_and_has_no_negative_zero() {
        assert_eq!(triple(Vec3::new(0.1, -1e-9, 2.0)), "[0.1, 0, 2]");
    }
}
