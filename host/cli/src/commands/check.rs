//! `check` and `test`. Both load everything in a pack; `test` then runs it.

use std::path::Path;

use serde_json::json;
use storm_authoring::translations::{Coverage, MissingMessages, UnusedMessage};
use storm_authoring::{Suite, TestResult, find_suite, load_suite};
use storm_language::Localizer;
use storm_pack::Target;
use storm_sandbox::Sandbox;
use storm_session::Options;
use storm_world::{Audience, Problem};

use crate::Failure;
use crate::loading::{loader, warn_if_outdated};
use crate::output::Output;

/// How many of a failed test's last reports are shown.
const REPORTS_SHOWN: usize = 24;

fn suite_at(path: &Path) -> Result<(Suite, Target), Failure> {
    let target = find_suite(path)?;
    let suite = load_suite(&target, &mut loader()?)?;
    warn_if_outdated(&suite.sources);
    Ok((suite, target))
}

pub(crate) fn check(
    path: &Path,
    language: Option<&str>,
    lists_imports: bool,
    output: &Output,
) -> Result<bool, Failure> {
    let (suite, target) = suite_at(path)?;
    let coverage = Coverage::of(&suite, target.location(), language, lists_imports)?;
    print_coverage(&coverage, output);
    let untranslated: usize = coverage.missing.iter().map(|missing| missing.messages.len()).sum();
    let scripts = suite.tests().count();
    let plural = if scripts == 1 { "" } else { "s" };
    let mut text = format!("No faults in {}, or in its {scripts} script{plural}.", path.display());
    if untranslated > 0 {
        text += &format!(" Translations are missing for {untranslated} messages.");
    }
    Ok(output.end(true, json!({ "errors": 0, "scripts": scripts, "untranslated": untranslated }), &text))
}

fn print_coverage(coverage: &Coverage, output: &Output) {
    for MissingMessages { language, scenario, messages } in &coverage.missing {
        output.text(&format!("# Missing in `{language}`, for {scenario}"));
        for (id, text) in messages {
            let event = json!({ "event": "untranslated", "language": language, "id": id, "text": text, "scenario": scenario });
            output.print(&event, &format!("{id} = {}", text.replace('\n', " ")));
        }
    }
    for ((language, pack), count) in &coverage.unlisted {
        let event =
            json!({ "event": "untranslated_import", "language": language, "pack": pack, "count": count });
        let text = format!(
            "# Messages of `{pack}` that stay in English in `{language}`: {count}. `--all` lists them."
        );
        output.print(&event, &text);
    }
    for UnusedMessage { id, file, advice } in &coverage.unused {
        let help = advice.as_ref().map(|advice| format!("; {advice}")).unwrap_or_default();
        let event = json!({ "event": "warning", "code": "unused_message", "id": id, "file": file });
        output.print(&event, &format!("# Nothing uses `{id}` in {file}{help}"));
    }
}

pub(crate) fn test(path: &Path, output: &Output) -> Result<bool, Failure> {
    let mut passed: usize = 0;
    let mut failed: usize = 0;
    for case in suite_at(path)?.0.tests() {
        let name = &case.name;
        let TestResult { has_passed: ok, hash, reports } = case.run(Options::new(Sandbox::new))?;
        let text = format!("{:<7}{name}", if ok { "ok" } else { "FAILED" });
        output.print(&json!({ "event": "test", "name": name, "ok": ok, "hash": hash }), &text);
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
    let text = format!("\n{passed} passed, {failed} failed");
    Ok(output.end(failed == 0, json!({ "passed": passed, "failed": failed }), &text))
}
