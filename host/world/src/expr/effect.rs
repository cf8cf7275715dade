//! Statements that change the world: the effects of verbs declared in TOML, starting facts, and imposed
//! effects.

use std::sync::Arc;

use super::check::Checker;
use super::node::{Function, Node};
use super::scope::Known;
use super::syntax::Form;
use super::{Expression, Scope, Syntax};
use crate::catalog::{Field, InterfaceId, KindId, Topic};
use crate::{Problem, Value, ValueType};

const FORMS: &str = "write `x.field = value`, `x.flag`, `x.command()`, `relation(x, y)` or `inside(x, y)`; \
    `!` undoes a flag or a relation";

/// A relation to start: `holds(ana, nail)`, `screwed(plug, block, torque = 5 Nm)`.
#[derive(Clone, Debug)]
pub struct Fact {
    pub(crate) kind: KindId,
    /// Each argument, with its position among the relation's roles and then its fields.
    pub(crate) arguments: Vec<(usize, Expression)>,
}

/// An effect that an author or a story imposes from outside, with no actor.
#[derive(Clone, Debug)]
pub struct ImposedEffect {
    pub(crate) effect: Arc<Effect>,
    text: Arc<str>,
}

#[derive(Debug)]
pub(crate) enum Effect {
    /// `inside(x, y)`: sets `x` down on the ground, at the free spot nearest to the middle of `y`.
    Place([Expression; 2]),
    Assign {
        object: Expression,
        interface: InterfaceId,
        field: usize,
        value: Expression,
    },
    Send {
        object: Expression,
        topic: Topic,
        arguments: Vec<(usize, Expression)>,
    },
    Start(Fact),
    /// An argument that is `None` matches anything.
    End(KindId, Vec<Option<Expression>>),
}

impl Fact {
    pub fn compile(text: &str, scope: &Scope<'_>) -> Result<Self, Problem> {
        let syntax = Syntax::parse(text)?;
        match &syntax.form {
            Form::Call(callee, arguments) => Self::of_call(callee, arguments, text, scope),
            _ => Err(Problem::new("expected a relation, such as `holds(ana, nail)`").at(syntax.span)),
        }
    }

    fn of_call(
        callee: &Syntax,
        arguments: &[Syntax],
        text: &str,
        scope: &Scope<'_>,
    ) -> Result<Self, Problem> {
        let catalog = scope.catalog()?;
        let name = callee.path().unwrap_or_default();
        let kind =
            catalog.find_startable(scope.pack, &name).map_err(|problem| problem.at(callee.span.clone()))?;
        let parameters = catalog.parameters(Topic::Start { kind, is_child: false });
        let roles = catalog.relation(kind).roles.len();
        Ok(Self { kind, arguments: compile_arguments(arguments, &parameters, roles, text, scope)? })
    }
}

impl ImposedEffect {
    pub fn compile(text: &str, scope: &Scope<'_>) -> Result<Self, Problem> {
        let scope = Scope { may_set_any_field: true, ..scope.clone() };
        Ok(Self { effect: Arc::new(Effect::compile(text, &scope)?), text: text.trim().into() })
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Effect {
    pub(crate) fn compile(text: &str, scope: &Scope<'_>) -> Result<Self, Problem> {
        let syntax = Syntax::parse(text)?;
        match &syntax.form {
            Form::Assignment(operator, target, value) => {
                let combined = Syntax::assigned(operator, target, value);
                assigning(target, scope, |wanted| {
                    Expression::from_syntax(&combined, text, scope, Some(wanted))
                })
            }
            Form::Call(callee, arguments) => match &callee.form {
                Form::Member(object, command) => send(object, command, arguments, text, scope),
                Form::Name(name) if name == "inside" => {
                    let node = Checker::new(scope.clone()).check(&syntax)?.node;
                    if !matches!(node, Node::Function(Function::Inside, _)) {
                        return Fact::of_call(callee, arguments, text, scope).map(Self::Start);
                    }
                    let object = |at: usize| {
                        Expression::from_syntax(&arguments[at], text, scope, Some(&ValueType::OBJECT))
                    };
                    Ok(Self::Place([object(0)?, object(1)?]))
                }
                _ => Fact::of_call(callee, arguments, text, scope).map(Self::Start),
            },
            Form::Member(..) => flag(&syntax, true, scope),
            Form::Unary("!", operand) if matches!(operand.form, Form::Member(..)) => {
                flag(operand, false, scope)
            }
            Form::Unary("!", operand) => {
                let Node::Predicate(kind, nodes) = Checker::new(scope.clone()).check(operand)?.node else {
                    return Err(syntax.problem("only a relation or a flag can be made false with `!`"));
                };
                scope.catalog()?.find_startable(scope.pack, &scope.catalog()?.kind(kind).name.full)?;
                Ok(Self::End(kind, nodes.into_iter().map(|node| node.map(object_expression)).collect()))
            }
            _ => Err(Problem::new("this changes nothing").or_help(FORMS).at(syntax.span)),
        }
    }
}

fn object_expression(root: Node) -> Expression {
    Expression::of_node(root, ValueType::OBJECT)
}

fn flag(target: &Syntax, value: bool, scope: &Scope<'_>) -> Result<Effect, Problem> {
    assigning(target, scope, |wanted| match wanted.agrees_with(&ValueType::FLAG) {
        true => Ok(Expression::of_node(Node::Constant(Value::Flag(value)), ValueType::FLAG)),
        false => Err(target.problem(format!("this is {wanted}, so give it a value with `=`"))),
    })
}

fn assigning(
    target: &Syntax,
    scope: &Scope<'_>,
    value: impl FnOnce(&ValueType) -> Result<Expression, Problem>,
) -> Result<Effect, Problem> {
    let typed = Checker::new(scope.clone()).check(target)?;
    let Node::Field(object, candidates) = typed.node else {
        return Err(target.problem("only a field of an object can be assigned"));
    };
    let catalog = scope.catalog()?;
    let (interface, field) = candidates[0];
    let mut implementers = catalog.kinds().filter(|(_, kind)| kind.columns_of(interface).is_some());
    if !implementers.any(|(_, kind)| scope.may_set_any_field || kind.code.is_none()) {
        let name = &catalog.interface(interface).name;
        let problem = target.problem(format!("only its own plugin writes the fields of `{name}`"));
        return Err(problem.help(format!("send it a command instead: `storm doc {name}` lists them")));
    }
    let value = value(&typed.value_type)?;
    Ok(Effect::Assign { object: object_expression(*object), interface, field, value })
}

fn send(
    object: &Syntax,
    command: &str,
    arguments: &[Syntax],
    text: &str,
    scope: &Scope<'_>,
) -> Result<Effect, Problem> {
    let typed = Checker::new(scope.clone()).check_as(object, &ValueType::OBJECT)?;
    let Known::Implements(interface) = typed.known else {
        return Err(object.problem("commands can be sent only to roles"));
    };
    let catalog = scope.catalog()?;
    let topic = Topic::Command(interface, catalog.find_command(interface, command)?);
    let parameters = catalog.parameters(topic);
    let arguments = compile_arguments(arguments, &parameters, parameters.len(), text, scope)?;
    Ok(Effect::Send { object: object_expression(typed.node), topic, arguments })
}

/// The first `positional` parameters can be given in order, and any by name.
fn compile_arguments(
    arguments: &[Syntax],
    parameters: &[Field],
    positional: usize,
    text: &str,
    scope: &Scope<'_>,
) -> Result<Vec<(usize, Expression)>, Problem> {
    let compile = |(position, argument): (usize, &Syntax)| {
        let located = |problem: Problem| problem.at(argument.span.clone());
        let (position, value) = match argument.as_named() {
            Some((name, value)) => (Field::position(parameters, name).map_err(located)?, value),
            None if position < positional => (position, argument),
            None => return Err(argument.problem("one argument too many")),
        };
        Ok((position, Expression::from_syntax(value, text, scope, Some(&parameters[position].value_type))?))
    };
    arguments.iter().enumerate().map(compile).collect()
}
