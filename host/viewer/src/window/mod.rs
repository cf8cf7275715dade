//! The window: the scene, the pointer and the panels.

mod console;
mod editor;
mod inspector;
mod lesson;
mod menu;
mod overlay;
mod playback;
mod pointer;
mod rig;
mod theme;
mod timeline;
mod toolbar;
mod trees;

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use kiss3d::egui::{self, Context, Panel, Sense, Ui};
use kiss3d::window::Window;
use storm_protocol::{Command, FieldName, Frame, Primitive, Stage, ThingId};
use storm_render::{Coloring, GraphicsError, Renderer};
use storm_scene::{Angle, Drawing, Lens, LiveCamera, Scene, View};

use crate::template::fill;
use crate::transport::Transport;
use console::Console;
use editor::Editor;
use lesson::LessonPanel;
use menu::Popup;
use playback::Playback;
use pointer::Pointed;
use rig::{CameraRig, Mode};
use trees::TreePanel;

/// A window that is narrower than this, in points, has no side panel.
const SIDE_PANEL_MIN_WIDTH: f32 = 600.0;
/// With more agents than this, names start switched off, since they would hide the agents.
const NAMED_AGENTS_AT_MOST: usize = 12;

/// Everything that the window remembers from one frame to the next.
pub struct Viewer {
    playback: Playback,
    scene: Scene,
    rig: CameraRig,
    live_camera: LiveCamera,
    /// Whether a story has begun, and whether a story takes over the camera when it begins.
    has_story: bool,
    yields_camera: bool,
    watch: Watch,
    pointed: Option<Pointed>,
    popup: Option<Popup>,
    /// The plotted field, with its unit.
    plotted: Option<(FieldName, String)>,
    console: Console,
    trees: TreePanel,
    lesson: LessonPanel,
    editor: Editor,
    shows_names: bool,
    /// Whether the user has changed the run. If so, they need no advice on how, and playing the script would
    /// discard their work.
    has_acted: bool,
    /// While the timeline is being dragged: whether the run was paused before.
    scrubbing: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
struct Watch {
    actor: Option<ThingId>,
    selected: Option<ThingId>,
    all_relations: bool,
}

/// Logs where a widget is, for programs that drive the window.
fn trace_widget(ui: &Ui, kind: &str, name: &str, at: egui::Pos2) {
    let at = at * ui.pixels_per_point();
    tracing::trace!(target: "storm_viewer::layout", "{kind} {name:?} at {:.0} {:.0}", at.x, at.y);
}

impl Viewer {
    /// Starts from a run's first two updates, and gives the context the window's theme.
    pub fn new(
        transport: Box<dyn Transport>,
        stage: Arc<Stage>,
        frame: Arc<Frame>,
        angle: Angle,
        context: &Context,
    ) -> Self {
        theme::apply(context);
        let playback = Playback::new(transport, stage, frame);
        let followed =
            if let Angle::Follow(actor) | Angle::FirstPerson(actor) = angle { Some(actor) } else { None };
        let actor = playback.stage.actor_for(followed);
        let viewer = Self {
            scene: Scene::new(playback.stage.clone()),
            rig: CameraRig::new(angle),
            live_camera: LiveCamera::default(),
            has_story: false,
            yields_camera: angle == Angle::Opening,
            watch: Watch { actor, selected: None, all_relations: false },
            pointed: None,
            popup: None,
            plotted: None,
            console: Console::default(),
            trees: TreePanel::default(),
            lesson: LessonPanel::default(),
            editor: Editor::default(),
            shows_names: playback.stage.agents.len() <= NAMED_AGENTS_AT_MOST,
            has_acted: false,
            scrubbing: None,
            playback,
        };
        viewer.send_watch();
        viewer
    }

    /// Takes the run's updates, handles input and draws once, `seconds` after the previous call. It never
    /// blocks. Returns whether the window is still open and the run still connected.
    pub async fn frame(
        &mut self,
        window: &mut Window,
        renderer: &mut Renderer,
        seconds: f32,
    ) -> Result<bool, GraphicsError> {
        if !self.playback.advance(seconds) {
            return Ok(false);
        }
        if !Arc::ptr_eq(&self.scene.stage, &self.playback.stage) {
            self.restage();
            renderer.forget_models();
        }
        self.playback.show(&mut self.scene);
        let mut shown = None;
        let screen = window.size().as_vec2();
        window.draw_ui(|context| shown = Some(self.interact(context, screen, seconds)));
        let Some((lens, drawing)) = shown else { return Ok(false) };
        // kiss3d polls after it has handled events, which would leave each click a frame late.
        window.canvas_mut().poll_events();
        renderer
            .render(window, &self.scene, &drawing, &lens, Coloring::Colors(&|thing| self.highlight(thing)))
            .await
    }

    /// The last frame that the run has sent.
    pub fn latest_frame(&self) -> &Frame {
        self.playback.frame()
    }

    /// Switches to a reloaded stage. Whatever was selected is found again by its name.
    fn restage(&mut self) {
        let earlier = std::mem::replace(&mut self.scene, Scene::new(self.playback.stage.clone())).stage;
        let stage = &self.playback.stage;
        let same = |thing: Option<ThingId>| stage.successor(&earlier, thing?);
        self.watch = Watch {
            actor: stage.actor_for(same(self.watch.actor)),
            selected: same(self.watch.selected),
            ..self.watch
        };
        self.plotted = self
            .plotted
            .take()
            .and_then(|(field, unit)| Some((FieldName { thing: same(Some(field.thing))?, ..field }, unit)));
        (self.trees.agent, self.trees.asked) = (same(self.trees.agent), same(self.trees.asked));
        self.lesson.pictures.clear();
        self.editor.placing.take_if(|placing| matches!(placing, editor::Placing::Moved(_)));
        self.rig.restage(same);
        self.rig.follow_cameras(&earlier.cameras, &stage.cameras);
        (self.pointed, self.popup, self.live_camera) = Default::default();
        self.send_watch();
    }

    fn send_watch(&self) {
        let Watch { actor, selected, all_relations } = self.watch;
        self.playback.send(Command::Watch { actor, selected, all_relations });
    }

    fn label(&self, thing: ThingId) -> &str {
        &self.scene.stage.thing(thing).label
    }

    fn localize<'a>(&'a self, id: &'a str) -> &'a str {
        self.scene.stage.text(id)
    }

    fn localize_with(&self, id: &str, values: &[(&str, &str)]) -> String {
        fill(self.localize(id), values)
    }

    /// The thing that the tutor points at.
    fn hinted_thing(&self) -> Option<ThingId> {
        self.playback.frame().lesson.as_ref()?.highlight.filter(|thing| self.scene.body(*thing).is_some())
    }

    fn highlight(&self, thing: ThingId) -> u8 {
        let meant = self.scene.stage.click_target(thing);
        let is_lit = self.pointed == Some(Pointed::Thing(meant))
            || self.hinted_thing() == Some(meant)
            || self
                .popup
                .as_ref()
                .is_some_and(|popup| popup.thing == meant || popup.previewed.contains(&meant));
        // A large thing needs only a faint highlight.
        if is_lit && !self.scene.stage.thing(meant).is_inert {
            1 + 3 * u8::from(self.scene.stage.thing(meant).size.max_element() < 0.5)
        } else {
            0
        }
    }

    /// Lays out the panels and handles the pointer and the keys. Returns what to draw between the panels.
    fn interact(&mut self, context: &Context, screen: Vec2, seconds: f32) -> (Lens, Drawing) {
        let watched = self.watch;
        let builder =
            egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(context.viewport_rect());
        let ui = &mut Ui::new(context.clone(), egui::Id::new("root"), builder);
        self.handle_keys(context);
        Panel::top("toolbar").frame(theme::panel()).show(ui, |ui| self.toolbar(ui));
        Panel::bottom("timeline").frame(theme::panel()).resizable(false).show(ui, |ui| self.timeline(ui));
        if ui.available_width() >= SIDE_PANEL_MIN_WIDTH {
            let share: f32 =
                if self.playback.frame().lesson.is_some() && !self.lesson.is_closed { 0.22 } else { 0.3 };
            let width = (share * ui.available_width()).clamp(250.0, 380.0);
            Panel::right("side")
                .frame(theme::panel())
                .resizable(false)
                .exact_size(width)
                .show(ui, |ui| self.side_panel(ui));
        }
        if self.trees.is_open {
            let width = (0.4 * ui.available_width()).min(400.0);
            Panel::left("trees")
                .frame(theme::panel())
                .resizable(false)
                .exact_size(width)
                .show(ui, |ui| self.tree_panel(ui));
        } else {
            let (width, frame) =
                ((0.32 * ui.available_width()).clamp(190.0, 310.0), self.playback.frame().clone());
            let panel = Panel::left("left").frame(theme::panel()).resizable(false).exact_size(width);
            match frame.lesson.as_ref().filter(|_| !self.lesson.is_closed) {
                _ if self.editor.is_open => drop(panel.show(ui, |ui| self.editor_panel(ui))),
                Some(lesson) => drop(panel.show(ui, |ui| self.lesson_panel(ui, lesson))),
                None => {}
            }
        }
        let area = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(area, Sense::click_and_drag());
        let [low, high] = [area.min, area.max]
            .map(|corner| (Vec2::new(corner.x, corner.y) * ui.pixels_per_point()).round());
        self.rig.steer(ui, &response);
        let aspect = area.width().max(1.0) / area.height().max(1.0);
        let is_filmed = self.update_live_camera(aspect, seconds);
        let lens = Lens {
            view: self.rig.viewpoint(&self.scene, self.watch.actor, aspect, seconds),
            screen: screen.max(Vec2::ONE),
            low,
            high,
        };
        let wearer = self.rig.first_person_actor(self.watch.actor);
        let mut drawing = self.scene.draw(&View {
            lens: &lens,
            first_person_actor: wearer,
            subject: self.rig.subject(self.watch.actor),
            cuts_away: wearer.is_none() && !is_filmed,
        });
        let named = self.overlay(ui, &lens, &response, is_filmed);
        self.handle_pointer(ui, &response, named, &lens, &drawing);
        self.popup(ui, area);
        if !is_filmed {
            self.mark_ground(&mut drawing);
        }
        self.choose_agent(watched.actor, watched.selected);
        if self.watch != watched {
            self.send_watch();
        }
        (lens, drawing)
    }

    /// Moves the automatic camera. Returns whether it is in control.
    fn update_live_camera(&mut self, aspect: f32, seconds: f32) -> bool {
        let frame = self.playback.frame();
        if !frame.showings.is_empty() && !std::mem::replace(&mut self.has_story, true) && self.yields_camera {
            self.rig.switch(Mode::Film);
        }
        let view =
            (self.rig.mode == Mode::Film).then(|| self.live_camera.view(&self.scene, frame, aspect, seconds));
        view.flatten().map(|view| self.rig.cut_to(view)).is_some()
    }

    /// Where there is no room for both, a plot takes the place of the log.
    fn side_panel(&mut self, ui: &mut Ui) {
        let height = ui.available_height();
        let share: f32 = if self.watch.selected.is_some() { 0.26 } else { 0.45 };
        let has_room = height > if self.plotted.is_some() { 600.0 } else { 330.0 };
        let frame = egui::Frame::NONE.inner_margin(egui::Margin { top: 6, ..egui::Margin::ZERO });
        if has_room {
            Panel::bottom("console")
                .frame(frame)
                .resizable(false)
                .exact_size(share * height)
                .show(ui, |ui| self.console(ui));
        }
        self.inspector(ui);
    }

    /// Draws rings under the chosen actor, and where a click would send them.
    fn mark_ground(&self, drawing: &mut Drawing) {
        let Some(actor) = self.watch.actor.filter(|actor| self.scene.body(*actor).is_some()) else { return };
        let width = 1.5 * self.scene.stage.thing(actor).size.with_y(0.2).max_element();
        let spot: Option<(Vec3, f32)> =
            if let Some(Pointed::Ground(spot)) = self.pointed { Some((spot, 0.3)) } else { None };
        let [red, green, blue, _] = theme::ACCENT.to_array();
        let color = [red, green, blue];
        for (centre, width) in [(self.scene.root_pose(actor).position, width)].into_iter().chain(spot) {
            drawing.pen(None, Affine3A::from_translation(centre)).glowing().shape(
                Primitive::Torus,
                [width, 0.03, width],
                Vec3::ZERO,
                color,
            );
        }
    }
}
