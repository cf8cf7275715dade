//! Plays a procedure through, to show that it can be finished and that each of its branches can be taken.

use std::collections::{BTreeMap, BTreeSet};

use storm_procedure::{Milestone, Procedure, Progress, Stage, Task};
use storm_sim::Moment;
use storm_world::{ObjectId, Phrase};

use crate::advice::required;
use crate::planner::{BEAT, Rehearsal};
use crate::{Action, Impasse, Obstacle, Outcome, Plan, Planner};

/// A repeat that has not ended by then is given up.
const PLANS_AT_MOST: usize = 5000;

#[derive(Clone, Debug)]
pub enum Verdict {
    Finishable,
    Stuck(Impasse),
    Undecided(Impasse),
}

pub struct Proof {
    pub verdict: Verdict,
    /// As far as it got, each with the moment that it starts from.
    pub plans: Vec<(Plan, Moment)>,
    pub end: Moment,
    /// The steps that were done, in any of the runs.
    pub done: BTreeSet<usize>,
    pub doubts: Vec<Doubt>,
}

/// Something that an author should look at, though the procedure can be finished.
#[derive(Clone, Debug)]
pub enum Doubt {
    /// A branch or an optional step, what a run that takes it comes to, and whether that is certain.
    Blocked(usize, Impasse, bool),
    /// On the way to this branch, another is always taken.
    Overtaken(usize),
    /// The step is done as soon as it opens, in a run that has done nothing yet.
    TrueAtStart(usize),
    Late(usize, Phrase),
    /// A rule of this step is broken before anybody has acted.
    UnsafeAtStart(usize, Phrase),
}

#[derive(Default)]
struct Trial {
    /// Each branch and optional step, with the first moment at which it was open.
    offered: BTreeMap<usize, Moment>,
    done: BTreeSet<usize>,
    late: BTreeMap<usize, Phrase>,
}

/// A verdict, the plans that led to it, and where they ended.
type Run = (Verdict, Vec<(Plan, Moment)>, Moment);

fn is_branch(procedure: &Procedure, step: usize) -> bool {
    procedure.steps[step].parent.is_some_and(|parent| matches!(procedure.steps[parent].task, Task::OneOf))
}

impl Planner {
    /// It is for the moment that the planner was made from. With `tries_branches`, it also takes each other way.
    pub fn verify(&mut self, tries_branches: bool) -> Proof {
        let (first, mut trial): (Moment, Trial) = (self.moment().clone(), Trial::default());
        let mut doubts: Vec<Doubt> = Vec::new();
        if let Some(progress) = &first.progress {
            let is_done = |step: &usize| progress.standing(*step).stage == Stage::Done;
            trial.done.extend((0..progress.procedure().steps.len()).filter(is_done));
            doubts.extend(progress.procedure().leaves().filter(is_done).map(Doubt::TrueAtStart));
            let broken = progress.breaches().map(|rule| &progress.procedure().rules[rule]);
            doubts.extend(
                broken.map(|own| Doubt::UnsafeAtStart(own.during, progress.fill(&own.say, &first.world))),
            );
        }
        let (verdict, plans, end): Run = self.finish(first, None, &mut trial);
        doubts.extend(
            std::mem::take(&mut trial.late).into_iter().map(|(step, reason)| Doubt::Late(step, reason)),
        );
        let mut tried: BTreeSet<usize> = BTreeSet::new();
        let goes_on: bool = tries_branches && matches!(verdict, Verdict::Finishable);
        while let Some((&branch, moment)) = trial
            .offered
            .iter()
            .find(|(step, _)| goes_on && !trial.done.contains(step) && tried.insert(**step))
        {
            let moment: Moment = moment.clone();
            doubts.extend(match self.finish(moment, Some(branch), &mut trial).0 {
                Verdict::Finishable => (!trial.done.contains(&branch)).then_some(Doubt::Overtaken(branch)),
                Verdict::Stuck(impasse) => Some(Doubt::Blocked(branch, impasse, true)),
                Verdict::Undecided(impasse) => Some(Doubt::Blocked(branch, impasse, false)),
            });
        }
        Proof { verdict, plans, end, done: trial.done, doubts }
    }

    /// With a `branch`, that is taken first. Where a choice leads nowhere, it comes back for the others.
    fn finish(&mut self, mut moment: Moment, mut branch: Option<usize>, trial: &mut Trial) -> Run {
        let mut plans: Vec<(Plan, Moment)> = Vec::new();
        while let Some(progress) =
            moment.progress.clone().filter(|own| !own.is_finished() || branch.is_some())
        {
            let procedure: &Procedure = progress.procedure();
            branch.take_if(|own| progress.standing(*own).stage != Stage::Open);
            let is_offered = |step: &usize| {
                (procedure.steps[*step].is_optional || is_branch(procedure, *step))
                    && progress.standing(*step).stage == Stage::Open
                    && !progress.has_begun(*step)
            };
            let offered: Vec<usize> = (0..procedure.steps.len()).filter(is_offered).collect();
            offered.iter().for_each(|step| _ = trial.offered.entry(*step).or_insert_with(|| moment.clone()));
            let due: Vec<usize> = match branch {
                Some(branch) => {
                    progress.due().into_iter().filter(|step| procedure.span(branch).contains(step)).collect()
                }
                None if progress.is_finished() => break,
                None => required(&progress),
            };
            let choice: Option<usize> = due.first().filter(|_| branch.is_none()).and_then(|first| {
                procedure
                    .with_groups(*first)
                    .filter(|own| is_branch(procedure, *own) && offered.contains(own))
                    .last()
            });
            if let Some(first) = choice {
                let others = offered
                    .into_iter()
                    .filter(|own| procedure.steps[*own].parent == procedure.steps[first].parent);
                let (verdict, rest, end): Run = self.choose(&moment, others.collect(), trial);
                return (verdict, plans.into_iter().chain(rest).collect(), end);
            }
            let plan: Plan = match self.next_plan(&moment, &progress, &due, plans.len()) {
                Ok(plan) => plan,
                Err(verdict) => return (verdict, plans, moment),
            };
            let next: Moment = self.carry_out(&moment, &plan, trial);
            plans.push((plan, std::mem::replace(&mut moment, next)));
        }
        (Verdict::Finishable, plans, moment)
    }

    fn next_plan(
        &mut self,
        moment: &Moment,
        progress: &Progress,
        due: &[usize],
        made: usize,
    ) -> Result<Plan, Verdict> {
        let impasse = |reason: Phrase| Impasse {
            step: due.first().copied().unwrap_or(0),
            obstacles: vec![Obstacle { action: None, reason }],
            damaged: Vec::new(),
        };
        if let Some(reason) = progress.failure(&moment.world) {
            return Err(Verdict::Stuck(impasse(reason)));
        }
        if made >= PLANS_AT_MOST {
            return Err(Verdict::Undecided(impasse(Phrase::engine("endless", []))));
        }
        let actors: Vec<ObjectId> = progress.procedure().actors();
        match self.plan_any(moment, due, &actors, None) {
            Some(Outcome::Found(plan)) => Ok(plan),
            Some(Outcome::Stuck(impasse)) => Err(Verdict::Stuck(impasse)),
            Some(Outcome::Undecided(impasse)) => Err(Verdict::Undecided(impasse)),
            // A repeat is between two passes.
            None => Ok(Plan { step: 0, actions: vec![Action::Wait(BEAT)] }),
        }
    }

    /// The first branch that leads to the end, or else the run that got furthest.
    fn choose(&mut self, moment: &Moment, branches: Vec<usize>, trial: &mut Trial) -> Run {
        let mut best: Option<Run> = None;
        let rank = |run: &Run| (matches!(run.0, Verdict::Undecided(_)), run.1.len());
        for branch in branches {
            let done: BTreeSet<usize> = trial.done.clone();
            let run: Run = self.finish(moment.clone(), Some(branch), trial);
            if matches!(run.0, Verdict::Finishable) {
                return run;
            }
            trial.done = done;
            best = best.filter(|best| rank(best) >= rank(&run)).or(Some(run));
        }
        best.unwrap_or((Verdict::Finishable, Vec::new(), moment.clone()))
    }

    fn carry_out(&mut self, moment: &Moment, plan: &Plan, trial: &mut Trial) -> Moment {
        plan.actions.iter().fold(moment.clone(), |moment, action| {
            let Rehearsal { moment, milestones, .. } = self.rehearse(&moment, action, None);
            for milestone in milestones {
                match milestone {
                    Milestone::Done(step) => _ = trial.done.insert(step),
                    Milestone::Late(step, reason) => _ = trial.late.insert(step, reason),
                    _ => {}
                }
            }
            moment
        })
    }
}
