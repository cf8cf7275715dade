//! Generates a world for a plan that has none. It guesses what the predicates, objects and actions mean,
//! builds a set, and performs each step by acting out the facts that the step changes.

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

use blocking::Choreographer;
pub use lexicon::Lexicon;
use lexicon::Role;
use picture::Locations;
use storm_world::Problem;

use crate::draft::{Draft, DraftStep};
use crate::limits::STAGED_OBJECTS;
use crate::mapping::Mapping;
use crate::pddl::{CheckedPlan, Task};
use crate::plan::Plan;

/// The default place and the default actor, for a story that has none.
const STAGE: &str = "stage";
const STAGEHAND: &str = "stagehand";

/// A generated world, with the draft that performs a plan in it.
pub struct Staging {
    /// A scenario, as TOML.
    pub world: String,
    /// All that was guessed or given, as a file for `--map`.
    pub mapping: String,
    pub draft: Draft,
    /// The story's objects, and those that the staging has added.
    pub cast: Vec<String>,
}

/// The guesses made so far, and what they are made from.
struct Stager<'a> {
    task: &'a Task,
    plan: &'a Plan,
    checked: &'a CheckedPlan,
    lexicon: &'a Lexicon,
    mapping: Mapping,
    /// The role of each object that is staged.
    roles: BTreeMap<String, Role>,
}

impl Staging {
    /// Whatever the `given` mapping specifies overrides the guess.
    pub fn new(
        (task, plan, checked): (&Task, &Plan, &CheckedPlan),
        given: &Mapping,
        lexicon: &Lexicon,
    ) -> Result<Self, Vec<Problem>> {
        if task.objects.len() > STAGED_OBJECTS {
            let message = format!("a problem can have {STAGED_OBJECTS} objects at most, to be staged");
            return Err(vec![Problem::new(message)]);
        }
        let mut stager =
            Stager { task, plan, checked, lexicon, mapping: Mapping::default(), roles: BTreeMap::new() };
        stager.guess_predicates();
        stager.mapping.predicates.extend(given.predicates.clone());
        stager.guess_cast(given);
        stager.guess_actions(given);

        let mut choreographer = Choreographer::new(&stager, Locations::initial(&stager));
        let opening = choreographer.opening();
        let blocked = checked.steps.iter().map(|checked_step| choreographer.step(checked_step));
        let (steps, bodies): (Vec<DraftStep>, Vec<Vec<String>>) =
            blocked.collect::<Result<_, Problem>>().map_err(|error| vec![error])?;
        let draft =
            Draft { opening, ..Draft::checked((task, plan, checked), steps, |step| bodies[step].clone()) };
        Ok(Self {
            world: set::build(&stager, &choreographer),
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

    /// An actor that is not an object of the story, such as the one that `at-robby` implies.
    fn implied_actor(&self) -> Option<&String> {
        self.roles
            .keys()
            .find(|object| self.role(object).is_some_and(Role::moves) && !self.task.objects.contains(object))
    }

    fn is(&self, object: &str, role: Role) -> bool {
        self.role(object) == Some(role)
    }
}
