//! Works out who does what in a step, so that the stage comes to agree with the logic.

use std::collections::{BTreeMap, BTreeSet};

use storm_world::Problem;

use super::Stager;
use super::lexicon::Role;
use super::picture::Facts;
use crate::draft::{DraftPart, DraftStep, Heading, quote, translate};
use crate::mapping::{Mapping, Recipe, negated, substitute};
use crate::pddl::{Atom, Passage};
use crate::plan::{Call, Word};

/// Where what is nowhere waits, far from every camera.
pub(super) const WINGS: &str = "(wings)";

pub(super) struct Blocker<'a> {
    stager: &'a Stager<'a>,
    facts: Facts,
    /// What each thing is in, on or with on the stage. One that is in the wings has no entry.
    stage: BTreeMap<String, String>,
    pub(super) first: BTreeMap<String, String>,
    /// By place: whoever moves things there when the story has nobody do it.
    pub(super) porters: BTreeMap<String, String>,
    /// Of the step being worked out.
    step: DraftStep,
    bodies: BTreeSet<String>,
    /// Those who have left their place for a moment.
    strayed: BTreeSet<String>,
}

/// A dot would make it a part.
pub(super) fn stage_name(object: &str) -> String {
    object.replace('.', "·")
}

/// The part of a holder that its props lie on, as it follows the holder's name.
pub(super) fn surface_part(stager: &Stager<'_>, holder: &str) -> &'static str {
    match stager.role(holder) {
        Some(Role::Place) => ".table",
        Some(role) if role.is_mount() => ".bed",
        _ => "",
    }
}

fn quoted(object: &str) -> String {
    quote(&stage_name(object))
}

impl<'a> Blocker<'a> {
    pub(super) fn new(stager: &'a Stager<'a>, facts: Facts) -> Self {
        let (stage, first, porters, step, bodies, strayed) = Default::default();
        let mut blocker: Self = Self { stager, facts, stage, first, porters, step, bodies, strayed };
        let placed: BTreeSet<String> =
            stager.atoms().filter_map(|atom| stager.placing(atom)).map(|[thing, _]| thing).collect();
        let things = || stager.roles.iter().filter(|(_, role)| **role != Role::Place).map(|(thing, _)| thing);
        for thing in things() {
            let usual = || blocker.home().filter(|_| !placed.contains(thing));
            let holder: Option<String> =
                blocker.facts.holder(stager, thing).map(str::to_owned).or_else(usual);
            blocker.stage.extend(holder.map(|holder| (thing.clone(), holder)));
        }
        let settled = things()
            .filter_map(|thing| Some((thing.clone(), blocker.berth(thing, blocker.stage.get(thing)?)?)));
        blocker.stage = settled.collect();
        // What is held in a ring, or by something in the wings, is in the wings too.
        blocker.stage = blocker
            .stage
            .iter()
            .filter(|(thing, _)| blocker.place_of(thing).is_some())
            .map(|(one, other)| (one.clone(), other.clone()))
            .collect();
        blocker.first = blocker.stage.clone();
        blocker
    }

    fn home(&self) -> Option<String> {
        let places = self.stager.roles.iter().filter(|(_, role)| **role == Role::Place);
        places.map(|(place, _)| place).min_by_key(|place| *place != super::STAGE).cloned()
    }

    fn place_of(&self, object: &str) -> Option<String> {
        let mut chain = std::iter::successors(Some(object), |own| self.stage.get(*own).map(String::as_str))
            .take(self.stage.len() + 1);
        chain.find(|own| self.stager.is(own, Role::Place)).map(str::to_owned)
    }

    fn are_together(&self, one: &str, other: &str) -> bool {
        self.place_of(one).is_some_and(|place| Some(place) == self.place_of(other))
    }

    /// Where the stage has a thing whose holder in the logic is this: nobody carries a horse, and a genie in a lamp is not seen.
    fn berth(&self, thing: &str, holder: &str) -> Option<String> {
        match (self.stager.role(thing)?, self.stager.role(holder)?) {
            (Role::Prop, _) | (_, Role::Place) => Some(holder.to_owned()),
            (Role::Person, role) if role.is_mount() => Some(holder.to_owned()),
            (_, Role::Prop) => None,
            _ => self.place_of(holder),
        }
    }

    /// The states that people start in, where those are not the usual ones.
    pub(super) fn opening(&self) -> Vec<String> {
        let (stager, mut facts): (&Stager<'_>, BTreeSet<String>) = (self.stager, BTreeSet::new());
        for (predicate, _) in stager.mapping.predicates.iter().filter(|(_, own)| own.variables.len() == 1) {
            let atoms = stager.roles.keys().map(|own| vec![predicate.clone(), own.clone()]);
            facts.extend(atoms.filter_map(|atom| self.state(&atom, stager.checked.start.contains(&atom))));
        }
        facts.extend(
            stager
                .checked
                .start
                .iter()
                .filter(|atom| atom.len() > 2)
                .filter_map(|atom| self.state(atom, true)),
        );
        facts.into_iter().filter(|fact| fact.starts_with('!') == fact.ends_with(".alive")).collect()
    }

    fn state(&self, atom: &Atom, is_true: bool) -> Option<String> {
        let meaning = self
            .stager
            .mapping
            .predicates
            .get(&atom[0])
            .filter(|own| own.whereabouts().is_none() && own.variables.len() + 1 == atom.len())?;
        let subject: usize = meaning.variables.iter().position(|own| meaning.text.contains(own))?;
        let fact: String =
            substitute(&meaning.text, &meaning.variables, |position| quoted(&atom[position + 1]));
        self.stager.is(&atom[subject + 1], Role::Person).then(|| if is_true { fact } else { negated(&fact) })
    }

    fn call(&mut self, action: &str, arguments: &[&str]) -> Call {
        let word = |text: &str| Word { text: text.to_owned(), span: self.step.heading.span.clone() };
        let is_body = |own: &&&str| {
            self.stager.role(own).is_some_and(|role| role != Role::Place)
                || self.porters.values().any(|porter| porter == **own)
        };
        let call: Call = Call {
            action: word(&format!("drama:{action}")),
            arguments: arguments
                .iter()
                .map(|own| word(&self.stager.role(own).map_or(own.to_string(), |_| stage_name(own))))
                .collect(),
            span: self.step.heading.span.clone(),
            start: None,
            duration: None,
        };
        let bodies: Vec<String> = arguments.iter().filter(is_body).map(|own| own.to_string()).collect();
        self.bodies.extend(bodies);
        call
    }

    fn perform(&mut self, action: &str, arguments: &[&str]) {
        let call: Call = self.call(action, arguments);
        self.step.parts.push(DraftPart::Do(vec![call]));
    }

    fn porter(&mut self, place: &str) -> String {
        let name: String = self
            .porters
            .entry(place.to_owned())
            .or_insert_with(|| format!("(porter at {})", stage_name(place)))
            .clone();
        self.stage.insert(name.clone(), place.to_owned());
        name
    }

    /// What a prop lies on when it is with this holder.
    fn surface(&self, holder: &str) -> String {
        stage_name(holder) + surface_part(self.stager, holder)
    }

    /// Puts a thing where the logic has it, with nobody seen to do so.
    fn conjure(&mut self, thing: &str, holder: Option<&str>) {
        let own: String = quoted(thing);
        self.bodies.extend(
            [thing]
                .into_iter()
                .chain(holder.filter(|own| !self.stager.is(own, Role::Place)))
                .map(str::to_owned),
        );
        self.step.parts.push(DraftPart::Make(
            match holder.map(|holder| (holder, self.stager.role(holder))) {
                None => format!("inside({own}, {})", quote(WINGS)),
                Some((holder, Some(Role::Person))) => format!("stows({}, {own})", quoted(holder)),
                Some((holder, _)) if self.stager.is(thing, Role::Prop) => {
                    format!("on({own}, {}{})", quoted(holder), surface_part(self.stager, holder))
                }
                Some((holder, Some(Role::Place))) => format!("inside({own}, {})", quoted(holder)),
                Some((holder, _)) => format!("rides({own}, {})", quoted(holder)),
            },
        ));
    }

    fn is_on_foot(&self, object: &str) -> bool {
        self.stager.is(object, Role::Person)
            && self.stage.get(object).is_some_and(|holder| self.stager.is(holder, Role::Place))
    }

    fn gesture(&mut self, agent: &str, target: Option<&str>, sign: &str, tool: Option<&str>) {
        tool.into_iter().for_each(|tool| self.perform("draw", &[agent, tool]));
        let is_apart = |target: &&str| {
            self.place_of(target).is_some() && self.stage.get(*target).is_none_or(|holder| holder != agent)
        };
        match target.filter(is_apart).filter(|target| !self.stager.is(target, Role::Place)) {
            Some(target) if self.are_together(agent, target) && self.is_on_foot(agent) => {
                self.perform(
                    if self.is_on_foot(target) { "address" } else { "handle" },
                    &[agent, target, sign],
                );
            }
            Some(target) if self.stage.get(agent).is_none_or(|holder| holder != target) => {
                // Whoever is meant is far off, and goes on with their own business.
                let bodies: BTreeSet<String> = self.bodies.clone();
                self.perform("signal", &[agent, target, sign]);
                self.bodies = bodies;
            }
            _ => self.perform("pose", &[agent, sign]),
        }
    }

    /// Gives who is left carrying it, when it has to be put down after a journey.
    fn hand_over(
        &mut self,
        thing: &str,
        to: Option<&str>,
        agent: Option<&str>,
        goal: Option<&str>,
    ) -> Option<String> {
        let from: Option<String> = self.stage.get(thing).cloned();
        self.bodies.extend(from.clone().filter(|own| !self.stager.is(own, Role::Place)));
        let giver: Option<&str> = from.as_deref().filter(|own| self.is_on_foot(own));
        let Some((to, place)) = to.zip(self.place_of(thing)).filter(|(to, _)| self.place_of(to).is_some())
        else {
            self.conjure(thing, to);
            if let Some(to) = to.filter(|to| agent == Some(to) && self.is_on_foot(to)) {
                self.perform("draw", &[to, thing]);
            }
            return None;
        };
        let is_near: bool = self.are_together(thing, to);
        match (self.stager.is(to, Role::Person), giver) {
            (true, Some(giver)) if is_near && agent == Some(giver) && self.is_on_foot(to) => {
                self.perform("give", &[giver, thing, to])
            }
            (true, _) if self.is_on_foot(to) && (is_near || agent == Some(to)) => {
                self.perform("take", &[to, thing]);
                self.strayed.extend((!is_near).then(|| to.to_owned()));
            }
            (false, _) if is_near || goal == Some(to) => {
                let helper =
                    giver.or(agent.filter(|own| self.is_on_foot(own) && self.are_together(own, thing)));
                if !is_near && helper.is_none() {
                    self.conjure(thing, Some(to));
                    return None;
                }
                let handler: String = helper.map_or_else(|| self.porter(&place), str::to_owned);
                self.step.agent.get_or_insert_with(|| stage_name(&handler));
                self.perform("take", &[&handler, thing]);
                if !is_near {
                    return Some(handler);
                }
                self.bodies.extend(Some(to.to_owned()).filter(|own| !self.stager.is(own, Role::Place)));
                self.perform("put", &[&handler, thing, &self.surface(to)]);
            }
            _ => self.conjure(thing, Some(to)),
        }
        None
    }

    fn travel(&mut self, moves: &BTreeMap<&str, String>, arguments: &[String]) {
        let (mut journeys, mut boardings): (Vec<Call>, Vec<[&str; 2]>) = Default::default();
        let mut ridden: BTreeSet<&str> = BTreeSet::new();
        let (people, mounts): (Vec<_>, Vec<_>) =
            moves.iter().partition(|(thing, _)| self.stager.is(thing, Role::Person));
        for (thing, to) in people.into_iter().chain(mounts) {
            if self.place_of(thing).is_none() || self.place_of(to).is_none() {
                self.conjure(thing, Some(to));
                continue;
            }
            if let Some(vehicle) =
                self.stage.get(*thing).filter(|holder| !self.stager.is(holder, Role::Place)).cloned()
            {
                self.perform("dismount", &[thing, &vehicle]);
            }
            let is_at_hand = |mount: &&String| {
                let is_bound_elsewhere: bool =
                    self.facts.holders(mount).any(|own| self.stager.is(own, Role::Place) && own != to);
                self.stager.role(mount).is_some_and(Role::is_mount)
                    && self.are_together(thing, mount)
                    && !is_bound_elsewhere
                    && !ridden.contains(mount.as_str())
            };
            match arguments.iter().find(is_at_hand).filter(|_| self.stager.is(thing, Role::Person)) {
                _ if !self.stager.is(to, Role::Place) => boardings.push([thing, to]),
                _ if ridden.contains(thing) || self.are_together(thing, to) => {}
                Some(mount) => {
                    journeys.push(self.call("ride", &[thing, mount, to]));
                    ridden.insert(mount);
                }
                None => journeys.push(self.call("walk", &[thing, to])),
            }
        }
        let arrivals: Vec<(String, String)> = journeys
            .iter()
            .filter(|call| call.arguments.len() == 3)
            .filter_map(|call| {
                let own =
                    |word: &Word| self.stager.roles.keys().find(|own| stage_name(own) == word.text).cloned();
                own(&call.arguments[1]).zip(own(&call.arguments[2]))
            })
            .collect();
        self.step.parts.extend((!journeys.is_empty()).then_some(DraftPart::Do(journeys)));
        boardings.iter().for_each(|pair| self.perform("mount", pair));
        self.stage.extend(
            arrivals.into_iter().chain(moves.iter().map(|(thing, to)| (thing.to_string(), to.clone()))),
        );
    }

    /// With the bodies that it needs.
    pub(super) fn step(&mut self, passage: &Passage) -> Result<(DraftStep, Vec<String>), Problem> {
        let (stager, call): (&Stager<'_>, &Call) = (self.stager, &self.stager.plan.steps[passage.position]);
        let recipe: &Recipe = &stager.mapping.actions[&stager.task.schemas[passage.schema].name];
        let variables: &[String] = recipe.variables.as_deref().unwrap_or_default();
        call.require_count(&variables.iter().map(String::as_str).collect::<Vec<&str>>())?;
        let fill = |text: &Option<String>| {
            Some(recipe.fill(text.as_ref()?, call).to_lowercase()).filter(|own| stager.role(own).is_some())
        };
        let touched: Vec<String> = self.facts.follow(stager, passage);
        let is_extra = |own: &&String| stager.is(own, Role::Person) && !stager.task.objects.contains(own);
        let agent: Option<String> =
            fill(&recipe.agent).or_else(|| stager.roles.keys().find(is_extra).cloned());
        let target: Option<String> = fill(&recipe.target).filter(|own| Some(own) != agent.as_ref());
        let caption = |text: &String| {
            substitute(text, variables, |position| stager.task.spell(&passage.arguments[position]).to_owned())
        };
        self.step = DraftStep {
            heading: Heading::of(stager.plan, passage.position),
            caption: recipe.caption.as_ref().map(caption),
            agent: agent.as_deref().map(stage_name),
            target: target.as_deref().map(stage_name),
            named: passage
                .arguments
                .iter()
                .filter(|own| stager.role(own).is_some_and(|role| role != Role::Place))
                .map(|own| stage_name(own))
                .collect(),
            ..DraftStep::default()
        };
        self.bodies = agent.iter().cloned().collect();
        if let Some(agent) =
            agent.as_ref().filter(|own| self.place_of(own).is_none() && !touched.contains(own))
        {
            let place: Option<String> =
                passage.arguments.iter().find_map(|own| self.place_of(own)).or(self.home());
            self.conjure(agent, place.as_deref());
            self.stage.extend(place.map(|place| (agent.clone(), place)));
        }
        let wanted = touched.iter().filter(|own| stager.role(own).is_some_and(|role| role != Role::Place));
        let wanted = wanted.map(|own| {
            (own.as_str(), self.facts.holder(stager, own).and_then(|holder| self.berth(own, holder)))
        });
        let changes: Vec<(&str, Option<String>)> =
            wanted.filter(|(own, to)| self.stage.get(*own) != to.as_ref()).collect();
        if recipe.lines.is_some() {
            self.step.parts = translate(
                stager.plan,
                passage.position,
                &Mapping { objects: BTreeMap::new(), ..stager.mapping.clone() },
            )?
            .parts;
            changes.iter().for_each(|(thing, to)| self.record(thing, to.clone()));
        } else {
            self.act_out(passage, &changes, (agent.as_deref(), target.as_deref()), recipe.gesture.as_deref());
        }
        let states = passage
            .changed
            .iter()
            .filter_map(|(atom, is_true)| Some((atom[1..].first()?.clone(), self.state(atom, *is_true)?)));
        for (subject, fact) in states.collect::<Vec<(String, String)>>() {
            self.bodies.insert(subject);
            self.step.parts.push(DraftPart::Make(fact));
        }
        self.step.checks = changes.iter().filter_map(|(thing, _)| self.check(thing)).collect();
        if self.step.agent.is_none() {
            self.step.agent = self.step.named.first().cloned().or(self.home().as_deref().map(stage_name));
        }
        Ok((std::mem::take(&mut self.step), std::mem::take(&mut self.bodies).into_iter().collect()))
    }

    fn record(&mut self, thing: &str, to: Option<String>) {
        _ = match to {
            Some(to) => self.stage.insert(thing.to_owned(), to),
            None => self.stage.remove(thing),
        };
    }

    fn act_out(
        &mut self,
        passage: &Passage,
        changes: &[(&str, Option<String>)],
        (agent, target): (Option<&str>, Option<&str>),
        sign: Option<&str>,
    ) {
        let stager: &Stager<'_> = self.stager;
        let (props, bodies): (Vec<_>, Vec<_>) =
            changes.iter().partition(|(thing, _)| stager.is(thing, Role::Prop));
        // Somebody whom the logic loses track of stays where they were, unless they have gone into something.
        let moves: BTreeMap<&str, String> =
            bodies.iter().filter_map(|(thing, to)| Some((*thing, to.clone()?))).collect();
        let is_tool =
            |own: &&String| self.stage.get(*own).map(String::as_str) == agent && stager.is(own, Role::Prop);
        let tool: Option<&str> = passage.arguments.iter().find(is_tool).map(String::as_str);
        let sign: Option<&str> =
            sign.filter(|own| *own != "none").or((props.is_empty() && moves.is_empty()).then_some("offer"));
        if let Some((agent, sign)) = agent
            .zip(sign)
            .filter(|(agent, _)| stager.is(agent, Role::Person) && self.place_of(agent).is_some())
        {
            self.gesture(agent, target, sign, tool);
        }
        let goal: Option<&str> = agent.and_then(|agent| moves.get(agent)).map(String::as_str);
        let mut burdens: Vec<(String, &str, &str)> = Vec::new();
        for (thing, to) in props {
            let bearer: Option<String> = self.hand_over(thing, to.as_deref(), agent, goal);
            burdens.extend(bearer.zip(to.as_deref()).map(|(bearer, to)| (bearer, *thing, to)));
            self.record(thing, to.clone());
        }
        for strayer in
            std::mem::take(&mut self.strayed).into_iter().filter(|own| !moves.contains_key(own.as_str()))
        {
            self.place_of(&strayer).into_iter().for_each(|place| self.perform("walk", &[&strayer, &place]));
        }
        self.travel(&moves, &passage.arguments);
        burdens
            .iter()
            .for_each(|(bearer, thing, to)| self.perform("put", &[bearer, thing, &self.surface(to)]));
        for (thing, _) in bodies
            .iter()
            .filter(|(thing, to)| to.is_none() && self.facts.holder(stager, thing).is_some())
            .collect::<Vec<_>>()
        {
            self.conjure(thing, None);
            self.record(thing, None);
        }
    }

    /// What the world must say of a thing, if the picture agrees with the logic.
    fn check(&self, thing: &str) -> Option<String> {
        let (own, holder): (String, &String) = (quoted(thing), self.stage.get(thing)?);
        Some(match self.stager.role(holder)? {
            Role::Place => format!("inside({own}, {})", quoted(holder)),
            Role::Person => format!("{own}.carrier.owner == {}", quoted(holder)),
            _ if self.stager.is(thing, Role::Prop) => {
                format!("on({own}, {}{})", quoted(holder), surface_part(self.stager, holder))
            }
            _ => format!("rides({own}, {})", quoted(holder)),
        })
    }
}
