//! Has a film's captions spoken, and lays the speech out as a sound track.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Write};

use storm_language::{Localizer, slug};

use crate::edited::{Caption, EditedFilm};
use crate::error::FilmError;
use crate::voice::{Speech, Voice};

/// In seconds: the silence before a caption's speech, and the least after it.
const BREATH: f64 = 0.15;
const PAUSE: f64 = 0.35;

/// The speech for a film's captions.
pub struct Narration {
    /// Keyed by the caption's text.
    speeches: BTreeMap<String, Speech>,
}

/// Spells out each unit that follows a number, since a synthesizer would say its letters.
fn spoken(text: &str, localizer: &Localizer) -> String {
    let mut follows_number = false;
    let spell = |word: &str| {
        let symbol = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')']);
        let id = format!("spoken-{}", slug(&symbol.replace('°', "degrees-").replace('Ω', "ohm")));
        let is_unit = follows_number && localizer.language.is_host_id(&id);
        follows_number = word.ends_with(|letter: char| letter.is_ascii_digit());
        if is_unit { localizer.text(&id, &[]) + &word[symbol.len()..] } else { word.to_owned() }
    };
    text.split_whitespace().map(spell).collect::<Vec<_>>().join(" ")
}

impl Narration {
    /// Speaks the captions, and holds the film's pictures wherever the words need more time.
    pub fn record(
        film: &mut EditedFilm,
        voice: &Voice,
        rate: u32,
        localizer: &Localizer,
    ) -> Result<Self, FilmError> {
        let is_speakable =
            |caption: &&Caption| caption.is_spoken && caption.text.contains(char::is_alphanumeric);
        let texts: BTreeSet<_> =
            film.captions.iter().filter(is_speakable).map(|caption| caption.text.clone()).collect();
        let speeches = voice.speak(&Vec::from_iter(texts.iter().map(|text| spoken(text, localizer))))?;
        let narration = Self { speeches: texts.into_iter().zip(speeches).collect() };
        film.hold_captions(|caption| {
            let seconds = narration.speech(caption).map_or(0.0, |speech| BREATH + speech.seconds() + PAUSE);
            (seconds * f64::from(rate)).ceil() as usize
        });
        Ok(narration)
    }

    fn speech(&self, caption: &Caption) -> Option<&Speech> {
        self.speeches.get(&caption.text).filter(|_| caption.is_spoken)
    }

    /// Samples a second.
    pub(crate) fn sample_rate(&self) -> u32 {
        self.speeches.values().next().map_or(22_050, |speech| speech.rate)
    }

    /// Writes a sound track as long as the film, as 16-bit little-endian samples. A caption that comes back is
    /// not said again.
    pub(crate) fn write_track(&self, film: &EditedFilm, rate: u32, track: &mut impl Write) -> io::Result<()> {
        let offset = |seconds: f64| 2 * (seconds * f64::from(self.sample_rate())) as u64;
        let time = |picture: usize| picture as f64 / f64::from(rate);
        let mut said = BTreeSet::new();
        let mut written = 0;
        for (caption, pictures) in film.runs(|texts| texts.caption) {
            let Some(speech) = self.speech(&film.captions[caption]).filter(|_| said.insert(caption)) else {
                continue;
            };
            let silence = offset(time(pictures.start) + BREATH).saturating_sub(written);
            written += io::copy(&mut io::repeat(0).take(silence).chain(&speech.samples[..]), track)?;
        }
        io::copy(&mut io::repeat(0).take(offset(time(film.frames.len())).saturating_sub(written)), track)?;
        track.flush()
    }
}

#[cfg(test)]
mod tests {
    use storm_world::Audience;

    use super::*;

    #[test]
    fn a_unit_is_spelled_out_only_after_a_number() {
        let text = spoken("Nm: turn 2 nuts to 40 Nm, or 30 ft-lb.", &Localizer::english(Audience::Trainee));
        assert_eq!(text, "Nm: turn 2 nuts to 40 newton metres, or 30 foot pounds.");
    }
}
