//! The author's panel: adds objects, moves them and sets their fields. Each change is written to the scenario's file.

use std::collections::BTreeMap;

use kiss3d::egui::{self, Key, RichText, TextEdit, Ui};
use storm_protocol::{Command, Edit, FieldName, Reading, Spot, ThingId};

use super::toolbar::button;
use super::{Viewer, theme, trace_widget};

#[derive(Default)]
pub(super) struct Editor {
    pub(super) is_open: bool,
    /// What the next click on the scene will place.
    pub(super) placing: Option<Placing>,
    filter: String,
    name: String,
    /// What is being typed into a field.
    typed: BTreeMap<(ThingId, usize, String), String>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Placing {
    New(String),
    Moved(ThingId),
}

impl Viewer {
    pub(super) fn editor_panel(&mut self, ui: &mut Ui) {
        let stage = self.scene.stage.clone();
        theme::caption(ui, "Save what has been done as a procedure");
        ui.horizontal(|ui| {
            let field = ui.add(
                TextEdit::singleline(&mut self.editor.name)
                    .hint_text("name")
                    .desired_width(ui.available_width() - 64.0),
            );
            trace_widget(ui, "field", "draft", field.rect.center());
            if button(ui, "Draft", false).clicked() {
                self.playback.send(Command::Line(format!(
                    "draft \"{}\"",
                    self.editor.name.trim().replace(['"', '\\'], "")
                )));
            }
        });
        theme::caption(ui, "Change the scene's file");
        let selected = self.watch.selected.and_then(|thing| stage.with_owners(thing).last());
        ui.horizontal_wrapped(|ui| {
            let mut edit = button(ui, "Undo", false).clicked().then_some(Edit::Undo);
            if let Some(thing) = selected {
                if button(ui, "Move", self.editor.placing == Some(Placing::Moved(thing))).clicked() {
                    self.editor.placing = Some(Placing::Moved(thing));
                }
                let others = [
                    ("+15°", Edit::Turn(thing, 15.0)),
                    ("-15°", Edit::Turn(thing, -15.0)),
                    ("Remove", Edit::Remove(thing)),
                ];
                edit = others
                    .into_iter()
                    .filter(|(text, _)| button(ui, text, false).clicked())
                    .map(|(_, edit)| edit)
                    .last()
                    .or(edit);
            }
            edit.into_iter().for_each(|edit| self.playback.send(Command::Edit(edit)));
        });
        let advice = match (&self.editor.placing, selected) {
            (Some(_), _) => "Click on the floor, or on a thing to put it on.".to_owned(),
            (None, Some(thing)) => {
                format!("{}: its fields can be typed over on the right.", self.label(thing))
            }
            (None, None) => "Click on a thing to change it, or on a type to add one.".to_owned(),
        };
        ui.add(egui::Label::new(RichText::new(advice).small().weak()).wrap());
        theme::caption(ui, "Library");
        let field = ui.add(
            TextEdit::singleline(&mut self.editor.filter).hint_text("filter").desired_width(f32::INFINITY),
        );
        trace_widget(ui, "field", "filter", field.rect.center());
        let wanted = self.editor.filter.trim().to_lowercase();
        egui::ScrollArea::vertical().id_salt("library").auto_shrink(false).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                for (name, doc) in
                    stage.library.iter().filter(|(name, _)| name.to_lowercase().contains(&wanted))
                {
                    let placing = Some(Placing::New(name.clone()));
                    if button(ui, name, self.editor.placing == placing).on_hover_text(doc).clicked() {
                        self.editor.placing = placing;
                    }
                }
            });
        });
    }

    /// Places the pending object at a clicked spot. Returns whether there was one, and so whether the click
    /// is used up.
    pub(super) fn place(&mut self, spot: Option<Spot>) -> bool {
        let Some(placing) = self.editor.placing.take() else { return false };
        let edit = |spot: Spot| match placing {
            Placing::New(kind) => Edit::Add(kind, spot),
            Placing::Moved(thing) => Edit::Move(thing, spot),
        };
        spot.map(edit).into_iter().for_each(|edit| self.playback.send(Command::Edit(edit)));
        true
    }

    /// A text box that shows the field's current value until it is typed over. Enter writes the new value.
    pub(super) fn editable(&mut self, ui: &mut Ui, reading: &Reading, field: FieldName) {
        let key = (field.thing, field.section, field.field.clone());
        let mut text = self.editor.typed.remove(&key).unwrap_or_else(|| reading.words.clone());
        let response =
            ui.add(TextEdit::singleline(&mut text).id_salt(&key).desired_width(ui.available_width()));
        trace_widget(ui, "field", &field.field, response.rect.center());
        if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            self.playback.send(Command::Edit(Edit::Set(field, text)));
        } else if response.has_focus() {
            self.editor.typed.insert(key, text);
        }
    }
}
