//! Writes the guesses as a mapping file that can be edited and passed to `--map`.

use std::fmt::Write;

use crate::Stager;

fn text(value: &str) -> String {
    toml::Value::from(value).to_string()
}

fn key(name: &str, variables: &[String]) -> String {
    let whole = variables.iter().fold(name.to_owned(), |whole, variable| format!("{whole} {variable}"));
    let is_bare = whole.chars().all(|next| next.is_ascii_alphanumeric() || matches!(next, '_' | '-'));
    if is_bare { whole } else { text(&whole) }
}

impl Stager<'_> {
    pub(crate) fn write_mapping(&self) -> String {
        let types: Vec<&str> = self.lexicon.type_names().collect();
        let mut file =
            "# How the story is staged. Edit what is wrong, and give this file to `--map`.\n\n".to_owned();
        file += "[objects]\n# Each is one of these:\n";
        types.chunks(12).for_each(|row| _ = writeln!(file, "# {}", row.join(", ")));
        for (name, kind) in &self.mapping.objects {
            _ = writeln!(file, "{} = {}", key(self.task.original_spelling(name), &[]), text(kind));
        }
        let states = self.vocabulary.states.all.join(", ");
        _ = writeln!(file, "\n[predicates]\n# Where a thing is, or one of a person's states: {states}.");
        for (name, meaning) in &self.mapping.predicates {
            _ = writeln!(
                file,
                "{} = {}",
                key(self.task.original_spelling(name), &meaning.variables),
                text(&meaning.text)
            );
        }
        file +=
            "\n# Walks, takes, gives and falls follow from the predicates. A gesture comes before them.\n";
        for (name, action_mapping) in &self.mapping.actions {
            _ = writeln!(
                file,
                "[actions.{}]",
                key(
                    self.task.original_spelling(name),
                    action_mapping.variables.as_deref().unwrap_or_default()
                )
            );
            let fields = [
                ("agent", &action_mapping.agent),
                ("target", &action_mapping.target),
                ("gesture", &action_mapping.gesture),
                ("caption", &action_mapping.caption),
            ];
            for (field, value) in
                fields.into_iter().filter_map(|(field, value)| Some((field, value.as_ref()?)))
            {
                _ = writeln!(file, "{field} = {}", text(value));
            }
            action_mapping
                .lines
                .iter()
                .for_each(|lines| _ = writeln!(file, "do = {}", toml::Value::from(lines.clone())));
            file.push('\n');
        }
        file.trim_end().to_owned() + "\n"
    }
}
