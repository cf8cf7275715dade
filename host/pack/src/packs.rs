//! Follows imports, giving each pack a place after those that it needs.

use storm_world::Problem;
use storm_world::catalog::{Pack, PackId};

use crate::document::{Document, Purpose};
use crate::layout::{MANIFEST, TYPES, enclosing_pack};
use crate::limits::NESTING;
use crate::tree::{Item, Log, Text};
use crate::{Location, Origin, Target};

const STANDARD: &str = "standard";
/// A scenario's own declarations belong to a pack of this name, whatever its file is called.
const LOCAL: &str = "local";

pub(crate) struct Packs {
    pub(crate) packs: Vec<Pack>,
    /// In the order of their packs.
    pub(crate) documents: Vec<(PackId, Document)>,
    /// A file was not TOML at all, so much that seems to be missing may be in it.
    pub(crate) is_garbled: bool,
    loaded: Vec<(Location, PackId)>,
    /// The imports being followed.
    trail: Vec<Location>,
}

impl Packs {
    /// The target's own pack is the last.
    pub(crate) fn gather(target: &Target, log: &mut Log) -> Self {
        let mut packs: Self = Self {
            packs: vec![Pack::host()],
            documents: Vec::new(),
            is_garbled: false,
            loaded: Vec::new(),
            trail: Vec::new(),
        };
        packs.add(&Target::Pack(Location::BuiltIn(STANDARD.to_owned())), None, log);
        packs.add(target, None, log);
        packs
    }

    pub(crate) fn last(&self) -> PackId {
        PackId(self.packs.len() - 1)
    }

    fn add(&mut self, target: &Target, mention: Option<&Origin>, log: &mut Log) -> Option<PackId> {
        let identity: Location = target.location().identity();
        if let Some((_, id)) = self.loaded.iter().find(|(location, _)| *location == identity) {
            return Some(*id);
        }
        let mut report = |problem: Problem| {
            log.0.push(mention.map_or_else(|| problem.clone().into(), |at| at.report(problem.clone())))
        };
        if let Some(start) = self.trail.iter().position(|location| *location == identity) {
            let cycle: Vec<String> =
                self.trail[start..].iter().chain([&identity]).map(Location::name).collect();
            report(
                Problem::new(format!("import cycle: {}", cycle.join(" → ")))
                    .help("move what they share into a pack that both import".to_owned()),
            );
            return None;
        }
        if self.trail.len() >= NESTING {
            report(Problem::new(format!("imports can nest {NESTING} deep at most")));
            return None;
        }
        let documents: Vec<Document> = self.read(target, mention, log);
        let given: Option<Text> =
            documents.first().and_then(|first| log.read(&first.root, "name", Item::text));
        let is_root_scenario: bool = self.trail.is_empty() && matches!(target, Target::Scenario(_));
        let name: String = given.as_ref().map_or_else(
            || if is_root_scenario { LOCAL.to_owned() } else { identity.stem() },
            |name| name.value.clone(),
        );

        self.trail.push(identity.clone());
        // A copy of the standard pack on disk stands in for the built-in one.
        let is_standard: bool =
            name == STANDARD && matches!(target, Target::Pack(_)) && self.trail.len() <= 2;
        if is_standard && self.packs.len() == 2 {
            (self.packs, self.documents, self.loaded) = (vec![Pack::host()], Vec::new(), Vec::new());
        }
        let imports: Vec<PackId> = self.imports(target, &documents, log);
        self.trail.pop();

        if self.packs.iter().any(|pack| pack.name == name) || name.contains([':', '@']) {
            let problem: Problem = Problem::new(format!(
                "`{}` cannot be named `{name}`: that is taken, or has `:` or `@` in it",
                target.location()
            ));
            let origin: Option<&Origin> = given.as_ref().map(|name| &name.origin).or(mention);
            log.0.push(origin.map_or_else(
                || problem.clone().into(),
                |at| at.report(problem.clone().help("give it another `name`".to_owned())),
            ));
        }
        self.packs.push(Pack { name, imports });
        let id: PackId = self.last();
        self.documents.extend(documents.into_iter().map(|document| (id, document)));
        self.loaded.push((identity, id));
        Some(id)
    }

    fn read(&mut self, target: &Target, mention: Option<&Origin>, log: &mut Log) -> Vec<Document> {
        let files: Vec<(Location, Purpose)> = match target {
            Target::Scenario(file) => vec![(file.clone(), Purpose::Scenario)],
            Target::Pack(folder) => {
                let manifest: Option<(Location, Purpose)> = Some(folder.join(MANIFEST))
                    .filter(Location::is_file)
                    .map(|file| (file, Purpose::Manifest));
                manifest
                    .into_iter()
                    .chain(folder.join(TYPES).files("toml").into_iter().map(|file| (file, Purpose::Library)))
                    .collect()
            }
        };
        let documents: Vec<Document> =
            files.iter().filter_map(|(file, purpose)| Document::read(file, *purpose, mention, log)).collect();
        self.is_garbled |= documents.len() < files.len();
        documents
    }

    fn imports(&mut self, target: &Target, documents: &[Document], log: &mut Log) -> Vec<PackId> {
        let mut direct: Vec<PackId> = Vec::new();
        if let (Target::Scenario(file), 1) = (target, self.trail.len()) {
            direct.extend(enclosing_pack(file).and_then(|pack| self.add(&Target::Pack(pack), None, log)));
        }
        for document in documents {
            for name in log.texts(&document.root, "imports") {
                let (path, built_in): (Location, Location) =
                    (document.path(&name), Location::BuiltIn(name.value.clone()));
                match Target::at(&path).or_else(|| Target::at(&built_in)) {
                    Some(_) if name.value == STANDARD => {}
                    Some(imported) => direct.extend(self.add(&imported, Some(&name.origin), log)),
                    None => {
                        let nearby = path
                            .folder()
                            .entries()
                            .into_iter()
                            .chain(Location::BuiltIn(String::new()).entries());
                        let known = nearby
                            .filter(|entry| entry.has_extension("toml") || entry.join(MANIFEST).is_file())
                            .map(|entry| entry.name());
                        let problem: Problem =
                            Problem::new(format!("there is no pack or file `{}` to import", name.value));
                        log.0.push(name.report(problem.help(storm_world::suggestion(&path.name(), known))));
                    }
                }
            }
        }
        direct.extend((self.packs.len() > 1).then_some(PackId(1)));
        let mut all: Vec<PackId> =
            direct.iter().flat_map(|id| self.packs[id.0].imports.iter().chain([id])).copied().collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}
