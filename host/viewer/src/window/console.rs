//! The log, and the prompt for script lines.

use kiss3d::egui::text::{CCursor, CCursorRange};
use kiss3d::egui::{self, Id, Key, Modifiers, RichText, TextEdit, Ui};
use storm_protocol::{Command, Entry, clock};
use storm_scene::Player;

use super::theme;
use super::widgets::{add_traced, is_entered, scroll_area, wrapped};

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
            let same = one.chars().zip(other.chars()).take_while(|(one, other)| one == other);
            &one[..same.map(|(character, _)| character.len_utf8()).sum()]
        });
        self.text += shared.unwrap_or_default();
    }

    pub(super) fn show(&mut self, ui: &mut Ui, player: &mut Player) {
        theme::footer("prompt", 4).show_separator_line(false).show(ui, |ui| self.prompt(ui, player));
        let past = player.playback.past();
        scroll_area("log").stick_to_bottom(true).show(ui, |ui| {
            if past.is_empty() {
                ui.weak(player.text("log-empty"));
            }
            (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 14.0);
            for Entry { tick, tone, text } in &past[past.len().saturating_sub(ENTRIES_AT_MOST)..] {
                ui.horizontal_top(|ui| {
                    let time = egui::Label::new(RichText::new(clock(*tick)).small().weak());
                    let time = ui.add_sized([40.0, 14.0], time.sense(egui::Sense::click()));
                    if time.on_hover_text(player.text("go-back")).clicked() {
                        player.send(Command::Pause(true));
                        player.send(Command::Seek(*tick));
                    }
                    // The window's fonts have only the heavy tick.
                    let line = RichText::new(text.replace('✓', "✔")).size(12.5).color(theme::tone(*tone));
                    add_traced(ui, "log", text, wrapped(line));
                });
            }
        });
    }

    fn prompt(&mut self, ui: &mut Ui, player: &mut Player) {
        let id = Id::new("script line");
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let [up, down, tab] = [Key::ArrowUp, Key::ArrowDown, Key::Tab]
            .map(|key| has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let actor = player.watch.actor.map_or("…", |actor| &player.stage().thing(actor).name);
        let example = RichText::new(player.text_with("prompt", &[("actor", actor)]));
        let field = TextEdit::singleline(&mut self.text).id(id).lock_focus(true).desired_width(f32::INFINITY);
        let field = field.hint_text(example.italics().color(egui::Color32::GRAY));
        let response = add_traced(ui, "field", "prompt", field);
        // This comes after the field, so that the text includes what was typed in this frame.
        if up || down {
            self.recall(if up { 1 } else { -1 });
        }
        if tab {
            let names = player.stage().things.iter().map(|thing| &thing.name);
            self.complete(names.chain(&player.stage().words).map(String::as_str));
        }
        if let Some(mut state) = TextEdit::load_state(ui.ctx(), id).filter(|_| up || down || tab) {
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(self.text.chars().count()))));
            state.store(ui.ctx(), id);
        }
        let is_sent = is_entered(&response) && !self.text.trim().is_empty();
        if is_sent {
            player.send(Command::Line(self.text.clone()));
            player.has_acted = true;
            self.history.push(std::mem::take(&mut self.text));
            self.recalled = 0;
        }
        if std::mem::take(&mut self.wants_focus) || is_sent {
            response.request_focus();
        }
    }
}
