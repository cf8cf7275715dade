//! `check` and `test`. Both load everything in a pack; `test` then runs it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use storm_language::Localizer;
use storm_pack::{Diagnostic, Loader, Scenario, Sources, Target, Test};
use storm_runtime::{Options, Report, Script, ScriptResult, Session};
use storm_world::{Audience, PluginFailure, Problem};

use super::run::play;
use crate::Failure;
use crate::loading::{ScriptChoice, load, loader, warn_if_outdated};
use crate::output::Output;

/// How many of a failed test's last reports are shown.
const REPORTS_SHOWN: usize = 24;

/// A loaded scenario, and the script that tests it if there is one.
pub(super) struct Case {
    pub(super) name: String,
    pub(super) scenario: Arc<Scenario>,
    pub(super) script: Option<Script>,
}

/// The loaded scenarios and tests of one pack or scenario file.
pub(super) struct Suite {
    /// The pack loaded by itself, with no objects.
    pub(super) library: Option<Arc<Scenario>>,
    pub(super) cases: Vec<Case>,
    pub(super) sources: Sources,
}

fn suite_at(path: &Path) -> Result<(Suite, Target), Failure> {
    let found = Target::find(path)?;
    let target = found.owner().unwrap_or(found);
    if target.location().has_extension("xml") {
        let help = format!("check it by itself with `storm tree check {}`", path.display());
        return Err(Problem::new("these trees are not in a pack").help(help).into());
    }
    if target.location().has_extension("script") {
        let help = format!(
            "a script is checked against its scenario: `storm run SCENARIO --script {}`",
            path.display()
        );
        return Err(Problem::new("this script is not in a pack").help(help).into());
    }
    let suite = load_suite(&target, &mut loader()?)?;
    warn_if_outdated(&suite.sources);
    Ok((suite, target))
}

pub(super) fn load_suite(target: &Target, loader: &mut Loader) -> Result<Suite, Vec<Diagnostic>> {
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
        let loaded = load(
            loader,
            &Target::Scenario(scenario),
            &script.map_or(ScriptChoice::Own, ScriptChoice::Test),
            &mut sources,
        );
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
        let name = Path::new(&origin.file.name);
        // A bundled file's path continues inside the bundle, so only its start can be canonicalized.
        let file = name
            .ancestors()
            .find_map(|path| Some(path.canonicalize().ok()?.join(name.strip_prefix(path).ok()?)));
        seen.insert((file.unwrap_or_else(|| name.to_owned()), origin.span.start, diagnostic.message.clone()))
    });
}

/// Starts the scenario and reads its models. Only a start shows whether the starting facts can hold, and
/// whether the plugins accept their settings.
fn check_start(name: &str, scenario: &Arc<Scenario>) -> Result<(), Vec<Diagnostic>> {
    let mut diagnostics = Vec::new();
    let session = Session::start(scenario, Options::default(), |_, report| {
        if let Report::PluginFailure(PluginFailure { plugin, kind, object, cause }) = report {
            diagnostics.push(
                Problem::new(format!(
                    "{name}: at the start, the plugin {plugin} fails in `{kind}` for {object}: {cause}"
                ))
                .into(),
            );
        }
    })?;
    let model_errors = scenario.stage(session.world()).diagnostics;
    drop(session);
    diagnostics.extend(model_errors);
    if diagnostics.is_empty() { Ok(()) } else { Err(diagnostics) }
}

pub(crate) fn check(path: &Path, language: Option<&str>, output: &Output) -> Result<bool, Failure> {
    let (Suite { library, cases, .. }, target) = suite_at(path)?;
    let mut scenarios: Vec<Arc<Scenario>> = cases.iter().map(|case| case.scenario.clone()).collect();
    scenarios.dedup_by(|one, other| one.file == other.file);
    scenarios.extend(library.filter(|_| scenarios.is_empty()));
    let untranslated = super::translations::report(&scenarios, target.location(), language, output)?;
    let missing = if untranslated > 0 {
        format!(" Translations are missing for {untranslated} messages.")
    } else {
        String::new()
    };
    let scripts = cases.iter().filter(|case| case.script.is_some()).count();
    let plural = if scripts == 1 { "" } else { "s" };
    output.end(
        true,
        json!({ "errors": 0, "scripts": scripts, "untranslated": untranslated }),
        &format!("No faults in {}, or in its {scripts} script{plural}.{missing}", path.display()),
    );
    Ok(true)
}

/// Whether a test passed, its final hash, and its reports with their ticks.
type CaseResult = (bool, String, Vec<(u64, Report)>);

pub(super) fn run_case(case: &Case, options: Options) -> Result<CaseResult, Failure> {
    let mut reports: Vec<(u64, Report)> = Vec::new();
    let mut session = Session::start(&case.scenario, options, |tick, report| reports.push((tick, report)))?;
    let has_passed = case.script.iter().all(|script| play(&mut session, script) == ScriptResult::Passed);
    let hash = session.hash();
    drop(session);
    // A run survives a plugin failure or an error in a tree node, but a test must fail on either.
    Ok((has_passed && !reports.iter().any(|(_, report)| report.is_runtime_failure()), hash, reports))
}

pub(crate) fn test(path: &Path, output: &Output) -> Result<bool, Failure> {
    let mut passed: usize = 0;
    let mut failed: usize = 0;
    for case in suite_at(path)?.0.cases.iter().filter(|case| case.script.is_some()) {
        let (name, (ok, hash, reports)) = (&case.name, run_case(case, Options::default())?);
        output.print(
            &json!({ "event": "test", "name": name, "ok": ok, "hash": hash }),
            &format!("{:<7}{name}", if ok { "ok" } else { "FAILED" }),
        );
        for (position, (tick, report)) in reports.iter().enumerate().filter(|_| !ok) {
            if position + REPORTS_SHOWN >= reports.len() || report.is_runtime_failure() {
                output.report(*tick, report, &Localizer::english(Audience::Author));
            }
        }
        *if ok { &mut passed } else { &mut failed } += 1;
    }
    if passed + failed == 0 {
        let help = "put a `.script` file beside a scenario, or under `tests`".to_owned();
        return Err(Problem::new(format!("`{}` has no scripts to run", path.display())).help(help).into());
    }
    output.end(
        failed == 0,
        json!({ "passed": passed, "failed": failed }),
        &format!("\n{passed} passed, {failed} failed"),
    );
    Ok(failed == 0)
}
