//! Decides whether a request is a mistake or a valid alternative, by trying it on a fork before it is carried
//! out.

use std::cmp::Reverse;

use itertools::Itertools;
use storm_procedure::{Charge, Milestone, Progress};
use storm_world::means::{Change, Forecast};
use storm_world::{CompletedRequest, Datum, ObjectId, Phrase, Request, World};

use crate::planner::broken_rules;
use crate::trial::{Trial, touches};
use crate::tutor::{open_steps, step_key, unfinished};
use crate::{Action, Mistake, Plan, Planner};

#[derive(Debug, Default)]
pub struct Judgement {
    /// The request's mistake of order, part, tool or value.
    pub mistake: Option<Mistake>,
    /// The rules that the request would break, the most severe first.
    pub breaches: Vec<(usize, Mistake)>,
    /// The tick by which those rules would have been broken.
    pub horizon: u64,
}

/// Of the tools in hand, a trainee is taken to use one that their step allows. None if no step says.
pub fn with_allowed_tool(request: &Request, progress: &Progress, world: &World) -> Option<Request> {
    let mut steps = open_steps(progress);
    steps.retain(|step| progress.procedure().steps[*step].tool.is_some());
    let forecast = steps.first().and_then(|_| world.forecast(request))?;
    steps.retain(|step| touches(&CompletedRequest::of(request), &forecast, *step, progress, world));
    let choices = if steps.is_empty() { Vec::new() } else { world.tool_choices(request) };
    let is_allowed = |(_, tools): &(Request, Vec<ObjectId>)| {
        steps.iter().any(|step| tools.iter().all(|tool| progress.accepts_tool(*step, *tool, world)))
    };
    choices.into_iter().find(is_allowed).map(|(chosen, _)| chosen)
}

impl Planner {
    /// Judges a request from the state that the planner was created with. `start` is the world as the job
    /// began. A request that only walks is tried only with `foresees_all`, since a rule that it breaks is
    /// noticed when that happens.
    pub fn judge(
        &mut self,
        request: &Request,
        start: &World,
        foresees_all: bool,
        earlier: Option<&Plan>,
    ) -> Judgement {
        let now = self.state().clone();
        let Some(progress) = unfinished(&now) else { return Judgement::default() };
        let is_idle = |forecast: Forecast| forecast.only_moves() && forecast.tools.is_empty();
        if !foresees_all && now.world.forecast(request).is_none_or(is_idle) {
            return Judgement::default();
        }
        let action = Action::Request(request.clone());
        let actual = self.rehearse_with_aftermath(&now, &action);
        // The request is not to blame for rules that work already in progress would break.
        let settled = self.settle(&now, &progress.procedure().actors());
        let rules =
            broken_rules(&actual.milestones).filter(|rule| !broken_rules(&settled.milestones).contains(rule));
        let breach = |rule: usize| {
            let first_breach = actual.breach.as_ref().filter(|(first, _)| *first == rule);
            let then = first_breach.map_or(&actual.state, |(_, state)| state);
            let found =
                Mistake::of_milestone(&Milestone::Breach(rule), then.progress.as_ref()?, &then.world)?;
            let step = progress.current(Some(request.actor));
            let cause =
                format!("rule {} in {}", progress.procedure().rules[rule].id, step_key(step, progress));
            Some((rule, Mistake { step, actor: Some(request.actor), causes: vec![cause], ..found }))
        };
        let mut breaches: Vec<_> = rules.filter_map(breach).collect();
        breaches.sort_by_key(|(_, mistake)| Reverse(mistake.charge as usize));
        let horizon = actual.state.tick();
        let afterwards = (settled.state.tick() > now.tick())
            .then(|| self.rehearse_with_aftermath(&settled.state, &action))
            .filter(|rehearsal| rehearsal.refusal.is_none());
        let (before, rehearsal) = afterwards.map_or((&now, actual), |rehearsal| (&settled.state, rehearsal));
        self.focus.clone_from(&request.targets);
        let mistake = Trial::new(request, before, rehearsal, start)
            .and_then(|trial| self.find_mistake(&trial, earlier));
        self.focus.clear();
        Judgement { mistake, breaches, horizon }
    }

    fn find_mistake(&mut self, trial: &Trial<'_>, earlier: Option<&Plan>) -> Option<Mistake> {
        if let Some(mistake) = self.value_mistake(trial, earlier) {
            return Some(mistake);
        }
        let is_in_order =
            trial.is_allowed() || trial.is_only_handling() || self.leads_to_open_step(trial, earlier);
        if is_in_order { trial.wrong_tool() } else { Some(trial.out_of_order()) }
    }
}

impl Trial<'_> {
    /// Finds a tool that is not allowed by any of the steps that the request works on.
    fn wrong_tool(&self) -> Option<Mistake> {
        let world = &self.before.world;
        let mut steps = self.actor_steps();
        steps.retain(|step| if self.changes.is_empty() { self.advances(*step) } else { self.touches(*step) });
        let barred = |step: &usize| {
            let tool =
                self.forecast.tools.iter().find(|tool| !self.progress.accepts_tool(*step, **tool, world))?;
            Some((*step, *tool))
        };
        let (step, tool) = steps.iter().map(barred).collect::<Option<Vec<_>>>()?.into_iter().next()?;
        let reason = world.phrase("wrong_tool", [("tool", tool)]);
        let causes = vec![format!("tool {} in {}", world.name(tool), step_key(Some(step), self.progress))];
        Some(Mistake { causes, ..Mistake::new(Charge::Tool, reason, Some(step), Some(self.request.actor)) })
    }

    /// Says what is wrong with a request that leads to no open step.
    fn out_of_order(&self) -> Mistake {
        let (procedure, world) = (self.progress.procedure(), &self.before.world);
        let open = open_steps(self.progress);
        let subject = self.request.targets.first().copied().unwrap_or(self.request.actor);
        let current = self.progress.current(Some(self.request.actor));
        let words = |step: Option<usize>| {
            let say = step.and_then(|step| self.progress.say(step, world));
            say.map_or(Datum::Nothing, |phrase| Datum::Relation(Box::new(phrase)))
        };
        let mut of_others = open.iter().copied().filter(|step| !procedure.is_for(*step, self.request.actor));
        let anothers = of_others.find(|step| self.advances(*step) || self.brings_closer(*step));
        let joins = self.changes.iter().any(|change| matches!(change, Change::Started(_)));
        if let (&[part, place], None, true) = (&self.request.targets[..], anothers, joins && !self.is_early())
        {
            let about = |object: ObjectId| open.iter().copied().find(|step| self.is_about(*step, object));
            let step = about(part).or_else(|| about(place)).or(current);
            let values =
                [("part", world.mention(part)), ("place", world.mention(place)), ("step", words(step))];
            return self.mistake(Charge::Part, Phrase::engine("wrong_place", values), step, "");
        }
        let reason = match anothers.and_then(|step| procedure.actor_of(step)) {
            Some(owner) => Phrase::engine("wrong_role", [("actor", world.mention(owner))]),
            None => {
                Phrase::engine("wrong_order", [("object", world.mention(subject)), ("step", words(current))])
            }
        };
        // A step that is done before its turn is one mistake, however many actions it takes. Undoing a
        // kept step is a new mistake in each step, even if a later step asks for the same.
        let later = self.waiting_steps().find(|step| self.brings_closer(*step));
        let later = later.or_else(|| self.waiting_steps().find(|step| self.is_about(*step, subject)));
        let early = anothers.or(later.filter(|_| !self.undoes_a_step()));
        let early = early.map(|step| format!("early {}", procedure.steps[step].id));
        let causes = early.into_iter().chain([self.subject_cause()]).collect();
        Mistake { causes, ..Mistake::new(Charge::Order, reason, current, Some(self.request.actor)) }
    }

    /// A cause key for the request's first target. More work on that object during the same step continues or
    /// corrects the same mistake, so it is not charged again.
    fn subject_cause(&self) -> String {
        let subject = self.request.targets.first().copied().unwrap_or(self.request.actor);
        let step = self.progress.current(Some(self.request.actor));
        format!("work on {} in {}", self.before.world.name(subject), step_key(step, self.progress))
    }

    pub(crate) fn mistake(
        &self,
        charge: Charge,
        reason: Phrase,
        step: Option<usize>,
        detail: &str,
    ) -> Mistake {
        let Request { actor, verb, targets, .. } = self.request;
        let targets = targets.iter().map(|target| self.before.world.name(*target)).join(" ");
        let causes = vec![format!("{verb} {targets} {detail} in {}", step_key(step, self.progress))];
        let follows = vec![self.subject_cause()];
        Mistake { causes, follows, ..Mistake::new(charge, reason, step, Some(*actor)) }
    }
}
