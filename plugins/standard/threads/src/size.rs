//! Reads thread sizes as they are written on drawings: `M16`, `M16x1.5`, `1/2-13 UNC`.

const INCH: f64 = 25.4;

/// Diameter, coarse pitch and the usual width across flats, in millimetres.
const METRIC: [(f64, f64, f64); 15] = [
    (3.0, 0.5, 5.5),
    (4.0, 0.7, 7.0),
    (5.0, 0.8, 8.0),
    (6.0, 1.0, 10.0),
    (8.0, 1.25, 13.0),
    (10.0, 1.5, 17.0),
    (12.0, 1.75, 19.0),
    (14.0, 2.0, 22.0),
    (16.0, 2.0, 24.0),
    (18.0, 2.5, 27.0),
    (20.0, 2.5, 30.0),
    (22.0, 2.5, 32.0),
    (24.0, 3.0, 36.0),
    (30.0, 3.5, 46.0),
    (36.0, 4.0, 55.0),
];

/// In millimetres.
pub(crate) struct Size {
    /// The same for every spelling of one size.
    pub(crate) name: String,
    pub(crate) diameter: f64,
    pub(crate) pitch: f64,
    pub(crate) head: f64,
}

impl Size {
    pub(crate) fn read(text: &str) -> Option<Self> {
        let text: String = text
            .chars()
            .filter(|next| !next.is_whitespace() && *next != '"')
            .collect::<String>()
            .to_ascii_uppercase();
        let number =
            |digits: &str| digits.parse::<f64>().ok().filter(|number| (0.1..=500.0).contains(number));
        if let Some(figures) = text.strip_prefix('M') {
            return match figures.split_once(['X', '×']) {
                Some((diameter, pitch)) => Some(Self::metric(number(diameter)?, Some(number(pitch)?))),
                None => Some(Self::metric(number(figures)?, None)),
            };
        }
        let (inches, count): (&str, &str) = text.trim_end_matches(char::is_alphabetic).split_once('-')?;
        let (above, below): (&str, &str) = inches.split_once('/').unwrap_or((inches, "1"));
        // A whole number above four is a gauge, such as the 10 of 10-24, and not inches.
        let diameter: f64 =
            Some(number(above)? / number(below)? * INCH).filter(|diameter| *diameter < 4.0 * INCH)?;
        let head: f64 = (24.0 * diameter / INCH).round().max(7.0) / 16.0 * INCH;
        Some(Self { name: format!("{inches}-{count}"), diameter, pitch: INCH / number(count)?, head })
    }

    pub(crate) fn metric(diameter: f64, pitch: Option<f64>) -> Self {
        let (_, coarse, head) = METRIC.into_iter().find(|row| row.0 >= diameter).unwrap_or((
            diameter,
            4.5,
            (1.55 * diameter).round(),
        ));
        let pitch: f64 = pitch.unwrap_or(coarse);
        let name: String =
            if pitch == coarse { format!("M{diameter}") } else { format!("M{diameter}x{pitch}") };
        Self { name, diameter, pitch, head }
    }
}
