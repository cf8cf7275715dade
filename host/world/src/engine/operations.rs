//! Applies the messages that a step sent, after checking that the sender is allowed to.

use glam::{DQuat, DVec3};
use itertools::Itertools;

use super::batch::DueInstance;
use super::output::Outgoing;
use super::rounds::StepError;
use super::{Engine, Envelope, Event, SetupError, SetupErrorSource};
use crate::catalog::{InterfaceId, KindId, Operation, Topic};
use crate::limits::EXTENT;
use crate::plugin::Trap;
use crate::space::{Body, Journey};
use crate::state::{Dependency, Instance, RelationRef, reason};
use crate::{ObjectId, Phrase, Pose, Value};

fn forbidden(what: impl Into<String>) -> StepError {
    StepError::Trap(Trap(what.into()))
}

impl Engine<'_> {
    pub(super) fn post_outbox(
        &mut self,
        due: &DueInstance,
        mut outbox: Vec<Outgoing>,
        is_vetoed: bool,
    ) -> Result<(), StepError> {
        let instance = due.instance;
        // A finishing relation must release its claims before it starts any other relation.
        outbox.sort_by_key(|outgoing| {
            !matches!(outgoing.topic, Topic::Operation(Operation::Finish | Operation::Fail))
        });
        for outgoing in outbox {
            match outgoing.topic {
                Topic::Command(interface, _) => self.command(due, interface, outgoing)?,
                Topic::Start { .. } if is_vetoed => {}
                Topic::Start { kind, is_child } => {
                    self.start_for(due, kind, is_child, &outgoing.arguments)?
                }
                Topic::Operation(Operation::Fail) if self.is_being_set_up(due) => {
                    self.reject(instance, outgoing)?
                }
                Topic::Operation(operation) => self.operate(instance, operation, outgoing)?,
                Topic::Event(_) | Topic::MigrationHook(_) => {
                    return Err(forbidden("only the host sends events"));
                }
            }
        }
        Ok(())
    }

    /// Whether this is the first step of a capacity that the scenario starts with.
    fn is_being_set_up(&self, due: &DueInstance) -> bool {
        self.world.state.tick == 0
            && due.reasons & reason::CREATED != 0
            && self.content.spec(due.instance.object).is_some()
    }

    /// Records a setup error. A capacity that fails in its first step cannot work with the settings that the
    /// scenario gave it.
    fn reject(&mut self, instance: Instance, failure: Outgoing) -> Result<(), StepError> {
        let arguments = self.with_default_arguments(failure.topic, failure.arguments);
        let reason = self.phrase_for_code(instance, &arguments[0])?;
        let source = SetupErrorSource::Settings(instance.object, instance.kind);
        self.pending.rejections.push(SetupError { source, reason });
        Ok(())
    }

    /// An instance may act only on its own object, its participants and its sub-relations.
    fn may_act_on(&self, instance: Instance, target: ObjectId) -> bool {
        let state = &self.world.state;
        let relation_state = state.relation_state(instance.object).filter(|live| live.kind == instance.kind);
        let is_role = |relation_ref: &RelationRef| {
            relation_ref.relation == instance.object && matches!(relation_ref.dependency, Dependency::Role(_))
        };
        let is_tied = || state.relation_refs(target).iter().any(is_role);
        target == instance.object
            || relation_state.is_some_and(|live| is_tied() || live.participants().contains(&target))
            || self.world.parent_of(target) == Some(instance.object)
    }

    /// The target, or `None` if it has gone. It is an error if the instance may not act on it.
    fn checked_target(
        &self,
        instance: Instance,
        target: Option<ObjectId>,
    ) -> Result<Option<ObjectId>, StepError> {
        match target.filter(|target| self.world.exists(*target)) {
            Some(target) if !self.may_act_on(instance, target) => Err(forbidden(format!(
                "it tried to act on {}, which is not its own",
                self.world.name(target)
            ))),
            target => Ok(target),
        }
    }

    fn with_default_arguments(&self, topic: Topic, arguments: Vec<Option<Value>>) -> Vec<Value> {
        if arguments.iter().all(Option::is_some) {
            // Unlike `flatten`, this reuses the vector.
            return arguments.into_iter().map(Option::unwrap_or_default).collect();
        }
        let pairs = arguments.into_iter().zip(self.content.catalog.parameters(topic));
        pairs.map(|(given, parameter)| given.unwrap_or(parameter.default)).collect()
    }

    fn command(
        &mut self,
        due: &DueInstance,
        interface: InterfaceId,
        outgoing: Outgoing,
    ) -> Result<(), StepError> {
        let Outgoing { topic, target, arguments } = outgoing;
        let Some(target) = self.checked_target(due.instance, target)? else { return Ok(()) };
        let Some(receiver) = self.world.provider(target, interface) else {
            let target = self.world.name(target);
            let name = &self.content.catalog.interface(interface).name;
            return Err(forbidden(format!(
                "it sent a command of `{name}` to {target}, which lacks that interface"
            )));
        };
        if self.world.state.suspended.contains_key(&receiver) && !due.has_ended {
            return Err(StepError::Refused(self.world.suspended_phrase(receiver)));
        }
        if self.content.catalog.kind(receiver.kind).handler(topic).is_some() {
            let arguments = self.with_default_arguments(topic, arguments);
            let sender = Some(due.instance.object);
            self.pending.envelopes.push(Envelope { receiver, sender, topic, arguments });
        }
        Ok(())
    }

    fn start_for(
        &mut self,
        due: &DueInstance,
        kind: KindId,
        is_child: bool,
        arguments: &[Option<Value>],
    ) -> Result<(), StepError> {
        let instance = due.instance;
        let roles = self.content.catalog.relation(kind).roles.len();
        let name = &self.content.catalog.kind(kind).name;
        let mut participants = arguments[..roles].iter().flatten().flat_map(Value::objects);
        if !participants.any(|object| self.may_act_on(instance, object)) {
            return Err(forbidden(format!(
                "it tried to start `{name}` between objects that are not its own"
            )));
        }
        if is_child && !self.world.exists(instance.object) {
            return Err(forbidden(format!("it started the sub-relation `{name}` after ending")));
        }
        let is_relation = self.content.catalog.kind(instance.kind).is_relation();
        match self.start(kind, arguments, Some(instance), is_child.then_some(instance.object)) {
            // A capacity's refused start is ignored, since a capacity cannot know what else claims the
            // objects.
            Err(refusal) if is_relation && !due.has_ended => Err(StepError::Refused(refusal.reason)),
            _ => Ok(()),
        }
    }

    fn operate(
        &mut self,
        instance: Instance,
        operation: Operation,
        outgoing: Outgoing,
    ) -> Result<(), StepError> {
        let arguments = self.with_default_arguments(outgoing.topic, outgoing.arguments);
        let sender = instance.object;
        let is_relation = self.content.catalog.kind(instance.kind).is_relation();
        let target = self.checked_target(instance, outgoing.target)?;
        let body = target.and_then(|target| Some((target, self.world.state.space.body(target)?)));
        match (operation, body) {
            (Operation::Finish, _) => {
                let completed = self.world.completed_request(sender).filter(|_| self.world.exists(sender));
                self.end_checked(sender, None)?;
                self.events.extend(completed.map(Event::Performed));
            }
            (Operation::Fail, _) => {
                self.end_checked(sender, Some(self.phrase_for_code(instance, &arguments[0])?))?
            }
            (Operation::Notice, _) => {
                self.events.push(Event::Notice(self.phrase_for_code(instance, &arguments[0])?))
            }
            (Operation::Establish, _) => {
                self.events.push(Event::Established { relation: sender });
                self.events.extend(self.world.completed_request(sender).map(Event::Performed));
            }
            (Operation::End, _) => target.map_or(Ok(()), |target| self.end_checked(target, None))?,
            (_, None) if target.is_none() => {}
            (_, None) => return Err(forbidden("it tried to move a relation")),
            (Operation::Detach, Some((_, body))) => {
                body.attachment.into_iter().for_each(|relation| self.end(relation, None))
            }
            (Operation::Remove, Some((object, _))) => self.remove(object),
            // An object that has just been picked up or fastened stays with its carrier.
            (Operation::Place, Some((_, body))) if body.carrier.is_some() => {}
            (Operation::Place, Some((object, body))) => {
                let frame = Pose { position: bounded(&arguments[0])?, ..body.frame };
                self.move_body(object, Body { frame, ..body });
            }
            (Operation::Shift, Some((_, body))) if body.carrier.is_none() => {}
            (Operation::Shift, Some((object, body))) => {
                let rotation = DQuat::from_rotation_y(arguments[1].as_number());
                let shift = Pose { position: bounded(&arguments[0])?, rotation };
                self.move_body(object, Body { shift, ..body });
            }
            (Operation::Face, _) if !is_relation => {
                return Err(forbidden("only a relation can make something turn"));
            }
            (Operation::Face, _) if !self.world.exists(sender) => {}
            (Operation::Face, Some((walker, _))) => self.turn_to(walker, arguments[0].as_object(), sender),
            (Operation::Travel, Some((walker, _))) => {
                let within = arguments[2].as_number();
                let speed = arguments[3].as_number();
                if speed <= 0.0 || !(0.0..EXTENT).contains(&within) || !is_relation {
                    let message = "only a relation can make something travel, and at a speed above zero";
                    return Err(forbidden(message));
                }
                let goal = arguments[0].as_object();
                let place = bounded(&arguments[1])?;
                if self.world.exists(sender) {
                    self.plan_journey(walker, Journey::new(sender, goal, place, within, speed));
                }
            }
        }
        Ok(())
    }

    fn end_checked(&mut self, relation: ObjectId, failure: Option<Phrase>) -> Result<(), StepError> {
        if !self.world.is_started_relation(relation) {
            let name = self.world.name(relation);
            return Err(forbidden(format!("it tried to end {name}, which cannot be ended")));
        }
        self.end(relation, failure);
        Ok(())
    }

    fn phrase_for_code(&self, instance: Instance, code: &Value) -> Result<Phrase, StepError> {
        let kind = self.content.catalog.kind(instance.kind);
        let code = code.as_text();
        let undeclared = || forbidden(format!("it used the code `{code}` without declaring its wording"));
        let template = kind.wordings.iter().find(|wording| *wording.code == *code).ok_or_else(undeclared)?;
        Ok(template.fill(&mut self.world.evaluator(instance.object, instance.kind), 0))
    }
}

fn bounded(position: &Value) -> Result<DVec3, StepError> {
    let position = position.as_vector();
    let is_inside = position.abs().max_element() <= EXTENT;
    is_inside.then_some(position).ok_or_else(|| forbidden(format!("it used a position beyond {EXTENT} m")))
}
