//! Turns a world into what a viewer draws. It never changes the world.

mod changes;

use std::sync::{Arc, OnceLock};

use changes::Dialled;
pub use changes::Follower;
use storm_language::Localizer;
use storm_pack::{Blueprint, Diagnostic, Scenario, Sources, Staged, to_viewer_pose};
use storm_protocol::{Body, Dial, Frame, Pose, Ramp, ShownGesture, Stage, ThingId, Work};
use storm_world::declarations::Placement;
use storm_world::{Audience, CurrentGesture, Expression, Gesture, ObjectId, Value, World};

use storm_script::KEYWORDS;

use crate::units::{for_screen, units_of};
use crate::work::work_of;

const _: () = assert!(storm_protocol::TICKS_PER_SECOND == storm_world::TICKS_PER_SECOND);

/// Holds the stage of one content version in one language, and makes its frames.
pub struct Presenter {
    pub(crate) scenario: Arc<Scenario>,
    pub localizer: Localizer,
    pub stage: Arc<Stage>,
    /// The errors in models, whose things are drawn as placeholders.
    pub model_errors: Vec<Diagnostic>,
    pub sources: Sources,
    dialled: OnceLock<Dialled>,
}

/// The viewer's id for an object. None for a relation.
pub(crate) fn thing_id(world: &World, object: ObjectId) -> Option<ThingId> {
    world.content().spec(object).map(|_| ThingId(object.slot() as u32))
}

pub(crate) fn object(thing: ThingId) -> ObjectId {
    ObjectId::authored(thing.index())
}

pub(crate) fn title(scenario: &Scenario, localizer: &Localizer) -> String {
    localizer.language.translation("title").unwrap_or_else(|| scenario.title.clone())
}

impl Presenter {
    pub(crate) fn new(
        scenario: &Arc<Scenario>,
        world: &World,
        players: &[ObjectId],
        localizer: Localizer,
    ) -> Self {
        let localizer = for_screen(&localizer, || units_of(scenario.procedure.as_deref()));
        let Staged { mut stage, diagnostics: model_errors, sources } = scenario.stage(world);
        stage.title = title(scenario, &localizer);
        stage.language = localizer.language.tag.clone();
        stage.is_right_to_left = localizer.language.is_right_to_left();
        stage.is_for_trainee = !players.is_empty();
        stage.about = localizer.language.translation("about").unwrap_or(stage.about);
        stage.things.iter_mut().for_each(|thing| thing.label = localizer.label(&thing.name, &thing.label));
        stage.texts = localizer.language.texts("ui-", &["actor", "thing", "count"]);
        let pictures = scenario.procedure.iter().flat_map(|procedure| &procedure.pictures);
        stage.pictures = pictures.map(|picture| picture.bytes.clone()).collect();
        if players.is_empty() {
            let is_thing = |(_, plan): &&(_, Arc<Blueprint>)| plan.archetype.size != glam::DVec3::ZERO;
            let things = scenario.types.iter().filter(is_thing);
            stage.library = things.map(|(name, plan)| (name.short.clone(), plan.doc.clone())).collect();
            stage.library.sort();
            stage.library.dedup_by(|one, other| one.0 == other.0);
        } else {
            stage.actors.retain(|actor| players.iter().any(|player| player.slot() == actor.index()));
            // The scenario's script also commands actors that the trainee does not play.
            stage.has_script = false;
        }
        let verbs = world.catalog().verbs().map(|verb| verb.name.as_str());
        let trees = scenario.tree_set.trees.iter().map(|tree| tree.name.short.as_str());
        stage.words =
            verbs.chain(trees).chain(KEYWORDS).chain(["stop", "answer"]).map(str::to_owned).collect();
        stage.agents =
            scenario.tree_set.agents.iter().filter_map(|(agent, _)| thing_id(world, *agent)).collect();
        Self {
            scenario: scenario.clone(),
            localizer,
            stage: Arc::new(stage),
            model_errors,
            sources,
            dialled: OnceLock::new(),
        }
    }

    /// A client may send any id, so an id that the stage lacks counts as none.
    pub(crate) fn known(&self, thing: Option<ThingId>) -> Option<ThingId> {
        thing.filter(|thing| thing.index() < self.stage.things.len())
    }

    /// A frame with only its tick and its bodies filled in.
    pub fn frame(&self, world: &World) -> Frame {
        let bodies = self.bodies(world, self.things().collect(), &self.gesturing(world));
        Frame {
            tick: world.tick(),
            bodies: bodies.into_iter().map(|(_, body)| body).collect(),
            ..Frame::default()
        }
    }

    fn things(&self) -> impl Iterator<Item = ObjectId> + use<> {
        (0..self.stage.things.len()).map(ObjectId::authored)
    }

    fn authored_gestures(&self, object: ObjectId) -> &[Gesture] {
        self.scenario.appearances.cues(object).map_or(&[], |cues| &cues.gestures)
    }

    /// The objects and relations that can make gestures.
    fn gesturing(&self, world: &World) -> Vec<ObjectId> {
        let may_gesture = |object: &ObjectId| {
            world.may_gesture(*object, &self.scenario.appearances.gestures)
                || !self.authored_gestures(*object).is_empty()
        };
        world.objects().filter(may_gesture).collect()
    }

    /// The bodies of these things, and of whoever makes a gesture, in the order of the stage.
    fn bodies(
        &self,
        world: &World,
        mut things: Vec<ObjectId>,
        gesturing: &[ObjectId],
    ) -> Vec<(ThingId, Option<Body>)> {
        let current = |object: &ObjectId| {
            world.current_gestures(
                *object,
                self.authored_gestures(*object),
                &self.scenario.appearances.gestures,
            )
        };
        let mut performances: Vec<_> = gesturing.iter().flat_map(current).collect();
        performances.sort_by_key(|performance| performance.since);
        things.extend(performances.iter().map(|performance| performance.performer));
        things.retain(|thing| thing.slot() < self.stage.things.len());
        things.sort();
        things.dedup();
        let mut bodies: Vec<_> =
            things.iter().map(|thing| (ThingId(thing.slot() as u32), self.body(world, *thing))).collect();
        for performance in performances {
            let place = things.binary_search(&performance.performer).ok();
            if let Some(body) = place.and_then(|place| bodies[place].1.as_mut()) {
                body.acts.push(self.act(world, performance));
            }
        }
        for (actor, (_, body)) in things.into_iter().zip(&mut bodies) {
            let Some(body) = body.as_mut().filter(|body| body.doing.is_some()) else { continue };
            let work = world
                .active_requests(actor)
                .pop()
                .and_then(|relation| self.work_with(&body.acts, world, relation));
            body.work = work.map(Box::new);
        }
        bodies
    }

    /// The work of one running request.
    pub(crate) fn work(&self, world: &World, relation: ObjectId) -> Option<Work> {
        let gestures = world.current_gestures(relation, &[], &self.scenario.appearances.gestures);
        let acts: Vec<_> = gestures.into_iter().map(|gesture| self.act(world, gesture)).collect();
        self.work_with(&acts, world, relation)
    }

    fn work_with(&self, acts: &[ShownGesture], world: &World, relation: ObjectId) -> Option<Work> {
        let (request, verb) = world.request_of(relation)?;
        work_of(&request, verb, (acts, world.roles(relation)?.1), (world, &self.localizer))
    }

    fn body(&self, world: &World, object: ObjectId) -> Option<Body> {
        let carrier = world.with_carriers(object).nth(1);
        // A look is what anyone in the scene could see, so it may follow a hidden field.
        let read = |dial: &Expression| world.evaluate(dial, Audience::Author).ok();
        let dial = |dial: &Option<Expression>| match dial.as_ref().and_then(read) {
            Some(Value::Number(number)) => Dial::value_of(number),
            Some(other) => f32::from(other.is_true()),
            None => 0.0,
        };
        let dials = self.scenario.appearances.cues(object).map_or(&[][..], |cues| &cues.dials);
        let ramp = |(position, dial): (u32, &Option<Expression>)| {
            let (start, rate) = world.ramp(dial.as_ref()?)?;
            Some(Ramp { dial: Dial(position), start, rate })
        };
        let doing = world.active_requests(object).pop().and_then(|relation| world.describe(relation));
        let mut body = Body {
            pose: to_viewer_pose(world.pose(object)?),
            carrier: carrier.and_then(|carrier| thing_id(world, carrier)),
            is_held: carrier.is_some_and(|hand| holds(world, hand, object)),
            is_fastened: world.is_fastened(object),
            pace: world.pace(object) as f32,
            dials: dials.iter().map(dial).collect(),
            ramps: (0..).zip(dials).filter_map(ramp).collect(),
            acts: Vec::new(),
            work: None,
            doing: doing.map(|phrase| self.localizer.localize(&phrase)),
        };
        body.follow_ramps(world.tick());
        Some(body)
    }

    fn act(&self, world: &World, performance: CurrentGesture) -> ShownGesture {
        let hands = &self.stage.things[performance.performer.slot()].hands;
        let is_hand = |object: &ObjectId| hands.iter().any(|(hand, _)| hand.index() == object.slot());
        let grasp = |means: &ObjectId| {
            let hand = world.with_carriers(*means).find(is_hand)?;
            Some((hand, world.with_carriers(*means).take_while(|each| *each != hand).last()))
        };
        let (hand, tool): (Option<ObjectId>, Option<Option<ObjectId>>) =
            performance.instruments.iter().find_map(grasp).unzip();
        // A loose part that no hand holds, such as a meter's probe, is put in by a free hand.
        let is_fetched = |part: &&ObjectId| {
            let is_loose = world.content().spec(**part).is_some_and(|spec| spec.loose);
            performance.name == "insert" && is_loose && tool != Some(Some(**part))
        };
        let (hand, tool) = performance
            .instruments
            .first()
            .filter(is_fetched)
            .map_or((hand, tool), |part| (None, Some(Some(*part))));
        let placement = match performance.name.as_str() {
            "put" => Some(Placement::Top),
            "insert" => Some(Placement::Socket),
            _ => None,
        };
        let landing = || -> Option<Pose> {
            let target = performance.target?;
            Some(to_viewer_pose(world.pose(target)?.then(world.placed(tool??, target, placement?))))
        };
        let id = |object: Option<ObjectId>| thing_id(world, object?);
        ShownGesture {
            landing: landing(),
            turn: f32::from(performance.turn > 0.0) - f32::from(performance.turn < 0.0),
            since: performance.since,
            beat: performance.beat.map(|beat| beat as f32),
            target: id(performance.target),
            hand: id(hand),
            tool: id(tool.flatten()),
            gesture: performance.name,
        }
    }
}

fn holds(world: &World, hand: ObjectId, thing: ObjectId) -> bool {
    world.is_resource(hand) && world.held_by(hand).iter().any(|(held, _)| *held == thing)
}
