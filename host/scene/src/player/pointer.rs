//! What the pointer is on, how that is marked, and what a click on the scene does.

use glam::{Affine3A, Vec2, Vec3};
use storm_protocol::{Color, Command, Edit, Primitive, Spot, ThingId};

use super::Player;
use crate::{Drawing, Lens};

/// Scenery that is lower than this, such as paint or a mat, counts as ground.
const FLAT: f32 = 0.03;
/// Limits a click on the ground, since near the horizon one pixel covers a long distance.
const FARTHEST_WALK: f32 = 200.0;
const RING_COLOR: Color = [0xff, 0xc2, 0x3d];

#[derive(Clone, Copy, PartialEq)]
pub enum Pointed {
    Thing(ThingId),
    Ground(Vec3),
}

/// What an author is about to place: a new object of this type, or an existing one.
#[derive(Clone, PartialEq)]
pub enum Placement {
    New(String),
    Moved(ThingId),
}

impl Player {
    /// The point of a thing or of the ground that a pixel shows.
    pub fn spot_at(&self, pixel: Vec2, lens: &Lens, drawing: &Drawing) -> Option<Spot> {
        let ray = lens.ray_through(pixel);
        if let Some((thing, distance)) = self.scene.pick(drawing, ray, lens.pixel_angle()) {
            let thing = self.stage().click_target(thing);
            if !self.stage().thing(thing).is_inert || ray.at(distance).y > FLAT {
                return Some(Spot { position: ray.at(distance), on: Some(thing) });
            }
        }
        let distance = -ray.origin.y / ray.direction.y;
        (0.0..FARTHEST_WALK).contains(&distance).then(|| Spot { position: ray.at(distance), on: None })
    }

    /// `named` is the thing whose label is under the pointer. It wins over the spot behind it.
    pub fn point_at(&mut self, spot: Option<&Spot>, named: Option<ThingId>) {
        let behind = spot.map(|spot| spot.on.map_or(Pointed::Ground(spot.position), Pointed::Thing));
        self.pointed = named.map(Pointed::Thing).or(behind);
    }

    /// Clicks on what was last pointed at. A menu opens `at` this position, and only the primary button walks.
    pub fn click(&mut self, spot: Option<Spot>, at: [f32; 2], is_primary: bool) {
        match (self.placement.take(), spot, self.pointed) {
            (Some(Placement::New(kind)), Some(spot), _) => self.send(Command::Edit(Edit::Add(kind, spot))),
            (Some(Placement::Moved(id)), Some(spot), _) => self.send(Command::Edit(Edit::Move(id, spot))),
            (Some(_), None, _) => {}
            (.., Some(Pointed::Thing(thing))) if self.is_editing => self.watch.selected = Some(thing),
            _ if self.is_editing => self.watch.selected = None,
            (.., Some(Pointed::Thing(thing))) => self.open_popup(thing, at),
            // A click that dismisses a menu does nothing else.
            _ if self.popup.is_some() => self.close_popup(),
            (.., Some(Pointed::Ground(position))) if is_primary && self.watch.actor.is_some() => {
                self.send(Command::Go(position));
                self.has_acted = true;
            }
            _ => self.watch.selected = None,
        }
    }

    /// The thing that the tutor points at.
    pub fn hinted_thing(&self) -> Option<ThingId> {
        self.frame().lesson.as_ref()?.highlight.filter(|thing| self.scene.body(*thing).is_some())
    }

    /// The point at which a ring marks a thing: where the lesson's work is on it, or else its centre.
    pub fn ring_centre(&self, thing: ThingId) -> Vec3 {
        match self.work().filter(|work| work.site.unwrap_or(work.part) == thing) {
            Some(work) => self.scene.work_region(work).centre,
            None => self.scene.own_bounds(thing).unwrap_or_else(|| self.scene.whole_bounds(thing)).centre(),
        }
    }

    /// How much brighter a thing is drawn, in tenths.
    pub fn highlight(&self, thing: ThingId) -> u8 {
        let meant = self.stage().click_target(thing);
        let is_lit = self.pointed == Some(Pointed::Thing(meant))
            || self.hinted_thing() == Some(meant)
            || self.popup.iter().any(|popup| popup.thing == meant || popup.previewed.contains(&meant));
        let thing = self.stage().thing(meant);
        // A large thing needs only a faint highlight.
        if is_lit && !thing.is_inert { 1 + 3 * u8::from(thing.size.max_element() < 0.5) } else { 0 }
    }

    /// Draws rings under the chosen actor, and where a click would send them.
    pub fn mark_ground(&self, drawing: &mut Drawing) {
        let is_marked = |actor: &ThingId| !self.is_filmed && self.scene.body(*actor).is_some();
        let Some(actor) = self.watch.actor.filter(is_marked) else { return };
        let mut ring = |centre: Vec3, width: f32| {
            let mut pen = drawing.pen(None, Affine3A::from_translation(centre));
            pen.glowing().shape(Primitive::Torus, [width, 0.03, width], Vec3::ZERO, RING_COLOR);
        };
        let width = 1.5 * self.stage().thing(actor).size.with_y(0.2).max_element();
        ring(self.scene.root_pose(actor).position, width);
        if let Some(Pointed::Ground(position)) = self.pointed {
            ring(position, 0.3);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, mpsc};

    use storm_protocol::{Link, Stage, Thing};

    use super::*;
    use crate::Angle;

    #[test]
    fn a_click_on_the_ground_first_dismisses_the_menu_and_then_walks() {
        let (commands, sent) = mpsc::channel();
        let link = Link { commands, updates: mpsc::channel().1 };
        let stage = Stage { things: vec![Thing::default()], actors: vec![ThingId(0)], ..Stage::default() };
        let mut player = Player::new(Box::new(link), Arc::new(stage), Arc::default(), Angle::Opening);
        let mut click = |named| {
            let spot = Spot { position: Vec3::X, on: None };
            player.point_at(Some(&spot), named);
            player.click(Some(spot), [0.0; 2], true);
            sent.try_iter().last()
        };
        assert!(matches!(click(Some(ThingId(0))), Some(Command::Ask(Some(ThingId(0))))));
        assert!(matches!(click(None), Some(Command::Ask(None))));
        assert!(matches!(click(None), Some(Command::Go(Vec3::X))));
    }
}
