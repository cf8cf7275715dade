//! What the pointer is on, and what a click on the scene does.

use glam::{Vec2, Vec3};
use kiss3d::egui::{Pos2, Response, Ui};
use storm_protocol::{Command, Spot, ThingId};
use storm_scene::{Drawing, Lens, Ray};

use super::Viewer;

/// Scenery that is lower than this, such as paint or a mat, counts as ground.
const FLAT: f32 = 0.03;
/// Limits a click on the ground, since near the horizon one pixel covers a long distance.
const FARTHEST_WALK: f32 = 200.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pointed {
    Thing(ThingId),
    Ground(Vec3),
}

impl Viewer {
    /// `named` is the thing whose label is under the pointer.
    pub(super) fn handle_pointer(
        &mut self,
        ui: &Ui,
        area: &Response,
        named: Option<ThingId>,
        lens: &Lens,
        drawing: &Drawing,
    ) {
        let is_clicked = area.clicked() || area.secondary_clicked();
        let at = if is_clicked {
            area.interact_pointer_pos()
        } else {
            area.hover_pos().filter(|_| !area.dragged())
        };
        let under = |at: Pos2| {
            self.under(lens.ray_through(Vec2::new(at.x, at.y) * ui.pixels_per_point()), lens, drawing)
        };
        self.pointed = at.and_then(|at| named.map(Pointed::Thing).or_else(|| under(at)));
        let Some(at) = at.filter(|_| is_clicked) else { return };
        if self.place(self.spot(
            lens.ray_through(Vec2::new(at.x, at.y) * ui.pixels_per_point()),
            lens,
            drawing,
        )) {
            return;
        }
        match self.pointed {
            pointed if self.editor.is_open => {
                self.watch.selected =
                    if let Some(Pointed::Thing(thing)) = pointed { Some(thing) } else { None };
            }
            Some(Pointed::Thing(thing)) => self.open_popup(thing, at),
            // A click that dismisses a menu does nothing else.
            _ if self.popup.is_some() => self.close_popup(),
            Some(Pointed::Ground(spot)) if area.clicked() && self.watch.actor.is_some() => {
                self.playback.send(Command::Go(spot));
                self.has_acted = true;
            }
            _ => self.watch.selected = None,
        }
    }

    /// Where the editor would place an object.
    fn spot(&self, ray: Ray, lens: &Lens, drawing: &Drawing) -> Option<Spot> {
        match self.under(ray, lens, drawing)? {
            Pointed::Ground(position) => Some(Spot { position, on: None }),
            Pointed::Thing(thing) => Some(Spot {
                position: ray.at(self.scene.pick(drawing, ray, lens.pixel_angle())?.1),
                on: Some(thing),
            }),
        }
    }

    fn under(&self, ray: Ray, lens: &Lens, drawing: &Drawing) -> Option<Pointed> {
        let hit = self
            .scene
            .pick(drawing, ray, lens.pixel_angle())
            .map(|(thing, distance)| (self.scene.stage.click_target(thing), distance));
        let thing = hit.filter(|(thing, distance)| {
            !self.scene.stage.thing(*thing).is_inert || ray.at(*distance).y > FLAT
        });
        let distance = -ray.origin.y / ray.direction.y;
        let ground = (0.0..FARTHEST_WALK).contains(&distance).then(|| Pointed::Ground(ray.at(distance)));
        thing.map(|(thing, _)| Pointed::Thing(thing)).or(ground)
    }
}
