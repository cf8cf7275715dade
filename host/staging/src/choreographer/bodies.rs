//! How people and mounts make gestures and journeys.

use std::collections::{BTreeMap, BTreeSet};

use storm_story::{DraftPart, Word};

use super::{Choreographer, stage_name};
use crate::lexicon::Role;

impl Choreographer<'_> {
    pub(super) fn gesture(&mut self, agent: &str, target: Option<&str>, gesture: &str, tool: Option<&str>) {
        tool.into_iter().for_each(|tool| self.perform(&self.actions.wield, &[agent, tool]));
        let is_apart = |target: &&str| {
            self.place_of(target).is_some() && self.holders.get(*target).is_none_or(|holder| holder != agent)
        };
        match target.filter(is_apart).filter(|target| !self.stager.is(target, Role::Place)) {
            Some(target) if self.are_together(agent, target) && self.is_on_foot(agent) => {
                self.perform(
                    if self.is_on_foot(target) {
                        &self.actions.gesture_to_person
                    } else {
                        &self.actions.gesture_at_thing
                    },
                    &[agent, target, gesture],
                );
            }
            Some(target) if self.holders.get(agent).is_none_or(|holder| holder != target) => {
                // The target is not within reach, so the step leaves it free for other steps.
                let bodies = self.bodies.clone();
                self.perform(&self.actions.gesture_from_afar, &[agent, target, gesture]);
                self.bodies = bodies;
            }
            _ => self.perform(&self.actions.gesture_alone, &[agent, gesture]),
        }
    }

    pub(super) fn travel(&mut self, moves: &BTreeMap<&str, String>, arguments: &[String]) {
        let mut journeys = Vec::new();
        let mut boardings: Vec<[&str; 2]> = Vec::new();
        let mut ridden: BTreeSet<&str> = BTreeSet::new();
        let (people, mounts): (Vec<_>, Vec<_>) =
            moves.iter().partition(|(thing, _)| self.stager.is(thing, Role::Person));
        for (thing, to) in people.into_iter().chain(mounts) {
            if self.place_of(thing).is_none() || self.place_of(to).is_none() {
                self.teleport(thing, Some(to));
                continue;
            }
            if let Some(vehicle) =
                self.holders.get(*thing).filter(|holder| !self.stager.is(holder, Role::Place)).cloned()
            {
                self.perform(&self.actions.alight, &[thing, &vehicle]);
            }
            let is_at_hand = |mount: &&String| {
                let is_bound_elsewhere = self
                    .locations
                    .holders(mount)
                    .any(|holder| self.stager.is(holder, Role::Place) && holder != to);
                self.stager.role(mount).is_some_and(Role::is_mount)
                    && self.are_together(thing, mount)
                    && !is_bound_elsewhere
                    && !ridden.contains(mount.as_str())
            };
            match arguments.iter().find(is_at_hand).filter(|_| self.stager.is(thing, Role::Person)) {
                _ if !self.stager.is(to, Role::Place) => boardings.push([thing, to]),
                _ if ridden.contains(thing) || self.are_together(thing, to) => {}
                Some(mount) => {
                    journeys.push(self.call(&self.actions.travel_aboard, &[thing, mount, to]));
                    ridden.insert(mount);
                }
                None => journeys.push(self.call(&self.actions.travel, &[thing, to])),
            }
        }
        let arrivals: Vec<(String, String)> = journeys
            .iter()
            .filter(|call| call.arguments.len() == 3)
            .filter_map(|call| {
                let story_name = |word: &Word| {
                    self.stager.roles.keys().find(|object| stage_name(object) == word.text).cloned()
                };
                story_name(&call.arguments[1]).zip(story_name(&call.arguments[2]))
            })
            .collect();
        self.step.parts.extend((!journeys.is_empty()).then_some(DraftPart::Do(journeys)));
        boardings.iter().for_each(|pair| self.perform(&self.actions.board, pair));
        self.holders.extend(
            arrivals.into_iter().chain(moves.iter().map(|(thing, to)| (thing.to_string(), to.clone()))),
        );
    }
}
