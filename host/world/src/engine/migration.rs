//! Takes a run into edited content, or a save into the content that loads it.
//!
//! The old code ends what cannot go on, the state is carried over, and the new code takes up what is new.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;

use super::revision::{Revision, Statement};
use super::{Engine, Event, FalseFact, Letter, Outset};
use crate::catalog::KindId;
use crate::declarations::Placement;
use crate::space::Body;
use crate::state::{Bequest, Instance, Merged, Snapshot, Successors, reason};
use crate::{
    Content, Fault, ObjectId, ObjectSpec, Phrase, Plugins, Pose, Problem, RestoreError, Value, World,
};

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
        withdrawn.iter().for_each(|fact| engine.withdraw(fact, &mut displaced));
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
        }
        engine.bequeath(bequests).map_err(MigrationError::Hook)?;
        engine.transact(&created);
        added.iter().try_for_each(|fact| engine.affirm(fact)).map_err(MigrationError::Fact)?;
        engine.review_all(is_recoded, revision.is_reshaped());
        events.extend(engine.events);

        let Successors { old, new, .. } = revision.successors;
        let only_in = |one: &Content, other: &Content, what: &str| {
            let is_alone = |spec: &ObjectSpec| other.find(&spec.name).is_none();
            let is_whole = |spec: &ObjectSpec| {
                spec.owner.and_then(|owner| one.spec(owner)).is_none_or(|owner| !is_alone(owner))
            };
            let alone = one.objects.iter().filter(|spec| is_alone(spec) && is_whole(spec));
            alone.map(|spec| format!("{} {what}", spec.name)).collect::<Vec<String>>()
        };
        notes.extend(only_in(new, old, "is new").into_iter().chain(only_in(old, new, "is gone")));
        notes.extend(displaced.iter().map(|object| format!("{} has moved", self.name(*object))));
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

    /// Ends what a starting fact made true. What it had attached goes back to its own place.
    fn withdraw(&mut self, fact: &Statement, displaced: &mut BTreeSet<ObjectId>) {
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
            displaced.extend(participants.iter().filter(is_attached));
            self.end_edited(relation);
        }
    }

    fn affirm(&mut self, fact: &Statement) -> Result<(), FalseFact> {
        let roles: &[Option<Value>] = &fact.arguments[..self.content.catalog.relation(fact.kind).roles.len()];
        if self.world.matching(fact.kind, roles).is_empty() {
            self.start(fact.kind, &fact.arguments, None, None)
                .map_err(|refusal| FalseFact { position: fact.position, reason: refusal.reason })?;
        }
        Ok(())
    }

    /// Ending a relation can start another, so this goes on until nothing is left that has no place.
    fn clear_way(&mut self, revision: &Revision<'_>, displaced: &BTreeSet<ObjectId>) {
        const PASSES: usize = 16;
        for object in displaced {
            let space = &self.world.state.space;
            let attachment: Option<ObjectId> = space.body(*object).and_then(|body| body.attachment);
            let journey: Option<ObjectId> = space.journeys.get(object).map(|journey| journey.relation);
            attachment.into_iter().chain(journey).for_each(|relation| self.end_edited(relation));
        }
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

    /// New and displaced objects find their places in the world as it is now.
    fn rearrange(&mut self, revision: &Revision<'_>, displaced: &BTreeSet<ObjectId>) {
        let content: &Content = self.content;
        let mut order: Vec<ObjectId> =
            self.world.objects().filter(|object| content.spec(*object).is_some()).collect();
        order.sort_by_cached_key(|object| content.placing_order(&content.objects[object.slot()]));
        for object in order {
            let spec: &ObjectSpec = &content.objects[object.slot()];
            match revision.successors.predecessor(object).filter(|earlier| !displaced.contains(earlier)) {
                Some(earlier) => self.refit(object, earlier, &revision.successors),
                None => {
                    self.world.state.space.set(object, Body { carrier: spec.owner, ..Body::free(spec.pose) });
                    if spec.loose || spec.support.is_some_and(|support| self.world.exists(support.object)) {
                        self.world.set_down(object, spec);
                    }
                    self.carrier_changed(object);
                }
            }
        }
    }

    /// Keeps an object on its carrier's top, or in its socket, when those have been edited.
    fn refit(&mut self, object: ObjectId, earlier: ObjectId, successors: &Successors<'_>) {
        let Some(body) = self.world.state.space.body(object) else { return };
        let lost_joint: bool = successors.old.objects[earlier.slot()].joint.is_some()
            && self.content.objects[object.slot()].joint.is_none();
        let refitted = || {
            let (carrier, kind): (ObjectId, KindId) =
                (body.carrier?, self.world.state.bond(body.attachment?)?.kind);
            let (old, new) = (
                &successors.old.spec(successors.predecessor(carrier)?)?.makeup,
                &self.content.spec(carrier)?.makeup,
            );
            match self.content.catalog.relation(kind).attachment?.placement {
                Placement::Top if old.size.y != new.size.y => Some(Pose {
                    position: body.frame.position + DVec3::Y * (new.size.y - old.size.y),
                    ..body.frame
                }),
                Placement::Socket if (old.size.y, old.socket) != (new.size.y, new.socket) => {
                    Some(self.world.placed(object, carrier, Placement::Socket))
                }
                _ => None,
            }
        };
        let frame: Option<Pose> = refitted();
        if frame.is_some() || lost_joint {
            let shift: Pose = if lost_joint { Pose::default() } else { body.shift };
            self.world.state.space.set(object, Body { frame: frame.unwrap_or(body.frame), shift, ..body });
            self.moved(object);
        }
    }

    /// Has an instance step in the next tick, so that what it derives follows an edit.
    fn refresh(&mut self, instance: Instance) {
        if self.content.catalog.kind(instance.kind).code.is_some() {
            self.world.state.stir(instance, reason::CHANGE);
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
