//! The requests that might meet a need, each with what it lacks in turn.

use std::collections::BTreeSet;

use super::causes::Levers;
use super::forecast::Write;
use super::{Aspect, Need, Read, Shortfall};
use crate::catalog::{InterfaceId, Intrinsic, KindId, Relation, Source, Verb, VerbId};
use crate::engine::Prospect;
use crate::expr::{Atom, Closure, Effect};
use crate::state::{Instance, Stage};
use crate::{ObjectId, Request, Setting, Unit, Value, World};

/// Of the objects that could be a second target, only the nearest are tried, beside those that are named.
const NEAREST: usize = 12;
/// With no more ways to fill its targets than this, a verb is tried on all.
const FEW: usize = 16;

/// What a search brings to each of its questions.
pub struct Inquiry<'a> {
    pub actors: &'a [ObjectId],
    /// The objects that the needs above this one are about.
    pub context: &'a [ObjectId],
    /// Values for parameters are chosen to suit this too.
    pub goal: Option<Closure<'a>>,
    /// Those that the author writes in.
    pub units: &'a [Unit],
}

#[derive(Clone, Debug)]
pub enum Means {
    Request(Request),
    Stop(ObjectId),
    Wait,
    /// The need is met once the shortfall is made up.
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Way {
    pub means: Means,
    pub shortfall: Shortfall,
    /// What fills its roles.
    pub involved: Vec<ObjectId>,
    /// What it uses without naming it.
    pub tools: Vec<ObjectId>,
    /// 0 if it is declared to change what is needed. Otherwise how far it is from the effect.
    pub distance: u32,
    /// How far it strays from the objects that are in question.
    pub detour: u32,
    /// One of its targets is none of those objects.
    pub strays: bool,
}

/// What a verb must change, and on what.
struct Aim<'a> {
    need: &'a Need,
    aspect: Aspect,
    /// One of these must fill a role.
    subjects: Vec<ObjectId>,
    /// The other objects of a relation that is wanted.
    partners: Vec<ObjectId>,
    distance: u32,
}

impl Way {
    fn plain(means: Means, shortfall: Shortfall) -> Self {
        Self {
            means,
            shortfall,
            involved: Vec::new(),
            tools: Vec::new(),
            distance: 0,
            detour: 0,
            strays: false,
        }
    }
}

impl World {
    pub fn ways(&self, need: &Need, inquiry: &Inquiry<'_>) -> Vec<Way> {
        let concerned: Vec<ObjectId> = self.concerned(need);
        let partners: Vec<ObjectId> = concerned.iter().skip(1).copied().collect();
        let of_relation = |kind: KindId, subjects: Vec<ObjectId>, partners: &[ObjectId]| {
            let aim: Aim<'_> = Aim {
                need,
                aspect: Aspect::Relation(kind),
                subjects,
                partners: partners.to_vec(),
                distance: 0,
            };
            self.aimed(&aim, inquiry)
        };
        let kinds = || self.catalog().kinds().filter(|(_, kind)| kind.is_relation());
        let with_parts = |object: &ObjectId| [*object].into_iter().chain(self.content.all_parts(*object));
        let subjects: Vec<ObjectId> = concerned.iter().take(1).flat_map(with_parts).collect();
        match need {
            Need::Relation { kind, is_wanted: true, .. } => {
                let direct: Vec<Way> = of_relation(*kind, subjects.clone(), &partners);
                if !direct.is_empty() {
                    return direct;
                }
                self.pulled(need, self.levers(self.starters(&subjects, *kind)), &partners, inquiry)
            }
            Need::Relation { kind, pattern, is_wanted: false } => {
                let mut ways: Vec<Way> = of_relation(*kind, subjects, &[]);
                if ways.is_empty() && !partners.is_empty() {
                    ways = of_relation(*kind, partners, &[]);
                }
                let endings =
                    self.matching(*kind, pattern).into_iter().flat_map(|own| self.endings(own, inquiry));
                endings.chain(ways).collect()
            }
            Need::Held { item, .. } => {
                let is_fixed = |part: &ObjectId| self.content.spec(*part).is_some_and(|spec| !spec.loose);
                let owner = |part: &ObjectId| self.content.spec(*part).filter(|_| is_fixed(part))?.owner;
                let wholes: Vec<ObjectId> = std::iter::successors(Some(*item), owner).collect();
                let lending = kinds().filter(|(_, kind)| kind.relation.lends);
                lending.flat_map(|(id, _)| of_relation(id, wholes.clone(), &partners)).collect()
            }
            Need::Joined { object, interface } => {
                let joining = kinds().filter(|(_, kind)| kind.columns_of(*interface).is_some());
                joining.flat_map(|(id, _)| of_relation(id, vec![*object], &[])).collect()
            }
            Need::Truth(atom) => self.ways_to_truth(need, atom, inquiry),
        }
    }

    /// For a request that is wanted for its own sake.
    pub fn ways_to_do(&self, verb: &str, targets: &[ObjectId], inquiry: &Inquiry<'_>) -> Vec<Way> {
        let mut ways: Vec<Way> = Vec::new();
        for (id, own) in self.overloads(verb, targets) {
            let roles = own.targets.iter().map(|role| self.catalog().relation(own.kind).roles[*role].needs);
            let bearers = targets.iter().zip(roles).map(|(target, needs)| self.bearers(*target, needs));
            for (actor, targets) in with_actors(inquiry, product(bearers)) {
                let mut fitted = Vec::new();
                for (request, prospect) in self.valued(id, actor, &targets, None, inquiry) {
                    let fit = self.fit(own, &prospect);
                    fitted.push((self.way(own, request, prospect), fit));
                }
                self.prefer_exact_tools(own, &mut fitted, false);
                ways.extend(fitted.into_iter().map(|(way, _)| way));
            }
        }
        ways
    }

    /// The ways for a relation to end that are no verb's doing.
    fn endings(&self, relation: ObjectId, inquiry: &Inquiry<'_>) -> Vec<Way> {
        let Some(bond) = self.state.bond(relation) else { return Vec::new() };
        let definition: &Relation = self.catalog().relation(bond.kind);
        let actor: Option<ObjectId> = definition.actor_role().and_then(|role| bond.roles[role].as_object());
        let means: Option<Means> = match actor.filter(|_| bond.verb.is_some()) {
            Some(_) if self.state.is_under_way(relation) => Some(Means::Wait),
            actor => actor.filter(|actor| inquiry.actors.contains(actor)).map(Means::Stop),
        };
        let lapses = definition.lasts_while.iter().map(|condition| {
            let shortfall: Shortfall =
                self.evaluator(relation, bond.kind).shortfall(&condition.expression, false);
            Way { detour: 2, ..Way::plain(Means::Nothing, shortfall) }
        });
        let lapses = lapses.filter(|way| means.is_none() && !way.shortfall.is_none());
        lapses.chain(means.clone().map(|means| Way::plain(means, Shortfall::NONE))).collect()
    }

    fn ways_to_truth(&self, need: &Need, atom: &Atom, inquiry: &Inquiry<'_>) -> Vec<Way> {
        let (mut ways, mut roots): (Vec<Way>, Vec<Instance>) = Default::default();
        let mut may_pass: bool = false;
        for Read { object, aspect } in atom.reads(self) {
            let aim = |aspect: Aspect| Aim {
                need,
                aspect,
                subjects: object.into_iter().collect(),
                partners: Vec::new(),
                distance: 0,
            };
            ways.extend(self.aimed(&aim(aspect), inquiry));
            match (aspect, object) {
                (Aspect::Time, _) => may_pass = true,
                (Aspect::Private(kind), Some(object)) => roots.push(Instance { kind, object }),
                (Aspect::Field(InterfaceId::OBJECT, field), Some(object)) if !self.is_humanoid(object) => {
                    use Intrinsic::{Carrier, Fastening, Position, Root};
                    let is_moved: bool =
                        matches!(Intrinsic::ALL[field], Position | Carrier | Fastening | Root)
                            && self.state.space.body(object).is_some_and(|body| body.attachment.is_some());
                    let carrying =
                        self.catalog().kinds().filter(|(_, own)| own.relation.attachment.is_some());
                    for (kind, _) in carrying.filter(|_| is_moved) {
                        ways.extend(self.aimed(&aim(Aspect::Relation(kind)), inquiry));
                    }
                }
                (Aspect::Field(interface, _), Some(object)) => roots.extend(self.provider(object, interface)),
                _ => {}
            }
        }
        let levers: Levers = self.levers(roots.iter().copied());
        if may_pass || !levers.is_empty() || roots.iter().any(|root| self.state.is_due(*root)) {
            ways.push(Way { distance: 1, ..Way::plain(Means::Wait, Shortfall::NONE) });
        }
        ways.extend(self.pulled(need, levers, &[], inquiry));
        ways
    }

    /// The requests that work these levers.
    fn pulled(&self, need: &Need, levers: Levers, partners: &[ObjectId], inquiry: &Inquiry<'_>) -> Vec<Way> {
        let declared: BTreeSet<Aspect> =
            self.catalog().verbs().flat_map(|verb| verb.aspects.clone()).collect();
        let mut levers: Vec<((ObjectId, Aspect), u32)> =
            levers.into_iter().filter(|((_, aspect), _)| declared.contains(aspect)).collect();
        levers.sort_by_key(|(_, distance)| *distance);
        let (mut ways, mut tried): (Vec<Way>, BTreeSet<(ObjectId, VerbId)>) = Default::default();
        for ((object, aspect), distance) in levers {
            let aim: Aim<'_> =
                Aim { need, aspect, subjects: vec![object], partners: partners.to_vec(), distance };
            for id in self.changers(aspect).filter(|id| tried.insert((object, *id))) {
                ways.extend(self.tried(id, &aim, inquiry));
            }
        }
        ways
    }

    fn changers(&self, aspect: Aspect) -> impl Iterator<Item = VerbId> {
        let changes =
            move |verb: &Verb| verb.aspects.contains(&aspect) || Aspect::Relation(verb.kind) == aspect;
        self.catalog()
            .all_verbs()
            .filter(move |(_, verb)| !verb.approaches && changes(verb))
            .map(|(id, _)| id)
    }

    fn aimed(&self, aim: &Aim<'_>, inquiry: &Inquiry<'_>) -> Vec<Way> {
        self.changers(aim.aspect).flat_map(|id| self.tried(id, aim, inquiry)).collect()
    }

    fn tried(&self, id: VerbId, aim: &Aim<'_>, inquiry: &Inquiry<'_>) -> Vec<Way> {
        let verb: &Verb = self.catalog().verb(id);
        if self.works_against(verb, aim) {
            return Vec::new();
        }
        let mut ways: Vec<Way> = Vec::new();
        for (actor, targets) in with_actors(inquiry, self.groundings(verb, aim, inquiry)) {
            let mut fitted = Vec::new();
            for (request, prospect) in self.valued(id, actor, &targets, Some(aim), inquiry) {
                let fit = self.fit(verb, &prospect);
                let writes: Vec<Write> = self.writes(verb, &prospect.roles, &prospect.fields);
                let rivals: Vec<ObjectId> = self.joints(verb, &prospect);
                let way: Way = self.way(verb, request, prospect);
                let touches = |object: &ObjectId| {
                    way.involved.contains(object) || writes.iter().any(|(own, ..)| own == object)
                };
                if aim.subjects.is_empty() || aim.subjects.iter().any(touches) {
                    fitted.extend(self.steered(verb, way, aim, &rivals, inquiry).map(|way| (way, fit)));
                }
            }
            self.prefer_exact_tools(verb, &mut fitted, aim.aspect == Aspect::Relation(verb.kind));
            ways.extend(fitted.into_iter().map(|(way, _)| way));
        }
        ways
    }

    /// A verb with effects says whether it starts a relation or ends it.
    fn works_against(&self, verb: &Verb, aim: &Aim<'_>) -> bool {
        let is_wanted: bool = !matches!(aim.need, Need::Relation { is_wanted: false, .. });
        let (Aspect::Relation(kind), 0, false) =
            (aim.aspect, aim.distance, matches!(aim.need, Need::Truth(_)))
        else {
            return false;
        };
        let helps = |effect: &Effect| match effect {
            Effect::Start(fact) if fact.kind == kind => Some(is_wanted),
            Effect::End(own, _) if *own == kind => Some(!is_wanted),
            _ => None,
        };
        match &self.catalog().relation(verb.kind).recipe {
            _ if verb.kind == kind => !is_wanted,
            Some(recipe) => recipe.effects.iter().filter_map(helps).max() == Some(false),
            None => false,
        }
    }

    /// The relations that it works through.
    fn joints(&self, verb: &Verb, prospect: &Prospect) -> Vec<ObjectId> {
        let roles = self.catalog().relation(verb.kind).roles.iter().zip(&prospect.roles);
        let joints = roles.filter(|(role, _)| matches!(role.source, Source::RelationOf(_)));
        joints.filter_map(|(_, value)| value.as_object()).collect()
    }

    /// Drops a way that would join the subject to the wrong partner, or has it undo such a joint first.
    fn steered(
        &self,
        verb: &Verb,
        mut way: Way,
        aim: &Aim<'_>,
        joints: &[ObjectId],
        inquiry: &Inquiry<'_>,
    ) -> Option<Way> {
        let Means::Request(request) = &way.means else { return Some(way) };
        let covers =
            |whole: ObjectId, object: ObjectId| self.content.with_owners(object).any(|own| own == whole);
        let is_involved = |partner: &ObjectId| way.involved.iter().any(|object| covers(*partner, *object));
        let missing: Vec<ObjectId> = aim.partners.iter().copied().filter(|own| !is_involved(own)).collect();
        let is_named = |target: &&ObjectId| {
            let mut named = aim.subjects.iter().chain(&aim.partners).chain(inquiry.context);
            named.any(|whole| covers(*whole, **target))
        };
        let strays: usize = request.targets.len() - request.targets.iter().filter(is_named).count();
        if missing.iter().any(|partner| self.is_humanoid(*partner)) || (strays > 0 && !missing.is_empty()) {
            return None;
        }
        let is_person = |object: &&ObjectId| **object != request.actor && self.is_humanoid(**object);
        let is_second: bool = request.targets.first().is_some_and(|first| !aim.subjects.contains(first));
        way.detour =
            (2 * strays + 2 * way.involved.iter().filter(is_person).count()) as u32 + u32::from(is_second);
        way.strays = strays > 0;
        if let Need::Relation { kind, is_wanted: false, .. } = aim.need {
            way.detour = match aim.subjects.first() {
                Some(thing) if self.catalog().relation(*kind).lends => {
                    self.disposal_detour(*thing, verb, request)
                }
                // To be rid of any other relation, the plainest verb will do: the rest also start something.
                _ => way.detour + request.targets.len().saturating_sub(1) as u32,
            };
        }
        way.distance = aim.distance;
        if !missing.is_empty() && !joints.is_empty() {
            let undone: Shortfall = Shortfall::all(joints.iter().map(|joint| self.over(*joint)));
            return Some(Way { detour: way.detour + 1, ..Way::plain(Means::Nothing, undone) });
        }
        Some(way)
    }

    fn way(&self, verb: &Verb, request: Request, prospect: Prospect) -> Way {
        let involved = prospect.roles.iter().flat_map(Value::objects);
        Way {
            tools: self.tools_of(verb, &prospect.roles),
            involved: involved.filter(|object| self.content.spec(*object).is_some()).collect(),
            ..Way::plain(Means::Request(request), prospect.shortfall)
        }
    }

    /// Ways to fill a verb's targets, in each of which one is a subject or is related to one.
    fn groundings(&self, verb: &Verb, aim: &Aim<'_>, inquiry: &Inquiry<'_>) -> Vec<Vec<ObjectId>> {
        let relation: &Relation = self.catalog().relation(verb.kind);
        let is_running =
            |own: &ObjectId| !self.is_structural(*own) && self.state.stage(*own) == Some(Stage::Running);
        let relations =
            aim.subjects.iter().flat_map(|subject| self.relations_of(*subject)).filter(is_running);
        let related = relations.filter_map(|own| self.state.bond(own)).flat_map(|bond| bond.participants());
        let kin = aim.subjects.iter().flat_map(|subject| self.content.with_owners(*subject));
        let near: BTreeSet<ObjectId> = related.chain(kin).collect();
        let anchor: Option<&ObjectId> = aim.subjects.first().or(inquiry.actors.first());
        let centre: glam::DVec3 = anchor.and_then(|own| self.pose(*own)).unwrap_or_default().position;
        let candidates = |role: &usize| -> Vec<ObjectId> {
            let needs: InterfaceId = relation.roles[*role].needs;
            let named = aim.subjects.iter().chain(&aim.partners).chain(inquiry.context).chain(&near).copied();
            let named = named.chain(self.concerned(aim.need)).flat_map(|object| self.bearers(object, needs));
            // A role that takes anything would bring in the whole scene.
            let count: usize = if needs == InterfaceId::OBJECT { 0 } else { NEAREST };
            let around = self.nearby(centre, self.content.horizon, needs).into_iter().take(count);
            let mut seen: BTreeSet<ObjectId> = BTreeSet::new();
            named.chain(around).filter(|own| self.content.spec(*own).is_some() && seen.insert(*own)).collect()
        };
        let mut all: Vec<Vec<ObjectId>> = product(verb.targets.iter().map(candidates));
        let is_actor: bool = aim.subjects.iter().any(|subject| self.is_humanoid(*subject));
        if !(aim.subjects.is_empty() || is_actor || (relation.recipe.is_some() && all.len() <= FEW)) {
            all.retain(|targets| targets.is_empty() || targets.iter().any(|target| near.contains(target)));
        }
        all
    }

    /// Each way to fill the other roles, with the values for its parameters that do best.
    fn valued(
        &self,
        id: VerbId,
        actor: ObjectId,
        targets: &[ObjectId],
        aim: Option<&Aim<'_>>,
        inquiry: &Inquiry<'_>,
    ) -> Vec<(Request, Prospect)> {
        let verb: &Verb = self.catalog().verb(id);
        let bound = |settings: &[Setting]| self.prospects(id, actor, targets, settings);
        let offer = |settings: Vec<Setting>| {
            let prospects: Vec<Prospect> = bound(&settings);
            let request: Request =
                Request { actor, verb: verb.name.clone(), targets: targets.to_vec(), settings };
            self.naming_tools(verb, &request, prospects)
        };
        let atom: Option<&Atom> = match aim {
            Some(Aim { need: Need::Truth(atom), distance: 0, .. }) => Some(atom),
            _ => None,
        };
        if verb.parameters.is_empty() && atom.is_none() {
            return offer(Vec::new());
        }
        let Some(plain) = bound(&[]).into_iter().next() else { return Vec::new() };
        let writes: Vec<Write> = self.writes(verb, &plain.roles, &plain.fields);
        let written: Vec<Read> = writes
            .iter()
            .map(|(object, aspect, _)| Read { object: Some(*object), aspect: *aspect })
            .collect();
        let changing = |atom: &Atom| if written.is_empty() { atom.reads(self) } else { written.clone() };
        let mut named: Vec<Value> =
            atom.map(|atom| atom.comparands(self, &changing(atom))).unwrap_or_default();
        named.extend(inquiry.goal.iter().flat_map(|goal| goal.comparands(self, &written)));
        let options: Vec<Vec<Setting>> = self.settings(verb, &named, inquiry);
        let foreseen = |atom: &&Atom| atom.reads(self).iter().any(|read| written.contains(read));
        if writes.is_empty() {
            let count: usize = if verb.parameters.iter().all(|own| own.default.is_some()) { 1 } else { 4 };
            return options.into_iter().take(count).flat_map(offer).collect();
        }
        let atom: Option<&Atom> = atom.filter(foreseen);
        let judge = |settings: Vec<Setting>| {
            let mut fields: Vec<Value> = plain.fields.clone();
            for setting in &settings {
                let column =
                    self.catalog().kind(verb.kind).fields.iter().position(|own| own.name == setting.name);
                fields[column?] = setting.value.clone();
            }
            let after: Self = self.supposing(&self.writes(verb, &plain.roles, &fields));
            let left: usize = inquiry.goal.map_or(0, |goal| goal.shortfall(&after).size());
            let gap: f64 = atom.map_or(0.0, |atom| atom.gap(&after));
            atom.is_none_or(|atom| gap < atom.gap(self)).then_some((gap, left, settings))
        };
        let mut judged: Vec<(f64, usize, Vec<Setting>)> = options.into_iter().filter_map(judge).collect();
        // Of those that do equally well, one that names its value says more than the default does.
        judged.sort_by(|one, other| {
            let rank = |(_, left, settings): &(f64, usize, Vec<Setting>)| {
                (*left, settings.is_empty() && atom.is_some())
            };
            one.0.total_cmp(&other.0).then(rank(one).cmp(&rank(other)))
        });
        let best = judged.into_iter().take(1).map(|(.., settings)| settings);
        best.flat_map(|settings| offer(self.with_defaults(verb, &plain, settings, inquiry))).collect()
    }
}

/// No object is taken twice.
fn product(lists: impl Iterator<Item = Vec<ObjectId>>) -> Vec<Vec<ObjectId>> {
    lists.fold(vec![Vec::new()], |all: Vec<Vec<ObjectId>>, list: Vec<ObjectId>| {
        let extend = |earlier: &Vec<ObjectId>| -> Vec<Vec<ObjectId>> {
            let fresh = list.iter().filter(|next| !earlier.contains(next));
            fresh.map(|next| [earlier.as_slice(), &[*next]].concat()).collect()
        };
        all.iter().flat_map(extend).collect()
    })
}

fn with_actors(inquiry: &Inquiry<'_>, groundings: Vec<Vec<ObjectId>>) -> Vec<(ObjectId, Vec<ObjectId>)> {
    inquiry
        .actors
        .iter()
        .flat_map(|actor| groundings.iter().map(|targets| (*actor, targets.clone())))
        .collect()
}
