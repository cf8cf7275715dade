//! `check` and `test`. Both load everything in a pack; `test` then runs it.

use std::cell::{Ref, RefCell};
use std::path::Path;

use serde_json::json;
use storm_pack::{Diagnostic, Loader, Scenario, Target, Test};
use storm_runtime::{Options, Report, Script, Session, Verdict};
use storm_world::{Audience, Fault, Problem};

use super::run::play;
use crate::Failure;
use crate::loading::{Choice, load, loader};
use crate::output::Output;

/// How much of a failed test's timeline is shown.
const REPORTS_SHOWN: usize = 24;

struct Case {
    name: String,
    scenario: Scenario,
    script: Option<Script>,
}

fn gather(path: &Path) -> Result<Vec<Case>, Failure> {
    let found: Target = Target::find(path)?;
    let target: Target = found.owner().unwrap_or(found);
    if target.location().has_extension("script") {
        let help: String = format!(
            "a script is checked against its scenario: `storm run SCENARIO --script {}`",
            path.display()
        );
        return Err(Problem::new("this script is not in a pack").help(help).into());
    }
    let mut loader: Loader = loader()?;
    let (tests, mut diagnostics): (Vec<Test>, Vec<Diagnostic>) = target.tests();
    if matches!(target, Target::Pack(_)) {
        diagnostics.extend(loader.load(&target).diagnostics);
    }
    let mut cases: Vec<Case> = Vec::new();
    for Test { scenario, script } in tests {
        let name: String = script.as_ref().unwrap_or(&scenario).to_string();
        let loaded =
            load(&mut loader, &Target::Scenario(scenario), &script.map_or(Choice::Own, Choice::File));
        match loaded.and_then(|(scenario, script)| start(&name, &scenario).map(|()| (scenario, script))) {
            Ok((scenario, script)) => cases.push(Case { name, scenario, script }),
            Err(faults) => diagnostics.extend(faults),
        }
    }
    Diagnostic::tidy(&mut diagnostics);
    if diagnostics.is_empty() { Ok(cases) } else { Err(diagnostics.into()) }
}

/// Whether the starting facts can be true, and the plugins can take their settings, shows only by starting.
/// Models are read here too.
fn start(name: &str, scenario: &Scenario) -> Result<(), Vec<Diagnostic>> {
    let mut faults: Vec<Diagnostic> = Vec::new();
    let session: Session<'_> = Session::start(scenario, Options::default(), |_, report| {
        if let Report::Fault(Fault { plugin, kind, object, cause }) = report {
            faults.push(
                Problem::new(format!(
                    "{name}: at the start, the plugin {plugin} fails in `{kind}` for {object}: {cause}"
                ))
                .into(),
            );
        }
    })?;
    let of_models: Vec<Diagnostic> = scenario.stage(session.world()).faults;
    drop(session);
    faults.extend(of_models);
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}

pub(crate) fn check(path: &Path, output: &Output) -> Result<bool, Failure> {
    let cases: Vec<Case> = gather(path)?;
    let scripts: usize = cases.iter().filter(|case| case.script.is_some()).count();
    let plural: &str = if scripts == 1 { "" } else { "s" };
    output.end(
        true,
        json!({ "errors": 0, "scripts": scripts }),
        &format!("No faults in {}, or in its {scripts} script{plural}.", path.display()),
    );
    Ok(true)
}

pub(crate) fn test(path: &Path, output: &Output) -> Result<bool, Failure> {
    let (mut passed, mut failed): (usize, usize) = (0, 0);
    for Case { name, scenario, script } in gather(path)? {
        let Some(script) = script else { continue };
        let reports: RefCell<Vec<(u64, Report)>> = RefCell::default();
        let mut session: Session<'_> = Session::start(&scenario, Options::default(), |tick, report| {
            reports.borrow_mut().push((tick, report))
        })?;
        // A run survives a plugin's fault, but a test must not pass with one.
        let ok: bool = play(&mut session, &script) == Verdict::Passed
            && !reports.borrow().iter().any(|(_, report)| matches!(report, Report::Fault(_)));
        output.print(
            &json!({ "event": "test", "name": name, "ok": ok, "hash": session.hash() }),
            &format!("{:<7}{name}", if ok { "ok" } else { "FAILED" }),
        );
        let reports: Ref<'_, Vec<(u64, Report)>> = reports.borrow();
        for (position, (tick, report)) in reports.iter().enumerate().filter(|_| !ok) {
            if position + REPORTS_SHOWN >= reports.len() || matches!(report, Report::Fault(_)) {
                output.report(*tick, report, Audience::Author);
            }
        }
        *if ok { &mut passed } else { &mut failed } += 1;
    }
    if passed + failed == 0 {
        let help: String = "put a `.script` file beside a scenario, or under `tests`".to_owned();
        return Err(Problem::new(format!("`{}` has no scripts to run", path.display())).help(help).into());
    }
    output.end(
        failed == 0,
        json!({ "passed": passed, "failed": failed }),
        &format!("\n{passed} passed, {failed} failed"),
    );
    Ok(failed == 0)
}
