//! Runs a plugin's scripts, and audits each call that they make to the plugin.

use std::path::{self, Path};
use std::sync::Arc;

use storm_files::{Location, Scratch};
use storm_language::Localizer;
use storm_pack::{Diagnostic, Loaded, Loader, Scenario, Target};
use storm_sandbox::limits::MEMORY_BYTES;
use storm_sandbox::{Audit, Cost, Findings};
use storm_session::{Options, Report, Session};
use storm_world::catalog::Kind;
use storm_world::plugin::Plugin;
use storm_world::{PluginFailure, Problem, TICKS_PER_SECOND, declarations};

use super::{PluginError, components};
use crate::{TestResult, load_suite, toml_string};

/// How long a capacity that no script uses is run by itself.
const PROBE_TICKS: u32 = 2 * TICKS_PER_SECOND;

/// What the tester reports as it goes.
pub enum ConformanceEvent<'a> {
    Started {
        description: &'a declarations::Description,
        file: &'a Location,
    },
    /// The check has passed, and its claim holds, if there are no failures.
    Checked {
        check: &'a str,
        claim: &'a str,
        failures: Vec<String>,
    },
    /// The time and the fuel that each object takes, in a batch of this size.
    Cost {
        kind: &'a str,
        batch: usize,
        microseconds: f64,
        fuel: u64,
    },
    /// No script makes this kind step.
    Untested {
        kind: &'a str,
    },
    /// Every check of the plugin has been run.
    Finished,
}

/// Runs the checks on each plugin, and counts those that fail.
pub struct ConformanceTester<'a> {
    report: &'a mut dyn FnMut(ConformanceEvent<'_>),
    loader: Loader,
    scratch: Scratch,
    failed: usize,
}

impl<'a> ConformanceTester<'a> {
    /// Tests each plugin that `path` refers to, and returns how many checks failed.
    pub fn run(
        path: &Path,
        loader: Loader,
        report: &'a mut dyn FnMut(ConformanceEvent<'_>),
    ) -> Result<usize, PluginError> {
        let scratch = Scratch::new().map_err(|error| {
            PluginError::Scratch(Problem::new(format!("there is no room for temporary files: {error}")))
        })?;
        let mut tester = Self { report, loader, scratch, failed: 0 };
        let files = components(path, &mut tester.loader)?;
        let is_lone = files == [Location::Disk(path.to_owned())];
        let suite = if is_lone { None } else { Some(Target::find(path)?) };
        for file in files {
            tester.test_plugin(&file, suite.as_ref(), path)?;
        }
        Ok(tester.failed)
    }

    fn report_check(&mut self, check: &str, claim: &str, failures: Vec<String>) {
        self.failed += usize::from(!failures.is_empty());
        (self.report)(ConformanceEvent::Checked { check, claim, failures });
    }

    /// Loads a temporary scenario that has these objects and the plugin. `is_lone` means that `path` is a
    /// component, and not a pack to import.
    fn load_probe(&mut self, path: &Path, is_lone: bool, objects: &str) -> Result<Loaded, PluginError> {
        let file = self.scratch.path().join("probe.toml");
        let key = if is_lone { "plugins" } else { "imports" };
        let named = if path.exists() { path::absolute(path).unwrap_or_default() } else { path.to_owned() };
        let text = format!("{key} = [{}]\n[objects]\n{objects}", toml_string(named.display()));
        std::fs::write(&file, text).map_err(|error| {
            PluginError::Scratch(Problem::new(format!("cannot write `{}`: {error}", file.display())))
        })?;
        Ok(self.loader.load(&Target::Scenario(Location::Disk(file))))
    }

    fn test_plugin(
        &mut self,
        file: &Location,
        suite: Option<&Target>,
        path: &Path,
    ) -> Result<(), PluginError> {
        if !file.is_file() {
            return Err(file.unreadable(&std::io::ErrorKind::NotFound.into()).into());
        }
        let plugin = match self.loader.plugin(file) {
            Ok(plugin) => plugin,
            Err(problem) => {
                self.report_check("description", "", vec![problem.message]);
                return Ok(());
            }
        };
        (self.report)(ConformanceEvent::Started { description: &plugin.description, file });
        let importable = suite.filter(|suite| suite.pack().is_some() || matches!(suite, Target::Scenario(_)));
        let Loaded { scenario, diagnostics, .. } = match importable {
            Some(suite) => self.loader.load(suite),
            None => self.load_probe(file.on_disk().unwrap_or(path), true, "")?,
        };
        let Some(library) = scenario else {
            self.report_check("description", "", diagnostics.iter().map(Diagnostic::brief).collect());
            return Ok(());
        };
        let Some(position) = library.plugins.iter().position(|other| other.hash == plugin.hash) else {
            let problem = Problem::new(format!("`{}` does not list `{file}`", path.display()));
            return Err(problem.or_help("add it to `plugins` in `pack.toml`").into());
        };
        let kinds = library.content.catalog.kinds().map(|(_, kind)| kind);
        let kinds: Vec<&Kind> = kinds.filter(|kind| kind.plugin() == Some(position)).collect();
        self.check_declarations(&plugin, &kinds, &library);

        let audit = Audit::of(plugin.clone());
        let auditor = audit.clone();
        let options = Options::new(move |plugins| auditor.sandbox(plugins));
        if let Some(suite) = suite {
            self.check_scripts(suite, &options)?;
        }
        let mut objects = String::new();
        for kind in kinds.iter().filter(|kind| kind.is_given_by_content()) {
            let entry = entry_of(&plugin, &kind.name.short);
            if audit.findings(entry).calls == 0 {
                objects += &format!("\"probe_{entry}\".with.{} = {{}}\n", toml_string(&kind.name.full));
            }
        }
        let source = if importable.is_some() { path } else { file.on_disk().unwrap_or(path) };
        let Loaded { scenario, .. } = self.load_probe(source, importable.is_none(), &objects)?;
        let probe_failures = scenario.map(|scenario| run_alone(&scenario, options)).unwrap_or_default();
        self.check_calls(&audit, &plugin.description.kinds, probe_failures);
        (self.report)(ConformanceEvent::Finished);
        Ok(())
    }

    fn check_declarations(&mut self, plugin: &Plugin, kinds: &[&Kind], library: &Scenario) {
        let description = &plugin.description;
        let lacks = [
            (description.name.trim().is_empty(), "it has no name"),
            (description.version.trim().is_empty(), "it has no version"),
            (description.kinds.is_empty(), "it has no capacity, no relation and no node"),
        ];
        let failures = lacks.iter().filter(|(is_lacking, _)| *is_lacking).map(|(_, what)| what.to_string());
        let relations = kinds.iter().filter(|kind| kind.is_relation()).count();
        let claim = format!(
            "it links, with {}, {} and {}",
            pluralize(kinds.len() - relations, "capacity", "capacities"),
            pluralize(relations, "relation", "relations"),
            pluralize(description.kinds.len() - kinds.len(), "node", "nodes")
        );
        self.report_check("description", &claim, failures.collect());
        let catalog = &library.content.catalog;
        let interfaces = kinds.iter().flat_map(|kind| kind.interfaces());
        let mut names: Vec<&str> = interfaces.map(|id| catalog.interface(id).name.short.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        let overlooked = kinds.iter().flat_map(|kind| {
            kind.undeclared_fields().map(|field| {
                format!("`{}` lacks the field `{}` of an interface that it implements", kind.name, field.name)
            })
        });
        let claim = if names.is_empty() {
            "it implements none".to_owned()
        } else {
            format!("fields and commands match {}", names.join(", "))
        };
        self.report_check("interfaces", &claim, overlooked.collect());
    }

    fn check_scripts(&mut self, suite: &Target, options: &Options) -> Result<(), PluginError> {
        let suite = match load_suite(suite, &mut self.loader) {
            Ok(suite) => suite,
            Err(diagnostics) => {
                self.report_check("scripts", "", diagnostics.iter().map(Diagnostic::headline).collect());
                return Ok(());
            }
        };
        let mut passed: usize = 0;
        let mut failures = Vec::new();
        for case in suite.tests() {
            let TestResult { has_passed, reports, .. } =
                case.run(options.clone()).map_err(PluginError::Input)?;
            let is_trouble = |report: &Report| {
                matches!(
                    report,
                    Report::PluginFailure(_)
                        | Report::Trouble { .. }
                        | Report::Refused { is_expected: false, .. }
                        | Report::Done { outcome: Err(_), .. }
                )
            };
            let troubles = reports.iter().filter(|(_, report)| is_trouble(report)).take(3);
            let localizer = Localizer::english(options.audience());
            let details: String = troubles
                .map(|(tick, report)| format!("\n{}", report.timeline_text(*tick, &localizer)))
                .collect();
            if has_passed { passed += 1 } else { failures.push(format!("{}:{details}", case.name)) }
        }
        self.report_check("scripts", &format!("{} passed", pluralize(passed, "script", "scripts")), failures);
        Ok(())
    }

    /// Checks the audited calls. `probe_failures` come from the capacities that were run by themselves.
    fn check_calls(&mut self, audit: &Audit, kinds: &[declarations::Kind], probe_failures: Vec<String>) {
        let all: Vec<(&declarations::Kind, Findings)> =
            (0..).zip(kinds).map(|(entry, kind)| (kind, audit.findings(entry))).collect();
        let examined =
            pluralize(all.iter().map(|(_, findings)| findings.examined as usize).sum(), "call", "calls");
        let failures = |found: fn(&Findings) -> &Option<String>, meaning: &str| {
            let each = all.iter().filter_map(|(kind, findings)| {
                Some(format!("`{}`: {}: {meaning}", kind.name, found(findings).as_ref()?))
            });
            each.collect::<Vec<String>>()
        };
        self.report_check(
            "batches",
            &format!("an object steps alike alone and among others, in {examined}"),
            failures(|findings| &findings.crosstalk, "one object's step depends on the others in its batch"),
        );
        self.report_check(
            "instances",
            &format!("a fresh instance and a used one agree, in {examined}"),
            failures(|findings| &findings.hidden_state, "it keeps state outside its fields"),
        );

        let mut costs = Vec::new();
        let mut excesses = probe_failures;
        for (entry, kind) in (0..).zip(kinds) {
            match audit.cost(entry) {
                Some(Ok(cost)) => costs.push((kind, cost)),
                Some(Err(trap)) => excesses.push(format!("`{}`, in a full batch: {trap}", kind.name)),
                None => {}
            }
        }
        let percentages =
            costs.iter().map(|(_, cost)| (100 * cost.usage.fuel).div_ceil(cost.usage.fuel_allowed));
        let fuel = percentages.max().unwrap_or(0);
        let memory = costs.iter().map(|(_, cost)| cost.usage.memory_bytes).max().unwrap_or(0);
        let claim = format!(
            "a full batch takes at most {fuel}% of its fuel, and {} of its {} MiB",
            memory.div_ceil(1 << 20),
            MEMORY_BYTES >> 20
        );
        self.report_check("limits", &claim, excesses);
        for (kind, Cost { rows, usage, time }) in costs {
            let microseconds = time.as_secs_f64() * 1e6 / rows as f64;
            let fuel = usage.fuel / rows as u64;
            (self.report)(ConformanceEvent::Cost { kind: &kind.name, batch: rows, microseconds, fuel });
        }
        for (kind, _) in all.iter().filter(|(_, findings)| findings.calls == 0) {
            (self.report)(ConformanceEvent::Untested { kind: &kind.name });
        }
    }
}

fn entry_of(plugin: &Plugin, name: &str) -> u32 {
    plugin.description.kinds.iter().position(|kind| kind.name == name).unwrap_or(0) as u32
}

fn pluralize(number: usize, one: &str, several: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { several })
}

/// Runs a scenario with no script, and returns its plugin failures as messages.
fn run_alone(scenario: &Arc<Scenario>, options: Options) -> Vec<String> {
    let mut failures = Vec::new();
    let options = Options { duration: Some(PROBE_TICKS.into()), ..options };
    let started = Session::start(scenario, options, |_, report| {
        if let Report::PluginFailure(PluginFailure { kind, cause, .. }) = report {
            failures.push(format!("`{kind}`, alone on an object and with its defaults: {cause}"));
        }
    });
    started.into_iter().for_each(|mut session| session.run_remaining_duration());
    failures
}
