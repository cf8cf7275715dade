//! What the trainer's page shows, as JSON.

use serde_json::{Value, json};
use storm_session::json::merged;
use storm_training::Mode;

use crate::class::Class;
use crate::learning::DeliveryStatus;
use crate::library::LibraryEntry;
use crate::refusal::Refusal;
use crate::register::{AttemptRecord, Register, Trainee};

/// The data that does not change while the server runs.
pub(super) fn setup(class: &Class) -> Value {
    let scenario = |title: &LibraryEntry| {
        let roles: Value = title
            .roles
            .iter()
            .map(|role| json!({ "name": role, "label": title.localizer.word(role) }))
            .collect();
        let faults = title
            .scenario
            .content
            .defects
            .iter()
            .map(|defect| json!({ "name": defect.name, "label": title.localizer.fault(defect) }));
        json!({
            "name": title.name,
            "title": title.localized_title(),
            "has_procedure": title.scenario.procedure.is_some(),
            "roles": roles,
            "faults": faults.collect::<Value>(),
        })
    };
    let language = &class.records.localizer().language;
    json!({
        "language": language.tag,
        "texts": language.texts("class-", &["count", "name"]),
        "charges": language.texts("charge-", &[]),
        "mode": class.records.settings.mode.name(),
        "modes": Mode::ALL.map(|mode| json!({ "name": mode.name(), "label": language.text(&format!("mode-{}", mode.name()), &[]) })),
        "scenarios": class.records.library.entries.iter().map(scenario).collect::<Value>(),
        "lrs": class.records.settings.lrs.as_ref().map(|lrs| &lrs.endpoint),
        "lms": class.records.settings.lms,
    })
}

/// Whose pause stops the trainee's world. A pause that "Resume all" would leave in place takes precedence.
fn paused_by(register: &Register, trainee: &Trainee, partners: &[&Trainee]) -> Option<&'static str> {
    let has_own_pause = |member: &Trainee| member.is_paused && (member.stays_paused || !register.is_paused);
    if has_own_pause(trainee) {
        Some("trainer")
    } else if partners.iter().any(|partner| has_own_pause(partner)) {
        Some("partner")
    } else {
        (trainee.is_paused || partners.iter().any(|partner| partner.is_paused)).then_some("class")
    }
}

fn row(class: &Class, register: &Register, trainee: &Trainee) -> Value {
    let assignment = &trainee.assignment;
    let partners = register.partners_of(trainee);
    let paused_by = paused_by(register, trainee, &partners);
    let basics = json!({
        "id": trainee.id,
        "name": trainee.name,
        "language": trainee.language.as_ref().unwrap_or(&class.records.settings.language),
        "scenario": assignment.scenario,
        "mode": assignment.mode,
        "role": assignment.role,
        "join_url": class.records.link("join", &trainee.token),
        "paused": paused_by.is_some(),
        "paused_by": paused_by,
        "unread": trainee.unread.len(),
        "present": false,
        "attempt": null,
    });
    let Some((room, seat)) = class.room_of(register, &trainee.id) else { return basics };
    let summary = room.summary();
    let places = &room.record.places;
    let paused_partners = partners.iter().filter(|partner| partner.is_paused);
    let is_present = summary.present.get(seat) == Some(&true);
    let more = json!({
        "present": is_present,
        "attempt": room.record.id,
        "revision": summary.revision,
        "partners": partners.iter().map(|partner| partner.name.as_str()).collect::<Value>(),
        "paused_partners": paused_partners.map(|partner| partner.name.as_str()).collect::<Value>(),
        "faults": room.faults(),
        "seed": summary.seed,
        "stuck": summary.stuck(seat).filter(|_| is_present && assignment.mode != Mode::Demonstrate.name()),
        "trouble": room.error(&class.records),
    });
    // An attempt whose figures are lost must not look as if it had only just begun.
    if summary.started.is_none() && summary.trouble.is_some() {
        return merged(merged(basics, more), json!({ "outcome": "unknown" }));
    }
    merged(merged(basics, more), summary.card(seat, &places[seat].role_word))
}

fn detail(class: &Class, register: &Register, id: &str) -> Value {
    let (summary, seat) =
        class.room_of(register, id).map(|(room, seat)| (room.summary(), seat)).unwrap_or_default();
    let attempt = |record: &AttemptRecord| {
        let seat = record.places.iter().position(|place| place.trainee == id)?;
        let summary = class.room(record).summary();

        Some(json!({
            "id": record.id,
            "title": summary.title,
            "mode": record.mode,
            "started": summary.started?,
            "outcome": summary.figures(seat).outcome,
            "score": summary.score(seat),
        }))
    };
    let attempts: Value = register.attempts.iter().rev().filter_map(attempt).collect();
    let unread = register.trainee(id).map(|trainee| &trainee.unread).ok();
    merged(json!({ "id": id, "unread": unread, "attempts": attempts }), summary.detail(seat))
}

/// What is wrong with the class's records, in the trainer's language.
fn record_errors(class: &Class, register: &Register) -> Vec<Value> {
    let of_attempt = |record: &AttemptRecord| {
        let room = class.room(record);
        room.recheck(&class.records);
        let message = room.error(&class.records)?;
        let members = record.places.iter().filter_map(|place| register.trainee(&place.trainee).ok());
        let names: Value = members.map(|member| member.name.as_str()).collect();
        Some(json!({ "attempt": record.id, "names": names, "message": message }))
    };
    let strays = (class.stray_recordings > 0).then(|| {
        let message = class
            .records
            .localizer()
            .text("recordings-stray", &[("count", &class.stray_recordings.to_string())]);
        json!({ "attempt": null, "names": [], "message": message })
    });
    strays.into_iter().chain(register.attempts.iter().filter_map(of_attempt)).collect()
}

/// The current state of the class. If a trainee is `chosen`, it also has their steps, mistakes and attempts.
pub(super) fn state(class: &Class, chosen: Option<&str>) -> Result<Value, Refusal> {
    let register = class.records.register();
    chosen.filter(|id| !id.is_empty()).map(|id| register.trainee(id)).transpose()?;
    let troubles = record_errors(class, &register);
    let usual = class.default_assignment(&register, None)?;
    let removed = register.trainees.iter().filter(|trainee| trainee.is_removed);
    Ok(json!({
        "join_url": class.records.link("join", &register.join_token),
        "paused": register.is_paused,
        "trainees": register.enrolled().map(|trainee| row(class, &register, trainee)).collect::<Value>(),
        "removed": removed.map(|trainee| row(class, &register, trainee)).collect::<Value>(),
        "newcomers": { "scenario": usual.scenario, "mode": usual.mode, "role": usual.role },
        "troubles": troubles,
        "detail": chosen.map(|id| detail(class, &register, id)),
        "statements": DeliveryStatus::of(&class.records.outbox, &class.records.settings, &class.records.register(), &class.records.localizer().language),
    }))
}
