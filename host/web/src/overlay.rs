//! Where the page puts what lies over the scene: names, rings and the menu. All places are in points.

use glam::Vec2;
use serde_json::json;
use storm_protocol::ThingId;
use storm_protocol::wire::encode;
use storm_scene::{Pointed, place_menu};
use wasm_bindgen::prelude::*;

use crate::client::Client;
use crate::panels::name;

#[wasm_bindgen]
impl Client {
    /// The things to name and the things to ring, each with its place.
    pub fn overlay(&self) -> Option<String> {
        let (player, (lens, _)) = self.player.as_ref().zip(self.shown.as_ref())?;
        let tag = |(thing, anchor)| {
            let is_bulky = player.stage().thing(thing).is_solid;
            Some(
                json!({ "thing": name(player, thing), "at": lens.pixel_of(anchor)?.round(), "is_bulky": is_bulky }),
            )
        };
        let tags: Vec<_> = player.named(lens).into_iter().filter_map(tag).collect();
        let pointed = match player.pointed {
            Some(Pointed::Thing(thing)) => Some(thing),
            _ => None,
        };
        let of_menu =
            player.popup.iter().flat_map(|popup| [&popup.thing].into_iter().chain(&popup.previewed));
        let rings = (player.hinted_thing().map(|thing| ("hinted", thing)).into_iter())
            .chain(pointed.map(|thing| ("pointed", thing)))
            .chain(of_menu.map(|thing| ("chosen", *thing)));
        let ring = |(kind, thing)| {
            Some(json!({ "kind": kind, "thing": name(player, thing), "at": self.centre_of(thing)?.round() }))
        };
        Some(encode(&json!({ "tags": tags, "rings": rings.filter_map(ring).collect::<Vec<_>>() })))
    }

    /// The left, top, right and bottom of the open menu, which would like this size, within an area that is
    /// given likewise.
    #[wasm_bindgen(js_name = placeMenu)]
    pub fn place_menu(&self, width: f32, height: f32, area: &[f32]) -> Option<Vec<f32>> {
        let (player, (lens, _)) = self.player.as_ref().zip(self.shown.as_ref())?;
        let popup = player.popup.as_ref()?;
        let at = Vec2::from(popup.at);
        let thing = player.screen_box(popup.thing, lens).unwrap_or([at; 2]);
        let &[left, top, right, bottom] = area else { return None };
        let area = [Vec2::new(left, top), Vec2::new(right, bottom)];
        let [low, high] = place_menu(Vec2::new(width, height), thing, at, area);
        Some(vec![low.x, low.y, high.x, high.y])
    }
}

impl Client {
    pub(crate) fn centre_of(&self, thing: ThingId) -> Option<Vec2> {
        let (player, (lens, _)) = self.player.as_ref().zip(self.shown.as_ref())?;
        let bounds = player.scene.own_bounds(thing).unwrap_or_else(|| player.scene.whole_bounds(thing));
        lens.pixel_of(bounds.centre())
    }
}
