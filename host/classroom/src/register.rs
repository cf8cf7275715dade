//! Who is in the class, and what each has been given. This is `class.json`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use storm_recording::xapi::{HOME, Learner, counts_for_credit};
use unicode_normalization::UnicodeNormalization;

use crate::gradebook::Gradebook;
use crate::refusal::{Refusal, RefusalCode};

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
    /// The whole class is paused, so a newcomer starts paused.
    pub(crate) is_paused: bool,
    /// The home page of the trainees' xAPI accounts. A class from release 0.1 has none, and uses the default
    /// that all classes shared.
    #[serde(default)]
    pub(crate) home_page: Option<String>,
    #[serde(default)]
    pub(crate) assigned_to_all: Option<ClassAssignment>,
    /// Removed trainees stay here, so that their results keep their names and no id is reused.
    pub(crate) trainees: Vec<Trainee>,
    /// Oldest first.
    pub(crate) attempts: Vec<AttemptRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Trainee {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) token: Token,
    pub(crate) language: Option<String>,
    pub(crate) assignment: Assignment,
    /// The roster's last assignment, so that rereading the roster undoes nothing that the trainer has
    /// assigned since.
    pub(crate) listed: Option<Assignment>,
    /// The id of the current attempt. If there is none, one starts when the trainee joins.
    pub(crate) attempt: Option<String>,
    /// Paused individually or with the class. A partner's pause stops the trainee's world too.
    pub(crate) is_paused: bool,
    /// The trainee is also paused individually, so they stay paused when the class resumes.
    #[serde(default)]
    pub(crate) stays_paused: bool,
    /// The trainer's messages that have not reached the trainee.
    pub(crate) unread: Vec<String>,
    /// The latest launch, if the trainee comes from an LMS through cmi5.
    pub(crate) launch: Option<LmsSession>,
    /// The latest launch, if the trainee comes from an LMS through SCORM or LTI.
    #[serde(default)]
    pub(crate) gradebook_launch: Option<GradebookLaunch>,
    /// The name that they joined or were listed by, if the trainer has given them another.
    #[serde(default)]
    pub(crate) renamed_from: Option<String>,
    /// If they enrolled by the class's link, a hash that stands for the machine that they used.
    #[serde(default)]
    pub(crate) machine: Option<String>,
    #[serde(default)]
    pub(crate) is_removed: bool,
}

/// What the trainer last assigned to the whole class. Trainees who join later get it too.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ClassAssignment {
    pub(crate) assignment: Assignment,
    /// The command line's assignment at the time. If the server is restarted with a different one, the
    /// command line wins.
    pub(crate) in_place_of: Assignment,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub(crate) scenario: String,
    pub(crate) mode: String,
    pub(crate) role: String,
    /// Trainees with the same team share one world.
    pub(crate) team: Option<String>,
    pub(crate) seed: Option<u64>,
}

/// The register's entry for an attempt. The rest of the attempt is in its recording.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AttemptRecord {
    pub(crate) id: String,
    pub(crate) scenario: String,
    pub(crate) mode: String,
    pub(crate) seed: Option<u64>,
    pub(crate) places: Vec<Place>,
    /// False for an attempt from release 0.1, which wrote no checkpoints.
    #[serde(default)]
    pub(crate) has_checkpoint: bool,
}

/// One trainee's role in an attempt. Its index in `places` is the trainee's seat.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) trainee: String,
    pub(crate) role: String,
    /// The role's label, in the recording's language.
    pub(crate) role_word: String,
    /// The attempt's outcome goes to the trainee's gradebook.
    #[serde(default)]
    pub(crate) is_for_gradebook: bool,
}

/// What one activity of an LMS gives its learners to do.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub(crate) scenario: String,
    pub(crate) mode: String,
}

/// One launch through SCORM or LTI.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GradebookLaunch {
    pub(crate) unit: Unit,
    pub(crate) gradebook: Gradebook,
    /// False if the LMS keeps no result of this launch, as in a preview.
    pub(crate) is_for_credit: bool,
}

/// One cmi5 launch.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LmsSession {
    pub(crate) id: String,
    /// The hash of the single-use URL that the session's token was fetched from.
    pub(crate) fetched: String,
    pub(crate) learner: Learner,
    pub(crate) scenario: String,
    pub(crate) title: String,
    pub(crate) started: Timestamp,
    pub(crate) return_url: Option<String>,
    pub(crate) is_over: bool,
    /// The attempt whose outcome this session has reported.
    pub(crate) concluded: Option<String>,
}

/// 128 random bits.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Token(String);

impl Trainee {
    pub(crate) fn is_from_scorm(&self) -> bool {
        self.gradebook_launch.as_ref().is_some_and(|launch| launch.gradebook == Gradebook::Scorm)
    }

    /// A SCORM launch can claim any name. The trainer vouches for a name by giving it.
    pub(crate) fn is_unverified(&self) -> bool {
        self.is_from_scorm() && self.renamed_from.is_none()
    }
}

impl GradebookLaunch {
    /// Whether the gradebook takes this attempt's outcome. The trainer may have assigned something else than
    /// the unit, and practice must not complete an assessment.
    pub(crate) fn takes(&self, record: &AttemptRecord, credit: &[String]) -> bool {
        self.is_for_credit
            && self.unit.scenario == record.scenario
            && (self.unit.mode == record.mode || counts_for_credit(&record.mode, credit))
    }
}

impl AttemptRecord {
    pub(crate) fn seat_of(&self, trainee: &str) -> Option<usize> {
        self.places.iter().position(|place| place.trainee == trainee)
    }
}

impl Token {
    pub(crate) fn fresh() -> Result<Self, Refusal> {
        let mut bytes = [0; 16];
        let failed =
            |error| Refusal::new(RefusalCode::Server, format!("there are no random numbers: {error}"));
        getrandom::fill(&mut bytes).map_err(failed)?;
        Ok(Self(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    /// Compares in constant time, so that the timing does not reveal how close a guess is.
    pub(crate) fn is(&self, guess: &str) -> bool {
        blake3::hash(self.0.as_bytes()) == blake3::hash(guess.as_bytes())
    }

    /// A token for this text, which nobody can make without this token and which does not reveal it.
    pub(crate) fn sign(&self, text: &str) -> Self {
        let key = blake3::derive_key("Storm signed tokens", self.0.as_bytes());
        Self(format!("{:.32}", blake3::keyed_hash(&key, text.as_bytes()).to_hex().as_str()))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

pub(crate) fn check_name(name: &str) -> Result<(), Refusal> {
    let message_id = match name {
        "" => "refused-name-empty",
        _ if name.chars().count() > NAME_LENGTH_AT_MOST => "refused-name-long",
        _ if name.contains(char::is_control) => "refused-name-lines",
        _ => return Ok(()),
    };
    Err(Refusal::request(message_id, &[("count", &NAME_LENGTH_AT_MOST.to_string())]))
}

/// People do not type their names with the same case, spaces or encoding of accents each time.
pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    let plain = |name: &str| name.nfkc().collect::<String>().to_lowercase();
    plain(one).split_whitespace().eq(plain(other).split_whitespace())
}

impl Register {
    pub(crate) fn fresh() -> Result<Self, Refusal> {
        let id = storm_recording::fresh_id();
        Ok(Self {
            storm_class: FORMAT,
            // Each class has a home page of its own, so that two classes' ids never name one person.
            home_page: Some(format!("{HOME}/class/{id}")),
            assigned_to_all: None,
            id,
            trainer_token: Token::fresh()?,
            join_token: Token::fresh()?,
            course_token: Token::fresh()?,
            port: None,
            is_paused: false,
            trainees: Vec::new(),
            attempts: Vec::new(),
        })
    }

    /// The token of a SCORM package's unit. It is signed with the one token that no learner sees.
    pub(crate) fn unit_token(&self, unit: &Unit) -> Token {
        self.trainer_token.sign(&storm_protocol::wire::encode(unit))
    }

    pub(crate) fn trainee(&self, id: &str) -> Result<&Trainee, Refusal> {
        self.trainees.iter().find(|trainee| trainee.id == id).ok_or_else(|| unknown_trainee(id))
    }

    pub(crate) fn trainee_mut(&mut self, id: &str) -> Result<&mut Trainee, Refusal> {
        self.trainees.iter_mut().find(|trainee| trainee.id == id).ok_or_else(|| unknown_trainee(id))
    }

    pub(crate) fn holder_of(&self, token: &str) -> Option<&Trainee> {
        self.enrolled().find(|trainee| trainee.token.is(token))
    }

    /// The trainees who have not been removed.
    pub(crate) fn enrolled(&self) -> impl Iterator<Item = &Trainee> {
        self.trainees.iter().filter(|trainee| !trainee.is_removed)
    }

    /// The trainees whose current attempt has this id.
    pub(crate) fn members_of(&self, attempt: &str) -> impl Iterator<Item = &Trainee> {
        self.trainees.iter().filter(move |trainee| trainee.attempt.as_deref() == Some(attempt))
    }

    /// The others who share the trainee's present attempt.
    pub(crate) fn partners_of(&self, trainee: &Trainee) -> Vec<&Trainee> {
        let members = trainee.attempt.iter().flat_map(|attempt| self.members_of(attempt));
        members.filter(|member| member.id != trainee.id).collect()
    }

    pub(crate) fn attempt_record(&self, id: &str) -> Option<&AttemptRecord> {
        self.attempts.iter().rfind(|record| record.id == id)
    }

    pub(crate) fn attempt_of(&self, trainee: &Trainee) -> Option<&AttemptRecord> {
        self.attempt_record(trainee.attempt.as_ref()?)
    }

    /// Adds a trainee. Without `id`, they get one that is unique across classes, since an LRS identifies them
    /// by it.
    pub(crate) fn enrol(
        &mut self,
        id: Option<&str>,
        name: &str,
        assignment: Assignment,
    ) -> Result<&mut Trainee, Refusal> {
        id.into_iter().chain([name]).try_for_each(check_name)?;
        if self.trainees.len() >= TRAINEES_AT_MOST {
            let count = TRAINEES_AT_MOST.to_string();
            return Err(Refusal::localizable(RefusalCode::Full, "refused-class-full", &[("count", &count)]));
        }
        let guest = || format!("guest-{}-{}", self.id.get(..8).unwrap_or_default(), self.trainees.len() + 1);
        let id = id.map_or_else(guest, str::to_owned);
        if self.trainee(&id).is_ok() {
            return Err(Refusal::new(RefusalCode::Request, format!("somebody has the id `{id}` already")));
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
            gradebook_launch: None,
            stays_paused: false,
            renamed_from: None,
            machine: None,
            is_removed: false,
        }))
    }

    /// The trainee's id, and those of their partners.
    pub(crate) fn with_partners(&self, id: &str) -> Result<Vec<String>, Refusal> {
        let trainee = self.trainee(id)?;
        Ok([trainee].into_iter().chain(self.partners_of(trainee)).map(|member| member.id.clone()).collect())
    }
}

fn unknown_trainee(id: &str) -> Refusal {
    Refusal::request("refused-nobody", &[("id", id)])
}
