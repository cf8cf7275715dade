//! Suggestions for misspelled names.

use std::fmt;

use itertools::Itertools;

/// Advice for a name that was not found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Suggestion {
    /// The known name that was probably meant.
    Nearest(String),
    /// The known names, when none is near.
    Known(Vec<String>),
}

impl Suggestion {
    /// The nearest known name, or all the known names if there are few.
    ///
    /// ```
    /// use storm_world::Suggestion;
    ///
    /// let suggestion = Suggestion::find("hamer", ["hammer", "nail"]).unwrap();
    /// assert_eq!(suggestion, Suggestion::Nearest("hammer".to_owned()));
    /// assert_eq!(suggestion.to_string(), "did you mean `hammer`?");
    /// ```
    pub fn find<Name: AsRef<str>>(wrong: &str, known: impl IntoIterator<Item = Name>) -> Option<Self> {
        const LISTED_AT_MOST: usize = 12;
        const LONGEST_COMPARED: usize = 200;
        let known = known.into_iter().map(|name| name.as_ref().to_owned()).sorted().dedup().collect_vec();
        let lower: String = wrong.to_lowercase().chars().take(LONGEST_COMPARED).collect();
        let tolerance = (lower.chars().count() + 1) / 3;
        let others = known.iter().filter(|name| *name != wrong);
        let measured = others.map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name));
        let is_prefix = |name: &str| lower.len() > 2 && name.starts_with(&lower);
        match measured.filter(|(distance, name)| *distance <= tolerance || is_prefix(name)).min() {
            Some((_, name)) => Some(Self::Nearest(name.clone())),
            None => (1..=LISTED_AT_MOST).contains(&known.len()).then_some(Self::Known(known)),
        }
    }

    pub fn is_nearest(&self) -> bool {
        matches!(self, Self::Nearest(_))
    }
}

impl fmt::Display for Suggestion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nearest(name) => write!(formatter, "did you mean `{name}`?"),
            Self::Known(names) => write!(formatter, "there is `{}`", names.join("`, `")),
        }
    }
}

/// The words of `Suggestion::find`, for advice that is only shown.
pub fn suggestion<Name: AsRef<str>>(wrong: &str, known: impl IntoIterator<Item = Name>) -> Option<String> {
    Suggestion::find(wrong, known).map(|suggestion| suggestion.to_string())
}
