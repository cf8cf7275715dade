//! What figures are seen to do. The engine never reads any of this.

use crate::catalog::{KindId, Relation, Source};
use crate::expr::Evaluator;
use crate::state::{Bond, Stage};
use crate::{Dimension, Expression, ObjectId, Problem, Scope, Value, ValueType, World, declarations};

/// For a verb that reaches for something and declares no gesture.
const USUAL: &str = "reach";

#[derive(Debug)]
pub struct Gesture {
    pub name: String,
    by: Option<Expression>,
    at: Option<Expression>,
    using: Option<Expression>,
    when: Option<Expression>,
    beat: Option<Expression>,
}

/// A gesture that is being made now.
#[derive(Clone, Debug)]
pub struct Performance {
    pub name: String,
    pub performer: ObjectId,
    pub target: Option<ObjectId>,
    /// Hands and held things that may serve, the likeliest first.
    pub means: Vec<ObjectId>,
    /// The tick at which its relation began.
    pub since: u64,
    /// In seconds.
    pub beat: Option<f64>,
}

impl Gesture {
    /// A fault comes with the text that has it.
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
        })
    }

    /// What cannot be worked out is not shown.
    fn perform(&self, usual: &Performance, evaluator: &mut Evaluator<'_>) -> Option<Performance> {
        let mut value = |expression: &Option<Expression>| {
            expression.as_ref().map(|expression| evaluator.value(expression)).transpose().ok()
        };
        if value(&self.when)?.is_some_and(|holds| !holds.is_true()) {
            return None;
        }
        Some(Performance {
            name: self.name.clone(),
            performer: value(&self.by)?.map_or(Some(usual.performer), |by| by.as_object())?,
            target: value(&self.at)?.map_or(usual.target, |at| at.as_object()),
            means: value(&self.using)?.map_or_else(|| usual.means.clone(), |using| using.objects().collect()),
            since: usual.since,
            beat: value(&self.beat)?.map(|beat| beat.as_number()).filter(|beat| *beat > 0.0),
        })
    }
}

impl World {
    /// Those that an object's capacities or a relation declare, then `own`, which content gave the object.
    pub fn performances(&self, object: ObjectId, own: &[Gesture]) -> Vec<Performance> {
        let plain = || Performance {
            name: String::new(),
            performer: object,
            target: None,
            means: Vec::new(),
            since: 0,
            beat: None,
        };
        let mut found: Vec<Performance> = Vec::new();
        for kind in self.state.entity(object).into_iter().flat_map(|entity| &entity.makeup.kinds) {
            let bond: Option<&Bond> = self.state.bond(object).filter(|bond| bond.kind == *kind);
            if bond.is_none_or(|bond| bond.stage == Stage::Running) {
                let usual: Performance = bond.map_or_else(plain, |bond| self.usual(bond, plain()));
                found.extend(self.declared(object, *kind, usual));
            }
        }
        found
            .extend(own.iter().filter_map(|gesture| {
                gesture.perform(&plain(), &mut Evaluator::new(Some(self), Vec::new()))
            }));
        for performance in &mut found {
            let mut carriers = self.with_carriers(performance.performer);
            performance.performer =
                carriers.find(|carrier| self.is_humanoid(*carrier)).unwrap_or(performance.performer);
        }
        found
    }

    fn declared(&self, object: ObjectId, kind: KindId, usual: Performance) -> Vec<Performance> {
        match self.catalog().kind(kind).gestures.as_slice() {
            [] if usual.target.is_some() => vec![Performance { name: USUAL.to_owned(), ..usual }],
            [] => Vec::new(),
            gestures => {
                let mut evaluator: Evaluator<'_> = self.evaluator(object, kind);
                gestures.iter().filter_map(|gesture| gesture.perform(&usual, &mut evaluator)).collect()
            }
        }
    }

    fn usual(&self, bond: &Bond, plain: Performance) -> Performance {
        let relation: &Relation = self.catalog().relation(bond.kind);
        let reached: Option<usize> =
            bond.verb.and_then(|verb| Some(self.catalog().verb(verb).reach.as_ref()?.0));
        let means = relation.roles.iter().zip(&bond.roles).filter_map(|(role, value): (_, &Value)| {
            matches!(role.source, Source::Held(_) | Source::Resource(_)).then(|| value.as_object())?
        });
        Performance {
            performer: relation
                .actor_role()
                .and_then(|role| bond.roles[role].as_object())
                .unwrap_or(plain.performer),
            target: reached.and_then(|role| bond.roles[role].as_object()),
            means: means.collect(),
            since: bond.since,
            ..plain
        }
    }
}
