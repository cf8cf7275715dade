//! Where things are in a pack's folder, and what a name on the command line means.

mod stories;

use std::path::{Path, PathBuf};

pub use stories::StoryFiles;
use storm_world::Problem;

use crate::document::{Document, DocumentKind};
use crate::tree::Log;
use crate::{Bundle, Diagnostic, Location, Sources};

pub(crate) const MANIFEST: &str = storm_files::bundle::PACK_MANIFEST;
pub(crate) const TYPES: &str = "types";
pub(crate) const TREES: &str = "trees";
const TESTS: &str = "tests";
const STORIES: &str = "stories";
pub(crate) const SCRIPT: &str = "script";

/// What to load: a pack's folder, or a scenario's file.
#[derive(Clone, Debug)]
pub enum Target {
    Pack(Location),
    Scenario(Location),
}

/// A script, and the scenario that it runs on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Test {
    pub scenario: Location,
    /// None for the scenario's own script.
    pub script: Option<Location>,
}

/// Each built-in scenario's name and file, and whether it is its pack's default.
pub fn built_in_scenarios() -> Vec<(String, Location, bool)> {
    let mut all = Vec::new();
    for pack in Location::built_in("").entries() {
        let default = default_scenario(&pack).ok();
        for file in scenarios(&pack) {
            all.push((format!("{pack}/{}", file.stem()), file.clone(), Some(file) == default));
        }
    }
    all
}

impl Target {
    /// Resolves a name from the command line. A pack or scenario on disk takes precedence over a built-in
    /// one.
    pub fn find(name: &Path) -> Result<Self, Diagnostic> {
        let text = name.to_string_lossy().replace('\\', "/").trim_end_matches('/').to_owned();
        let on_disk = Location::Disk(name.to_owned());
        let candidates = [
            on_disk.clone(),
            Location::Disk(PathBuf::from(format!("{text}.toml"))),
            Location::built_in(&text),
            Location::built_in(&format!("{text}.toml")),
        ];
        if let Some(file) = name.ancestors().skip(1).find(|file| Bundle::is_at(file)) {
            return Self::within_bundle(file, &name.strip_prefix(file).unwrap_or(name).to_string_lossy());
        }
        let mut found =
            candidates.iter().filter(|_| !text.is_empty()).filter_map(|each| Self::at(each).transpose());
        if let Some(target) = found.next() {
            return Ok(target?);
        }
        if on_disk.is_folder() && !scenarios(&on_disk).is_empty() {
            return Ok(Self::Pack(on_disk));
        }
        if on_disk.is_folder() {
            let message = format!("`{on_disk}` holds no pack: it has no `{MANIFEST}` and no scenario");
            return Err(Problem::new(message).into());
        }
        if on_disk.has_extension("toml") {
            return Err(on_disk.unreadable(&std::io::ErrorKind::NotFound.into()).into());
        }
        if !text.is_empty() && StoryFiles::find(name).is_file() {
            let problem = Problem::new(format!("`{text}` is a story, not a scenario"));
            return Err(problem.help(format!("perform it with `storm story {text}`")).into());
        }
        let built_in =
            built_in_scenarios().into_iter().flat_map(|(name, file, _)| [name, file.folder().to_string()]);
        let is_runnable = |entry: &Location| {
            entry.has_extension("toml") || entry.has_extension("storm") || entry.join(MANIFEST).is_file()
        };
        let nearby =
            on_disk.folder().entries().into_iter().filter(is_runnable).map(|entry| entry.to_string());
        let problem = Problem::unknown("scenario or pack", &text, built_in.chain(nearby));
        Err(problem.or_help("`storm list` shows the built-in scenarios").into())
    }

    /// Finds a scenario inside a bundle. `inner` starts from the main pack, or with a pack's name, as it does
    /// in messages.
    fn within_bundle(file: &Path, inner: &str) -> Result<Self, Diagnostic> {
        let root = Bundle::open(file)?;
        let spellings =
            [&root, &root.folder()].map(|base| [base.join(inner), base.join(&format!("{inner}.toml"))]);
        let found = spellings.iter().flatten().find_map(|each| Self::at(each).ok()?);
        let unknown = || Problem::unknown("scenario", inner, scenarios(&root).iter().map(Location::stem));
        found.ok_or_else(|| unknown().within(file.display()).into())
    }

    pub(crate) fn at(location: &Location) -> Result<Option<Self>, Problem> {
        if let Some(root) = Bundle::try_open(location) {
            return root.map(|root| Some(Self::Pack(root)));
        }
        Ok(match location.is_file() {
            true if location.name() == MANIFEST => Some(Self::Pack(location.folder())),
            true => Some(Self::Scenario(location.clone())),
            false => location.join(MANIFEST).is_file().then(|| Self::Pack(location.clone())),
        })
    }

    /// The folder of the target's pack, if there is a `pack.toml`.
    pub fn pack(&self) -> Option<Location> {
        match self {
            Self::Pack(folder) => folder.join(MANIFEST).is_file().then(|| folder.clone()),
            Self::Scenario(file) => enclosing_pack(file),
        }
    }

    pub fn location(&self) -> &Location {
        let (Self::Pack(location) | Self::Scenario(location)) = self;
        location
    }

    /// The scenario to run.
    pub fn scenario(&self) -> Result<Location, Vec<Diagnostic>> {
        let problem = match self {
            Self::Pack(folder) => return default_scenario(folder),
            Self::Scenario(file) if file.has_extension(SCRIPT) => {
                Problem::new(format!("`{file}` is a script, not a scenario"))
                    .help(format!("a script needs its scenario: `storm run SCENARIO --script {file}`"))
            }
            Self::Scenario(file) if file.has_extension("xml") => {
                let help = format!(
                    "run it by itself with `storm tree run {file}`, or list it under a scenario's `trees`"
                );
                Problem::new(format!("`{file}` holds trees, and is not a scenario")).help(help)
            }
            Self::Scenario(file) => return Ok(file.clone()),
        };
        Err(vec![problem.into()])
    }

    /// The scenarios of the target's pack.
    pub fn neighbours(&self) -> Vec<Location> {
        self.pack().iter().flat_map(scenarios).collect()
    }

    /// The scenario or pack that a script or a file of types belongs to.
    pub fn owner(&self) -> Option<Self> {
        let Self::Scenario(file) = self else { return None };
        if file.has_extension(SCRIPT) && file.sibling("toml").is_file() {
            return Some(Self::Scenario(file.sibling("toml")));
        }
        let is_piece = file.has_extension(SCRIPT)
            || file.has_extension("xml")
            || file.folder().canonical().name() == TYPES;
        enclosing_pack(file).filter(|_| is_piece).map(Self::Pack)
    }

    /// Every scenario with its own script, then the scripts under `tests`.
    pub fn tests(&self) -> (Vec<Test>, Vec<Diagnostic>) {
        let with_own_script = |scenario: Location| Test { scenario, script: None };
        let folder = match self {
            Self::Scenario(file) => return (vec![with_own_script(file.clone())], Vec::new()),
            Self::Pack(folder) => folder,
        };
        let all = scenarios(folder);
        let tests = folder.join(TESTS);
        let mut found: Vec<Test> =
            all.iter().cloned().chain(tests.files("toml")).map(with_own_script).collect();
        let mut add = |scenario: &Location, scripts: Vec<Location>| {
            found.extend(
                scripts.into_iter().map(|script| Test { scenario: scenario.clone(), script: Some(script) }),
            );
        };
        let mut errors = Vec::new();
        let mut for_default = tests.files(SCRIPT);
        for_default.retain(|script| !script.sibling("toml").is_file());
        if !all.is_empty() || !for_default.is_empty() {
            match default_scenario(folder) {
                Ok(scenario) => add(&scenario, for_default),
                // A pack with several scenarios needs a default only if a test script runs on the default.
                Err(all) => errors.extend(
                    all.into_iter().filter(|error| error.origin.is_some() || !for_default.is_empty()),
                ),
            }
        }
        for group in tests.entries().into_iter().filter(|group| !group.files(SCRIPT).is_empty()) {
            let beside = Some(tests.join(&format!("{}.toml", group.name()))).filter(Location::is_file);
            let unknown = || Problem::unknown("scenario", &group.name(), all.iter().map(Location::stem));
            match beside.iter().chain(&all).find(|scenario| scenario.stem() == group.name()) {
                Some(scenario) => add(scenario, group.files(SCRIPT)),
                None => errors.push(unknown().within(&group).into()),
            }
        }
        (found, errors)
    }
}

fn scenarios(pack: &Location) -> Vec<Location> {
    let others =
        [MANIFEST, "Cargo.toml", "pyproject.toml", "rustfmt.toml", "clippy.toml", "rust-toolchain.toml"];
    pack.files("toml").into_iter().filter(|file| !others.contains(&file.name().as_str())).collect()
}

/// The pack that holds a file, either directly or under its `tests`, `types`, `trees` or `stories`.
pub(crate) fn enclosing_pack(file: &Location) -> Option<Location> {
    let is_pack = |folder: &Location| folder.join(MANIFEST).is_file();
    let folders: Vec<Location> =
        std::iter::successors(Some(file.folder()), |folder| Some(folder.folder())).take(3).collect();
    let is_inner = |pair: &&[Location]| {
        [TESTS, TYPES, TREES, STORIES].contains(&pair[0].canonical().name().as_str()) && is_pack(&pair[1])
    };
    let outer = || folders.windows(2).find(is_inner).map(|pair| pair[1].clone());
    if is_pack(&folders[0]) { Some(folders[0].clone()) } else { outer() }
}

/// Reads one file outside a load, so that it is not added to any `Sources`.
pub(crate) fn peek(file: &Location, kind: DocumentKind, log: &mut Log) -> Option<Document> {
    Document::read(file, kind, enclosing_pack(file).as_ref(), None, &mut Sources::default(), log)
}

fn default_scenario(pack: &Location) -> Result<Location, Vec<Diagnostic>> {
    let all = scenarios(pack);
    let manifest = pack.join(MANIFEST);
    let mut named = None;
    if manifest.is_file() {
        let mut log = Log::default();
        let Some(document) = peek(&manifest, DocumentKind::Manifest, &mut log) else { return Err(log.0) };
        named = log.read(&document.root, "default", crate::tree::Item::text);
    }
    match (named, all.as_slice()) {
        (Some(name), _) => {
            let found = all.iter().find(|file| file.stem() == name.value || file.name() == name.value);
            found.cloned().ok_or_else(|| vec![name.unknown("scenario", all.iter().map(Location::stem))])
        }
        (None, [only]) => Ok(only.clone()),
        (None, []) => Err(vec![Problem::new(format!("`{pack}` has no scenario to run")).into()]),
        (None, [first, ..]) => {
            let help = format!("run one by name, such as `{first}`, or set `default` in `{MANIFEST}`");
            let problem = Problem::new(format!("`{pack}` has several scenarios and no default"));
            Err(vec![problem.help(help).into()])
        }
    }
}
