//! Chooses the tools that a job's fasteners need.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use storm_assembly::{Drive, Joint};

use super::Findings;
use super::naming::plain;
use super::procedure::Job;
use super::text::roughly;
use super::threads::Thread;

/// The usual ranges of torque wrenches, in Nm.
const RANGES: [(f32, f32); 5] = [(0.1, 1.5), (1.0, 6.0), (5.0, 25.0), (20.0, 120.0), (100.0, 600.0)];

/// What a tool must fit: the drive, and its size as text and as a key.
fn fit(thread: &Thread) -> (Drive, String, String) {
    let (head, number) = (thread.figures.head, thread.figures.number);
    match thread.drive {
        Drive::Cross => (thread.drive, format!("PH{number}"), format!("number = {number}")),
        Drive::Torx => (thread.drive, format!("T{number}"), format!("number = {number}")),
        _ => (thread.drive, format!("{head} mm"), format!("size = \"{head} mm\"")),
    }
}

impl Findings<'_> {
    /// A line of `[objects]` for each tool.
    pub(super) fn tools(&self, job: &Job, bench: &str) -> Vec<String> {
        // How many of each hand tool are used at once, and the most torque that it meets.
        let (mut hand_tools, mut bits, mut wrenches) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        for part in job
            .steps
            .iter()
            .flatten()
            .copied()
            .filter(|part| self.assembly.parts[*part].joint != Joint::Seated)
        {
            let Some(thread) = self.thread(part) else { continue };
            let steadied = match self.assembly.parts[part].joint {
                Joint::On(bolt) if self.is_through_bolt(bolt) => self.thread(bolt),
                _ => None,
            };
            let torque = thread.figures.torque;
            for (count, fit) in [thread].into_iter().chain(steadied).map(fit).dedup_with_count() {
                let known = hand_tools.entry(fit).or_insert((count, torque));
                *known = (known.0.max(count), known.1.max(torque));
            }
            bits.insert((fit(thread), thread.drive_name()));
            wrenches.push(torque);
        }
        let line = |base: &str, noun: &str, size: &str, ending: &str, keys: String| {
            let name = plain(&format!("{noun} {}{ending}", size.replace(" mm", "").replace(" Nm", "")));
            format!(
                "{name} = {{ is = \"{base}\", label = \"{size} {noun}{ending}\", on = \"{bench}\", {keys} }}\n"
            )
        };
        let mut lines = Vec::new();
        for ((drive, size, keys), (count, torque)) in hand_tools {
            let (base, noun) = match drive {
                Drive::Hex => ("spanner", "spanner"),
                Drive::Socket => ("hex_key", "hex key"),
                Drive::Slot => ("screwdriver", "screwdriver"),
                Drive::Cross => ("cross_screwdriver", "screwdriver"),
                Drive::Torx => ("torx_screwdriver", "screwdriver"),
            };
            let keys =
                format!("with.hand_tool = {{ {keys}, max_torque = \"{} Nm\" }}", roughly(3.0 * torque));
            let endings = if count > 1 { &[" A", " B"][..] } else { &[""] };
            lines.extend(endings.iter().map(|ending| line(base, noun, &size, ending, keys.clone())));
        }
        for ((drive, size, keys), name) in bits {
            let (base, noun) = if drive == Drive::Hex {
                ("socket", "socket".to_owned())
            } else {
                ("driver_bit", format!("{name} bit"))
            };
            lines.push(line(base, &noun, &size, "", format!("with.bit = {{ drive = \"{name}\", {keys} }}")));
        }
        let mut top = 0.0;
        for torque in wrenches.into_iter().sorted_by(f32::total_cmp) {
            if torque > top {
                let (low, high) = RANGES
                    .into_iter()
                    .rfind(|range| (range.0..=range.1).contains(&torque))
                    .unwrap_or((torque / 3.0, 1.5 * torque));
                let keys = format!(
                    "with.torque_setting.min_torque = \"{} Nm\", with.hand_tool.max_torque = \"{} Nm\"",
                    roughly(low),
                    roughly(high)
                );
                lines.push(line(
                    "torque_wrench",
                    "torque wrench",
                    &format!("{} Nm", roughly(high)),
                    "",
                    keys,
                ));
                top = high;
            }
        }
        lines
    }
}
