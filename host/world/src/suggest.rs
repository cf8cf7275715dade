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
        let known = known.into_iter().collect_vec();
        let names = || known.iter().map(AsRef::as_ref);
        let lower: String = wrong.to_lowercase().chars().take(LONGEST_COMPARED).collect();
        let length = lower.chars().count();
        let tolerance = (length + 1) / 3;
        let is_prefix = |name: &str| lower.len() > 2 && name.starts_with(&lower);
        let may_be_near = |name: &&str| name.chars().count().abs_diff(length) <= tolerance || is_prefix(name);
        let others = names().filter(|name| *name != wrong).filter(may_be_near);
        let measured = others.map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name));
        match measured.filter(|(distance, name)| *distance <= tolerance || is_prefix(name)).min() {
            Some((_, name)) => Some(Self::Nearest(name.to_owned())),
            None => {
                let few = names().unique().take(LISTED_AT_MOST + 1).sorted().map(str::to_owned).collect_vec();
                (1..=LISTED_AT_MOST).contains(&few.len()).then_some(Self::Known(few))
            }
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
