//! The kinds of behavior-tree node that plugins declare.

use itertools::Itertools;

use super::link::{LinkProblems, declared_twice, require_identifier};
use super::{Catalog, Code, Field, Module, Name, PackId, VerbForm, View};
use crate::declarations::{self, Flow, Shape};
use crate::expr::{Scope, Template};
use crate::{Problem, Scalar, ValueType};

const VERBS: &str = "storm:verbs@1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(u32);

/// A kind of behavior-tree node that a plugin implements.
#[derive(Debug)]
pub struct NodeKind {
    pub name: Name,
    pub doc: String,
    pub provider: String,
    origin: String,
    pub shape: Shape,
    pub fields: Vec<Field>,
    /// One for each field.
    pub flows: Vec<Flow>,
    pub wordings: Vec<Template>,
    pub requests: Vec<VerbForm>,
    pub(crate) code: Code,
    /// In a node's view, `role` is the position of the field that holds the viewed object.
    pub(crate) views: Vec<View>,
}

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl NodeKind {
    /// Whether the node neither reads objects nor requests verbs.
    pub fn is_abstract(&self) -> bool {
        self.requests.is_empty()
            && self.fields.iter().all(|field| field.value_type.scalar != Scalar::Object)
            && self.views.is_empty()
    }

    /// The position of its plugin.
    pub fn plugin(&self) -> usize {
        self.code.plugin
    }
}

impl Catalog {
    pub fn node(&self, id: NodeId) -> &NodeKind {
        &self.nodes[id.index()]
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &NodeKind)> {
        (0..).map(NodeId).zip(&self.nodes)
    }

    /// The verbs must have been linked.
    pub(super) fn link_node(
        &mut self,
        module: &Module,
        entry: u32,
        problems: &mut LinkProblems,
    ) -> Option<()> {
        let declared = &module.description.kinds[entry as usize];
        let shape = problems.ok_or_record(declared.node.clone()?)?;
        problems.ok_or_record(require_identifier(&declared.name))?;
        let name = self.name(module.pack, &declared.name);
        if let Some(earlier) = self.nodes.iter().find(|other| other.name.full == name.full) {
            problems.record(declared_twice(&name.full, &earlier.origin, &module.origin));
            return None;
        }
        let fields = problems.ok_or_record(Field::link_all(&declared.fields))?;
        let flow = |(declared, field): (&declarations::Field, &Field)| match declared.flow.clone()? {
            Flow::Children | Flow::Child if !field.value_type.is_numeric() => {
                Err(Problem::new(format!("`{}` must be a whole number", field.name)))
            }
            flow => Ok(flow),
        };
        let flows = problems.ok_or_record(declared.fields.iter().zip(&fields).map(flow).try_collect())?;
        let base_scope = Scope::of_pack(self, module.pack).with("self", ValueType::OBJECT);
        let scope =
            fields.iter().fold(base_scope, |scope, field| scope.with(&field.name, field.value_type.clone()));
        let wordings = declared.wordings.iter().filter_map(|text| problems.template(text, &scope)).collect();
        let port = |name: &str| match Field::position(&fields, name)? {
            port if fields[port].value_type.scalar == Scalar::Object => Ok(port),
            _ => Err(Problem::new(format!("`{name}` holds no object, so it has no view"))),
        };
        let views = problems.successes(declared.views.iter().map(|view| self.view(module.pack, view, port)));
        let requests = problems.successes(declared.sends.iter().map(|sent| self.link_request(sent)));
        self.nodes.push(NodeKind {
            name,
            doc: declared.doc.clone(),
            provider: module.description.name.clone(),
            origin: module.origin.clone(),
            shape,
            fields,
            flows,
            wordings,
            requests,
            code: Code { plugin: module.plugin?, entry },
            views,
        });
        Some(())
    }

    fn link_request(&self, sent: &declarations::Signature) -> Result<VerbForm, Problem> {
        if sent.owner != VERBS {
            return Err(Problem::new(format!("a node can only request verbs, and `{}` is none", sent.name)));
        }
        let names: Vec<&str> = sent.parameters.iter().map(|field| field.name.as_str()).collect();
        let form = self.verb_form(&sent.name, &names)?;
        for (declared, defined) in sent.parameters.iter().zip(&form.arguments) {
            defined.require_agreement(&Field::link(declared)?)?;
        }
        Ok(form)
    }

    pub fn find_node(&self, from: PackId, text: &str) -> Result<NodeId, Problem> {
        self.resolve("node", from, text, self.nodes().map(|(id, node)| (id, &node.name)))
    }
}
