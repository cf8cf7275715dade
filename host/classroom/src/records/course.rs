//! The cmi5 course package: one unit for each scenario that has a procedure.

use std::io::{Cursor, Write};

use maud::{Markup, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use storm_recording::xapi::{HOME, activity_of, counts_for_credit};
use storm_training::Mode;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::Records;
use crate::library::LibraryEntry;
use crate::refusal::{Refusal, RefusalCode};

fn described(title: &str, about: &str, language: &str) -> Markup {
    // XML has no way to write most control characters.
    let plain = |text: &str| text.replace(char::is_control, " ").trim().to_owned();
    html! {
        title { langstring lang=(language) { (plain(title)) } }
        description { langstring lang=(language) { (plain(if about.trim().is_empty() { title } else { about })) } }
    }
}

/// Builds the package as a ZIP file. With `only`, it has that scenario alone.
pub(crate) fn course(records: &Records, only: Option<&str>, mode: Mode) -> Result<Vec<u8>, Refusal> {
    let only = only.map(|name| records.library.find(name)).transpose()?;
    let offered = only.map_or(records.library.entries.as_slice(), std::slice::from_ref).iter();
    let units: Vec<_> =
        offered.filter_map(|title| Some((title, title.scenario.procedure.as_ref()?.scoring.pass))).collect();
    let (first, _) = units.first().ok_or_else(|| Refusal::request("course-no-procedure", &[]))?;
    let (register, language) = (records.register(), &records.settings.language);
    let launch = records.link("launch", &register.course_token);
    let is_graded = counts_for_credit(mode.name(), &records.settings.credit);
    let pack = first.name.split('/').next().unwrap_or_default();
    let about = |title: &LibraryEntry| title.about_in(&title.localizer.language);
    let xml = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n"))
        courseStructure xmlns="https://w3id.org/xapi/profiles/cmi5/v1/CourseStructure.xsd" {
            course id=(format!("{HOME}/course/{}", register.id)) {
                @if units.len() == 1 { (described(&first.localized_title(), &about(first), language)) } @else { (described(pack, "", language)) }
            }
            @for (title, pass) in &units {
                au id=(activity_of(&title.name)) moveOn=(if is_graded { "CompletedAndPassed" } else { "Completed" })
                    masteryScore=[is_graded.then(|| format!("{pass:.4}"))] launchMethod="AnyWindow" {
                    (described(&title.localized_title(), &about(title), language))
                    url { (launch) "?scenario=" (utf8_percent_encode(&title.name, NON_ALPHANUMERIC)) }
                    launchParameters { (json!({ "scenario": title.name, "mode": mode.name() })) }
                }
            }
        }
    };
    zip(&xml.0).map_err(|error| Refusal::new(RefusalCode::Server, error.to_string()))
}

fn zip(xml: &str) -> zip::result::ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file("cmi5.xml", options.last_modified_time(DateTime::DEFAULT))?;
    writer.write_all(xml.as_bytes())?;
    Ok(writer.finish()?.into_inner())
}
