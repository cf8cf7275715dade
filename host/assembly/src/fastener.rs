//! Recognises a bolt, a nut, a washer or a pin, from its profile and its name.

use serde::Deserialize;

use crate::Vocabulary;
use crate::profile::{Profile, Section};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Nut,
    /// A bolt or a screw.
    Screw,
    Washer,
    Pin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Drive {
    Hex,
    Socket,
    Slot,
    Cross,
    Torx,
}

/// What the author says that a part is. Whatever is not given is guessed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Designation {
    /// None if it is no fastener.
    pub kind: Option<Kind>,
    pub thread: Option<String>,
    pub drive: Option<Drive>,
    /// In newton metres.
    pub torque: Option<f32>,
}

#[derive(Clone, Debug)]
pub struct Fastener {
    pub kind: Kind,
    /// None if no listed thread is near its diameter, and for a washer or a pin.
    pub thread: Option<String>,
    /// The outer diameter of its thread or its shank, or a washer's bore.
    pub diameter: f32,
    /// The length of its shank, or the thickness of a nut or a washer.
    pub length: f32,
    pub drive: Drive,
    /// The width across the flats of its hexagon, if it is drawn with one.
    pub flats: Option<f32>,
    pub has_head: bool,
    /// Whether its name says what it is.
    pub is_named: bool,
}

/// A hexagon is 1.155 times as wide across its corners. Chamfers make that less.
fn is_hexagon(ratio: f32) -> bool {
    (1.07..1.18).contains(&ratio)
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}

fn outer_flats(sections: &[Section]) -> Option<f32> {
    let hexagons =
        || sections.iter().filter(|section| is_hexagon(section.width.ratio()) && section.gaps == 0);
    median(hexagons().map(|section| section.width.least)).filter(|_| 3 * hexagons().count() >= sections.len())
}

/// The thread for a measured diameter. A thread is drawn at its outer diameter or down to its root, which is at about
/// four fifths of that.
fn thread(measured: f32, name: &str, words: &Vocabulary) -> Option<(String, f32)> {
    let named = words.named_thread(name).filter(|(_, diameter)| (0.7..1.15).contains(&(measured / diameter)));
    let misfit = |(size, diameter): &(&str, f32)| {
        let share = measured / diameter;
        let as_root = 0.02 + (share - 0.83).abs() / 3.0;
        // A whole number of millimetres is seldom an inch size.
        (share - 1.0).abs().min(as_root) + if size.starts_with('M') { 0.0 } else { 0.006 }
    };
    let listed = words.threads.iter().map(|(size, diameter)| (size.as_str(), *diameter));
    let nearest =
        listed.min_by(|one, other| misfit(one).total_cmp(&misfit(other))).filter(|best| misfit(best) < 0.05);
    named.or(nearest).map(|(size, diameter)| (size.to_owned(), diameter))
}

/// Also returns the profile, turned so that a head is at its far end.
pub(crate) fn recognise(
    profile: Profile,
    name: &str,
    words: &Vocabulary,
    designation: Option<&Designation>,
) -> (Profile, Option<Fastener>) {
    let count = profile.sections.len();
    let girth = |sections: &[Section]| sections.iter().map(|section| section.diameter).fold(0.0, f32::max);
    let hollow = |sections: &[Section]| sections.iter().filter(|section| section.bore.least > 0.0).count();
    let (near, far) = profile.sections.split_at(count / 2);
    let quarters = (&near[..count / 4], &far[count / 4..]);
    let is_head_first = match girth(quarters.0) / girth(quarters.1) {
        0.9..1.1 => hollow(near) > hollow(far),
        ratio => ratio > 1.0,
    };
    let profile = if is_head_first { profile.reversed() } else { profile };
    let bored = hollow(&profile.sections);
    let found = match designation {
        Some(designation) => designated(&profile, 2 * bored > count, name, words, designation),
        None if words.is_other(name) => None,
        None if bored == count => ring(&profile, name, words.kind(name), words),
        None => shank(&profile, name, words.kind(name), words),
    };
    (profile, found)
}

/// None if the part's shape rules the designation out.
fn designated(
    profile: &Profile,
    is_bored: bool,
    name: &str,
    words: &Vocabulary,
    Designation { kind, thread, drive, .. }: &Designation,
) -> Option<Fastener> {
    let found = match (*kind)? {
        Kind::Nut | Kind::Washer => ring(profile, name, *kind, words).filter(|_| is_bored),
        Kind::Screw | Kind::Pin => shank(profile, name, *kind, words),
    };
    let found = found.filter(|found| Some(found.kind) == *kind)?;
    let drive = drive.unwrap_or(found.drive);
    let flats = found.flats.filter(|_| drive == found.drive);
    Some(Fastener { thread: thread.clone().or(found.thread.clone()), drive, flats, ..found })
}

fn ring(
    Profile { sections, length, .. }: &Profile,
    name: &str,
    named: Option<Kind>,
    words: &Vocabulary,
) -> Option<Fastener> {
    let named = named.filter(|kind| matches!(kind, Kind::Nut | Kind::Washer));
    let bore = median(sections.iter().map(|section| section.bore.least))?;
    let width = median(sections.iter().map(|section| section.width.least))?;
    let (roundness, flats) =
        (median(sections.iter().map(|section| section.width.ratio()))?, outer_flats(sections));
    let is_bore_round = median(sections.iter().map(|section| section.bore.ratio()))? < 1.06;
    let has_flats = flats.is_some() || (1.25..1.75).contains(&roundness);
    let is_nut = has_flats
        && thread(bore, name, words).is_some()
        && (1.3..2.6).contains(&(width / bore))
        && (0.25..2.2).contains(&(length / bore));
    let is_washer =
        roundness < 1.03 && (1.5..3.3).contains(&(width / bore)) && length / bore < 0.3 && bore < 40.0;
    let kind = named.or([(is_nut, Kind::Nut), (is_washer, Kind::Washer)]
        .into_iter()
        .find_map(|(fits, kind)| (fits && is_bore_round).then_some(kind)))?;
    let (thread, diameter) = thread(bore, name, words).filter(|_| kind == Kind::Nut).unzip();
    let diameter = diameter.unwrap_or(bore);
    Some(Fastener {
        kind,
        thread,
        diameter,
        length: *length,
        drive: Drive::Hex,
        flats,
        has_head: false,
        is_named: named.is_some(),
    })
}

fn shank(
    Profile { sections, length, .. }: &Profile,
    name: &str,
    named: Option<Kind>,
    words: &Vocabulary,
) -> Option<Fastener> {
    let (named, count) = (named.filter(|kind| matches!(kind, Kind::Screw | Kind::Pin)), sections.len());
    // The crests of a thread give its diameter, and its point is thinner.
    let measured = sections[..count * 2 / 5].iter().map(|section| section.diameter).fold(0.0, f32::max);
    let below_head = sections.iter().position(|section| section.diameter > 1.2 * measured).unwrap_or(count);
    let (body, head) = sections.split_at(below_head);
    let head_width = head.iter().map(|section| section.diameter).fold(0.0, f32::max) / measured;
    let (shank_length, head_length) =
        (length * body.len() as f32 / count as f32, length * head.len() as f32 / count as f32);
    let is_even = |section: &&Section| section.width.ratio() < 1.12 && section.diameter > 0.7 * measured;
    let is_round = measured > 0.0 && 4 * body.iter().filter(is_even).count() >= 3 * body.len();
    let recess = recess(&sections[count / 2..]);
    let (outer, (thread, diameter)) =
        (outer_flats(head).filter(|_| !head.is_empty()), thread(measured, name, words).unzip());
    let has_head = (1.3..3.0).contains(&head_width) && head_length < 1.6 * measured;
    let is_exact = diameter.is_some_and(|diameter| (measured / diameter - 1.0).abs() < 0.02);
    let is_plain_screw =
        has_head && is_exact && (1.45..2.3).contains(&head_width) && head_length <= 1.1 * measured;
    let is_driven = (has_head && outer.is_some())
        || (recess.is_some() && (has_head || (head.is_empty() && *length < 4.0 * measured)));
    let is_pin = head.is_empty()
        && body.iter().all(|section| {
            section.width.ratio() < 1.03 && section.bore.most == 0.0 && section.diameter > 0.85 * measured
        })
        && measured <= 12.0
        && (1.5..8.0).contains(&(length / measured));
    let kind = match named {
        _ if !is_round
            && (named.is_none() || median(body.iter().map(|section| section.width.ratio()))? > 1.3) =>
        {
            return None;
        }
        Some(kind) if measured > 0.0 && head_width < 4.0 => kind,
        _ if thread.is_some() && (is_driven || is_plain_screw) => Kind::Screw,
        _ if is_pin => Kind::Pin,
        _ => return None,
    };
    let usual = if head.is_empty() || head_length > 0.8 * measured {
        Drive::Socket
    } else if measured < 7.0 {
        Drive::Cross
    } else {
        Drive::Hex
    };
    let drive =
        outer.map(|_| Drive::Hex).or(recess.map(|recess| recess.0)).or(words.drive(name)).unwrap_or(usual);
    Some(Fastener {
        kind,
        thread: thread.filter(|_| kind == Kind::Screw),
        diameter: diameter.filter(|_| kind == Kind::Screw).unwrap_or(measured),
        length: shank_length,
        drive,
        flats: outer.or(recess.and_then(|recess| recess.1)),
        has_head: !head.is_empty(),
        is_named: named.is_some(),
    })
}

/// The drive that is cut into the far end, with the width across a socket's flats.
fn recess(sections: &[Section]) -> Option<(Drive, Option<f32>)> {
    let cut: Vec<_> = sections.iter().rev().take_while(|section| section.bore.least > 0.0).collect();
    let section = cut.get(cut.len() / 3)?;
    match section.bore.ratio() {
        _ if section.gaps > 0 => Some((Drive::Slot, None)),
        ..1.07 => None,
        ratio if is_hexagon(ratio) => Some((Drive::Socket, Some(section.bore.least))),
        ..1.5 => Some((Drive::Torx, None)),
        _ => Some((Drive::Cross, None)),
    }
}
