//! Where the page puts what lies over the scene: callouts, names, rings and the menu. All places are in points.

use glam::Vec2;
use serde_json::json;
use storm_protocol::ThingId;
use storm_protocol::wire::encode;
use storm_scene::{CalloutKind, LabelLayout, Pointed, ScreenCallout, Signpost, place_menu};
use wasm_bindgen::prelude::*;

use crate::client::Client;
use crate::panels::name;

/// How far the signpost's centre stays from the edges of the open picture.
const SIGNPOST_INSET: f32 = 36.0;

/// Finds a place for each label, on a screen of this size. `kept_clear` has the left, top, right and bottom of
/// each box to avoid, and `labels` has each label's width, height, anchor and clearance. The result has each
/// label's left and top and the start of its leader line, or NaNs where there is no room.
#[wasm_bindgen(js_name = placeLabels)]
pub fn place_labels(width: f32, height: f32, kept_clear: &[f32], labels: &[f32]) -> Vec<f32> {
    let mut layout = LabelLayout::new([Vec2::ZERO, Vec2::new(width, height)]);
    for &[left, top, right, bottom] in kept_clear.as_chunks().0 {
        layout.keep_clear([Vec2::new(left, top), Vec2::new(right, bottom)]);
    }
    let place = |&[width, height, x, y, clearance]: &[f32; 5]| {
        let placed = layout.place(Vec2::new(width, height), Vec2::new(x, y), clearance);
        placed.map_or([Vec2::NAN; 2], |placed| [placed.rectangle[0], placed.leader_start])
    };
    labels.as_chunks().0.iter().flat_map(place).flat_map(|point| point.to_array()).collect()
}

#[wasm_bindgen]
impl Client {
    /// The things to name and the things to ring, each with its place.
    pub fn overlay(&self) -> Option<String> {
        let (player, (lens, drawing)) = self.player.as_ref().zip(self.shown.as_ref())?;
        let tag = |(thing, anchor)| {
            let is_bulky = player.stage().thing(thing).is_solid;
            Some(
                json!({ "thing": name(player, thing), "at": lens.pixel_of(anchor)?.round(), "is_bulky": is_bulky }),
            )
        };
        let tags: Vec<_> = player.named(lens, drawing).into_iter().filter_map(tag).collect();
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
        let callout = |ScreenCallout { kind, thing, text, at, clearance }| {
            let is_part = kind == CalloutKind::Part;
            json!({ "thing": name(player, thing), "text": text, "at": at.round(), "clearance": clearance.round(), "is_part": is_part })
        };
        let rows = self.open_rows.unwrap_or(Vec2::new(0.0, lens.screen.y));
        let edges = [Vec2::new(0.0, rows.x) + SIGNPOST_INSET, lens.screen.with_y(rows.y) - SIGNPOST_INSET];
        let signpost = |signpost: Signpost| json!({ "thing": name(player, signpost.thing), "at": signpost.place_in(edges).round(), "angle": signpost.direction.to_angle() });
        Some(encode(&json!({
            "callouts": player.callouts(lens).into_iter().map(callout).collect::<Vec<_>>(),
            "signpost": player.signpost(lens).map(signpost),
            "tags": tags,
            "rings": rings.filter_map(ring).collect::<Vec<_>>(),
        })))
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
        lens.pixel_of(player.ring_centre(thing))
    }
}
