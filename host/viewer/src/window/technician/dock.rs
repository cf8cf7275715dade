//! The cards at the bottom of the screen: what is in each hand, and the tools.

use kiss3d::egui::{Align, Align2, Context, Id, Order, Rect, Response, Ui, vec2};
use storm_protocol::{Command, MenuItem};
use storm_scene::{Angle, CameraMode};

use super::controls::{Card, GAP, Look, PADDING, drop_focus, line, stack, start};
use super::sheets::Sheet;
use super::{MARGIN, Viewer};

const TILE: f32 = 64.0;
const HAND: f32 = 170.0;
const HEIGHT: f32 = 44.0;

#[derive(Clone, Copy)]
enum Tool {
    Open(Sheet),
    Hint,
    /// Gives the camera back to the lesson, or takes it out to the whole scene.
    View {
        is_on_work: bool,
    },
    Pause(bool),
}

/// A sign with a word under it.
fn tile(ui: &mut Ui, [sign, word]: [&str; 2], width: f32, look: Look) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, HEIGHT), look.sense());
    look.paint(ui, &response, "button", word);
    let [color, faint] = look.text();
    stack(ui, rect, Align::Center, [line(ui, sign, 17.0, color, width), line(ui, word, 12.0, faint, width)]);
    response
}

/// The width of a card with a row of `count` controls.
fn row_width(count: usize, each: f32) -> f32 {
    count as f32 * (each + GAP) - GAP + 2.0 * PADDING
}

impl Viewer {
    pub(super) fn dock(&mut self, context: &Context, window: Rect) {
        let inside = window.shrink(MARGIN);
        let is_right_to_left = self.player.stage().is_right_to_left;
        let [first, last] = match is_right_to_left {
            true => [Align2::RIGHT_BOTTOM, Align2::LEFT_BOTTOM],
            false => [Align2::LEFT_BOTTOM, Align2::RIGHT_BOTTOM],
        };
        let tools = self.tools();
        let hands = self.player.hands().len();
        let tools_width = row_width(tools.len(), TILE);
        let hands_width = |each| row_width(hands, each) + GAP + TILE;
        let room = inside.width() - tools_width - MARGIN;
        let is_stacked = room < hands_width(0.6 * HAND);
        let height = HEIGHT + 2.0 * PADDING;
        let lift = if is_stacked { height + GAP } else { 0.0 };
        let card = |name: &str, pivot: Align2, lift: f32, width: f32| Card {
            id: Id::new(name),
            order: Order::Middle,
            pivot,
            at: pivot.pos_in_rect(&inside) - vec2(0.0, lift),
            width: if is_stacked { inside.width() } else { width },
            height: height + 1.0,
            is_right_to_left,
        };
        card("hands", first, lift, hands_width(HAND).min(room))
            .show(context, |ui| _ = ui.horizontal_top(|ui| self.hands(ui)));
        card("tools", last, 0.0, tools_width).show(context, |ui| {
            let width = (ui.available_width() + GAP) / tools.len() as f32 - GAP;
            ui.horizontal_top(|ui| tools.into_iter().for_each(|tool| self.tool(ui, tool, width.max(1.0))));
        });
        self.screen.dock_height = height + lift;
    }

    fn hands(&mut self, ui: &mut Ui) {
        let hands = self.player.hands();
        let width = ((ui.available_width() - TILE) / hands.len() as f32 - GAP).max(1.0);
        let mut opened = None;
        for hand in hands {
            let look = Look::Chosen.enabled_if(hand.held.is_some());
            let (rect, response) = ui.allocate_exact_size(vec2(width, HEIGHT), look.sense());
            ui.painter().rect_filled(rect, 8.0, crate::window::theme::SUNKEN);
            look.paint(ui, &response, "hand", hand.words);
            let inside = rect.shrink2(vec2(PADDING, 0.0));
            let [color, faint] = look.text();
            let texts = [(hand.label, 12.0, faint), (hand.words, 16.0, color)];
            stack(
                ui,
                inside,
                start(ui),
                texts.map(|(text, size, color)| line(ui, text, size, color, inside.width())),
            );
            opened =
                hand.held.filter(|_| response.clicked()).map(|held| (held, rect.center_top())).or(opened);
        }
        if let Some((held, at)) = opened {
            self.player.open_popup(held, at.into());
            drop_focus(ui.ctx());
        }
        let body = self.player.watch.actor.and_then(|actor| self.player.scene.body(actor));
        let look = Look::Flat.enabled_if(body.is_some_and(|body| body.doing.is_some()));
        if tile(ui, ["⏹", self.player.text("stop")], TILE, look).clicked() {
            self.player.send(Command::Choose { item: MenuItem::stop("", String::new()), values: Vec::new() });
        }
    }

    /// The tools that this run allows.
    fn tools(&self) -> Vec<Tool> {
        let frame = self.player.frame();
        let lesson = frame.lesson.as_ref();
        let tools = [
            Some(Tool::Open(Sheet::Things)),
            lesson.filter(|lesson| lesson.offers_help).map(|_| Tool::Hint),
            lesson.map(|_| Tool::Open(Sheet::Steps)),
            lesson
                .filter(|lesson| !lesson.is_assessed)
                .map(|_| Tool::View { is_on_work: self.player.rig.mode == CameraMode::Work }),
            (!frame.clock.is_locked).then_some(Tool::Pause(!frame.clock.is_paused)),
            Some(Tool::Open(Sheet::Options)),
        ];
        tools.into_iter().flatten().collect()
    }

    fn tool(&mut self, ui: &mut Ui, tool: Tool, width: f32) {
        let is_over = self.player.frame().lesson.as_ref().is_some_and(|lesson| lesson.outcome.is_some());
        let (sign, id, look) = match tool {
            Tool::Open(sheet) => {
                (sheet.sign(), sheet.title(), Look::Flat.chosen_if(self.screen.sheet == Some(sheet)))
            }
            Tool::Hint => ("❓", "hint", Look::Flat.enabled_if(!is_over)),
            Tool::View { is_on_work: true } => ("⛶", "overview", Look::Flat),
            Tool::View { is_on_work: false } => ("🔍", "work", Look::Flat),
            Tool::Pause(true) => ("⏸", "pause", Look::Flat),
            Tool::Pause(false) => ("▶", "play", Look::Primary),
        };
        if tile(ui, [sign, self.player.text(id)], width, look).clicked() {
            match tool {
                Tool::Open(sheet) => self.open_sheet(ui.ctx(), sheet),
                Tool::Hint => self.player.send(Command::Hint),
                Tool::View { is_on_work: true } => self.player.rig.go_to(Angle::Opening),
                Tool::View { is_on_work: false } => self.player.go_to_work(),
                Tool::Pause(is_paused) => self.player.send(Command::Pause(is_paused)),
            }
        }
    }
}
