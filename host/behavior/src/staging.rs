//! Hands actors between their own trees and events. Nothing starts until what it displaces has stopped.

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

    /// The participants that are this actor.
    fn parts_of(&self, run: RunId, actor: ObjectId) -> Vec<RunId> {
        let is_outermost = |own: &Run| own.parent == run || self.run(own.parent).agent != Some(actor);
        let strands = self.family(run).into_iter().skip(1);
        strands
            .filter(|strand| self.run(*strand).agent == Some(actor) && is_outermost(self.run(*strand)))
            .collect()
    }

    /// Takes an actor off the lists of a crowd event's cast, and gives their parts in it.
    fn drop_actor(&mut self, repertoire: &Repertoire, play: &mut Play, actor: ObjectId) -> Vec<RunId> {
        let without = |list: &mut Value| {
            if let Value::List(_) = list {
                *list = Value::list(list.objects().filter(|other| *other != actor).map(Value::object));
            }
        };
        let is_cast = |name: &str| {
            repertoire.trees[play.tree].parameters.iter().any(|own| own.name == name && own.part.is_some())
        };
        play.arguments.iter_mut().filter(|(name, _)| is_cast(name)).for_each(|(_, list)| without(list));
        let Some(run) = play.run else { return Vec::new() };
        let (program, first): (&Program, usize) =
            (&repertoire.programs[self.run(run).program as usize], self.run(run).values as usize);
        for (entry, value) in program.entries.iter().zip(&mut self.values[first..]) {
            value.iter_mut().filter(|_| entry.holder.is_none() && is_cast(&entry.name)).for_each(without);
        }
        let parts: Vec<RunId> = self.parts_of(run, actor);
        for part in &parts {
            self.runs[*part as usize].is_dropped = true;
            self.wake(*part);
        }
        parts
    }
}

impl State {
    /// Brings agents, and the world's `event` field, into line with the claims.
    pub(crate) fn publish(&mut self, repertoire: &Repertoire, engine: &mut Engine<'_>) {
        for object in std::mem::take(&mut self.plays.changed) {
            let tree = self.plays.of(object).map(|play| &repertoire.trees[play.tree]);
            engine.cast(object, tree.map(|tree| tree.name.short.as_str()));
            let Some(mind) = repertoire.agent_position(object).map(|position| &mut self.minds[position])
            else {
                continue;
            };
            let is_away: bool =
                tree.is_some() || self.held.contains_key(&object) || !engine.lend().0.exists(object);
            let resumes: bool = tree.is_some_and(|tree| tree.terms.resumes);
            if is_away && (!mind.is_away || !resumes) {
                self.yielding.insert(object, if resumes { Order::Pause } else { Order::Halt });
            }
            mind.is_away = is_away;
            self.memory.wake(mind.run);
        }
    }

    /// The runs that have to stop, or go on stopping.
    pub(crate) fn halts(&mut self, repertoire: &Repertoire) -> Vec<(RunId, Order)> {
        let mut orders: Vec<(RunId, Order)> = Vec::new();
        for (agent, order) in &mut self.yielding {
            let run: Option<RunId> =
                repertoire.agent_position(*agent).map(|position| self.minds[position].run);
            orders.extend(run.map(|run| (run, std::mem::replace(order, Order::WindDown))));
        }
        for play in self.plays.all.values_mut() {
            if play.is_ending() {
                orders.extend(play.run.map(|run| (run, Order::Halt)));
                continue;
            }
            for actor in play.leaving.clone() {
                orders.extend(
                    self.memory.drop_actor(repertoire, play, actor).into_iter().map(|run| (run, Order::Halt)),
                );
            }
        }
        orders
    }

    /// Ends the events that have stopped.
    pub(crate) fn close_ended(&mut self, scene: (&Repertoire, &World), output: &mut Output) {
        let is_over =
            |play: &Play| play.is_ending() && play.run.is_none_or(|run| self.memory.is_at_rest(run));
        for number in self
            .plays
            .all
            .iter()
            .filter(|(_, play)| is_over(play))
            .map(|(number, _)| *number)
            .collect::<Vec<u64>>()
        {
            let Some(play) = self.plays.remove(number) else { continue };
            let (event, Stage::Ending { outcome, reason }) = (play.billing(number, scene), play.stage) else {
                continue;
            };
            play.run.into_iter().for_each(|run| self.memory.close(run, &mut output.abandoned));
            output.happenings.push(match play.run {
                Some(_) => Happening::Finished { event, outcome, reason },
                None => {
                    let problem: Datum = Datum::Text(reason.unwrap_or_default());
                    Happening::Dropped { event, reason: Phrase::engine("called_off", [("problem", problem)]) }
                }
            });
        }
    }

    /// Starts the events whose casts have stopped. Gives those, whose other requests end now.
    pub(crate) fn raise_curtains(
        &mut self,
        scene: (&Repertoire, &World),
        happenings: &mut Vec<Happening>,
    ) -> Vec<ObjectId> {
        let ((repertoire, world), memory): (_, &Memory) = (scene, &self.memory);
        self.yielding.retain(|agent, _| {
            let mind = repertoire.agent_position(*agent).map(|position| self.minds[position]);
            mind.is_some_and(|mind| mind.is_away && memory.run(mind.run).lingered > 0)
        });
        let mut stopping: BTreeSet<ObjectId> = self.yielding.keys().copied().collect();
        for play in self.plays.all.values_mut() {
            let run: Option<RunId> = play.run;
            play.leaving.retain(|actor| {
                run.is_some_and(|run| {
                    memory.parts_of(run, *actor).iter().any(|part| !memory.is_at_rest(*part))
                })
            });
            stopping.extend(play.leaving.iter().chain(play.cast.iter().filter(|_| play.is_ending())));
        }
        let mut starters: Vec<ObjectId> = Vec::new();
        for (number, play) in &mut self.plays.all {
            if play.stage == Stage::Gathering && play.cast.iter().all(|member| !stopping.contains(member)) {
                let run: RunId = self.memory.open(
                    &repertoire.programs,
                    repertoire.program_for(play.lead, play.tree),
                    play.lead,
                    None,
                );
                self.memory.pass((&repertoire.programs, world), run, &std::mem::take(&mut play.arguments));
                (play.run, play.stage) = (Some(run), Stage::Running);
                happenings.push(Happening::Started(play.billing(*number, scene)));
                starters.extend(&play.cast);
            }
        }
        starters
    }

    /// Events go first, and then agents, each in their own order. A run that is traced never sleeps.
    pub(crate) fn due(&self, tick: u64, trace: Trace) -> Vec<(RunId, Order)> {
        let events =
            self.plays.all.values().filter(|play| play.stage == Stage::Running).filter_map(|play| play.run);
        let own = self.minds.iter().filter(|mind| !mind.is_away).map(|mind| mind.run);
        let awake = events.chain(own).filter(|run| trace == Trace::All || self.memory.run(*run).wake <= tick);
        awake.map(|run| (run, Order::Tick)).collect()
    }

    /// An event is over when its root finishes.
    pub(crate) fn note_results(&mut self, repertoire: &Repertoire) {
        for play in self.plays.all.values_mut().filter(|play| play.stage == Stage::Running) {
            let Some(run) = play.run.filter(|run| self.memory.mark(*run, ROOT).status().is_done()) else {
                continue;
            };
            let has_failed: bool = self.memory.mark(run, ROOT).is(Status::Failure);
            let slot =
                repertoire.programs[self.memory.run(run).program as usize].reason.filter(|_| has_failed);
            let reason = slot
                .and_then(|slot| self.memory.get(&repertoire.programs, run, slot))
                .filter(|reason| reason.is_true());
            let outcome: Outcome = if has_failed { Outcome::Failure } else { Outcome::Success };
            play.stage = Stage::Ending { outcome, reason: reason.map(|reason| reason.as_text().to_owned()) };
        }
    }
}
