//! Splits an expression into tokens, and reads the unit after a number.
use std::ops::Range;

use super::syntax::ASSIGNMENTS;
use crate::{Problem, Unit, UnitError};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// In SI units.
    Number(f64, Unit),
    Text(String),
    Name(String),
    /// A name between backticks, which is never a keyword.
    QuotedName(String),
    Symbol(&'static str),
    End,
}

/// Longer symbols come first.
const SYMBOLS: [&str; 33] = [
    ":=", "+=", "-=", "*=", "/=", "==", "!=", "<=", ">=", "&&", "||", "..", "=", "<", ">", "+", "-", "*",
    "/", "!", "~", "&", "|", "^", "?", ":", "(", ")", "[", "]", ",", ".", ";",
];

const UNIT_SIGNS: [char; 4] = ['°', '%', '℃', '℉'];

/// Words that may follow a number in a script without being its unit.
const SCRIPT_WORDS: [&str; 2] = ["because", "within"];

/// Reads one token from `start`, skipping spaces.
pub(super) fn next_token(text: &str, start: usize) -> Result<(Token, Range<usize>), Problem> {
    let start = skip_spaces(text, start);
    let rest = &text[start..];
    let Some(first) = rest.chars().next() else { return Ok((Token::End, start..start)) };
    if first.is_ascii_digit() || (first == '.' && rest[1..].starts_with(|next: char| next.is_ascii_digit())) {
        return quantity(text, start);
    }
    if let Some((content, length)) = quoted(rest).map_err(|problem| problem.shifted(start))? {
        let token = if first == '`' { Token::QuotedName(content) } else { Token::Text(content) };
        return Ok((token, start..start + length));
    }
    // In a tree, `@name` is an entry of the root's blackboard.
    let sign = usize::from(first == '@');
    if rest[sign..].starts_with(|first: char| first.is_alphabetic() || first == '_') {
        let length = sign + length_while(&rest[sign..], |next| next.is_alphanumeric() || next == '_');
        return Ok((Token::Name(rest[..length].to_owned()), start..start + length));
    }
    // The Unicode minus sign, as pasted from a typeset manual.
    if first == '−' {
        return Ok((Token::Symbol("-"), start..start + first.len_utf8()));
    }
    match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
        Some(symbol) => Ok((Token::Symbol(symbol), start..start + symbol.len())),
        None => Err(Problem::new(format!("unexpected `{}`", first.escape_debug()))
            .at(start..start + first.len_utf8())),
    }
}

/// If `text` starts with a quotation, returns its content and its length. Typographic quotes count, because
/// word processors insert them.
pub fn quoted(text: &str) -> Result<Option<(String, usize)>, Problem> {
    let mut characters = text.char_indices();
    let closing = match characters.next() {
        Some((_, quote @ ('"' | '\'' | '`'))) => quote,
        Some((_, '“')) => '”',
        Some((_, '‘')) => '’',
        _ => return Ok(None),
    };
    let mut content = String::new();
    while let Some((position, character)) = characters.next() {
        if character == closing {
            return Ok(Some((content, position + closing.len_utf8())));
        }
        let escapes = character == '\\' && text[position + 1..].starts_with(closing);
        content.push(if escapes { characters.next().map_or(closing, |next| next.1) } else { character });
    }
    Err(Problem::new(format!("this quotation has no closing {closing}")).at(0..text.len()))
}

fn skip_spaces(text: &str, start: usize) -> usize {
    start + length_while(&text[start..], char::is_whitespace)
}

fn length_while(text: &str, keep: impl Fn(char) -> bool) -> usize {
    text.find(|character: char| !keep(character)).unwrap_or(text.len())
}

fn quantity(text: &str, start: usize) -> Result<(Token, Range<usize>), Problem> {
    let (number, length) = number(&text[start..]).map_err(|problem| problem.shifted(start))?;
    let number_end = start + length;
    let unit_start = skip_spaces(text, number_end);
    let first = unit_word(&text[unit_start..]);
    let (unit, end) = if first.is_empty() || SCRIPT_WORDS.contains(&first) {
        (Unit::NONE, number_end)
    } else {
        let end = unit_end(text, unit_start + first.len());
        let unit =
            Unit::parse(&text[unit_start..end]).map_err(|error| error.into_problem().at(unit_start..end))?;
        (unit, end)
    };
    let si = unit.to_si(number);
    if !si.is_finite() {
        return Err(Problem::new("this number is too large").at(start..end));
    }
    Ok((Token::Number(si, unit), start..end))
}

fn number(text: &str) -> Result<(f64, usize), Problem> {
    let digits = |from: usize| from + length_while(&text[from..], |next| next.is_ascii_digit());
    if let Some(hexadecimal) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        let length = length_while(hexadecimal, |next| next.is_ascii_hexdigit());
        let number = u64::from_str_radix(&hexadecimal[..length], 16)
            .map_err(|_| Problem::new("this is not a hexadecimal number").at(0..length + 2))?;
        return Ok((number as f64, length + 2));
    }
    let mut end = digits(0);
    if text[end..].starts_with('.') && !text[end..].starts_with("..") {
        end = digits(end + 1);
    }
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let from = end + 1 + usize::from(exponent.starts_with(['+', '-']));
        if digits(from) > from {
            end = digits(from);
        }
    }
    let number: f64 = text[..end].parse().map_err(|_| Problem::new("this is not a number").at(0..end))?;
    Ok((number, end))
}

/// One factor of a unit. A word that is assigned to or called is a name instead.
fn unit_word(text: &str) -> &str {
    if !text.starts_with(|first: char| first.is_alphabetic() || UNIT_SIGNS.contains(&first)) {
        return "";
    }
    let mut length =
        length_while(text, |next| next.is_alphanumeric() || next == '_' || UNIT_SIGNS.contains(&next));
    if text[length..].starts_with('^') && text[length + 1..].starts_with(['2', '3', '4']) {
        length += 2;
    }
    let after = text[length..].trim_start();
    let is_assigned =
        ASSIGNMENTS.iter().any(|operator| after.starts_with(operator)) && !after.starts_with("==");
    if is_assigned || text[length..].starts_with('(') { "" } else { &text[..length] }
}

/// Finds the end of a compound unit. It continues while exactly one joining character is followed by a known
/// unit.
fn unit_end(text: &str, mut end: usize) -> usize {
    while let Some(joiner) = text[end..].chars().next().filter(|next| *next == '/' || Unit::is_joiner(*next))
    {
        let start = end + joiner.len_utf8();
        let word = unit_word(&text[start..]);
        let is_unknown = word.is_empty() || matches!(Unit::parse(word), Err(UnitError::Unknown(..)));
        if is_unknown {
            break;
        }
        end = start + word.len();
    }
    end
}
