//! Takes a designation such as `M10x1.25x30-6g LH` apart into its form, its figures and its hand.

use crate::tables::{BSF, BSW, Series, UNC, UNEF, UNF};

/// The shape of a thread. Series that differ only in pitch, such as UNC and UNF, share one.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Form {
    Metric,
    /// With the rounded root of aerospace threads.
    MetricJ,
    Trapezoidal,
    #[default]
    Unified,
    UnifiedJ,
    Acme,
    Bsw,
    Bsf,
    Cycle,
    Ba,
    /// British pipe threads: parallel, taper outside, taper inside, and parallel inside for a taper.
    G,
    R,
    Rc,
    Rp,
    /// American pipe threads: taper, dry-sealing taper, and straight.
    Npt,
    Nptf,
    Nps,
}

impl Form {
    pub(crate) fn is_metric(self) -> bool {
        matches!(self, Self::Metric | Self::MetricJ | Self::Trapezoidal)
    }
}

/// The words for each form, with the series that they also name.
const FORMS: [(&[&str], Form, Series); 23] = [
    (&["M", "MF"], Form::Metric, &[]),
    (&["MJ"], Form::MetricJ, &[]),
    (&["TR"], Form::Trapezoidal, &[]),
    (&["UN", "UNS", "UNR", "NS"], Form::Unified, &[]),
    (&["UNC", "UNRC", "NC"], Form::Unified, UNC),
    (&["UNF", "UNRF", "NF"], Form::Unified, UNF),
    (&["UNEF", "UNREF", "NEF"], Form::Unified, UNEF),
    (&["UNJ", "UNJS"], Form::UnifiedJ, &[]),
    (&["UNJC"], Form::UnifiedJ, UNC),
    (&["UNJF"], Form::UnifiedJ, UNF),
    (&["UNJEF"], Form::UnifiedJ, UNEF),
    (&["ACME"], Form::Acme, &[]),
    (&["BSW", "W", "WW", "WHIT", "WHITWORTH"], Form::Bsw, BSW),
    (&["BSF"], Form::Bsf, BSF),
    (&["BSC", "CEI"], Form::Cycle, &[]),
    (&["BA"], Form::Ba, &[]),
    (&["G", "BSPP", "BSPF", "BSP", "PF"], Form::G, &[]),
    (&["R", "BSPT", "PT"], Form::R, &[]),
    (&["RC"], Form::Rc, &[]),
    (&["RP", "PS"], Form::Rp, &[]),
    (&["NPT", "MNPT", "FNPT", "MPT", "FPT"], Form::Npt, &[]),
    (&["NPTF"], Form::Nptf, &[]),
    (&["NPS", "NPSM", "NPSC", "NPSF"], Form::Nps, &[]),
];

const LEFT: [&str; 4] = ["LH", "LEFT", "LEFT HAND", "LEFT-HAND"];
/// These say nothing that changes what a thread goes with.
const REMARKS: [&str; 11] =
    ["X", "-", ",", "(", ")", "RH", "RIGHT", "RIGHT HAND", "RIGHT-HAND", "MALE", "FEMALE"];
const METRIC_REMARKS: [&str; 3] = ["MM", "P", "COARSE"];
/// The fittings named here all have Unified threads, and A and B are the classes of G.
const INCH_REMARKS: [&str; 7] = ["TPI", "SAE", "JIC", "ORB", "ORFS", "A", "B"];
const INCH_MARKS: [&str; 3] = ["\"", "IN", "INCH"];
const GAUGE_MARKS: [&str; 3] = ["#", "NO.", "NO"];
/// Of steel and stainless bolts.
const PROPERTY_CLASSES: [&str; 14] =
    ["4.6", "4.8", "5.6", "5.8", "6.8", "8.8", "9.8", "10.9", "12.9", "A2", "A4", "A2-70", "A4-70", "A4-80"];

#[derive(Default)]
pub(crate) struct Designation {
    pub(crate) form: Form,
    pub(crate) series: Series,
    /// The size, then a pitch or a count of threads, a length, or both.
    pub(crate) figures: Vec<f64>,
    /// Whether the size has a mark that makes it a gauge number, or inches.
    pub(crate) is_gauge: Option<bool>,
    pub(crate) has_times_sign: bool,
    pub(crate) is_left_hand: bool,
}

impl Designation {
    /// None if any piece of the text is not understood. A tolerance class is read and left out.
    pub(crate) fn read(text: &str) -> Option<Self> {
        let text = plain(text);
        let mut rest = text.trim_start();
        let mut designation = Self::default();
        let mut form = None;
        while !rest.is_empty() {
            let is_metric = designation.form.is_metric();
            let has_size = !designation.figures.is_empty();
            if let Some(after) = after_class(rest, is_metric).filter(|_| has_size) {
                rest = after;
            } else if let Some((figure, after)) = if is_metric { decimal(rest) } else { mixed_number(rest) } {
                designation.figures.push(figure);
                rest = after;
            } else {
                rest = designation.take_word(rest, &mut form)?;
            }
            rest = rest.trim_start();
        }
        (1..=3).contains(&designation.figures.len()).then_some(designation)
    }

    /// Words may run together, as in `UNFLH`, so the longest that is known is taken. Gives what follows it.
    fn take_word<'a>(&mut self, text: &'a str, form: &mut Option<Form>) -> Option<&'a str> {
        let remarks: &[&[&str]] = match self.form.is_metric() {
            true => &[&REMARKS, &LEFT, &METRIC_REMARKS],
            false => &[&REMARKS, &LEFT, &INCH_REMARKS, &INCH_MARKS, &GAUGE_MARKS],
        };
        let known = remarks.iter().copied().chain(FORMS.iter().map(|entry| entry.0));
        let word = known.filter_map(|words| longest_prefix(text, words)).max_by_key(|word| word.len())?;
        if let Some((_, named, series)) = FORMS.iter().find(|entry| entry.0.contains(&word)) {
            let is_misplaced = named.is_metric() && !self.figures.is_empty();
            if is_misplaced || *form.get_or_insert(*named) != *named {
                return None;
            }
            self.form = *named;
            self.series = series;
        }
        match (word, self.figures.len()) {
            (_, 0) if GAUGE_MARKS.contains(&word) => self.is_gauge = Some(true),
            (_, 1) if INCH_MARKS.contains(&word) => self.is_gauge = Some(false),
            ("X", 1) => self.has_times_sign = true,
            // `Tr40x14P7` has two starts, and is not the same as `Tr40x7`.
            ("P", 2..) => return None,
            _ => self.is_left_hand |= LEFT.contains(&word),
        }
        text.strip_prefix(word)
    }
}

/// In capitals, and with the signs that a keyboard has.
fn plain(text: &str) -> String {
    let mut plain = String::new();
    for character in text.replace("''", "\"").chars() {
        match character {
            '×' | '*' => plain.push('X'),
            '\u{2010}'..='\u{2015}' | '−' => plain.push('-'),
            '″' | '”' | '“' => plain.push('"'),
            '⁄' => plain.push('/'),
            '¼' => plain += " 1/4",
            '½' => plain += " 1/2",
            '¾' => plain += " 3/4",
            '⅛' => plain += " 1/8",
            '⅜' => plain += " 3/8",
            '⅝' => plain += " 5/8",
            '⅞' => plain += " 7/8",
            _ if character.is_whitespace() => plain.push(' '),
            _ => plain.push(character.to_ascii_uppercase()),
        }
    }
    plain
}

fn longest_prefix(text: &str, words: &[&'static str]) -> Option<&'static str> {
    words.iter().copied().filter(|word| text.starts_with(word)).max_by_key(|word| word.len())
}

/// What follows a class at the start of the text, such as `2A`, `6g`, `6H/5g6g-L` or `8.8`.
fn after_class(text: &str, is_metric: bool) -> Option<&str> {
    if !is_metric {
        let rest = text.strip_prefix(['1', '2', '3', '4'])?;
        return rest.strip_prefix(longest_prefix(rest, &["A", "AG", "B", "G", "C"])?);
    }
    if let Some(class) = longest_prefix(text, &PROPERTY_CLASSES) {
        return text.strip_prefix(class);
    }
    let grade = |next: char| ('3'..='9').contains(&next);
    let rest = text.strip_prefix(grade)?.strip_prefix(['C', 'E', 'F', 'G', 'H'])?;
    let rest = after_class(rest.trim_start_matches([' ', '/']), true).unwrap_or(rest);
    // A letter for the length of engagement may follow.
    let ends_word = |after: &&str| !after.starts_with(|next: char| next.is_ascii_alphabetic());
    let after_letter = rest.trim_start_matches([' ', '-']).strip_prefix(['S', 'N', 'L']);
    Some(after_letter.filter(ends_word).unwrap_or(rest))
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|next: char| !next.is_ascii_digit()).unwrap_or(text.len()))
}

/// `12`, `1.5`, `.25` or `1,5`. No size has thousands, so a comma between digits is a decimal mark.
fn decimal(text: &str) -> Option<(f64, &str)> {
    let (whole, rest) = split_digits(text);
    let marks: &[char] = if whole.is_empty() { &['.'] } else { &['.', ','] };
    match rest.strip_prefix(marks).map(split_digits).filter(|(decimals, _)| !decimals.is_empty()) {
        Some((decimals, rest)) => Some((format!("{whole}.{decimals}").parse().ok()?, rest)),
        None => Some((whole.parse().ok()?, rest)),
    }
}

/// Less than one, and in halves, quarters and so on. So `11/4` is not taken for what `1 1/4` means.
fn fraction(text: &str) -> Option<(f64, &str)> {
    let (above, rest) = split_digits(text);
    let (below, rest) = split_digits(rest.trim_start().strip_prefix('/')?.trim_start());
    let (above, below) = (above.parse::<u8>().ok()?, below.parse::<u8>().ok()?);
    (above < below && below.is_power_of_two()).then(|| (f64::from(above) / f64::from(below), rest))
}

/// A fraction, a decimal, or a whole number and a fraction: `1 1/4`, `1-1/4` or `1.1/4`.
fn mixed_number(text: &str) -> Option<(f64, &str)> {
    let mixed = || {
        let (whole, rest) = split_digits(text);
        let (part, rest) = fraction(rest.trim_start_matches([' ', '-', '.']))?;
        Some((whole.parse::<f64>().ok()? + part, rest))
    };
    fraction(text).or_else(mixed).or_else(|| decimal(text))
}
