//! Finds the system's fonts for characters that egui's fonts lack.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fontdb::{Database, FaceInfo, Stretch, Style, Weight};
use kiss3d::egui::{FontData, FontDefinitions, FontFamily};
use skrifa::{FontRef, MetadataProvider};
use unicode_bidi::{BidiClass, bidi_class};
use unicode_script::{Script, UnicodeScript};

/// Han characters are drawn differently in each of these languages. Each has words that mark a font as its own.
const REGIONAL_FONTS: [(&[&str], &[&str]); 4] = [
    (&["ja"], &[" JP", "Hiragino Sans", "Yu Gothic", "Meiryo"]),
    (&["ko"], &[" KR", "Malgun", "Apple SD"]),
    (&["zh-Hant", "zh-TW", "zh-HK"], &[" TC", "JhengHei"]),
    (&[""], &[" SC", "YaHei"]),
];

#[derive(Default)]
pub(super) struct Fonts {
    pub(super) definitions: FontDefinitions,
    pub(super) missing_scripts: Vec<String>,
    /// The system's fonts are listed only once a character needs one.
    installed: Option<Database>,
    /// Each character is looked for only once.
    seen: BTreeSet<char>,
}

/// How many of the characters a font has. One without outlines, such as a font of colored emoji, has none.
fn coverage(file: &[u8], index: u32, characters: &[char]) -> usize {
    let Ok(font) = FontRef::from_index(file, index) else { return 0 };
    let map = font.charmap();
    let outlines = font.outline_glyphs();
    characters.iter().filter_map(|character| outlines.get(map.map(*character)?)).count()
}

fn is_drawn(character: char) -> bool {
    use BidiClass::{BN, FSI, LRE, LRI, LRO, PDF, PDI, RLE, RLI, RLO};
    use unicode_bidi::format_chars::{ALM, LRM, RLM};
    let is_format = matches!(bidi_class(character), BN | FSI | LRE | LRI | LRO | PDF | PDI | RLE | RLI | RLO);
    let is_selector = ('\u{fe00}'..='\u{fe0f}').contains(&character);
    let is_blank = character.is_control() || character.is_whitespace() && character != '\u{3000}';
    !(is_format || is_selector || is_blank || [ALM, LRM, RLM].contains(&character))
}

/// Orders the fonts that have a script, with the best for a screen first.
fn rank(face: &FaceInfo, script: Script, language: &str) -> impl Ord + use<> {
    let family = face.families.first().map_or("", |(name, _)| name);
    let region = REGIONAL_FONTS.iter().find(|(tags, _)| tags.iter().any(|tag| language.starts_with(tag)));
    let is_regional = region.is_some_and(|(_, words)| words.iter().any(|word| family.contains(word)));
    let is_plain = face.style == Style::Normal && face.stretch == Stretch::Normal && !face.monospaced;
    let is_sans = ["Sans", "UI", "Gothic", "Hei"].iter().any(|word| family.contains(word));
    let merits = [is_plain, is_sans, is_regional, family.contains(script.full_name())];
    (Reverse(merits), face.weight.0.abs_diff(Weight::NORMAL.0), family.len(), face.post_script_name.clone())
}

impl Fonts {
    pub(super) fn new(definitions: FontDefinitions) -> Self {
        Self { definitions, ..Self::default() }
    }

    /// Loads fonts for the characters that need them. Returns whether any was loaded.
    pub(super) fn cover(&mut self, characters: impl Iterator<Item = char>, language: &str) -> bool {
        let mut scripts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for character in characters.filter(|character| self.seen.insert(*character) && is_drawn(*character)) {
            // Punctuation comes last, since the font of its script usually has it.
            let is_shared = matches!(character.script(), Script::Common | Script::Inherited);
            scripts.entry((is_shared, character.script().full_name())).or_default().push(character);
        }
        let before = self.definitions.font_data.len();
        for mut lacking in scripts.into_values() {
            loop {
                lacking.retain(|character| !self.has(*character));
                let Some(first) = lacking.first().copied() else { break };
                if self.load(&lacking, language).is_none() {
                    self.report(first);
                    break;
                }
            }
        }
        self.definitions.font_data.len() > before
    }

    fn has(&self, character: char) -> bool {
        let names = self.definitions.families.get(&FontFamily::Proportional).into_iter().flatten();
        let mut fonts = names.filter_map(|name| self.definitions.font_data.get(name));
        fonts.any(|font| coverage(&font.font, font.index, &[character]) > 0)
    }

    /// Loads the best of the fonts that have the most of these characters, which are of one script.
    fn load(&mut self, characters: &[char], language: &str) -> Option<()> {
        let installed = &*self.installed.get_or_insert_with(|| {
            let mut installed = Database::new();
            installed.load_system_fonts();
            installed
        });
        let script = characters.first()?.script();
        // Apple's font of last resort has a box for every character.
        let faces = installed.faces().filter(|face| !face.post_script_name.contains("LastResort"));
        let measure = |face: &FaceInfo| {
            installed.with_face_data(face.id, |file, index| coverage(file, index, characters))
        };
        let useful = faces.filter_map(|face| Some((face, measure(face).filter(|count| *count > 0)?)));
        let (face, _) = useful.min_by_key(|(face, count)| (Reverse(*count), rank(face, script, language)))?;
        let read = |file: &[u8], index| FontData { index, ..FontData::from_owned(file.to_vec()) };
        let font = installed.with_face_data(face.id, read)?;
        let name = format!("{} ({})", face.post_script_name, face.id);
        tracing::debug!("loaded the font {} for {}", face.post_script_name, script.full_name());
        self.definitions.families.values_mut().for_each(|family| family.push(name.clone()));
        self.definitions.font_data.insert(name, Arc::new(font));
        Some(())
    }

    fn report(&mut self, character: char) {
        let code = format!("U+{:04X}", u32::from(character));
        let script = match character.script() {
            Script::Common | Script::Inherited | Script::Unknown => "Symbols".to_owned(),
            script => script.full_name().replace('_', " "),
        };
        if !self.missing_scripts.contains(&script) {
            tracing::warn!(
                "no installed font has {code} ({script}), so such text is drawn as boxes: install a font \
                 for it, such as one of the Noto fonts"
            );
            self.missing_scripts.push(script);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn european_text_needs_none_of_the_system_s_fonts() {
        let mut fonts = Fonts::default();
        assert!(!fonts.cover("Fermez\u{202f}: \u{2068}Größe\u{2069}, закройте, κλείστε".chars(), "fr"));
        assert!(fonts.installed.is_none());
    }

    #[test]
    fn a_script_without_a_font_is_named_once() {
        let mut fonts = Fonts { installed: Some(Database::new()), ..Fonts::default() };
        assert!(!fonts.cover("ปิด".chars(), "th"));
        assert!(!fonts.cover("วาล์ว 停止".chars(), "th"));
        assert_eq!(fonts.missing_scripts, ["Thai", "Han"]);
    }
}
