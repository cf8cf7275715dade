//! Everything that the loaded packs declare, with names resolved and expressions checked.

mod field;
mod host;
mod kind;
mod link;
mod link_kind;
mod link_relation;
mod link_verb;
mod names;
mod node;
mod outline;
mod relation;
mod verb_form;

pub use field::Field;
pub(crate) use host::{HostEvent, Intrinsic, Operation};
pub(crate) use kind::{Code, MessageLayout, Topic, View};
pub use kind::{Command, Interface, Kind};
pub use link::{LinkError, Module};
pub use names::{Name, Pack, PackId};
pub use node::{NodeId, NodeKind};
pub use outline::Outline;
pub(crate) use relation::{Attachment, Formation, Guard, Recipe, Source};
pub use relation::{Condition, Parameter, Relation, Role, Verb};
pub use verb_form::VerbForm;

use itertools::{Itertools, chain};

use crate::{ObjectId, Setting, Template};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InterfaceId(u32);

/// A capacity or a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KindId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct VerbId(u32);

impl InterfaceId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// `storm:object`, which the host implements for every object.
    pub const OBJECT: Self = Self(0);
}

impl KindId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The linked interfaces, kinds, verbs and tree nodes of all loaded packs.
#[derive(Debug, Default)]
pub struct Catalog {
    packs: Vec<Pack>,
    interfaces: Vec<Interface>,
    kinds: Vec<Kind>,
    /// A pack's verbs come before the verbs of the packs that it imports.
    verbs: Vec<Verb>,
    nodes: Vec<NodeKind>,
    /// Each type, with the parts that its own TOML table lists.
    types: Vec<(Name, Vec<String>)>,
    parts: Vec<(PackId, String)>,
    /// Declarations that are valid, but are probably mistakes.
    pub warnings: Vec<crate::Problem>,
}

impl Catalog {
    pub fn interface(&self, id: InterfaceId) -> &Interface {
        &self.interfaces[id.0 as usize]
    }

    pub fn kind(&self, id: KindId) -> &Kind {
        &self.kinds[id.index()]
    }

    pub(crate) fn verb(&self, id: VerbId) -> &Verb {
        &self.verbs[id.0 as usize]
    }

    pub fn interfaces(&self) -> impl Iterator<Item = (InterfaceId, &Interface)> {
        (0..).map(InterfaceId).zip(&self.interfaces)
    }

    pub fn kinds(&self) -> impl Iterator<Item = (KindId, &Kind)> {
        (0..).map(KindId).zip(&self.kinds)
    }

    /// The verbs that a request can name.
    pub fn verbs(&self) -> impl Iterator<Item = &Verb> {
        self.verbs.iter().filter(|verb| !verb.approaches)
    }

    pub(crate) fn all_verbs(&self) -> impl Iterator<Item = (VerbId, &Verb)> {
        (0..).map(VerbId).zip(&self.verbs)
    }

    pub(crate) fn verbs_named(&self, kind: KindId, name: &str) -> impl Iterator<Item = (VerbId, &Verb)> {
        self.all_verbs().filter(move |(_, verb)| verb.kind == kind && verb.name == name)
    }

    /// Every message template that a kind declares: its description, refusals and wordings.
    pub fn templates(&self, id: KindId) -> Vec<&Template> {
        let kind = self.kind(id);
        let relation = self.relation(id);
        let conditions = self.verbs.iter().filter(|verb| verb.kind == id).flat_map(|verb| &verb.conditions);
        let guards = self.verbs.iter().flat_map(|verb| &verb.guards).filter(|guard| guard.capacity == id);
        let conditions = conditions.chain(guards.map(|guard| &guard.condition));
        let conditions = chain!(conditions, &relation.requires, &relation.lasts_while);
        let refusals = conditions.map(|condition| &condition.otherwise);
        let of_roles = relation.roles.iter().flat_map(|role| role.lacking.iter().chain(&role.occupied));
        let phrase = Some(&relation.phrase).filter(|_| relation.formation == Formation::Started);
        phrase.into_iter().chain(refusals).chain(of_roles).chain(&kind.wordings).collect()
    }

    /// How a verb is written in a script: `screw PART [torque=…]`.
    pub fn usage(&self, verb: &Verb) -> String {
        let kind = self.kind(verb.kind);
        let targets = verb.targets.iter().map(|role| kind.relation.roles[*role].name.to_uppercase());
        let parameters = verb.parameters.iter().map(|parameter| {
            let name = &kind.fields[parameter.column].name;
            if parameter.default.is_some() { format!("[{name}=…]") } else { format!("{name}=…") }
        });
        chain!([verb.name.clone()], targets, parameters).join(" ")
    }

    /// The roles of a verb that are filled by a held object and are not targets, each with its position.
    pub fn tool_roles<'a>(&'a self, verb: &'a Verb) -> impl Iterator<Item = (usize, &'a Role)> {
        let roles = self.relation(verb.kind).roles.iter().enumerate();
        roles.filter(|(position, role)| {
            matches!(role.source, Source::Held(_)) && !verb.targets.contains(position)
        })
    }

    /// The role and the object of a setting that names a tool, as `tool=spanner` does.
    pub(crate) fn named_tool(&self, verb: &Verb, setting: &Setting) -> Option<(usize, ObjectId)> {
        let (position, _) = self.tool_roles(verb).find(|(_, role)| role.name == setting.name)?;
        Some((position, setting.value.as_object()?))
    }

    /// For a capacity, this is an empty relation with no roles.
    pub fn relation(&self, id: KindId) -> &Relation {
        &self.kind(id).relation
    }
}
