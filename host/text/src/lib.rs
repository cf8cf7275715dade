//! Decodes the bytes of users' files into text, and writes tables for spreadsheets. It needs no disk.
//!
//! Internal to Storm.

mod spreadsheet;

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_8859_2, UTF_8, WINDOWS_1250};
pub use spreadsheet::{csv, unescaped};

/// Detection is far slower than decoding, so it reads only this far past the first byte that is not ASCII.
const SAMPLE_BYTES: usize = 16 << 10;

pub struct Decoded<'a> {
    /// The text, without its byte-order mark.
    pub text: Cow<'a, str>,
    /// The name of the guessed encoding, which can be wrong. None for UTF-8 and UTF-16.
    pub guessed: Option<&'static str>,
    /// Whether some bytes were invalid, and were replaced with U+FFFD.
    pub is_malformed: bool,
}

/// Reads UTF-8, UTF-16 with a byte-order mark, and the legacy encodings that browsers detect.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let sampled = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..sampled], sampled == bytes.len());
    let guess = detector.guess(None, Utf8Detection::Allow);
    // A few names cannot tell these two apart, as `ą` in one is `š` in the other. Spreadsheets save only the
    // Windows code page.
    let guess = if guess == ISO_8859_2 { WINDOWS_1250 } else { guess };
    let (text, encoding, is_malformed) = guess.decode(bytes);
    let guessed = (encoding.output_encoding() != UTF_8).then(|| encoding.name());
    Decoded { text, guessed, is_malformed }
}

/// For a format that is always UTF-8, such as JSON: the bytes without the mark that an editor may have added.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Trims white space, and the invisible marks that pasting text or joining files leaves behind.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|next: char| next.is_whitespace() || matches!(next, '\u{feff}' | '\u{200b}'))
}
