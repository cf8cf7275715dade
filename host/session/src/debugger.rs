//! An agent's trees for the viewer, and the breakpoints in them.

use std::collections::BTreeMap;

use storm_behavior::{Row, Status, Trace, TreeView, Visit, VisitKind};
use storm_protocol::{Breakpoint, ThingId, Tree, TreeNode, Trees, When};
use storm_sim::SimState;
use storm_world::{TICKS_PER_SECOND, format_number, seconds_in};

use crate::history::History;
use crate::presenter::object;

/// Every frame carries the nodes, so a tree with more than this shows only what is running.
const NODES_AT_MOST: usize = 1500;
/// Searching backwards simulates the past again while the window waits, so the search is limited for a crowd.
const AGENT_TICKS_AT_MOST: u64 = 1_000_000;
const TICKS_AT_A_TIME: u64 = 5 * TICKS_PER_SECOND as u64;

#[derive(Default)]
pub(crate) struct Debugger {
    pub(crate) agent: Option<ThingId>,
    breakpoints: BTreeMap<String, When>,
    /// The last breakpoint that was hit, with the take and the tick of the hit.
    hit: Option<((u32, u64), String)>,
}

impl Debugger {
    pub(crate) fn set(&mut self, place: String, when: Option<When>) {
        match when {
            Some(when) => self.breakpoints.insert(place, when),
            None => self.breakpoints.remove(&place),
        };
    }

    pub(crate) fn trace(&self) -> Trace {
        self.agent
            .filter(|_| !self.breakpoints.is_empty())
            .map_or(Trace::None, |agent| Trace::Of(object(agent)))
    }

    fn first_hit(&self, visits: Vec<Visit>) -> Option<Visit> {
        visits.into_iter().find(|visit| {
            matches!(
                (self.breakpoints.get(&visit.path), visit.kind),
                (Some(When::Starts), VisitKind::Started)
                    | (Some(When::Ends), VisitKind::Returned(Status::Success) | VisitKind::Halted)
                    | (Some(When::Ends | When::Fails), VisitKind::Returned(Status::Failure))
            )
        })
    }

    /// Whether the visits of the tick that has just been shown hit a breakpoint.
    pub(crate) fn check(&mut self, visits: Vec<Visit>, take: u32, tick: u64) -> bool {
        let Some(visit) = self.first_hit(visits) else { return false };
        self.hit = Some(((take, tick), visit.path));
        true
    }

    /// The latest hit before `state`, with its tick. The error says how far the search went.
    pub(crate) fn earlier_hit(&self, history: &History, state: &SimState) -> Result<(u64, Visit), String> {
        let present = state.tick();
        let reach = AGENT_TICKS_AT_MOST / (state.behavior.tree_set().agents.len() as u64).max(100);
        // Before a reload, the agent may have had another id.
        let earliest = history.version_start(present).max(present.saturating_sub(reach));
        let mut ends = (earliest + 1..present).rev().step_by(TICKS_AT_A_TIME as usize);
        let search =
            |end: u64| self.last_hit(history, end.saturating_sub(TICKS_AT_A_TIME).max(earliest), end);
        let seconds = format_number(seconds_in(present - earliest).round());
        ends.find_map(search).ok_or_else(|| format!("No breakpoint was met in the last {seconds} s."))
    }

    /// The last hit after `from`, and no later than `to`.
    fn last_hit(&self, history: &History, from: u64, to: u64) -> Option<(u64, Visit)> {
        let mut past = history.simulation_at(from);
        let hit = |tick: u64| Some((tick, self.first_hit(history.replay(&mut past, self.trace()))?));
        (from + 1..=to).filter_map(hit).last()
    }

    pub(crate) fn describe(&self, state: &SimState, take: u32) -> Option<Trees> {
        let agent = self.agent?;
        let breakpoint = |(place, when): (&String, &When)| Breakpoint { place: place.clone(), when: *when };
        Some(Trees {
            agent,
            trees: state.behavior.inspect(&state.world, object(agent)).into_iter().map(tree).collect(),
            breakpoints: self.breakpoints.iter().map(breakpoint).collect(),
            hit: self.hit.clone().filter(|(at, _)| *at == (take, state.tick())).map(|(_, place)| place),
        })
    }
}

fn tree(TreeView { tree, is_event, mut note, mut rows, entries }: TreeView) -> Tree {
    if rows.len() > NODES_AT_MOST {
        rows = Row::fold_inactive(rows);
        rows.truncate(NODES_AT_MOST);
        note.get_or_insert_with(|| "it is large, so only what is running is unfolded".to_owned());
    }
    let node = |row: Row| TreeNode {
        depth: row.depth,
        is_active: row.is_active(),
        source: format!("{}, {}:{}", row.tag, row.file, row.line),
        title: row.name.unwrap_or(row.tag),
        ports: row.ports,
        status: row.status.name().to_owned(),
        is_subtree: row.is_subtree,
        place: row.path,
    };
    Tree { title: tree, is_event, note, nodes: rows.into_iter().map(node).collect(), entries }
}
