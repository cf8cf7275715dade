//! Parses one script line into a statement.
use std::path::PathBuf;

use storm_files::Location;
use storm_pack::Scenario;
use storm_world::catalog::{Field, Verb};
use storm_world::{
    Dimension, Expression, ImposedEffect, ObjectId, Problem, Scalar, Scope, Suggestion, Syntax, ValueType,
    constant, ticks_in,
};

use super::cursor::{Cursor, Word};
use super::{Argument, Expectation, KEYWORDS, RequestLine, Statement, stories, trees};

/// How long `wait until` waits when it is given no `within`.
const DEFAULT_TIMEOUT_SECONDS: f64 = 600.0;
const LONGEST_WAIT_SECONDS: f64 = 7.0 * 24.0 * 3600.0;

/// The ticks in a time such as `60s` or `2 min`.
pub fn duration(text: &str) -> Result<u64, Problem> {
    ticks(&Syntax::parse(text)?)
}

fn ticks(syntax: &Syntax) -> Result<u64, Problem> {
    let seconds = constant(syntax, Some(&ValueType::quantity(Dimension::TIME)))?.0.as_number();
    if (0.0..=LONGEST_WAIT_SECONDS).contains(&seconds) {
        return Ok(ticks_in(seconds));
    }
    Err(Problem::new("a time must be between nothing and a week").at(syntax.span.clone()))
}

/// The names that a line can use. A procedure adds names for its status, except where an object has the same
/// name.
pub(super) fn scope(scenario: &Scenario) -> Scope<'_> {
    let names = [
        ("procedure", ValueType::TEXT),
        ("score", ValueType::NUMBER),
        ("mistakes", ValueType::NUMBER),
        ("step", ValueType::TEXT),
    ];
    let present = names.into_iter().filter(|_| scenario.procedure.is_some());
    present.fold(Scope::of_scenario(&scenario.content), |scope, (name, kind)| {
        scope.with(if scenario.content.find(name).is_some() { "" } else { name }, kind)
    })
}

/// `ACTOR answer TEXT`, unless a verb has that name.
fn reply(cursor: &mut Cursor<'_>, scenario: &Scenario) -> Option<Statement> {
    let actor = object(cursor, &scope(scenario)).ok().filter(|_| cursor.keyword("answer"))?;
    let rest = cursor.rest();
    let whole = storm_world::quoted(rest).ok().flatten().filter(|(_, length)| *length == rest.len());
    let text = whole.map_or_else(|| rest.to_owned(), |(text, _)| text);
    scenario
        .content
        .catalog
        .verbs()
        .all(|verb| verb.name != "answer")
        .then_some(Statement::Reply(actor, text))
}

pub(super) fn statement(text: &str, scenario: &Scenario) -> Result<Statement, Problem> {
    let content = &scenario.content;
    let mut cursor = Cursor::new(text);
    let scope = scope(scenario);
    let condition = |cursor: &mut Cursor<'_>| {
        cursor.expression(|syntax, source| Expression::explainable(syntax, source, &scope))
    };
    let time = |cursor: &mut Cursor<'_>| cursor.expression(|syntax, _| ticks(syntax));
    let statement = match KEYWORDS.into_iter().find(|keyword| cursor.keyword(keyword)) {
        Some("wait") if cursor.keyword("until") => {
            let until = condition(&mut cursor)?;
            Statement::WaitUntil(
                until,
                if cursor.keyword("within") { time(&mut cursor)? } else { ticks_in(DEFAULT_TIMEOUT_SECONDS) },
            )
        }
        Some("wait") => Statement::Wait(time(&mut cursor)?),
        Some("rewind") if cursor.keyword("step") => Statement::Rewind(None),
        Some("rewind") => Statement::Rewind(Some(time(&mut cursor)?)),
        Some("checklist") => Statement::Checklist,
        Some("demo") => Statement::Demo,
        Some("draft") => Statement::Draft(cursor.path()?),
        Some("inject") => {
            let name = cursor.word("the name of a fault")?;
            let known = content.faults.iter().map(|fault| &fault.name);
            if known.clone().all(|fault_name| *fault_name != name.text) {
                return Err(Problem::unknown("fault", &name.text, known).at(name.span));
            }
            Statement::Inject(name.text)
        }
        Some("expect") => Statement::Expect(condition(&mut cursor)?),
        Some("show") => match cursor
            .attempt(|cursor| object(cursor, &scope).ok().filter(|_| cursor.rest().is_empty()))
        {
            Some(object) => Statement::ShowObject(object),
            None => Statement::Show(
                cursor.expression(|syntax, source| Expression::from_syntax(syntax, source, &scope, None))?,
            ),
        },
        Some("offers") => Statement::Offers(object(&mut cursor, &scope)?),
        Some("hint") => {
            let is_named = !["", "exact"].contains(&cursor.rest().trim());
            Statement::Hint(
                is_named.then(|| object(&mut cursor, &scope)).transpose()?,
                cursor.keyword("exact"),
            )
        }
        Some("why") => Statement::Why(request_line(&mut cursor, scenario)?),
        Some("save") => return path(&mut cursor).map(Location::Disk).map(Statement::Save),
        Some("load") => return path(&mut cursor).map(Location::Disk).map(Statement::Load),
        Some("trees") => Statement::ShowTrees(object(&mut cursor, &scope)?),
        Some("make") => {
            let fact = cursor.rest();
            return ImposedEffect::compile(fact, &Scope::of_scenario(content))
                .map(Statement::Make)
                .map_err(|problem| problem.shifted(text.len() - fact.len()));
        }
        Some("story") => return stories::parse(&mut cursor).map(Statement::UnreadStory),
        Some("set") => trees::set(&mut cursor, scenario)?,
        Some("start") => return trees::start(cursor, Expectation::Plain, scenario),
        Some(keyword) => {
            let expectation = match keyword {
                "refuse" => Expectation::Refuse(None),
                "try" if cursor.keyword("begin") => Expectation::TryBegin,
                "try" => Expectation::Try,
                _ => Expectation::Begin,
            };
            return if cursor.keyword("start") {
                trees::start(cursor, expectation, scenario)
            } else {
                request_lines(cursor, expectation, scenario)
            };
        }
        None => {
            if let Some(statement) = cursor.attempt(|cursor| reply(cursor, scenario)) {
                return Ok(statement);
            }
            let stop = |mut piece: Cursor<'_>| {
                object(&mut piece, &scope).ok().filter(|_| piece.keyword("stop") && piece.rest().is_empty())
            };
            let is_taken = content.catalog.verbs().any(|verb| verb.name == "stop" && verb.targets.is_empty());
            return match cursor.split().into_iter().map(stop).collect::<Option<Vec<ObjectId>>>() {
                Some(actors) if !is_taken => Ok(Statement::Stop(actors)),
                _ => request_lines(Cursor::new(text), Expectation::Plain, scenario),
            };
        }
    };
    cursor.finish().map(|()| statement)
}

pub(super) fn object(cursor: &mut Cursor<'_>, scope: &Scope<'_>) -> Result<ObjectId, Problem> {
    let word = cursor.word("the name of an object")?;
    scope.find_object(&word.text).map_err(|problem| problem.at(word.span))
}

/// The rest of the line, with or without quotes.
fn path(cursor: &mut Cursor<'_>) -> Result<PathBuf, Problem> {
    let rest = cursor.rest();
    let word = cursor.word("the name of a file")?;
    if word.is_quoted { cursor.finish().map(|()| PathBuf::from(word.text)) } else { Ok(PathBuf::from(rest)) }
}

fn request_lines(
    cursor: Cursor<'_>,
    mut expectation: Expectation,
    scenario: &Scenario,
) -> Result<Statement, Problem> {
    let mut request_lines = Vec::new();
    for mut piece in cursor.split() {
        request_lines.push(request_line(&mut piece, scenario)?);
        if expectation == Expectation::Refuse(None) && piece.keyword("because") {
            expectation = Expectation::Refuse(Some(piece.word("a refusal's code")?.text));
        }
        piece.finish()?;
    }
    Ok(Statement::Do(request_lines, expectation))
}

fn request_line(cursor: &mut Cursor<'_>, scenario: &Scenario) -> Result<RequestLine, Problem> {
    let (scope, catalog) = (scope(scenario), &scenario.content.catalog);
    let first = cursor.word("an actor")?;
    let actor = scope.find_object(&first.text).map_err(|problem| {
        let may_be_keyword = first.span.start == 0 && !problem.is_misspelling();
        let keyword =
            Suggestion::find(&first.text, KEYWORDS).filter(|found| may_be_keyword && found.is_nearest());
        if keyword.is_some() { problem.suggest(keyword) } else { problem }.at(first.span.clone())
    })?;
    let name = cursor.word("a verb")?;
    let overloads: Vec<&Verb> = catalog.verbs().filter(|verb| verb.name == name.text).collect();
    if overloads.is_empty() {
        if name.text == "stop" {
            return Err(
                Problem::new("`stop` takes nothing, and shares a line only with other stops").at(name.span)
            );
        }
        let known = catalog.verbs().map(|verb| verb.name.as_str()).chain(["stop", "answer"]);
        let advice = format!("`offers {}` lists what can be done", first.text);
        return Err(Problem::unknown("verb", &name.text, known).or_help(&advice).at(name.span));
    }
    let mut request_line =
        RequestLine { actor, verb: name.text.clone(), targets: Vec::new(), settings: Vec::new() };
    let is_done = |cursor: &mut Cursor<'_>| {
        cursor.rest().is_empty() || cursor.rest().split_whitespace().next() == Some("because")
    };
    let usage = || {
        let usages: Vec<String> =
            overloads.iter().map(|verb| format!("`{} {}`", first.text, catalog.usage(verb))).collect();
        format!("write {}", usages.join(" or "))
    };
    let mut parameter = cursor.parameter();
    while parameter.is_none() && !is_done(cursor) {
        // A word that resembles no name is more likely a preposition, or a value without its parameter's
        // name.
        request_line.targets.push(object(cursor, &scope).map_err(|problem| {
            let listing = problem.suggestion.as_ref().filter(|found| !found.is_nearest());
            let help = listing
                .map(|listing| format!("{}; {listing}", usage()))
                .or(problem.help.clone())
                .unwrap_or_else(usage);
            problem.help(help)
        })?);
        parameter = cursor.parameter();
    }
    let fitting: Vec<&Verb> =
        overloads.iter().copied().filter(|verb| verb.targets.len() == request_line.targets.len()).collect();
    if fitting.is_empty() {
        let count = if request_line.targets.len() == 1 {
            "1 target".to_owned()
        } else {
            format!("{} targets", request_line.targets.len())
        };
        return Err(Problem::new(format!("`{}` does not take {count}", name.text))
            .help(usage())
            .at(name.span));
    }
    let fields = fitting.iter().flat_map(|verb| {
        verb.parameters.iter().map(|parameter| &catalog.kind(verb.kind).fields[parameter.column])
    });
    let tool_roles = fitting.iter().flat_map(|verb| catalog.tool_roles(verb));
    let tools: Vec<_> = tool_roles.map(|(_, role)| Field::plain(&role.name, ValueType::OBJECT)).collect();
    let fields: Vec<&Field> = fields.chain(&tools).collect();
    while let Some(name) = parameter {
        let unknown = || {
            Problem::unknown("parameter", &name.text, fields.iter().map(|field| &field.name))
                .at(name.span.clone())
        };
        let field = fields.iter().find(|field| field.name == name.text).ok_or_else(unknown)?;
        if request_line.settings.iter().any(|(earlier, _)| *earlier == name.text) {
            return Err(Problem::new(format!("`{}` is given twice", name.text)).at(name.span));
        }
        request_line
            .settings
            .push((name.text, Argument::Written(setting(cursor, &field.value_type, &scope)?)));
        parameter = cursor.parameter();
    }
    Ok(request_line)
}

/// Reads a parameter's value. A text that is a single word needs no quotes.
pub(super) fn setting(
    cursor: &mut Cursor<'_>,
    expected: &ValueType,
    scope: &Scope<'_>,
) -> Result<Expression, Problem> {
    let is_bare = |word: &Word| {
        expected.is(Scalar::Text)
            && !word.is_quoted
            && word.text.chars().all(|next| next.is_alphanumeric() || next == '_')
    };
    match cursor.attempt(|cursor| cursor.word("").ok().filter(is_bare)) {
        Some(word) => Expression::compile(&format!("'{}'", word.text), scope, Some(expected)),
        None => {
            cursor.expression(|syntax, source| Expression::from_syntax(syntax, source, scope, Some(expected)))
        }
    }
}
