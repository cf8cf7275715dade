//! Gives trainees a scenario, alone or in teams.

use storm_training::Mode;

use super::Class;
use crate::library::LibraryEntry;
use crate::refusal::Refusal;
use crate::register::{Assignment, ClassAssignment, Register};

/// The contents of an `assign` order.
pub(super) struct Task<'a> {
    pub(super) title: &'a LibraryEntry,
    pub(super) mode: Mode,
    /// In a team, this is the first member's role.
    pub(super) role: Option<&'a str>,
    pub(super) seed: Option<u64>,
    pub(super) together: bool,
    /// Those who join later get the task too.
    pub(super) is_for_all: bool,
}

/// Trainees who are to share a world, and the team's name. Somebody who works alone has no team.
type Group = (Option<String>, Vec<String>);

impl Class {
    pub(super) fn assign(&self, ids: &[String], task: &Task<'_>) -> Result<(), Refusal> {
        let Task { title, mode, role, seed, together, is_for_all } = *task;
        if together && ids.len() > title.roles.len() {
            return Err(Refusal::request("refused-team-size", &[("count", &title.roles.len().to_string())]));
        }
        let keeps_roles = is_for_all && role.is_none() && !together;
        self.change_and_notify(ids, |register| {
            let groups = if together {
                vec![(Some(storm_recording::fresh_id()), ids.to_vec())]
            } else if keeps_roles {
                teams_that_fit(register, title)
            } else {
                ids.iter().map(|id| (None, vec![id.clone()])).collect()
            };
            for (team, members) in groups {
                let mut taken = Vec::new();
                for id in members {
                    let earlier = &register.trainee(&id)?.assignment;
                    let requested = if keeps_roles && earlier.scenario == title.name {
                        Some(earlier.role.as_str()).filter(|_| title.roles.contains(&earlier.role))
                    } else {
                        role.filter(|_| taken.is_empty())
                    };
                    let assignment = title.assignment(mode, requested, &taken)?;
                    taken.push(assignment.role.clone());
                    let trainee = register.trainee_mut(&id)?;
                    trainee.attempt = None;
                    trainee.assignment = Assignment { team: team.clone(), seed, ..assignment };
                }
            }
            if is_for_all {
                let assignment = Assignment { seed, ..title.assignment(mode, role, &[])? };
                register.assigned_to_all =
                    Some(ClassAssignment { assignment, in_place_of: self.command_line_assignment.clone() });
            }
            Ok(())
        })
    }

    /// The assignment of a trainee who has not been given one individually.
    pub(crate) fn default_assignment(
        &self,
        register: &Register,
        role: Option<&str>,
    ) -> Result<Assignment, Refusal> {
        let for_all = register.assigned_to_all.as_ref().map(|all| &all.assignment);
        let mut usual = for_all.unwrap_or(&self.command_line_assignment).clone();
        if role.is_some() {
            usual.role = self.records.library.find(&usual.scenario)?.role(role, &[])?;
        }
        Ok(usual)
    }
}

/// Groups the class by its current teams. A team with more members than the scenario has roles is split up.
fn teams_that_fit(register: &Register, title: &LibraryEntry) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for trainee in register.enrolled() {
        let size = |team: &String| {
            register.enrolled().filter(|other| other.assignment.team.as_ref() == Some(team)).count()
        };
        let team = trainee.assignment.team.clone().filter(|team| size(team) <= title.roles.len());
        match groups.iter_mut().find(|(other, _)| team.is_some() && *other == team) {
            Some((_, members)) => members.push(trainee.id.clone()),
            None => groups.push((team, vec![trainee.id.clone()])),
        }
    }
    groups
}
