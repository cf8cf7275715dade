//! The word lists that the staging guesses from. They are read from `drama/staging/words.toml`.

/// The broad category of a staged object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Place,
    Person,
    Animal,
    Vehicle,
    Prop,
}

/// Lists of meanings, each with the words that suggest it. In each list, the first match is taken.
#[derive(Default)]
pub struct Lexicon {
    /// This and the next four lists hold types of the pack `drama`. The first type in each is the default.
    pub places: Vec<(String, Vec<String>)>,
    pub people: Vec<(String, Vec<String>)>,
    pub animals: Vec<(String, Vec<String>)>,
    pub vehicles: Vec<(String, Vec<String>)>,
    pub props: Vec<(String, Vec<String>)>,
    /// `at`, `holds` and `inside`, and the predicates that have those meanings.
    pub whereabouts: Vec<(String, Vec<String>)>,
    /// Facts about a person `?x`, and the predicates that mean them.
    pub states: Vec<(String, Vec<String>)>,
    /// Gestures, and the words in an action's name that suggest them.
    pub gestures: Vec<(String, Vec<String>)>,
    /// Kinds of word that captions need to tell apart.
    pub grammar: Vec<(String, Vec<String>)>,
}

/// Splits a name into lower-case words. `hasFriend` and `has-friend2` both give `has` and `friend`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for next in name.chars() {
        if next.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if next.is_alphabetic() { next } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

pub(super) fn meaning_of<'a>(list: &'a [(String, Vec<String>)], word: &str) -> Option<&'a str> {
    list.iter()
        .find(|(_, words)| words.iter().any(|listed| listed == word))
        .map(|(meaning, _)| meaning.as_str())
}

impl Role {
    const ALL: [Self; 5] = [Self::Person, Self::Animal, Self::Vehicle, Self::Prop, Self::Place];

    pub(super) fn is_mount(self) -> bool {
        matches!(self, Self::Animal | Self::Vehicle)
    }

    pub(super) fn moves(self) -> bool {
        self == Self::Person || self.is_mount()
    }
}

impl Lexicon {
    fn types(&self, role: Role) -> &[(String, Vec<String>)] {
        match role {
            Role::Place => &self.places,
            Role::Person => &self.people,
            Role::Animal => &self.animals,
            Role::Vehicle => &self.vehicles,
            Role::Prop => &self.props,
        }
    }

    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        Role::ALL
            .into_iter()
            .flat_map(|role| self.types(role))
            .map(|(name, _)| name.as_str())
            .chain([super::cast::NOTHING])
    }

    pub(super) fn role_of(&self, type_name: &str) -> Option<Role> {
        Role::ALL.into_iter().find(|role| self.types(*role).iter().any(|(name, _)| name == type_name))
    }

    /// The type that the first matching clue suggests. A plural matches, and failing that so does an ending,
    /// as in `jailhouse`.
    pub(super) fn suggest(&self, clues: &[String], roles: &[Role]) -> Option<&str> {
        let entries = || roles.iter().flat_map(|role| self.types(*role));
        let search = |fits: fn(&str, &str) -> bool| {
            clues
                .iter()
                .find_map(|clue| entries().find(|(_, words)| words.iter().any(|word| fits(clue, word))))
        };
        let exact =
            search(|clue, word| clue.strip_prefix(word).is_some_and(|rest| ["", "s", "es"].contains(&rest)));
        exact
            .or_else(|| search(|clue, word| word.len() > 3 && clue.ends_with(word)))
            .map(|(name, _)| name.as_str())
    }

    pub(super) fn type_for(&self, clues: &[String], role: Role) -> &str {
        self.suggest(clues, &[role])
            .or(self.types(role).first().map(|(name, _)| name.as_str()))
            .unwrap_or_default()
    }

    pub(super) fn is(&self, word: &str, kind: &str) -> bool {
        self.grammar.iter().any(|(name, words)| name == kind && words.iter().any(|listed| listed == word))
    }
}
