//! Evaluates checked expressions on a world.
use std::cmp::Ordering;

use glam::DVec3;

use super::dynamic::{are_close, common_type, format_value, truth_as_flag};
use super::join::Join;
use super::node::{Domain, Function, Node, Quantifier};
use super::{Closure, Expression};
use crate::catalog::InterfaceId;
use crate::limits::{EVALUATION_STEPS, EXTENT, TEXT_BYTES};
use crate::{ObjectId, Phrase, Value, ValueType, World};

/// Who will see a value. Hidden fields are for authors only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Author,
    Trainee,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EvalError {
    #[error("there is no object to read `{0}` from")]
    NoObject(String),
    #[error("{object} has no `{member}`")]
    Lacks { object: String, member: String },
    #[error("the result is not a finite number")]
    NotFinite,
    #[error("it reads a hidden field")]
    Hidden,
    #[error("it takes more than {EVALUATION_STEPS} steps, or makes a text of more than {TEXT_BYTES} bytes")]
    TooLarge,
    #[error("only a constant can stand here")]
    NotConstant,
    /// The number is the entry's slot.
    #[error("it reads an entry that is not set")]
    Unset(usize),
    #[error("`{0}` is not {1}")]
    Mistyped(String, String),
}

/// Evaluates expressions with a value for each slot of their scope. Without a world, only constants can be
/// evaluated.
#[derive(Default)]
pub(crate) struct Evaluator<'a> {
    world: Option<&'a World>,
    pub(crate) slots: Vec<Value>,
    /// Slots whose fields are hidden on this particular object.
    pub(crate) hidden_slots: Vec<usize>,
    unset_slots: Vec<usize>,
    /// Whether the last expression read a hidden field.
    pub(crate) read_hidden: bool,
    steps_left: u32,
}

impl World {
    /// Evaluates an expression that was compiled in `Scope::of_scenario`.
    pub fn evaluate(&self, expression: &Expression, audience: Audience) -> Result<Value, EvalError> {
        Closure { expression, slots: &[] }.value(self, audience)
    }

    /// Evaluates an expression whose scope has slots. A slot that is `None` is unset.
    pub fn evaluate_with(
        &self,
        expression: &Expression,
        slots: impl Iterator<Item = Option<Value>>,
    ) -> Result<Value, EvalError> {
        Evaluator::with_slots(self, slots).value(expression)
    }
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(world: Option<&'a World>, slots: Vec<Value>) -> Self {
        Self { world, slots, ..Self::default() }
    }

    pub(crate) fn value(&mut self, expression: &Expression) -> Result<Value, EvalError> {
        self.node_value(&expression.root)
    }

    /// Like `value`, with the error as the reason for a refusal.
    pub(crate) fn explained(&mut self, expression: &Expression) -> Result<Value, Phrase> {
        self.value(expression).map_err(|error| {
            let problem = error.to_string();
            Phrase::of_texts("cannot_evaluate", [("expression", expression.text()), ("problem", &problem)])
        })
    }

    pub(super) fn node_value(&mut self, node: &Node) -> Result<Value, EvalError> {
        self.read_hidden = false;
        self.steps_left = EVALUATION_STEPS;
        self.eval(node)
    }

    pub(super) fn with_slots(world: &'a World, slots: impl Iterator<Item = Option<Value>>) -> Self {
        let mut evaluator = Self::new(Some(world), Vec::new());
        for (position, slot) in slots.enumerate() {
            evaluator.unset_slots.extend(slot.is_none().then_some(position));
            evaluator.slots.push(slot.unwrap_or_default());
        }
        evaluator
    }

    pub(super) fn world(&self) -> Result<&'a World, EvalError> {
        self.world.ok_or(EvalError::NotConstant)
    }

    pub(super) fn eval(&mut self, node: &Node) -> Result<Value, EvalError> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(EvalError::TooLarge)?;
        Ok(match node {
            Node::Constant(value) => value.clone(),
            Node::Slot { position, .. } if self.unset_slots.contains(position) => {
                return Err(EvalError::Unset(*position));
            }
            Node::Slot { position, hidden } => {
                self.read_hidden |= *hidden || self.hidden_slots.contains(position);
                self.slots.get(*position).cloned().unwrap_or_default()
            }
            Node::List(items) => Value::list(self.all(items)?),
            Node::Vector(items) => {
                let numbers: Vec<f64> = self.all(items)?.iter().map(Value::as_number).collect();
                Value::vector(DVec3::from_slice(&numbers))
            }
            Node::Axis(vector, axis) => Value::Number(self.eval(vector)?.as_vector()[*axis]),
            Node::Field(object, candidates) => self.field(object, candidates)?,
            Node::Own(object, kind, column) => {
                let world = self.world()?;
                let name = &world.catalog().kind(*kind).fields[*column].name;
                let object = self.object(object, name)?;
                self.read_hidden |= world.is_hidden(object, *kind, *column);
                world.state.cell(object, *kind, *column).cloned().ok_or_else(|| lacks(world, object, name))?
            }
            Node::Part(part) => self.world().map(|_| Value::object(*part))?,
            Node::Child(object, name) => {
                let world = self.world()?;
                let object = self.object(object, name)?;
                world.child(object, name).ok_or_else(|| lacks(world, object, name))?
            }
            Node::Predicate(kind, arguments) => {
                let mut pattern = Vec::new();
                for argument in arguments {
                    pattern.push(argument.as_ref().map(|argument| self.eval(argument)).transpose()?);
                }
                Value::Flag(self.world()?.relations_like(*kind, &pattern).next().is_some())
            }
            Node::Test(object, class) => {
                let world = self.world()?;
                Value::Flag(
                    self.eval(object)?.as_object().is_some_and(|object| class.contains(object, world)),
                )
            }
            Node::Quantified(quantifier, domain, condition) => {
                self.quantified(*quantifier, domain, condition.as_deref())?
            }
            Node::Function(function, arguments) => {
                let arguments = self.all(arguments)?;
                self.function(*function, &arguments)?
            }
            Node::Nearby(class, arguments) => {
                let world = self.world()?;
                let arguments = self.all(&**arguments)?;
                let is_wanted = |object: ObjectId| {
                    class.contains(object, world) && arguments[0].as_object() != Some(object)
                };
                let radius = arguments[1].as_number().clamp(0.0, 2.0 * EXTENT);
                let centre = self.position(&arguments[0])?;
                Value::of_objects(world.nearby_with(centre, radius, class.traits(), is_wanted))
            }
            Node::Convert(inner, wanted) => {
                let value = self.eval(inner)?;
                self.convert(&value, wanted)?
            }
            Node::LooseBinary(operator, left, right) => {
                let left = self.eval(left)?;
                let right = self.eval(right)?;
                self.loose_binary(operator, &left, &right)?
            }
            Node::Unary("!", operand) => Value::Flag(!self.eval(operand)?.is_true()),
            Node::Unary("~", operand) => Value::Number(!(self.eval(operand)?.as_number() as i64) as f64),
            Node::Unary(_, operand) => finite(-self.eval(operand)?.as_number())?,
            Node::Binary("&&", left, right) => {
                Value::Flag(self.eval(left)?.is_true() && self.eval(right)?.is_true())
            }
            Node::Binary("||", left, right) => {
                Value::Flag(self.eval(left)?.is_true() || self.eval(right)?.is_true())
            }
            Node::Binary(operator, left, right) => {
                let left = self.eval(left)?;
                let right = self.eval(right)?;
                self.binary(operator, &left, &right)?
            }
            Node::Choice(test, then, otherwise) => {
                let branch = if self.eval(test)?.is_true() { then } else { otherwise };
                self.eval(branch)?
            }
        })
    }

    fn convert(&self, value: &Value, wanted: &ValueType) -> Result<Value, EvalError> {
        let world = self.world()?;
        let mistyped = || EvalError::Mistyped(world.format_value(value), wanted.to_string());
        world.convert(value, wanted).ok_or_else(mistyped)
    }

    fn all(&mut self, nodes: &[Node]) -> Result<Vec<Value>, EvalError> {
        nodes.iter().map(|node| self.eval(node)).collect()
    }

    fn object(&mut self, node: &Node, member: &str) -> Result<ObjectId, EvalError> {
        self.eval(node)?.as_object().ok_or_else(|| EvalError::NoObject(member.to_owned()))
    }

    fn field(&mut self, object: &Node, candidates: &[(InterfaceId, usize)]) -> Result<Value, EvalError> {
        let world = self.world()?;
        let name = &world.catalog().interface(candidates[0].0).fields[candidates[0].1].name;
        let object = self.object(object, name)?;
        for (interface, position) in candidates {
            let value = match *interface {
                InterfaceId::OBJECT => world.read(object, *interface, *position),
                _ => world.locate(object, *interface, *position).and_then(|(kind, column)| {
                    self.read_hidden |= world.is_hidden(object, kind, column);
                    world.field(object, kind, column)
                }),
            };
            if let Some(value) = value {
                return Ok(value);
            }
        }
        Err(lacks(world, object, name))
    }

    /// The domain's items, as a list.
    fn domain(&mut self, domain: &Domain) -> Result<Value, EvalError> {
        let class = match domain {
            Domain::List(list) => return self.eval(list),
            Domain::Class(class) => class,
        };
        let world = self.world()?;
        let spent = u32::try_from(world.content.objects.len() / 16).unwrap_or(u32::MAX);
        self.steps_left = self.steps_left.saturating_sub(spent);
        Ok(match class.members(world) {
            Some(members) if world.removed_count() == 0 => Value::of_objects(members.iter().copied()),
            Some(members) => {
                Value::of_objects(members.iter().copied().filter(|object| world.exists(*object)))
            }
            None => Value::of_objects(world.objects().filter(|object| class.contains(*object, world))),
        })
    }

    pub(super) fn last_item(&mut self, domain: &Domain) -> Option<Value> {
        let world = self.world().ok()?;
        match domain {
            Domain::Class(class) => class
                .members(world)?
                .last()
                .copied()
                .filter(|object| world.exists(*object))
                .map(Value::object),
            Domain::List(list) => self.node_value(list).ok()?.items().last().cloned(),
        }
    }

    pub(super) fn items(&mut self, domain: &Domain) -> Result<Vec<Value>, EvalError> {
        self.steps_left = EVALUATION_STEPS;
        Ok(self.domain(domain)?.items().to_vec())
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        domain: &Domain,
        condition: Option<&Node>,
    ) -> Result<Value, EvalError> {
        let join = condition.filter(|_| quantifier == Quantifier::Any);
        let join = join.and_then(|condition| Join::of(domain, condition, self.slots.len()));
        let joined = join.and_then(|join| self.joined(&join));
        let all = if joined.is_none() { self.domain(domain)? } else { Value::default() };
        let mut count: u32 = 0;
        for item in joined.as_deref().unwrap_or(all.items()) {
            self.slots.push(item.clone());
            let holds = condition.map_or(Ok(true), |condition| Ok(self.eval(condition)?.is_true()));
            self.slots.pop();
            match (quantifier, holds?) {
                (Quantifier::Any, true) => return Ok(Value::Flag(true)),
                (Quantifier::All, false) => return Ok(Value::Flag(false)),
                (Quantifier::First, true) => return Ok(item.clone()),
                (_, holds) => count += u32::from(holds),
            }
        }
        Ok(match quantifier {
            Quantifier::Any | Quantifier::All => Value::Flag(quantifier == Quantifier::All),
            Quantifier::Count => Value::Number(f64::from(count)),
            Quantifier::First => Value::Object(None),
        })
    }

    fn function(&self, function: Function, arguments: &[Value]) -> Result<Value, EvalError> {
        let number = |position: usize| arguments[position].as_number();
        finite(match function {
            Function::Abs => number(0).abs(),
            Function::Min => number(0).min(number(1)),
            Function::Max => number(0).max(number(1)),
            Function::Clamp => number(0).max(number(1)).min(number(2)),
            Function::Round => number(0).round(),
            Function::Floor => number(0).floor(),
            Function::Ceil => number(0).ceil(),
            Function::Sqrt => number(0).sqrt(),
            Function::Exp => libm::exp(number(0)),
            Function::Distance => self.position(&arguments[0])?.distance(self.position(&arguments[1])?),
            Function::Inside => {
                let world = self.world()?;
                let spot = self.position(&arguments[0])?;
                let is_inside = arguments[1].as_object().is_some_and(|area| world.covers(area, spot));
                return Ok(Value::Flag(is_inside));
            }
            Function::Contains => {
                return Ok(Value::Flag(arguments[0].as_text().contains(arguments[1].as_text())));
            }
            Function::Time => self.world()?.seconds(),
            Function::Idle => {
                let world = self.world()?;
                let is_idle =
                    arguments[0].as_object().is_none_or(|actor| world.active_requests(actor).is_empty());
                return Ok(Value::Flag(is_idle));
            }
        })
    }

    fn position(&self, place: &Value) -> Result<DVec3, EvalError> {
        let Value::Object(object) = place else { return Ok(place.as_vector()) };
        let world = self.world()?;
        let object = object.ok_or_else(|| EvalError::NoObject("position".to_owned()))?;
        world.pose(object).map(|pose| pose.position).ok_or_else(|| lacks(world, object, "position"))
    }

    /// Values that cannot be given one type are unequal, and any other operator fails on them.
    fn loose_binary(&self, operator: &str, left: &Value, right: &Value) -> Result<Value, EvalError> {
        let is_equality = matches!(operator, "==" | "!=");
        if matches!((left, right), (Value::Number(_), Value::Number(_))) && !is_equality {
            return self.binary(operator, left, right);
        }
        let (left, right) = (truth_as_flag(left, right), truth_as_flag(right, left));
        let converted = common_type(operator, &left, &right)
            .map(|common| (self.convert(&left, &common), self.convert(&right, &common)));
        match converted {
            Some((Ok(Value::Number(left)), Ok(Value::Number(right))))
                if is_equality && are_close(left, right) =>
            {
                Ok(Value::Flag(operator == "=="))
            }
            Some((Ok(left), Ok(right))) => self.binary(operator, &left, &right),
            Some((Err(error), _) | (_, Err(error))) if !is_equality => Err(error),
            _ => self.binary(operator, &left, &right),
        }
    }

    fn binary(&self, operator: &str, left: &Value, right: &Value) -> Result<Value, EvalError> {
        let one = left.as_number();
        let other = right.as_number();
        let bits = |bits: i64| {
            if matches!(left, Value::Flag(_)) { Value::Flag(bits != 0) } else { Value::Number(bits as f64) }
        };
        let order = compare(left, right);
        Ok(match operator {
            "==" => Value::Flag(order == Some(Ordering::Equal)),
            "!=" => Value::Flag(order != Some(Ordering::Equal)),
            "<" => Value::Flag(order.is_some_and(Ordering::is_lt)),
            "<=" => Value::Flag(order.is_some_and(Ordering::is_le)),
            ">" => Value::Flag(order.is_some_and(Ordering::is_gt)),
            ">=" => Value::Flag(order.is_some_and(Ordering::is_ge)),
            "&" => bits(one as i64 & other as i64),
            "|" => bits(one as i64 | other as i64),
            "^" => bits(one as i64 ^ other as i64),
            "+" if matches!(left, Value::Number(_)) => finite(one + other)?,
            "-" => finite(one - other)?,
            "*" => finite(one * other)?,
            "/" => finite(one / other)?,
            _ => {
                let text = format_value(left, self.world) + &format_value(right, self.world);
                if text.len() > TEXT_BYTES { return Err(EvalError::TooLarge) } else { Value::text(text) }
            }
        })
    }
}

/// Numbers that differ only by rounding are equal.
fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    let is_rounding = |one: f64, other: f64| (one - other).abs() <= 1e-12 * one.abs().max(other.abs());
    match (left, right) {
        (Value::Number(one), Value::Number(other)) if is_rounding(*one, *other) => Some(Ordering::Equal),
        (Value::Number(one), Value::Number(other)) => one.partial_cmp(other),
        (Value::Text(one), Value::Text(other)) => Some(one.cmp(other)),
        _ => (left == right).then_some(Ordering::Equal),
    }
}

/// Adding zero turns -0 into 0, so that equal states have equal bits.
fn finite(number: f64) -> Result<Value, EvalError> {
    if number.is_finite() { Ok(Value::Number(number + 0.0)) } else { Err(EvalError::NotFinite) }
}

fn lacks(world: &World, object: ObjectId, member: &str) -> EvalError {
    EvalError::Lacks { object: world.name(object), member: member.to_owned() }
}
