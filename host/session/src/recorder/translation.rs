//! Puts a recording into another language for its debrief, as far as that needs no simulation.

use std::collections::BTreeMap;

use serde_json::Value;
use storm_protocol::event::{Answer, Done, Event};
use storm_recording::{Entry, Outline, RecordedEvent, Recording};

use super::outline_of;
use crate::ContentVersion;

/// Translates the title, the roles, the steps, the plots' titles, and the reasons for mistakes that quote no values.
/// `version` has the recording's content and options, and the reader's language.
pub fn translate_recording(recording: &mut Recording, version: &ContentVersion) {
    recording.header.title = version.title(&version.localizer);
    let Some(translated) = outline_of(&version.first_state, version) else { return };
    let mut translations = BTreeMap::new();
    for entry in &mut recording.entries {
        match entry {
            Entry::Outline(outline) => {
                let texts = |outline: &Outline| {
                    outline.steps.iter().map(|step| step.text.clone()).collect::<Vec<_>>()
                };
                translations.extend(texts(outline).into_iter().zip(texts(&translated)));
                outline.steps = translated.steps.clone();
                outline.played = translated.played.clone();
                // The samples are in the recorded units, so only the plots' titles change.
                for (plot, translation) in outline.plots.iter_mut().zip(&translated.plots) {
                    plot.title = translation.title.clone();
                }
            }
            Entry::Team { members } => members
                .iter_mut()
                .zip(&translated.played)
                .for_each(|(member, role)| member.role = role.clone()),
            Entry::Event(recorded) => {
                let translation = translate_event(recorded, &translated, &translations, version);
                translations.extend(translation);
            }
            _ => {}
        }
    }
    for entry in &mut recording.entries {
        if let Entry::Standing(standing) = entry
            && let Some(reason) = standing.failure.as_ref().and_then(|reason| translations.get(reason))
        {
            standing.failure = Some(reason.clone());
        }
    }
}

/// Returns the text that was replaced, and its translation.
fn translate_event(
    recorded: &mut RecordedEvent,
    outline: &Outline,
    known: &BTreeMap<String, String>,
    version: &ContentVersion,
) -> Option<(String, String)> {
    let wording = |id: &str| outline.steps.iter().find(|step| step.id == id).map(|step| step.text.clone());
    let (pointer, original, translation) = match recorded.event() {
        Event::Step(change) => ("/text", change.text?, wording(&change.step)?),
        Event::Mistake(mistake) => {
            let translation = version.localizer.language.translation(&mistake.reason.code)?;
            ("/reason", mistake.reason.reason, translation)
        }
        // A first hint often only repeats its step.
        Event::Done(Done { result: Some(Answer::Hint { text, .. }), .. }) => {
            let translation = known.get(&text)?.clone();
            ("/result/text", text, translation)
        }
        _ => return None,
    };
    *recorded.json.pointer_mut(pointer)? = Value::from(translation.as_str());
    if let Some((_, line)) = &mut recorded.line {
        *line = line.replacen(&original, &translation, 1);
    }
    Some((original, translation))
}
