//! Finds places for labels, so that none covers another label, a leader line, or what it points at.

use glam::Vec2;

/// The low and the high corner of a box on the screen.
pub type Rectangle = [Vec2; 2];

/// The directions from an anchor that are tried, in twelfths of a turn from straight up, best first.
const DIRECTIONS: [f32; 12] = [1.0, -1.0, 0.0, 2.0, -2.0, 3.0, -3.0, 5.0, -5.0, 4.0, -4.0, 6.0];
/// How many times a label may move outwards by its own height.
const RINGS: u32 = 4;
/// The space between two labels.
const MARGIN: f32 = 2.0;

/// The labels of one picture. All measures are in one unit, such as pixels or points.
pub struct LabelLayout {
    area: Rectangle,
    /// What no label may cover, although a leader line may cross it.
    kept_clear: Vec<Rectangle>,
    labels: Vec<Rectangle>,
    leaders: Vec<[Vec2; 2]>,
}

/// A label's box, and the point of the box at which its leader line starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedLabel {
    pub rectangle: Rectangle,
    pub leader_start: Vec2,
}

fn overlaps([low, high]: Rectangle, [other_low, other_high]: Rectangle) -> bool {
    low.cmplt(other_high + MARGIN).all() && other_low.cmplt(high + MARGIN).all()
}

fn crosses([from, to]: [Vec2; 2], [low, high]: Rectangle) -> bool {
    let [one, other] = [low, high].map(|corner| (corner - from) / (to - from));
    one.min(other).max_element().max(0.0) < one.max(other).min_element().min(1.0)
}

impl LabelLayout {
    pub fn new(area: Rectangle) -> Self {
        Self { area, kept_clear: Vec::new(), labels: Vec::new(), leaders: Vec::new() }
    }

    pub fn keep_clear(&mut self, rectangle: Rectangle) {
        self.kept_clear.push(rectangle);
    }

    /// Places a label of this size at least `clearance` from its anchor. Returns None if there is no room.
    pub fn place(&mut self, size: Vec2, anchor: Vec2, clearance: f32) -> Option<PlacedLabel> {
        let [low, high] = self.area;
        // A part that fills the picture still gets its label.
        let clearances = [clearance, clearance / 2.0, clearance.min(size.y)];
        let distances = clearances
            .into_iter()
            .flat_map(|least| (0..RINGS).map(move |ring| least + ring as f32 * (size.y + MARGIN)));
        let mut candidates = distances.flat_map(|distance| {
            DIRECTIONS.map(|twelfths| {
                let direction = Vec2::from_angle(twelfths * std::f32::consts::TAU / 12.0).rotate(Vec2::NEG_Y);
                let centre = anchor
                    + direction * distance
                    + (2.0 * direction).clamp(Vec2::NEG_ONE, Vec2::ONE) * size / 2.0;
                let rectangle = [centre - size / 2.0, centre + size / 2.0];
                PlacedLabel { rectangle, leader_start: anchor.clamp(rectangle[0], rectangle[1]) }
            })
        });
        let placed = candidates.find(|PlacedLabel { rectangle, leader_start }| {
            rectangle[0].cmpge(low).all()
                && rectangle[1].cmple(high).all()
                && !self.kept_clear.iter().chain(&self.labels).any(|other| overlaps(*rectangle, *other))
                && !self.labels.iter().any(|label| crosses([*leader_start, anchor], *label))
                && !self.leaders.iter().any(|leader| crosses(*leader, *rectangle))
        })?;
        self.labels.push(placed.rectangle);
        self.leaders.push([placed.leader_start, anchor]);
        Some(placed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_that_crowd_one_spot_stay_in_the_area_and_apart() {
        let mut layout = LabelLayout::new([Vec2::ZERO, Vec2::new(640.0, 360.0)]);
        let panel = [Vec2::new(0.0, 0.0), Vec2::new(640.0, 60.0)];
        layout.keep_clear(panel);
        let anchor =
            |count: u32| Vec2::new(300.0 + 7.0 * (count % 5) as f32, 150.0 + 9.0 * (count / 5) as f32);
        let placed: Vec<_> =
            (0..30).filter_map(|count| layout.place(Vec2::new(70.0, 18.0), anchor(count), 14.0)).collect();
        assert!(placed.len() >= 8, "{}", placed.len());
        for (position, label) in placed.iter().enumerate() {
            assert!(!overlaps(label.rectangle, panel) && label.rectangle[1].y <= 360.0);
            assert!(placed[..position].iter().all(|other| !overlaps(label.rectangle, other.rectangle)));
        }
    }
}
