//! A trainee's card on the trainer's page.

use serde::Serialize;
use storm_protocol::Outcome;
use storm_recording::{StepFigures, StepState};
use storm_training::Mode;

use crate::class::Class;
use crate::register::{Register, Trainee};
use crate::room::HiddenFault;
use crate::summary::Summary;

#[derive(Serialize)]
pub(super) struct Card<'a> {
    id: &'a str,
    name: &'a str,
    language: &'a str,
    scenario: &'a str,
    mode: &'a str,
    role: &'a str,
    /// The name came from a browser through SCORM, and the trainer has not replaced it.
    unverified: bool,
    join_url: String,
    paused: bool,
    paused_by: Option<&'static str>,
    unread: usize,
    present: bool,
    attempt: Option<&'a String>,
    #[serde(flatten)]
    room: Option<RoomState<'a>>,
}

#[derive(Serialize)]
struct RoomState<'a> {
    revision: u64,
    partners: Vec<&'a String>,
    paused_partners: Vec<&'a String>,
    faults: Vec<HiddenFault>,
    seed: u64,
    stuck: Option<&'static str>,
    trouble: Option<String>,
    #[serde(flatten)]
    progress: Progress,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Progress {
    /// An attempt whose figures are lost must not look as if it had only just begun.
    Lost { outcome: Outcome },
    Known {
        seconds: f64,
        outcome: Outcome,
        score: Option<f64>,
        failure: Option<String>,
        step: Option<Step>,
        steps_done: usize,
        steps: usize,
        mistakes: usize,
        hints: usize,
        is_result: bool,
    },
}

#[derive(Serialize)]
pub(super) struct Step {
    id: String,
    text: String,
    role: Option<String>,
}

impl From<&StepFigures> for Step {
    fn from(step: &StepFigures) -> Self {
        Self { id: step.id.clone(), text: step.text.clone(), role: step.role.clone() }
    }
}

/// Whose pause stops the trainee's world. A pause that "Resume all" would leave in place takes precedence.
fn paused_by(register: &Register, trainee: &Trainee, partners: &[&Trainee]) -> Option<&'static str> {
    let has_own_pause = |member: &Trainee| member.is_paused && (member.stays_paused || !register.is_paused);
    if has_own_pause(trainee) {
        Some("trainer")
    } else if partners.iter().any(|partner| has_own_pause(partner)) {
        Some("partner")
    } else {
        (trainee.is_paused || partners.iter().any(|partner| partner.is_paused)).then_some("class")
    }
}

/// `role` is in the recording's language.
fn progress(summary: &Summary, seat: usize, role: &str) -> Progress {
    if summary.is_lost() {
        return Progress::Lost { outcome: Outcome::Unknown };
    }
    let figures = summary.figures(seat);
    let is_under_way = figures.outcome == Outcome::Incomplete;
    let open = figures.steps.iter().filter(|step| is_under_way && step.state == StepState::Open);
    // The role's own open step, or else the partner's step that it waits for.
    let step = open.min_by_key(|step| (step.is_optional, step.role.iter().any(|whose| whose != role)));
    Progress::Known {
        seconds: figures.seconds(),
        outcome: figures.outcome,
        score: summary.score(seat),
        failure: figures.failure.clone(),
        step: step.map(Step::from),
        steps_done: figures.steps_done,
        steps: figures.steps_total,
        mistakes: figures.mistakes.len(),
        hints: figures.hint_count(),
        is_result: figures.is_result,
    }
}

pub(super) fn card<'a>(class: &'a Class, register: &'a Register, trainee: &'a Trainee) -> Card<'a> {
    let assignment = &trainee.assignment;
    let partners = register.partners_of(trainee);
    let paused_by = paused_by(register, trainee, &partners);
    let paused_partners = partners.iter().filter(|partner| partner.is_paused);
    let place = class.room_of(register, &trainee.id).map(|(room, seat)| (room.summary(), room, seat));
    let present = place.as_ref().is_some_and(|(summary, _, seat)| summary.present.get(*seat) == Some(&true));
    Card {
        id: &trainee.id,
        name: &trainee.name,
        language: class.records.language_of(trainee),
        scenario: &assignment.scenario,
        mode: &assignment.mode,
        role: &assignment.role,
        unverified: trainee.is_unverified(),
        join_url: class.records.link("join", &trainee.token),
        paused: paused_by.is_some(),
        paused_by,
        unread: trainee.unread.len(),
        present,
        attempt: trainee.attempt.as_ref().filter(|_| place.is_some()),
        room: place.map(|(summary, room, seat)| RoomState {
            revision: summary.revision,
            partners: partners.iter().map(|partner| &partner.name).collect(),
            paused_partners: paused_partners.map(|partner| &partner.name).collect(),
            faults: room.faults(),
            seed: summary.seed,
            stuck: summary.stuck(seat).filter(|_| present && assignment.mode != Mode::Demonstrate.name()),
            trouble: room.error(&class.records),
            progress: progress(&summary, seat, &room.record.places[seat].role_word),
        }),
    }
}
