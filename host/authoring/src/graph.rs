//! A story's partial order, as an SVG drawing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use storm_story::{Step, Story};

/// In pixels: the size of a step's box, and below, of the grid cell around it.
const BOX: [usize; 2] = [236, 48];
const CELL: [usize; 2] = [256, 76];
const LINE_CHARACTERS: usize = 33;
const TINTS: [&str; 8] =
    ["#dbe9f8", "#fbe6cc", "#dcf0dc", "#f3dcef", "#faf3c8", "#d8f0ee", "#e6e0f6", "#ece4da"];

/// Escapes text for HTML or XML.
fn escaped(text: &str) -> String {
    let plain = text.replace(char::is_control, " ");
    plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Each step's predecessors, without those that another predecessor implies.
fn direct_predecessors(story: &Story) -> Vec<Vec<usize>> {
    let direct = |step: &Step| {
        let earliest = step.after.first().copied().unwrap_or(0);
        let mut open: Vec<usize> = step.after.iter().copied().collect();
        let mut implied: BTreeSet<usize> = BTreeSet::new();
        while let Some(next) = open.pop() {
            let before = story.steps[next].after.range(earliest..);
            open.extend(before.filter(|earlier| implied.insert(**earlier)));
        }
        step.after.difference(&implied).copied().collect()
    };
    story.steps.iter().map(direct).collect()
}

/// Time runs downwards, and each agent has a tint. `captions` are keyed by step number; a step with no
/// caption was not performed.
pub fn draw(story: &Story, captions: &BTreeMap<usize, String>, failed: Option<usize>) -> String {
    let before = direct_predecessors(story);
    let mut taken: BTreeSet<[usize; 2]> = BTreeSet::new();
    let mut cells: Vec<[usize; 2]> = Vec::new();
    let mut agents = Vec::new();
    let mut arrows = String::new();
    let mut boxes = String::new();
    for (step, before) in story.steps.iter().zip(&before) {
        let row = before.iter().map(|earlier| cells[*earlier][1] + 1).max().unwrap_or(0);
        let parent_step = before
            .iter()
            .max_by_key(|earlier| (story.steps[**earlier].agent == step.agent, cells[**earlier][1]));
        let wanted = parent_step.map_or(0, |earlier| cells[*earlier][0]);
        let column = (wanted..).find(|column| !taken.contains(&[*column, row])).unwrap_or(wanted);
        let corner = |[column, row]: [usize; 2]| [12 + column * CELL[0], 12 + row * CELL[1]];
        let [x, y] = corner([column, row]);
        for [from_x, from_y] in before.iter().map(|earlier| corner(cells[*earlier])) {
            // An arrow that skips rows runs beside the boxes, and not through them.
            let side = from_x + BOX[0] + 10;
            let start = format!("{} {}", from_x + BOX[0] / 2, from_y + BOX[1]);
            let detour = if y > from_y + CELL[1] { format!("H{side} V{} ", y - 16) } else { String::new() };
            _ = writeln!(arrows, r#"<path d="M{start} v12 {detour}H{} V{}"/>"#, x + BOX[0] / 2, y - 1);
        }
        cells.push([column, row]);
        taken.insert([column, row]);
        agents.extend((!agents.contains(&step.agent)).then_some(step.agent));
        let tint = TINTS[agents.iter().position(|agent| *agent == step.agent).unwrap_or(0) % TINTS.len()];
        let caption = captions.get(&step.number());
        let (fill, stroke) = match (failed == Some(step.number()), caption) {
            (true, _) => ("#ffd9d4", "#c0392b"),
            (_, Some(_)) => (tint, "#7b8794"),
            (_, None) => ("#ffffff", "#c5ccd3"),
        };
        let text = format!("{}. {}", step.number(), caption.map_or(step.label(), String::as_str));
        let mut wrapped: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match wrapped.last_mut() {
                Some(line) if line.chars().count() + word.chars().count() < LINE_CHARACTERS => {
                    *line += &format!(" {word}")
                }
                _ => wrapped.push(word.chars().take(LINE_CHARACTERS).collect()),
            }
        }
        let [width, height] = BOX;
        _ = write!(
            boxes,
            r#"<g><title>{}</title><rect x="{x}" y="{y}" width="{width}" height="{height}" rx="6" fill="{fill}" stroke="{stroke}"/>"#,
            escaped(step.label())
        );
        for (line, words) in wrapped.iter().take(2).enumerate() {
            let top: usize = if wrapped.len() == 1 { 29 } else { 20 };
            let more = if line == 1 && wrapped.len() > 2 { "…" } else { "" };
            let baseline = y + top + 17 * line;
            _ = write!(boxes, r#"<text x="{}" y="{baseline}">{}{more}</text>"#, x + 8, escaped(words));
        }
        boxes += "</g>\n";
    }
    let [width, height] =
        [0, 1].map(|axis| 8 + (cells.iter().map(|cell| cell[axis]).max().unwrap_or(0) + 1) * CELL[axis]);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12.5">
<title>{}</title>
<rect width="100%" height="100%" fill="#fff"/>
<marker id="tip" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z" fill="#56626e"/></marker>
<g fill="none" stroke="#56626e" stroke-width="1.2" stroke-linejoin="round" marker-end="url(#tip)">
{arrows}</g>
{boxes}</svg>
"##,
        escaped(&story.title)
    )
}

#[cfg(test)]
mod tests {
    use super::escaped;

    #[test]
    fn markup_and_control_characters_cannot_reach_the_drawing() {
        assert_eq!(escaped("<a b=\"c\">&lt;\n"), "&lt;a b=&quot;c&quot;&gt;&amp;lt; ");
    }
}
