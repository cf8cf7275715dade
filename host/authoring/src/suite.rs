//! Loads every scenario and script of a pack, and runs the scripts as tests.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use storm_files::Location;
use storm_pack::{Diagnostic, Loader, Scenario, Sources, Target, Test};
use storm_sandbox::Sandbox;
use storm_script::Script;
use storm_session::{Options, Report, ScriptResult, Session};
use storm_world::{PluginFailure, Problem};

use crate::{ScriptChoice, load};

/// A loaded scenario, and the script that tests it if there is one.
pub struct Case {
    pub name: String,
    pub scenario: Arc<Scenario>,
    pub script: Option<Script>,
}

/// The loaded scenarios and tests of one pack or scenario file.
pub struct Suite {
    /// The pack loaded by itself, with no objects.
    pub library: Option<Arc<Scenario>>,
    pub cases: Vec<Case>,
    pub sources: Sources,
}

/// How a test went.
pub struct TestResult {
    pub has_passed: bool,
    /// The hash of the final state.
    pub hash: String,
    /// Each report, with its tick.
    pub reports: Vec<(u64, Report)>,
}

/// The pack or the scenario to load, in order to check the file or folder at `path`.
pub fn find_suite(path: &Path) -> Result<Target, Diagnostic> {
    let found = Target::find(path)?;
    let target = found.owner().unwrap_or(found);
    let path = path.display();
    if target.location().has_extension("xml") {
        let help = format!("check it by itself with `storm tree check {path}`");
        return Err(Problem::new("these trees are not in a pack").help(help).into());
    }
    if target.location().has_extension("script") {
        let help = format!("a script is checked against its scenario: `storm run SCENARIO --script {path}`");
        return Err(Problem::new("this script is not in a pack").help(help).into());
    }
    Ok(target)
}

pub fn load_suite(target: &Target, loader: &mut Loader) -> Result<Suite, Vec<Diagnostic>> {
    let (tests, mut diagnostics) = target.tests();
    let mut library = None;
    let mut sources = Sources::default();
    if matches!(target, Target::Pack(_)) {
        let loaded = loader.load(target);
        diagnostics.extend(loaded.diagnostics);
        (library, sources) = (loaded.scenario, loaded.sources);
    }
    let mut cases = Vec::new();
    for Test { scenario, script } in tests {
        let name = script.as_ref().unwrap_or(&scenario).to_string();
        let choice = script.map_or(ScriptChoice::Own, ScriptChoice::Test);
        let loaded = load(loader, &Target::Scenario(scenario), &choice, &mut sources);
        match loaded.and_then(|(scenario, script)| check_start(&name, &scenario).map(|()| (scenario, script)))
        {
            Ok((scenario, script)) => cases.push(Case { name, scenario, script }),
            Err(errors) => diagnostics.extend(errors),
        }
    }
    Diagnostic::sort_and_dedup(&mut diagnostics);
    drop_repeats(&mut diagnostics);
    if diagnostics.is_empty() { Ok(Suite { library, cases, sources }) } else { Err(diagnostics) }
}

/// Drops duplicate diagnostics. Scenarios in different folders reach one file by different paths, and each
/// reports the file's errors.
fn drop_repeats(diagnostics: &mut Vec<Diagnostic>) {
    let mut seen = BTreeSet::new();
    diagnostics.retain(|diagnostic| {
        let Some(origin) = &diagnostic.origin else { return true };
        let file = Location::Disk(origin.file.name.as_str().into()).canonical();
        seen.insert((file, origin.span.start, diagnostic.message.clone()))
    });
}

/// Starts the scenario and reads its models. Only a start shows whether the starting facts can hold, and
/// whether the plugins accept their settings.
fn check_start(name: &str, scenario: &Arc<Scenario>) -> Result<(), Vec<Diagnostic>> {
    let mut diagnostics = Vec::new();
    let session = Session::start(scenario, Options::new(Sandbox::new), |_, report| {
        if let Report::PluginFailure(PluginFailure { plugin, kind, object, cause }) = report {
            let message =
                format!("{name}: at the start, the plugin {plugin} fails in `{kind}` for {object}: {cause}");
            diagnostics.push(Problem::new(message).into());
        }
    })?;
    let model_errors = scenario.stage(session.world()).diagnostics;
    drop(session);
    diagnostics.extend(model_errors);
    if diagnostics.is_empty() { Ok(()) } else { Err(diagnostics) }
}

impl Suite {
    /// The cases that have a script.
    pub fn tests(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| case.script.is_some())
    }

    /// The cases' scenarios, or the library if there are none.
    pub(crate) fn scenarios(&self) -> Vec<&Arc<Scenario>> {
        let mut scenarios: Vec<_> = self.cases.iter().map(|case| &case.scenario).collect();
        scenarios.dedup_by(|one, other| one.file == other.file);
        scenarios.extend(self.library.as_ref().filter(|_| self.cases.is_empty()));
        scenarios
    }
}

impl Case {
    pub fn run(&self, options: Options) -> Result<TestResult, Vec<Diagnostic>> {
        let mut reports = Vec::new();
        let mut session =
            Session::start(&self.scenario, options, |tick, report| reports.push((tick, report)))?;
        let mut lines = self.script.iter().flat_map(|script| &script.lines);
        let has_finished = lines.all(|line| session.execute(line) == ScriptResult::Passed);
        let hash = session.hash();
        drop(session);
        // A run survives a plugin failure or an error in a tree node, but a test must fail on either.
        let has_passed = has_finished && !reports.iter().any(|(_, report)| report.is_runtime_failure());
        Ok(TestResult { has_passed, hash, reports })
    }
}
