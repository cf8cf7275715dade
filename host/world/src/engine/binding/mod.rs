//! Fills a relation's roles. Requests, offers, `why`, starting facts and plugins all come through here.

mod completion;
mod relaxed;
mod wording;

pub(crate) use relaxed::RelaxedBinding;

use itertools::Itertools;

use super::Refusal;
use crate::catalog::{Condition, InterfaceId, Kind, KindId, Role, Source, Verb};
use crate::declarations::Access;
use crate::expr::Evaluator;
use crate::limits::RELATIONS_PER_OBJECT;
use crate::state::RelationState;
use crate::{Expression, ObjectId, Phrase, Setting, Value, World};

/// The caller's constraint on one role.
#[derive(Clone)]
pub(super) enum Given<'a> {
    /// Use the role's own source.
    Nothing,
    /// This object, or one of its parts.
    Named(ObjectId),
    /// Exactly this.
    Fixed(Value),
    /// Try each of these objects in turn.
    Among(&'a [ObjectId]),
}

/// One way for a relation to start.
#[derive(Clone)]
pub(super) struct Binding {
    pub(super) relation_state: RelationState,
    pub(super) fields: Vec<Value>,
    /// The relations that must end because this one takes over their objects.
    pub(super) displaced: Vec<ObjectId>,
}

/// A backtracking search for the ways to fill one relation's roles.
pub(super) struct Binder<'a> {
    world: &'a World,
    kind: &'a Kind,
    pub(super) verb: Option<&'a Verb>,
    pub(super) given: Vec<Given<'a>>,
    /// For each field, the value that the caller chose.
    pub(super) settings: Vec<Option<Value>>,
    /// Relations whose claims do not conflict: the relation being bound, if it exists, and its ancestors.
    pub(super) family: Vec<ObjectId>,
    /// Relations that may not be displaced.
    pub(super) protected: &'a [ObjectId],
    /// Whether to build refusals. Callers that discard them turn this off, to save time.
    pub(super) explains: bool,
    pub(super) finds_all: bool,
    /// Its slots are `self`, the roles bound so far, and the fields.
    evaluator: Evaluator<'a>,
    partial: Binding,
    found: Vec<Binding>,
    /// The refusal that came after the most tests had passed.
    refusal: Option<Refusal>,
}

impl<'a> Binder<'a> {
    pub(super) fn new(world: &'a World, id: KindId) -> Self {
        let kind = world.catalog().kind(id);
        let roles = kind.relation.roles.len();
        let slots = std::iter::repeat_n(Value::Object(None), 1 + roles).chain(kind.defaults()).collect();
        let relation_state = RelationState::new(id, Vec::new());
        Self {
            world,
            kind,
            verb: None,
            given: vec![Given::Nothing; roles],
            settings: vec![None; kind.fields.len()],
            family: Vec::new(),
            protected: &[],
            explains: true,
            finds_all: false,
            evaluator: Evaluator::new(Some(world), slots),
            partial: Binding { relation_state, fields: Vec::new(), displaced: Vec::new() },
            found: Vec::new(),
            refusal: None,
        }
    }

    /// If the setting names a tool, as `tool=spanner` does, fills the tool's role with that object and
    /// returns true.
    pub(super) fn name_tool(&mut self, setting: &Setting) -> bool {
        let tool = self.verb.and_then(|verb| self.world.catalog().named_tool(verb, setting));
        if let Some((role, object)) = tool {
            self.given[role] = Given::Named(object);
        }
        tool.is_some()
    }

    /// Returns at least one binding, or a refusal.
    pub(super) fn bind(mut self) -> Result<Vec<Binding>, Refusal> {
        self.fill(0, 1);
        if !self.found.is_empty() {
            return Ok(self.found);
        }
        Err(self.refusal.unwrap_or_else(|| Refusal::new(no_target_phrase())))
    }

    pub(super) fn bind_one(self) -> Result<Binding, Refusal> {
        self.bind().map(|mut found| found.swap_remove(0))
    }

    fn refuse(&mut self, progress: u32, blockers: &[ObjectId], phrase: impl FnOnce(&mut Self) -> Phrase) {
        if self.explains && self.refusal.as_ref().is_none_or(|earlier| progress > earlier.progress) {
            self.refusal = Some(Refusal { reason: phrase(self), blockers: blockers.to_vec(), progress });
        }
    }

    /// Refuses with no blockers, as the result of a test.
    fn fail<T>(&mut self, progress: u32, phrase: impl FnOnce(&mut Self) -> Phrase) -> Option<T> {
        self.refuse(progress, &[], phrase);
        None
    }

    /// Fills the roles from `position` on. Each test that passes adds to `progress`.
    fn fill(&mut self, position: usize, progress: u32) {
        let Some(progress) = self.test_ready_conditions(position, progress) else { return };
        let Some(role) = self.kind.relation.roles.get(position) else { return self.complete(progress) };
        let candidates = self.candidates(position, role, progress);
        let mut blockers = Vec::new();
        let mut occupied = None;
        let mut is_any_usable = false;
        for (value, loan) in &candidates {
            if !self.finds_all && !self.found.is_empty() {
                return;
            }
            if !value.objects().all(|object| self.is_eligible(position, role, object, progress + 1)) {
                continue;
            }
            let (in_the_way, displaced) = self.conflicts(role, value, *loan);
            if !in_the_way.is_empty() {
                occupied = occupied.or(value.objects().next());
                blockers.extend(in_the_way);
                continue;
            }
            is_any_usable = true;
            let marks = (self.partial.displaced.len(), self.partial.relation_state.loans.len());
            self.partial.displaced.extend(displaced);
            self.partial.relation_state.loans.extend(loan.map(|loan| (loan, position)));
            self.evaluator.slots[1 + position] = value.clone();
            self.fill(position + 1, progress + 3);
            self.partial.displaced.truncate(marks.0);
            self.partial.relation_state.loans.truncate(marks.1);
        }
        if role.optional && !is_any_usable && matches!(self.given[position], Given::Nothing) {
            self.evaluator.slots[1 + position] = Value::Object(None);
            return self.fill(position + 1, progress + 3);
        }
        match occupied {
            Some(object) => {
                self.refuse(progress + 2, &blockers, |this| this.occupied(position, object, &blockers))
            }
            None if candidates.is_empty() => self.refuse(progress, &[], |this| this.lacking(position)),
            None => {}
        }
    }

    fn bound(&self, role: usize) -> Option<ObjectId> {
        self.evaluator.slots[1 + role].as_object()
    }

    /// The values that could fill a role, each with the relation that lends it, if any.
    fn candidates(&mut self, position: usize, role: &Role, progress: u32) -> Vec<(Value, Option<ObjectId>)> {
        let world = self.world;
        let chosen = match &self.given[position] {
            Given::Nothing => None,
            Given::Named(object) => Some(world.implementers(*object, role.needs)),
            Given::Fixed(value) if role.is_list || value.as_object().is_none() => {
                return vec![(value.clone(), None)];
            }
            Given::Fixed(value) => Some(value.objects().collect()),
            Given::Among(objects) => Some(objects.to_vec()),
        };
        let has_interface = |object: &ObjectId| world.has(*object, role.needs);
        let is_fit = |object: &ObjectId| {
            has_interface(object) && chosen.as_ref().is_none_or(|chosen| chosen.contains(object))
        };
        let objects = match (&role.source, &chosen) {
            (Source::Held(holder), _) => {
                let lent = self.bound(*holder).map(|holder| world.lent_to(holder)).unwrap_or_default();
                let fitting = lent.into_iter().filter(|(item, _)| is_fit(item));
                return fitting.map(|(item, loan)| (Value::object(item), Some(loan))).collect();
            }
            (Source::Resource(owner), _) => {
                let resources = self.bound(*owner).into_iter().flat_map(|owner| world.resources(owner));
                resources.filter(is_fit).collect()
            }
            (_, Some(chosen)) => chosen.iter().copied().filter(has_interface).collect(),
            (Source::RelationOf(other), _) => {
                let relations = self.bound(*other).into_iter().flat_map(|other| world.relations_of(other));
                relations.filter(|relation| is_fit(relation) && world.state.is_running(*relation)).collect()
            }
            (Source::Expression(expression), _) => match self.evaluate(expression, progress + 1) {
                Some(value) if role.is_list => {
                    return vec![(Value::of_objects(value.objects().filter(is_fit)), None)];
                }
                value => value.and_then(|value| value.as_object()).into_iter().filter(is_fit).collect(),
            },
            (Source::PartsOf(Some(owners)), _) => {
                return vec![(world.parts_with(&self.evaluator.slots[1 + owners], role.needs), None)];
            }
            _ if role.is_list => return vec![(Value::list([]), None)],
            _ => Vec::new(),
        };
        objects.into_iter().map(|object| (Value::object(object), None)).collect()
    }

    fn is_eligible(&mut self, position: usize, role: &Role, object: ObjectId, progress: u32) -> bool {
        let world = self.world;
        let is_derived = |role: &Role| matches!(role.source, Source::Expression(_) | Source::PartsOf(_));
        let mut earlier = self.kind.relation.roles[..position].iter().enumerate();
        let is_repeated = !is_derived(role)
            && earlier.any(|(other, role)| !is_derived(role) && self.bound(other) == Some(object));
        let code = if !world.exists(object) || !world.has(object, role.needs) {
            "gone"
        } else if let (true, Source::Resource(owner)) = (is_repeated, &role.source) {
            self.refuse(progress, &[], |this| this.too_few(*owner, role));
            return false;
        } else if is_repeated {
            "same_object"
        } else if world.state.relation_refs(object).len() >= RELATIONS_PER_OBJECT {
            "crowded"
        } else if let Some(instance) = world.suspended_provider(object, role.needs) {
            self.refuse(progress, &[], |_| world.suspended_phrase(instance));
            return false;
        } else {
            return true;
        };
        self.refuse(progress, &[], |_| world.phrase(code, [("object", object)]));
        false
    }

    /// The relations in the way, and those that would be displaced.
    fn conflicts(
        &self,
        role: &Role,
        value: &Value,
        loan: Option<ObjectId>,
    ) -> (Vec<ObjectId>, Vec<ObjectId>) {
        if role.access == Access::Shared {
            return (Vec::new(), Vec::new());
        }
        let claimed = value.objects().chain(loan).flat_map(|object| self.world.claimants(object, role.needs));
        let is_outside = |relation: &ObjectId| {
            !self.family.contains(relation) && !self.partial.displaced.contains(relation)
        };
        // The relation that lends a held object does not conflict with the borrower.
        let rivals = claimed.filter(is_outside).filter(|relation| Some(*relation) != loan).sorted().dedup();
        rivals.partition(|rival| role.access == Access::Exclusive || self.protected.contains(rival))
    }

    fn evaluate(&mut self, expression: &Expression, progress: u32) -> Option<Value> {
        self.evaluator.explained(expression).map_err(|phrase| self.refuse(progress, &[], |_| phrase)).ok()
    }

    fn test(&mut self, condition: &Condition, progress: u32) -> Option<u32> {
        if self.evaluate(&condition.expression, progress)?.is_true() {
            return Some(progress + 1);
        }
        self.fail(progress, |this| condition.otherwise.fill(&mut this.evaluator, 0))
    }

    /// The relation's conditions, and then the verb's.
    fn conditions(&self) -> impl Iterator<Item = &'a Condition> + use<'a> {
        self.kind.relation.requires.iter().chain(self.verb.into_iter().flat_map(|verb| &verb.conditions))
    }

    /// Tests the conditions that need exactly this many bound roles. Testing each as early as possible keeps
    /// `offers` from trying every combination.
    fn test_ready_conditions(&mut self, bound_roles: usize, progress: u32) -> Option<u32> {
        let mut ready = self.conditions().filter(|condition| condition.roles_needed == bound_roles);
        ready.try_fold(progress, |progress, condition| self.test(condition, progress))
    }
}

pub(super) fn no_target_phrase() -> Phrase {
    Phrase::of_texts("unfilled", [("role", "target")])
}

impl World {
    /// The parts of `owners` that have an interface, as the value of a list role.
    pub(super) fn parts_with(&self, owners: &Value, interface: InterfaceId) -> Value {
        let parts = owners.objects().flat_map(|owner| self.content.all_parts(owner));
        Value::of_objects(parts.filter(|part| self.has(*part, interface)).unique())
    }
}
