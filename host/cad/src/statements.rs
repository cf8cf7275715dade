//! Splits the text of a STEP file (ISO 10303-21) into statements, and a statement into its strings and references.

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    /// The text between the quotes, with its escapes.
    Text(&'a str),
    /// The digits after a `#`.
    Reference(&'a str),
    Comment,
    End,
    Other(&'a str),
}

pub(crate) fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let run = |is_in: fn(u8) -> bool| 1 + bytes[1..].iter().take_while(|next| is_in(**next)).count();
        let (token, length) = match bytes {
            [] => return None,
            [b';', ..] => (Token::End, 1),
            [b'/', b'*', ..] => (Token::Comment, rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
            [b'#', ..] => {
                let length = run(|next| next.is_ascii_digit());
                (Token::Reference(&rest[1..length]), length)
            }
            [b'\'', ..] => {
                let mut end = run(|next| next != b'\'');
                while bytes.get(end + 1) == Some(&b'\'') {
                    end = rest[end + 2..].find('\'').map_or(rest.len(), |quote| end + 2 + quote);
                }
                (Token::Text(&rest[1..end]), rest.len().min(end + 1))
            }
            _ => {
                let length = run(|next| !matches!(next, b';' | b'/' | b'#' | b'\''));
                (Token::Other(&rest[..length]), length)
            }
        };
        rest = &rest[length..];
        Some(token)
    })
}

/// A statement, with its parameters' nesting left out.
#[derive(Default)]
pub(crate) struct Statement<'a> {
    /// None outside the data section.
    pub(crate) id: Option<u64>,
    /// This is empty for an instance of several entities at once.
    pub(crate) keyword: &'a str,
    pub(crate) strings: Vec<&'a str>,
    pub(crate) references: Vec<u64>,
}

/// Calls `visit` with each complete statement.
pub(crate) fn each_statement<'a>(text: &'a str, mut visit: impl FnMut(&Statement<'a>)) {
    let (mut statement, mut has_keyword) = (Statement::default(), false);
    for token in tokens(text) {
        match token {
            Token::Reference(digits) if !has_keyword => statement.id = digits.parse().ok(),
            Token::Reference(digits) => statement.references.push(digits.parse().unwrap_or(0)),
            Token::Text(text) => statement.strings.push(text),
            Token::Other(text) if !has_keyword => {
                let text = text.trim_start_matches(|next: char| next == '=' || next.is_whitespace());
                statement.keyword = text.split('(').next().unwrap_or_default().trim();
                has_keyword = !text.is_empty();
            }
            Token::End => {
                visit(&statement);
                statement.strings.clear();
                statement.references.clear();
                (statement.id, statement.keyword, has_keyword) = (None, "", false);
            }
            Token::Comment | Token::Other(_) => {}
        }
    }
}

/// The characters that a string stands for. A writer may break a long string across lines.
pub(crate) fn unescape(written: &str) -> String {
    let joined = written.replace(['\r', '\n'], "").replace("''", "'");
    let code = |digits: &[u8]| u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    let (mut text, mut rest) = (String::new(), joined.as_str());
    while let Some((before, after)) = rest.split_once('\\') {
        text += before;
        let wide = after.strip_prefix("X2\\").and_then(|wide| wide.split_once("\\X0\\"));
        let narrow = after.strip_prefix("X\\").and_then(|narrow| narrow.split_at_checked(2));
        if let Some((digits, after)) = wide.or(narrow) {
            text +=
                &String::from_utf16_lossy(&digits.as_bytes().chunks(4).filter_map(code).collect::<Vec<_>>());
            rest = after;
        } else {
            text.push('\\');
            rest = after.strip_prefix('\\').unwrap_or(after);
        }
    }
    text + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_hide_their_punctuation() {
        let mut found = Vec::new();
        let text = "/* #9; */ #1 = A ('it''s; #2', '', /* ' */ (#3,#40));\n#5=(B() C(#1));END;#6=D('cut";
        each_statement(text, |statement| {
            found.push((
                statement.id,
                statement.keyword,
                statement.strings.clone(),
                statement.references.clone(),
            ))
        });
        let first = (Some(1), "A", vec!["it''s; #2", ""], vec![3, 40]);
        assert_eq!(found, [first, (Some(5), "", vec![], vec![1]), (None, "END", vec![], vec![])]);
    }

    #[test]
    fn escapes_become_characters() {
        assert_eq!(unescape("Geh\\X\\E4use \\X2\\8F74\\X0\\ o''\nclock\\\\a\\b"), "Gehäuse 轴 o'clock\\a\\b");
    }
}
