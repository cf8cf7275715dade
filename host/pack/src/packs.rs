//! Follows imports, and orders the packs so that each comes after the packs that it imports.

use std::collections::BTreeMap;

use itertools::{Itertools, chain};
use storm_world::Problem;
use storm_world::catalog::{Pack, PackId};

use crate::document::{Document, DocumentKind};
use crate::import::{self, Import};
use crate::layout::{MANIFEST, TYPES, enclosing_pack};
use crate::limits::{BUNDLE_BYTES, NESTING};
use crate::sources::Release;
use crate::tree::{Item, Log};
use crate::{Diagnostic, Location, Origin, Sources, Target};

const STANDARD: &str = "standard";
/// A scenario's own declarations belong to a pack of this name, whatever its file is called.
const LOCAL: &str = "local";

/// The packs that one load needs, and their TOML files.
pub(crate) struct Packs {
    pub(crate) packs: Vec<Pack>,
    /// In the order of their packs.
    pub(crate) documents: Vec<(PackId, Document)>,
    /// A file could not be read or parsed, so names that seem to be missing may be defined in it.
    pub(crate) has_unreadable_file: bool,
    pub(crate) sources: Sources,
    loaded: Vec<(Location, PackId, Release)>,
    /// The chain of imports that is being followed, for finding cycles.
    import_stack: Vec<Location>,
}

impl Packs {
    /// Reads the target and its imports. The target's pack is the last. `sources` must have no files yet, and
    /// only says where the built-in packs are.
    pub(crate) fn gather(target: &Target, sources: Sources, log: &mut Log) -> Self {
        let mut packs = Self {
            packs: vec![Pack::host()],
            documents: Vec::new(),
            has_unreadable_file: false,
            sources,
            loaded: Vec::new(),
            import_stack: Vec::new(),
        };
        packs.add(&Target::Pack(packs.sources.built_in(STANDARD)), None, None, log);
        packs.add(target, None, None, log);
        packs
    }

    pub(crate) fn last(&self) -> PackId {
        PackId(self.packs.len() - 1)
    }

    /// The names of the host and the imported packs. The pack that holds the target is left out, and so are the
    /// single files that it imports.
    pub(crate) fn imported(&self) -> BTreeMap<PackId, String> {
        let target = self.documents.iter().find(|(id, _)| *id == self.last());
        let home = target.and_then(|(_, document)| document.pack.as_ref());
        let is_local = |document: &Document| {
            document.pack.as_ref() == home
                && (home.is_some() || matches!(document.kind, DocumentKind::Scenario))
        };
        let is_imported =
            |id: &PackId| !self.documents.iter().any(|(other, document)| other == id && is_local(document));
        let ids = (0..self.last().0).map(PackId).filter(is_imported);
        ids.map(|id| (id, self.packs[id.0].name.clone())).collect()
    }

    /// Adds an empty pack that imports all the others, for a file that belongs to no pack.
    pub(crate) fn add_empty(&mut self) -> PackId {
        self.packs
            .push(Pack { name: LOCAL.to_owned(), imports: (1..self.packs.len()).map(PackId).collect() });
        self.last()
    }

    /// `importer` is the importing pack. If the target is a single file, the file belongs to that pack.
    fn add(
        &mut self,
        target: &Target,
        mention: Option<&Origin>,
        importer: Option<&Location>,
        log: &mut Log,
    ) -> Option<(PackId, Release)> {
        let location = target.location();
        let identity = location.canonical();
        if let Some((_, id, release)) = self.loaded.iter().find(|(location, ..)| *location == identity) {
            return Some((*id, release.clone()));
        }
        let located = |problem: Problem| mention.into_iter().fold(problem.into(), Diagnostic::or_at);
        if let Some(start) = self.import_stack.iter().position(|location| *location == identity) {
            let cycle = self.import_stack[start..].iter().chain([&identity]).map(Location::name).join(" → ");
            let error = located(Problem::new(format!("import cycle: {cycle}")));
            return log.fail(error.help("move what they share into a pack that both import"));
        }
        if self.import_stack.len() >= NESTING {
            return log.fail(located(Problem::new(format!("imports can nest {NESTING} deep at most"))));
        }
        let pack =
            importer.filter(|_| matches!(target, Target::Scenario(_))).cloned().or_else(|| target.pack());
        let documents = self.read(target, pack.as_ref(), mention, log);
        let given = documents.first().and_then(|first| log.read(&first.root, "name", Item::text));
        let is_root_scenario = self.import_stack.is_empty() && matches!(target, Target::Scenario(_));
        let usual = if is_root_scenario { LOCAL.to_owned() } else { identity.stem() };
        let name = given.as_ref().map_or(usual, |name| name.value.clone());
        let version = documents.first().and_then(|first| log.read(&first.root, "version", import::version));
        let release = Release { name: name.clone(), version };
        if let Target::Pack(folder) = target {
            self.sources.packs.insert(folder.clone(), release.clone());
        }
        // Two bundles may each hold a copy of one release, and either copy serves both.
        let is_copy = |other: &Release| {
            *other == release && release.version.is_some() && mention.is_some() && name != STANDARD
        };
        if let Some((place, id, _)) = self.loaded.iter().find(|(.., other)| is_copy(other)) {
            let first = self.documents.iter().filter(|(other, _)| other == id).map(|(_, document)| document);
            if fingerprint(first) != fingerprint(documents.iter()) {
                let message =
                    format!("`{location}` and `{place}` are the same version of `{name}`, but they differ");
                log.push(located(Problem::new(message)).help("import the same copy in both places"));
            }
            return Some((*id, release));
        }
        let rival = self.loaded.iter().find(|(.., other)| other.name == name && name != STANDARD);
        if let (Some((place, id, Release { version: Some(other), .. })), Some(this_version), Some(at)) =
            (rival, &release.version, mention)
        {
            let error = at.error(format!(
                "`{location}` is version {this_version} of `{name}`, and `{place}` is version {other}"
            ));
            log.push(error.help("a scenario runs one version of a pack: import the same in both places"));
            return Some((*id, release));
        }

        self.import_stack.push(identity.clone());
        // A copy of the standard pack on disk stands in for the built-in one.
        let is_standard =
            name == STANDARD && matches!(target, Target::Pack(_)) && self.import_stack.len() <= 2;
        if is_standard && self.packs.len() == 2 {
            self.packs.truncate(1);
            self.documents.clear();
            self.loaded.clear();
        }
        let imports = self.imports(target, &documents, log);
        self.import_stack.pop();

        if self.packs.iter().any(|pack| pack.name == name) || name.contains([':', '@']) {
            let taker = self.loaded.iter().find(|(.., other)| other.name == name);
            let cause = match taker {
                Some((other, _, Release { version: Some(version), .. })) => {
                    format!("that is taken by `{other}`, version {version}")
                }
                Some((other, ..)) => format!("that is taken by `{other}`"),
                None => "that is taken, or has `:` or `@` in it".to_owned(),
            };
            let message = format!("`{location}` cannot be named `{name}`: {cause}");
            log.push(match given.as_ref().map(|name| &name.origin).or(mention) {
                Some(at) => at.error(message).help("give it another `name`"),
                None => Problem::new(message).into(),
            });
        }
        self.packs.push(Pack { name, imports });
        let id = self.last();
        self.documents.extend(documents.into_iter().map(|document| (id, document)));
        self.loaded.push((identity, id, release.clone()));
        Some((id, release))
    }

    fn read(
        &mut self,
        target: &Target,
        pack: Option<&Location>,
        mention: Option<&Origin>,
        log: &mut Log,
    ) -> Vec<Document> {
        let files = match target {
            Target::Scenario(file) => vec![(file.clone(), DocumentKind::Scenario)],
            Target::Pack(folder) => {
                let manifest = Some(folder.join(MANIFEST)).filter(|file| self.sources.check_exists(file));
                let manifest = manifest.map(|file| (file, DocumentKind::Manifest));
                let types = self.sources.list(&folder.join(TYPES), "toml").into_iter();
                chain(manifest, types.map(|file| (file, DocumentKind::Library))).collect()
            }
        };
        let read = |(file, kind): &(_, _)| Document::read(file, *kind, pack, mention, &mut self.sources, log);
        let documents = files.iter().filter_map(read).collect_vec();
        self.has_unreadable_file |= documents.len() < files.len();
        documents
    }

    fn imports(&mut self, target: &Target, documents: &[Document], log: &mut Log) -> Vec<PackId> {
        let mut direct = Vec::new();
        if let (Target::Scenario(file), 1) = (target, self.import_stack.len()) {
            self.sources.check_exists(&file.folder().join(MANIFEST));
            let pack = enclosing_pack(file).and_then(|pack| self.add(&Target::Pack(pack), None, None, log));
            direct.extend(pack.map(|(id, _)| id));
        }
        for document in documents {
            for item in document.root.items_at("imports") {
                direct.extend(Import::read(item, log).and_then(|import| self.import(&import, document, log)));
            }
        }
        direct.extend((self.packs.len() > 1).then_some(PackId(1)));
        let all = direct.iter().flat_map(|id| self.packs[id.0].imports.iter().chain([id]));
        all.copied().sorted().dedup().collect()
    }

    fn import(&mut self, import: &Import, from: &Document, log: &mut Log) -> Option<PackId> {
        let target = match import.name.value.as_str() {
            STANDARD => Target::Pack(self.loaded.first()?.0.clone()),
            _ => log.ok_or_record(import.find(from, &mut self.sources))?,
        };
        let (id, release) = self.add(&target, Some(&import.name.origin), from.pack.as_ref(), log)?;
        log.ok_or_record(import.check_version(&release, target.location().is_built_in()));
        if let (Some(pack), Target::Pack(found)) = (&from.pack, target) {
            let key = (pack.clone(), from.location.clone(), import.name.value.clone());
            self.sources.imports.insert(key, found);
        }
        Some(id)
    }
}

/// A hash of a pack's declarations and its plugins.
fn fingerprint<'a>(documents: impl Iterator<Item = &'a Document>) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for document in documents {
        hasher.update(document.root.origin.file.text.as_bytes());
        for path in Log::default().texts(&document.root, "plugins") {
            let code = Sources::default().read(&document.path(&path), document.pack.as_ref(), BUNDLE_BYTES);
            hasher.update(&code.unwrap_or_default());
        }
    }
    hasher.finalize()
}
