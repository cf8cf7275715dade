//! What trees and smart events do in a tick, before and after the world is stepped.

use std::sync::Arc;

use storm_world::{Audience, Engine, Event, ObjectId, Phrase, Refusal, Request, World};

use crate::memory::{RunId, asked};
use crate::program::{Index, Status};
use crate::walk::{Ask, Order, Output, Phase};
use crate::{Behavior, Happening, Outcome, Repertoire, State, Trace, Visit, Wish};

/// What reaches trees from outside in one tick.
pub struct Direction<'a> {
    pub stops: &'a [ObjectId],
    pub requests: &'a [Request],
    pub wishes: &'a [Wish],
    pub trace: Trace,
}

/// What the trees have produced in the current tick so far.
#[derive(Default)]
pub struct Turn {
    /// The requests from outside, followed by those of leaves.
    pub requests: Vec<Request>,
    /// For each requested smart event, its number, or why it was dropped.
    pub wishes: Vec<Result<u64, Phrase>>,
    pub happenings: Vec<Happening>,
    pub visits: Vec<Visit>,
    /// The leaves that made the last requests in `requests`, in the same order.
    askers: Vec<(RunId, Index)>,
    /// The relations that leaves have given up.
    abandoned: Vec<ObjectId>,
}

impl Behavior {
    /// Whether no tree is running, and none can start by itself.
    pub fn is_dormant(&self) -> bool {
        self.repertoire.agents.is_empty()
            && self.repertoire.triggers.is_empty()
            && self.state.plays.all.is_empty()
            && self.state.plays.changed.is_empty()
            && self.state.orphans.is_empty()
    }

    /// Ticks every tree that is due, and ends what halted leaves had requested.
    pub fn think(&mut self, engine: &mut Engine<'_>, input: &Direction<'_>) -> Turn {
        let mut tick: Turn = Turn { requests: input.requests.to_vec(), ..Turn::default() };
        if self.is_dormant() && input.wishes.is_empty() {
            return tick;
        }
        let (tree_set, state): (&Repertoire, &mut State) =
            (&self.repertoire, Arc::make_mut(&mut self.state));
        let mut output: Output =
            Output { abandoned: std::mem::take(&mut state.orphans), ..Output::default() };

        let context: (&Repertoire, &World) = (tree_set, engine.lend().0);
        state.heed(context, input);
        state.plays.admit_waiting(context, &mut output.happenings);
        tick.wishes = input
            .wishes
            .iter()
            .map(|event_request| state.plays.propose(context, event_request, &mut output.happenings))
            .collect();
        state.poll_triggers(context, &mut output.happenings);
        state.publish(tree_set, engine);

        let halts: Vec<(RunId, Order)> = state.halts(tree_set);
        state.carry_out(tree_set, engine, &halts, (&mut output, input.trace));
        state.close_ended((tree_set, engine.lend().0), &mut output);
        let starters: Vec<ObjectId> =
            state.raise_curtains((tree_set, engine.lend().0), &mut output.happenings);
        state.publish(tree_set, engine);

        let due: Vec<(RunId, Order)> = state.due(engine.lend().0.tick(), input.trace);
        state.carry_out(tree_set, engine, &due, (&mut output, input.trace));
        state.note_results(tree_set);
        state.close_ended((tree_set, engine.lend().0), &mut output);

        output.abandoned.iter().for_each(|relation| engine.give_up(*relation));
        starters.into_iter().for_each(|actor| engine.stop(actor));
        for leaf_request in output.asks {
            if state.may_ask(&leaf_request) {
                tick.askers.push((leaf_request.run, leaf_request.node));
                tick.requests.push(leaf_request.request);
            }
        }
        Turn { happenings: output.happenings, visits: output.visits, abandoned: output.abandoned, ..tick }
    }

    /// Gives the leaves the results of their requests. `results` has one for each of `tick.requests`.
    pub fn observe(
        &mut self,
        engine: &mut Engine<'_>,
        tick: &mut Turn,
        results: &[Result<ObjectId, Refusal>],
    ) {
        if self.is_dormant() {
            return;
        }
        let (tree_set, state): (&Repertoire, &mut State) =
            (&self.repertoire, Arc::make_mut(&mut self.state));
        let (world, events): (&World, &mut [Event]) = engine.lend_events();
        let outside: usize = tick.requests.len() - tick.askers.len();
        for (position, (request, result)) in tick.requests.iter().zip(results).enumerate() {
            result.iter().for_each(|relation| state.watch_request(tree_set, *relation, request));
            match (position.checked_sub(outside).map(|position| tick.askers[position]), result) {
                (Some(leaf), Ok(relation)) => {
                    state.memory.awaits.insert(leaf, *relation);
                    state.memory.awaited.insert(*relation, leaf);
                }
                (Some(leaf), Err(refusal)) => {
                    tick.happenings.push(state.fail(
                        (tree_set, world),
                        leaf,
                        Some(request.clone()),
                        &refusal.reason,
                    ));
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
                        tick.happenings.extend(
                            failure
                                .as_ref()
                                .map(|reason| state.fail((tree_set, world), leaf, None, reason)),
                        );
                        *is_requested = false;
                    }
                    *is_requested &= tick.abandoned.binary_search(relation).is_err();
                    state.after_request(
                        (tree_set, world),
                        *relation,
                        failure.is_none(),
                        &mut tick.happenings,
                    );
                }
                _ => {}
            }
        }
        state.publish(tree_set, engine);
    }
}

impl State {
    /// Applies commands and stops from outside, and takes removed objects out of their smart events.
    fn heed(&mut self, (tree_set, world): (&Repertoire, &World), input: &Direction<'_>) {
        for actor in input.stops {
            self.plays
                .lose(*actor, tree_set, Outcome::Preempted, || format!("{} stops", world.name(*actor)));
        }
        let pause = |agent: ObjectId| {
            Some(world.tick() + 1 + tree_set.agents[tree_set.agent_position(agent)?].1.pause)
        };
        let is_busy = |agent: &ObjectId| {
            !self.plays.claims.contains_key(agent) && !world.undertakings(*agent).is_empty()
        };
        let busy: Vec<ObjectId> = self.held.keys().copied().filter(is_busy).collect();
        for agent in input
            .requests
            .iter()
            .map(|request| request.actor)
            .chain(input.stops.iter().copied())
            .chain(busy)
        {
            self.held.extend(pause(agent).map(|until| (agent, until)));
            self.plays.changed.insert(agent);
        }
        self.plays
            .changed
            .extend(self.held.extract_if(.., |_, until| *until <= world.tick()).map(|(agent, _)| agent));
        if std::mem::replace(&mut self.removed, world.removed_count()) != world.removed_count() {
            let known = self.plays.claims.keys().chain(tree_set.agents.iter().map(|(agent, _)| agent));
            for gone in known.copied().filter(|object| !world.exists(*object)).collect::<Vec<ObjectId>>() {
                self.plays
                    .lose(gone, tree_set, Outcome::Failure, || format!("{} is gone", world.name(gone)));
                self.plays.changed.insert(gone);
            }
        }
    }

    fn carry_out(
        &mut self,
        tree_set: &Repertoire,
        engine: &mut Engine<'_>,
        signals: &[(RunId, Order)],
        (output, trace): (&mut Output, Trace),
    ) {
        if !signals.is_empty() {
            let (world, plugins) = engine.lend();
            Phase::new((tree_set, world), (&mut self.memory, &mut self.plays), output, trace)
                .carry_out(signals, plugins);
        }
    }

    /// Whether a leaf's request may go out in this tick. While part of its tree is stopping it may not, and
    /// the leaf is reset to start again.
    fn may_ask(&mut self, leaf_request: &Ask) -> bool {
        let must_wait: bool =
            !leaf_request.is_cleanup && self.memory.lineage(leaf_request.run).any(|run| self.memory.run(run).lingered > 0);
        let is_open: bool = self.memory.run(leaf_request.run).is_open;
        let mark = self.memory.mark_mut(leaf_request.run, leaf_request.node);
        if !is_open || !mark.is(Status::Running) || mark.count() != asked::WAITING {
            return false;
        }
        if must_wait {
            mark.set_status(Status::Idle);
            mark.set_count(0);
            self.memory.wake(leaf_request.run);
        }
        !must_wait
    }

    fn resolve(&mut self, (run, node): (RunId, Index), result: usize) {
        self.memory.mark_mut(run, node).set_count(result);
        self.memory.wake(run);
    }

    pub(crate) fn fail(
        &mut self,
        (tree_set, world): (&Repertoire, &World),
        leaf: (RunId, Index),
        request: Option<Request>,
        reason: &Phrase,
    ) -> Happening {
        self.resolve(leaf, asked::FAILED);
        self.memory.note_reason((&tree_set.programs, world), leaf.0, &reason.words(Audience::Trainee));
        let run = self.memory.run(leaf.0);
        let agent: Option<ObjectId> = request.as_ref().map(|request| request.actor).or(run.agent);
        Happening::Refused { source: tree_set.source(run, leaf.1), agent, request, reason: reason.clone() }
    }
}
