//! Steps the relations that are declared in TOML, which have a duration and effects in place of code. It also
//! applies imposed effects, which belong to no relation.

use super::batch::DueInstance;
use super::binding::cannot_evaluate_phrase;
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
            let seconds =
                evaluate(&mut self.world.evaluator(instance.object, instance.kind), &recipe.duration)
                    .map_err(StepError::Refused)?
                    .as_number();
            let timer = u32::try_from(crate::ticks_in(seconds)).unwrap_or(u32::MAX);
            if timer > 0 {
                self.world.state.set_timer(instance, self.world.state.tick + u64::from(timer));
                return Ok(Vec::new());
            }
        }
        let mut outbox = vec![Outgoing {
            topic: Topic::Operation(Operation::Finish),
            target: None,
            arguments: Vec::new(),
        }];
        for effect in &recipe.effects {
            self.apply_effect(Some(instance), effect, &mut outbox).map_err(StepError::Refused)?;
        }
        // The notice is filled in before the relation ends, while it still has its roles.
        let notice = content.catalog.kind(instance.kind).wordings.first();
        let notice = notice
            .map(|template| template.fill(&mut self.world.evaluator(instance.object, instance.kind), 0));
        self.events.extend(notice.map(Event::Notice));
        Ok(outbox)
    }

    pub fn impose(&mut self, imposed: &ImposedEffect) -> Result<(), Phrase> {
        let mut outbox = Vec::new();
        self.apply_effect(None, &imposed.effect, &mut outbox)?;
        for outgoing in outbox {
            if let Topic::Start { kind, .. } = outgoing.topic {
                self.start(kind, &outgoing.arguments, None, None).map_err(|refusal| refusal.reason)?;
            }
        }
        self.transact(&[]);
        Ok(())
    }

    fn place(&mut self, object: ObjectId, area: ObjectId) -> Result<(), Phrase> {
        let gone = |object: ObjectId| Phrase::engine("gone", [("object", self.world.mention(object))]);
        let pose = self.world.pose(object).ok_or_else(|| gone(object))?;
        let spot = self.world.pose(area).ok_or_else(|| gone(area))?;
        let body = self.world.state.space.body(object).ok_or_else(|| gone(object))?;
        if let (Some(owner), None) = (body.carrier, body.attachment) {
            let named =
                [("object", object), ("owner", owner)].map(|(role, id)| (role, self.world.mention(id)));
            return Err(Phrase::engine("built_in", named));
        }
        let is_there = body.carrier.is_none() && self.world.covers(area, pose.position);
        if !is_there {
            body.attachment.into_iter().for_each(|relation| self.end(relation, None));
            let position = self.world.free_ground_near(object, spot.position.with_y(0.0));
            self.world.state.space.set(object, Body::free(Pose::facing(position, pose.heading())));
            self.moved(object);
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
        let mut evaluator = relation_instance.map_or_else(
            || Evaluator::new(Some(world), Vec::new()),
            |instance| world.evaluator(instance.object, instance.kind),
        );
        match effect {
            Effect::Place(objects) => {
                let [object, area] =
                    objects.each_ref().map(|expression| evaluate(&mut evaluator, expression));
                let both = object?.as_object().zip(area?.as_object());
                let (object, area) =
                    both.ok_or_else(|| Phrase::engine("unfilled", [("role", Datum::text("target"))]))?;
                self.place(object, area)?;
            }
            Effect::Assign { object, interface, field, value } => {
                let object = evaluate(&mut evaluator, object)?.as_object();
                let value = evaluate(&mut evaluator, value)?;
                let object =
                    object.ok_or_else(|| Phrase::engine("unfilled", [("role", Datum::text("target"))]))?;
                let stored = world
                    .locate(object, *interface, *field)
                    .filter(|(kind, _)| relation_instance.is_none() || catalog.kind(*kind).code.is_none());
                let (kind, column) = stored.ok_or_else(|| world.inapplicable(object, *interface))?;
                let valid = catalog.kind(kind).fields[column].validate(&value);
                valid.map_err(|problem| {
                    Phrase::engine(
                        "bad_value",
                        [("object", world.mention(object)), ("problem", Datum::text(problem))],
                    )
                })?;
                self.write(Instance { kind, object }, [(column, value)]);
                // As after an edit, the plugin steps to update whatever derives from the new value.
                if catalog.kind(kind).code.is_some() {
                    self.world.state.wake(Instance { kind, object }, reason::CHANGE);
                }
            }
            Effect::Send { object, topic, arguments } => {
                let arguments =
                    evaluate_arguments(&mut evaluator, arguments, catalog.parameters(*topic).len())?;
                outbox.push(Outgoing {
                    topic: *topic,
                    target: evaluate(&mut evaluator, object)?.as_object(),
                    arguments,
                });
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
                let pattern = arguments.iter().map(|argument| {
                    argument.as_ref().map(|argument| evaluate(&mut evaluator, argument)).transpose()
                });
                let pattern: Vec<Option<Value>> = pattern.collect::<Result<_, _>>()?;
                for relation in world.matching_relations(*kind, &pattern) {
                    // A relation ends when a participant does, so the relation with this effect drops that
                    // participant first.
                    if let Some(instance) = relation_instance {
                        self.world.state.edit_relation_state(instance.object, catalog, |relation_state| {
                            relation_state
                                .roles
                                .iter_mut()
                                .filter(|role| role.as_object() == Some(relation))
                                .for_each(|role| *role = Value::Object(None));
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
    pub(super) fn fact_arguments(
        &self,
        fact: &Fact,
        evaluator: &mut Evaluator<'_>,
    ) -> Result<Vec<Option<Value>>, Phrase> {
        let kind = self.catalog().kind(fact.kind);
        evaluate_arguments(evaluator, &fact.arguments, kind.relation.roles.len() + kind.fields.len())
    }
}

fn evaluate(evaluator: &mut Evaluator<'_>, expression: &Expression) -> Result<Value, Phrase> {
    evaluator.value(expression).map_err(|error| cannot_evaluate_phrase(expression, &error))
}

fn evaluate_arguments(
    evaluator: &mut Evaluator<'_>,
    given: &[(usize, Expression)],
    count: usize,
) -> Result<Vec<Option<Value>>, Phrase> {
    let mut arguments = vec![None; count];
    for (position, expression) in given {
        arguments[*position] = Some(evaluate(evaluator, expression)?);
    }
    Ok(arguments)
}
