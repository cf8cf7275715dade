//! Opens, begins and ends relations, and removes objects.

use itertools::Itertools;

use super::binding::{Binder, Binding, Given};
use super::{Engine, Envelope, Event, Refusal};
use crate::catalog::{Attachment, HostEvent, Intrinsic, KindId, Topic};
use crate::space::Body;
use crate::state::{Dependency, Instance, RelationPhase, RelationRef, RelationState};
use crate::{Datum, ObjectId, Phrase, Pose, Value};

impl Engine<'_> {
    /// Starts a relation that no verb requested. `arguments` are its roles and then its fields.
    pub(super) fn start(
        &mut self,
        kind: KindId,
        arguments: &[Option<Value>],
        starter: Option<Instance>,
        parent: Option<ObjectId>,
    ) -> Result<ObjectId, Refusal> {
        let mut binder = Binder::new(self.world, kind);
        let (roles, fields) = arguments.split_at(binder.given.len());
        for (given, value) in binder.given.iter_mut().zip(roles) {
            *given = match value {
                Some(Value::Object(Some(object))) => Given::Named(*object),
                Some(list @ Value::List(items)) if !items.is_empty() => Given::Fixed(list.clone()),
                _ => Given::Nothing,
            };
        }
        binder.settings = fields.to_vec();
        binder.family = self.ancestry(parent);
        let mut binding = binder.bind_one()?;
        binding.relation_state.parent = parent;
        let relation = self.open(binding);
        self.pending.origins.extend(starter.map(|starter| (relation, starter)));
        self.begin(relation, starter.map(|starter| starter.object));
        Ok(relation)
    }

    /// Starts a relation for the scenario or its author, with no starter and no parent.
    pub(super) fn start_fact(
        &mut self,
        kind: KindId,
        arguments: &[Option<Value>],
    ) -> Result<ObjectId, Phrase> {
        self.start(kind, arguments, None, None).map_err(|refusal| refusal.reason)
    }

    /// A relation, its parent, and so on.
    pub(super) fn ancestry(&self, relation: Option<ObjectId>) -> Vec<ObjectId> {
        let mut ancestry = Vec::new();
        let mut next = relation;
        while let Some(relation) = next.filter(|relation| !ancestry.contains(relation)) {
            ancestry.push(relation);
            next = self.world.parent_of(relation);
        }
        ancestry
    }

    /// Creates a relation, which claims its objects at once. It does not run until `begin`.
    pub(super) fn open(&mut self, binding: Binding) -> ObjectId {
        let Binding { relation_state, fields, displaced } = binding;
        let state = &mut self.world.state;
        let relation = state.new_relation_id();
        state.insert(relation, self.content.relation_archetype(relation_state.kind).clone(), vec![fields]);
        let participants: Vec<ObjectId> = relation_state.participants().collect();
        let opened = RelationState { phase: RelationPhase::Approaching, ..relation_state };
        state.set_relation_state(relation, opened, &self.content.catalog);
        participants.into_iter().for_each(|object| self.intrinsic_changed(object, &[Intrinsic::State]));
        for rival in displaced {
            self.displace(rival, relation);
        }
        relation
    }

    /// Lets an opened relation run. `starter` is the object whose step started it, if any.
    pub(super) fn begin(&mut self, relation: ObjectId, starter: Option<ObjectId>) {
        let mut relation_state = match self.world.state.relation_state(relation) {
            Some(opened) if opened.phase == RelationPhase::Approaching => opened.clone(),
            _ => return,
        };
        relation_state.phase = RelationPhase::Running;
        relation_state.since = self.world.tick();
        self.world.state.set_relation_state(relation, relation_state.clone(), &self.content.catalog);
        let kind = relation_state.kind;
        if let Some(attachment) = self.content.catalog.relation(kind).attachment {
            self.attach(relation, &relation_state, attachment, starter);
        }
        if let Some(description) = self.world.describe(relation) {
            let is_requested = relation_state.verb.is_some();
            self.events.push(Event::Began { relation, kind, is_requested, description });
        }
        self.pending.begun.push(Instance { kind, object: relation });
        self.announce(relation, &relation_state, HostEvent::RelationStarted);
    }

    /// Changes the carrier in one operation, so that the object is never unattached in between.
    fn attach(
        &mut self,
        relation: ObjectId,
        relation_state: &RelationState,
        attachment: Attachment,
        starter: Option<ObjectId>,
    ) {
        let Some(carried) = relation_state.object(attachment.carried) else { return };
        let Some(carrier) = relation_state.object(attachment.carrier) else { return };
        let earlier = self.world.state.space.body(carried).and_then(|body| body.attachment);
        let frame = self.world.placed(carried, carrier, attachment.placement);
        let body = Body { carrier: Some(carrier), attachment: Some(relation), ..Body::free(frame) };
        self.world.state.space.set(carried, body);
        if let Some(earlier) = earlier {
            // Drop the old loan, or the relation that takes an object out of a hand would end together with
            // that loan.
            for borrower in self.ancestry(starter).into_iter().chain([relation]) {
                self.world.state.edit_relation_state(borrower, &self.content.catalog, |relation_state| {
                    relation_state.loans.retain(|(loan, _)| *loan != earlier)
                });
            }
            self.displace(earlier, relation);
        }
        self.carrier_changed(carried);
    }

    fn displace(&mut self, rival: ObjectId, relation: ObjectId) {
        self.end(rival, Some(Phrase::engine("displaced", [("relation", self.world.mention(relation))])));
    }

    /// Ends a relation and every relation that depends on it. With no `failure`, it has finished
    /// successfully.
    pub(super) fn end(&mut self, relation: ObjectId, failure: Option<Phrase>) {
        let mut queue = vec![(relation, failure)];
        while let Some((relation, failure)) = queue.pop() {
            let relation_state = match self.world.state.relation_state(relation) {
                Some(live) if live.phase != RelationPhase::Ended => live.clone(),
                _ => continue,
            };
            let Some(description) = self.world.describe(relation) else { continue };
            let gone = failure.clone().unwrap_or_else(|| {
                Phrase::engine("ended", [("relation", Datum::Relation(Box::new(description.clone())))])
            });
            self.world.state.mark_ended(relation, &self.content.catalog);
            self.pending.ended.push(relation);
            for dependent in self.release_dependents(relation) {
                queue.push((dependent, Some(gone.clone())));
            }
            self.release_participants(relation, &relation_state);
            if relation_state.phase == RelationPhase::Running {
                let receiver = Instance { kind: relation_state.kind, object: relation };
                self.post(receiver, None, HostEvent::Ended, Vec::new());
                self.announce(relation, &relation_state, HostEvent::RelationEnded);
            }
            if let Some(parent) = relation_state.parent
                && let Some(parent_state) = self.world.state.relation_state(parent)
            {
                let receiver = Instance { kind: parent_state.kind, object: parent };
                match (parent_state.phase, &failure) {
                    (RelationPhase::Approaching, Some(_)) => queue.push((parent, failure.clone())),
                    (RelationPhase::Approaching, None) => _ = self.world.state.unsettled.insert(parent),
                    (RelationPhase::Running, _) => {
                        let arguments = vec![Value::Flag(failure.is_none())];
                        self.post(receiver, Some(relation), HostEvent::ChildEnded, arguments);
                    }
                    (RelationPhase::Ended, _) => {}
                }
            }
            let is_requested = relation_state.is_request();
            self.events.push(Event::Ended { relation, is_requested, description, failure });
        }
    }

    /// Removes an object from the list roles that it is in, and returns the relations that cannot continue
    /// without it.
    fn release_dependents(&mut self, object: ObjectId) -> Vec<ObjectId> {
        let mut dependents = Vec::new();
        for RelationRef { relation, kind, dependency, .. } in self.world.state.relation_refs(object).to_vec()
        {
            let definition = self.content.catalog.relation(kind);
            match dependency {
                Dependency::Role(role) if definition.roles[role].is_list => {
                    self.world.state.edit_relation_state(relation, &self.content.catalog, |relation_state| {
                        let others = relation_state.roles[role].objects().filter(|other| *other != object);
                        relation_state.roles[role] = Value::of_objects(others);
                    });
                    self.membership_changed(Instance { kind, object: relation });
                }
                _ => dependents.push(relation),
            }
        }
        dependents
    }

    fn release_participants(&mut self, relation: ObjectId, relation_state: &RelationState) {
        for object in relation_state.participants() {
            let space = &mut self.world.state.space;
            space.end_journey(object, relation);
            if space.body(object).is_some_and(|body| body.attachment == Some(relation))
                && let Some(pose) = space.pose(object)
            {
                space.set(object, Body::free(Pose::facing(pose.position, pose.heading())));
                self.carrier_changed(object);
            }
            self.intrinsic_changed(object, &[Intrinsic::State]);
        }
    }

    /// Sends a relation's start or end to its participants' capacities, and marks their connected groups for
    /// an update.
    fn announce(&mut self, relation: ObjectId, relation_state: &RelationState, event: HostEvent) {
        if self.world.is_structural(relation) {
            return;
        }
        let name = Value::text(&self.content.catalog.kind(relation_state.kind).name.full);
        let arguments = vec![name, Value::of_objects(relation_state.participants())];
        for object in relation_state.participants().sorted().dedup() {
            let Some(entity) = self.world.state.entity(object) else { continue };
            for kind in &entity.archetype.clone().kinds {
                self.post(Instance { kind: *kind, object }, Some(relation), event, arguments.clone());
            }
            self.world.state.unsettled.insert(object);
            self.unsettle_owners(object);
            self.world.mark_for_regrouping(object, Some(relation_state.kind));
        }
    }

    /// Queues a host event, unless the receiver has no handler for it.
    pub(super) fn post(
        &mut self,
        receiver: Instance,
        sender: Option<ObjectId>,
        event: HostEvent,
        arguments: Vec<Value>,
    ) {
        let topic = Topic::Event(event);
        if self.content.catalog.kind(receiver.kind).handler(topic).is_some() {
            self.pending.envelopes.push(Envelope { receiver, sender, topic, arguments });
        }
    }

    /// Removes one of the scenario's objects, with its parts.
    pub(super) fn remove(&mut self, whole: ObjectId) {
        for object in self.content.with_parts(whole).rev() {
            let gone = self.world.phrase("gone", [("object", object)]);
            let groups = self.world.relations_of(object);
            for relation in self.release_dependents(object) {
                self.end(relation, Some(gone.clone()));
            }
            self.world.state.remove_object(object, self.content);
            groups.into_iter().for_each(|group| self.regroup_members(group));
        }
    }

    /// Stops an instance from stepping until a reload, and ends the relations that rely on it. A relation
    /// that can be ended is ended instead, so that its `ended` handler can undo its commands.
    pub(super) fn suspend(&mut self, instance: Instance, reason: &Phrase) {
        if self.world.is_started_relation(instance.object) {
            return self.end(instance.object, Some(reason.clone()));
        }
        self.world.state.suspended.entry(instance).or_default();
        for relation_ref in self.world.state.relation_refs(instance.object).to_vec() {
            let Dependency::Role(role) = relation_ref.dependency else { continue };
            let role = &self.content.catalog.relation(relation_ref.kind).roles[role];
            if role.is_list {
                self.membership_changed(relation_ref.instance());
            } else if self.world.provider(instance.object, role.needs) == Some(instance) {
                self.end(relation_ref.relation, Some(reason.clone()));
            }
        }
    }
}
