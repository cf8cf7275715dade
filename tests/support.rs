use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};

use serde_json::Value;
use storm_pack::{Loader, Scenario, Target};
use storm_sandbox::{Compiler, Sandbox};
use storm_sim::{Input, Simulation};
use storm_world::{Audience, Expression, Request, Scope};
use tempfile::TempDir;

pub(crate) use crate::reference::{reference, skip};

const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/plugin-cache");

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// A file of this repository, spelled so that it can stand in TOML.
pub(crate) fn file(path: &str) -> String {
    repository().join(path).display().to_string().replace('\\', "/")
}

/// One of the committed testing and example plugins.
pub(crate) fn plugin(name: &str) -> Vec<u8> {
    fs::read(file(&format!("tests/scenarios/plugins/{name}.wasm"))).unwrap()
}

/// A process that ends with the test.
pub(crate) struct Stopped(pub(crate) Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// An empty folder to run `storm` in, and another for its settings.
pub(crate) struct Desk(TempDir, TempDir);

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Desk {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap(), TempDir::new().unwrap())
    }

    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self::new();
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    #[track_caller]
    pub(crate) fn replace(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert_says(&text, &[old]);
        self.write(name, text.replacen(old, new, 1));
    }

    pub(crate) fn copy_folder(&self, from: &str, to: &str) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let name = format!("{to}/{}", entry.file_name().display());
            match entry.path().is_dir() {
                true => self.copy_folder(&entry.path().display().to_string(), &name),
                false => self.write(&name, fs::read(entry.path()).unwrap()),
            }
        }
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_storm"));
        command.args(arguments).current_dir(self.0.path()).env("STORM_CACHE", CACHE).env_remove("STORM_LOG");
        command.env("STORM_CONFIG", self.1.path());
        // The crates that every Rust plugin needs are built once, not for each run of the tests.
        command.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/plugin-builds"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn storm(&self, arguments: &[&str]) -> Run {
        self.piping(arguments, "")
    }

    pub(crate) fn piping(&self, arguments: &[&str], input: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let run = Run {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        };
        assert!((0..=3).contains(&run.status), "{run:#?}");
        run
    }

    /// Answers each line of `script`, in JSON.
    pub(crate) fn play(&self, scenario: &str, script: &str) -> Run {
        self.piping(&["run", scenario, "--script", "-", "--json"], script)
    }

    pub(crate) fn load(&self, name: &str) -> Arc<Scenario> {
        load(&self.path(name))
    }
}

impl Run {
    /// Runs a command with no input. One that a signal ends has the status -1.
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.stdin(Stdio::null()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    pub(crate) fn events(&self, name: &str) -> Vec<Value> {
        let all: Vec<Value> = self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(all.last().unwrap()["event"], "end");
        all.into_iter().filter(|event| event["event"] == name).collect()
    }

    pub(crate) fn end(&self) -> Value {
        self.events("end").remove(0)
    }

    /// What `show`, `why` and `offers` gave.
    pub(crate) fn results(&self) -> Vec<Value> {
        self.events("done").into_iter().filter_map(|done| done.get("result").cloned()).collect()
    }
}

#[track_caller]
pub(crate) fn assert_says(text: impl ToString, pieces: &[&str]) {
    let text = text.to_string();
    pieces.iter().for_each(|piece| assert!(text.contains(piece), "`{piece}` is not in:\n{text}"));
}

pub(crate) static LOADER: LazyLock<Mutex<Loader>> =
    LazyLock::new(|| Mutex::new(Loader::new(Compiler::new(Some(Path::new(CACHE))).unwrap())));

pub(crate) fn load(name: &Path) -> Arc<Scenario> {
    let loaded =
        LOADER.lock().unwrap().load(&Target::Scenario(Target::find(name).unwrap().scenario().unwrap()));
    assert!(loaded.diagnostics.is_empty(), "{}", loaded.diagnostics[0].render(false));
    loaded.scenario.unwrap()
}

pub(crate) fn start(scenario: &Scenario) -> Simulation {
    Simulation::start(scenario.simulation_inputs(), 0, Box::new(Sandbox::new(&scenario.plugins))).unwrap().0
}

/// The input for a line such as `ana grasp hammer`.
pub(crate) fn asking(simulation: &Simulation, line: &str) -> Input {
    let words: Vec<&str> = line.split(' ').collect();
    let find = |name: &&str| simulation.world().content().find(name).unwrap();
    let request = Request {
        actor: find(&words[0]),
        verb: words[1].to_owned(),
        targets: words[2..].iter().map(find).collect(),
        settings: Vec::new(),
    };
    Input { requests: vec![request], ..Input::default() }
}

pub(crate) fn value(simulation: &Simulation, text: &str) -> storm_world::Value {
    let expression =
        Expression::compile(text, &Scope::of_scenario(simulation.world().content()), None).unwrap();
    simulation.world().evaluate(&expression, Audience::Author).unwrap()
}

pub(crate) fn wait(simulation: &mut Simulation, ticks: u32) {
    (0..ticks).for_each(|_| drop(simulation.tick(&Input::default())));
}

/// The fenced blocks of a Markdown text, each with what follows its opening fence.
pub(crate) fn code_blocks(markdown: &str) -> Vec<(&str, &str)> {
    markdown.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect()
}

/// The text of `workshop/plug` as a lone file, which ends in its objects.
pub(crate) fn plug_scenario() -> String {
    let text = fs::read_to_string(file("content/workshop/plug.toml")).unwrap();
    format!("imports = ['workshop']\n{}", text.split("[cameras]").next().unwrap())
}

/// Runs a script under `tests`, which needs that package, and demands that it pass. Gives whether it could be run.
#[track_caller]
pub(crate) fn node(package: &str, script: &str, arguments: &[&str]) -> bool {
    let probe = Command::new("node").args(["-e", &format!("require.resolve('{package}')")]).output();
    if !probe.is_ok_and(|own| own.status.success()) {
        skip(&format!("node, or {package} in NODE_PATH, is missing"));
        return false;
    }
    let output = Command::new("node").arg(file(&format!("tests/{script}"))).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    true
}
