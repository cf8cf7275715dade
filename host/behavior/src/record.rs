//! All trees and events written out by name, so that a save or a reload outlives the files that made them.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use storm_world::{ObjectId, Value, World, is_default};

use crate::events::{Play, Stage};
use crate::memory::RunId;
use crate::run_record::{Destination, RunRecord};
use crate::walk::Order;
use crate::{Behavior, Repertoire, State};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Record {
    agents: Vec<AgentRecord>,
    events: Vec<EventRecord>,
    /// How many events have been asked for.
    count: u64,
    /// Triggers go by their names.
    raised: Vec<(String, Option<ObjectId>)>,
    troubled: Vec<String>,
    watched: Vec<(ObjectId, String, Vec<ObjectId>)>,
    orphans: Vec<ObjectId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct AgentRecord {
    agent: ObjectId,
    tree: String,
    run: RunRecord,
    #[serde(default, skip_serializing_if = "is_default")]
    yielding: Option<Order>,
    #[serde(default, skip_serializing_if = "is_default")]
    held: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct EventRecord {
    number: u64,
    tree: String,
    priority: i64,
    arguments: Vec<(String, Value)>,
    cast: Vec<ObjectId>,
    /// Those of its cast whom it still holds.
    claims: Vec<ObjectId>,
    leaving: Vec<ObjectId>,
    lead: Option<ObjectId>,
    stage: Stage,
    run: Option<RunRecord>,
}

impl Record {
    pub fn is_empty(&self) -> bool {
        self.agents.is_empty()
            && self.count == 0
            && self.raised.is_empty()
            && self.troubled.is_empty()
            && self.watched.is_empty()
            && self.orphans.is_empty()
    }

    /// What is left does not depend on how the files were spelled.
    pub fn for_hashing(mut self) -> Self {
        let runs = self.agents.iter_mut().map(|agent| &mut agent.run);
        runs.chain(self.events.iter_mut().filter_map(|event| event.run.as_mut()))
            .for_each(RunRecord::forget_prints);
        self
    }

    /// The first tree that it runs and a repertoire lacks.
    pub fn missing_tree(&self, repertoire: &Repertoire) -> Option<&str> {
        let mut names =
            self.agents.iter().map(|agent| &agent.tree).chain(self.events.iter().map(|event| &event.tree));
        names.find(|name| repertoire.trees.iter().all(|tree| tree.name.full != **name)).map(String::as_str)
    }
}

impl Behavior {
    pub fn record(&self) -> Record {
        let (repertoire, state): (&Repertoire, &State) = (&self.repertoire, &self.state);
        let agents = repertoire.agents.iter().zip(&state.minds).map(|((agent, habit), mind)| AgentRecord {
            agent: *agent,
            tree: repertoire.trees[habit.tree].name.full.clone(),
            run: state.memory.record(&repertoire.programs, mind.run, &habit.arguments),
            yielding: state.yielding.get(agent).copied(),
            held: state.held.get(agent).copied(),
        });
        let events = state.plays.all.iter().map(|(number, play)| EventRecord {
            number: *number,
            tree: repertoire.trees[play.tree].name.full.clone(),
            priority: play.priority,
            arguments: play.arguments.clone(),
            cast: play.cast.clone(),
            claims: play
                .cast
                .iter()
                .copied()
                .filter(|member| state.plays.claims.get(member) == Some(number))
                .collect(),
            leaving: play.leaving.clone(),
            lead: play.lead,
            stage: play.stage.clone(),
            run: play.run.map(|run| state.memory.record(&repertoire.programs, run, &[])),
        });
        let name = |trigger: &usize| repertoire.triggers[*trigger].source.node.clone();
        Record {
            agents: agents.collect(),
            events: events.collect(),
            count: state.plays.count,
            raised: state.watch.raised.iter().map(|(trigger, anchor)| (name(trigger), *anchor)).collect(),
            troubled: state.watch.troubled.iter().map(name).collect(),
            watched: state
                .watch
                .requests
                .iter()
                .map(|(relation, (verb, objects))| (*relation, verb.clone(), objects.clone()))
                .collect(),
            orphans: state.orphans.clone(),
        }
    }

    /// Running leaves go on wherever their places still are, and what the others had requested is ended.
    /// A reload `revives` nodes that have had trouble.
    pub fn restore(
        repertoire: Arc<Repertoire>,
        world: &mut World,
        (record, successor): (&Record, &dyn Fn(ObjectId) -> Option<ObjectId>),
        revives: bool,
    ) -> Self {
        let mut behavior: Self = Self::start(repertoire.clone(), world);
        let state: &mut State = Arc::make_mut(&mut behavior.state);
        let to: Destination<'_> = Destination { programs: &repertoire.programs, world, successor, revives };
        // A tree whose pack was renamed is still the same tree.
        let find = |name: &str| {
            let trees = || repertoire.trees.iter();
            trees().position(|tree| tree.name.full == name).or_else(|| {
                trees()
                    .position(|tree| name.split_once(':').is_some_and(|(_, short)| short == tree.name.short))
            })
        };
        for saved in &record.agents {
            let Some((agent, position)) =
                successor(saved.agent).and_then(|agent| Some((agent, repertoire.agent_position(agent)?)))
            else {
                continue;
            };
            if find(&saved.tree) == Some(repertoire.agents[position].1.tree) {
                state.memory.restore(&to, state.minds[position].run, &saved.run);
            }
            state.yielding.extend(saved.yielding.map(|order| (agent, order)));
            state.held.extend(saved.held.map(|until| (agent, until)));
        }
        for saved in &record.events {
            find(&saved.tree).into_iter().for_each(|tree| state.restore_event(&repertoire, &to, tree, saved));
        }
        state.plays.count =
            record.count.min(u64::MAX / 2).max(state.plays.all.keys().next_back().copied().unwrap_or(0));
        state.restore_watch(&repertoire, &to, record);

        let runs = record
            .agents
            .iter()
            .map(|agent| &agent.run)
            .chain(record.events.iter().filter_map(|event| event.run.as_ref()));
        let relations =
            runs.flat_map(RunRecord::awaited).chain(record.orphans.iter().copied()).filter_map(successor);
        state.orphans = relations
            .filter(|relation| world.exists(*relation) && !state.memory.awaited.contains_key(relation))
            .collect();
        for (mind, (agent, _)) in state.minds.iter_mut().zip(&repertoire.agents) {
            mind.is_away = state.plays.claims.contains_key(agent) || state.held.contains_key(agent);
        }
        for (member, number) in &state.plays.claims {
            world.set_event(*member, Some(&repertoire.trees[state.plays.all[number].tree].name.short));
        }
        behavior
    }
}

impl State {
    fn restore_event(
        &mut self,
        repertoire: &Repertoire,
        to: &Destination<'_>,
        tree: usize,
        saved: &EventRecord,
    ) {
        let all = |objects: &[ObjectId]| {
            objects.iter().copied().filter_map(to.successor).collect::<Vec<ObjectId>>()
        };
        let (cast, lead): (Vec<ObjectId>, Option<ObjectId>) =
            (all(&saved.cast), saved.lead.and_then(to.successor));
        let run: Option<RunId> = saved.run.as_ref().map(|record| {
            let run: RunId = self.memory.open(to.programs, repertoire.program_for(lead, tree), lead, None);
            self.memory.restore(to, run, record);
            run
        });
        let is_whole: bool = (cast.len() == saved.cast.len() || repertoire.trees[tree].terms.is_crowd)
            && (run.is_some() || saved.stage != Stage::Running);
        let edited = || Stage::Ending {
            outcome: crate::Outcome::Failure,
            reason: Some("the files were edited".to_owned()),
        };
        let members: BTreeSet<&ObjectId> = cast.iter().collect();
        let number: u64 = saved.number.min(u64::MAX / 2);
        self.plays.claims.extend(
            all(&saved.claims)
                .into_iter()
                .filter(|member| members.contains(member))
                .map(|member| (member, number)),
        );
        let arguments =
            saved.arguments.iter().map(|(name, value)| (name.clone(), value.map_objects(&to.successor)));
        let stage: Stage = if is_whole { saved.stage.clone() } else { edited() };
        let play: Play = Play {
            tree,
            priority: saved.priority,
            arguments: arguments.collect(),
            cast,
            lead,
            stage,
            run,
            leaving: all(&saved.leaving),
        };
        self.plays.all.insert(number, play);
    }

    fn restore_watch(&mut self, repertoire: &Repertoire, to: &Destination<'_>, record: &Record) {
        let find =
            |name: &String| repertoire.triggers.iter().position(|trigger| trigger.source.node == *name);
        self.watch.raised = record
            .raised
            .iter()
            .filter_map(|(name, anchor)| Some((find(name)?, anchor.and_then(to.successor))))
            .collect();
        self.watch.troubled = record.troubled.iter().filter(|_| !to.revives).filter_map(find).collect();
        let request = |(relation, verb, objects): &(ObjectId, String, Vec<ObjectId>)| {
            let objects: Vec<ObjectId> = objects.iter().copied().map(to.successor).collect::<Option<_>>()?;
            Some((
                (to.successor)(*relation).filter(|relation| to.world.exists(*relation))?,
                (verb.clone(), objects),
            ))
        };
        self.watch.requests = record.watched.iter().filter_map(request).collect();
    }
}
