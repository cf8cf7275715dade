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
        let line = |name: String, (say, goal): (String, String)| format!("{} = {{ say = {}, goal = {} }}\n", key(&name), toml_string(say), toml_string(goal));
        let strip = steps.iter().map(|(name, _)| format!("remove_{name}")).collect_vec();
        let rebuild = steps.iter().rev().map(|(name, _)| format!("fit_{name}")).collect_vec();
        format!(
            "\n# guess: each torque is for a dry steel fastener of class 8.8. Put the maker's figures here.\n\
             [procedure]\nsequence = [\"strip\", \"rebuild\"]\n\n[procedure.steps]\nstrip.sequence = {}\n{}\nrebuild.keep = true\nrebuild.sequence = {}\n{}",
            long_list(&strip),
            strip.iter().zip(&steps).map(|(name, (_, parts))| line(name.clone(), self.removal(parts))).join(""),
            long_list(&rebuild),
            rebuild.iter().zip(steps.iter().rev()).map(|(name, (_, parts))| line(name.clone(), self.fitting(parts, job.renewed))).join(""),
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

    fn removal(&self, parts: &[usize]) -> (String, String) {
        let kind = self.assembly.fastener(parts[0]).map(|fastener| fastener.kind);
        let (verb, relation) = match (self.assembly.parts[parts[0]].joint, kind) {
            (Joint::Seated, Some(Kind::Screw | Kind::Pin)) => ("Pull out", "seated"),
            (Joint::Seated, _) => ("Remove", "seated"),
            _ => ("Unscrew and remove", "engaged"),
        };
        let paths = parts.iter().map(|part| self.path(*part)).collect_vec();
        (format!("{verb} {}.", self.subject(parts)), for_all("each", &paths, |part| format!("!{relation}({part})")))
    }

    /// Any copy may go in any of the places, so the goal is about the places.
    fn fitting(&self, parts: &[usize], renewed: Option<usize>) -> (String, String) {
        let (first, unit, subject) = (parts[0], &self.names.unit, self.subject(parts));
        let (kind, mates) = (self.type_of(first), parts.iter().map(|part| format!("{unit}.{}", self.mate(*part))).collect_vec());
        let is_renewal = renewed.is_some_and(|old| self.type_of(old) == kind);
        let is_unique = !is_renewal && self.assembly.parts.iter().filter(|part| part.shape == self.assembly.parts[first].shape).count() == 1;
        let joint = self.assembly.parts[first].joint;
        let torque = self.thread(first).filter(|_| joint != Joint::Seated).map(|thread| thread.figures.torque);
        let is_fitted = |part: &str, mate: &str| match torque {
            Some(torque) => format!("engaged({part}, {mate}) && abs({part}.torque - {} Nm) <= {} Nm", rounded(torque, 1), roughly(TOLERANCE * torque)),
            None => format!("seated({part}, {mate})"),
        };
        let old = renewed.filter(|_| is_renewal).map(|old| format!("each != {} && ", self.path(old))).unwrap_or_default();
        let is_filled = |mate: &str| match is_unique {
            true => is_fitted(&self.path(first), mate),
            false => format!("any(each in {kind}: {old}{})", is_fitted("each", mate)),
        };
        let hosts = parts.iter().filter_map(|nut| if let Joint::On(host) = self.assembly.parts[*nut].joint { Some(host) } else { None }).collect_vec();
        let may_swap = |host: &usize| {
            let is_other = |other: usize| self.is_loose(other) && self.type_of(other) == self.type_of(*host) && !hosts.contains(&other);
            self.is_loose(*host) && (renewed == Some(*host) || (0..self.places.len()).any(is_other))
        };
        let goal = if hosts.iter().any(may_swap) {
            let by_end = parts.iter().zip(&hosts).map(|(nut, host)| (self.end_of(*nut), format!("{unit}.{}", self.site(*host)))).into_group_map();
            let on_bolts = |(end, seats): (String, Vec<String>)| {
                for_all("place", &seats, |seat| format!("any(host in {}: seated(host, {seat}) && {})", self.type_of(hosts[0]), is_filled(&format!("host{end}"))))
            };
            by_end.into_iter().sorted().map(on_bolts).join(" && ")
        } else {
            for_all("place", &mates, is_filled)
        };
        let mut say = format!("Fit {subject}");
        if let Some(torque) = torque {
            say += &format!(", and tighten {} to {} Nm", if parts.len() == 1 { "it" } else { "them" }, rounded(torque, 1));
        }
        if let Some(old) = renewed.filter(|old| parts.contains(old)) {
            say += &format!(". Use the new {} in place of the old one", self.names.nouns[old]);
        }
        (say + ".", goal)
    }
}
