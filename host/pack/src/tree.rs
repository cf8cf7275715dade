//! A TOML tree in which every key and value keeps its position in the source.

use std::sync::Arc;

use storm_world::{Problem, Suggestion};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::schema::Table;
use crate::{Diagnostic, Origin, SourceFile};

/// A TOML value, and where it was written.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) value: Toml,
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum Toml {
    Flag(bool),
    Number(f64),
    Text(String),
    List(Vec<Item>),
    Table(Vec<(Text, Item)>),
    Date,
}

/// A key, or a value that is text.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub(crate) value: String,
    pub(crate) origin: Origin,
}

/// Collects diagnostics, so that reading can continue after an error.
#[derive(Default)]
pub(crate) struct Log(pub(crate) Vec<Diagnostic>);

impl Log {
    pub(crate) fn is_full(&self) -> bool {
        self.0.len() >= Diagnostic::LIMIT
    }

    pub(crate) fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    /// Records the diagnostic, and returns None.
    pub(crate) fn fail<Value>(&mut self, diagnostic: Diagnostic) -> Option<Value> {
        self.ok_or_record(Err(diagnostic))
    }

    /// Returns the value, or records the diagnostic and returns None.
    pub(crate) fn ok_or_record<Value>(&mut self, result: Result<Value, Diagnostic>) -> Option<Value> {
        result.map_err(|diagnostic| self.0.push(diagnostic)).ok()
    }

    /// Reads the value of a key. Returns None if the key is absent, or if the value has an error, which is
    /// recorded.
    pub(crate) fn read<'a, Value>(
        &mut self,
        table: &'a Item,
        key: &str,
        read: impl FnOnce(&'a Item) -> Result<Value, Diagnostic>,
    ) -> Option<Value> {
        self.ok_or_record(read(table.get(key)?))
    }

    /// Reads the value of a key as one of a fixed list of names. `what` is the sort of thing that they name.
    pub(crate) fn choice<Value: Copy>(
        &mut self,
        table: &Item,
        key: &str,
        what: &str,
        names: &[(&str, Value)],
    ) -> Option<Value> {
        self.read(table, key, |item| named(what, &item.text()?, names))
    }

    /// The entries of the table under a key.
    pub(crate) fn entries<'a>(&mut self, table: &'a Item, key: &str) -> &'a [(Text, Item)] {
        self.read(table, key, Item::table).unwrap_or_default()
    }

    /// The texts of the list under a key.
    pub(crate) fn texts(&mut self, table: &Item, key: &str) -> Vec<Text> {
        table.items_at(key).iter().filter_map(|item| self.ok_or_record(item.text())).collect()
    }

    pub(crate) fn strings(&mut self, table: &Item, key: &str) -> Vec<String> {
        self.texts(table, key).into_iter().map(|text| text.value).collect()
    }

    pub(crate) fn string(&mut self, table: &Item, key: &str) -> Option<String> {
        self.read(table, key, Item::text).map(|text| text.value)
    }

    /// Reports each unknown key, so that nothing is silently ignored.
    pub(crate) fn check_keys(&mut self, table: &Item, keys: &Table) {
        self.allow_only(table, &keys.names());
    }

    /// For a value that stands alone or under `key` in a table of `keys`: checks the table, and finds the value.
    pub(crate) fn alone_or_at<'a>(&mut self, item: &'a Item, key: &str, keys: &Table) -> Option<&'a Item> {
        if !item.is_table() {
            return Some(item);
        }
        self.check_keys(item, keys);
        item.get(key)
    }

    /// Reports each key that one form of a table does not have.
    pub(crate) fn allow_only(&mut self, table: &Item, known: &[&str]) {
        for (key, _) in self.ok_or_record(table.table()).unwrap_or_default() {
            if !known.contains(&key.value.as_str()) {
                // Unlike other names, keys are listed however many there are.
                let all = Suggestion::Known(known.iter().map(|key| (*key).to_owned()).collect());
                self.push(key.report(Problem::unknown("key", &key.value, known).or_help(&all.to_string())));
            }
        }
    }
}

impl Text {
    pub(crate) fn report(&self, problem: Problem) -> Diagnostic {
        self.origin.report_in(&self.value, problem)
    }

    /// Reports a result's problem at this text.
    pub(crate) fn locate<Value>(&self, result: Result<Value, Problem>) -> Result<Value, Diagnostic> {
        result.map_err(|problem| self.report(problem))
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.origin.error(message)
    }

    /// Reports this text as a name that is not among the known ones.
    pub(crate) fn unknown(&self, what: &str, known: impl IntoIterator<Item: AsRef<str>>) -> Diagnostic {
        self.report(Problem::unknown(what, &self.value, known))
    }
}

impl Item {
    pub(crate) fn parse(file: &Arc<SourceFile>) -> Result<Self, Vec<Diagnostic>> {
        let (table, mut errors) = DeTable::parse_recoverable(&file.text);
        if errors.is_empty() {
            let origin = Origin { file: file.clone(), span: 0..0 };
            return Ok(Self { value: convert_table(table.get_ref(), file), origin });
        }
        errors.sort_by_key(|error| error.span().map_or(0, |span| span.start));
        let report = |error: &toml::de::Error| {
            let origin = Origin { file: file.clone(), span: error.span().unwrap_or(0..0) };
            origin.report(Problem::new(error.message()).help(lookalike_help(&origin)))
        };
        let mut diagnostics: Vec<Diagnostic> = errors.iter().take(100).map(report).collect();
        // One mistake can cause several parser errors on its line, so only the first is kept.
        diagnostics.dedup_by_key(|diagnostic| diagnostic.origin.as_ref().map(Origin::line));
        Err(diagnostics)
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.origin.error(message)
    }

    pub(crate) fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.value {
            Toml::Flag(_) => "true or false",
            Toml::Number(_) => "a number",
            Toml::Text(_) => "a text",
            Toml::List(_) => "a list",
            Toml::Table(_) => "a table",
            Toml::Date => "a date",
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        let Toml::Table(entries) = &self.value else { return None };
        entries.iter().find(|(name, _)| name.value == key).map(|(_, item)| item)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub(crate) fn is_table(&self) -> bool {
        matches!(self.value, Toml::Table(_))
    }

    /// `false` in place of an entry takes an inherited or imported one away.
    pub(crate) fn is_false(&self) -> bool {
        matches!(self.value, Toml::Flag(false))
    }

    /// The entries of the table under a key. Unlike `Log::entries`, it reports no error.
    pub(crate) fn entries_at(&self, key: &str) -> &[(Text, Self)] {
        self.get(key).and_then(|item| item.table().ok()).unwrap_or_default()
    }

    pub(crate) fn items_at(&self, key: &str) -> &[Self] {
        self.get(key).map(Self::items).unwrap_or_default()
    }

    pub(crate) fn read_items<Value>(
        &self,
        read: impl Fn(&Self) -> Result<Value, Diagnostic>,
    ) -> Result<Vec<Value>, Diagnostic> {
        self.items().iter().map(read).collect()
    }

    pub(crate) fn table(&self) -> Result<&[(Text, Self)], Diagnostic> {
        if let Toml::Table(entries) = &self.value { Ok(entries) } else { Err(self.expected("a table")) }
    }

    pub(crate) fn text(&self) -> Result<Text, Diagnostic> {
        let Toml::Text(value) = &self.value else { return Err(self.expected("a text in quotes")) };
        Ok(Text { value: value.clone(), origin: self.origin.clone() })
    }

    pub(crate) fn flag(&self) -> Result<bool, Diagnostic> {
        if let Toml::Flag(flag) = self.value { Ok(flag) } else { Err(self.expected("true or false")) }
    }

    pub(crate) fn whole_number(&self) -> Result<u64, Diagnostic> {
        match self.value {
            Toml::Number(number) if number >= 0.0 && number.fract() == 0.0 && number < 9e15 => {
                Ok(number as u64)
            }
            _ => Err(self.expected("a whole number from 0")),
        }
    }

    /// A list's items. One value stands for a list of one.
    pub(crate) fn items(&self) -> &[Self] {
        if let Toml::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }
}

/// Advice for a line with curly quotes or no-break spaces, which often come with text that is pasted from a
/// document.
fn lookalike_help(origin: &Origin) -> Option<String> {
    let line = origin.file.text.lines().nth(origin.line() - origin.file.first_line)?;
    let help = |character: char| match character {
        '\u{a0}' | '\u{202f}' => Some("this line has a no-break space: type an ordinary one"),
        '“' | '”' | '‘' | '’' => Some("this line has curly quotes: type straight ones"),
        _ => None,
    };
    line.chars().find_map(help).map(str::to_owned)
}

fn convert_table(table: &DeTable<'_>, file: &Arc<SourceFile>) -> Toml {
    let key = |key: &Spanned<toml::de::DeString<'_>>| Text {
        value: key.get_ref().to_string(),
        origin: Origin { file: file.clone(), span: key.span() },
    };
    Toml::Table(table.iter().map(|(name, value)| (key(name), convert(value, file))).collect())
}

fn convert(spanned: &Spanned<DeValue<'_>>, file: &Arc<SourceFile>) -> Item {
    let value = match spanned.get_ref() {
        DeValue::Boolean(flag) => Toml::Flag(*flag),
        DeValue::String(text) => Toml::Text(text.to_string()),
        DeValue::Integer(integer) => {
            let whole = i128::from_str_radix(integer.as_str(), integer.radix());
            Toml::Number(whole.map_or(f64::INFINITY, |whole| whole as f64))
        }
        DeValue::Float(float) => Toml::Number(float.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Array(items) => Toml::List(items.iter().map(|item| convert(item, file)).collect()),
        DeValue::Table(table) => convert_table(table, file),
        DeValue::Datetime(_) => Toml::Date,
    };
    Item { value, origin: Origin { file: file.clone(), span: spanned.span() } }
}

/// Looks a text up in a fixed list of names.
pub(crate) fn named<Value: Copy>(
    what: &str,
    text: &Text,
    entries: &[(&str, Value)],
) -> Result<Value, Diagnostic> {
    storm_world::find_named(what, &text.value, entries).map_err(|problem| text.report(problem))
}
