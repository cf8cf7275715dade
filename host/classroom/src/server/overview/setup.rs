//! The data of the trainer's page that does not change while the server runs.

use std::collections::BTreeMap;

use serde::Serialize;
use storm_training::Mode;
use storm_world::Fault;

use crate::library::LibraryEntry;
use crate::records::Records;
use crate::settings::is_loopback;

#[derive(Serialize)]
pub(in crate::server) struct Setup<'a> {
    language: &'a str,
    texts: BTreeMap<String, String>,
    charges: BTreeMap<String, String>,
    mode: &'a str,
    modes: Vec<Choice<'a>>,
    scenarios: Vec<Scenario<'a>>,
    /// The links work only on the server's machine.
    is_loopback: bool,
    lrs: Option<&'a String>,
    lms: &'a [String],
}

#[derive(Serialize)]
struct Scenario<'a> {
    name: &'a str,
    title: String,
    has_procedure: bool,
    roles: Vec<Choice<'a>>,
    faults: Vec<Choice<'a>>,
}

#[derive(Serialize)]
struct Choice<'a> {
    name: &'a str,
    label: String,
}

fn scenario<'a>(entry: &'a LibraryEntry) -> Scenario<'a> {
    let choice = |fault: &'a Fault| Choice { name: &fault.name, label: entry.localizer.fault(fault) };
    Scenario {
        name: &entry.name,
        title: entry.localized_title(),
        has_procedure: entry.scenario.procedure.is_some(),
        roles: entry.roles.iter().map(|name| Choice { name, label: entry.localizer.word(name) }).collect(),
        faults: entry.scenario.content.faults.iter().map(choice).collect(),
    }
}

pub(in crate::server) fn setup(records: &Records) -> Setup<'_> {
    let language = records.language();
    let mode = |name| Choice { name, label: language.text(&format!("mode-{name}"), &[]) };
    Setup {
        language: &language.tag,
        texts: language.texts("class-", &["count", "name"]),
        charges: language.texts("charge-", &[]),
        mode: records.settings.mode.name(),
        modes: Mode::ALL.map(Mode::name).map(mode).into(),
        scenarios: records.library.entries.iter().map(scenario).collect(),
        is_loopback: is_loopback(&records.url),
        lrs: records.settings.lrs.as_ref().map(|lrs| &lrs.endpoint),
        lms: &records.settings.lms,
    }
}
