//! Reads Glaive's `(define (plan …) (:steps …))`, with or without the orderings and causal links of a CPOCL
//! plan.

use std::collections::BTreeSet;

use itertools::Itertools;
use storm_world::Problem;

use super::{Call, Ordering, Plan};
use crate::sexp::Sexp;

pub(super) fn read(text: &str) -> Result<Plan, Problem> {
    let whole = Sexp::parse(text, 0..text.len())?;
    let sections = whole.iter().filter_map(Sexp::call).flat_map(|(_, sections)| sections);
    let sections = sections.filter_map(Sexp::call).collect_vec();
    let section = |name: &str| sections.iter().find(|(key, _)| key == name).map(|(_, items)| *items);
    let Some(listed) = section(":steps") else {
        let kind = sections.first().map_or("file", |(kind, _)| kind);
        let help = ["domain", "problem"].contains(&kind).then(|| format!("give it with `--{kind}`"));
        return Err(Problem::new(format!("this is a PDDL {kind}, and has no `:steps`")).help(help).at(0..1));
    };
    let is_partial = section(":orderings").is_some() || section(":causal-links").is_some();
    // For each listed step, its position among the steps that are performed.
    let mut plan = Plan::default();
    let mut positions: Vec<Option<usize>> = Vec::new();
    for (number, item) in listed.iter().enumerate() {
        let is_bound =
            |name: &str| (name == "start" && number == 0) || (name == "end" && number + 1 == listed.len());
        let happens = item.call().is_none_or(|(name, rest)| {
            name != "non-executed" && !(is_partial && rest.is_empty() && is_bound(&name))
        });
        positions.push(happens.then_some(plan.steps.len()));
        if happens {
            plan.steps.push(Call::of(item.list()?, item.span.clone())?);
        }
    }
    let pairs = [":orderings", ":causal-links"].into_iter().filter_map(section).flatten();
    let pairs: Vec<Ordering> = pairs.map(|pair| ordering(pair, listed.len())).collect::<Result<_, _>>()?;
    crate::order::sort(listed.len(), &pairs, |step| listed[step].to_text())?;
    Ok(Plan { orderings: is_partial.then(|| through_unperformed(&pairs, &positions)), ..plan })
}

/// Parses `(0 4)` or `(0 LITERAL 4)`.
fn ordering(pair: &Sexp, count: usize) -> Result<Ordering, Problem> {
    let number = |item: &Sexp| {
        let number = item.word().and_then(|word| word.parse().ok()).filter(|number| *number < count);
        number.ok_or_else(|| item.error(format!("there is no step `{}`", item.to_text())))
    };
    match pair.list()? {
        [before, .., after] => {
            Ok(Ordering { before: number(before)?, after: number(after)?, span: pair.span.clone() })
        }
        _ => Err(pair.error("an ordering has the numbers of two steps")),
    }
}

/// Removes the steps that are never performed from the orderings, and keeps the orderings that they imply.
fn through_unperformed(pairs: &[Ordering], positions: &[Option<usize>]) -> Vec<Ordering> {
    let mut from = vec![Vec::new(); positions.len()];
    pairs.iter().for_each(|pair| from[pair.before].push(pair));
    let mut kept = Vec::new();
    for (outgoing, before) in from.iter().zip(positions) {
        let Some(before) = *before else { continue };
        let mut open = outgoing.clone();
        let mut seen: BTreeSet<usize> = BTreeSet::new();
        while let Some(pair) = open.pop() {
            match positions[pair.after] {
                _ if !seen.insert(pair.after) => {}
                Some(after) => kept.push(Ordering { before, after, span: pair.span.clone() }),
                None => open.extend(&from[pair.after]),
            }
        }
    }
    kept
}
