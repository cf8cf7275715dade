//! The menu of what the chosen actor can do with a thing. Refused actions are greyed out, with the reason.

use kiss3d::egui::text::LayoutJob;
use kiss3d::egui::{self, Button, Color32, Pos2, Rect, Response, RichText, Sense, TextEdit, Ui, vec2};
use storm_protocol::{Command, MenuItem};
use storm_scene::{Angle, Player, Popup};

use super::widgets::{add_traced, is_entered};
use super::{Viewer, theme};

const WIDTH: f32 = 270.0;
/// If one verb has more items than this, they are folded into one row.
const UNFOLDED_AT_MOST: usize = 3;
const FAINT: Color32 = Color32::from_rgb(0x85, 0x8c, 0x98);

fn row(ui: &mut Ui, title: &str, detail: &str, is_possible: bool) -> Response {
    let format = |size, color| theme::format(size, if is_possible { color } else { FAINT });
    let mut text = LayoutJob::default();
    text.append(title, 0.0, format(15.0, Color32::WHITE));
    if !detail.is_empty() {
        text.append(&format!("\n{detail}"), 0.0, format(12.0, theme::DETAIL));
    }
    let button = Button::new((text, egui::Atom::grow())).wrap().min_size(vec2(WIDTH, 0.0));
    let name = format!("{title}: {detail}");
    match is_possible {
        true => add_traced(ui, "choice", &name, button.sense(Sense::click())),
        false => add_traced(ui, "refusal", &name, button.sense(Sense::hover()).fill(Color32::TRANSPARENT)),
    }
}

/// Shows the items. Returns the command for the chosen one.
fn show_items(ui: &mut Ui, player: &Player, popup: &mut Popup, items: &[MenuItem]) -> Option<Command> {
    let (possible, refused) = items.split_at(items.partition_point(|item| item.line.is_some()));
    let mut chosen = None;
    for group in possible.chunk_by(|one, other| one.verb == other.verb) {
        let verb = &group[0].verb;
        let is_long = group.len() > UNFOLDED_AT_MOST;
        let is_open = popup.unfolded.as_ref() == Some(verb);
        let title = format!("{verb} {}", if is_open { "⏷" } else { "⏵" });
        let count = player.text_with("one-of", &[("count", &group.len().to_string())]);
        if is_long && row(ui, &title, &count, true).clicked() {
            popup.unfolded = (!is_open).then(|| verb.clone());
        }
        for item in group.iter().filter(|_| is_open || !is_long) {
            chosen = show_item(ui, player, popup, item).or(chosen);
        }
    }
    if !refused.is_empty() {
        theme::caption(ui, player.text("not-now"));
        refused.iter().for_each(|item| drop(show_item(ui, player, popup, item)));
    }
    chosen
}

fn show_item(ui: &mut Ui, player: &Player, popup: &mut Popup, item: &MenuItem) -> Option<Command> {
    let response = row(ui, &item.title, &player.describe(item), item.line.is_some());
    popup.previewed.extend(item.others.iter().filter(|_| response.contains_pointer()));
    let mut is_chosen = response.clicked();
    let mut values = Vec::new();
    for parameter in &item.parameters {
        let typed = popup.typed.entry((item.title.clone(), parameter.name.clone())).or_default();
        ui.horizontal(|ui| {
            ui.add_space(8.0);
            ui.weak(&parameter.label);
            let field = TextEdit::singleline(typed).hint_text(RichText::new(&parameter.usual).italics());
            is_chosen |= is_entered(&ui.add(field.desired_width(ui.available_width())));
        });
        values.push(typed.clone());
    }
    is_chosen.then(|| Command::Choose { item: item.clone(), values })
}

/// Shows what is below the heading. Returns whether something was chosen.
fn show_choices(ui: &mut Ui, player: &mut Player, popup: &mut Popup, items: &[MenuItem]) -> bool {
    let is_played = player.watch.actor == Some(popup.thing);
    let label = player.label(popup.thing);
    let switches = !is_played
        && player.stage().actors.contains(&popup.thing)
        && row(ui, &format!("{} {label}", player.text("play-as")), "", true).clicked();
    if items.is_empty() && is_played {
        ui.colored_label(theme::MUTED, player.text_with("you-play", &[("actor", label)]));
    }
    let has_chosen = show_items(ui, player, popup, items).map(|command| player.send(command)).is_some();
    player.has_acted |= has_chosen;
    if switches {
        player.watch.actor = Some(popup.thing);
    }
    switches || has_chosen
}

impl Viewer {
    pub(super) fn popup(&mut self, ui: &Ui, area: Rect) {
        let player = &mut self.player;
        // The popup appears only once its items have arrived, so that nothing moves under the pointer.
        let Some(menu) = player.playback.menu.clone() else { return };
        let Some(mut popup) = player.popup.take_if(|popup| popup.thing == menu.thing) else { return };
        let at = Pos2::from(popup.at);
        let is_on_left = at.x + WIDTH + 50.0 > area.right();
        let place = at + vec2(if is_on_left { -WIDTH - 40.0 } else { 24.0 }, -30.0);
        let mut is_done = false;
        popup.previewed.clear();
        let contents = |ui: &mut Ui| {
            ui.set_width(WIDTH);
            ui.horizontal(|ui| {
                ui.heading(player.label(menu.thing));
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    is_done |= ui.small_button("×").clicked();
                    if ui.small_button(player.text("zoom-to")).clicked() {
                        player.rig.go_to(Angle::Close(menu.thing));
                        is_done = true;
                    }
                });
            });
            let height = area.height() - 70.0;
            let list = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
            is_done |= list.show(ui, |ui| show_choices(ui, player, &mut popup, &menu.items)).inner;
        };
        let layer = egui::Area::new(egui::Id::new(("menu", menu.thing.0))).order(egui::Order::Foreground);
        let layer = layer.fixed_pos(place).constrain_to(area.shrink(4.0)).fade_in(false);
        layer.show(ui.ctx(), |ui| egui::Frame::popup(ui.style()).show(ui, contents));
        player.popup = Some(popup);
        if is_done {
            player.close_popup();
        }
    }
}
