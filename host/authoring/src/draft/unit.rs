//! Writes the unit's type: a type for each shape, and for each part its place and its ways out.

use std::fmt::Write;

use glam::Vec3;
use itertools::Itertools;
use storm_assembly::{Joint, Kind, Part};

use super::Findings;
use super::text::{key, list, long_list, metres, pose, roughly};
use crate::toml_string;

const HEADING: &str = "\
# Drafted from the model. `storm new` with a revised model updates this file, and keeps your edits.
# Every mass, thread and way is a guess, and is on one line. A mass is the volume times a density, usually steel's.
format = 1
";

impl Findings<'_> {
    pub(super) fn unit_file(&self) -> String {
        let (all, unit, source) = (|| 0..self.places.len(), key(&self.names.unit), self.source);
        let loose = || all().filter(|part| self.is_loose(*part)).sorted_by_key(|part| self.places[*part]);
        let mut text = format!("{HEADING}\n[types]\n");
        text.extend(
            loose().unique_by(|part| self.assembly.parts[*part].shape).map(|part| self.shape_line(part)),
        );
        _ = write!(
            text,
            "\n[types.{unit}]\nlabel = {}\nsize = {}\nsolid = {}\nlook = {{ model = {}, unit = {}{}, centred = false, at = {} }}\nstart = {}\n\n[types.{unit}.parts]\n",
            toml_string(&self.names.title),
            metres(self.size),
            !self.is_bench_sized(),
            toml_string(format!("../models/{}", source.file_name)),
            toml_string(source.unit),
            if source.frame.is_z_up { ", up = \"z\"" } else { "" },
            metres(-self.foot),
            long_list(&loose().rev().map(|part| self.fact(part)).collect_vec()),
        );
        let model = &source.read.model;
        let lines = model
            .order
            .iter()
            .filter(|node| !model.nodes[**node].surfaces.is_empty() && !model.nodes[**node].has_faces());
        let hidden = lines.map(|node| format!("{{ node = {node}, when = \"false\" }}")).join(", ");
        if !hidden.is_empty() {
            _ = writeln!(text, "construction_lines = {{ at = [0, 0, 0], look = [{hidden}] }}");
        }
        for part in all().filter(|part| !self.is_loose(*part)) {
            let fixed = &self.assembly.parts[part];
            let reason = match (fixed.is_base, self.choices.fixed.is_empty()) {
                (true, true) => "guess: it is the base",
                (true, false) => "It is meant to stay fixed",
                (false, _) => "It cannot be freed, and stays fixed",
            };
            let size = metres(self.assembly.shapes[fixed.shape].size / 1000.0);
            _ = writeln!(
                text,
                "# {reason}.\n{} = {{ {}, size = {size} }}",
                key(&self.names.parts[part]),
                self.shown(part)
            );
        }
        for part in loose() {
            _ = writeln!(
                text,
                "\n{}{}",
                self.note(part),
                self.part_line(part, &self.names.parts[part], &self.shown(part))
            );
            text += &(self.site_line(part) + &self.way_lines(part));
        }
        text
    }

    pub(super) fn copies(&self, part: usize) -> impl Iterator<Item = usize> {
        let shape = self.assembly.parts[part].shape;
        (0..self.places.len())
            .filter(move |other| self.assembly.parts[*other].shape == shape && self.is_loose(*other))
    }

    pub(super) fn type_of(&self, part: usize) -> &str {
        &self.names.shapes[self.assembly.parts[part].shape]
    }

    fn shape_line(&self, part: usize) -> String {
        let (shape, name) = (self.assembly.parts[part].shape, self.type_of(part));
        let size = self.assembly.shapes[shape].size / 1000.0;
        let mut keys =
            format!("size = {}, with.weight.mass = \"{} kg\"", metres(size), roughly(self.masses[shape]));
        if self.copies(part).any(|copy| self.assembly.parts[copy].joint == Joint::Seated) {
            keys += &format!(", with.component.shape = {}", toml_string(&name[self.names.unit.len() + 1..]));
        }
        let fastener = self.assembly.fastener(part);
        let reason =
            fastener.map_or(
                "",
                |fastener| if fastener.is_named { "by its name and its shape" } else { "by its shape" },
            );
        let guess = |noun: &str| match self.assembly.shapes[shape].designation {
            Some(_) => String::new(),
            None => format!("# guess: a {noun}, {reason}.\n"),
        };
        let Some(thread) = self.thread(part) else {
            let kind = fastener.map(|fastener| if fastener.kind == Kind::Pin { "pin" } else { "washer" });
            let note = kind.map(guess).unwrap_or_default();
            keys += if kind == Some("pin") { ", lies = true" } else { "" };
            return format!("{note}{} = {{ is = \"thing\", {keys} }}\n", key(name));
        };
        let (base, threaded) = thread.keys();
        let end = if self.copies(part).any(|copy| self.is_through_bolt(copy)) {
            ", with.bolt_end = {}"
        } else {
            ""
        };
        let grip = metres(Vec3::Y * size.y);
        format!(
            "{}{} = {{ is = \"{base}\", {threaded}, {keys}{end}, grip.at = {grip} }}\n",
            guess(thread.noun()),
            key(name)
        )
    }

    fn note(&self, part: usize) -> String {
        match &self.assembly.parts[part].group {
            group if group.is_unit && !self.choices.whole.contains(&group.nodes[0]) => {
                "# guess: this sub-assembly is bought in, and is not taken apart.\n".to_owned()
            }
            group if !group.captives.is_empty() => {
                format!("# {} parts cannot be got out of this one, and go with it.\n", group.captives.len())
            }
            _ => String::new(),
        }
    }

    /// The keys that say what a part is called, where it is, and what it looks like.
    fn shown(&self, part: usize) -> String {
        format!("label = {}, {}", toml_string(&self.names.labels[part]), self.drawn(part))
    }

    pub(super) fn drawn(&self, part: usize) -> String {
        let (found, model) = (&self.assembly.parts[part], &self.source.read.model);
        let reference = |node: &usize| {
            let name = &model.nodes[*node].name;
            let namesakes = model.order.iter().filter(|other| model.nodes[**other].name.ends_with(name));
            if name.is_ascii() && !name.is_empty() && namesakes.count() == 1 {
                toml_string(name)
            } else {
                node.to_string()
            }
        };
        let look = match found.group.nodes.iter().map(reference).collect_vec().as_slice() {
            _ if model.is_skinned() => String::new(),
            [only] => format!(", look.node = {only}"),
            several => {
                format!(", look = [{}]", several.iter().map(|node| format!("{{ node = {node} }}")).join(", "))
            }
        };
        pose(found.origin, found.rotation) + &look
    }

    /// A loose part, with a thread for each nut that it takes.
    pub(super) fn part_line(&self, part: usize, name: &str, keys: &str) -> String {
        let mut ends = String::new();
        // Copies change places, so each needs as many threads as any of them uses.
        let fullest =
            self.copies(part).chain([part]).max_by_key(|copy| self.nuts_on(*copy).len()).unwrap_or(part);
        for (number, nut) in (1..).zip(self.nuts_on(fullest).iter().copied()) {
            let (host, start) = (&self.assembly.parts[fullest], self.thread_start(nut));
            let at = pose(
                host.rotation.inverse() * (start - host.origin),
                host.rotation.inverse() * self.assembly.parts[nut].rotation,
            );
            if !self.is_through_bolt(fullest) {
                ends += &format!(
                    ", parts.end_{number} = {{ label = \"end {number} of {{owner}}\", {at}, {}, with.bolt_end.end_number = {number} }}",
                    self.stud(nut)
                );
            } else {
                let is_headed = self.assembly.fastener(part).is_some_and(|bolt| bolt.has_head);
                ends += &format!(
                    ", socket = {{ {at} }}{}",
                    if is_headed { ", with.thread.needs_backup = true" } else { "" }
                );
            }
        }
        format!("{} = {{ is = {}, loose = true, {keys}{ends} }}", key(name), toml_string(self.type_of(part)))
    }

    fn stud(&self, nut: usize) -> String {
        let size = self.thread(nut).map(|thread| toml_string(&thread.size)).unwrap_or_default();
        format!("is = \"fixed_stud\", look = [], with.thread.size = {size}")
    }

    /// Where a threaded part is before its first turn.
    fn thread_start(&self, part: usize) -> Vec3 {
        let tight = &self.assembly.parts[part];
        tight.origin + tight.axis() * self.thread(part).map_or(0.0, |thread| thread.figures.travel)
    }

    /// The name of the site that a part starts in.
    pub(super) fn site(&self, part: usize) -> String {
        let ending = if self.assembly.parts[part].joint == Joint::Screwed { "hole" } else { "seat" };
        format!("{}_{ending}", self.names.parts[part])
    }

    /// What a part is seated in or screwed to, named from the unit.
    pub(super) fn mate(&self, part: usize) -> String {
        match self.assembly.parts[part].joint {
            Joint::On(host) if self.is_loose(host) => self.names.parts[host].clone() + &self.end_of(part),
            _ => self.site(part),
        }
    }

    /// The path from a loose part to its thread that takes this nut.
    pub(super) fn end_of(&self, nut: usize) -> String {
        match self.assembly.parts[nut].joint {
            Joint::On(host) if !self.is_through_bolt(host) => format!(".end_{}", self.end_number(host, nut)),
            _ => String::new(),
        }
    }

    fn end_number(&self, host: usize, nut: usize) -> usize {
        1 + self.nuts_on(host).iter().position(|other| *other == nut).unwrap_or(0)
    }

    fn fact(&self, part: usize) -> String {
        let relation = if self.assembly.parts[part].joint == Joint::Seated { "seated" } else { "screwed" };
        format!("{relation}({}, {})", self.names.parts[part], self.mate(part))
    }

    fn site_line(&self, part: usize) -> String {
        let Part { joint, origin, rotation, rests_on, shape, ways, .. } = &self.assembly.parts[part];
        let (label, start) = (&self.names.labels[part], pose(self.thread_start(part), *rotation));
        let under = if rests_on.is_empty() {
            String::new()
        } else {
            format!(", rests_on = {}", list(rests_on.iter().map(|other| self.site(*other))))
        };
        let site = format!(
            "with.site = {{ ways = {}{under} }}",
            list((1..=ways.len()).map(|number| self.way_name(part, number)))
        );
        let noun = &self.names.nouns[part];
        let (kind, keys) = match (*joint, self.thread(part)) {
            (Joint::On(host), _) if self.is_loose(host) => {
                let (seat, number) = (toml_string(self.site(host)), self.end_number(host, part));
                return format!(
                    "{} = {{ {start}, with.nut_site = {{ on_bolt = {seat}, on_end = {number} }}, {site} }}\n",
                    key(&self.site(part))
                );
            }
            (Joint::On(_), _) => ("stud", format!("{start}, {}", self.stud(part))),
            (Joint::Screwed, Some(thread)) => (
                "hole",
                format!(
                    "{start}, is = \"tapped_hole\", look = [], with.thread.size = {}",
                    toml_string(&thread.size)
                ),
            ),
            _ => {
                let (size, accepts) = (
                    metres(self.assembly.shapes[*shape].size / 1000.0),
                    toml_string(&self.type_of(part)[self.names.unit.len() + 1..]),
                );
                (
                    "seat",
                    format!(
                        "{}, is = \"part_seat\", size = {size}, with.seat.accepts = {accepts}",
                        pose(*origin, *rotation)
                    ),
                )
            }
        };
        format!(
            "{} = {{ label = {}, {keys}, {site} }}\n",
            key(&self.site(part)),
            toml_string(format!("{noun} {kind}{}", &label[noun.len()..]))
        )
    }

    fn way_name(&self, part: usize, number: usize) -> String {
        format!(
            "{}{}_way",
            self.names.parts[part],
            if number == 1 { String::new() } else { format!("_or_{number}") }
        )
    }

    fn way_lines(&self, part: usize) -> String {
        let (Part { ways, rotation, .. }, mut text) = (&self.assembly.parts[part], String::new());
        for (number, way) in (1..).zip(ways) {
            let mut legs =
                way.legs.iter().map(|leg| metres((rotation.inverse() * *leg * 10.0).round() / 1e4));
            let (along, then) = (
                legs.next().unwrap_or_default(),
                legs.next().map(|leg| format!(", then = {leg}")).unwrap_or_default(),
            );
            let blockers = list(way.blockers.iter().map(|blocker| self.site(*blocker)));
            let name = key(&self.way_name(part, number));
            _ = writeln!(
                text,
                "{name} = {{ is = \"way\", with.way_out = {{ along = {along}{then}, blocked_by = {blockers} }} }}"
            );
        }
        text
    }
}
