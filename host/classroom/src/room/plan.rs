//! The world from above, as SVG: each piece's outline in its own colour, and a mark for each actor.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use maud::{Markup, html};
use storm_protocol::{Body, Color, Form, Frame, Piece, Primitive, Stage, ThingId};

/// If there are more shapes, the largest are kept.
const SHAPES_AT_MOST: usize = 500;
const ACTORS_AT_MOST: usize = 200;
/// Shapes that are wholly above this height are left out, since they would hide the floor.
const CEILING: f32 = 2.3;
const MARGIN: f32 = 0.9;
const GREY: Color = [0x94, 0x99, 0xa0];

struct Shape {
    outline: Vec<Vec2>,
    top: f32,
    color: Color,
}

fn hex([red, green, blue]: Color) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn bounds(points: impl Iterator<Item = Vec2>) -> (Vec2, Vec2) {
    points.fold((Vec2::MAX, Vec2::MIN), |(least, most), point| (least.min(point), most.max(point)))
}

/// The convex hull, by Andrew's monotone chain.
fn hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|one, other| one.x.total_cmp(&other.x).then(one.y.total_cmp(&other.y)));
    let half = |points: &mut dyn Iterator<Item = &Vec2>| {
        let mut chain: Vec<Vec2> = Vec::new();
        for point in points {
            while matches!(chain[..], [.., one, other] if (other - one).perp_dot(*point - one) <= 1e-6) {
                chain.pop();
            }
            chain.push(*point);
        }
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}

/// The outline of a box or a cylinder that is centred on `frame`.
fn shape(frame: Affine3A, size: Vec3, is_round: bool, color: Color) -> Option<Shape> {
    let (sides, reach, first): (usize, f32, Vec2) =
        if is_round { (12, 0.5, Vec2::X) } else { (4, 0.5, Vec2::ONE) };
    let turn = Vec2::from_angle(std::f32::consts::TAU / sides as f32);
    let ring = std::iter::successors(Some(first * reach), |point| Some(turn.rotate(*point))).take(sides);
    let corners: Vec<Vec3> = ring
        .flat_map(|point| [-0.5, 0.5].map(|y| frame.transform_point3(Vec3::new(point.x, y, point.y) * size)))
        .collect();
    let heights = || corners.iter().map(|corner| corner.y);
    let outline = hull(corners.iter().map(|corner| corner.xz()).collect());
    (outline.len() > 2 && heights().any(|y| y < CEILING)).then(|| Shape {
        outline,
        top: heights().fold(f32::MIN, f32::max),
        color,
    })
}

fn pieces<'a>(stage: &'a Stage, id: ThingId, body: &'a Body) -> impl Iterator<Item = &'a Piece> {
    stage
        .look(id)
        .into_iter()
        .flat_map(|look| &look.pieces)
        .filter(|piece| piece.when.is_none_or(|dial| body.dial(dial) != 0.0))
}

fn shapes(stage: &Stage, frame: &Frame) -> Vec<Shape> {
    let mut all = Vec::new();
    for (id, thing) in
        stage.all().filter(|(id, _)| stage.with_owners(*id).all(|owner| stage.thing(owner).hands.is_empty()))
    {
        let Some(body) = frame.body(id) else { continue };
        let middle = body.pose.matrix() * Affine3A::from_translation(Vec3::Y * thing.size.y / 2.0);
        all.extend(pieces(stage, id, body).filter_map(|piece| match piece.form {
            Form::Shape { primitive, size, .. } => {
                let is_round = !matches!(primitive, Primitive::Box | Primitive::Wedge);
                shape(body.pose.matrix() * piece.transform(body), size, is_round, piece.color)
            }
            Form::Model(_) | Form::Placeholder => shape(middle, thing.size, false, GREY),
            _ => None,
        }));
    }
    let area = |shape: &Shape| {
        let (least, most) = bounds(shape.outline.iter().copied());
        (most - least).element_product()
    };
    all.sort_by(|one, other| area(other).total_cmp(&area(one)));
    all.truncate(SHAPES_AT_MOST);
    all.sort_by(|one, other| one.top.total_cmp(&other.top));
    all
}

fn cords(stage: &Stage, frame: &Frame) -> Markup {
    let end = |id: ThingId| frame.body(id).map(|body| body.pose.position);
    html! {
        @for (id, body) in stage.all().filter_map(|(id, _)| Some((id, frame.body(id)?))) {
            @for piece in pieces(stage, id, body) {
                @if let Form::Cord { ends, width, .. } = piece.form && let [Some(from), Some(to)] = ends.map(end) {
                    path d=(format!("M{:.2} {:.2}L{:.2} {:.2}", from.x, from.z, to.x, to.z))
                        stroke=(hex(piece.color)) stroke-width=(width.max(0.03)) stroke-linecap="round" {}
                }
            }
        }
    }
}

/// `players` are the actors that people play.
pub(super) fn draw(stage: &Stage, frame: &Frame, players: &[ThingId]) -> String {
    let present = || stage.all().filter_map(|(id, thing)| Some((id, thing, frame.body(id)?)));
    // Floors and walls extend beyond the area of interest, so they do not set the bounds.
    let of_interest = present().filter(|(_, thing, _)| !thing.is_inert && thing.size != Vec3::ZERO);
    let (least, most) = bounds(of_interest.map(|(.., body)| body.pose.position.xz()));
    let (corner, size) = if least.x <= most.x {
        (least - MARGIN, most - least + 2.0 * MARGIN)
    } else {
        (Vec2::NEG_ONE, Vec2::splat(2.0))
    };
    let unit = size.max_element().max(size.y * 1.6) / 100.0;
    let radius = (3.0 * unit).clamp(0.2, 0.6);
    let mut actors: Vec<_> = present().filter(|(_, thing, _)| !thing.hands.is_empty()).collect();
    actors.sort_by_key(|(id, ..)| !players.contains(id));
    let points = |shape: &Shape| {
        shape
            .outline
            .iter()
            .map(|point| format!("{:.2},{:.2}", point.x, point.y))
            .collect::<Vec<String>>()
            .join(" ")
    };
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox=(format!("{:.2} {:.2} {:.2} {:.2}", corner.x, corner.y, size.x, size.y)) {
            g stroke="#0004" stroke-width=(0.15 * unit) stroke-linejoin="round" {
                @for shape in shapes(stage, frame) { polygon points=(points(&shape)) fill=(hex(shape.color)) {} }
            }
            (cords(stage, frame))
            @for (id, thing, body) in actors.iter().take(ACTORS_AT_MOST).rev() {
                @let (at, ahead) = (body.pose.position.xz(), body.pose.matrix().transform_vector3(Vec3::Z).xz() * radius);
                @let color = if players.contains(id) { "#e8741a" } else { "#5b6b82" };
                @let nose = Shape { outline: vec![at + ahead * 1.7, at + ahead.perp() * 0.8, at - ahead.perp() * 0.8], top: 0.0, color: GREY };
                g fill=(color) stroke="#fff" stroke-width=(0.5 * unit) {
                    polygon points=(points(&nose)) {}
                    circle cx=(at.x) cy=(at.y) r=(radius) {}
                }
                @if actors.len() <= 8 || players.contains(id) {
                    text x=(at.x) y=(at.y + radius * 1.7 + 3.6 * unit) font-size=(4.2 * unit) font-family="sans-serif" font-weight="600"
                        text-anchor="middle" fill="#1c2330" stroke="#fff" stroke-width=(0.9 * unit) paint-order="stroke" { (thing.label) }
                }
            }
        }
    };
    svg.into_string()
}
