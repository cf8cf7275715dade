//! What is shown between two frames: where things are, how figures stand, and how hoses hang. Its state only
//! smooths the picture, and never affects the run.

mod bodies;
mod cord;
mod draping;
mod extent;
mod lettering;
mod looks;
mod picking;
mod placing;
mod spray;
mod working;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
pub use looks::View;
pub(crate) use picking::intersect_primitive;
use storm_model::{Bounds, Model, ModelPose, Surface};
use storm_protocol::{Body, Form, Frame, Piece, Pose, Stage, TICKS_PER_SECOND, Thing, ThingId};

use crate::animation::FrameTime;
use crate::block::Block;
use crate::drawing::SurfaceId;
use crate::figure::{Figure, Neighbour, Surroundings};
use crate::handle::Handle;
use crate::work::{GhostMemory, Inspection};
use bodies::Bodies;
use cord::Cord;
use placing::Placing;
use working::Working;

/// Figures that are further apart than this, in metres, are never in each other's way.
const NEIGHBOURHOOD: f32 = 2.0;

/// Things that are thinner than this, in metres, are nothing for a drop to land on, or a tool to keep clear of.
const THINNEST: f32 = 0.045;

pub struct Scene {
    pub stage: Arc<Stage>,
    /// Each model with its rest pose, or `None` if it cannot be read.
    models: Vec<Option<(Model, ModelPose)>>,
    /// For each piece of each look, the corners of its box in the piece's frame. Only shapes and models have them.
    piece_boxes: Vec<Vec<Option<[Vec3; 8]>>>,
    /// The bounds of each thing's look, in the thing's own frame.
    extents: Vec<Option<Bounds>>,
    /// How each thing is held and worked.
    handles: Vec<Handle>,
    bodies: Bodies,
    /// The things that are places, and the pieces that are cords. A large set has many other things, which an update
    /// then need not look at.
    pub(crate) places: Vec<ThingId>,
    cord_pieces: Vec<(ThingId, usize)>,
    placing: Placing,
    working: Working,
    figures: BTreeMap<ThingId, Figure>,
    /// The parts that figures wear, each with its figure.
    worn: Vec<[ThingId; 2]>,
    /// By thing and piece.
    cords: BTreeMap<(ThingId, usize), Cord>,
    /// In the order of their things.
    pub(crate) blocks: Vec<Block>,
    pub(crate) inspection: Inspection,
    pub(crate) ghost_memory: GhostMemory,
    seconds: f64,
    take: Option<u32>,
}

impl Scene {
    pub fn new(stage: Arc<Stage>) -> Self {
        let read = |files: &Arc<storm_protocol::ModelFiles>| {
            let warn = |error: &_| tracing::warn!("a model cannot be drawn: {error}");
            let model = Model::read(files).inspect_err(warn).ok()?;
            let rest = model.rest();
            Some((model, rest))
        };
        let worn = stage.all().filter(|(_, thing)| thing.is_worn);
        let mut scene = Self {
            models: stage.models.iter().map(read).collect(),
            piece_boxes: Vec::new(),
            extents: Vec::new(),
            bodies: Bodies::new(stage.things.len()),
            handles: Vec::new(),
            places: stage.all().filter(|(_, thing)| thing.is_place).map(|(id, _)| id).collect(),
            cord_pieces: Vec::new(),
            placing: Placing::new(stage.things.len()),
            working: Working::new(&stage),
            figures: BTreeMap::new(),
            worn: worn.filter_map(|(id, thing)| Some([id, thing.owner?])).collect(),
            cords: BTreeMap::new(),
            blocks: Vec::new(),
            inspection: Inspection::default(),
            ghost_memory: GhostMemory::default(),
            seconds: 0.0,
            take: None,
            stage,
        };
        scene.piece_boxes = scene.measure_pieces();
        scene.extents = scene.measure_looks();
        let handle = |(id, thing): (ThingId, &Thing)| {
            Handle::new(
                thing,
                scene.stage.look(id).map_or(&[], |look| &look.pieces),
                scene.extents[id.index()],
            )
        };
        scene.handles = scene.stage.all().map(handle).collect();
        let figure = |(id, thing): (ThingId, &Thing)| {
            let figure = scene.pieces(id).find_map(|piece| match &piece.form {
                Form::Figure(_) => Some(Figure::of_shapes(thing)),
                Form::Model(used) => {
                    Figure::of_model(thing, used, piece.pose, &scene.model(used.model as usize)?.0)
                }
                _ => None,
            })?;
            Some((id, figure))
        };
        scene.figures = scene.stage.all().filter_map(figure).collect();
        scene.cord_pieces = scene.find_cords();
        scene
    }

    fn model(&self, index: usize) -> Option<&(Model, ModelPose)> {
        self.models.get(index)?.as_ref()
    }

    fn pieces(&self, thing: ThingId) -> impl Iterator<Item = &Piece> {
        self.stage.look(thing).into_iter().flat_map(|look| &look.pieces)
    }

    pub fn surface(&self, (model, surface): SurfaceId) -> Option<&Surface> {
        self.model(model)?.0.surfaces.get(surface)
    }

    pub fn body(&self, thing: ThingId) -> Option<&Body> {
        self.bodies.get(thing)
    }

    /// The thing's pose as it is drawn, so a held thing is in the figure's hand.
    pub fn pose(&self, thing: ThingId) -> Pose {
        let pose = self.placing.pose(thing);
        Pose { position: pose.position + self.inspection.offset(thing), ..pose }
    }

    /// A thing, its carrier, that carrier's carrier, and so on.
    pub fn with_carriers(&self, thing: ThingId) -> impl Iterator<Item = ThingId> {
        self.bodies.with_carriers(thing)
    }

    /// Where a tool goes on the thing, as it is drawn. A gesture's `turn` is about this pose's Y.
    pub fn contact(&self, thing: ThingId) -> Pose {
        self.pose(thing) * self.handles[thing.index()].contact.pose
    }

    /// The points along each of a thing's cords, as they hang now.
    pub fn cord_points(&self, thing: ThingId) -> impl Iterator<Item = &[Vec3]> {
        self.cords.range((thing, 0)..=(thing, usize::MAX)).map(|(_, cord)| cord.points.as_slice())
    }

    /// Where a figure stands, once it has turned and stepped towards its work.
    pub fn root_pose(&self, thing: ThingId) -> Pose {
        self.figures.get(&thing).map_or(self.pose(thing), Figure::root)
    }

    pub(crate) fn eyes(&self, thing: ThingId) -> Pose {
        let usual = || self.pose(thing) * Pose::at(self.stage.thing(thing).size * Vec3::new(0.0, 0.93, 0.5));
        self.figures.get(&thing).map_or_else(usual, Figure::eyes)
    }

    /// A figure's head, or else the centre of the thing.
    pub fn head(&self, thing: ThingId) -> Vec3 {
        let middle = || self.own_bounds(thing).unwrap_or_else(|| self.whole_bounds(thing)).centre();
        self.figures.get(&thing).map_or_else(middle, Figure::head)
    }

    pub fn is_figure(&self, thing: ThingId) -> bool {
        self.figures.contains_key(&thing)
    }

    /// Shows `tick`, which lies between the two frames.
    pub fn update(&mut self, from: &Frame, to: &Frame, tick: f64) {
        self.update_some([from, to], tick, (0..self.stage.things.len() as u32).map(ThingId));
    }

    /// Like `update`, where only the `stale` things may differ from the frames of the last update.
    pub(crate) fn update_some(
        &mut self,
        [from, to]: [&Frame; 2],
        tick: f64,
        stale: impl Iterator<Item = ThingId>,
    ) {
        let seconds = tick / f64::from(TICKS_PER_SECOND);
        let is_continuous = self.take.replace(to.take) == Some(to.take) && seconds >= self.seconds;
        let time = FrameTime { seconds, step: is_continuous.then_some((seconds - self.seconds) as f32) };
        let span = to.tick.saturating_sub(from.tick) as f64;
        let share = if span > 0.0 { ((tick - from.tick as f64) / span) as f32 } else { 1.0 };
        self.seconds = seconds;
        self.bodies.blend([from, to], share, stale);
        self.working.apply(&self.stage, &self.handles, &mut self.bodies, time);
        self.move_blocks();

        if time.step.is_none() {
            self.placing.update(&self.stage, &self.handles, &self.bodies, &BTreeMap::new(), time);
        }
        let hands = self.move_figures(time);
        self.placing.update(&self.stage, &self.handles, &self.bodies, &hands, time);
        self.spread_members();
        self.hang_cords(time);
    }

    fn block(&self, id: ThingId) -> Option<Block> {
        let (thing, body) = (self.stage.thing(id), self.body(id).filter(|body| !body.is_held)?);
        let is_bulky = thing.is_solid || (thing.look.is_some() && thing.size.min_element() > THINNEST);
        (is_bulky && !self.is_figure(id)).then(|| {
            let pose = Pose { position: body.pose * (Vec3::Y * thing.size.y / 2.0), ..body.pose };
            Block { thing: id, pose, half: thing.size / 2.0, is_solid: thing.is_solid }
        })
    }

    fn move_blocks(&mut self) {
        for id in self.bodies.changed() {
            match (self.blocks.binary_search_by_key(id, |block| block.thing), self.block(*id)) {
                (Ok(place), Some(block)) => self.blocks[place] = block,
                (Ok(place), None) => _ = self.blocks.remove(place),
                (Err(place), Some(block)) => self.blocks.insert(place, block),
                (Err(_), None) => {}
            }
        }
    }

    /// Animates the figures. Returns the poses of their hands, and of what they hold and wear.
    fn move_figures(&mut self, time: FrameTime) -> BTreeMap<ThingId, Pose> {
        let neighbour = |(id, figure): (&ThingId, &Figure)| {
            let body = self.body(*id)?;
            let head = body.pose * (Vec3::Y * 0.92 * self.stage.thing(*id).size.y);
            let drawn = time.step.map(|_| (figure.root().position, figure.eyes().position));
            let (feet, head) = drawn.unwrap_or((body.pose.position, head));
            let is_busy = body.pace > 0.0 || body.acts.iter().any(|act| act.hand.is_some());
            Some(Neighbour { id: *id, feet, head, is_busy })
        };
        // Sorted along X, so that each figure checks only a strip of the others.
        let mut all: Vec<Neighbour> = self.figures.iter().filter_map(neighbour).collect();
        all.sort_by(|one, other| one.feet.x.total_cmp(&other.feet.x));
        let held = self.bodies.held_by_hands();
        let mut hands = BTreeMap::new();
        for Neighbour { id, feet, .. } in &all {
            let (Some(figure), Some(body)) = (self.figures.get_mut(id), self.bodies.get(*id)) else {
                continue;
            };
            let [first, last] = [-NEIGHBOURHOOD, NEIGHBOURHOOD]
                .map(|reach| all.partition_point(|other| other.feet.x < feet.x + reach));
            let poses = |thing: ThingId| {
                let body = self.bodies.get(thing);
                body.map(|body| self.placing.predicted_pose(thing, body)).unwrap_or_default()
            };
            let around = Surroundings {
                stage: &self.stage,
                bodies: self.bodies.all(),
                handles: &self.handles,
                poses: &poses,
                held: &held,
                blocks: &self.blocks,
                neighbours: &all[first..last],
            };
            let model = figure.model().and_then(|model| Some(&self.models.get(model)?.as_ref()?.0));
            figure.update(*id, body, &around, model, time);
            hands.extend(figure.hands());
        }
        let worn = |[part, wearer]: &[ThingId; 2]| {
            let upright = self.body(*wearer)?.pose.inverse() * self.body(*part)?.pose;
            Some((*part, self.figures.get(wearer)?.worn(upright)))
        };
        hands.extend(self.worn.iter().filter_map(worn));
        hands
    }
}
