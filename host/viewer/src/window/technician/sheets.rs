//! The cards that open on request: the list of things, the steps, earlier messages, and a step's picture.

use kiss3d::egui::{self, Align2, Context, Id, Order, Rect, Ui, vec2};
use storm_protocol::{Command, ThingId, Tone, clock};

use super::controls::{Card, Look, PADDING, Row, drop_focus, field, fold, heading, offer_focus, text};
use super::{NARROW, Viewer};
use crate::window::theme;
use crate::window::widgets::{add_traced, is_entered, trace_widget};

pub(super) const WIDTH: f32 = 320.0;
/// A longer list of things must be narrowed by typing.
const THINGS_AT_MOST: usize = 200;
const MESSAGES_AT_MOST: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sheet {
    Things,
    Steps,
    Options,
    Messages,
    Help,
    Picture,
}

impl Sheet {
    /// The id of its title.
    pub(super) fn title(self) -> &'static str {
        ["things", "window-steps", "window-options", "window-messages", "help", "window-picture"]
            [self as usize]
    }

    pub(super) fn sign(self) -> &'static str {
        ["🔧", "☑", "☰", "💬", "ℹ", "🖼"][self as usize]
    }
}

impl Viewer {
    pub(super) fn sheet_card(&mut self, context: &Context, area: Rect) {
        let Some(sheet) = self.screen.sheet else { return };
        let is_right_to_left = self.player.stage().is_right_to_left;
        let (pivot, width) = match sheet {
            _ if context.viewport_rect().width() < NARROW => (Align2::CENTER_BOTTOM, area.width()),
            Sheet::Picture => (Align2::CENTER_TOP, area.width().min(1.5 * area.height())),
            _ if is_right_to_left => (Align2::LEFT_BOTTOM, WIDTH),
            _ => (Align2::RIGHT_BOTTOM, WIDTH),
        };
        let id = Id::new(("sheet", sheet as usize));
        let at = pivot.pos_in_rect(&area);
        let card =
            Card { id, order: Order::Foreground, pivot, at, width, height: area.height(), is_right_to_left };
        card.show(context, |ui| {
            if heading(ui, &self.player, self.player.text(sheet.title()), |_| {}) {
                self.screen.sheet = None;
            }
            match sheet {
                Sheet::Things => self.things(ui, area.height()),
                Sheet::Steps => self.steps(ui),
                Sheet::Options => self.options(ui),
                Sheet::Messages => self.earlier_messages(ui),
                Sheet::Help => self.key_help(ui),
                Sheet::Picture => self.large_picture(ui, area.height()),
            }
            // A card with no controls is read by scrolling.
            let pages = |key| ui.input(|input| input.num_presses(key)) as f32;
            let pages = pages(egui::Key::PageUp) - pages(egui::Key::PageDown);
            if pages != 0.0 {
                ui.scroll_with_delta(vec2(0.0, 0.7 * pages * area.height()));
            }
        });
    }

    fn things(&mut self, ui: &mut Ui, height: f32) {
        // The field must not move as the list gets shorter.
        ui.set_min_height((height - 2.0 * PADDING - 48.0).max(0.0));
        let search = field(ui, &mut self.screen.search, self.player.text("window-search"));
        let response = add_traced(ui, "field", "search", search);
        let is_entered = is_entered(&response);
        if !ui.input(|input| input.key_pressed(egui::Key::Tab)) && self.player.popup.is_none() {
            offer_focus(ui, &response);
        }
        let wanted = self.screen.search.to_lowercase();
        let label = |thing: ThingId| self.player.label(thing).to_lowercase();
        let listed = self.player.listed_things().into_iter();
        let rows = listed.flat_map(|listed| {
            std::iter::once((listed.thing, 0.0)).chain(listed.parts.into_iter().map(|part| (part, 16.0)))
        });
        let is_wanted =
            |(thing, _): &(ThingId, f32)| wanted.split_whitespace().all(|word| label(*thing).contains(word));
        let mut rows: Vec<_> = rows.filter(is_wanted).collect();
        // Enter takes the first row, so a whole name must come before the longer ones that contain it.
        rows.sort_by_key(|(thing, _)| label(*thing) != wanted.trim());
        if let Some((thing, _)) = rows.first().filter(|_| is_entered) {
            return self.pick(ui, *thing);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        rows.iter().take(THINGS_AT_MOST).for_each(|(thing, indent)| self.thing_row(ui, *thing, *indent));
        if rows.is_empty() || rows.len() > THINGS_AT_MOST {
            let id = if rows.is_empty() { "window-no-match" } else { "window-narrow" };
            text(ui, self.player.text(id), 14.0, theme::DETAIL);
        }
    }

    pub(super) fn thing_row(&mut self, ui: &mut Ui, thing: ThingId, indent: f32) {
        let look = Look::Flat.chosen_if(self.player.hinted_thing() == Some(thing));
        let response =
            Row { kind: "listed", title: self.player.label(thing), look, indent, ..Row::default() }.show(ui);
        if response.hovered() || response.has_focus() {
            self.player.point_at(None, Some(thing));
        }
        if response.clicked() {
            self.pick(ui, thing);
        }
    }

    /// Opens a thing's menu from a list.
    fn pick(&mut self, ui: &Ui, thing: ThingId) {
        self.screen.sheet = None;
        self.player.open_popup(thing, ui.ctx().viewport_rect().center().into());
        drop_focus(ui.ctx());
    }

    fn steps(&mut self, ui: &mut Ui) {
        let frame = self.player.frame().clone();
        let Some(lesson) = &frame.lesson else { return };
        let takes_focus = self.screen.is_keyboard;
        if let Some(score) = &lesson.score {
            let centre = text(ui, score, 15.0, theme::TEXT).rect.center();
            trace_widget(ui, "score", score, centre);
        }
        let title = self.player.text("scoring");
        if fold(ui, title, !lesson.rule.is_empty(), &mut self.screen.shows_scoring, takes_focus) {
            lesson.rule.iter().for_each(|line| drop(text(ui, line, 13.0, theme::DETAIL)));
        }
        if lesson.offers_help && Row::button(self.player.text("back-to-step"), false).show(ui).clicked() {
            self.player.send(Command::BackToStep);
            self.screen.sheet = None;
        }
        self.lesson.checklist(ui, lesson, 14.0);
    }

    /// The newest comes first.
    fn earlier_messages(&self, ui: &mut Ui) {
        let past = self.player.playback.past();
        if past.is_empty() {
            text(ui, self.player.text("log-empty"), 14.0, theme::DETAIL);
        }
        for entry in past.iter().rev().take(MESSAGES_AT_MOST) {
            let color = if entry.tone == Tone::Answer { theme::DETAIL } else { theme::tone(entry.tone) };
            ui.horizontal_top(|ui| {
                ui.add_sized(
                    [44.0, 16.0],
                    egui::Label::new(egui::RichText::new(clock(entry.tick)).small().weak()),
                );
                let centre = text(ui, &entry.text.replace('✓', "✔"), 14.0, color).rect.center();
                trace_widget(ui, "log", &entry.text, centre);
            });
        }
    }

    fn large_picture(&mut self, ui: &mut Ui, height: f32) {
        let position = self.player.frame().lesson.as_ref().and_then(|lesson| lesson.picture);
        let Some(texture) = position.and_then(|position| self.lesson.texture(ui, &self.player, position))
        else {
            self.screen.sheet = None;
            return;
        };
        let size = vec2(ui.available_width(), (height - 2.0 * PADDING - 48.0).max(1.0));
        let image = egui::Image::new(&texture).fit_to_exact_size(size).corner_radius(6.0);
        ui.vertical_centered(|ui| add_traced(ui, "picture", "large", image));
    }
}
