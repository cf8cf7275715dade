//! Blocks a trainee's mistakes or lets them happen, and charges each mistake once.

use storm_procedure::{Charge, Milestone, Progress};
use storm_training::{
    Action, DEFAULT_BUDGET, Judgement, Mistake, Mode, Planner, judged_parameters, with_allowed_tool,
};
use storm_world::{Datum, Phrase, Request, TICKS_PER_SECOND};

use super::Tutor;
use crate::run::Run;
use crate::{ActionDescription, LessonEvent, Report};

/// A rule may be broken this many ticks later than in the rehearsal, since other people act meanwhile.
const LEEWAY: u64 = TICKS_PER_SECOND as u64;

/// A rule that an accepted request is about to break.
pub(super) struct ForeseenBreach {
    rule: String,
    /// The ticks during which a breach of the rule is blamed on the request.
    ticks: std::ops::RangeInclusive<u64>,
    /// None if the request is charged for a more severe mistake instead.
    charge: Option<(Mistake, ActionDescription)>,
}

impl Tutor {
    /// Judges a request, and returns the reason if it is refused or blocked. An allowed mistake is charged in
    /// the request's own tick, so that rewinding to just before the request undoes the charge.
    pub(crate) fn judge_request(&mut self, run: &mut Run<'_>, request: &Request) -> Option<Phrase> {
        let refusal = refusal(run, request);
        if run.state().progress.as_ref().is_none_or(Progress::is_finished) {
            return refusal;
        }
        let doing = ActionDescription::of(&Action::Request(request.clone()), run.world());
        if let Some(reason) = refusal {
            let mistake = Mistake::of_refusal(request, &reason, run.state());
            if let Some(mistake) = mistake.filter(|_| &*reason.code != "missing_parameter") {
                charge_mistake(run, mistake, Some(doing), true);
            }
            return Some(reason);
        }
        let is_guided = run.options.mode == Mode::Guide;
        let (start, plan) = (&run.version().first_state.world, self.advised.get(&request.actor));
        let judgement = Planner::new(&run.simulation, DEFAULT_BUDGET).judge(request, start, is_guided, plan);
        if !is_guided {
            self.allow_mistake(run, judgement, &doing);
            return None;
        }
        let mistake = judgement.breaches.into_iter().map(|(_, breach)| breach).next().or(judgement.mistake)?;
        let reason = match mistake.charge.is_safety() {
            true => {
                Phrase::engine("would_break", [("rule", Datum::Relation(Box::new(mistake.reason.clone())))])
            }
            false => mistake.reason.clone(),
        };
        charge_mistake(run, mistake, Some(doing), true);
        Some(reason)
    }

    /// Allows a mistaken request. One action counts as one mistake, so only its costliest mistake is charged.
    fn allow_mistake(
        &mut self,
        run: &Run<'_>,
        Judgement { mistake, breaches, horizon }: Judgement,
        doing: &ActionDescription,
    ) {
        let Some(procedure) = run.state().progress.as_ref().map(|progress| progress.procedure().clone())
        else {
            return;
        };
        let mut mistake = mistake.filter(|mistake| !is_charged(run, mistake));
        let now = run.world().tick();
        self.foreseen_breaches.retain(|breach| breach.ticks.contains(&now));
        let cost = |mistake: &Mistake| procedure.scoring.cost(mistake.charge);
        for (rank, (rule, breach)) in breaches.into_iter().enumerate() {
            let is_costliest = rank == 0
                && (breach.charge == Charge::Critical
                    || mistake.as_ref().is_none_or(|other| cost(other) <= cost(&breach)));
            let charge = is_costliest.then(|| {
                let follows =
                    mistake.take().into_iter().flat_map(|lesser| [lesser.causes, lesser.follows].concat());
                // Each actual breach of a rule is a separate mistake, so it has no causes to match earlier
                // charges.
                (Mistake { causes: Vec::new(), follows: follows.collect(), ..breach }, doing.clone())
            });
            let rule = procedure.rules[rule].id.clone();
            self.foreseen_breaches.retain(|earlier| earlier.rule != rule);
            self.foreseen_breaches.push(ForeseenBreach { rule, ticks: now..=horizon + LEEWAY, charge });
        }
        self.pending_mistakes.extend(mistake.map(|mistake| (mistake, doing.clone())));
    }

    /// Charges a late step, a wrong answer or a broken rule.
    pub(super) fn charge_milestone(&mut self, run: &mut Run<'_>, milestone: &Milestone, progress: &Progress) {
        let Some(mistake) = Mistake::of_milestone(milestone, progress, run.world()) else { return };
        let now = run.world().tick();
        let is_this = |breach: &ForeseenBreach| {
            matches!(milestone, Milestone::Breach(rule) if progress.procedure().rules[*rule].id == breach.rule)
                && breach.ticks.contains(&now)
        };
        let foreseen = self.foreseen_breaches.iter().position(is_this);
        match foreseen.map(|position| self.foreseen_breaches.remove(position).charge) {
            Some(Some((foreseen, doing))) => {
                charge_mistake(run, Mistake { reason: mistake.reason, ..foreseen }, Some(doing), false)
            }
            Some(None) => run.report(Report::Lesson(LessonEvent::Breach(mistake.reason))),
            None => {
                let culprit = latest_action(run).filter(|_| mistake.charge != Charge::Time);
                let actor = mistake.actor.or(culprit.as_ref().and_then(Action::actor));
                let doing = culprit.map(|action| ActionDescription::of(&action, run.world()));
                charge_mistake(run, Mistake { actor, ..mistake }, doing, false);
            }
        }
    }
}

/// Of the tools in hand, makes the request use one that the step allows, and one that reaches its value.
pub(crate) fn choose_tool(run: &Run<'_>, request: Request) -> Request {
    let allowed =
        run.state().progress.as_ref().and_then(|progress| with_allowed_tool(&request, progress, run.world()));
    allowed.unwrap_or_else(|| run.world().with_exact_tool(request))
}

/// Why the world would refuse a request. In an assessment, a value that a step judges has no default.
pub(crate) fn refusal(run: &mut Run<'_>, request: &Request) -> Option<Phrase> {
    let progress = run.state().progress.as_ref().filter(|_| run.is_assessing());
    let mut judged =
        progress.into_iter().flat_map(|progress| judged_parameters(request, progress, run.world()));
    let missing = judged.find(|name| request.settings.iter().all(|setting| setting.name != *name));
    match missing {
        Some(name) => Some(Phrase::engine("missing_parameter", [("parameter", Datum::Text(name))])),
        None => run.simulation.why_not(request).map(|refusal| refusal.reason),
    }
}

fn is_charged(run: &Run<'_>, mistake: &Mistake) -> bool {
    let actor = mistake.actor.map(|actor| run.world().name(actor));
    mistake.causes.iter().any(|cause| run.history.ledger.has_cause(cause, actor.as_deref()))
}

pub(super) fn charge_mistake(
    run: &mut Run<'_>,
    mistake: Mistake,
    doing: Option<ActionDescription>,
    is_blocked: bool,
) {
    let Some(progress) = run.state().progress.as_ref().filter(|_| !is_charged(run, &mistake)) else {
        return;
    };
    let Mistake { charge, reason, step, actor, causes, follows } = mistake;
    let step = step.map(|step| progress.procedure().steps[step].id.clone());
    // A blocked mistake has harmed nobody and has no consequences.
    let charge = if is_blocked && charge == Charge::Critical { Charge::Serious } else { charge };
    let causes = if is_blocked { causes } else { [causes, follows].concat() };
    run.report(Report::Lesson(LessonEvent::Mistake {
        charge,
        reason,
        step: step.clone(),
        actor: actor.map(|actor| run.world().mention(actor)),
        doing: doing.map(Box::new),
        is_blocked,
    }));
    run.charge(run.world().tick(), charge, step, actor, causes);
}

/// The latest action that anybody has asked for.
fn latest_action(run: &Run<'_>) -> Option<Action> {
    let input = run.history.input_at(run.history.last_input(run.world().tick())?)?;
    let answer = || input.answers.first().map(|(actor, text)| Action::Answer(*actor, text.clone()));
    let stop = || input.stops.first().copied().map(Action::Stop);
    input.requests.first().cloned().map(Action::Request).or_else(answer).or_else(stop)
}
