//! Completed requests, and how they are compared with the request that was expected.
use crate::catalog::{InterfaceId, Verb, VerbId};
use crate::{ObjectId, Request, Setting, World};

/// A request whose relation has finished or has been established.
#[derive(Clone, Debug, PartialEq)]
pub struct CompletedRequest {
    pub actor: ObjectId,
    pub verb: String,
    pub targets: Vec<ObjectId>,
}

impl CompletedRequest {
    pub fn of(request: &Request) -> Self {
        Self { actor: request.actor, verb: request.verb.clone(), targets: request.targets.clone() }
    }

    /// Whether this is `verb` on `targets`. An object also matches a part of it that stood in for it.
    pub fn matches(&self, verb: &str, targets: &[ObjectId], world: &World) -> bool {
        if self.verb != verb {
            return false;
        }
        // Either object may have been removed since, so this uses the content and not the live state.
        let stands_for = |whole: ObjectId, part: ObjectId, interface: InterfaceId| {
            let archetype = world.content.spec(whole).map(|spec| &spec.archetype);
            let is_implementer = archetype.is_some_and(|archetype| archetype.provider(interface).is_some());
            whole == part || (!is_implementer && world.content.with_owners(part).any(|owner| owner == whole))
        };
        let is_same = |(id, overload): (VerbId, &Verb)| {
            let pairs = targets.iter().zip(&self.targets);
            world.overloads(verb, &self.targets).iter().any(|(other, _)| *other == id)
                && pairs.zip(world.target_interfaces(overload)).all(|((named, done), interface)| {
                    stands_for(*named, *done, interface) || stands_for(*done, *named, interface)
                })
        };
        self.targets == targets || world.overloads(verb, targets).into_iter().any(is_same)
    }
}

impl World {
    /// `None` for a sub-relation, and for a relation that no verb requested.
    pub(super) fn completed_request(&self, relation: ObjectId) -> Option<CompletedRequest> {
        let relation_state = self.state.relation_state(relation)?;
        let verb = self.catalog().verb(relation_state.verb.filter(|_| relation_state.parent.is_none())?);
        Some(CompletedRequest {
            actor: relation_state.actor(self.catalog())?,
            verb: verb.name.clone(),
            targets: verb.targets.iter().filter_map(|role| relation_state.object(*role)).collect(),
        })
    }

    /// The request that a relation is carrying out, with the values that anybody may know, and its verb.
    pub fn request_of(&self, relation: ObjectId) -> Option<(Request, &Verb)> {
        let CompletedRequest { actor, verb: name, targets } = self.completed_request(relation)?;
        let verb = self.catalog().verb(self.state.relation_state(relation)?.verb?);
        let columns = verb.parameters.iter().map(|parameter| parameter.column);
        let setting = |column: usize| {
            let field = &self.catalog().kind(verb.kind).fields[column];
            Some(Setting::of(field, self.field(relation, verb.kind, column)?))
        };
        let settings =
            columns.filter(|column| !self.is_hidden(relation, verb.kind, *column)).filter_map(setting);
        Some((Request { actor, verb: name, targets, settings: settings.collect() }, verb))
    }

    /// The first verb that a request could mean.
    pub fn verb_meant_by(&self, request: &Request) -> Option<&Verb> {
        self.overloads(&request.verb, &request.targets).first().map(|(_, verb)| *verb)
    }

    /// Whether a refused request would lack less with another tool than with the one that its actor holds.
    pub fn is_wrong_tool(&self, request: &Request) -> bool {
        let catalog = self.catalog();
        let overloads = self.overloads(&request.verb, &request.targets);
        let mut named = None;
        let mut with_any_tool = request.clone();
        with_any_tool.settings.retain(|setting| {
            let tool = overloads.iter().find_map(|(_, verb)| catalog.named_tool(verb, setting));
            named = named.or(tool.map(|(_, object)| object));
            tool.is_none()
        });
        let is_held = |tool: ObjectId| self.lent_to(request.actor).iter().any(|(item, _)| *item == tool);
        let is_meant =
            |tool| named.is_none_or(|named| self.content.with_owners(tool).any(|owner| owner == named));
        // For each binding: whether its tool is the one in use, and how many needs it has besides fetching
        // the tool.
        let mut ways: Vec<(bool, usize)> = Vec::new();
        for (verb, binding) in self.relaxed_bindings_of(&with_any_tool) {
            if let Some(tool) =
                catalog.tool_roles(verb).next().and_then(|(role, _)| binding.roles[role].as_object())
            {
                let need_count = binding.shortfall.size() - usize::from(!is_held(tool));
                ways.push((is_held(tool) && is_meant(tool), need_count));
            }
        }
        let least = |in_hand: bool| ways.iter().filter(|way| way.0 == in_hand).map(|way| way.1).min();
        least(true).zip(least(false)).is_some_and(|(with_held, with_other)| with_other < with_held)
    }
}
