//! An attempt's checklist and score, and how the score is made up.

use storm_language::Localizer;
use storm_procedure::{Charge, Procedure, StepState, Task};
use storm_protocol::{ChecklistItem, Mark, Outcome, Status};

use storm_sim::SimState;
use storm_training::{Ledger, Score};
use storm_world::{Phrase, format_number};

use super::StepDescription;

/// An attempt's status and score.
#[derive(Clone, Debug)]
pub struct Standing {
    pub status: Status,
    pub score: Score,
    pub failure: Option<Phrase>,
    /// Each member's own score, by seat. Empty unless several people share the run.
    pub members: Vec<Score>,
    pub is_demonstration: bool,
}

#[derive(Clone, Debug)]
pub struct Checklist {
    pub standing: Standing,
    pub(crate) items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) step: StepDescription,
    pub(crate) depth: usize,
    pub(crate) mark: Mark,
    /// The message id of the note beside the step.
    note: Option<&'static str>,
}

fn percent(share: f64, localizer: &Localizer) -> String {
    localizer.text("percent", &[("number", &localizer.number(format_number((share * 1e3).round() / 10.0)))])
}

pub(super) fn charge_name(charge: Charge, localizer: &Localizer) -> String {
    localizer.text(&format!("charge-{}", charge.name()), &[])
}

impl Standing {
    pub(crate) fn of(state: &SimState, ledger: &Ledger) -> Option<Self> {
        let progress = ledger.graded(state.progress.as_ref()?, state.tick());
        Some(Self {
            status: progress.status(),
            score: ledger.score(progress, state.tick()),
            failure: progress.failure(&state.world),
            members: ledger.member_scores(progress, state.tick()),
            is_demonstration: false,
        })
    }

    /// The same standing, with the score of the member in this seat.
    pub fn for_member(&self, seat: usize) -> Self {
        Self { score: self.members.get(seat).unwrap_or(&self.score).clone(), ..self.clone() }
    }

    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.status, self.score.has_passed, self.score.is_interrupted)
    }

    pub fn localize_score(&self, localizer: &Localizer) -> String {
        localizer.text("score", &[("share", &percent(self.score.value, localizer))])
    }

    pub fn localize(&self, localizer: &Localizer) -> String {
        let outcome = localizer.text(&self.outcome().message_id(), &[]);
        let failure = self.failure.as_ref().map(|failure| format!(" {}", localizer.sentence(failure)));
        format!("{outcome}. {}.{}", self.localize_score(localizer), failure.unwrap_or_default())
    }

    /// The scoring rule, as lines of text. With `counts`, each line also says how often its charge has been
    /// made.
    pub fn scoring_rule(&self, localizer: &Localizer, counts: bool) -> Vec<String> {
        let costly = self.score.charges.iter().filter(|(.., cost)| *cost > 0.0);
        let charges = costly.map(|(charge, count, cost)| {
            let times = if counts && *count > 0 { format!(" × {count}") } else { String::new() };
            format!("−{} {}{times}", percent(*cost, localizer), charge_name(*charge, localizer))
        });
        let pass = localizer.text("score-pass", &[("share", &percent(self.score.pass, localizer))]);
        [localizer.text("score-rule", &[])].into_iter().chain(charges).chain([pass]).collect()
    }
}

/// How many of the groups around a step have a text, and so appear in the checklist.
pub(crate) fn depth(procedure: &Procedure, step: usize) -> usize {
    procedure.with_ancestors(step).skip(1).filter(|group| procedure.steps[*group].say.is_some()).count()
}

impl Checklist {
    /// A group shows its steps only while it is open.
    pub(crate) fn of(state: &SimState, ledger: &Ledger) -> Option<Self> {
        let progress = state.progress.as_ref()?;
        let procedure = progress.procedure();
        let is_live = |step: usize| {
            progress.step_progress(step).stage == StepState::Open || progress.step_progress(step).is_undone
        };
        let is_unfolded =
            |group: usize| procedure.steps[group].say.is_none() || procedure.span(group).any(is_live);
        let is_shown = |step: &usize| {
            procedure.steps[*step].say.is_some() && procedure.with_ancestors(*step).skip(1).all(is_unfolded)
        };
        let item = |step: usize| Item {
            step: StepDescription::of(step, progress, &state.world),
            depth: depth(procedure, step),
            note: match procedure.steps[step].parent.map(|group| &procedure.steps[group].task) {
                Some(Task::OneOf) => Some("alternative"),
                _ => procedure.steps[step].is_optional.then_some("optional"),
            },
            mark: match progress.step_progress(step).stage {
                _ if progress.step_progress(step).is_undone => Mark::Undone,
                StepState::Waiting => Mark::Waiting,
                StepState::Open => Mark::Open,
                StepState::Done => Mark::Done,
                StepState::Skipped => Mark::Skipped,
            },
        };
        Some(Self {
            standing: Standing::of(state, ledger)?,
            items: (0..procedure.steps.len()).filter(is_shown).map(item).collect(),
        })
    }

    pub(crate) fn localized_items(&self, current: Option<&str>, localizer: &Localizer) -> Vec<ChecklistItem> {
        let mut roles = self.items.iter().filter_map(|item| item.step.role.as_ref());
        let is_team = roles.clone().next().is_some_and(|first| roles.any(|other| other != first));
        let check = |item: &Item| {
            let role = item.step.role.iter().filter(|_| is_team).map(|role| localizer.word(role));
            let notes = role.chain(item.note.map(|id| localizer.text(id, &[])));
            ChecklistItem {
                depth: item.depth,
                mark: item.mark,
                is_current: Some(item.step.id.as_str()) == current,
                text: notes.fold(item.step.localize(localizer), |text, note| format!("{text} [{note}]")),
            }
        };
        self.items.iter().map(check).collect()
    }

    pub(crate) fn lines(&self, localizer: &Localizer) -> Vec<String> {
        let line = |ChecklistItem { depth, mark, text, .. }| {
            format!("{}{} {text}", "  ".repeat(depth), ["·", "→", "✓", "–", "!"][mark as usize])
        };
        let items = self.localized_items(None, localizer).into_iter().map(line);
        items.chain(self.standing.scoring_rule(localizer, true)).collect()
    }
}
