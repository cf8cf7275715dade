use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};
use storm_pack::SourceFile;
use storm_runtime::{Session, spell_name};
use storm_world::{Problem, World};

use super::completion::Names;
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
    if std::io::stdin().is_terminal() {
        let interruption: Arc<AtomicBool> = options.interruption.clone();
        // Without the handler Ctrl-C ends the shell instead of the line, which is no reason not to start.
        _ = ctrlc::set_handler(move || interruption.store(true, Ordering::Relaxed));
    }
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
    let world: &World = session.world();
    let actor: String = world
        .objects()
        .find(|object| world.is_humanoid(*object))
        .map_or("ACTOR".to_owned(), |actor| spell_name(&world.name(actor)));
    output.text(&format!("\nTry `offers {actor}`. Tab completes, `help` lists the rest, and `quit` leaves."));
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
