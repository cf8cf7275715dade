//! The text over the scene: callouts, names, relations, and recent log entries.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use kiss3d::egui::{
    self, Align2, Color32, FontId, Galley, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, vec2,
};
use storm_protocol::{Relation, ThingId};
use storm_render::{CaptionStyle, Titles, paint_titles};
use storm_scene::{CalloutKind, Drawing, LabelLayout, Lens, Pointed, Signpost};

use super::widgets::trace_widget;
use super::{Viewer, theme};
const BACKING: Color32 = Color32::from_rgba_premultiplied(0x12, 0x15, 0x1a, 0xd0);
const NAME_SIZE: f32 = 12.5;
const CALLOUT_SIZE: f32 = 16.0;
/// The space that is kept clear around a small thing, in points.
const CLEARANCE: f32 = 11.0;
const SIGNPOST_RADIUS: f32 = 20.0;

fn to_vector(point: Pos2) -> Vec2 {
    Vec2::new(point.x, point.y)
}

fn to_point(vector: Vec2) -> Pos2 {
    Pos2::new(vector.x, vector.y)
}

fn corners(rect: Rect) -> [Vec2; 2] {
    [rect.min, rect.max].map(to_vector)
}

/// Places tags so that none covers another.
struct Tags {
    painter: Painter,
    area: Rect,
    layout: LabelLayout,
    /// The tags' boxes and text. They are painted last, over every line.
    cards: Vec<(Rect, Arc<Galley>)>,
}

impl Tags {
    fn set(&self, text: &str, size: f32, color: Color32, width: f32) -> (Arc<Galley>, egui::Vec2) {
        let galley = self.painter.layout(text.to_owned(), FontId::proportional(size), color, width);
        (galley.clone(), galley.size() + vec2(0.8, 0.3) * size)
    }

    fn banner(&mut self, align: Align2, at: Pos2, text: &str, color: Color32) -> Rect {
        let (galley, size) = self.set(text, 15.0, color, 0.9 * self.area.width());
        let rect = align.anchor_size(at, size);
        self.layout.keep_clear(corners(rect));
        self.cards.push((rect, galley));
        rect
    }

    /// Places a tag at a free spot, at least `clearance` from a point, with a line to the point.
    fn pin(&mut self, at: Pos2, text: &str, (size, color): (f32, Color32), clearance: f32) -> Option<Rect> {
        let (galley, size) = self.set(text, size, color, 260.0);
        let placed = self.layout.place(Vec2::new(size.x, size.y), to_vector(at), clearance)?;
        let rect = Rect::from_min_size(to_point(placed.rectangle[0]), size);
        self.painter.line_segment([to_point(placed.leader_start), at], Stroke::new(1.0, BACKING));
        self.cards.push((rect, galley));
        Some(rect)
    }

    /// Draws a disc at the edge of the area, with an arrowhead that points out of it. Returns the disc's box.
    fn signpost(&mut self, signpost: &Signpost, label: &str) -> Rect {
        let at = to_point(signpost.place_in(corners(self.area.shrink(1.5 * SIGNPOST_RADIUS))));
        let along = vec2(signpost.direction.x, signpost.direction.y) * 0.55 * SIGNPOST_RADIUS;
        let head = [1.0, -1.0].map(|side| at - along * 0.8 + along.rot90() * 0.6 * side);
        self.painter.circle(at, SIGNPOST_RADIUS, BACKING, Stroke::new(2.0, theme::LINK));
        self.painter.add(egui::Shape::convex_polygon(
            vec![at + along * 1.4, head[0], head[1]],
            theme::LINK,
            Stroke::NONE,
        ));
        self.pin(at, label, (NAME_SIZE, theme::LINK), SIGNPOST_RADIUS + 4.0);
        let rect = Rect::from_center_size(at, egui::Vec2::splat(2.0 * SIGNPOST_RADIUS));
        self.layout.keep_clear(corners(rect));
        rect
    }
}

impl Viewer {
    /// Draws the overlay, with its text `within` a part of the scene's area. Returns the thing whose name is under the pointer.
    pub(super) fn overlay(
        &mut self,
        ui: &Ui,
        (lens, drawing): (&Lens, &Drawing),
        area: &Response,
        within: Rect,
    ) -> Option<ThingId> {
        let player = &self.player;
        let painter = ui.painter_at(within);
        if player.is_filmed && player.frame().troubles.is_empty() {
            let (showing, notice) = player.titles();
            if let Some(showing) = showing {
                trace_widget(ui, "caption", &showing.caption, within.center_bottom());
            }
            let caption = notice.map(|notice| (notice, CaptionStyle::Notice));
            let caption = caption.or(showing.map(|showing| (showing.caption.as_str(), CaptionStyle::Plain)));
            paint_titles(
                &painter,
                (&player.scene, lens),
                &Titles { caption, named: showing, ..Titles::default() },
            );
            return None;
        }
        let mut tags = Tags {
            painter: ui.painter_at(area.rect),
            area: within,
            layout: LabelLayout::new(corners(within)),
            cards: Vec::new(),
        };
        let to_points = |pixel: Vec2| Pos2::new(pixel.x, pixel.y) / ui.pixels_per_point();
        let place = |point: Vec3| lens.pixel_of(point).map(to_points);
        let centre = |thing: ThingId| place(player.ring_centre(thing));
        let pointer = area.hover_pos().or(area.interact_pointer_pos());
        let is_pointed = |tag: Option<Rect>| tag.zip(pointer).is_some_and(|(tag, at)| tag.contains(at));
        let mut under = None;
        let mut is_tagged = false;
        if !self.is_for_technician {
            self.banners(ui, &mut tags);
        }
        let cards = ui.memory(|memory| {
            let floating = memory
                .areas()
                .visible_layer_ids()
                .into_iter()
                .filter(|layer| layer.order != egui::Order::Background);
            floating.filter_map(|layer| memory.area_rect(layer.id)).collect::<Vec<_>>()
        });
        cards.into_iter().for_each(|card| tags.layout.keep_clear(corners(card)));
        // Small things must stay in sight, so no tag may cover them.
        let named = player.named(lens, drawing).into_iter();
        let named: Vec<_> = named.filter_map(|(thing, anchor)| Some((thing, place(anchor)?))).collect();
        let is_bulky = |thing: ThingId| player.stage().thing(thing).is_solid;
        for (_, at) in named.iter().filter(|(thing, _)| !is_bulky(*thing)) {
            tags.layout.keep_clear(corners(Rect::from_center_size(*at + vec2(0.0, 4.0), vec2(16.0, 16.0))));
        }
        let signpost = player.signpost(lens).map(|signpost| {
            let rect = tags.signpost(&signpost, player.label(signpost.thing));
            trace_widget(ui, "signpost", player.label(signpost.thing), rect.center());
            rect
        });
        let is_signpost_clicked =
            signpost.is_some_and(|rect| ui.interact(rect, area.id.with("signpost"), Sense::CLICK).clicked());
        let callouts = player.callouts(lens);
        let has_callout = |thing: ThingId| callouts.iter().any(|callout| callout.thing == thing);
        for callout in &callouts {
            let style = if callout.kind == CalloutKind::Part {
                (CALLOUT_SIZE, theme::LINK)
            } else {
                (NAME_SIZE, theme::TEXT)
            };
            let at = to_points(callout.at);
            let tag = tags.pin(
                at,
                &callout.text,
                style,
                callout.clearance / ui.pixels_per_point() + 2.0 * CLEARANCE,
            );
            trace_widget(ui, "callout", &callout.text, at);
            under = under.or(is_pointed(tag).then_some(callout.thing));
        }
        if let Some((thing, at)) = player.hinted_thing().and_then(|thing| Some((thing, centre(thing)?))) {
            let pulse = (ui.input(|input| input.time) % 1.2 / 1.2) as f32;
            let fading = theme::LINK.gamma_multiply(1.0 - pulse);
            tags.painter.circle_stroke(at, 17.0, Stroke::new(5.0, BACKING));
            tags.painter.circle_stroke(at, 17.0, Stroke::new(2.5, theme::LINK));
            tags.painter.circle_stroke(at, 17.0 + 16.0 * pulse, Stroke::new(2.0, fading));
            trace_widget(ui, "indicated", &player.stage().thing(thing).name, at);
            let tag = (!has_callout(thing))
                .then(|| tags.pin(at, player.label(thing), (NAME_SIZE, theme::LINK), 2.0 * CLEARANCE))
                .flatten();
            // A part may be too small to hit, or lie inside its whole.
            under = pointer
                .filter(|pointer| pointer.distance(at) < 17.0 || is_pointed(tag))
                .map(|_| thing)
                .or(under);
        }
        for thing in player.popup.iter().flat_map(|popup| &popup.previewed) {
            let Some(at) = centre(*thing) else { continue };
            tags.painter.circle_stroke(at, 11.0, Stroke::new(2.5, theme::ACCENT));
            tags.pin(at, player.label(*thing), (NAME_SIZE, theme::ACCENT), 1.5 * CLEARANCE);
        }
        for (thing, at) in named {
            if let Some(centre) = place(player.scene.whole_bounds(thing).centre()) {
                trace_widget(ui, "thing", &player.stage().thing(thing).name, centre);
            }
            if !self.shows_names || player.hinted_thing() == Some(thing) || has_callout(thing) {
                continue;
            }
            let doing = player.scene.body(thing).and_then(|body| body.doing.as_deref());
            let is_hovered = player.pointed == Some(Pointed::Thing(thing));
            let color =
                if is_hovered || player.watch.actor == Some(thing) { theme::ACCENT } else { theme::TEXT };
            let tag = tags.pin(
                at,
                doing.unwrap_or(player.label(thing)),
                (NAME_SIZE, color),
                if is_bulky(thing) { 0.0 } else { CLEARANCE },
            );
            is_tagged |= is_hovered && tag.is_some();
            under = under.or(is_pointed(tag).then_some(thing));
        }
        for Relation { words: label, participants } in
            player.frame().relations.iter().filter(|_| !self.is_for_technician)
        {
            let points: Vec<_> = participants.iter().copied().filter_map(centre).collect();
            let sum = points.iter().fold(egui::Vec2::ZERO, |sum, point| sum + point.to_vec2());
            let hub = (sum / points.len() as f32).to_pos2();
            for point in &points {
                tags.painter.line_segment([hub, *point], Stroke::new(3.5, BACKING));
                tags.painter.line_segment([hub, *point], Stroke::new(1.5, theme::LINK));
                tags.painter.circle(*point, 3.0, theme::LINK, Stroke::new(1.0, BACKING));
            }
            if !points.is_empty() {
                tags.pin(hub, label, (NAME_SIZE, theme::LINK), CLEARANCE);
            }
        }
        if let (Some(Pointed::Thing(thing)), Some(pointer)) = (player.pointed, area.hover_pos())
            && !self.screen.is_keyboard
        {
            trace_widget(ui, "hovered", player.label(thing), pointer);
            if !is_tagged
                && !has_callout(thing)
                && player.popup.as_ref().is_none_or(|popup| popup.thing != thing)
            {
                tags.pin(pointer, player.label(thing), (CALLOUT_SIZE, theme::ACCENT), CLEARANCE);
            }
        }
        for (rect, galley) in tags.cards {
            tags.painter.rect_filled(rect, 5.0, BACKING);
            tags.painter.galley(rect.center() - galley.size() / 2.0, galley, theme::TEXT);
        }
        if is_signpost_clicked {
            self.player.go_to_work();
        }
        under
    }

    fn banners(&self, ui: &Ui, tags: &mut Tags) {
        let mut top = tags.area.center_top() + vec2(0.0, 10.0);
        for (text, tone) in self.player.top_banners() {
            trace_widget(ui, "banner", text, top);
            top.y = tags.banner(Align2::CENTER_TOP, top, text, theme::tone(tone)).bottom() + 4.0;
        }
        let mut bottom = tags.area.center_bottom() - vec2(0.0, 10.0);
        for (text, tone) in self.player.bottom_banners() {
            bottom.y = tags.banner(Align2::CENTER_BOTTOM, bottom, &text, theme::tone(tone)).top() - 4.0;
        }
    }
}
