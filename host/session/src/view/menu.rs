//! Menus, and the requests that a click on a menu or on the ground makes.

use std::collections::BTreeMap;

use glam::Vec3;
use storm_language::{Localizer, capitalised};
use storm_pack::Scenario;
use storm_protocol::{MenuItem, Parameter};
use storm_sim::{Input, Simulation};
use storm_training::{Visibility, judged_parameters};
use storm_world::catalog::{self, Field, InterfaceId, Verb};
use storm_world::{
    Audience, Catalog, Choice, Datum, Dimension, Expression, ObjectId, Phrase, Request, Scalar, Setting,
    Syntax, Unit, Value, constant,
};

use crate::presenter::thing_id;
use storm_script::{
    Argument, Command, Expectation, Line, NamedRequest, RequestLine, Statement, format_arguments, quote,
};

/// How far from a clicked spot a walk may end when the spot is occupied, in metres.
const WALK_TOLERANCE: f32 = 0.6;
const UNFOLDED_AT_MOST: usize = 4;

/// How particular an item is to the thing whose menu it is in, with the most particular first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relevance {
    Specific,
    /// It works on one of the thing's parts. Only a technician's menu ranks these apart.
    OfPart,
    /// Its verb accepts any object.
    General,
}

/// The menu of a thing. Possible items come first, and within each group, verbs specific to this thing come
/// before general verbs.
pub(crate) fn entries(
    simulation: &mut Simulation,
    actor: ObjectId,
    thing: ObjectId,
    localizer: &Localizer,
    is_assessed: bool,
) -> Vec<MenuItem> {
    let mut items = list(simulation, actor, thing, localizer, is_assessed);
    if !simulation.world().active_requests(actor).is_empty() {
        let mut stopped = simulation.fork();
        stopped.tick(&Input { stops: vec![actor], ..Input::default() });
        for (relevance, item) in list(&mut stopped, actor, thing, localizer, is_assessed) {
            if item.line.is_some() && items.iter().all(|(_, other)| other.line != item.line) {
                items.retain(|(_, other)| other.line.is_some() || !item.title.starts_with(&other.title));
                items.push((relevance, MenuItem { interrupts: true, ..item }));
            }
        }
        let words =
            localizer.localize(&Phrase::engine("stopped", [("actor", simulation.world().mention(actor))]));
        items.extend(
            (thing == actor).then(|| (Relevance::Specific, MenuItem::stop(&localizer.verb("stop"), words))),
        );
    }
    if localizer.is_plain() {
        fold_rare(&mut items);
    }
    items.sort_by_cached_key(|(relevance, item)| {
        (item.line.is_none(), item.is_folded, *relevance, item.title.clone())
    });
    let mut merged: Vec<MenuItem> = Vec::new();
    for (_, item) in items {
        match merged.iter_mut().find(|other| other.line.is_none() && other.words == item.words) {
            // A technician's title names its things after the verbs, and only once.
            Some(other)
                if localizer.is_plain()
                    && other.others == item.others
                    && other.title.starts_with(&other.verb) =>
            {
                let verb = format!(", {}", item.verb.to_lowercase());
                other.title.insert_str(other.verb.len(), &verb);
                other.verb += &verb;
            }
            Some(other) if localizer.is_plain() => other.title += &format!("; {}", item.title),
            Some(other) => other.title += &format!(", {}", item.title.to_lowercase()),
            None => merged.push(item),
        }
    }
    merged
}

fn title(verb: &str, others: &[String], localizer: &Localizer) -> String {
    match others {
        [] => verb.to_owned(),
        _ if localizer.is_plain() => {
            localizer.text("move", &[("verb", verb), ("objects", &others.join(", "))])
        }
        _ => format!("{verb} {}", others.join(" ")),
    }
}

/// Leaves a technician the few items that are particular to the thing. The choice does not depend on the procedure,
/// so it gives no answer away.
fn fold_rare(items: &mut [(Relevance, MenuItem)]) {
    let mut possible: Vec<_> = items.iter_mut().filter(|(_, item)| item.line.is_some()).collect();
    let has_specific = possible.iter().any(|(relevance, _)| *relevance != Relevance::General);
    // Each verb's nearest choice comes before any verb's second.
    let mut counts = BTreeMap::new();
    possible.sort_by_cached_key(|(relevance, item)| {
        let rank: &mut usize = counts.entry(item.verb.clone()).or_default();
        *rank += 1;
        (*relevance, item.interrupts, *rank)
    });
    for (position, (relevance, item)) in possible.into_iter().enumerate() {
        item.is_folded = position >= UNFOLDED_AT_MOST || (*relevance == Relevance::General && has_specific);
    }
}

/// The ends of a dial: the parameter's fixed limits, narrowed to a round scale that has room for the usual value.
fn dial_range(
    parameter: &catalog::Parameter,
    field: &Field,
    usual: Option<&Value>,
    unit: &Unit,
) -> Option<[f64; 2]> {
    // A limit that is not a constant may come from a hidden field.
    let limit = |limit: &Option<Expression>, of_field: Option<f64>| {
        let syntax = limit.as_ref().and_then(|limit| Syntax::parse(limit.text()).ok());
        let fixed = syntax.and_then(|syntax| constant(&syntax, Some(&field.value_type)).ok());
        fixed.map(|(value, _)| value.as_number()).or(of_field).map(|si| unit.value_in_unit(si))
    };
    let low = limit(&parameter.minimum, field.minimum).unwrap_or(0.0);
    let least = usual.map(|usual| 1.2 * unit.value_in_unit(usual.as_number())).filter(|least| *least > low);
    let mut scales = (-3..9).flat_map(|power| [1.0, 3.0].map(|digit| digit * libm::exp10(power.into())));
    let scale = least.and_then(|least| scales.find(|scale| *scale >= least));
    let high = limit(&parameter.maximum, field.maximum).into_iter().chain(scale).reduce(f64::min)?;
    (low < high).then_some([low, high])
}

fn list(
    simulation: &mut Simulation,
    actor: ObjectId,
    thing: ObjectId,
    localizer: &Localizer,
    is_assessed: bool,
) -> Vec<(Relevance, MenuItem)> {
    let assessment = simulation.state().progress.clone().filter(|_| is_assessed);
    let (world, choices) = simulation.choices(actor, thing);
    let catalog = world.catalog();
    let item = |Choice { verb, targets, result: outcome }: Choice<'_>| {
        let targets = || targets.iter().flatten().copied();
        let others = || targets().filter(|target| *target != thing);
        let labels = others().filter_map(|other| world.content().spec(other));
        let labels = labels.map(|spec| localizer.label(&spec.name, &spec.label));
        let action = localizer.verb(&verb.name);
        let request =
            Request { actor, verb: verb.name.clone(), targets: targets().collect(), settings: Vec::new() };
        let line = Command::Request(vec![NamedRequest::of(&request, Vec::new(), world)], Expectation::Begin)
            .to_string();
        let judged: Vec<_> =
            assessment.iter().flat_map(|progress| judged_parameters(&request, progress, world)).collect();
        // The result of using the default value is not shown, since the trainee has to give a value.
        let is_about_default = |reason: &Phrase| matches!(&*reason.code, "too_low" | "too_high");
        let outcome = match (outcome, judged.first()) {
            (outcome, Some(name)) if outcome.as_ref().err().is_none_or(is_about_default) => {
                Err(Phrase::engine("missing_parameter", [("parameter", Datum::text(name))]))
            }
            (Err(mut reason), _) if is_assessed => {
                Visibility::conceal(&mut reason);
                Err(reason)
            }
            (outcome, _) => outcome,
        };
        let (words, line, fields) = match outcome {
            Ok((phrase, fields)) => (localizer.localize(&phrase), Some(line), fields),
            Err(reason) => {
                let needs_value =
                    &*reason.code == "missing_parameter" && targets().count() == verb.targets.len();
                (localizer.localize(&reason), needs_value.then_some(line), Vec::new())
            }
        };
        let parameter = |parameter: &catalog::Parameter| {
            let field = &catalog.kind(verb.kind).fields[parameter.column];
            let is_text = field.value_type.is(Scalar::Text);
            // A default may come from a hidden field.
            let usual = fields.get(parameter.column).filter(|_| localizer.audience == Audience::Author);
            let default = fields.get(parameter.column).filter(|_| !is_assessed);
            let unit = localizer.unit(&field.value_type.unit);
            let is_asked =
                parameter.default.is_none() || parameter.drives.is_some() || judged.contains(&field.name);
            (line.is_some() && (is_text || is_asked)).then(|| Parameter {
                name: field.name.clone(),
                label: localizer.word(&field.name),
                usual: usual.map_or_else(
                    || unit.symbol(),
                    |value| world.datum(value, &field.value_type.unit).to_english(localizer.audience),
                ),
                unit: unit.symbol(),
                is_text,
                range: field
                    .value_type
                    .is(Scalar::Number)
                    .then(|| dial_range(parameter, field, default, unit))
                    .flatten(),
                is_required: parameter.default.is_none() || judged.contains(&field.name),
            })
        };
        let roles = &catalog.relation(verb.kind).roles;
        let relevance = if verb.targets.iter().all(|role| roles[*role].needs == InterfaceId::OBJECT) {
            Relevance::General
        } else if localizer.is_plain() && targets().all(|target| target != thing) {
            Relevance::OfPart
        } else {
            Relevance::Specific
        };
        let item = MenuItem {
            parameters: verb.parameters.iter().filter_map(parameter).collect(),
            others: others().filter_map(|other| thing_id(world, other)).collect(),
            title: title(&action, &labels.collect::<Vec<_>>(), localizer),
            verb: action,
            words: if localizer.is_plain() { capitalised(&words) } else { words },
            line,
            interrupts: false,
            is_folded: false,
        };
        (relevance, item)
    };
    // A walk to a spot is asked for by clicking the ground, and not through a menu.
    choices.into_iter().filter(|choice| spot_parameter(catalog, choice.verb).is_none()).map(item).collect()
}

/// The item's line, with what was typed for its parameters. Both come from the viewer as text, so the result
/// must be parsed and checked like any other line.
pub(super) fn chosen_line(item: &MenuItem, values: &[String]) -> Option<String> {
    let typed = item.parameters.iter().zip(values).filter(|(_, value)| !value.trim().is_empty());
    let arguments = typed.map(|(parameter, value)| {
        let expression = match value.trim() {
            _ if parameter.is_text => quote(value),
            number if number.parse::<f64>().is_ok() => format!("{number} {}", parameter.unit),
            expression => expression.to_owned(),
        };
        (parameter.name.clone(), expression)
    });
    Some(item.line.clone()? + &format_arguments(&arguments.collect::<Vec<_>>()))
}

/// If the verb moves its actor and needs only a position, returns the name of that parameter.
fn spot_parameter<'a>(catalog: &'a Catalog, verb: &Verb) -> Option<&'a str> {
    let mut required = verb.parameters.iter().filter(|parameter| parameter.default.is_none());
    let field = &catalog.kind(verb.kind).fields[required.next()?.column];
    let is_place =
        field.value_type.is(Scalar::Vector) && field.value_type.unit.dimension == Dimension::LENGTH;
    let moves = verb.changes.iter().any(|change| change.ends_with("object.position"));
    (is_place && moves && verb.targets.is_empty() && required.next().is_none()).then_some(&field.name)
}

/// The line that walks to the spot, or to a free spot near it.
pub(super) fn walk(
    simulation: &mut Simulation,
    scenario: &Scenario,
    actor: ObjectId,
    spot: Vec3,
) -> Option<Line> {
    let world = simulation.world().clone();
    let (verb, parameter) =
        world.catalog().verbs().find_map(|verb| Some((verb, spot_parameter(world.catalog(), verb)?)))?;
    let from = world.pose(actor)?.position.as_vec3();
    // Adding zero turns -0 into 0, so that the transcript gives exactly the same position.
    let rounded = |spot: Vec3| (spot.as_dvec3() * 100.0).round() / 100.0 + 0.0;
    let value_type =
        &world.catalog().kind(verb.kind).fields.iter().find(|field| field.name == parameter)?.value_type;
    let request = Request { actor, verb: verb.name.clone(), targets: Vec::new(), settings: Vec::new() };
    let is_open = |spot: &glam::DVec3| {
        let value = Value::vector(*spot);
        let setting = Setting { name: parameter.to_owned(), value, value_type: value_type.clone() };
        simulation.why_not(&Request { settings: vec![setting], ..request.clone() }).is_none()
    };
    let around = |share: f32| {
        [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X].map(|way| spot + way * WALK_TOLERANCE * share)
    };
    // From a platform, a click on the ground leads down to it.
    let spot = spot.with_y(if world.is_raised(actor) { 0.0 } else { from.y });
    let mut spots = [spot].into_iter().chain([0.25, 0.5, 1.0].into_iter().flat_map(around)).map(rounded);
    let settings =
        vec![(parameter.to_owned(), Argument::Position(spots.find(is_open).unwrap_or(rounded(spot))))];
    let walk = RequestLine { actor, verb: verb.name.clone(), targets: Vec::new(), settings };
    let command =
        Command::Request(vec![NamedRequest::of(&request, walk.arguments(), &world)], Expectation::Begin);
    Some(Line::of(Statement::Do(vec![walk], Expectation::Begin), &command, scenario))
}
