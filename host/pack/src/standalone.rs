//! Loads a file of trees by itself, in a world whose only object is an agent to run them.

use std::sync::Arc;

use storm_behavior::{
    Assumptions, CompileMode, CompileReport, DefaultTree, Given, Library, SpannedText, TreeDiagnostic,
    TreeSet,
};
use storm_world::plugin::Plugin;
use storm_world::{Archetype, Content, ObjectId, ObjectSpec, Pose, Problem};

use crate::layout::enclosing_pack;
use crate::packs::Packs;
use crate::tree::Log;
use crate::{Diagnostic, Loader, Location, Sources, Target, behavior};

/// The pack that a file outside any pack uses. Like every pack, it brings the standard one.
const FOREIGN_FILES_PACK: &str = "nav2";

/// A file of trees that is compiled without a scenario, for `storm tree`.
pub struct StandaloneTrees {
    pub content: Arc<Content>,
    pub plugins: Vec<Arc<Plugin>>,
    pub tree_set: TreeSet,
    /// The node types and subtrees that nothing provides.
    pub unknown: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    /// What a dry run of each tree makes up, with a warning for each parent that acts as a `Sequence`.
    pub assumptions: Vec<(Assumptions, Vec<Diagnostic>)>,
    /// The trees that the file itself defines.
    pub defined: Vec<usize>,
    /// The tree that the file names as its main tree, or else the first that no other tree uses.
    pub main: Option<usize>,
}

impl StandaloneTrees {
    /// Makes this tree the agent's default tree.
    pub fn assign_to_agent(&mut self, tree: usize) {
        let default_tree = DefaultTree { tree, arguments: Vec::new(), pause: 0, variants: Arc::default() };
        self.tree_set.agents = vec![(ObjectId::authored(0), Arc::new(default_tree))];
    }
}

impl Loader {
    /// The file can use the nodes, verbs and trees of `pack`, or else of its enclosing pack, or else of the
    /// packs `standard` and `nav2`.
    pub fn standalone_trees(
        &mut self,
        file: &Location,
        pack: Option<Target>,
        given: Given,
    ) -> Result<StandaloneTrees, Vec<Diagnostic>> {
        let pack = pack.or_else(|| enclosing_pack(file).map(Target::Pack));
        let setting = if pack.is_some() { CompileMode::DryRun } else { CompileMode::ForeignFile };
        let target = pack.unwrap_or(Target::Pack(Location::built_in(FOREIGN_FILES_PACK)));
        let mut log = Log::default();
        let mut sources = Sources::default();
        let mut packs = Packs::gather(&target, Sources::default(), &mut log);
        let file_pack = if setting == CompileMode::ForeignFile { packs.add_empty() } else { packs.last() };
        let mut files = behavior::gather(&packs, &mut sources, &mut log);
        files.add((file.clone(), None), (file_pack, None), &mut sources, &mut log);
        let bare = self.load_declarations(&packs, &mut sources, &mut log).filter(|_| log.0.is_empty());
        let (Some((catalog, types, plugins)), Some(position)) = (bare, files.position(file)) else {
            return Err(log.0);
        };
        let content = Arc::new(Content::new(catalog, file_pack, types, vec![agent()]));

        let mut findings = CompileReport::default();
        let mut library = Library::new(&content, &files.parsed, &mut findings.errors);
        library.given = given;
        let tree_set = TreeSet::compile(&library, setting, &mut findings);
        let mut unknown: Vec<String> = findings.unknown.into_keys().collect();
        let main = match files.parsed[position].1.main_tree() {
            Some(SpannedText { text, span }) => library.find(file_pack, text).ok().or_else(|| {
                let problem = Problem::new(format!("the main tree `{text}` is not defined")).at(span);
                findings.warnings.push(TreeDiagnostic { file: position, problem });
                unknown.extend((!unknown.iter().any(|name| name == text)).then(|| text.to_owned()));
                None
            }),
            None => library.top_level_trees(position).first().copied(),
        };
        let located = |errors: &[TreeDiagnostic]| {
            let mut diagnostics: Vec<Diagnostic> = errors.iter().map(|error| files.locate(error)).collect();
            Diagnostic::sort_and_dedup(&mut diagnostics);
            diagnostics
        };
        if !findings.errors.is_empty() {
            return Err(located(&findings.errors));
        }
        let warnings = located(&findings.warnings);
        let defined = library.defined_in(position).collect();
        let with_warnings = |assumptions: Assumptions| {
            let warnings = located(&assumptions.sequences.values().cloned().collect::<Vec<_>>());
            (assumptions, warnings)
        };
        let assumptions = findings.assumptions.into_iter().map(with_warnings).collect();
        Ok(StandaloneTrees {
            warnings,
            assumptions,
            defined,
            main,
            unknown,
            tree_set,
            plugins,
            content: content.clone(),
        })
    }
}

fn agent() -> ObjectSpec {
    ObjectSpec {
        name: "self".to_owned(),
        label: "self".to_owned(),
        archetype: Arc::new(Archetype::default()),
        owner: None,
        parts: Vec::new(),
        pose: Pose::default(),
        support: None,
        loose: false,
        joint: None,
        settings: Vec::new(),
    }
}
