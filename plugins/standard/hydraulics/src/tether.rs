use storm_sdk::prelude::*;
use storm_sdk::standard::Graspable;

/// Whoever carries an end holds it out towards where the hose comes from, by up to this many metres.
const ARM: f64 = 1.0;

#[derive(Default, Interface)]
#[storm(id = "hose@1")]
struct Line {
    #[storm(unit = "m")]
    length: f64,
}

/// Keeps a hose's two ends within its length: the freer end is dragged, or pulled out of a hand.
#[derive(Relation)]
#[storm(phrase = "{self} runs between {ends}")]
pub(crate) struct Tether {
    #[storm(parts_of = "self")]
    ends: Vec<Role<Graspable>>,
    #[storm(of = "ends", watch)]
    bodies: Vec<View<Body>>,
    line: Option<View<Line>>,
    /// Its ends.
    #[storm(detail)]
    pub tips: Vec<Id>,
    /// The end that was last pulled out of a hand.
    pulled: Id,
}

impl Behavior for Tether {
    fn declare(kind: &mut Declaration) {
        kind.composite().wording("taut", "{self} is too short: {pulled} is pulled out of the hand");
    }

    fn start(&mut self, _: &mut Context) {
        self.tips = self.ends.iter().map(|end| end.id).collect();
    }

    fn step(&mut self, cx: &mut Context) {
        let ([one, other], Some(line)) = (self.bodies.as_slice(), &self.line) else { return };
        let is_held = |end: Id| self.ends.iter().any(|own| own.id == end && own.holder.is_some());
        let firmness = |end: &View<Body>| (end.fastening.is_some(), is_held(end.id));
        let (anchor, free) = if firmness(one) >= firmness(other) { (one, other) } else { (other, one) };
        let ([x, y, z], [anchor_x, anchor_y, anchor_z]) = (free.position, anchor.position);
        let span: f64 = ((x - anchor_x) * (x - anchor_x) + (z - anchor_z) * (z - anchor_z)).sqrt();
        let kept: f64 =
            if span > line.length + if is_held(free.id) { ARM } else { 0.0 } && free.fastening.is_none() {
                0.95 * line.length / span
            } else {
                1.0
            };
        let toward = |fraction: f64, height: f64| {
            [anchor_x + (x - anchor_x) * fraction, height, anchor_z + (z - anchor_z) * fraction]
        };
        if kept < 1.0 {
            cx.detach(free.id);
            cx.place(free.id, toward(kept, y));
            if is_held(free.id) {
                self.pulled = free.id;
                cx.notice("taut");
            }
        }
        cx.place(cx.id(), toward(kept / 2.0, y.min(anchor_y)));
    }
}
