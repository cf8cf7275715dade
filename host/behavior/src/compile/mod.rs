//! Turns a tree's elements into programs, with names resolved and types checked.

mod boards;
mod builtins;
mod leaves;
mod ports;
mod scripts;
mod subtrees;

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use storm_world::catalog::{NodeId, PackId};
use storm_world::{Catalog, Problem};

use crate::builtin::{self, ADDED, Builtin, ORIGINAL};
use crate::limits::{CHILDREN, NESTING, NODES, NODES_PER_TREE};
use crate::palette::{self, Port};
use crate::program::{Index, Label, Node, Op, Pace, Program, ProgramId, ROOT, Slot, Status};
use crate::xml::{Attribute, Element};
use crate::{Flaw, Library};
use boards::Board;

/// What compiling has found, besides programs.
#[derive(Default)]
pub struct Findings {
    pub flaws: Vec<Flaw>,
    /// The node types and subtrees that nothing provides, each with its first use.
    pub unknown: BTreeMap<String, Flaw>,
    pub warnings: Vec<Flaw>,
    nodes: usize,
}

/// How much of a world a tree can count on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Scenario,
    /// It runs by itself, so a leaf that needs a world just succeeds.
    DryRun,
    /// The same, for a file of no pack. It may be another program's, whose nodes share names with Storm's.
    Stranger,
}

/// Where an element stands.
#[derive(Clone)]
struct Site {
    /// Those that lead to its program, and that one.
    programs: Vec<ProgramId>,
    board: usize,
    /// The definitions that lead to it, and its own.
    trees: Vec<usize>,
    file: usize,
    nesting: usize,
}

pub(crate) struct Compiler<'a> {
    library: &'a Library<'a>,
    setting: Setting,
    /// Each tree that stands in for another.
    overrides: &'a BTreeMap<usize, usize>,
    programs: &'a mut Vec<Program>,
    findings: &'a mut Findings,
    boards: Vec<Board>,
    entries: BTreeMap<(usize, String, ProgramId), Slot>,
    /// The children of `ForEach` nodes. They wait until all around them have made their entries.
    bodies: VecDeque<(&'a Element, Site, String)>,
    /// The first object that it names and the scenario lacks.
    absence: Option<Flaw>,
    nodes: usize,
}

enum Provider {
    Builtin(&'static Builtin),
    Tree(usize),
    Plugin(NodeId),
    Verb,
}

impl Site {
    fn program(&self) -> ProgramId {
        self.programs[self.programs.len() - 1]
    }
}

impl<'a> Compiler<'a> {
    /// Gives its program, and why it cannot run in this scenario, if it cannot.
    pub(crate) fn compile(
        library: &'a Library<'a>,
        (tree, overrides): (usize, &'a BTreeMap<usize, usize>),
        setting: Setting,
        (programs, findings): (&'a mut Vec<Program>, &'a mut Findings),
    ) -> (ProgramId, Option<Flaw>) {
        let program: ProgramId = programs.len() as ProgramId;
        programs.push(Program { tree, ..Program::default() });
        let (boards, entries, bodies) = Default::default();
        let mut compiler: Self = Self {
            library,
            setting,
            overrides,
            programs,
            findings,
            boards,
            entries,
            bodies,
            absence: None,
            nodes: 0,
        };
        compiler.root(tree, program);
        while let Some((element, site, place)) = compiler.bodies.pop_front() {
            compiler.node(element, &site, (ROOT, 0), place);
        }
        for own in &mut compiler.programs[program as usize..] {
            (own.links, own.relays) =
                (crate::walk::links(&own.nodes), crate::walk::relays(own, &library.content.catalog));
        }
        (program, compiler.absence)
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

    fn keep<Item>(&mut self, site: &Site, result: Result<Item, Problem>) -> Option<Item> {
        result.map_err(|problem| self.findings.flaws.push(Flaw { file: site.file, problem })).ok()
    }

    fn report(&mut self, site: &Site, problem: Problem) {
        self.keep::<()>(site, Err(problem));
    }

    /// A node that has a fault is still given a place, so that those around it can be checked.
    fn node(
        &mut self,
        element: &'a Element,
        site: &Site,
        (parent, position): (Index, usize),
        place: String,
    ) -> Index {
        let (tag, is_subtree): (&str, bool) = identify(element);
        let label: Label = Label {
            tag: tag.to_owned(),
            name: element.value("name").filter(|name| !name.is_empty()).map(str::to_owned),
            place,
            print: print(element),
            ports: ports_of(element)
                .map(|port| format!("{}={}", port.name, port.value))
                .collect::<Vec<String>>()
                .join(" "),
            file: self.library.files[site.file].1.name.clone(),
            line: element.line,
            words: Vec::new(),
        };
        let hooks = self.hooks(element, site);
        let program: &mut Program = self.program(site);
        let (index, op): (Index, Op) = (program.nodes.len() as Index, Op::Constant(Status::Failure));
        program.nodes.push(Node {
            op,
            parent,
            position: position as u16,
            children: Box::default(),
            word: 0,
            hooks,
        });
        program.labels.push(label);
        if !self.has_room(element, site) {
            return index;
        }
        let site: Site = Site { nesting: site.nesting + 1, ..site.clone() };
        let op: Option<Op> = match self.provider(tag, is_subtree, element, &site) {
            Ok(Provider::Builtin(builtin)) => self.builtin(builtin, element, &site, index),
            Ok(Provider::Tree(tree)) => self.subtree(tree, element, &site, index),
            Ok(Provider::Plugin(kind)) => self.plugin(kind, element, &site, index),
            Ok(Provider::Verb) => self.verb(tag, element, &site),
            Err(problem) => {
                let flaw: Flaw = Flaw { file: site.file, problem: problem.at(element.span.clone()) };
                self.findings.unknown.entry(tag.to_owned()).or_insert(flaw);
                Some(stand_in(element))
            }
        };
        if !is_subtree && !matches!(op, Some(Op::ForEach { .. })) {
            self.children(&element.children[..element.children.len().min(CHILDREN)], &site, index);
        }
        self.program(&site).nodes[index as usize].op = op.unwrap_or(Op::Constant(Status::Failure));
        index
    }

    fn has_room(&mut self, element: &Element, site: &Site) -> bool {
        (self.nodes, self.findings.nodes) = (self.nodes + 1, self.findings.nodes + 1);
        let fault: String = match (self.nodes, self.findings.nodes) {
            _ if site.nesting >= NESTING => {
                format!("nodes can nest {NESTING} deep at most, through all subtrees")
            }
            (own, all) if own <= NODES_PER_TREE && all <= NODES => return true,
            (own, _) if own == NODES_PER_TREE + 1 => {
                format!("with its subtrees, a tree can have {NODES_PER_TREE} nodes at most")
            }
            (_, all) if all == NODES + 1 => {
                format!("with their subtrees, the trees can have {NODES} nodes at most")
            }
            _ => return false,
        };
        self.report(site, Problem::new(fault).at(element.span.clone()));
        // Each tree that uses this one would be spelled out up to the limit again.
        self.findings.nodes = NODES + 1;
        false
    }

    fn children(&mut self, elements: &'a [Element], site: &Site, parent: Index) {
        let (mut children, mut seen): (Vec<Index>, BTreeMap<&str, usize>) = Default::default();
        for (position, element) in elements.iter().enumerate() {
            let title: &str = element.value("name").unwrap_or(identify(element).0);
            let ordinal: usize = *seen.entry(title).and_modify(|count| *count += 1).or_insert(1);
            let above: &str = &self.program(site).labels[parent as usize].place;
            let place: String =
                format!("{above}/{title}{}", if ordinal > 1 { format!("#{ordinal}") } else { String::new() });
            children.push(self.node(element, site, (parent, position), place));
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
        let (catalog, pack): (&Catalog, PackId) = (self.catalog(), self.pack(site));
        if let Some(builtin) = builtin::original(tag).filter(|_| !is_subtree) {
            return Ok(Provider::Builtin(builtin));
        }
        let tree: Result<usize, Problem> = self.library.find(pack, tag);
        let is_own: bool = tree.as_ref().is_ok_and(|tree| self.library.definitions[*tree].name.pack == pack);
        let tree: Result<Provider, Problem> = tree.map(Provider::Tree);
        if is_subtree && (is_own || tree.is_err()) {
            return tree;
        }
        let plugin: Result<NodeId, Problem> = catalog.find_node(pack, tag);
        // `<Action ID="X">` inside the tree X means a node of that name.
        if is_own && element.tag == tag {
            return tree;
        }
        let added: Option<Provider> = ADDED.iter().find(|builtin| builtin.name == tag).map(Provider::Builtin);
        let verb: Option<Provider> = catalog.verbs().any(|verb| verb.name == tag).then_some(Provider::Verb);
        let node: Option<Provider> = plugin.as_ref().ok().copied().map(Provider::Plugin).or(added).or(verb);
        let found: Option<Provider> =
            node.filter(|_| !is_subtree).or(tree.ok().filter(|_| is_subtree || element.tag == tag));
        match found {
            Some(found) if self.setting == Setting::Stranger && self.is_namesake(&found, tag, element) => {
                let problem: Problem = Problem::new(format!(
                    "`{tag}` does not fit Storm's node of that name, so it is taken for another program's"
                ));
                self.findings
                    .warnings
                    .push(Flaw { file: site.file, problem: problem.clone().at(element.span.clone()) });
                Err(problem)
            }
            Some(found) => Ok(found),
            None if catalog.nodes().filter(|(_, node)| node.name.short == tag).count() > 1 => {
                plugin.map(Provider::Plugin)
            }
            None => {
                let builtins = ORIGINAL.iter().chain(ADDED).map(|builtin| builtin.name);
                let trees = self.library.definitions.iter().map(|definition| definition.name.short.as_str());
                let plugins = catalog.nodes().map(|(_, node)| node.name.short.as_str());
                let known = builtins
                    .chain(trees)
                    .chain(plugins)
                    .chain(catalog.verbs().map(|verb| verb.name.as_str()));
                Err(Problem::unknown("node", tag, known).or_help("`storm doc` lists the nodes and verbs"))
            }
        }
    }

    /// Whether an element has ports, or lacks them, in a way that no slip of the hand explains.
    fn is_namesake(&self, provider: &Provider, tag: &str, element: &Element) -> bool {
        let ports: Vec<Port> = match provider {
            Provider::Tree(tree) => {
                self.library.definitions[*tree].parameters.iter().map(palette::of_parameter).collect()
            }
            _ => palette::entry(self.catalog(), tag).map(|listing| listing.ports).unwrap_or_default(),
        };
        let names = || ports.iter().map(|port| port.name.as_str());
        let is_open: bool = matches!(provider, Provider::Builtin(builtin) if builtin.is_open());
        let is_close = |port: &Attribute| {
            names().any(|name| name == port.name)
                || storm_world::suggestion(&port.name, names()).is_some_and(|help| help.starts_with("did"))
        };
        let lacks_all: bool = ports.iter().any(|port| port.is_required) && !ports_of(element).any(is_close);
        lacks_all || (!is_open && !ports_of(element).all(is_close))
    }

    fn has_children(&mut self, element: &Element, site: &Site, counts: RangeInclusive<usize>) -> Option<()> {
        let (tag, found): (&str, usize) = (identify(element).0, element.children.len());
        let wanted: String = match (*counts.start(), *counts.end()) {
            _ if counts.contains(&found) => return Some(()),
            (0, 0) => "no children".to_owned(),
            (1, 1) => "one child".to_owned(),
            (least, most) if least == most => format!("{least} children"),
            (least, most) => format!("{least} to {most} children"),
        };
        let help: Option<String> =
            (counts == (1..=1) && found > 1).then(|| "put them in a `<Sequence>`".to_owned());
        let problem: Problem = Problem::new(format!("`{tag}` takes {wanted}, and has {found}")).help(help);
        self.keep(site, Err(problem.at(element.span.clone())))
    }

    /// Gives a node one more number to keep. They must be added one after another.
    fn add_word(&mut self, site: &Site, node: Index, name: &str, initial: f64) -> u32 {
        let program: &mut Program = self.program(site);
        let word: u32 = program.words.len() as u32;
        program.words.push(initial);
        program.nodes[node as usize].word = word - program.labels[node as usize].words.len() as u32;
        program.labels[node as usize].words.push(name.to_owned());
        word
    }
}

/// What an element stands for, and whether that must be a tree.
fn identify(element: &Element) -> (&str, bool) {
    match (element.tag.as_str(), element.value("ID")) {
        ("SubTree" | "SubTreePlus", id) => (id.unwrap_or_default(), true),
        ("Action" | "Condition" | "Control" | "Decorator", Some(id)) => (id, false),
        (tag, _) => (tag, false),
    }
}

fn ports_of(element: &Element) -> impl Iterator<Item = &Attribute> {
    element
        .attributes
        .iter()
        .filter(|port| !port.name.starts_with('_') && port.name != "ID" && port.name != "name")
}

/// For what nothing provides, or what cannot run without a world.
fn stand_in(element: &Element) -> Op {
    match element.children.is_empty() || identify(element).1 {
        true => Op::Constant(Status::Success),
        false => Op::Series { ends_on: Status::Failure, pace: Pace::Plain },
    }
}

fn print(element: &Element) -> u64 {
    fn feed(element: &Element, hasher: &mut blake3::Hasher) {
        let mut attributes: Vec<[&str; 2]> =
            element.attributes.iter().map(|own| [own.name.as_str(), own.value.trim()]).collect();
        attributes.sort_unstable();
        for piece in [element.tag.as_str()].into_iter().chain(attributes.into_iter().flatten()) {
            hasher.update(piece.as_bytes()).update(&[0]);
        }
        element.children.iter().for_each(|child| feed(child, hasher));
    }
    let mut hasher: blake3::Hasher = blake3::Hasher::new();
    feed(element, &mut hasher);
    crate::chance::first_bits(&hasher)
}
