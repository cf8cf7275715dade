//! Tells a step's own work from whatever else a script did before it: mistakes, idle looks, and work on other steps.

use std::collections::BTreeSet;

use storm_procedure::{Progress, Task};
use storm_protocol::Handling;
use storm_world::{ObjectId, World};

use super::operations::Deed;
use crate::presenter::object;
use crate::work::things_of_step;

/// The objects that a step names or reads.
fn objects_of(step: usize, progress: &Progress, world: &World) -> BTreeSet<ObjectId> {
    let read = progress.reads(step, world).into_iter().filter_map(|read| read.object);
    read.chain(things_of_step(step, progress, world).into_iter().map(object)).collect()
}

/// How many of the deeds that led up to a step came before its own work. That work is what follows the last detour.
pub(super) fn count(deeds: &[Deed], step: usize, progress: &Progress, world: &World) -> usize {
    let own = objects_of(step, progress, world);
    let others = progress.due().into_iter().filter(|other| *other != step);
    let others: Vec<_> = others
        .map(|other| (progress.step_progress(other).since, objects_of(other, progress, world)))
        .collect();
    // Any reading may bear on a question.
    let is_question = matches!(progress.procedure().steps[step].task, Task::Ask(_));
    let is_detour = |deed: &Deed| {
        let work = &deed.operation.work;
        let is_among = |objects: &BTreeSet<ObjectId>| {
            work.site.into_iter().chain([work.part]).any(|thing| objects.contains(&object(thing)))
        };
        let is_for_other =
            || others.iter().any(|(since, objects)| *since <= deed.operation.from && is_among(objects));
        let is_idle_look = work.handling == Handling::Look && !is_question;
        deed.is_mistake || (!deed.is_errand && !is_among(&own) && (is_idle_look || is_for_other()))
    };
    deeds.iter().rposition(is_detour).map_or(0, |last| last + 1)
}
