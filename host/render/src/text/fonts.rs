//! Finds the system's fonts for characters that egui's fonts lack.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fontdb::{Database, FaceInfo, Stretch, Style, Weight};
use kiss3d::egui::{FontData, FontDefinitions, FontFamily, FontTweak};
use skrifa::instance::{LocationRef, Size};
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

const CJK_FONT: &str = "Noto Sans CJK";

#[derive(Default)]
pub(super) struct Fonts {
    pub(super) definitions: FontDefinitions,
    /// The fonts to install, for the characters that no installed font has.
    pub(super) missing: Vec<String>,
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

/// How far a font's baseline is below the middle of its line, in ems.
fn baseline(font: &FontData) -> Option<f32> {
    let metrics =
        FontRef::from_index(&font.font, font.index).ok()?.metrics(Size::new(1.0), LocationRef::default());
    Some((metrics.ascent + metrics.descent - metrics.leading) / 2.0)
}

/// The Noto font for a character of a script.
fn font_for(character: char, script: Script) -> String {
    use Script::{
        Bopomofo, Common, Cyrillic, Greek, Han, Hangul, Hiragana, Inherited, Katakana, Latin, Unknown,
    };
    match script {
        Han | Hiragana | Katakana | Hangul | Bopomofo => CJK_FONT.to_owned(),
        _ if matches!(character, '\u{3000}'..='\u{33ff}' | '\u{ff00}'..='\u{ffef}') => CJK_FONT.to_owned(),
        Latin | Greek | Cyrillic | Inherited => "Noto Sans".to_owned(),
        Common | Unknown => "Noto Sans Symbols".to_owned(),
        Script::Tibetan => "Noto Serif Tibetan".to_owned(),
        script => format!("Noto Sans {}", script.full_name().replace('_', " ")),
    }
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
        // A pack may be written in Japanese or Korean without saying so, and its Han characters must match.
        let has = |script: Script| scripts.contains_key(&(false, script.full_name()));
        let language = match language {
            _ if language.starts_with("zh") => language,
            _ if has(Script::Hiragana) || has(Script::Katakana) => "ja",
            _ if has(Script::Hangul) => "ko",
            stated => stated,
        };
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

    /// In the order in which egui tries them.
    fn loaded(&self) -> impl Iterator<Item = &Arc<FontData>> {
        let names = self.definitions.families.get(&FontFamily::Proportional).into_iter().flatten();
        names.filter_map(|name| self.definitions.font_data.get(name))
    }

    fn has(&self, character: char) -> bool {
        self.loaded().any(|font| coverage(&font.font, font.index, &[character]) > 0)
    }

    /// Loads the best of the fonts that have the most of these characters, which are of one script.
    fn load(&mut self, characters: &[char], language: &str) -> Option<()> {
        let usual_baseline = self.loaded().next().and_then(|font| baseline(font));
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
        // egui centres each font on the line, which would set a Hindi word higher than the number beside it.
        let y_offset_factor = usual_baseline.zip(baseline(&font)).map_or(0.0, |(usual, its)| usual - its);
        let font = font.tweak(FontTweak { y_offset_factor, ..FontTweak::default() });
        let name = format!("{} ({})", face.post_script_name, face.id);
        tracing::debug!("loaded the font {} for {}", face.post_script_name, script.full_name());
        self.definitions.families.values_mut().for_each(|family| family.push(name.clone()));
        self.definitions.font_data.insert(name, Arc::new(font));
        Some(())
    }

    fn report(&mut self, character: char) {
        // Punctuation may belong to several scripts, and then a font for any of them has it.
        let fonts =
            Vec::from_iter(character.script_extension().iter().map(|script| font_for(character, script)));
        if fonts.iter().any(|font| self.missing.contains(font)) {
            return;
        }
        let font = font_for(character, character.script());
        let package = if font == CJK_FONT { "fonts-noto-cjk" } else { "fonts-noto-core" };
        if !self.missing.contains(&font) {
            tracing::warn!(
                "no installed font has U+{:04X}, so such text is drawn as boxes: install the font {font} \
                 (on Debian or Ubuntu, try `apt install {package}`)",
                u32::from(character)
            );
            self.missing.push(font);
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
    fn each_font_to_install_is_named_once() {
        let mut fonts = Fonts { installed: Some(Database::new()), ..Fonts::default() };
        assert!(!fonts.cover("ปิด".chars(), "th"));
        assert!(!fonts.cover("วาล์ว 停止，を、बंद।".chars(), "th"));
        assert_eq!(fonts.missing, ["Noto Sans Thai", "Noto Sans Devanagari", "Noto Sans CJK"]);
    }
}
