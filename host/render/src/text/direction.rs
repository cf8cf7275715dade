//! Puts text that runs from right to left in its order, by Unicode's bidirectional algorithm.
//!
//! egui shapes a single word correctly in either direction. So a paragraph is cut into pieces no longer than a
//! word, which egui lays out one by one, and the pieces of each line are then placed in their visual order.

use std::collections::BTreeSet;
use std::sync::Arc;

use kiss3d::egui::epaint::TextShape;
use kiss3d::egui::text::LayoutJob;
use kiss3d::egui::{Align, Context, Galley, Shape, vec2};
use unicode_bidi::{BidiClass, BidiInfo, Level, bidi_class};
use unicode_bidi_mirroring::get_mirrored;

/// Text of one direction and one format, within which no line ends.
struct Piece {
    galley: Arc<Galley>,
    level: Level,
    is_space: bool,
    may_start_line: bool,
}

fn width(pieces: &[Piece]) -> f32 {
    pieces.iter().map(|piece| piece.galley.intrinsic_size().x).sum()
}

fn without_end_spaces(pieces: &[Piece]) -> &[Piece] {
    &pieces[..pieces.iter().rposition(|piece| !piece.is_space).map_or(0, |last| last + 1)]
}

/// Whether a character must be a piece by itself. The shaper takes its direction from the script, so it would
/// leave punctuation unreversed, and would reverse Arabic digits.
fn stands_alone(character: char, level: Level) -> bool {
    use BidiClass::{AL, AN, BN, EN, NSM, R};
    match bidi_class(character) {
        R | AL | NSM | BN => false,
        AN | EN => !character.is_ascii(),
        _ => level.is_rtl() || character.is_whitespace(),
    }
}

/// Cuts the paragraph that begins at the byte `start` of a job's text.
fn cut(context: &Context, job: &LayoutJob, start: usize, paragraph: &BidiInfo<'_>) -> Vec<Piece> {
    let BidiInfo { text, levels, .. } = paragraph;
    let breaks: BTreeSet<_> = unicode_linebreak::linebreaks(text).map(|(at, _)| at).collect();
    let section_at =
        |at: usize| job.sections.iter().position(|section| start + at < section.byte_range.end.0);
    let characters: Vec<_> = text.char_indices().collect();
    let is_joined = |&(at, character): &(usize, char), &(next_at, next): &(usize, char)| {
        levels[at] == levels[next_at]
            && section_at(at) == section_at(next_at)
            && !breaks.contains(&next_at)
            && !stands_alone(character, levels[at])
            && !stands_alone(next, levels[at])
    };
    let piece = |characters: &[(usize, char)]| {
        let (at, first) = characters[0];
        let level = levels[at];
        let shown = |&(_, character): &(usize, char)| {
            get_mirrored(character).filter(|_| level.is_rtl()).unwrap_or(character)
        };
        let format = job.sections[section_at(at)?].format.clone();
        let job = LayoutJob::single_section(characters.iter().map(shown).collect(), format);
        let galley = context.fonts_mut(|fonts| fonts.layout_job(job));
        Some(Piece { galley, level, is_space: first.is_whitespace(), may_start_line: breaks.contains(&at) })
    };
    characters.chunk_by(is_joined).filter_map(piece).collect()
}

/// Fills each line in the order of reading.
fn wrap(pieces: &[Piece], widest: f32) -> Vec<&[Piece]> {
    let mut lines = Vec::new();
    let mut line = 0..0;
    for word in pieces.chunk_by(|_, next| !next.may_start_line) {
        let longer = without_end_spaces(&pieces[line.start..line.end + word.len()]);
        if !line.is_empty() && width(longer) > widest {
            lines.push(without_end_spaces(&pieces[line.clone()]));
            line.start = line.end;
        }
        line.end += word.len();
    }
    lines.push(without_end_spaces(&pieces[line]));
    lines
}

/// Returns the shapes that replace a text, within the same box. None if all of it runs from left to right.
pub(super) fn reorder(
    context: &Context,
    text: &TextShape,
    is_reader_right_to_left: bool,
) -> Option<Vec<Shape>> {
    let Galley { job, rect, rows, .. } = &*text.galley;
    let is_reversed =
        |character: char| matches!(bidi_class(character), BidiClass::R | BidiClass::AL | BidiClass::AN);
    if !job.text.chars().any(is_reversed) {
        return None;
    }
    // Shaping pieces apart changes a line's width slightly, which must not push its last word out.
    let widest = rect.width() + 2.0;
    let mut shapes = Vec::new();
    let mut tops = rows.iter().map(|row| row.pos.y);
    let mut start = 0;
    let mut bottom = rect.top();
    for paragraph in job.text.split('\n') {
        // A paragraph's first letter gives its direction, unless most of it is in the reader's own script. Such a
        // sentence may begin with a Latin name.
        let words = paragraph.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
        let lead: i32 = words.map(|word| if word.contains(is_reversed) { 1 } else { -1 }).sum();
        let is_known = is_reader_right_to_left && lead >= 0;
        let analysis = BidiInfo::new(paragraph, is_known.then(Level::rtl));
        let is_right_to_left = analysis.paragraphs.first().is_some_and(|first| first.level.is_rtl());
        let align = if is_right_to_left && job.halign == Align::Min { Align::Max } else { job.halign };
        let pieces = cut(context, job, start, &analysis);
        start += paragraph.len() + 1;
        for line in wrap(&pieces, widest) {
            let Some(top) = tops.next().or((!text.galley.elided).then_some(bottom)) else { break };
            let mut left = rect.left() + align.to_factor() * (rect.width() - width(line));
            let levels: Vec<_> = line.iter().map(|piece| piece.level).collect();
            for galley in BidiInfo::reorder_visual(&levels).into_iter().map(|position| &line[position].galley)
            {
                let pos = text.pos + vec2(left, top);
                shapes.push(Shape::Text(TextShape { pos, galley: galley.clone(), ..text.clone() }));
                left += galley.intrinsic_size().x;
                bottom = top + galley.size().y;
            }
        }
    }
    Some(shapes)
}

#[cfg(test)]
mod tests {
    use kiss3d::egui::{Color32, FontId, Pos2};

    use super::*;

    /// The pieces of each line from left to right, with a bar between them. Spaces are left out.
    fn lines(text: &str, widest: f32) -> Option<Vec<String>> {
        let context = Context::default();
        context.begin_pass(Default::default());
        let font = FontId::proportional(10.0);
        let galley = context.fonts_mut(|fonts| fonts.layout(text.to_owned(), font, Color32::WHITE, widest));
        let shapes = reorder(&context, &TextShape::new(Pos2::ZERO, galley, Color32::WHITE), false)?;
        let as_text = |shape| if let Shape::Text(text) = shape { Some(text) } else { None };
        let pieces: Vec<_> = shapes.into_iter().filter_map(as_text).collect();
        let join = |line: &[TextShape]| {
            assert!(line.is_sorted_by_key(|piece| piece.pos.x));
            line.iter()
                .map(|piece| piece.galley.text())
                .filter(|text| *text != " ")
                .collect::<Vec<_>>()
                .join("|")
        };
        Some(pieces.chunk_by(|one, other| one.pos.y == other.pos.y).map(join).collect())
    }

    #[test]
    fn words_run_from_the_right_around_numbers_and_brackets() {
        assert_eq!(lines("סגור (40 Nm) ברז.", 999.0).unwrap(), [".|ברז|(|Nm|40|)|סגור"]);
        assert_eq!(lines("Close סגור ברז now", 999.0).unwrap(), ["Close|ברז|סגור|now"]);
        assert_eq!(lines("ضغط ٥٠", 999.0).unwrap(), ["٥|٠|ضغط"]);
        assert_eq!(lines("Fermez la vanne, s’il vous plaît", 999.0), None);
    }

    #[test]
    fn the_first_words_stay_on_the_first_line() {
        let lines = lines("אאא בבב גגג דדד", 65.0).unwrap();
        assert_eq!(lines, ["בבב|אאא", "דדד|גגג"]);
    }
}
