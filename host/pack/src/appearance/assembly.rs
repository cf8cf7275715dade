//! Works out which nodes of a model each object shows, and where.

use std::collections::BTreeSet;
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use storm_protocol::{ModelUse, Pose, Thing, ThingId};
use storm_world::ObjectId;

use super::model::{ModelSpec, find_node};
use super::piece::PendingForm;
use super::staging::StageBuilder;
use super::{LoadedModel, read_model, rigging, to_viewer_pose};
use crate::Diagnostic;
use crate::tree::{Log, Text};

/// A model that one object shares with its parts.
#[derive(Clone)]
pub(super) struct Assembly {
    model: u32,
    read: Rc<LoadedModel>,
    /// From the model's space to that of the outermost owner.
    placement: Affine3A,
    /// The nodes that the owner's parts name.
    named: Rc<BTreeSet<usize>>,
}

impl StageBuilder<'_> {
    fn read(&mut self, path: &Text) -> Result<(u32, Rc<LoadedModel>), Diagnostic> {
        let context = self.appearances.path_context(path);
        let (folder, pack) = context.ok_or_else(|| path.error("this path starts from no folder"))?;
        let file = folder.join(&path.value);
        let staged = &mut self.staged;
        let read = self.models.entry(file.canonical()).or_insert_with(|| {
            let read = read_model(&file, pack, folder, &mut staged.sources)?;
            staged.stage.models.push(read.files.clone());
            Ok((staged.stage.models.len() as u32 - 1, Rc::new(read)))
        });
        path.locate(read.clone())
    }

    /// The nodes of a model that an object's parts name.
    fn nodes_of_parts(&mut self, object: ObjectId, assembly: &Assembly) -> BTreeSet<usize> {
        let mut claimed: BTreeSet<usize> = BTreeSet::new();
        for part in self.content().all_parts(object) {
            for (_, pending) in self.appearance(part).look.iter().flat_map(|plan| &plan.pieces) {
                let Some(PendingForm::Model(plan)) = pending else { continue };
                let mut is_same = |file| self.read(file).is_ok_and(|read| read.0 == assembly.model);
                if plan.file.as_ref().is_none_or(&mut is_same) {
                    claimed.extend(
                        plan.node.iter().flat_map(|node| find_node(&assembly.read.model, node, true)),
                    );
                }
            }
        }
        claimed
    }

    /// A part's pose in its outermost owner, as the run starts. A fastening may have moved it a little, as a thread
    /// does by its turns, and the model shows it as it is when fastened.
    fn fitted_pose(&self, part: ObjectId, thing: &Thing) -> Pose {
        let declared = self.pose_in_root(part);
        let root = self.content().with_owners(part).last().unwrap_or(part);
        let [outer, own] =
            [root, part].map(|object| to_viewer_pose(self.world.pose(object).unwrap_or_default()));
        let started = outer.inverse() * own;
        let is_near = started.position.distance(declared.position) <= thing.size.max_element();
        let is_upright = (started.rotation * Vec3::Y).dot(declared.rotation * Vec3::Y) > 0.999;
        let is_fastened = self.content().with_owners(part).any(|each| self.world.is_fastened(each));
        if is_fastened && is_near && is_upright {
            Pose { position: started.position, ..declared }
        } else {
            declared
        }
    }

    pub(super) fn model_use(
        &mut self,
        object: ObjectId,
        thing: &Thing,
        plan: &ModelSpec,
        pose: Pose,
        log: &mut Log,
    ) -> Option<ModelUse> {
        let inherited =
            self.content().with_owners(object).skip(1).find_map(|owner| self.assemblies.get(&owner)).cloned();
        self.assemblies.entry(object).or_default();
        let (index, read) = match (&plan.file, &inherited) {
            (Some(file), _) => log.ok_or_record(self.read(file))?,
            // If the owner's model is broken, that error has already been reported.
            (None, Some(owners)) => owners.clone().map(|assembly| (assembly.model, assembly.read))?,
            (None, None) => {
                return log.fail(plan.origin.error("a `node` needs a `model`, here or in an owner's look"));
            }
        };
        let model = &read.model;
        let top =
            log.ok_or_record(plan.node.as_ref().map(|node| find_node(model, node, true)).transpose())?;
        let mut nodes = top.map_or_else(|| model.order.clone(), |top| model.subtree(top));
        if nodes.iter().all(|node| model.nodes[*node].surfaces.is_empty()) {
            return log.fail(plan.node.as_ref()?.error("this node has no mesh in it or below it"));
        }
        let object_matrix = self.fitted_pose(object, thing).matrix();
        let room = thing.size * if self.world.is_humanoid(object) { Vec3::Y } else { Vec3::ONE };
        let shared = inherited.flatten().filter(|owners| owners.model == index && top.is_some());
        let mut assembly = Assembly {
            model: index,
            read: read.clone(),
            placement: Affine3A::IDENTITY,
            named: Rc::default(),
        };
        let claimed = Rc::new(self.nodes_of_parts(object, &assembly));
        assembly.named = shared.as_ref().map_or_else(|| claimed.clone(), |owners| owners.named.clone());
        // A part's node keeps its position in the assembly, wherever the part's origin is.
        let placement = match shared {
            Some(owners) => object_matrix.inverse() * owners.placement,
            None if plan.node.is_some() && thing.owner.is_some() => {
                object_matrix.inverse() * plan.placement(model, &model.order, Vec3::ZERO)
            }
            None => plan.placement(model, if claimed.is_empty() { &nodes } else { &model.order }, room),
        };
        assembly.placement = object_matrix * pose.matrix() * placement;
        // A node is drawn by the part that names it, or else by the one that names the nearest node above it.
        let is_anothers = |node: usize| {
            let mut below = model.with_parents(node).take_while(|above| Some(*above) != top);
            below.any(|above| assembly.named.contains(&above))
                || top.is_some_and(|top| claimed.contains(&top))
        };
        nodes.retain(|node| !model.nodes[*node].surfaces.is_empty() && !is_anothers(*node));
        self.assemblies.insert(object, Some(assembly));
        let short_name = |hand: ThingId| self.content().objects[hand.index()].short_name();
        let hands: Vec<(ThingId, &str, Vec3)> =
            thing.hands.iter().map(|(hand, place)| (*hand, short_name(*hand), *place)).collect();
        Some(ModelUse {
            model: index,
            nodes: nodes.into_iter().map(|node| node as u32).collect(),
            clips: rigging::clips(plan, model, log),
            bones: rigging::bones(plan, model, pose.matrix() * placement, &hands, log),
            placement,
        })
    }
}
