//! The top bar, and the keyboard shortcuts for its buttons and the timeline's.

use kiss3d::egui::{self, Context, Key, Modifiers, Ui};
use storm_protocol::{Command, Stage, ThingId};
use storm_scene::{Angle, CameraMode, Cutaway, Player};

use super::widgets::button;
use super::{Viewer, theme};

const MODES: [(CameraMode, &str); 3] =
    [(CameraMode::Orbit, "orbit"), (CameraMode::Follow, "follow"), (CameraMode::FirstPerson, "first-person")];
/// With more actors than this, they are shown in a menu and not as buttons.
const ACTOR_BUTTONS: usize = 4;
/// Each has a message `help-NAME`, with the gesture and its meaning on two lines.
const HELP: [&str; 17] = [
    "thing",
    "floor",
    "number",
    "drag",
    "right-drag",
    "wheel",
    "zoom",
    "home",
    "work",
    "camera",
    "actor",
    "hint",
    "trees",
    "pause",
    "tick",
    "line",
    "close",
];

/// The ways in which the camera can move in this run, each with the id of its name.
pub(super) fn camera_modes(player: &Player) -> Vec<(CameraMode, &'static str)> {
    let modes = MODES.into_iter().take(if player.watch.actor.is_some() { MODES.len() } else { 1 });
    let work = player.frame().lesson.is_some().then_some((CameraMode::Work, "work"));
    work.into_iter().chain(modes).chain(player.has_story.then_some((CameraMode::Film, "film"))).collect()
}

/// The scenario's cameras, and then the views that every scenario has.
pub(super) fn views(stage: &Stage) -> Vec<(&str, Angle)> {
    let authored = stage.cameras.iter().map(|(name, view)| (name.as_str(), Angle::Fixed(*view)));
    let common = ["wide", "top"].into_iter().filter_map(|name| Some((name, Angle::parse(name, stage).ok()?)));
    authored.chain(common).collect()
}

/// Sets how deep a section cuts, if one is shown.
pub(super) fn depth_slider(ui: &mut Ui, player: &mut Player) {
    if let Some(Cutaway::Section(_)) = player.cutaway.chosen() {
        let words = player.text("section-depth").to_owned();
        ui.add(egui::Slider::new(&mut player.cutaway.depth, 0.0..=1.0).show_value(false).text(words));
    }
}

impl Viewer {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        let stage = self.player.stage().clone();
        ui.horizontal_wrapped(|ui| {
            self.actor_buttons(ui);
            self.camera_buttons(ui);
            ui.separator();
            ui.weak(stage.text("show"));
            self.shows_names ^= button(ui, stage.text("names"), self.shows_names).clicked();
            let shows_relations = &mut self.player.watch.all_relations;
            *shows_relations ^= button(ui, stage.text("relations"), *shows_relations).clicked();
            if self.player.frame().has_trees || self.trees.is_open {
                self.trees.is_open ^= button(ui, "Trees", self.trees.is_open).clicked();
            }
            let shows_lesson = !self.lesson.is_closed && !self.player.is_editing;
            let has_lesson = self.player.frame().lesson.is_some();
            if has_lesson && button(ui, stage.text("procedure"), shows_lesson).clicked() {
                self.lesson.is_closed = shows_lesson;
                self.player.is_editing = false;
                self.trees.is_open = false;
            }
            ui.separator();
            if !stage.library.is_empty() && button(ui, stage.text("edit"), self.player.is_editing).clicked() {
                self.player.is_editing ^= true;
                self.player.placement = None;
                self.trees.is_open = false;
                self.player.close_popup();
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

    fn camera_buttons(&mut self, ui: &mut Ui) {
        let stage = self.player.stage().clone();
        ui.weak(stage.text("camera"));
        for (mode, name) in camera_modes(&self.player) {
            if button(ui, stage.text(name), self.player.rig.mode == mode).clicked() {
                self.player.rig.switch(mode);
            }
        }
        ui.menu_button(stage.text("views"), |ui| {
            for (name, angle) in views(&stage) {
                if ui.button(name).clicked() {
                    self.player.rig.go_to(angle);
                }
            }
            for (cutaway, words) in self.player.cutaways() {
                if button(ui, &words, self.player.cutaway.chosen() == cutaway).clicked() {
                    self.player.cutaway.choose(cutaway);
                }
            }
        });
        depth_slider(ui, &mut self.player);
    }

    fn actor_buttons(&mut self, ui: &mut Ui) {
        let stage = self.player.stage().clone();
        let Some(chosen) = self.player.watch.actor else { return };
        let mut choose = |ui: &mut Ui, actors: &[ThingId]| {
            for actor in actors.iter().copied() {
                if button(ui, &stage.thing(actor).label, actor == chosen).clicked() {
                    self.player.watch.actor = Some(actor);
                }
            }
        };
        ui.weak(stage.text("play-as"));
        if stage.actors.len() <= ACTOR_BUTTONS {
            choose(ui, &stage.actors);
        } else {
            ui.menu_button(&stage.thing(chosen).label, |ui| {
                let list = egui::ScrollArea::vertical().max_height(360.0);
                list.show_rows(ui, 22.0, stage.actors.len(), |ui, rows| choose(ui, &stage.actors[rows]));
            });
        }
        ui.separator();
    }

    fn script_button(&mut self, ui: &mut Ui) {
        let watch = self.player.text("watch");
        let anyway = egui::Button::new(self.player.text("watch-anyway")).fill(theme::RAISED);
        let is_asked = match (self.player.stage().has_script, self.player.has_acted) {
            (false, _) => false,
            (true, false) => button(ui, watch, self.player.frame().clock.is_scripted).clicked(),
            (true, true) => ui.menu_button(watch, |ui| ui.add(anyway).clicked()).inner == Some(true),
        };
        if is_asked {
            self.player.send(Command::PlayScript);
            self.player.close_popup();
            self.player.has_acted = false;
        }
    }

    pub(super) fn handle_keys(&mut self, context: &Context) {
        if context.egui_wants_keyboard_input() {
            return;
        }
        let pressed = |key: Key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let player = &mut self.player;
        for (key, ticks) in [(Key::ArrowLeft, -1), (Key::ArrowRight, 1)] {
            if pressed(key) {
                player.send(Command::Step(ticks));
            }
        }
        self.console.wants_focus |= pressed(Key::Enter);
        self.trees.is_open ^= pressed(Key::T) && (player.frame().has_trees || self.trees.is_open);
        if pressed(Key::Escape) && player.placement.take().is_none() {
            player.watch.selected = player.watch.selected.filter(|_| player.popup.is_some());
            player.close_popup();
        }
        self.handle_common_keys(context);
    }

    /// The keys that authors and technicians both have.
    pub(super) fn handle_common_keys(&mut self, context: &Context) {
        let pressed = |key: Key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let player = &mut self.player;
        if pressed(Key::H) {
            player.send(Command::Hint);
        }
        // Space presses a control that has the focus.
        if !context.egui_wants_keyboard_input() && pressed(Key::Space) {
            player.send(Command::Pause(!player.frame().clock.is_paused));
        }
        if pressed(Key::W) && player.frame().lesson.is_some() {
            player.go_to_work();
        }
        if pressed(Key::Home) {
            player.rig.go_to(Angle::Opening);
        }
        if let Some(thing) = player.watch.selected.or(player.watch.actor).filter(|_| pressed(Key::F)) {
            player.rig.go_to(Angle::Close(thing));
            player.close_popup();
        }
        if pressed(Key::C) {
            let next = MODES.iter().skip_while(|(mode, _)| *mode != player.rig.mode).nth(1);
            player.rig.switch(next.map_or(CameraMode::Orbit, |(mode, _)| *mode));
        }
        if pressed(Key::N) {
            let actors = &player.stage().actors;
            let mut later = actors.iter().skip_while(|actor| Some(**actor) != player.watch.actor);
            player.watch.actor = later.nth(1).or(actors.first()).copied();
        }
    }
}
