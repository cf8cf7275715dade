//! Reads the rows of a spreadsheet, in any of the usual formats.

use std::io::Cursor;

use calamine::Reader;
use storm_world::Problem;

const WORKBOOKS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];
const ROWS_AT_MOST: usize = 10_000;

/// The rows that have anything in them. Of a workbook, only the first sheet is read.
pub fn read_rows(name: &str, bytes: &[u8]) -> Result<Vec<Vec<String>>, Problem> {
    let is_workbook =
        name.rsplit_once('.').is_some_and(|(_, end)| WORKBOOKS.contains(&end.to_lowercase().as_str()));
    let rows = if is_workbook { of_workbook(bytes) } else { of_text(&storm_text::decode(bytes).text) };
    let rows =
        rows.map_err(|cause| Problem::new(format!("`{name}` cannot be read as a spreadsheet: {cause}")))?;
    let trimmed = |row: Vec<String>| {
        row.iter().map(|cell| storm_text::trim(storm_text::unescaped(cell)).to_owned()).collect()
    };
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(trimmed).filter(|row: &Vec<String>| !row.concat().is_empty()).collect();
    match rows.len() {
        0 => Err(Problem::new(format!("`{name}` is empty"))),
        1..=ROWS_AT_MOST => Ok(rows),
        _ => Err(Problem::new(format!("`{name}` has more than {ROWS_AT_MOST} rows"))),
    }
}

fn of_workbook(bytes: &[u8]) -> Result<Vec<Vec<String>>, String> {
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|error| error.to_string())?;
    let sheet =
        workbook.worksheet_range_at(0).ok_or("it has no sheet")?.map_err(|error| error.to_string())?;
    Ok(sheet.rows().map(|row| row.iter().map(ToString::to_string).collect()).collect())
}

/// The delimiter is the one that splits the most rows evenly. If none does, each line is one cell, commas and all.
fn of_text(text: &str) -> Result<Vec<Vec<String>>, String> {
    if text.contains('\0') {
        return Err("it is not text".to_owned());
    }
    let text =
        text.strip_prefix("sep=").and_then(|rest| rest.split_once('\n')).map_or(text, |(_, rest)| rest);
    let split = |delimiter: u8| -> Vec<Vec<String>> {
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
        reader.into_records().flatten().map(|record| record.iter().map(str::to_owned).collect()).collect()
    };
    let evenness = |rows: &Vec<Vec<String>>| {
        let width = rows.iter().map(Vec::len).find(|width| *width > 1).unwrap_or(0);
        rows.iter().filter(|row| row.len() == width).count()
    };
    let best = [b',', b';', b'\t'].map(split).into_iter().max_by_key(evenness).unwrap_or_default();
    Ok(if 2 * evenness(&best) > best.len() { best } else { split(b'\0') })
}
