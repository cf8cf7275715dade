//! The side panel: the chosen actor's resources, and the selected thing's fields and their plot.

use egui_plot::{AxisHints, Line, Plot, VLine};
use kiss3d::egui::{self, RichText, Ui};
use storm_protocol::{Command, FieldName, MenuItem, Resource, Sheet, TICKS_PER_SECOND, ThingId};

use super::widgets::{add_traced, scroll_area, trace_widget, wrapped};
use super::{Viewer, theme};

/// The limit on a list of things or of parts.
const THINGS_AT_MOST: usize = 60;

impl Viewer {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        let frame = self.player.frame().clone();
        let stage = self.player.stage().clone();
        ui.spacing_mut().interact_size.y = 16.0;
        if let Some(actor) = self.player.watch.actor {
            self.resources(ui, actor, &frame.resources);
            ui.separator();
        }
        if self.player.plotted.is_some() {
            theme::footer("plot", 0).exact_size(160.0).show(ui, |ui| self.plot(ui, frame.tick));
        }
        scroll_area("sheet").show(ui, |ui| {
            if let Some(sheet) = frame.sheet.as_ref().filter(|_| self.player.watch.selected.is_some()) {
                return self.sheet(ui, sheet);
            }
            ui.heading(&stage.title);
            ui.weak(&stage.about);
            self.links(ui, "things", None);
        });
    }

    fn short_name(&self, thing: ThingId) -> String {
        let label = self.player.label(thing);
        let owner = self.player.stage().thing(thing).owner;
        let part = owner.and_then(|owner| label.strip_prefix(self.player.label(owner))?.strip_prefix('.'));
        part.unwrap_or(label).replace('_', " ")
    }

    fn resources(&mut self, ui: &mut Ui, actor: ThingId, resources: &[Resource]) {
        let player = &mut self.player;
        let color = |resource: &Resource| match resource.state.as_str() {
            "free" => theme::GOOD,
            "busy" => theme::ERROR,
            _ => theme::ACCENT,
        };
        let is_hand = |thing| player.stage().thing(actor).hands.iter().any(|(hand, _)| *hand == thing);
        let (hands, others): (Vec<_>, Vec<_>) =
            resources.iter().partition(|resource| is_hand(resource.thing));
        ui.horizontal(|ui| {
            ui.heading(player.label(actor));
            let is_busy = player.scene.body(actor).is_some_and(|body| body.doing.is_some());
            if is_busy && ui.button(player.text("stop")).clicked() {
                player.send(Command::Choose { item: MenuItem::stop("", String::new()), values: Vec::new() });
            }
        });
        egui::Grid::new("hands").num_columns(2).min_col_width(84.0).min_row_height(16.0).show(ui, |ui| {
            for resource in hands {
                ui.weak(&resource.label);
                let id = format!("{}{}", resource.state, if resource.held.is_some() { "-with" } else { "" });
                let held = resource.held.map_or("", |held| player.label(held));
                let text = player.text_with(&id, &[("thing", held)]);
                let label = wrapped(RichText::new(&text).color(color(resource))).sense(egui::Sense::click());
                let response = add_traced(ui, "hand", &text, label);
                if let Some(held) = resource.held.filter(|_| response.clicked()) {
                    player.open_popup(held, response.rect.left_center().into());
                }
                ui.end_row();
            }
        });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 14.0;
            // Resources other than hands are shown only while they are not free.
            for resource in others.into_iter().filter(|resource| resource.state != "free") {
                let text = format!("{} {}", resource.label, player.text(&resource.state));
                ui.label(RichText::new(text).small().color(color(resource)));
            }
        });
    }

    /// Shows a button for each part of the owner, or for each whole thing.
    fn links(&mut self, ui: &mut Ui, title_id: &str, owner: Option<ThingId>) {
        let things = self.player.stage().all().filter(|(_, thing)| thing.owner == owner && !thing.is_inert);
        let things: Vec<_> = things.map(|(id, _)| id).take(THINGS_AT_MOST).collect();
        if things.is_empty() {
            return;
        }
        theme::caption(ui, self.player.text(title_id));
        ui.horizontal_wrapped(|ui| {
            for thing in things {
                let response = ui.small_button(self.short_name(thing));
                if response.clicked() {
                    self.player.open_popup(thing, response.rect.left_center().into());
                }
            }
        });
    }

    fn sheet(&mut self, ui: &mut Ui, sheet: &Sheet) {
        let stage = self.player.stage().clone();
        ui.horizontal(|ui| {
            if ui.small_button("⏴").on_hover_text(self.player.text("back")).clicked() {
                self.player.watch.selected =
                    stage.thing(sheet.thing).owner.filter(|owner| !stage.thing(*owner).is_inert);
            }
            ui.add(egui::Label::new(RichText::new(self.player.label(sheet.thing)).heading()).truncate());
        });
        let kind = sheet.type_name.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
        ui.label(RichText::new(format!("{kind}{}", sheet.position)).small().weak());
        self.links(ui, "parts", Some(sheet.thing));
        for (position, section) in sheet.sections.iter().enumerate() {
            if !section.is_suspended && section.readings.is_empty() {
                continue;
            }
            theme::caption(ui, &section.capacity);
            if section.is_suspended {
                ui.colored_label(theme::ERROR, self.player.text("suspended"));
            }
            let grid = egui::Grid::new(position).num_columns(2).min_col_width(104.0).min_row_height(16.0);
            grid.spacing([6.0, 2.0]).show(ui, |ui| {
                for reading in &section.readings {
                    ui.weak(&reading.label);
                    let field =
                        FieldName { thing: sheet.thing, section: position, field: reading.name.clone() };
                    match &reading.unit {
                        _ if self.player.is_editing => self.editor.field(ui, &self.player, reading, field),
                        Some(unit) => self.number(ui, &reading.words, field, unit),
                        None => drop(ui.add(wrapped(&reading.words))),
                    }
                    ui.end_row();
                }
            });
        }
    }

    fn number(&mut self, ui: &mut Ui, text: &str, field: FieldName, unit: &str) {
        let link = add_traced(ui, "number", &field.field, egui::Link::new(text));
        if link.on_hover_text(self.player.text("plot")).clicked() {
            self.player.playback.plot.clear();
            self.player.send(Command::Plot(Some(field.clone())));
            self.player.plotted = Some((field, unit.to_owned()));
        }
    }

    fn plot(&mut self, ui: &mut Ui, tick: u64) {
        let Some((field, unit)) = &self.player.plotted else { return };
        let unit = if unit.is_empty() { String::new() } else { format!(" ({unit})") };
        let name = format!("{}.{}{unit}", self.player.label(field.thing), field.field);
        let title = self.player.text_with("plotted", &[("thing", &name)]);
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            if ui.small_button("×").clicked() {
                self.player.plotted = None;
                self.player.send(Command::Plot(None));
            }
            ui.add(egui::Label::new(RichText::new(title).small()).truncate());
        });
        let points = &self.player.playback.plot;
        let plot = Plot::new("plot")
            .height(ui.available_height() - 4.0)
            .include_y(0.0)
            .include_y(if points.iter().all(|point| point[1] == 0.0) { 1.0 } else { 0.0 })
            .custom_x_axes(vec![AxisHints::new_x().label_spacing(20.0..=24.0)])
            .custom_y_axes(vec![AxisHints::new_y().label_spacing(12.0..=16.0).min_thickness(30.0)]);
        let fixed = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
        let shown = fixed.show(ui, |plot| {
            plot.line(Line::new("", points.clone()).color(theme::LINK).width(1.8));
            plot.vline(VLine::new("", tick as f64 / f64::from(TICKS_PER_SECOND)).color(theme::ACCENT));
        });
        let latest = format!("{:?}", points.last().map(|point| point[1]));
        trace_widget(ui, "plot", &latest, shown.response.rect.center());
    }
}
