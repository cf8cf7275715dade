//! Writes the procedure: a step for each set of like parts, out in order and back in reverse. That order is only
//! advised, since the world's rules refuse an impossible one.

use std::collections::BTreeSet;

use itertools::Itertools;
use storm_assembly::{Joint, Kind};
use storm_world::english_list;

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

fn plural(noun: &str) -> String {
    let is_word = noun.ends_with(|last: char| last.is_ascii_lowercase() && !"sxyh".contains(last));
    if is_word { format!("{noun}s") } else { format!("{noun} parts") }
}

impl Findings<'_> {
    pub(super) fn procedure(&self, job: &Job) -> String {
        if job.steps.is_empty() {
            let say = toml_string(format!("Inspect the {}.", self.names.title));
            let task = toml_string(format!("inspect {}", self.names.unit));
            return format!(
                "\n# Nothing comes off the model.\n[procedure]\nsequence = [\"check\"]\nsteps.check = {{ say = {say}, do = {task} }}\n"
            );
        }
        let mut taken = BTreeSet::new();
        let stem = |step: &Vec<usize>| {
            unique(&self.type_of(step[0])[self.names.unit.len() + 1..], false, &mut taken)
        };
        let steps = job.steps.iter().map(stem).zip(&job.steps).collect_vec();
        let strip =
            steps.iter().map(|(name, parts)| (format!("remove_{name}"), self.removal(parts))).collect_vec();
        let rebuild = steps.iter().rev().flat_map(|(name, parts)| {
            let tighten = self.tightening(parts, job.renewed).map(|step| (format!("tighten_{name}"), step));
            [(format!("fit_{name}"), self.fitting(parts, job.renewed))].into_iter().chain(tighten)
        });
        let group = |[group, heading]: [&str; 2], lead: Option<&str>, steps: Vec<(String, Step)>| {
            let line = |(name, Step { say, goal }): &(String, Step)| {
                format!("{} = {{ say = {}, goal = {} }}\n", key(name), toml_string(say), toml_string(goal))
            };
            format!(
                "{group}.say = \"{heading}\"\n{group}.flexible = true\n{group}.sequence = {}\n{}",
                long_list(
                    &lead
                        .map(str::to_owned)
                        .into_iter()
                        .chain(steps.iter().map(|(name, _)| name.clone()))
                        .collect_vec()
                ),
                steps.iter().map(line).join("")
            )
        };
        format!(
            "\n[procedure]\nsequence = [\"strip\", \"rebuild\"]\n\n[procedure.steps]\n\
             # A flexible sequence is the advised order. A trainee may take any other that is possible.\n{}\n\
             # It is a mistake to fit a part that shuts another out.\n\
             leave_no_part_out = {{ run = \"keep_ways_clear\", with.unit = {} }}\n\
             # guess: each torque is for a dry steel fastener of class 8.8. Put the maker's figures here.\nrebuild.keep = true\n{}",
            group(["strip", "Take it apart"], None, strip),
            toml_string(&self.names.unit),
            group(["rebuild", "Put it together"], Some("leave_no_part_out"), rebuild.collect()),
        )
    }

    /// "the cover", "the 6 bolts", or for some of several, "bolts 2 and 5".
    fn phrase(&self, parts: &[usize]) -> String {
        let (nouns, labels) =
            (&self.names.nouns, parts.iter().map(|part| self.names.labels[*part].as_str()).collect_vec());
        let given = |part: &usize| self.source.labels.get(&self.names.parts[*part]);
        let spoken =
            parts.iter().map(|part| given(part).unwrap_or(&self.names.labels[*part]).as_str()).collect_vec();
        let noun = &nouns[parts[0]];
        let is_all = nouns.iter().filter(|other| *other == noun).count() == parts.len();
        match parts.len() {
            _ if parts.iter().any(|part| nouns[*part] != *noun) => english_list(&spoken),
            1 if is_all => format!("the {}", given(&parts[0]).unwrap_or(noun)),
            1 => spoken.concat(),
            2 if is_all => format!("both {}", plural(noun)),
            _ if is_all && noun.starts_with(|first: char| first.is_ascii_digit()) => {
                format!("all the {}", plural(noun))
            }
            count if is_all => format!("the {count} {}", plural(noun)),
            _ => {
                let numbers = labels.iter().map(|label| {
                    Some(label[noun.len()..].trim()).filter(|number| !number.is_empty()).unwrap_or("1")
                });
                format!("{} {}", plural(noun), english_list(&in_ranges(&numbers.collect_vec())))
            }
        }
    }

    /// The parts of a step, and for fasteners the first thing that they hold, if the model names it.
    fn subject(&self, parts: &[usize]) -> String {
        let held_by = |part: &usize| match self.assembly.parts[*part].joint {
            Joint::On(host) if self.assembly.fastener(host).is_none() => vec![host],
            _ => self.thread(*part).map(|_| self.assembly.held_by(*part)).unwrap_or_default(),
        };
        let mut held = parts
            .iter()
            .flat_map(held_by)
            .unique()
            .filter(|part| self.is_loose(*part))
            .sorted_by_key(|part| self.places[*part])
            .collect_vec();
        let Some(first) =
            held.first().copied().filter(|first| !self.assembly.parts[*first].group.name.is_empty())
        else {
            return self.phrase(parts);
        };
        held.retain(|other| self.names.nouns[*other] == self.names.nouns[first]);
        held.sort_unstable();
        // "Of" would be untrue of a fastener that holds none of these.
        if !parts.iter().all(|part| held_by(part).iter().any(|other| held.contains(other))) {
            return self.phrase(parts);
        }
        format!("{} of {}", self.phrase(parts), self.phrase(&held))
    }

    fn removal(&self, parts: &[usize]) -> Step {
        let kind = self.assembly.fastener(parts[0]).map(|fastener| fastener.kind);
        let (verb, relation) = match (self.assembly.parts[parts[0]].joint, kind) {
            (Joint::Seated, Some(Kind::Screw | Kind::Pin)) => ("Pull out", "seated"),
            (Joint::Seated, _) => ("Remove", "seated"),
            _ => ("Unscrew and remove", "engaged"),
        };
        let paths = parts.iter().map(|part| self.path(*part)).collect_vec();
        Step {
            say: format!("{verb} {}.", self.subject(parts)),
            goal: for_all("each", &paths, |part| format!("!{relation}({part})")),
        }
    }

    fn fitting(&self, parts: &[usize], renewed: Option<usize>) -> Step {
        let (first, kind) = (parts[0], self.type_of(parts[0]));
        let old = renewed.filter(|old| self.type_of(*old) == kind);
        let is_unique =
            old.is_none() && (0..self.places.len()).filter(|part| self.type_of(*part) == kind).count() == 1;
        let is_seated = self.assembly.parts[first].joint == Joint::Seated;
        let relation = if is_seated { "seated" } else { "engaged" };
        let is_sound = old.map(|old| format!("each != {} && ", self.path(old))).unwrap_or_default();
        let is_filled = |place: &str| match is_unique {
            true => format!("{relation}({}, {place})", self.path(first)),
            false => format!("any(each in {kind}: {is_sound}{relation}(each, {place}))"),
        };
        let on_bolt =
            |search: &str, end: &str| format!("any({search} && {})", is_filled(&format!("host{end}")));
        let goal =
            self.on_each_bolt(parts, renewed, on_bolt).unwrap_or_else(|| self.at_each_mate(parts, is_filled));
        let mut say = format!("Fit {}{}.", self.subject(parts), if is_seated { "" } else { " by hand" });
        if let Some(old) = old.filter(|old| parts.contains(old)) {
            say += &format!(" Use the new {} in place of the old one.", self.names.nouns[old]);
        }
        Step { say, goal }
    }

    fn tightening(&self, parts: &[usize], renewed: Option<usize>) -> Option<Step> {
        let is_screwed = self.assembly.parts[parts[0]].joint != Joint::Seated;
        let torque = self.thread(parts[0]).filter(|_| is_screwed)?.figures.torque;
        let (wanted, within) = (rounded(torque, 1), roughly(TOLERANCE * torque));
        let is_tight = |place: &str| format!("abs({place}.torque - {wanted} Nm) <= {within} Nm");
        let on_bolt = |search: &str, end: &str| {
            format!("any({search}) && {}", is_tight(&format!("first({search}){end}")))
        };
        let goal =
            self.on_each_bolt(parts, renewed, on_bolt).unwrap_or_else(|| self.at_each_mate(parts, is_tight));
        let say = format!("Tighten {} to {wanted} Nm.", self.subject(parts));
        Some(Step { say, goal })
    }

    /// Any copy may go in any of the places, so a goal is a condition on each place. The place of a nut on a loose
    /// bolt counts only while that bolt is in.
    fn at_each_mate(&self, parts: &[usize], condition: impl Fn(&str) -> String) -> String {
        let mates =
            parts.iter().map(|part| format!("{}.{}", self.names.unit, self.mate(*part))).collect_vec();
        let hosts = self.loose_hosts(parts);
        for_all("place", &mates, |place| match hosts[..] {
            _ if hosts.len() < parts.len() => condition(place),
            [only] => format!("seated({}) && {}", self.path(only), condition(place)),
            _ if self.end_of(parts[0]).is_empty() => format!("seated({place}) && {}", condition(place)),
            _ => format!("seated({place}.owner) && {}", condition(place)),
        })
    }

    fn loose_hosts(&self, nuts: &[usize]) -> Vec<usize> {
        let host = |nut: &usize| {
            if let Joint::On(host) = self.assembly.parts[*nut].joint { Some(host) } else { None }
        };
        nuts.iter().filter_map(host).filter(|host| self.is_loose(*host)).collect()
    }

    /// A goal for nuts whose bolts may have changed places with others. `condition` receives the search for the bolt
    /// in one seat, and the path from that bolt to the nut's thread.
    fn on_each_bolt(
        &self,
        nuts: &[usize],
        renewed: Option<usize>,
        condition: impl Fn(&str, &str) -> String,
    ) -> Option<String> {
        let hosts = self.loose_hosts(nuts);
        let may_leave =
            |host: &usize| renewed == Some(*host) || self.copies(*host).any(|copy| !hosts.contains(&copy));
        let bolt = self.type_of(hosts.iter().copied().find(may_leave)?);
        let seats = hosts.iter().map(|host| format!("{}.{}", self.names.unit, self.site(*host)));
        let by_end = nuts.iter().map(|nut| self.end_of(*nut)).zip(seats).into_group_map();
        let on_bolts = |(end, seats): (String, Vec<String>)| {
            for_all("place", &seats, |seat| condition(&format!("host in {bolt}: seated(host, {seat})"), &end))
        };
        Some(by_end.into_iter().sorted().map(on_bolts).join(" && "))
    }
}

/// Writes each run of more than three consecutive numbers as "1 to 4".
fn in_ranges(numbers: &[&str]) -> Vec<String> {
    let is_next =
        |one: &&str, next: &&str| one.parse::<u32>().is_ok_and(|one| next.parse() == Ok(u64::from(one) + 1));
    let written = |run: &[&str]| match run {
        [first, _, _, .., last] => vec![format!("{first} to {last}")],
        few => few.iter().map(ToString::to_string).collect(),
    };
    numbers.chunk_by(is_next).flat_map(written).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_runs_of_numbers_become_ranges() {
        let numbers = ["1", "2", "3", "4", "6", "7", "8", "A", "10", "11", "12", "13", "14"];
        assert_eq!(in_ranges(&numbers), ["1 to 4", "6", "7", "8", "A", "10 to 14"]);
    }
}
