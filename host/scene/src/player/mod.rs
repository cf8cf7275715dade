//! What a user sees of a run and does in it, apart from any toolkit: the time shown, the camera, the pointer
//! and the menu. A window or a page adds its panels, and passes on its input.

mod cutaway;
mod labels;
mod menu;
mod playback;
mod pointer;
mod rig;
mod technician;
mod template;
mod transport;
mod work_camera;

use std::sync::Arc;

pub use cutaway::Cutaway;
use cutaway::CutawayControl;
use glam::Vec2;
pub use labels::{ScreenCallout, Signpost};
pub use menu::Popup;
use playback::Playback;
pub use pointer::{Placement, Pointed};
pub use rig::CameraMode;
use rig::CameraRig;
use storm_protocol::{Command, FieldName, Frame, Lesson, Stage, ThingId, Work};
pub use technician::{Hand, ListedThing, MenuGroups, dial_step, dial_stop, place_menu};
pub use transport::Transport;
use work_camera::WorkCamera;

use crate::{Angle, Drawing, Lens, LiveCamera, Scene, View};

pub struct Player {
    pub playback: Playback,
    pub scene: Scene,
    pub rig: CameraRig,
    live_camera: LiveCamera,
    work_camera: WorkCamera,
    pub cutaway: CutawayControl,
    /// Whether a story has begun, whether it may take over the camera then, and whether it has the camera now.
    pub has_story: bool,
    yields_camera: bool,
    pub is_filmed: bool,
    pub watch: Watch,
    pub pointed: Option<Pointed>,
    pub popup: Option<Popup>,
    /// The plotted field, with its unit.
    pub plotted: Option<(FieldName, String)>,
    /// Whether clicks change the scenario's file, and what the next click will place.
    pub is_editing: bool,
    pub placement: Option<Placement>,
    /// Whether the user has changed the run. If so, they need no advice on how, and playing the script would
    /// discard their work.
    pub has_acted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Watch {
    pub actor: Option<ThingId>,
    pub selected: Option<ThingId>,
    pub all_relations: bool,
}

impl Player {
    /// Starts from a run's first two updates.
    pub fn new(transport: Box<dyn Transport>, stage: Arc<Stage>, frame: Arc<Frame>, angle: Angle) -> Self {
        let is_lesson = |lesson: &Lesson| lesson.is_watched || (stage.is_for_trainee && !lesson.is_assessed);
        let shows_work = angle == Angle::Opening && frame.lesson.as_ref().is_some_and(is_lesson);
        let player = Self {
            watch: Watch { actor: stage.actor_for(angle.followed()), selected: None, all_relations: false },
            scene: Scene::new(stage.clone()),
            playback: Playback::new(transport, stage, frame),
            rig: CameraRig::new(if shows_work { Angle::Work } else { angle }),
            live_camera: LiveCamera::default(),
            work_camera: WorkCamera::default(),
            cutaway: CutawayControl::default(),
            has_story: false,
            yields_camera: angle == Angle::Opening,
            is_filmed: false,
            pointed: None,
            popup: None,
            plotted: None,
            is_editing: false,
            placement: None,
            has_acted: false,
        };
        player.send_watch();
        player
    }

    /// Takes the run's updates, and moves the scene on. Returns whether the run is still connected.
    pub fn advance(&mut self, seconds: f32) -> bool {
        if !self.playback.advance(seconds) {
            return false;
        }
        if !Arc::ptr_eq(&self.scene.stage, &self.playback.stage) {
            self.restage();
        }
        self.playback.show(&mut self.scene);
        true
    }

    /// Switches to a reloaded stage. Whatever was selected is found again by its name.
    fn restage(&mut self) {
        let stage = &self.playback.stage;
        let earlier = std::mem::replace(&mut self.scene, Scene::new(stage.clone())).stage;
        let same = |thing: Option<ThingId>| stage.successor(&earlier, thing?);
        self.watch.actor = stage.actor_for(same(self.watch.actor));
        self.watch.selected = same(self.watch.selected);
        let same_field = |field: FieldName| Some(FieldName { thing: same(Some(field.thing))?, ..field });
        self.plotted = self.plotted.take().and_then(|(field, unit)| Some((same_field(field)?, unit)));
        self.placement.take_if(|placement| matches!(placement, Placement::Moved(_)));
        self.rig.restage(same);
        self.rig.follow_cameras(&earlier.cameras, &stage.cameras);
        (self.pointed, self.popup, self.live_camera, self.work_camera) = Default::default();
        self.cutaway.chosen = self.cutaway.chosen.and_then(|cutaway| match cutaway {
            Cutaway::Exploded(assembly) => same(Some(assembly)).map(Cutaway::Exploded),
            Cutaway::Section(assembly) => same(Some(assembly)).map(Cutaway::Section),
        });
        self.send_watch();
    }

    /// Moves the camera, and lists what it sees between the corners `low` and `high` of the screen.
    pub fn draw(
        &mut self,
        screen: Vec2,
        [low, high]: [Vec2; 2],
        aspect: f32,
        seconds: f32,
    ) -> (Lens, Drawing) {
        self.show_cutaway(aspect, seconds);
        let frame = self.playback.frame();
        if self.rig.mode == CameraMode::Work {
            let holds_still = self.popup.is_some();
            let view =
                self.work_camera.view((&self.scene, frame), self.watch.actor, aspect, seconds, holds_still);
            view.into_iter().for_each(|view| self.rig.aim(view));
        } else {
            self.work_camera = WorkCamera::default();
        }
        if !frame.showings.is_empty() && !std::mem::replace(&mut self.has_story, true) && self.yields_camera {
            self.rig.switch(CameraMode::Film);
        }
        let may_cut = self.rig.mode == CameraMode::Film;
        let shot = may_cut.then(|| self.live_camera.view(&self.scene, frame, aspect, seconds)).flatten();
        self.is_filmed = shot.map(|view| self.rig.cut_to(view)).is_some();
        let view = self.rig.viewpoint(&self.scene, self.watch.actor, aspect, seconds);
        let lens = Lens { view, screen, low, high, roll: 0.0 };
        let first_person_actor = self.rig.first_person_actor(self.watch.actor);
        let subject = self.rig.subject(self.watch.actor);
        let cuts_away = first_person_actor.is_none() && !self.is_filmed;
        let work = self.work().filter(|_| first_person_actor.is_none());
        let sees_inside = !self.is_assessed();
        let view = View {
            first_person_actor,
            subject,
            cuts_away,
            work: work.map_or(&[], std::slice::from_ref),
            sees_inside,
            ..View::new(&lens)
        };
        let drawing = self.scene.draw(&view);
        (lens, drawing)
    }

    /// The work that the lesson asks for, or else the work that is being done.
    pub fn work(&self) -> Option<&Work> {
        let is_shown = self.cutaway.chosen.is_none() && !self.is_editing && !self.is_filmed;
        work_camera::shown_work(&self.scene, self.frame(), self.watch.actor)
            .filter(|_| is_shown)
            .map(|(work, _)| work)
    }

    /// Gives the camera back to the lesson, with every assembly whole.
    pub fn go_to_work(&mut self) {
        self.cutaway.choose(None);
        self.rig.switch(CameraMode::Work);
    }

    fn is_assessed(&self) -> bool {
        self.frame().lesson.as_ref().is_some_and(|lesson| lesson.is_assessed)
    }

    pub fn send(&self, command: Command) {
        self.playback.transport.send(command);
    }

    pub fn send_watch(&self) {
        let Watch { actor, selected, all_relations } = self.watch;
        self.send(Command::Watch { actor, selected, all_relations });
    }

    /// The last frame that the run has sent.
    pub fn frame(&self) -> &Arc<Frame> {
        self.playback.frame()
    }

    pub fn stage(&self) -> &Arc<Stage> {
        &self.scene.stage
    }

    pub fn label(&self, thing: ThingId) -> &str {
        &self.stage().thing(thing).label
    }

    pub fn text<'a>(&'a self, id: &'a str) -> &'a str {
        self.stage().text(id)
    }

    pub fn text_with(&self, id: &str, values: &[(&str, &str)]) -> String {
        template::fill(self.text(id), values)
    }
}
