//! An attempt's standing, in the form that a recording stores.

use storm_language::Localizer;
use storm_procedure::{Charge, Progress};
use storm_recording::{Grade, StepCount, StepState, Tally};
use storm_sim::SimState;
use storm_training::{Ledger, Score};

use crate::Standing;

pub(super) fn standing_entry(
    state: &SimState,
    ledger: &Ledger,
    localizer: &Localizer,
) -> Option<storm_recording::Standing> {
    let standing = Standing::of(state, ledger)?;

    let progress = ledger.graded(state.progress.as_ref()?, state.tick());
    let Grade { score, passed, charges, .. } = grade(&standing.score);
    Some(storm_recording::Standing {
        tick: state.tick(),
        procedure: standing.status,
        score,
        passed,
        charges,
        share_done: standing.score.share_done,
        pass: standing.score.pass,
        failure: standing.failure.map(|failure| localizer.localize(&failure)),
        steps: Some(step_count(progress)),
        members: standing.members.iter().map(grade).collect(),
    })
}

fn grade(score: &Score) -> Grade {
    let tally = |(charge, count, cost): &(Charge, usize, f64)| Tally {
        charge: charge.name().to_owned(),
        count: *count,
        cost: *cost,
    };
    Grade {
        score: score.value,
        passed: score.has_passed,
        interrupted: score.is_interrupted,
        charges: score.charges.iter().map(tally).collect(),
    }
}

/// An optional step counts once it has been begun. For a choice that is still open, the shortest branch
/// counts.
fn step_count(progress: &Progress) -> StepCount {
    let procedure = progress.procedure();
    let state = |step: usize| match progress.step_progress(step).stage {
        storm_procedure::StepState::Waiting => StepState::Waiting,
        storm_procedure::StepState::Done if !progress.step_progress(step).is_undone => StepState::Done,
        storm_procedure::StepState::Open | storm_procedure::StepState::Done => StepState::Open,
        storm_procedure::StepState::Skipped => StepState::Skipped,
    };
    let done = procedure.leaves().filter(|step| state(*step) == StepState::Done).count();
    let all = 0..procedure.steps.len();
    let required = all
        .clone()
        .filter(|step| *step == 0 || (procedure.steps[*step].is_optional && progress.has_begun(*step)));
    let left: usize = required.map(|step| progress.tally(step)).map(|(done, all)| all - done).sum();
    let outlined = all.filter(|step| procedure.steps[*step].say.is_some());
    StepCount {
        done,
        total: done + if progress.is_finished() { 0 } else { left.max(1) },
        states: outlined.map(|step| char::from(state(step).initial())).collect(),
    }
}
