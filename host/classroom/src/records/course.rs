//! Course packages for an LMS: one unit for each scenario that has a procedure.

use std::io::{Cursor, Write};

use storm_training::Mode;
use storm_world::Problem;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::{Records, cmi5, scorm};
use crate::library::LibraryEntry;
use crate::refusal::{Refusal, RefusalCode};

pub(super) const XML_DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum CourseFormat {
    #[default]
    Cmi5,
    Scorm12,
    Scorm2004,
}

impl CourseFormat {
    pub const NAMES: [&str; 3] = ["cmi5", "scorm12", "scorm2004"];

    pub fn named(name: &str) -> Result<Self, Problem> {
        let mut formats = Self::NAMES.into_iter().zip([Self::Cmi5, Self::Scorm12, Self::Scorm2004]);
        let found = formats.find(|(known, _)| *known == name).map(|(_, format)| format);
        found.ok_or_else(|| Problem::unknown("format", name, Self::NAMES))
    }
}

/// What a package holds, in any format.
pub(super) struct Course<'a> {
    pub(super) records: &'a Records,
    pub(super) mode: Mode,
    pub(super) title: String,
    pub(super) about: String,
    /// Each scenario, with its pass mark.
    pub(super) units: Vec<(&'a LibraryEntry, f64)>,
}

/// XML has no way to write most control characters.
pub(super) fn plain(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

/// Builds the package as a ZIP file. With `only`, it has that scenario alone.
pub(crate) fn course(
    records: &Records,
    only: Option<&str>,
    mode: Mode,
    format: CourseFormat,
) -> Result<Vec<u8>, Refusal> {
    let only = only.map(|name| records.library.find(name)).transpose()?;
    let offered = only.map_or(records.library.entries.as_slice(), std::slice::from_ref).iter();
    let units: Vec<_> =
        offered.filter_map(|entry| Some((entry, entry.scenario.procedure.as_ref()?.scoring.pass))).collect();
    let (title, about) = match units.as_slice() {
        [] => return Err(Refusal::request("course-no-procedure", &[])),
        [(entry, _)] => (entry.localized_title(), entry.about_in(&entry.localizer.language)),
        [(first, _), ..] => (first.name.split('/').next().unwrap_or_default().to_owned(), String::new()),
    };
    let course = Course { records, mode, title, about, units };
    let files = match format {
        CourseFormat::Cmi5 => vec![("cmi5.xml".to_owned(), cmi5::structure(&course))],
        CourseFormat::Scorm12 => scorm::files(&course, scorm::Edition::Scorm12),
        CourseFormat::Scorm2004 => scorm::files(&course, scorm::Edition::Scorm2004),
    };
    zip(&files).map_err(|error| Refusal::new(RefusalCode::Server, error.to_string()))
}

fn zip(files: &[(String, String)]) -> zip::result::ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        writer.start_file(name.as_str(), options.last_modified_time(DateTime::DEFAULT))?;
        writer.write_all(text.as_bytes())?;
    }
    Ok(writer.finish()?.into_inner())
}
