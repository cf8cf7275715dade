//! The technician's screen. The work fills the window, and a few cards float over it.

mod actions;
mod controls;
mod dock;
mod instruction;
mod messages;
mod options;
mod sheets;
mod value;

use kiss3d::egui::{self, Context, Event, Id, Key, Modifiers, Rect};
use storm_scene::Lens;

use self::sheets::Sheet;
use super::Viewer;

/// The space between cards, and between a card and the window's edge.
const MARGIN: f32 = 10.0;
/// In a window that is narrower than this, cards take its whole width.
const NARROW: f32 = 700.0;
/// The scene leaves at least this much room for the instruction, so that it seldom moves as that changes.
const INSTRUCTION_ROOM: f32 = 100.0;

/// What the screen remembers from one frame to the next.
#[derive(Default)]
pub(super) struct Screen {
    sheet: Option<Sheet>,
    menu: actions::ActionMenu,
    /// What has been typed to narrow the list of things.
    search: String,
    answer: String,
    shows_answer_keypad: bool,
    shows_scoring: bool,
    /// The keyboard was used more lately than the pointer, so whatever opens takes the focus.
    pub(super) is_keyboard: bool,
    /// The heights of the cards at the top and at the bottom, when they were last shown.
    instruction_height: f32,
    dock_height: f32,
    /// How many scripts had no font, and the time at which that last changed.
    missing_fonts: (usize, f64),
}

impl Screen {
    /// The part of the window between the instruction and the dock.
    fn middle(&self, window: Rect) -> Rect {
        let inside = window.shrink(MARGIN);
        let top = inside.top() + self.instruction_height + MARGIN;
        let bottom = inside.bottom() - self.dock_height - MARGIN;
        // Where the window is too low, what opens covers the instruction.
        inside
            .with_min_y(top.min(bottom - 260.0).max(inside.top()))
            .with_max_y(bottom.max(inside.top() + 40.0))
    }

    fn toggle(&mut self, sheet: Sheet) {
        self.sheet = (self.sheet != Some(sheet)).then_some(sheet);
        self.search.clear();
    }
}

impl Viewer {
    /// The part of the window that no card covers, on which the camera centres the work.
    pub(super) fn work_area(&self, context: &Context) -> Rect {
        let window = context.viewport_rect();
        let middle = self.screen.middle(window);
        let has_side =
            self.screen.sheet.is_some_and(|sheet| sheet != Sheet::Picture) && window.width() >= NARROW;
        let eased = |name: &str, value| context.animate_value_with_time(Id::new(name), value, 0.2);
        let side = eased("side", if has_side { sheets::WIDTH + MARGIN } else { 0.0 });
        let top = eased("top", middle.top().max(INSTRUCTION_ROOM.min(0.2 * window.height())));
        let area = window.with_min_y(top.min(middle.bottom() - 1.0)).with_max_y(middle.bottom());
        match self.player.stage().is_right_to_left {
            true => area.with_min_x(area.left() + side),
            false => area.with_max_x(area.right() - side),
        }
    }

    /// Shows the cards. Tab goes through them in this order.
    pub(super) fn cards(&mut self, ui: &egui::Ui, area: Rect, lens: &Lens) {
        let context = ui.ctx();
        let window = context.viewport_rect();
        let middle = self.screen.middle(window);
        if self.player.popup.is_some() && window.width() < NARROW {
            self.screen.sheet = None;
        }
        self.messages(ui, area);
        // Where room is short, a menu may cover the dock rather than its thing.
        let needs_room = self.screen.menu.entry.is_some() || window.width() < NARROW;
        let bottom = if needs_room { window.bottom() - MARGIN } else { middle.bottom() };
        let room = Rect::from_x_y_ranges(area.x_range().shrink(MARGIN), middle.top()..=bottom);
        self.action_menu(context, room, lens);
        self.sheet_card(context, middle);
        self.instruction(context, window);
        self.dock(context, window);
    }

    fn open_sheet(&mut self, context: &Context, sheet: Sheet) {
        self.screen.toggle(sheet);
        self.player.close_popup();
        controls::drop_focus(context);
    }

    pub(super) fn handle_technician_keys(&mut self, context: &Context) {
        let is_keyboard = |event: &Event| match event {
            Event::Key { pressed: true, .. } => Some(true),
            Event::PointerButton { .. } | Event::PointerMoved(_) => Some(false),
            _ => None,
        };
        let latest = context.input(|input| input.events.iter().rev().find_map(is_keyboard));
        self.screen.is_keyboard = latest.unwrap_or(self.screen.is_keyboard);
        if context.text_edit_focused() {
            return;
        }
        let pressed = |key: Key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if pressed(Key::Escape) && self.screen.menu.entry.take().is_none() {
            match self.player.popup {
                Some(_) => self.player.close_popup(),
                None => self.screen.sheet = None,
            }
        }
        for (key, sheet) in [(Key::T, Sheet::Things), (Key::S, Sheet::Steps), (Key::M, Sheet::Options)] {
            if pressed(key) && (sheet != Sheet::Steps || self.player.frame().lesson.is_some()) {
                self.open_sheet(context, sheet);
            }
        }
        self.handle_common_keys(context);
    }
}
