//! `storm shell`: runs script lines from a prompt.
use std::io::IsTerminal;
use std::sync::{Arc, Mutex, mpsc};

use rustyline::error::ReadlineError;
use rustyline::{CompletionType, Config, Editor, ExternalPrinter};
use storm_authoring::ScriptChoice;
use storm_pack::SourceFile;
use storm_script::script_name;
use storm_session::Session;
use storm_world::Problem;

use super::completion::ShellCompleter;
use super::feed::Feed;
use super::run::{catch_interruptions, close_session, execute_line, execute_standard_input, open_session};
use crate::Failure;
use crate::arguments::Shell;
use crate::loading::{Playable, load_play};
use crate::output::{Output, clock};

const HELP: &str = "\
  ACTOR VERB TARGETS [name=value]   do something, and wait until it is done
  offers ACTOR                      what the actor can do now
  why ACTOR VERB TARGETS            why that cannot be done
  show OBJECT, show EXPRESSION      fields, parts and relations, or one value
  wait 2 s, wait until EXPRESSION   let time pass; it stands still between lines
  start TREE name=value …           begin an event, and wait until it is over
  trees AGENT, set AGENT name=value see an agent's trees, or set an entry
  checklist, hint ACTOR             where the procedure stands; what to do next
  ACTOR answer TEXT, rewind step    answer its question; start the step again
  draft NAME                        save what has been done as a procedure and a test
  ACTOR stop, rewind 5 s, save FILE, load FILE, expect EXPRESSION, quit";

pub(crate) fn shell(arguments: &Shell, output: &Output) -> Result<bool, Failure> {
    let mut playable = load_play(&arguments.play, &ScriptChoice::None)?;
    let file = playable.create_recording(&arguments.record)?;
    let Playable { scenario, options, reload_source: origin, .. } = playable;
    if std::io::stdin().is_terminal() {
        catch_interruptions(&options);
    }
    let mut session = open_session(&scenario, &options, Some(origin), file, output)?;
    let has_passed = match std::io::stdin().is_terminal() {
        true => prompt_loop(&mut session, output)
            .map(|()| true)
            .map_err(|error| Failure::Machine(Problem::new(format!("the terminal failed: {error}"))))?,
        false => execute_standard_input(&mut session, output)?,
    };
    close_session(&mut session, has_passed, false, output)
}

fn prompt_loop(session: &mut Session<'_>, output: &Output) -> rustyline::Result<()> {
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .auto_add_history(true)
        .max_history_size(1000)?
        .build();
    let mut editor = Editor::with_config(config)?;
    let scenario = Arc::new(Mutex::new(session.version().scenario.clone()));
    editor.set_helper(Some(ShellCompleter(scenario.clone())));
    let mut printer = editor.create_external_printer().ok();
    // History is a convenience, so a home folder that cannot be used is no error.
    let history = std::env::home_dir().map(|home| home.join(".storm_history"));
    history.iter().for_each(|file| _ = editor.load_history(file));
    let world = session.world();
    let actor = world
        .objects()
        .find(|object| world.is_humanoid(*object))
        .map_or("ACTOR".to_owned(), |actor| script_name(&world.name(actor)));
    output.text(&format!("\nTry `offers {actor}`. Tab completes, `help` lists the rest, and `quit` leaves."));
    let (prompts, prompt_receiver) = mpsc::channel::<String>();
    let lines = Feed::from(move |feeder| {
        for prompt in prompt_receiver {
            let line = editor.readline(&prompt);
            history.iter().for_each(|file| _ = editor.append_history(file));
            feeder.send(line);
        }
    });
    for number in 1.. {
        _ = prompts.send(format!("{}> ", clock(session.world().tick())));
        // A reload's messages are buffered, and printed above the line that is being typed.
        output.set_buffering(printer.is_some());
        let line = lines.next(session, |session| {
            scenario.lock().into_iter().for_each(|mut known| *known = session.version().scenario.clone());
            printer.iter_mut().zip(output.take_buffer()).for_each(|(printer, text)| _ = printer.print(text));
        });
        output.set_buffering(false);
        let line = match line {
            Some(Ok(line)) => line,
            Some(Err(ReadlineError::Interrupted)) => continue,
            None | Some(Err(ReadlineError::Eof)) => break,
            Some(Err(error)) => return Err(error),
        };
        match line.trim() {
            "quit" | "exit" => break,
            "help" | "?" => output.text(&format!("  {HELP}")),
            _ => _ = execute_line(session, Ok(SourceFile::new("<prompt>", &line, number)), output),
        }
    }
    Ok(())
}
