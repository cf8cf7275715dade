use crate::catalog::{Relation, Source, Verb};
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

    /// Whether it is this verb on these objects, or on parts of them.
    pub fn is(&self, verb: &str, targets: &[ObjectId], world: &World) -> bool {
        let covers = |(whole, target): (&ObjectId, &ObjectId)| {
            [(whole, target), (target, whole)]
                .into_iter()
                .any(|(outer, inner)| world.content.with_owners(*inner).any(|own| own == *outer))
        };
        self.verb == verb
            && self.targets.len() == targets.len()
            && targets.iter().zip(&self.targets).all(covers)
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
        let is_held = |tool: ObjectId| self.lent_to(request.actor).iter().any(|(item, _)| *item == tool);
        // For each way: whether its tool is in hand, and how much it lacks besides fetching that.
        let mut ways: Vec<(bool, usize)> = Vec::new();
        for (verb, prospect) in self.prospects_of(request) {
            let relation: &Relation = self.catalog().relation(verb.kind);
            let is_tool = |role: &usize| {
                matches!(relation.roles[*role].source, Source::Held(_)) && !verb.targets.contains(role)
            };
            if let Some(tool) =
                (0..relation.roles.len()).find(is_tool).and_then(|role| prospect.roles[role].as_object())
            {
                ways.push((is_held(tool), prospect.shortfall.size() - usize::from(!is_held(tool))));
            }
        }
        let least = |in_hand: bool| ways.iter().filter(|way| way.0 == in_hand).map(|way| way.1).min();
        least(true).zip(least(false)).is_some_and(|(own, other)| other < own)
    }
}
