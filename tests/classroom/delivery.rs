//! Every outcome reaches the LMS or the record store once, whatever goes wrong on the way.

mod credit;
mod proxies;
mod random;
mod sessions;
mod store;
mod upgrade;

use serde_json::Value;

use super::learning::{COURSE, course, link_on};
use super::lms::Lms;
use super::{Class, eventually, http, job};
use crate::support::Desk;

/// A server of the filter job, with the password of the mock's record store.
fn serve<'a>(desk: &'a Desk, flags: &[&str], variables: &[(&str, &str)]) -> Class<'a> {
    let mut command = desk.command(&[&["serve", "--port", "0", "--json"], &COURSE[..], flags].concat());
    command.env("STORM_LRS_AUTH", "name:secret");
    proxies::set_variables(&mut command, variables);
    Class::start(desk, command)
}

fn endpoint(lms: &Lms) -> String {
    format!("{}/xapi", lms.origin)
}

fn whole_job() -> String {
    job("filter").join("\n")
}

/// Gives the learner's own link.
#[track_caller]
fn launch(lms: &Lms, desk: &Desk, learner: usize, name: &str) -> String {
    let (status, page) = http(&lms.launch_for(learner, name, &course(desk), "Normal"), None, &[]);
    assert_eq!(status, 200, "{page}");
    link_on(&page)
}

/// Presses the button that returns to the LMS.
fn exit(link: &str) -> (u16, String) {
    http(link, Some(""), &[])
}

fn tally(class: &Class<'_>) -> Value {
    class.get("state")["statements"].take()
}

/// The trainer's page's line on an outcome, once it has this state.
#[track_caller]
fn missing(class: &Class<'_>, verb: &str, state: &str) -> Value {
    let mut found = None;
    eventually(|| {
        let is_meant = |outcome: &&Value| outcome["verb"] == verb && outcome["state"] == state;
        found = tally(class)["missing"].as_array().unwrap().iter().find(is_meant).cloned();
        found.is_some()
    });
    found.unwrap()
}
