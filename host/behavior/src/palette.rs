//! Describes the nodes, verbs and subtrees that a tree can use, for `storm doc` and for Groot2.

use itertools::{Itertools, chain};
use quick_xml::escape::escape;
use storm_world::catalog::{Field, NodeKind, Verb};
use storm_world::declarations::{Flow, Shape};
use storm_world::{Catalog, Value};

use crate::builtin::{self, ADDED, Builtin, STANDARD};
use crate::parameter::type_name;
use crate::{Parameter, Tree};

/// The description of one node, verb or subtree.
pub struct Listing {
    pub name: String,
    /// The tag in a `TreeNodesModel`: `Action`, `Control`, `SubTree` and so on.
    pub category: &'static str,
    pub doc: String,
    pub ports: Vec<Port>,
}

pub struct Port {
    pub name: String,
    /// `input`, `output` or `inout`.
    pub direction: &'static str,
    pub type_name: String,
    pub default: Option<String>,
    pub is_required: bool,
    pub doc: String,
}

fn category(shape: Shape) -> &'static str {
    match shape {
        Shape::Action => "Action",
        Shape::Condition => "Condition",
        Shape::Decorator => "Decorator",
        Shape::Control => "Control",
    }
}

pub(crate) fn of_builtin(builtin: &Builtin) -> Listing {
    let is_output = |name: &str| builtin.name == "ForEach" && matches!(name, "item" | "index");
    let port = |(name, type_name, default): &builtin::Port| Port {
        name: (*name).to_owned(),
        direction: if is_output(name) { "output" } else { "input" },
        type_name: (*type_name).to_owned(),
        default: default.filter(|default| !default.is_empty()).map(str::to_owned),
        is_required: default.is_none(),
        doc: String::new(),
    };
    let ports = builtin.ports.iter().map(port).collect();
    Listing { name: builtin.name.into(), category: category(builtin.shape), doc: builtin.doc.into(), ports }
}

fn of_field(field: &Field, direction: &'static str, is_required: bool) -> Port {
    let Field { name, value_type, doc, .. } = field.clone();
    Port { name, direction, type_name: type_name(&value_type), default: None, is_required, doc }
}

pub fn of_node(node: &NodeKind) -> Listing {
    let port = |(field, flow): (&Field, &Flow)| {
        let default = match &field.default {
            Value::Number(si) => Some(field.value_type.unit.display(*si)),
            Value::Flag(flag) => Some(flag.to_string()),
            other => {
                Some(other.as_text()).filter(|text| !text.is_empty()).map(|text| text.trim_end().to_owned())
            }
        };
        Some(match flow {
            Flow::Input => Port { default, ..of_field(field, "input", false) },
            Flow::Required => of_field(field, "input", true),
            Flow::Output => of_field(field, "output", false),
            Flow::InOut => of_field(field, "inout", false),
            Flow::Memory | Flow::Children | Flow::Child => return None,
        })
    };
    let ports: Vec<Port> = node.fields.iter().zip(&node.flows).filter_map(port).collect();
    Listing { name: node.name.short.clone(), category: category(node.shape), doc: node.doc.clone(), ports }
}

/// One listing for all the verbs of a name.
fn of_verbs(catalog: &Catalog, name: &str) -> Option<Listing> {
    let verbs: Vec<&Verb> = catalog.verbs().filter(|verb| verb.name == name).collect();
    let actor = Field::plain("actor", storm_world::ValueType::OBJECT);
    let mut ports = vec![Port { default: Some("{self}".to_owned()), ..of_field(&actor, "input", false) }];
    for (field, is_required) in verbs.iter().flat_map(|verb| catalog.verb_arguments(verb)) {
        if ports.iter().all(|port| port.name != field.name) {
            ports.push(of_field(&field, "input", is_required));
        }
    }
    Some(Listing { name: name.to_owned(), category: "Action", doc: verbs.first()?.doc.clone(), ports })
}

pub(crate) fn of_parameter(parameter: &Parameter) -> Port {
    Port {
        name: parameter.name.clone(),
        direction: if parameter.is_output { "output" } else { "input" },
        type_name: parameter.type_name.clone(),
        default: parameter.default_text().map(str::to_owned),
        is_required: parameter.is_required(),
        doc: parameter.doc.clone(),
    }
}

pub fn of_tree(tree: &Tree) -> Listing {
    let ports = tree.parameters.iter().map(of_parameter).collect();
    Listing { name: tree.name.short.clone(), category: "SubTree", doc: tree.doc.clone(), ports }
}

/// The nodes that the host implements.
pub fn builtins() -> impl Iterator<Item = Listing> {
    STANDARD.iter().chain(ADDED).map(of_builtin)
}

/// What Storm and its plugins add to BehaviorTree.CPP's nodes.
pub fn additions(catalog: &Catalog) -> Vec<Listing> {
    let plugins = catalog.nodes().map(|(_, node)| node.name.short.as_str());
    let verbs = catalog.verbs().map(|verb| verb.name.as_str());
    let names = chain!(ADDED.iter().map(|builtin| builtin.name), plugins, verbs);
    names.sorted().dedup().filter_map(|name| entry(catalog, name)).collect()
}

pub(crate) fn entry(catalog: &Catalog, name: &str) -> Option<Listing> {
    let plugin = catalog.nodes().map(|(_, node)| node).filter(|node| node.name.short == name).last();
    let added = || ADDED.iter().find(|builtin| builtin.name == name).map(of_builtin);
    plugin.map(of_node).or_else(added).or_else(|| of_verbs(catalog, name))
}

/// A file that Groot2 imports as custom nodes.
pub fn groot(listings: &[Listing]) -> String {
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    xml += "<root BTCPP_format=\"4\">\n  <TreeNodesModel>\n";
    for Listing { name, category, ports, .. } in listings {
        xml += &format!("    <{category} ID=\"{}\">\n", escape(name));
        for Port { name, direction, type_name, default, doc, .. } in ports {
            let attribute = |key: &str, value: &str| format!(" {key}=\"{}\"", escape(value));
            xml += &format!("      <{direction}_port{}", attribute("name", name));
            xml.extend((!type_name.is_empty()).then(|| attribute("type", type_name)));
            xml.extend(default.as_ref().map(|default| attribute("default", default)));
            xml += &format!(">{}</{direction}_port>\n", escape(doc));
        }
        xml += &format!("    </{category}>\n");
    }
    xml + "  </TreeNodesModel>\n</root>\n"
}

/// Whether a file has models and no trees, so that overwriting it loses nobody's work.
pub fn is_palette(text: &str) -> bool {
    crate::TreeFile::parse("", text)
        .is_ok_and(|file| file.trees().next().is_none() && file.models().next().is_some())
}
