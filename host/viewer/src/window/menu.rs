//! The menu of what the chosen actor can do with a thing. Refused actions are greyed out, with the reason.

use std::collections::BTreeMap;

use kiss3d::egui::text::LayoutJob;
use kiss3d::egui::{
    self, Button, Color32, FontId, Key, Pos2, Rect, Response, RichText, TextEdit, TextFormat, Ui,
};
use storm_protocol::{Command, MenuItem, Stage, ThingId};
use storm_scene::Angle;

use super::{Viewer, theme, trace_widget};
use crate::template::fill;

const WIDTH: f32 = 270.0;
/// If one verb has more items than this, they are folded into one row.
const UNFOLDED_AT_MOST: usize = 3;

pub(super) struct Popup {
    pub(super) thing: ThingId,
    /// The things that the item under the pointer names.
    pub(super) previewed: Vec<ThingId>,
    at: Pos2,
    /// The verb whose many items are shown.
    unfolded: Option<String>,
    /// The typed values, by item and parameter.
    typed: BTreeMap<(String, String), String>,
}

fn row(ui: &mut Ui, title: &str, detail: &str, is_possible: bool) -> Response {
    let mut text = LayoutJob::default();
    let faint = Color32::from_rgb(0x85, 0x8c, 0x98);
    text.append(
        title,
        0.0,
        TextFormat::simple(FontId::proportional(15.0), if is_possible { Color32::WHITE } else { faint }),
    );
    if !detail.is_empty() {
        let color = if is_possible { Color32::from_rgb(0xc0, 0xc7, 0xd2) } else { faint };
        text.append(&format!("\n{detail}"), 0.0, TextFormat::simple(FontId::proportional(12.0), color));
    }
    let sense = if is_possible { egui::Sense::click() } else { egui::Sense::hover() };
    let button = Button::new((text, egui::Atom::grow())).wrap().sense(sense).min_size(egui::vec2(WIDTH, 0.0));
    let response = ui.add(if is_possible { button } else { button.fill(Color32::TRANSPARENT) });
    trace_widget(
        ui,
        if is_possible { "choice" } else { "refusal" },
        &format!("{title}: {detail}"),
        response.rect.center(),
    );
    response
}

impl Popup {
    /// Shows the items. Returns the chosen one, with the values that were typed for it.
    fn items<'a>(
        &mut self,
        ui: &mut Ui,
        items: &'a [MenuItem],
        (actor, stage): (&str, &Stage),
    ) -> Option<(&'a MenuItem, Vec<String>)> {
        let (possible, refused) = items.split_at(items.partition_point(|item| item.line.is_some()));
        let mut chosen = None;
        for group in possible.chunk_by(|one, other| one.verb == other.verb) {
            let verb = &group[0].verb;
            let is_long = group.len() > UNFOLDED_AT_MOST;
            let is_open = self.unfolded.as_ref() == Some(verb);
            if is_long
                && row(
                    ui,
                    &format!("{verb} {}", if is_open { "⏷" } else { "⏵" }),
                    &fill(stage.text("one-of"), &[("count", &group.len().to_string())]),
                    true,
                )
                .clicked()
            {
                self.unfolded = (!is_open).then(|| verb.clone());
            }
            for item in group.iter().filter(|_| is_open || !is_long) {
                chosen = self.item(ui, item, (actor, stage)).map(|values| (item, values)).or(chosen);
            }
        }
        if !refused.is_empty() {
            theme::caption(ui, stage.text("not-now"));
            refused.iter().for_each(|item| drop(self.item(ui, item, (actor, stage))));
        }
        chosen
    }

    /// Shows one item. Returns the typed values if it is chosen.
    fn item(&mut self, ui: &mut Ui, item: &MenuItem, (actor, stage): (&str, &Stage)) -> Option<Vec<String>> {
        let is_costly = item.interrupts && item.line.as_ref().is_some_and(|line| !line.is_empty());
        let detail = if is_costly {
            format!("{} ({})", item.words, fill(stage.text("stops-first"), &[("actor", actor)]))
        } else {
            item.words.clone()
        };
        let response = row(ui, &item.title, &detail, item.line.is_some());
        self.previewed.extend(item.others.iter().filter(|_| response.contains_pointer()));
        let mut is_chosen = response.clicked();
        let mut values = Vec::new();
        for parameter in &item.parameters {
            let typed = self.typed.entry((item.title.clone(), parameter.name.clone())).or_default();
            ui.horizontal(|ui| {
                ui.add_space(8.0);
                ui.weak(&parameter.label);
                let field = ui.add(
                    TextEdit::singleline(typed)
                        .hint_text(RichText::new(&parameter.usual).italics())
                        .desired_width(ui.available_width()),
                );
                is_chosen |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            });
            values.push(typed.clone());
        }
        is_chosen.then_some(values)
    }
}

impl Viewer {
    pub(super) fn open_popup(&mut self, thing: ThingId, at: Pos2) {
        (self.watch.selected, self.playback.menu) = (Some(thing), None);
        self.popup = Some(Popup { thing, previewed: Vec::new(), at, unfolded: None, typed: BTreeMap::new() });
        self.playback.send(Command::Ask(Some(thing)));
    }

    pub(super) fn close_popup(&mut self) {
        self.popup = None;
        self.playback.send(Command::Ask(None));
    }

    pub(super) fn popup(&mut self, ui: &Ui, area: Rect) {
        // The popup appears only once its items have arrived, so that nothing moves under the pointer.
        let Some(menu) = self.playback.menu.clone() else { return };
        let Some(mut popup) = self.popup.take_if(|popup| popup.thing == menu.thing) else { return };
        let thing = popup.thing;
        let actor = self.watch.actor.map(|actor| self.label(actor).to_owned()).unwrap_or_default();
        let is_on_left = popup.at.x + WIDTH + 50.0 > area.right();
        let place = popup.at + egui::vec2(if is_on_left { -WIDTH - 40.0 } else { 24.0 }, -30.0);
        let mut is_done = false;
        popup.previewed.clear();
        let mut contents = |ui: &mut Ui| {
            ui.set_width(WIDTH);
            ui.horizontal(|ui| {
                ui.heading(self.label(thing));
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    is_done |= ui.small_button("×").clicked();
                    if ui.small_button(self.localize("zoom-to")).clicked() {
                        self.rig.go_to(Angle::Close(thing));
                        is_done = true;
                    }
                });
            });
            egui::ScrollArea::vertical()
                .max_height(area.height() - 70.0)
                .min_scrolled_height(area.height() - 70.0)
                .show(ui, |ui| {
                    if self.watch.actor != Some(thing)
                        && self.scene.stage.actors.contains(&thing)
                        && row(ui, &format!("{} {}", self.localize("play-as"), self.label(thing)), "", true)
                            .clicked()
                    {
                        (self.watch.actor, is_done) = (Some(thing), true);
                    }
                    if menu.items.is_empty() && self.watch.actor == Some(thing) {
                        ui.label(
                            RichText::new(self.localize_with("you-play", &[("actor", &actor)]))
                                .color(theme::MUTED),
                        );
                    }
                    if let Some((item, values)) = popup.items(ui, &menu.items, (&actor, &self.scene.stage)) {
                        self.playback.send(Command::Choose { item: item.clone(), values });
                        (self.has_acted, is_done) = (true, true);
                    }
                });
        };
        let layer = egui::Area::new(egui::Id::new(("menu", thing.0)))
            .order(egui::Order::Foreground)
            .fixed_pos(place)
            .constrain_to(area.shrink(4.0));
        layer.fade_in(false).show(ui.ctx(), |ui| egui::Frame::popup(ui.style()).show(ui, &mut contents));
        self.popup = Some(popup);
        if is_done {
            self.close_popup();
        }
    }
}
