//! The text on a picture: the caption, the headings, the names of whoever is in the step, and the callouts.

use glam::{Vec2, Vec3};
use kiss3d::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};
use storm_protocol::{StoryScene, ThingId, Work};
use storm_scene::{LabelLayout, Lens, PlacedLabel, Scene, Sphere};

const BACKING: Color32 = Color32::from_black_alpha(200);
const NAMES: Color32 = Color32::from_rgb(0xff, 0xd9, 0x7a);
const NOTICE: Color32 = Color32::from_rgb(0xff, 0xa3, 0x94);
const RESULT: Color32 = Color32::from_rgb(0xa6, 0xf0, 0xb8);
const WARNING: Color32 = Color32::from_rgb(0xff, 0xc8, 0x1f);
const INK: Color32 = Color32::from_rgb(0x18, 0x22, 0x2b);
/// The share of the picture's height that a caption may take before its letters are made smaller.
const TALLEST_CAPTION: f32 = 0.3;
const SMALLEST_TEXT: f32 = 9.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptionStyle {
    Plain,
    /// A film's title, or a chapter's.
    Title,
    Warning,
    /// A reading or an answer.
    Result,
    /// Why the run has failed.
    Notice,
}

/// What is written on one picture.
#[derive(Clone, Copy, Default)]
pub struct Titles<'a> {
    pub caption: Option<(&'a str, CaptionStyle)>,
    /// The step whose people and things get their names above them.
    pub named: Option<&'a StoryScene>,
    pub place: Option<ThingId>,
    pub heading: Option<&'a str>,
    pub counter: Option<&'a str>,
    /// The work that gets callouts.
    pub work: Option<&'a Work>,
    /// Something else is drawn here, which no callout may cover.
    pub reserved: Option<[Vec2; 2]>,
}

#[derive(Clone, Copy)]
struct Style {
    /// The text's size, as a fraction of the picture's height.
    share: f32,
    color: Color32,
    backing: Color32,
}

fn style(share: f32, color: Color32) -> Style {
    Style { share, color, backing: BACKING }
}

fn point(at: Vec2) -> Pos2 {
    Pos2::new(at.x, at.y)
}

fn corners(rect: Rect) -> [Vec2; 2] {
    [rect.min, rect.max].map(|corner| Vec2::new(corner.x, corner.y))
}

/// Places a label of a size in pixels beside a sphere. Also returns the pixel at which its leader line ends.
pub fn place_label(
    layout: &mut LabelLayout,
    lens: &Lens,
    sphere: Sphere,
    size: Vec2,
) -> Option<(PlacedLabel, Vec2)> {
    let is_in_picture = |pixel: &Vec2| pixel.cmpge(lens.low).all() && pixel.cmple(lens.high).all();
    let anchor = lens.pixel_of(sphere.centre).filter(is_in_picture)?;
    let radius = sphere.radius / lens.view.eye.distance(sphere.centre) / lens.pixel_angle();
    Some((layout.place(size, anchor, radius + 0.6 * size.y)?, anchor))
}

struct Sheet<'a> {
    painter: &'a Painter,
    area: Rect,
    taken: Vec<Rect>,
}

impl Sheet<'_> {
    fn text_size(&self, share: f32) -> f32 {
        (share * self.area.height().min(self.area.width() * 0.6)).max(SMALLEST_TEXT)
    }

    /// With `yields`, text that would cover other text is left out.
    fn write(&mut self, text: &str, align: Align2, at: Pos2, style: Style, yields: bool) {
        let line = text.replace(char::is_control, " ");
        let lay_out = |size| {
            self.painter.layout(
                line.clone(),
                FontId::proportional(size),
                style.color,
                0.9 * self.area.width(),
            )
        };
        let mut size = self.text_size(style.share);
        while size > SMALLEST_TEXT && lay_out(size).size().y > TALLEST_CAPTION * self.area.height() {
            size *= 0.85;
        }
        let galley = lay_out(size);
        let rect = align.anchor_size(at, galley.size() + vec2(0.7, 0.2) * size);
        let fits = self.area.contains_rect(rect) && self.taken.iter().all(|other| !other.intersects(rect));
        if fits || !yields {
            self.painter.rect_filled(rect, 0.2 * size, style.backing);
            self.painter.galley(rect.center() - galley.size() / 2.0, galley, style.color);
            self.taken.push(rect);
        }
    }

    fn write_caption(&mut self, text: &str, kind: CaptionStyle, margin: f32) {
        let (style, rise) = match kind {
            CaptionStyle::Plain => (style(0.055, Color32::WHITE), margin),
            CaptionStyle::Title => (style(0.09, Color32::WHITE), 3.0 * margin),
            CaptionStyle::Warning => (Style { share: 0.06, color: INK, backing: WARNING }, 1.5 * margin),
            CaptionStyle::Result => (style(0.055, RESULT), margin),
            CaptionStyle::Notice => (style(0.055, NOTICE), margin),
        };
        if kind == CaptionStyle::Warning {
            self.painter.rect_stroke(self.area, 0.0, Stroke::new(0.45 * margin, WARNING), StrokeKind::Inside);
        }
        self.write(text, Align2::CENTER_BOTTOM, self.area.center_bottom() - vec2(0.0, rise), style, false);
    }

    fn write_names(&mut self, showing: &StoryScene, scene: &Scene, lens: &Lens) {
        // A mount's name would cover its rider.
        let seat = scene.body(showing.agent).and_then(|body| body.carrier);
        let mount = seat.and_then(|seat| scene.stage.thing(seat).owner);
        let is_apart = |thing: &&ThingId| scene.body(**thing).is_some() && Some(**thing) != mount;
        for thing in showing.named.iter().filter(is_apart) {
            let (top, style) = match scene.is_figure(*thing) {
                true => (scene.head(*thing) + Vec3::Y * 0.24, style(0.036, NAMES)),
                false => (scene.anchor(*thing) + Vec3::Y * 0.03, style(0.03, Color32::WHITE)),
            };
            let eye = lens.view.eye;
            let is_seen = top.distance(eye) < lens.distance() + 8.0 && !scene.is_hidden(*thing, eye, top);
            if let Some(pixel) = lens.pixel_of(top).filter(|_| is_seen) {
                let at = point(pixel) / self.painter.pixels_per_point();
                self.write(&scene.stage.thing(*thing).label, Align2::CENTER_BOTTOM, at, style, true);
            }
        }
    }

    fn write_callouts(&self, work: &Work, scene: &Scene, lens: &Lens, margin: f32) {
        let lens = lens.scaled(Vec2::splat(self.painter.pixels_per_point().recip()));
        let mut layout = LabelLayout::new(corners(self.area.shrink(margin)));
        self.taken.iter().for_each(|rect| layout.keep_clear(corners(*rect)));
        let size = self.text_size(0.04);
        let line = |width: f32, color| Stroke::new((width * size).max(1.0), color);
        for callout in scene.callouts(work) {
            let text = callout.text.replace(char::is_control, " ");
            let galley = self.painter.layout(text, FontId::proportional(size), INK, 0.4 * self.area.width());
            let padded = Vec2::new(galley.size().x + 0.7 * size, galley.size().y + 0.25 * size);
            let Some((label, anchor)) = place_label(&mut layout, &lens, callout.anchor, padded) else {
                continue;
            };
            let leader = [label.leader_start, anchor].map(point);
            self.painter.line_segment(leader, line(0.16, Color32::WHITE));
            self.painter.line_segment(leader, line(0.06, INK));
            self.painter.circle(leader[1], 0.15 * size, INK, line(0.05, Color32::WHITE));
            let rect = Rect::from_min_max(point(label.rectangle[0]), point(label.rectangle[1]));
            self.painter.rect(rect, 0.2 * size, Color32::WHITE, line(0.05, INK), StrokeKind::Middle);
            self.painter.galley(rect.center() - galley.size() / 2.0, galley, INK);
        }
    }
}

pub fn paint_titles(painter: &Painter, (scene, lens): (&Scene, &Lens), titles: &Titles<'_>) {
    let area = painter.clip_rect();
    let reserved = titles.reserved.map(|[low, high]| Rect::from_min_max(point(low), point(high)));
    let mut sheet = Sheet { painter, area, taken: Vec::from_iter(reserved) };
    let margin = 0.035 * area.height();
    let corner = area.left_top() + vec2(margin, margin);
    if let Some((text, kind)) = titles.caption.filter(|(text, _)| !text.is_empty()) {
        sheet.write_caption(text, kind, margin);
    }
    if let Some(place) = titles.place {
        sheet.write(&scene.stage.thing(place).label, Align2::LEFT_TOP, corner, style(0.05, NAMES), false);
    }
    if let Some(heading) = titles.heading {
        sheet.write(heading, Align2::LEFT_TOP, corner, style(0.038, NAMES), false);
    }
    if let Some(counter) = titles.counter {
        let corner = area.right_top() + vec2(-margin, margin);
        sheet.write(counter, Align2::RIGHT_TOP, corner, style(0.038, Color32::WHITE), true);
    }
    titles.named.iter().for_each(|showing| sheet.write_names(showing, scene, lens));
    titles.work.iter().for_each(|work| sheet.write_callouts(work, scene, lens, margin));
}
