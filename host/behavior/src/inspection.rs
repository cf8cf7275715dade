//! An agent's trees as they stand, for a person to read.

use storm_world::{Audience, ObjectId, Unit, World};

use crate::events::Stage;
use crate::memory::{Memory, RunId};
use crate::program::{Index, Label, Node, Op, Program, ProgramId, ROOT};
use crate::{Behavior, Status};

#[derive(Clone, Debug)]
pub struct TreeView {
    pub tree: String,
    pub is_event: bool,
    /// Why it is not running, if it is not.
    pub note: Option<String>,
    /// Each comes before its descendants.
    pub rows: Vec<Row>,
    /// Those of the root, and of the subtrees that are running.
    pub entries: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub depth: usize,
    pub tag: String,
    pub name: Option<String>,
    pub ports: String,
    /// What it is doing, or else what it last came to.
    pub status: Status,
    /// It tells the node from all others in its tree, and outlasts most edits.
    pub place: String,
    pub is_subtree: bool,
    pub file: String,
    pub line: usize,
}

impl Row {
    pub fn is_active(&self) -> bool {
        matches!(self.status, Status::Running | Status::Stopping)
    }

    /// Leaves out the descendants of what is not running.
    pub fn under_way(mut rows: Vec<Self>) -> Vec<Self> {
        let mut folded_at: usize = usize::MAX;
        rows.retain(|row| {
            let is_shown: bool = row.depth <= folded_at;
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
    /// The event that it is cast in, and then its own tree.
    pub fn inspect(&self, world: &World, agent: ObjectId) -> Vec<TreeView> {
        let (repertoire, state) = (&self.repertoire, &self.state);
        let view = |tree: usize,
                    lead: Option<ObjectId>,
                    run: Option<RunId>,
                    is_event: bool,
                    note: Option<String>| {
            let view: TreeView = TreeView {
                tree: repertoire.trees[tree].name.short.clone(),
                is_event,
                note,
                rows: Vec::new(),
                entries: Vec::new(),
            };
            let mut inspector: Inspector<'_> =
                Inspector { programs: &repertoire.programs, memory: &state.memory, world, agent, view };
            inspector.program(repertoire.program_for(lead, tree), run, 0);
            inspector.view
        };
        let play = state.plays.of(agent);
        let event = play.map(|play| {
            let note: Option<&str> = match play.stage {
                Stage::Running => None,
                Stage::Ending { .. } => Some("it is ending"),
                Stage::Waiting { .. } | Stage::Gathering => Some("its cast has yet to stop"),
            };
            view(play.tree, play.lead, play.run, true, note.map(str::to_owned))
        });
        let own = repertoire.agent_position(agent).map(|position| {
            let note: Option<String> = match play {
                Some(play) => Some(format!("it yields to {}", repertoire.trees[play.tree].name)),
                None => state.held.contains_key(&agent).then(|| "it yields to commands".to_owned()),
            };
            view(
                repertoire.agents[position].1.tree,
                Some(agent),
                Some(state.minds[position].run),
                false,
                note,
            )
        });
        event.into_iter().chain(own).collect()
    }
}

impl Inspector<'_> {
    fn program(&mut self, id: ProgramId, run: Option<RunId>, depth: usize) {
        let program: &Program = &self.programs[id as usize];
        for (entry, run) in program.entries.iter().enumerate().filter_map(|entry| Some((entry, run?))) {
            let ((position, entry), memory) = (entry, self.memory);
            let is_live: bool = !entry.is_private
                && entry.holder.is_none_or(|holder| memory.mark(run, holder).is(Status::Running));
            let value = memory.values[memory.run(run).values as usize + position].as_ref();
            let unit: Unit = entry.value_type.as_ref().map_or(Unit::NONE, |own| own.unit.clone());
            let words: String = value
                .map_or("not set".to_owned(), |value| self.world.datum(value, &unit).words(Audience::Author));
            let owner: String = entry
                .holder
                .map(|holder| format!("{}.", program.labels[holder as usize].title()))
                .unwrap_or_default();
            self.view.entries.extend((is_live && !words.is_empty()).then(|| (owner + &entry.name, words)));
        }
        self.node(program, run, ROOT, depth);
    }

    fn node(&mut self, program: &Program, run: Option<RunId>, index: Index, depth: usize) {
        let (node, label): (&Node, &Label) =
            (&program.nodes[index as usize], &program.labels[index as usize]);
        self.view.rows.push(Row {
            depth,
            tag: label.tag.clone(),
            name: label.name.clone(),
            ports: label.ports.clone(),
            status: run.map_or(Status::Idle, |run| self.memory.mark(run, index).status()),
            place: label.place.clone(),
            is_subtree: matches!(node.op, Op::SubTree(_)),
            file: label.file.to_string(),
            line: label.line,
        });
        node.children.iter().for_each(|child| self.node(program, run, *child, depth + 1));
        if let Op::ForEach { body, .. } = node.op {
            // Of all participants, the agent's own part is the one of interest.
            let strands: &[RunId] =
                run.and_then(|run| self.memory.strands.get(&(run, index))).map_or(&[], Vec::as_slice);
            let own: Option<&RunId> =
                strands.iter().find(|strand| self.memory.run(**strand).agent == Some(self.agent));
            self.program(body, own.or(strands.first()).copied(), depth + 1);
        }
    }
}
