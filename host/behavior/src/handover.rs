//! Hands actors between their default trees and smart events. Nothing starts until what it displaces has
//! stopped.

use std::collections::BTreeSet;

use itertools::Itertools;
use storm_world::{Engine, ObjectId, Phrase, Value};

use crate::memory::{Memory, Run, RunId};
use crate::program::{ROOT, Status};
use crate::smart_events::{SmartEvent, SmartEventPhase};
use crate::walk::{Output, Signal};
use crate::{AgentState, BehaviorEvent, Context, EndStatus, State, Trace, TreeSet};

impl Memory {
    fn has_stopped(&self, run: RunId) -> bool {
        self.run(run).stopping_ticks == 0 && !self.mark(run, ROOT).is(Status::Running)
    }

    /// The outermost participant runs within `run` whose agent is `actor`.
    fn participants_for(&self, run: RunId, actor: ObjectId) -> Vec<RunId> {
        let is_outermost = |participant: &Run| {
            participant.parent == run || self.run(participant.parent).agent != Some(actor)
        };
        let participants = self.with_descendants(run).into_iter().skip(1);
        participants.filter(|id| self.run(*id).agent == Some(actor) && is_outermost(self.run(*id))).collect()
    }

    /// Removes an actor from a crowd event's cast lists, and returns the actor's participant runs.
    fn drop_actor(
        &mut self,
        tree_set: &TreeSet,
        smart_event: &mut SmartEvent,
        actor: ObjectId,
    ) -> Vec<RunId> {
        let without = |list: &mut Value| {
            if let Value::List(_) = list {
                *list = Value::of_objects(list.objects().filter(|other| *other != actor));
            }
        };
        let parameters = &tree_set.trees[smart_event.tree].parameters;
        let is_cast = |name: &str| {
            parameters.iter().any(|parameter| parameter.name == name && parameter.cast_role.is_some())
        };
        for (_, list) in smart_event.arguments.iter_mut().filter(|(name, _)| is_cast(name)) {
            without(list);
        }
        let Some(run) = smart_event.run else { return Vec::new() };
        let program = &tree_set.programs[self.run(run).program as usize];
        let first = self.run(run).values as usize;
        for (entry, value) in program.entries.iter().zip(&mut self.values[first..]) {
            value.iter_mut().filter(|_| entry.holder.is_none() && is_cast(&entry.name)).for_each(without);
        }
        let participants = self.participants_for(run, actor);
        for participant in &participants {
            self.runs[*participant as usize].is_dropped = true;
            self.wake(*participant);
        }
        participants
    }
}

impl State {
    /// Updates agents, and the world's `event` field, to match the claims that have changed.
    pub(crate) fn apply_claims(&mut self, tree_set: &TreeSet, engine: &mut Engine<'_>) {
        for object in std::mem::take(&mut self.smart_events.changed) {
            let tree = self.smart_events.holding(object).map(|smart_event| &tree_set.trees[smart_event.tree]);
            engine.cast(object, tree.map(|tree| tree.name.short.as_str()));
            let Some(position) = tree_set.agent_position(object) else { continue };
            let agent_state = &mut self.agents[position];
            let is_suspended = tree.is_some()
                || self.commanded.contains_key(&object)
                || !engine.world_and_plugins().0.exists(object);
            let resumes = tree.is_some_and(|tree| tree.settings.resumes);
            if is_suspended && (!agent_state.is_suspended || !resumes) {
                self.yielding.insert(object, if resumes { Signal::Pause } else { Signal::Halt });
            }
            agent_state.is_suspended = is_suspended;
            self.memory.wake(agent_state.run);
        }
    }

    /// The runs that have to stop or are still stopping, each with its signal.
    pub(crate) fn stop_signals(&mut self, tree_set: &TreeSet) -> Vec<(RunId, Signal)> {
        let mut signals = Vec::new();
        for (agent, signal) in &mut self.yielding {
            let run = tree_set.agent_position(*agent).map(|position| self.agents[position].run);
            signals.extend(run.map(|run| (run, std::mem::replace(signal, Signal::WindDown))));
        }
        for smart_event in self.smart_events.all.values_mut() {
            if smart_event.is_ending() {
                signals.extend(smart_event.run.map(|run| (run, Signal::Halt)));
                continue;
            }
            for actor in smart_event.leaving.clone() {
                let participants = self.memory.drop_actor(tree_set, smart_event, actor);
                signals.extend(participants.into_iter().map(|run| (run, Signal::Halt)));
            }
        }
        signals
    }

    /// Removes and reports the smart events that are ending and have stopped.
    pub(crate) fn close_ended(&mut self, context: Context<'_>, output: &mut Output) {
        let is_over = |smart_event: &SmartEvent| {
            smart_event.is_ending() && smart_event.run.is_none_or(|run| self.memory.has_stopped(run))
        };
        let over = self.smart_events.all.iter().filter(|(_, smart_event)| is_over(smart_event));
        for number in over.map(|(number, _)| *number).collect_vec() {
            let Some(smart_event) = self.smart_events.remove(number) else { continue };
            let event = smart_event.info(number, context);
            let SmartEventPhase::Ending { outcome: status, reason } = smart_event.phase else { continue };
            if let Some(run) = smart_event.run {
                self.memory.close(run, &mut output.abandoned);
                output.behavior_events.push(BehaviorEvent::Finished { event, status, reason });
            } else {
                let reason = Phrase::of_texts("called_off", [("problem", &reason.unwrap_or_default())]);
                output.behavior_events.push(BehaviorEvent::Dropped { event, reason });
            }
        }
    }

    /// Starts the smart events whose casts have stopped. Returns those casts, whose other requests must end.
    pub(crate) fn start_gathered(
        &mut self,
        context: Context<'_>,
        behavior_events: &mut Vec<BehaviorEvent>,
    ) -> Vec<ObjectId> {
        let (tree_set, world) = context;
        let memory = &self.memory;
        self.yielding.retain(|agent, _| {
            let agent_state = tree_set.agent_position(*agent).map(|position| self.agents[position]);
            agent_state.is_some_and(|AgentState { run, is_suspended }| {
                is_suspended && memory.run(run).stopping_ticks > 0
            })
        });
        let mut stopping: BTreeSet<ObjectId> = self.yielding.keys().copied().collect();
        for smart_event in self.smart_events.all.values_mut() {
            let run = smart_event.run;
            let participants =
                |actor| run.into_iter().flat_map(move |run| memory.participants_for(run, actor));
            smart_event.leaving.retain(|actor| participants(*actor).any(|run| !memory.has_stopped(run)));
            stopping.extend(&smart_event.leaving);
            stopping.extend(smart_event.cast.iter().filter(|_| smart_event.is_ending()));
        }
        let mut starters = Vec::new();
        for (number, smart_event) in &mut self.smart_events.all {
            if smart_event.phase == SmartEventPhase::Gathering
                && smart_event.cast.iter().all(|member| !stopping.contains(member))
            {
                let program = tree_set.program_for(smart_event.lead, smart_event.tree);
                let run = self.memory.open(&tree_set.programs, program, smart_event.lead, None);
                let arguments = std::mem::take(&mut smart_event.arguments);
                self.memory.set_by_name((&tree_set.programs, world), run, &arguments);
                smart_event.run = Some(run);
                smart_event.phase = SmartEventPhase::Running;
                behavior_events.push(BehaviorEvent::Started(smart_event.info(*number, context)));
                starters.extend(&smart_event.cast);
            }
        }
        starters
    }

    /// The runs to tick: smart events by number, and then agents by id. When all are traced, no run sleeps.
    pub(crate) fn due(&self, tick: u64, trace: Trace) -> Vec<(RunId, Signal)> {
        let events = self.smart_events.all.values().filter_map(SmartEvent::active_run);
        let agents = self.agents.iter().filter(|agent_state| !agent_state.is_suspended);
        let runs = events.chain(agents.map(|agent_state| agent_state.run));
        let awake = runs.filter(|run| trace == Trace::All || self.memory.run(*run).wake <= tick);
        awake.map(|run| (run, Signal::Tick)).collect()
    }

    /// Marks each smart event whose root has finished as ending.
    pub(crate) fn end_finished(&mut self, tree_set: &TreeSet) {
        for smart_event in self.smart_events.all.values_mut() {
            let Some(run) = smart_event.active_run() else { continue };
            let status = self.memory.mark(run, ROOT).status();
            if !status.is_done() {
                continue;
            }
            let has_failed = status == Status::Failure;
            let slot = tree_set.programs[self.memory.run(run).program as usize].reason.filter(|_| has_failed);
            let reason = slot.and_then(|slot| self.memory.get(&tree_set.programs, run, slot));
            let reason = reason.filter(|reason| reason.is_true()).map(|reason| reason.as_text().to_owned());
            let outcome = if has_failed { EndStatus::Failure } else { EndStatus::Success };
            smart_event.phase = SmartEventPhase::Ending { outcome, reason };
        }
    }
}
