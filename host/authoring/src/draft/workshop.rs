//! Writes the scenario's objects: the unit on a bench or on the floor, somewhere to put its parts, tools and a fitter.

use glam::Vec3;
use itertools::Itertools;

use super::Findings;
use super::procedure::Job;
use super::text::{key, metres, roughly, rounded};
use crate::toml_string;

/// The largest unit that goes on a bench, in metres, and the heaviest, in kilograms.
const BENCH_SIZED: f32 = 0.8;
const BENCH_LOAD: f32 = 150.0;
/// The longest side of a part that goes in the tray.
const TRAY_SIZED: f32 = 0.06;
/// The longest diagonal of a unit that fits in the room, with its camera.
const ROOM_SIZED: f32 = 2.0;
/// What a person can lift and reach, unless told otherwise.
const STRENGTH: f32 = 30.0;
const REACH: f32 = 0.9;
/// The direction of the camera from the unit. It faces the fitter, who would otherwise hide the work.
const OVER_THE_BENCH: Vec3 = Vec3::new(-0.35, 0.65, -0.7);

fn tenths(length: f32) -> f32 {
    (length * 10.0).ceil() / 10.0
}

impl Findings<'_> {
    pub(super) fn is_bench_sized(&self) -> bool {
        self.size.max_element() <= BENCH_SIZED
            && self.assembly.parts.iter().map(|part| self.masses[part.shape]).sum::<f32>() <= BENCH_LOAD
    }

    pub(super) fn workshop(&self, job: &Job) -> String {
        let (unit, size, parts) = (key(&self.names.unit), self.size, &self.assembly.parts);
        let moved = job.steps.iter().flatten().chain(&job.renewed).copied().collect_vec();
        let sizes = moved.iter().map(|part| self.assembly.shapes[parts[*part].shape].size / 1000.0);
        let (small, large): (Vec<_>, Vec<_>) = sizes.partition(|size| size.max_element() <= TRAY_SIZED);
        // Things are put down wherever there is room, so they need about twice their own area.
        let area =
            |sizes: &[Vec3]| sizes.iter().map(|size| 2.0 * (size.x + 0.03) * (size.z + 0.03)).sum::<f32>();
        let tray = tenths(area(&small).sqrt().clamp(0.2, 0.6));
        // A part that leaves downwards needs room below the unit.
        let fall = |part: &usize| {
            parts[*part]
                .ways
                .first()
                .map(|way| -(parts[*part].body.bounds.low.y + way.legs.iter().map(|leg| leg.y).sum::<f32>()))
        };
        let lift = rounded(moved.iter().filter_map(fall).fold(0.0, f32::max) / 1000.0, 2).min(0.3) as f32;
        let (mut objects, tools) = (String::new(), self.tools(job, "tool_bench"));
        let (half_width, front, needed_reach) = if self.is_bench_sized() {
            let depth = tenths(size.z + 0.1).max(0.7);
            let width =
                tenths((size.x + 2.0 * tray + 0.2).max(size.x + tray + area(&large) / depth)).clamp(1.6, 4.0);
            objects +=
                &format!("bench = {{ is = \"bench\", size = {} }}\n", metres(Vec3::new(width, 0.9, depth)));
            let mut base = "bench";
            if lift > 0.0 {
                let foot = (0.5 * size).with_y(0.01).max(Vec3::splat(0.01));
                let post = Vec3::new(0.15 * foot.x.min(foot.z), lift, 0.15 * foot.x.min(foot.z));
                let piece = |size: Vec3| {
                    format!(
                        "{{ shape = \"box\", size = {}, at = {}, color = \"iron\" }}",
                        metres(size),
                        metres(Vec3::Y * size.y / 2.0)
                    )
                };
                objects += &format!(
                    "stand = {{ on = \"bench\", at = [0, 0, 0], size = {}, look = [{}, {}] }}\n",
                    metres(size.with_y(lift)),
                    piece(foot),
                    piece(post)
                );
                base = "stand";
            }
            objects += &format!(
                "{unit} = {{ is = {}, on = \"{base}\", at = [0, 0, 0]",
                toml_string(&self.names.unit)
            );
            (width / 2.0, depth / 2.0, 0.45 + depth / 2.0)
        } else {
            let side = tenths(
                large.iter().map(|size| size.x.max(size.z)).fold(area(&large).sqrt(), f32::max).max(1.0),
            );
            let at = metres(Vec3::X * -tenths(size.x / 2.0 + 0.8 + side / 2.0));
            let mat = Vec3::new(side, 0.01, side);
            let look = format!(
                "{{ shape = \"box\", size = {}, at = [0, 0.005, 0], color = \"navy\" }}",
                metres(mat)
            );
            objects += &format!(
                "mat = {{ at = {at}, size = {}, with.surface = {{}}, look = {look} }}\n",
                metres(mat)
            );
            objects += &format!("{unit} = {{ is = {}", toml_string(&self.names.unit));
            (size.x / 2.0 + 0.6, size.z / 2.0, 0.6 + size.x.min(size.z) / 2.0 + (size.y - 1.5).max(0.0))
        };
        objects += if moved.is_empty() { ", with.inspectable = {} }\n" } else { " }\n" };
        let bench_width = tenths(0.08 * tools.len() as f32).clamp(1.6, 4.0);
        let tool_bench = metres(Vec3::new(tenths(half_width + 0.5), 0.0, tenths(bench_width / 2.0 - 0.3)));
        objects += &format!(
            "tool_bench = {{ is = \"bench\", label = \"tool bench\", at = {tool_bench}, turn = -90, size = {} }}\n",
            metres(Vec3::new(bench_width, 0.9, 0.7))
        );
        let place = match self.is_bench_sized() {
            true => format!("on = \"bench\", at = {}", metres(Vec3::X * (size.x / 2.0 + 0.05 + tray / 2.0))),
            false => "on = \"tool_bench\"".to_owned(),
        };
        let sides = metres(Vec3::new(tray, 0.004, tray));
        objects += &format!("tray = {{ is = \"parts_tray\", {place}, size = {sides} }}\n");
        objects.extend(tools);
        let (title, start) = match job.renewed {
            Some(part) => {
                let keys = format!(
                    "label = {}, {}",
                    toml_string(format!("new {}", self.names.nouns[part])),
                    self.drawn(part)
                );
                objects = objects.replacen(
                    &format!("{unit} = {{ is = "),
                    &format!("{unit} = {{ parts.{}, is = ", self.part_line(part, "spare", &keys)),
                    1,
                );
                let bench = if self.is_bench_sized() { "tool_bench" } else { "mat" };
                (
                    format!("Renew the {} of the {}", self.names.nouns[part], self.names.title),
                    format!("start = [{}]\n", toml_string(format!("on({}.spare, {bench})", self.names.unit))),
                )
            }
            None if moved.is_empty() => (format!("Inspect the {}", self.names.title), String::new()),
            None => (format!("Strip and rebuild the {}", self.names.title), String::new()),
        };
        let room =
            if size.length() <= ROOM_SIZED && half_width < 2.2 { "room = { is = \"room\" }\n" } else { "" };
        let heaviest = moved.iter().map(|part| self.masses[parts[*part].shape]).fold(0.0, f32::max);
        let distance = 1.6 * size.length().max(0.4);
        let target = Vec3::Y * (size.y / 2.0 + if self.is_bench_sized() { 0.9 + lift } else { 0.0 });
        format!(
            "format = 1\ntitle = {}\n{start}\n[objects]\n{room}{}{objects}\n[cameras]\nunit = {{ at = {}, target = {} }}\n",
            toml_string(title),
            fitter(Vec3::new(-0.6, 0.0, tenths(front + 0.5)), heaviest, needed_reach),
            metres(((target + OVER_THE_BENCH * distance) * 100.0).round() / 100.0),
            metres((target * 100.0).round() / 100.0),
        )
    }
}

fn fitter(at: Vec3, heaviest: f32, reach: f32) -> String {
    let (mut note, mut keys) = (String::new(), String::new());
    if reach > REACH {
        keys += &format!(", with.humanoid.reach = \"{} m\"", rounded(tenths(reach).min(100.0), 1));
    }
    if heaviest > 0.9 * STRENGTH {
        note = format!(
            "# guess: the heaviest part is {} kg, so the fitter's strength stands in for a hoist.\n",
            roughly(heaviest)
        );
        keys.extend(["left", "right"].map(|side| {
            format!(", parts.{side}_hand.with.hand.strength = \"{} kg\"", roughly(1.2 * heaviest))
        }));
    }
    format!("{note}ana = {{ is = \"mechanic\", at = {}, turn = 150{keys} }}\n", metres(at))
}
