//! Fills values into translated texts, which arrive with a `{name}` for each value.

/// Replaces each `{name}` that has a value. Values are never searched, so one that contains braces stays text.
pub(crate) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let filled = |(name, value): &(&str, _)| Some([*value, piece.strip_prefix(name)?.strip_prefix('}')?]);
        text.extend(values.iter().find_map(filled).unwrap_or(["{", piece]));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_looks_like_a_placeholder_stays_text() {
        let values = [("actor", "{thing}"), ("thing", "the {actor} valve")];
        assert_eq!(fill("{actor} holds {thing}.", &values), "{thing} holds the {actor} valve.");
    }

    #[test]
    fn other_braces_are_kept() {
        assert_eq!(fill("{{actor}} {actors} {} {actor", &[("actor", "Ada")]), "{Ada} {actors} {} {actor");
    }
}
