//! What a technician seldom needs: the actor, the camera, the speed, and help with the controls.

use kiss3d::egui::Ui;
use storm_protocol::Command;

use super::Viewer;
use super::controls::{Look, Row, chip, offer_focus, text};
use super::sheets::Sheet;
use crate::window::theme;
use crate::window::toolbar::{camera_modes, depth_slider, views};

const SPEEDS: [f32; 4] = [0.5, 1.0, 2.0, 4.0];
/// Each of these messages has a gesture and its meaning, on two lines.
const HELP: [&str; 17] = [
    "help-thing",
    "help-floor",
    "help-drag",
    "help-right-drag",
    "help-wheel",
    "window-help-things",
    "window-help-steps",
    "window-help-options",
    "window-help-focus",
    "window-help-close",
    "help-hint",
    "help-zoom",
    "help-home",
    "help-work",
    "help-camera",
    "help-actor",
    "help-pause",
];

/// A title over some chips, each with its text and whether it is chosen. Returns the value of a clicked one.
fn choice<Value>(
    ui: &mut Ui,
    title: &str,
    takes_focus: bool,
    chips: impl IntoIterator<Item = (String, bool, Value)>,
) -> Option<Value> {
    text(ui, title, 13.0, theme::DETAIL);
    let mut clicked = None;
    ui.horizontal_wrapped(|ui| {
        for (text, is_chosen, value) in chips {
            let response = chip(ui, &text, &text, Look::Raised.chosen_if(is_chosen));
            if takes_focus {
                offer_focus(ui, &response);
            }
            clicked = response.clicked().then_some(value).or(clicked.take());
        }
    });
    clicked
}

impl Viewer {
    pub(super) fn options(&mut self, ui: &mut Ui) {
        let stage = self.player.stage().clone();
        let takes_focus = self.screen.is_keyboard;
        let player = &mut self.player;
        if stage.actors.len() > 1 {
            let played = player.watch.actor;
            let actors =
                stage.actors.iter().map(|id| (stage.thing(*id).label.clone(), played == Some(*id), *id));
            player.watch.actor = choice(ui, stage.text("play-as"), takes_focus, actors).or(played);
        }
        let modes = camera_modes(player).into_iter();
        let modes = modes.map(|(mode, id)| (stage.text(id).to_owned(), player.rig.mode == mode, mode));
        if let Some(mode) = choice(ui, stage.text("camera"), takes_focus, modes) {
            player.rig.switch(mode);
        }
        let angles = views(&stage).into_iter().map(|(name, angle)| {
            let words = stage.texts.get(&format!("window-view-{name}")).cloned();
            (words.unwrap_or_else(|| name.replace('_', " ")), false, angle)
        });
        if let Some(angle) = choice(ui, stage.text("views"), false, angles) {
            player.rig.go_to(angle);
        }
        let cutaways = player.cutaways();
        if !cutaways.is_empty() {
            let chips = cutaways
                .into_iter()
                .map(|(cutaway, words)| (words, player.cutaway.chosen() == cutaway, cutaway));
            if let Some(cutaway) = choice(ui, stage.text("inside"), false, chips) {
                player.cutaway.choose(cutaway);
            }
            depth_slider(ui, player);
        }
        let clock = &player.frame().clock;
        if !clock.is_locked {
            let separator = stage.text("window-decimal-separator");
            let speeds = SPEEDS
                .map(|speed| (format!("{speed}×").replace('.', separator), clock.speed == speed, speed));
            if let Some(speed) = choice(ui, stage.text("window-speed"), false, speeds) {
                player.send(Command::Speed(speed));
            }
        }
        let names = [(stage.text("names").to_owned(), self.shows_names, ())];
        self.shows_names ^= choice(ui, stage.text("show"), false, names).is_some();
        ui.separator();
        for sheet in [Sheet::Messages, Sheet::Help] {
            let row =
                Row { sign: sheet.sign(), look: Look::Flat, ..Row::button(stage.text(sheet.title()), false) };
            if row.show(ui).clicked() {
                self.open_sheet(ui.ctx(), sheet);
            }
        }
    }

    pub(super) fn key_help(&self, ui: &mut Ui) {
        for id in HELP {
            let (gesture, meaning) = self.player.text(id).split_once('\n').unwrap_or_default();
            ui.spacing_mut().item_spacing.y = 0.0;
            text(ui, gesture, 12.5, theme::ACCENT);
            text(ui, meaning, 14.0, theme::TEXT);
            ui.add_space(6.0);
        }
    }
}
