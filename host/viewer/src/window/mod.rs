//! The window's contents, and the input that it passes to the player. An author gets panels around the scene, and
//! a trainee gets the screen in `technician`.

mod console;
mod editor;
mod inspector;
mod lesson;
mod menu;
mod overlay;
mod technician;
mod theme;
mod timeline;
mod toolbar;
mod trees;
mod widgets;

use std::sync::Arc;

use glam::Vec2;
use kiss3d::egui::{self, Context, Panel, PointerButton, Pos2, Response, Sense, Ui};
use kiss3d::window::Window;
use storm_render::{Coloring, GraphicsError, Renderer, Typesetter};
use storm_scene::{Drawing, Lens, Player};

/// A window that is narrower than this, in points, has no side panel.
const SIDE_PANEL_MIN_WIDTH: f32 = 600.0;
/// With more agents than this, names start switched off, since they would hide the agents.
const NAMED_AGENTS_AT_MOST: usize = 12;

/// Everything that the window remembers from one frame to the next.
pub(crate) struct Viewer {
    pub(crate) player: Player,
    is_for_technician: bool,
    screen: technician::Screen,
    typesetter: Typesetter,
    console: console::Console,
    trees: trees::TreePanel,
    lesson: lesson::LessonPanel,
    editor: editor::Editor,
    shows_names: bool,
    /// While the timeline is being dragged: whether the run was paused before.
    scrubbing: Option<bool>,
}

impl Viewer {
    /// Gives the context the window's theme.
    pub(crate) fn new(player: Player, context: &Context) -> Self {
        theme::apply(context);
        // A replay opens before its end. It is studied with the timeline and the inspector.
        let is_replay = player.frame().clock.is_scripted && player.frame().tick < player.frame().clock.last;
        Self {
            is_for_technician: player.stage().is_for_trainee && !is_replay,
            screen: Default::default(),
            typesetter: Typesetter::new(context),
            console: Default::default(),
            trees: Default::default(),
            lesson: Default::default(),
            editor: Default::default(),
            shows_names: player.stage().agents.len() <= NAMED_AGENTS_AT_MOST,
            scrubbing: None,
            player,
        }
    }

    /// Takes the run's updates, handles input and draws once, `seconds` after the previous call. It never
    /// blocks. Returns whether the window is still open and the run still connected.
    pub(crate) async fn frame(
        &mut self,
        window: &mut Window,
        renderer: &mut Renderer,
        seconds: f32,
    ) -> Result<bool, GraphicsError> {
        let earlier = self.player.stage().clone();
        if !self.player.advance(seconds) {
            return Ok(false);
        }
        if !Arc::ptr_eq(&earlier, self.player.stage()) {
            for agent in [&mut self.trees.agent, &mut self.trees.asked] {
                *agent = agent.and_then(|agent| self.player.stage().successor(&earlier, agent));
            }
            self.lesson.pictures.clear();
            renderer.forget_models();
        }
        let mut shown = None;
        let screen = window.size().as_vec2().max(Vec2::ONE);
        window.draw_ui(|context| {
            shown = Some(self.interact(context, screen, seconds));
            self.typesetter.mend(context, self.player.stage());
        });
        let Some((lens, drawing)) = shown else { return Ok(false) };
        // kiss3d polls after it has handled events, which would leave each click a frame late.
        window.canvas_mut().poll_events();
        let coloring = Coloring::Colors(&|thing| self.player.highlight(thing));
        renderer.render(window, &self.player.scene, &drawing, &lens, coloring).await
    }

    /// Lays out the panels and handles the pointer and the keys. Returns what to draw between the panels.
    fn interact(&mut self, context: &Context, screen: Vec2, seconds: f32) -> (Lens, Drawing) {
        let watched = self.player.watch;
        let builder = egui::UiBuilder::new().layer_id(egui::LayerId::background());
        let ui = &mut Ui::new(context.clone(), "root".into(), builder.max_rect(context.viewport_rect()));
        let (area, response) = if self.is_for_technician {
            self.handle_technician_keys(context);
            (self.work_area(context), ui.allocate_rect(context.viewport_rect(), Sense::CLICK | Sense::DRAG))
        } else {
            self.handle_keys(context);
            self.panels(ui);
            let area = ui.available_rect_before_wrap();
            (area, ui.allocate_rect(area, Sense::click_and_drag()))
        };
        self.steer(ui, &response);
        let pixel = |at: Pos2| Vec2::new(at.x, at.y) * context.pixels_per_point();
        let corners = [area.min, area.max].map(|corner| pixel(corner).round());
        let aspect = area.width().max(1.0) / area.height().max(1.0);
        let (lens, mut drawing) = self.player.draw(screen, corners, aspect, seconds);
        let named = self.overlay(ui, (&lens, &drawing), &response, area);

        let is_clicked = response.clicked() || response.secondary_clicked();
        let hovered = response.hover_pos().filter(|_| !response.dragged() && !self.screen.is_keyboard);
        let pointer = if is_clicked { response.interact_pointer_pos() } else { hovered };
        let spot = pointer.and_then(|at| self.player.spot_at(pixel(at), &lens, &drawing));
        self.player.point_at(spot.as_ref(), pointer.and(named));
        if let Some(at) = pointer.filter(|_| is_clicked) {
            self.player.click(spot, at.into(), response.clicked());
        }
        match self.is_for_technician {
            true => self.cards(ui, area, &lens),
            false => self.popup(ui, area),
        }
        self.player.mark_ground(&mut drawing);
        self.choose_agent(watched.actor, watched.selected);
        if self.player.watch != watched {
            self.player.send_watch();
        }
        (if self.is_for_technician { lens.filling_screen() } else { lens }, drawing)
    }

    fn steer(&mut self, ui: &Ui, area: &Response) {
        let drag = Vec2::new(area.drag_delta().x, area.drag_delta().y);
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta.y, input.zoom_delta()));
        let zoom = if area.hovered() { (-0.012 * scroll).exp() / pinch } else { 1.0 };
        self.player.rig.steer(drag, area.dragged_by(PointerButton::Primary), zoom, area.rect.height());
    }

    fn panels(&mut self, ui: &mut Ui) {
        let fixed = |panel: Panel| panel.frame(theme::panel()).resizable(false);
        let frame = self.player.frame().clone();
        Panel::top("toolbar").frame(theme::panel()).show(ui, |ui| self.toolbar(ui));
        fixed(Panel::bottom("timeline")).show(ui, |ui| self.timeline(ui));
        let lesson = frame.lesson.as_ref().filter(|_| !self.lesson.is_closed);
        if ui.available_width() >= SIDE_PANEL_MIN_WIDTH {
            let width =
                (if lesson.is_some() { 0.22 } else { 0.3 } * ui.available_width()).clamp(250.0, 380.0);
            fixed(Panel::right("side")).exact_size(width).show(ui, |ui| self.side_panel(ui));
        }
        let left = fixed(Panel::left("left")).exact_size((0.32 * ui.available_width()).clamp(190.0, 310.0));
        if self.trees.is_open {
            let width = (0.4 * ui.available_width()).min(400.0);
            fixed(Panel::left("trees")).exact_size(width).show(ui, |ui| self.tree_panel(ui));
        } else if self.player.is_editing {
            left.show(ui, |ui| self.editor.show(ui, &mut self.player));
        } else if let Some(lesson) = lesson {
            left.show(ui, |ui| self.lesson.show(ui, &self.player, lesson));
        }
    }

    /// Where there is no room for both, a plot takes the place of the log.
    fn side_panel(&mut self, ui: &mut Ui) {
        let height = ui.available_height();
        if height > if self.player.plotted.is_some() { 600.0 } else { 330.0 } {
            let share = if self.player.watch.selected.is_some() { 0.26 } else { 0.45 };
            let panel = theme::footer("console", 6).exact_size(share * height);
            panel.show(ui, |ui| self.console.show(ui, &mut self.player));
        }
        self.inspector(ui);
    }
}
