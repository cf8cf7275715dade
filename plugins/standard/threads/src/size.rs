//! Works out a thread's figures from its designation, and what it goes with.

use crate::designation::{Designation, Form};
use crate::tables::{
    BA, BSP, GAUGE_HEADS, LARGE_METRIC_HEADS, METRIC, NPT, PipeSeries, UNC, UNF, WHITWORTH_HEADS,
};

const INCH: f64 = 25.4;
const LEFT_HAND: &str = " LH";
/// ISO 261 has none coarser, in millimetres.
const COARSEST_METRIC: f64 = 8.0;
/// Of any Unified thread. A smaller figure is a length.
const FEWEST_PER_INCH: f64 = 4.0;
/// Drawings round a diameter to three decimals of an inch.
const ROUNDING: f64 = 0.0006;

/// Forms that go together though they differ: the outer thread, then the inner.
/// A taper goes into a parallel thread, and a plain root into a rounded one, but not the other way round.
const MIXED_PAIRS: [(Form, Form); 12] = [
    (Form::R, Form::Rc),
    (Form::R, Form::Rp),
    (Form::R, Form::G),
    (Form::Rc, Form::R),
    (Form::Rc, Form::Rp),
    (Form::Rc, Form::G),
    (Form::Npt, Form::Nptf),
    (Form::Npt, Form::Nps),
    (Form::Nptf, Form::Npt),
    (Form::Nptf, Form::Nps),
    (Form::Unified, Form::UnifiedJ),
    (Form::Metric, Form::MetricJ),
];

#[derive(Clone, Copy)]
pub(crate) enum SizeError {
    Unknown,
    NoPitch,
    WrongPitch,
}

/// Lengths are in millimetres.
pub(crate) struct Size {
    form: Form,
    /// As they stand in its name: `10x1.25`, `1/2-13`.
    figures: String,
    is_left_hand: bool,
    pub(crate) diameter: f64,
    pub(crate) pitch: f64,
    pub(crate) head: f64,
}

impl Size {
    /// `pitch` is the author's own, for a metric size that has no coarse one.
    pub(crate) fn read(text: &str, is_external: bool, pitch: Option<f64>) -> Result<Self, SizeError> {
        let designation = Designation::read(text).ok_or(SizeError::Unknown)?;
        let size = match designation.form {
            Form::Metric | Form::MetricJ | Form::Trapezoidal => metric(&designation, pitch),
            Form::G | Form::R | Form::Rc | Form::Rp => pipe(&designation, BSP, |diameter| {
                let mut wrenches = METRIC.iter().map(|row| row.2);
                wrenches.find(|head| *head >= 1.2 * diameter).unwrap_or((1.2 * diameter).round())
            }),
            Form::Npt | Form::Nptf | Form::Nps => {
                pipe(&designation, NPT, |diameter| (16.0 * diameter / INCH).ceil() / 16.0 * INCH)
            }
            Form::Ba => british_association(&designation),
            _ => inch(&designation, is_external),
        }?;
        let is_possible = (0.25..=1000.0).contains(&size.diameter) && size.pitch >= 0.05;
        if is_possible { Ok(size) } else { Err(SizeError::Unknown) }
    }

    fn new(designation: &Designation, figures: String, diameter: f64, pitch: f64, head: f64) -> Self {
        Self {
            form: designation.form,
            figures,
            is_left_hand: designation.is_left_hand,
            diameter,
            pitch,
            head,
        }
    }

    /// The same for every spelling of one size.
    pub(crate) fn name(&self) -> String {
        self.name_as(self.form)
    }

    /// The names of the other sizes that it goes with.
    pub(crate) fn other_mates(&self, is_external: bool) -> Vec<String> {
        let pairs = MIXED_PAIRS
            .iter()
            .map(|&(outer, inner)| if is_external { (outer, inner) } else { (inner, outer) });
        pairs.filter(|(form, _)| *form == self.form).map(|(_, mate)| self.name_as(mate)).collect()
    }

    fn name_as(&self, form: Form) -> String {
        let (prefix, suffix) = match form {
            Form::Metric => ("M", ""),
            Form::MetricJ => ("MJ", ""),
            Form::Trapezoidal => ("Tr", ""),
            Form::Unified => ("", ""),
            Form::UnifiedJ => ("", " UNJ"),
            Form::Acme => ("", " ACME"),
            Form::Bsw => ("", " BSW"),
            Form::Bsf => ("", " BSF"),
            Form::Cycle => ("", " BSC"),
            Form::Ba => ("", "BA"),
            Form::G => ("G", ""),
            Form::R => ("R", ""),
            Form::Rc => ("Rc", ""),
            Form::Rp => ("Rp", ""),
            Form::Npt => ("", " NPT"),
            Form::Nptf => ("", " NPTF"),
            Form::Nps => ("", " NPS"),
        };
        [prefix, &self.figures, suffix, if self.is_left_hand { LEFT_HAND } else { "" }].concat()
    }
}

pub(crate) fn is_left_hand(name: &str) -> bool {
    name.ends_with(LEFT_HAND)
}

/// The figure after the diameter is a pitch in `M10x1.25`, and a length in `M10x30`.
fn metric(designation: &Designation, given_pitch: Option<f64>) -> Result<Size, SizeError> {
    let (diameter, others) = (designation.figures[0], &designation.figures[1..]);
    let is_trapezoidal = designation.form == Form::Trapezoidal;
    let coarsest = if is_trapezoidal { diameter / 3.0 } else { (diameter / 4.0).min(COARSEST_METRIC) };
    let (pitches, lengths): (Vec<f64>, Vec<f64>) = others.iter().partition(|figure| **figure <= coarsest);
    if pitches.len() > 1 || lengths.len() > 1 {
        return Err(SizeError::Unknown);
    }
    if lengths.iter().any(|length| *length < diameter / 2.0) {
        return Err(SizeError::WrongPitch);
    }
    let coarse = METRIC.iter().find(|row| row.0 == diameter && !is_trapezoidal).map(|row| row.1);
    let pitch = pitches.first().copied().or(coarse).or(given_pitch).ok_or(SizeError::NoPitch)?;
    let figures = if Some(pitch) == coarse { diameter.to_string() } else { format!("{diameter}x{pitch}") };
    let mut heads = METRIC.iter().map(|row| (row.0, row.2)).chain(LARGE_METRIC_HEADS);
    let head = heads.find(|row| row.0 >= diameter).map_or((1.45 * diameter).round(), |row| row.1);
    Ok(Size::new(designation, figures, diameter, pitch, head))
}

/// No one standard gives the hexagons of pipe fittings, so `head` picks a likely wrench for a diameter.
fn pipe(designation: &Designation, series: PipeSeries, head: fn(f64) -> f64) -> Result<Size, SizeError> {
    let nominal = spell_inches(designation.figures[0]);
    let &(_, count, diameter) = series.iter().find(|row| row.0 == nominal).ok_or(SizeError::Unknown)?;
    if stated_count(designation, diameter).is_some_and(|stated| stated != count) {
        return Err(SizeError::WrongPitch);
    }
    let names_count = matches!(designation.form, Form::Npt | Form::Nptf | Form::Nps);
    let figures = if names_count { format!("{nominal}-{count}") } else { nominal };
    Ok(Size::new(designation, figures, diameter, INCH / count, head(diameter)))
}

fn british_association(designation: &Designation) -> Result<Size, SizeError> {
    let number = designation.figures[0];
    let &(diameter, pitch) =
        BA.get(number as usize).filter(|_| number.fract() == 0.0).ok_or(SizeError::Unknown)?;
    Ok(Size::new(designation, number.to_string(), diameter, pitch, 1.75 * diameter))
}

fn inch(designation: &Designation, is_external: bool) -> Result<Size, SizeError> {
    let gauge = gauge(designation)?;
    let inches = gauge.map_or_else(|| snapped(designation.figures[0]), gauge_diameter);
    let nominal = gauge.map_or_else(|| spell_inches(inches), |number| format!("#{number}"));
    let counts_in = |series: &[(&str, f64)]| -> Vec<f64> {
        series.iter().filter(|row| row.0 == nominal).map(|row| row.1).collect()
    };
    let usual = counts_in(designation.series);
    let count =
        stated_count(designation, inches * INCH).or(usual.first().copied()).ok_or(SizeError::NoPitch)?;
    let is_possible = inches * count >= 3.0 && (count < 12.0 || count.fract() == 0.0);
    if !is_possible || !(usual.is_empty() || usual.contains(&count)) {
        return Err(SizeError::WrongPitch);
    }
    // `10x32` is a usual way to write #10-32, but `10x30` is more likely an M10 that has lost its letter.
    let is_standard = || [UNC, UNF].iter().any(|series| counts_in(series).contains(&count));
    if gauge.is_some() && designation.is_gauge.is_none() && designation.has_times_sign && !is_standard() {
        return Err(SizeError::Unknown);
    }
    let is_whitworth = matches!(designation.form, Form::Bsw | Form::Bsf | Form::Cycle);
    let head = match (gauge, WHITWORTH_HEADS.iter().find(|row| is_whitworth && row.0 == nominal)) {
        (Some(number), _) => f64::from(GAUGE_HEADS[usize::from(number.min(12))]) / 32.0,
        (None, Some(row)) => row.1,
        // A bolt's head is one and a half diameters. Where that is no whole sixteenth, its nut is a size larger.
        (None, None) if is_external && inches > 0.4 && inches < 0.6 => (24.0 * inches).floor() / 16.0,
        (None, None) => (24.0 * inches).round().max(7.0) / 16.0,
    };
    // The name has a mark only where it would otherwise be read the wrong way.
    let figures = match gauge {
        Some(number) if looks_like_gauge(number.into(), count) => format!("{number}-{count}"),
        None if inches.fract() == 0.0 && looks_like_gauge(inches, count) => format!("{nominal}\"-{count}"),
        _ => format!("{nominal}-{count}"),
    };
    Ok(Size::new(designation, figures, inches * INCH, INCH / count, head * INCH))
}

/// The threads per inch, unless the figure after the size is too small for that, and so is a length.
fn stated_count(designation: &Designation, diameter: f64) -> Option<f64> {
    let is_length = |figure: f64| designation.has_times_sign && INCH / figure > diameter / 3.0;
    designation.figures.get(1).copied().filter(|figure| !is_length(*figure))
}

/// The number of a Unified screw that is under a quarter of an inch, however it is written.
fn gauge(designation: &Designation) -> Result<Option<u8>, SizeError> {
    if !matches!(designation.form, Form::Unified | Form::UnifiedJ) {
        return Ok(None);
    }
    let size = designation.figures[0];
    let is_gauge = match (designation.is_gauge, designation.figures.get(1)) {
        (Some(is_gauge), _) => is_gauge,
        _ if size.fract() != 0.0 => false,
        _ if size == 0.0 || size > 6.0 => true,
        (None, Some(count)) if *count >= FEWEST_PER_INCH => looks_like_gauge(size, *count),
        // `4 UNC` could be #4-40 or four inches.
        (None, _) => return Err(SizeError::NoPitch),
    };
    let mut numbers = 0..=14;
    if is_gauge {
        return numbers.find(|number| f64::from(*number) == size).map(Some).ok_or(SizeError::Unknown);
    }
    Ok(numbers.find(|number| (gauge_diameter(*number) - size).abs() < ROUNDING))
}

/// Gauges and whole inches share the numbers 1 to 6, but no count of threads: `1-64` and `1-8`.
fn looks_like_gauge(size: f64, count: f64) -> bool {
    size == 0.0 || size > 6.0 || count >= if size == 1.0 { 48.0 } else { 24.0 }
}

/// In inches.
fn gauge_diameter(number: u8) -> f64 {
    0.06 + 0.013 * f64::from(number)
}

/// The fraction of an inch that a rounded decimal stands for, if there is one.
fn snapped(inches: f64) -> f64 {
    let fraction = (inches * 64.0).round() / 64.0;
    if (fraction - inches).abs() < ROUNDING { fraction } else { inches }
}

/// As `1 1/16`, or as a decimal if it is no number of 64ths.
fn spell_inches(inches: f64) -> String {
    let part = inches.fract();
    let below = [2.0, 4.0, 8.0, 16.0, 32.0, 64.0].into_iter().find(|below| (part * below).fract() == 0.0);
    match below.filter(|_| part > 0.0) {
        Some(below) if inches > 1.0 => format!("{} {}/{below}", inches.trunc(), part * below),
        Some(below) => format!("{}/{below}", part * below),
        None => inches.to_string(),
    }
}
