//! What the trainer's page shows. The page's scripts read these types' fields by name.

mod card;
mod detail;
mod setup;

use card::{Card, card};
use detail::{Detail, detail};
use serde::Serialize;
pub(super) use setup::setup;

use crate::class::Class;
use crate::learning::DeliveryStatus;
use crate::refusal::Refusal;
use crate::register::{Assignment, AttemptRecord, Register};

#[derive(Serialize)]
pub(super) struct Overview<'a> {
    join_url: String,
    paused: bool,
    trainees: Vec<Card<'a>>,
    removed: Vec<Card<'a>>,
    newcomers: Newcomers,
    troubles: Vec<Trouble<'a>>,
    detail: Option<Detail<'a>>,
    statements: DeliveryStatus,
}

/// What somebody who joins now is given.
#[derive(Serialize)]
struct Newcomers {
    scenario: String,
    mode: String,
    role: String,
}

/// Something that is wrong with the class's records, in the trainer's language.
#[derive(Serialize)]
struct Trouble<'a> {
    attempt: Option<&'a str>,
    names: Vec<&'a str>,
    message: String,
}

fn troubles<'a>(class: &Class, register: &'a Register) -> Vec<Trouble<'a>> {
    let of_attempt = |record: &'a AttemptRecord| {
        let room = class.room(record);
        room.recheck(&class.records);
        let message = room.error(&class.records)?;
        let members = record.places.iter().filter_map(|place| register.trainee(&place.trainee).ok());
        Some(Trouble {
            attempt: Some(&record.id),
            names: members.map(|member| &*member.name).collect(),
            message,
        })
    };
    let strays = (class.stray_recordings > 0).then(|| {
        let count = class.stray_recordings.to_string();
        let message = class.records.language().text("recordings-stray", &[("count", &count)]);
        Trouble { attempt: None, names: Vec::new(), message }
    });
    strays.into_iter().chain(register.attempts.iter().filter_map(of_attempt)).collect()
}

/// The current state of the class. If a trainee is `chosen`, it also has their steps, mistakes and attempts.
pub(super) fn state<'a>(
    class: &'a Class,
    register: &'a Register,
    chosen: Option<&'a str>,
) -> Result<Overview<'a>, Refusal> {
    chosen.filter(|id| !id.is_empty()).map(|id| register.trainee(id)).transpose()?;
    // This comes first, since it rereads the recordings that have been put back.
    let troubles = troubles(class, register);
    let Assignment { scenario, mode, role, .. } = class.default_assignment(register, None)?;
    let card = |trainee| card(class, register, trainee);
    let records = &class.records;
    Ok(Overview {
        join_url: records.link("join", &register.join_token),
        paused: register.is_paused,
        trainees: register.enrolled().map(card).collect(),
        removed: register.trainees.iter().filter(|trainee| trainee.is_removed).map(card).collect(),
        newcomers: Newcomers { scenario, mode, role },
        troubles,
        detail: chosen.map(|id| detail(class, register, id)),
        statements: DeliveryStatus::of(&records.outbox, &records.settings, register, records.language()),
    })
}
