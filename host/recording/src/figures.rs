//! One person's figures for an attempt. The trainer's page, the CSV files, the debrief and the xAPI
//! statements all use these figures, so they always agree.

use serde::{Deserialize, Serialize};
use storm_protocol::{Outcome, TICKS_PER_SECOND};

use crate::{Attempt, Incident, Standing, Tally};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
    Waiting,
    Open,
    Done,
    Skipped,
}

/// One person's results in an attempt.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Figures {
    pub outcome: Outcome,
    /// False for a demonstration, and for an unfinished attempt in which this person has done nothing.
    pub is_result: bool,
    /// The person has left the team, and the figures are from the time of leaving.
    pub has_left: bool,
    /// None without a procedure, or when the outcome is unknown.
    pub score: Option<f64>,
    pub failure: Option<String>,
    /// The duration: up to the outcome, or so far.
    pub ticks: u64,
    /// Real time from the start of the recording to the outcome, or else to the last event.
    pub millis: u64,
    pub steps_done: usize,
    /// The steps that are done, and those that are still required.
    pub steps_total: usize,
    /// Groups are left out.
    pub steps: Vec<StepFigures>,
    /// This person's and the whole team's, including those that were undone.
    pub mistakes: Vec<Incident>,
    pub hints: Vec<Incident>,
    /// The share of the procedure that is done, which is the score before charges.
    pub share_done: f64,
    /// The charges that are deducted from the score.
    pub charges: Vec<Tally>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StepFigures {
    /// The step's position in the outline.
    pub position: usize,
    pub id: String,
    pub text: String,
    /// The text before this attempt bound its variables, which is the same for a whole class.
    pub wording: String,
    pub role: Option<String>,
    /// The step has this member's role, or no role.
    pub is_own: bool,
    pub is_optional: bool,
    pub state: StepState,
    /// How long the step took. None if it is not done, or was done before a save that the run loaded.
    pub ticks: Option<u64>,
    /// Real time from the start of the recording to when it was done.
    pub millis: u64,
    pub mistakes: usize,
    pub hints: usize,
}

fn seconds(ticks: u64) -> f64 {
    ticks as f64 / f64::from(TICKS_PER_SECOND)
}

impl StepState {
    pub fn name(self) -> &'static str {
        ["waiting", "open", "done", "skipped"][self as usize]
    }

    /// The letter that stands for this state in a recorded standing.
    pub fn initial(self) -> u8 {
        self.name().as_bytes()[0]
    }

    pub(crate) fn of_initial(initial: u8) -> Option<Self> {
        let all = [Self::Waiting, Self::Open, Self::Done, Self::Skipped];
        all.into_iter().find(|state| state.initial() == initial)
    }
}

impl Figures {
    pub fn seconds(&self) -> f64 {
        seconds(self.ticks)
    }

    /// Counts hints as they were charged, so an exact hint also counts for the hints that it skips.
    pub fn hint_count(&self) -> usize {
        self.hints.iter().map(|hint| hint.count).sum()
    }

    /// How many of the mistakes were undone by going back, and so cost nothing.
    pub fn undone(&self) -> usize {
        self.mistakes.iter().filter(|mistake| mistake.is_undone).count()
    }
}

impl StepFigures {
    pub fn seconds(&self) -> Option<f64> {
        self.ticks.map(seconds)
    }

    /// Whether the step is still required.
    pub(crate) fn is_due(&self) -> bool {
        !self.is_optional && matches!(self.state, StepState::Waiting | StepState::Open)
    }
}

impl Attempt {
    /// How many people have figures of their own.
    pub fn seats(&self) -> usize {
        self.standing.as_ref().map_or(0, |standing| standing.members.len()).max(self.members.len()).max(1)
    }

    /// Where the recording does not tell the members apart, every seat has the same figures.
    pub fn figures(&self, seat: usize) -> Figures {
        if let Some(figures) = self.left.get(&seat) {
            return figures.clone();
        }
        let concerning = |incidents: &[Incident]| -> Vec<Incident> {
            let is_theirs = |incident: &&Incident| incident.seat.is_none_or(|whose| whose == seat);
            incidents.iter().filter(is_theirs).cloned().collect()
        };
        let mistakes = concerning(&self.mistakes);
        let hints = concerning(&self.hints);
        let steps = self.step_figures(seat, &mistakes, &hints);
        let (steps_done, steps_total) = self.step_count(&steps);
        let standing = self.standing.as_ref();
        let grade = standing.map(|standing| standing.grade_of(seat));
        let outcome = match standing.zip(grade.as_ref()) {
            _ if self.is_result_uncertain => Outcome::Unknown,
            Some(_) if self.is_demonstration && self.is_finished() => Outcome::Demonstrated,
            Some((standing, grade)) => Outcome::of(standing.procedure, grade.passed, grade.interrupted),
            None => Outcome::Incomplete,
        };
        let has_acted = match self.members.get(seat) {
            Some(member) => self.actors.contains(&member.actor),
            None => !self.actors.is_empty(),
        };
        let has_incident =
            mistakes.iter().chain(&hints).any(|incident| incident.seat == Some(seat) || self.seats() == 1);
        let is_certain = outcome != Outcome::Unknown;
        let (ticks, millis) = self.end.unwrap_or((self.tick, self.millis));
        Figures {
            outcome,
            is_result: !self.is_demonstration
                && (has_acted || has_incident || outcome != Outcome::Incomplete),
            has_left: false,
            score: grade.as_ref().filter(|_| is_certain).map(|grade| grade.score),
            failure: standing.filter(|_| is_certain).and_then(|standing| standing.failure.clone()),
            ticks,
            millis,
            steps_done,
            steps_total,
            steps,
            mistakes,
            hints,
            share_done: standing.map_or(0.0, |standing| standing.share_done),
            charges: grade.map(|grade| grade.charges).unwrap_or_default(),
        }
    }

    fn step_figures(&self, seat: usize, mistakes: &[Incident], hints: &[Incident]) -> Vec<StepFigures> {
        let role = self.members.get(seat).map(|member| member.role.as_str());
        let count = |incidents: &[Incident], position: usize| -> usize {
            let here = incidents.iter().filter(|incident| incident.step == Some(position));
            here.map(|incident| incident.count).sum()
        };
        let figures = self.leaves().map(|(position, step, run)| {
            let state = self.state_of(position);
            let done = run.done.filter(|_| state == StepState::Done);
            StepFigures {
                position,
                id: step.id.clone(),
                text: self.text_of(position).to_owned(),
                wording: step.text.clone(),
                role: step.role.clone(),
                is_own: step.is_for(role),
                is_optional: step.is_optional,
                state,
                ticks: done.map(|done| done.saturating_sub(run.opened.unwrap_or(done))),
                millis: run.millis,
                mistakes: count(mistakes, position),
                hints: count(hints, position),
            }
        });
        figures.collect()
    }

    /// The steps that are done, and their total. A recording of release 0.1 has no count, but has the events.
    fn step_count(&self, steps: &[StepFigures]) -> (usize, usize) {
        if let Some(Standing { steps: Some(count), .. }) = &self.standing {
            return (count.done, count.total);
        }
        let done = steps.iter().filter(|step| step.state == StepState::Done).count();
        (done, done + steps.iter().filter(|step| step.is_due()).count())
    }
}
