//! What a step needs at one moment, the ways to meet each need, what those need in turn, and so on.
//! It is grown only as far as the search looks.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use storm_procedure::{Formula, Procedure, Progress, Step, Task};
use storm_sim::Moment;
use storm_world::catalog::InterfaceId;
use storm_world::means::{Inquiry, Means, Need, Shortfall, Way};
use storm_world::{Audience, Closure, ObjectId, Phrase, Value, World};

use crate::Action;

pub(super) const HOPELESS: u32 = 1 << 20;
const NEEDS_AT_MOST: usize = 600;
/// What it costs to take needs out of their order, and to ask somebody else.
const OUT_OF_TURN: u32 = 3;
const ASKING: u32 = 3;

/// What a search is after, and what it has learned.
pub(super) struct Brief {
    pub(super) step: usize,
    pub(super) leads: Vec<ObjectId>,
    pub(super) actors: Vec<ObjectId>,
    /// Rules that are being broken are put right first.
    pub(super) makes_safe: bool,
    /// By need and way: those that have been tried and will not do.
    pub(super) failures: BTreeSet<(String, String)>,
    /// By request: what must be so beforehand, or it breaks a rule.
    pub(super) precautions: BTreeMap<String, Vec<Shortfall>>,
}

impl Brief {
    pub(super) fn new(moment: &Moment, step: usize, leads: &[ObjectId], makes_safe: bool) -> Self {
        let procedure = moment.progress.as_ref().map(Progress::procedure);
        let role = procedure.and_then(|procedure| procedure.actor_of(step));
        let leads = role.map_or_else(|| leads.to_vec(), |actor| vec![actor]);
        let helpers =
            procedure.iter().flat_map(|procedure| procedure.actors()).filter(|actor| !leads.contains(actor));
        let actors = leads.iter().copied().chain(helpers).collect();
        Self { step, leads, actors, makes_safe, failures: BTreeSet::new(), precautions: BTreeMap::new() }
    }
}

pub(super) enum Tree {
    All(Vec<Self>),
    Any(Vec<Self>),
    Node(usize),
    Because(Phrase, Box<Self>),
}

#[derive(Clone)]
pub(super) enum Want {
    Need(Need),
    /// What the step itself asks for, once its goal holds.
    Task,
}

pub(super) struct Node {
    pub(super) want: Want,
    pub(super) key: String,
    /// Only these may meet it.
    actors: Vec<ObjectId>,
    context: Vec<ObjectId>,
    /// None until it has been looked into.
    pub(super) routes: Option<Vec<Route>>,
    pub(super) cost: u32,
}

pub(super) struct Route {
    /// None for a way that only makes up its shortfall.
    pub(super) action: Option<Action>,
    pub(super) key: String,
    pub(super) lacks: Tree,
    involved: Vec<ObjectId>,
    pub(super) own_cost: u32,
    pub(super) is_indirect: bool,
    strays: bool,
}

/// An action that can be taken now.
#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) action: Action,
    pub(super) want: Want,
    /// Those of its need and of its way.
    pub(super) keys: (String, String),
    pub(super) involved: Vec<ObjectId>,
    /// How much worse it looks than the best.
    pub(super) slack: u32,
    /// It may be one of several that only work together.
    pub(super) is_tentative: bool,
}

pub(super) struct Graph {
    pub(super) root: Tree,
    pub(super) nodes: Vec<Node>,
    positions: BTreeMap<String, usize>,
}

pub(super) fn key_of(action: &Action) -> String {
    match action {
        Action::Request(own) => {
            let values = own.settings.iter().map(|setting| &setting.value).collect::<Vec<&Value>>();
            format!("{:?}{}{:?}{values:?}", own.actor, own.verb, own.targets)
        }
        other => format!("{other:?}"),
    }
}

impl Graph {
    pub(super) fn new(world: &World, progress: &Progress, brief: &Brief) -> Self {
        let procedure: &Procedure = progress.procedure();
        let mut graph: Self =
            Self { root: Tree::All(Vec::new()), nodes: Vec::new(), positions: BTreeMap::new() };
        let lack = |formula: &Formula, is_wanted: bool| {
            progress.with(formula, world, |own| own.shortfall_of(world, is_wanted))
        };
        let mut parts: Vec<Tree> = Vec::new();
        for rule in progress.breaches().filter(|_| brief.makes_safe).map(|rule| &procedure.rules[rule]) {
            parts.push(graph.plant(&lack(&rule.condition, rule.is_safe_when), &brief.actors, &[]));
        }
        for step in progress.undone().chain([brief.step]) {
            let actors: Vec<ObjectId> =
                procedure.actor_of(step).map_or_else(|| brief.leads.clone(), |own| vec![own]);
            let goal: Option<&Formula> = procedure.steps[step].goal.as_ref();
            let shortfall: Shortfall = goal.map_or(Shortfall::NONE, |goal| lack(goal, true));
            let context: Vec<ObjectId> =
                shortfall.needs().into_iter().flat_map(|need| world.concerned(need)).collect();
            let is_made_by_deed: bool =
                step == brief.step && !matches!(procedure.steps[step].task, Task::Reach);
            let goal: Tree =
                graph.plant(&shortfall, if is_made_by_deed { &brief.actors } else { &actors }, &context);
            parts.push(goal);
            if step == brief.step && (is_made_by_deed || shortfall.is_none()) {
                parts.push(graph.node(Want::Task, "task".to_owned(), &actors, &context));
            }
        }
        Self { root: Tree::All(parts), ..graph }
    }

    fn node(&mut self, want: Want, key: String, actors: &[ObjectId], context: &[ObjectId]) -> Tree {
        Tree::Node(*self.positions.entry(format!("{key}{actors:?}")).or_insert_with(|| {
            self.nodes.push(Node {
                want,
                key,
                actors: actors.to_vec(),
                context: context.to_vec(),
                routes: None,
                cost: 1,
            });
            self.nodes.len() - 1
        }))
    }

    fn plant(&mut self, shortfall: &Shortfall, actors: &[ObjectId], context: &[ObjectId]) -> Tree {
        let mut each =
            |parts: &[Shortfall]| parts.iter().map(|part| self.plant(part, actors, context)).collect();
        match shortfall {
            Shortfall::All(parts) => Tree::All(each(parts)),
            Shortfall::Any(parts) => Tree::Any(each(parts)),
            Shortfall::Because(reason, inner) => {
                Tree::Because(reason.clone(), Box::new(self.plant(inner, actors, context)))
            }
            Shortfall::Need(need) => self.node(Want::Need(need.clone()), need.key(), actors, context),
        }
    }

    fn expand(&mut self, position: usize, world: &World, progress: &Progress, brief: &Brief) {
        let (procedure, node): (&Procedure, &Node) = (progress.procedure(), &self.nodes[position]);
        let step: &Step = &procedure.steps[brief.step];
        let slots: Vec<Option<Value>> =
            step.goal.as_ref().map(|own| progress.slots(&own.scope, world)).unwrap_or_default();
        let goal: Option<Closure<'_>> =
            step.goal.as_ref().map(|own| Closure { expression: &own.expression, slots: &slots });
        let mut context: Vec<ObjectId> = node.context.clone();
        let inquiry: Inquiry<'_> =
            Inquiry { actors: &node.actors, context: &node.context, goal, units: &procedure.units };
        let lone = |action: Option<Action>| {
            action.map(|own| Route::of(Some(own), Tree::All(Vec::new()))).into_iter().collect()
        };
        let ways: Vec<Way> = match (&node.want, &step.task) {
            (Want::Need(need), _) => {
                context.extend(world.concerned(need));
                world.ways(need, &inquiry)
            }
            (Want::Task, Task::Do { verb, targets, .. }) => {
                let targets: Option<Vec<ObjectId>> = progress.objects(targets, world);
                context.extend(targets.iter().flatten());
                targets.map(|targets| world.ways_to_do(verb, &targets, &inquiry)).unwrap_or_default()
            }
            (Want::Task, Task::Ask(question)) => {
                let answer: Option<Value> = progress.value(&question.answer, world, Audience::Trainee).ok();
                let action = answer
                    .zip(node.actors.first())
                    .map(|(own, actor)| Action::Answer(*actor, question.spell(&own, world)));
                return self.nodes[position].routes = Some(lone(action));
            }
            (Want::Task, _) => {
                return self.nodes[position].routes = Some(lone(Some(Action::Wait(step.hold))));
            }
        };
        let mut worked: Vec<ObjectId> =
            progress.reads(brief.step, world).iter().filter_map(|read| read.object).collect();
        worked.extend(context.iter().filter(|_| matches!(node.want, Want::Task)));
        let suits = |way: &Way| {
            !way.involved.iter().any(|object| worked.contains(object))
                || way.tools.iter().all(|tool| progress.suits(brief.step, *tool, world))
        };
        let (mut ways, unsuited): (Vec<Way>, Vec<Way>) = ways.into_iter().partition(suits);
        // If the step's `tool` bars every way, that is the thing to tell.
        if let Some(way) = unsuited.into_iter().next().filter(|_| ways.iter().all(|own| own.distance > 0)) {
            let reason = || Phrase::engine("wrong_tool", [("tool", world.mention(way.tools[0]))]);
            ways.push(Way { shortfall: Shortfall::HOPELESS.because(reason), ..way.clone() });
        }
        let routes = ways.into_iter().map(|way| self.route(way, world, brief, &context));
        self.nodes[position].routes = Some(routes.collect());
    }

    fn route(&mut self, way: Way, world: &World, brief: &Brief, context: &[ObjectId]) -> Route {
        let action: Option<Action> = match way.means {
            Means::Request(request) => Some(Action::Request(request)),
            Means::Stop(actor) => Some(Action::Stop(actor)),
            Means::Wait => Some(Action::Wait(0)),
            Means::Nothing => None,
        };
        let still =
            |need: &Need| if world.gap(need) > 0.0 { Shortfall::Need(need.clone()) } else { Shortfall::NONE };
        let precautions = action.iter().filter_map(|own| brief.precautions.get(&key_of(own))).flatten();
        let shortfall: Shortfall =
            Shortfall::all(precautions.map(|own| own.map(&still)).chain([way.shortfall]));
        let route: Route = Route::of(action, self.plant(&shortfall, &brief.actors, context));
        let actor: Option<ObjectId> = route.action.as_ref().and_then(Action::actor);
        let effort: u32 =
            actor.map_or(0, |actor| 2 * way.distance + ASKING * u32::from(!brief.leads.contains(&actor)));
        Route {
            key: format!("{}{:?}", route.key, way.involved),
            own_cost: route.own_cost + way.detour + effort,
            involved: way.involved,
            is_indirect: way.distance > 0,
            strays: way.strays,
            ..route
        }
    }

    pub(super) fn cost(&self, tree: &Tree) -> u32 {
        match tree {
            Tree::All(parts) => parts.iter().fold(0, |sum, part| (sum + self.cost(part)).min(HOPELESS)),
            Tree::Any(parts) => parts.iter().map(|part| self.cost(part)).min().unwrap_or(HOPELESS),
            Tree::Node(position) => self.nodes[*position].cost,
            Tree::Because(_, inner) => self.cost(inner),
        }
    }

    fn route_cost(&self, node: &Node, route: &Route, brief: &Brief) -> u32 {
        let has_failed: bool =
            !brief.failures.is_empty() && brief.failures.contains(&(node.key.clone(), route.key.clone()));
        if has_failed { HOPELESS } else { (route.own_cost + self.cost(&route.lacks)).min(HOPELESS) }
    }

    /// Costs only fall from hopeless, so a need that rests on itself stays so.
    fn price(&mut self, brief: &Brief) {
        let is_full: bool = self.nodes.len() > NEEDS_AT_MOST;
        for node in &mut self.nodes {
            node.cost = if node.routes.is_some() || is_full { HOPELESS } else { 1 };
        }
        let mut has_fallen: bool = true;
        while std::mem::take(&mut has_fallen) {
            for position in (0..self.nodes.len()).rev() {
                let node: &Node = &self.nodes[position];
                let best: Option<u32> =
                    node.routes.iter().flatten().map(|own| self.route_cost(node, own, brief)).min();
                if let Some(best) = best.filter(|best| *best < node.cost) {
                    (self.nodes[position].cost, has_fallen) = (best, true);
                }
            }
        }
    }

    /// Whether it was cut short, so that finding no way proves nothing.
    pub(super) fn is_cut_short(&self) -> bool {
        self.nodes.len() > NEEDS_AT_MOST && self.nodes.iter().any(|node| node.routes.is_none())
    }

    /// Those that look no worse than the best by more than `slack`, the best first, and whether there are others.
    pub(super) fn candidates(
        &mut self,
        slack: u32,
        world: &World,
        progress: &Progress,
        brief: &Brief,
    ) -> (Vec<Candidate>, bool) {
        loop {
            self.price(brief);
            let mut descent: Descent<'_> = Descent {
                graph: self,
                brief,
                bound: slack,
                reached: BTreeMap::new(),
                later: BTreeSet::new(),
                found: Vec::new(),
                has_more: false,
            };
            descent.enter(&descent.graph.root, 0);
            let Descent { reached, later: mut closed, mut found, has_more, .. } = descent;
            closed.extend(reached.into_keys());
            closed.retain(|position| self.nodes[*position].routes.is_none());
            if closed.is_empty() {
                found.sort_by_key(|candidate| candidate.slack);
                return (found, has_more);
            }
            closed.into_iter().for_each(|position| self.expand(position, world, progress, brief));
        }
    }

    /// Every action that the goal leads to without a guess or an unrelated object, with the need that it is for.
    pub(super) fn direct_ways(
        &mut self,
        world: &World,
        progress: &Progress,
        brief: &Brief,
    ) -> Vec<(Action, Need)> {
        let mut ways = Vec::new();
        let mut pending = VecDeque::from(self.root.leaves());
        while let Some(position) = pending.pop_front().filter(|_| self.nodes.len() <= NEEDS_AT_MOST) {
            if self.nodes[position].routes.is_some() {
                continue;
            }
            self.expand(position, world, progress, brief);
            let node = &self.nodes[position];
            for route in node.routes.iter().flatten().filter(|route| !route.is_indirect && !route.strays) {
                pending.extend(route.lacks.leaves());
                if let (Some(action), Want::Need(need)) = (&route.action, &node.want) {
                    ways.push((action.clone(), need.clone()));
                }
            }
        }
        ways
    }

    pub(super) fn open_up(&mut self, closed: &[usize], world: &World, progress: &Progress, brief: &Brief) {
        closed.iter().for_each(|position| self.expand(*position, world, progress, brief));
        self.price(brief);
    }
}

impl Want {
    /// The objects with a flag that it reads, and that has changed since the start.
    pub(super) fn altered(&self, world: &World) -> Vec<ObjectId> {
        let Self::Need(need) = self else { return Vec::new() };
        let is_altered = |(object, interface, field): &(ObjectId, InterfaceId, usize)| {
            matches!(world.read(*object, *interface, *field), Some(Value::Flag(_)))
                && !world.is_as_authored(*object, *interface, *field)
        };
        world.fields_read(need).into_iter().filter(is_altered).map(|(object, ..)| object).collect()
    }
}

impl Route {
    fn of(action: Option<Action>, lacks: Tree) -> Self {
        let key: String = action.as_ref().map(key_of).unwrap_or_default();
        Self {
            own_cost: u32::from(action.is_some()),
            action,
            key,
            lacks,
            involved: Vec::new(),
            is_indirect: false,
            strays: false,
        }
    }
}

impl Tree {
    /// The positions of its nodes.
    pub(super) fn leaves(&self) -> Vec<usize> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Because(_, inner) => inner.leaves(),
            Self::Node(position) => vec![*position],
        }
    }

    pub(super) fn is_met(&self) -> bool {
        matches!(self, Self::All(parts) if parts.iter().all(Self::is_met))
    }
}

/// A walk from the goal down to the actions that lack nothing.
struct Descent<'a> {
    graph: &'a Graph,
    brief: &'a Brief,
    bound: u32,
    /// Each node with the least slack that it has been reached with.
    reached: BTreeMap<usize, u32>,
    /// The nodes that those ways will need in their turn.
    later: BTreeSet<usize>,
    found: Vec<Candidate>,
    has_more: bool,
}

impl Descent<'_> {
    fn admits(&mut self, cost: u32, slack: u32) -> bool {
        self.has_more |= cost < HOPELESS && slack > self.bound;
        cost < HOPELESS && slack <= self.bound
    }

    fn enter(&mut self, tree: &Tree, slack: u32) {
        let cost: u32 = self.graph.cost(tree);
        if !self.admits(cost, slack) {
            return;
        }
        match tree {
            Tree::Because(_, inner) => self.enter(inner, slack),
            Tree::Any(parts) => {
                parts.iter().for_each(|part| self.enter(part, slack + self.graph.cost(part) - cost))
            }
            Tree::All(parts) => {
                for (position, part) in parts.iter().filter(|part| !part.is_met()).enumerate() {
                    // A way is begun only once its other needs are known not to be hopeless.
                    self.later.extend(part.leaves());
                    self.enter(part, slack + if position > 0 { OUT_OF_TURN } else { 0 });
                }
            }
            Tree::Node(position) if self.reached.get(position).is_none_or(|earlier| slack < *earlier) => {
                self.reached.insert(*position, slack);
                self.follow(&self.graph.nodes[*position], slack);
            }
            Tree::Node(_) => {}
        }
    }

    fn follow(&mut self, node: &Node, slack: u32) {
        let is_remote: bool = node.routes.iter().flatten().any(|route| route.is_indirect);
        for route in node.routes.iter().flatten() {
            let cost: u32 = self.graph.route_cost(node, route, self.brief);
            let slack: u32 = slack + cost.saturating_sub(node.cost);
            match &route.action {
                _ if !self.admits(cost, slack) => {}
                Some(action) if route.lacks.is_met() => self.found.push(Candidate {
                    action: action.clone(),
                    want: node.want.clone(),
                    keys: (node.key.clone(), route.key.clone()),
                    involved: route.involved.clone(),
                    slack,
                    is_tentative: is_remote,
                }),
                _ => self.enter(&route.lacks, slack),
            }
        }
    }
}
