//! Writes the guesses as a mapping file that can be edited and passed to `--map`.

use std::fmt::Write;

use storm_story::ActionMapping;

use crate::Stager;

fn text(value: &str) -> String {
    toml::Value::from(value).to_string()
}

impl Stager<'_> {
    fn key(&self, name: &str, variables: &[String]) -> String {
        let name = self.task.original_spelling(name).to_owned();
        let whole = variables.iter().fold(name, |whole, variable| format!("{whole} {variable}"));
        let is_bare = whole.chars().all(|next| next.is_ascii_alphanumeric() || matches!(next, '_' | '-'));
        if is_bare { whole } else { text(&whole) }
    }

    pub(crate) fn write_mapping(&self) -> String {
        let types: Vec<&str> = self.lexicon.type_names().collect();
        let mut file =
            "# How the story is staged. Edit what is wrong, and give this file to `--map`.\n\n".to_owned();
        self.doubts.iter().for_each(|doubt| _ = writeln!(file, "# A weak guess: {doubt}.\n"));
        file += "[objects]\n# Each is one of these:\n";
        types.chunks(12).for_each(|row| _ = writeln!(file, "# {}", row.join(", ")));
        for (name, kind) in &self.mapping.objects {
            _ = writeln!(file, "{} = {}", self.key(name, &[]), text(kind));
        }
        let states = self.vocabulary.states.all.join(", ");
        _ = writeln!(file, "\n[predicates]\n# Where a thing is, or one of a person's states: {states}.");
        for (name, meaning) in &self.mapping.predicates {
            _ = writeln!(file, "{} = {}", self.key(name, &meaning.variables), text(&meaning.text));
        }
        file +=
            "\n# Walks, takes, gives and falls follow from the predicates. A gesture comes before them.\n";
        for (name, ActionMapping { variables, lines, agent, target, gesture, caption }) in
            &self.mapping.actions
        {
            _ = writeln!(file, "[actions.{}]", self.key(name, variables.as_deref().unwrap_or_default()));
            for (field, value) in
                [("agent", agent), ("target", target), ("gesture", gesture), ("caption", caption)]
            {
                file.extend(value.as_ref().map(|value| format!("{field} = {}\n", text(value))));
            }
            file.extend(lines.clone().map(|lines| format!("do = {}\n", toml::Value::from(lines))));
            file.push('\n');
        }
        file.trim_end().to_owned() + "\n"
    }
}
