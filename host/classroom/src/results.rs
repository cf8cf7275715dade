//! The class's results: by attempt, by step, and as CSV.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use storm_protocol::Outcome;
use storm_recording::{Figures, Incident, StepFigures, StepState};
use storm_text::csv;
use storm_training::Mode;

use crate::class::Class;
use crate::register::{AttemptRecord, Place, Register, Trainee};
use crate::summary::Summary;

/// One person's result in one attempt.
struct TraineeResult<'a> {
    attempt: &'a AttemptRecord,
    seat: usize,
    name: &'a str,
    summary: Arc<Summary>,
}

/// How all the attempts at one scenario have gone. Each member of a team counts as an attempt.
#[derive(Serialize)]
pub(crate) struct ByStep {
    scenario: String,
    title: String,
    attempts: usize,
    /// How many attempts ended as passed, not passed or failed.
    finished: usize,
    passed: usize,
    /// The mean of the finished attempts.
    mean_score: Option<f64>,
    steps: Vec<StepTotal>,
    /// Includes the attempts whose outcome is unknown, which the totals leave out.
    results: Vec<ResultRow>,
}

#[derive(Serialize)]
struct StepTotal {
    id: String,
    text: String,
    reached: usize,
    done: usize,
    skipped: usize,
    median_seconds: Option<f64>,
    mistakes: usize,
    hints: usize,
    /// How many people have made a mistake here.
    erred: usize,
    /// Those people, each with the last attempt in which they did.
    erred_in: Vec<Person>,
}

#[derive(Serialize)]
struct Person {
    trainee: String,
    name: String,
    attempt: String,
}

#[derive(Serialize)]
struct ResultRow {
    #[serde(flatten)]
    person: Person,
    mode: String,
    started: Option<Timestamp>,
    outcome: Outcome,
    score: Option<f64>,
    seconds: f64,
    steps_done: usize,
    steps: usize,
    mistakes: usize,
    hints: usize,
}

impl TraineeResult<'_> {
    fn place(&self) -> &Place {
        &self.attempt.places[self.seat]
    }

    fn figures(&self) -> &Figures {
        self.summary.figures(self.seat)
    }

    fn outcome(&self) -> Outcome {
        if self.summary.is_lost() { Outcome::Unknown } else { self.figures().outcome }
    }

    fn step(&self, id: &str) -> Option<&StepFigures> {
        self.figures().steps.iter().find(|step| step.id == id)
    }

    /// How many of these mistakes are a partner's too.
    fn shared<'a>(&self, mistakes: impl Iterator<Item = &'a Incident>) -> usize {
        mistakes.filter(|mistake| mistake.seat.is_none() && self.attempt.places.len() > 1).count()
    }

    fn person(&self) -> Person {
        let trainee = self.place().trainee.clone();
        Person { trainee, name: self.name.to_owned(), attempt: self.attempt.id.clone() }
    }

    fn row(&self) -> ResultRow {
        let figures = self.figures();
        ResultRow {
            person: self.person(),
            mode: self.attempt.mode.clone(),
            started: self.summary.started,
            outcome: self.outcome(),
            score: figures.score,
            seconds: figures.seconds(),
            steps_done: figures.steps_done,
            steps: figures.steps_total,
            mistakes: figures.mistakes.len(),
            hints: figures.hint_count(),
        }
    }
}

/// All results, oldest first, without demonstrations and empty attempts.
fn records<'a>(class: &Class, register: &'a Register) -> Vec<TraineeResult<'a>> {
    let mut records = Vec::new();
    for attempt in register.attempts.iter().filter(|attempt| attempt.mode != Mode::Demonstrate.name()) {
        let summary = class.room(attempt).summary();
        for (seat, place) in attempt.places.iter().enumerate() {
            let name = register.trainee(&place.trainee).map_or("", |trainee| &trainee.name);
            records.push(TraineeResult { attempt, seat, name, summary: summary.clone() });
        }
    }
    records.retain(|record| record.figures().is_result || record.summary.is_lost());
    records
}

fn total(step: &StepFigures, records: &[&TraineeResult<'_>]) -> StepTotal {
    let runs: Vec<_> = records.iter().filter_map(|record| Some((*record, record.step(&step.id)?))).collect();
    let in_state = |state: StepState| runs.iter().filter(|(_, run)| run.state == state).count();
    // Partners have the same times, and some of the same incidents. Each counts once.
    let times: BTreeMap<&str, f64> =
        runs.iter().filter_map(|(record, run)| Some((record.attempt.id.as_str(), run.seconds()?))).collect();
    let mut times: Vec<f64> = times.into_values().collect();
    times.sort_by(f64::total_cmp);
    let count = |list: fn(&Figures) -> &Vec<Incident>| -> usize {
        let mut counts = BTreeMap::new();
        for (record, run) in &runs {
            let here = list(record.figures()).iter().filter(|incident| incident.step == Some(run.position));
            counts.extend(here.map(|incident| ((&record.attempt.id, incident.number), incident.count)));
        }
        counts.values().sum()
    };
    let erring = runs.iter().filter(|(_, run)| run.mistakes > 0);
    let people: BTreeMap<_, _> =
        erring.map(|(record, _)| ((record.name, &record.place().trainee), record.person())).collect();
    StepTotal {
        id: step.id.clone(),
        text: step.wording.clone(),
        reached: in_state(StepState::Open) + in_state(StepState::Done),
        done: in_state(StepState::Done),
        skipped: in_state(StepState::Skipped),
        median_seconds: times.get(times.len() / 2).map(|upper| (upper + times[(times.len() - 1) / 2]) / 2.0),
        mistakes: count(|figures| &figures.mistakes),
        hints: count(|figures| &figures.hints),
        erred: people.len(),
        erred_in: people.into_values().collect(),
    }
}

fn sum_up(scenario: &str, records: &[TraineeResult<'_>]) -> ByStep {
    let known: Vec<_> = records.iter().filter(|record| record.outcome() != Outcome::Unknown).collect();
    let graded = known.iter().filter(|record| record.outcome().is_graded());
    let scores: Vec<f64> = graded.filter_map(|record| record.figures().score).collect();
    // The pack may have been edited between attempts. The latest attempt's steps come first, and then steps
    // that only earlier attempts had.
    let mut ids = BTreeSet::new();
    let steps =
        known.iter().rev().flat_map(|record| &record.figures().steps).filter(|step| ids.insert(&step.id));
    let titled = records.iter().rfind(|record| !record.summary.is_lost());
    ByStep {
        scenario: scenario.to_owned(),
        title: titled.map_or(scenario, |record| &record.summary.title).to_owned(),
        attempts: known.len(),
        finished: scores.len(),
        passed: known.iter().filter(|record| record.outcome() == Outcome::Passed).count(),
        mean_score: (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64),
        steps: steps.map(|step| total(step, &known)).collect(),
        results: records.iter().map(TraineeResult::row).collect(),
    }
}

pub(crate) fn by_step(class: &Class) -> Vec<ByStep> {
    let register = class.records.register();
    let mut groups: BTreeMap<&str, Vec<TraineeResult<'_>>> = BTreeMap::new();
    for record in records(class, &register) {
        if record.summary.has_procedure || record.outcome() == Outcome::Unknown {
            groups.entry(&record.attempt.scenario).or_default().push(record);
        }
    }
    groups.iter().map(|(scenario, records)| sum_up(scenario, records)).collect()
}

/// Writes CSV with the rows that `rest` makes for each result, each after the cells that identify the result.
fn table(class: &Class, headings: &str, rest: impl Fn(&TraineeResult<'_>) -> Vec<Vec<String>>) -> Vec<u8> {
    let register = class.records.register();
    let rows = records(class, &register).into_iter().flat_map(|record| {
        let Place { trainee, role, .. } = record.place();
        let attempt = record.attempt;
        let whose =
            [trainee, record.name, &attempt.id, &attempt.scenario, &attempt.mode, role].map(str::to_owned);
        rest(&record).into_iter().map(move |row| [whose.to_vec(), row].concat())
    });
    csv(&format!("id,name,attempt,scenario,mode,role,{headings}"), rows)
}

/// Rounds to a hundredth, as the xAPI statements do.
fn seconds_cell(seconds: f64) -> String {
    format!("{seconds:.2}")
}

/// A score has up to four decimals, and rounding it could lift it to the pass mark.
fn score_cell(score: f64) -> String {
    let exact = format!("{score:.4}");
    exact.strip_suffix('0').unwrap_or(&exact).to_owned()
}

pub(crate) fn attempts_csv(class: &Class) -> Vec<u8> {
    let headings =
        "seed,started,outcome,score,seconds,steps_done,steps,mistakes,hints,mistakes_undone,mistakes_shared";
    table(class, headings, |record| {
        let figures = record.figures();
        let outcome = record.outcome();
        // What is not known is left blank, so that no sum takes it for a zero.
        let known = |cell: String| if outcome == Outcome::Unknown { String::new() } else { cell };
        let count = |count: usize| known(count.to_string());
        vec![vec![
            record.summary.started.map(|_| record.summary.seed.to_string()).unwrap_or_default(),
            record.summary.started.map(|time| format!("{time:.0}")).unwrap_or_default(),
            outcome.name().to_owned(),
            figures.score.map(score_cell).unwrap_or_default(),
            known(seconds_cell(figures.seconds())),
            count(figures.steps_done),
            count(figures.steps_total),
            count(figures.mistakes.len()),
            count(figures.hint_count()),
            count(figures.undone()),
            count(record.shared(figures.mistakes.iter())),
        ]]
    })
}

pub(crate) fn steps_csv(class: &Class) -> Vec<u8> {
    table(class, "step,text,state,seconds,mistakes,hints,mistakes_shared,step_role,optional", |record| {
        let figures = record.figures();
        let row = |step: &StepFigures| {
            let mistakes = figures.mistakes.iter().filter(|mistake| mistake.step == Some(step.position));
            vec![
                step.id.clone(),
                step.text.clone(),
                step.state.name().to_owned(),
                step.seconds().map(seconds_cell).unwrap_or_default(),
                step.mistakes.to_string(),
                step.hints.to_string(),
                record.shared(mistakes).to_string(),
                step.role.clone().unwrap_or_default(),
                u8::from(step.is_optional).to_string(),
            ]
        };
        figures.steps.iter().filter(|_| record.outcome() != Outcome::Unknown).map(row).collect()
    })
}

pub(crate) fn links_csv(class: &Class) -> Vec<u8> {
    let row = |trainee: &Trainee| {
        vec![trainee.id.clone(), trainee.name.clone(), class.records.link("join", &trainee.token)]
    };
    csv("id,name,link", class.records.register().enrolled().map(row))
}
