//! Steps the relations that are declared in TOML, which have a duration and effects in place of code. It also
//! applies imposed effects, which belong to no relation.

use itertools::Itertools;

use super::batch::DueInstance;
use super::binding::no_target_phrase;
use super::output::Outgoing;
use super::rounds::StepError;
use super::{Engine, Event};
use crate::catalog::{Operation, Topic};
use crate::expr::{Effect, Evaluator};
use crate::space::Body;
use crate::state::{Instance, reason};
use crate::{Datum, Expression, Fact, ImposedEffect, ObjectId, Phrase, Pose, Value, World};

impl Engine<'_> {
    pub(super) fn follow_recipe(&mut self, due: &DueInstance) -> Result<Vec<Outgoing>, StepError> {
        let content = self.content;
        let instance = due.instance;
        let Some(recipe) = &content.catalog.relation(instance.kind).recipe else { return Ok(Vec::new()) };
        if due.reasons & reason::TIMER == 0 {
            let mut evaluator = self.world.evaluator(instance.object, instance.kind);
            let seconds = evaluator.explained(&recipe.duration).map_err(StepError::Refused)?.as_number();
            let timer = u32::try_from(crate::ticks_in(seconds)).unwrap_or(u32::MAX);
            if timer > 0 {
                self.world.state.set_timer(instance, self.world.state.tick + u64::from(timer));
                return Ok(Vec::new());
            }
        }
        let topic = Topic::Operation(Operation::Finish);
        let mut outbox = vec![Outgoing { topic, target: None, arguments: Vec::new() }];
        for effect in &recipe.effects {
            self.apply_effect(Some(instance), effect, &mut outbox).map_err(StepError::Refused)?;
        }
        // The notice is filled in before the relation ends, while it still has its roles.
        if let Some(template) = content.catalog.kind(instance.kind).wordings.first() {
            let notice = template.fill(&mut self.world.evaluator(instance.object, instance.kind), 0);
            self.events.push(Event::Notice(notice));
        }
        Ok(outbox)
    }

    pub fn impose(&mut self, imposed: &ImposedEffect) -> Result<(), Phrase> {
        let mut outbox = Vec::new();
        self.apply_effect(None, &imposed.effect, &mut outbox)?;
        for outgoing in outbox {
            if let Topic::Start { kind, .. } = outgoing.topic {
                self.start_fact(kind, &outgoing.arguments)?;
            }
        }
        self.transact(&[]);
        Ok(())
    }

    fn place(&mut self, object: ObjectId, area: ObjectId) -> Result<(), Phrase> {
        let gone = |object: ObjectId| self.world.phrase("gone", [("object", object)]);
        let pose = self.world.pose(object).ok_or_else(|| gone(object))?;
        let spot = self.world.pose(area).ok_or_else(|| gone(area))?;
        let body = self.world.state.space.body(object).ok_or_else(|| gone(object))?;
        if let (Some(owner), None) = (body.carrier, body.attachment) {
            return Err(self.world.phrase("built_in", [("object", object), ("owner", owner)]));
        }
        let is_there = body.carrier.is_none() && self.world.covers(area, pose.position);
        if !is_there {
            body.attachment.into_iter().for_each(|relation| self.end(relation, None));
            let position = self.world.free_ground_near(object, spot.position.with_y(0.0));
            self.move_body(object, Body::free(Pose::facing(position, pose.heading())));
        }
        Ok(())
    }

    /// Assignments and endings happen at once, so that each effect sees those before it.
    fn apply_effect(
        &mut self,
        relation_instance: Option<Instance>,
        effect: &Effect,
        outbox: &mut Vec<Outgoing>,
    ) -> Result<(), Phrase> {
        let world: &World = self.world;
        let catalog = &self.content.catalog;
        let mut evaluator = match relation_instance {
            Some(instance) => world.evaluator(instance.object, instance.kind),
            None => Evaluator::new(Some(world), Vec::new()),
        };
        match effect {
            Effect::Place([object, area]) => {
                let both =
                    evaluator.explained(object)?.as_object().zip(evaluator.explained(area)?.as_object());
                let (object, area) = both.ok_or_else(no_target_phrase)?;
                self.place(object, area)?;
            }
            Effect::Assign { object, interface, field, value } => {
                let object = evaluator.explained(object)?.as_object();
                let value = evaluator.explained(value)?;
                let object = object.ok_or_else(no_target_phrase)?;
                let stored = world
                    .locate(object, *interface, *field)
                    .filter(|(kind, _)| relation_instance.is_none() || catalog.kind(*kind).code.is_none());
                let (kind, column) = stored.ok_or_else(|| world.inapplicable(object, *interface))?;
                if let Err(problem) = catalog.kind(kind).fields[column].validate(&value) {
                    let arguments = [("object", world.mention(object)), ("problem", Datum::text(problem))];
                    return Err(Phrase::engine("bad_value", arguments));
                }
                self.write(Instance { kind, object }, column, value);
                // As after an edit, the plugin steps to update whatever derives from the new value.
                self.refresh(Instance { kind, object });
            }
            Effect::Send { object, topic, arguments } => {
                let arguments =
                    evaluate_arguments(&mut evaluator, arguments, catalog.parameters(*topic).len())?;
                let target = evaluator.explained(object)?.as_object();
                outbox.push(Outgoing { topic: *topic, target, arguments });
            }
            Effect::Start(fact) => {
                let topic = Topic::Start { kind: fact.kind, is_child: false };
                let arguments = world.fact_arguments(fact, &mut evaluator)?;
                // A relation that already holds is not started a second time.
                if world.matching_relations(fact.kind, &arguments).is_empty() {
                    outbox.push(Outgoing { topic, target: None, arguments });
                }
            }
            Effect::End(kind, arguments) => {
                let pattern = arguments.iter().map(Option::as_ref);
                let pattern = pattern.map(|given| given.map(|given| evaluator.explained(given)).transpose());
                let pattern: Vec<_> = pattern.try_collect()?;
                for relation in world.matching_relations(*kind, &pattern) {
                    // A relation ends when a participant does, so the relation with this effect drops that
                    // participant first.
                    if let Some(instance) = relation_instance {
                        self.world.state.edit_relation_state(instance.object, catalog, |relation_state| {
                            let roles = relation_state.roles.iter_mut();
                            for role in roles.filter(|role| role.as_object() == Some(relation)) {
                                *role = Value::Object(None);
                            }
                        });
                    }
                    self.end(relation, None);
                }
            }
        }
        Ok(())
    }
}

impl World {
    pub(super) fn starting_arguments(&self, fact: &Fact) -> Result<Vec<Option<Value>>, Phrase> {
        self.fact_arguments(fact, &mut Evaluator::new(Some(self), Vec::new()))
    }

    fn fact_arguments(
        &self,
        fact: &Fact,
        evaluator: &mut Evaluator<'_>,
    ) -> Result<Vec<Option<Value>>, Phrase> {
        let kind = self.catalog().kind(fact.kind);
        evaluate_arguments(evaluator, &fact.arguments, kind.relation.roles.len() + kind.fields.len())
    }
}

fn evaluate_arguments(
    evaluator: &mut Evaluator<'_>,
    given: &[(usize, Expression)],
    count: usize,
) -> Result<Vec<Option<Value>>, Phrase> {
    let mut arguments = vec![None; count];
    for (position, expression) in given {
        arguments[*position] = Some(evaluator.explained(expression)?);
    }
    Ok(arguments)
}
