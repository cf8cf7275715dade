//! Follows the requests of a run, and tells work from errands: walking, fetching, and making a tool ready.

use std::collections::{BTreeMap, BTreeSet};

use storm_protocol::{Motion, Operation, Stage, ThingId, Work};
use storm_world::{Event, ObjectId, Phrase, Request, World};

use crate::Presenter;
use crate::presenter::{object, thing_id};

/// In metres. An empty-handed request that takes its actor further than this is a walk.
const STRIDE: f64 = 0.2;

/// A request that has begun.
pub(super) struct Deed {
    pub(super) operation: Operation,
    pub(super) description: Phrase,
    pub(super) is_errand: bool,
    pub(super) is_mistake: bool,
    /// What the part has come off, or been fastened to.
    mount: Option<ThingId>,
}

#[derive(Default)]
pub(super) struct DeedLog {
    deeds: Vec<Deed>,
    /// By relation: the position of its deed, and the world before it began.
    running: BTreeMap<ObjectId, (usize, World)>,
    /// A request that began and ended within the latest tick, and so left no relation to examine.
    instant: Option<Phrase>,
    /// The actor and the verb of each mistaken request that has yet to begin, since its actor walks there first.
    mistakes: BTreeSet<(ObjectId, String)>,
}

fn held_by(actor: ObjectId, world: &World) -> BTreeSet<ObjectId> {
    world.resources(actor).into_iter().flat_map(|hand| world.held_by(hand)).map(|(held, _)| held).collect()
}

impl Deed {
    fn begin(work: Work, verb: &str, description: Phrase, tick: u64) -> Self {
        let operation =
            Operation { work, verb: verb.to_owned(), from: tick, until: tick, motion: Motion::Stays };
        Self { operation, description, is_errand: false, is_mistake: false, mount: None }
    }

    fn end(&mut self, before: &World, after: &World) {
        let work = &self.operation.work;
        let part = object(work.part);
        let seat = |world: &World| (world.is_fastened(part), world.with_carriers(part).nth(1));
        self.operation.until = after.tick();
        let fastened_in = [after, before].into_iter().find(|world| world.is_fastened(part));
        self.mount = fastened_in.and_then(|world| thing_id(world, seat(world).1?));
        let Some(actor) = work.actor.map(object) else { return };
        let [held_before, held_after] = [before, after].map(|world| held_by(actor, world));
        self.operation.motion = match seat(before) == seat(after) {
            true => Motion::Stays,
            false if held_after.contains(&part) || (before.is_fastened(part) && !after.is_fastened(part)) => {
                Motion::Leaves
            }
            false => Motion::Arrives,
        };
        let is_loose = |thing: &ObjectId| !before.is_fastened(*thing) && !after.is_fastened(*thing);
        let is_fetching =
            held_before != held_after && held_before.symmetric_difference(&held_after).all(is_loose);
        let poses = before.pose(actor).zip(after.pose(actor));
        let has_walked = poses.is_some_and(|(from, to)| from.position.distance(to.position) > STRIDE);
        self.is_errand = work.tool.is_none_or(|tool| tool == work.part) && (is_fetching || has_walked);
    }
}

impl DeedLog {
    pub(super) fn deeds(&self) -> &[Deed] {
        &self.deeds
    }

    /// Notes a request that has just been made. It replaces any earlier one of its actor that has not begun.
    pub(super) fn expect(&mut self, request: &Request, is_mistake: bool) {
        self.mistakes.retain(|(actor, _)| *actor != request.actor);
        self.mistakes.extend(is_mistake.then(|| (request.actor, request.verb.clone())));
    }

    /// A rule has been broken, which is laid on the latest deed.
    pub(super) fn blame_latest(&mut self) {
        self.deeds.last_mut().into_iter().for_each(|deed| deed.is_mistake = true);
    }

    fn add(&mut self, mut deed: Deed) {
        let Operation { work, verb, .. } = &deed.operation;
        deed.is_mistake =
            work.actor.is_some_and(|actor| self.mistakes.remove(&(object(actor), verb.clone())));
        self.deeds.push(deed);
    }

    pub(super) fn observe(&mut self, event: &Event, [before, after]: [&World; 2], presenter: &Presenter) {
        // A bystander's requests are no part of the job.
        let has_role = |actor: ObjectId| {
            presenter
                .scenario
                .procedure
                .iter()
                .flat_map(|procedure| &procedure.roles)
                .any(|role| role.actor == actor)
        };
        match event {
            Event::Began { relation, is_requested: true, description, .. } => {
                self.instant = (!after.exists(*relation)).then(|| description.clone());
                if let Some((work, verb)) = presenter.work(after, *relation).zip(after.verb_of(*relation))
                    && work.actor.map(object).is_some_and(has_role)
                {
                    self.running.insert(*relation, (self.deeds.len(), before.clone()));
                    self.add(Deed::begin(work, verb, description.clone(), after.tick()));
                }
            }
            Event::Established { relation } | Event::Ended { relation, .. } => {
                if let Some((position, start)) = self.running.remove(relation) {
                    self.deeds[position].end(&start, after);
                }
            }
            Event::Performed(request) if has_role(request.actor) => {
                let part = request.targets.first().and_then(|target| thing_id(after, *target));
                if let Some((description, part)) = self.instant.take().zip(part) {
                    let work = Work { actor: thing_id(after, request.actor), ..Work::on(part) };
                    let mut deed = Deed::begin(work, &request.verb, description, before.tick());
                    deed.end(before, after);
                    self.add(deed);
                }
            }
            _ => {}
        }
    }

    /// Returns the deeds, and the tools that they used.
    pub(super) fn finish(mut self, last: u64, stage: &Stage) -> (Vec<Deed>, Vec<ThingId>) {
        self.running.into_values().for_each(|(position, _)| self.deeds[position].operation.until = last);
        let whole = |thing: ThingId| stage.with_owners(thing).last().unwrap_or(thing);
        let held = self.deeds.iter().filter(|deed| !deed.is_errand).filter_map(|deed| {
            deed.operation.work.tool.filter(|tool| *tool != deed.operation.work.part).map(whole)
        });
        let mut known: BTreeSet<_> = held.collect();
        let mut tools = Vec::new();
        for Deed { operation: Operation { work, motion, .. }, is_errand, mount, .. } in &mut self.deeds {
            // Fitting a bit to its handle only makes a tool ready.
            let is_on_tool = mount.is_some_and(|mount| known.contains(&whole(mount)));
            if *motion != Motion::Stays && is_on_tool && whole(work.part) == work.part {
                known.insert(work.part);
                *is_errand = true;
            }
            let used = work.tool.into_iter().chain([work.part]).map(whole);
            for tool in used.filter(|thing| known.contains(thing)) {
                tools.extend((!tools.contains(&tool)).then_some(tool));
            }
        }
        (self.deeds, tools)
    }
}

/// The operations of a step that was done at `tick`. An errand counts only where it is what the step asks for.
pub(super) fn essential(deeds: &[Deed], tick: u64, subjects: &[Operation]) -> Vec<Operation> {
    let has_work = deeds.iter().any(|deed| !deed.is_errand);
    let is_essential = |(position, deed): &(usize, &Deed)| {
        let part = deed.operation.work.part;
        let later = &deeds[position + 1..];
        let is_asked_for = || {
            subjects.iter().any(|subject| subject.work.part == part)
                && later.iter().all(|other| other.operation.work.part != part)
        };
        !deed.is_errand || (later.is_empty() && deed.operation.until >= tick) || (!has_work && is_asked_for())
    };
    deeds.iter().enumerate().filter(is_essential).map(|(_, deed)| deed.operation.clone()).collect()
}
