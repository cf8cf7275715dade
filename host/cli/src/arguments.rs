use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

/// A host for interactive 3D scenarios.
#[derive(Parser)]
#[command(name = "storm", version, after_help = "Example:\n  storm run workshop")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Print one JSON object per line
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run a scenario without a window, as fast as it can, and print its timeline
    #[command(
        after_help = "Examples:\n  storm run workshop\n  storm run bench.toml --script job.script --for 60s"
    )]
    Run(Run),
    /// Type script lines at a prompt, with completion and history
    #[command(after_help = "Example:\n  storm shell workshop/plug")]
    Shell(Play),
    /// Report every fault in a pack or a scenario, and in its scripts
    #[command(after_help = "Example:\n  storm check my_pack")]
    Check {
        /// A pack's folder, a TOML file, or a built-in name
        path: PathBuf,
    },
    /// Run each scenario's own script, and the scripts under `tests`
    #[command(after_help = "Example:\n  storm test workshop")]
    Test {
        /// A pack's folder, a TOML file, or a built-in name
        pack: PathBuf,
    },
    /// List the built-in scenarios
    #[command(after_help = "Example:\n  storm list")]
    List,
    /// Describe types, capacities, relations and verbs, as their plugins declare them
    #[command(
        after_help = "Examples:\n  storm doc\n  storm doc screw\n  storm doc power_unit --pack workshop"
    )]
    Doc {
        /// What to describe. Without it, everything is listed
        name: Option<String>,
        /// Include what this pack or scenario brings
        #[arg(long, default_value = "standard")]
        pack: PathBuf,
    },
    /// Start a pack, with a scenario, a type, a verb and a test
    #[command(after_help = "Example:\n  storm new my_pack && storm run my_pack")]
    New {
        /// A folder that is empty, or does not exist yet
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(Args)]
pub(crate) struct Play {
    /// A TOML file, a pack's folder, or a built-in name such as `workshop/plug`
    pub(crate) scenario: PathBuf,
    /// The seed of all chance, in place of the scenario's own
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// Play this actor alone, as a trainee who sees no hidden field
    #[arg(long = "as", value_name = "ROLE")]
    pub(crate) player: Option<String>,
}

#[derive(Args)]
pub(crate) struct Run {
    #[command(flatten)]
    pub(crate) play: Play,
    /// Play this in place of the scenario's own script. With `-`, answer standard input line by line
    #[arg(long, value_name = "FILE")]
    pub(crate) script: Option<PathBuf>,
    /// Run for exactly this much simulated time, such as `60s`
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    pub(crate) duration: Option<u64>,
    /// Report how long ticks took
    #[arg(long)]
    pub(crate) stats: bool,
}

fn duration(text: &str) -> Result<u64, String> {
    storm_runtime::duration(text).map_err(|problem| {
        problem.help.map_or(problem.message.clone(), |help| format!("{}; {help}", problem.message))
    })
}
