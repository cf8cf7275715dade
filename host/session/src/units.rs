//! Chooses the units that a technician is shown.

use storm_language::Localizer;
use storm_procedure::Procedure;
use storm_world::{Audience, Dimension, Syntax, Unit};

/// The localizer for a reader's viewer, which is plain for anybody who plays a role.
pub(crate) fn for_screen(localizer: &Localizer, units: impl FnOnce() -> Vec<Unit>) -> Localizer {
    match localizer.audience {
        Audience::Author => localizer.clone(),
        Audience::Trainee => localizer.plain(units()),
    }
}

/// The units of the job's own steps. Those of its rules and of library procedures serve only for other quantities.
pub(crate) fn units_of(procedure: Option<&Procedure>) -> Vec<Unit> {
    let Some(procedure) = procedure else { return Vec::new() };
    let steps = procedure.steps.iter().filter(|step| step.file == procedure.steps[0].file);
    let goals = steps.filter_map(|step| step.goal.as_ref());
    let formulas = goals.chain(procedure.variables.iter().map(|variable| &variable.definition));
    let mut units: Vec<Unit> =
        formulas.flat_map(|formula| Syntax::units_in(formula.expression.text())).collect();
    for unit in &procedure.units {
        if units.iter().all(|earlier| earlier.dimension != unit.dimension) {
            units.push(unit.clone());
        }
    }
    // A wrench keeps the size that is marked on it, and seconds do not become fractions of a minute.
    units.retain(|unit| ![Dimension::NONE, Dimension::LENGTH, Dimension::TIME].contains(&unit.dimension));
    units.dedup();
    units
}
