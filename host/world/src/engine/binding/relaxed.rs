//! Fills a verb's roles with what could come to fill them, and lists all that each way lacks.

use super::{Binder, Given};
use crate::catalog::{Condition, Role, Source, Verb, VerbId};
use crate::means::{Need, Shortfall};
use crate::{Datum, ObjectId, Phrase, Request, Setting, Value, World};

/// Of the things that could be fetched for a role, only the nearest count.
const NEAREST: usize = 12;

/// One way for a request to start, once nothing is lacking. Plugins' checks and the way there are not looked at.
pub(crate) struct Prospect {
    pub(crate) roles: Vec<Value>,
    pub(crate) fields: Vec<Value>,
    pub(crate) shortfall: Shortfall,
}

impl World {
    pub(crate) fn prospects(
        &self,
        id: VerbId,
        actor: ObjectId,
        targets: &[ObjectId],
        settings: &[Setting],
    ) -> Vec<Prospect> {
        let verb: &Verb = self.catalog().verb(id);
        let mut binder: Binder<'_> = self.binder(id, actor);
        verb.targets
            .iter()
            .zip(targets)
            .for_each(|(role, target)| binder.given[*role] = Given::Named(*target));
        for setting in settings {
            binder.name_tool(setting);
        }
        for (field, value) in binder.kind.fields.iter().zip(&mut binder.settings) {
            let fits =
                |own: &&Setting| own.name == field.name && own.value_type.agrees_with(&field.value_type);
            *value = settings.iter().find(fits).map(|own| own.value.clone());
        }
        let mut prospects: Vec<Prospect> = Vec::new();
        binder.relax(0, &mut Vec::new(), false, &mut prospects);
        prospects
    }

    /// Through each verb of that name that its targets are fit for.
    pub(crate) fn prospects_of(&self, request: &Request) -> Vec<(&Verb, Prospect)> {
        let mut overloads = self.overloads(&request.verb, &request.targets);
        overloads.retain(|(_, verb)| self.parts_needed(verb, &request.targets).is_some());
        let own = |(id, verb)| {
            let prospects = self.prospects(id, request.actor, &request.targets, &request.settings);
            prospects.into_iter().map(move |prospect| (verb, prospect))
        };
        overloads.into_iter().flat_map(own).collect()
    }
}

impl Binder<'_> {
    /// With `is_blind`, a role stands empty for want of something, so what reads it cannot be told yet.
    fn relax(
        &mut self,
        position: usize,
        lacks: &mut Vec<Shortfall>,
        is_blind: bool,
        found: &mut Vec<Prospect>,
    ) {
        let Some(role) = self.kind.relation.roles.get(position) else {
            return found.push(self.conclude(lacks, is_blind));
        };
        for (value, lack) in self.hopes(position, role, is_blind) {
            let is_empty: bool = value == Value::Object(None) && !role.optional;
            self.evaluator.slots[1 + position] = value;
            lacks.push(lack);
            self.relax(position + 1, lacks, is_blind || is_empty, found);
            lacks.pop();
        }
    }

    fn hopes(&mut self, position: usize, role: &Role, is_blind: bool) -> Vec<(Value, Shortfall)> {
        let world: &World = self.world;
        let mut hopes: Vec<(Value, Shortfall)> = Vec::new();
        let present: Vec<(Value, Option<ObjectId>)> = self.candidates(position, role, 0);
        for (value, loan) in &present {
            if value.objects().all(|object| self.is_eligible(position, role, object, 0)) {
                let blockers: Vec<ObjectId> = self.conflicts(role, value, *loan).0;
                let freed: Shortfall = Shortfall::all(blockers.iter().map(|blocker| world.over(*blocker)));
                let object: Option<ObjectId> = value.objects().next().filter(|_| !freed.is_none());
                let reason: Option<Phrase> = object.map(|object| self.occupied(position, object, &blockers));
                hopes.push((value.clone(), reason.into_iter().fold(freed, |own, why| own.because(|| why))));
            }
        }
        if role.optional && matches!(self.given[position], Given::Nothing) {
            hopes.retain(|(_, lack)| lack.is_none());
            return if hopes.is_empty() { vec![(Value::Object(None), Shortfall::NONE)] } else { hopes };
        }
        match role.source {
            Source::Held(holder) => {
                let is_absent =
                    |item: &ObjectId| present.iter().all(|(own, _)| own.as_object() != Some(*item));
                for (holder, item) in
                    self.fetchable(position, role, holder).into_iter().filter(|own| is_absent(&own.1))
                {
                    if self.is_eligible(position, role, item, 0) {
                        let lack: Shortfall = Shortfall::Need(Need::Held { holder, item });
                        hopes.push((Value::object(item), lack.because(|| self.lacking(position))));
                    }
                }
            }
            // One resource is as good as another.
            Source::Resource(_) if !hopes.is_empty() => {
                let chosen: usize = hopes.iter().position(|(_, lack)| lack.is_none()).unwrap_or(0);
                let value: Value = hopes[chosen].0.clone();
                return vec![(value, Shortfall::any(hopes.into_iter().map(|(_, lack)| lack)))];
            }
            _ => {}
        }
        if !hopes.is_empty() {
            return hopes;
        }
        let lack: Shortfall = match role.source {
            Source::RelationOf(other) => self.bound(other).map_or(Shortfall::NONE, |object| {
                Shortfall::Need(Need::Joined { object, interface: role.needs })
            }),
            _ if is_blind && matches!(role.source, Source::Expression(_)) => Shortfall::NONE,
            Source::Resource(owner) if !present.is_empty() => {
                return vec![(
                    Value::Object(None),
                    Shortfall::HOPELESS.because(|| self.too_few(owner, role)),
                )];
            }
            _ => Shortfall::HOPELESS,
        };
        vec![(Value::Object(None), lack.because(|| self.lacking(position)))]
    }

    pub(super) fn too_few(&self, owner: usize, role: &Role) -> Phrase {
        let owner: Datum = self.bound(owner).map_or(Datum::Nothing, |object| self.world.mention(object));
        let interface: Datum = Datum::text(&self.world.catalog().interface(role.needs).name);
        Phrase::engine("too_few", [("owner", owner), ("interface", interface)])
    }

    /// Each with who would hold it.
    fn fetchable(&self, position: usize, role: &Role, holder: usize) -> Vec<(ObjectId, ObjectId)> {
        let Some(holder) = self.bound(holder) else { return Vec::new() };
        let items: Vec<ObjectId> = match self.given[position] {
            Given::Named(item) => self.world.bearers(item, role.needs),
            _ => {
                let centre: glam::DVec3 = self.world.pose(holder).unwrap_or_default().position;
                self.world.nearby(centre, self.world.content.horizon, role.needs)
            }
        };
        items.into_iter().take(NEAREST).map(|item| (holder, item)).collect()
    }

    fn conclude(&mut self, lacks: &[Shortfall], is_blind: bool) -> Prospect {
        let (relation, mut lacks): (_, Vec<Shortfall>) = (&self.kind.relation, lacks.to_vec());
        self.refusal = None;
        if self.set_fields(0).is_none()
            && let Some(refusal) =
                self.refusal.take().filter(|own| !is_blind || &*own.reason.code != "cannot_evaluate")
        {
            lacks.push(Shortfall::HOPELESS.because(|| refusal.reason));
        }
        for condition in
            relation.requires.iter().chain(self.verb.into_iter().flat_map(|verb| &verb.conditions))
        {
            lacks.push(self.lack_of(condition, is_blind));
        }
        for guard in self.verb.into_iter().flat_map(|verb| &verb.guards) {
            for object in self.guarded(guard) {
                self.evaluator.slots[0] = Value::object(object);
                lacks.push(self.lack_of(&guard.condition, is_blind));
            }
        }
        self.evaluator.slots[0] = Value::Object(None);
        let (roles, fields): (&[Value], &[Value]) = self.evaluator.slots[1..].split_at(relation.roles.len());
        Prospect { roles: roles.to_vec(), fields: fields.to_vec(), shortfall: Shortfall::all(lacks) }
    }

    fn lack_of(&mut self, condition: &Condition, is_blind: bool) -> Shortfall {
        if self.evaluator.value(&condition.expression).map_or(is_blind, |value| value.is_true()) {
            return Shortfall::NONE;
        }
        let lack: Shortfall = self.evaluator.shortfall(&condition.expression, true);
        lack.because(|| condition.otherwise.fill(&mut self.evaluator, 0))
    }
}
