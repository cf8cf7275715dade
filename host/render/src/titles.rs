//! The text on a picture: the caption, the place, and the names of whoever is in the step.

use glam::Vec3;
use kiss3d::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, vec2};
use storm_protocol::{StoryScene, ThingId};
use storm_scene::{Lens, Ray, Scene};

const BACKING: Color32 = Color32::from_black_alpha(185);
const NAMES: Color32 = Color32::from_rgb(0xff, 0xd9, 0x7a);

struct Titles<'a> {
    painter: &'a Painter,
    area: Rect,
    taken: Vec<Rect>,
}

impl Titles<'_> {
    /// `share` is the text's size as a fraction of the picture's height. With `yields`, text that would cover
    /// other text is left out.
    fn write(
        &mut self,
        text: &str,
        (align, at): (Align2, Pos2),
        (share, color): (f32, Color32),
        yields: bool,
    ) {
        let size = (share * self.area.height().min(self.area.width() * 0.6)).max(9.0);
        let galley = self.painter.layout(
            text.replace(char::is_control, " "),
            FontId::proportional(size),
            color,
            0.9 * self.area.width(),
        );
        let rect = align.anchor_size(at, galley.size() + vec2(0.7, 0.2) * size);
        if !yields
            || (self.area.contains_rect(rect) && self.taken.iter().all(|other| !other.intersects(rect)))
        {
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
    let (margin, label) = (0.035 * area.height(), |thing: ThingId| scene.stage.thing(thing).label.as_str());
    let caption = notice
        .map(|text| (text, Color32::from_rgb(0xff, 0xa3, 0x94)))
        .or(showing.map(|showing| (showing.caption.as_str(), Color32::WHITE)));
    if let Some((text, color)) = caption.filter(|(text, _)| !text.is_empty()) {
        titles.write(
            text,
            (Align2::CENTER_BOTTOM, area.center_bottom() - vec2(0.0, margin)),
            (0.055, color),
            false,
        );
    }
    if let Some(place) = place {
        titles.write(
            label(place),
            (Align2::LEFT_TOP, area.left_top() + vec2(margin, margin)),
            (0.05, NAMES),
            false,
        );
    }
    // A mount's name would cover its rider.
    let mount = showing
        .and_then(|showing| scene.body(showing.agent)?.carrier)
        .and_then(|seat| scene.stage.thing(seat).owner);
    let is_apart = |thing: &&ThingId| scene.body(**thing).is_some() && Some(**thing) != mount;
    for thing in showing.into_iter().flat_map(|showing| &showing.named).filter(is_apart) {
        let is_figure = scene.is_figure(*thing);
        let top = if is_figure {
            scene.head(*thing) + Vec3::Y * 0.24
        } else {
            scene.anchor(*thing) + Vec3::Y * 0.03
        };
        let is_seen = top.distance(lens.view.eye) < lens.distance() + 8.0
            && !scene.is_hidden(*thing, Ray { origin: lens.view.eye, direction: top - lens.view.eye });
        if let Some(at) = lens.pixel_of(top).filter(|_| is_seen) {
            let style: (f32, Color32) = if is_figure { (0.036, NAMES) } else { (0.03, Color32::WHITE) };
            titles.write(
                label(*thing),
                (Align2::CENTER_BOTTOM, Pos2::new(at.x, at.y) / painter.pixels_per_point()),
                style,
                true,
            );
        }
    }
}
