//! The gestures that the viewer animates. They have no effect on the simulation.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::catalog::{KindId, Role, Source};
use crate::expr::Evaluator;
use crate::state::{RelationPhase, RelationState};
use crate::{Dimension, Expression, ObjectId, Problem, Scope, ValueType, World, declarations};

/// The gesture for a verb that has a reach and declares no gesture.
const DEFAULT_GESTURE: &str = "reach";

/// A gesture's declaration, with its expressions compiled.
#[derive(Debug)]
pub struct Gesture {
    pub name: String,
    by: Option<Expression>,
    at: Option<Expression>,
    using: Option<Expression>,
    when: Option<Expression>,
    beat: Option<Expression>,
    turn: Option<Expression>,
}

/// A gesture that is being made now.
#[derive(Clone, Debug)]
pub struct CurrentGesture {
    pub name: String,
    pub performer: ObjectId,
    pub target: Option<ObjectId>,
    /// The hands and held objects that could make the gesture, the likeliest first.
    pub instruments: Vec<ObjectId>,
    /// The tick at which its relation began.
    pub since: u64,
    /// In seconds.
    pub beat: Option<f64>,
    /// Positive for anticlockwise, negative for clockwise, and zero for neither.
    pub turn: f64,
}

impl Gesture {
    /// An error comes with the text of the expression that caused it.
    pub fn compile(declared: &declarations::Gesture, scope: &Scope<'_>) -> Result<Self, (String, Problem)> {
        let compile = |text: &Option<String>, expected: ValueType| {
            let compile = |text: &String| {
                Expression::compile(text, scope, Some(&expected)).map_err(|problem| (text.clone(), problem))
            };
            text.as_ref().map(compile).transpose()
        };
        Ok(Self {
            name: declared.name.clone(),
            by: compile(&declared.by, ValueType::OBJECT)?,
            at: compile(&declared.at, ValueType::OBJECT)?,
            using: compile(&declared.using, ValueType::OBJECT)?,
            when: compile(&declared.when, ValueType::FLAG)?,
            beat: compile(&declared.beat, ValueType::quantity(Dimension::TIME))?,
            turn: compile(&declared.turn, ValueType::NUMBER)?,
        })
    }

    /// `None` if the gesture's condition is false or one of its expressions cannot be evaluated. Without
    /// its turn, it is still made.
    fn evaluate(&self, defaults: &CurrentGesture, evaluator: &mut Evaluator<'_>) -> Option<CurrentGesture> {
        let mut value = |expression: &Option<Expression>| {
            expression.as_ref().map(|expression| evaluator.value(expression)).transpose().ok()
        };
        if value(&self.when)?.is_some_and(|holds| !holds.is_true()) {
            return None;
        }
        Some(CurrentGesture {
            name: self.name.clone(),
            performer: value(&self.by)?.map_or(Some(defaults.performer), |by| by.as_object())?,
            target: value(&self.at)?.map_or(defaults.target, |at| at.as_object()),
            instruments: value(&self.using)?
                .map_or_else(|| defaults.instruments.clone(), |using| using.objects().collect()),
            since: defaults.since,
            beat: value(&self.beat)?.map(|beat| beat.as_number()).filter(|beat| *beat > 0.0),
            turn: value(&self.turn).flatten().map_or(0.0, |turn| turn.as_number()),
        })
    }
}

impl World {
    /// The gestures in progress: those that an object's capacities or a relation declare, then `authored`,
    /// which the content gives the object. A kind in `replaced` makes those gestures instead of its own.
    pub fn current_gestures(
        &self,
        object: ObjectId,
        authored: &[Gesture],
        replaced: &BTreeMap<KindId, Vec<Gesture>>,
    ) -> Vec<CurrentGesture> {
        let plain = || CurrentGesture {
            name: String::new(),
            performer: object,
            target: None,
            instruments: Vec::new(),
            since: 0,
            beat: None,
            turn: 0.0,
        };
        let mut found = Vec::new();
        for kind in self.state.kinds(object) {
            let defaults = match self.state.relation_state(object).filter(|live| live.kind == *kind) {
                Some(live) if live.phase == RelationPhase::Running => self.gesture_defaults(live, plain()),
                Some(_) => continue,
                None => plain(),
            };
            let gestures = replaced.get(kind).unwrap_or(&self.catalog().kind(*kind).gestures);
            found.extend(self.declared_gestures(object, *kind, gestures, defaults));
        }
        let mut evaluator = Evaluator::new(Some(self), Vec::new());
        found.extend(authored.iter().filter_map(|gesture| gesture.evaluate(&plain(), &mut evaluator)));
        for gesture in &mut found {
            let mut carriers = self.with_carriers(gesture.performer);
            gesture.performer =
                carriers.find(|carrier| self.is_humanoid(*carrier)).unwrap_or(gesture.performer);
        }
        found
    }

    /// Whether `current_gestures` can find any of an object's own or `replaced` gestures, while its roles stay the same.
    pub fn may_gesture(&self, object: ObjectId, replaced: &BTreeMap<KindId, Vec<Gesture>>) -> bool {
        let declares =
            |kind: &KindId| !replaced.get(kind).unwrap_or(&self.catalog().kind(*kind).gestures).is_empty();
        self.verb_of(object).is_some() || self.state.kinds(object).iter().any(declares)
    }

    fn declared_gestures(
        &self,
        object: ObjectId,
        kind: KindId,
        gestures: &[Gesture],
        defaults: CurrentGesture,
    ) -> Vec<CurrentGesture> {
        match gestures {
            [] if defaults.target.is_some() => {
                vec![CurrentGesture { name: DEFAULT_GESTURE.to_owned(), ..defaults }]
            }
            [] => Vec::new(),
            gestures => {
                let mut evaluator = self.evaluator(object, kind);
                gestures.iter().filter_map(|gesture| gesture.evaluate(&defaults, &mut evaluator)).collect()
            }
        }
    }

    fn gesture_defaults(&self, relation_state: &RelationState, plain: CurrentGesture) -> CurrentGesture {
        let relation = self.catalog().relation(relation_state.kind);
        let reached = relation_state.verb.and_then(|verb| Some(self.catalog().verb(verb).reach.as_ref()?.0));
        let can_act = |role: &Role| matches!(role.source, Source::Held(_) | Source::Resource(_));
        let instruments = relation.roles.iter().positions(can_act);
        CurrentGesture {
            performer: relation_state.actor(self.catalog()).unwrap_or(plain.performer),
            target: reached.and_then(|role| relation_state.object(role)),
            instruments: instruments.filter_map(|role| relation_state.object(role)).collect(),
            since: relation_state.since,
            ..plain
        }
    }
}
