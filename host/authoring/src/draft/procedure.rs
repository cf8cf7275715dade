//! Writes the procedure: a step for each set of like parts, out in order and back in reverse.

use std::collections::BTreeSet;

use itertools::Itertools;
use storm_assembly::{Joint, Kind};

use super::Findings;
use super::naming::unique;
use super::text::{key, long_list, roughly, rounded};
use crate::toml_string;

/// The share by which a torque may miss.
const TOLERANCE: f32 = 0.05;

pub(super) struct Job {
    /// The parts that each step takes out.
    pub(super) steps: Vec<Vec<usize>>,
    /// The part that a new one replaces.
    pub(super) renewed: Option<usize>,
}

struct Step {
    say: String,
    goal: String,
}

/// A condition on each of some objects. `condition` receives the name of one.
fn for_all(variable: &str, objects: &[String], condition: impl Fn(&str) -> String) -> String {
    match objects {
        [only] => condition(only),
        _ => format!("all({variable} in [{}]: {})", objects.join(", "), condition(variable)),
    }
}

/// "the cover", "both covers" or "the 6 covers".
fn counted(noun: &str, count: usize) -> String {
    let is_word = noun.ends_with(|last: char| last.is_ascii_lowercase() && !"sxyh".contains(last));
    let plural = if is_word { format!("{noun}s") } else { format!("{noun} parts") };
    match count {
        1 => format!("the {noun}"),
        2 => format!("the two {plural}"),
        _ if noun.starts_with(|first: char| first.is_ascii_digit()) => format!("the {plural} (there are {count})"),
        _ => format!("the {count} {plural}"),
    }
}

impl Findings<'_> {
    pub(super) fn procedure(&self, job: &Job) -> String {
        if job.steps.is_empty() {
            return String::new();
        }
        let mut taken = BTreeSet::new();
        let stem = |step: &Vec<usize>| unique(&self.type_of(step[0])[self.names.unit.len() + 1..], false, &mut taken);
        let steps = job.steps.iter().map(stem).zip(&job.steps).collect_vec();
        let strip = steps.iter().map(|(name, parts)| (format!("remove_{name}"), self.removal(parts))).collect_vec();
        let rebuild = steps.iter().rev().flat_map(|(name, parts)| {
            let tighten = self.tightening(parts, job.renewed).map(|step| (format!("tighten_{name}"), step));
            [(format!("fit_{name}"), self.fitting(parts, job.renewed))].into_iter().chain(tighten)
        });
        let group = |group: &str, steps: Vec<(String, Step)>| {
            let line = |(name, Step { say, goal }): &(String, Step)| format!("{} = {{ say = {}, goal = {} }}\n", key(name), toml_string(say), toml_string(goal));
            format!("{group}.sequence = {}\n{}", long_list(&steps.iter().map(|(name, _)| name.clone()).collect_vec()), steps.iter().map(line).join(""))
        };
        format!(
            "\n[procedure]\nsequence = [\"strip\", \"rebuild\"]\n\n[procedure.steps]\n{}\n\
             # guess: each torque is for a dry steel fastener of class 8.8. Put the maker's figures here.\nrebuild.keep = true\n{}",
            group("strip", strip),
            group("rebuild", rebuild.collect()),
        )
    }

    /// The parts of a step, and for fasteners what they hold.
    fn subject(&self, parts: &[usize]) -> String {
        let nouns = parts.iter().map(|part| &self.names.nouns[*part]).unique().collect_vec();
        let own = match (&nouns[..], self.thread(parts[0])) {
            ([noun], _) if parts.len() == 1 && self.names.labels[parts[0]] != **noun => self.names.labels[parts[0]].clone(),
            ([noun], _) => counted(noun, parts.len()),
            (_, Some(thread)) => counted(&format!("{} {}", thread.size, thread.noun()), parts.len()),
            _ => parts.iter().map(|part| &self.names.labels[*part]).join(", "),
        };
        let held = parts.iter().filter(|part| self.thread(**part).is_some()).flat_map(|part| self.assembly.held_by(*part)).unique();
        let first_out = held.filter(|part| self.is_loose(*part)).sorted_by_key(|part| self.places[*part]).collect_vec();
        match (self.assembly.parts[parts[0]].joint, first_out.first()) {
            (Joint::On(host), _) if self.assembly.fastener(host).is_none() => format!("{own} of the {}", self.names.nouns[host]),
            (_, Some(first)) => {
                let noun = &self.names.nouns[*first];
                let count = first_out.iter().filter(|other| self.names.nouns[**other] == *noun).count();
                format!("{own} of {}", if count == 1 && self.names.labels[*first] != *noun { self.names.labels[*first].clone() } else { counted(noun, count) })
            }
            _ => own,
        }
    }

    fn removal(&self, parts: &[usize]) -> Step {
        let kind = self.assembly.fastener(parts[0]).map(|fastener| fastener.kind);
        let (verb, relation) = match (self.assembly.parts[parts[0]].joint, kind) {
            (Joint::Seated, Some(Kind::Screw | Kind::Pin)) => ("Pull out", "seated"),
            (Joint::Seated, _) => ("Remove", "seated"),
            _ => ("Unscrew and remove", "engaged"),
        };
        let paths = parts.iter().map(|part| self.path(*part)).collect_vec();
        Step { say: format!("{verb} {}.", self.subject(parts)), goal: for_all("each", &paths, |part| format!("!{relation}({part})")) }
    }

    fn fitting(&self, parts: &[usize], renewed: Option<usize>) -> Step {
        let (first, kind) = (parts[0], self.type_of(parts[0]));
        let old = renewed.filter(|old| self.type_of(*old) == kind);
        let is_unique = old.is_none() && (0..self.places.len()).filter(|part| self.type_of(*part) == kind).count() == 1;
        let is_seated = self.assembly.parts[first].joint == Joint::Seated;
        let relation = if is_seated { "seated" } else { "engaged" };
        let is_sound = old.map(|old| format!("each != {} && ", self.path(old))).unwrap_or_default();
        let goal = self.for_places(parts, renewed, |place| match is_unique {
            true => format!("{relation}({}, {place})", self.path(first)),
            false => format!("any(each in {kind}: {is_sound}{relation}(each, {place}))"),
        });
        let mut say = format!("Fit {}{}.", self.subject(parts), if is_seated { "" } else { " by hand" });
        if let Some(old) = old.filter(|old| parts.contains(old)) {
            say += &format!(" Use the new {} in place of the old one.", self.names.nouns[old]);
        }
        Step { say, goal }
    }

    fn tightening(&self, parts: &[usize], renewed: Option<usize>) -> Option<Step> {
        let torque = self.thread(parts[0]).filter(|_| self.assembly.parts[parts[0]].joint != Joint::Seated)?.figures.torque;
        let (wanted, within) = (rounded(torque, 1), roughly(TOLERANCE * torque));
        let goal = self.for_places(parts, renewed, |place| format!("abs({place}.torque - {wanted} Nm) <= {within} Nm"));
        Some(Step { say: format!("Tighten {} to {wanted} Nm.", self.subject(parts)), goal })
    }

    /// A condition on the place of each part. Any copy may go in any of the places, so a goal is about the places.
    fn for_places(&self, parts: &[usize], renewed: Option<usize>, condition: impl Fn(&str) -> String) -> String {
        let unit = &self.names.unit;
        let host = |nut: &usize| if let Joint::On(host) = self.assembly.parts[*nut].joint { Some(host) } else { None };
        let hosts = parts.iter().filter_map(host).collect_vec();
        let may_leave = |host: &usize| {
            let is_other = |other: usize| self.is_loose(other) && self.type_of(other) == self.type_of(*host) && !hosts.contains(&other);
            self.is_loose(*host) && (renewed == Some(*host) || (0..self.places.len()).any(is_other))
        };
        if !hosts.iter().any(may_leave) {
            return for_all("place", &parts.iter().map(|part| format!("{unit}.{}", self.mate(*part))).collect_vec(), condition);
        }
        // Another bolt may be in the seat by now, so the nut's place is found through the seat.
        let by_end = parts.iter().zip(&hosts).map(|(nut, host)| (self.end_of(*nut), format!("{unit}.{}", self.site(*host)))).into_group_map();
        let on_bolts = |(end, seats): (String, Vec<String>)| {
            for_all("place", &seats, |seat| condition(&format!("first(host in {}: seated(host, {seat})){end}", self.type_of(hosts[0]))))
        };
        by_end.into_iter().sorted().map(on_bolts).join(" && ")
    }
}
