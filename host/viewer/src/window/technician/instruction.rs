//! The card at the top of the screen: the one instruction, with its picture, its question and its hint.

use kiss3d::egui::{self, Align2, Color32, Context, Id, Order, Rect, Sense, Ui, vec2};
use storm_protocol::{Command, Lesson, LessonResult};

use super::controls::{Card, Look, Row, chip, field, split, text};
use super::sheets::Sheet;
use super::value::keypad;
use super::{MARGIN, NARROW, Viewer};
use crate::window::theme;
use crate::window::widgets::{add_traced, is_entered, trace_widget};

const WIDTH: f32 = 760.0;

fn traced_text(ui: &mut Ui, kind: &str, words: &str, size: f32, color: Color32) {
    let centre = text(ui, words, size, color).rect.center();
    trace_widget(ui, kind, words, centre);
}

impl Viewer {
    pub(super) fn instruction(&mut self, context: &Context, window: Rect) {
        let frame = self.player.frame().clone();
        let stage = self.player.stage().clone();
        let is_asking = frame.lesson.as_ref().is_some_and(|lesson| lesson.choices.is_some());
        let room = window.height() - self.screen.dock_height - 3.0 * MARGIN;
        let card = Card {
            id: Id::new("instruction"),
            order: Order::Middle,
            pivot: Align2::CENTER_TOP,
            at: window.center_top() + vec2(0.0, MARGIN),
            width: WIDTH.min(window.width() - 2.0 * MARGIN),
            height: if is_asking { 0.85 } else { 0.5 } * room,
            is_right_to_left: stage.is_right_to_left,
        };
        let size = if window.width() < NARROW || window.height() < 500.0 { 16.0 } else { 21.0 };
        let shown = card.show(context, |ui| {
            egui::Frame::NONE.inner_margin(egui::Margin::symmetric(5, 0)).show(ui, |ui| {
                match &frame.lesson {
                    Some(lesson) => self.lesson_card(ui, lesson, size),
                    None => {
                        text(ui, &stage.title, 13.0, theme::ACCENT);
                        traced_text(ui, "instruction", &stage.about, 16.0, Color32::WHITE);
                    }
                }
            });
        });
        self.screen.instruction_height = shown.response.rect.height();
    }

    fn lesson_card(&mut self, ui: &mut Ui, lesson: &Lesson, size: f32) {
        let color = match lesson.outcome {
            Some(LessonResult::Passed) => theme::GOOD,
            Some(LessonResult::NotPassed) => theme::ERROR,
            None => Color32::WHITE,
        };
        let texture = lesson.picture.and_then(|position| self.lesson.texture(ui, &self.player, position));
        let mut is_enlarged = false;
        let thumbnail = |ui: &mut Ui| {
            let Some(texture) = &texture else { return };
            let (rect, response) = ui.allocate_exact_size(vec2(4.6, 3.4) * size, Sense::click());
            Look::Raised.paint(ui, &response, "picture", "small");
            let image =
                egui::Image::new(texture).fit_to_exact_size(rect.shrink(3.0).size()).corner_radius(5.0);
            let fitted = image.calc_size(rect.size(), Some(texture.size_vec2()));
            image.paint_at(ui, Rect::from_center_size(rect.center(), fitted));
            is_enlarged = response.clicked();
        };
        split(ui, thumbnail, |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            text(ui, &format!("{}  ·  {}", self.player.stage().title, lesson.mode), 12.5, theme::ACCENT);
            traced_text(ui, "instruction", &lesson.instruction, size, color);
        });
        if is_enlarged {
            self.open_sheet(ui.ctx(), Sheet::Picture);
        }
        match &lesson.hint {
            _ if lesson.is_thinking => {
                traced_text(ui, "thinking", self.player.text("thinking"), 15.0, theme::MUTED)
            }
            Some(hint) if *hint != lesson.instruction => traced_text(ui, "hint", hint, 15.0, theme::LINK),
            _ => {}
        }
        match lesson.choices.as_deref() {
            Some([]) => self.typed_answer(ui),
            Some(choices) => {
                for (name, label) in choices {
                    // A choice's id is its own, so that the focus does not pass to the next question's answer.
                    let row = Row { kind: "answer", title: label, ..Row::default() };
                    let salt = egui::UiBuilder::new().id_salt((&lesson.instruction, name));
                    if ui.scope_builder(salt, |ui| row.show(ui)).inner.clicked() {
                        self.player.send(Command::Answer(name.clone()));
                    }
                }
            }
            None => self.screen.answer.clear(),
        }
    }

    fn typed_answer(&mut self, ui: &mut Ui) {
        let Self { screen, player, .. } = self;
        let id = Id::new("answer");
        let mut is_sent = false;
        ui.horizontal_top(|ui| {
            let width = (ui.available_width() - 150.0).max(40.0);
            let typed = field(ui, &mut screen.answer, player.text("your-answer")).id(id).desired_width(width);
            is_sent = is_entered(&add_traced(ui, "field", "answer", typed));
            let name = player.text("window-keypad");
            let look = Look::Raised.chosen_if(screen.shows_answer_keypad);
            screen.shows_answer_keypad ^= chip(ui, "123", name, look).on_hover_text(name).clicked();
            let name = player.text("window-confirm");
            is_sent |=
                chip(ui, name, name, Look::Primary.enabled_if(!screen.answer.trim().is_empty())).clicked();
        });
        if screen.shows_answer_keypad {
            keypad(ui, id, &mut screen.answer, ".");
        }
        if is_sent && !screen.answer.trim().is_empty() {
            player.send(Command::Answer(std::mem::take(&mut screen.answer)));
        }
    }
}
