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
            Form::Assignment(operator, target, value) => assignment(operator, target, value, text, scope),
            Form::Call(callee, arguments) => match &callee.form {
                Form::Member(object, command) => send(object, command, arguments, text, scope),
                Form::Name(name) if name == "inside" => {
                    let Node::Function(Function::Inside, _) =
                        Checker::new(scope.clone()).check(&syntax)?.node
                    else {
                        return Fact::of_call(callee, arguments, text, scope).map(Self::Start);
                    };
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
                    return Err(
                        Problem::new("only a relation or a flag can be made false with `!`").at(syntax.span)
                    );
                };
                scope.catalog()?.find_startable(scope.pack, &scope.catalog()?.kind(kind).name.full)?;
                Ok(Self::End(kind, nodes.into_iter().map(|node| node.map(object_expression)).collect()))
            }
            _ => Err(Problem::new("this changes nothing").or_help(FORMS).at(syntax.span)),
        }
    }
}

fn object_expression(root: Node) -> Expression {
    Expression {
        root,
        value_type: ValueType::OBJECT,
        known: Known::Nothing,
        text: "".into(),
        last_slot: 0,
        witnesses: Vec::new(),
    }
}

fn flag(target: &Syntax, value: bool, scope: &Scope<'_>) -> Result<Effect, Problem> {
    assigning(target, scope, |wanted| match wanted.agrees_with(&ValueType::FLAG) {
        true => Ok(Expression {
            value_type: ValueType::FLAG,
            ..object_expression(Node::Constant(Value::Flag(value)))
        }),
        false => {
            Err(Problem::new(format!("this is {wanted}, so give it a value with `=`"))
                .at(target.span.clone()))
        }
    })
}

fn assignment(
    operator: &str,
    target: &Syntax,
    value: &Syntax,
    text: &str,
    scope: &Scope<'_>,
) -> Result<Effect, Problem> {
    let combined = Syntax::assigned(operator, target, value);
    assigning(target, scope, |wanted| Expression::from_syntax(&combined, text, scope, Some(wanted)))
}

fn assigning(
    target: &Syntax,
    scope: &Scope<'_>,
    value: impl FnOnce(&ValueType) -> Result<Expression, Problem>,
) -> Result<Effect, Problem> {
    let typed = Checker::new(scope.clone()).check(target)?;
    let Node::Field(object, candidates) = typed.node else {
        return Err(Problem::new("only a field of an object can be assigned").at(target.span.clone()));
    };
    let (catalog, (interface, field)) = (scope.catalog()?, candidates[0]);
    let mut implementers =
        catalog.kinds().filter(|(_, kind)| kind.columns_of(interface).is_some()).peekable();
    if implementers.peek().is_none()
        || (!scope.may_set_any_field && implementers.all(|(_, kind)| kind.code.is_some()))
    {
        let name = &catalog.interface(interface).name;
        return Err(Problem::new(format!("only its own plugin writes the fields of `{name}`"))
            .help(format!("send it a command instead: `storm doc {name}` lists them"))
            .at(target.span.clone()));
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
        return Err(Problem::new("commands can be sent only to roles").at(object.span.clone()));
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
        let (position, value) = match argument.as_named() {
            Some((name, value)) => (
                Field::position(parameters, name).map_err(|problem| problem.at(argument.span.clone()))?,
                value,
            ),
            None if position < positional => (position, argument),
            None => return Err(Problem::new("one argument too many").at(argument.span.clone())),
        };
        Ok((position, Expression::from_syntax(value, text, scope, Some(&parameters[position].value_type))?))
    };
    arguments.iter().enumerate().map(compile).collect()
}
