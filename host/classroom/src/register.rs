//! Who is in the class, and what each has been given. This is `class.json`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use storm_recording::xapi::Learner;

use crate::wire::Refusal;

pub(crate) const FORMAT: u32 = 1;
const TRAINEES_AT_MOST: usize = 2000;
const NAME_LENGTH_AT_MOST: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Register {
    pub(crate) storm_class: u32,
    pub(crate) id: String,
    pub(crate) trainer_token: Token,
    pub(crate) join_token: Token,
    pub(crate) course_token: Token,
    pub(crate) port: Option<u16>,
    /// Whoever comes now starts paused.
    pub(crate) is_paused: bool,
    pub(crate) trainees: Vec<Trainee>,
    /// Oldest first.
    pub(crate) attempts: Vec<Sitting>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Trainee {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) token: Token,
    pub(crate) language: Option<String>,
    pub(crate) assignment: Assignment,
    /// What the roster last gave, so that reading it again undoes nothing that the trainer has assigned since.
    pub(crate) listed: Option<Assignment>,
    /// With none, one starts when they join.
    pub(crate) attempt: Option<String>,
    pub(crate) is_paused: bool,
    /// The trainer's messages that have not reached them.
    pub(crate) unread: Vec<String>,
    /// The last, if they come from an LMS.
    pub(crate) launch: Option<LmsSession>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub(crate) scenario: String,
    pub(crate) mode: String,
    pub(crate) role: String,
    /// Those who have the same share one world.
    pub(crate) team: Option<String>,
    pub(crate) seed: Option<u64>,
}

/// An attempt, of which the rest is in its recording.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sitting {
    pub(crate) id: String,
    pub(crate) scenario: String,
    pub(crate) mode: String,
    pub(crate) seed: Option<u64>,
    pub(crate) places: Vec<Place>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) trainee: String,
    pub(crate) role: String,
    /// In the recording's language.
    pub(crate) role_word: String,
}

/// One cmi5 launch.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LmsSession {
    pub(crate) id: String,
    /// The hash of the address that gave its token, which works only once.
    pub(crate) fetched: String,
    pub(crate) learner: Learner,
    pub(crate) scenario: String,
    pub(crate) title: String,
    pub(crate) started: Timestamp,
    pub(crate) return_url: Option<String>,
    pub(crate) is_over: bool,
    /// The attempt whose outcome it has told.
    pub(crate) concluded: Option<String>,
}

/// 128 random bits.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Token(String);

impl Token {
    pub(crate) fn fresh() -> Result<Self, Refusal> {
        let mut bytes: [u8; 16] = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|error| Refusal::new("server", format!("there are no random numbers: {error}")))?;
        Ok(Self(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    /// How long this takes says nothing of how near the guess is.
    pub(crate) fn is(&self, guess: &str) -> bool {
        blake3::hash(self.0.as_bytes()) == blake3::hash(guess.as_bytes())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

pub(crate) fn check_name(name: &str) -> Result<(), Refusal> {
    match name {
        "" => Err(Refusal::wrong("a name cannot be empty")),
        _ if name.chars().count() > NAME_LENGTH_AT_MOST => {
            Err(Refusal::wrong(format!("a name or an id has at most {NAME_LENGTH_AT_MOST} characters")))
        }
        _ if name.contains(char::is_control) => {
            Err(Refusal::wrong("a name or an id is one line of plain text"))
        }
        _ => Ok(()),
    }
}

impl Register {
    pub(crate) fn fresh() -> Result<Self, Refusal> {
        Ok(Self {
            storm_class: FORMAT,
            id: storm_recording::fresh_id(),
            trainer_token: Token::fresh()?,
            join_token: Token::fresh()?,
            course_token: Token::fresh()?,
            port: None,
            is_paused: false,
            trainees: Vec::new(),
            attempts: Vec::new(),
        })
    }

    pub(crate) fn trainee(&self, id: &str) -> Result<&Trainee, Refusal> {
        self.trainees.iter().find(|own| own.id == id).ok_or_else(|| nobody(id))
    }

    pub(crate) fn trainee_mut(&mut self, id: &str) -> Result<&mut Trainee, Refusal> {
        self.trainees.iter_mut().find(|own| own.id == id).ok_or_else(|| nobody(id))
    }

    pub(crate) fn holder_of(&self, token: &str) -> Option<&Trainee> {
        self.trainees.iter().find(|own| own.token.is(token))
    }

    pub(crate) fn sitting(&self, id: &str) -> Option<&Sitting> {
        self.attempts.iter().rfind(|own| own.id == id)
    }

    /// With no id, they get one that no other class gives, since an LRS knows them by it.
    pub(crate) fn enrol(
        &mut self,
        id: Option<&str>,
        name: &str,
        assignment: Assignment,
    ) -> Result<&mut Trainee, Refusal> {
        id.into_iter().chain([name]).try_for_each(check_name)?;
        if self.trainees.len() >= TRAINEES_AT_MOST {
            return Err(Refusal::new("full", format!("a class has at most {TRAINEES_AT_MOST} trainees")));
        }
        let guest = || format!("guest-{}-{}", self.id.get(..8).unwrap_or_default(), self.trainees.len() + 1);
        let id: String = id.map_or_else(guest, str::to_owned);
        if self.trainee(&id).is_ok() {
            return Err(Refusal::wrong(format!("somebody has the id `{id}` already")));
        }
        Ok(self.trainees.push_mut(Trainee {
            id,
            name: name.to_owned(),
            token: Token::fresh()?,
            language: None,
            assignment,
            listed: None,
            attempt: None,
            is_paused: self.is_paused,
            unread: Vec::new(),
            launch: None,
        }))
    }

    /// The trainee's attempt is over, and so is that of those who shared it.
    pub(crate) fn end_attempt_of(&mut self, id: &str) -> Result<(), Refusal> {
        let attempt: Option<String> = self.trainee(id)?.attempt.clone();
        self.trainees.iter_mut().filter(|own| own.attempt == attempt).for_each(|own| own.attempt = None);
        Ok(())
    }
}

fn nobody(id: &str) -> Refusal {
    Refusal::wrong(format!("nobody has the id `{id}`"))
}
