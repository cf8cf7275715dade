//! Reads the rows of a spreadsheet, in any of the usual formats.

use std::io::Cursor;

use calamine::{Reader, Sheet, SheetType, SheetVisible};
use storm_world::Problem;

const WORKBOOKS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];
const ROWS_AT_MOST: usize = 10_000;

type Rows = Vec<Vec<String>>;

/// The rows that have anything in them. Of a workbook's visible sheets, the first that `rank` puts highest is read.
pub fn read_rows<Rank: Ord>(
    name: &str,
    bytes: &[u8],
    rank: impl Fn(&[Vec<String>]) -> Rank,
) -> Result<Rows, Problem> {
    let is_workbook =
        name.rsplit_once('.').is_some_and(|(_, end)| WORKBOOKS.contains(&end.to_lowercase().as_str()));
    let sheets = if is_workbook {
        of_workbook(bytes)
    } else {
        of_text(&storm_text::decode(bytes).text).map(|rows| vec![rows])
    };
    let sheets =
        sheets.map_err(|cause| Problem::new(format!("`{name}` cannot be read as a spreadsheet: {cause}")))?;
    let trimmed = |row: Vec<String>| {
        row.iter().map(|cell| storm_text::trim(storm_text::unescaped(cell)).to_owned()).collect()
    };
    let filled =
        |rows: Rows| rows.into_iter().map(trimmed).filter(|row: &Vec<_>| !row.concat().is_empty()).collect();
    let sheets = sheets.into_iter().map(filled).filter(|rows: &Rows| !rows.is_empty());
    match sheets.rev().max_by_key(|rows| rank(rows)) {
        None => Err(Problem::new(format!("`{name}` is empty"))),
        Some(rows) if rows.len() <= ROWS_AT_MOST => Ok(rows),
        Some(_) => Err(Problem::new(format!("`{name}` has more than {ROWS_AT_MOST} rows"))),
    }
}

fn of_workbook(bytes: &[u8]) -> Result<Vec<Rows>, String> {
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|error| error.to_string())?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let rows = |sheet: Sheet| {
        let range = workbook.worksheet_range(&sheet.name).map_err(|error| error.to_string())?;
        Ok(range.rows().map(|row| row.iter().map(ToString::to_string).collect()).collect())
    };
    sheets.into_iter().map(rows).collect()
}

/// The delimiter is the one that splits the most rows evenly. If none does, each line is one cell, commas and all.
fn of_text(text: &str) -> Result<Rows, String> {
    if text.contains('\0') {
        return Err("it is not text".to_owned());
    }
    let text =
        text.strip_prefix("sep=").and_then(|rest| rest.split_once('\n')).map_or(text, |(_, rest)| rest);
    let split = |delimiter: u8| -> Rows {
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
        reader.into_records().flatten().map(|record| record.iter().map(str::to_owned).collect()).collect()
    };
    let evenness = |rows: &Rows| {
        let width = rows.iter().map(Vec::len).find(|width| *width > 1).unwrap_or(0);
        rows.iter().filter(|row| row.len() == width).count()
    };
    let best = [b',', b';', b'\t'].map(split).into_iter().max_by_key(evenness).unwrap_or_default();
    Ok(if 2 * evenness(&best) > best.len() { best } else { split(b'\0') })
}
