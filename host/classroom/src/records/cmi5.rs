//! The course structure of a cmi5 package.

use maud::{Markup, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use storm_recording::xapi::{HOME, activity_of, counts_for_credit};

use super::course::{Course, XML_DECLARATION, plain};

fn described(title: &str, about: &str, language: &str) -> Markup {
    html! {
        title { langstring lang=(language) { (plain(title)) } }
        description { langstring lang=(language) { (plain(if about.trim().is_empty() { title } else { about })) } }
    }
}

pub(super) fn structure(Course { records, mode, title, about, units }: &Course<'_>) -> String {
    let register = records.register();
    let language = &records.settings.language;
    let launch = records.link("launch", &register.course_token);
    let is_graded = counts_for_credit(mode.name(), &records.settings.credit);
    let xml = html! {
        (PreEscaped(XML_DECLARATION))
        courseStructure xmlns="https://w3id.org/xapi/profiles/cmi5/v1/CourseStructure.xsd" {
            course id=(format!("{HOME}/course/{}", register.id)) { (described(title, about, language)) }
            @for (entry, pass) in units {
                au id=(activity_of(&entry.name)) moveOn=(if is_graded { "CompletedAndPassed" } else { "Completed" })
                    masteryScore=[is_graded.then(|| format!("{pass:.4}"))] launchMethod="AnyWindow" {
                    (described(&entry.localized_title(), &entry.about_in(&entry.localizer.language), language))
                    url { (launch) "?scenario=" (utf8_percent_encode(&entry.name, NON_ALPHANUMERIC)) }
                    launchParameters { (json!({ "scenario": entry.name, "mode": mode.name() })) }
                }
            }
        }
    };
    xml.into_string()
}
