//! Finds the points of one happening that interfere, by the rules of PDDL 2.1.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use itertools::chain;
use storm_world::Problem;

use super::apply::{Adjustment, Outcome};
use super::check::BoundStep;
use super::requirement::Operator;
use super::schedule::{Edge, Point};
use super::state::{Binding, State, check_atom_limit, fluents};
use super::{Cause, PlanError, SnapAction, StateVariable, format_number};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Reads,
    Adds,
    Deletes,
    /// Increases or decreases.
    Changes,
    Assigns,
}

/// For each fact and fluent, the first point of a happening to use it in each way.
#[derive(Default)]
pub(super) struct Claims<'a>(BTreeMap<StateVariable, BTreeMap<Use, Point<'a>>>);

impl Use {
    fn verb(self) -> &'static str {
        match self {
            Self::Reads => "depends on",
            Self::Adds => "adds",
            Self::Deletes => "deletes",
            Self::Changes => "changes",
            Self::Assigns => "assigns",
        }
    }
}

fn when(point: &Point<'_>) -> &'static str {
    match point.edge {
        Edge::Start => " as it starts",
        Edge::End => " as it ends",
        Edge::Whole => "",
    }
}

impl<'a> Claims<'a> {
    /// Two points may use a variable only in the same way, whether or not its value changes, and only one may
    /// assign it.
    pub(super) fn add(
        &mut self,
        state: &mut State<'a>,
        steps: &[BoundStep<'_>],
        (point, bound): (Point<'a>, &mut Binding<'a>),
        outcome: &Outcome,
    ) -> Result<Option<PlanError>, Problem> {
        let read =
            state.dependencies(point.snap_action, bound)?.into_iter().map(|variable| (variable, Use::Reads));
        let changes = outcome.changes.iter().map(|(atom, adds)| {
            (StateVariable::Fact(atom.clone()), if *adds { Use::Adds } else { Use::Deletes })
        });
        let updates = outcome.adjustments.iter().map(|(fluent, adjustment)| {
            let usage = if let Adjustment::By(_) = adjustment { Use::Changes } else { Use::Assigns };
            (StateVariable::Fluent(fluent.clone()), usage)
        });
        let uses: Vec<(StateVariable, Use)> = chain!(read, changes, updates).collect();
        // Timed literals come first, and are not the plan's fault.
        for (variable, usage) in uses.iter().filter(|_| point.rank.is_some()) {
            let mut earlier = self.0.get(variable).into_iter().flatten();
            let Some((other_usage, other)) =
                earlier.find(|(other, _)| *other != usage || *usage == Use::Assigns)
            else {
                continue;
            };
            let time = state.now.time;
            let (cause, name) = match other.rank.map(|rank| &steps[rank]) {
                Some(BoundStep { position, call, .. }) => {
                    (Cause::Step(*position), format!("step {}, {},", position + 1, call.to_text()))
                }
                None => (Cause::TimedLiteral(time), "a timed literal".to_owned()),
            };
            let condition = state.task.format_atom(variable.atom());
            let reason = format!(
                "at time {} it {} `{condition}`{}, which {name} {}{}. They cannot happen at the same instant",
                format_number(time),
                usage.verb(),
                when(&point),
                other_usage.verb(),
                when(other),
            );
            return Ok(Some(PlanError { cause: Some(cause), ..state.error(condition, reason) }));
        }
        for (variable, usage) in uses {
            self.0.entry(variable).or_default().entry(usage).or_insert(point);
        }
        Ok(None)
    }
}

impl<'a> State<'a> {
    /// All that a snap action's condition and duration mention, whether or not it decides them, all that its
    /// effects that fire read, and all that any of it is derived from.
    fn dependencies(
        &mut self,
        snap_action: &'a SnapAction,
        bound: &mut Binding<'a>,
    ) -> Result<BTreeSet<StateVariable>, Problem> {
        let SnapAction { condition, duration, effects } = snap_action;
        let mut open = self.mentions(slice::from_ref(condition), bound)?;
        open.extend(fluents(duration.iter().flat_map(|constraint| constraint.functions()), bound));
        for enclosure in effects.enclosures().filter(|enclosure| !enclosure.conditions.is_empty()) {
            self.for_each_firing(enclosure, bound, |state, bound| {
                let mut present =
                    enclosure.conditions.iter().filter(|(_, condition)| condition.operator == Operator::Now);
                present.try_for_each(|(seen, condition)| {
                    state.for_each_binding(
                        &condition.variables,
                        &mut bound[..*seen].to_vec(),
                        |state, bound| {
                            open.extend(state.mentions(&condition.formulas, bound)?);
                            check_atom_limit(open.len())
                        },
                    )
                })
            })?;
        }
        for update in &effects.updates {
            self.for_each_firing(&update.enclosure, bound, |_, bound| {
                open.extend(fluents(update.amount.functions(), bound));
                check_atom_limit(open.len())
            })?;
        }
        let task = self.task;
        let mut found = BTreeSet::new();
        while let Some(variable) = open.pop_first() {
            let (true, StateVariable::Fact(atom)) = (found.insert(variable.clone()), variable) else {
                continue;
            };
            check_atom_limit(found.len() + open.len())?;
            let objects = atom[1..].iter().filter_map(|name| task.object_types.get_key_value(name));
            let mut arguments: Binding<'a> = objects.map(|(name, _)| name.as_str()).collect();
            for rule in task.derived.iter().flatten().filter(|rule| rule.head.predicate == atom[0]) {
                let fits = |(object, variable): (&&str, _)| task.fits(object, variable);
                if rule.variables.len() == arguments.len() && arguments.iter().zip(&rule.variables).all(fits)
                {
                    open.extend(self.mentions(slice::from_ref(&rule.body), &mut arguments)?);
                }
            }
        }
        Ok(found)
    }
}
