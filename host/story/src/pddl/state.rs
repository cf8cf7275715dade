//! The atoms that are true, and how conditions are tested and effects applied.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use itertools::Itertools;
use storm_world::Problem;

use super::formula::{Change, Formula, Pattern, Term, Variable};
use super::{Atom, SnapAction, Task};
use crate::limits::{ATOMS, LITERALS};

/// Atoms, each with its new truth value.
pub(crate) type Changes = BTreeMap<Atom, bool>;

pub(super) struct State<'a> {
    task: &'a Task,
    pub(super) atoms: BTreeSet<Atom>,
    /// The atoms that have been tested since this set was last emptied.
    pub(super) read: BTreeSet<Atom>,
    /// A cache of the objects that match each list of types.
    ranges: BTreeMap<Vec<String>, Rc<[&'a str]>>,
    work: u64,
}

/// Enforces the limit on atoms. With only the limit on literals, memory could run out first.
pub(super) fn check_atom_limit(atoms: usize) -> Result<(), Problem> {
    if atoms > ATOMS { Err(too_large(format!("{ATOMS} facts"))) } else { Ok(()) }
}

fn too_large(limit: String) -> Problem {
    Problem::new(format!("checking this plan takes more than {limit}, which is the limit"))
        .or_help("give types to the variables of quantifiers, axioms and derived predicates")
}

impl Term {
    fn ground(&self, bound: &[&str]) -> String {
        match self {
            Self::Name(name) => name.clone(),
            Self::Variable(position) => bound.get(*position).copied().unwrap_or("?").to_owned(),
            Self::Nested(terms) => format!("({})", terms.iter().map(|term| term.ground(bound)).join(" ")),
        }
    }
}

impl Pattern {
    pub(super) fn ground(&self, bound: &[&str]) -> Atom {
        [self.predicate.clone()].into_iter().chain(self.terms.iter().map(|term| term.ground(bound))).collect()
    }
}

impl<'a> State<'a> {
    pub(super) fn initial(task: &'a Task) -> Result<Self, Problem> {
        let mut state =
            Self { task, atoms: task.start.clone(), read: BTreeSet::new(), ranges: BTreeMap::new(), work: 0 };
        state.apply(Changes::new())?;
        Ok(state)
    }

    fn count_work(&mut self) -> Result<(), Problem> {
        self.work += 1;
        check_atom_limit(self.atoms.len().max(self.read.len()))?;
        if self.work > LITERALS { Err(too_large(format!("{LITERALS} literals"))) } else { Ok(()) }
    }

    /// Tries every binding of the variables, until `visit` returns something.
    fn search<Found>(
        &mut self,
        variables: &[Variable],
        bound: &mut Vec<&'a str>,
        visit: &mut impl FnMut(&mut Self, &mut Vec<&'a str>) -> Result<Option<Found>, Problem>,
    ) -> Result<Option<Found>, Problem> {
        let Some((first, rest)) = variables.split_first() else { return visit(self, bound) };
        let task = self.task;
        let fitting =
            || task.objects.iter().map(String::as_str).filter(|object| task.fits(object, first)).collect();
        let range = self.ranges.entry(first.types.clone()).or_insert_with(fitting).clone();
        for object in range.iter().copied() {
            self.count_work()?;
            bound.push(object);
            let found = self.search(rest, bound, visit)?;
            bound.pop();
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn holds(&mut self, formula: &Formula, bound: &mut Vec<&'a str>) -> Result<bool, Problem> {
        Ok(match formula {
            Formula::Atom(pattern) => {
                self.count_work()?;
                let atom = pattern.ground(bound);
                let is_true = if atom[0] == "=" { atom[1] == atom[2] } else { self.atoms.contains(&atom) };
                self.read.insert(atom);
                is_true
            }
            Formula::Not(inner) => !self.holds(inner, bound)?,
            Formula::And(all) | Formula::Or(all) => {
                let decisive = matches!(formula, Formula::Or(_));
                for part in all {
                    if self.holds(part, bound)? == decisive {
                        return Ok(decisive);
                    }
                }
                !decisive
            }
            Formula::Forall(variables, inner) | Formula::Exists(variables, inner) => {
                let decisive = matches!(formula, Formula::Exists(..));
                let mut decides = |state: &mut Self, bound: &mut Vec<&'a str>| {
                    Ok((state.holds(inner, bound)? == decisive).then_some(()))
                };
                self.search(variables, bound, &mut decides)?.is_some() == decisive
            }
        })
    }

    /// If a formula is false, returns the text of its smallest false part and the atoms that this part read.
    pub(super) fn false_part(
        &mut self,
        formula: &Formula,
        bound: &mut Vec<&'a str>,
    ) -> Result<Option<(String, BTreeSet<Atom>)>, Problem> {
        match formula {
            Formula::And(all) => {
                all.iter().find_map(|part| self.false_part(part, bound).transpose()).transpose()
            }
            Formula::Forall(variables, inner) => {
                self.search(variables, bound, &mut |state, bound| state.false_part(inner, bound))
            }
            _ => {
                let earlier = std::mem::take(&mut self.read);
                let is_true = self.holds(formula, bound)?;
                let atoms = std::mem::replace(&mut self.read, earlier);
                self.read.extend(atoms.iter().cloned());
                Ok((!is_true).then(|| (self.format_formula(formula, bound), atoms)))
            }
        }
    }

    fn format_formula(&self, formula: &Formula, bound: &[&str]) -> String {
        let all = |word: &str, all: &[Formula]| {
            all.iter().fold(format!("({word}"), |text, part| text + " " + &self.format_formula(part, bound))
                + ")"
        };
        match formula {
            Formula::Atom(pattern) => self.task.format_atom(&pattern.ground(bound)),
            Formula::Not(inner) => all("not", std::slice::from_ref(inner)),
            Formula::And(parts) => all("and", parts),
            Formula::Or(parts) => all("or", parts),
            Formula::Forall(variables, inner) | Formula::Exists(variables, inner) => {
                let word = if matches!(formula, Formula::Forall(..)) { "forall" } else { "exists" };
                let names: Vec<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
                let body = self.format_formula(inner, &[bound, &names].concat());
                format!("({word} ({}) {body})", names.join(" "))
            }
        }
    }

    fn fires(&mut self, change: &Change, bound: &[&'a str]) -> Result<bool, Problem> {
        for (seen, condition) in &change.conditions {
            if !self.holds(condition, &mut bound[..*seen].to_vec())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Every atom in a snap action's condition and in the conditions of its effects that fire, whether or not
    /// it decides them, and all that those atoms are derived from.
    pub(super) fn dependencies(
        &mut self,
        snap_action: &SnapAction,
        bound: &mut Vec<&'a str>,
    ) -> Result<BTreeSet<Atom>, Problem> {
        let mut open = BTreeSet::new();
        self.mentions(&snap_action.condition, bound, &mut open)?;
        let changes = snap_action.changes.iter().chain(&snap_action.costs);
        for change in changes.filter(|change| !change.conditions.is_empty()) {
            self.search::<()>(&change.variables, bound, &mut |state, bound| {
                if state.fires(change, bound)? {
                    for (seen, condition) in &change.conditions {
                        state.mentions(condition, &mut bound[..*seen].to_vec(), &mut open)?;
                    }
                }
                Ok(None)
            })?;
        }
        let task = self.task;
        let mut found = BTreeSet::new();
        while let Some(atom) = open.pop_first() {
            if !found.insert(atom.clone()) {
                continue;
            }
            check_atom_limit(found.len())?;
            let objects = atom[1..].iter().filter_map(|name| task.object_types.get_key_value(name));
            let mut arguments: Vec<&'a str> = objects.map(|(name, _)| name.as_str()).collect();
            for rule in task.derived.iter().flatten().filter(|rule| rule.head.predicate == atom[0]) {
                let fits = |(object, variable): (&&str, _)| task.fits(object, variable);
                if rule.variables.len() == arguments.len() && arguments.iter().zip(&rule.variables).all(fits)
                {
                    self.mentions(&rule.body, &mut arguments, &mut open)?;
                }
            }
        }
        Ok(found)
    }

    fn mentions(
        &mut self,
        formula: &Formula,
        bound: &mut Vec<&'a str>,
        found: &mut BTreeSet<Atom>,
    ) -> Result<(), Problem> {
        match formula {
            Formula::Atom(pattern) => {
                self.count_work()?;
                found.insert(pattern.ground(bound));
                check_atom_limit(found.len())
            }
            Formula::Not(inner) => self.mentions(inner, bound, found),
            Formula::And(all) | Formula::Or(all) => {
                all.iter().try_for_each(|part| self.mentions(part, bound, found))
            }
            Formula::Forall(variables, inner) | Formula::Exists(variables, inner) => self
                .search::<()>(variables, bound, &mut |state, bound| {
                    state.mentions(inner, bound, found).map(|()| None)
                })
                .map(drop),
        }
    }

    /// Evaluates effects without applying them. An atom that is both added and deleted is added.
    pub(super) fn evaluate_effects(
        &mut self,
        changes: &[Change],
        bound: &mut Vec<&'a str>,
    ) -> Result<Changes, Problem> {
        let mut effects = Changes::new();
        for change in changes {
            self.search::<()>(&change.variables, bound, &mut |state, bound| {
                if !state.fires(change, bound)? {
                    return Ok(None);
                }
                *effects.entry(change.pattern.ground(bound)).or_default() |= change.adds;
                check_atom_limit(effects.len()).map(|()| None)
            })?;
        }
        Ok(effects)
    }

    /// Applies effects, derived predicates and axioms. Returns the atoms that really changed.
    pub(super) fn apply(&mut self, effects: Changes) -> Result<Changes, Problem> {
        let read = std::mem::take(&mut self.read);
        let mut changed = Changes::new();
        self.set(effects, &mut changed);
        let mut is_settled = false;
        while !is_settled {
            self.derive(&mut changed)?;
            is_settled = true;
            for axiom in &self.task.axioms {
                self.count_work()?;
                let implied = self.evaluate_effects(axiom, &mut Vec::new())?;
                is_settled &= !self.set(implied, &mut changed);
            }
        }
        self.read = read;
        Ok(changed)
    }

    /// Returns whether any atom changed. An atom that changes back is removed from `changed`.
    fn set(&mut self, effects: Changes, changed: &mut Changes) -> bool {
        let flipped: Changes =
            effects.into_iter().filter(|(atom, is_true)| self.atoms.contains(atom) != *is_true).collect();
        for (atom, is_true) in &flipped {
            _ = if *is_true { self.atoms.insert(atom.clone()) } else { self.atoms.remove(atom) };
            if changed.remove(atom).is_none() {
                changed.insert(atom.clone(), *is_true);
            }
        }
        !flipped.is_empty()
    }

    fn derive(&mut self, changed: &mut Changes) -> Result<(), Problem> {
        for stratum in &self.task.derived {
            let is_in_stratum = |atom: &&Atom| stratum.iter().any(|rule| rule.head.predicate == atom[0]);
            let mut effects: Changes =
                self.atoms.iter().filter(is_in_stratum).map(|atom| (atom.clone(), false)).collect();
            self.set(std::mem::take(&mut effects), changed);
            loop {
                for rule in stratum {
                    self.search::<()>(&rule.variables, &mut Vec::new(), &mut |state, bound| {
                        let atom = rule.head.ground(bound);
                        let is_new = !state.atoms.contains(&atom) && state.holds(&rule.body, bound)?;
                        effects.extend(is_new.then_some((atom, true)));
                        state.read.clear();
                        check_atom_limit(effects.len()).map(|()| None)
                    })?;
                }
                if !self.set(std::mem::take(&mut effects), changed) {
                    break;
                }
            }
        }
        Ok(())
    }
}
