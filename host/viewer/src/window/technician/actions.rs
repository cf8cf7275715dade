//! The few things that can be done with a thing, on a card beside it.

use glam::Vec2;
use kiss3d::egui::{Align2, Context, Id, Order, Pos2, Rect, Ui};
use storm_protocol::{Command, Menu, MenuItem, ThingId};
use storm_scene::{Angle, Lens, MenuGroups, place_menu};

use super::controls::{Card, Look, Row, chip, drop_focus, fold, heading, text};
use super::value::Entry;
use super::{MARGIN, Viewer};
use crate::window::theme;
use crate::window::widgets::trace_widget;

const WIDTH: f32 = 300.0;

#[derive(Default)]
pub(super) struct ActionMenu {
    /// The thing and the click that the rest is about.
    opened: Option<(ThingId, [f32; 2])>,
    shows_more: bool,
    shows_refused: bool,
    shows_parts: bool,
    /// The item whose values are being given.
    pub(super) entry: Option<Entry>,
    /// The height that the card needed when it was last shown.
    height: f32,
    place: Option<Rect>,
    /// Whether that height and place were for giving values.
    was_entry: bool,
}

fn corners(rect: Rect) -> [Vec2; 2] {
    [rect.min, rect.max].map(|corner| Vec2::new(corner.x, corner.y))
}

fn rect([low, high]: [Vec2; 2]) -> Rect {
    Rect::from_two_pos(Pos2::new(low.x, low.y), Pos2::new(high.x, high.y))
}

impl ActionMenu {
    /// The card stays where it is for as long as that will do, so that it does not move under the pointer.
    fn place(&mut self, thing: Rect, at: Vec2, area: Rect) -> Rect {
        let beside =
            |kept_clear| rect(place_menu(Vec2::new(WIDTH, self.height), kept_clear, at, corners(area)));
        // A click on a hand is far from the thing, and the card should open by the hand.
        let best = Some(beside([at; 2])).filter(|near| !near.intersects(thing.expand(MARGIN)));
        let best = best.unwrap_or_else(|| beside(corners(thing)));
        let click = Pos2::new(at.x, at.y);
        let lowest = self.place.map_or(0.0, |place| place.height().min(best.height())) - 1.0;
        let resized =
            self.place.map(|place| place.with_max_y(area.bottom().min(place.top() + best.height())));
        let is_clear =
            |place: &Rect| !place.intersects(thing) || best.intersects(thing) && !place.contains(click);
        let will_do = |place: &Rect| {
            is_clear(place) && place.height() >= lowest && area.expand(1.0).contains_rect(*place)
        };
        let place = resized.filter(will_do).unwrap_or(best);
        self.place = (self.height > 0.0).then_some(place);
        place
    }
}

impl Viewer {
    pub(super) fn action_menu(&mut self, context: &Context, area: Rect, lens: &Lens) {
        let opened = self.player.popup.as_ref().map(|popup| (popup.thing, popup.at));
        if self.screen.menu.opened != opened {
            self.screen.menu = ActionMenu { opened, ..ActionMenu::default() };
        }
        let Some((thing, at)) = opened else { return };
        // The card appears only once its items have arrived.
        let Some(menu) = self.player.playback.menu.clone().filter(|menu| menu.thing == thing) else { return };
        let at = Vec2::from(at);
        let pixels = self.player.screen_box(thing, lens);
        let around = pixels.map_or([at; 2], |pixels| pixels.map(|pixel| pixel / context.pixels_per_point()));
        let state = &mut self.screen.menu;
        if std::mem::replace(&mut state.was_entry, state.entry.is_some()) != state.entry.is_some() {
            (state.height, state.place) = (0.0, None);
        }
        let is_measured = self.screen.menu.height > 0.0;
        let place = self.screen.menu.place(rect(around), at, area);
        let card = Card {
            id: Id::new(("actions", thing.0, self.screen.menu.entry.is_some())),
            order: Order::Foreground,
            pivot: Align2::LEFT_TOP,
            at: place.min,
            width: place.width(),
            height: place.height() + 0.5,
            is_right_to_left: self.player.stage().is_right_to_left,
        };
        self.player.popup.iter_mut().for_each(|popup| popup.previewed.clear());
        let shown = card.show(context, |ui| {
            if !is_measured {
                ui.set_invisible();
            }
            trace_widget(ui, "menu", "start", place.min);
            trace_widget(ui, "menu", "end", place.max);
            match self.screen.menu.entry.is_some() {
                true => self.value_entry(ui),
                false => self.actions(ui, &menu),
            }
        });
        self.screen.menu.height = shown.inner.round();
    }

    fn actions(&mut self, ui: &mut Ui, menu: &Menu) {
        let takes_focus = self.screen.is_keyboard;
        let mut is_zoomed = false;
        let name = self.player.text("zoom-to");
        let zoom = |ui: &mut Ui| is_zoomed = chip(ui, "🔍", name, Look::Flat).on_hover_text(name).clicked();
        if heading(ui, &self.player, self.player.label(menu.thing), zoom) || is_zoomed {
            self.player.close_popup();
        }
        if is_zoomed {
            self.player.rig.go_to(Angle::Close(menu.thing));
        }
        let MenuGroups { first, more, refused } = MenuGroups::of(&menu.items);
        if first.is_empty() && more.is_empty() {
            text(ui, self.player.text("window-nothing"), 14.0, theme::DETAIL);
        }
        first.into_iter().for_each(|item| self.action(ui, item));
        let title = self.player.text("window-more");
        if fold(ui, title, !more.is_empty(), &mut self.screen.menu.shows_more, takes_focus) {
            more.into_iter().for_each(|item| self.action(ui, item));
        }
        let listed = self.player.listed_things().into_iter().find(|listed| listed.thing == menu.thing);
        let parts = listed.map(|listed| listed.parts).unwrap_or_default();
        if fold(
            ui,
            self.player.text("parts"),
            !parts.is_empty(),
            &mut self.screen.menu.shows_parts,
            takes_focus,
        ) {
            parts.into_iter().for_each(|part| self.thing_row(ui, part, 0.0));
        }
        let title = self.player.text("not-now");
        if fold(ui, title, !refused.is_empty(), &mut self.screen.menu.shows_refused, takes_focus) {
            refused.into_iter().for_each(|item| self.action(ui, item));
        }
    }

    fn action(&mut self, ui: &mut Ui, item: &MenuItem) {
        let is_possible = item.line.is_some();
        let row = Row {
            kind: if is_possible { "choice" } else { "refusal" },
            title: &item.title,
            detail: &self.player.describe(item),
            sign: if item.parameters.is_empty() { "" } else { "…" },
            look: Look::Raised.enabled_if(is_possible),
            indent: 0.0,
            takes_focus: self.screen.is_keyboard,
        };
        let response = row.show(ui);
        if let Some(popup) = self.player.popup.as_mut().filter(|_| response.hovered() || response.has_focus())
        {
            popup.previewed.extend(&item.others);
        }
        if response.clicked() && is_possible {
            drop_focus(ui.ctx());
            match item.parameters.is_empty() {
                true => self.choose(item.clone(), Vec::new()),
                false => self.screen.menu.entry = Some(Entry::new(item.clone())),
            }
        }
    }

    pub(super) fn choose(&mut self, item: MenuItem, values: Vec<String>) {
        self.player.send(Command::Choose { item, values });
        self.player.has_acted = true;
        self.player.close_popup();
    }
}
