//! The current state of an agent's trees, for a person to read.

use itertools::{Itertools, chain, iproduct};
use storm_world::{Audience, ObjectId, Unit, World};

use crate::memory::{Memory, RunId};
use crate::program::{Index, Op, Program, ProgramId, ROOT};
use crate::smart_events::SmartEventPhase;
use crate::{Behavior, Status};

/// The nodes and the blackboard of one tree.
#[derive(Clone, Debug)]
pub struct TreeView {
    pub tree: String,
    pub is_event: bool,
    /// Why the tree is not running, if it is not.
    pub note: Option<String>,
    /// Each node comes before its descendants.
    pub rows: Vec<Row>,
    /// The names and values of the entries of the root and of the running subtrees.
    pub entries: Vec<(String, String)>,
}

/// One node of a tree view.
#[derive(Clone, Debug)]
pub struct Row {
    pub depth: usize,
    pub tag: String,
    pub name: Option<String>,
    pub ports: String,
    /// The node's current status, or else its last result.
    pub status: Status,
    /// Identifies the node within its tree, and survives most edits.
    pub path: String,
    pub is_subtree: bool,
    pub file: String,
    pub line: usize,
}

impl Row {
    pub fn is_active(&self) -> bool {
        matches!(self.status, Status::Running | Status::Stopping)
    }

    /// Leaves out the descendants of nodes that are not active.
    pub fn fold_inactive(mut rows: Vec<Self>) -> Vec<Self> {
        let mut folded_at = usize::MAX;
        rows.retain(|row| {
            let is_shown = row.depth <= folded_at;
            if is_shown {
                folded_at = if row.is_active() { usize::MAX } else { row.depth };
            }
            is_shown
        });
        rows
    }
}

struct Inspector<'a> {
    programs: &'a [Program],
    memory: &'a Memory,
    world: &'a World,
    agent: ObjectId,
    view: TreeView,
}

impl Behavior {
    /// The smart event that an agent is cast in, if any, and then its default tree.
    pub fn inspect(&self, world: &World, agent: ObjectId) -> Vec<TreeView> {
        let (tree_set, state) = (&self.tree_set, &self.state);
        let view = |tree: usize, lead, run, is_event, note| {
            let name = tree_set.trees[tree].name.short.clone();
            let view = TreeView { tree: name, is_event, note, rows: Vec::new(), entries: Vec::new() };
            let mut inspector =
                Inspector { programs: &tree_set.programs, memory: &state.memory, world, agent, view };
            inspector.program(tree_set.program_for(lead, tree), run, 0);
            inspector.view
        };
        let smart_event = state.smart_events.holding(agent);
        let event = smart_event.map(|smart_event| {
            let note = match smart_event.phase {
                SmartEventPhase::Running => None,
                SmartEventPhase::Ending { .. } => Some("it is ending"),
                SmartEventPhase::Waiting { .. } | SmartEventPhase::Gathering => {
                    Some("its cast has yet to stop")
                }
            };
            view(smart_event.tree, smart_event.lead, smart_event.run, true, note.map(str::to_owned))
        });
        let default_view = tree_set.agent_position(agent).map(|position| {
            let note = match smart_event {
                Some(smart_event) => Some(format!("it yields to {}", tree_set.trees[smart_event.tree].name)),
                None => state.commanded.contains_key(&agent).then(|| "it yields to commands".to_owned()),
            };
            view(tree_set.agents[position].1.tree, Some(agent), Some(state.agents[position].run), false, note)
        });
        event.into_iter().chain(default_view).collect()
    }
}

impl Inspector<'_> {
    fn program(&mut self, id: ProgramId, run: Option<RunId>, depth: usize) {
        let program = &self.programs[id as usize];
        let memory = self.memory;
        for (run, (position, entry)) in iproduct!(run, program.entries.iter().enumerate()) {
            let is_live = !entry.is_private
                && entry.holder.is_none_or(|holder| memory.mark(run, holder).is(Status::Running));
            let value = memory.values[memory.run(run).values as usize + position].as_ref();
            let unit = entry.value_type.as_ref().map_or(Unit::NONE, |value_type| value_type.unit.clone());
            let text = value.map_or("not set".to_owned(), |value| {
                self.world.datum(value, &unit).to_english(Audience::Author)
            });
            let owner = entry.holder.map(|holder| program.labels[holder as usize].title());
            let name = chain!(owner, [entry.name.as_str()]).join(".");
            self.view.entries.extend((is_live && !text.is_empty()).then_some((name, text)));
        }
        self.node(program, run, ROOT, depth);
    }

    fn node(&mut self, program: &Program, run: Option<RunId>, index: Index, depth: usize) {
        let node = &program.nodes[index as usize];
        let label = &program.labels[index as usize];
        self.view.rows.push(Row {
            depth,
            tag: label.tag.clone(),
            name: label.name.clone(),
            ports: label.ports.clone(),
            status: run.map_or(Status::Idle, |run| self.memory.mark(run, index).status()),
            path: label.path.clone(),
            is_subtree: matches!(node.op, Op::SubTree(_)),
            file: label.file.to_string(),
            line: label.line,
        });
        node.children.iter().for_each(|child| self.node(program, run, *child, depth + 1));
        if let Op::ForEach { body, .. } = node.op {
            // Of all the participants, show the inspected agent if it is one.
            let participants: &[RunId] =
                run.and_then(|run| self.memory.participants.get(&(run, index))).map_or(&[], Vec::as_slice);
            let agent_run = participants.iter().find(|run| self.memory.run(**run).agent == Some(self.agent));
            self.program(body, agent_run.or(participants.first()).copied(), depth + 1);
        }
    }
}
