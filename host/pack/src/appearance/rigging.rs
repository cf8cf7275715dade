//! Matches a model's clips to gestures, and its bones to hands. Whatever an author leaves out is guessed from
//! names.

use glam::{Affine3A, Vec3};
use storm_model::Model;
use storm_protocol::ThingId;

use super::model::{ModelSpec, find, find_node};
use crate::tree::Log;

/// For each gesture, the word prefixes that identify its clip.
const CLIP_WORDS: [(&str, &[&str]); 9] = [
    ("idle", &["idle"]),
    ("walk", &["walk"]),
    ("run", &["run", "jog", "sprint"]),
    ("crouch", &["crouch"]),
    ("sit", &["sit"]),
    ("fall", &["death", "die", "fall"]),
    ("talk", &["talk"]),
    ("wave", &["wave"]),
    ("aim", &["aim"]),
];

pub(super) fn clips(plan: &ModelSpec, model: &Model, log: &mut Log) -> Vec<(String, u32)> {
    let all: Vec<(usize, &str)> = model.clips.iter().map(|clip| clip.name.as_str()).enumerate().collect();
    let given = plan.clips.iter().filter(|(_, clip)| !clip.is_false());
    let given = given.filter_map(|(gesture, clip)| {
        Some((gesture.value.clone(), log.ok_or_record(find("clip", clip, &all))?))
    });
    let unassigned =
        CLIP_WORDS.iter().filter(|(gesture, _)| !plan.clips.iter().any(|(name, _)| name.value == *gesture));
    let guessed = unassigned.filter_map(|(gesture, starts)| {
        let has = |name: &str, starts: &[&str]| {
            let name = name.to_lowercase();
            name.split(|next: char| !next.is_alphabetic())
                .any(|word| starts.iter().any(|start| word.starts_with(start)))
        };
        let fitting = all.iter().filter(|(_, name)| has(name, starts));
        // Prefer a looping pose to the transition into that pose.
        let best = fitting.min_by_key(|(_, name)| (!has(name, &["idle", "neutral"]), name.len()))?;
        Some(((*gesture).to_owned(), best.0))
    });
    given.chain(guessed).map(|(gesture, clip)| (gesture, clip as u32)).collect()
}

/// `hands` has each hand's name and position. `placement` transforms the model into the space of those
/// positions.
pub(super) fn bones(
    plan: &ModelSpec,
    model: &Model,
    placement: Affine3A,
    hands: &[(ThingId, &str, Vec3)],
    log: &mut Log,
) -> Vec<(ThingId, u32)> {
    let mut bones: Vec<(ThingId, u32)> = Vec::new();
    for (name, bone) in &plan.hands {
        let unknown = || name.unknown("hand", hands.iter().map(|hand| hand.1));
        let hand = log.ok_or_record(hands.iter().find(|hand| hand.1 == name.value).ok_or_else(unknown));
        let bone = log.ok_or_record(find_node(model, bone, false));
        bones.extend(hand.zip(bone).map(|(hand, bone)| (hand.0, bone as u32)));
    }
    let is_given = |hand: &str| plan.hands.iter().any(|(name, _)| name.value == hand);
    for (hand, _, place) in hands.iter().filter(|hand| !is_given(hand.1)) {
        let rest = model.rest();
        let fits = |node: &&usize| {
            let name = model.nodes[**node].name.to_lowercase();
            let side = placement.transform_point3(rest.matrices[**node].w_axis.truncate()).x;
            ["hand", "palm", "wrist"].iter().any(|word| name.contains(word))
                && !name.contains("ik")
                && model.nodes[**node].surfaces.is_empty()
                && side * place.x > 0.0
        };
        let bone = model.order.iter().find(fits).map(|bone| *bone as u32);
        bones
            .extend(bone.filter(|bone| bones.iter().all(|taken| taken.1 != *bone)).map(|bone| (*hand, bone)));
    }
    bones
}
