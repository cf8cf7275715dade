//! Puts one step of a procedure into words, and finds the things that it is about.

use std::collections::BTreeSet;

use storm_language::Localizer;
use storm_procedure::{Formula, Progress, Task, TextFormula};
use storm_protocol::{Motion, Operation, OutlineStep, StepKind, ThingId, Warning, Work};
use storm_world::{ObjectId, Scalar, World};

use crate::presenter::{object, thing_id};
use crate::work::things_of_step;

const SUBJECTS_AT_MOST: usize = 12;

pub(super) fn describe(
    position: usize,
    progress: &Progress,
    world: &World,
    localizer: &Localizer,
) -> OutlineStep {
    let procedure = progress.procedure();
    let step = &procedure.steps[position];
    let words = |text: &TextFormula| localizer.localize(&progress.fill(text, world));
    let condition = |formula: &Formula| in_words(formula.expression.text(), world, localizer);
    let kind = match &step.task {
        Task::Sequence if step.is_repeat => StepKind::Repeat,
        Task::Sequence => StepKind::Sequence,
        Task::AnyOrder => StepKind::AnyOrder,
        Task::OneOf => StepKind::OneOf,
        Task::Repeat(until) => StepKind::RepeatUntil(condition(until)),
        Task::Reach | Task::Do { .. } => StepKind::Action,
        Task::Ask(question) if question.answer.expression.value_type().scalar == Scalar::Flag => {
            StepKind::Question([true, false].map(|flag| yes_or_no(flag, localizer)).into())
        }
        Task::Ask(question) => {
            StepKind::Question(question.choices.iter().map(|(_, text)| words(text)).collect())
        }
    };
    let role = step.role.filter(|_| procedure.actors().len() > 1);
    let bound = step.binds.iter().map(|variable| &procedure.variables[*variable]);
    let readings = bound.filter(|variable| variable.definition.expression.value_type().is_numeric());
    OutlineStep {
        parent: step.parent,
        children: step.children.clone(),
        kind,
        text: step.say.as_ref().map(words),
        hint: step.hint.as_ref().map(words),
        warning: step.warning.as_ref().map(|warning| Warning { text: words(warning), is_minor: false }),
        role: role.map(|role| localizer.word(&procedure.roles[role].name)),
        condition: step.when.as_ref().map(condition),
        is_optional: step.is_optional,
        picture: procedure.with_ancestors(position).find_map(|group| procedure.steps[group].picture),
        readings: readings.map(|variable| localizer.word(variable.name())).collect(),
        subjects: subjects(position, progress, world),
    }
}

pub(crate) fn yes_or_no(flag: bool, localizer: &Localizer) -> String {
    localizer.text(if flag { "film-yes" } else { "film-no" }, &[])
}

/// A look at a thing that nobody touches.
pub(super) fn look(part: ThingId, tick: u64) -> Operation {
    Operation { work: Work::on(part), verb: String::new(), from: tick, until: tick, motion: Motion::Stays }
}

/// A look at each thing that the step names. A goal about all things of a type names none, but reads each.
pub(super) fn subjects(position: usize, progress: &Progress, world: &World) -> Vec<Operation> {
    let mut things = things_of_step(position, progress, world);
    let step = &progress.procedure().steps[position];
    if let (Task::Do { .. }, Some(goal)) = (&step.task, &step.goal) {
        let named = progress.with_closure(goal, world, |goal| goal.objects(world));
        for thing in named
            .into_iter()
            .filter(|object| !world.is_humanoid(*object))
            .filter_map(|object| thing_id(world, object))
        {
            things.extend((!things.contains(&thing)).then_some(thing));
        }
    }
    if things.is_empty() {
        let read: BTreeSet<_> =
            progress.reads(position, world).iter().filter_map(|read| read.object).collect();
        let is_whole = |object: &ObjectId| {
            !world.content().with_owners(*object).skip(1).any(|owner| read.contains(&owner))
        };
        let wholes = read.iter().copied().filter(|object| is_whole(object) && !world.is_humanoid(*object));
        things.extend(wholes.filter_map(|object| thing_id(world, object)));
    }
    things.retain(|thing| world.exists(object(*thing)));
    things.into_iter().take(SUBJECTS_AT_MOST).map(|thing| look(thing, world.tick())).collect()
}

/// Spells a condition for somebody who does not know the expression language.
fn in_words(expression: &str, world: &World, localizer: &Localizer) -> String {
    let word = |id: &str| localizer.text(id, &[]);
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.');
    let name = |path: &str| {
        let ends = path.match_indices('.').map(|(end, _)| end).chain([path.len()]).rev();
        let mut objects = ends.filter_map(|end| Some((world.content().find(&path[..end])?, &path[end..])));
        let (object, fields) = objects.next().map_or((None, path), |(object, rest)| (Some(object), rest));
        let label = object.map(|object| localizer.datum(&world.mention(object)));
        let fields = fields.split('.').filter(|field| !field.is_empty()).map(|field| localizer.word(field));
        label.into_iter().chain(fields).collect::<Vec<_>>().join(" ")
    };
    let signs = [
        ("&&", word("manual-and")),
        ("||", word("manual-or")),
        ("<=", "≤".to_owned()),
        (">=", "≥".to_owned()),
        ("==", "=".to_owned()),
        ("!=", "≠".to_owned()),
        ("!", word("manual-not") + " "),
        (" - ", " − ".to_owned()),
        ("`", String::new()),
    ];
    let mut text = String::new();
    let mut rest = expression;
    while let Some(first) = rest.chars().next() {
        let token =
            &rest[..rest.find(|letter| !is_in_name(letter)).unwrap_or(rest.len()).max(first.len_utf8())];
        let (length, words) = match signs.iter().find(|(sign, _)| rest.starts_with(sign)) {
            Some((sign, words)) => (sign.len(), words.clone()),
            None if first.is_ascii_digit() => (token.len(), localizer.number(token.to_owned())),
            None if is_in_name(first) => (token.len(), name(token)),
            None => (token.len(), token.to_owned()),
        };
        text += &words;
        rest = &rest[length..];
    }
    text
}
