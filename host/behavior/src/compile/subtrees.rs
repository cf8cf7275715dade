//! Roots, subtrees and `ForEach`: the nodes that open a blackboard or a program.

use itertools::Itertools;
use storm_world::{Problem, Scalar, Value, ValueType, flag_in};

use super::blackboard::Blackboard;
use super::ports::{braced, is_key, require_compatible};
use super::{Compiler, Site, identify, missing_port, ports_of, unknown_port};
use crate::library::Definition;
use crate::limits::{FOR_EACH_NESTING, NODES_PER_TREE};
use crate::program::{Index, Input, Op, Program, ProgramId, ROOT, Slot};
use crate::xml::{Attribute, Element};
use crate::{CastRole, Parameter};

/// The root of a tree that has no child, so that the tree still gets a program.
static EMPTY_ROOT: Element = Element {
    tag: String::new(),
    span: 0..0,
    line: 0,
    attributes: Vec::new(),
    children: Vec::new(),
    text: String::new(),
};

impl<'a> Compiler<'a> {
    /// Applies the overrides to a tree. Inside its replacement a tree is not replaced again, so that the
    /// replacement can use the original.
    fn definition(&self, tree: usize, within: &[usize]) -> (usize, &'a Definition<'a>) {
        let tree = self.overrides.get(&tree).copied().filter(|other| !within.contains(other)).unwrap_or(tree);
        (tree, &self.library.definitions[tree])
    }

    pub(super) fn root(&mut self, tree: usize, program: ProgramId) {
        let (resolved, definition) = self.definition(tree, &[]);
        self.boards.push(Blackboard::default());
        let file = definition.file;
        let site =
            Site { enclosing_programs: vec![program], board: 0, trees: vec![resolved], file, nesting: 0 };
        for declaring in [&self.library.definitions[tree], definition] {
            for parameter in &declaring.parameters {
                let slot = self.slot(&site, &parameter.name);
                let default = parameter.default.as_ref().filter(|default| braced(default).is_none());
                let model = Site { file: declaring.model_file, ..site.clone() };
                self.entry(&site, slot).value_type = parameter.value_type.clone();
                let input = default.and_then(|default| self.argument(&model, default, Some(parameter)));
                if let Some(Input::Constant(value)) = input {
                    self.entry(&site, slot).initial = Some(value);
                }
            }
        }
        if self.check_child_count(definition.element, &site, 1..=1).is_none() {
            self.nodes = NODES_PER_TREE + 1;
        }
        let first = definition.element.children.first().unwrap_or(&EMPTY_ROOT);
        self.node(first, &site, (ROOT, 0), self.library.definitions[tree].name.short.clone());
    }

    /// Compiles the argument for one of a tree's parameters.
    pub(super) fn argument(
        &mut self,
        site: &Site,
        port: &Attribute,
        parameter: Option<&Parameter>,
    ) -> Option<Input> {
        let wanted = parameter.and_then(|parameter| parameter.value_type.as_ref());
        if let Some(wanted) = wanted.filter(|wanted| port.value.is_empty() && wanted.scalar != Scalar::Text) {
            return Some(Input::Constant(wanted.zero()));
        }
        if let Some(number) = plain_number(&port.value).filter(|_| wanted.is_none()) {
            return Some(Input::Constant(Value::Number(number)));
        }
        let input = self.input(site, port, wanted)?;
        if let Input::Constant(value) = &input
            && parameter.is_some_and(|parameter| parameter.cast_role == Some(CastRole::Actor))
            && let Some(thing) = value.objects().find(|object| !self.library.content.is_humanoid(*object))
        {
            let name = &self.library.content.objects[thing.slot()].name;
            return self.reject(site, port, format!("`{}` takes an actor, and {name} cannot act", port.name));
        }
        Some(input)
    }

    pub(super) fn subtree(
        &mut self,
        named: usize,
        element: &'a Element,
        site: &Site,
        node: Index,
    ) -> Option<Op> {
        let (tree, definition) = self.definition(named, &site.trees);
        if let Some(start) = site.trees.iter().position(|other| *other == tree) {
            let members = site.trees[start..].iter().chain([&tree]);
            let cycle = members.map(|member| &self.library.definitions[*member].name).join(" → ");
            let problem = element.problem(format!("a tree cannot contain itself: {cycle}"));
            return self.fail(site, problem.or_help("to do something again, use `Repeat`"));
        }
        if !identify(element).1 {
            self.check_child_count(element, site, 0..=0)?;
        }
        let is_set = |name: &str| element.value(name).and_then(flag_in).unwrap_or(false);
        let is_remapped = is_set("_autoremap") || is_set("__autoremap");
        let is_shared = is_set("__shared_blackboard");
        let holder = Some((site.program(), node));
        let parent = Some(site.board);
        self.boards.push(Blackboard { parent, holder, is_remapped, is_shared, ..Blackboard::default() });
        let trees: Vec<usize> = site.trees.iter().copied().chain([tree]).collect();
        let inner = Site { board: self.boards.len() - 1, trees, file: definition.file, ..site.clone() };
        // In format 3, a name without braces is an entry too.
        let is_version_3 = self.library.files[site.file].1.is_version_3 && element.tag != "SubTreePlus";

        let mut computed = Vec::new();
        for port in ports_of(element) {
            let parameter = definition.parameters.iter().find(|parameter| parameter.name == port.name);
            if parameter.is_none() && tree == named {
                self.ok_or_report(site, require_port(definition, port));
            }
            let is_unfilled =
                port.value.is_empty() && parameter.is_some_and(|parameter| parameter.default.is_some());
            if !is_unfilled {
                computed.extend(self.bind_argument(site, &inner, (port, parameter), is_version_3));
            }
        }
        for parameter in &definition.parameters {
            if !self.boards[inner.board].bound.contains_key(&parameter.name) {
                let model = Site { file: definition.model_file, ..site.clone() };
                let is_missing = parameter.is_required() && !(is_version_3 || is_remapped || is_shared);
                if is_missing {
                    self.report(site, missing_port(&definition.name.short, &parameter.name, element));
                }
                computed.extend(self.bind_default(&model, &inner, parameter, is_remapped || is_shared));
            }
        }
        if definition.element.children.len() != 1 {
            return None;
        }
        self.children(&definition.element.children, &inner, node);
        Some(Op::SubTree(computed))
    }

    /// Binds an argument. Returns its entry and input if it must be evaluated each time the subtree starts.
    fn bind_argument(
        &mut self,
        outer: &Site,
        inner: &Site,
        (port, parameter): (&Attribute, Option<&Parameter>),
        is_version_3: bool,
    ) -> Option<(Slot, Input)> {
        let wanted = parameter.and_then(|parameter| parameter.value_type.as_ref());
        let bare = Some(port.value.trim()).filter(|key| is_version_3 && is_key(key));
        if let Some(key) = braced(port).filter(|key| self.names_entry(outer, key)).or(bare) {
            let slot = self.slot(outer, key);
            let entry_type = self.entry(outer, slot).value_type.clone();
            // An object passed as a position must be converted, so its entry cannot be shared.
            if entry_type.as_ref().zip(wanted).is_none_or(|(found, wanted)| found.agrees_with(wanted)) {
                self.entry(outer, slot).value_type = entry_type.or(wanted.cloned());
                self.boards[inner.board].bound.insert(port.name.clone(), slot);
                return None;
            }
        }
        let slot = self.add_entry(inner, &port.name);
        self.boards[inner.board].bound.insert(port.name.clone(), slot);
        self.entry(inner, slot).value_type = wanted.cloned();
        match self.argument(outer, port, parameter)? {
            Input::Constant(value) if wanted.is_none_or(|wanted| wanted.admits(&value)) => {
                self.entry(inner, slot).initial = Some(value);
                None
            }
            input => {
                self.note_write(inner, slot);
                Some((slot, input))
            }
        }
    }

    fn bind_default(
        &mut self,
        model: &Site,
        inner: &Site,
        parameter: &Parameter,
        is_remapped: bool,
    ) -> Option<(Slot, Input)> {
        let default =
            parameter.default.clone().map(|default| Attribute { name: parameter.name.clone(), ..default });
        if let Some(default) = default.as_ref().filter(|default| !is_remapped || braced(default).is_some()) {
            return self.bind_argument(model, inner, (default, Some(parameter)), false);
        }
        let slot = self.slot(inner, &parameter.name);
        let entry_type = self.entry(inner, slot).value_type.clone();
        if let (Some(found), Some(wanted), Some(default)) = (&entry_type, &parameter.value_type, &default) {
            self.ok_or_report_in(model, default, require_compatible(found, wanted, &parameter.name));
        }
        self.entry(inner, slot).value_type = entry_type.or(parameter.value_type.clone());
        if let Input::Constant(value) = self.argument(model, &default?, Some(parameter))? {
            self.entry(inner, slot).initial.get_or_insert(value);
        }
        None
    }

    pub(super) fn for_each(
        &mut self,
        element: &'a Element,
        site: &Site,
        node: Index,
        is_race: Input,
    ) -> Option<Op> {
        if self.program(site).depth == FOR_EACH_NESTING {
            return self
                .fail(site, element.problem(format!("`ForEach` can nest {FOR_EACH_NESTING} deep at most")));
        }
        let port = element.attribute("items")?;
        let names_objects = braced(port).is_none()
            && storm_world::list_items(&port.value).all(|name| self.library.content.find(name).is_some());
        let items = self.input(site, port, names_objects.then_some(&ValueType::OBJECTS))?;
        let list = match &items {
            Input::Entry(slot) => self.entry(site, *slot).value_type.clone(),
            Input::Formula(formula) if !formula.expression.is_dynamic() => {
                Some(formula.expression.value_type().clone())
            }
            Input::Constant(Value::List(_)) => Some(ValueType::OBJECTS),
            _ => None,
        };
        if let Some(found) = list.as_ref().filter(|list| !list.is_list) {
            self.reject::<()>(site, port, format!("`items` takes a list, and this is {found}"));
        }
        let body = self.programs.len() as ProgramId;
        let outer = self.program(site);
        let path = format!("{}/{}", outer.labels[node as usize].path, identify(&element.children[0]).0);
        let program = Program { tree: outer.tree, depth: outer.depth + 1, ..Program::default() };
        self.programs.push(program);
        let mut inner = site.clone();
        inner.enclosing_programs.push(body);
        let mut add_port_entry = |name: &str, value_type: Option<ValueType>| {
            let port = element.filled(name)?;
            let slot = self.add_entry(&inner, braced(port).unwrap_or(port.value.trim()));
            self.entry(&inner, slot).value_type = value_type;
            self.note_write(&inner, slot);
            Some(slot)
        };
        let item = add_port_entry("item", list.map(|list| list.listed(false)));
        let index = add_port_entry("index", Some(ValueType::INTEGER));
        self.bodies.push_back((&element.children[0], inner, path));
        Some(Op::ForEach { items, body, item, index, is_race })
    }
}

/// Parses an untyped argument as a number, unless that would lose digits, as with a long id.
pub(super) fn plain_number(text: &str) -> Option<f64> {
    let number: f64 = text.parse().ok()?;
    (!text.starts_with('+') && number.abs() < 1e15).then_some(number + 0.0)
}

/// Fails if a tree declares its parameters, and neither declares nor uses this port.
fn require_port(definition: &Definition<'_>, port: &Attribute) -> Result<(), Problem> {
    let is_separator = |next: char| !next.is_alphanumeric() && next != '_';
    let mentions = |attribute: &Attribute| attribute.value.split(is_separator).any(|word| word == port.name);
    let uses = |element: &Element| {
        element.attribute("_autoremap").is_some()
            || ports_of(element).any(|attribute| attribute.name == port.name)
            || element.attributes.iter().any(mentions)
    };
    if definition.parameters.is_empty() || definition.element.children.iter().any(|child| child.any(&uses)) {
        return Ok(());
    }
    let known = definition.parameters.iter().map(|parameter| &parameter.name);
    Err(unknown_port(&definition.name.short, port, known))
}
