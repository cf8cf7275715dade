//! Turns a tree's elements into programs, with names resolved and types checked.

mod blackboard;
mod builtins;
mod dry_run;
mod leaves;
mod ports;
mod scripts;
mod subtrees;

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use itertools::{Itertools, chain};
use storm_world::catalog::{NodeId, PackId};
use storm_world::{Catalog, Problem};

use crate::builtin::{self, ADDED, Builtin, STANDARD};
use crate::limits::{CHILDREN, NESTING, NODES, NODES_PER_TREE};
use crate::program::{Index, Label, Node, Op, Program, ProgramId, ROOT, Slot, Status};
use crate::xml::{Attribute, Element};
use crate::{Library, TreeDiagnostic, palette, walk};
use blackboard::Blackboard;
use dry_run::Usage;
pub use dry_run::{Assumptions, Given};

/// The errors and warnings from compiling trees.
#[derive(Default)]
pub struct CompileReport {
    pub errors: Vec<TreeDiagnostic>,
    /// The node types and subtrees that nothing provides, each with its first use.
    pub unknown: BTreeMap<String, TreeDiagnostic>,
    pub warnings: Vec<TreeDiagnostic>,
    /// What a dry run of each tree would make up, in the order of the trees.
    pub assumptions: Vec<Assumptions>,
    /// How many nodes have been compiled, in all trees together.
    nodes: usize,
}

/// Whether a tree is compiled for a scenario or to run without a world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CompileMode {
    Scenario,
    /// The tree runs without a world, so a leaf that needs one just succeeds.
    DryRun,
    /// A dry run of a file outside any pack. It may be written for another program, whose nodes share names
    /// with Storm's.
    ForeignFile,
}

/// The context in which an element is compiled.
#[derive(Clone)]
struct Site {
    /// The enclosing programs, outermost first. The last is the element's own.
    enclosing_programs: Vec<ProgramId>,
    board: usize,
    /// The enclosing tree definitions, outermost first. The last is the element's own.
    trees: Vec<usize>,
    file: usize,
    nesting: usize,
}

/// Compiles one tree, with its subtrees expanded.
pub(crate) struct Compiler<'a> {
    library: &'a Library<'a>,
    mode: CompileMode,
    /// Maps each overridden tree to its replacement.
    overrides: &'a BTreeMap<usize, usize>,
    programs: &'a mut Vec<Program>,
    compile_report: &'a mut CompileReport,
    boards: Vec<Blackboard>,
    entries: BTreeMap<(usize, String, ProgramId), Slot>,
    /// The children of `ForEach` nodes. They are compiled last, so that the enclosing program's entries
    /// exist.
    bodies: VecDeque<(&'a Element, Site, String)>,
    /// The error for the first object that the tree names and the scenario lacks.
    missing_object: Option<TreeDiagnostic>,
    nodes: usize,
    usage: Usage,
    assumptions: Assumptions,
}

/// What implements an element's tag.
enum Provider {
    Builtin(&'static Builtin),
    Tree(usize),
    Plugin(NodeId),
    Verb,
}

impl Site {
    fn program(&self) -> ProgramId {
        self.enclosing_programs[self.enclosing_programs.len() - 1]
    }
}

impl<'a> Compiler<'a> {
    /// Returns the tree's program, and an error if the tree names an object that the scenario lacks.
    pub(crate) fn compile(
        library: &'a Library<'a>,
        (tree, overrides): (usize, &'a BTreeMap<usize, usize>),
        mode: CompileMode,
        (programs, report): (&'a mut Vec<Program>, &'a mut CompileReport),
    ) -> (ProgramId, Option<TreeDiagnostic>) {
        let program = programs.len() as ProgramId;
        programs.push(Program { tree, ..Program::default() });
        let (boards, entries, bodies) = Default::default();
        let mut compiler = Self {
            library,
            mode,
            overrides,
            programs,
            compile_report: report,
            boards,
            entries,
            bodies,
            missing_object: None,
            nodes: 0,
            usage: Usage::default(),
            assumptions: Assumptions::default(),
        };
        compiler.root(tree, program);
        while let Some((element, site, place)) = compiler.bodies.pop_front() {
            compiler.node(element, &site, (ROOT, 0), place);
        }
        if mode != CompileMode::Scenario {
            compiler.finish_dry_run(program);
        }
        for compiled in &mut compiler.programs[program as usize..] {
            compiled.links = walk::links(&compiled.nodes);
        }
        (program, compiler.missing_object)
    }

    fn catalog(&self) -> &'a Catalog {
        &self.library.content.catalog
    }

    fn pack(&self, site: &Site) -> PackId {
        self.library.files[site.file].0
    }

    fn program(&mut self, site: &Site) -> &mut Program {
        &mut self.programs[site.program() as usize]
    }

    /// Returns a result's value, or reports its error.
    fn ok_or_report<Item>(&mut self, site: &Site, result: Result<Item, Problem>) -> Option<Item> {
        result.map_err(|problem| self.report(site, problem)).ok()
    }

    /// Like `ok_or_report`, for an error whose span counts from the start of a port's value.
    fn ok_or_report_in<T>(&mut self, site: &Site, port: &Attribute, result: Result<T, Problem>) -> Option<T> {
        self.ok_or_report(site, result.map_err(|problem| port.locate(problem)))
    }

    fn fail<Item>(&mut self, site: &Site, problem: Problem) -> Option<Item> {
        self.ok_or_report(site, Err(problem))
    }

    fn reject<Item>(&mut self, site: &Site, port: &Attribute, message: impl Into<String>) -> Option<Item> {
        self.fail(site, port.locate(Problem::new(message)))
    }

    fn report(&mut self, site: &Site, problem: Problem) {
        self.compile_report.errors.push(TreeDiagnostic { file: site.file, problem });
    }

    /// Compiles a node. One with an error is still added, so that its neighbours can be checked.
    fn node(
        &mut self,
        element: &'a Element,
        site: &Site,
        (parent, position): (Index, usize),
        path: String,
    ) -> Index {
        let (tag, is_subtree) = identify(element);
        let label = Label {
            tag: tag.to_owned(),
            name: element.value("name").filter(|name| !name.is_empty()).map(str::to_owned),
            path,
            fingerprint: fingerprint(element),
            ports: ports_of(element).map(|port| format!("{}={}", port.name, port.value)).join(" "),
            file: self.library.files[site.file].1.name.clone(),
            line: element.line,
            register_names: Vec::new(),
        };
        let hooks = self.hooks(element, site);
        let program = self.program(site);
        let index = program.nodes.len() as Index;
        let op = Op::Constant(Status::Failure);
        let position = position as u16;
        program.nodes.push(Node { op, parent, position, children: Box::default(), first_register: 0, hooks });
        program.labels.push(label);
        if !self.check_limits(element, site) {
            return index;
        }
        let site = Site { nesting: site.nesting + 1, ..site.clone() };
        let op = match self.provider(tag, is_subtree, element, &site) {
            Ok(Provider::Builtin(builtin)) => self.builtin(builtin, element, &site, index),
            Ok(Provider::Tree(tree)) => self.subtree(tree, element, &site, index),
            Ok(Provider::Plugin(kind)) => self.plugin(kind, element, &site, index),
            Ok(Provider::Verb) => self.verb(tag, element, &site, index),
            Err(problem) => {
                let diagnostic =
                    TreeDiagnostic { file: site.file, problem: problem.at(element.span.clone()) };
                self.compile_report.unknown.entry(tag.to_owned()).or_insert(diagnostic);
                self.add_stand_ins(element, &site, index);
                Some(self.placeholder(element, &site, index))
            }
        };
        if !is_subtree && !matches!(op, Some(Op::ForEach { .. })) {
            self.children(&element.children[..element.children.len().min(CHILDREN)], &site, index);
        }
        self.program(&site).nodes[index as usize].op = op.unwrap_or(Op::Constant(Status::Failure));
        index
    }

    /// Counts one more node, and returns whether the limits on size and nesting still hold.
    fn check_limits(&mut self, element: &Element, site: &Site) -> bool {
        self.nodes += 1;
        self.compile_report.nodes += 1;
        let message = match (self.nodes, self.compile_report.nodes) {
            _ if site.nesting >= NESTING => {
                format!("nodes can nest {NESTING} deep at most, through all subtrees")
            }
            (in_tree, all) if in_tree <= NODES_PER_TREE && all <= NODES => return true,
            (in_tree, _) if in_tree == NODES_PER_TREE + 1 => {
                format!("with its subtrees, a tree can have {NODES_PER_TREE} nodes at most")
            }
            (_, all) if all == NODES + 1 => {
                format!("with their subtrees, the trees can have {NODES} nodes at most")
            }
            _ => return false,
        };
        self.report(site, element.problem(message));
        // Stop altogether, or each tree that uses this one would be expanded up to the limit again.
        self.compile_report.nodes = NODES + 1;
        false
    }

    fn children(&mut self, elements: &'a [Element], site: &Site, parent: Index) {
        let mut children = Vec::new();
        let mut seen: BTreeMap<&str, usize> = BTreeMap::new();
        for (position, element) in elements.iter().enumerate() {
            let title = element.value("name").unwrap_or(identify(element).0);
            let ordinal = *seen.entry(title).and_modify(|count| *count += 1).or_insert(1);
            let parent_path = &self.program(site).labels[parent as usize].path;
            let suffix = if ordinal > 1 { format!("#{ordinal}") } else { String::new() };
            let path = format!("{parent_path}/{title}{suffix}");
            children.push(self.node(element, site, (parent, position), path));
        }
        if !children.is_empty() {
            self.program(site).nodes[parent as usize].children = children.into();
        }
    }

    fn provider(
        &mut self,
        tag: &str,
        is_subtree: bool,
        element: &Element,
        site: &Site,
    ) -> Result<Provider, Problem> {
        let catalog = self.catalog();
        let pack = self.pack(site);
        let is_foreign = self.mode == CompileMode::ForeignFile;
        if let Some(builtin) = builtin::standard(tag).filter(|_| !is_subtree) {
            let is_version_3 = self.library.files[site.file].1.is_version_3;
            let may_be_other = is_foreign && is_version_3 && builtin.is_new_in_version_4();
            let found = Provider::Builtin(builtin);
            return if may_be_other { self.require_fit(found, element, site) } else { Ok(found) };
        }
        let tree = if is_subtree { self.library.find(pack, tag) } else { self.library.look_up(pack, tag) };
        let is_in_pack = tree.as_ref().is_ok_and(|tree| self.library.definitions[*tree].name.pack == pack);
        let tree = tree.map(Provider::Tree);
        if is_subtree && (is_in_pack || tree.is_err()) {
            return tree;
        }
        let plugin = catalog.find_node(pack, tag);
        // `<Action ID="X">` inside the tree X means a node of that name.
        if is_in_pack && element.tag == tag {
            return tree;
        }
        let added = ADDED.iter().find(|builtin| builtin.name == tag).map(Provider::Builtin);
        let verb = catalog.verbs().any(|verb| verb.name == tag).then_some(Provider::Verb);
        let node = plugin.as_ref().ok().copied().map(Provider::Plugin).or(added).or(verb);
        let found = node.filter(|_| !is_subtree).or(tree.ok().filter(|_| is_subtree || element.tag == tag));
        match found {
            Some(found) if is_foreign => self.require_fit(found, element, site),
            Some(found) => Ok(found),
            None if catalog.nodes().filter(|(_, node)| node.name.short == tag).count() > 1 => {
                plugin.map(Provider::Plugin)
            }
            // A node is reported once, and a suggestion takes a look at every name.
            None if self.compile_report.unknown.contains_key(tag) => {
                Err(self.compile_report.unknown[tag].problem.clone())
            }
            None => {
                let builtins = STANDARD.iter().chain(ADDED).map(|builtin| builtin.name);
                let trees = self.library.definitions.iter().map(|definition| definition.name.short.as_str());
                let plugins = catalog.nodes().map(|(_, node)| node.name.short.as_str());
                let known = chain!(builtins, trees, plugins, catalog.verbs().map(|verb| verb.name.as_str()));
                Err(Problem::unknown("node", tag, known).or_help("`storm doc` lists the nodes and verbs"))
            }
        }
    }

    /// Warns and fails if the element must be another program's node of the same name.
    fn require_fit(
        &mut self,
        provider: Provider,
        element: &Element,
        site: &Site,
    ) -> Result<Provider, Problem> {
        let tag = identify(element).0;
        if !self.is_other_node(&provider, tag, element) {
            return Ok(provider);
        }
        let problem = element.problem(format!(
            "`{tag}` does not fit Storm's node of that name, so it is taken for another program's"
        ));
        self.compile_report.warnings.push(TreeDiagnostic { file: site.file, problem: problem.clone() });
        Err(problem)
    }

    /// Whether the element's ports differ from the provider's by more than a typo would explain.
    fn is_other_node(&self, provider: &Provider, tag: &str, element: &Element) -> bool {
        let ports = match provider {
            Provider::Tree(tree) => {
                self.library.definitions[*tree].parameters.iter().map(palette::of_parameter).collect()
            }
            Provider::Builtin(builtin) => palette::of_builtin(builtin).ports,
            _ => palette::entry(self.catalog(), tag).map(|listing| listing.ports).unwrap_or_default(),
        };
        let names = || ports.iter().map(|port| port.name.as_str());
        let has_extra_ports = matches!(provider, Provider::Builtin(builtin) if builtin.has_extra_ports());
        let is_close = |port: &Attribute| {
            names().any(|name| name == port.name)
                || storm_world::Suggestion::find(&port.name, names()).is_some_and(|found| found.is_nearest())
        };
        let lacks_all = ports.iter().any(|port| port.is_required) && !ports_of(element).any(is_close);
        lacks_all || (!has_extra_ports && !ports_of(element).all(is_close))
    }

    fn check_child_count(
        &mut self,
        element: &Element,
        site: &Site,
        counts: RangeInclusive<usize>,
    ) -> Option<()> {
        let tag = identify(element).0;
        let found = element.children.len();
        let wanted = match (*counts.start(), *counts.end()) {
            _ if counts.contains(&found) => return Some(()),
            (0, 0) => "no children".to_owned(),
            (1, 1) => "one child".to_owned(),
            (least, most) if least == most => format!("{least} children"),
            (least, most) => format!("{least} to {most} children"),
        };
        let help = (counts == (1..=1) && found > 1).then(|| "put them in a `<Sequence>`".to_owned());
        self.fail(site, element.problem(format!("`{tag}` takes {wanted}, and has {found}")).help(help))
    }

    /// Gives a node one more register. A node's registers must be added consecutively.
    fn add_register(&mut self, site: &Site, node: Index, name: &str, initial: f64) -> u32 {
        let program = self.program(site);
        let register = program.registers.len() as u32;
        program.registers.push(initial);
        program.nodes[node as usize].first_register =
            register - program.labels[node as usize].register_names.len() as u32;
        program.labels[node as usize].register_names.push(name.to_owned());
        register
    }
}

/// The name of the node or tree that an element refers to, and whether it must be a tree.
fn identify(element: &Element) -> (&str, bool) {
    match (element.tag.as_str(), element.value("ID")) {
        ("SubTree" | "SubTreePlus", id) => (id.unwrap_or_default(), true),
        ("Action" | "Condition" | "Control" | "Decorator", Some(id)) => (id, false),
        (tag, _) => (tag, false),
    }
}

fn ports_of(element: &Element) -> impl Iterator<Item = &Attribute> {
    let attributes = element.attributes.iter();
    attributes.filter(|port| !port.name.starts_with('_') && port.name != "ID" && port.name != "name")
}

fn unknown_port(node: &str, port: &Attribute, known: impl Iterator<Item: AsRef<str>>) -> Problem {
    Problem::unknown("port", &port.name, known).within(format_args!("`{node}`")).at(port.name_span.clone())
}

fn missing_port(node: &str, port: &str, element: &Element) -> Problem {
    element.problem(format!("`{node}` needs `{port}`"))
}

/// Hashes an element and its descendants, whatever the order of their attributes.
fn fingerprint(element: &Element) -> u64 {
    fn feed(element: &Element, hasher: &mut blake3::Hasher) {
        let attributes =
            element.attributes.iter().map(|attribute| [&*attribute.name, attribute.value.trim()]);
        for piece in chain!([element.tag.as_str()], attributes.sorted().flatten()) {
            hasher.update(piece.as_bytes()).update(&[0]);
        }
        element.children.iter().for_each(|child| feed(child, hasher));
    }
    let mut hasher = blake3::Hasher::new();
    feed(element, &mut hasher);
    crate::random::first_bits(&hasher)
}
