//! What trees and smart events do in a tick, before and after the world is stepped.

use std::sync::Arc;

use itertools::chain;
use storm_world::{Audience, Engine, Event, ObjectId, Phrase, Refusal, Request};

use crate::memory::{RunId, asked};
use crate::program::{Index, Status};
use crate::walk::{LeafRequest, Output, Scheduler, Signal};
use crate::{Behavior, BehaviorEvent, Context, EndStatus, SmartEventRequest, State, Trace, TreeSet, Visit};

/// What reaches trees from outside in one tick.
pub struct BehaviorInput<'a> {
    pub stops: &'a [ObjectId],
    pub requests: &'a [Request],
    pub smart_events: &'a [SmartEventRequest],
    pub trace: Trace,
}

/// What the trees have produced in the current tick so far.
#[derive(Default)]
pub struct BehaviorTick {
    /// The requests from outside, followed by those of leaves.
    pub requests: Vec<Request>,
    /// For each requested smart event, its number, or why it was dropped.
    pub smart_event_results: Vec<Result<u64, Phrase>>,
    pub behavior_events: Vec<BehaviorEvent>,
    pub visits: Vec<Visit>,
    /// The leaves that made the last requests in `requests`, in the same order.
    requesting_leaves: Vec<(RunId, Index)>,
    /// The relations that leaves have given up.
    abandoned: Vec<ObjectId>,
}

impl Behavior {
    /// Whether no tree is running, and none can start by itself.
    pub fn is_dormant(&self) -> bool {
        self.tree_set.agents.is_empty()
            && self.tree_set.triggers.is_empty()
            && self.state.smart_events.all.is_empty()
            && self.state.smart_events.changed.is_empty()
            && self.state.orphans.is_empty()
    }

    /// Ticks every tree that is due, and ends what halted leaves had requested.
    pub fn tick_trees(&mut self, engine: &mut Engine<'_>, input: &BehaviorInput<'_>) -> BehaviorTick {
        let mut tick = BehaviorTick { requests: input.requests.to_vec(), ..BehaviorTick::default() };
        if self.is_dormant() && input.smart_events.is_empty() {
            return tick;
        }
        let tree_set = &self.tree_set;
        let state = Arc::make_mut(&mut self.state);
        let mut output = Output { abandoned: std::mem::take(&mut state.orphans), ..Output::default() };

        let context = (&**tree_set, engine.world_and_plugins().0);
        state.apply_input(context, input);
        state.smart_events.admit_waiting(context, &mut output.behavior_events);
        let request = |wanted| state.smart_events.request(context, wanted, &mut output.behavior_events);
        tick.smart_event_results = input.smart_events.iter().map(request).collect();
        state.poll_triggers(context, &mut output.behavior_events);
        state.apply_claims(tree_set, engine);

        let halts = state.stop_signals(tree_set);
        state.send_signals(tree_set, engine, &halts, (&mut output, input.trace));
        state.close_ended((tree_set, engine.world_and_plugins().0), &mut output);
        let starters =
            state.start_gathered((tree_set, engine.world_and_plugins().0), &mut output.behavior_events);
        state.apply_claims(tree_set, engine);

        let due = state.due(engine.world_and_plugins().0.tick(), input.trace);
        state.send_signals(tree_set, engine, &due, (&mut output, input.trace));
        state.end_finished(tree_set);
        state.close_ended((tree_set, engine.world_and_plugins().0), &mut output);

        output.abandoned.iter().for_each(|relation| engine.cancel_request(*relation));
        starters.into_iter().for_each(|actor| engine.stop(actor));
        for leaf_request in output.requests {
            if state.admit_request(&leaf_request) {
                tick.requesting_leaves.push((leaf_request.run, leaf_request.node));
                tick.requests.push(leaf_request.request);
            }
        }
        let Output { behavior_events, visits, abandoned, .. } = output;
        BehaviorTick { behavior_events, visits, abandoned, ..tick }
    }

    /// Gives the leaves the results of their requests. `results` has one for each of `tick.requests`.
    pub fn observe(
        &mut self,
        engine: &mut Engine<'_>,
        tick: &mut BehaviorTick,
        results: &[Result<ObjectId, Refusal>],
    ) {
        if self.is_dormant() {
            return;
        }
        let tree_set = &self.tree_set;
        let state = Arc::make_mut(&mut self.state);
        let (world, events) = engine.world_and_events();
        let context = (&**tree_set, world);
        let outside = tick.requests.len() - tick.requesting_leaves.len();
        for (position, (request, result)) in tick.requests.iter().zip(results).enumerate() {
            result.iter().for_each(|relation| state.watch_request(tree_set, *relation, request));
            match (position.checked_sub(outside).map(|position| tick.requesting_leaves[position]), result) {
                (Some(leaf), Ok(relation)) => {
                    state.memory.awaits.insert(leaf, *relation);
                    state.memory.awaited.insert(*relation, leaf);
                }
                (Some(leaf), Err(refusal)) => {
                    let failure = state.fail(context, leaf, Some(request.clone()), &refusal.reason);
                    tick.behavior_events.push(failure);
                }
                (None, _) => {}
            }
        }
        tick.abandoned.sort_unstable();
        for event in events {
            match event {
                Event::Began { is_requested, .. } | Event::Ended { is_requested, .. } if !*is_requested => {}
                Event::Began { relation, is_requested, .. } => {
                    let mut lineage = [Some(*relation), world.parent_of(*relation)].into_iter().flatten();
                    *is_requested =
                        !(tree_set.is_quiet && lineage.any(|id| state.memory.awaited.contains_key(&id)));
                }
                Event::Ended { relation, is_requested, failure, .. } => {
                    if let Some(leaf) = state.memory.awaited.remove(relation) {
                        state.memory.awaits.remove(&leaf);
                        state.resolve(leaf, asked::SUCCEEDED);
                        let refused = failure.as_ref().map(|reason| state.fail(context, leaf, None, reason));
                        tick.behavior_events.extend(refused);
                        *is_requested = false;
                    }
                    *is_requested &= tick.abandoned.binary_search(relation).is_err();
                    state.after_request(context, *relation, failure.is_none(), &mut tick.behavior_events);
                }
                _ => {}
            }
        }
        state.apply_claims(tree_set, engine);
    }
}

impl State {
    /// Applies commands and stops from outside, and takes removed objects out of their smart events.
    fn apply_input(&mut self, (tree_set, world): Context<'_>, input: &BehaviorInput<'_>) {
        for actor in input.stops {
            let reason = || format!("{} stops", world.name(*actor));
            self.smart_events.remove_member(*actor, tree_set, EndStatus::Preempted, reason);
        }
        let pause = |agent: ObjectId| {
            Some(world.tick() + 1 + tree_set.agents[tree_set.agent_position(agent)?].1.pause)
        };
        let is_busy = |agent: &ObjectId| {
            !self.smart_events.claims.contains_key(agent) && !world.active_requests(*agent).is_empty()
        };
        let busy: Vec<ObjectId> = self.commanded.keys().copied().filter(is_busy).collect();
        let requesters = input.requests.iter().map(|request| request.actor);
        for agent in chain!(requesters, input.stops.iter().copied(), busy) {
            self.commanded.extend(pause(agent).map(|until| (agent, until)));
            self.smart_events.changed.insert(agent);
        }
        let released = self.commanded.extract_if(.., |_, until| *until <= world.tick());
        self.smart_events.changed.extend(released.map(|(agent, _)| agent));
        if std::mem::replace(&mut self.removed_count, world.removed_count()) != world.removed_count() {
            let known = self.smart_events.claims.keys().chain(tree_set.agents.iter().map(|(agent, _)| agent));
            for gone in known.copied().filter(|object| !world.exists(*object)).collect::<Vec<_>>() {
                let reason = || format!("{} is gone", world.name(gone));
                self.smart_events.remove_member(gone, tree_set, EndStatus::Failure, reason);
                self.smart_events.changed.insert(gone);
            }
        }
    }

    fn send_signals(
        &mut self,
        tree_set: &TreeSet,
        engine: &mut Engine<'_>,
        signals: &[(RunId, Signal)],
        (output, trace): (&mut Output, Trace),
    ) {
        if !signals.is_empty() {
            let (world, plugins) = engine.world_and_plugins();
            Scheduler::new((tree_set, world), (&mut self.memory, &mut self.smart_events), output, trace)
                .run_all(signals, plugins);
        }
    }

    /// Whether a leaf's request may go out in this tick. While part of its tree is stopping it may not, and
    /// the leaf is reset to start again.
    fn admit_request(&mut self, &LeafRequest { run, node, is_cleanup, .. }: &LeafRequest) -> bool {
        let is_stopping = |run: RunId| self.memory.run(run).stopping_ticks > 0;
        let must_wait = !is_cleanup && self.memory.with_ancestors(run).any(is_stopping);
        let is_open = self.memory.run(run).is_open;
        let mark = self.memory.mark_mut(run, node);
        if !is_open || !mark.is(Status::Running) || mark.count() != asked::WAITING {
            return false;
        }
        if must_wait {
            mark.set_status(Status::Idle);
            mark.set_count(0);
            self.memory.wake(run);
        }
        !must_wait
    }

    fn resolve(&mut self, (run, node): (RunId, Index), result: usize) {
        self.memory.mark_mut(run, node).set_count(result);
        self.memory.wake(run);
    }

    pub(crate) fn fail(
        &mut self,
        (tree_set, world): Context<'_>,
        leaf: (RunId, Index),
        request: Option<Request>,
        reason: &Phrase,
    ) -> BehaviorEvent {
        self.resolve(leaf, asked::FAILED);
        self.memory.set_reason((&tree_set.programs, world), leaf.0, &reason.to_english(Audience::Trainee));
        let run = self.memory.run(leaf.0);
        let agent = request.as_ref().map(|request| request.actor).or(run.agent);
        let source = tree_set.source(run, leaf.1);
        BehaviorEvent::Refused { source, agent, request, reason: reason.clone() }
    }
}
