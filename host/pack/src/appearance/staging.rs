//! Builds what a viewer is sent first. A model that cannot be read becomes a placeholder.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use storm_model::Model;
use storm_protocol::{Form, Look, ModelUse, Piece, Pose, Primitive, Stage, Thing, ThingId};
use storm_world::{Content, ObjectId, ObjectSpec, Problem, Scope, World};

use super::figure::Wardrobe;
use super::model::{ModelPlan, find_node};
use super::piece::{Pending, Plan};
use super::{Appearance, Appearances, ReadModel, ratio, read_model, rigging, shown};
use crate::tree::{Log, Text};
use crate::{Diagnostic, Location, Scenario};

pub struct Staged {
    pub stage: Stage,
    /// Each names an object and its model.
    pub faults: Vec<Diagnostic>,
    /// Those that models were read from, or should have been.
    pub files: Vec<Location>,
}

/// A model as one object and its parts use it.
#[derive(Clone)]
struct Assembly {
    model: u32,
    read: Rc<ReadModel>,
    /// From the model's space to that of the outermost owner.
    placement: Affine3A,
}

struct Stager<'a> {
    world: &'a World,
    appearances: &'a Appearances,
    staged: Staged,
    models: BTreeMap<Location, Result<(u32, Rc<ReadModel>), Problem>>,
    assemblies: BTreeMap<ObjectId, Option<Assembly>>,
    /// Looks that are the same for every object of one plan and size.
    shared: BTreeMap<(*const Plan, [u32; 3]), u32>,
}

impl Scenario {
    /// `world` is any moment of a run of this scenario.
    pub fn stage(&self, world: &World) -> Staged {
        let stage: Stage = Stage {
            title: self.title.clone(),
            about: self.about.split_whitespace().collect::<Vec<&str>>().join(" "),
            cameras: self.appearances.cameras.clone(),
            has_script: self.script.is_some(),
            ..Stage::default()
        };
        let mut stager: Stager<'_> = Stager {
            world,
            appearances: &self.appearances,
            staged: Staged { stage, faults: Vec::new(), files: Vec::new() },
            models: BTreeMap::new(),
            assemblies: BTreeMap::new(),
            shared: BTreeMap::new(),
        };
        self.content
            .objects
            .iter()
            .enumerate()
            .for_each(|(position, spec)| stager.add(ObjectId::authored(position), spec));
        let mut staged: Staged = stager.staged;
        staged.stage.problems = staged.faults.iter().map(Diagnostic::brief).collect();
        staged
    }
}

fn id(object: ObjectId) -> ThingId {
    ThingId(object.slot() as u32)
}

impl<'a> Stager<'a> {
    fn content(&self) -> &'a Content {
        self.world.content()
    }

    fn appearance(&self, object: ObjectId) -> &'a Appearance {
        &self.appearances.blueprints[object.slot()].appearance
    }

    /// Where a part starts within its outermost owner.
    fn within_top(&self, part: ObjectId) -> Pose {
        let specs = self.content().with_owners(part).filter_map(|each| self.content().spec(each));
        specs
            .filter(|spec| spec.owner.is_some())
            .fold(Pose::default(), |inner, spec| shown(spec.pose) * inner)
    }

    fn add(&mut self, object: ObjectId, spec: &ObjectSpec) {
        let appearance: &Appearance = self.appearance(object);
        let hands = self.world.resources(object).into_iter().filter(|part| self.appearance(*part).has_arm);
        let place = |hand: ObjectId| (self.within_top(object).inverse() * self.within_top(hand)).position;
        let is_plain = |part: &ObjectId| self.content().objects[part.slot()].makeup.kinds.is_empty();
        let mut thing: Thing = Thing {
            name: spec.name.clone(),
            label: spec.label.clone(),
            owner: spec.owner.map(id),
            is_inert: (spec.makeup.kinds.is_empty() && self.content().all_parts(object).iter().all(is_plain))
                || self.world.is_resource(object),
            size: spec.makeup.size.as_vec3(),
            is_solid: spec.makeup.solid,
            look: None,
            grip: appearance.grip,
            tip: appearance.tip,
            lies: appearance.lies,
            hands: hands.map(|hand| (id(hand), place(hand))).collect(),
        };
        thing.look = match &appearance.look {
            Some(plan) => Some(self.look(object, &thing, plan)),
            None => self.stand_in(object, spec).map(|piece| self.push(vec![piece])),
        };
        self.staged.stage.actors.extend(self.world.is_humanoid(object).then_some(id(object)));
        self.staged.stage.things.push(thing);
    }

    /// So that what takes up room is never invisible by oversight.
    fn stand_in(&self, object: ObjectId, spec: &ObjectSpec) -> Option<Piece> {
        if self.world.is_humanoid(object) {
            return Some(Piece::plain(Form::Figure(Wardrobe::ROBOT.outfit(&spec.name))));
        }
        let has_look = |other: ObjectId| self.appearance(other).look.is_some();
        let is_shown: bool =
            self.content().with_owners(object).chain(self.content().all_parts(object)).any(has_look);
        let size: Vec3 = spec.makeup.size.as_vec3();
        (!is_shown && !self.world.is_resource(object) && size.min_element() > 0.0).then(|| Piece {
            pose: Pose::at(Vec3::Y * size.y / 2.0),
            ..Piece::plain(Form::Shape { primitive: Primitive::Box, size, glows: false })
        })
    }

    fn push(&mut self, pieces: Vec<Piece>) -> u32 {
        self.staged.stage.looks.push(Look { pieces });
        self.staged.stage.looks.len() as u32 - 1
    }

    fn look(&mut self, object: ObjectId, thing: &Thing, plan: &Arc<Plan>) -> u32 {
        let (size, drawn): (DVec3, Option<DVec3>) =
            (self.content().objects[object.slot()].makeup.size, self.appearance(object).drawn_size);
        let stretch: Vec3 = drawn.map_or(Vec3::ONE, |drawn| ratio(size, drawn));
        let key: (*const Plan, [u32; 3]) = (Arc::as_ptr(plan), stretch.to_array().map(f32::to_bits));
        if let Some(look) = self.shared.get(&key) {
            return *look;
        }
        let scope: Scope<'_> = Scope::of_object(self.content(), object, plan.pack);
        let mut piece = |(piece, pending): &(Piece, Option<Pending>)| {
            let form: Form = match pending {
                None => return Some(Piece { stretch, ..piece.clone() }),
                Some(Pending::Figure(wardrobe)) => Form::Figure(wardrobe.outfit(&thing.name)),
                Some(Pending::Cord { ends, length, width }) => {
                    let [one, other] = ends.each_ref().map(|end| scope.find_object(&end.value).ok().map(id));
                    Form::Cord { ends: [one?, other?], length: *length, width: *width }
                }
                Some(Pending::Model(model)) => {
                    let mut log: Log = Log::default();
                    let used: Option<ModelUse> = self.model_use(object, thing, model, piece.pose, &mut log);
                    let named = |fault: Diagnostic| Diagnostic {
                        message: format!("{}: {}", thing.name, fault.message),
                        ..fault
                    };
                    self.staged.faults.extend(log.0.into_iter().map(named));
                    used.map_or(Form::Placeholder, Form::Model)
                }
            };
            Some(Piece { form, ..piece.clone() })
        };
        let pieces: Vec<Piece> = plan.pieces.iter().filter_map(&mut piece).collect();
        let look: u32 = self.push(pieces);
        if plan.pieces.iter().all(|(_, pending)| pending.is_none()) {
            self.shared.insert(key, look);
        }
        look
    }

    fn read(&mut self, path: &Text) -> Result<(u32, Rc<ReadModel>), Diagnostic> {
        let folders = self.appearances.folders.iter().find(|(file, ..)| Arc::ptr_eq(file, &path.origin.file));
        let (_, folder, pack) =
            folders.ok_or_else(|| path.report(Problem::new("this path starts from no folder")))?;
        let (file, staged): (Location, &mut Staged) = (folder.join(&path.value), &mut self.staged);
        let read = self.models.entry(file.identity()).or_insert_with(|| {
            let read: ReadModel = read_model(&file, pack, &mut staged.files)?;
            staged.stage.models.push(read.files.clone());
            Ok((staged.stage.models.len() as u32 - 1, Rc::new(read)))
        });
        read.clone().map_err(|problem| path.report(problem))
    }

    /// The nodes that an object's parts show of a model, and so take out of its own look.
    fn claimed(&mut self, object: ObjectId, assembly: &Assembly) -> BTreeSet<usize> {
        let mut claimed: BTreeSet<usize> = BTreeSet::new();
        for part in self.content().all_parts(object) {
            for (_, pending) in self.appearance(part).look.iter().flat_map(|plan| &plan.pieces) {
                let Some(Pending::Model(plan)) = pending else { continue };
                let is_same: bool = plan
                    .file
                    .as_ref()
                    .is_none_or(|file| self.read(file).is_ok_and(|read| read.0 == assembly.model));
                let node = plan
                    .node
                    .iter()
                    .filter(|_| is_same)
                    .flat_map(|node| find_node(&assembly.read.model, node, true));
                claimed.extend(node.flat_map(|node| assembly.read.model.subtree(node)));
            }
        }
        claimed
    }

    fn model_use(
        &mut self,
        object: ObjectId,
        thing: &Thing,
        plan: &ModelPlan,
        pose: Pose,
        log: &mut Log,
    ) -> Option<ModelUse> {
        let inherited: Option<Option<Assembly>> =
            self.content().with_owners(object).skip(1).find_map(|owner| self.assemblies.get(&owner)).cloned();
        self.assemblies.entry(object).or_default();
        let (index, read): (u32, Rc<ReadModel>) = match (&plan.file, &inherited) {
            (Some(file), _) => log.keep(self.read(file))?,
            // If the owner's model is broken, that has been said.
            (None, Some(owners)) => owners.clone().map(|assembly| (assembly.model, assembly.read))?,
            (None, None) => {
                return log.keep(Err(plan
                    .origin
                    .report(Problem::new("a `node` needs a `model`, here or in an owner's look"))));
            }
        };
        let model: &Model = &read.model;
        let mut nodes: Vec<usize> = match &plan.node {
            Some(node) => model.subtree(log.keep(find_node(model, node, true))?),
            None => model.order.clone(),
        };
        if nodes.iter().all(|node| model.nodes[*node].surfaces.is_empty()) {
            return log.keep(Err(plan
                .node
                .as_ref()?
                .origin
                .report(Problem::new("this node has no mesh in it or below it"))));
        }
        let own: Affine3A = self.within_top(object).matrix();
        let room: Vec3 = thing.size * if self.world.is_humanoid(object) { Vec3::Y } else { Vec3::ONE };
        let mut assembly: Assembly =
            Assembly { model: index, read: read.clone(), placement: Affine3A::IDENTITY };
        let claimed: BTreeSet<usize> = self.claimed(object, &assembly);
        // A part's node stays where the assembly has it, wherever the part's own origin is.
        let placement: Affine3A =
            match inherited.flatten().filter(|owners| owners.model == index && plan.node.is_some()) {
                Some(owners) => own.inverse() * owners.placement,
                None if plan.node.is_some() && thing.owner.is_some() => {
                    own.inverse() * plan.placement(model, &model.order, Vec3::ZERO)
                }
                None => plan.placement(model, if claimed.is_empty() { &nodes } else { &model.order }, room),
            };
        assembly.placement = own * pose.matrix() * placement;
        self.assemblies.insert(object, Some(assembly));
        nodes.retain(|node| !claimed.contains(node) && !model.nodes[*node].surfaces.is_empty());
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
