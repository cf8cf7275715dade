//! An attempt's checklist and score, and how the score is made up.

use serde_json::{Value, json};
use storm_language::Voice;
use storm_procedure::{Procedure, Progress, Stage, Task};
use storm_protocol::{Check, Mark};
use storm_recording::Outcome;
use storm_sim::Moment;
use storm_training::{Ledger, Score};
use storm_world::{Phrase, format_number};

use super::StepName;
use crate::json::merged;

/// An attempt's status and score.
#[derive(Clone, Debug)]
pub struct Standing {
    /// `complete`, `incomplete` or `failed`.
    pub status: &'static str,
    pub score: Score,
    pub failure: Option<Phrase>,
    /// Each member's own score, by seat. Empty unless several people share the run.
    pub members: Vec<Score>,
}

#[derive(Clone, Debug)]
pub struct Checklist {
    pub standing: Standing,
    items: Vec<Item>,
}

#[derive(Clone, Debug)]
struct Item {
    step: StepName,
    depth: usize,
    mark: Mark,
    /// The message id of the note beside the step.
    note: Option<&'static str>,
}

fn percent(share: f64, localizer: &Voice) -> String {
    localizer.text("percent", &[("number", &localizer.number(format_number((share * 1e3).round() / 10.0)))])
}

impl Standing {
    pub(crate) fn of(state: &Moment, ledger: &Ledger) -> Option<Self> {
        let progress = ledger.graded(state.progress.as_ref()?, state.tick());
        Some(Self {
            status: progress.status(),
            score: ledger.score(progress, state.tick()),
            failure: progress.failure(&state.world),
            members: ledger.member_scores(progress, state.tick()),
        })
    }

    /// The same standing, with the score of the member in this seat.
    pub fn for_member(&self, seat: usize) -> Self {
        Self { score: self.members.get(seat).unwrap_or(&self.score).clone(), ..self.clone() }
    }

    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.status, self.score.has_passed, self.score.is_interrupted)
    }

    pub fn score_words(&self, localizer: &Voice) -> String {
        localizer.text("score", &[("share", &percent(self.score.value, localizer))])
    }

    pub fn words(&self, localizer: &Voice) -> String {
        let sentences =
            [localizer.text(&self.outcome().message(), &[]), self.score_words(localizer)].map(|sentence| sentence + ".");
        sentences
            .into_iter()
            .chain(self.failure.as_ref().map(|failure| localizer.sentence(failure)))
            .collect::<Vec<String>>()
            .join(" ")
    }

    /// The scoring rule, as lines of text. With `counts`, each line also says how often its charge has been
    /// made.
    pub fn rule(&self, localizer: &Voice, counts: bool) -> Vec<String> {
        let charges =
            self.score.charges.iter().filter(|(.., cost)| *cost > 0.0).map(|(charge, count, cost)| {
                let times: String = if counts && *count > 0 { format!(" × {count}") } else { String::new() };
                format!(
                    "−{} {}{times}",
                    percent(*cost, localizer),
                    localizer.text(&format!("charge-{}", charge.name()), &[])
                )
            });
        let pass: String = localizer.text("score-pass", &[("share", &percent(self.score.pass, localizer))]);
        [localizer.text("score-rule", &[])].into_iter().chain(charges).chain([pass]).collect()
    }

    pub fn json(&self, localizer: &Voice) -> Value {
        let charges = self
            .score
            .charges
            .iter()
            .filter(|tally| tally.1 > 0)
            .map(|(charge, count, _)| (charge.name(), json!(count)));
        json!({
            "procedure": self.status,
            "outcome": self.outcome(),
            "score": self.score.value,
            "passed": self.score.has_passed,
            "mistakes": self.score.mistakes(),
            "charges": charges.collect::<Value>(),
            "failure": self.failure.as_ref().map(|failure| localizer.say(failure)),
        })
    }
}

/// How many of the groups around a step have a text, and so appear in the checklist.
pub(crate) fn depth(procedure: &Procedure, step: usize) -> usize {
    procedure.with_groups(step).skip(1).filter(|group| procedure.steps[*group].say.is_some()).count()
}

impl Checklist {
    /// A group shows its steps only while it is open.
    pub(crate) fn of(state: &Moment, ledger: &Ledger) -> Option<Self> {
        let progress: &Progress = state.progress.as_ref()?;
        let procedure: &Procedure = progress.procedure();
        let is_live =
            |step: usize| progress.standing(step).stage == Stage::Open || progress.standing(step).is_undone;
        let is_unfolded =
            |group: usize| procedure.steps[group].say.is_none() || procedure.span(group).any(is_live);
        let is_shown = |step: &usize| {
            procedure.steps[*step].say.is_some() && procedure.with_groups(*step).skip(1).all(is_unfolded)
        };
        let item = |step: usize| Item {
            step: StepName::of(step, progress, &state.world),
            depth: depth(procedure, step),
            note: match procedure.steps[step].parent.map(|group| &procedure.steps[group].task) {
                Some(Task::OneOf) => Some("alternative"),
                _ => procedure.steps[step].is_optional.then_some("optional"),
            },
            mark: match progress.standing(step).stage {
                _ if progress.standing(step).is_undone => Mark::Undone,
                Stage::Waiting => Mark::Waiting,
                Stage::Open => Mark::Open,
                Stage::Done => Mark::Done,
                Stage::Skipped => Mark::Skipped,
            },
        };
        Some(Self {
            standing: Standing::of(state, ledger)?,
            items: (0..procedure.steps.len()).filter(is_shown).map(item).collect(),
        })
    }

    pub(crate) fn checks(&self, localizer: &Voice) -> Vec<Check> {
        let mut roles = self.items.iter().filter_map(|item| item.step.role.as_ref());
        let is_team: bool = roles.clone().next().is_some_and(|first| roles.any(|other| other != first));
        let check = |item: &Item| {
            let role = item.step.role.iter().filter(|_| is_team).map(|role| localizer.word(role));
            let notes = role.chain(item.note.map(|id| localizer.text(id, &[])));
            Check {
                depth: item.depth,
                mark: item.mark,
                text: notes.fold(item.step.words(localizer), |text, note| format!("{text} [{note}]")),
            }
        };
        self.items.iter().map(check).collect()
    }

    pub(crate) fn lines(&self, localizer: &Voice) -> Vec<String> {
        let line = |check: Check| {
            format!(
                "{}{} {}",
                "  ".repeat(check.depth),
                ["·", "→", "✓", "–", "!"][check.mark as usize],
                check.text
            )
        };
        self.checks(localizer).into_iter().map(line).chain(self.standing.rule(localizer, true)).collect()
    }

    pub(crate) fn json(&self, localizer: &Voice) -> Value {
        let item = |item: &Item| {
            let (step, text): (&StepName, String) = (&item.step, item.step.words(localizer));
            json!({ "step": step.id, "text": text, "state": item.mark.name(), "depth": item.depth, "role": step.role, "group": step.is_group })
        };
        let steps: Value = self.items.iter().map(item).collect();
        merged(self.standing.json(localizer), json!({ "steps": steps, "rule": self.standing.rule(localizer, true) }))
    }
}
