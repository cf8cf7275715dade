//! Expands groups, repeats and sub-procedures into steps.

use storm_procedure::{Formula, Keep, Step, Task};
use storm_world::{Problem, Syntax, ValueType, constant};

use super::outline::{GROUPS, Outline, kind_of};
use super::{Builder, Names, positive};
use crate::keys;
use crate::limits::{NESTING, STEPS};
use crate::quantity::{expression_text, ticks};
use crate::tree::{Item, Text, Toml};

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
        inherited.parent.into_iter().for_each(|parent| self.procedure.steps[parent].children.push(position));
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
                Some(other) => self.keep(*step, Keep::Until(other)),
                None => self.log.0.push(
                    until.report(Problem::new(format!("`{}` does not come after this step", until.value))),
                ),
            }
        }
        self.rules(outline, root_step, names, &find);
    }

    /// Sets `keep` on a step and the steps within it. An inner step with its own `keep` was handled earlier,
    /// and is skipped.
    fn keep(&mut self, step: usize, keep: Keep) {
        for inner in self
            .procedure
            .span(step)
            .filter(|inner| self.is_keep_settled.insert(*inner))
            .collect::<Vec<usize>>()
        {
            let is_state = matches!(self.procedure.steps[inner].task, Task::Reach);
            self.procedure.steps[inner].keep = if is_state { keep } else { Keep::No };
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
        let Some((key, task)) = GROUPS.into_iter().zip(tasks).find(|(key, _)| table.get(key).is_some())
        else {
            return;
        };
        self.procedure.steps[position].task = task;
        for name in self.log.texts(table, key) {
            if let Some((name, table)) = expansion.outline.step(&name.value).filter(|_| self.has_room(&name))
            {
                self.step(
                    name,
                    table,
                    &Inherited { parent: Some(position), ..inherited.clone() },
                    names,
                    expansion,
                );
            }
        }
        self.procedure.steps[position].end = self.procedure.steps.len();
    }

    fn has_room(&mut self, at: &Text) -> bool {
        let is_full = self.procedure.steps.len() >= STEPS;
        if is_full && !std::mem::replace(&mut self.is_full, true) {
            self.log.0.push(at.report(Problem::new(format!(
                "with its repeats spelled out, a procedure can have {STEPS} steps at most"
            ))));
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
        let role = |item: &Item| {
            let role_name = item.text()?;
            let found = names.roles.iter().find(|(role, _)| *role == role_name.value).map(|(_, role)| *role);
            found.ok_or_else(|| {
                role_name.report(Problem::unknown(
                    "role",
                    &role_name.value,
                    names.roles.iter().map(|(role, _)| role),
                ))
            })
        };
        inherited.role = self.log.read(table, "role", role).or(inherited.role);
        inherited.tool = self.tool(table, names).or(inherited.tool);
        let position = self.add(format!("{}{}", inherited.prefix, name.value), table, &inherited);
        expansion.made.push((name.value.clone(), position));
        let when = self.formula_at(table, "when", names, Some(&ValueType::FLAG));
        let allows = self.formulas_at(table, "allows", names, Some(&ValueType::OBJECT));
        let step = &mut self.procedure.steps[position];
        (step.when, step.allows, step.line) = (when, allows, name.origin.line());
        step.is_optional = self.log.read(table, "optional", Item::flag).unwrap_or(false);
        step.time_limit = self.log.read(table, "time_limit", ticks);
        match table.get("repeat") {
            Some(repeat) => self.repeat((name, table, repeat), position, &inherited, names, expansion),
            None => self.body(name, table, position, &inherited, names, expansion),
        }
        self.procedure.steps[position].end = self.procedure.steps.len();
        match table.get("keep").map(|item| (item, &item.value)) {
            Some((_, Toml::Flag(flag))) => expansion.kept.push((position, KeepSpec::Flag(*flag))),
            Some((item, _)) => expansion
                .kept
                .extend(self.log.ok_or_record(item.text()).map(|until| (position, KeepSpec::Until(until)))),
            None => {}
        }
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
        let within = |prefix: String| Inherited { parent: Some(position), prefix, ..inherited.clone() };
        if repeat.get("until").is_some() {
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
            if let Some((variable, definition)) =
                value.and_then(|(variable, text)| Some((variable, self.formula(&text, names, None)?)))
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
        if repeat.table().is_err() {
            return vec![None; self.log.ok_or_record(positive(repeat)).unwrap_or(0) as usize];
        }
        let is_list = repeat.get("in").is_some();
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
            self.log
                .0
                .push(repeat.origin.report(Problem::new("this does not say how to repeat").or_help(help)));
            return Vec::new();
        };
        values.into_iter().map(|value| Some((variable.clone(), value))).collect()
    }

    fn run(&mut self, table: &Item, position: usize, inherited: &Inherited, names: &Names<'a>) {
        let Some(name) = self.log.read(table, "run", Item::text) else { return };
        let all = self.library.iter().filter_map(|outline| Some((outline, outline.name.as_ref()?)));
        let found = self.content.catalog.resolve("procedure", names.pack, &name.value, all);
        let found = self.log.ok_or_record(found.map_err(|problem| name.report(problem)));
        let Some((outline, procedure_name)) = found
            .filter(|outline| outline.is_valid())
            .and_then(|outline| Some((outline, outline.name.as_ref()?)))
        else {
            return;
        };
        if self.call_stack.contains(&procedure_name.full) || self.call_stack.len() >= NESTING {
            return self.log.0.push(name.report(Problem::new(format!(
                "the procedure `{procedure_name}` cannot run itself, or nest {NESTING} deep"
            ))));
        }
        let parameters = self.log.texts(outline.table, "parameters");
        let given = self.log.entries(table, "with");
        for (stray, _) in
            given.iter().filter(|(key, _)| parameters.iter().all(|parameter| parameter.value != key.value))
        {
            self.log.0.push(stray.report(Problem::unknown(
                "parameter",
                &stray.value,
                parameters.iter().map(|parameter| &parameter.value),
            )));
        }
        let mut inner = self.names(procedure_name.pack);
        let id = self.procedure.steps[position].id.clone();
        for parameter in &parameters {
            let missing = || {
                Err(name.report(Problem::new(format!("`{procedure_name}` needs `with.{}`", parameter.value))))
            };
            let item = given.iter().find(|(key, _)| key.value == parameter.value).map(|(_, item)| item);
            let Some(text) = self.log.ok_or_record(item.map_or_else(missing, expression_text)) else {
                return;
            };
            let Some(definition) = self.formula(&text, names, None) else { return };
            inner.roles.extend(
                names
                    .roles
                    .iter()
                    .find(|role| role.0 == text.value)
                    .map(|role| (parameter.value.clone(), role.1)),
            );
            let variable = self.declare(&parameter.value, &id, definition, false, &mut inner);
            self.procedure.steps[position].binds_on_open.push(variable);
        }
        if let Some(say) =
            self.log.read(outline.table, "say", Item::text).filter(|_| table.get("say").is_none())
        {
            self.procedure.steps[position].say =
                self.words(&say, format!("procedure-{procedure_name}"), &inner);
        }
        let errors_before = self.log.0.len();
        self.call_stack.push(procedure_name.full.clone());
        self.expand(
            outline,
            position,
            &Inherited { prefix: format!("{id}."), ..inherited.clone() },
            &mut inner,
        );
        self.call_stack.pop();
        let place = format!("{}:{}", name.origin.file.name, name.origin.line());
        self.log.0[errors_before..]
            .iter_mut()
            .for_each(|diagnostic| diagnostic.message += &format!(" (as it is run at {place})"));
    }
}

/// How a step's `keep` is written.
enum KeepSpec {
    Flag(bool),
    Until(Text),
}

fn range_values(from: &Text, to: &Text, by: &Text) -> Result<Vec<Text>, crate::Diagnostic> {
    let read = |text: &Text, wanted: Option<&ValueType>| {
        Syntax::parse(&text.value)
            .and_then(|syntax| constant(&syntax, wanted))
            .map_err(|problem| text.report(problem))
    };
    let (first, kind) = read(from, None)?;
    let [first, last, step] =
        [first, read(to, Some(&kind))?.0, read(by, Some(&kind))?.0].map(|value| value.as_number());
    let count = (last - first) / step;
    if !(0.0..STEPS as f64).contains(&count) || (count - count.round()).abs() > 1e-6 {
        return Err(by.report(Problem::new(format!(
            "steps of this size do not lead from {} to {}",
            from.value, to.value
        ))));
    }
    let value = |pass: usize| Text {
        value: kind.unit.display(first + pass as f64 * step),
        origin: from.origin.clone(),
    };
    Ok((0..=count.round() as usize).map(value).collect())
}
