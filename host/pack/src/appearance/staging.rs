//! Builds the stage, which a viewer receives before any frame. A model that cannot be read becomes a
//! placeholder.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use storm_protocol::{Form, Look, Piece, Pose, Primitive, Stage, Thing, ThingId};
use storm_world::{Audience, Content, ObjectId, ObjectSpec, Problem, Scope, Value, World};

use super::assembly::Assembly;
use super::figure::OutfitSpec;
use super::measure::Measured;
use super::piece::{LookSpec, PendingForm};
use super::{Appearance, Appearances, LoadedModel, ratio, to_viewer_pose};
use crate::tree::Log;
use crate::{Diagnostic, Location, Sources};

/// A stage, and the errors from reading its models.
pub struct Staged {
    pub stage: Stage,
    /// Each diagnostic names an object and its model.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that the models were read from.
    pub sources: Sources,
}

/// Builds a stage one object at a time.
pub(super) struct StageBuilder<'a> {
    pub(super) world: &'a World,
    pub(super) appearances: &'a Appearances,
    pub(super) staged: Staged,
    pub(super) models: BTreeMap<Location, Result<(u32, Rc<LoadedModel>), Problem>>,
    pub(super) assemblies: BTreeMap<ObjectId, Option<Assembly>>,
    /// Looks that every object with the same `LookSpec`, scale and measures can share.
    shared: BTreeMap<(*const LookSpec, [u32; 3], Vec<u64>), u32>,
}

impl Appearances {
    /// Adds the cameras, the things and their looks to a stage.
    pub(crate) fn stage(&self, world: &World, mut stage: Stage) -> Staged {
        (stage.cameras, stage.camera_weights) =
            self.cameras.iter().map(|(name, view, weight)| ((name.clone(), *view), *weight)).unzip();
        let mut builder = StageBuilder {
            world,
            appearances: self,
            staged: Staged { stage, diagnostics: Vec::new(), sources: Sources::default() },
            models: BTreeMap::new(),
            assemblies: BTreeMap::new(),
            shared: BTreeMap::new(),
        };
        for (position, spec) in world.content().objects.iter().enumerate() {
            builder.add(ObjectId::authored(position), spec);
        }
        let mut staged = builder.staged;
        // The starting facts are applied in order, and each takes the next slot.
        for part in
            (0..staged.stage.things.len()).map(ObjectId::authored).filter(|part| world.is_fastened(*part))
        {
            if let Some((site, relation)) = world.with_carriers(part).nth(1).zip(world.attachment(part))
                && let Some(site) = staged.stage.things.get_mut(site.slot())
            {
                site.filling_order = relation.slot() as u32;
            }
        }
        staged.stage.actors.sort_by_key(|actor| Some(*actor) != self.first_actor.map(id));
        staged.stage.problems = staged.diagnostics.iter().map(Diagnostic::brief).collect();
        staged
    }
}

fn id(object: ObjectId) -> ThingId {
    ThingId(object.slot() as u32)
}

impl<'a> StageBuilder<'a> {
    pub(super) fn content(&self) -> &'a Content {
        self.world.content()
    }

    pub(super) fn appearance(&self, object: ObjectId) -> &'a Appearance {
        &self.appearances.objects[object.slot()]
    }

    /// A part's starting pose, relative to its outermost owner.
    pub(super) fn pose_in_root(&self, part: ObjectId) -> Pose {
        let specs = self.content().with_owners(part).filter_map(|each| self.content().spec(each));
        specs
            .filter(|spec| spec.owner.is_some())
            .fold(Pose::default(), |inner, spec| to_viewer_pose(spec.pose) * inner)
    }

    fn add(&mut self, object: ObjectId, spec: &ObjectSpec) {
        let appearance = self.appearance(object);
        let hands = self.world.resources(object).into_iter().filter(|part| self.appearance(*part).has_arm);
        let place = |hand: ObjectId| (self.pose_in_root(object).inverse() * self.pose_in_root(hand)).position;
        let is_plain = |part: &ObjectId| self.content().objects[part.slot()].archetype.kinds.is_empty();
        let mut thing = Thing {
            name: spec.name.clone(),
            label: spec.label.clone(),
            owner: spec.owner.map(id),
            is_inert: (spec.archetype.kinds.is_empty()
                && self.content().all_parts(object).iter().all(is_plain))
                || self.world.is_resource(object),
            size: spec.archetype.size.as_vec3(),
            is_solid: spec.archetype.solid,
            socket: spec.archetype.socket.map(to_viewer_pose),
            exit: self.exit(object),
            filling_order: 0,
            lies: appearance.lies,
            is_worn: appearance.is_worn,
            is_place: appearance.is_place,
            hands: hands.map(|hand| (id(hand), place(hand))).collect(),
            ..Thing::default()
        };
        let measures = self.measures(object);
        appearance.handling.stage(&mut thing, |text| measures.get(text).copied().unwrap_or(0.0));
        thing.look = match &appearance.look {
            Some(plan) => Some(self.look(object, &thing, plan, &measures)),
            None => self.default_piece(object, spec).map(|piece| self.push(vec![piece])),
        };
        self.staged.stage.actors.extend(self.world.is_humanoid(object).then_some(id(object)));
        self.staged.stage.things.push(thing);
    }

    /// A move that is zero, or cannot be evaluated, is left out.
    fn exit(&self, object: ObjectId) -> Vec<Vec3> {
        let moves = self.appearances.cues(object).into_iter().flat_map(|cues| &cues.exit);
        let evaluate = |expression| match self.world.evaluate(expression, Audience::Author) {
            Ok(Value::Vector(vector)) => Some(vector.as_vec3()),
            _ => None,
        };
        moves.filter_map(evaluate).filter(|vector| vector.is_finite() && *vector != Vec3::ZERO).collect()
    }

    /// The value of each of an object's measures that can be evaluated, by its text.
    fn measures(&self, object: ObjectId) -> BTreeMap<&'a str, f64> {
        let all = self.appearances.cues(object).into_iter().flat_map(|cues| &cues.measures);
        all.filter_map(|(text, measure)| {
            Some((text.as_str(), self.world.evaluate(measure, Audience::Author).ok()?.as_number()))
        })
        .collect()
    }

    /// A default piece for an object with no look, so that nothing with a size is invisible by accident.
    fn default_piece(&self, object: ObjectId, spec: &ObjectSpec) -> Option<Piece> {
        if self.world.is_humanoid(object) {
            return Some(Piece::plain(Form::Figure(OutfitSpec::ROBOT.outfit(&spec.name))));
        }
        let has_look = |other: ObjectId| self.appearance(other).look.is_some();
        let is_shown =
            self.content().with_owners(object).chain(self.content().all_parts(object)).any(has_look);
        let size = spec.archetype.size.as_vec3();
        (!is_shown && !self.world.is_resource(object) && size.min_element() > 0.0).then(|| Piece {
            pose: Pose::at(Vec3::Y * size.y / 2.0),
            ..Piece::plain(Form::Shape { primitive: Primitive::Box, size, glows: false })
        })
    }

    fn push(&mut self, pieces: Vec<Piece>) -> u32 {
        self.staged.stage.looks.push(Look { pieces });
        self.staged.stage.looks.len() as u32 - 1
    }

    fn look(
        &mut self,
        object: ObjectId,
        thing: &Thing,
        plan: &Arc<LookSpec>,
        measures: &BTreeMap<&str, f64>,
    ) -> u32 {
        let size = self.content().objects[object.slot()].archetype.size;
        let drawn = self.appearance(object).drawn_size;
        let stretch = drawn.map_or(Vec3::ONE, |drawn| ratio(size, drawn));
        let value = |text: &str| measures.get(text).copied().unwrap_or(0.0);
        let used = plan.measured.iter().flat_map(|measured| &measured.measures);
        let values = used.map(|(text, _)| value(&text.value).to_bits()).collect();
        let key = (Arc::as_ptr(plan), stretch.to_array().map(f32::to_bits), values);
        if let Some(look) = self.shared.get(&key) {
            return *look;
        }
        let read =
            |measured: &Measured| LookSpec::read(&measured.resolved(value), plan.pack, &mut Log::default());
        let own = plan.measured.as_ref().map(read);
        let plan = own.as_ref().unwrap_or(plan);
        let scope = Scope::of_object(self.content(), object, plan.pack);
        let mut piece = |(piece, pending): &(Piece, Option<PendingForm>)| {
            let form = match pending {
                None => return Some(Piece { stretch, ..piece.clone() }),
                Some(PendingForm::Figure(wardrobe)) => Form::Figure(wardrobe.outfit(&thing.name)),
                Some(PendingForm::Cord { ends, length, width }) => {
                    let [one, other] = ends.each_ref().map(|end| scope.find_object(&end.value).ok().map(id));
                    Form::Cord { ends: [one?, other?], length: *length, width: *width }
                }
                Some(PendingForm::Model(model)) => {
                    let mut log = Log::default();
                    let used = self.model_use(object, thing, model, piece.pose, &mut log);
                    for diagnostic in log.0 {
                        let message = format!("{}: {}", thing.name, diagnostic.message);
                        self.staged.diagnostics.push(Diagnostic { message, ..diagnostic });
                    }
                    used.map_or(Form::Placeholder, Form::Model)
                }
            };
            Some(Piece { form, ..piece.clone() })
        };
        let pieces: Vec<Piece> = plan.pieces.iter().filter_map(&mut piece).collect();
        let look = self.push(pieces);
        if plan.pieces.iter().all(|(_, pending)| pending.is_none()) {
            self.shared.insert(key, look);
        }
        look
    }
}
