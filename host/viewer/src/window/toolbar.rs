//! The top bar, and the keys that stand for its buttons and the timeline's.

use kiss3d::egui::{self, Context, Key, Modifiers, Response, Ui};
use storm_protocol::{Command, ThingId};

use super::rig::Mode;
use super::{Viewer, announce};
use crate::Angle;

const MODES: [(Mode, &str); 3] =
    [(Mode::Orbit, "Orbit"), (Mode::Follow, "Follow"), (Mode::FirstPerson, "First person")];
/// With more than this many, actors are in a list.
const ACTOR_BUTTONS: usize = 4;
const HELP: [(&str, &str); 15] = [
    ("Click a thing", "What can be done with it"),
    ("Click the floor", "Walk there"),
    ("Click a blue number", "Plot it over time"),
    ("Drag", "Look around"),
    ("Right-drag", "Move sideways"),
    ("Wheel", "Zoom"),
    ("F", "Zoom to the selected thing"),
    ("Home", "The opening view"),
    ("C", "Next camera"),
    ("N", "Next actor"),
    ("T", "The trees of whoever was clicked"),
    ("Space", "Pause"),
    ("Left, Right", "One tick back or on"),
    ("Enter", "Type a script line"),
    ("Esc", "Close the menu, then deselect"),
];

/// A button that programs can find.
pub(super) fn button(ui: &mut Ui, text: &str, is_on: bool) -> Response {
    let response: Response = ui.add(egui::Button::new(text).selected(is_on));
    announce(ui, "button", text, response.rect.center());
    response
}

impl Viewer {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            self.actor_buttons(ui);
            ui.weak("Camera");
            for (mode, name) in
                MODES.into_iter().take(if self.watch.actor.is_some() { MODES.len() } else { 1 })
            {
                if button(ui, name, self.rig.mode == mode).clicked() {
                    self.rig.switch(mode);
                }
            }
            if self.has_story && button(ui, "Film", self.rig.mode == Mode::Film).clicked() {
                self.rig.switch(Mode::Film);
            }
            ui.menu_button("Views", |ui| {
                let own =
                    self.scene.stage.cameras.iter().map(|(name, view)| (name.as_str(), Angle::Fixed(*view)));
                let usual = ["wide", "top"]
                    .into_iter()
                    .filter_map(|name| Some((name, Angle::parse(name, &self.scene.stage).ok()?)));
                own.chain(usual)
                    .filter(|(name, _)| ui.button(*name).clicked())
                    .for_each(|(_, angle)| self.rig.go(angle));
            });
            ui.separator();
            ui.weak("Show");
            self.shows_names ^= button(ui, "Names", self.shows_names).clicked();
            self.watch.all_relations ^= button(ui, "Relations", self.watch.all_relations).clicked();
            if self.playback.frame().has_trees || self.trees.is_open {
                self.trees.is_open ^= button(ui, "Trees", self.trees.is_open).clicked();
            }
            ui.separator();
            self.script_button(ui);
            ui.menu_button("Help", |ui| {
                egui::Grid::new("help").spacing([14.0, 4.0]).show(ui, |ui| {
                    for (gesture, meaning) in HELP {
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
        ui.weak("Play as");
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
        const WATCH: &str = "Watch the job";
        let is_asked: bool = match (self.scene.stage.has_script, self.has_acted) {
            (false, _) => false,
            (true, false) => button(ui, WATCH, self.playback.frame().clock.is_scripted).clicked(),
            (true, true) => {
                ui.menu_button(WATCH, |ui| {
                    ui.add(
                        egui::Button::new("Yes: start again, and lose what I have done")
                            .fill(super::theme::RAISED),
                    )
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

    pub(super) fn answer_keys(&mut self, context: &Context) {
        if context.egui_wants_keyboard_input() {
            return;
        }
        let pressed = |key: Key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let is_paused: bool = self.playback.frame().clock.is_paused;
        let commands: [(Key, Command); 3] = [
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
            self.rig.go(Angle::Opening);
        }
        if let Some(thing) = self.watch.selected.or(self.watch.actor).filter(|_| pressed(Key::F)) {
            self.rig.go(Angle::Close(thing));
            self.close_popup();
        }
        if pressed(Key::C) {
            let next = MODES.iter().skip_while(|(mode, _)| *mode != self.rig.mode).nth(1);
            self.rig.switch(next.map_or(Mode::Orbit, |(mode, _)| *mode));
        }
        if pressed(Key::N) {
            let actors: &[ThingId] = &self.scene.stage.actors;
            let mut later = actors.iter().skip_while(|actor| Some(**actor) != self.watch.actor);
            self.watch.actor = later.nth(1).or(actors.first()).copied();
        }
        self.trees.is_open ^= pressed(Key::T) && (self.playback.frame().has_trees || self.trees.is_open);
        if pressed(Key::Escape) {
            self.watch.selected = self.watch.selected.filter(|_| self.popup.is_some());
            self.close_popup();
        }
    }
}
