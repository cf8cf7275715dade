//! Compiles the nodes that reach outside the tree: plugins' nodes, verbs, and `StartEvent`.

use itertools::Itertools;
use storm_world::catalog::{Field, NodeId};
use storm_world::declarations::{Flow, Shape};
use storm_world::{Problem, Scalar, Value, ValueType};

use super::{CompileMode, Compiler, Site, identify, missing_port, ports_of, unknown_port};
use crate::builtin::child_counts;
use crate::library::Definition;
use crate::program::{FieldSource, Index, Input, Op};
use crate::xml::{Attribute, Element};

/// The flag in a node's memory that the host clears when the node is reset.
const RESET_FLAG: &str = "ticked_since_reset";

impl Compiler<'_> {
    pub(super) fn plugin(&mut self, id: NodeId, element: &Element, site: &Site, node: Index) -> Option<Op> {
        let kind = self.catalog().node(id);
        let is_valid = self.check_child_count(element, site, child_counts(kind.shape));
        let all = || kind.fields.iter().zip(&kind.flows);
        let names = || all().filter(|(_, flow)| flow.is_port()).map(|(field, _)| &field.name);
        if let Some(unknown) = ports_of(element).find(|port| names().all(|name| *name != port.name)) {
            return self.fail(site, unknown_port(&kind.name.short, unknown, names()));
        }
        let fields: Vec<_> =
            all().map(|(field, flow)| self.field_source((field, *flow), element, site, node)).collect();
        let fields: Box<[FieldSource]> = is_valid.and(fields.into_iter().collect())?;
        let is_parent = !element.children.is_empty();
        // A dry run has an agent, so a parent that only looks at the agent can run.
        let has_objects = kind.fields.iter().any(|field| field.value_type.scalar == Scalar::Object);
        let needs_world = if is_parent { has_objects } else { !kind.is_abstract() };
        if self.mode != CompileMode::Scenario && needs_world {
            return Some(self.placeholder(element, site, node));
        }
        if !kind.wordings.is_empty() || !kind.requests.is_empty() {
            self.add_reason_entry(site);
        }
        let reset_flag = all().zip(&fields).find_map(|((field, flow), source)| match (flow, source) {
            (Flow::Memory, FieldSource::Entry { slot, .. }) if is_parent && field.name == RESET_FLAG => {
                field.value_type.is(Scalar::Flag).then_some(*slot)
            }
            _ => None,
        });
        Some(Op::Plugin { kind: id, is_action: kind.shape == Shape::Action, fields, reset_flag })
    }

    fn field_source(
        &mut self,
        (field, flow): (&Field, Flow),
        element: &Element,
        site: &Site,
        node: Index,
    ) -> Option<FieldSource> {
        let is_filled = |port: &&Attribute| {
            !port.value.is_empty() || (flow == Flow::Required && field.value_type.is(Scalar::Text))
        };
        let constant = |value: Value| match value {
            Value::Number(number) => FieldSource::Number(number),
            other => FieldSource::Input(Input::Constant(other)),
        };
        Some(match (flow, element.attribute(&field.name).filter(is_filled)) {
            (Flow::Children, _) => FieldSource::Number(element.children.len() as f64),
            (Flow::Child, _) => FieldSource::Child,
            (Flow::Memory, _) if field.value_type.is_numeric() => {
                FieldSource::Register(self.add_register(site, node, &field.name, field.default.as_number()))
            }
            (Flow::Memory, _) => {
                let typed = (field.value_type.clone(), field.default.clone());
                let slot = self.add_private(site, node, &field.name, Some(typed));
                FieldSource::Entry { slot, is_read: true }
            }
            (Flow::Required, None) => {
                return self.fail(site, missing_port(identify(element).0, &field.name, element));
            }
            (_, None) => constant(field.default.clone()),
            (Flow::Output | Flow::InOut, Some(port)) => FieldSource::Entry {
                slot: self.output(site, port, Some(&field.value_type))?,
                is_read: flow == Flow::InOut,
            },
            (Flow::Required | Flow::Input, Some(port)) => {
                match self.input(site, port, Some(&field.value_type))? {
                    Input::Constant(value) if field.value_type.admits(&value) => {
                        self.ok_or_report_in(site, port, field.validate(&value))?;
                        constant(value)
                    }
                    input => FieldSource::Input(input),
                }
            }
        })
    }

    pub(super) fn verb(&mut self, verb: &str, element: &Element, site: &Site, node: Index) -> Option<Op> {
        self.check_child_count(element, site, 0..=0)?;
        let is_argument =
            |port: &&Attribute| port.name != "actor" && (port.name != "verb" || identify(element).0 == verb);
        let ports: Vec<_> =
            ports_of(element).filter(is_argument).filter(|port| !port.value.is_empty()).collect();
        let names: Vec<&str> = ports.iter().map(|port| port.name.as_str()).collect();
        let form = self.catalog().verb_form(verb, &names);
        let form = self.ok_or_report(site, form.map_err(|problem| problem.at(element.span.clone())))?;
        let actor = element.filled("actor");
        let actor = actor.map_or(Some(Input::Agent), |port| self.input(site, port, Some(&ValueType::OBJECT)));
        let pairs = ports.iter().zip(&form.arguments);
        let arguments =
            pairs.map(|(port, field)| self.input(site, port, Some(&field.value_type))).collect_vec();
        let op = Op::Verb { actor: actor?, arguments: arguments.into_iter().collect::<Option<_>>()?, form };
        self.add_reason_entry(site);
        Some(if self.mode == CompileMode::Scenario { op } else { self.placeholder(element, site, node) })
    }

    pub(super) fn start_event(
        &mut self,
        named: &Attribute,
        priority: Option<Input>,
        element: &Element,
        site: &Site,
        node: Index,
    ) -> Option<Op> {
        let tree =
            self.ok_or_report_in(site, named, self.library.find(self.pack(site), named.value.trim()))?;
        let Definition { name, parameters, .. } = &self.library.definitions[tree];
        let ports = || ports_of(element).filter(|port| port.name != "tree" && port.name != "priority");
        let mut arguments = Vec::new();
        for port in ports() {
            let Some(parameter) = parameters.iter().find(|parameter| parameter.name == port.name) else {
                let known = parameters.iter().map(|parameter| &parameter.name);
                return self
                    .fail(site, Problem::unknown("port", &port.name, known).at(port.name_span.clone()));
            };
            let input = self.argument(site, port, Some(parameter));
            arguments.push(input.map(|input| (port.name.clone(), input)));
        }
        let mut required = parameters.iter().filter(|parameter| parameter.is_required());
        if let Some(missing) = required.find(|parameter| ports().all(|port| port.name != parameter.name)) {
            return self.fail(site, missing_port(&name.short, &missing.name, element));
        }
        let op = Op::StartEvent { tree, priority, arguments: arguments.into_iter().collect::<Option<_>>()? };
        self.add_reason_entry(site);
        Some(if self.mode == CompileMode::Scenario { op } else { self.placeholder(element, site, node) })
    }
}
