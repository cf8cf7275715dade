//! What a debrief needs to know of a procedure.

use storm_procedure::{Formula, Step, TextFormula};
use storm_recording::{Outline, OutlineStep, Plot};
use storm_sim::SimState;

use crate::ContentVersion;
use crate::report::depth;
use crate::units::units_of;

/// The outline in the version's language, without its pictures. None if there is no procedure.
pub(super) fn outline_of(state: &SimState, version: &ContentVersion) -> Option<Outline> {
    let localizer = &version.localizer;
    let progress = state.progress.as_ref()?;
    let procedure = progress.procedure();
    let step = |(position, step): (usize, &Step)| {
        let role = step.role.filter(|_| procedure.roles.len() > 1);
        Some(OutlineStep {
            id: step.id.clone(),
            text: localizer.localize(&progress.say(position, &state.world)?),
            depth: depth(procedure, position),
            is_group: !step.is_leaf(),
            is_optional: procedure.with_ancestors(position).any(|group| procedure.steps[group].is_optional),
            role: role.map(|role| localizer.word(&procedure.roles[role].name)),
            picture: step.picture,
        })
    };
    let on_screen = localizer.plain(units_of(Some(procedure)));
    let plot = |(title, formula): &(TextFormula, Formula)| Plot {
        title: localizer.localize(&progress.fill(title, &state.world)),
        unit: on_screen.unit(&formula.expression.value_type().unit).symbol(),
    };
    Some(Outline {
        steps: procedure.steps.iter().enumerate().filter_map(step).collect(),
        plots: procedure.plots.iter().map(plot).collect(),
        pictures: Vec::new(),
        played: version.players.iter().map(|actor| version.localized_role(*actor)).collect(),
    })
}
