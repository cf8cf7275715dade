use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use storm_sandbox::{Compiler, Plugin};
use storm_world::catalog::{Module, Name, PackId};
use storm_world::{Audience, Catalog, Content, FalseFact, Problem};

use crate::declared::Declared;
use crate::document::Document;
use crate::layout::SCRIPT;
use crate::objects::Objects;
use crate::packs::Packs;
use crate::tree::{Item, Log, Text};
use crate::types::Types;
use crate::{Appearances, Blueprint, Diagnostic, Location, Origin, SourceFile, Target, quantity};

/// Loads content, compiling each plugin once however many scenarios use it.
pub struct Loader {
    compiler: Compiler,
    compiled: BTreeMap<Location, Result<Arc<Plugin>, Problem>>,
    warned: BTreeSet<String>,
}

pub struct Scenario {
    pub title: String,
    pub about: String,
    pub seed: u64,
    pub content: Arc<Content>,
    pub plugins: Vec<Arc<Plugin>>,
    /// What it plays when it is given no other script.
    pub script: Option<Arc<SourceFile>>,
    pub types: Vec<(Name, Arc<Blueprint>)>,
    pub appearances: Appearances,
    /// The names of objects whose definitions have faults.
    pub broken: Vec<String>,
    fact_origins: Vec<Origin>,
}

/// A scenario may run only if there are no diagnostics. With some, scripts can still be checked against it.
pub struct Loaded {
    pub scenario: Option<Scenario>,
    pub diagnostics: Vec<Diagnostic>,
}

enum Provider {
    Plugin(Text),
    Toml(Declared),
}

impl Scenario {
    pub fn explain(&self, fact: &FalseFact) -> Diagnostic {
        let reason: String = fact.reason.words(Audience::Author);
        self.fact_origins[fact.position]
            .report(Problem::new(format!("this cannot be true at the start: {reason}")))
    }
}

impl Loader {
    pub fn new(compiler: Compiler) -> Self {
        Self { compiler, compiled: BTreeMap::new(), warned: BTreeSet::new() }
    }

    /// A pack loads as its library alone, with no objects.
    pub fn load(&mut self, target: &Target) -> Loaded {
        let mut log: Log = Log::default();
        let packs: Packs = Packs::gather(target, &mut log);
        let scenario: Option<Scenario> =
            (!packs.is_garbled).then(|| self.assemble(&packs, target, &mut log)).flatten();
        Diagnostic::tidy(&mut log.0);
        Loaded { scenario, diagnostics: log.0 }
    }

    /// A scenario's title and what it is about, without loading the rest.
    pub fn summary(file: &Location) -> (String, String) {
        let mut log: Log = Log::default();
        let document: Option<Document> =
            Document::read(file, crate::document::Purpose::Scenario, None, &mut log);
        let mut text = |key: &str| {
            document.as_ref().and_then(|document| log.string(&document.root, key)).unwrap_or_default()
        };
        (text("title"), text("about"))
    }

    fn assemble(&mut self, packs: &Packs, target: &Target, log: &mut Log) -> Option<Scenario> {
        let (catalog, plugins): (Catalog, Vec<Arc<Plugin>>) = self.link(packs, log)?;
        let pack: PackId = packs.last();
        let (_, document) =
            packs.documents.iter().find(|(own, _)| *own == pack).or(packs.documents.first())?;
        let root: &Item = &document.root;
        let mut resolver: Types<'_> = Types::gather(packs, &catalog, log);
        let types: Vec<(Name, Arc<Blueprint>)> = resolver.all(log);
        let mut objects: Objects = Objects::expand(root, pack, &mut resolver, log);
        let names: Vec<Name> = types.iter().map(|(name, _)| name.clone()).collect();
        let mut content: Content = Content::new(catalog, pack, names, std::mem::take(&mut objects.specs));
        content.horizon = log.read(root, "horizon", quantity::metres).unwrap_or(Content::DEFAULT_HORIZON);
        let own_facts: Vec<Text> = log.texts(root, "start");
        let fact_origins: Vec<Origin> = objects.connect(&mut content, own_facts, log);
        Some(Scenario {
            title: log.string(root, "title").unwrap_or_else(|| target.location().stem()),
            about: log.string(root, "about").unwrap_or_default(),
            seed: log.read(root, "seed", Item::whole_number).unwrap_or(0),
            appearances: Appearances::bind(objects.blueprints, &content, root, packs, log),
            content: Arc::new(content),
            plugins,
            script: matches!(target, Target::Scenario(_)).then(|| own_script(document, log)).flatten(),
            types,
            broken: objects.broken,
            fact_origins,
        })
    }

    fn link(&mut self, packs: &Packs, log: &mut Log) -> Option<(Catalog, Vec<Arc<Plugin>>)> {
        let mut listed: Vec<(PackId, Text, Location)> = Vec::new();
        let mut seen: BTreeSet<Location> = BTreeSet::new();
        for (pack, document) in &packs.documents {
            for path in log.texts(&document.root, "plugins") {
                let file: Location = document.path(&path);
                if seen.insert(file.identity()) {
                    listed.push((*pack, path, file));
                }
            }
        }
        let missing: Vec<&Location> =
            listed.iter().map(|(.., file)| file).filter(|file| !self.compiled.contains_key(file)).collect();
        let compiled: Vec<(Location, _)> =
            missing.into_par_iter().map(|file| (file.clone(), compile(&self.compiler, file))).collect();
        self.compiled.extend(compiled);

        let (mut modules, mut providers, mut plugins): (Vec<Module>, Vec<Provider>, Vec<Arc<Plugin>>) =
            Default::default();
        for (pack, path, file) in listed {
            let Some(plugin) = log.keep(self.compiled[&file].clone().map_err(|problem| path.report(problem)))
            else {
                continue;
            };
            modules.push(Module {
                pack,
                plugin: Some(plugins.len()),
                description: plugin.description.clone(),
            });
            providers.push(Provider::Plugin(path));
            plugins.push(plugin);
        }
        for (pack, document) in &packs.documents {
            let declared: Declared = Declared::read(document, log);
            modules.push(Module { pack: *pack, plugin: None, description: declared.description.clone() });
            providers.push(Provider::Toml(declared));
        }
        let (catalog, errors) = Catalog::link(packs.packs.clone(), &modules);
        for warning in catalog.warnings.iter().filter(|warning| self.warned.insert(warning.message.clone())) {
            tracing::warn!("{warning}; {}", warning.help.as_deref().unwrap_or("is its pack imported?"));
        }
        let mut is_sound: bool = true;
        for (module, provider) in providers.iter().enumerate() {
            let mut own = errors.iter().filter(|error| error.module == module).cloned();
            match provider {
                Provider::Toml(declared) => log.0.extend(own.map(|error| declared.locate(error))),
                // What fails after a plugin's first fault, there or in content, mostly fails because of it.
                Provider::Plugin(path) => {
                    let Some(error) = own.next() else { continue };
                    let place: String = error.text.map(|text| format!(", at `{text}`")).unwrap_or_default();
                    let plugin: &str = &modules[module].description.name;
                    let mut problem: Problem = error.problem;
                    if problem.message.contains("unknown interface") {
                        problem = problem.or_help("one plugin must define it, or its pack be imported");
                    }
                    log.0.push(path.origin.report(
                        problem.within(format_args!("the plugin {plugin}, in `{}`{place}", error.item)),
                    ));
                    is_sound = false;
                }
            }
        }
        is_sound.then_some((catalog, plugins))
    }
}

fn compile(compiler: &Compiler, file: &Location) -> Result<Arc<Plugin>, Problem> {
    let bytes =
        file.read(storm_sandbox::limits::FILE_BYTES as u64).map_err(|error| file.unreadable(&error))?;
    compiler.load(&bytes).map_err(|error| Problem::new(format!("cannot load the plugin `{file}`: {error}")))
}

/// The file that `script` names, or else the one beside the scenario with the same name.
fn own_script(document: &Document, log: &mut Log) -> Option<Arc<SourceFile>> {
    let script: Result<Arc<SourceFile>, Diagnostic> = match log.read(&document.root, "script", Item::text) {
        Some(path) => {
            SourceFile::read(&document.path(&path)).map_err(|diagnostic| diagnostic.or_at(&path.origin))
        }
        None => SourceFile::read(&Some(document.location.sibling(SCRIPT)).filter(Location::is_file)?),
    };
    log.keep(script)
}
