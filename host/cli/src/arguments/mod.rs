//! The command line. Doc comments in these types are the help text that users see.
mod classroom;
mod tree;

use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
pub(crate) use classroom::{Join, Reporting, Serve};
use storm_training::{DEFAULT_BUDGET, Mode};
pub(crate) use tree::GivenArguments;

/// A host for interactive 3D scenarios.
#[derive(Parser)]
#[command(name = "storm", version, after_help = "Example:\n  storm run workshop")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Print one JSON object per line
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Exit once standard input closes, so that a command cannot outlive the program that started it
    #[arg(long, global = true, hide = true)]
    pub(crate) exit_with_input: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run a scenario without a window, as fast as it can, and print its timeline
    #[command(
        after_help = "Examples:\n  storm run workshop\n  storm run bench.toml --script job.script --for 60s"
    )]
    Run(Run),
    /// Type script lines at a prompt, with completion and history. It reloads on save
    #[command(after_help = "Example:\n  storm shell workshop/plug")]
    Shell(Shell),
    /// Open a scenario in a 3D window, and work in it with the mouse. It reloads on save
    #[command(
        after_help = "Examples:\n  storm view workshop\n  storm view workshop/plug --camera follow --write-script job.script"
    )]
    View(View),
    /// Draw a scenario or a glTF model to a PNG file, with no display
    #[command(
        after_help = "Examples:\n  storm shot workshop -o leak.png --at 37s --camera supply.b\n  storm shot pump.glb -o pump.png"
    )]
    Shot(Shot),
    /// Record a scenario as a film, with no display. A procedure is shown step by step, close up
    #[command(
        after_help = "Examples:\n  storm film workshop/filter --mode demonstrate --voice -o job.mp4\n  storm film market -o market.gif --for 20s --camera stalls --size 640x360"
    )]
    Film(Film),
    /// Write a scenario's procedure as an illustrated manual, in one HTML file that prints well
    #[command(after_help = "Example:\n  storm manual workshop/filter -o filter.html --lang fr")]
    Manual(Manual),
    /// Perform a story or a planner's plan, check it, and film it
    #[command(
        after_help = "Examples:\n  storm story western/holdup --film holdup.mp4\n  storm story sas_plan --domain domain.pddl --problem problem.pddl --stills board"
    )]
    Story(Box<Story>),
    /// Show that a scenario's procedure can be finished, or where it sticks
    #[command(
        after_help = "Examples:\n  storm verify workshop/filter\n  storm verify job.toml -o job.script"
    )]
    Verify(Verify),
    /// Run a recording again, and check that it comes out the same
    #[command(
        after_help = "Example:\n  storm run workshop/filter --demo --record a.rec && storm replay a.rec --view"
    )]
    Replay(Replay),
    /// Write the debrief of a recording, as one HTML page or as xAPI statements
    #[command(after_help = "Examples:\n  storm report a.rec -o a.html\n  storm report a.rec --xapi")]
    Report(Debrief),
    /// Hold a class: run each trainee's world, record every attempt, and serve the trainer's page
    #[command(
        after_help = "Examples:\n  storm serve workshop\n  storm serve workshop/filter --mode assess --roster class.csv --host 0.0.0.0"
    )]
    Serve(Box<Serve>),
    /// Make a course in a browser, with no text editor
    #[command(after_help = "Examples:\n  storm studio my_course\n  storm studio depot/plug.toml --port 8200")]
    Studio {
        /// A pack's folder, or one of its scenarios. A folder that does not exist is started as a new pack
        pack: PathBuf,
        /// The port to listen on, on this machine only. The default is a free one
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
    /// Join a class by its link, in a window or with a script. It needs no copy of the pack
    #[command(
        after_help = "Examples:\n  storm join LINK --name \"Your name\"\n  storm join LINK --script job.script"
    )]
    Join(Join),
    /// Report every fault in a pack or a scenario, and in its scripts, and list missing translations
    #[command(after_help = "Example:\n  storm check my_pack")]
    Check {
        /// A pack's folder, a bundle, a TOML file, or a built-in name
        #[arg(default_value = ".")]
        path: PathBuf,
        /// List what this language lacks, besides those that it has catalogues for
        #[arg(long = "lang", value_name = "TAG")]
        language: Option<String>,
        /// Also list the translations that Storm itself and the imported packs lack
        #[arg(long = "all")]
        lists_imports: bool,
    },
    /// Run each scenario's own script, and the scripts under `tests`
    #[command(after_help = "Example:\n  storm test workshop")]
    Test {
        /// A pack's folder, a bundle, a TOML file, or a built-in name
        #[arg(default_value = ".")]
        pack: PathBuf,
    },
    /// List the built-in scenarios
    #[command(after_help = "Example:\n  storm list")]
    List,
    /// Describe types, capacities, relations, verbs, nodes and trees, as their plugins declare them
    #[command(
        after_help = "Examples:\n  storm doc\n  storm doc screw\n  storm doc power_unit --pack workshop\n  storm doc --pack trades -o library.html"
    )]
    Doc {
        /// What to describe. Without it, everything is listed
        name: Option<String>,
        /// Include what this pack or scenario brings
        #[arg(long, default_value = "standard")]
        pack: PathBuf,
        /// Write everything as one web page, with a picture of each type
        #[arg(short, long, value_name = "FILE", conflicts_with = "name")]
        output: Option<PathBuf>,
    },
    /// Start a pack, with a scenario, a type, a verb and a test
    #[command(
        after_help = "Examples:\n  storm new my_pack && storm run my_pack\n  storm new --from gearbox.glb"
    )]
    New(New),
    /// Make one reproducible file of a pack and those that it imports, which every command accepts
    #[command(after_help = "Example:\n  storm bundle my_pack -o my_pack.storm && storm run my_pack.storm")]
    Bundle {
        /// A pack's folder
        pack: PathBuf,
        /// The bundle to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Start, build, test and inspect plugins
    #[command(subcommand, after_help = "Example:\n  storm plugin new bearing && storm plugin test bearing")]
    Plugin(PluginCommand),
    /// Check or dry-run a file of behavior trees, or export the nodes for Groot2
    #[command(subcommand, after_help = "Example:\n  storm tree check patrol.xml")]
    Tree(TreeCommand),
    /// Print the script with which a shell completes Storm's commands and flags
    #[command(after_help = "Example:\n  source <(storm completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Write JSON Schemas of the TOML formats, with which editors complete and check them
    #[command(after_help = "Example:\n  storm schemas my_pack/.schemas")]
    Schemas {
        /// The folder to write them to
        #[arg(default_value = ".schemas")]
        folder: PathBuf,
    },
}

impl Command {
    /// The file that `--record` names.
    pub(crate) fn recording(&self) -> Option<&Path> {
        let record = match self {
            Self::Run(Run { record, .. })
            | Self::Shell(Shell { record, .. })
            | Self::View(View { record, .. }) => record,
            Self::Story(story) => &story.record,
            _ => return None,
        };
        record.file.as_deref()
    }
}

#[derive(Subcommand)]
pub(crate) enum TreeCommand {
    /// Report every fault in a file of trees, and list the nodes that nothing provides
    #[command(
        after_help = "Examples:\n  storm tree check patrol.xml\n  storm tree check patrol.xml --pack market"
    )]
    Check(TreeFile),
    /// Tick a tree with no world, and print the leaves of each tick. Verbs and unknown leaves succeed unless mocked
    #[command(
        after_help = "Examples:\n  storm tree run patrol.xml --ticks 12\n  storm tree run navigate.xml --mock FollowPath=RRF --set battery=0.2 --enum DOCKED=2"
    )]
    Run {
        #[command(flatten)]
        file: TreeFile,
        /// How many ticks, of a thirtieth of a second each
        #[arg(long, value_name = "N", default_value_t = 10)]
        ticks: u64,
        /// The tree to run, if not the file's main one
        #[arg(long, value_name = "ID")]
        tree: Option<String>,
        /// The seed of all chance
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
        #[command(flatten)]
        given: GivenArguments,
    },
    /// Write the nodes, verbs and trees that a pack can use as models, which Groot2 imports
    #[command(after_help = "Example:\n  storm tree palette --pack market -o palette.xml")]
    Palette {
        /// Include what this pack or scenario brings
        #[arg(long, default_value = "standard")]
        pack: PathBuf,
        /// The file to write, in place of standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

#[derive(Args)]
pub(crate) struct TreeFile {
    /// In BehaviorTree.CPP's XML, format 4 or 3
    pub(crate) file: PathBuf,
    /// The pack or scenario whose nodes, verbs and trees it may use, if not the one that it is in
    #[arg(long)]
    pub(crate) pack: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum PluginCommand {
    /// Start a plugin, with a capacity, a relation, a tree node, a scenario, a test and the SDK
    #[command(
        after_help = "Examples:\n  storm plugin new bearing\n  storm plugin new bearing --template python"
    )]
    New {
        /// A folder that is empty, or does not exist yet
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// The language to write it in
        #[arg(long, value_enum, default_value_t = Template::Rust, ignore_case = true)]
        template: Template,
    },
    /// Make the component, `DIR/<name of DIR>.wasm`. This runs code from the folder, and so trusts it
    #[command(after_help = "Example:\n  storm plugin build bearing")]
    Build {
        /// The plugin's folder
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Let Storm build in a plugin's folder, which runs code from it outside the sandbox. `new` and `build` imply it
    #[command(after_help = "Examples:\n  storm plugin trust bearing\n  storm plugin trust bearing --revoke")]
    Trust {
        /// The plugin's folder
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
        /// Stop trusting it
        #[arg(long)]
        revoke: bool,
    },
    /// Check that a plugin is fit to ship, and say what it costs. It is built first if its sources are newer, and its folder is trusted
    #[command(after_help = "Example:\n  storm plugin test bearing")]
    Test {
        /// The plugin's folder; or a pack, a bundle or a component
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// List what a component offers and needs
    #[command(after_help = "Example:\n  storm plugin info bearing/bearing.wasm")]
    Info {
        /// A component; or a plugin's folder, a pack or a bundle
        file: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Template {
    Rust,
    Js,
    Python,
}

#[derive(Args)]
pub(crate) struct Play {
    /// A TOML file, a pack's folder, a bundle, or a built-in name such as `workshop/plug`
    pub(crate) scenario: PathBuf,
    /// The seed of all chance, in place of the scenario's own
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// Play this role or actor, as a trainee who sees no hidden field. Virtual teammates take the other roles
    #[arg(long = "as", value_name = "ROLE")]
    pub(crate) players: Vec<String>,
    /// The tutor's: demonstrate, guide, practise or assess. Default practise
    #[arg(long, value_parser = mode)]
    pub(crate) mode: Option<Mode>,
    #[command(flatten)]
    pub(crate) language: Language,
}

#[derive(Args)]
pub(crate) struct Language {
    /// The language of labels, steps, refusals and hints, such as `fr`
    #[arg(long = "lang", value_name = "TAG")]
    pub(crate) tag: Option<String>,
}

#[derive(Args)]
pub(crate) struct Record {
    /// Record the run to this file as it happens, for `replay` and `report`. An earlier recording is kept, as `NAME.1.rec`
    #[arg(long = "record", value_name = "FILE")]
    pub(crate) file: Option<PathBuf>,
    /// Whose attempt the recording is of
    #[arg(long, value_name = "NAME", requires = "file")]
    pub(crate) trainee: Option<String>,
}

#[derive(Args)]
pub(crate) struct Shell {
    #[command(flatten)]
    pub(crate) play: Play,
    #[command(flatten)]
    pub(crate) record: Record,
}

#[derive(Args)]
pub(crate) struct Verify {
    /// A TOML file, a pack's folder, a bundle, or a built-in name such as `workshop/filter`
    pub(crate) scenario: PathBuf,
    /// The seed of all chance, in place of the scenario's own
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// How many interactions may be tried for one step
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
    pub(crate) budget: usize,
    /// Write the script that finishes to this file
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) language: Language,
}

#[derive(Args)]
pub(crate) struct Replay {
    /// What `--record` wrote
    pub(crate) file: PathBuf,
    /// Watch it in the window
    #[arg(long)]
    pub(crate) view: bool,
    #[command(flatten)]
    pub(crate) picture: Picture,
    #[command(flatten)]
    pub(crate) language: Language,
}

#[derive(Args)]
pub(crate) struct Debrief {
    /// What `--record` wrote
    pub(crate) file: PathBuf,
    /// The file to write. Default the recording's name with `.html`
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// Print the attempt as a JSON array of xAPI statements. -o takes them, unless it names an `.html` page
    #[arg(long)]
    pub(crate) xapi: bool,
    #[command(flatten)]
    pub(crate) language: Language,
    #[command(flatten)]
    pub(crate) reporting: Reporting,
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
    /// Reload files as they are saved. With no --for and no `--script -`, go on in real time until Ctrl-C
    #[arg(long)]
    pub(crate) watch: bool,
    /// Have the procedure demonstrated, in place of the scenario's own script, or after --script
    #[arg(long, conflicts_with = "players")]
    pub(crate) demo: bool,
    #[command(flatten)]
    pub(crate) record: Record,
    /// Report how long ticks took
    #[arg(long)]
    pub(crate) stats: bool,
}

#[derive(Args)]
pub(crate) struct Picture {
    /// One of the scenario's cameras; wide, front, back, left, right or top, each also as `top:THING`;
    /// follow or first-person, each also as `follow:ACTOR`; work; a thing's name; or `X,Y,Z:X,Y,Z` for an eye and a target
    #[arg(long, allow_hyphen_values = true)]
    pub(crate) camera: Option<String>,
    /// In pixels, such as `1280x720`
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) size: Option<[u32; 2]>,
    /// Low has no smoothing and coarser shadows. A window takes it by itself on a software adapter
    #[arg(long, value_parser = ["low", "high"])]
    pub(crate) quality: Option<String>,
}

#[derive(Args)]
pub(crate) struct View {
    #[command(flatten)]
    pub(crate) play: Play,
    /// Play this script as the window opens
    #[arg(long, value_name = "FILE")]
    pub(crate) script: Option<PathBuf>,
    /// On closing, write what was done to this new file, as a script that leads to the same state
    #[arg(long, value_name = "FILE")]
    pub(crate) write_script: Option<PathBuf>,
    /// The same as `--mode demonstrate`
    #[arg(long, conflicts_with = "mode")]
    pub(crate) demo: bool,
    #[command(flatten)]
    pub(crate) record: Record,
    #[command(flatten)]
    pub(crate) picture: Picture,
}

#[derive(Args)]
#[command(mut_arg("scenario", |scenario| scenario.value_name("SCENARIO|MODEL").help("A scenario as for `run`, or a glTF or GLB file")))]
pub(crate) struct Shot {
    #[command(flatten)]
    pub(crate) play: Play,
    /// The picture to write
    #[arg(short, long, value_name = "F.png")]
    pub(crate) output: PathBuf,
    /// The moment of the script or the clip, such as `12s` or `1:03.5`. Default the start, or with --script, its end
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub(crate) at: Option<u64>,
    /// Play this in place of the scenario's own script
    #[arg(long, value_name = "FILE")]
    pub(crate) script: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) picture: Picture,
    /// Draw an assembly's parts apart. Default the assembly with most parts
    #[arg(long, value_name = "THING", require_equals = true, conflicts_with = "section")]
    pub(crate) explode: Option<Option<String>>,
    /// Cut away the near side of an assembly or a model. Default the assembly with most parts
    #[arg(long, value_name = "THING", require_equals = true)]
    pub(crate) section: Option<Option<String>>,
    /// How far the section cuts, from 0 to 1
    #[arg(long, value_name = "SHARE", requires = "section", default_value = "0.5", value_parser = share)]
    pub(crate) depth: f32,
    /// For a model: the clip to play. With --at alone, it is the first
    #[arg(long, value_name = "NAME")]
    pub(crate) clip: Option<String>,
    #[command(flatten)]
    pub(crate) frame: Frame,
}

#[derive(Args)]
pub(crate) struct Film {
    #[command(flatten)]
    pub(crate) play: Play,
    /// The film to write: `.mp4`, `.mkv`, `.mov` or `.webm` through ffmpeg; `.gif`; or a folder, for PNG frames
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,
    /// Play this in place of the scenario's own script
    #[arg(long, value_name = "FILE")]
    pub(crate) script: Option<PathBuf>,
    /// Film this much simulated time, such as `60s`
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    pub(crate) duration: Option<u64>,
    #[command(flatten)]
    pub(crate) filming: Filming,
}

#[derive(Args)]
pub(crate) struct Manual {
    /// A TOML file, a pack's folder, a bundle, or a built-in name such as `workshop/filter`
    pub(crate) scenario: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "F.html")]
    pub(crate) output: PathBuf,
    #[command(flatten)]
    pub(crate) language: Language,
    /// Low is quicker to draw, with no smoothing and coarser shadows
    #[arg(long, value_parser = ["low", "high"])]
    pub(crate) quality: Option<String>,
}

#[derive(Args)]
pub(crate) struct Story {
    /// A story in TOML, a planner's output, or a built-in name such as `western/holdup`
    pub(crate) script: PathBuf,
    /// The scenario to perform it in. Default the story's own pack or else `western`, or with --domain, one that is built for it
    #[arg(long, value_name = "SCENARIO")]
    pub(crate) world: Option<PathBuf>,
    /// A TOML file that maps the story's names to the world's
    #[arg(long, value_name = "FILE")]
    pub(crate) map: Option<PathBuf>,
    /// A TOML file of facts that differ from the world's start
    #[arg(long, value_name = "FILE")]
    pub(crate) state: Option<PathBuf>,
    /// The PDDL domain, whose conditions and effects then count
    #[arg(long, value_name = "F", requires = "problem")]
    pub(crate) domain: Option<PathBuf>,
    /// The PDDL problem, whose goal is checked at the end
    #[arg(long, value_name = "F", requires = "domain")]
    pub(crate) problem: Option<PathBuf>,
    /// Write the guessed mapping to this file, in place of printing it
    #[arg(long, value_name = "FILE", requires = "domain", conflicts_with = "world")]
    pub(crate) write_map: Option<PathBuf>,
    /// The film to write: `.mp4`, `.mkv`, `.mov` or `.webm` through ffmpeg; `.gif`; or a folder, for PNG frames
    #[arg(long, value_name = "FILE")]
    pub(crate) film: Option<PathBuf>,
    /// Draw the partial order
    #[arg(long, value_name = "F.svg")]
    pub(crate) graph: Option<PathBuf>,
    /// Watch it in the window, cut as it plays
    #[arg(long, conflicts_with_all = ["film", "shots", "stills", "graph", "voice"])]
    pub(crate) view: bool,
    /// The seed of all chance, in place of the world's own
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    #[command(flatten)]
    pub(crate) record: Record,
    #[command(flatten)]
    pub(crate) language: Language,
    #[command(flatten)]
    pub(crate) filming: Filming,
}

#[derive(Args)]
pub(crate) struct Filming {
    /// Write the camera of each frame as a line of JSON. It needs no graphics
    #[arg(long, value_name = "FILE")]
    pub(crate) shots: Option<PathBuf>,
    /// Write a picture of each step to this folder, with a storyboard page
    #[arg(long, value_name = "DIR")]
    pub(crate) stills: Option<PathBuf>,
    /// Frames in a second. Default 24, or 10 for a GIF
    #[arg(long, visible_alias = "fps", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=120))]
    pub(crate) rate: Option<u32>,
    /// Write nothing on the picture. The subtitle file is still made
    #[arg(long)]
    pub(crate) no_captions: bool,
    /// Narrate a video: with espeak-ng in the film's language, with `espeak-ng:VOICE`, or with a Piper voice's `.onnx` file
    #[arg(long, value_name = "VOICE", num_args = 0..=1, default_missing_value = "espeak-ng")]
    pub(crate) voice: Option<String>,
    /// Leave out what comes before this moment, such as `12s`
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub(crate) from: Option<u64>,
    #[command(flatten)]
    pub(crate) picture: Picture,
}

/// How a model's numbers are to be read.
#[derive(Args)]
pub(crate) struct Frame {
    /// For a model: its unit of length, such as `mm`. Default metres, or millimetres if it would be over 150 m
    #[arg(long)]
    pub(crate) unit: Option<String>,
    /// For a model: the axis that points up. CAD programs often use z
    #[arg(long, value_name = "AXIS", value_parser = ["y", "z"], ignore_case = true)]
    pub(crate) up: Option<String>,
}

#[derive(Args)]
pub(crate) struct New {
    /// A folder that is empty, or does not exist yet. With --from, the default is the model's name, and a
    /// course that was drafted before is updated
    #[arg(value_name = "DIR", required_unless_present = "from")]
    pub(crate) folder: Option<PathBuf>,
    /// Draft a strip-down and rebuild course from a STEP, glTF or GLB file
    #[arg(long, value_name = "MODEL")]
    pub(crate) from: Option<PathBuf>,
    /// Draft the shortest job that renews this part instead
    #[arg(long, value_name = "PART", requires = "from")]
    pub(crate) replace: Option<String>,
    /// Take each sub-assembly of this name as one part. Can be repeated
    #[arg(long, value_name = "NAME", requires = "from")]
    pub(crate) whole: Vec<String>,
    /// Take each sub-assembly of this name apart, although it seems bought in. Can be repeated
    #[arg(long, value_name = "NAME", requires = "from")]
    pub(crate) apart: Vec<String>,
    /// Keep the parts of this name fixed, in place of the guessed base. Can be repeated
    #[arg(long, value_name = "NAME", requires = "from")]
    pub(crate) fixed: Vec<String>,
    /// Take these parts as one, which is named after the first. Can be repeated
    #[arg(long, value_name = "NAME+NAME", requires = "from")]
    pub(crate) join: Vec<String>,
    /// Say what a part and its copies are, such as `bolt=screw,M8,socket,25 Nm` or `knob=none`. Can be repeated
    #[arg(long, value_name = "NAME=KIND", requires = "from")]
    pub(crate) fastener: Vec<String>,
    /// Drop this option of the course's last import. Can be repeated
    #[arg(long, value_name = "OPTION", requires = "from", value_parser = ["replace", "whole", "apart", "fixed", "join", "fastener", "unit", "up"])]
    pub(crate) forget: Vec<String>,
    #[command(flatten)]
    pub(crate) frame: Frame,
}

pub(crate) fn mode(text: &str) -> Result<Mode, String> {
    Mode::named(text).ok_or_else(|| format!("there is {}", Mode::ALL.map(Mode::name).join(", ")))
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("give a number from 0 to 1, such as 0.4")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    const SIDES: std::ops::RangeInclusive<u32> = 16..=8192;
    let side = |side: &str| side.trim().parse().ok().filter(|side| SIDES.contains(side));
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| {
        format!("write it as `1280x720`, with each side from {} to {}", SIDES.start(), SIDES.end())
    })
}

fn duration(text: &str) -> Result<u64, String> {
    // Timelines print times as `MINUTES:SECONDS`, so that form is accepted too.
    let expanded = text.split_once(':').map(|(minutes, seconds)| format!("{minutes} min + {seconds} s"));
    storm_script::duration(expanded.as_deref().unwrap_or(text)).map_err(|problem| {
        problem.help.map_or(problem.message.clone(), |help| format!("{}; {help}", problem.message))
    })
}
