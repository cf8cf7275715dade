//! Chooses between tools: a tool that is made for a part is preferred to an adjustable one.

use std::collections::BTreeSet;

use super::{Means, Need, Read, Way};
use crate::catalog::{Field, Verb};
use crate::engine::RelaxedBinding;
use crate::expr::Evaluator;
use crate::{Closure, ObjectId, Request, Setting, Value, ValueType, World};

/// The cost of using the less suitable tool. It outweighs putting one tool down and fetching another.
const MAKESHIFT_DETOUR: u32 = 8;
/// The cost of a tool that would miss a wanted value. It outweighs fetching and setting up one that would not.
const INEXACT_DETOUR: u32 = 60;

/// How well a tool suits the part that it is used on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ToolFit {
    /// The tool meets the verb's conditions for this part, or the verb takes no tool.
    Exact,
    /// The tool meets one of the conditions whatever the part is.
    Adjustable,
    Wrong,
}

impl World {
    pub(super) fn tools_of(&self, verb: &Verb, roles: &[Value]) -> Vec<ObjectId> {
        self.catalog().tool_roles(verb).filter_map(|(position, _)| roles[position].as_object()).collect()
    }

    pub(super) fn is_tool(&self, object: ObjectId) -> bool {
        let roles = self.catalog().verbs().flat_map(|verb| self.catalog().tool_roles(verb));
        roles.into_iter().any(|(_, role)| self.has(object, role.needs))
    }

    /// Judges a binding's tools by the verb's conditions that compare a tool with another object.
    pub(super) fn tool_fit(&self, verb: &Verb, binding: &RelaxedBinding) -> ToolFit {
        let tools = self.tools_of(verb, &binding.roles);
        let is_tool = |object: ObjectId| tools.contains(&object);
        let slots = |roles: Vec<Value>| -> Vec<Value> {
            [Value::Object(None)].into_iter().chain(roles).chain(binding.fields.iter().cloned()).collect()
        };
        let whole: Vec<_> = slots(binding.roles.clone()).into_iter().map(Some).collect();
        let keep_tool = |role: &Value| {
            if role.as_object().is_some_and(is_tool) { role.clone() } else { Value::Object(None) }
        };
        let tools_alone = slots(binding.roles.iter().map(keep_tool).collect());
        let mut worst = ToolFit::Exact;
        for condition in verb.conditions.iter().filter(|_| !tools.is_empty()) {
            let closure = Closure { expression: &condition.expression, slots: &whole };
            let read: Vec<_> = closure.reads(self).into_iter().filter_map(|read| read.object).collect();
            if read.iter().copied().all(is_tool) || !read.iter().copied().any(is_tool) {
                continue;
            }
            let alone = Evaluator::new(Some(self), tools_alone.clone()).value(&condition.expression);
            worst = worst.max(match (closure.holds(self), alone.is_ok_and(|value| value.is_true())) {
                (false, _) => ToolFit::Wrong,
                (true, true) => ToolFit::Adjustable,
                (true, false) => ToolFit::Exact,
            });
        }
        worst
    }

    /// The cost of a binding that would only come near the value of a field that the verb drives.
    pub(super) fn inexact_detour(&self, verb: &Verb, binding: &RelaxedBinding, need: &Need) -> u32 {
        let Need::Truth(atom) = need else { return 0 };
        let is_driven = |read: &Read| verb.parameters.iter().any(|given| given.driven == Some(read.aspect));
        let misses = self.is_inexact(verb, binding) && atom.reads(self).iter().any(is_driven);
        if misses { INEXACT_DETOUR } else { 0 }
    }

    fn is_inexact(&self, verb: &Verb, binding: &RelaxedBinding) -> bool {
        verb.exact_when.as_ref().is_some_and(|condition| {
            let exact = self.binding_evaluator(&binding.roles, &binding.fields).value(condition);
            exact.is_ok_and(|value| !value.is_true())
        })
    }

    /// Adds a detour to the ways that use the less suitable tools. All of `ways` must be for the same
    /// request.
    ///
    /// `is_lasting` means that the verb keeps its tool occupied. If there is only one exact tool, it is then
    /// left free for a joined part that needs it.
    pub(super) fn prefer_exact_tools(&self, verb: &Verb, ways: &mut [(Way, ToolFit)], is_lasting: bool) {
        let Some(Means::Request(request)) = ways.first().map(|(way, _)| way.means.clone()) else { return };
        let is_available = |tool: &ObjectId| {
            self.with_carriers(*tool).all(|carrier| carrier == request.actor || !self.is_humanoid(carrier))
        };
        let exact = ways.iter().filter(|(_, fit)| *fit == ToolFit::Exact).flat_map(|(way, _)| &way.tools);
        let exact: BTreeSet<_> = exact.copied().filter(is_available).collect();
        let Some(first) = exact.first().filter(|_| ways.iter().any(|(_, fit)| *fit == ToolFit::Adjustable))
        else {
            return;
        };
        let is_reserved = is_lasting && exact.len() == 1 && self.fits_joined_part(*first, verb, &request);
        let worse = if is_reserved { ToolFit::Exact } else { ToolFit::Adjustable };
        for (way, _) in ways.iter_mut().filter(|(_, fit)| *fit == worse) {
            way.detour += MAKESHIFT_DETOUR;
        }
    }

    /// Whether another verb has an exact use for the tool on something that is joined to the request's target.
    fn fits_joined_part(&self, tool: ObjectId, verb: &Verb, request: &Request) -> bool {
        let relations = request.targets.iter().flat_map(|target| self.relations_of(*target));
        let mates: BTreeSet<_> = relations
            .filter(|relation| self.is_started_relation(*relation))
            .flat_map(|relation| self.state.participants(relation))
            .filter(|mate| !request.targets.contains(mate))
            .collect();
        let mut others = self.catalog().all_verbs().filter(|(_, other)| {
            other.kind != verb.kind
                && other.targets.len() == 1
                && self.catalog().tool_roles(other).next().is_some()
        });
        others.any(|(id, other)| {
            let needs = self.catalog().relation(other.kind).roles[other.targets[0]].needs;
            let parts = mates.iter().filter(|mate| self.has(**mate, needs));
            parts.flat_map(|part| self.relaxed_bindings(id, request.actor, &[*part], &[])).any(|binding| {
                self.tools_of(other, &binding.roles).contains(&tool)
                    && self.tool_fit(other, &binding) == ToolFit::Exact
            })
        })
    }

    /// The request for each binding. The engine picks the first binding that lacks nothing, so the requests
    /// for other such bindings name their tools.
    pub(super) fn requests_with_named_tools(
        &self,
        verb: &Verb,
        request: &Request,
        bindings: Vec<RelaxedBinding>,
    ) -> Vec<(Request, RelaxedBinding)> {
        let usual =
            bindings.iter().find(|binding| binding.shortfall.is_none()).map(|first| first.roles.clone());
        let name = |binding: RelaxedBinding| {
            let mut request = request.clone();
            for (position, role) in self.catalog().tool_roles(verb) {
                let tool = &binding.roles[position];
                if binding.shortfall.is_none() && usual.as_ref().is_some_and(|roles| roles[position] != *tool)
                {
                    request
                        .settings
                        .push(Setting::of(&Field::plain(&role.name, ValueType::OBJECT), tool.clone()));
                }
            }
            (request, binding)
        };
        bindings.into_iter().map(name).collect()
    }

    /// One version of the request for each held tool that could serve it. The engine's own choice comes
    /// first.
    pub fn tool_choices(&self, request: &Request) -> Vec<(Request, Vec<ObjectId>)> {
        let tools = |(verb, request, binding): (&Verb, Request, RelaxedBinding)| {
            (request, self.tools_of(verb, &binding.roles))
        };
        self.ready_choices(request).into_iter().map(tools).collect()
    }

    /// Somebody who asks for a value, and holds a tool that would reach it and one that would miss, means the first.
    pub fn with_exact_tool(&self, request: Request) -> Request {
        let may_miss =
            || self.catalog().verbs().any(|verb| verb.name == request.verb && verb.exact_when.is_some());
        let choices = if !request.settings.is_empty() && may_miss() {
            self.ready_choices(&request)
        } else {
            Vec::new()
        };
        let exact = choices.into_iter().find(|(verb, _, binding)| !self.is_inexact(verb, binding));
        exact.map_or(request, |(_, chosen, _)| chosen)
    }

    fn ready_choices(&self, request: &Request) -> Vec<(&Verb, Request, RelaxedBinding)> {
        let mut ready = self.relaxed_bindings_of(request);
        ready.retain(|(_, binding)| binding.shortfall.is_none());
        let Some(&(verb, _)) = ready.first() else { return Vec::new() };
        let bindings = ready.into_iter().filter(|(other, _)| std::ptr::eq(*other, verb));
        let named =
            self.requests_with_named_tools(verb, request, bindings.map(|(_, binding)| binding).collect());
        named.into_iter().map(|(request, binding)| (verb, request, binding)).collect()
    }
}
