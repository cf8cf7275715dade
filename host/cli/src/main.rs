//! The `storm` command.

mod arguments;
mod commands;
mod files;
#[cfg(feature = "viewer")]
mod film;
mod loading;
mod memory;
mod models;
mod output;
mod signals;

use std::io::IsTerminal;
use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;
use output::Output;
use storm_pack::Diagnostic;
use storm_world::Problem;
use tracing_subscriber::EnvFilter;

#[global_allocator]
static ALLOCATOR: memory::Allocator = memory::Allocator;

/// Why a command could not do its work.
enum Failure {
    /// The input is wrong.
    Input(Vec<Diagnostic>),
    /// This machine lacks something, such as a program, a display or disk space.
    Machine(Problem),
}

impl Failure {
    fn machine(message: impl Into<String>, help: Option<&str>) -> Self {
        Self::Machine(Problem::new(message).help(help.map(str::to_owned)))
    }

    #[cfg(not(feature = "viewer"))]
    fn no_viewer() -> Self {
        Self::machine("this Storm was built without its viewer", Some("build it with the default features"))
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::Input(diagnostics)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(vec![diagnostic])
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Diagnostic::from(problem).into()
    }
}

fn main() -> ExitCode {
    let filter = EnvFilter::try_from_env("STORM_LOG").unwrap_or_else(|_| EnvFilter::new("storm=info"));
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    logs.without_time().with_target(false).with_ansi(std::io::stderr().is_terminal()).init();

    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") => {
            let problem = Problem::new(error.to_string().trim_start_matches("error: ").trim());
            return fail(&Output::new(true), &[problem.into()], 2);
        }
        Err(error) => error.exit(),
    };
    let output = Output::new(arguments.json);
    memory::prepare(arguments.json);
    if arguments.exit_with_input {
        std::thread::spawn(|| {
            _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
            std::process::exit(1)
        });
    }
    if !matches!(arguments.command, Command::Serve(_)) {
        signals::install();
    }
    let has_passed =
        limit_threads().map_err(Failure::from).and_then(|()| commands::execute(&arguments.command, &output));
    if matches!(has_passed, Err(Failure::Machine(_))) {
        arguments.command.recording().into_iter().for_each(files::recording::remove_if_empty);
    }
    match has_passed {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(Failure::Input(diagnostics)) => fail(&output, &diagnostics, 2),
        Err(Failure::Machine(problem)) => fail(&output, &[problem.into()], 3),
    }
}

fn limit_threads() -> Result<(), Problem> {
    let parse = |text: String| {
        let count = text.trim().parse().ok().filter(|count| (1..=1024).contains(count));
        count.ok_or_else(|| Problem::new(format!("STORM_THREADS is a number from 1 to 1024, not `{text}`")))
    };
    let chosen =
        std::env::var("STORM_THREADS").ok().filter(|text| !text.is_empty()).map(parse).transpose()?;
    let affordable = memory::affordable_threads();
    let Some(count) = chosen.into_iter().chain(affordable).min() else { return Ok(()) };
    match rayon::ThreadPoolBuilder::new().num_threads(count).build_global() {
        Err(_) if affordable.is_some() => memory::exit_out_of_memory(),
        pool => pool.map_err(|error| Problem::new(format!("cannot start {count} threads: {error}"))),
    }
}

fn fail(output: &Output, diagnostics: &[Diagnostic], status: u8) -> ExitCode {
    output.errors(diagnostics);
    output.end(false, serde_json::json!({ "errors": diagnostics.len() }), "");
    ExitCode::from(status)
}
