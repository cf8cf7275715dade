//! Chooses the text over the scene: names, banners, and a story's caption.

use glam::{Vec2, Vec3};
use storm_protocol::{Entry, StoryScene, TICKS_PER_SECOND, ThingId, Tone};

use super::Player;
use super::work_camera::unheld_subjects;
use crate::{CalloutKind, Drawing, Lens};

/// Only this many things get name tags, nearest first.
const NAMES_AT_MOST: usize = 40;
const NEWS_TICKS: u64 = 5 * TICKS_PER_SECOND as u64;

/// A callout with its place on the screen, in pixels.
pub struct ScreenCallout {
    pub kind: CalloutKind,
    pub thing: ThingId,
    pub text: String,
    pub at: Vec2,
    pub clearance: f32,
}

/// Points from the edge of the picture towards a thing that is outside it.
pub struct Signpost {
    pub thing: ThingId,
    /// A unit vector from the picture's centre, with Y down.
    pub direction: Vec2,
}

impl Signpost {
    /// Where the signpost's line leaves a box on the screen.
    pub fn place_in(&self, [low, high]: [Vec2; 2]) -> Vec2 {
        low.midpoint(high) + self.direction * ((high - low) / 2.0 / self.direction.abs()).min_element()
    }
}

impl Player {
    /// The callouts of the lesson's work that are in the picture.
    pub fn callouts(&self, lens: &Lens) -> Vec<ScreenCallout> {
        let callouts = self.work().into_iter().flat_map(|work| self.scene.callouts(work));
        let on_screen = callouts.filter_map(|callout| {
            let at = lens.pixel_of(callout.anchor.centre).filter(|_| lens.shows(callout.anchor.centre))?;
            let clearance =
                callout.anchor.radius / lens.view.eye.distance(callout.anchor.centre) / lens.pixel_angle();
            Some(ScreenCallout {
                kind: callout.kind,
                thing: callout.thing,
                text: callout.text,
                at,
                clearance,
            })
        });
        on_screen.collect()
    }

    /// The way to the lesson's work, or else to its step, if that is out of the picture.
    pub fn signpost(&self, lens: &Lens) -> Option<Signpost> {
        let subjects = unheld_subjects(&self.scene, self.frame()).into_iter();
        let places: Vec<_> = match self.work() {
            Some(work) => vec![(work.site.unwrap_or(work.part), self.scene.work_region(work).centre)],
            None => subjects.map(|thing| (thing, self.scene.sphere_of(thing).centre)).collect(),
        };
        let (thing, place) =
            places.first().filter(|_| !places.iter().any(|(_, place)| lens.shows(*place)))?;
        let seen = lens.rotation().inverse() * (*place - lens.view.eye);
        Some(Signpost { thing: *thing, direction: Vec2::new(seen.x, -seen.y).normalize_or(Vec2::Y) })
    }

    /// The things in sight that are neither parts nor inert, with their anchors. Actors come first.
    pub fn named(&self, lens: &Lens, drawing: &Drawing) -> Vec<(ThingId, Vec3)> {
        let is_unheld = |thing: ThingId| self.scene.body(thing).is_some_and(|body| !body.is_held);
        let wearer = self.rig.first_person_actor(self.watch.actor);
        let things = self.stage().all().filter(|(_, thing)| thing.owner.is_none() && !thing.is_inert);
        let things = things.map(|(id, _)| id).filter(|id| is_unheld(*id) && Some(*id) != wearer);
        let mut seen: Vec<_> = things.map(|id| (id, self.scene.anchor(id))).collect();
        seen.retain(|(_, anchor)| lens.shows(*anchor));
        let distance = |anchor: Vec3| anchor.distance(lens.view.target);
        seen.sort_by(|one, other| distance(one.1).total_cmp(&distance(other.1)));
        seen.truncate(NAMES_AT_MOST);
        seen.retain(|(thing, anchor)| !self.scene.is_hidden(*thing, lens.view.eye, *anchor));
        seen.retain(|(thing, _)| !self.scene.is_covered(*thing, lens.view.eye, drawing));
        // In a fixed order, so that tags do not swap places as things move.
        seen.sort_by_key(|(thing, _)| (!self.stage().actors.contains(thing), *thing));
        seen
    }

    /// The story's step that is under way, and a recent failure that replaces its caption.
    pub fn titles(&self) -> (Option<&StoryScene>, Option<&str>) {
        let tick = self.frame().tick;
        let is_current = |showing: &&StoryScene| showing.from <= tick && showing.is_due(tick as f64);
        let is_failure = |entry: &&Entry| entry.tone == Tone::Trouble && entry.tick + 2 * NEWS_TICKS > tick;
        let failure = self.playback.past().last().filter(is_failure);
        (self.live_camera.showing().filter(is_current), failure.and_then(|entry| entry.text.lines().last()))
    }

    /// Whether the run shows a script or its own past.
    fn is_watching(&self) -> bool {
        self.frame().clock.is_scripted || self.frame().tick < self.frame().clock.last
    }

    /// Problems, notices and the script's heading, from the top down.
    pub fn top_banners(&self) -> impl Iterator<Item = (&str, Tone)> {
        let frame = self.frame();
        let lead = frame.troubles.first().map(|_| "Not reloaded: the version before goes on.");
        let errors = frame.troubles.iter().chain(&self.stage().problems).take(3).map(String::as_str);
        let problems = lead.into_iter().chain(errors).map(|problem| (problem, Tone::Trouble));
        let heading = self.playback.past().iter().rfind(|entry| entry.tone == Tone::Heading);
        let heading = heading.filter(|_| self.is_watching()).map(|entry| &entry.text);
        problems.chain(frame.notices.iter().chain(heading).map(|text| (text.as_str(), Tone::Heading)))
    }

    /// Advice and recent log entries, from the bottom up.
    pub fn bottom_banners(&self) -> Vec<(String, Tone)> {
        let frame = self.frame();
        let mut banners = Vec::new();
        if frame.clock.is_paused && frame.clock.is_looking_back {
            banners.push((self.text("past").to_owned(), Tone::Action));
        }
        let is_watching = self.is_watching() || frame.lesson.as_ref().is_some_and(|lesson| lesson.is_watched);
        if let Some(actor) = self.watch.actor.filter(|_| !self.has_acted && !is_watching && !self.is_editing)
        {
            banners.push((self.text_with("first-advice", &[("actor", self.label(actor))]), Tone::Action));
        }
        let fresh =
            self.playback.past().iter().rev().take_while(|entry| entry.tick + NEWS_TICKS > frame.tick);
        let news = fresh.filter(|entry| matches!(entry.tone, Tone::Notice | Tone::Trouble)).take(2);
        banners.extend(news.map(|entry| (entry.text.clone(), entry.tone)));
        banners
    }
}
