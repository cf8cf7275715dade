//! The events that have been asked for, and their claims. An event takes its whole cast or nobody.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use storm_world::{Datum, ObjectId, Phrase, Value, World};

use crate::limits::WAITING_EVENTS;
use crate::memory::RunId;
use crate::program::Program;
use crate::{Billing, Happening, Outcome, Part, Repertoire, Tree};

/// An event that somebody asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Wish {
    pub tree: usize,
    /// In place of the tree's own.
    pub priority: Option<i64>,
    pub arguments: Vec<(String, Value)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Stage {
    /// It holds nobody.
    Waiting {
        until: u64,
    },
    /// It holds its cast, who have yet to stop what they were doing.
    Gathering,
    Running,
    Ending {
        outcome: Outcome,
        reason: Option<String>,
    },
}

#[derive(Clone)]
pub(crate) struct Play {
    pub(crate) tree: usize,
    pub(crate) priority: i64,
    /// Until it starts. From then on they are on its blackboard.
    pub(crate) arguments: Vec<(String, Value)>,
    pub(crate) cast: Vec<ObjectId>,
    /// `self` in its tree.
    pub(crate) lead: Option<ObjectId>,
    pub(crate) stage: Stage,
    pub(crate) run: Option<RunId>,
    /// Those whom a crowd event has lost, until their parts in it have stopped.
    pub(crate) leaving: Vec<ObjectId>,
}

#[derive(Clone, Default)]
pub(crate) struct Plays {
    pub(crate) all: BTreeMap<u64, Play>,
    pub(crate) claims: BTreeMap<ObjectId, u64>,
    pub(crate) count: u64,
    /// Those whose claims have changed in this tick.
    pub(crate) changed: BTreeSet<ObjectId>,
}

impl Play {
    pub(crate) fn billing(&self, number: u64, (repertoire, world): (&Repertoire, &World)) -> Billing {
        let cast: Vec<Datum> = self.cast.iter().map(|member| world.mention(*member)).collect();
        Billing { number, tree: repertoire.trees[self.tree].name.short.clone(), cast }
    }

    pub(crate) fn is_ending(&self) -> bool {
        matches!(self.stage, Stage::Ending { .. })
    }

    /// The members of its cast, in the order of its parameters.
    fn gather(&mut self, (repertoire, world): (&Repertoire, &World)) -> Result<(), Phrase> {
        let tree: &Tree = &repertoire.trees[self.tree];
        let (program, mut seen): (&Program, BTreeSet<ObjectId>) =
            (&repertoire.programs[tree.program as usize], BTreeSet::new());
        for (name, value) in &mut self.arguments {
            if let Ok(Some(wanted)) = repertoire.argument_type(self.tree, name) {
                let problem = || Datum::Text(format!("`{name}` must be {wanted}"));
                *value = world
                    .convert(value, wanted)
                    .ok_or_else(|| Phrase::engine("bad_parameter", [("problem", problem())]))?;
            }
        }
        for parameter in tree.parameters.iter().filter(|parameter| parameter.part.is_some()) {
            let given: Option<&Value> =
                self.arguments.iter().find(|(name, _)| *name == parameter.name).map(|(_, value)| value);
            let usual =
                || program.entries[program.find_entry(&parameter.name)?.index as usize].initial.as_ref();
            let members: Vec<ObjectId> = given.or_else(usual).into_iter().flat_map(Value::objects).collect();
            if members.is_empty() && parameter.is_required() {
                return Err(Phrase::engine("no_cast", [("parameter", Datum::text(&parameter.name))]));
            }
            for member in members {
                self.cast.push(member);
                if parameter.part == Some(Part::Actor) && !world.is_humanoid(member) && world.exists(member) {
                    return Err(Phrase::engine("not_an_actor", [("actor", world.mention(member))]));
                }
                if !seen.insert(member) {
                    return Err(Phrase::engine("same_object", [("object", world.mention(member))]));
                }
            }
        }
        self.lead = self.cast.iter().copied().find(|member| world.is_humanoid(*member));
        Ok(())
    }
}

impl Plays {
    pub(crate) fn of(&self, member: ObjectId) -> Option<&Play> {
        self.all.get(self.claims.get(&member)?)
    }

    /// Gives the event's number. It has its cast from now on, or else waits for them.
    pub(crate) fn propose(
        &mut self,
        scene: (&Repertoire, &World),
        wish: &Wish,
        happenings: &mut Vec<Happening>,
    ) -> Result<u64, Phrase> {
        let (repertoire, world): (&Repertoire, &World) = scene;
        let terms = repertoire.trees[wish.tree].terms;
        let mut play: Play = Play {
            tree: wish.tree,
            priority: wish.priority.unwrap_or(terms.priority),
            arguments: wish.arguments.clone(),
            cast: Vec::new(),
            lead: None,
            stage: Stage::Waiting { until: world.tick() + terms.patience },
            run: None,
            leaving: Vec::new(),
        };
        self.count += 1;
        let number: u64 = self.count;
        if let Err(reason) = play.gather(scene) {
            happenings
                .push(Happening::Dropped { event: play.billing(number, scene), reason: reason.clone() });
            return Err(reason);
        }
        self.all.insert(number, play);
        self.try_admit(number, scene, happenings).map(|()| number)
    }

    /// The weightiest go first, and then the oldest.
    pub(crate) fn admit_waiting(&mut self, scene: (&Repertoire, &World), happenings: &mut Vec<Happening>) {
        let waiting = self.all.iter().filter(|(_, play)| matches!(play.stage, Stage::Waiting { .. }));
        let waiting: BTreeSet<(Reverse<i64>, u64)> =
            waiting.map(|(number, play)| (Reverse(play.priority), *number)).collect();
        for (position, (_, number)) in waiting.into_iter().enumerate() {
            if let Some(play) = self.all.get_mut(&number).filter(|_| position >= WAITING_EVENTS) {
                play.stage = Stage::Waiting { until: 0 };
            }
            _ = self.try_admit(number, scene, happenings);
        }
    }

    fn try_admit(
        &mut self,
        number: u64,
        scene: (&Repertoire, &World),
        happenings: &mut Vec<Happening>,
    ) -> Result<(), Phrase> {
        let (repertoire, world): (&Repertoire, &World) = scene;
        let Some(mut play) = self.all.remove(&number) else { return Ok(()) };
        let can_wait: bool = matches!(play.stage, Stage::Waiting { until } if until > world.tick());
        let rival = |member: &ObjectId| {
            Some((*member, self.of(*member).filter(|other| other.priority >= play.priority)?))
        };
        let reason: Phrase =
            match (play.cast.iter().find(|member| !world.exists(**member)), play.cast.iter().find_map(rival))
            {
                (Some(gone), _) => Phrase::engine("gone", [("object", world.mention(*gone))]),
                (None, Some((member, other))) if !can_wait => Phrase::engine(
                    "in_event",
                    [
                        ("object", world.mention(member)),
                        ("event", Datum::text(&repertoire.trees[other.tree].name)),
                    ],
                ),
                (None, rival) => {
                    if rival.is_none() {
                        for member in &play.cast {
                            let words = || {
                                format!("{} takes {}", repertoire.trees[play.tree].name, world.name(*member))
                            };
                            self.lose(*member, repertoire, Outcome::Preempted, words);
                            self.claims.insert(*member, number);
                            self.changed.insert(*member);
                        }
                        play.stage = Stage::Gathering;
                    }
                    self.all.insert(number, play);
                    return Ok(());
                }
            };
        happenings.push(Happening::Dropped { event: play.billing(number, scene), reason: reason.clone() });
        Err(reason)
    }

    /// Takes a member from the event that has it. That ends the event, unless it is a crowd with others left.
    pub(crate) fn lose(
        &mut self,
        member: ObjectId,
        repertoire: &Repertoire,
        outcome: Outcome,
        reason: impl Fn() -> String,
    ) {
        let Some(play) = self.claims.get(&member).and_then(|number| self.all.get_mut(number)) else { return };
        if play.is_ending() {
            return;
        }
        if !repertoire.trees[play.tree].terms.is_crowd || play.cast.len() == 1 {
            return play.stage = Stage::Ending { outcome, reason: Some(reason()) };
        }
        play.cast.retain(|other| *other != member);
        play.leaving.push(member);
        self.claims.remove(&member);
        self.changed.insert(member);
    }

    pub(crate) fn remove(&mut self, number: u64) -> Option<Play> {
        let play: Play = self.all.remove(&number)?;
        for member in &play.cast {
            if self.claims.get(member) == Some(&number) {
                self.claims.remove(member);
                self.changed.insert(*member);
            }
        }
        Some(play)
    }
}
