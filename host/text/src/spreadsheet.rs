//! Writes tables that a spreadsheet opens as text.

use csv::QuoteStyle::NonNumeric;
use csv::Terminator::CRLF;
use csv::WriterBuilder;

/// Puts an apostrophe before a cell that a spreadsheet would take for a formula.
fn escape_formula(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\r', '\n']);
    format!("{}{cell}", if is_formula { "'" } else { "" })
}

/// Writes CSV with a byte-order mark, without which Excel misreads accents. Text is always quoted, in case
/// the reader guesses another delimiter.
pub fn csv(headings: &str, rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let start = format!("\u{feff}{headings}\r\n").into_bytes();
    let mut writer = WriterBuilder::new().terminator(CRLF).quote_style(NonNumeric).from_writer(start);
    rows.for_each(|row| _ = writer.write_record(row.iter().map(|cell| escape_formula(cell))));
    writer.into_inner().unwrap_or_default()
}

/// A cell that `csv` may have written, without its apostrophe.
pub fn unescaped(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| escape_formula(rest) == cell).unwrap_or(cell)
}
