//! Where an attempt stands, and why it has the score that it has.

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
    /// The id of what is noted beside it.
    note: Option<&'static str>,
}

fn percent(share: f64, voice: &Voice) -> String {
    voice.text("percent", &[("number", &voice.number(format_number((share * 1e3).round() / 10.0)))])
}

impl Standing {
    pub(crate) fn of(moment: &Moment, ledger: &Ledger) -> Option<Self> {
        let progress = ledger.graded(moment.progress.as_ref()?, moment.tick());
        Some(Self {
            status: progress.status(),
            score: ledger.score(progress, moment.tick()),
            failure: progress.failure(&moment.world),
            members: ledger.member_scores(progress, moment.tick()),
        })
    }

    /// With the score of whoever has this seat.
    pub fn for_member(&self, seat: usize) -> Self {
        Self { score: self.members.get(seat).unwrap_or(&self.score).clone(), ..self.clone() }
    }

    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.status, self.score.has_passed, self.score.is_interrupted)
    }

    pub fn score_words(&self, voice: &Voice) -> String {
        voice.text("score", &[("share", &percent(self.score.value, voice))])
    }

    pub fn words(&self, voice: &Voice) -> String {
        let sentences =
            [voice.text(&self.outcome().message(), &[]), self.score_words(voice)].map(|own| own + ".");
        sentences
            .into_iter()
            .chain(self.failure.as_ref().map(|own| voice.sentence(own)))
            .collect::<Vec<String>>()
            .join(" ")
    }

    /// The rule, a line each. With `counts`, also how often each charge has been made.
    pub fn rule(&self, voice: &Voice, counts: bool) -> Vec<String> {
        let charges =
            self.score.charges.iter().filter(|(.., cost)| *cost > 0.0).map(|(charge, count, cost)| {
                let times: String = if counts && *count > 0 { format!(" × {count}") } else { String::new() };
                format!(
                    "−{} {}{times}",
                    percent(*cost, voice),
                    voice.text(&format!("charge-{}", charge.name()), &[])
                )
            });
        let pass: String = voice.text("score-pass", &[("share", &percent(self.score.pass, voice))]);
        [voice.text("score-rule", &[])].into_iter().chain(charges).chain([pass]).collect()
    }

    pub fn json(&self, voice: &Voice) -> Value {
        let charges = self
            .score
            .charges
            .iter()
            .filter(|own| own.1 > 0)
            .map(|(charge, count, _)| (charge.name(), json!(count)));
        json!({
            "procedure": self.status,
            "outcome": self.outcome(),
            "score": self.score.value,
            "passed": self.score.has_passed,
            "mistakes": self.score.mistakes(),
            "charges": charges.collect::<Value>(),
            "failure": self.failure.as_ref().map(|own| voice.say(own)),
        })
    }
}

/// How many groups with words a step is in.
pub(crate) fn depth(procedure: &Procedure, step: usize) -> usize {
    procedure.with_groups(step).skip(1).filter(|group| procedure.steps[*group].say.is_some()).count()
}

impl Checklist {
    /// A group shows its steps only while it is open.
    pub(crate) fn of(moment: &Moment, ledger: &Ledger) -> Option<Self> {
        let progress: &Progress = moment.progress.as_ref()?;
        let procedure: &Procedure = progress.procedure();
        let is_live =
            |step: usize| progress.standing(step).stage == Stage::Open || progress.standing(step).is_undone;
        let is_unfolded =
            |group: usize| procedure.steps[group].say.is_none() || procedure.span(group).any(is_live);
        let is_shown = |step: &usize| {
            procedure.steps[*step].say.is_some() && procedure.with_groups(*step).skip(1).all(is_unfolded)
        };
        let item = |step: usize| Item {
            step: StepName::of(step, progress, &moment.world),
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
            standing: Standing::of(moment, ledger)?,
            items: (0..procedure.steps.len()).filter(is_shown).map(item).collect(),
        })
    }

    pub(crate) fn checks(&self, voice: &Voice) -> Vec<Check> {
        let mut roles = self.items.iter().filter_map(|item| item.step.role.as_ref());
        let is_team: bool = roles.clone().next().is_some_and(|first| roles.any(|other| other != first));
        let check = |item: &Item| {
            let role = item.step.role.iter().filter(|_| is_team).map(|role| voice.word(role));
            let notes = role.chain(item.note.map(|id| voice.text(id, &[])));
            Check {
                depth: item.depth,
                mark: item.mark,
                text: notes.fold(item.step.words(voice), |text, note| format!("{text} [{note}]")),
            }
        };
        self.items.iter().map(check).collect()
    }

    pub(crate) fn lines(&self, voice: &Voice) -> Vec<String> {
        let line = |check: Check| {
            format!(
                "{}{} {}",
                "  ".repeat(check.depth),
                ["·", "→", "✓", "–", "!"][check.mark as usize],
                check.text
            )
        };
        self.checks(voice).into_iter().map(line).chain(self.standing.rule(voice, true)).collect()
    }

    pub(crate) fn json(&self, voice: &Voice) -> Value {
        let item = |item: &Item| {
            let (step, text): (&StepName, String) = (&item.step, item.step.words(voice));
            json!({ "step": step.id, "text": text, "state": item.mark.name(), "depth": item.depth, "role": step.role, "group": step.is_group })
        };
        let steps: Value = self.items.iter().map(item).collect();
        merged(self.standing.json(voice), json!({ "steps": steps, "rule": self.standing.rule(voice, true) }))
    }
}
