//! Binds a verb's roles for the planner. It also tries objects that are not available yet, and lists what
//! each binding lacks.

use super::{Binder, Given};
use crate::catalog::{Condition, Role, Source, Verb, VerbId};
use crate::means::{Need, Shortfall};
use crate::{Datum, ObjectId, Phrase, Request, Setting, Value, World};

/// How many of the nearest objects are considered for fetching into a role.
const NEAREST: usize = 32;

/// A binding that could start once its shortfall is made up. Plugin checks and reach are not tested.
pub(crate) struct RelaxedBinding {
    pub(crate) roles: Vec<Value>,
    pub(crate) fields: Vec<Value>,
    pub(crate) shortfall: Shortfall,
}

impl World {
    pub(crate) fn relaxed_bindings(
        &self,
        id: VerbId,
        actor: ObjectId,
        targets: &[ObjectId],
        settings: &[Setting],
    ) -> Vec<RelaxedBinding> {
        let verb = self.catalog().verb(id);
        let mut binder = self.binder(id, actor);
        for (role, target) in verb.targets.iter().zip(targets) {
            binder.given[*role] = Given::Named(*target);
        }
        for setting in settings {
            binder.name_tool(setting);
        }
        for (field, value) in binder.kind.fields.iter().zip(&mut binder.settings) {
            let fits = |setting: &&Setting| {
                setting.name == field.name && setting.value_type.agrees_with(&field.value_type)
            };
            *value = settings.iter().find(fits).map(|setting| setting.value.clone());
        }
        let mut bindings = Vec::new();
        binder.fill_relaxed(0, &mut Vec::new(), false, &mut bindings);
        bindings
    }

    /// The relaxed bindings of every overload that applies to the request's targets.
    pub(crate) fn relaxed_bindings_of(&self, request: &Request) -> Vec<(&Verb, RelaxedBinding)> {
        let mut overloads = self.overloads(&request.verb, &request.targets);
        overloads.retain(|(_, verb)| self.parts_needed(verb, &request.targets).is_some());
        let bind_overload = |(id, verb)| {
            let bindings = self.relaxed_bindings(id, request.actor, &request.targets, &request.settings);
            bindings.into_iter().map(move |binding| (verb, binding))
        };
        overloads.into_iter().flat_map(bind_overload).collect()
    }
}

impl Binder<'_> {
    /// `has_empty_role` means that an earlier required role could not be filled, so an expression that fails
    /// to evaluate is not counted as a shortfall.
    fn fill_relaxed(
        &mut self,
        position: usize,
        shortfalls: &mut Vec<Shortfall>,
        has_empty_role: bool,
        found: &mut Vec<RelaxedBinding>,
    ) {
        let Some(role) = self.kind.relation.roles.get(position) else {
            return found.push(self.complete_relaxed(shortfalls, has_empty_role));
        };
        for (value, shortfall) in self.relaxed_candidates(position, role, has_empty_role) {
            let is_empty = value == Value::Object(None) && !role.optional;
            self.evaluator.slots[1 + position] = value;
            shortfalls.push(shortfall);
            self.fill_relaxed(position + 1, shortfalls, has_empty_role || is_empty, found);
            shortfalls.pop();
        }
    }

    fn relaxed_candidates(
        &mut self,
        position: usize,
        role: &Role,
        has_empty_role: bool,
    ) -> Vec<(Value, Shortfall)> {
        let world = self.world;
        let mut options = Vec::new();
        let present = self.candidates(position, role, 0);
        for (value, loan) in &present {
            if value.objects().all(|object| self.is_eligible(position, role, object, 0)) {
                let blockers = self.conflicts(role, value, *loan).0;
                let freed = world.need_to_end_all(blockers.iter().copied());
                let shortfall = match value.objects().next() {
                    Some(object) => freed.because(|| self.occupied(position, object, &blockers)),
                    None => freed,
                };
                options.push((value.clone(), shortfall));
            }
        }
        if role.optional && matches!(self.given[position], Given::Nothing) {
            options.retain(|(_, shortfall)| shortfall.is_none());
            return if options.is_empty() { vec![(Value::Object(None), Shortfall::NONE)] } else { options };
        }
        match role.source {
            Source::Held(holder) => {
                for (holder, item) in self.fetchable(position, role, holder) {
                    let is_absent = present.iter().all(|(value, _)| value.as_object() != Some(item));
                    if is_absent && self.is_eligible(position, role, item, 0) {
                        let shortfall = Shortfall::Need(Need::Held { holder, item });
                        options.push((Value::object(item), shortfall.because(|| self.lacking(position))));
                    }
                }
            }
            // One resource is as good as another.
            Source::Resource(_) if !options.is_empty() => {
                let chosen = options.iter().position(|(_, shortfall)| shortfall.is_none()).unwrap_or(0);
                let value = options[chosen].0.clone();
                return vec![(value, Shortfall::any(options.into_iter().map(|(_, shortfall)| shortfall)))];
            }
            _ => {}
        }
        if !options.is_empty() {
            return options;
        }
        let shortfall = match role.source {
            Source::RelationOf(other) => self.bound(other).map_or(Shortfall::NONE, |object| {
                Shortfall::Need(Need::Joined { object, interface: role.needs })
            }),
            _ if has_empty_role && matches!(role.source, Source::Expression(_)) => Shortfall::NONE,
            Source::Resource(owner) if !present.is_empty() => {
                let shortfall = Shortfall::IMPOSSIBLE.because(|| self.too_few(owner, role));
                return vec![(Value::Object(None), shortfall)];
            }
            _ => Shortfall::IMPOSSIBLE,
        };
        vec![(Value::Object(None), shortfall.because(|| self.lacking(position)))]
    }

    pub(super) fn too_few(&self, owner: usize, role: &Role) -> Phrase {
        let owner = self.bound(owner).map_or(Datum::Nothing, |object| self.world.mention(object));
        let interface = Datum::text(&self.world.catalog().interface(role.needs).name);
        Phrase::engine("too_few", [("owner", owner), ("interface", interface)])
    }

    /// The objects that could be fetched for a role, as pairs of holder and object.
    fn fetchable(&self, position: usize, role: &Role, holder: usize) -> Vec<(ObjectId, ObjectId)> {
        let Some(holder) = self.bound(holder) else { return Vec::new() };
        let items = match self.given[position] {
            Given::Named(item) => self.world.implementers(item, role.needs),
            _ => self.world.within_horizon(holder, role.needs),
        };
        items.into_iter().take(NEAREST).map(|item| (holder, item)).collect()
    }

    fn complete_relaxed(&mut self, shortfalls: &[Shortfall], has_empty_role: bool) -> RelaxedBinding {
        // The other needs may take both hands, so one is freed last.
        let is_resource =
            |position: &usize| matches!(self.kind.relation.roles[*position].source, Source::Resource(_));
        let (last, first): (Vec<_>, Vec<_>) = (0..shortfalls.len()).partition(is_resource);
        let [last, mut shortfalls] = [last, first]
            .map(|roles| roles.into_iter().map(|role| shortfalls[role].clone()).collect::<Vec<_>>());
        self.refusal = None;
        if self.set_fields(0).is_none()
            && let Some(refusal) = self.refusal.take()
            && (!has_empty_role || &*refusal.reason.code != "cannot_evaluate")
        {
            shortfalls.push(Shortfall::IMPOSSIBLE.because(|| refusal.reason));
        }
        for condition in self.conditions() {
            shortfalls.push(self.condition_shortfall(condition, has_empty_role));
        }
        let tools = self.verb.into_iter().flat_map(|verb| self.world.catalog().tool_roles(verb));
        let tools: Vec<_> = tools.filter_map(|(position, _)| self.bound(position)).collect();
        for guard in self.verb.into_iter().flat_map(|verb| &verb.guards) {
            for object in self.guarded_objects(guard) {
                self.evaluator.slots[0] = Value::object(object);
                // Setting a tool up may take a hand, so it comes before whatever fills the hands.
                let place = if tools.contains(&object) { 0 } else { shortfalls.len() };
                shortfalls.insert(place, self.condition_shortfall(&guard.condition, has_empty_role));
            }
        }
        self.evaluator.slots[0] = Value::Object(None);
        let (roles, fields) = self.evaluator.slots[1..].split_at(self.kind.relation.roles.len());
        let shortfall = Shortfall::all(shortfalls.into_iter().chain(last));
        RelaxedBinding { roles: roles.to_vec(), fields: fields.to_vec(), shortfall }
    }

    fn condition_shortfall(&mut self, condition: &Condition, has_empty_role: bool) -> Shortfall {
        if self.evaluator.value(&condition.expression).map_or(has_empty_role, |value| value.is_true()) {
            return Shortfall::NONE;
        }
        let shortfall = self.evaluator.shortfall(&condition.expression, true);
        shortfall.with_reason(|| condition.otherwise.fill_later(&self.evaluator))
    }
}
