//! The class's results: by attempt, by step, and as CSV.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::class::Class;
use crate::register::{Place, Register, Sitting, Trainee};
use crate::room::{StepResult, Summary};

/// How all the attempts at one scenario have gone.
#[derive(Default, Serialize)]
pub(crate) struct ByStep {
    scenario: String,
    title: String,
    attempts: usize,
    finished: usize,
    passed: usize,
    /// Of those that are finished.
    mean_score: Option<f64>,
    steps: Vec<StepTotal>,
}

#[derive(Default, Serialize)]
struct StepTotal {
    id: String,
    text: String,
    reached: usize,
    done: usize,
    median_seconds: Option<f64>,
    mistakes: usize,
    hints: usize,
}

fn started<'a>(
    class: &'a Class,
    register: &'a Register,
) -> impl Iterator<Item = (&'a Sitting, Arc<Summary>)> {
    register
        .attempts
        .iter()
        .map(|sitting| (sitting, class.room(sitting).summary()))
        .filter(|(_, own)| own.started.is_some())
}

fn total(id: &str, summaries: &[Arc<Summary>]) -> StepTotal {
    let runs: Vec<&StepResult> =
        summaries.iter().filter_map(|own| own.steps.iter().find(|step| step.id == id)).collect();
    let mut times: Vec<f64> = runs.iter().filter_map(|run| run.seconds).collect();
    times.sort_by(f64::total_cmp);
    StepTotal {
        id: id.to_owned(),
        text: runs.first().map(|run| run.wording.clone()).unwrap_or_default(),
        reached: runs.iter().filter(|run| matches!(run.state, "open" | "done")).count(),
        done: times.len(),
        median_seconds: times.get(times.len() / 2).map(|upper| (upper + times[(times.len() - 1) / 2]) / 2.0),
        mistakes: runs.iter().map(|run| run.mistakes).sum(),
        hints: runs.iter().map(|run| run.hints).sum(),
    }
}

pub(crate) fn by_step(class: &Class) -> Vec<ByStep> {
    let (register, mut groups): (Arc<Register>, BTreeMap<&str, Vec<Arc<Summary>>>);
    (register, groups) = (class.register(), BTreeMap::new());
    // A demonstration is nobody's result.
    for (sitting, summary) in started(class, &register)
        .filter(|(sitting, own)| own.standing.is_some() && sitting.mode != "demonstrate")
    {
        groups.entry(&sitting.scenario).or_default().push(summary);
    }
    let sum_up = |(scenario, summaries): (&str, Vec<Arc<Summary>>)| {
        let finished = summaries.iter().filter(|own| own.is_finished());
        let scores: Vec<f64> = finished.filter_map(|own| Some(own.standing.as_ref()?.score)).collect();
        let latest: &Summary = summaries.last()?;
        Some(ByStep {
            scenario: scenario.to_owned(),
            title: latest.title.clone(),
            attempts: summaries.len(),
            finished: scores.len(),
            passed: summaries.iter().filter(|own| own.outcome() == "passed").count(),
            mean_score: (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64),
            steps: latest.steps.iter().map(|step| total(&step.id, &summaries)).collect(),
        })
    };
    groups.into_iter().filter_map(sum_up).collect()
}

/// A spreadsheet would take some starts for a formula. An apostrophe before them keeps it text.
fn as_text(cell: &str) -> String {
    let is_formula: bool = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\r', '\n']);
    format!("{}{cell}", if is_formula { "'" } else { "" })
}

/// With a byte-order mark, without which Excel misreads accents. Text is quoted, whatever delimiter its reader guesses.
fn csv(headings: &str, rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let start: Vec<u8> = format!("\u{feff}{headings}\r\n").into_bytes();
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(start);
    rows.for_each(|row| _ = writer.write_record(row.iter().map(|cell| as_text(cell))));
    writer.into_inner().unwrap_or_default()
}

/// For each trainee in each attempt: the cells that say which that is, then each row of `rest`.
fn table(class: &Class, headings: &str, rest: impl Fn(&Summary) -> Vec<Vec<String>>) -> Vec<u8> {
    let (register, mut rows): (Arc<Register>, Vec<Vec<String>>) = (class.register(), Vec::new());
    for (sitting, summary) in started(class, &register) {
        for Place { trainee, role, .. } in &sitting.places {
            let name: &str = register.trainee(trainee).map_or("", |own| &own.name);
            let whose =
                [trainee, name, &sitting.id, &sitting.scenario, &sitting.mode, role].map(str::to_owned);
            rows.extend(rest(&summary).into_iter().map(|row| [whose.to_vec(), row].concat()));
        }
    }
    csv(&format!("id,name,attempt,scenario,mode,role,{headings}"), rows.into_iter())
}

pub(crate) fn attempts_csv(class: &Class) -> Vec<u8> {
    table(class, "seed,started,outcome,score,seconds,steps_done,steps,mistakes,hints", |own| {
        vec![vec![
            own.seed.to_string(),
            own.started.map(|time| format!("{time:.0}")).unwrap_or_default(),
            own.outcome().to_owned(),
            own.standing.as_ref().map(|own| format!("{:.3}", own.score)).unwrap_or_default(),
            format!("{:.1}", own.seconds()),
            own.steps_done().to_string(),
            own.steps.len().to_string(),
            own.mistakes.len().to_string(),
            own.hints.to_string(),
        ]]
    })
}

pub(crate) fn steps_csv(class: &Class) -> Vec<u8> {
    let row = |step: &StepResult| {
        let seconds: String = step.seconds.map(|own| format!("{own:.1}")).unwrap_or_default();
        vec![
            step.id.clone(),
            step.text.clone(),
            step.state.to_owned(),
            seconds,
            step.mistakes.to_string(),
            step.hints.to_string(),
        ]
    };
    table(class, "step,text,state,seconds,mistakes,hints", |own| own.steps.iter().map(row).collect())
}

pub(crate) fn links_csv(class: &Class) -> Vec<u8> {
    let row = |own: &Trainee| vec![own.id.clone(), own.name.clone(), class.link("join", &own.token)];
    csv("id,name,link", class.register().trainees.iter().map(row))
}
