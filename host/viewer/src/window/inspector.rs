//! The side panel: the chosen actor's resources, and the selected thing's fields and their plot.

use egui_plot::{AxisHints, Line, Plot, VLine};
use kiss3d::egui::{self, RichText, Ui};
use storm_protocol::{Command, FieldName, MenuItem, Resource, Sheet, TICKS_PER_SECOND, ThingId};

use super::{Viewer, theme, trace_widget};

/// The limit on a list of things or of parts.
const THINGS_AT_MOST: usize = 60;

impl Viewer {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        let frame = self.playback.frame().clone();
        let stage = self.scene.stage.clone();
        ui.spacing_mut().interact_size.y = 16.0;
        if let Some(actor) = self.watch.actor {
            self.resources(ui, actor, &frame.resources);
            ui.separator();
        }
        if self.plotted.is_some() {
            egui::Panel::bottom("plot")
                .frame(egui::Frame::NONE)
                .resizable(false)
                .exact_size(160.0)
                .show(ui, |ui| self.plot(ui, frame.tick));
        }
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            match frame.sheet.as_ref().filter(|_| self.watch.selected.is_some()) {
                Some(sheet) => self.sheet(ui, sheet),
                None => {
                    ui.heading(&stage.title);
                    ui.weak(&stage.about);
                    let whole = stage.all().filter(|(_, thing)| thing.owner.is_none() && !thing.is_inert);
                    self.links(
                        ui,
                        stage.text("things"),
                        whole.map(|(id, _)| id).take(THINGS_AT_MOST).collect(),
                    );
                }
            }
        });
    }

    fn short_name(&self, thing: ThingId) -> String {
        let label = self.label(thing);
        let owner = self.scene.stage.thing(thing).owner;
        owner
            .and_then(|owner| label.strip_prefix(self.label(owner))?.strip_prefix('.'))
            .unwrap_or(label)
            .replace('_', " ")
    }

    fn resources(&mut self, ui: &mut Ui, actor: ThingId, resources: &[Resource]) {
        let hands: Vec<ThingId> = self.scene.stage.thing(actor).hands.iter().map(|hand| hand.0).collect();
        let color = |resource: &Resource| {
            if resource.state == "free" {
                theme::GOOD
            } else if resource.state == "busy" {
                theme::ERROR
            } else {
                theme::ACCENT
            }
        };
        let (hand_resources, others): (Vec<&Resource>, Vec<&Resource>) =
            resources.iter().partition(|resource| hands.contains(&resource.thing));
        ui.horizontal(|ui| {
            ui.heading(self.label(actor));
            if self.scene.body(actor).is_some_and(|body| body.doing.is_some())
                && ui.button(self.localize("stop")).clicked()
            {
                self.playback
                    .send(Command::Choose { item: MenuItem::stop("", String::new()), values: Vec::new() });
            }
        });
        egui::Grid::new("hands").num_columns(2).min_col_width(84.0).min_row_height(16.0).show(ui, |ui| {
            for resource in hand_resources {
                ui.weak(&resource.label);
                let id = format!("{}{}", resource.state, if resource.held.is_some() { "-with" } else { "" });
                let text =
                    self.localize_with(&id, &[("thing", resource.held.map_or("", |held| self.label(held)))]);
                let response = ui.add(
                    egui::Label::new(RichText::new(&text).color(color(resource)))
                        .wrap()
                        .sense(egui::Sense::click()),
                );
                trace_widget(ui, "hand", &text, response.rect.center());
                if let Some(held) = resource.held.filter(|_| response.clicked()) {
                    self.open_popup(held, response.rect.left_center());
                }
                ui.end_row();
            }
        });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 14.0;
            // Resources other than hands are shown only while they are not free.
            for resource in others.into_iter().filter(|resource| resource.state != "free") {
                ui.label(
                    RichText::new(format!("{} {}", resource.label, self.localize(&resource.state)))
                        .small()
                        .color(color(resource)),
                );
            }
        });
    }

    fn links(&mut self, ui: &mut Ui, title: &str, things: Vec<ThingId>) {
        if things.is_empty() {
            return;
        }
        theme::caption(ui, title);
        ui.horizontal_wrapped(|ui| {
            for thing in things {
                let response = ui.small_button(self.short_name(thing));
                if response.clicked() {
                    self.open_popup(thing, response.rect.left_center());
                }
            }
        });
    }

    fn sheet(&mut self, ui: &mut Ui, sheet: &Sheet) {
        let stage = self.scene.stage.clone();
        ui.horizontal(|ui| {
            if ui.small_button("⏴").on_hover_text(self.localize("back")).clicked() {
                self.watch.selected =
                    stage.thing(sheet.thing).owner.filter(|owner| !stage.thing(*owner).is_inert);
            }
            ui.add(egui::Label::new(RichText::new(self.label(sheet.thing)).heading()).truncate());
        });
        let kind = sheet.type_name.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
        ui.label(RichText::new(format!("{kind}{}", sheet.position)).small().weak());
        let parts = stage.all().filter(|(_, thing)| thing.owner == Some(sheet.thing) && !thing.is_inert);
        self.links(ui, stage.text("parts"), parts.map(|(id, _)| id).take(THINGS_AT_MOST).collect());
        for (position, section) in sheet
            .sections
            .iter()
            .enumerate()
            .filter(|(_, section)| section.is_suspended || !section.readings.is_empty())
        {
            theme::caption(ui, &section.capacity);
            if section.is_suspended {
                ui.colored_label(theme::ERROR, self.localize("suspended"));
            }
            egui::Grid::new(position)
                .num_columns(2)
                .min_col_width(104.0)
                .min_row_height(16.0)
                .spacing([6.0, 2.0])
                .show(ui, |ui| {
                    for reading in &section.readings {
                        ui.weak(&reading.label);
                        let field =
                            FieldName { thing: sheet.thing, section: position, field: reading.name.clone() };
                        match &reading.unit {
                            _ if self.editor.is_open => self.editable(ui, reading, field),
                            Some(unit) => self.number(ui, &reading.words, field, unit),
                            None => drop(ui.add(egui::Label::new(&reading.words).wrap())),
                        }
                        ui.end_row();
                    }
                });
        }
    }

    fn number(&mut self, ui: &mut Ui, text: &str, field: FieldName, unit: &str) {
        let response = ui.link(text).on_hover_text(self.localize("plot"));
        trace_widget(ui, "number", &field.field, response.rect.center());
        if response.clicked() {
            self.playback.plot.clear();
            self.playback.send(Command::Plot(Some(field.clone())));
            self.plotted = Some((field, unit.to_owned()));
        }
    }

    fn plot(&mut self, ui: &mut Ui, tick: u64) {
        let Some((field, unit)) = &self.plotted else { return };
        let unit = if unit.is_empty() { String::new() } else { format!(" ({unit})") };
        let name = format!("{}.{}{unit}", self.label(field.thing), field.field);
        let title = self.localize_with("plotted", &[("thing", &name)]);
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            if ui.small_button("×").clicked() {
                self.plotted = None;
                self.playback.send(Command::Plot(None));
            }
            ui.add(egui::Label::new(RichText::new(title).small()).truncate());
        });
        let plot = Plot::new("plot")
            .height(ui.available_height() - 4.0)
            .include_y(0.0)
            .include_y(if self.playback.plot.iter().all(|point| point[1] == 0.0) { 1.0 } else { 0.0 })
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false);
        let shown = plot
            .allow_boxed_zoom(false)
            .custom_x_axes(vec![AxisHints::new_x().label_spacing(20.0..=24.0)])
            .custom_y_axes(vec![AxisHints::new_y().label_spacing(12.0..=16.0).min_thickness(30.0)])
            .show(ui, |plot| {
                plot.line(Line::new("", self.playback.plot.clone()).color(theme::LINK).width(1.8));
                plot.vline(VLine::new("", tick as f64 / f64::from(TICKS_PER_SECOND)).color(theme::ACCENT));
            });
        trace_widget(
            ui,
            "plot",
            &format!("{:?}", self.playback.plot.last().map(|point| point[1])),
            shown.response.rect.center(),
        );
    }
}
