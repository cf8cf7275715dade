//! Stands in for the program that a tree was written for: its nodes, its entries and its enums.

use std::collections::{BTreeMap, BTreeSet};

use storm_world::{Form, Problem, Syntax, Value, ValueType};

use super::ports::{braced, is_key, literal};
use super::subtrees::plain_number;
use super::{CompileMode, Compiler, Site, identify, ports_of};
use crate::program::{Entry, Index, Op, ProgramId, SeriesKind, Slot, Status};
use crate::xml::Element;
use crate::{Parameter, TreeDiagnostic};

/// What a user tells a dry run.
#[derive(Clone, Default)]
pub struct Given {
    /// The first values of entries, as they were typed.
    pub entries: BTreeMap<String, String>,
    pub enums: BTreeMap<String, i32>,
    /// The results of leaves that cannot run, by their names or their types.
    pub mocks: BTreeMap<String, Vec<Status>>,
}

/// What a dry run of one tree makes up, and what it could be told.
#[derive(Default)]
pub struct Assumptions {
    /// The types of parents that cannot run and so act as a `Sequence`, each with a warning at its first use.
    pub sequences: BTreeMap<String, TreeDiagnostic>,
    /// The entries that may get a stand-in value.
    pub stand_ins: BTreeSet<String>,
    /// The names that are taken for enums, though they were not given.
    pub enums: BTreeSet<String>,
    /// The entries that the tree reads, and that nothing sets.
    pub unset: BTreeSet<String>,
    /// The given values that the tree has no place for.
    pub misfits: Vec<Problem>,
}

/// An entry's program, and its index there.
type Address = (ProgramId, u32);

/// How a tree uses its entries and leaves. Values are chosen only when all the uses are known.
#[derive(Default)]
pub(super) struct Usage {
    written: BTreeSet<Address>,
    read_by_expressions: BTreeSet<Address>,
    read_by_ports: BTreeSet<Address>,
    compared_with_text: BTreeSet<Address>,
    outputs: Vec<Output>,
    /// The names and the types of the leaves that cannot run.
    leaves: BTreeSet<String>,
}

/// A port through which an unknown node may write.
struct Output {
    node: (ProgramId, Index),
    slot: Slot,
    address: Address,
    declared: Option<ValueType>,
}

impl Given {
    /// The value of a constant that names an enum, where a number would fit.
    pub(super) fn enum_for(&self, text: &str, wanted: Option<&ValueType>) -> Option<Value> {
        let number = self.enums.get(text.trim())?;
        wanted.is_none_or(ValueType::is_numeric).then(|| Value::Number(f64::from(*number)))
    }
}

impl<'a> Compiler<'a> {
    /// The replacement for a node that nothing provides, or that cannot run without a world.
    pub(super) fn placeholder(&mut self, element: &Element, site: &Site, node: Index) -> Op {
        let (tag, is_subtree) = identify(element);
        if !element.children.is_empty() && !is_subtree {
            let problem = element
                .problem(format!("`{tag}` cannot run here, so it acts as a `Sequence`, which may be wrong"));
            let warning = TreeDiagnostic { file: site.file, problem };
            self.assumptions.sequences.entry(tag.to_owned()).or_insert(warning);
            return Op::Series { ends_on: Status::Failure, kind: SeriesKind::Plain };
        }
        let names = || element.filled("name").map(|name| name.value.as_str()).into_iter().chain([tag]);
        self.usage.leaves.extend(names().map(str::to_owned));
        let Some(results) = names().find_map(|name| self.library.given.mocks.get(name)).cloned() else {
            return Op::Constant(Status::Success);
        };
        self.add_register(site, node, "count", 0.0);
        Op::Mock(results)
    }

    /// Notes the entries that an unknown node may write. With no model to say which ports are outputs, any
    /// entry that it names may be one.
    pub(super) fn add_stand_ins(&mut self, element: &Element, site: &Site, node: Index) {
        if self.mode == CompileMode::Scenario {
            return;
        }
        let model = self.model(identify(element).0);
        for port in ports_of(element) {
            let declared = model.and_then(|model| {
                model.children.iter().find(|declared| declared.value("name") == Some(port.name.as_str()))
            });
            // Format 3 lets an output name its entry without braces.
            let key = braced(port).or(declared.map(|_| port.value.trim())).filter(|key| is_key(key));
            let Some(key) = key.filter(|_| declared.is_none_or(|declared| declared.tag != "input_port"))
            else {
                continue;
            };
            let slot = self.slot(site, key);
            self.note_write(site, slot);
            let declared = declared.and_then(|declared| Parameter::read(declared)?.ok()?.value_type);
            let address = address(site, slot);
            self.usage.outputs.push(Output { node: (site.program(), node), slot, address, declared });
        }
    }

    fn model(&self, tag: &str) -> Option<&'a Element> {
        let mut models = self.library.files.iter().flat_map(|(_, file)| file.models());
        models.find(|model| model.value("ID") == Some(tag))
    }

    pub(super) fn note_write(&mut self, site: &Site, slot: Slot) {
        if self.mode != CompileMode::Scenario {
            self.usage.written.insert(address(site, slot));
        }
    }

    pub(super) fn note_port_read(&mut self, site: &Site, slot: Slot) {
        if self.mode != CompileMode::Scenario {
            self.usage.read_by_ports.insert(address(site, slot));
        }
    }

    /// Notes the entries that a compiled expression reads, and those that it compares with a text.
    pub(super) fn note_reads(&mut self, site: &Site, syntax: &Syntax) {
        if self.mode == CompileMode::Scenario {
            return;
        }
        let mut pending = vec![(syntax, false)];
        while let Some((syntax, is_beside_text)) = pending.pop() {
            match &syntax.form {
                Form::Name(name) if self.has_entry(site, name) => {
                    let address = address(site, self.slot(site, name));
                    self.usage.read_by_expressions.insert(address);
                    self.usage.compared_with_text.extend(is_beside_text.then_some(address));
                }
                Form::Binary("==" | "!=", left, right) => {
                    pending.extend([(&**left, self.is_text(right)), (&**right, self.is_text(left))]);
                }
                Form::Binary(_, left, right) => pending.extend([(&**left, false), (&**right, false)]),
                Form::Unary(_, operand) => pending.push((&**operand, false)),
                Form::Choice(test, then, otherwise) => {
                    pending.extend([test, then, otherwise].map(|part| (&**part, false)));
                }
                _ => {}
            }
        }
    }

    /// Whether an operand is a text, as an enum is if its number was not given.
    fn is_text(&self, operand: &Syntax) -> bool {
        match &operand.form {
            Form::Name(name) => looks_like_enum(name) && !self.library.given.enums.contains_key(name),
            form => matches!(form, Form::Text(_)),
        }
    }

    /// Gives entries their first values, and outputs their stand-ins. `root` is the tree's first program.
    pub(super) fn finish_dry_run(&mut self, root: ProgramId) {
        let usage = std::mem::take(&mut self.usage);
        let given = &self.library.given;
        for (name, text) in &given.entries {
            let misfit = self.give_entry(root, name, text).err();
            self.assumptions.misfits.extend(misfit);
        }
        for name in given.mocks.keys().filter(|name| !usage.leaves.contains(*name)) {
            self.assumptions.misfits.push(Problem::unknown("leaf to mock", name, &usage.leaves));
        }
        for (program, index) in usage.read_by_expressions.difference(&usage.written) {
            let entry = &mut self.programs[*program as usize].entries[*index as usize];
            if entry.initial.is_none() {
                entry.initial = given.enum_for(&entry.name, entry.value_type.as_ref());
            }
            let is_blank = entry.initial.is_none() && entry.value_type.is_none();
            if is_blank && self.mode == CompileMode::ForeignFile && looks_like_enum(&entry.name) {
                entry.initial = Some(Value::text(entry.name.as_str()));
                self.assumptions.enums.insert(entry.name.clone());
            }
        }
        let read = &usage.read_by_expressions | &usage.read_by_ports;
        for (program, index) in read.difference(&usage.written) {
            let entry = &self.programs[*program as usize].entries[*index as usize];
            self.assumptions.unset.extend(entry.initial.is_none().then(|| entry.name.clone()));
        }
        for Output { node: (program, node), slot, address, declared } in usage.outputs {
            let entry = &self.programs[address.0 as usize].entries[address.1 as usize];
            let value = match entry.value_type.as_ref().or(declared.as_ref()) {
                // This text can also be read as a number or a flag.
                _ if entry.value_type.is_none() && usage.compared_with_text.contains(&address) => {
                    Value::text("0")
                }
                Some(value_type) => value_type.zero(),
                None => Value::Number(0.0),
            };
            self.assumptions.stand_ins.extend(entry.initial.is_none().then(|| entry.name.clone()));
            let hooks = &mut self.programs[program as usize].nodes[node as usize].hooks;
            hooks.get_or_insert_default().stand_ins.push((slot, value));
        }
        self.compile_report.assumptions.push(std::mem::take(&mut self.assumptions));
    }

    /// Sets the root's entry of this name, and those of subtrees that would start unset.
    fn give_entry(&mut self, root: ProgramId, name: &str, text: &str) -> Result<(), Problem> {
        let library = self.library;
        let programs = &mut self.programs[root as usize..];
        let is_open =
            |entry: &Entry| !entry.is_private && (entry.holder.is_none() || entry.initial.is_none());
        let known = || programs.iter().flat_map(|program| &program.entries).filter(|entry| is_open(entry));
        if known().all(|entry| entry.name != name) {
            return Err(Problem::unknown("entry", name, known().map(|entry| &entry.name)));
        }
        let entries = programs.iter_mut().flat_map(|program| &mut program.entries);
        for entry in entries.filter(|entry| entry.name == name && is_open(entry)) {
            let wanted = entry.value_type.as_ref();
            entry.initial = Some(match (library.given.enum_for(text, wanted), wanted) {
                (Some(number), _) => number,
                (None, Some(wanted)) => literal(library.content, text, wanted)
                    .map_err(|problem| problem.at(0..0).within(format_args!("`{name}`")))?,
                (None, None) => untyped_value(text),
            });
        }
        Ok(())
    }
}

fn address(site: &Site, slot: Slot) -> Address {
    (site.enclosing_programs[usize::from(slot.depth)], slot.index)
}

/// Whether a name is in capitals, as C++ programs write their enums.
fn looks_like_enum(name: &str) -> bool {
    name.len() > 1 && name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// Reads a flag, a number or a text. Quotes make it a text, as they do in a script.
fn untyped_value(text: &str) -> Value {
    let quoted = ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    let flag = || text.to_lowercase().parse().ok().map(Value::Flag);
    let number = || plain_number(text).map(Value::Number);
    quoted.map(Value::text).or_else(flag).or_else(number).unwrap_or_else(|| Value::text(text))
}
