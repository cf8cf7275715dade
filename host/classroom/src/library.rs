//! The scenarios that a class can be given. They are read once, as the server starts.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use storm_language::Voice;
use storm_pack::{Diagnostic, Loaded, Loader, Location, Scenario, Target};
use storm_recording::{Content, Recording};
use storm_runtime::{Edition, Options, ReplayError, recorded_scenario};
use storm_training::Mode;
use storm_world::{ObjectId, Problem};

use crate::lock;
use crate::register::Assignment;

/// The hash of each file, by its path.
type Files = BTreeMap<String, String>;

/// By the main file and all the files that a recording has.
type Recorded = BTreeMap<(String, Files), Arc<Scenario>>;

pub(crate) struct Library {
    language: String,
    /// The first is the class's own.
    pub(crate) titles: Vec<Title>,
    loader: Mutex<(Loader, Recorded)>,
}

pub(crate) struct Title {
    pub(crate) name: String,
    pub(crate) scenario: Arc<Scenario>,
    /// The trainer's.
    pub(crate) voice: Voice,
    /// Without a procedure, its actors.
    pub(crate) roles: Vec<String>,
}

pub(crate) fn mode_named(name: &str) -> Result<Mode, Problem> {
    Mode::named(name).ok_or_else(|| Problem::unknown("mode", name, Mode::ALL.map(Mode::name)))
}

impl Title {
    pub(crate) fn words(&self) -> String {
        self.voice.language.translation("title").unwrap_or_else(|| self.scenario.title.clone())
    }

    pub(crate) fn check_language(&self, tag: &str) -> Result<(), Problem> {
        storm_language::Language::new(tag, &self.scenario.catalogues).map(drop)
    }

    /// Its own name for a role or an actor. With none, the first that is not `taken`.
    fn role(&self, wish: Option<&str>, taken: &[String]) -> Result<String, Problem> {
        let Some(wish) = wish else {
            let free: Option<&String> = self.roles.iter().find(|role| !taken.contains(role));
            return free
                .cloned()
                .ok_or_else(|| Problem::new(format!("{} has no role left to give", self.name)));
        };
        let is_meant = |role: &&String| {
            [role.to_lowercase(), self.voice.word(role).to_lowercase()].contains(&wish.to_lowercase())
        };
        let find = |name: &str| Edition::find_player(&self.scenario, name);
        let actor: ObjectId =
            find(wish).or_else(|problem| find(self.roles.iter().find(is_meant).ok_or(problem)?))?;
        let role: &str = self
            .roles
            .iter()
            .find(|role| find(role).is_ok_and(|own| own == actor))
            .map_or(wish, String::as_str);
        if taken.iter().any(|own| own == role) {
            return Err(Problem::new(format!("two of one team cannot both be `{role}`")));
        }
        Ok(role.to_owned())
    }

    /// `taken` are the roles of the rest of the team.
    pub(crate) fn assignment(
        &self,
        mode: Mode,
        role: Option<&str>,
        taken: &[String],
    ) -> Result<Assignment, Problem> {
        let (scenario, mode): (String, String) = (self.name.clone(), mode.name().to_owned());
        Ok(Assignment { scenario, mode, role: self.role(role, taken)?, team: None, seed: None })
    }
}

impl Library {
    /// With the scenario, it takes those of the same pack that load.
    pub(crate) fn open(loader: Loader, scenario: &Path, language: &str) -> Result<Self, Vec<Diagnostic>> {
        let mut library: Self = Self {
            language: language.to_owned(),
            titles: Vec::new(),
            loader: Mutex::new((loader, BTreeMap::new())),
        };
        let target: Target = Target::find(scenario).map_err(|own| vec![own])?;
        let own: Location = target.scenario()?;
        library.load(&own)?;
        for file in target.neighbours().iter().filter(|file| **file != own) {
            if let Some(fault) = library.load(file).err().and_then(|faults| faults.into_iter().next()) {
                tracing::warn!("`{file}` cannot be assigned: {}", fault.brief());
            }
        }
        Ok(library)
    }

    fn load(&mut self, file: &Location) -> Result<usize, Vec<Diagnostic>> {
        let Loaded { scenario, diagnostics, .. } = lock(&self.loader).0.load(&Target::Scenario(file.clone()));
        let scenario: Arc<Scenario> = scenario.filter(|_| diagnostics.is_empty()).ok_or(diagnostics)?;
        let (name, content) = (scenario.name(), &scenario.content);
        if let Some(known) = self.titles.iter().position(|own| own.name == name) {
            return Ok(known);
        }
        let actors =
            (0..content.objects.len()).map(ObjectId::authored).filter(|own| content.is_humanoid(*own));
        let roles: Vec<String> = match &scenario.procedure {
            Some(procedure) => procedure.roles.iter().map(|role| role.name.clone()).collect(),
            None => actors.filter_map(|actor| content.spec(actor)).map(|own| own.name.clone()).collect(),
        };
        if roles.is_empty() {
            return Err(vec![Problem::new(format!("{name} has nobody for a trainee to play")).into()]);
        }
        let voice: Voice =
            Options { language: Some(self.language.clone()), ..Options::default() }.voice(&scenario)?;
        self.titles.push(Title { name, scenario, voice, roles });
        Ok(self.titles.len() - 1)
    }

    /// By its full name, or by the last part of that.
    pub(crate) fn find(&self, name: &str) -> Result<&Title, Problem> {
        let is_short =
            |own: &&Title| own.name.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case(name));
        let found: Option<&Title> = self.titles.iter().find(|own| own.name.eq_ignore_ascii_case(name));
        found
            .or_else(|| self.titles.iter().find(is_short))
            .ok_or_else(|| Problem::unknown("scenario", name, self.titles.iter().map(|own| &own.name)))
    }

    /// One that it has, or else one that a command could name, from `folder` or from here.
    pub(crate) fn find_or_load(&mut self, name: &str, folder: &Path) -> Result<&Title, Vec<Diagnostic>> {
        let position: usize = match self.find(name) {
            Ok(title) => self.titles.iter().position(|own| own.name == title.name).unwrap_or_default(),
            Err(unknown) => {
                let target = Target::find(&folder.join(name)).or_else(|_| Target::find(Path::new(name)));
                self.load(&target.map_err(|_| vec![unknown.into()])?.scenario()?)?
            }
        };
        Ok(&self.titles[position])
    }

    /// An attempt goes on with the files that it began with. A class's attempts mostly have the same.
    pub(crate) fn recorded(
        &self,
        content: &Content,
        recording: &Recording,
    ) -> Result<Arc<Scenario>, ReplayError> {
        let (loader, known) = &mut *lock(&self.loader);
        let key: (String, Files) = (content.main.clone(), content.files.clone());
        if let Some(scenario) = known.get(&key) {
            return Ok(scenario.clone());
        }
        let scenario: Arc<Scenario> = recorded_scenario(content, recording, loader)?;
        known.insert(key, scenario.clone());
        Ok(scenario)
    }
}
