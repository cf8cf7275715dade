//! The top bar, and the keyboard shortcuts for its buttons and the timeline's.

use kiss3d::egui::{self, Context, Key, Modifiers, Response, Ui};
use storm_protocol::{Command, ThingId};
use storm_scene::Angle;

use super::rig::Mode;
use super::{Viewer, trace_widget};

const MODES: [(Mode, &str); 3] =
    [(Mode::Orbit, "orbit"), (Mode::Follow, "follow"), (Mode::FirstPerson, "first-person")];
/// With more actors than this, they are shown in a menu and not as buttons.
const ACTOR_BUTTONS: usize = 4;
/// Each has a message `help-NAME`, with the gesture and its meaning on two lines.
const HELP: [&str; 16] = [
    "thing",
    "floor",
    "number",
    "drag",
    "right-drag",
    "wheel",
    "zoom",
    "home",
    "camera",
    "actor",
    "hint",
    "trees",
    "pause",
    "tick",
    "line",
    "close",
];

/// A button whose position is logged, for programs that drive the window.
pub(super) fn button(ui: &mut Ui, text: &str, is_on: bool) -> Response {
    let response = ui.add(egui::Button::new(text).selected(is_on));
    trace_widget(ui, "button", text, response.rect.center());
    response
}

impl Viewer {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        let stage = self.scene.stage.clone();
        ui.horizontal_wrapped(|ui| {
            self.actor_buttons(ui);
            ui.weak(stage.text("camera"));
            for (mode, name) in
                MODES.into_iter().take(if self.watch.actor.is_some() { MODES.len() } else { 1 })
            {
                if button(ui, stage.text(name), self.rig.mode == mode).clicked() {
                    self.rig.switch(mode);
                }
            }
            if self.has_story && button(ui, stage.text("film"), self.rig.mode == Mode::Film).clicked() {
                self.rig.switch(Mode::Film);
            }
            ui.menu_button(stage.text("views"), |ui| {
                let authored =
                    self.scene.stage.cameras.iter().map(|(name, view)| (name.as_str(), Angle::Fixed(*view)));
                let usual = ["wide", "top"]
                    .into_iter()
                    .filter_map(|name| Some((name, Angle::parse(name, &self.scene.stage).ok()?)));
                authored
                    .chain(usual)
                    .filter(|(name, _)| ui.button(*name).clicked())
                    .for_each(|(_, angle)| self.rig.go_to(angle));
            });
            ui.separator();
            ui.weak(stage.text("show"));
            self.shows_names ^= button(ui, stage.text("names"), self.shows_names).clicked();
            self.watch.all_relations ^=
                button(ui, stage.text("relations"), self.watch.all_relations).clicked();
            if self.playback.frame().has_trees || self.trees.is_open {
                self.trees.is_open ^= button(ui, "Trees", self.trees.is_open).clicked();
            }
            if self.playback.frame().lesson.is_some()
                && button(ui, stage.text("procedure"), !self.lesson.is_closed && !self.editor.is_open)
                    .clicked()
            {
                self.lesson.is_closed = !self.lesson.is_closed && !self.editor.is_open;
                (self.editor.is_open, self.trees.is_open) = (false, false);
            }
            ui.separator();
            if !stage.library.is_empty() && button(ui, stage.text("edit"), self.editor.is_open).clicked() {
                (self.editor.is_open, self.editor.placing, self.trees.is_open) =
                    (!self.editor.is_open, None, false);
                self.close_popup();
            }
            self.script_button(ui);
            ui.menu_button(stage.text("help"), |ui| {
                egui::Grid::new("help").spacing([14.0, 4.0]).show(ui, |ui| {
                    for id in HELP.map(|topic| format!("help-{topic}")) {
                        let (gesture, meaning) = stage.text(&id).split_once('\n').unwrap_or_default();
                        ui.weak(gesture);
                        ui.label(meaning);
                        ui.end_row();
                    }
                });
            });
        });
    }

    fn actor_buttons(&mut self, ui: &mut Ui) {
        let stage = self.scene.stage.clone();
        let Some(chosen) = self.watch.actor else { return };
        let mut choose = |ui: &mut Ui, actors: &[ThingId]| {
            let clicked = actors
                .iter()
                .filter(|actor| button(ui, &stage.thing(**actor).label, **actor == chosen).clicked());
            clicked.for_each(|actor| self.watch.actor = Some(*actor));
        };
        ui.weak(stage.text("play-as"));
        if stage.actors.len() <= ACTOR_BUTTONS {
            choose(ui, &stage.actors);
        } else {
            ui.menu_button(&stage.thing(chosen).label, |ui| {
                egui::ScrollArea::vertical().max_height(360.0).show_rows(
                    ui,
                    22.0,
                    stage.actors.len(),
                    |ui, rows| choose(ui, &stage.actors[rows]),
                );
            });
        }
        ui.separator();
    }

    fn script_button(&mut self, ui: &mut Ui) {
        let watch = self.localize("watch");
        let is_asked = match (self.scene.stage.has_script, self.has_acted) {
            (false, _) => false,
            (true, false) => button(ui, watch, self.playback.frame().clock.is_scripted).clicked(),
            (true, true) => {
                ui.menu_button(watch, |ui| {
                    ui.add(egui::Button::new(self.localize("watch-anyway")).fill(super::theme::RAISED))
                        .clicked()
                })
                .inner
                    == Some(true)
            }
        };
        if is_asked {
            self.playback.send(Command::PlayScript);
            self.close_popup();
            self.has_acted = false;
        }
    }

    pub(super) fn handle_keys(&mut self, context: &Context) {
        if context.egui_wants_keyboard_input() {
            return;
        }
        let pressed = |key: Key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let is_paused = self.playback.frame().clock.is_paused;
        let commands = [
            (Key::H, Command::Hint),
            (Key::Space, Command::Pause(!is_paused)),
            (Key::ArrowLeft, Command::Step(-1)),
            (Key::ArrowRight, Command::Step(1)),
        ];
        commands
            .into_iter()
            .filter(|(key, _)| pressed(*key))
            .for_each(|(_, command)| self.playback.send(command));
        self.console.wants_focus |= pressed(Key::Enter);
        if pressed(Key::Home) {
            self.rig.go_to(Angle::Opening);
        }
        if let Some(thing) = self.watch.selected.or(self.watch.actor).filter(|_| pressed(Key::F)) {
            self.rig.go_to(Angle::Close(thing));
            self.close_popup();
        }
        if pressed(Key::C) {
            let next = MODES.iter().skip_while(|(mode, _)| *mode != self.rig.mode).nth(1);
            self.rig.switch(next.map_or(Mode::Orbit, |(mode, _)| *mode));
        }
        if pressed(Key::N) {
            let actors = &self.scene.stage.actors;
            let mut later = actors.iter().skip_while(|actor| Some(**actor) != self.watch.actor);
            self.watch.actor = later.nth(1).or(actors.first()).copied();
        }
        self.trees.is_open ^= pressed(Key::T) && (self.playback.frame().has_trees || self.trees.is_open);
        if pressed(Key::Escape) && self.editor.placing.take().is_none() {
            self.watch.selected = self.watch.selected.filter(|_| self.popup.is_some());
            self.close_popup();
        }
    }
}
