//! The panel with a trainee's attempts, steps and mistakes.

use jiff::Timestamp;
use serde::Serialize;
use storm_protocol::Outcome;
use storm_recording::{Incident, StepFigures, StepState};
use storm_world::seconds_in;

use super::card::Step;
use crate::class::Class;
use crate::register::{AttemptRecord, Register};

#[derive(Serialize)]
pub(super) struct Detail<'a> {
    id: &'a str,
    unread: Option<&'a Vec<String>>,
    attempts: Vec<AttemptRow<'a>>,
    steps: Vec<StepRow>,
    mistakes: Vec<MistakeRow>,
}

#[derive(Serialize)]
struct AttemptRow<'a> {
    id: &'a str,
    title: String,
    mode: &'a str,
    started: Timestamp,
    outcome: Outcome,
    score: Option<f64>,
}

#[derive(Serialize)]
struct StepRow {
    #[serde(flatten)]
    step: Step,
    state: StepState,
    seconds: Option<f64>,
    mistakes: usize,
    hints: usize,
}

#[derive(Serialize)]
struct MistakeRow {
    seconds: f64,
    charge: String,
    text: String,
    doing: Option<String>,
    undone: bool,
    shared: bool,
}

pub(super) fn detail<'a>(class: &Class, register: &'a Register, id: &'a str) -> Detail<'a> {
    let attempt = |record: &'a AttemptRecord| {
        let seat = record.seat_of(id)?;
        let summary = class.room(record).summary();
        Some(AttemptRow {
            id: &record.id,
            title: summary.title.clone(),
            mode: &record.mode,
            started: summary.started?,
            outcome: summary.figures(seat).outcome,
            score: summary.score(seat),
        })
    };
    let step = |step @ &StepFigures { state, mistakes, hints, .. }: &StepFigures| StepRow {
        step: step.into(),
        state,
        seconds: step.seconds(),
        mistakes,
        hints,
    };
    let (summary, seat) =
        class.room_of(register, id).map(|(room, seat)| (room.summary(), seat)).unwrap_or_default();
    let mistake = |mistake: &Incident| MistakeRow {
        seconds: seconds_in(mistake.tick),
        charge: mistake.charge.clone(),
        text: mistake.text.clone(),
        doing: mistake.request.clone(),
        undone: mistake.is_undone,
        shared: mistake.seat.is_none() && summary.seats.len() > 1,
    };
    Detail {
        id,
        unread: register.trainee(id).map(|trainee| &trainee.unread).ok(),
        attempts: register.attempts.iter().rev().filter_map(attempt).collect(),
        steps: summary.figures(seat).steps.iter().map(step).collect(),
        mistakes: summary.figures(seat).mistakes.iter().map(mistake).collect(),
    }
}
