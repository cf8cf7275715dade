//! A course's own sentences beside their translations, which are kept in its catalogues.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use serde::Serialize;
use storm_language::{Catalogue, Language, Localizer, language_tag};
use storm_pack::Scenario;
use storm_world::{Audience, Problem};

use super::{FileEdits, Journal};

#[derive(Serialize)]
pub struct Row {
    pub id: String,
    pub original: String,
    pub translation: String,
}

/// One scenario's catalogue for one language.
pub struct Translation<'a> {
    scenario: &'a Scenario,
    tag: String,
    path: String,
    text: String,
}

impl<'a> Translation<'a> {
    pub fn open(journal: &Journal, scenario: &'a Scenario, tag: &str) -> Result<Self, Problem> {
        let tag = language_tag(tag)?;
        let path = journal.pack.path_to(&scenario.file.sibling(&format!("{tag}.ftl"))).unwrap_or_default();
        let text = storm_text::decode(&journal.read(&path)?.unwrap_or_default()).text.into_owned();
        Ok(Self { scenario, tag, path, text })
    }

    /// The bytes of a message's value, up to its first attribute.
    fn value_span(&self, id: &str) -> Option<Range<usize>> {
        let mut lines = self.text.split_inclusive('\n');
        let rest = lines.find_map(|line| line.strip_prefix(id)?.trim_start_matches(' ').strip_prefix('='))?;
        let start = rest.as_ptr().addr() - self.text.as_ptr().addr();
        let more =
            lines.take_while(|line| line.starts_with([' ', '}']) && !line.trim_start().starts_with('.'));
        let length = rest.len() + more.map(str::len).sum::<usize>();
        Some(start..start + self.text[start..start + length].trim_end().len())
    }

    pub fn rows(&self) -> Vec<Row> {
        let localizer = Localizer::new(Audience::Author, Language::blank(&self.tag));
        let own =
            self.scenario.untranslated(&localizer).into_iter().filter(|message| message.import.is_none());
        let row = |message: storm_pack::Untranslated| {
            let value =
                self.value_span(&message.id).map(|span| self.text[span].lines().map(str::trim).join("\n"));
            Row {
                translation: value.unwrap_or_default().trim().to_owned(),
                id: message.id,
                original: message.text,
            }
        };
        own.map(row).collect()
    }

    pub fn to_csv(&self) -> Vec<u8> {
        let rows = self.rows().into_iter().map(|row| vec![row.id, row.original, row.translation]);
        storm_text::csv(&format!("id,original,{}", self.tag), rows)
    }

    /// The translations in a spreadsheet that `to_csv` began. An empty cell changes nothing.
    pub fn read_sheet(&self, rows: &[Vec<String>]) -> Result<BTreeMap<String, String>, Problem> {
        let column = |name: &str| rows.first()?.iter().position(|heading| heading.eq_ignore_ascii_case(name));
        let Some((ids, texts)) = column("id").zip(column(&self.tag)) else {
            let problem = Problem::new(format!(
                "the spreadsheet's first row needs the headings `id` and `{}`",
                self.tag
            ));
            return Err(problem.or_help("start from the spreadsheet that the studio gives you"));
        };
        let entry = |row: &Vec<String>| {
            Some((row.get(ids)?.clone(), row.get(texts).filter(|text| !text.is_empty())?.clone()))
        };
        Ok(rows[1..].iter().filter_map(entry).collect())
    }

    /// The catalogue with these translations. An empty one is removed, and one for no sentence of the course is refused.
    pub fn with(mut self, translations: &BTreeMap<String, String>) -> Result<FileEdits, Problem> {
        let rows = self.rows();
        if let Some(unknown) = translations.keys().find(|id| rows.iter().all(|row| row.id != **id)) {
            return Err(
                Problem::new(format!("the course has no sentence `{unknown}`")).or_help("take its row out")
            );
        }
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        for Row { id, original, translation } in &rows {
            let Some(text) = translations.get(id).map(|text| text.trim()).filter(|text| text != translation)
            else {
                continue;
            };
            // Each line of a value is indented, so no text can begin another message.
            let value = format!(" {}", text.lines().map(str::trim).join(&format!("{line_end}    ")));
            if !text.is_empty() {
                let entry = format!("{id} ={value}\n");
                Catalogue::parse(self.tag.clone(), self.path.clone(), self.scenario.content.pack, &entry)
                    .map_err(|_| {
                        Problem::new(format!("the translation of “{original}” cannot be read")).or_help(
                            "keep each part in braces as the original has it, and use no other braces",
                        )
                    })?;
            }
            match self.value_span(id) {
                Some(span) if text.is_empty() && !self.text[span.end..].trim_start().starts_with('.') => {
                    let start = self.text[..span.start].rfind('\n').map_or(0, |end| end + 1);
                    let end =
                        self.text[span.end..].find('\n').map_or(self.text.len(), |end| span.end + end + 1);
                    self.text.replace_range(start..end, "");
                }
                Some(span) => self.text.replace_range(span, value.trim_end()),
                None => {
                    let gap = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { line_end };
                    self.text += &format!("{gap}{id} ={value}{line_end}");
                }
            }
        }
        Ok([(self.path, Some(self.text.into_bytes()))].into())
    }
}
