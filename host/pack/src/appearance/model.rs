//! Reads a piece of a look that is a model or one node of a model, and works out its placement.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};
use itertools::Itertools;
use storm_model::{Bounds, Model, ModelPose};
use storm_world::{Dimension, Problem, Suggestion, Unit};

use crate::tree::{Item, Log, Text, Toml};
use crate::{Diagnostic, Origin, quantity};

/// Each name of an up axis, and whether it is Z.
const UP_AXES: [(&str, bool); 4] = [("y", false), ("z", true), ("Y", false), ("Z", true)];

/// A model piece as it is written, before the model is read.
#[derive(Clone)]
pub(super) struct ModelSpec {
    pub(super) origin: Origin,
    /// None for a part that shows a node of its owner's model.
    pub(super) file: Option<Text>,
    pub(super) node: Option<Item>,
    pub(super) clips: Vec<(Text, Item)>,
    pub(super) hands: Vec<(Text, Item)>,
    frame: Frame,
    fits: bool,
    size: Option<Vec3>,
    is_centred: bool,
}

/// A model's unit of length and its up axis.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// The length of one of the model's units.
    pub metres: f32,
    pub is_z_up: bool,
}

impl Frame {
    pub fn metres_in(unit: &str) -> Result<f32, Problem> {
        let unit = Unit::parse(unit).map_err(|error| Problem::new(error.to_string()).help(error.help()))?;
        match unit.dimension {
            Dimension::LENGTH => Ok(unit.to_si(1.0) as f32),
            _ => Err(Problem::new("expected a unit of length, such as `mm`")),
        }
    }

    pub fn matrix(self) -> Affine3A {
        let rotation = Quat::from_rotation_x(if self.is_z_up { -FRAC_PI_2 } else { 0.0 });
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.metres), rotation, Vec3::ZERO)
    }

    /// The bounds of some nodes, in metres and with Y up.
    pub fn bounds(self, model: &Model, stance: &ModelPose, nodes: &[usize]) -> Option<Bounds> {
        let corners = model.bounds(stance, nodes)?.corners();
        Bounds::of(corners.map(|corner| self.matrix().transform_point3(corner)))
    }
}

impl ModelSpec {
    pub(super) fn read(table: &Item, log: &mut Log) -> Self {
        let unit = |item: &Item| {
            Frame::metres_in(&item.text()?.value).map_err(|problem| item.origin.report(problem))
        };
        let metres = log.read(table, "unit", unit);
        let is_z_up = log.choice(table, "up", "up axis", &UP_AXES);
        let size = log.read(table, "size", quantity::size).map(|size| size.as_vec3());
        let is_true_size = size.is_none() && (metres.is_some() || table.has("node"));
        Self {
            origin: table.get("model").unwrap_or(table).origin.clone(),
            file: log.read(table, "model", Item::text),
            node: table.get("node").cloned(),
            clips: log.entries(table, "clips").to_vec(),
            hands: log.entries(table, "hands").to_vec(),
            frame: Frame { metres: metres.unwrap_or(1.0), is_z_up: is_z_up.unwrap_or(false) },
            fits: log.read(table, "fit", Item::flag).unwrap_or(!is_true_size),
            is_centred: log.read(table, "centred", Item::flag).unwrap_or(true),
            size,
        }
    }

    /// The transform from the model's space to the piece's, so that `nodes` stand on the piece's position.
    /// `room` is the object's size, in which a side of zero sets no limit.
    pub(super) fn placement(&self, model: &Model, nodes: &[usize], room: Vec3) -> Affine3A {
        let Some(bounds) = self.frame.bounds(model, &model.rest(), nodes) else { return self.frame.matrix() };
        let ratios = (self.size.unwrap_or(room) / bounds.size()).to_array().into_iter();
        let fit = ratios.filter(|ratio| self.fits && ratio.is_finite() && *ratio > 0.0).reduce(f32::min);
        let foot = if self.is_centred { bounds.base_centre() } else { Vec3::ZERO };
        Affine3A::from_scale(Vec3::splat(fit.unwrap_or(1.0)))
            * Affine3A::from_translation(-foot)
            * self.frame.matrix()
    }
}

/// Finds one of a model's nodes or clips, by its name or its number. `all` has the numbers and names.
pub(super) fn find(what: &str, item: &Item, all: &[(usize, &str)]) -> Result<usize, Diagnostic> {
    let wanted_number = matches!(item.value, Toml::Number(_)).then(|| item.whole_number()).transpose()?;
    let wanted = if let Some(number) = wanted_number { number.to_string() } else { item.text()?.value };
    let is_meant = |(number, name): &&(usize, &str)| {
        // Exporters put the armature's name and a bar before a clip's.
        let is_named =
            || *name == wanted || name.rsplit_once('|').is_some_and(|(_, short_name)| short_name == wanted);
        wanted_number.map_or_else(is_named, |wanted| *number as u64 == wanted)
    };
    match all.iter().filter(is_meant).collect::<Vec<_>>().as_slice() {
        [(only, _)] => Ok(*only),
        [] => {
            let names = all.iter().map(|(_, name)| *name).filter(|name| !name.is_empty());
            let longer = names.clone().find(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
            let mut problem = Problem::unknown(what, &wanted, names);
            if let Some(longer) = longer {
                problem = problem.suggest(Some(Suggestion::Nearest(longer.to_owned())));
            }
            Err(item.origin.report(problem.or_help("`storm shot MODEL` lists what a model has")))
        }
        several => {
            let numbers = several.iter().map(|(number, _)| number).join(", ");
            let error = item.error(format!("more than one {what} is named `{wanted}`"));
            Err(error.help(format!("give its number instead: {numbers}")))
        }
    }
}

/// A bone and the mesh on it often share a name, so `is_mesh` chooses between them when the name is
/// ambiguous.
pub(super) fn find_node(model: &Model, item: &Item, is_mesh: bool) -> Result<usize, Diagnostic> {
    let mut all: Vec<(usize, &str)> =
        model.order.iter().map(|node| (*node, model.nodes[*node].name.as_str())).collect();
    find("node", item, &all).or_else(|error| {
        all.retain(|(node, _)| model.nodes[*node].surfaces.is_empty() != is_mesh);
        find("node", item, &all).map_err(|_| error)
    })
}
