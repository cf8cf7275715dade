//! What the page's panels show, as JSON. `types.d.ts` beside the page describes each shape.

use serde_json::{Value, json};
use storm_protocol::wire::encode;
use storm_protocol::{MenuItem, TICKS_PER_SECOND, ThingId, Tone};
use storm_scene::{Cutaway, MenuGroups, Player, dial_step, dial_stop};
use wasm_bindgen::prelude::*;

use crate::client::{CAMERA_MODES, Client};

const HISTORY_AT_MOST: usize = 100;

#[wasm_bindgen]
impl Client {
    /// It stays the same from tick to tick, unless something has happened.
    pub fn panels(&self) -> Option<String> {
        let player = self.player.as_ref()?;
        let frame = player.frame();
        let hands = player.hands().into_iter().map(|hand| {
            json!({ "label": hand.label, "words": hand.words, "held": hand.held.map(|held| name(player, held)) })
        });
        let camera = CAMERA_MODES.iter().find(|(_, mode)| *mode == player.rig.mode);
        let cutaway =
            |(cutaway, words)| json!({ "words": words, "is_chosen": cutaway == player.cutaway.chosen() });
        Some(encode(&json!({
            "title": player.stage().title,
            "about": player.stage().about,
            "lesson": frame.lesson,
            "notices": frame.notices,
            "message": player.latest_message(),
            "logged": player.playback.past().len(),
            "hands": hands.collect::<Vec<_>>(),
            "doing": player.watch.actor.and_then(|actor| frame.body(actor)?.doing.as_ref()),
            "has_acted": player.has_acted,
            "menu": menu(player),
            "camera": camera.map(|(name, _)| name),
            "cutaways": player.cutaways().into_iter().map(cutaway).collect::<Vec<_>>(),
            "section_depth": matches!(player.cutaway.chosen(), Some(Cutaway::Section(_))).then_some(player.cutaway.depth),
            "speed": frame.clock.speed,
            "is_paused": frame.clock.is_paused,
            "is_locked": frame.clock.is_locked,
            "is_present_only": frame.clock.is_present_only,
        })))
    }

    /// The first, the shown and the last time, in seconds.
    pub fn times(&self) -> Vec<f64> {
        let frames = self.player.iter().map(Player::frame);
        let ticks = frames.flat_map(|frame| [frame.clock.first, frame.tick, frame.clock.last]);
        ticks.map(|tick| tick as f64 / f64::from(TICKS_PER_SECOND)).collect()
    }

    pub fn seek(&self, seconds: f64) {
        let tick = (seconds * f64::from(TICKS_PER_SECOND)).round() as u64;
        self.player.iter().for_each(|player| player.send(storm_protocol::Command::Seek(tick)));
    }

    /// The list of things, each with its parts.
    pub fn things(&self) -> String {
        let listed = self.player.iter().flat_map(|player| {
            player.listed_things().into_iter().map(|listed| {
                let parts: Vec<_> = listed.parts.iter().map(|part| name(player, *part)).collect();
                json!({ "whole": name(player, listed.thing), "parts": parts })
            })
        });
        encode(&listed.collect::<Vec<_>>())
    }

    /// The latest entries of the log, newest first.
    pub fn history(&self) -> String {
        let entries = self.player.iter().flat_map(|player| player.playback.past().iter().rev());
        let told = entries.filter(|entry| entry.tone != Tone::Heading).take(HISTORY_AT_MOST);
        encode(&told.collect::<Vec<_>>())
    }
}

#[wasm_bindgen(js_name = dialStep)]
pub fn step_of_dial(low: f64, high: f64) -> f64 {
    dial_step([low, high])
}

#[wasm_bindgen(js_name = dialStop)]
pub fn stop_of_dial(value: f64, low: f64, high: f64) -> String {
    dial_stop(value, [low, high])
}

pub(crate) fn name(player: &Player, thing: ThingId) -> Value {
    json!({ "id": thing, "name": player.stage().thing(thing).name, "label": player.label(thing) })
}

/// A menu shows only once its items have come, so that nothing moves under the pointer.
fn menu(player: &Player) -> Option<Value> {
    let thing = player.popup.as_ref()?.thing;
    let groups = MenuGroups::of(&player.playback.menu.as_ref().filter(|menu| menu.thing == thing)?.items);
    let describe = |items: Vec<&MenuItem>| -> Vec<Value> {
        items.into_iter().map(|item| json!({ "item": item, "description": player.describe(item) })).collect()
    };
    Some(json!({
        "thing": name(player, thing),
        "first": describe(groups.first),
        "more": describe(groups.more),
        "refused": describe(groups.refused),
    }))
}
