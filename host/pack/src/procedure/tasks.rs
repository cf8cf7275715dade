//! Reads one step's task, and its instruction, hint, warning and picture.

use itertools::Itertools;
use storm_procedure::{Formula, Picture, Question, Task};
use storm_world::catalog::Verb;
use storm_world::{Expression, Problem, Scalar, Syntax, ValueType};

use super::outline::Outline;
use super::{Builder, Names, positive};
use crate::limits::PICTURE_BYTES;
use crate::quantity::{expression_text, quantity, ticks};
use crate::tree::{Item, Text};

impl Builder<'_> {
    pub(super) fn describe(
        &mut self,
        name: &Text,
        table: &Item,
        position: usize,
        names: &Names<'_>,
        outline: &Outline<'_>,
    ) {
        let is_leaf = table.get("goal").or(table.get("do")).is_some();
        let plain = is_leaf.then(|| Text { value: name.value.replace(['_', '{', '}'], " "), ..name.clone() });
        let say = ["ask", "say"].iter().find_map(|key| self.log.read(table, key, Item::text)).or(plain);
        self.procedure.steps[position].say =
            say.and_then(|text| self.words(&text, outline.message_id("step", &name.value), names));
        let hint = self.log.read(table, "hint", Item::text);
        self.procedure.steps[position].hint =
            hint.and_then(|text| self.words(&text, outline.message_id("hint", &name.value), names));
        let warning = self.log.read(table, "warning", Item::text);
        self.procedure.steps[position].warning =
            warning.and_then(|text| self.words(&text, outline.message_id("warning", &name.value), names));
        let picture = self.log.read(table, "picture", Item::text);
        self.procedure.steps[position].picture = picture.and_then(|path| self.picture(&path, outline));
    }

    fn picture(&mut self, path: &Text, outline: &Outline<'_>) -> Option<usize> {
        let file = outline.document.path(path);
        if let Some(known) = self.pictures.iter().position(|other| *other == file) {
            return Some(known);
        }
        let bytes = self.sources.read(&file, outline.document.pack.as_ref(), PICTURE_BYTES);
        let bytes = self.log.ok_or_record(path.locate(bytes))?.into_owned();
        let media_type = match bytes.as_slice() {
            [0x89, b'P', b'N', b'G', ..] => Ok("image/png"),
            [0xff, 0xd8, 0xff, ..] => Ok("image/jpeg"),
            _ => Err(path.error(format!("`{file}` is neither a PNG nor a JPEG picture"))),
        };
        self.procedure.pictures.push(Picture { media_type: self.log.ok_or_record(media_type)?, bytes });
        self.pictures.push(file);
        Some(self.pictures.len() - 1)
    }

    /// Reads `tool` as one condition. It lists objects or types, any of which is accepted.
    pub(super) fn tool(&mut self, table: &Item, names: &Names<'_>) -> Option<Formula> {
        let tools = self.log.texts(table, "tool");
        let names = Names { scope: names.scope.clone().with("the tool", ValueType::OBJECT), ..names.clone() };
        let test = |tool: &Text| {
            let by_name = format!("`the tool` == {}", tool.value);
            let by_type = format!("is(`the tool`, {})", tool.value);
            let compile = |text: &str| Expression::compile(text, &names.scope, Some(&ValueType::FLAG));
            match (compile(&by_name), compile(&by_type)) {
                (Ok(_), _) => Ok(by_name),
                (_, Ok(_)) => Ok(by_type),
                (Err(problem), _) => Err(tool.origin.report(problem)),
            }
        };
        let tests: Vec<String> =
            tools.iter().map(|tool| self.log.ok_or_record(test(tool))).collect::<Option<_>>()?;
        self.formula(&Text { value: tests.join(" || "), origin: tools.first()?.origin.clone() }, &names, None)
    }

    pub(super) fn task(
        &mut self,
        name: &Text,
        table: &Item,
        position: usize,
        names: &Names<'_>,
        outline: &Outline<'_>,
    ) {
        let task = match (table.get("do"), table.get("ask")) {
            (Some(_), _) => self.verb_task(table, names),
            (_, Some(_)) => self.question(name, table, names, outline).map(Task::Ask),
            _ => Some(Task::Reach),
        };
        let goal = self.formula_at(table, "goal", names, Some(&ValueType::FLAG));
        let step = &mut self.procedure.steps[position];
        step.task = task.unwrap_or(Task::Reach);
        step.goal = goal;
        step.hold = self.log.read(table, "hold", ticks).unwrap_or(0);
    }

    /// Reads `do`: a verb and its targets, written as in a script.
    fn verb_task(&mut self, table: &Item, names: &Names<'_>) -> Option<Task> {
        let text = self.log.read(table, "do", Item::text)?;
        let (verb, mut rest) =
            text.value.trim().split_once(char::is_whitespace).unwrap_or((text.value.trim(), ""));
        let catalog = &self.content.catalog;
        let overloads: Vec<&Verb> = catalog.verbs().filter(|candidate| candidate.name == verb).collect();
        if overloads.is_empty() {
            let problem = Problem::unknown("verb", verb, catalog.verbs().map(|known| &known.name));
            return self
                .log
                .fail(text.report(problem.or_help("write the verb and its targets, with no actor")));
        }
        let mut targets = Vec::new();
        while !rest.trim().is_empty() {
            let parsed = Syntax::parse_start(rest).map_err(|problem| text.origin.report(problem));
            let (target, later) = rest.split_at(self.log.ok_or_record(parsed)?.1);
            if target.contains('=') {
                return self.log.fail(
                    text.error("a step's `do` takes no values").help("state the result as its `goal`"),
                );
            }
            let target = Text { value: target.trim().to_owned(), origin: text.origin.clone() };
            targets.push(self.formula(&target, names, Some(&ValueType::OBJECT))?);
            rest = later;
        }
        if overloads.iter().all(|overload| overload.targets.len() != targets.len()) {
            let usages =
                overloads.iter().map(|overload| format!("`{}`", catalog.usage(overload))).join(" or ");
            let error = text.error(format!("`{verb}` does not take these targets"));
            self.log.push(error.help(format!("write {usages}")));
        }
        let times = self.log.read(table, "times", positive).unwrap_or(1);
        Some(Task::Do { verb: verb.to_owned(), targets, times })
    }

    fn question(
        &mut self,
        name: &Text,
        table: &Item,
        names: &Names<'_>,
        outline: &Outline<'_>,
    ) -> Option<Question> {
        let listed = self.keyed_texts(table, "choices");
        let mut choices = Vec::new();
        for (key, text) in &listed {
            let id = outline.message_id("choice", &format!("{}-{}", name.value, key.value));
            choices.push((key.value.clone(), self.words(text, id, names)?));
        }
        let missing = || Err(name.error("a question needs an `answer`"));
        let mut text = self.log.ok_or_record(table.get("answer").map_or_else(missing, expression_text))?;
        let is_choice = |answer: &str| listed.iter().any(|(key, _)| key.value == answer);
        if is_choice(&text.value) {
            text.value = format!("'{}'", text.value.replace('\'', "\\'"));
        } else if !listed.is_empty() {
            let quoted = text.value.split(['\'', '"']).skip(1).step_by(2);
            let is_word = text.value.chars().all(|next| next.is_alphanumeric() || next == '_');
            let results = quoted.filter(|_| !text.value.contains("=="));
            let stray =
                results.chain(is_word.then_some(text.value.as_str())).find(|result| !is_choice(result));
            if let Some(stray) =
                stray.filter(|_| !is_word || Expression::compile(&text.value, &names.scope, None).is_err())
            {
                let problem = Problem::unknown("choice", stray, listed.iter().map(|(key, _)| &key.value));
                return self.log.fail(text.report(problem));
            }
        }
        let Some(answer) = self.formula(&text, names, (!listed.is_empty()).then_some(&ValueType::TEXT))
        else {
            let help = "an answer is a choice's name, or an expression such as `true`, `5 mm` or `'SAE 30'`";
            self.log.0.last_mut()?.help = Some(help.to_owned());
            return None;
        };
        let kind = answer.expression.value_type();
        if kind.is_list || kind.scalar == Scalar::Vector {
            self.log.push(text.error(format!("an answer cannot be {kind}")));
        }
        let within = self.log.read(table, "within", |item| quantity(item, kind));
        let within = within.map_or(0.0, |value| value.as_number().abs());
        Some(Question { choices, within, tries: self.log.read(table, "tries", positive), answer })
    }
}
