//! The text over the scene: names, relations, and recent log entries.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use kiss3d::egui::{self, Align2, Color32, FontId, Galley, Painter, Pos2, Rect, Response, Stroke, Ui, vec2};
use storm_protocol::{Entry, Relation, TICKS_PER_SECOND, ThingId, Tone};
use storm_scene::{Lens, Ray};

use super::pointer::Pointed;
use super::{Viewer, theme, trace_widget};

/// Only this many things get name tags, nearest first.
const NAMES_AT_MOST: usize = 40;
const NEWS_SECONDS: u64 = 5;
const BACKING: Color32 = Color32::from_rgba_premultiplied(0x12, 0x15, 0x1a, 0xd0);

/// Places tags so that none covers another.
struct Tags {
    painter: Painter,
    area: Rect,
    taken: Vec<Rect>,
    /// The tags' boxes and text. They are painted last, over every line.
    cards: Vec<(Rect, Arc<Galley>)>,
}

impl Tags {
    fn layout(&self, text: &str, size: f32, color: Color32, width: f32) -> (Arc<Galley>, egui::Vec2) {
        let galley = self.painter.layout(text.to_owned(), FontId::proportional(size), color, width);
        (galley.clone(), galley.size() + vec2(0.8, 0.3) * size)
    }

    fn paint(&mut self, rect: Rect, galley: Arc<Galley>) -> Rect {
        self.cards.push((rect, galley));
        self.taken.push(rect.expand(1.0));
        rect
    }

    fn banner(&mut self, align: Align2, at: Pos2, text: &str, color: Color32) -> Rect {
        let (galley, size) = self.layout(text, 15.0, color, 0.9 * self.area.width());
        self.paint(align.anchor_size(at, size), galley)
    }

    /// Places a tag at the nearest free spot above or below a point, with a line to the point. With
    /// `may_cover`, the tag may be on the point.
    fn pin(&mut self, at: Pos2, text: &str, color: Color32, may_cover: bool) -> Option<Rect> {
        let (galley, size) = self.layout(text, 12.5, color, 260.0);
        let rows = may_cover.then_some(0.0).into_iter().chain([-24.0, 34.0, -45.0, 55.0, -66.0, -87.0]);
        let offsets = rows.flat_map(|row| [0.0, 0.55, -0.55].map(|side| vec2(side * size.x, row)));
        let mut places = offsets.map(|offset| Rect::from_center_size(at + offset, size));
        let rect = places.find(|rect| {
            self.area.contains_rect(*rect) && self.taken.iter().all(|other| !other.intersects(*rect))
        })?;
        self.painter.line_segment([rect.clamp(at), at], Stroke::new(1.0, BACKING));
        Some(self.paint(rect, galley))
    }
}

impl Viewer {
    /// Draws the overlay. Returns the thing whose name is under the pointer.
    pub(super) fn overlay(&self, ui: &Ui, lens: &Lens, area: &Response, is_filmed: bool) -> Option<ThingId> {
        if is_filmed && self.playback.frame().troubles.is_empty() {
            return self.titles(ui, lens, area.rect);
        }
        let mut tags =
            Tags { painter: ui.painter_at(area.rect), area: area.rect, taken: Vec::new(), cards: Vec::new() };
        let place =
            |point: Vec3| lens.pixel_of(point).map(|Vec2 { x, y }| Pos2::new(x, y) / ui.pixels_per_point());
        let mut under = None;
        let mut is_tagged = false;
        self.banners(ui, &mut tags);
        // Small things must stay in sight, so no tag may cover them.
        let named: Vec<(ThingId, Pos2)> = self
            .named(lens)
            .into_iter()
            .filter_map(|thing| Some((thing, place(self.scene.anchor(thing))?)))
            .collect();
        let is_bulky = |thing: ThingId| self.scene.stage.thing(thing).is_solid;
        let small = named.iter().filter(|(thing, _)| !is_bulky(*thing));
        tags.taken
            .extend(small.map(|(_, at)| Rect::from_center_size(*at + vec2(0.0, 4.0), vec2(22.0, 22.0))));
        if let Some((thing, at)) =
            self.hinted_thing().and_then(|thing| Some((thing, place(self.centre(thing))?)))
        {
            let pulse = (ui.input(|input| input.time) % 1.2 / 1.2) as f32;
            tags.painter.circle_stroke(at, 17.0, Stroke::new(5.0, BACKING));
            tags.painter.circle_stroke(at, 17.0, Stroke::new(2.5, theme::LINK));
            tags.painter.circle_stroke(
                at,
                17.0 + 16.0 * pulse,
                Stroke::new(2.0, theme::LINK.gamma_multiply(1.0 - pulse)),
            );
            trace_widget(ui, "indicated", &self.scene.stage.thing(thing).name, at);
            let tag = tags.pin(at - vec2(0.0, 10.0), self.label(thing), theme::LINK, false);
            // A part may be too small to hit, or lie inside its whole.
            let pointer = area.hover_pos().or(area.interact_pointer_pos());
            under = pointer
                .filter(|position| {
                    position.distance(at) < 17.0 || tag.is_some_and(|tag| tag.contains(*position))
                })
                .map(|_| thing);
        }
        for thing in self.popup.iter().flat_map(|popup| &popup.previewed) {
            let Some(at) = place(self.centre(*thing)) else { continue };
            tags.painter.circle_stroke(at, 11.0, Stroke::new(2.5, theme::ACCENT));
            tags.pin(at, self.label(*thing), theme::ACCENT, false);
        }
        for (thing, at) in named {
            place(self.scene.whole_bounds(thing).centre())
                .into_iter()
                .for_each(|centre| trace_widget(ui, "thing", &self.scene.stage.thing(thing).name, centre));
            let doing = self.scene.body(thing).and_then(|body| body.doing.as_ref());
            let is_lit = self.watch.actor == Some(thing) || self.pointed == Some(Pointed::Thing(thing));
            let text = doing.map_or(self.label(thing), String::as_str);
            let Some(rect) =
                self.shows_names.then_some(()).filter(|()| self.hinted_thing() != Some(thing)).and_then(
                    |()| {
                        tags.pin(at, text, if is_lit { theme::ACCENT } else { theme::TEXT }, is_bulky(thing))
                    },
                )
            else {
                continue;
            };
            is_tagged |= self.pointed == Some(Pointed::Thing(thing));
            under = under.or(area
                .hover_pos()
                .or(area.interact_pointer_pos())
                .filter(|pointer| rect.contains(*pointer))
                .map(|_| thing));
        }
        for Relation { words: label, participants } in &self.playback.frame().relations {
            let points: Vec<Pos2> =
                participants.iter().filter_map(|thing| place(self.centre(*thing))).collect();
            let hub = (points.iter().fold(egui::Vec2::ZERO, |sum, point| sum + point.to_vec2())
                / points.len() as f32)
                .to_pos2();
            for point in &points {
                tags.painter.line_segment([hub, *point], Stroke::new(3.5, BACKING));
                tags.painter.line_segment([hub, *point], Stroke::new(1.5, theme::LINK));
                tags.painter.circle(*point, 3.0, theme::LINK, Stroke::new(1.0, BACKING));
            }
            if !points.is_empty() {
                tags.pin(hub, label, theme::LINK, false);
            }
        }
        if let (Some(Pointed::Thing(thing)), Some(pointer)) = (self.pointed, area.hover_pos()) {
            trace_widget(ui, "hovered", self.label(thing), pointer);
            if !is_tagged && self.popup.as_ref().is_none_or(|popup| popup.thing != thing) {
                tags.banner(Align2::LEFT_TOP, pointer + vec2(12.0, 16.0), self.label(thing), theme::ACCENT);
            }
        }
        for (rect, galley) in tags.cards {
            tags.painter.rect_filled(rect, 5.0, BACKING);
            tags.painter.galley(rect.center() - galley.size() / 2.0, galley, theme::TEXT);
        }
        under
    }

    fn titles(&self, ui: &Ui, lens: &Lens, area: Rect) -> Option<ThingId> {
        let (tick, last) = (self.playback.frame().tick, self.playback.past().last());
        let failure = last.filter(|entry| {
            entry.tone == Tone::Trouble && entry.tick + 2 * NEWS_SECONDS * u64::from(TICKS_PER_SECOND) > tick
        });
        let showing =
            self.live_camera.showing().filter(|showing| showing.from <= tick && showing.is_due(tick as f64));
        showing
            .into_iter()
            .for_each(|showing| trace_widget(ui, "caption", &showing.caption, area.center_bottom()));
        let notice = failure.and_then(|entry| entry.text.lines().last());
        storm_render::paint_titles(&ui.painter_at(area), (&self.scene, lens), showing, None, notice);
        None
    }

    fn centre(&self, thing: ThingId) -> Vec3 {
        self.scene.own_bounds(thing).map_or(self.scene.pose(thing).position, |bounds| bounds.centre())
    }

    /// The things that get name tags: those in sight that are neither parts nor inert. Actors come first.
    fn named(&self, lens: &Lens) -> Vec<ThingId> {
        let stage = &self.scene.stage;
        let is_on_screen = |point: Vec3| {
            lens.pixel_of(point)
                .is_some_and(|pixel| pixel.cmpge(lens.low).all() && pixel.cmple(lens.high).all())
        };
        let whole = stage.all().filter(|(id, thing)| {
            thing.owner.is_none() && !thing.is_inert && self.scene.body(*id).is_some_and(|body| !body.is_held)
        });
        let mut seen: Vec<(ThingId, Vec3)> = whole
            .map(|(id, _)| (id, self.scene.anchor(id)))
            .filter(|(_, anchor)| is_on_screen(*anchor))
            .collect();
        seen.retain(|(thing, _)| self.rig.first_person_actor(self.watch.actor) != Some(*thing));
        seen.sort_by(|one, other| {
            one.1.distance(lens.view.target).total_cmp(&other.1.distance(lens.view.target))
        });
        seen.truncate(NAMES_AT_MOST);
        seen.retain(|(thing, anchor)| {
            !self.scene.is_hidden(*thing, Ray { origin: lens.view.eye, direction: *anchor - lens.view.eye })
        });
        // In a fixed order, so that tags do not swap places as things move.
        seen.sort_by_key(|(thing, _)| (!stage.actors.contains(thing), *thing));
        seen.into_iter().map(|(thing, _)| thing).collect()
    }

    fn banners(&self, ui: &Ui, tags: &mut Tags) {
        let (frame, past) = (self.playback.frame(), self.playback.past());
        let is_watching = frame.clock.is_scripted || frame.tick < frame.clock.last;
        let mut top = tags.area.center_top() + vec2(0.0, 10.0);
        let heading = past
            .iter()
            .rev()
            .find(|entry| entry.tone == Tone::Heading && is_watching)
            .map(|entry| (entry.text.as_str(), theme::ACCENT));
        let lead = frame.troubles.first().map(|_| "Not reloaded: the version before goes on.");
        let errors = frame.troubles.iter().chain(&self.scene.stage.problems).take(3).map(String::as_str);
        let problems = lead.into_iter().chain(errors).map(|problem| (problem, theme::ERROR));
        let notices = frame.notices.iter().map(|notice| (notice.as_str(), theme::ACCENT));
        for (text, color) in problems.chain(notices).chain(heading) {
            trace_widget(ui, "banner", text, top);
            top.y = tags.banner(Align2::CENTER_TOP, top, text, color).bottom() + 4.0;
        }
        let mut bottom = tags.area.center_bottom() - vec2(0.0, 10.0);
        if frame.clock.is_paused && frame.clock.is_looking_back {
            let advice = self.localize("past");
            bottom.y = tags.banner(Align2::CENTER_BOTTOM, bottom, advice, theme::TEXT).top() - 4.0;
        }
        if let Some(actor) = self.watch.actor.filter(|_| {
            !self.has_acted
                && !is_watching
                && !self.editor.is_open
                && frame.lesson.as_ref().is_none_or(|lesson| !lesson.is_watched)
        }) {
            let advice = self.localize_with("first-advice", &[("actor", self.label(actor))]);
            bottom.y = tags.banner(Align2::CENTER_BOTTOM, bottom, &advice, theme::TEXT).top() - 4.0;
        }
        let fresh = past
            .iter()
            .rev()
            .take_while(|entry| entry.tick + NEWS_SECONDS * u64::from(TICKS_PER_SECOND) > frame.tick);
        for Entry { tone, text, .. } in
            fresh.filter(|entry| matches!(entry.tone, Tone::Notice | Tone::Trouble)).take(2)
        {
            bottom.y = tags.banner(Align2::CENTER_BOTTOM, bottom, text, theme::tone(*tone)).top() - 4.0;
        }
    }
}
