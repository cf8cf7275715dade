//! A story whose names have been found in a scenario.

use std::collections::BTreeSet;
use std::ops::Range;

use storm_behavior::Repertoire;
use storm_world::{Content, Decree, Expression, ObjectId, Problem, Scope, Value, ValueType};

use crate::action::{Action, Actions, Kind};
use crate::draft::{Draft, DraftFlaw, DraftPart, DraftStep, Heading};
use crate::order::Deriver;
use crate::plan::{Call, Word};

/// What a scenario has to perform with.
#[derive(Clone, Copy)]
pub struct Troupe<'a> {
    pub content: &'a Content,
    pub repertoire: &'a Repertoire,
    pub actions: &'a Actions,
}

pub struct Story {
    pub title: String,
    /// With whether the story fails if it cannot be made.
    pub(crate) opening: Vec<(Decree, bool)>,
    pub steps: Vec<Step>,
    pub(crate) flaw: Option<DraftFlaw>,
    pub(crate) is_sequence: bool,
    pub(crate) is_checked: bool,
}

pub struct Step {
    pub(crate) heading: Heading,
    pub(crate) caption: Option<String>,
    /// Positions among the story's steps.
    pub after: BTreeSet<usize>,
    pub(crate) before: Vec<usize>,
    pub(crate) parts: Vec<Part>,
    pub(crate) checks: Vec<Expression>,
    pub(crate) is_guessed: bool,
    pub agent: Option<ObjectId>,
    pub target: Option<ObjectId>,
    /// Those that a viewer should be able to tell.
    pub named: Vec<ObjectId>,
    /// The bodies and props that no other step can have meanwhile.
    pub(crate) claims: BTreeSet<ObjectId>,
}

pub(crate) enum Part {
    Do(Vec<Beat>),
    Make(Decree),
    /// It is made only if the check is false.
    Mend(Expression, Decree),
}

/// One performance of one of the world's actions.
pub(crate) struct Beat {
    pub(crate) action: usize,
    pub(crate) arguments: Vec<Value>,
}

impl Step {
    /// From 1, in the order of the file.
    pub fn number(&self) -> usize {
        self.heading.number
    }

    pub fn label(&self) -> &str {
        &self.heading.label
    }

    pub fn span(&self) -> Range<usize> {
        self.heading.span.clone()
    }

    pub(crate) fn beats(&self) -> impl Iterator<Item = &Beat> {
        self.parts.iter().flat_map(|part| if let Part::Do(beats) = part { beats.as_slice() } else { &[] })
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.beats().flat_map(|beat| &beat.arguments).filter_map(Value::as_object)
    }
}

impl Troupe<'_> {
    /// What an object is a part of, or else itself.
    pub(crate) fn whole(self, object: ObjectId) -> ObjectId {
        self.content.with_owners(object).last().unwrap_or(object)
    }

    /// Planners change the case of names, and write `-` for `_`.
    pub fn find_object(self, name: &str) -> Result<ObjectId, Problem> {
        let plain = |name: &str| name.to_lowercase().replace(['-', ' '], "_");
        let alike = || {
            self.content
                .objects
                .iter()
                .position(|spec| plain(&spec.name) == plain(name))
                .map(ObjectId::authored)
        };
        self.content
            .find(name)
            .or_else(alike)
            .map_or_else(|| Scope::of_scenario(self.content).find_object(name), Ok)
    }

    fn beat(self, call: &Call) -> Result<Beat, Problem> {
        let unmapped = |word: &Word, what: &str, problem: Problem| {
            let message: String =
                format!("`{}` is not mapped, and the world has no {what} of that name", word.text);
            Problem { message, ..problem }
                .or_help("give the world's name for it in a file for `--map`")
                .at(word.span.clone())
        };
        let found: Result<usize, Problem> =
            self.actions.find(self.content, self.content.pack, &call.action.text);
        let position: usize = found.map_err(|problem| unmapped(&call.action, "action", problem))?;
        let action: &Action = &self.actions.0[position];
        let renamed: Call =
            Call { action: Word { text: action.name.short.clone(), span: 0..0 }, ..call.clone() };
        renamed
            .require_count(&action.parameters.iter().map(|(name, _)| name.as_str()).collect::<Vec<&str>>())?;
        let argument = |(word, (name, kind)): (&Word, &(String, Kind))| {
            if matches!(kind, Kind::Text) {
                return Ok(Value::text(&word.text));
            }
            let object: ObjectId =
                self.find_object(&word.text).map_err(|problem| unmapped(word, "object", problem))?;
            let misfit = || {
                format!(
                    "`{}` is no {}, which `{}` needs as its `{name}`",
                    word.text,
                    kind.name(self.content),
                    action.name
                )
            };
            kind.admits(self.content, object)
                .then(|| Value::object(object))
                .ok_or_else(|| Problem::new(misfit()).at(word.span.clone()))
        };
        Ok(Beat {
            action: position,
            arguments: call
                .arguments
                .iter()
                .zip(&action.parameters)
                .map(argument)
                .collect::<Result<_, _>>()?,
        })
    }

    /// Those of its arguments that its tree casts.
    fn cast(self, beat: &Beat) -> impl Iterator<Item = ObjectId> {
        let action: &Action = &self.actions.0[beat.action];
        let is_cast = move |name: &str| {
            self.repertoire.trees[action.tree]
                .parameters
                .iter()
                .any(|own| own.name == name && own.part.is_some())
        };
        action
            .parameters
            .iter()
            .zip(&beat.arguments)
            .filter(move |((name, _), _)| is_cast(name))
            .filter_map(|(_, value)| value.as_object())
    }

    fn step(self, draft: &DraftStep) -> Result<Step, Problem> {
        let scope: Scope<'_> = Scope::of_scenario(self.content);
        let here = |text: &str, problem: Problem| {
            problem.within(format_args!("in `{}`", text.replace('`', ""))).at(draft.heading.span.clone())
        };
        let check = |text: &String| {
            Expression::compile(text, &scope, Some(&ValueType::FLAG)).map_err(|problem| here(text, problem))
        };
        let decree = |fact: &String| Decree::compile(fact, &scope).map_err(|problem| here(fact, problem));
        let part = |part: &DraftPart| match part {
            DraftPart::Do(calls) => {
                calls.iter().map(|call| self.beat(call)).collect::<Result<_, _>>().map(Part::Do)
            }
            DraftPart::Make(fact) => decree(fact).map(Part::Make),
            DraftPart::Mend(wanted, fact) => Ok(Part::Mend(check(wanted)?, decree(fact)?)),
        };
        let find =
            |name: &String| self.find_object(name).map_err(|problem| problem.at(draft.heading.span.clone()));
        let mut step: Step = Step {
            heading: draft.heading.clone(),
            caption: draft.caption.clone(),
            after: draft.after.clone(),
            before: Vec::new(),
            is_guessed: draft.is_guessed,
            parts: draft.parts.iter().map(part).collect::<Result<_, _>>()?,
            checks: draft.checks.iter().map(check).collect::<Result<_, _>>()?,
            agent: draft.agent.as_ref().map(find).transpose()?,
            target: draft.target.as_ref().map(find).transpose()?,
            named: draft.named.iter().map(find).collect::<Result<_, _>>()?,
            claims: BTreeSet::new(),
        };
        let last: Option<[Option<ObjectId>; 2]> =
            step.beats().last().filter(|_| step.agent.is_none()).map(|beat| {
                let action: &Action = &self.actions.0[beat.action];
                [Some(action.agent), action.target].map(|position| beat.arguments.get(position?)?.as_object())
            });
        if let Some([agent, target]) = last {
            (step.agent, step.target) = (agent, step.target.or(target));
        }
        step.claims = step.beats().flat_map(|beat| self.cast(beat)).chain(step.agent).collect();
        Ok(step)
    }
}

impl Story {
    /// Spans are those of the plan.
    pub fn bind(draft: &Draft, troupe: Troupe<'_>) -> Result<Self, Vec<Problem>> {
        let (mut steps, mut faults): (Vec<Step>, Vec<Problem>) = Default::default();
        draft.steps.iter().for_each(|step| {
            troupe.step(step).map_or_else(|fault| faults.push(fault), |step| steps.push(step))
        });
        let decree = |fact: &String| Decree::compile(fact, &Scope::of_scenario(troupe.content));
        let mut opening: Vec<(Decree, bool)> =
            draft.setting.iter().filter_map(|fact| Some((decree(fact).ok()?, false))).collect();
        for fact in &draft.opening {
            decree(fact).map_or_else(
                |fault| faults.push(fault.within(fact).at(0..0)),
                |decree| opening.push((decree, true)),
            );
        }
        if !faults.is_empty() {
            return Err(faults);
        }
        // A step may change whatever it casts, and so the whole that this is a part of.
        let whole = |object: ObjectId| troupe.whole(object);
        let mut deriver: Deriver<ObjectId> = Deriver::new();
        for position in 0..steps.len() {
            let step: &mut Step = &mut steps[position];
            if draft.is_sequence || draft.is_checked {
                let read: Vec<ObjectId> = step.objects().map(whole).filter(|_| draft.is_sequence).collect();
                step.after.extend(deriver.add(position, read, step.claims.iter().copied().map(whole)));
            }
            step.after.clone().into_iter().for_each(|earlier| steps[earlier].before.push(position));
        }
        let Draft { title, flaw, is_sequence, is_checked, .. } = draft;
        Ok(Self {
            title: title.clone(),
            opening,
            steps,
            flaw: flaw.clone(),
            is_sequence: *is_sequence,
            is_checked: *is_checked,
        })
    }
}
