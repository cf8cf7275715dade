//! Plans and PDDL, read and checked without a world.

mod classical;
#[path = "../../../tests/errands.rs"]
mod errands;
#[path = "../../../tests/fuzzing.rs"]
mod fuzzing;
mod mangling;
mod reading;
mod temporal;

use storm_story::{Failure, Plan, Task};
use storm_world::Problem;

/// Why the plan is not valid, if it is not. An error is a refusal to check it.
fn verdict(domain: &str, problem: &str, plan: &str) -> Result<Option<Failure>, Problem> {
    let plan = Plan::read(plan)?;
    let task = Task::read_domain(domain)?.read_problem(problem)?;
    let checked = task.check(&plan).map_err(|mut problems| problems.remove(0))?;
    Ok(Failure::of_check(&plan, &checked))
}

#[track_caller]
fn assert_says(message: &str, part: &str) {
    assert!(message.contains(part), "`{part}` is not in: {message}");
}
