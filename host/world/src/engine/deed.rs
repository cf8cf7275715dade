use crate::catalog::{InterfaceId, Verb, VerbId};
use crate::{ObjectId, Request, World};

/// A request that has been carried out: it has finished, or has been established.
#[derive(Clone, Debug, PartialEq)]
pub struct Deed {
    pub actor: ObjectId,
    pub verb: String,
    pub targets: Vec<ObjectId>,
}

impl Deed {
    pub fn of(request: &Request) -> Self {
        Self { actor: request.actor, verb: request.verb.clone(), targets: request.targets.clone() }
    }

    /// Whether it is this verb on these objects, or on the parts that they stand for.
    pub fn is(&self, verb: &str, targets: &[ObjectId], world: &World) -> bool {
        if self.verb != verb {
            return false;
        }
        // Either side may have gone since, so this goes by what the objects are made of.
        let stands_for = |whole: ObjectId, part: ObjectId, interface: InterfaceId| {
            let makeup = world.content.spec(whole).map(|spec| &spec.makeup);
            let is_bearer = makeup.is_some_and(|makeup| makeup.provider(interface).is_some());
            whole == part || (!is_bearer && world.content.with_owners(part).any(|owner| owner == whole))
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
    /// None for a relation that nobody asked for.
    pub(super) fn deed(&self, relation: ObjectId) -> Option<Deed> {
        let bond = self.state.bond(relation).filter(|bond| bond.parent.is_none())?;
        let verb: &Verb = self.catalog().verb(bond.verb?);
        Some(Deed {
            actor: bond.roles[self.catalog().relation(bond.kind).actor_role()?].as_object()?,
            verb: verb.name.clone(),
            targets: verb.targets.iter().filter_map(|role| bond.roles[*role].as_object()).collect(),
        })
    }

    /// Whether a request was refused for the tool that its actor holds, where another would have done.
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
        // For each way: whether its tool is the one in use, and how much it lacks besides fetching that.
        let mut ways: Vec<(bool, usize)> = Vec::new();
        for (verb, prospect) in self.prospects_of(&with_any_tool) {
            if let Some(tool) =
                catalog.tool_roles(verb).next().and_then(|(role, _)| prospect.roles[role].as_object())
            {
                let lacks = prospect.shortfall.size() - usize::from(!is_held(tool));
                ways.push((is_held(tool) && is_meant(tool), lacks));
            }
        }
        let least = |in_hand: bool| ways.iter().filter(|way| way.0 == in_hand).map(|way| way.1).min();
        least(true).zip(least(false)).is_some_and(|(own, other)| other < own)
    }
}
