//! Describes requests and steps for the camera: which part is worked on, with what, and how it moves.

use storm_language::Localizer;
use storm_procedure::{Progress, Task};
use storm_protocol::{Handling, ShownGesture, ThingId, Work};
use storm_world::catalog::Verb;
use storm_world::means::Aspect;
use storm_world::{ObjectId, Request, Setting, Unit, Value, World};

use crate::presenter::thing_id;

/// The work of a request. Until the request runs, it has no gestures of its actor, and no `participants`.
pub(crate) fn work_of(
    request: &Request,
    verb: &Verb,
    (acts, participants): (&[ShownGesture], &[Value]),
    (world, localizer): (&World, &Localizer),
) -> Option<Work> {
    let mut things = request.targets.iter().filter_map(|target| thing_id(world, *target));
    let part = things.next()?;
    let site = things.next_back();
    let act = ShownGesture::latest_on(acts, part, site);
    let declared = world.catalog().kind(verb.kind).gestures.first().map(|gesture| gesture.name.as_str());
    let handling = match (act.map(|act| act.gesture.as_str()).or(declared), site) {
        (Some("look" | "inspect"), _) => Handling::Look,
        (Some("insert"), Some(_)) => Handling::Insert,
        (Some("put"), Some(_)) => Handling::Put,
        (Some("turn" | "steady" | "strike"), _) => Handling::Touch,
        _ if detaches(verb, request.targets[0], world) => Handling::Remove,
        _ => Handling::Touch,
    };
    // A request may name a whole and take one thing off it, as unlocking a machine takes its padlock.
    let is_taken_off = |object: &ObjectId| {
        world.with_carriers(*object).nth(1) == request.targets.first().copied()
            && detaches(verb, *object, world)
    };
    let taken_off = participants.iter().filter_map(Value::as_object).find(is_taken_off);
    let (part, handling) = match taken_off.and_then(|object| thing_id(world, object)) {
        Some(taken_off) if handling == Handling::Touch => (taken_off, Handling::Remove),
        _ => (part, handling),
    };
    let is_quantity = |setting: &&Setting| {
        setting.value_type.unit != Unit::NONE && matches!(setting.value, Value::Number(_))
    };
    let words = |setting: &Setting| localizer.datum(&world.datum(&setting.value, &setting.value_type.unit));
    Some(Work {
        part,
        site,
        actor: thing_id(world, request.actor),
        tool: act.and_then(|act| act.tool).filter(|tool| *tool != part),
        values: request.settings.iter().filter(is_quantity).map(words).collect(),
        handling,
    })
}

/// Whether a verb says that it changes the relation that fastens an object.
fn detaches(verb: &Verb, object: ObjectId, world: &World) -> bool {
    let attachment = world.attachment(object).and_then(|relation| world.roles(relation));
    world.is_fastened(object)
        && attachment.is_some_and(|(kind, _)| verb.aspects.contains(&Aspect::Relation(kind)))
}

/// The things that a step names, without its people. A question's answer is left out, since it must stay secret.
pub(crate) fn things_of_step(step: usize, progress: &Progress, world: &World) -> Vec<ThingId> {
    let step = &progress.procedure().steps[step];
    let formulas = match &step.task {
        Task::Do { targets, .. } => targets.as_slice(),
        _ => step.goal.as_slice(),
    };
    let named = formulas
        .iter()
        .flat_map(|formula| progress.with_closure(formula, world, |closure| closure.objects(world)));
    let mut things: Vec<_> = named
        .filter(|object| !world.is_humanoid(*object))
        .filter_map(|object| thing_id(world, object))
        .collect();
    things.sort();
    things.dedup();
    things
}
