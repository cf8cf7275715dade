//! Reads `start TREE …` and `set AGENT …`.

use storm_pack::Scenario;
use storm_world::{Expression, Problem, Scalar, Scope, ValueType, constant};

use super::cursor::Cursor;
use super::parse::{object, scope, setting};
use super::{Expectation, StartLine, Statement};

/// Reads an argument. Where a position is wanted, an object can stand for its position.
fn argument(
    cursor: &mut Cursor<'_>,
    wanted: Option<&ValueType>,
    scope: &Scope<'_>,
) -> Result<Expression, Problem> {
    let Some(wanted) = wanted else {
        return cursor.expression(|syntax, source| Expression::from_syntax(syntax, source, scope, None));
    };
    let is_place = wanted.agrees_with(&ValueType::POSITION);
    let named = cursor.attempt(|cursor| setting(cursor, &ValueType::OBJECT, scope).ok().filter(|_| is_place));
    named.map_or_else(|| setting(cursor, wanted, scope), Ok)
}

pub(super) fn start(
    mut cursor: Cursor<'_>,
    mut expectation: Expectation,
    scenario: &Scenario,
) -> Result<Statement, Problem> {
    let tree_set = &scenario.tree_set;
    let scope = scope(scenario);
    let name = cursor.word("the name of a tree")?;
    let tree = tree_set
        .find(&scenario.content, scenario.content.pack, &name.text)
        .map_err(|problem| problem.at(name.span.clone()))?;
    let mut start = StartLine { tree, priority: None, arguments: Vec::new() };
    while let Some(parameter) = cursor.parameter() {
        if start.arguments.iter().any(|(earlier, _)| *earlier == parameter.text) {
            return Err(Problem::new(format!("`{}` is given twice", parameter.text)).at(parameter.span));
        }
        match tree_set.argument_type(tree, &parameter.text) {
            Ok(wanted) => start.arguments.push((parameter.text, argument(&mut cursor, wanted, &scope)?)),
            Err(_) if parameter.text == "priority" => {
                let whole = ValueType::plain(Scalar::Integer);
                start.priority =
                    Some(cursor.expression(|syntax, _| constant(syntax, Some(&whole)))?.0.as_number() as i64);
            }
            Err(problem) => return Err(problem.at(parameter.span)),
        }
    }
    if expectation == Expectation::Refuse(None) && cursor.keyword("because") {
        expectation = Expectation::Refuse(Some(cursor.word("a refusal's code")?.text));
    }
    cursor.finish().map_err(|problem| problem.or_help("write each argument as `name=value`"))?;
    let given: Vec<&str> = start.arguments.iter().map(|(name, _)| name.as_str()).collect();
    tree_set.require_arguments(tree, &given).map_err(|problem| problem.at(name.span))?;
    Ok(Statement::Start(start, expectation))
}

pub(super) fn set(cursor: &mut Cursor<'_>, scenario: &Scenario) -> Result<Statement, Problem> {
    let scope = scope(scenario);
    let agent = object(cursor, &scope)?;
    let mut entries = Vec::new();
    while let Some(name) = cursor.parameter() {
        let lacking = || {
            let object = scenario.content.objects[agent.slot()].name.clone();
            Err(Problem::new(format!("{object} has no tree of its own"))
                .code(storm_world::Code::NoMember { object }))
        };
        let wanted = scenario
            .tree_set
            .agent_entry_type(agent, &name.text)
            .unwrap_or_else(lacking)
            .map_err(|problem| problem.at(name.span))?;
        entries.push((name.text, argument(cursor, wanted, &scope)?));
    }
    if entries.is_empty() {
        Err(cursor.expected("an entry, as `name=value`"))
    } else {
        Ok(Statement::Set(agent, entries))
    }
}
