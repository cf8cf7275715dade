//! Suggestions for misspelled names.
/// Advice for a name that was not found: the nearest known name, or all the known names if there are few.
///
/// ```
/// let help = storm_world::suggestion("hamer", ["hammer", "nail"]);
/// assert_eq!(help.as_deref(), Some("did you mean `hammer`?"));
/// ```
pub fn suggestion<Name: AsRef<str>>(wrong: &str, known: impl IntoIterator<Item = Name>) -> Option<String> {
    const LISTED_AT_MOST: usize = 12;
    const LONGEST_COMPARED: usize = 200;
    let mut known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    known.sort();
    known.dedup();
    let lower: String = wrong.to_lowercase().chars().take(LONGEST_COMPARED).collect();
    let tolerance = (lower.chars().count() + 1) / 3;
    let nearest = known
        .iter()
        .filter(|name| *name != wrong)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|(distance, name)| *distance <= tolerance || (lower.len() > 2 && name.starts_with(&lower)))
        .min();
    match nearest {
        Some((_, name)) => Some(format!("did you mean `{name}`?")),
        None if (1..=LISTED_AT_MOST).contains(&known.len()) => {
            Some(format!("there is `{}`", known.join("`, `")))
        }
        None => None,
    }
}
