//! What the page calls: the server's messages go in, and the user's input moves the player.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use storm_protocol::wire::ToClient;
use storm_protocol::{MenuItem, Spot, Stage, ThingId, Update};
use storm_scene::{Angle, CameraMode, Cutaway, Drawing, Lens, Player, Pointed, Transport};
use wasm_bindgen::prelude::*;

use crate::stillness::{Motion, Stillness};
use crate::wire::SharedWire;

/// A finger may miss a small thing by this many times as much as a mouse may.
const FINGER_SLACK: f32 = 3.0;

#[wasm_bindgen]
#[derive(Default)]
pub struct Client {
    wire: SharedWire,
    /// There is none until an attempt's stage and first frame have come.
    pub(crate) player: Option<Player>,
    /// What was last laid out. Clicks are tested against it.
    pub(crate) shown: Option<(Lens, Drawing)>,
    pub(crate) is_spectator: bool,
    files: BTreeMap<String, Vec<u8>>,
    stillness: Stillness,
    highlights: Vec<u8>,
    /// The top and the bottom of the part of the screen that the cards leave open, in points.
    pub(crate) open_rows: Option<Vec2>,
    /// How many times the user has asked for another view.
    views: usize,
}

#[wasm_bindgen]
impl Client {
    #[wasm_bindgen(constructor)]
    pub fn new(is_spectator: bool) -> Self {
        Self { is_spectator, ..Self::default() }
    }

    /// Supplies a file that the next stage names by its hash.
    #[wasm_bindgen(js_name = addFile)]
    pub fn add_file(&mut self, hash: String, contents: Vec<u8>) {
        self.files.insert(hash, contents);
    }

    /// Takes one message from the server.
    pub fn receive(&mut self, text: &str) -> Result<(), JsError> {
        let mut wire = self.wire.0.borrow_mut();
        match serde_json::from_str(text)? {
            ToClient::Welcome(welcome) => {
                if !wire.resume(welcome) {
                    (self.player, self.shown) = (None, None);
                }
            }
            ToClient::Stage { stage } if !stage.file_hashes.is_empty() => {
                let files = std::mem::take(&mut self.files);
                let contents =
                    stage.file_hashes.iter().map(|hash| files.get(hash).cloned().unwrap_or_default());
                wire.receive(ToClient::Stage { stage: Arc::new(stage.with_files(contents)) })?;
            }
            message => wire.receive(message)?,
        }
        Ok(())
    }

    pub fn disconnect(&mut self) {
        self.wire.0.borrow_mut().is_connected = false;
    }

    /// Takes the messages that are due to be sent to the server.
    #[wasm_bindgen(js_name = takeOutgoing)]
    pub fn take_outgoing(&mut self) -> Vec<String> {
        std::mem::take(&mut self.wire.0.borrow_mut().outgoing)
    }

    /// Sends a command, which is given as JSON.
    pub fn send(&mut self, command: &str) -> Result<(), JsError> {
        let command: storm_protocol::Command = serde_json::from_str(command)?;
        self.player.iter_mut().for_each(|player| player.has_acted |= command.changes_run());
        self.wire.send(command);
        Ok(())
    }

    /// Ends whatever the trainee's actor is doing.
    pub fn stop(&self) {
        let item = MenuItem::stop("", String::new());
        self.wire.send(storm_protocol::Command::Choose { item, values: Vec::new() });
    }

    /// Takes the updates that have come, and moves the scene on. Returns whether there is a scene yet.
    pub fn advance(&mut self, seconds: f32) -> bool {
        if self.player.is_none() {
            self.player = self.first_player();
        }
        self.player.as_mut().is_some_and(|player| player.advance(seconds))
    }

    /// Moves the camera, for a screen of this size in points, whose cards leave it open from `top` to `bottom`.
    /// Returns how the picture has changed.
    #[wasm_bindgen(js_name = layOut)]
    pub fn lay_out(&mut self, width: f32, height: f32, top: f32, bottom: f32, seconds: f32) -> Motion {
        let Some(player) = &mut self.player else { return Motion::Still };
        let screen = Vec2::new(width, height).max(Vec2::ONE);
        // The picture eases into place as the cards change, and they never squeeze it to a strip.
        let wanted = Vec2::new(top.clamp(0.0, 0.4 * screen.y), bottom.clamp(0.8 * screen.y, screen.y));
        let rows = self.open_rows.map_or(wanted, |rows| rows.move_towards(wanted, 2.0 * screen.y * seconds));
        self.open_rows = Some(rows);
        let open = [Vec2::new(0.0, rows.x), screen.with_y(rows.y)];
        let (lens, mut drawing) = player.draw(screen, open, screen.x / (rows.y - rows.x).max(1.0), seconds);
        let lens = lens.filling_screen();
        player.mark_ground(&mut drawing);
        let motion = self.stillness.motion(player.frame(), &lens, &drawing, seconds);
        let highlights: Vec<_> = player.stage().all().map(|(id, _)| player.highlight(id)).collect();
        let is_relit = self.highlights != highlights;
        self.highlights = highlights;
        self.shown = Some((lens, drawing));
        motion.max(if is_relit { Motion::Highlight } else { Motion::Still })
    }

    /// Points at a place on the screen. Returns the label of the thing there.
    #[wasm_bindgen(js_name = pointAt)]
    pub fn point_at(&mut self, x: f32, y: f32) -> Option<String> {
        let spot = self.spot_at(Vec2::new(x, y), 1.0);
        self.point_at_spot(spot)
    }

    /// Points at a thing by its id, or at nothing.
    #[wasm_bindgen(js_name = pointAtThing)]
    pub fn point_at_thing(&mut self, thing: Option<u32>) {
        let thing = thing.and_then(|thing| self.known(thing));
        self.player.iter_mut().for_each(|player| player.point_at(None, thing));
    }

    pub fn click(&mut self, x: f32, y: f32, is_primary: bool, is_finger: bool) {
        let spot = self.spot_at(Vec2::new(x, y), if is_finger { FINGER_SLACK } else { 1.0 });
        self.point_at_spot(spot);
        let Some(player) = self.player.as_mut().filter(|_| !self.is_spectator) else { return };
        player.click(spot, [x, y], is_primary);
    }

    #[wasm_bindgen(js_name = openMenu)]
    pub fn open_menu(&mut self, thing: u32) {
        let Some(thing) = self.known(thing) else { return };
        let at = self.centre_of(thing).unwrap_or_default();
        self.player.iter_mut().for_each(|player| player.open_popup(thing, at.into()));
    }

    #[wasm_bindgen(js_name = closeMenu)]
    pub fn close_menu(&mut self) {
        self.player.iter_mut().filter(|player| player.popup.is_some()).for_each(Player::close_popup);
    }

    /// Marks the other things that a menu's item names.
    pub fn preview(&mut self, things: Vec<u32>) {
        let things = things.into_iter().filter_map(|thing| self.known(thing)).collect();
        if let Some(popup) = self.player.as_mut().and_then(|player| player.popup.as_mut()) {
            popup.previewed = things;
        }
    }

    /// Turns or pans the view by a drag in points, and multiplies its distance by `zoom`.
    pub fn steer(&mut self, x: f32, y: f32, is_turning: bool, zoom: f32) {
        if let Some((player, (lens, _))) = self.player.as_mut().zip(self.shown.as_ref()) {
            player.rig.steer(Vec2::new(x, y), is_turning, zoom, lens.screen.y);
        }
    }

    #[wasm_bindgen(js_name = zoomTo)]
    pub fn zoom_to(&mut self, thing: u32) {
        if let Some((thing, player)) = self.known(thing).zip(self.player.as_mut()) {
            player.rig.go_to(Angle::Close(thing));
        }
    }

    /// Goes to the next of the scenario's cameras. From a lesson's close-up, it goes to the opening view.
    #[wasm_bindgen(js_name = showNextView)]
    pub fn show_next_view(&mut self) {
        let Some(player) = &mut self.player else { return };
        self.views = if player.rig.mode == CameraMode::Work { 0 } else { self.views + 1 };
        let cameras = &player.stage().cameras;
        let camera = cameras.get(self.views % cameras.len().max(1));
        let angle = camera.map_or(Angle::Opening, |(_, view)| Angle::Fixed(*view));
        player.rig.go_to(angle);
    }

    #[wasm_bindgen(js_name = showOpeningView)]
    pub fn show_opening_view(&mut self) {
        self.views = 0;
        self.player.iter_mut().for_each(|player| player.rig.go_to(Angle::Opening));
    }

    #[wasm_bindgen(js_name = goToWork)]
    pub fn go_to_work(&mut self) {
        self.player.iter_mut().for_each(Player::go_to_work);
    }

    /// Chooses by a position in the panels' `cutaways`. Returns whether the choice is a section.
    #[wasm_bindgen(js_name = chooseCutaway)]
    pub fn choose_cutaway(&mut self, position: usize) -> bool {
        let Some(player) = &mut self.player else { return false };
        let cutaway = player.cutaways().get(position).and_then(|(cutaway, _)| *cutaway);
        player.cutaway.choose(cutaway);
        matches!(cutaway, Some(Cutaway::Section(_)))
    }

    #[wasm_bindgen(js_name = setSectionDepth)]
    pub fn set_section_depth(&mut self, depth: f32) {
        self.player.iter_mut().for_each(|player| player.cutaway.depth = depth);
    }

    /// `mode` is `work`, `orbit`, `follow` or `first-person`.
    #[wasm_bindgen(js_name = switchCamera)]
    pub fn switch_camera(&mut self, mode: &str) {
        let mode = CAMERA_MODES.iter().find(|(name, _)| *name == mode).map(|(_, mode)| *mode);
        if let Some((player, mode)) = self.player.as_mut().zip(mode) {
            player.rig.switch(mode);
        }
    }

    /// The file of one of the steps' pictures.
    pub fn picture(&self, position: usize) -> Option<Vec<u8>> {
        self.player.as_ref()?.stage().pictures.get(position).cloned()
    }
}

pub(crate) const CAMERA_MODES: [(&str, CameraMode); 4] = [
    ("work", CameraMode::Work),
    ("orbit", CameraMode::Orbit),
    ("follow", CameraMode::Follow),
    ("first-person", CameraMode::FirstPerson),
];

impl Client {
    fn first_player(&self) -> Option<Player> {
        let (stage, frame): (Arc<Stage>, _) = {
            let mut wire = self.wire.0.borrow_mut();
            let frame = wire.updates.iter().find_map(|update| match update {
                Update::Frame(frame) => Some(frame.clone()),
                _ => None,
            })?;
            wire.updates.retain(|update| !matches!(update, Update::Stage(_)));
            (wire.mirror.stage.clone(), frame)
        };
        Some(Player::new(Box::new(self.wire.clone()), stage, frame, Angle::Opening))
    }

    /// A control on the page may outlive the stage whose thing it names.
    pub(crate) fn known(&self, thing: u32) -> Option<ThingId> {
        Some(ThingId(thing))
            .filter(|id| self.player.iter().any(|player| id.index() < player.stage().things.len()))
    }

    /// Picking forgives a miss by some pixels, so larger pixels forgive more.
    pub(crate) fn spot_at(&self, point: Vec2, slack: f32) -> Option<Spot> {
        let (lens, drawing) = self.shown.as_ref()?;
        self.player.as_ref()?.spot_at(point / slack, &lens.scaled(Vec2::splat(slack.recip())), drawing)
    }

    /// Returns the label of the thing at the spot.
    pub(crate) fn point_at_spot(&mut self, spot: Option<Spot>) -> Option<String> {
        let player = self.player.as_mut()?;
        player.point_at(spot.as_ref().filter(|spot| spot.on.is_some() || !self.is_spectator), None);
        let Pointed::Thing(thing) = player.pointed? else { return None };
        Some(player.label(thing).to_owned())
    }
}
