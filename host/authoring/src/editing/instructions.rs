//! Turns a written instruction, or a spreadsheet of steps, into steps that have words and no goals yet.

use itertools::Itertools;
use serde::Serialize;
use storm_world::Problem;

use super::spreadsheet::read_rows;

/// The words that start a warning, and the headings of a spreadsheet's columns, in lower case.
const WARNINGS: [&str; 12] = [
    "warning",
    "caution",
    "danger",
    "avertissement",
    "attention",
    "warnung",
    "vorsicht",
    "achtung",
    "gefahr",
    "advertencia",
    "precaución",
    "peligro",
];
const HINTS: [&str; 7] = ["hint", "note", "notes", "tip", "remarque", "hinweis", "nota"];
const TOOLS: [&str; 6] = ["tool", "tools", "outil", "outillage", "werkzeug", "herramienta"];
const STEPS: [&str; 7] = ["step", "étape", "etape", "schritt", "paso", "no", "nr"];
const INSTRUCTIONS: [&str; 10] = [
    "instruction",
    "instructions",
    "description",
    "action",
    "task",
    "say",
    "text",
    "anweisung",
    "tâche",
    "instrucción",
];
const BULLETS: [char; 8] = ['-', '*', '•', '–', '—', '◦', '▪', '\u{f0b7}'];
/// How far down a sheet its headings may be.
const TITLE_ROWS: usize = 30;
const STEPS_AT_MOST: usize = 1000;

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct WrittenStep {
    /// A step is a group if the next one is deeper.
    pub depth: usize,
    pub say: String,
    pub warning: Option<String>,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Marker {
    /// With its count of levels.
    Number(usize),
    Letter,
    Bullet,
}

/// Braces would be read as expressions.
fn plain(text: &str) -> String {
    let words = text.split(|sign: char| sign.is_whitespace() || sign.is_control());
    words.filter(|word| !word.is_empty()).join(" ").replace('{', "(").replace('}', ")")
}

fn is_number(text: &str) -> bool {
    (1..=3).contains(&text.chars().count()) && text.chars().all(char::is_numeric)
}

/// How many levels a step's number has, which is 2 for `3.1` and 1 for `3.0`.
fn levels(label: &str) -> Option<usize> {
    let label = label.trim_end_matches('.');
    let numbers = label.strip_suffix(".0").unwrap_or(label).split('.').collect_vec();
    numbers.iter().all(|number| is_number(number)).then_some(numbers.len())
}

/// The marker that starts a line, and the rest of the line.
fn marker(line: &str) -> Option<(Marker, &str)> {
    if let Some(rest) = line.strip_prefix(BULLETS).filter(|rest| rest.starts_with(char::is_whitespace)) {
        return Some((Marker::Bullet, rest));
    }
    let (word, after) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let is_named = STEPS[..5].contains(&word.to_lowercase().as_str());
    let line = if is_named { after.trim_start() } else { line }.trim_start_matches('(');
    let end = line.find(|next: char| !next.is_numeric() && next != '.').unwrap_or(line.len());
    let (label, rest) = line.split_at(end);
    let closed = rest.trim_start_matches([' ', '\u{a0}']).strip_prefix([')', ':', '、', '．', '-', '–']);
    // A line that starts with "40 Nm" or "2.5 bar" goes on with the line before it.
    let is_marked = is_named
        || label.ends_with('.')
        || closed.is_some()
        || rest.starts_with('\t')
        || rest.split_whitespace().next().is_some_and(|word| {
            word.starts_with(char::is_uppercase)
                && storm_world::Unit::parse(word.trim_end_matches(['.', ','])).is_err()
        });
    if let Some(levels) = levels(label).filter(|_| is_marked) {
        return Some((Marker::Number(levels), closed.unwrap_or(rest)));
    }
    let mut letters = line.chars();
    let is_lettered = letters.next()?.is_ascii_alphabetic() && matches!(letters.next()?, '.' | ')');
    (is_lettered && letters.as_str().starts_with(char::is_whitespace))
        .then_some((Marker::Letter, letters.as_str()))
}

/// The rest of a line that starts with one of these words and a colon.
fn labelled<'a>(line: &'a str, words: &[&str]) -> Option<&'a str> {
    let (word, rest) =
        line.trim_start_matches(|first: char| !first.is_alphabetic()).split_once([':', '!'])?;
    words.contains(&word.trim().to_lowercase().as_str()).then_some(rest)
}

fn append(text: &mut String, more: &str) {
    *text = plain(&format!("{text} {more}"));
}

/// A warning goes with the step below it, and a note with the step above it.
pub fn from_text(text: &str) -> Result<Vec<WrittenStep>, Problem> {
    let lines = text
        .split(['\n', '\r', '\u{b}', '\u{2028}'])
        .map(storm_text::trim)
        .filter(|line| !line.is_empty())
        .collect_vec();
    let is_list = lines.iter().any(|line| marker(line).is_some());
    let (mut steps, mut open, mut warning) = (Vec::<WrittenStep>::new(), Vec::new(), None::<String>);
    for line in lines {
        let marked = marker(line);
        let words = marked.map_or(line, |(_, rest)| rest);
        match (marked, steps.last_mut()) {
            _ if let Some(rest) = labelled(words, &WARNINGS) => append(warning.get_or_insert_default(), rest),
            (_, Some(last)) if let Some(rest) = labelled(words, &HINTS) => {
                append(last.hint.get_or_insert_default(), rest)
            }
            (None, _) if is_list && let Some(warning) = &mut warning => append(warning, line),
            (None, Some(last)) if is_list => append(last.hint.as_mut().unwrap_or(&mut last.say), line),
            // What stands above a list is its title.
            (None, None) if is_list => {}
            _ => {
                let kind = marked.map_or(Marker::Bullet, |(kind, _)| kind);
                open.truncate(open.iter().position(|outer| *outer == kind).unwrap_or(open.len()));
                steps.push(WrittenStep {
                    depth: open.len(),
                    say: plain(words),
                    warning: warning.take(),
                    hint: None,
                });
                open.push(kind);
            }
        }
    }
    if let Some((last, warning)) = steps.last_mut().zip(warning) {
        append(last.warning.get_or_insert_default(), &warning);
    }
    checked(steps)
}

fn column_in(row: &[String], names: &[&str]) -> Option<usize> {
    row.iter().position(|cell| names.contains(&cell.trim_end_matches([':', '.']).to_lowercase().as_str()))
}

/// How many known headings a sheet has, and their row. A title block above them may have a "Description" too.
fn heading_row(rows: &[Vec<String>]) -> Option<(usize, usize)> {
    let count = |(position, row): (usize, &Vec<String>)| {
        let [says, steps, warnings, hints] = [&INSTRUCTIONS[..], &STEPS, &WARNINGS, &HINTS]
            .map(|names| usize::from(column_in(row, names).is_some()));
        let is_caption = row.iter().any(|cell| cell.ends_with(':')) && says + steps + warnings + hints == 1;
        // A step's own cells may say "No" or "Action" too.
        let has_sentence = row.iter().any(|cell| {
            let words = cell.split_whitespace().count();
            words > 5 || (words > 2 && cell.ends_with('.'))
        });
        (says + steps > 0 && !has_sentence)
            .then_some(((2 * (says + steps + warnings + hints)).saturating_sub(is_caption.into()), position))
    };
    rows.iter().take(TITLE_ROWS).enumerate().filter_map(count).rev().max_by_key(|(count, _)| *count)
}

/// A workbook may begin with a cover, so the sheet with the most known headings is read, or else the longest.
pub fn from_spreadsheet(name: &str, bytes: &[u8]) -> Result<Vec<WrittenStep>, Problem> {
    from_rows(&read_rows(name, bytes, |rows| {
        heading_row(rows).map_or((0, rows.len()), |(count, _)| (count, 0))
    })?)
}

/// With no heading that names it, the instructions are in the column that has the most words.
fn from_rows(rows: &[Vec<String>]) -> Result<Vec<WrittenStep>, Problem> {
    // A heading can be as long as a sentence, so the first row also counts if it names the instructions.
    let first = rows.first().and_then(|row| column_in(row, &INSTRUCTIONS)).map(|_| 0);
    let headings = heading_row(rows).map(|(_, position)| position).or(first);
    let body = &rows[headings.map_or(0, |row| row + 1)..];
    let named = |names: &[&str]| column_in(&rows[headings?], names);
    let length =
        |column: &usize| body.iter().filter_map(|row| row.get(*column)).map(String::len).sum::<usize>();
    let (warnings, hints, tools) = (named(&WARNINGS), named(&HINTS), named(&TOOLS));
    let columns = (0..body.iter().map(Vec::len).max().unwrap_or(0))
        .filter(|column| ![warnings, hints, tools].contains(&Some(*column)));
    let says = named(&INSTRUCTIONS).or(columns.max_by_key(length));
    // The numbers of the steps that the next one may be in, each with its closing point.
    let mut outer = Vec::<String>::new();
    let step = |row: &Vec<String>| {
        let cell =
            |column: Option<usize>| row.get(column?).map(|cell| plain(cell)).filter(|cell| !cell.is_empty());
        // A spreadsheet may have taken `2.1` for a decimal, and written it with a comma.
        let number = cell(named(&STEPS).or(Some(0))).unwrap_or_default().replace(',', ".");
        let is_numbered = levels(&number).is_some();
        // A line to sign on is no step.
        let say = cell(says).filter(|say| is_numbered || !say.contains("___"))?;
        let number = number.trim_end_matches('.');
        outer.retain(|outer| is_numbered && number.starts_with(outer));
        let depth = outer.len();
        outer.extend(is_numbered.then(|| format!("{}.", number.strip_suffix(".0").unwrap_or(number))));
        let say = marker(&say).map_or(say.clone(), |(_, rest)| plain(rest));
        let tool = cell(tools)
            .zip(headings.zip(tools))
            .map(|(tool, (row, column))| format!("{}: {tool}", plain(&rows[row][column])));
        let hint = Some(cell(hints).into_iter().chain(tool).join(" ")).filter(|hint| !hint.is_empty());
        Some(WrittenStep { depth, say, warning: cell(warnings), hint })
    };
    checked(body.iter().filter_map(step).collect())
}

fn checked(mut steps: Vec<WrittenStep>) -> Result<Vec<WrittenStep>, Problem> {
    steps.retain(|step| step.say.contains(char::is_alphabetic));
    match steps.len() {
        0 => Err(Problem::new("there are no steps in this")),
        1..=STEPS_AT_MOST => Ok(steps),
        _ => Err(Problem::new(format!("this has more than {STEPS_AT_MOST} steps"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(steps: Result<Vec<WrittenStep>, Problem>) -> String {
        let line = |step: &WrittenStep| {
            let notes = [("!", &step.warning), ("?", &step.hint)]
                .map(|(sign, note)| note.as_ref().map(|note| format!(" {sign}{note}")));
            format!("{}{}{}", ">".repeat(step.depth), step.say, notes.into_iter().flatten().join(""))
        };
        steps.unwrap().iter().map(line).join("|")
    }

    #[test]
    fn an_instruction_keeps_its_groups_warnings_and_wrapped_lines() {
        let text = "\u{feff}Pump service\r\nStep 1: Isolate\r\n  a) Stop it.\r\nWARNING: It is hot.\r\n  b) Lock {it}.\r\n\r\n\
                    2.\tTighten to\r\n40 Nm.\r\nNote: Use a socket.\r\n2.1 Check\r\n3) Done";
        let expected =
            "Isolate|>Stop it.|>Lock (it). !It is hot.|Tighten to 40 Nm. ?Use a socket.|>Check|Done";
        assert_eq!(outline(from_text(text)), expected);
        assert_eq!(outline(from_text("Stop it.\n\nLock it.")), "Stop it.|Lock it.");
    }

    #[test]
    fn a_spreadsheet_gives_its_steps_whatever_its_delimiter() {
        let read = |text: &str| outline(from_spreadsheet("a.csv", text.as_bytes()));
        assert_eq!(
            read("Step;Work to do;Warning\n1;Stop it, and wait.;\n1.1;Lock it.;Hot\n"),
            "Stop it, and wait.|>Lock it. !Hot"
        );
        assert_eq!(
            read("1.1,Stop it.\n1.2,Lock it.\n1.2.1,Try it.\n,Signed: ____\n"),
            "Stop it.|Lock it.|>Try it."
        );
        assert_eq!(read("Task;Step\nStop it.;1\nLock it.;1,1\n"), "Stop it.|>Lock it.");
        assert_eq!(read("Action;Warning;Who is to sign for this step\nStop it.;Hot;Both\n"), "Stop it. !Hot");
        assert_eq!(read("1.0,Stop it.\n2.0,Lock it.\n"), "Stop it.|Lock it.");
        assert_eq!(read("Stop it, and wait.\nLock it.\nRead it.\n"), "Stop it, and wait.|Lock it.|Read it.");
    }
}
