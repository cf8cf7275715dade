//! What trees and events do in a tick, before and after the world has its turn.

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

/// What has come of a tick so far.
#[derive(Default)]
pub struct Turn {
    /// Those from outside, and then those of leaves.
    pub requests: Vec<Request>,
    /// For each wish, its event's number, or why that was dropped.
    pub wishes: Vec<Result<u64, Phrase>>,
    pub happenings: Vec<Happening>,
    pub visits: Vec<Visit>,
    /// The leaf behind each of the last requests.
    askers: Vec<(RunId, Index)>,
    /// The relations that leaves have given up.
    abandoned: Vec<ObjectId>,
}

impl Behavior {
    /// No tree is running, and none can start by itself.
    pub fn is_dormant(&self) -> bool {
        self.repertoire.agents.is_empty()
            && self.repertoire.triggers.is_empty()
            && self.state.plays.all.is_empty()
            && self.state.plays.changed.is_empty()
            && self.state.orphans.is_empty()
    }

    /// Ticks every tree that is due, and ends what halted leaves had requested.
    pub fn think(&mut self, engine: &mut Engine<'_>, direction: &Direction<'_>) -> Turn {
        let mut turn: Turn = Turn { requests: direction.requests.to_vec(), ..Turn::default() };
        if self.is_dormant() && direction.wishes.is_empty() {
            return turn;
        }
        let (repertoire, state): (&Repertoire, &mut State) =
            (&self.repertoire, Arc::make_mut(&mut self.state));
        let mut output: Output =
            Output { abandoned: std::mem::take(&mut state.orphans), ..Output::default() };

        let scene: (&Repertoire, &World) = (repertoire, engine.lend().0);
        state.heed(scene, direction);
        state.plays.admit_waiting(scene, &mut output.happenings);
        turn.wishes = direction
            .wishes
            .iter()
            .map(|wish| state.plays.propose(scene, wish, &mut output.happenings))
            .collect();
        state.poll_triggers(scene, &mut output.happenings);
        state.publish(repertoire, engine);

        let halts: Vec<(RunId, Order)> = state.halts(repertoire);
        state.carry_out(repertoire, engine, &halts, (&mut output, direction.trace));
        state.close_ended((repertoire, engine.lend().0), &mut output);
        let starters: Vec<ObjectId> =
            state.raise_curtains((repertoire, engine.lend().0), &mut output.happenings);
        state.publish(repertoire, engine);

        let due: Vec<(RunId, Order)> = state.due(engine.lend().0.tick(), direction.trace);
        state.carry_out(repertoire, engine, &due, (&mut output, direction.trace));
        state.note_results(repertoire);
        state.close_ended((repertoire, engine.lend().0), &mut output);

        output.abandoned.iter().for_each(|relation| engine.give_up(*relation));
        starters.into_iter().for_each(|actor| engine.stop(actor));
        for ask in output.asks {
            if state.may_ask(&ask) {
                turn.askers.push((ask.run, ask.node));
                turn.requests.push(ask.request);
            }
        }
        Turn { happenings: output.happenings, visits: output.visits, abandoned: output.abandoned, ..turn }
    }

    /// Tells the leaves what the world has made of their requests. `verdicts` are for all of the turn's.
    pub fn observe(
        &mut self,
        engine: &mut Engine<'_>,
        turn: &mut Turn,
        verdicts: &[Result<ObjectId, Refusal>],
    ) {
        if self.is_dormant() {
            return;
        }
        let (repertoire, state): (&Repertoire, &mut State) =
            (&self.repertoire, Arc::make_mut(&mut self.state));
        let (world, events): (&World, &mut [Event]) = engine.lend_events();
        let outside: usize = turn.requests.len() - turn.askers.len();
        for (position, (request, verdict)) in turn.requests.iter().zip(verdicts).enumerate() {
            verdict.iter().for_each(|relation| state.watch_request(repertoire, *relation, request));
            match (position.checked_sub(outside).map(|position| turn.askers[position]), verdict) {
                (Some(leaf), Ok(relation)) => {
                    state.memory.awaits.insert(leaf, *relation);
                    state.memory.awaited.insert(*relation, leaf);
                }
                (Some(leaf), Err(refusal)) => {
                    turn.happenings.push(state.fail(
                        (repertoire, world),
                        leaf,
                        Some(request.clone()),
                        &refusal.reason,
                    ));
                }
                (None, _) => {}
            }
        }
        turn.abandoned.sort_unstable();
        for event in events {
            match event {
                Event::Began { is_requested, .. } | Event::Ended { is_requested, .. } if !*is_requested => {}
                Event::Began { relation, is_requested, .. } => {
                    let mut own = [Some(*relation), world.parent_of(*relation)].into_iter().flatten();
                    *is_requested =
                        !(repertoire.is_quiet && own.any(|own| state.memory.awaited.contains_key(&own)));
                }
                Event::Ended { relation, is_requested, failure, .. } => {
                    if let Some(leaf) = state.memory.awaited.remove(relation) {
                        state.memory.awaits.remove(&leaf);
                        state.resolve(leaf, asked::SUCCEEDED);
                        turn.happenings.extend(
                            failure
                                .as_ref()
                                .map(|reason| state.fail((repertoire, world), leaf, None, reason)),
                        );
                        *is_requested = false;
                    }
                    *is_requested &= turn.abandoned.binary_search(relation).is_err();
                    state.after_request(
                        (repertoire, world),
                        *relation,
                        failure.is_none(),
                        &mut turn.happenings,
                    );
                }
                _ => {}
            }
        }
        state.publish(repertoire, engine);
    }
}

impl State {
    /// Takes in what has been done from outside, and what has left the world.
    fn heed(&mut self, (repertoire, world): (&Repertoire, &World), direction: &Direction<'_>) {
        for actor in direction.stops {
            self.plays
                .lose(*actor, repertoire, Outcome::Preempted, || format!("{} stops", world.name(*actor)));
        }
        let pause = |agent: ObjectId| {
            Some(world.tick() + 1 + repertoire.agents[repertoire.agent_position(agent)?].1.pause)
        };
        let is_busy = |agent: &ObjectId| {
            !self.plays.claims.contains_key(agent) && !world.undertakings(*agent).is_empty()
        };
        let busy: Vec<ObjectId> = self.held.keys().copied().filter(is_busy).collect();
        for agent in direction
            .requests
            .iter()
            .map(|request| request.actor)
            .chain(direction.stops.iter().copied())
            .chain(busy)
        {
            self.held.extend(pause(agent).map(|until| (agent, until)));
            self.plays.changed.insert(agent);
        }
        self.plays
            .changed
            .extend(self.held.extract_if(.., |_, until| *until <= world.tick()).map(|(agent, _)| agent));
        if std::mem::replace(&mut self.removed, world.removed_count()) != world.removed_count() {
            let known = self.plays.claims.keys().chain(repertoire.agents.iter().map(|(agent, _)| agent));
            for gone in known.copied().filter(|object| !world.exists(*object)).collect::<Vec<ObjectId>>() {
                self.plays
                    .lose(gone, repertoire, Outcome::Failure, || format!("{} is gone", world.name(gone)));
                self.plays.changed.insert(gone);
            }
        }
    }

    fn carry_out(
        &mut self,
        repertoire: &Repertoire,
        engine: &mut Engine<'_>,
        orders: &[(RunId, Order)],
        (output, trace): (&mut Output, Trace),
    ) {
        if !orders.is_empty() {
            let (world, plugins) = engine.lend();
            Phase::new((repertoire, world), (&mut self.memory, &mut self.plays), output, trace)
                .carry_out(orders, plugins);
        }
    }

    /// A request waits while its tree has something that is still stopping. Its leaf then starts again.
    fn may_ask(&mut self, ask: &Ask) -> bool {
        let is_held: bool =
            !ask.is_cleanup && self.memory.lineage(ask.run).any(|run| self.memory.run(run).lingered > 0);
        let is_open: bool = self.memory.run(ask.run).is_open;
        let mark = self.memory.mark_mut(ask.run, ask.node);
        if !is_open || !mark.is(Status::Running) || mark.count() != asked::WAITING {
            return false;
        }
        if is_held {
            mark.set_status(Status::Idle);
            mark.set_count(0);
            self.memory.wake(ask.run);
        }
        !is_held
    }

    fn resolve(&mut self, (run, node): (RunId, Index), result: usize) {
        self.memory.mark_mut(run, node).set_count(result);
        self.memory.wake(run);
    }

    pub(crate) fn fail(
        &mut self,
        (repertoire, world): (&Repertoire, &World),
        leaf: (RunId, Index),
        request: Option<Request>,
        reason: &Phrase,
    ) -> Happening {
        self.resolve(leaf, asked::FAILED);
        self.memory.note_reason((&repertoire.programs, world), leaf.0, &reason.words(Audience::Trainee));
        let run = self.memory.run(leaf.0);
        let agent: Option<ObjectId> = request.as_ref().map(|request| request.actor).or(run.agent);
        Happening::Refused { source: repertoire.source(run, leaf.1), agent, request, reason: reason.clone() }
    }
}
