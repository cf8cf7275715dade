//! What a technician's screen shows, in the window and in the page alike: the groups of a menu and its place,
//! the hands, the list of things, the latest message, and the stops of a dial.

use glam::Vec2;
use storm_protocol::{Entry, MenuItem, TICKS_PER_SECOND, ThingId, Tone};

use super::Player;
use crate::Lens;

const MESSAGE_TICKS: u64 = 10 * TICKS_PER_SECOND as u64;
/// The space between a menu and its thing, in points.
const GAP: f32 = 14.0;
/// A menu scrolls in order to keep clear of its thing, but is not made lower than this, in points.
const LOWEST_MENU: f32 = 130.0;
/// A dial has at least this many stops.
const DIAL_STOPS: f64 = 50.0;

/// A menu's items, in the order in which a technician meets them.
#[derive(Default)]
pub struct MenuGroups<'a> {
    pub first: Vec<&'a MenuItem>,
    /// These are possible too, and are behind "More".
    pub more: Vec<&'a MenuItem>,
    /// These are behind "Not now".
    pub refused: Vec<&'a MenuItem>,
}

impl<'a> MenuGroups<'a> {
    pub fn of(items: &'a [MenuItem]) -> Self {
        let mut groups = Self::default();
        for item in items {
            match (&item.line, item.is_folded) {
                (None, _) => groups.refused.push(item),
                (Some(_), true) => groups.more.push(item),
                (Some(_), false) => groups.first.push(item),
            }
        }
        groups
    }
}

pub struct Hand<'a> {
    pub label: &'a str,
    pub held: Option<ThingId>,
    /// The held thing's label, or else that the hand is free or busy.
    pub words: &'a str,
}

/// A whole thing in the list of things, with those of its parts that have a menu.
pub struct ListedThing {
    pub thing: ThingId,
    pub parts: Vec<ThingId>,
}

impl Player {
    /// The chosen actor's hands.
    pub fn hands(&self) -> Vec<Hand<'_>> {
        let hands = self.watch.actor.map_or(&[][..], |actor| &self.stage().thing(actor).hands);
        let resources = self.frame().resources.iter();
        resources
            .filter(|resource| hands.iter().any(|(hand, _)| *hand == resource.thing))
            .map(|resource| Hand {
                label: &resource.label,
                held: resource.held,
                words: resource.held.map_or_else(|| self.text(&resource.state), |held| self.label(held)),
            })
            .collect()
    }

    /// Everything that a click could open a useful menu for, whether or not it is in sight. It is sorted by
    /// label, since an author's order may give away the order of the steps.
    pub fn listed_things(&self) -> Vec<ListedThing> {
        let stage = self.stage();
        let mut listed: Vec<ListedThing> = Vec::new();
        for (id, _) in stage.all().filter(|(id, thing)| !thing.is_inert && self.frame().body(*id).is_some()) {
            let whole = stage.with_owners(id).last().unwrap_or(id);
            let is_hand = stage.thing(whole).hands.iter().any(|(hand, _)| *hand == id);
            match listed.last_mut().filter(|last| last.thing == whole) {
                Some(_) if is_hand => {}
                Some(last) => last.parts.push(id),
                None => listed.push(ListedThing { thing: id, parts: Vec::new() }),
            }
        }
        listed.sort_by_cached_key(|entry| self.label(entry.thing).to_lowercase());
        listed
    }

    /// The newest entry of the log that tells the trainee something, for as long as it is news.
    pub fn latest_message(&self) -> Option<&Entry> {
        let recent = self.playback.past().iter().rev();
        let mut recent = recent.take_while(|entry| entry.tick + MESSAGE_TICKS > self.frame().tick);
        recent.find(|entry| !matches!(entry.tone, Tone::Heading | Tone::Action))
    }

    /// The corners of the box around a thing on the screen, in pixels. None if it is behind the camera.
    pub fn screen_box(&self, thing: ThingId, lens: &Lens) -> Option<[Vec2; 2]> {
        let corners = self.scene.whole_bounds(thing).corners().into_iter();
        let pixels = corners.filter_map(|corner| lens.pixel_of(corner));
        pixels.map(|pixel| [pixel; 2]).reduce(|[low, high], [pixel, _]| [low.min(pixel), high.max(pixel)])
    }
}

/// Returns the corners of a menu of this `size` within `area`, clear of the box around its `thing`. The menu
/// may be given less height than it asks for, and must then scroll. If the thing leaves no room, the menu keeps
/// clear of the point `at` which the thing was clicked. All are in points.
pub fn place_menu(size: Vec2, thing: [Vec2; 2], at: Vec2, area: [Vec2; 2]) -> [Vec2; 2] {
    let [low, high] = area;
    let size = size.min(high - low);
    let beside = |[thing_low, thing_high]: [Vec2; 2]| {
        let before = (thing_low - GAP).min(high);
        let after = (thing_high + GAP).max(low);
        let rooms = [
            [low.with_x(after.x), high],
            [low, high.with_x(before.x)],
            [low.with_y(after.y), high],
            [low, high.with_y(before.y)],
        ];
        let height = |[low, high]: &[Vec2; 2]| size.y.min(high.y - low.y);
        let fits =
            |room: &[Vec2; 2]| room[1].x - room[0].x >= size.x && height(room) >= size.y.min(LOWEST_MENU);
        // Of equally high rooms, `max_by` takes the last.
        let room = rooms
            .into_iter()
            .rev()
            .filter(fits)
            .max_by(|one, other| height(one).total_cmp(&height(other)))?;
        let size = size.with_y(height(&room));
        let corner =
            (at - Vec2::new(size.x / 2.0, size.y.min(LOWEST_MENU) / 2.0)).min(room[1] - size).max(room[0]);
        Some([corner, corner + size])
    };
    beside(thing).or_else(|| beside([at - GAP, at + GAP])).unwrap_or([high - size, high])
}

/// The distance between the stops of a dial: 1, 2 or 5 times a power of ten.
pub fn dial_step([low, high]: [f64; 2]) -> f64 {
    let widest = (high - low).abs() / DIAL_STOPS;
    let millionths = (0..18).flat_map(|power| [1, 2, 5].map(|factor| factor * 10_u64.pow(power)));
    millionths.map(|step| step as f64 / 1e6).take_while(|step| *step <= widest).last().unwrap_or(1.0)
}

/// The stop of a dial that is nearest to a value, as the bare number that is sent.
pub fn dial_stop(value: f64, range: [f64; 2]) -> String {
    let step = dial_step(range);
    let decimals = step.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
    // Adding zero turns a negative zero into a plain one.
    let stop = ((value / step).round() * step).max(range[0]).min(range[1]) + 0.0;
    format!("{stop:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_menu_stays_in_the_area_and_off_its_thing() {
        let size = Vec2::new(300.0, 420.0);
        for screen in [Vec2::new(1200.0, 700.0), Vec2::new(390.0, 600.0), Vec2::new(700.0, 250.0)] {
            for cell in 0..100 {
                let at = screen * Vec2::new((cell % 10) as f32 + 0.5, (cell / 10) as f32 + 0.5) / 10.0;
                let [low, high] = place_menu(size, [at - 25.0, at + 25.0], at, [Vec2::ZERO, screen]);
                assert!(low.min_element() >= 0.0 && high.cmple(screen + 0.01).all(), "{at} in {screen}");
                assert!(high.cmple(at - 25.0).any() || low.cmpge(at + 25.0).any(), "{at} in {screen}");
            }
        }
    }

    #[test]
    fn a_menu_keeps_off_the_clicked_point_of_a_thing_that_fills_the_screen() {
        let area = [Vec2::ZERO, Vec2::new(800.0, 600.0)];
        let [_, high] = place_menu(Vec2::splat(300.0), area, Vec2::new(700.0, 300.0), area);
        assert!(high.x < 700.0);
    }

    #[test]
    fn a_dial_stops_at_round_numbers_within_its_range() {
        assert_eq!(dial_stop(61.3, [0.0, 150.0]), "62");
        assert_eq!(dial_stop(0.3049, [0.0, 1.0]), "0.30");
        assert_eq!(dial_stop(-0.01, [-5.0, 5.0]), "0.0");
        assert_eq!(dial_stop(999.0, [0.0, 150.0]), "150");
        assert_eq!(dial_stop(3.0, [2.0, 2.0]), "2");
    }
}
