//! The commands. Each returns whether the script, test or check that it ran passed.

mod bundle;
mod check;
mod completion;
mod doc;
mod editors;
mod feed;
#[cfg(feature = "viewer")]
mod film;
mod join;
#[cfg(feature = "viewer")]
mod library;
mod list;
#[cfg(feature = "viewer")]
mod manual;
mod new;
#[cfg(feature = "viewer")]
mod picture;
mod plugin;
#[cfg(feature = "viewer")]
mod preview;
mod replay;
mod run;
mod serve;
mod shell;
#[cfg(feature = "viewer")]
mod shot;
mod story;
mod studio;
mod tree;
mod verify;
#[cfg(feature = "viewer")]
mod view;

use crate::Failure;
use crate::arguments::Command;
use crate::output::Output;

pub(crate) fn execute(command: &Command, output: &Output) -> Result<bool, Failure> {
    match command {
        Command::Run(arguments) => run::run(arguments, output),
        Command::Shell(arguments) => shell::shell(arguments, output),
        #[cfg(feature = "viewer")]
        Command::View(arguments) => view::view(arguments, output),
        #[cfg(feature = "viewer")]
        Command::Shot(arguments) => shot::shot(arguments, output),
        #[cfg(feature = "viewer")]
        Command::Film(arguments) => film::film(arguments, output),
        #[cfg(feature = "viewer")]
        Command::Manual(arguments) => manual::manual(arguments, output),
        #[cfg(not(feature = "viewer"))]
        Command::View(_) | Command::Shot(_) | Command::Film(_) | Command::Manual(_) => {
            Err(Failure::no_viewer())
        }
        Command::Story(arguments) => story::story(arguments, output),
        Command::Verify(arguments) => verify::verify(arguments, output),
        Command::Replay(arguments) => replay::replay(arguments, output),
        Command::Report(arguments) => replay::report(arguments, output),
        Command::Serve(arguments) => serve::serve(arguments, output),
        Command::Studio { pack, port } => studio::studio(pack, *port, output),
        Command::Join(arguments) => join::join(arguments, output),
        Command::Check { path, language, lists_imports } => {
            check::check(path, language.as_deref(), *lists_imports, output)
        }
        Command::Test { pack } => check::test(pack, output),
        Command::List => Ok(list::list(output)),
        #[cfg(feature = "viewer")]
        Command::Doc { pack, output: Some(file), .. } => library::write(pack, file, output),
        #[cfg(not(feature = "viewer"))]
        Command::Doc { output: Some(_), .. } => Err(Failure::no_viewer()),
        Command::Doc { name, pack, output: None } => doc::doc(name.as_deref(), pack, output),
        Command::New(arguments) => new::new(arguments, output),
        Command::Bundle { pack, output: file } => bundle::bundle(pack, file, output),
        Command::Completions { shell } => Ok(editors::completions(*shell, output)),
        Command::Schemas { folder } => editors::schemas(folder, output),
        Command::Tree(command) => tree::tree(command, output),
        Command::Plugin(command) => plugin::plugin(command, output),
    }
}
