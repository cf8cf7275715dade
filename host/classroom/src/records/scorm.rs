//! The files of a SCORM package: the manifest, and for each unit a page that frames the server.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use storm_recording::xapi::id_from;

use super::course::{Course, XML_DECLARATION, plain};
use crate::learning::http::form;
use crate::library::LibraryEntry;
use crate::register::Unit;

/// The files that every unit's page loads.
const SHARED_FILES: [(&str, &str); 2] = [
    ("unit.js", include_str!("../../page/lms/unit.js")),
    ("unit.css", include_str!("../../page/lms/frame.css")),
];
/// The limit of SCORM 1.2's schema.
const TITLE_LENGTH_AT_MOST: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edition {
    Scorm12,
    Scorm2004,
}

pub(super) fn files(course: &Course<'_>, edition: Edition) -> Vec<(String, String)> {
    let mut files = vec![("imsmanifest.xml".to_owned(), manifest(course, edition).into_string())];
    for (entry, _) in &course.units {
        files.push((page_name(entry), page(course, entry, edition).into_string()));
    }
    files.extend(SHARED_FILES.map(|(name, text)| (name.to_owned(), text.to_owned())));
    files
}

/// An LMS keeps a learner's data by item, so an item's id must not change when the pack gains a scenario.
fn item_id(entry: &LibraryEntry) -> String {
    format!("unit-{}", id_from(&entry.name))
}

fn page_name(entry: &LibraryEntry) -> String {
    format!("{}.html", item_id(entry))
}

/// The manifest has no mastery score, since the LMS would then replace the server's verdict with its own.
fn manifest(Course { records, title, units, .. }: &Course<'_>, edition: Edition) -> Markup {
    let is_2004 = edition == Edition::Scorm2004;
    let [packaging, adl, version] = match edition {
        Edition::Scorm12 => [
            "http://www.imsproject.org/xsd/imscp_rootv1p1p2",
            "http://www.adlnet.org/xsd/adlcp_rootv1p2",
            "1.2",
        ],
        Edition::Scorm2004 => [
            "http://www.imsglobal.org/xsd/imscp_v1p1",
            "http://www.adlnet.org/xsd/adlcp_v1p3",
            "2004 3rd Edition",
        ],
    };
    let titled = |text: &str| html! { title { (format!("{:.TITLE_LENGTH_AT_MOST$}", plain(text))) } };
    html! {
        (PreEscaped(XML_DECLARATION))
        manifest identifier={ "storm-" (records.register().id) } version="1" xmlns=(packaging) xmlns:adlcp=(adl)
            xmlns:imsss=[is_2004.then_some("http://www.imsglobal.org/xsd/imsss")] {
            metadata { schema { "ADL SCORM" } schemaversion { (version) } }
            organizations default="course" {
                organization identifier="course" {
                    (titled(title))
                    @for (entry, _) in units {
                        item identifier=(item_id(entry)) identifierref={ (item_id(entry)) "-page" } {
                            (titled(&entry.localized_title()))
                            // Otherwise the LMS counts a unit as passed once it has been opened.
                            @if is_2004 {
                                imsss:sequencing {
                                    imsss:deliveryControls completionSetByContent="true" objectiveSetByContent="true" {}
                                }
                            }
                        }
                    }
                    @if is_2004 { imsss:sequencing { imsss:controlMode choice="true" flow="true" {} } }
                }
            }
            resources {
                @for (entry, _) in units {
                    resource identifier={ (item_id(entry)) "-page" } type="webcontent" href=(page_name(entry))
                        adlcp:scormtype=[(!is_2004).then_some("sco")] adlcp:scormType=[is_2004.then_some("sco")] {
                        file href=(page_name(entry)) {}
                        @for (name, _) in SHARED_FILES { file href=(name) {} }
                    }
                }
            }
        }
    }
}

fn page(Course { records, mode, .. }: &Course<'_>, entry: &LibraryEntry, edition: Edition) -> Markup {
    let language = records.language();
    let unit = Unit { scenario: entry.name.clone(), mode: mode.name().to_owned() };
    let link = records.link("scorm", &records.register().unit_token(&unit));
    let query = form(&[("scenario", &unit.scenario), ("mode", &unit.mode)]);
    let text = |id| language.text(id, &[("server", &records.url), ("origin", "{origin}")]);
    html! {
        (DOCTYPE)
        html lang=(language.tag) dir=[language.is_right_to_left().then_some("rtl")] {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (entry.localized_title()) }
                link rel="stylesheet" href="unit.css";
                script defer src="unit.js" {}
            }
            body data-edition=(if edition == Edition::Scorm12 { "1.2" } else { "2004" })
                data-server={ (link) "?" (query) } data-no-lms=(text("scorm-no-lms")) data-silent=(text("scorm-silent")) {
                main { p #notice role="status" { (text("scorm-opening")) } }
            }
        }
    }
}
