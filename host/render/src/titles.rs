//! The text on a picture: the caption, the place, and the names of whoever is in the step.

use glam::Vec3;
use kiss3d::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, vec2};
use storm_protocol::{StoryScene, ThingId};
use storm_scene::{Lens, Scene};

const BACKING: Color32 = Color32::from_black_alpha(185);
const NAMES: Color32 = Color32::from_rgb(0xff, 0xd9, 0x7a);
const NOTICE: Color32 = Color32::from_rgb(0xff, 0xa3, 0x94);

struct Titles<'a> {
    painter: &'a Painter,
    area: Rect,
    taken: Vec<Rect>,
}

impl Titles<'_> {
    /// `share` is the text's size as a fraction of the picture's height. With `yields`, text that would cover
    /// other text is left out.
    fn write(&mut self, text: &str, align: Align2, at: Pos2, (share, color): (f32, Color32), yields: bool) {
        let size = (share * self.area.height().min(self.area.width() * 0.6)).max(9.0);
        let line = text.replace(char::is_control, " ");
        let galley = self.painter.layout(line, FontId::proportional(size), color, 0.9 * self.area.width());
        let rect = align.anchor_size(at, galley.size() + vec2(0.7, 0.2) * size);
        let fits = self.area.contains_rect(rect) && self.taken.iter().all(|other| !other.intersects(rect));
        if fits || !yields {
            self.painter.rect_filled(rect, 0.2 * size, BACKING);
            self.painter.galley(rect.center() - galley.size() / 2.0, galley, color);
            self.taken.push(rect);
        }
    }
}

/// Paints the titles. A `notice` replaces the caption.
pub fn paint_titles(
    painter: &Painter,
    (scene, lens): (&Scene, &Lens),
    showing: Option<&StoryScene>,
    place: Option<ThingId>,
    notice: Option<&str>,
) {
    let area = painter.clip_rect();
    let mut titles = Titles { painter, area, taken: Vec::new() };
    let margin = 0.035 * area.height();
    let label = |thing: ThingId| scene.stage.thing(thing).label.as_str();
    let caption = notice.or(showing.map(|showing| showing.caption.as_str()));
    if let Some(text) = caption.filter(|text| !text.is_empty()) {
        let style = (0.055, if notice.is_some() { NOTICE } else { Color32::WHITE });
        titles.write(text, Align2::CENTER_BOTTOM, area.center_bottom() - vec2(0.0, margin), style, false);
    }
    if let Some(place) = place {
        let corner = area.left_top() + vec2(margin, margin);
        titles.write(label(place), Align2::LEFT_TOP, corner, (0.05, NAMES), false);
    }
    // A mount's name would cover its rider.
    let seat = showing.and_then(|showing| scene.body(showing.agent)?.carrier);
    let mount = seat.and_then(|seat| scene.stage.thing(seat).owner);
    let is_apart = |thing: &&ThingId| scene.body(**thing).is_some() && Some(**thing) != mount;
    for thing in showing.into_iter().flat_map(|showing| &showing.named).filter(is_apart) {
        let (top, style) = match scene.is_figure(*thing) {
            true => (scene.head(*thing) + Vec3::Y * 0.24, (0.036, NAMES)),
            false => (scene.anchor(*thing) + Vec3::Y * 0.03, (0.03, Color32::WHITE)),
        };
        let eye = lens.view.eye;
        let is_seen = top.distance(eye) < lens.distance() + 8.0 && !scene.is_hidden(*thing, eye, top);
        if let Some(pixel) = lens.pixel_of(top).filter(|_| is_seen) {
            let at = Pos2::new(pixel.x, pixel.y) / painter.pixels_per_point();
            titles.write(label(*thing), Align2::CENTER_BOTTOM, at, style, true);
        }
    }
}
