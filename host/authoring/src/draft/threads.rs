//! Asks the library for the pitch, the tool and the torque of each fastener that has been recognised.

use std::sync::Arc;

use itertools::Itertools;
use storm_assembly::{Assembly, Drive, Fastener, Joint, Kind};
use storm_files::Location;
use storm_pack::{Diagnostic, Loader, Scenario, Target};
use storm_session::{Options, Session};
use storm_world::World;

use super::IMPORTS;
use super::text::{list, roughly, rounded};
use crate::{load_without_script, toml_string};

/// A drawn head that is within this share of the standard one is taken for it.
const HEAD_TOLERANCE: f32 = 0.04;

#[derive(Clone)]
pub(super) struct Thread {
    pub(super) size: String,
    pub(super) drive: Drive,
    kind: Kind,
    has_head: bool,
    /// The shank's length, in millimetres.
    length: f32,
    /// Its head and its torque, if they are not the standard ones.
    drawn_head: Option<f32>,
    given_torque: Option<f32>,
    pub(super) figures: Figures,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    /// How far it is screwed in when it is tight, and the size of its tool, in millimetres.
    pub(super) travel: f32,
    pub(super) head: f32,
    /// The size of a cross or a Torx drive.
    pub(super) number: u32,
    pub(super) torque: f32,
}

impl Thread {
    fn new(fastener: &Fastener) -> Self {
        let diameter = fastener.diameter.round().max(1.0);
        let size = fastener
            .thread
            .clone()
            .unwrap_or_else(|| format!("M{diameter}{}", if diameter > 68.0 { "x6" } else { "" }));
        let Fastener { drive, kind, has_head, length, .. } = *fastener;
        let (drawn_head, given_torque, figures) = Default::default();
        Self { size, drive, kind, has_head, length, drawn_head, given_torque, figures }
    }

    pub(super) fn drive_name(&self) -> &'static str {
        match self.drive {
            Drive::Hex => "hex",
            Drive::Socket => "socket head",
            Drive::Slot => "slot",
            Drive::Cross => "cross",
            Drive::Torx => "Torx",
        }
    }

    pub(super) fn noun(&self) -> &'static str {
        match (self.kind, self.drive, self.has_head) {
            (Kind::Nut, ..) => "nut",
            (.., false) => "grub screw",
            (_, Drive::Hex, _) => "bolt",
            _ => "screw",
        }
    }

    /// The library's type for it, and the keys that set that type's thread.
    pub(super) fn keys(&self) -> (&'static str, String) {
        let mut keys = format!(
            "with.thread = {{ size = {}{}{} }}, with.fastener = {{ class = \"8.8\"",
            toml_string(&self.size),
            self.drawn_head.map(|head| format!(", head = \"{head} mm\"")).unwrap_or_default(),
            self.given_torque.map(|torque| format!(", rated_torque = \"{torque} Nm\"")).unwrap_or_default(),
        );
        if self.kind == Kind::Screw {
            keys += &format!(
                ", drive = \"{}\", length = \"{} mm\"",
                self.drive_name(),
                rounded(self.length.clamp(0.1, 1e4), 1)
            );
            keys += if self.has_head { "" } else { ", headless = true" };
        }
        (if self.kind == Kind::Nut { "hex_nut" } else { "hex_bolt" }, keys + " }")
    }
}

/// The thread of each shape.
pub(super) fn look_up(
    assembly: &Assembly,
    loader: &mut Loader,
    options: &Options,
) -> Result<Vec<Option<Thread>>, Vec<Diagnostic>> {
    let fasteners = assembly
        .shapes
        .iter()
        .map(|shape| {
            shape.fastener.as_ref().filter(|fastener| matches!(fastener.kind, Kind::Screw | Kind::Nut))
        })
        .collect_vec();
    let mut threads = fasteners.iter().map(|fastener| fastener.map(Thread::new)).collect_vec();
    let given = |shape: usize| assembly.shapes[shape].designation.clone().unwrap_or_default();
    for (shape, thread) in threads.iter_mut().enumerate() {
        thread.iter_mut().for_each(|thread| thread.given_torque = given(shape).torque);
    }
    for part in &assembly.parts {
        let Joint::On(host) = part.joint else { continue };
        let host = assembly.parts[host].shape;
        let Ok([Some(nut), Some(bolt)]) = threads.get_disjoint_mut([part.shape, host]) else { continue };
        // A bolt's shank is a better guide to the size than a nut's bore.
        bolt.size = given(host).thread.or(given(part.shape).thread).unwrap_or(bolt.size.clone());
        nut.size.clone_from(&bolt.size);
        nut.given_torque = nut.given_torque.or(bolt.given_torque);
        bolt.given_torque = bolt.given_torque.or(nut.given_torque);
    }
    let mut ask = |threads: &[&Thread]| -> Result<Vec<Figures>, Vec<Diagnostic>> {
        let session = Session::start(&load(loader, threads)?, options.clone(), |_, _| {})?;
        Ok((0..threads.len()).map(|place| figures(session.world(), &format!("t{place}"))).collect())
    };
    let mut all = ask(&threads.iter().flatten().collect_vec()).unwrap_or_default().into_iter();
    for (thread, fastener) in threads.iter_mut().flatten().zip(fasteners.into_iter().flatten()) {
        let mut found = all.next().or_else(|| ask(&[thread]).ok()?.pop());
        if found.is_none() && thread.drive != Drive::Hex {
            thread.drive = Drive::Hex;
            found = ask(&[thread]).ok().and_then(|mut figures| figures.pop());
        }
        if found.is_none() {
            thread.size += &format!("x{}", roughly(fastener.diameter / 8.0).min(6.0));
            found = ask(&[thread])?.pop();
        }
        thread.figures = found.unwrap_or_default();
        let is_drawn = thread.drive == fastener.drive;
        if let Some(flats) = fastener
            .flats
            .filter(|flats| is_drawn && (flats / thread.figures.head - 1.0).abs() > HEAD_TOLERANCE)
        {
            thread.figures.head = ((2.0 * flats).round() / 2.0).max(0.5);
            thread.drawn_head = Some(thread.figures.head);
        }
    }
    Ok(threads)
}

/// A scenario on the library, with an object for each thread.
pub(super) fn load(loader: &mut Loader, threads: &[&Thread]) -> Result<Arc<Scenario>, Vec<Diagnostic>> {
    let object = |(place, thread): (usize, &&Thread)| {
        let (base, keys) = thread.keys();
        format!("t{place} = {{ is = \"{base}\", {keys} }}\n")
    };
    let text = format!(
        "imports = {}\n[objects]\n{}",
        list(IMPORTS),
        threads.iter().enumerate().map(object).join("")
    );
    load_without_script(
        loader,
        &Target::Scenario(Location::in_memory([("threads.toml", text.as_str())]).join("threads.toml")),
    )
}

fn figures(world: &World, name: &str) -> Figures {
    let read = |capacity: &str, field: &str| {
        let (kind, declared) = world.catalog().kinds().find(|(_, kind)| kind.name.short == capacity)?;
        let column = declared.fields.iter().position(|column| column.name == field)?;
        Some(world.field(world.content().find(name)?, kind, column)?.as_number() as f32)
    };
    let thread = |field: &str| read("thread", field).unwrap_or_default();
    Figures {
        travel: 1000.0 * thread("pitch") * thread("seat_turns"),
        head: rounded(1000.0 * thread("head"), 2) as f32,
        number: read("fastener", "number").unwrap_or_default() as u32,
        torque: thread("rated_torque"),
    }
}
