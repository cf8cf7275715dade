//! What a trainer can do.

use std::sync::Arc;

use serde::Deserialize;
use storm_training::Mode;
use storm_world::ticks_in;

use super::Class;
use crate::library::{Title, mode_named};
use crate::register::{Assignment, Register, Token};
use crate::room::Intervention;
use crate::wire::Refusal;

const MESSAGE_LENGTH_AT_MOST: usize = 500;
const UNREAD_AT_MOST: usize = 20;

/// Without `trainees`, it is for the whole class.
#[derive(Deserialize)]
#[serde(tag = "order", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Order {
    Assign {
        trainees: Option<Vec<String>>,
        scenario: String,
        mode: String,
        role: Option<String>,
        /// They share one world, and have its roles in turn.
        #[serde(default)]
        together: bool,
        seed: Option<u64>,
    },
    Pause {
        trainees: Option<Vec<String>>,
        paused: bool,
    },
    Message {
        trainees: Option<Vec<String>>,
        text: String,
    },
    Inject {
        trainee: String,
        fault: String,
    },
    /// Without `seconds`, to the start of the step.
    Rewind {
        trainee: String,
        seconds: Option<f64>,
    },
    Add {
        name: String,
    },
    /// The old link stops working. Without `trainee`, it is the class's.
    NewLink {
        trainee: Option<String>,
    },
}

impl Class {
    pub(crate) fn obey(self: &Arc<Self>, order: Order) -> Result<(), Refusal> {
        let everybody = || self.register().trainees.iter().map(|own| own.id.clone()).collect::<Vec<String>>();
        match order {
            Order::Assign { trainees, scenario, mode, role, together, seed } => {
                let ids: Vec<String> = trainees.unwrap_or_else(everybody);
                self.assign(
                    &ids,
                    self.library.find(&scenario)?,
                    mode_named(&mode)?,
                    role.as_deref(),
                    together,
                    seed,
                )
            }
            Order::Pause { trainees, paused } => {
                let (is_for_all, ids): (bool, Vec<String>) =
                    (trainees.is_none(), trainees.unwrap_or_else(everybody));
                self.change_for(&ids, |register| {
                    register.is_paused = if is_for_all { paused } else { register.is_paused };
                    ids.iter().try_for_each(|id| pause(register, id, paused))
                })
            }
            Order::Message { trainees, text } => {
                self.message(&trainees.unwrap_or_else(everybody), text.trim())
            }
            Order::Inject { trainee, fault } => self.intervene(&trainee, Intervention::Inject(fault)),
            Order::Rewind { seconds: Some(..0.0), .. } => {
                Err(Refusal::wrong("a time to go back by cannot be negative"))
            }
            Order::Rewind { trainee, seconds } => {
                self.intervene(&trainee, Intervention::Rewind(seconds.map(|own| ticks_in(own.min(1e6)))))
            }
            Order::Add { name } => self
                .change(|register| register.enrol(None, name.trim(), self.usual_assignment(None)?).map(drop)),
            Order::NewLink { trainee: None } => {
                self.change(|register| Token::fresh().map(|token| register.join_token = token))
            }
            Order::NewLink { trainee: Some(id) } => self.change_for(std::slice::from_ref(&id), |register| {
                register.trainee_mut(&id)?.token = Token::fresh()?;
                Ok(())
            }),
        }
    }

    fn assign(
        self: &Arc<Self>,
        ids: &[String],
        title: &Title,
        mode: Mode,
        role: Option<&str>,
        together: bool,
        seed: Option<u64>,
    ) -> Result<(), Refusal> {
        let (team, seed): (Option<String>, Option<u64>) =
            (together.then(storm_recording::fresh_id), seed.or(self.settings.seed));
        self.change_for(ids, |register| {
            let mut taken: Vec<String> = Vec::new();
            for id in ids {
                let own: Assignment = title.assignment(mode, role.filter(|_| taken.is_empty()), &taken)?;
                taken.extend(together.then(|| own.role.clone()));
                register.end_attempt_of(id)?;
                register.trainee_mut(id)?.assignment = Assignment { team: team.clone(), seed, ..own };
            }
            Ok(())
        })
    }

    fn message(self: &Arc<Self>, ids: &[String], text: &str) -> Result<(), Refusal> {
        if !(1..=MESSAGE_LENGTH_AT_MOST).contains(&text.chars().count()) {
            return Err(Refusal::wrong(format!(
                "a message has from 1 to {MESSAGE_LENGTH_AT_MOST} characters"
            )));
        }
        self.change_for(ids, |register| {
            ids.iter().try_for_each(|id| {
                let unread: &mut Vec<String> = &mut register.trainee_mut(id)?.unread;
                unread.push(text.replace(char::is_control, " "));
                unread.drain(..unread.len().saturating_sub(UNREAD_AT_MOST));
                Ok(())
            })
        })
    }

    fn intervene(self: &Arc<Self>, trainee: &str, intervention: Intervention) -> Result<(), Refusal> {
        let register: Arc<Register> = self.register();
        let name: &str = &register.trainee(trainee)?.name;
        let (room, seat) = self
            .room_of(&register, trainee)
            .ok_or_else(|| Refusal::wrong(format!("{name} has not started")))?;
        room.intervene(self, seat, intervention)
    }
}

/// Those who share a world share its time.
fn pause(register: &mut Register, id: &str, is_paused: bool) -> Result<(), Refusal> {
    let attempt: Option<String> = register.trainee(id)?.attempt.clone();
    let together = register
        .trainees
        .iter_mut()
        .filter(|own| own.id == id || (attempt.is_some() && own.attempt == attempt));
    together.for_each(|own| own.is_paused = is_paused);
    Ok(())
}
