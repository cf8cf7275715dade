//! What the trainer's debriefs and a trainee's have in common.

use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{Html, IntoResponse, Response};
use storm_recording::{DEBRIEF_POLICY, Entry, Recording};

use crate::class::Class;
use crate::refusal::Refusal;
use crate::register::AttemptRecord;

/// Reads a recording for the debrief, and puts the trainees' current names in it.
pub(super) fn recording(class: &Class, record: &AttemptRecord) -> Result<Recording, Refusal> {
    let mut recording = match class.records.store.read_recording(record) {
        Ok(recording) => recording.ok_or_else(Refusal::missing)?,
        Err(refusal) => class.records.store.salvage_recording(&record.id).ok_or(refusal)?,
    };
    let register = class.records.register();
    let name_of = |id: &str| register.trainee(id).map(|trainee| trainee.name.clone());
    let names = record.places.iter().map(|place| name_of(&place.trainee));
    recording.header.trainee = Some(names.collect::<Result<Vec<_>, _>>()?.join(", "));
    for entry in &mut recording.entries {
        let Entry::Team { members } = entry else { continue };
        for member in members {
            member.name = name_of(&member.id)?;
        }
    }
    Ok(recording)
}

pub(super) fn response(page: String) -> Response {
    ([(CONTENT_SECURITY_POLICY, DEBRIEF_POLICY)], Html(page)).into_response()
}
