//! The author's panel: adds objects, moves them and sets their fields. Each change is written to the scenario's file.

use std::collections::BTreeMap;

use kiss3d::egui::{RichText, TextEdit, Ui};
use storm_protocol::{Command, Edit, FieldName, Reading, ThingId};
use storm_scene::{Placement, Player};

use super::theme;
use super::widgets::{add_traced, button, is_entered, scroll_area, wrapped};

#[derive(Default)]
pub(super) struct Editor {
    filter: String,
    name: String,
    /// What is being typed into a field.
    typed: BTreeMap<(ThingId, usize, String), String>,
}

impl Editor {
    pub(super) fn show(&mut self, ui: &mut Ui, player: &mut Player) {
        let stage = player.stage().clone();
        theme::caption(ui, "Save what has been done as a procedure");
        ui.horizontal(|ui| {
            let field = TextEdit::singleline(&mut self.name).hint_text("name");
            add_traced(ui, "field", "draft", field.desired_width(ui.available_width() - 64.0));
            if button(ui, "Draft", false).clicked() {
                let name = self.name.trim().replace(['"', '\\'], "");
                player.send(Command::Line(format!("draft \"{name}\"")));
            }
        });
        theme::caption(ui, "Change the scene's file");
        let selected = player.watch.selected.and_then(|thing| stage.with_owners(thing).last());
        ui.horizontal_wrapped(|ui| {
            let offer = |ui: &mut Ui, player: &Player, text: &str, edit: Edit| {
                if button(ui, text, false).clicked() {
                    player.send(Command::Edit(edit));
                }
            };
            offer(ui, player, "Undo", Edit::Undo);
            let Some(thing) = selected else { return };
            if button(ui, "Move", player.placement == Some(Placement::Moved(thing))).clicked() {
                player.placement = Some(Placement::Moved(thing));
            }
            offer(ui, player, "+15°", Edit::Turn(thing, 15.0));
            offer(ui, player, "-15°", Edit::Turn(thing, -15.0));
            offer(ui, player, "Remove", Edit::Remove(thing));
        });
        let advice = match (&player.placement, selected.map(|thing| player.label(thing))) {
            (Some(_), _) => "Click on the floor, or on a thing to put it on.",
            (None, Some(label)) => &format!("{label}: its fields can be typed over on the right."),
            (None, None) => "Click on a thing to change it, or on a type to add one.",
        };
        ui.add(wrapped(RichText::new(advice).small().weak()));
        theme::caption(ui, "Library");
        let field = TextEdit::singleline(&mut self.filter).hint_text("filter");
        add_traced(ui, "field", "filter", field.desired_width(f32::INFINITY));
        let wanted = self.filter.trim().to_lowercase();
        let types = stage.library.iter().filter(|(name, _)| name.to_lowercase().contains(&wanted));
        scroll_area("library").show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                for (name, doc) in types {
                    let placement = Some(Placement::New(name.clone()));
                    if button(ui, name, player.placement == placement).on_hover_text(doc).clicked() {
                        player.placement = placement;
                    }
                }
            });
        });
    }

    /// A text box that shows the field's current value until it is typed over. Enter writes the new value.
    pub(super) fn field(&mut self, ui: &mut Ui, player: &Player, reading: &Reading, field: FieldName) {
        let key = (field.thing, field.section, field.field.clone());
        let mut text = self.typed.remove(&key).unwrap_or_else(|| reading.words.clone());
        let text_box = TextEdit::singleline(&mut text).id_salt(&key).desired_width(ui.available_width());
        let response = add_traced(ui, "field", &field.field, text_box);
        if is_entered(&response) {
            player.send(Command::Edit(Edit::Set(field, text)));
        } else if response.has_focus() {
            self.typed.insert(key, text);
        }
    }
}
