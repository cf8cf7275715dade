//! Reads a mapping file, which maps a story's names to a world's.

use itertools::Itertools;
use storm_staging::{Lexicon, Vocabulary};
use storm_story::{ActionMapping, Call, Mapping, ParameterKind, PredicateMapping, StoryContext, Task, Word};
use storm_world::Problem;

use crate::tree::{Item, Log, Text};
use crate::{Diagnostic, keys};

/// A mapping, and where its names were written, so that they can be checked once the world is known.
#[derive(Default)]
pub(super) struct MapFile {
    pub(super) mapping: Mapping,
    objects: Vec<[Text; 2]>,
    /// The keys of actions and predicates.
    keys: Vec<Text>,
    /// Each line that an action is mapped to, and whether the line is only an action's name.
    lines: Vec<(Text, bool)>,
}

/// Reads a key such as `travel ?who ?from ?to` as its name and its variables.
fn pattern(key: &Text) -> Result<(String, Vec<String>), Diagnostic> {
    let call = key.locate(Call::read(&key.value, 0..key.value.len()))?;
    match call.arguments.iter().find(|word| !word.text.starts_with('?')) {
        Some(Word { text, span }) => {
            let problem = Problem::new(format!("a variable starts with `?`, and `{text}` does not"));
            Err(key.report(problem.at(span.clone())))
        }
        None => Ok((call.action.key(), call.arguments.iter().map(|word| word.key()).collect())),
    }
}

/// Reads a text, and checks that it uses no other variables than these.
fn text_with_variables(item: &Item, variables: &[String]) -> Result<Text, Diagnostic> {
    let text = item.text()?;
    match Mapping::unknown_variable(&text.value, variables) {
        Some((start, name)) => {
            let problem = Problem::unknown("variable", name, variables)
                .or_help("the key lists them: `\"travel ?who ?to\" = …`");
            Err(text.report(problem.at(start..start + name.len())))
        }
        None => Ok(text),
    }
}

impl MapFile {
    pub(super) fn read(root: &Item, vocabulary: &Vocabulary, log: &mut Log) -> Self {
        log.check_keys(root, &keys::MAPPING);
        let mut file = Self::default();
        for (key, item) in log.entries(root, "objects") {
            let Some(value) = log.ok_or_record(item.text()) else { continue };
            if file.mapping.objects.insert(key.value.to_lowercase(), value.value.clone()).is_some() {
                log.push(key.error(format!("`{}` is mapped twice: case does not count", key.value)));
            }
            file.objects.push([key.clone(), value]);
        }
        for (key, item) in log.entries(root, "predicates") {
            let Some((name, variables)) = log.ok_or_record(pattern(key)) else { continue };
            if let Some(text) = log.ok_or_record(text_with_variables(item, &variables)) {
                file.mapping.predicates.insert(name, PredicateMapping { variables, text: text.value });
            }
            file.keys.push(key.clone());
        }
        for (key, item) in log.entries(root, "actions") {
            let Some((name, variables)) = log.ok_or_record(pattern(key)) else { continue };
            let action = file.read_action(item, variables, vocabulary, log);
            if file.mapping.actions.insert(name.clone(), action).is_some() {
                log.push(key.error(format!("`{name}` is mapped twice")));
            }
            file.keys.push(key.clone());
        }
        file
    }

    fn read_action(
        &mut self,
        item: &Item,
        variables: Vec<String>,
        vocabulary: &Vocabulary,
        log: &mut Log,
    ) -> ActionMapping {
        let lines = log.alone_or_at(item, "do", &keys::MAPPED_ACTION).map(|all| {
            let lines = all.items().iter().map(|line| text_with_variables(line, &variables));
            lines.filter_map(|line| log.ok_or_record(line)).collect_vec()
        });
        for line in lines.iter().flatten() {
            self.lines.push((line.clone(), variables.is_empty() && !line.value.contains([' ', '('])));
        }
        let [agent, target, caption] = ["agent", "target", "caption"].map(|key| {
            log.read(item, key, |value| text_with_variables(value, &variables)).map(|text| text.value)
        });
        let gestures: Vec<_> = vocabulary.gesture_names().map(|name| (name, name)).collect();
        ActionMapping {
            lines: lines.map(|lines| lines.into_iter().map(|line| line.value).collect()),
            gesture: log.choice(item, "gesture", "gesture", &gestures).map(str::to_owned),
            variables: Some(variables).filter(|variables| !variables.is_empty()),
            agent,
            target,
            caption,
        }
    }

    /// Checks that the objects and actions that names are mapped to exist in the world.
    pub(super) fn check_world(&self, context: StoryContext<'_>, has_objects: bool, log: &mut Log) {
        for [_, value] in self.objects.iter().filter(|_| has_objects) {
            log.ok_or_record(value.locate(context.find_object(&value.value)));
        }
        for (line, is_bare) in self.lines.iter().filter(|(line, _)| !line.value.starts_with("make ")) {
            let check = || {
                let call = Call::read(&line.value, 0..line.value.len())?;
                let action = context.actions.find(context.content, context.content.pack, &call.action.text);
                let action = action.map_err(|problem| problem.at(call.action.span.clone()))?;
                let parameters = &context.actions.0[action].parameters;
                for (word, (_, kind)) in call.arguments.iter().zip(parameters) {
                    if has_objects && !word.text.starts_with('?') && !matches!(kind, ParameterKind::Text) {
                        context.find_object(&word.text).map_err(|problem| problem.at(word.span.clone()))?;
                    }
                }
                if *is_bare { Ok(()) } else { call.require_count(parameters.iter().map(|(name, _)| name)) }
            };
            log.ok_or_record(line.locate(check()));
        }
    }

    /// Checks that each mapped name is in the domain or the problem, and that each object is mapped to a type
    /// that can be staged.
    pub(super) fn check_staged(&self, task: &Task, cast: &[String], lexicon: &Lexicon, log: &mut Log) {
        for [key, value] in &self.objects {
            if !cast.contains(&key.value.to_lowercase()) {
                log.push(key.unknown("object", cast));
            } else if lexicon.type_names().all(|type_name| type_name != value.value) {
                let problem = Problem::unknown("type", &value.value, lexicon.type_names());
                let help = "with no `--world`, each object is mapped to a type";
                log.push(value.report(problem.or_help(help)));
            }
        }
        for key in &self.keys {
            if let Ok((name, _)) = pattern(key)
                && !task.mentions(&name)
            {
                log.push(key.error(format!("the domain has no `{name}` in use")));
            }
        }
    }
}
