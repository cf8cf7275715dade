//! What an actor can do with one thing, and what they cannot and why: a menu.

use super::Refusal;
use super::assessment::requested;
use super::binding::{Binder, Binding, Given};
use crate::catalog::{InterfaceId, Relation, Role, Source, Verb, VerbId};
use crate::{ObjectId, Phrase, Plugins, Value, World};

/// For a verb with a second target, such as the surfaces that a thing could be put on.
const NEAREST: usize = 8;

#[derive(Debug)]
pub struct Choice<'a> {
    pub verb: &'a Verb,
    /// A target that nothing could fill is none.
    pub targets: Vec<Option<ObjectId>>,
    /// What it would be described as and the values of its fields, or why it would be refused.
    pub outcome: Result<(Phrase, Vec<Value>), Phrase>,
}

impl World {
    /// It covers the thing, its parts, and what is fastened to them.
    /// Verbs that are meant for other kinds of thing are left out. Those with no target belong to the actor.
    pub fn choices(&self, actor: ObjectId, thing: ObjectId, plugins: &mut dyn Plugins) -> Vec<Choice<'_>> {
        if !self.is_humanoid(actor) || !self.exists(thing) {
            return Vec::new();
        }
        let whole: Vec<ObjectId> = [thing].into_iter().chain(self.content.all_parts(thing)).collect();
        let fastened: Vec<ObjectId> = whole.iter().flat_map(|each| self.fastened_to(*each)).collect();
        let mut found: Vec<(Choice<'_>, u32)> = Vec::new();
        for (id, verb) in self.catalog().all_verbs().filter(|(_, verb)| !verb.is_unlisted) {
            if verb.targets.is_empty() && thing == actor {
                found.extend(self.attempt(id, actor, None, plugins));
            }
            for role in verb.targets.iter().filter(|_| thing != actor) {
                let needs: InterfaceId = self.catalog().relation(verb.kind).roles[*role].needs;
                let mut subjects: Vec<ObjectId> = self.bearers(thing, needs);
                subjects.extend(
                    fastened.iter().filter(|other| needs != InterfaceId::OBJECT && self.has(**other, needs)),
                );
                for subject in subjects {
                    let mut attempts: Vec<(Choice<'_>, u32)> =
                        self.attempt(id, actor, Some((*role, subject)), plugins);
                    // Why each idle part cannot be used would bury the rest. A joint is what people come for.
                    let is_joined: bool = self.is_fastened(subject) || !self.fastened_to(subject).is_empty();
                    let is_told =
                        |reason: &Phrase| subject == thing || (is_joined && &*reason.code != "not_held");
                    attempts.retain(|(choice, _)| choice.outcome.as_ref().err().is_none_or(is_told));
                    found.extend(attempts);
                }
            }
        }
        // Of verbs that share a name, one that applies speaks for all, or else the one that got furthest.
        found.sort_by_key(|(choice, progress)| {
            (&choice.verb.name, choice.outcome.is_err(), u32::MAX - progress)
        });
        found.dedup_by(|(later, _), (earlier, _)| {
            later.verb.name == earlier.verb.name
                && (later.outcome.is_err() || later.targets == earlier.targets)
        });
        found.into_iter().map(|(choice, _)| choice).collect()
    }

    /// Leaving out what belongs to the same whole.
    fn fastened_to(&self, carrier: ObjectId) -> Vec<ObjectId> {
        let whole = |object: ObjectId| self.content.with_owners(object).last();
        let carried = self.state.space.carried(carrier).iter().copied();
        carried.filter(|other| self.is_fastened(*other) && whole(*other) != whole(carrier)).collect()
    }

    /// Every way to fill the other targets, or one refusal with how far it got.
    fn attempt(
        &self,
        id: VerbId,
        actor: ObjectId,
        fixed: Option<(usize, ObjectId)>,
        plugins: &mut dyn Plugins,
    ) -> Vec<(Choice<'_>, u32)> {
        let verb: &Verb = self.catalog().verb(id);
        let relation: &Relation = self.catalog().relation(verb.kind);
        let nearest = |role: &Role| {
            let centre = self.pose(actor).unwrap_or_default().position;
            let mut near: Vec<ObjectId> = self.nearby(centre, self.content.horizon, role.needs);
            near.retain(|other| self.state.space.root(*other) != actor);
            near.into_iter().take(NEAREST).collect::<Vec<ObjectId>>()
        };
        let is_open = |role: &usize| {
            matches!(relation.roles[*role].source, Source::Named) && fixed.is_none_or(|(own, _)| own != *role)
        };
        let others: Vec<(usize, Vec<ObjectId>)> = verb
            .targets
            .iter()
            .copied()
            .filter(is_open)
            .map(|role| (role, nearest(&relation.roles[role])))
            .collect();
        // With nothing of the kind around, the verb has no place in this scene.
        if others.iter().any(|(_, near)| near.is_empty()) {
            return Vec::new();
        }
        let mut binder: Binder<'_> = self.binder(id, actor);
        others.iter().for_each(|(role, near)| binder.given[*role] = Given::Among(near));
        fixed.into_iter().for_each(|(role, object)| binder.given[role] = Given::Named(object));
        let possible = |binding: Binding| Choice {
            verb,
            targets: verb.targets.iter().map(|role| binding.bond.roles[*role].as_object()).collect(),
            outcome: Ok((
                relation.phrase.fill(&mut self.prospective(&binding.bond, &binding.fields), 1),
                binding.fields.clone(),
            )),
        };
        let refused = |refusal: Refusal| {
            let target = |role: &usize| fixed.filter(|(own, _)| own == role).map(|(_, object)| object);
            let targets: Vec<Option<ObjectId>> = verb.targets.iter().map(target).collect();
            (Choice { verb, targets, outcome: Err(refusal.reason) }, refusal.progress)
        };
        match binder.bind() {
            Ok(bindings) => {
                let plans = self.vet(requested(bindings, id), &[], plugins).into_iter();
                plans.map(|plan| plan.map_or_else(refused, |plan| (possible(plan.binding), 0))).collect()
            }
            Err(refusal) => vec![refused(refusal)],
        }
    }
}
