//! An agent's trees for the viewer, and the breakpoints in them.

use std::collections::BTreeMap;

use storm_behavior::{Row, Status, Trace, TreeView, Visit, VisitKind};
use storm_protocol::{Breakpoint, ThingId, Tone, Tree, TreeNode, Trees, When};
use storm_sim::SimState;
use storm_world::{TICKS_PER_SECOND, format_number, seconds_in};

use super::LiveSession;
use crate::history::History;
use crate::presenter::object;

/// Every frame carries the nodes, so a tree with more than this shows only what is running.
const NODES_AT_MOST: usize = 1500;
/// Searching backwards simulates the past again while the window waits, so the search is limited for a crowd.
const AGENT_TICKS_AT_MOST: u64 = 1_000_000;
const TICKS_AT_A_TIME: u64 = 5 * TICKS_PER_SECOND as u64;

#[derive(Default)]
pub(super) struct Debugger {
    pub(super) agent: Option<ThingId>,
    breakpoints: BTreeMap<String, When>,
    /// The last breakpoint that was hit, with the take and the tick of the hit.
    hit: Option<((u32, u64), String)>,
}

impl Debugger {
    pub(super) fn set(&mut self, place: String, when: Option<When>) {
        match when {
            Some(when) => self.breakpoints.insert(place, when),
            None => self.breakpoints.remove(&place),
        };
    }

    pub(super) fn trace(&self) -> Trace {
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

    /// The last hit after `from`, and no later than `to`.
    fn last_hit(&self, history: &History, from: u64, to: u64) -> Option<(u64, Visit)> {
        let mut past = history.simulation_at(from);
        let hit = |tick: u64| Some((tick, self.first_hit(history.replay(&mut past, self.trace()))?));
        (from + 1..=to).filter_map(hit).last()
    }

    pub(super) fn describe(&self, state: &SimState, take: u32) -> Option<Trees> {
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

impl LiveSession {
    /// Pauses if the tick that has just been shown hit a breakpoint. Returns whether it did.
    pub(super) fn check_breakpoints(&mut self, visits: Vec<Visit>) -> bool {
        self.debugger.first_hit(visits).map(|visit| self.pause_at(visit)).is_some()
    }

    fn pause_at(&mut self, visit: Visit) {
        self.playback.is_paused = true;
        self.debugger.hit = Some(((self.playhead.take, self.playhead.world().tick()), visit.path));
    }

    pub(super) fn back_to_breakpoint(&mut self) {
        let present = self.playhead.world().tick();
        let agents = self.playhead.state().behavior.tree_set().agents.len();
        let history = self.playhead.history();
        let reach = AGENT_TICKS_AT_MOST / (agents as u64).max(100);
        // Before a reload, the agent may have had another id.
        let earliest = history.version_start(present).max(present.saturating_sub(reach));
        let mut ends = (earliest + 1..present).rev().step_by(TICKS_AT_A_TIME as usize);
        let search = |end: u64| {
            self.debugger.last_hit(history, end.saturating_sub(TICKS_AT_A_TIME).max(earliest), end)
        };
        self.playback.is_paused = true;
        match ends.find_map(search) {
            Some((tick, visit)) => {
                self.playhead.seek(tick);
                self.pause_at(visit);
            }
            None => {
                let seconds = format_number(seconds_in(present - earliest).round());
                self.playhead
                    .add_log_entry(Tone::Notice, format!("No breakpoint was met in the last {seconds} s."));
            }
        }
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
