//! Infers the type and the unit of every part of an expression, or reports a type error.

use super::mixed;
use super::node::Node;
use super::scope::{Known, Scope};
use super::syntax::{COMPARISONS, Form, Syntax};
use crate::{Code, Dimension, ObjectId, Problem, Scalar, Unit, Value, ValueType};

/// A checked node with its type.
#[derive(Clone)]
pub(super) struct Typed {
    pub(super) node: Node,
    pub(super) value_type: ValueType,
    pub(super) known: Known,
}

impl Typed {
    pub(super) fn new(node: Node, value_type: ValueType) -> Self {
        Self { node, value_type, known: Known::Nothing }
    }

    pub(super) fn is_dynamic(&self) -> bool {
        self.known == Known::Dynamic
    }

    /// Converts a dynamically typed node to `wanted` at run time. Any other node is returned unchanged.
    pub(super) fn convert_if_dynamic(self, wanted: &ValueType) -> Self {
        if self.is_dynamic() { self.converted(wanted.clone()) } else { self }
    }

    pub(super) fn object(id: ObjectId) -> Self {
        Self { known: Known::Like(id), ..Self::new(Node::Constant(Value::object(id)), ValueType::OBJECT) }
    }
}

/// Resolves the names of a syntax tree and checks its types.
pub(super) struct Checker<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) last_slot: usize,
    /// Slots past these are the variables of quantifiers.
    given_slots: usize,
    /// Whether the expression belongs to a behavior tree, so that the rules in `mixed` apply.
    is_tree: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn new(scope: Scope<'a>) -> Self {
        Self { given_slots: scope.slots.len(), scope, last_slot: 0, is_tree: false }
    }

    pub(super) fn of_tree(scope: Scope<'a>) -> Self {
        Self { is_tree: true, ..Self::new(scope) }
    }

    pub(super) fn check(&mut self, syntax: &Syntax) -> Result<Typed, Problem> {
        self.infer(syntax).map_err(|problem| locate(problem, syntax))
    }

    fn infer(&mut self, syntax: &Syntax) -> Result<Typed, Problem> {
        let constant =
            |value: Value, value_type: ValueType| Ok(Typed::new(Node::Constant(value), value_type));
        match &syntax.form {
            Form::Number(si, unit) => {
                constant(Value::Number(*si), ValueType { unit: unit.clone(), ..ValueType::NUMBER })
            }
            Form::Text(text) => constant(Value::text(text), ValueType::TEXT),
            Form::Flag(flag) => constant(Value::Flag(*flag), ValueType::FLAG),
            Form::Nothing => constant(Value::Object(None), ValueType::OBJECT),
            Form::Name(name) => self.name(name),
            Form::List(items) => {
                let Some((first, rest)) = items.split_first() else {
                    return self.list(None, items, &ValueType::OBJECT);
                };
                // Checking the first item a second time would double the work at each level of nesting.
                let first = self.check(first)?;
                let item_type = first.value_type.clone();
                self.list(Some(first.convert_if_dynamic(&item_type).node), rest, &item_type)
            }
            Form::Member(base, name) => self.member(base, name),
            Form::Call(callee, arguments) => self.call(callee, arguments),
            Form::Unary(operator, operand) => {
                let operand = match *operator {
                    "!" => self.check_as(operand, &ValueType::FLAG)?,
                    "~" => self.check_as(operand, &ValueType::NUMBER)?,
                    _ => self.number(operand)?,
                };
                Ok(Typed { node: Node::Unary(operator, Box::new(operand.node)), ..operand })
            }
            Form::Binary(operator, left, right) => self.binary(operator, left, right),
            Form::Choice(test, then, otherwise) => {
                let test = self.check_as(test, &ValueType::FLAG)?.node;
                let (then, otherwise) = self.operands(then, otherwise, self.is_tree)?;
                let may_differ = self.is_tree
                    && then.is_plain()
                    && (otherwise.is_dynamic() || !then.value_type.agrees_with(&otherwise.value_type));
                let (value_type, known) = match then.is_dynamic() || may_differ {
                    true => (ValueType::NUMBER, Known::Dynamic),
                    false => (then.value_type, Known::Nothing),
                };
                let node = Node::Choice(Box::new(test), Box::new(then.node), Box::new(otherwise.node));
                Ok(Typed { node, value_type, known })
            }
            Form::Each(..) => Err(Problem::new("`in` belongs inside `any`, `all`, `count` or `first`")),
            Form::Assignment(..) => Err(Problem::new("this assigns, and a condition cannot")
                .code(Code::Assignment)
                .help("to compare, write `==`".to_owned())),
        }
    }

    pub(super) fn name(&mut self, name: &str) -> Result<Typed, Problem> {
        let position = self.scope.slots.iter().rposition(|slot| slot.name == name && !name.is_empty());
        let Some(position) = position else { return self.scope.find_object(name).map(Typed::object) };
        if position < self.given_slots {
            self.last_slot = self.last_slot.max(position);
        }
        let slot = &self.scope.slots[position];
        let node = Node::Slot { position, hidden: slot.hidden };
        Ok(Typed { node, value_type: slot.value_type.clone(), known: slot.known })
    }

    pub(super) fn check_as(&mut self, syntax: &Syntax, expected: &ValueType) -> Result<Typed, Problem> {
        self.coerce(syntax, expected).map_err(|problem| locate(problem, syntax))
    }

    fn coerce(&mut self, syntax: &Syntax, expected: &ValueType) -> Result<Typed, Problem> {
        match &syntax.form {
            Form::List(items) if expected.is_list => self.list(None, items, &expected.clone().listed(false)),
            Form::List(items) if expected.is(Scalar::Vector) => self.vector(items, expected),
            Form::Text(name) if expected.is(Scalar::Object) => {
                self.scope.find_object(name).map(Typed::object)
            }
            _ => {
                let typed = self.check(syntax)?;
                let is_mixed = self.is_tree && expected.agrees_with(&ValueType::NUMBER);
                let typed = if is_mixed { typed.into_number() } else { typed };
                fit(typed.convert_if_dynamic(expected), syntax, expected)
            }
        }
    }

    /// A list of `first`, which has been checked, and then `items`.
    fn list(
        &mut self,
        first: Option<Node>,
        items: &[Syntax],
        item_type: &ValueType,
    ) -> Result<Typed, Problem> {
        if item_type.is_list {
            return Err(Problem::new("a list cannot hold lists"));
        }
        let rest = items.iter().map(|item| Ok(self.check_as(item, item_type)?.node));
        let nodes = first.map(Ok).into_iter().chain(rest).collect::<Result<_, Problem>>()?;
        Ok(Typed::new(Node::List(nodes), item_type.clone().listed(true)))
    }

    fn vector(&mut self, items: &[Syntax], expected: &ValueType) -> Result<Typed, Problem> {
        if items.len() != 3 {
            return Err(Problem::new(format!("expected three numbers, found {}", items.len())));
        }
        let number = ValueType { scalar: Scalar::Number, ..expected.clone() };
        let mut nodes = Vec::new();
        for item in items {
            // Positions are in metres, so they alone may go without a unit.
            let is_metres = number.unit.dimension == Dimension::LENGTH && is_bare_number(item);
            nodes.push(if is_metres { self.check(item)? } else { self.check_as(item, &number)? }.node);
        }
        Ok(Typed::new(Node::Vector(nodes), expected.clone()))
    }

    pub(super) fn number(&mut self, syntax: &Syntax) -> Result<Typed, Problem> {
        let mut typed = self.check(syntax)?;
        if self.is_tree {
            typed = typed.into_number();
        }
        // The value must be a number, but its dimension stays unknown.
        if typed.is_dynamic() {
            return Ok(Typed { known: Known::Dynamic, ..typed.convert_if_dynamic(&ValueType::NUMBER) });
        }
        if typed.value_type.is_numeric() {
            return Ok(typed);
        }
        Err(syntax.problem(format!("expected a number, found {}", typed.value_type)))
    }

    /// Checks two operands that must have the same type. A literal takes its type from the other side. With
    /// `may_mix`, two plain operands each keep their own type.
    pub(super) fn operands(
        &mut self,
        left: &Syntax,
        right: &Syntax,
        may_mix: bool,
    ) -> Result<(Typed, Typed), Problem> {
        let is_literal =
            |syntax: &Syntax| is_bare_number(syntax) || matches!(syntax.form, Form::Text(_) | Form::List(_));
        let is_swapped = is_literal(left) && !is_literal(right);
        let (leading, following) = if is_swapped { (right, left) } else { (left, right) };
        let leading = self.check(leading)?;
        let widened = |typed: &Typed| match typed.value_type.scalar {
            Scalar::Integer => ValueType { scalar: Scalar::Number, ..typed.value_type.clone() },
            _ => typed.value_type.clone(),
        };
        let may_mix = may_mix && leading.is_plain();
        let checked = (may_mix || leading.is_dynamic()).then(|| self.check(following)).transpose()?;
        let (leading, following) = match checked {
            Some(other) if may_mix && other.is_plain() => (leading, other),
            Some(other) if !leading.is_dynamic() => {
                let other = fit(other, following, &widened(&leading));
                (leading, other.map_err(|problem| locate(problem, following))?)
            }
            Some(other) if other.is_dynamic() => (leading, other),
            // A dynamic value that meets a bare number may still be a quantity, so both stay dynamic.
            Some(other) if is_bare_number(following) => (leading, Typed { known: Known::Dynamic, ..other }),
            Some(other) => (leading.convert_if_dynamic(&widened(&other)), other),
            None => {
                let other = self.check_as(following, &widened(&leading))?;
                (leading, other)
            }
        };
        Ok(if is_swapped { (following, leading) } else { (leading, following) })
    }

    fn binary(&mut self, operator: &'static str, left: &Syntax, right: &Syntax) -> Result<Typed, Problem> {
        let flag = ValueType::FLAG;
        let (left, right, value_type) = match operator {
            "&&" | "||" => (self.check_as(left, &flag)?, self.check_as(right, &flag)?, flag),
            // An explicit conversion keeps the digits that formatting for display would drop.
            ".." if self.is_tree => {
                let mut text = |side| self.check(side).map(|typed| typed.converted(ValueType::TEXT));
                (text(left)?, text(right)?, ValueType::TEXT)
            }
            ".." => (self.check(left)?, self.check(right)?, ValueType::TEXT),
            "*" | "/" => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                if left.is_dynamic() || right.is_dynamic() {
                    let node = Node::Binary(operator, Box::new(left.node), Box::new(right.node));
                    return Ok(Typed { node, value_type: ValueType::NUMBER, known: Known::Dynamic });
                }
                let unit = product_unit(operator, &left.value_type.unit, &right.value_type.unit);
                (left, right, ValueType { unit, ..ValueType::NUMBER })
            }
            _ => {
                let (left, right) = self.operands(left, right, self.is_tree)?;
                if self.is_tree && left.is_plain() && right.is_plain() {
                    return mixed::binary(operator, left, right);
                }
                let operands = &left.value_type;
                let is_allowed = match operator {
                    "==" | "!=" => true,
                    "-" => operands.is_numeric(),
                    "&" | "|" | "^" => operands.is(Scalar::Flag) || operands.agrees_with(&ValueType::NUMBER),
                    _ => operands.is_numeric() || operands.is(Scalar::Text),
                };
                if !is_allowed {
                    return Err(Problem::new(format!("`{operator}` cannot be used on {operands}")));
                }
                let value_type = if COMPARISONS.contains(&operator) { flag } else { operands.clone() };
                (left, right, value_type)
            }
        };
        Ok(Typed::new(Node::Binary(operator, Box::new(left.node), Box::new(right.node)), value_type))
    }
}

fn locate(problem: Problem, syntax: &Syntax) -> Problem {
    if problem.span.is_empty() { problem.at(syntax.span.clone()) } else { problem }
}

fn is_bare_number(syntax: &Syntax) -> bool {
    matches!(&syntax.form, Form::Number(_, unit) if *unit == Unit::NONE)
}

fn fit(typed: Typed, syntax: &Syntax, expected: &ValueType) -> Result<Typed, Problem> {
    let found = &typed.value_type;
    if found.agrees_with(expected) {
        return Ok(typed);
    }
    // An object is true when there is one, and a plain number when it is not zero.
    if expected.is(Scalar::Flag) && (found.is(Scalar::Object) || found.agrees_with(&ValueType::NUMBER)) {
        let negated = Node::Unary("!", Box::new(typed.node));
        return Ok(Typed::new(Node::Unary("!", Box::new(negated)), ValueType::FLAG));
    }
    let example = (expected.is_numeric() && expected.unit.dimension != Dimension::NONE)
        .then(|| format!("write it like `{}`", expected.unit.example()));
    match syntax.form {
        Form::Number(number, _) if expected.is_numeric() && is_bare_number(syntax) => {
            if number == 0.0 {
                return Ok(Typed::new(typed.node, expected.clone()));
            }
            let help = format!("for example `{number} {}`", expected.unit.symbol());
            Err(Problem::new(format!("this is {expected}, so it needs a unit")).help(help))
        }
        _ => Err(Problem::new(format!("expected {expected}, found {found}")).help(example)),
    }
}

/// Scaling by a plain number keeps the unit that the quantity was shown in.
fn product_unit(operator: &str, left: &Unit, right: &Unit) -> Unit {
    match operator {
        _ if right.dimension == Dimension::NONE && left.dimension != Dimension::NONE => left.clone(),
        "*" if left.dimension == Dimension::NONE && right.dimension != Dimension::NONE => right.clone(),
        "*" => Unit::si(left.dimension.times(right.dimension)),
        _ => Unit::si(left.dimension.times(right.dimension.to_power(-1))),
    }
}

/// Collects the fields and calls that a condition compares or combines.
pub(super) fn collect_operands<'a>(syntax: &'a Syntax, operands: &mut Vec<&'a Syntax>) {
    match &syntax.form {
        Form::Member(..) => operands.push(syntax),
        Form::Call(callee, arguments) => match callee.path().as_deref() {
            Some("abs" | "min" | "max" | "clamp" | "round" | "floor" | "ceil" | "sqrt" | "exp") => {
                arguments.iter().for_each(|argument| collect_operands(argument, operands));
            }
            _ => operands.push(syntax),
        },
        Form::Unary(_, operand) => collect_operands(operand, operands),
        Form::Binary(_, left, right) => {
            [left, right].into_iter().for_each(|side| collect_operands(side, operands))
        }
        _ => {}
    }
}
