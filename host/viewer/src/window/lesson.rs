//! The trainee's panel: what to do now, help, the checklist and the score.

use std::collections::BTreeMap;

use kiss3d::egui::{self, Color32, Response, RichText, Sense, Stroke, TextEdit, TextureHandle, Ui, vec2};
use storm_protocol::{ChecklistItem, Command, Lesson, LessonResult, Mark};
use storm_scene::Player;

use super::theme;
use super::widgets::{add_traced, button, is_entered, scroll_area, trace_widget, wrapped};

const PICTURE_SIDE: u32 = 1024;
const PICTURE_HEIGHT: f32 = 130.0;

#[derive(Default)]
pub(super) struct LessonPanel {
    pub(super) is_closed: bool,
    typed: String,
    /// The decoded pictures, with `None` for one that cannot be read.
    pub(super) pictures: BTreeMap<usize, Option<TextureHandle>>,
    is_picture_large: bool,
    /// The instruction that the checklist was last scrolled to.
    followed: String,
}

fn card(ui: &mut Ui, kind: &str, text: &str, size: f32, color: Color32) {
    let frame = egui::Frame::NONE.fill(theme::SUNKEN).corner_radius(5.0).inner_margin(8.0);
    let shown = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(wrapped(RichText::new(text).size(size).color(color)));
    });
    trace_widget(ui, kind, text, shown.response.rect.center());
}

/// Draws a checklist mark with lines, since the font has no tick.
fn mark(ui: &mut Ui, mark: Mark, color: Color32) {
    let (response, painter) = ui.allocate_painter(vec2(13.0, 16.0), Sense::hover());
    let centre = response.rect.center();
    let stroke = Stroke::new(1.7, color);
    let tick = [vec2(-4.5, 0.0), vec2(-1.5, 3.5), vec2(4.5, -4.0)];
    match mark {
        Mark::Done => _ = painter.line(tick.map(|offset| centre + offset).into(), stroke),
        Mark::Open | Mark::Undone => _ = painter.circle_filled(centre, 4.5, color),
        Mark::Waiting => _ = painter.circle_stroke(centre, 4.0, Stroke::new(1.0, color)),
        Mark::Skipped => _ = painter.hline(centre.x - 4.0..=centre.x + 4.0, centre.y, stroke),
    }
}

fn check(ui: &mut Ui, check: &ChecklistItem) -> Response {
    let (mark_color, text_color) = match check.mark {
        Mark::Done => (theme::GOOD, theme::MUTED),
        Mark::Open => (theme::ACCENT, theme::TEXT),
        Mark::Undone => (theme::ERROR, theme::ERROR),
        Mark::Waiting | Mark::Skipped => (theme::MUTED, theme::MUTED),
    };
    let row = ui.horizontal_top(|ui| {
        ui.add_space(12.0 * check.depth as f32);
        mark(ui, check.mark, mark_color);
        ui.add(wrapped(RichText::new(&check.text).size(13.0).color(text_color)));
    });
    trace_widget(ui, check.mark.name(), &check.text, row.response.rect.center());
    row.response
}

impl LessonPanel {
    pub(super) fn show(&mut self, ui: &mut Ui, player: &Player, lesson: &Lesson) {
        theme::footer("score", 6).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                lesson.score.iter().for_each(|score| drop(ui.label(score)));
                ui.menu_button(player.text("scoring"), |ui| {
                    ui.set_width(300.0);
                    lesson.rule.iter().for_each(|line| drop(ui.add(wrapped(line))));
                });
            });
        });
        theme::caption(ui, &lesson.mode);
        let color = match lesson.outcome {
            Some(LessonResult::Passed) => theme::GOOD,
            Some(LessonResult::NotPassed) => theme::ERROR,
            None => Color32::WHITE,
        };
        card(ui, "instruction", &lesson.instruction, 16.0, color);
        lesson.picture.into_iter().for_each(|picture| self.picture(ui, player, picture));
        lesson.choices.iter().for_each(|choices| self.question(ui, player, choices));
        if lesson.offers_help {
            Self::help(ui, player, lesson);
        }
        ui.add_space(4.0);
        let has_moved = self.followed != lesson.instruction;
        self.followed.clone_from(&lesson.instruction);
        scroll_area("checklist").show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            for item in &lesson.checklist {
                let row = check(ui, item);
                if has_moved && item.is_current {
                    row.scroll_to_me(Some(egui::Align::Center));
                }
            }
        });
    }

    fn help(ui: &mut Ui, player: &Player, lesson: &Lesson) {
        ui.horizontal_wrapped(|ui| {
            let hint = lesson.outcome.is_none().then(|| button(ui, player.text("hint"), lesson.is_thinking));
            if hint.is_some_and(|hint| hint.on_hover_text("H").clicked()) {
                player.send(Command::Hint);
            }
            if button(ui, player.text("back-to-step"), false).clicked() {
                player.send(Command::BackToStep);
            }
        });
        match &lesson.hint {
            _ if lesson.is_thinking => card(ui, "thinking", player.text("thinking"), 14.0, theme::MUTED),
            Some(hint) => card(ui, "hint", hint, 14.0, theme::LINK),
            None => {}
        }
    }

    fn question(&mut self, ui: &mut Ui, player: &Player, choices: &[(String, String)]) {
        for (name, label) in choices {
            let choice = egui::Button::new((label, egui::Atom::grow())).wrap();
            if add_traced(ui, "answer", name, choice.min_size(vec2(ui.available_width(), 0.0))).clicked() {
                player.send(Command::Answer(name.clone()));
            }
        }
        if choices.is_empty() {
            let prompt = RichText::new(player.text("your-answer")).italics();
            let field = TextEdit::singleline(&mut self.typed).hint_text(prompt).desired_width(f32::INFINITY);
            if is_entered(&add_traced(ui, "field", "answer", field)) && !self.typed.trim().is_empty() {
                player.send(Command::Answer(std::mem::take(&mut self.typed)));
            }
        }
    }

    /// Shows a step's picture. A click makes it as wide as the panel.
    fn picture(&mut self, ui: &mut Ui, player: &Player, position: usize) {
        let texture = self.pictures.entry(position).or_insert_with(|| {
            let decoded = image::load_from_memory(player.stage().pictures.get(position)?).ok()?;
            let is_large = decoded.width().max(decoded.height()) > PICTURE_SIDE;
            let pixels =
                if is_large { decoded.thumbnail(PICTURE_SIDE, PICTURE_SIDE) } else { decoded }.into_rgba8();
            let size = [pixels.width() as usize, pixels.height() as usize];
            let image = egui::ColorImage::from_rgba_unmultiplied(size, &pixels);
            Some(ui.ctx().load_texture("picture", image, egui::TextureOptions::LINEAR))
        });
        let Some(texture) = texture else { return };
        let height = if self.is_picture_large { ui.available_width() } else { PICTURE_HEIGHT };
        let image = egui::Image::new(&*texture).fit_to_exact_size(vec2(ui.available_width(), height));
        let add = |ui: &mut Ui| add_traced(ui, "picture", &position.to_string(), image.sense(Sense::click()));
        self.is_picture_large ^= ui.vertical_centered(add).inner.clicked();
    }
}
