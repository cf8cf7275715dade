//! The log, and the prompt for script lines.

use kiss3d::egui::text::{CCursor, CCursorRange};
use kiss3d::egui::{self, Id, Key, Modifiers, RichText, TextEdit, Ui};
use storm_protocol::{Command, Entry, clock};

use super::{Viewer, theme, trace_widget};
use crate::template::fill;

/// How many log entries are shown. Earlier ones appear when the timeline is moved back to them.
const ENTRIES_AT_MOST: usize = 300;

#[derive(Default)]
pub(super) struct Console {
    pub(super) wants_focus: bool,
    text: String,
    history: Vec<String>,
    /// How many lines back in the history the text is.
    recalled: usize,
}

impl Console {
    fn recall(&mut self, steps: isize) {
        self.recalled = self.recalled.saturating_add_signed(steps).min(self.history.len());
        self.text = self.history.get(self.history.len() - self.recalled).cloned().unwrap_or_default();
    }

    /// Completes the last word, as far as all the matching words agree.
    fn complete<'a>(&mut self, words: impl Iterator<Item = &'a str>) {
        let start = self.text.rsplit([' ', '(', ',']).next().unwrap_or_default();
        let endings = words.filter_map(|word| word.strip_prefix(start));
        let shared = endings.reduce(|one, other| {
            let length: usize = one
                .chars()
                .zip(other.chars())
                .take_while(|(one, other)| one == other)
                .map(|(same, _)| same.len_utf8())
                .sum();
            &one[..length]
        });
        self.text += shared.unwrap_or_default();
    }
}

impl Viewer {
    pub(super) fn console(&mut self, ui: &mut Ui) {
        let frame = egui::Frame::NONE.inner_margin(egui::Margin { top: 4, ..egui::Margin::ZERO });
        egui::Panel::bottom("prompt")
            .frame(frame)
            .resizable(false)
            .show_separator_line(false)
            .show(ui, |ui| self.prompt(ui));
        let past = self.playback.past();
        egui::ScrollArea::vertical().id_salt("log").auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
            if past.is_empty() {
                ui.weak(self.localize("log-empty"));
            }
            (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 14.0);
            for Entry { tick, tone, text } in &past[past.len().saturating_sub(ENTRIES_AT_MOST)..] {
                ui.horizontal_top(|ui| {
                    let time = egui::Label::new(RichText::new(clock(*tick)).small().weak())
                        .sense(egui::Sense::click());
                    if ui.add_sized([40.0, 14.0], time).on_hover_text(self.localize("go-back")).clicked() {
                        self.playback.send(Command::Pause(true));
                        self.playback.send(Command::Seek(*tick));
                    }
                    let line = ui.add(
                        egui::Label::new(
                            RichText::new(theme::drawable(text)).size(12.5).color(theme::tone(*tone)),
                        )
                        .wrap(),
                    );
                    trace_widget(ui, "log", text, line.rect.center());
                });
            }
        });
    }

    fn prompt(&mut self, ui: &mut Ui) {
        let id = Id::new("script line");
        let console = &mut self.console;
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let [up, down, tab] = [Key::ArrowUp, Key::ArrowDown, Key::Tab]
            .map(|key| has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let actor = self.watch.actor.map_or("…", |actor| &self.scene.stage.thing(actor).name);
        let example = fill(self.scene.stage.text("prompt"), &[("actor", actor)]);
        let field =
            TextEdit::singleline(&mut console.text).id(id).lock_focus(true).desired_width(f32::INFINITY);
        let response = ui.add(field.hint_text(RichText::new(example).italics().color(egui::Color32::GRAY)));
        // This comes after the field, so that the text includes what was typed in this frame.
        if up || down {
            console.recall(if up { 1 } else { -1 });
        }
        if tab {
            let names = self.scene.stage.things.iter().map(|thing| &thing.name);
            console.complete(names.chain(&self.scene.stage.words).map(String::as_str));
        }
        if let Some(mut state) = TextEdit::load_state(ui.ctx(), id).filter(|_| up || down || tab) {
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(console.text.chars().count()))));
            state.store(ui.ctx(), id);
        }
        trace_widget(ui, "field", "prompt", response.rect.center());
        let is_sent = response.lost_focus()
            && ui.input(|input| input.key_pressed(Key::Enter))
            && !console.text.trim().is_empty();
        if is_sent {
            console.history.push(std::mem::take(&mut console.text));
            console
                .history
                .last()
                .into_iter()
                .for_each(|line| self.playback.send(Command::Line(line.clone())));
            (console.recalled, self.has_acted) = (0, true);
        }
        if std::mem::take(&mut console.wants_focus) || is_sent {
            response.request_focus();
        }
    }
}
