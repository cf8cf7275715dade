//! The most expensive tests of a request: the plugins' own checks, and whether the actor can come into reach.
//! They come last, and run on many bindings at once.

use std::collections::BTreeMap;

use itertools::{Itertools, chain, izip};

use super::Refusal;
use super::assessment::{Admission, plugin_failure_phrase, with_verb};
use super::binding::{Binding, Given};
use crate::catalog::{Field, KindId};
use crate::expr::Evaluator;
use crate::limits::BATCH_ROWS;
use crate::plugin::Trap;
use crate::state::RelationState;
use crate::{ObjectId, Plugins, Value, World};

impl World {
    pub(super) fn check_and_approach(
        &self,
        bindings: Vec<Binding>,
        protected: &[ObjectId],
        plugins: &mut dyn Plugins,
    ) -> Vec<Result<Admission, Refusal>> {
        let refusals = self.check(&bindings.iter().collect::<Vec<_>>(), plugins);
        // Many bindings need the same walk, and finding a path is the most expensive test of all.
        let mut walks: BTreeMap<(ObjectId, u64), Result<Binding, Refusal>> = BTreeMap::new();
        let mut walk_for = |binding: &Binding| {
            let reach = self.reach_of(&binding.relation_state, &binding.fields)?;
            let Some((actor, target, distance)) = reach else { return Ok(None) };
            if self.is_within_reach(actor, target, distance) {
                return Ok(None);
            }
            let key = (target, distance.to_bits());
            walks.entry(key).or_insert_with(|| self.bind_approach(actor, target, distance, protected));
            Ok(Some(key))
        };
        let checked = bindings.iter().zip(refusals);
        let needs =
            checked.map(|(binding, refusal)| refusal.map_or_else(|| walk_for(binding), Err)).collect_vec();
        let refusals = self.check(&walks.values().flatten().collect_vec(), plugins);
        for (walk, refusal) in walks.values_mut().filter(|walk| walk.is_ok()).zip(refusals) {
            if let Some(refusal) = refusal {
                *walk = Err(refusal);
            }
        }
        let plan = |(binding, need): (Binding, Result<Option<(ObjectId, u64)>, Refusal>)| {
            Ok(Admission { binding, approach: need?.map(|key| walks[&key].clone()).transpose()? })
        };
        let plans = bindings.into_iter().zip(needs).map(plan);
        plans.map(|plan| plan.map_err(Refusal::with_max_progress)).collect()
    }

    /// The actor of a requested relation, the object that the actor must be near, and the distance.
    pub(super) fn reach_of(
        &self,
        relation_state: &RelationState,
        fields: &[Value],
    ) -> Result<Option<(ObjectId, ObjectId, f64)>, Refusal> {
        let reach = relation_state.verb.and_then(|verb| self.catalog().verb(verb).reach.as_ref());
        let Some((role, distance)) = reach else { return Ok(None) };
        let mut evaluator = self.binding_evaluator(&relation_state.roles, fields);
        let value = evaluator.explained(distance).map_err(Refusal::new)?;
        let both = relation_state.actor(self.catalog()).zip(relation_state.object(*role));
        Ok(both.map(|(actor, target)| (actor, target, value.as_number())))
    }

    /// An evaluator for a relation that does not exist yet, so `self` is none.
    pub(crate) fn binding_evaluator(&self, roles: &[Value], fields: &[Value]) -> Evaluator<'_> {
        Evaluator::new(Some(self), chain!([&Value::Object(None)], roles, fields).cloned().collect())
    }

    fn bind_approach(
        &self,
        actor: ObjectId,
        target: ObjectId,
        distance: f64,
        protected: &[ObjectId],
    ) -> Result<Binding, Refusal> {
        let mut refusal = None;
        for (id, verb) in self.catalog().all_verbs().filter(|(_, verb)| verb.approaches) {
            let mut binder = self.binder(id, actor);
            binder.protected = protected;
            binder.finds_all = false;
            binder.given[verb.targets[0]] = Given::Named(target);
            if let Some(column) = Field::find(&self.catalog().kind(verb.kind).fields, "within") {
                binder.settings[column] = Some(Value::Number(distance));
            }
            match binder.bind() {
                Ok(bindings) => return Ok(with_verb(bindings, id).swap_remove(0)),
                Err(other) => refusal = refusal.or(Some(other).filter(|other| !other.blockers.is_empty())),
            }
        }
        Err(refusal.unwrap_or_else(|| Refusal::new(self.out_of_reach(actor, target))))
    }

    /// Calls each plugin's `check` on its bindings in batches. Returns the refusal, if any, for each binding.
    pub(super) fn check(&self, bindings: &[&Binding], plugins: &mut dyn Plugins) -> Vec<Option<Refusal>> {
        let mut by_kind: BTreeMap<KindId, Vec<usize>> = BTreeMap::new();
        for (position, binding) in bindings.iter().enumerate() {
            if binding.relation_state.verb.is_some_and(|verb| self.catalog().verb(verb).checked) {
                by_kind.entry(binding.relation_state.kind).or_default().push(position);
            }
        }
        let mut refusals = vec![None; bindings.len()];
        for (id, positions) in by_kind {
            let kind = self.catalog().kind(id);
            let mut groups: Vec<&[usize]> = positions.chunks(BATCH_ROWS).collect();
            while let Some(group) = groups.pop() {
                let rows: Vec<&Binding> = group.iter().map(|position| bindings[*position]).collect();
                let validated = |answers: Vec<u32>| {
                    let is_declared = |answer: &u32| *answer as usize <= kind.wordings.len();
                    match answers.len() == rows.len() && answers.iter().all(is_declared) {
                        true => Ok(answers),
                        false => Err(Trap("its check gave an answer that it did not declare".to_owned())),
                    }
                };
                let answers = self.check_call(id, &rows).and_then(|call| plugins.check(call));
                match (answers.and_then(validated), group) {
                    (Ok(answers), _) => {
                        for (position, row, answer) in
                            izip!(group, &rows, answers).filter(|entry| entry.2 > 0)
                        {
                            let mut evaluator =
                                self.binding_evaluator(&row.relation_state.roles, &row.fields);
                            let reason = kind.wordings[answer as usize - 1].fill(&mut evaluator, 0);
                            refusals[*position] = Some(Refusal::new(reason));
                        }
                    }
                    (Err(Trap(cause)), [only]) => {
                        refusals[*only] = Some(Refusal::new(plugin_failure_phrase(&kind.provider, &cause)))
                    }
                    (Err(_), _) => groups.extend(<[&[usize]; 2]>::from(group.split_at(group.len() / 2))),
                }
            }
        }
        refusals
    }
}
