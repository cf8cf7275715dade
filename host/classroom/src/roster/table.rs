//! Reads a roster's rows, however a spreadsheet has saved them.

use csv::{ReaderBuilder, StringRecord};
use storm_text::{Decoded, trim};

/// The accepted headings of each column. The first is the column's name.
const COLUMNS: [&[&str]; 8] = [
    &["id", "identifiant", "matricule"],
    &["name", "full name", "nom"],
    &["language", "lang", "langue"],
    &["scenario", "scénario"],
    &["role", "rôle"],
    &["mode"],
    &["team", "équipe", "equipe"],
    &["seed", "graine"],
];

#[derive(Debug, PartialEq)]
pub(super) struct Row {
    pub(super) line: usize,
    cells: [Option<String>; COLUMNS.len()],
}

pub(super) struct Table {
    pub(super) text: String,
    /// The name of the file's encoding, if it had to be guessed.
    pub(super) guessed: Option<&'static str>,
    pub(super) rows: Vec<Row>,
    pub(super) ignored: Vec<String>,
    /// The errors, each with its line number.
    pub(super) errors: Vec<(usize, String)>,
}

impl Row {
    /// The cell in the named column, or `None` if it is empty.
    pub(super) fn cell(&self, name: &str) -> Option<&str> {
        self.cells[column(name)?].as_deref()
    }
}

fn column(heading: &str) -> Option<usize> {
    let heading = trim(heading).trim_matches('"').to_lowercase();
    COLUMNS.iter().position(|names| names.contains(&heading.as_str()))
}

fn records(text: &str, delimiter: u8) -> Vec<(usize, StringRecord)> {
    let mut builder = ReaderBuilder::new();
    let mut reader =
        builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let line = |record: &StringRecord| {
        // A record's position is before the blank lines that precede it.
        let (line, start) = record.position().map_or((1, 0), |position| (position.line(), position.byte()));
        line as usize + text.bytes().skip(start as usize).take_while(|byte| *byte == b'\n').count()
    };
    reader.records().flatten().map(|record| (line(&record), record)).collect()
}

/// Removes spaces between a delimiter and an opening quote, so that `a, "b, c"` is read as two cells.
fn trim_before_quotes(text: &str, delimiter: u8) -> String {
    let mut closed = String::new();
    let mut is_quoted = false;
    for next in text.chars() {
        if next == '"' && !is_quoted && closed.trim_end_matches(' ').ends_with([char::from(delimiter), '\n'])
        {
            closed.truncate(closed.trim_end_matches(' ').len());
        }
        is_quoted ^= next == '"';
        closed.push(next);
    }
    closed
}

/// Whether a row is a total, or the fence around a table that was pasted from Markdown.
fn is_footer(record: &StringRecord) -> bool {
    let mut cells = record.iter().map(trim).filter(|cell| !cell.is_empty());
    let first = cells.next().unwrap_or_default().trim_end_matches([':', ' ']).to_lowercase();
    ["total", "totals", "grand total", "total général", "```"].contains(&first.as_str())
        && cells.all(|cell| !cell.contains(char::is_alphabetic))
}

impl Table {
    /// Reads a roster. It picks the delimiter and the heading row that give the most known headings.
    pub(super) fn read(bytes: &[u8]) -> Result<Self, &'static str> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err("it is a workbook: save it as CSV");
        }
        let Decoded { text, guessed, .. } = storm_text::decode(bytes);
        if text.contains('\0') {
            return Err("it is not text, or is UTF-16 with no byte-order mark: save it as CSV in UTF-8");
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let reading = |delimiter: u8| {
            let mut all = records(&trim_before_quotes(&text, delimiter), delimiter);
            let known = |record: &StringRecord| record.iter().filter_map(column).count();
            let names_people = |at: &usize| all[*at].1.iter().filter_map(column).any(|index| index < 2);
            let first = (0..all.len()).filter(names_people).rev().max_by_key(|at| known(&all[*at].1))?;
            Some((known(&all[first].1), all.split_off(first)))
        };
        let readings = [b'|', b'\t', b';', b','].into_iter().filter_map(reading);
        let best = readings.max_by_key(|(count, all)| (*count, all[0].1.len()));
        let (_, all) = best.ok_or("it has no row of headings with `id` or `name`: the columns are id, name, language, scenario and role")?;
        let mut table = Self { text, guessed, rows: Vec::new(), ignored: Vec::new(), errors: Vec::new() };
        let (first, headings) = &all[0];
        let columns: Vec<Option<usize>> = headings.iter().map(column).collect();
        for (position, heading) in headings.iter().map(trim).enumerate() {
            match columns[position] {
                None => table.ignored.extend((!heading.is_empty()).then(|| heading.to_owned())),
                index if columns[..position].contains(&index) => {
                    table.errors.push((*first, format!("there are two columns for `{heading}`")))
                }
                _ => {}
            }
        }
        for (line, record) in &all[1..] {
            let is_blank_from = |start| record.iter().skip(start).all(|cell| trim(cell).is_empty());
            if is_blank_from(0) || record.iter().map(column).eq(columns.iter().copied()) || is_footer(record)
            {
                continue;
            }
            if !is_blank_from(columns.len()) {
                let message =
                    "this row has more cells than there are headings: put a name with a comma in quotes";
                table.errors.push((*line, message.to_owned()));
                continue;
            }
            let cell = |wanted: usize| {
                let cell = trim(record.get(columns.iter().position(|each| *each == Some(wanted))?)?);
                (!cell.is_empty()).then(|| cell.to_owned())
            };
            table.rows.push(Row { line: *line, cells: std::array::from_fn(cell) });
        }
        Ok(table)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(bytes: &[u8]) -> Vec<[Option<String>; 8]> {
        let table = Table::read(bytes).unwrap();
        assert_eq!(table.errors, []);
        table.rows.into_iter().map(|row| row.cells).collect()
    }

    #[test]
    fn a_roster_reads_the_same_however_it_was_saved() {
        let clean = cells("id,name,language\n007,\"Zoé, cadette\",fr\n8,B,\n".as_bytes());
        assert_eq!(clean[0][..3], ["007", "Zoé, cadette", "fr"].map(|cell| Some(cell.to_owned())));
        let saved = "Class of May, group 2;;\r\n;;\r\nID ; Name;Language\r\n007;Zoé, cadette;fr\r\n;;\r\n\r\n8;B;\r\n;;\r\nTotal:;2;";
        let wide: Vec<u8> = format!("\u{feff}{}", saved.replace(';', "\t"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for bytes in [
            format!("\u{feff}{saved}").into_bytes(),
            format!("sep=;\r{}", saved.replace("\r\n", "\r")).into_bytes(),
            encoding_rs::WINDOWS_1252.encode(saved).0.into_owned(),
            wide,
            "Langue,Nom,Mail,Identifiant\nfr, \"Zoé, cadette\",z@example.com,007\n,B,,8".into(),
        ] {
            assert_eq!(cells(&bytes), clean, "{}", String::from_utf8_lossy(&bytes));
        }
    }

    #[test]
    fn any_bytes_are_read_or_refused_at_a_line_that_they_have() {
        let pieces: Vec<&[u8]> =
            b"id|name|,|;|\t|\"|\n|\r| |a|\xe9|\xff\xfe|\0".split(|byte| *byte == b'|').collect();
        let test = |pieces: Vec<&[u8]>| {
            if let Ok(table) = Table::read(&pieces.concat()) {
                let mut lines =
                    table.rows.iter().map(|row| row.line).chain(table.errors.iter().map(|error| error.0));
                assert!(lines.all(|line| (1..=table.text.lines().count()).contains(&line)));
            }
            Ok(())
        };
        let rosters = proptest::collection::vec(proptest::sample::select(pieces), 0..30);
        proptest::test_runner::TestRunner::deterministic().run(&rosters, test).unwrap();
    }

    #[test]
    fn a_row_that_does_not_fit_is_named_by_its_line() {
        assert_eq!(Table::read(b"id,name\n\n\n1,Doe, J\n").unwrap().errors[0].0, 4);
        assert!(Table::read(b"1,A\n2,B\n").is_err());
    }
}
