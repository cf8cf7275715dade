//! The menu for one object: the verbs that an actor can use on it, and the reasons why others are refused.

use itertools::Itertools;

use super::Refusal;
use super::assessment::with_verb;
use super::binding::{Binding, Given};
use crate::catalog::{InterfaceId, Source, Verb, VerbId};
use crate::{ObjectId, Phrase, Plugins, Value, World};

/// How many candidates are tried for a verb's other targets, such as the surfaces to put an object on.
const NEAREST: usize = 24;

/// One entry of an object's menu.
#[derive(Debug)]
pub struct Choice<'a> {
    pub verb: &'a Verb,
    /// `None` for a target that nothing could fill.
    pub targets: Vec<Option<ObjectId>>,
    /// The relation's description and field values, or the reason for the refusal.
    pub result: Result<(Phrase, Vec<Value>), Phrase>,
}

impl World {
    /// Covers the object, its parts, and whatever is fastened to them. Verbs that do not apply to any of
    /// these are left out. Verbs with no target are listed when the object is the actor.
    pub fn choices(&self, actor: ObjectId, thing: ObjectId, plugins: &mut dyn Plugins) -> Vec<Choice<'_>> {
        if !self.is_humanoid(actor) || !self.exists(thing) {
            return Vec::new();
        }
        let fastened = self.content.with_parts(thing).flat_map(|each| self.fastened_to(each)).collect_vec();
        let mut found: Vec<(Choice<'_>, u32)> = Vec::new();
        for (id, verb) in self.catalog().all_verbs().filter(|(_, verb)| !verb.is_unlisted) {
            if verb.targets.is_empty() && thing == actor {
                found.extend(self.choices_for_verb(id, actor, None, plugins));
            }
            for role in verb.targets.iter().filter(|_| thing != actor) {
                let needs = self.catalog().relation(verb.kind).roles[*role].needs;
                let mut subjects = self.implementers(thing, needs);
                let is_fit = |other: &&ObjectId| needs != InterfaceId::OBJECT && self.has(**other, needs);
                subjects.extend(fastened.iter().filter(is_fit));
                for subject in subjects {
                    let mut attempts = self.choices_for_verb(id, actor, Some((*role, subject)), plugins);
                    // Refusals for every part would flood the menu, so only those for the object itself and
                    // for fastened parts are kept.
                    let is_joined = self.is_fastened(subject) || !self.fastened_to(subject).is_empty();
                    let is_shown =
                        |reason: &Phrase| subject == thing || (is_joined && &*reason.code != "not_held");
                    attempts.retain(|(choice, _)| choice.result.as_ref().err().is_none_or(is_shown));
                    found.extend(attempts);
                }
            }
        }
        // Of the overloads of a verb, keep the accepted ones, or else the refusal that got furthest.
        found.sort_by_key(|(choice, progress)| {
            (&choice.verb.name, choice.result.is_err(), u32::MAX - progress)
        });
        found.dedup_by(|(later, _), (earlier, _)| {
            later.verb.name == earlier.verb.name
                && (later.result.is_err() || later.targets == earlier.targets)
        });
        found.into_iter().map(|(choice, _)| choice).collect()
    }

    /// The objects fastened to `carrier`, except the parts of the same top-level object.
    fn fastened_to(&self, carrier: ObjectId) -> Vec<ObjectId> {
        let whole = |object: ObjectId| self.content.with_owners(object).last();
        let carried = self.state.space.carried(carrier).iter().copied();
        carried.filter(|other| self.is_fastened(*other) && whole(*other) != whole(carrier)).collect()
    }

    /// Every way to fill the targets other than `fixed`, or a refusal with its progress.
    fn choices_for_verb(
        &self,
        id: VerbId,
        actor: ObjectId,
        fixed: Option<(usize, ObjectId)>,
        plugins: &mut dyn Plugins,
    ) -> Vec<(Choice<'_>, u32)> {
        let verb = self.catalog().verb(id);
        let relation = self.catalog().relation(verb.kind);
        let unheld =
            fixed.map(|(_, subject)| subject).filter(|subject| self.state.space.root(*subject) != actor);
        let nearest = |role: usize| {
            let near = self.within_horizon(unheld.unwrap_or(actor), relation.roles[role].needs).into_iter();
            let is_of_actor = |other: ObjectId| self.content.with_owners(other).any(|owner| owner == actor);
            (role, near.filter(|other| !is_of_actor(*other)).take(NEAREST).collect_vec())
        };
        let fixed_in =
            |role: &usize| fixed.filter(|(fixed_role, _)| fixed_role == role).map(|(_, object)| object);
        let is_open =
            |role: &usize| matches!(relation.roles[*role].source, Source::Named) && fixed_in(role).is_none();
        let others = verb.targets.iter().copied().filter(is_open).map(nearest).collect_vec();
        // If nothing nearby could fill another target, the verb is irrelevant here, so it gets no refusal
        // either.
        if others.iter().any(|(_, near)| near.is_empty()) {
            return Vec::new();
        }
        let mut binder = self.binder(id, actor);
        others.iter().for_each(|(role, near)| binder.given[*role] = Given::Among(near));
        if let Some((role, object)) = fixed {
            binder.given[role] = Given::Named(object);
        }
        let possible = |Binding { relation_state, fields, .. }| {
            let targets = verb.targets.iter().map(|role| relation_state.object(*role)).collect();
            let phrase = relation.phrase.fill(&mut self.binding_evaluator(&relation_state.roles, &fields), 1);
            Choice { verb, targets, result: Ok((phrase, fields)) }
        };
        let refused = |refusal: Refusal| {
            let targets = verb.targets.iter().map(fixed_in).collect();
            (Choice { verb, targets, result: Err(refusal.reason) }, refusal.progress)
        };
        match binder.bind() {
            Ok(bindings) => {
                let plans = self.check_and_approach(with_verb(bindings, id), &[], plugins).into_iter();
                plans.map(|plan| plan.map_or_else(refused, |plan| (possible(plan.binding), 0))).collect()
            }
            Err(refusal) => vec![refused(refusal)],
        }
    }
}
