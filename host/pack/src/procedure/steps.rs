//! Expands groups, repeats and sub-procedures into steps.

use itertools::Itertools;
use storm_procedure::{Formula, Keep, Step, Task};
use storm_world::ValueType;

use super::outline::{GROUPS, Outline, kind_of};
use super::{Builder, Names, positive};
use crate::keys;
use crate::limits::{NESTING, STEPS};
use crate::quantity::{evaluate, expression_text, ticks};
use crate::tree::{Item, Text};

/// The state of expanding one use of an outline.
struct Expansion<'a> {
    outline: &'a Outline<'a>,
    /// The name and position of each step that has been added.
    made: Vec<(String, usize)>,
    /// Each step that has a `keep`. A group comes after the steps within it.
    kept: Vec<(usize, KeepSpec)>,
}

/// What a step inherits from the groups that it is in.
#[derive(Clone, Default)]
struct Inherited {
    parent: Option<usize>,
    prefix: String,
    role: Option<usize>,
    tool: Option<Formula>,
}

impl<'a> Builder<'a> {
    pub(super) fn expand_main(&mut self, outline: &'a Outline<'a>, names: &mut Names<'a>) {
        let root_step = self.add(String::new(), outline.table, &Inherited::default());
        self.procedure.steps[root_step].time_limit = self.log.read(outline.table, "time_limit", ticks);
        self.procedure.steps[root_step].binds_on_open = names.variables.clone();
        self.procedure.steps[root_step].allows =
            self.formulas_at(outline.table, "allows", names, Some(&ValueType::OBJECT));
        self.expand(outline, root_step, &Inherited::default(), names);
    }

    fn add(&mut self, id: String, table: &Item, inherited: &Inherited) -> usize {
        let position = self.procedure.steps.len();
        let id = self.unique_id(id);
        if let Some(parent) = inherited.parent {
            self.procedure.steps[parent].children.push(position);
        }
        self.procedure.steps.push(Step {
            id,
            parent: inherited.parent,
            end: position + 1,
            role: inherited.role,
            tool: inherited.tool.clone(),
            file: table.origin.file.name.clone(),
            line: table.origin.line(),
            ..Step::default()
        });
        position
    }

    /// Makes `root_step` the outline's top-level group, and adds the outline's steps and rules.
    fn expand(
        &mut self,
        outline: &'a Outline<'a>,
        root_step: usize,
        inherited: &Inherited,
        names: &mut Names<'a>,
    ) {
        let mut expansion = Expansion { outline, made: Vec::new(), kept: Vec::new() };
        self.group(outline.table, root_step, inherited, names, &mut expansion);
        let find = |name: &str| {
            expansion.made.iter().filter(|entry| entry.0 == name).map(|entry| entry.1).collect::<Vec<usize>>()
        };
        for (step, kept) in &expansion.kept {
            let until = match kept {
                KeepSpec::Until(until) => until,
                KeepSpec::Flag(flag) => {
                    self.keep(*step, if *flag { Keep::ToTheEnd } else { Keep::No });
                    continue;
                }
            };
            match find(&until.value).into_iter().find(|other| *other >= self.procedure.steps[*step].end) {
                Some(other) => {
                    self.procedure.steps[other].is_flexible = false;
                    self.keep(*step, Keep::Until(other));
                }
                None => {
                    self.log.push(until.error(format!("`{}` does not come after this step", until.value)))
                }
            }
        }
        let group = self.procedure.steps[root_step].parent.filter(|_| outline.is_only_rules());
        self.rules(outline, group.unwrap_or(root_step), names, &find);
    }

    /// Sets `keep` on a step and the steps within it. An inner step with its own `keep` was handled earlier,
    /// and is skipped.
    fn keep(&mut self, step: usize, keep: Keep) {
        for inner in self.procedure.span(step).filter(|inner| self.is_keep_settled.insert(*inner)) {
            let step = &mut self.procedure.steps[inner];
            step.keep = if matches!(step.task, Task::Reach) { keep } else { Keep::No };
        }
    }

    fn group(
        &mut self,
        table: &Item,
        position: usize,
        inherited: &Inherited,
        names: &mut Names<'a>,
        expansion: &mut Expansion<'a>,
    ) {
        let tasks = [Task::Sequence, Task::AnyOrder, Task::OneOf];
        let Some((key, task)) = GROUPS.into_iter().zip(tasks).find(|(key, _)| table.has(key)) else {
            return;
        };
        self.procedure.steps[position].task = task;
        let inherited = Inherited { parent: Some(position), ..inherited.clone() };
        for name in self.log.texts(table, key) {
            if let Some((name, table)) = expansion.outline.step(&name.value).filter(|_| self.has_room(&name))
            {
                self.step(name, table, &inherited, names, expansion);
            }
        }
        self.procedure.steps[position].end = self.procedure.steps.len();
        if self.log.read(table, "flexible", Item::flag).unwrap_or(false) {
            for child in self.procedure.steps[position].children.clone() {
                let step = &mut self.procedure.steps[child];
                step.is_flexible = is_plain_goal(step);
            }
        }
    }

    fn has_room(&mut self, at: &Text) -> bool {
        let is_full = self.procedure.steps.len() >= STEPS;
        if is_full && !std::mem::replace(&mut self.is_full, true) {
            let message = format!("with its repeats spelled out, a procedure can have {STEPS} steps at most");
            self.log.push(at.error(message));
        }
        !is_full
    }

    fn step(
        &mut self,
        name: &Text,
        table: &'a Item,
        inherited: &Inherited,
        names: &mut Names<'a>,
        expansion: &mut Expansion<'a>,
    ) {
        let mut inherited = inherited.clone();
        let roles = names.roles.iter().map(|(name, role)| (name.as_str(), *role)).collect_vec();
        inherited.role = self.log.choice(table, "role", "role", &roles).or(inherited.role);
        inherited.tool = self.tool(table, names).or(inherited.tool);
        let position = self.add(format!("{}{}", inherited.prefix, name.value), table, &inherited);
        expansion.made.push((name.value.clone(), position));
        let when = self.formula_at(table, "when", names, Some(&ValueType::FLAG));
        let allows = self.formulas_at(table, "allows", names, Some(&ValueType::OBJECT));
        let step = &mut self.procedure.steps[position];
        step.when = when;
        step.allows = allows;
        step.line = name.origin.line();
        step.is_optional = self.log.read(table, "optional", Item::flag).unwrap_or(false);
        step.time_limit = self.log.read(table, "time_limit", ticks);
        match table.get("repeat") {
            Some(repeat) => self.repeat((name, table, repeat), position, &inherited, names, expansion),
            None => self.body(name, table, position, &inherited, names, expansion),
        }
        self.procedure.steps[position].end = self.procedure.steps.len();
        let keep =
            |item: &Item| item.flag().map(KeepSpec::Flag).or_else(|_| item.text().map(KeepSpec::Until));
        expansion.kept.extend(self.log.read(table, "keep", keep).map(|keep| (position, keep)));
    }

    fn body(
        &mut self,
        name: &Text,
        table: &'a Item,
        position: usize,
        inherited: &Inherited,
        names: &mut Names<'a>,
        expansion: &mut Expansion<'a>,
    ) {
        self.describe(name, table, position, names, expansion.outline);
        match kind_of(table) {
            Some("run") => self.run(table, position, inherited, names),
            Some("goal" | "do" | "ask") => self.task(name, table, position, names, expansion.outline),
            _ => self.group(table, position, inherited, names, expansion),
        }
        let id = self.procedure.steps[position].id.clone();
        for (variable, item) in self.log.entries(table, "bind") {
            let text = self.log.ok_or_record(expression_text(item));
            if let Some(definition) = text.and_then(|text| self.formula(&text, names, None)) {
                let variable = self.declare(&variable.value, &id, definition, true, names);
                self.procedure.steps[position].binds.push(variable);
            }
        }
    }

    fn repeat(
        &mut self,
        (name, table, repeat): (&Text, &'a Item, &Item),
        position: usize,
        inherited: &Inherited,
        names: &mut Names<'a>,
        expansion: &mut Expansion<'a>,
    ) {
        let id = self.procedure.steps[position].id.clone();
        self.procedure.steps[position].is_repeat = true;
        let within = |prefix: String| Inherited { parent: Some(position), prefix, ..inherited.clone() };
        if repeat.has("until") {
            self.log.allow_only(repeat, keys::REPEAT_UNTIL);
            let pass = self.add(format!("{id}.pass"), table, &within(inherited.prefix.clone()));
            self.body(name, table, pass, inherited, names, expansion);
            let until = self.formula_at(repeat, "until", names, Some(&ValueType::FLAG));
            return self.procedure.steps[position].task = until.map(Task::Repeat).unwrap_or_default();
        }
        for (number, value) in (1..).zip(self.passes(repeat)) {
            if !self.has_room(name) {
                return;
            }
            let inherited = within(format!("{id}.{number}."));
            let outer = names.clone();
            let pass = self.add(format!("{id}.{number}"), table, &inherited);
            if let Some((variable, text)) = value
                && let Some(definition) = self.formula(&text, names, None)
            {
                let variable = self.declare(&variable, &inherited.prefix, definition, false, names);
                self.procedure.steps[pass].binds_on_open.push(variable);
            }
            self.body(name, table, pass, &inherited, names, expansion);
            // A variable that a pass binds stays in scope for later steps. If the pass binds none, its loop
            // variable ends with it.
            let declared = &names.variables[outer.variables.len()..];
            if declared.iter().all(|variable| !self.procedure.variables[*variable].is_bound_late) {
                *names = outer;
            }
        }
    }

    /// For each pass of a repeat, the name and value of its loop variable, if there is one.
    fn passes(&mut self, repeat: &Item) -> Vec<Option<(String, Text)>> {
        if !repeat.is_table() {
            return vec![None; self.log.ok_or_record(positive(repeat)).unwrap_or(0) as usize];
        }
        let is_list = repeat.has("in");
        self.log.allow_only(repeat, if is_list { keys::REPEAT_OVER_LIST } else { keys::REPEAT_OVER_RANGE });
        let range = ["from", "to", "by"].map(|key| self.log.read(repeat, key, expression_text));
        let values = match (repeat.get("in"), range) {
            (Some(list), _) => {
                list.items().iter().map(|item| self.log.ok_or_record(expression_text(item))).collect()
            }
            (None, [Some(from), Some(to), Some(by)]) => self.log.ok_or_record(range_values(&from, &to, &by)),
            _ => None,
        };
        let Some((variable, values)) = self.log.string(repeat, "for").zip(values) else {
            let help = "write a number, `{ until = … }`, `{ for = \"x\", in = […] }` or `{ for = \"x\", from = …, to = …, by = … }`";
            self.log.push(repeat.error("this does not say how to repeat").help(help));
            return Vec::new();
        };
        values.into_iter().map(|value| Some((variable.clone(), value))).collect()
    }

    fn run(&mut self, table: &Item, position: usize, inherited: &Inherited, names: &Names<'a>) {
        let Some(name) = self.log.read(table, "run", Item::text) else { return };
        let all = self.library.iter().filter_map(|outline| Some((outline, outline.name.as_ref()?)));
        let found = self.content.catalog.resolve("procedure", names.pack, &name.value, all);
        let found = self.log.ok_or_record(name.locate(found));
        let Some(outline @ Outline { name: Some(procedure_name), is_valid: true, .. }) = found else {
            return;
        };
        if self.call_stack.contains(&procedure_name.full) || self.call_stack.len() >= NESTING {
            let message =
                format!("the procedure `{procedure_name}` cannot run itself, or nest {NESTING} deep");
            return self.log.push(name.error(message));
        }
        let parameters = self.log.strings(outline.table, "parameters");
        let given = self.log.entries(table, "with");
        for (stray, _) in given.iter().filter(|(key, _)| !parameters.contains(&key.value)) {
            self.log.push(stray.unknown("parameter", &parameters));
        }
        let mut inner = self.names(procedure_name.pack);
        let id = self.procedure.steps[position].id.clone();
        for parameter in &parameters {
            let missing = || Err(name.error(format!("`{procedure_name}` needs `with.{parameter}`")));
            let item = given.iter().find(|(key, _)| key.value == *parameter).map(|(_, item)| item);
            let Some(text) = self.log.ok_or_record(item.map_or_else(missing, expression_text)) else {
                return;
            };
            let Some(definition) = self.formula(&text, names, None) else { return };
            let role = names.roles.iter().find(|role| role.0 == text.value);
            inner.roles.extend(role.map(|role| (parameter.clone(), role.1)));
            let variable = self.declare(parameter, &id, definition, false, &mut inner);
            self.procedure.steps[position].binds_on_open.push(variable);
        }
        if let Some(say) = self.log.read(outline.table, "say", Item::text).filter(|_| !table.has("say")) {
            self.procedure.steps[position].say =
                self.words(&say, format!("procedure-{procedure_name}"), &inner);
        }
        let errors_before = self.log.0.len();
        self.call_stack.push(procedure_name.full.clone());
        let inherited = Inherited { prefix: format!("{id}."), ..inherited.clone() };
        self.expand(outline, position, &inherited, &mut inner);
        self.call_stack.pop();
        let place = format!("{}:{}", name.origin.file.name, name.origin.line());
        for diagnostic in &mut self.log.0[errors_before..] {
            diagnostic.message += &format!(" (as it is run at {place})");
        }
    }
}

/// Whether a step asks only that its goal holds, so that the moment of its turn makes no difference to it.
fn is_plain_goal(step: &Step) -> bool {
    matches!(step.task, Task::Reach) && step.when.is_none() && step.hold == 0 && !step.is_optional
}

/// How a step's `keep` is written.
enum KeepSpec {
    Flag(bool),
    Until(Text),
}

fn range_values(from: &Text, to: &Text, by: &Text) -> Result<Vec<Text>, crate::Diagnostic> {
    let (first, kind) = evaluate(from, None)?;
    let [first, last, step] =
        [first, evaluate(to, Some(&kind))?.0, evaluate(by, Some(&kind))?.0].map(|value| value.as_number());
    let count = (last - first) / step;
    if !(0.0..STEPS as f64).contains(&count) || (count - count.round()).abs() > 1e-6 {
        return Err(by.error(format!("steps of this size do not lead from {} to {}", from.value, to.value)));
    }
    let value = |pass| Text { value: kind.unit.display(first + pass as f64 * step), ..from.clone() };
    Ok((0..=count.round() as usize).map(value).collect())
}
