//! Gives a step its goal from what an author has done in the scene.

use itertools::Itertools;
use serde::Serialize;
use storm_training::showing::{ObservedRequest, draft, quote_path};
use storm_world::{Audience, Expression, ObjectId, Scope, World};

use super::sentences::{Claim, Sentence, Subject, read_sentences};

#[derive(Default, Serialize)]
pub struct ShownStep {
    /// The verb and its targets, if the work ended in a reading or an inspection.
    pub action: Option<String>,
    pub goal: Vec<Sentence>,
}

/// The goal is what the work has made true, and has left so.
pub fn shown_step(observed: &[ObservedRequest]) -> ShownStep {
    let Some((first, last)) = observed.first().zip(observed.last()) else { return ShownStep::default() };
    let (start, end) = (&first.before, &last.after);
    let is_observation =
        |observed: &ObservedRequest| observed.verb().is_some_and(|verb| end.is_observation(verb));
    let mut steps = draft(observed);
    let reading =
        observed.iter().rfind(|observed| is_observation(observed)).map(|observed| &observed.request);
    // What a reading records depends on the fault, so it is no goal.
    steps.retain(|step| !observed.iter().any(|seen| seen.request == step.request && is_observation(seen)));
    let action =
        reading.or(steps.iter().rfind(|step| step.goal.is_none()).map(|step| &step.request)).map(|request| {
            let targets = request.targets.iter().map(|target| quote_path(&end.name(*target)));
            [request.verb.clone()].into_iter().chain(targets).join(" ")
        });
    let scope = Scope::of_scenario(end.content());
    let holds = |sentence: &Sentence, world: &World| {
        let expression = Expression::compile(&sentence.to_string(), &scope, None).ok();
        expression
            .and_then(|expression| world.evaluate(&expression, Audience::Author).ok())
            .is_some_and(|value| value.is_true())
    };
    let facts = steps.iter().flat_map(|step| &step.goal).flat_map(|goal| read_sentences(goal, end.content()));
    let lasting = facts.filter(|fact| holds(fact, end) && !holds(fact, start));
    let goal = lasting.map(|fact| by_anybody(fact, end));
    ShownStep { action, goal: goal.unique_by(Sentence::to_string).collect() }
}

/// Leaves out who did the work, and which part of a tool did it, such as a meter's red probe.
fn by_anybody(mut fact: Sentence, world: &World) -> Sentence {
    let Claim::Relation { subjects, is_negated: false, .. } = &mut fact.claim else { return fact };
    let content = world.content();
    let object =
        |subject: &Subject| if let Subject::One { name } = subject { content.find(name) } else { None };
    let named = subjects.iter().filter_map(object).collect_vec();
    // A relation that names both a part and its owner names a tool.
    let is_with_owner =
        |part: ObjectId| content.with_owners(part).skip(1).any(|owner| named.contains(&owner));
    let is_with_part = |whole: ObjectId| {
        named.iter().any(|part| *part != whole && content.with_owners(*part).contains(&whole))
    };
    let is_means =
        |thing: ObjectId| content.is_humanoid(thing) || is_with_owner(thing) || is_with_part(thing);
    if !named.iter().copied().all(is_means) {
        for subject in subjects.iter_mut().filter(|subject| object(subject).is_some_and(is_means)) {
            (*subject, fact.source) = (Subject::Anything, None);
        }
    }
    fact
}
