//! Hands actors between their default trees and smart events. Nothing starts until what it displaces has
//! stopped.

use std::collections::BTreeSet;

use storm_world::{Datum, Engine, ObjectId, Phrase, Value, World};

use crate::events::{Play, Stage};
use crate::memory::{Memory, Run, RunId};
use crate::program::{Program, ROOT, Status};
use crate::walk::{Order, Output};
use crate::{Happening, Outcome, Repertoire, State, Trace};

impl Memory {
    fn is_at_rest(&self, run: RunId) -> bool {
        self.run(run).lingered == 0 && !self.mark(run, ROOT).is(Status::Running)
    }

    /// The outermost participant runs within `run` whose agent is `actor`.
    fn parts_of(&self, run: RunId, actor: ObjectId) -> Vec<RunId> {
        let is_outermost = |participant: &Run| participant.parent == run || self.run(participant.parent).agent != Some(actor);
        let participants = self.family(run).into_iter().skip(1);
        participants
            .filter(|participant| self.run(*participant).agent == Some(actor) && is_outermost(self.run(*participant)))
            .collect()
    }

    /// Removes an actor from a crowd event's cast lists, and returns the actor's participant runs.
    fn drop_actor(&mut self, tree_set: &Repertoire, smart_event: &mut Play, actor: ObjectId) -> Vec<RunId> {
        let without = |list: &mut Value| {
            if let Value::List(_) = list {
                *list = Value::list(list.objects().filter(|other| *other != actor).map(Value::object));
            }
        };
        let is_cast = |name: &str| {
            tree_set.trees[smart_event.tree].parameters.iter().any(|parameter| parameter.name == name && parameter.part.is_some())
        };
        smart_event.arguments.iter_mut().filter(|(name, _)| is_cast(name)).for_each(|(_, list)| without(list));
        let Some(run) = smart_event.run else { return Vec::new() };
        let (program, first): (&Program, usize) =
            (&tree_set.programs[self.run(run).program as usize], self.run(run).values as usize);
        for (entry, value) in program.entries.iter().zip(&mut self.values[first..]) {
            value.iter_mut().filter(|_| entry.holder.is_none() && is_cast(&entry.name)).for_each(without);
        }
        let participants: Vec<RunId> = self.parts_of(run, actor);
        for participant in &participants {
            self.runs[*participant as usize].is_dropped = true;
            self.wake(*participant);
        }
        participants
    }
}

impl State {
    /// Updates agents, and the world's `event` field, to match the claims that have changed.
    pub(crate) fn publish(&mut self, tree_set: &Repertoire, engine: &mut Engine<'_>) {
        for object in std::mem::take(&mut self.plays.changed) {
            let tree = self.plays.of(object).map(|smart_event| &tree_set.trees[smart_event.tree]);
            engine.cast(object, tree.map(|tree| tree.name.short.as_str()));
            let Some(agent_state) = tree_set.agent_position(object).map(|position| &mut self.minds[position])
            else {
                continue;
            };
            let is_suspended: bool =
                tree.is_some() || self.held.contains_key(&object) || !engine.lend().0.exists(object);
            let resumes: bool = tree.is_some_and(|tree| tree.terms.resumes);
            if is_suspended && (!agent_state.is_away || !resumes) {
                self.yielding.insert(object, if resumes { Order::Pause } else { Order::Halt });
            }
            agent_state.is_away = is_suspended;
            self.memory.wake(agent_state.run);
        }
    }

    /// The runs that have to stop or are still stopping, each with its signal.
    pub(crate) fn halts(&mut self, tree_set: &Repertoire) -> Vec<(RunId, Order)> {
        let mut signals: Vec<(RunId, Order)> = Vec::new();
        for (agent, signal) in &mut self.yielding {
            let run: Option<RunId> =
                tree_set.agent_position(*agent).map(|position| self.minds[position].run);
            signals.extend(run.map(|run| (run, std::mem::replace(signal, Order::WindDown))));
        }
        for smart_event in self.plays.all.values_mut() {
            if smart_event.is_ending() {
                signals.extend(smart_event.run.map(|run| (run, Order::Halt)));
                continue;
            }
            for actor in smart_event.leaving.clone() {
                signals.extend(
                    self.memory.drop_actor(tree_set, smart_event, actor).into_iter().map(|run| (run, Order::Halt)),
                );
            }
        }
        signals
    }

    /// Removes and reports the smart events that are ending and have stopped.
    pub(crate) fn close_ended(&mut self, context: (&Repertoire, &World), output: &mut Output) {
        let is_over =
            |smart_event: &Play| smart_event.is_ending() && smart_event.run.is_none_or(|run| self.memory.is_at_rest(run));
        for number in self
            .plays
            .all
            .iter()
            .filter(|(_, smart_event)| is_over(smart_event))
            .map(|(number, _)| *number)
            .collect::<Vec<u64>>()
        {
            let Some(smart_event) = self.plays.remove(number) else { continue };
            let (event, Stage::Ending { outcome: status, reason }) = (smart_event.billing(number, context), smart_event.stage) else {
                continue;
            };
            smart_event.run.into_iter().for_each(|run| self.memory.close(run, &mut output.abandoned));
            output.happenings.push(match smart_event.run {
                Some(_) => Happening::Finished { event, outcome: status, reason },
                None => {
                    let problem: Datum = Datum::Text(reason.unwrap_or_default());
                    Happening::Dropped { event, reason: Phrase::engine("called_off", [("problem", problem)]) }
                }
            });
        }
    }

    /// Starts the smart events whose casts have stopped. Returns those casts, whose other requests must end.
    pub(crate) fn raise_curtains(
        &mut self,
        context: (&Repertoire, &World),
        behavior_events: &mut Vec<Happening>,
    ) -> Vec<ObjectId> {
        let ((tree_set, world), memory): (_, &Memory) = (context, &self.memory);
        self.yielding.retain(|agent, _| {
            let agent_state = tree_set.agent_position(*agent).map(|position| self.minds[position]);
            agent_state.is_some_and(|agent_state| agent_state.is_away && memory.run(agent_state.run).lingered > 0)
        });
        let mut stopping: BTreeSet<ObjectId> = self.yielding.keys().copied().collect();
        for smart_event in self.plays.all.values_mut() {
            let run: Option<RunId> = smart_event.run;
            smart_event.leaving.retain(|actor| {
                run.is_some_and(|run| {
                    memory.parts_of(run, *actor).iter().any(|participant| !memory.is_at_rest(*participant))
                })
            });
            stopping.extend(smart_event.leaving.iter().chain(smart_event.cast.iter().filter(|_| smart_event.is_ending())));
        }
        let mut starters: Vec<ObjectId> = Vec::new();
        for (number, smart_event) in &mut self.plays.all {
            if smart_event.stage == Stage::Gathering && smart_event.cast.iter().all(|member| !stopping.contains(member)) {
                let run: RunId = self.memory.open(
                    &tree_set.programs,
                    tree_set.program_for(smart_event.lead, smart_event.tree),
                    smart_event.lead,
                    None,
                );
                self.memory.pass((&tree_set.programs, world), run, &std::mem::take(&mut smart_event.arguments));
                (smart_event.run, smart_event.stage) = (Some(run), Stage::Running);
                behavior_events.push(Happening::Started(smart_event.billing(*number, context)));
                starters.extend(&smart_event.cast);
            }
        }
        starters
    }

    /// The runs to tick: smart events by number, and then agents by id. When all are traced, no run sleeps.
    pub(crate) fn due(&self, tick: u64, trace: Trace) -> Vec<(RunId, Order)> {
        let events =
            self.plays.all.values().filter(|smart_event| smart_event.stage == Stage::Running).filter_map(|smart_event| smart_event.run);
        let default_trees = self.minds.iter().filter(|agent_state| !agent_state.is_away).map(|agent_state| agent_state.run);
        let awake = events.chain(default_trees).filter(|run| trace == Trace::All || self.memory.run(*run).wake <= tick);
        awake.map(|run| (run, Order::Tick)).collect()
    }

    /// Marks each smart event whose root has finished as ending.
    pub(crate) fn note_results(&mut self, tree_set: &Repertoire) {
        for smart_event in self.plays.all.values_mut().filter(|smart_event| smart_event.stage == Stage::Running) {
            let Some(run) = smart_event.run.filter(|run| self.memory.mark(*run, ROOT).status().is_done()) else {
                continue;
            };
            let has_failed: bool = self.memory.mark(run, ROOT).is(Status::Failure);
            let slot =
                tree_set.programs[self.memory.run(run).program as usize].reason.filter(|_| has_failed);
            let reason = slot
                .and_then(|slot| self.memory.get(&tree_set.programs, run, slot))
                .filter(|reason| reason.is_true());
            let status: Outcome = if has_failed { Outcome::Failure } else { Outcome::Success };
            smart_event.stage = Stage::Ending { outcome: status, reason: reason.map(|reason| reason.as_text().to_owned()) };
        }
    }
}
