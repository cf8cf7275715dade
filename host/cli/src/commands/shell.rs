use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use storm_pack::SourceFile;
use storm_runtime::{KEYWORDS, Session, spell_name};
use storm_world::{Content, ObjectSpec, Problem};

use super::run::{answer, answer_standard_input, close, open};
use crate::Failure;
use crate::arguments::Play;
use crate::loading::{Choice, load_play};
use crate::output::{Output, clock};

const HELP: &str = "\
  ACTOR VERB TARGETS [name=value]   do something, and wait until it is done
  offers ACTOR                      what the actor can do now
  why ACTOR VERB TARGETS            why that cannot be done
  show OBJECT, show EXPRESSION      fields, parts and relations, or one value
  wait 2 s, wait until EXPRESSION   let time pass; it stands still between lines
  ACTOR stop, rewind 5 s, save FILE, load FILE, expect EXPRESSION, quit";

pub(crate) fn shell(arguments: &Play, output: &Output) -> Result<bool, Failure> {
    let (scenario, _, options) = load_play(arguments, &Choice::None)?;
    let mut session: Session<'_> = open(&scenario, options, output)?;
    let has_passed: bool = match std::io::stdin().is_terminal() {
        true => converse(&mut session, output)
            .map(|()| true)
            .map_err(|error| Failure::Machine(Problem::new(format!("the terminal failed: {error}"))))?,
        false => answer_standard_input(&mut session, output)?,
    };
    close(&session, has_passed, false, output);
    Ok(has_passed)
}

fn converse(session: &mut Session<'_>, output: &Output) -> rustyline::Result<()> {
    let config: Config = Config::builder()
        .completion_type(CompletionType::List)
        .auto_add_history(true)
        .max_history_size(1000)?
        .build();
    let mut editor: Editor<Names, FileHistory> = Editor::with_config(config)?;
    editor.set_helper(Some(Names(session.world().content().clone())));
    // History is a convenience, so a home folder that cannot be used is no error.
    let history: Option<PathBuf> = std::env::home_dir().map(|home| home.join(".storm_history"));
    history.iter().for_each(|file| _ = editor.load_history(file));
    let world = session.world();
    let actors: Vec<String> = world
        .objects()
        .filter(|object| world.is_humanoid(*object))
        .take(1)
        .map(|actor| spell_name(&world.name(actor)))
        .collect();
    output.text(&format!(
        "\nTry `offers {}`. Tab completes, `help` lists the rest, and `quit` leaves.",
        actors.first().map_or("ACTOR", String::as_str)
    ));
    for number in 1.. {
        let line: String = match editor.readline(&format!("{}> ", clock(session.world().tick()))) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error),
        };
        history.iter().for_each(|file| _ = editor.append_history(file));
        match line.trim() {
            "quit" | "exit" => break,
            "help" | "?" => output.text(&format!("  {HELP}")),
            _ => _ = answer(session, Ok(SourceFile::new("<prompt>", &line, number)), output),
        }
    }
    Ok(())
}

/// Completes keywords, verbs, objects, parts, fields and parameters, by where the word stands.
struct Names(Arc<Content>);

impl Names {
    fn candidates(&self, before: &str, word: &str) -> Vec<String> {
        let (content, catalog) = (&self.0, &self.0.catalog);
        let mut earlier: Vec<&str> =
            before.rsplit('&').next().unwrap_or_default().split_whitespace().collect();
        let is_first: bool = before.trim().is_empty();
        let is_expression: bool =
            before.split_whitespace().next().is_some_and(|first| ["expect", "show", "wait"].contains(&first));
        earlier.retain(|word| !KEYWORDS.contains(word));
        let owner: Option<&ObjectSpec> =
            word.rsplit_once('.').and_then(|(owner, _)| content.spec(content.find(owner)?));
        let mut names: Vec<String> = Vec::new();
        if earlier.len() == 1 && !is_expression {
            return catalog.verbs().map(|verb| verb.name.clone()).chain(["stop".to_owned()]).collect();
        }
        let level = content
            .objects
            .iter()
            .filter(|spec| spec.owner == owner.and_then(|owner| content.find(&owner.name)));
        names.extend(level.map(|spec| spell_name(&spec.name)));
        match owner {
            Some(owner) if is_expression => {
                let interfaces = owner.makeup.kinds.iter().flat_map(|kind| catalog.kind(*kind).interfaces());
                let fields = interfaces
                    .flat_map(|interface| &catalog.interface(interface).fields)
                    .filter(|field| !field.detail && !field.hidden);
                names.extend(fields.map(|field| format!("{}.{}", owner.name, field.name)));
            }
            None if is_expression => names.extend(
                catalog
                    .kinds()
                    .filter(|(_, kind)| kind.is_relation())
                    .map(|(_, kind)| format!("{}(", kind.name)),
            ),
            None if is_first => names.extend(KEYWORDS.into_iter().chain(["help", "quit"]).map(str::to_owned)),
            None => {
                for verb in catalog.verbs().filter(|verb| {
                    earlier.get(1) == Some(&verb.name.as_str()) && earlier.len() >= 2 + verb.targets.len()
                }) {
                    names.extend(verb.parameters.iter().map(|parameter| {
                        format!("{}=", catalog.kind(verb.kind).fields[parameter.column].name)
                    }));
                }
            }
            Some(_) => {}
        }
        names
    }
}

impl Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        position: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let before: &str = line[..position]
            .trim_end_matches(|next: char| next.is_alphanumeric() || matches!(next, '_' | '.'));
        let word: &str = &line[before.len()..position];
        let mut names: Vec<String> = self.candidates(before, word);
        names.retain(|name| name.trim_start_matches('`').starts_with(word));
        names.sort();
        names.dedup();
        Ok((before.len(), names))
    }
}

impl rustyline::hint::Hinter for Names {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Names {}

impl rustyline::validate::Validator for Names {}

impl rustyline::Helper for Names {}
