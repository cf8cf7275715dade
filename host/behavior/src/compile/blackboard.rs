//! Blackboards. Each use of a subtree has its own, and each name on a blackboard resolves to one entry.

use std::collections::BTreeMap;

use storm_world::{Value, ValueType};

use super::{Compiler, Site};
use crate::program::{Entry, Index, ProgramId, Slot};

const REASON: &str = "_reason";

/// One blackboard, which exists only while a tree is compiled.
#[derive(Default)]
pub(super) struct Blackboard {
    pub(super) parent: Option<usize>,
    /// The `SubTree` node that owns this blackboard.
    pub(super) holder: Option<(ProgramId, Index)>,
    /// The entries for the subtree's parameters and arguments.
    pub(super) bound: BTreeMap<String, Slot>,
    /// Names that are not bound resolve to the parent's entries. Those that start with `_` need `is_shared`.
    pub(super) is_remapped: bool,
    pub(super) is_shared: bool,
}

impl Compiler<'_> {
    /// Resolves a name to its blackboard, and to its entry there if that exists yet.
    fn search<'n>(&self, site: &Site, name: &'n str) -> (usize, &'n str, Option<Slot>) {
        let (mut board, name) = name.strip_prefix('@').map_or((site.board, name), |name| (0, name));
        loop {
            let current = &self.boards[board];
            let mut programs = site.enclosing_programs.iter().rev();
            let existing = programs.find_map(|program| self.entries.get(&(board, name.to_owned(), *program)));
            let inherits = current.is_shared || (current.is_remapped && !name.starts_with('_'));
            match (existing.or(current.bound.get(name)), current.parent) {
                (None, Some(parent)) if inherits => board = parent,
                (found, _) => return (board, name, found.copied()),
            }
        }
    }

    pub(super) fn has_entry(&self, site: &Site, name: &str) -> bool {
        self.search(site, name).2.is_some()
    }

    /// Finds or adds an entry. If only the child of a `ForEach` mentions it, each participant gets a copy.
    pub(super) fn slot(&mut self, site: &Site, key: &str) -> Slot {
        let (board, name, found) = self.search(site, key);
        let programs =
            if key.starts_with('@') { &site.enclosing_programs[..1] } else { &site.enclosing_programs };
        found.unwrap_or_else(|| {
            self.add_entry(&Site { enclosing_programs: programs.to_vec(), board, ..site.clone() }, name)
        })
    }

    /// Adds an entry to the site's own blackboard and program, even if an outer one has the same name.
    pub(super) fn add_entry(&mut self, site: &Site, name: &str) -> Slot {
        let (holder, name_there) = match self.boards[site.board].holder {
            Some((program, node)) if program == site.program() => (Some(node), name.to_owned()),
            Some((program, node)) => {
                (None, format!("{}.{name}", self.programs[program as usize].labels[node as usize].title()))
            }
            None => (None, name.to_owned()),
        };
        let slot = self.push_entry(site, Entry { name: name_there, holder, ..Entry::default() });
        self.entries.insert((site.board, name.to_owned(), site.program()), slot);
        if name == REASON && (site.board, slot.depth) == (0, 0) {
            self.entry(site, slot).initial = Some(Value::text(""));
            self.program(site).reason = Some(slot);
        }
        slot
    }

    pub(super) fn add_private(
        &mut self,
        site: &Site,
        node: Index,
        name: &str,
        typed: Option<(ValueType, Value)>,
    ) -> Slot {
        let (value_type, initial) = typed.unzip();
        let entry = Entry { name: name.to_owned(), value_type, initial, ..Entry::default() };
        self.push_entry(site, Entry { holder: Some(node), is_private: true, ..entry })
    }

    fn push_entry(&mut self, site: &Site, entry: Entry) -> Slot {
        let program = self.program(site);
        program.entries.push(entry);
        Slot { depth: program.depth, index: program.entries.len() as u32 - 1 }
    }

    pub(super) fn entry(&mut self, site: &Site, slot: Slot) -> &mut Entry {
        let program = site.enclosing_programs[usize::from(slot.depth)];
        &mut self.programs[program as usize].entries[slot.index as usize]
    }

    /// Makes the run count the writes to an entry.
    pub(super) fn count_writes(&mut self, site: &Site, slot: Slot) {
        let program = &mut self.programs[site.enclosing_programs[usize::from(slot.depth)] as usize];
        if program.entries[slot.index as usize].write_counter.is_none() {
            program.entries[slot.index as usize].write_counter = Some(program.registers.len() as u32);
            program.registers.push(0.0);
        }
    }

    /// Adds the entry `_reason`, which says why the tree's last leaf failed.
    pub(super) fn add_reason_entry(&mut self, site: &Site) {
        self.slot(site, &format!("@{REASON}"));
    }
}
