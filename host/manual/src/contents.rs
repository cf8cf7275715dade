//! Turns a procedure into a manual's headings and numbered steps.
//!
//! Each fault has its own demonstration. The manual states only what all of them agree on.

use std::collections::{BTreeMap, BTreeSet};

use storm_language::Localizer;
use storm_protocol::{DoneStep, Operation, OutlineStep, StepKind, ThingId, Walkthrough, Warning};

use crate::views::{self, StepView};

pub struct Contents {
    pub(crate) sections: Vec<Section>,
    /// Every warning, once.
    pub(crate) warnings: Vec<Warning>,
    /// What a trainee finds can differ from one machine to the next.
    pub(crate) has_faults: bool,
}

pub(crate) enum Section {
    Step(Box<Step>),
    Group(Group),
}

#[derive(Default)]
pub(crate) struct Group {
    pub(crate) heading: Option<String>,
    /// When and how its steps are to be done.
    pub(crate) notes: Vec<String>,
    /// Not everybody does all of it.
    pub(crate) is_branch: bool,
    pub(crate) warning: Option<Warning>,
    pub(crate) sections: Vec<Section>,
}

#[derive(Default)]
pub(crate) struct Step {
    pub(crate) number: usize,
    pub(crate) text: String,
    /// The later passes of a repeat, each with its heading if it has one.
    pub(crate) passes: Vec<(Option<String>, String)>,
    pub(crate) notes: Vec<String>,
    pub(crate) hint: Option<String>,
    pub(crate) role: Option<String>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) tools: Vec<ThingId>,
    pub(crate) values: Vec<String>,
    /// A box is left for each of these. A reading with no name has an empty one.
    pub(crate) readings: Vec<String>,
    pub(crate) choices: Vec<String>,
    pub(crate) views: Vec<StepView>,
    /// The author's own picture.
    pub(crate) picture: Option<usize>,
    /// The step is in a branch, or has a condition of its own.
    pub(crate) may_be_skipped: bool,
}

struct Builder<'a> {
    runs: &'a [&'a Walkthrough],
    /// For each run, what was done for each position in the outline.
    done: Vec<BTreeMap<usize, Vec<&'a DoneStep>>>,
    localizer: &'a Localizer,
    count: usize,
}

fn distinct<Item: PartialEq>(items: impl IntoIterator<Item = Item>) -> Vec<Item> {
    let mut kept = Vec::new();
    for item in items {
        kept.extend((!kept.contains(&item)).then_some(item));
    }
    kept
}

/// The words that all versions of a text have at its start and its end, with a gap for the rest.
fn agreed(versions: &[&str]) -> Option<String> {
    let first = *versions.first()?;
    if versions.iter().all(|version| *version == first) {
        return Some(first.to_owned());
    }
    let words: Vec<Vec<_>> = versions.iter().map(|version| version.split(' ').collect()).collect();
    let shortest = words.iter().map(Vec::len).min()?;
    let start = (0..shortest).take_while(|at| words.iter().all(|other| other[*at] == words[0][*at])).count();
    let from_end = |version: &[&str], back: usize| version[version.len() - back].to_owned();
    let is_shared =
        |back: &usize| words.iter().all(|other| from_end(other, *back) == from_end(&words[0], *back));
    let end = words[0].len() - (1..=shortest - start).take_while(is_shared).count();
    Some([&words[0][..start], &["…"], &words[0][end..]].concat().join(" "))
}

fn steps_by_position(run: &Walkthrough) -> BTreeMap<usize, Vec<&DoneStep>> {
    let mut steps: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (position, step) in run.steps.iter().filter_map(|step| Some((step.position?, step))) {
        steps.entry(position).or_default().push(step);
    }
    steps
}

impl Contents {
    pub fn of(runs: &[&Walkthrough], localizer: &Localizer) -> Self {
        let done = runs.iter().map(|run| steps_by_position(run));
        let mut builder = Builder { runs, done: done.collect(), localizer, count: 0 };
        let sections = vec![builder.section(0, false)];
        let written = runs[0].outline.iter().filter_map(|step| step.warning.clone());
        let warnings = distinct(runs[0].rules.iter().cloned().chain(written));
        Self { sections, warnings, has_faults: runs.len() > 1 }
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = &Step> {
        fn gather<'a>(sections: &'a [Section], steps: &mut Vec<&'a Step>) {
            for section in sections {
                match section {
                    Section::Step(step) => steps.push(step),
                    Section::Group(group) => gather(&group.sections, steps),
                }
            }
        }
        let mut steps = Vec::new();
        gather(&self.sections, &mut steps);
        steps.into_iter()
    }

    /// Each picture of a step, with the step's number.
    pub fn views(&self) -> impl Iterator<Item = (usize, &StepView)> {
        self.steps().flat_map(|step| step.views.iter().map(|view| (step.number, view)))
    }
}

impl<'a> Builder<'a> {
    fn outline(&self, position: usize) -> &'a OutlineStep {
        &self.runs[0].outline[position]
    }

    /// The runs that did any of these steps.
    fn doers(&self, leaves: &[usize]) -> Vec<usize> {
        (0..self.runs.len())
            .filter(|run| leaves.iter().any(|leaf| self.done[*run].contains_key(leaf)))
            .collect()
    }

    fn done_steps(&self, run: usize, leaves: &[usize]) -> Vec<&'a DoneStep> {
        leaves.iter().filter_map(|leaf| self.done[run].get(leaf)).flatten().copied().collect()
    }

    fn operations(&self, run: usize, leaves: &[usize]) -> Vec<&'a Operation> {
        self.done_steps(run, leaves).into_iter().flat_map(|step| &step.operations).collect()
    }

    /// One of a step's texts, without what depends on the fault.
    fn words(&self, position: usize, pick: fn(&OutlineStep) -> Option<&str>) -> Option<String> {
        let mut runs = self.doers(&self.runs[0].leaves(position));
        if runs.is_empty() {
            runs.extend(0..self.runs.len());
        }
        agreed(&Vec::from_iter(runs.into_iter().filter_map(|run| pick(&self.runs[run].outline[position]))))
    }

    fn text(&self, position: usize) -> Option<String> {
        self.words(position, |step| step.text.as_deref())
    }

    /// What decides whether a step is done at all.
    fn conditions(&self, position: usize) -> Vec<String> {
        let step = self.outline(position);
        let only_if = |condition: &String| self.localizer.text("manual-only-if", &[("condition", condition)]);
        let siblings =
            step.parent.map(|parent| self.outline(parent)).filter(|group| group.kind == StepKind::OneOf);
        let way = siblings.and_then(|group| {
            let number = group.children.iter().position(|child| *child == position)? + 1;
            let numbers = [number, group.children.len()].map(|number| number.to_string());
            Some(self.localizer.text("manual-way", &[("number", &numbers[0]), ("count", &numbers[1])]))
        });
        let optional = step.is_optional.then(|| self.localizer.text("manual-optional", &[]));
        way.into_iter().chain(step.condition.as_ref().map(only_if)).chain(optional).collect()
    }

    fn section(&mut self, position: usize, is_in_branch: bool) -> Section {
        let outline = self.outline(position);
        let mut notes = self.conditions(position);
        let is_branch = !notes.is_empty();
        let may_be_skipped = is_in_branch || is_branch;
        let note = |id: &str| Some(self.localizer.text(id, &[]));
        notes.extend(match &outline.kind {
            StepKind::AnyOrder if outline.children.len() > 1 => note("manual-any-order"),
            StepKind::OneOf => note("manual-one-of"),
            StepKind::RepeatUntil(until) => {
                Some(self.localizer.text("manual-until", &[("condition", until)]))
            }
            _ => None,
        });
        let is_repeat = matches!(outline.kind, StepKind::Repeat | StepKind::RepeatUntil(_));
        let is_leaf =
            |step: &usize| matches!(self.outline(*step).kind, StepKind::Action | StepKind::Question(_));
        let has_only_leaves = !outline.children.is_empty() && outline.children.iter().all(is_leaf);
        if is_leaf(&position) || (is_repeat && has_only_leaves) {
            let step = self.step(&self.runs[0].leaves(position), notes);
            return Section::Step(Step { may_be_skipped, ..step }.into());
        }
        let (shown, later) =
            outline.children.split_at(outline.children.len().min(if is_repeat { 1 } else { usize::MAX }));
        let first = self.count + 1;
        let mut sections: Vec<_> = shown.iter().map(|child| self.section(*child, may_be_skipped)).collect();
        if !later.is_empty() {
            sections.push(Section::Step(Step { may_be_skipped, ..self.later_passes(first, later) }.into()));
        }
        let warning = outline.warning.clone();
        Section::Group(Group { heading: self.text(position), notes, is_branch, warning, sections })
    }

    fn warnings(&self, leaves: &[usize]) -> Vec<Warning> {
        let written = leaves.iter().filter_map(|leaf| self.outline(*leaf).warning.clone());
        let steps = (0..self.runs.len()).flat_map(|run| self.done_steps(run, leaves));
        distinct(
            written.chain(steps.flat_map(|step| &step.rules).map(|rule| self.runs[0].rules[*rule].clone())),
        )
    }

    /// The step that stands for all passes of a group but its first, whose steps begin with the number `first`.
    fn later_passes(&mut self, first: usize, passes: &[usize]) -> Step {
        let [from, to] = [first, self.count].map(|number| number.to_string());
        let id = if from == to { "manual-repeat-step" } else { "manual-repeat-steps" };
        let describe = |pass: &usize| {
            let texts = self.runs[0].leaves(*pass).into_iter().filter_map(|leaf| self.text(leaf));
            (self.text(*pass), texts.collect::<Vec<_>>().join(" "))
        };
        let leaves: Vec<_> = passes.iter().flat_map(|pass| self.runs[0].leaves(*pass)).collect();
        let passes = passes.iter().map(describe).collect();
        let text = self.localizer.text(id, &[("first", &from), ("last", &to)]);
        let Step { number, warnings, tools, readings, .. } = self.step(&leaves, Vec::new());
        Step { number, text, passes, warnings, tools, readings, ..Step::default() }
    }

    /// A step, or all the passes of a repeated step.
    fn step(&mut self, leaves: &[usize], mut notes: Vec<String>) -> Step {
        self.count += 1;
        let outline = self.outline(leaves[0]);
        let mut texts: Vec<_> = leaves.iter().filter_map(|leaf| self.text(*leaf)).collect();
        if texts.len() > 1 && texts.iter().all(|text| *text == texts[0]) {
            notes.push(self.localizer.text("manual-times", &[("count", &texts.len().to_string())]));
            texts.truncate(1);
        }
        let mut texts = texts.into_iter();
        let doers = self.doers(leaves);
        let work: Vec<_> = doers.iter().map(|run| self.operations(*run, leaves)).collect();
        let is_reading =
            doers.iter().flat_map(|run| self.done_steps(*run, leaves)).any(|step| step.result.is_some());
        let readings = match &outline.kind {
            StepKind::Question(choices) if !choices.is_empty() => Vec::new(),
            _ if !outline.readings.is_empty() => {
                leaves.iter().flat_map(|leaf| self.outline(*leaf).readings.clone()).collect()
            }
            StepKind::Question(_) => vec![String::new(); leaves.len()],
            _ => vec![String::new(); if is_reading { leaves.len() } else { 0 }],
        };
        let values = in_every(&work, |operation| operation.work.values.clone());
        let parts = in_every(&work, |operation| vec![operation.work.part]);
        let mut views = match doers.first() {
            Some(run) => views::choose(*run, &work[0]),
            None => views::choose(0, &Vec::from_iter(&outline.subjects)),
        };
        let is_tool = |thing: &ThingId| self.runs.iter().any(|run| run.tools.contains(thing));
        if is_reading
            && let [.., set_up, reading] = views.as_mut_slice()
            && is_tool(&reading.work[0].part)
        {
            // Where an instrument is connected tells more than its display. A lead may be there from an earlier step.
            set_up
                .mark(outline.subjects.iter().map(|subject| subject.work.part).filter(|part| !is_tool(part)));
            views.pop();
        }
        for view in views.iter_mut().filter(|_| !doers.is_empty()) {
            view.work.iter_mut().for_each(|work| work.values.retain(|value| values.contains(value)));
            view.is_example = !parts.contains(&view.work[0].part);
        }
        Step {
            number: self.count,
            text: texts.next().unwrap_or_default(),
            passes: texts.map(|text| (None, text)).collect(),
            notes,
            hint: self.words(leaves[0], |step| step.hint.as_deref()),
            role: outline.role.clone(),
            warnings: self.warnings(leaves),
            tools: in_every(&work, |operation| Vec::from_iter(operation.work.tool)),
            values,
            readings,
            choices: if let StepKind::Question(choices) = &outline.kind {
                choices.clone()
            } else {
                Vec::new()
            },
            views,
            picture: outline.picture,
            may_be_skipped: false,
        }
    }
}

/// What the work of every run has, in the order of the first.
fn in_every<Item: Ord>(runs: &[Vec<&Operation>], pick: fn(&Operation) -> Vec<Item>) -> Vec<Item> {
    let items = |run: &Vec<&Operation>| run.iter().flat_map(|operation| pick(operation)).collect::<Vec<_>>();
    let sets: Vec<BTreeSet<_>> = runs.iter().map(|run| items(run).into_iter().collect()).collect();
    let first = runs.first().map(items).unwrap_or_default();
    distinct(first.into_iter().filter(|item| sets.iter().all(|set| set.contains(item))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_differ_between_runs_are_left_out() {
        assert_eq!(agreed(&["Fit a 0.2 mm shim.", "Fit a 0.35 mm shim."]).unwrap(), "Fit a … mm shim.");
        assert_eq!(agreed(&["Renew the pump", "Renew the relief valve"]).unwrap(), "Renew the …");
        assert_eq!(agreed(&["Stop.", "Stop."]).unwrap(), "Stop.");
    }
}
