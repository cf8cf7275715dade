//! Runs a tree in a world whose only object is its agent.

use std::sync::Arc;

use storm_behavior::{
    Behavior, BehaviorInput, CompileMode, CompileReport, DefaultTree, Library, Status, Trace, TreeFile,
    TreeSet, Visit, VisitKind,
};
use storm_world::catalog::{Pack, PackId};
use storm_world::plugin::{Call, StepOutput, Trap};
use storm_world::{Catalog, Content, Engine, InitialState, ObjectId, ObjectSpec, Plugins, Pose, Problem};

/// The catalog has no plugins, so nothing may be called.
struct NoPlugins;

impl Plugins for NoPlugins {
    fn step(&mut self, _: Call) -> Result<StepOutput, Trap> {
        panic!("a plugin was stepped")
    }

    fn check(&mut self, _: Call) -> Result<Vec<u32>, Trap> {
        panic!("a plugin was asked to check")
    }

    fn fresh(&self) -> Box<dyn Plugins> {
        Box::new(Self)
    }
}

/// A file whose first tree, `T`, is `body`. `more` has other trees and their models. `(.a RS)` stands for a Mock
/// called `a`.
pub(crate) fn xml(body: &str, more: &str) -> String {
    let mut pieces = body.split("(.");
    let first = pieces.next().unwrap_or_default().to_owned();
    let body = pieces.fold(first, |done, piece| {
        let (mock, rest) = piece.split_once(')').expect("a closing bracket");
        let (name, returns) = mock.split_once(' ').expect("a name and statuses");
        format!("{done}<Mock name='{name}' returns='{returns}'/>{rest}")
    });
    format!("<root BTCPP_format='4'>\n<BehaviorTree ID='T'>{body}</BehaviorTree>\n{more}</root>")
}

fn content() -> Content {
    let packs = vec![Pack::host(), Pack { name: "local".to_owned(), imports: Vec::new() }];
    let agent = ObjectSpec {
        name: "self".to_owned(),
        label: "self".to_owned(),
        archetype: Arc::default(),
        owner: None,
        parts: Vec::new(),
        pose: Pose::default(),
        support: None,
        loose: false,
        joint: None,
        settings: Vec::new(),
    };
    Content::new(Catalog::link(packs, &[]).0, PackId(1), Vec::new(), vec![agent])
}

/// Runs a file's first tree, and spells each tick.
pub(crate) fn run(text: &str, ticks: usize, seed: u64) -> Result<Vec<String>, Problem> {
    let content = Arc::new(content());
    let files = [(content.pack, TreeFile::parse("t.xml", text)?)];
    let mut report = CompileReport::default();
    let library = Library::new(&content, &files, &mut report.errors);
    let mut tree_set = TreeSet::compile(&library, CompileMode::ForeignFile, &mut report);
    if let Some(error) = report.errors.into_iter().next() {
        return Err(error.problem);
    }
    if tree_set.trees.is_empty() {
        return Err(Problem::new("the file has no tree"));
    }
    let tree = DefaultTree { tree: 0, arguments: Vec::new(), pause: 0, variants: Arc::default() };
    tree_set.agents = vec![(ObjectId::authored(0), Arc::new(tree))];
    let Ok(InitialState { mut world, .. }) = InitialState::new(content.clone(), seed, &mut NoPlugins) else {
        panic!("an empty world starts")
    };
    let mut behavior = Behavior::start(Arc::new(tree_set), &world);
    let input = BehaviorInput { stops: &[], requests: &[], smart_events: &[], trace: Trace::All };
    let tick = |_| {
        let (visits, _) = Engine::tick(&mut world, &mut NoPlugins, |engine| {
            let mut tick = behavior.tick_trees(engine, &input);
            let results = engine.arbitrate(&tick.requests);
            behavior.observe(engine, &mut tick, &results);
            tick.visits
        });
        spell(&visits)
    };
    Ok((0..ticks).map(tick).collect())
}

/// The status's letter, the leaves that were ticked, and those halted, marked `-`.
fn spell(visits: &[Visit]) -> String {
    let returned = |visit: &Visit| match visit.kind {
        VisitKind::Returned(status) if visit.is_root => Some(status),
        _ => None,
    };
    let status = visits.iter().rev().find_map(returned).unwrap_or(Status::Running);
    let leaves = |kinds: &[VisitKind], mark: &str| -> Vec<String> {
        let leaves = visits.iter().filter(|visit| visit.is_leaf && kinds.contains(&visit.kind));
        leaves.map(|visit| format!(" {mark}{}", visit.name)).collect()
    };
    let ticked = leaves(&[VisitKind::Started, VisitKind::Ticked], "");
    let mut halted = leaves(&[VisitKind::Halted], "-");
    halted.sort_unstable();
    format!("{}{}{}", &status.name().replace("SKIPPED", "K")[..1], ticked.concat(), halted.concat())
}

#[track_caller]
pub(crate) fn runs(body: &str, more: &str, expected: &str) {
    let ticks = run(&xml(body, more), expected.split('|').count(), 0).expect("a valid tree");
    assert_eq!(ticks.join(" | "), expected, "{body}");
}
