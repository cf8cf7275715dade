//! Takes a run into edited content, or a save into the content that loads it.
//!
//! The old code ends what cannot go on, the state is carried over, and the new code takes up what is new.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::revision::{Revision, Statement};
use super::{Claim, Engine, Event, FalseFact, Letter, Outset};
use crate::space::{Body, Space};
use crate::state::{Bequest, Instance, Merged, Snapshot, Successors, Tie, reason};
use crate::{Content, Fault, ObjectId, Phrase, Plugins, Problem, RestoreError, Value, World};

pub struct Migration {
    pub world: World,
    pub events: Vec<Event>,
    /// What has changed, in words.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub enum MigrationError {
    Misfit(Problem),
    /// A starting fact that was added cannot be made true now.
    Fact(FalseFact),
    Hook(Fault),
}

impl World {
    /// Objects, capacities and fields that the snapshot lacks start as the scenario describes them.
    pub fn restore(
        content: &Arc<Content>,
        snapshot: &Snapshot,
        plugins: &mut dyn Plugins,
    ) -> Result<Self, RestoreError> {
        let (mut world, bequests): (Self, Vec<Bequest>) = Self::rebuild(content, snapshot)?;
        Engine::new(&mut world, content, plugins)
            .bequeath(bequests)
            .map_err(|fault| RestoreError::Hook(Box::new(fault)))?;
        Ok(world)
    }

    /// Each side is a start of the scenario, with its code. `is_recoded` tells which of the new
    /// plugins differ from the old.
    pub fn migrate(
        &self,
        (before, old_plugins): (&Outset, &mut dyn Plugins),
        (after, new_plugins): (&Outset, &mut dyn Plugins),
        is_recoded: &[bool],
    ) -> Result<Migration, MigrationError> {
        let revision: Revision<'_> = Revision::new(before, after);
        let (withdrawn, added): (Vec<Statement>, Vec<Statement>) = revision.facts();
        let (mut remains, mut displaced): (Self, BTreeSet<ObjectId>) =
            (self.clone(), revision.displaced(self));
        let mut engine: Engine<'_> = Engine::new(&mut remains, &self.content, old_plugins);
        let is_whole = |object: &&ObjectId| {
            self.content.with_owners(**object).skip(1).all(|owner| !displaced.contains(&owner))
        };
        let moved: Vec<String> = displaced
            .iter()
            .filter(is_whole)
            .map(|object| format!("{} has moved", self.name(*object)))
            .collect();
        withdrawn.iter().for_each(|fact| displaced.extend(engine.withdraw(fact)));
        engine.clear_way(&revision, &displaced);
        let mut events: Vec<Event> = engine.events;

        let Merged { mut world, bequests, edits, mut notes } =
            remains.merge(&before.bare, &after.bare, &revision.successors).map_err(MigrationError::Misfit)?;
        let created: Vec<(Instance, u8)> = world.newcomers(&remains, &revision.successors);
        let mut engine: Engine<'_> = Engine::new(&mut world, &after.world.content, new_plugins);
        engine.rearrange(&revision, &displaced);
        for (instance, column, value) in edits {
            engine.write(instance, [(column, value)]);
            engine.refresh(instance);
            engine.refresh_relations(instance.object);
        }
        // A list has gone on without its suspended members.
        let revived = remains.state.suspended.keys().filter_map(|own| revision.successors.id(own.object));
        revived.for_each(|object| engine.refresh_relations(object));
        engine.bequeath(bequests).map_err(MigrationError::Hook)?;
        engine.transact(&created);
        added.iter().try_for_each(|fact| engine.affirm(fact)).map_err(MigrationError::Fact)?;
        engine.review_all(is_recoded, revision.is_reshaped());
        events.extend(engine.events);

        notes.extend(moved.into_iter().chain(revision.comings_and_goings()));
        let facts = [(&withdrawn, before, "is no longer a starting fact"), (&added, after, "is made true")];
        notes.extend(facts.iter().flat_map(|(facts, start, what)| {
            facts.iter().map(move |fact| format!("{} {what}", fact.words(&start.bare)))
        }));
        Ok(Migration { world, events, notes: notes.into_iter().collect() })
    }

    /// Takes the capacities that the edit has added off the list of those that are due.
    fn newcomers(&mut self, earlier: &Self, successors: &Successors<'_>) -> Vec<(Instance, u8)> {
        let had = |instance: &Instance| {
            let entity =
                successors.predecessor(instance.object).and_then(|object| earlier.state.entity(object));
            let mut kinds = entity.into_iter().flat_map(|entity| &entity.makeup.kinds);
            kinds.any(|kind| successors.kind(*kind) == Some(instance.kind))
        };
        self.state.take_stirred(|instance| successors.new.spec(instance.object).is_some() && !had(&instance))
    }
}

impl Engine<'_> {
    fn bequeath(&mut self, bequests: Vec<Bequest>) -> Result<(), Fault> {
        let letter =
            |Bequest { heir, topic, arguments }| Letter { receiver: heir, sender: None, topic, arguments };
        self.pending.mail.extend(bequests.into_iter().map(letter));
        self.transact(&[]);
        let fault = |event: &Event| if let Event::Fault(fault) = event { Some(fault.clone()) } else { None };
        self.events.iter().find_map(fault).map_or(Ok(()), Err)
    }

    fn end_edited(&mut self, relation: ObjectId) {
        self.end(relation, Some(Phrase::engine("edited", [])));
    }

    /// Ends what a starting fact made true. Gives what it had attached.
    fn withdraw(&mut self, fact: &Statement) -> Vec<ObjectId> {
        let mut attached: Vec<ObjectId> = Vec::new();
        let roles: &[Option<Value>] = &fact.arguments[..self.content.catalog.relation(fact.kind).roles.len()];
        let relations: Vec<ObjectId> = self.world.matching(fact.kind, roles);
        for relation in relations {
            let participants: Vec<ObjectId> =
                self.world.state.bond(relation).into_iter().flat_map(|bond| bond.participants()).collect();
            let is_attached = |object: &&ObjectId| {
                let body: Option<Body> =
                    self.world.state.space.body(**object).filter(|body| body.attachment.is_some());
                body.and_then(|body| body.carrier).is_some_and(|carrier| participants.contains(&carrier))
            };
            attached.extend(participants.iter().filter(is_attached));
            self.end_edited(relation);
        }
        attached
    }

    fn affirm(&mut self, fact: &Statement) -> Result<(), FalseFact> {
        let roles: &[Option<Value>] = &fact.arguments[..self.content.catalog.relation(fact.kind).roles.len()];
        // One that holds already may do so with other values than those that it gives.
        if fact.arguments[roles.len()..].iter().any(Option::is_some) {
            self.withdraw(fact).into_iter().for_each(|object| self.set_free(object));
            self.transact(&[]);
        }
        if self.world.matching(fact.kind, roles).is_empty() {
            self.start(fact.kind, &fact.arguments, None, None)
                .map_err(|refusal| FalseFact { claim: Claim::Fact(fact.position), reason: refusal.reason })?;
        }
        Ok(())
    }

    /// Ends what carries an object, and what makes it walk.
    fn set_free(&mut self, object: ObjectId) {
        let space: &Space = &self.world.state.space;
        let attachment: Option<ObjectId> = space.body(object).and_then(|body| body.attachment);
        let journey: Option<ObjectId> = space.journeys.get(&object).map(|journey| journey.relation);
        attachment.into_iter().chain(journey).for_each(|relation| self.end_edited(relation));
    }

    /// Ending a relation can start another, so this goes on until nothing is left that has no place.
    fn clear_way(&mut self, revision: &Revision<'_>, displaced: &BTreeSet<ObjectId>) {
        const PASSES: usize = 16;
        displaced.iter().for_each(|object| self.set_free(*object));
        for object in (0..self.content.objects.len()).map(ObjectId::authored) {
            if revision.successors.object(object).is_none() && self.world.exists(object) {
                self.remove(object);
            }
        }
        for _ in 0..PASSES {
            self.transact(&[]);
            let is_stranded = |relation: &ObjectId| {
                self.content.spec(*relation).is_none()
                    && self
                        .world
                        .state
                        .bond(*relation)
                        .is_some_and(|bond| !revision.can_continue(self.world, bond))
            };
            let stranded: Vec<ObjectId> = self.world.objects().filter(is_stranded).collect();
            if stranded.is_empty() {
                return;
            }
            stranded.into_iter().for_each(|relation| self.end_edited(relation));
        }
    }

    /// Has an instance step in the next tick, so that what it derives follows an edit.
    fn refresh(&mut self, instance: Instance) {
        if self.content.catalog.kind(instance.kind).code.is_some() {
            self.world.state.stir(instance, reason::CHANGE);
        }
    }

    fn refresh_relations(&mut self, object: ObjectId) {
        for Tie { relation, kind, .. } in self.world.state.ties(object).to_vec() {
            self.refresh(Instance { kind, object: relation });
        }
    }

    /// Joints and lasting conditions may have been edited, and new code has yet to see its instances.
    fn review_all(&mut self, is_recoded: &[bool], is_reshaped: bool) {
        for object in self.world.objects().collect::<Vec<ObjectId>>() {
            let Some(makeup) = self.world.state.entity(object).map(|entity| entity.makeup.clone()) else {
                continue;
            };
            for kind in &makeup.kinds {
                if self.content.catalog.kind(*kind).code.is_some_and(|code| is_recoded[code.plugin]) {
                    self.refresh(Instance { kind: *kind, object });
                }
            }
            if self.content.spec(object).is_none_or(|spec| spec.joint.is_some()) {
                self.world.state.unsettled.insert(object);
            }
            if is_reshaped {
                self.world.regroup(object, None);
            }
        }
        self.settle();
    }
}
