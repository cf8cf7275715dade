//! Blackboards. Each use of a subtree has its own, and a name on it leads to one entry.

use std::collections::BTreeMap;

use storm_world::{Value, ValueType};

use super::{Compiler, Site};
use crate::program::{Entry, Index, Program, ProgramId, Slot};

const REASON: &str = "_reason";

#[derive(Default)]
pub(super) struct Board {
    pub(super) parent: Option<usize>,
    /// The subtree's node.
    pub(super) holder: Option<(ProgramId, Index)>,
    /// Its parameters, and what it has been passed.
    pub(super) bound: BTreeMap<String, Slot>,
    /// Other names lead to the parent's entries. With `is_shared`, so do those that start with `_`.
    pub(super) is_remapped: bool,
    pub(super) is_shared: bool,
}

impl Compiler<'_> {
    /// The board that a name leads to, and its entry there if it has one yet.
    fn search<'n>(&self, site: &Site, name: &'n str) -> (usize, &'n str, Option<Slot>) {
        let (mut board, name): (usize, &str) =
            name.strip_prefix('@').map_or((site.board, name), |name| (0, name));
        loop {
            let own: &Board = &self.boards[board];
            let made = || {
                site.programs
                    .iter()
                    .rev()
                    .find_map(|program| self.entries.get(&(board, name.to_owned(), *program)))
            };
            match (made().or(own.bound.get(name)), own.parent) {
                (None, Some(parent)) if own.is_shared || (own.is_remapped && !name.starts_with('_')) => {
                    board = parent
                }
                (found, _) => return (board, name, found.copied()),
            }
        }
    }

    pub(super) fn knows(&self, site: &Site, name: &str) -> bool {
        self.search(site, name).2.is_some()
    }

    /// An entry that only the child of a `ForEach` mentions is each participant's own.
    pub(super) fn slot(&mut self, site: &Site, key: &str) -> Slot {
        let (board, name, found): (usize, &str, Option<Slot>) = self.search(site, key);
        let programs: &[ProgramId] = if key.starts_with('@') { &site.programs[..1] } else { &site.programs };
        found.unwrap_or_else(|| {
            self.add_entry(&Site { programs: programs.to_vec(), board, ..site.clone() }, name)
        })
    }

    /// On the site's own board and in its own program, whatever lies further out.
    pub(super) fn add_entry(&mut self, site: &Site, name: &str) -> Slot {
        let (holder, name_there): (Option<Index>, String) = match self.boards[site.board].holder {
            Some((program, node)) if program == site.program() => (Some(node), name.to_owned()),
            Some((program, node)) => {
                (None, format!("{}.{name}", self.programs[program as usize].labels[node as usize].title()))
            }
            None => (None, name.to_owned()),
        };
        let slot: Slot = self.push_entry(site, Entry { name: name_there, holder, ..Entry::default() });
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
        let (value_type, initial): (Option<ValueType>, Option<Value>) = typed.unzip();
        self.push_entry(
            site,
            Entry {
                name: name.to_owned(),
                holder: Some(node),
                is_private: true,
                value_type,
                initial,
                stamp: None,
            },
        )
    }

    fn push_entry(&mut self, site: &Site, entry: Entry) -> Slot {
        let program: &mut Program = self.program(site);
        program.entries.push(entry);
        Slot { depth: program.depth, index: program.entries.len() as u32 - 1 }
    }

    pub(super) fn entry(&mut self, site: &Site, slot: Slot) -> &mut Entry {
        &mut self.programs[site.programs[usize::from(slot.depth)] as usize].entries[slot.index as usize]
    }

    /// Has the writes to an entry counted.
    pub(super) fn watch(&mut self, site: &Site, slot: Slot) {
        let program: &mut Program = &mut self.programs[site.programs[usize::from(slot.depth)] as usize];
        if program.entries[slot.index as usize].stamp.is_none() {
            program.entries[slot.index as usize].stamp = Some(program.words.len() as u32);
            program.words.push(0.0);
        }
    }

    /// Gives the tree an entry for why its last leaf failed.
    pub(super) fn keep_reasons(&mut self, site: &Site) {
        self.slot(site, &format!("@{REASON}"));
    }
}
