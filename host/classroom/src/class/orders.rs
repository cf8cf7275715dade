//! What a trainer can do.

use std::slice::from_ref;

use serde::Deserialize;
use storm_world::{Problem, ticks_in};

use super::Class;
use super::assigning::Task;
use crate::library::mode_named;
use crate::refusal::{Refusal, RefusalCode};
use crate::register::{Register, Token, Trainee, check_name, is_same_name};
use crate::room::Intervention;

const MESSAGE_LENGTH_AT_MOST: usize = 500;
const UNREAD_AT_MOST: usize = 100;

/// A trainer's order. Without `trainees`, it applies to the whole class.
#[derive(Deserialize)]
#[serde(tag = "order", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Order {
    Assign {
        trainees: Option<Vec<String>>,
        scenario: String,
        mode: String,
        role: Option<String>,
        /// The trainees share one world, and take its roles in order.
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
    /// Takes back the messages that have not reached the trainee.
    Unsend {
        trainee: String,
    },
    Inject {
        trainee: String,
        fault: String,
    },
    /// Without `seconds`, rewinds to the start of the step.
    Rewind {
        trainee: String,
        seconds: Option<f64>,
        /// If false, the faults that were injected after that time are injected again.
        #[serde(default)]
        undo_faults: bool,
    },
    Add {
        name: String,
    },
    Rename {
        trainee: String,
        name: String,
    },
    /// The trainee's link stops working, and their results stay.
    Remove {
        trainee: String,
    },
    /// Undoes a removal.
    Restore {
        trainee: String,
    },
    /// The old link stops working. Without `trainee`, the class's link is replaced.
    NewLink {
        trainee: Option<String>,
    },
}

impl Class {
    pub(crate) fn execute_order(&self, order: Order) -> Result<(), Refusal> {
        match order {
            Order::Assign { trainees, scenario, mode, role, together, seed } => {
                let title = self.records.library.find(&scenario).map_err(unknown("scenario", &scenario))?;
                let role = role.as_deref();
                if let Some(name) = role {
                    title.role(role, &[]).map_err(unknown("role", name))?;
                }
                let mode = mode_named(&mode).map_err(unknown("mode", &mode))?;
                let seed = seed.or(self.records.settings.seed);
                let task = Task { title, mode, role, seed, together, is_for_all: trainees.is_none() };
                self.assign(&self.addressees(trainees)?, &task)
            }
            Order::Pause { trainees: None, paused } => self.pause_class(paused),
            Order::Pause { trainees, paused } => self.pause(&self.addressees(trainees)?, paused),
            Order::Message { trainees, text } => self.message(&self.addressees(trainees)?, text.trim()),
            Order::Unsend { trainee } => self.edit(trainee, |trainee| trainee.unread.clear()),
            Order::Inject { trainee, fault } => self.intervene(&trainee, Intervention::Inject(fault)),
            Order::Rewind { seconds: Some(..0.0), .. } => Err(Refusal::request("refused-negative-time", &[])),
            Order::Rewind { trainee, seconds, undo_faults } => {
                let ticks = seconds.map(|seconds| ticks_in(seconds.min(1e6)));
                self.intervene(&trainee, Intervention::Rewind { ticks, undoes_faults: undo_faults })
            }
            Order::Add { name } => self.records.change(|register| {
                require_free_name(register, name.trim(), None)?;
                let assignment = self.default_assignment(register, None)?;
                register.enrol(None, name.trim(), assignment).map(drop)
            }),
            Order::Rename { trainee, name } => self.change_and_notify(from_ref(&trainee), |register| {
                require_free_name(register, name.trim(), Some(&trainee))?;
                let trainee = register.trainee_mut(&trainee)?;
                let earlier = std::mem::replace(&mut trainee.name, name.trim().to_owned());
                trainee.renamed_from.get_or_insert(earlier);
                Ok(())
            }),
            Order::Remove { trainee } => self.change_and_notify(from_ref(&trainee), |register| {
                let is_in_team = !register.partners_of(register.trainee(&trainee)?).is_empty();
                let trainee = register.trainee_mut(&trainee)?;
                // Somebody who works alone keeps their attempt, in case they are restored. A team member
                // leaves it, so that the team can go on.
                trainee.attempt.take_if(|_| is_in_team);
                trainee.is_removed = true;
                Ok(())
            }),
            Order::Restore { trainee } => self.edit(trainee, |trainee| trainee.is_removed = false),
            Order::NewLink { trainee: None } => {
                self.records.change(|register| Token::fresh().map(|token| register.join_token = token))
            }
            Order::NewLink { trainee: Some(id) } => {
                let token = Token::fresh()?;
                self.edit(id, |trainee| {
                    trainee.token = token;
                    // Otherwise whoever had the old link could get the new one by the class's link.
                    trainee.machine = None;
                })
            }
        }
    }

    fn edit(&self, id: String, edit: impl FnOnce(&mut Trainee)) -> Result<(), Refusal> {
        self.change_and_notify(from_ref(&id), |register| register.trainee_mut(&id).map(edit))
    }

    /// A trainee who was paused individually stays paused when the class resumes.
    fn pause_class(&self, is_paused: bool) -> Result<(), Refusal> {
        self.change_and_notify(&self.addressees(None)?, |register| {
            let was_paused = std::mem::replace(&mut register.is_paused, is_paused);
            for trainee in &mut register.trainees {
                if !was_paused {
                    trainee.stays_paused = trainee.is_paused;
                }
                trainee.is_paused = is_paused || trainee.stays_paused;
            }
            Ok(())
        })
    }

    /// One member's pause stops a shared world, so resuming any of them resumes all.
    fn pause(&self, ids: &[String], is_paused: bool) -> Result<(), Refusal> {
        self.change_and_notify(ids, |register| {
            for id in ids {
                for member in if is_paused { vec![id.clone()] } else { register.with_partners(id)? } {
                    let trainee = register.trainee_mut(&member)?;
                    trainee.is_paused = is_paused;
                    trainee.stays_paused = is_paused;
                }
            }
            Ok(())
        })
    }

    /// The ids that an order is for, each once.
    fn addressees(&self, named: Option<Vec<String>>) -> Result<Vec<String>, Refusal> {
        let register = self.records.register();
        let Some(named) = named else {
            return Ok(register.enrolled().map(|trainee| trainee.id.clone()).collect());
        };
        let mut ids = Vec::new();
        for id in named {
            let trainee = register.trainee(&id)?;
            if trainee.is_removed {
                return Err(Refusal::request("refused-is-removed", &[("name", &trainee.name)]));
            }
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    fn message(&self, ids: &[String], text: &str) -> Result<(), Refusal> {
        if !(1..=MESSAGE_LENGTH_AT_MOST).contains(&text.chars().count()) {
            let count = MESSAGE_LENGTH_AT_MOST.to_string();
            return Err(Refusal::request("refused-message-length", &[("count", &count)]));
        }
        self.change_and_notify(ids, |register| {
            for id in ids {
                let trainee = register.trainee_mut(id)?;
                if trainee.unread.len() >= UNREAD_AT_MOST {
                    let count = UNREAD_AT_MOST.to_string();
                    let values = [("name", trainee.name.as_str()), ("count", &count)];
                    return Err(Refusal::localizable(RefusalCode::Full, "refused-unread", &values));
                }
                trainee.unread.push(text.replace(char::is_control, " "));
            }
            Ok(())
        })
    }

    fn intervene(&self, trainee: &str, intervention: Intervention) -> Result<(), Refusal> {
        let register = self.records.register();
        let name = &register.trainee(trainee)?.name;
        let not_started = || Refusal::request("refused-not-started", &[("name", name)]);
        let (room, seat) = self.room_of(&register, trainee).ok_or_else(not_started)?;
        room.intervene(&self.records, seat, intervention)
    }
}

/// Makes the refusal for a name that the class does not know. `what` is the suffix of the message's id.
fn unknown(what: &str, name: &str) -> impl FnOnce(Problem) -> Refusal {
    move |problem| {
        let cause = Refusal::from(problem).message;
        Refusal::request(&format!("refused-unknown-{what}"), &[("name", name), ("cause", &cause)])
    }
}

/// The trainer could not distinguish two trainees with one name. `holder` is a trainee who may already have
/// the name.
fn require_free_name(register: &Register, name: &str, holder: Option<&str>) -> Result<(), Refusal> {
    check_name(name)?;
    let mut others = register.enrolled().filter(|trainee| Some(trainee.id.as_str()) != holder);
    let Some(namesake) = others.find(|trainee| is_same_name(&trainee.name, name)) else { return Ok(()) };
    Err(Refusal::request("refused-name-taken", &[("name", &namesake.name)]))
}
