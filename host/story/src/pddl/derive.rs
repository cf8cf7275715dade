//! Brings derived predicates and axioms up to date.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use storm_world::Problem;

use super::apply::Changes;
use super::state::{Binding, State, check_atom_limit};
use super::{Atom, Cause, Rule};

impl<'a> State<'a> {
    /// `updated` has the functions that have changed beside the facts in `changed`. It is None in the initial
    /// state, where nothing has been derived yet.
    pub(super) fn settle(
        &mut self,
        mut updated: Option<&[&str]>,
        changed: &mut Changes,
        cause: Option<Cause>,
    ) -> Result<(), Problem> {
        loop {
            for stratum in &self.task.derived {
                let is_stale = updated.is_none_or(|functions| {
                    let mut names =
                        changed.keys().map(|atom| atom[0].as_str()).dedup().chain(functions.iter().copied());
                    names.any(|name| {
                        stratum.iter().any(|rule| rule.head.predicate == name || rule.reads(name))
                    })
                });
                if is_stale {
                    self.derive(stratum, changed, cause)?;
                }
            }
            let mut is_settled = true;
            for axiom in &self.task.axioms {
                self.count_work()?;
                let implied = self.evaluate_effects(axiom, &mut Vec::new())?;
                is_settled &= !self.set(implied.changes, changed, cause);
            }
            if is_settled {
                return Ok(());
            }
            // An axiom may have taken back a change from which something was derived.
            updated = None;
        }
    }

    fn derive(
        &mut self,
        stratum: &'a [Rule],
        changed: &mut Changes,
        cause: Option<Cause>,
    ) -> Result<(), Problem> {
        let heads: BTreeSet<&String> = stratum.iter().map(|rule| &rule.head.predicate).collect();
        let mut cleared = Changes::new();
        for head in &heads {
            let prefix = vec![(*head).clone()];
            cleared
                .extend(self.history.facts_of(&prefix, self.now.happening).map(|atom| (atom.clone(), false)));
        }
        self.set(cleared, changed, cause);
        // An instance of a rule that fails is tried again only when an atom that it missed has been derived.
        let mut waiting: BTreeMap<Atom, Vec<(&Rule, Binding<'a>)>> = BTreeMap::new();
        let mut waits: usize = 0;
        let mut attempt = |state: &mut Self, rule: &'a Rule, bound: Binding<'a>| {
            let mut open = vec![(rule, bound)];
            while let Some((rule, mut bound)) = open.pop() {
                let head = rule.head.ground(&bound);
                if state.history.holds(&head, state.now.happening) {
                    continue;
                }
                state.missed = Some((stratum, Vec::new()));
                let holds = state.holds(&rule.body, &mut bound);
                let missed = state.missed.take().map(|(_, missed)| missed).unwrap_or_default();
                if holds? {
                    open.extend(waiting.remove(&head).unwrap_or_default());
                    state.set(Changes::from([(head, true)]), changed, cause);
                } else {
                    waits += missed.len();
                    check_atom_limit(waits)?;
                    missed
                        .into_iter()
                        .for_each(|atom| waiting.entry(atom).or_default().push((rule, bound.clone())));
                }
            }
            Ok(())
        };
        stratum.iter().try_for_each(|rule| {
            self.for_each_binding(&rule.variables, &mut Vec::new(), |state, bound| {
                attempt(state, rule, bound.clone())
            })
        })
    }
}
