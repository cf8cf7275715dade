//! Tells a mistake from another valid way, before it is made.

use storm_procedure::{Charge, Formula, Milestone, Procedure, Progress, Stage, Step, Task};
use storm_sim::Moment;
use storm_world::means::{Forecast, Read};
use storm_world::{Deed, ObjectId, Phrase, Request, World};

use crate::planner::Rehearsal;
use crate::{Action, Outcome, Plan, Planner};

/// Of several steps that are open, so many are looked into before something is called out of order.
const STEPS_LOOKED_INTO: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Every role is played for the trainee.
    Demonstrate,
    /// Mistakes are blocked and explained.
    Guide,
    /// Mistakes have their consequences, and hints come on request.
    #[default]
    Practise,
    /// No help.
    Assess,
}

#[derive(Clone, Debug)]
pub struct Mistake {
    pub charge: Charge,
    pub reason: Phrase,
    /// The one that was being worked on.
    pub step: Option<usize>,
    pub actor: Option<ObjectId>,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Demonstrate, Self::Guide, Self::Practise, Self::Assess];

    pub fn name(self) -> &'static str {
        ["demonstrate", "guide", "practise", "assess"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        let name: String = name.trim().to_lowercase().replace("practice", "practise");
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }
}

impl Mistake {
    pub fn of_milestone(milestone: &Milestone, progress: &Progress, world: &World) -> Option<Self> {
        let (charge, reason, step, actor): (Charge, Phrase, Option<usize>, Option<ObjectId>) = match milestone
            .clone()
        {
            Milestone::Late(step, reason) => (Charge::Time, reason, Some(step), None),
            Milestone::WrongAnswer(step, actor, reason) => (Charge::Value, reason, Some(step), Some(actor)),
            Milestone::Breach(rule) => {
                let rule = &progress.procedure().rules[rule];
                (rule.severity.into(), progress.fill(&rule.say, world), progress.current(None), None)
            }
            _ => return None,
        };
        Some(Self { charge, reason, step, actor })
    }

    /// A refusal is a mistake only if it is for the choice of tool.
    pub fn of_refusal(request: &Request, reason: &Phrase, moment: &Moment) -> Option<Self> {
        let progress: &Progress = moment.progress.as_ref().filter(|progress| !progress.is_finished())?;
        moment.world.is_wrong_tool(request).then(|| Self {
            charge: Charge::Tool,
            reason: reason.clone(),
            step: progress.current(Some(request.actor)),
            actor: Some(request.actor),
        })
    }
}

/// A request, and the steps that have a say in it: those that read what it changes, or that name it.
pub(crate) struct Claims {
    forecast: Forecast,
    /// Those that can be done now, by its actor.
    own: Vec<usize>,
    /// Those that can be done now, by somebody else.
    others: Vec<usize>,
    is_claimed: bool,
}

impl Claims {
    pub(crate) fn on(request: &Request, progress: &Progress, world: &World) -> Option<Self> {
        let (procedure, forecast): (&Procedure, Forecast) = (progress.procedure(), world.forecast(request)?);
        let deed: Deed = Deed::of(request);
        let claims = |position: &usize| match &procedure.steps[*position].task {
            Task::Do { verb, targets, .. } if *verb == deed.verb => {
                progress.objects(targets, world).is_none_or(|targets| deed.is(verb, &targets, world))
            }
            _ => progress.reads(*position, world).iter().any(|read| forecast.may_change(read)),
        };
        let claimants: Vec<usize> = procedure.leaves().filter(claims).collect();
        let is_open = |step: &usize| {
            progress.standing(*step).stage == Stage::Open || progress.standing(*step).is_undone
        };
        let (own, others): (Vec<usize>, Vec<usize>) = claimants
            .iter()
            .copied()
            .filter(is_open)
            .partition(|step| procedure.is_for(*step, request.actor));
        let allows = |step: &Step| {
            let allowed =
                |own: &Formula| progress.objects(std::slice::from_ref(own), world).unwrap_or_default();
            let mut wholes = request.targets.iter().flat_map(|target| world.content().with_owners(*target));
            wholes.any(|whole| step.allows.iter().any(|own| allowed(own).contains(&whole)))
        };
        let is_allowed: bool =
            (0..procedure.steps.len()).filter(is_open).any(|own| allows(&procedure.steps[own]));
        // Looking and listening do no harm at any time.
        let is_claimed: bool = !claimants.is_empty() && !forecast.changes_nothing() && !is_allowed;
        Some(Self { forecast, own, others, is_claimed })
    }

    pub(crate) fn is_in_turn(&self) -> bool {
        !self.is_claimed || !self.own.is_empty()
    }

    /// Whether it changes something, and nothing that any step is about.
    pub(crate) fn is_preparation(&self) -> bool {
        !self.is_claimed && !self.forecast.changes_nothing()
    }

    /// A mistake in how an open step is being done. One step that it suits is enough.
    fn slip(&self, progress: &Progress, world: &World) -> Option<(Charge, Phrase, usize)> {
        let slip = |step: &usize| {
            if let Some(tool) = self.forecast.tools.iter().find(|tool| !progress.suits(*step, **tool, world))
            {
                return Some((
                    Charge::Tool,
                    Phrase::engine("wrong_tool", [("tool", world.mention(*tool))]),
                    *step,
                ));
            }
            let (goal, arrived): (&Formula, &World) =
                (progress.procedure().steps[*step].goal.as_ref()?, &self.forecast.arrived);
            let shortfall = progress.with(goal, arrived, |own| own.shortfall(arrived));
            let mut left = shortfall.needs().into_iter().flat_map(|need| arrived.fields_read(need));
            let is_missed: bool = left.any(|(object, interface, field)| {
                let aspect = storm_world::means::Aspect::Field(interface, field);
                self.forecast.driven.contains(&Read { object: Some(object), aspect })
            });
            is_missed.then(|| (Charge::Value, Phrase::engine("wrong_value", []), *step))
        };
        self.own.iter().map(slip).collect::<Option<Vec<_>>>()?.into_iter().next()
    }
}

impl Planner {
    /// The mistake that a request would be, if it was carried out now. A broken rule shows by itself as it
    /// happens, so it is looked for only with `foresees`.
    pub fn judge(&mut self, request: &Request, foresees: bool, earlier: Option<&Plan>) -> Option<Mistake> {
        let moment: Moment = self.moment().clone();
        let (world, progress): (&World, &Progress) =
            (&moment.world, moment.progress.as_ref().filter(|own| !own.is_finished())?);
        let (claims, action): (Claims, Action) =
            (Claims::on(request, progress, world)?, Action::Request(request.clone()));
        let mistake = |charge: Charge, reason: Phrase, step: Option<usize>| {
            Some(Mistake {
                charge,
                reason,
                step: step.or(progress.current(Some(request.actor))),
                actor: Some(request.actor),
            })
        };
        let rehearsal: Option<Rehearsal> =
            (foresees || !claims.is_in_turn()).then(|| self.rehearse(&moment, &action, None));
        if let Some(rehearsal) = rehearsal.as_ref().filter(|_| foresees)
            && let Some((rule, then)) = rehearsal.breach.clone().or_else(|| self.aftermath(rehearsal).breach)
        {
            let broken: Mistake =
                Mistake::of_milestone(&Milestone::Breach(rule), then.progress.as_ref()?, &then.world)?;
            return mistake(broken.charge, broken.reason, None);
        }
        if claims.is_in_turn() {
            return claims
                .slip(progress, world)
                .and_then(|(charge, reason, step)| mistake(charge, reason, Some(step)));
        }
        if self.is_on_the_way(&moment, request, &rehearsal?, claims.others.is_empty(), earlier) {
            return None;
        }
        let owner: Option<ObjectId> =
            claims.others.first().and_then(|step| progress.procedure().actor_of(*step));
        let reason: Phrase = owner.map_or_else(
            || Phrase::engine("wrong_order", []),
            |owner| Phrase::engine("wrong_role", [("actor", world.mention(owner))]),
        );
        mistake(Charge::Order, reason, None)
    }

    /// Whether it is part of some way to do an open step, such as the way back from an earlier mistake.
    /// With `any_way`, one that the planner would not have chosen counts too.
    fn is_on_the_way(
        &mut self,
        moment: &Moment,
        request: &Request,
        after: &Rehearsal,
        any_way: bool,
        earlier: Option<&Plan>,
    ) -> bool {
        let Some(progress) = &moment.progress else { return true };
        let moves_on = |own: &Milestone| matches!(own, Milestone::Done(_) | Milestone::Restored(_));
        let is_safer: bool =
            after.moment.progress.iter().any(|own| own.breaches().count() < progress.breaches().count());
        let changed = |is_met: bool| {
            let done =
                progress.procedure().leaves().filter(|own| progress.standing(*own).stage == Stage::Done);
            done.filter_map(|own| progress.procedure().steps[own].goal.as_ref()).any(|goal| {
                progress.holds(goal, &moment.world) != is_met
                    && progress.holds(goal, &after.moment.world) == is_met
            })
        };
        let is_repair: bool = changed(true) && !changed(false);
        if is_safer || is_repair || (any_way && after.milestones.iter().any(moves_on)) {
            return true;
        }
        let (deed, leads): (Deed, [ObjectId; 1]) = (Deed::of(request), [request.actor]);
        let mut due: Vec<usize> = progress.due();
        due.sort_by_key(|step| earlier.is_none_or(|plan| plan.step != *step));
        let mut is_any_open: bool = false;
        for step in due.into_iter().take(STEPS_LOOKED_INTO) {
            let Outcome::Found(plan) = self.plan_until(Some(&deed), moment, step, &leads, earlier) else {
                continue;
            };
            is_any_open = true;
            if plan.actions.iter().any(|action| action.is(&deed, &moment.world)) {
                return true;
            }
            let effort = |plan: &Plan| plan.actions.iter().filter(|own| own.actor().is_some()).count();
            let is_shorter =
                |outcome: Outcome| matches!(outcome, Outcome::Found(rest) if effort(&rest) < effort(&plan));
            if any_way && after.breach.is_none() && is_shorter(self.plan(&after.moment, step, &leads, None)) {
                return true;
            }
        }
        // With no known way on, nothing can be called the wrong way.
        !is_any_open
    }
}
