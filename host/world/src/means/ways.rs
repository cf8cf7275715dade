//! The requests that might meet a need, each with what it lacks in turn.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use itertools::{Itertools, chain, iproduct};

use super::causes::IndirectCauses;
use super::forecast::Write;
use super::{Aspect, Need, Read, Shortfall};
use crate::catalog::{Field, InterfaceId, Intrinsic, KindId, Source, Verb, VerbId};
use crate::engine::RelaxedBinding;
use crate::expr::{Atom, Closure, Effect};
use crate::state::Instance;
use crate::{ObjectId, Request, Setting, Unit, Value, World};

/// How many of the nearest objects are tried as a target, in addition to the objects that the need mentions.
const NEAREST: usize = 12;
/// A verb with a recipe is tried on every combination of targets if there are no more than this.
const FEW: usize = 16;
/// The detour of putting down an object that will be needed again.
const REFETCHING: u32 = 2;

/// The context that a planner passes with each query.
pub struct MeansQuery<'a> {
    pub actors: &'a [ObjectId],
    /// The objects that the enclosing needs are about.
    pub context: &'a [ObjectId],
    /// Values for parameters are chosen to suit this goal too.
    pub goal: Option<Closure<'a>>,
    /// The units that the scenario's author writes in.
    pub units: &'a [Unit],
}

/// The action that a way takes once its shortfall is made up.
#[derive(Clone, Debug)]
pub enum Means {
    Request(Request),
    Stop(ObjectId),
    Wait,
    /// The need is met once the shortfall is made up.
    Nothing,
}

/// One proposal for meeting a need: an action, and what the action itself lacks.
#[derive(Clone, Debug)]
pub struct Way {
    pub means: Means,
    pub shortfall: Shortfall,
    /// The objects that fill the request's roles.
    pub involved: Vec<ObjectId>,
    /// The held objects that the request uses without naming them.
    pub tools: Vec<ObjectId>,
    /// 0 if the verb is declared to change what is needed. Otherwise the number of links between its change
    /// and the need.
    pub distance: u32,
    /// A cost that ranks ways. It grows as a way involves objects and people unrelated to the need.
    pub detour: u32,
    /// One of the request's targets is unrelated to the need.
    pub has_unrelated_target: bool,
}

/// The aspect that a verb must change, and the objects to change it on.
struct Aim<'a> {
    need: &'a Need,
    aspect: Aspect,
    /// One of these must fill a role.
    subjects: Vec<ObjectId>,
    /// The other objects of a relation that is wanted.
    partners: Vec<ObjectId>,
    distance: u32,
    /// The objects of each interface that are nearest to the subjects. Many verbs ask for the same ones.
    nearest: RefCell<BTreeMap<InterfaceId, Vec<ObjectId>>>,
    /// The same, among the parts of each whole.
    nearest_parts: RefCell<BTreeMap<(ObjectId, InterfaceId), Vec<ObjectId>>>,
}

impl<'a> Aim<'a> {
    fn new(
        need: &'a Need,
        aspect: Aspect,
        subjects: Vec<ObjectId>,
        partners: &[ObjectId],
        distance: u32,
    ) -> Self {
        let (nearest, nearest_parts) = Default::default();
        Self { need, aspect, subjects, partners: partners.to_vec(), distance, nearest, nearest_parts }
    }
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
            has_unrelated_target: false,
        }
    }
}

impl World {
    pub fn ways(&self, need: &Need, query: &MeansQuery<'_>) -> Vec<Way> {
        let concerned = self.objects_of_need(need);
        let partners: Vec<ObjectId> = concerned.iter().skip(1).copied().collect();
        let of_relation = |kind: KindId, subjects: Vec<ObjectId>, partners: &[ObjectId]| {
            self.ways_for_aim(&Aim::new(need, Aspect::Relation(kind), subjects, partners, 0), query)
        };
        let kinds = || self.catalog().kinds().filter(|(_, kind)| kind.is_relation());
        let subjects =
            concerned.iter().take(1).flat_map(|first| self.content.with_parts(*first)).collect_vec();
        match need {
            Need::Relation { kind, is_wanted: true, .. } => {
                let direct = of_relation(*kind, subjects.clone(), &partners);
                if !direct.is_empty() {
                    return direct;
                }
                // The first object may be a tool, such as a padlock, and so the target of no request.
                let mut ways = Vec::new();
                if let [tool, target, others @ ..] = &concerned[..] {
                    let partners = [&[*tool], others].concat();
                    ways = of_relation(*kind, self.content.with_parts(*target).collect(), &partners);
                    ways.retain(|way| {
                        self.content.with_owners(*tool).any(|whole| way.tools.contains(&whole))
                    });
                }
                let causes = self.indirect_causes(self.starters(&subjects, *kind));
                ways.extend(self.ways_through_causes(need, causes, &partners, query));
                ways
            }
            Need::Relation { kind, pattern, is_wanted: false } => {
                let mut ways = of_relation(*kind, subjects, &[]);
                if ways.is_empty() && !partners.is_empty() {
                    ways = of_relation(*kind, partners, &[]);
                }
                let relations = self.matching_relations(*kind, pattern).into_iter();
                relations.flat_map(|relation| self.ways_to_end(relation, query)).chain(ways).collect()
            }
            Need::Held { item, .. } => {
                let owner = |part: &ObjectId| self.content.spec(*part).filter(|spec| !spec.loose)?.owner;
                let wholes: Vec<ObjectId> = std::iter::successors(Some(*item), owner).collect();
                let lending = kinds().filter(|(_, kind)| kind.relation.lends);
                lending.flat_map(|(id, _)| of_relation(id, wholes.clone(), &partners)).collect()
            }
            Need::Joined { object, interface } => {
                let joining = kinds().filter(|(_, kind)| kind.columns_of(*interface).is_some());
                joining.flat_map(|(id, _)| of_relation(id, vec![*object], &[])).collect()
            }
            Need::Truth(atom) => self.ways_to_truth(need, atom, query),
        }
    }

    /// The ways to perform a verb that is itself the goal.
    pub fn ways_to_do(&self, verb: &str, targets: &[ObjectId], query: &MeansQuery<'_>) -> Vec<Way> {
        let mut ways = Vec::new();
        for (id, overload) in self.overloads(verb, targets) {
            let needed = targets.iter().zip(self.target_interfaces(overload));
            let implementers = needed.map(|(target, needs)| self.implementers(*target, needs));
            for (actor, targets) in with_actors(query, product(implementers)) {
                let mut fitted = Vec::new();
                for (request, binding) in self.requests_with_best_values(id, actor, &targets, None, query) {
                    let fit = self.tool_fit(overload, &binding);
                    fitted.push((self.way(overload, request, binding), fit));
                }
                self.prefer_exact_tools(overload, &mut fitted, false);
                ways.extend(fitted.into_iter().map(|(way, _)| way));
            }
        }
        ways
    }

    /// The ways to end a relation without a verb: waiting, stopping its actor, or breaking a lasting
    /// condition.
    fn ways_to_end(&self, relation: ObjectId, query: &MeansQuery<'_>) -> Vec<Way> {
        let Some(relation_state) = self.state.relation_state(relation) else { return Vec::new() };
        let definition = self.catalog().relation(relation_state.kind);
        let actor = relation_state.actor(self.catalog());
        let means = match actor.filter(|_| relation_state.verb.is_some()) {
            Some(_) if self.state.is_under_way(relation) => Some(Means::Wait),
            actor => actor.filter(|actor| query.actors.contains(actor)).map(Means::Stop),
        };
        let lapses = definition.lasts_while.iter().map(|condition| {
            let shortfall =
                self.evaluator(relation, relation_state.kind).shortfall(&condition.expression, false);
            Way { detour: 2, ..Way::plain(Means::Nothing, shortfall) }
        });
        let lapses = lapses.filter(|way| means.is_none() && !way.shortfall.is_none());
        lapses.chain(means.clone().map(|means| Way::plain(means, Shortfall::NONE))).collect()
    }

    fn ways_to_truth(&self, need: &Need, atom: &Atom, query: &MeansQuery<'_>) -> Vec<Way> {
        let mut ways = Vec::new();
        let mut roots = Vec::new();
        let mut may_pass = false;
        for Read { object, aspect } in atom.reads(self) {
            let subjects = Vec::from_iter(object);
            let aim = |aspect| Aim::new(need, aspect, subjects.clone(), &[], 0);
            ways.extend(self.ways_for_aim(&aim(aspect), query));
            match (aspect, object) {
                (Aspect::Time, _) => may_pass = true,
                (Aspect::Private(kind), Some(object)) => roots.push(Instance { kind, object }),
                (Aspect::Field(InterfaceId::OBJECT, field), Some(object)) if !self.is_humanoid(object) => {
                    use Intrinsic::{Carrier, Fastening, Position, Root};
                    let is_attached =
                        self.state.space.body(object).is_some_and(|body| body.attachment.is_some());
                    // Picking a thing up off the ground changes its carrier too.
                    let is_moved = match Intrinsic::ALL[field] {
                        Carrier | Root => true,
                        Position | Fastening => is_attached,
                        _ => false,
                    };
                    let kinds = self.catalog().kinds();
                    for (kind, _) in kinds.filter(|(_, kind)| is_moved && kind.relation.attachment.is_some())
                    {
                        ways.extend(self.ways_for_aim(&aim(Aspect::Relation(kind)), query));
                    }
                }
                (Aspect::Field(interface, _), Some(owner)) if !self.is_constant(Read { object, aspect }) => {
                    roots.extend(self.provider(owner, interface));
                }
                _ => {}
            }
        }
        let causes = self.indirect_causes(roots.iter().copied());
        if may_pass || !causes.is_empty() || roots.iter().any(|root| self.state.is_due(*root)) {
            ways.push(Way { distance: 1, ..Way::plain(Means::Wait, Shortfall::NONE) });
        }
        ways.extend(self.ways_through_causes(need, causes, &[], query));
        ways
    }

    /// The requests that change these indirect causes.
    fn ways_through_causes(
        &self,
        need: &Need,
        causes: IndirectCauses,
        partners: &[ObjectId],
        query: &MeansQuery<'_>,
    ) -> Vec<Way> {
        let declared: BTreeSet<_> = self.catalog().verbs().flat_map(|verb| verb.aspects.clone()).collect();
        let causes = causes.into_iter().filter(|((_, aspect), _)| declared.contains(aspect));
        let mut ways = Vec::new();
        let mut tried = BTreeSet::new();
        for ((object, aspect), distance) in causes.sorted_by_key(|(_, distance)| *distance) {
            let aim = Aim::new(need, aspect, vec![object], partners, distance);
            for id in self.verbs_changing(aspect).filter(|id| tried.insert((object, *id))) {
                ways.extend(self.ways_with_verb(id, &aim, query));
            }
        }
        ways
    }

    fn verbs_changing(&self, aspect: Aspect) -> impl Iterator<Item = VerbId> {
        let changes =
            move |verb: &Verb| verb.aspects.contains(&aspect) || Aspect::Relation(verb.kind) == aspect;
        let verbs = self.catalog().all_verbs();
        verbs.filter(move |(_, verb)| !verb.approaches && changes(verb)).map(|(id, _)| id)
    }

    fn ways_for_aim(&self, aim: &Aim<'_>, query: &MeansQuery<'_>) -> Vec<Way> {
        self.verbs_changing(aim.aspect).flat_map(|id| self.ways_with_verb(id, aim, query)).collect()
    }

    fn ways_with_verb(&self, id: VerbId, aim: &Aim<'_>, query: &MeansQuery<'_>) -> Vec<Way> {
        let verb = self.catalog().verb(id);
        if self.works_against(verb, aim) {
            return Vec::new();
        }
        let mut ways = Vec::new();
        for (actor, targets) in with_actors(query, self.target_combinations(verb, aim, query)) {
            let mut fitted = Vec::new();
            for (request, binding) in self.requests_with_best_values(id, actor, &targets, Some(aim), query) {
                if self.zeroes_in_vain(verb, &binding.roles, aim.need) {
                    continue;
                }
                let fit = self.tool_fit(verb, &binding);
                let writes = self.writes(verb, &binding.roles, &binding.fields);
                let joining = self.relations_in_roles(verb, &binding);
                let inexact = self.inexact_detour(verb, &binding, aim.need);
                let way = self.way(verb, request, binding);
                let touches = |object: &ObjectId| {
                    way.involved.contains(object) || writes.iter().any(|(written, ..)| written == object)
                };
                if aim.subjects.is_empty() || aim.subjects.iter().any(touches) {
                    let scored = self.scored_way(verb, way, aim, &joining, query);
                    fitted.extend(scored.map(|way| (Way { detour: way.detour + inexact, ..way }, fit)));
                }
            }
            self.prefer_exact_tools(verb, &mut fitted, aim.aspect == Aspect::Relation(verb.kind));
            ways.extend(fitted.into_iter().map(|(way, _)| way));
        }
        ways
    }

    /// Whether a verb does the opposite of the aim. A verb with effects declares whether it starts a relation
    /// or ends it.
    fn works_against(&self, verb: &Verb, aim: &Aim<'_>) -> bool {
        let is_wanted = !matches!(aim.need, Need::Relation { is_wanted: false, .. });
        let (Aspect::Relation(kind), 0) = (aim.aspect, aim.distance) else { return false };
        let helps = |effect: &Effect| match effect {
            Effect::Start(fact) if fact.kind == kind => Some(is_wanted),
            Effect::End(ended, _) if *ended == kind => Some(!is_wanted),
            _ => None,
        };
        match &self.catalog().relation(verb.kind).recipe {
            _ if matches!(aim.need, Need::Truth(_)) => false,
            _ if verb.kind == kind => !is_wanted,
            Some(recipe) => recipe.effects.iter().filter_map(helps).max() == Some(false),
            None => false,
        }
    }

    /// The existing relations that fill the verb's roles, such as the one that joins a screw to its hole.
    fn relations_in_roles(&self, verb: &Verb, binding: &RelaxedBinding) -> Vec<ObjectId> {
        let roles = self.catalog().relation(verb.kind).roles.iter().zip(&binding.roles);
        let joints = roles.filter(|(role, _)| matches!(role.source, Source::RelationOf(_)));
        joints.filter_map(|(_, value)| value.as_object()).collect()
    }

    /// Sets a way's costs. A way that would join the subject to the wrong partner is dropped, or replaced by
    /// one that first ends the existing joint.
    fn scored_way(
        &self,
        verb: &Verb,
        mut way: Way,
        aim: &Aim<'_>,
        joints: &[ObjectId],
        query: &MeansQuery<'_>,
    ) -> Option<Way> {
        let Means::Request(request) = &way.means else { return Some(way) };
        let covers =
            |whole: ObjectId, object: ObjectId| self.content.with_owners(object).any(|owner| owner == whole);
        let is_involved = |partner: &ObjectId| way.involved.iter().any(|object| covers(*partner, *object));
        let missing: Vec<_> = aim.partners.iter().copied().filter(|partner| !is_involved(partner)).collect();
        let is_named = |target: &&ObjectId| {
            let mut named = aim.subjects.iter().chain(&aim.partners).chain(query.context);
            named.any(|whole| covers(*whole, **target))
        };
        let strays = request.targets.len() - request.targets.iter().filter(is_named).count();
        if missing.iter().any(|partner| self.is_humanoid(*partner)) || (strays > 0 && !missing.is_empty()) {
            return None;
        }
        let is_person = |object: &&ObjectId| **object != request.actor && self.is_humanoid(**object);
        let is_second = request.targets.first().is_some_and(|first| !aim.subjects.contains(first));
        way.detour =
            (2 * strays + 2 * way.involved.iter().filter(is_person).count()) as u32 + u32::from(is_second);
        way.has_unrelated_target = strays > 0;
        if let Need::Relation { kind, is_wanted: false, .. } = aim.need {
            way.detour = match aim.subjects.first() {
                Some(thing) if self.catalog().relation(*kind).lends => {
                    // A tool, or what the enclosing need is about, is likely to be fetched again.
                    let refetching =
                        if query.context.contains(thing) || self.is_tool(*thing) { REFETCHING } else { 0 };
                    self.disposal_detour(*thing, verb, request) + refetching
                }
                // To end any other relation, prefer the verb with the fewest targets, since the others also
                // start something.
                _ => way.detour + request.targets.len().saturating_sub(1) as u32,
            };
        }
        way.distance = aim.distance;
        if !missing.is_empty() && !joints.is_empty() {
            let undone = self.need_to_end_all(joints.iter().copied());
            return Some(Way { detour: way.detour + 1, ..Way::plain(Means::Nothing, undone) });
        }
        Some(way)
    }

    fn way(&self, verb: &Verb, request: Request, binding: RelaxedBinding) -> Way {
        let involved = binding.roles.iter().flat_map(Value::objects);
        Way {
            tools: self.tools_of(verb, &binding.roles),
            involved: involved.filter(|object| self.content.spec(*object).is_some()).collect(),
            ..Way::plain(Means::Request(request), binding.shortfall)
        }
    }

    /// The combinations of targets to try for a verb. Usually one target must be a subject or be related to a
    /// subject.
    fn target_combinations(&self, verb: &Verb, aim: &Aim<'_>, query: &MeansQuery<'_>) -> Vec<Vec<ObjectId>> {
        let relation = self.catalog().relation(verb.kind);
        let is_running = |id: &ObjectId| !self.is_structural(*id) && self.state.is_running(*id);
        let relations = aim.subjects.iter().flat_map(|subject| self.relations_of(*subject));
        let related = relations.filter(is_running).flat_map(|id| self.state.participants(id));
        let kin = aim.subjects.iter().flat_map(|subject| self.content.with_owners(*subject));
        let near: BTreeSet<ObjectId> = related.chain(kin).collect();
        let anchor = aim.subjects.first().or(query.actors.first());
        let centre = anchor.and_then(|object| self.pose(*object)).unwrap_or_default().position;
        let is_actor = aim.subjects.iter().any(|subject| self.is_humanoid(*subject));
        let must_be_near = !(aim.subjects.is_empty() || is_actor);
        // A lone target that is not related to a subject would be dropped below.
        let is_named_only = must_be_near && verb.targets.len() == 1 && relation.recipe.is_none();
        let candidates = |role: &usize| -> Vec<ObjectId> {
            let needs = relation.roles[*role].needs;
            let named = chain!(&aim.subjects, &aim.partners, query.context, &near).copied();
            let named = named.chain(self.objects_of_need(aim.need));
            let named = named.flat_map(|object| {
                let search = || self.nearest_of(self.implementers(object, needs), centre);
                aim.nearest_parts.borrow_mut().entry((object, needs)).or_insert_with(search).clone()
            });
            // A role that takes anything would bring in the whole scene.
            let is_searched = needs != InterfaceId::OBJECT && !is_named_only;
            let search = || self.nearest(centre, needs, NEAREST);
            let around = is_searched
                .then(|| aim.nearest.borrow_mut().entry(needs).or_insert_with(search).clone())
                .into_iter()
                .flatten();
            named.chain(around).filter(|object| self.content.spec(*object).is_some()).unique().collect()
        };
        let mut all = product(verb.targets.iter().map(candidates));
        if must_be_near && !(relation.recipe.is_some() && all.len() <= FEW) {
            all.retain(|targets| targets.is_empty() || targets.iter().any(|target| near.contains(target)));
        }
        all
    }

    /// The nearest few of a whole's parts, in their own order. A large machine has hundreds of each kind.
    fn nearest_of(&self, mut parts: Vec<ObjectId>, centre: DVec3) -> Vec<ObjectId> {
        if parts.len() > NEAREST {
            let distance =
                |part: &ObjectId| self.state.space.position(*part).unwrap_or_default().distance(centre);
            // Positive floats order as their bits do.
            let nearest = parts.iter().map(|part| (distance(part).to_bits(), *part)).k_smallest(NEAREST);
            parts = nearest.map(|(_, part)| part).sorted().collect();
        }
        parts
    }

    /// Each way to fill the remaining roles, with the best values for the verb's parameters.
    fn requests_with_best_values(
        &self,
        id: VerbId,
        actor: ObjectId,
        targets: &[ObjectId],
        aim: Option<&Aim<'_>>,
        query: &MeansQuery<'_>,
    ) -> Vec<(Request, RelaxedBinding)> {
        let verb = self.catalog().verb(id);
        let bound = |settings: &[Setting]| self.relaxed_bindings(id, actor, targets, settings);
        let offer = |settings: Vec<Setting>| {
            let bindings = bound(&settings);
            let request = Request { actor, verb: verb.name.clone(), targets: targets.to_vec(), settings };
            self.requests_with_named_tools(verb, &request, bindings)
        };
        let atom: Option<&Atom> = match aim {
            Some(Aim { need: Need::Truth(atom), distance: 0, .. }) => Some(atom),
            _ => None,
        };
        if verb.parameters.is_empty() && atom.is_none() {
            return offer(Vec::new());
        }
        let Some(plain) = bound(&[]).into_iter().next() else { return Vec::new() };
        let writes = self.writes(verb, &plain.roles, &plain.fields);
        let read = |(object, aspect, _): &Write| Read { object: Some(*object), aspect: *aspect };
        let written = writes.iter().map(read).collect_vec();
        let changing = |atom: &Atom| if written.is_empty() { atom.reads(self) } else { written.clone() };
        let mut named = atom.map(|atom| atom.comparands(self, &changing(atom))).unwrap_or_default();
        named.extend(query.goal.iter().flat_map(|goal| goal.comparands(self, &written)));
        let options = self.setting_combinations(verb, &named, query);
        let foreseen = |atom: &&Atom| atom.reads(self).iter().any(|read| written.contains(read));
        if writes.is_empty() {
            let count =
                if verb.parameters.iter().all(|parameter| parameter.default.is_some()) { 1 } else { 4 };
            return options.into_iter().take(count).flat_map(offer).collect();
        }
        let atom = atom.filter(foreseen);
        let judge = |settings: Vec<Setting>| {
            let mut fields = plain.fields.clone();
            for setting in &settings {
                let column = Field::find(&self.catalog().kind(verb.kind).fields, &setting.name)?;
                fields[column] = setting.value.clone();
            }
            let after = self.with_writes(&self.writes(verb, &plain.roles, &fields));
            let left = query.goal.map_or(0, |goal| goal.shortfall(&after).size());
            let gap = atom.map_or(0.0, |atom| atom.gap(&after));
            atom.is_none_or(|atom| gap < atom.gap(self)).then_some((gap, left, settings))
        };
        // Among equally good settings, an explicit value is more informative than the default.
        let rank =
            |(_, left, settings): &(f64, usize, Vec<Setting>)| (*left, settings.is_empty() && atom.is_some());
        let judged = options.into_iter().filter_map(judge);
        let best = judged.min_by(|one, other| one.0.total_cmp(&other.0).then(rank(one).cmp(&rank(other))));
        best.map_or_else(Vec::new, |(.., settings)| offer(self.with_defaults(verb, &plain, settings, query)))
    }
}

/// The Cartesian product of the lists, without the combinations that repeat an object.
fn product(lists: impl Iterator<Item = Vec<ObjectId>>) -> Vec<Vec<ObjectId>> {
    lists
        .multi_cartesian_product()
        .filter(|objects| objects.iter().tuple_combinations().all(|(one, other)| one != other))
        .collect()
}

fn with_actors(query: &MeansQuery<'_>, groundings: Vec<Vec<ObjectId>>) -> Vec<(ObjectId, Vec<ObjectId>)> {
    iproduct!(query.actors.iter().copied(), groundings).collect()
}
