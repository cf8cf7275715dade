//! The trainee's panel: what to do now, help, the checklist and the score.

use std::collections::BTreeMap;

use kiss3d::egui::{
    self, Color32, ColorImage, Key, Response, RichText, Sense, Stroke, TextEdit, TextureHandle, Ui, vec2,
};
use storm_protocol::{ChecklistItem, Command, Lesson, LessonResult, Mark};

use super::toolbar::button;
use super::{Viewer, theme, trace_widget};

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
        ui.add(egui::Label::new(RichText::new(text).size(size).color(color)).wrap());
    });
    trace_widget(ui, kind, text, shown.response.rect.center());
}

/// Draws a checklist mark with lines, since the font has no tick.
fn mark(ui: &mut Ui, mark: Mark, color: Color32) {
    let (response, painter) = ui.allocate_painter(vec2(13.0, 16.0), Sense::hover());
    let centre = response.rect.center();
    let stroke = Stroke::new(1.7, color);
    match mark {
        Mark::Done => {
            _ = painter.line(
                [(-4.5, 0.0), (-1.5, 3.5), (4.5, -4.0)].map(|(x, y)| centre + vec2(x, y)).into(),
                stroke,
            )
        }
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
        ui.add(egui::Label::new(RichText::new(&check.text).size(13.0).color(text_color)).wrap());
    });
    trace_widget(ui, check.mark.name(), &check.text, row.response.rect.center());
    row.response
}

impl Viewer {
    pub(super) fn lesson_panel(&mut self, ui: &mut Ui, lesson: &Lesson) {
        let frame = egui::Frame::NONE.inner_margin(egui::Margin { top: 6, ..egui::Margin::ZERO });
        egui::Panel::bottom("score").frame(frame).resizable(false).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                lesson.score.iter().for_each(|score| drop(ui.label(score)));
                ui.menu_button(self.localize("scoring"), |ui| {
                    ui.set_width(300.0);
                    lesson.rule.iter().for_each(|line| drop(ui.add(egui::Label::new(line).wrap())));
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
        lesson.picture.into_iter().for_each(|picture| self.picture(ui, picture));
        lesson.choices.iter().for_each(|choices| self.question(ui, choices));
        if lesson.offers_help {
            self.help(ui, lesson);
        }
        ui.add_space(4.0);
        let has_moved =
            std::mem::replace(&mut self.lesson.followed, lesson.instruction.clone()) != lesson.instruction;
        egui::ScrollArea::vertical().id_salt("checklist").auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            let current = lesson
                .checklist
                .iter()
                .position(|item| lesson.instruction.contains(&item.text) && item.mark != Mark::Done);
            for (position, item) in lesson.checklist.iter().enumerate() {
                let row = check(ui, item);
                if has_moved && current == Some(position) {
                    row.scroll_to_me(Some(egui::Align::Center));
                }
            }
        });
    }

    fn help(&mut self, ui: &mut Ui, lesson: &Lesson) {
        ui.horizontal_wrapped(|ui| {
            let asks = lesson.outcome.is_none()
                && button(ui, self.localize("hint"), lesson.is_thinking).on_hover_text("H").clicked();
            let goes_back = button(ui, self.localize("back-to-step"), false).clicked();
            asks.then_some(Command::Hint)
                .into_iter()
                .chain(goes_back.then_some(Command::BackToStep))
                .for_each(|command| self.playback.send(command));
        });
        match &lesson.hint {
            _ if lesson.is_thinking => card(ui, "thinking", self.localize("thinking"), 14.0, theme::MUTED),
            Some(hint) => card(ui, "hint", hint, 14.0, theme::LINK),
            None => {}
        }
    }

    fn question(&mut self, ui: &mut Ui, choices: &[(String, String)]) {
        let mut answer = None;
        for (name, label) in choices {
            let response = ui.add(
                egui::Button::new((label, egui::Atom::grow()))
                    .wrap()
                    .min_size(vec2(ui.available_width(), 0.0)),
            );
            trace_widget(ui, "answer", name, response.rect.center());
            answer = answer.or(response.clicked().then(|| name.clone()));
        }
        if choices.is_empty() {
            let prompt = RichText::new(self.localize("your-answer")).italics();
            let field = ui.add(
                TextEdit::singleline(&mut self.lesson.typed).hint_text(prompt).desired_width(f32::INFINITY),
            );
            trace_widget(ui, "field", "answer", field.rect.center());
            let is_sent = field.lost_focus()
                && ui.input(|input| input.key_pressed(Key::Enter))
                && !self.lesson.typed.trim().is_empty();
            answer = is_sent.then(|| std::mem::take(&mut self.lesson.typed));
        }
        answer.into_iter().for_each(|answer| self.playback.send(Command::Answer(answer)));
    }

    /// Shows a step's picture. A click makes it as wide as the panel.
    fn picture(&mut self, ui: &mut Ui, position: usize) {
        let texture: &Option<TextureHandle> = self.lesson.pictures.entry(position).or_insert_with(|| {
            let decoded = image::load_from_memory(self.scene.stage.pictures.get(position)?).ok()?;
            let is_large = decoded.width().max(decoded.height()) > PICTURE_SIDE;
            let pixels =
                if is_large { decoded.thumbnail(PICTURE_SIDE, PICTURE_SIDE) } else { decoded }.into_rgba8();
            let size = [pixels.width() as usize, pixels.height() as usize];
            Some(ui.ctx().load_texture(
                "picture",
                ColorImage::from_rgba_unmultiplied(size, &pixels),
                egui::TextureOptions::LINEAR,
            ))
        });
        let Some(texture) = texture else { return };
        let room = vec2(
            ui.available_width(),
            if self.lesson.is_picture_large { ui.available_width() } else { PICTURE_HEIGHT },
        );
        let response = ui
            .vertical_centered(|ui| {
                ui.add(egui::Image::new(texture).fit_to_exact_size(room).sense(Sense::click()))
            })
            .inner;
        trace_widget(ui, "picture", &position.to_string(), response.rect.center());
        self.lesson.is_picture_large ^= response.clicked();
    }
}
