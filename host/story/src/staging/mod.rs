//! Stages a plan in a world that nobody built: it guesses what the predicates, the objects and the actions
//! are, builds a set, and performs each step as the difference that it makes.

mod blocking;
mod captions;
mod cast;
mod lexicon;
mod picture;
mod predicates;
mod recipes;
mod set;
mod writing;

use std::collections::BTreeMap;

use blocking::Blocker;
pub use lexicon::Lexicon;
use lexicon::Role;
use picture::Facts;
use storm_world::Problem;

use crate::draft::{Draft, DraftStep};
use crate::limits::STAGED;
use crate::mapping::Mapping;
use crate::pddl::{Checked, Task};
use crate::plan::Plan;

/// Where a story with no places happens, and whoever acts in one with no actors.
const STAGE: &str = "stage";
const STAGEHAND: &str = "stagehand";

pub struct Staging {
    /// A scenario, as TOML.
    pub world: String,
    /// All that was guessed or given, as a file for `--map`.
    pub mapping: String,
    pub draft: Draft,
    /// The story's objects, and those that the staging has added.
    pub cast: Vec<String>,
}

struct Stager<'a> {
    task: &'a Task,
    plan: &'a Plan,
    checked: &'a Checked,
    lexicon: &'a Lexicon,
    mapping: Mapping,
    /// Of each object that is staged.
    roles: BTreeMap<String, Role>,
}

impl Staging {
    /// What `given` says takes the place of a guess.
    pub fn new(
        (task, plan, checked): (&Task, &Plan, &Checked),
        given: &Mapping,
        lexicon: &Lexicon,
    ) -> Result<Self, Vec<Problem>> {
        if task.objects.len() > STAGED {
            let message: String = format!("a problem can have {STAGED} objects at most, to be staged");
            return Err(vec![Problem::new(message)]);
        }
        let mut stager: Stager<'_> =
            Stager { task, plan, checked, lexicon, mapping: Mapping::default(), roles: BTreeMap::new() };
        stager.guess_predicates();
        stager.mapping.predicates.extend(given.predicates.clone());
        stager.guess_cast(given);
        stager.guess_recipes(given);

        let mut blocker: Blocker<'_> = Blocker::new(&stager, Facts::first(&stager));
        let opening: Vec<String> = blocker.opening();
        let blocked = checked.passages.iter().map(|passage| blocker.step(passage));
        let (steps, bodies): (Vec<DraftStep>, Vec<Vec<String>>) =
            blocked.collect::<Result<_, Problem>>().map_err(|fault| vec![fault])?;
        let draft: Draft =
            Draft { opening, ..Draft::checked((task, plan, checked), steps, |step| bodies[step].clone()) };
        Ok(Self {
            world: set::build(&stager, &blocker),
            mapping: stager.write_mapping(),
            draft,
            cast: stager.mapping.objects.keys().cloned().collect(),
        })
    }
}

impl Stager<'_> {
    fn role(&self, object: &str) -> Option<Role> {
        self.roles.get(object).copied()
    }

    /// Whoever acts and is no object of the story, as in `at-robby`.
    fn extra(&self) -> Option<&String> {
        self.roles
            .keys()
            .find(|own| self.role(own).is_some_and(Role::moves) && !self.task.objects.contains(own))
    }

    fn is(&self, object: &str, role: Role) -> bool {
        self.role(object) == Some(role)
    }
}
