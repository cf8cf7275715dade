//! Short texts in looks, and the strokes that their characters are drawn with. Strokes need no font and no
//! texture, so a dial reads the same in every viewer.
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Body, Dial};

/// Each word is one stroke, and each pair of digits is a point of it, as X and then Y. The baseline is at 2,
/// and capitals reach 9.
#[rustfmt::skip]
const GLYPHS: [(char, &str); 73] = [
    ('0', "123243483919080312"), ('1', "182922 1232"), ('2', "08193948460242"),
    ('3', "08193948473626 364543321203"), ('4', "32390444"), ('5', "490906364543321203"),
    ('6', "4839190803123243453606"), ('7', "094912"), ('8', "16070819394847361605031232434536"),
    ('9', "0312324348391908061545"), ('A', "0207294742 0545"), ('B', "02093948473606 3645433202"),
    ('C', "4839190803123243"), ('D', "02093948433202"), ('E', "49090242 0636"), ('F', "490902 0636"),
    ('G', "48391908031232434525"), ('H', "0209 4249 0646"), ('I', "1939 2922 1232"), ('J', "4943321203"),
    ('K', "0209 4905 1642"), ('L', "090242"), ('M', "0209254942"), ('N', "02094249"),
    ('O', "123243483919080312"), ('P', "02093948463505"), ('Q', "123243483919080312 2441"),
    ('R', "02093948463505 2542"), ('S', "483919080716364543321203"), ('T', "0949 2922"),
    ('U', "090312324349"), ('V', "092249"), ('W', "0912263249"), ('X', "0249 0942"), ('Y', "092649 2622"),
    ('Z', "09490242"), ('a', "17374642 45150403123243"), ('b', "0902 0617374643321203"),
    ('c', "4637170603123243"), ('d', "4942 4637170603123243"), ('e', "054546371706031232"),
    ('f', "39291812 0737"), ('g', "47413010 4637170604133344"), ('h', "0902 0617374642"), ('i', "2722 29"),
    ('j', "37312010 39"), ('k', "0902 3704 1542"), ('l', "192922 1232"), ('m', "0207 06172622 26374642"),
    ('n', "0702 0617374642"), ('o', "123243463717060312"), ('p', "0700 0617374643321203"),
    ('q', "4740 4637170603123243"), ('r', "0702 05273746"), ('s', "4637170615354443321203"),
    ('t', "19132232 0737"), ('u', "0703123243 4742"), ('v', "072247"), ('w', "0712253247"),
    ('x', "0247 0742"), ('y', "0722 472210"), ('z', "07470242"), (' ', ""), ('.', "02"), (',', "0301"),
    (':', "03 06"), ('-', "0535"), ('+', "0545 2327"), ('/', "0249"), ('%', "0249 08 43"),
    ('°', "0929270709"), ('Ω', "021213050819394845333242"), ('µ', "0700 03123243 4742"),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Writing {
    pub text: String,
    /// The number that stands in for [`Self::PLACEHOLDER`].
    pub number: Option<Dial>,
    pub decimals: u8,
}

/// The strokes of one character.
#[derive(Clone, Copy)]
pub struct Glyph(&'static str);

impl Writing {
    pub const PLACEHOLDER: &str = "{}";

    /// The text, for the body's current dials.
    pub fn reading(&self, body: &Body) -> String {
        let Some(number) = self.number else { return self.text.clone() };
        let digits = format!("{:.*}", usize::from(self.decimals), body.dial(number));
        let is_zero = digits.chars().all(|digit| "-0.".contains(digit));
        self.text.replace(Self::PLACEHOLDER, if is_zero { digits.trim_start_matches('-') } else { &digits })
    }
}

impl Glyph {
    /// The height of a capital, between the middles of its strokes.
    pub const HEIGHT: f32 = 7.0;

    pub fn of(character: char) -> Option<Self> {
        GLYPHS.iter().find(|glyph| glyph.0 == character).map(|glyph| Self(glyph.1))
    }

    /// The straight lines, from the left end of the baseline. A dot is a line of no length.
    pub fn lines(self) -> impl Iterator<Item = [Vec2; 2]> {
        self.0.split_whitespace().map(str::as_bytes).flat_map(|stroke| {
            let point =
                |at: usize| Vec2::new(f32::from(stroke[at] - b'0'), f32::from(stroke[at + 1] - b'0') - 2.0);
            let last = stroke.len() - 2;
            (0..last.max(1)).step_by(2).map(move |at| [point(at), point(last.min(at + 2))])
        })
    }

    pub fn width(self) -> f32 {
        self.lines()
            .flatten()
            .map(|point| point.x)
            .reduce(f32::max)
            .map_or(2.0, |right| if right > 2.0 { 4.0 } else { right })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stroke_is_whole_points_on_the_grid() {
        for (character, strokes) in GLYPHS {
            assert!(strokes.split_whitespace().all(|stroke| stroke.len() % 2 == 0), "{character}");
            let is_inside = |point: Vec2| (0.0..=4.0).contains(&point.x) && (-2.0..=7.0).contains(&point.y);
            assert!(Glyph(strokes).lines().flatten().all(is_inside), "{character}");
        }
    }

    #[test]
    fn a_reading_is_rounded_and_zero_has_no_sign() {
        let writing = Writing { text: "{} V".to_owned(), number: Some(Dial(0)), decimals: 1 };
        let reading = |volts| writing.reading(&Body { dials: vec![volts], ..Body::default() });
        assert_eq!([229.96, -0.01, -12.0].map(reading), ["230.0 V", "0.0 V", "-12.0 V"]);
    }
}
