//! A story in the world's terms, with everything still by name.

use std::collections::BTreeSet;
use std::ops::Range;

use storm_world::Problem;

use crate::mapping::{Mapping, Recipe, negated, substitute};
use crate::order::Deriver;
use crate::pddl::{Atom, Checked, Flaw, Passage, Task};
use crate::plan::{Call, Plan, Word};

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub title: String,
    /// Facts that are made true before the first step.
    pub opening: Vec<String>,
    /// The same, but those that cannot be made are passed over.
    pub(crate) setting: Vec<String>,
    /// In an order that respects their own.
    pub(crate) steps: Vec<DraftStep>,
    /// How the logic says that it ends, if that is badly.
    pub(crate) flaw: Option<DraftFlaw>,
    /// Steps that share an object keep their order, and so does one that is not yet possible.
    pub(crate) is_sequence: bool,
    /// PDDL has had its say, so the actions' own conditions and effects do not count.
    pub(crate) is_checked: bool,
}

/// What a story of ours says of a step, besides what is done.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    pub id: Option<String>,
    pub caption: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Heading {
    /// From 1, in the order of the file.
    pub(crate) number: usize,
    pub(crate) label: String,
    pub(crate) span: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct DraftStep {
    pub(crate) heading: Heading,
    pub(crate) caption: Option<String>,
    /// Positions among the draft's steps.
    pub(crate) after: BTreeSet<usize>,
    pub(crate) parts: Vec<DraftPart>,
    /// What must hold once it is over.
    pub(crate) checks: Vec<String>,
    /// The staging has made its performance up, so that going wrong is no fault of the story's.
    pub(crate) is_guessed: bool,
    pub(crate) agent: Option<String>,
    pub(crate) target: Option<String>,
    /// Other objects that a viewer should be able to tell.
    pub(crate) named: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum DraftPart {
    /// Actions that are performed together.
    Do(Vec<Call>),
    Make(String),
    /// A check, and the fact to make if that is false.
    Mend(String, String),
}

#[derive(Clone, Debug)]
pub(crate) struct DraftFlaw {
    /// None for the goal.
    pub(crate) step: Option<Heading>,
    pub(crate) condition: String,
    pub(crate) cause: Option<Heading>,
    pub(crate) reason: Option<String>,
}

/// What one step has to wait for another over.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Fact(Atom),
    Body(String),
    /// An agent does nothing before the step that gave them their last reason to.
    Motive(String),
}

impl Heading {
    pub(crate) fn of(plan: &Plan, position: usize) -> Self {
        Self {
            number: position + 1,
            label: plan.steps[position].spell(),
            span: plan.steps[position].span.clone(),
        }
    }
}

/// For use in an expression.
pub(crate) fn quote(name: &str) -> String {
    format!("`{}`", name.replace('`', "\\`"))
}

impl Draft {
    /// A plan with no PDDL behind it. `notes` has one for each step, or none at all.
    pub fn of_plan(plan: &Plan, notes: &[Notes], mapping: &Mapping) -> Result<Self, Vec<Problem>> {
        let sequence: Vec<usize> = plan.sequence().map_err(|cycle| vec![cycle])?;
        let mut draft: Self = Self { is_sequence: plan.orderings.is_none(), ..Self::default() };
        let mut faults: Vec<Problem> = Vec::new();
        for position in &sequence {
            let mut step: DraftStep =
                translate(plan, *position, mapping).map_err(|fault| faults.push(fault)).unwrap_or_default();
            let Notes { id, caption } = notes.get(*position).cloned().unwrap_or_default();
            step.heading.label =
                id.map_or(step.heading.label.clone(), |id| format!("{id} {}", step.heading.label));
            draft.steps.push(DraftStep { caption: caption.or(step.caption), ..step });
        }
        draft.add_orderings(plan, &sequence);
        if faults.is_empty() { Ok(draft) } else { Err(faults) }
    }

    /// A checked plan, for a world that somebody has built. `has` says whether that has an object.
    pub fn of_task(
        (task, plan, checked): (&Task, &Plan, &Checked),
        mapping: &Mapping,
        has: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, Vec<Problem>> {
        let fact = |atom: &Atom| {
            let meaning =
                mapping.predicates.get(&atom[0]).filter(|own| own.variables.len() + 1 == atom.len())?;
            let names: Vec<Option<String>> =
                atom[1..].iter().map(|name| has(mapping.objects.get(name).unwrap_or(name))).collect();
            let filled: String = substitute(&meaning.text, &meaning.variables, |at| {
                names[at].as_deref().map_or("?".to_owned(), quote)
            });
            (filled.matches('?').count() == meaning.text.matches("? ").count()).then_some(filled)
        };
        let (mut steps, mut faults): (Vec<DraftStep>, Vec<Problem>) = Default::default();
        for passage in &checked.passages {
            let step: DraftStep = translate(plan, passage.position, mapping)
                .map_err(|fault| faults.push(fault))
                .unwrap_or_default();
            let check = |(atom, is_true): (&Atom, &bool)| {
                // What is picked up is no longer at its place in the logic, though it is still in the room.
                let own: String = fact(atom).filter(|fact| *is_true || !fact.starts_with("inside("))?;
                Some(if *is_true { own } else { negated(&own) })
            };
            steps.push(DraftStep { checks: passage.changed.iter().filter_map(check).collect(), ..step });
        }
        let draft: Self = Self {
            setting: checked.start.iter().filter_map(fact).collect(),
            ..Self::checked((task, plan, checked), steps, |_| Vec::new())
        };
        if faults.is_empty() { Ok(draft) } else { Err(faults) }
    }

    /// Orders the steps of a checked plan. `bodies` gives those that a step's performance needs.
    pub(crate) fn checked(
        (task, plan, checked): (&Task, &Plan, &Checked),
        steps: Vec<DraftStep>,
        bodies: impl Fn(usize) -> Vec<String>,
    ) -> Self {
        let flaw = |Flaw { step, condition, cause, reason }: &Flaw| {
            let heading = |position: &Option<usize>| position.map(|position| Heading::of(plan, position));
            DraftFlaw {
                step: heading(step),
                condition: condition.clone(),
                cause: heading(cause),
                reason: reason.clone(),
            }
        };
        let mut draft: Self = Self {
            title: task.name.clone(),
            steps,
            flaw: checked.flaw.as_ref().map(flaw),
            is_checked: true,
            ..Self::default()
        };
        let mut deriver: Deriver<Key> = Deriver::new();
        for (position, Passage { schema, arguments, read, changed, .. }) in
            checked.passages.iter().enumerate()
        {
            let agents =
                task.schemas[*schema].agents.iter().map(|agent| Key::Motive(arguments[*agent].clone()));
            let motives =
                changed.keys().filter(|atom| atom[0] == "intends").filter_map(|atom| atom.get(1).cloned());
            let writes = changed.keys().cloned().map(Key::Fact).chain(motives.map(Key::Motive));
            let reads =
                read.iter().cloned().map(Key::Fact).chain(agents.filter(|_| plan.orderings.is_none()));
            draft.steps[position].after =
                deriver.add(position, reads, writes.chain(bodies(position).into_iter().map(Key::Body)));
        }
        draft.add_orderings(
            plan,
            &checked.passages.iter().map(|passage| passage.position).collect::<Vec<usize>>(),
        );
        draft
    }

    /// `sequence` has each step's position in the plan.
    fn add_orderings(&mut self, plan: &Plan, sequence: &[usize]) {
        let mut own: Vec<Option<usize>> = vec![None; plan.steps.len()];
        sequence.iter().enumerate().for_each(|(step, position)| own[*position] = Some(step));
        for ordering in plan.orderings.iter().flatten() {
            if let Some((before, after)) = own[ordering.before].zip(own[ordering.after]) {
                self.steps[after].after.insert(before);
            }
        }
    }
}

/// A name that the mapping lacks stays as it is, and has to be the world's own.
pub(crate) fn translate(plan: &Plan, position: usize, mapping: &Mapping) -> Result<DraftStep, Problem> {
    let call: &Call = &plan.steps[position];
    let plain: Recipe = Recipe::default();
    let recipe: &Recipe = mapping.actions.get(&call.action.key()).unwrap_or(&plain);
    if let Some(variables) = &recipe.variables {
        call.require_count(&variables.iter().map(String::as_str).collect::<Vec<&str>>())?;
    }
    let rename = |word: &Word| Word {
        text: mapping.objects.get(&word.key()).unwrap_or(&word.text).clone(),
        span: word.span.clone(),
    };
    let variables: &[String] = recipe.variables.as_deref().unwrap_or_default();
    let argument = |word: &Word| match variables.iter().position(|own| *own == word.key()) {
        Some(position) => rename(&call.arguments[position]),
        None => Word { text: word.text.clone(), span: call.span.clone() },
    };
    let part = |line: &String| -> Result<DraftPart, Problem> {
        if let Some(fact) = line.strip_prefix("make ") {
            return Ok(DraftPart::Make(substitute(fact, variables, |position| {
                quote(&rename(&call.arguments[position]).text)
            })));
        }
        let own: Call = Call::read(line, 0..line.len()).map_err(|problem| problem.at(call.span.clone()))?;
        let arguments: Vec<Word> = match recipe.variables {
            None if own.arguments.is_empty() => call.arguments.iter().map(rename).collect(),
            _ => own.arguments.iter().map(argument).collect(),
        };
        Ok(DraftPart::Do(vec![Call {
            action: Word { text: own.action.text, span: call.action.span.clone() },
            arguments,
            ..call.clone()
        }]))
    };
    let named = |text: &Option<String>| {
        text.as_ref().map(|text| argument(&Word { text: text.clone(), span: 0..0 }).text)
    };
    Ok(DraftStep {
        heading: Heading::of(plan, position),
        caption: recipe.caption.as_ref().map(|caption| recipe.fill(caption, call)),
        parts: match &recipe.lines {
            Some(lines) => lines.iter().map(part).collect::<Result<_, _>>()?,
            None => vec![DraftPart::Do(vec![Call {
                arguments: call.arguments.iter().map(rename).collect(),
                ..call.clone()
            }])],
        },
        agent: named(&recipe.agent),
        target: named(&recipe.target),
        ..DraftStep::default()
    })
}
